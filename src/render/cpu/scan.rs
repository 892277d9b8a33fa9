//! Measures the exact area that a polygon covers in each pixel.
//!
//! Each edge adds, to the cells that it crosses, the change that it makes to the signed area from
//! one pixel to the next. A running sum along each row then gives the coverage. Four rows, a band,
//! are worked on at once, and only the 4×4 squares that an edge has touched are read back.

use glam::{Vec2, Vec4};

use crate::draw::FillRule;

/// A square's coverage in 255ths: a word for each row, with the first pixel in the lowest byte.
pub(super) type Square = [u32; 4];

const EMPTY: Square = [0; 4];
const FULL: Square = [u32::MAX; 4];
/// A large polygon is measured a few bands at a time, in about this many squares.
const MOST_SQUARES: usize = 1 << 14;
const FEWEST_BANDS: usize = 16;

/// Squares side by side, counted from the picture's corner.
pub(super) struct Run {
    pub band: usize,
    pub first: usize,
    pub count: usize,
    /// Where its coverage starts, or `None` if it is wholly covered.
    pub alphas: Option<usize>,
}

/// Both lists are all zero between polygons.
#[derive(Default)]
pub(super) struct Scanner {
    /// For each band, a vector for each column of pixels.
    cells: Vec<Vec4>,
    /// For each band, a bit for each square.
    touched: Vec<u64>,
}

/// The size of a band.
#[derive(Clone, Copy)]
struct Width {
    cells: usize,
    words: usize,
}

impl Scanner {
    /// Measures closed loops of edges, whose coordinates are finite and not negative.
    pub fn scan(
        &mut self,
        edges: &[[Vec2; 2]],
        rule: FillRule,
        alphas: &mut Vec<Square>,
        mut add: impl FnMut(Run),
    ) {
        let Some(&[first, _]) = edges.first() else { return };
        let (min, max) =
            edges.iter().fold((first, first), |(min, max), &[at, _]| (min.min(at), max.max(at)));
        let (left, bottom) = (whole(min.x) / 4, whole(max.y) / 4 + 1);
        // An edge reaches the cell after its last, and rounding may add another.
        let squares = (whole(max.x) + 2) / 4 + 1 - left;
        let width = Width { cells: 4 * squares, words: squares.div_ceil(64) };
        let together = (MOST_SQUARES / squares).max(FEWEST_BANDS);
        for top in (whole(min.y) / 4..bottom).step_by(together) {
            let bands = together.min(bottom - top);
            if self.cells.len() < bands * width.cells {
                self.cells.resize(bands * width.cells, Vec4::ZERO);
            }
            if self.touched.len() < bands * width.words {
                self.touched.resize(bands * width.words, 0);
            }
            let corner = Vec2::new(float(4 * left), float(4 * top));
            for &[from, to] in edges {
                self.accumulate(from - corner, to - corner, width, bands);
            }
            let rows = self.cells.chunks_mut(width.cells).zip(self.touched.chunks_mut(width.words));
            for (band, (cells, touched)) in (top..top + bands).zip(rows) {
                let add = |first: usize, count, alphas| {
                    add(Run { band, first: left + first, count, alphas });
                };
                sweep(cells.as_chunks_mut().0, touched, rule, alphas, add);
            }
        }
    }

    #[inline]
    fn accumulate(&mut self, from: Vec2, to: Vec2, width: Width, bands: usize) {
        const ROWS: Vec4 = Vec4::new(0.0, 1.0, 2.0, 3.0);
        let (top, bottom, sign) = if from.y < to.y { (from, to, 1.0) } else { (to, from, -1.0) };
        if bottom.y - top.y < 1e-20 || bottom.y <= 0.0 {
            return;
        }
        let slope = (bottom.x - top.x) / (bottom.y - top.y);
        let (left, right) = (Vec4::splat(top.x.min(bottom.x)), Vec4::splat(top.x.max(bottom.x)));
        let within = |y: Vec4| y.max(Vec4::splat(top.y)).min(Vec4::splat(bottom.y));
        let x_at = |y: Vec4| ((y - top.y) * slope + top.x).max(left).min(right);
        for band in whole(top.y.max(0.0)) / 4..bands.min(whole(bottom.y) / 4 + 1) {
            let rows = ROWS + float(4 * band);
            let (upper, lower) = (within(rows), within(rows + 1.0));
            let (height, enters, leaves) = ((lower - upper) * sign, x_at(upper), x_at(lower));
            let (low, high) = (enters.min(leaves), enters.max(leaves));
            let (first, last) = (whole(low.x.min(low.w)), whole(high.x.max(high.w)) + 1);
            let (low, high) = (low - float(first), high - float(first));
            let density = 0.5 / (high - low).max(Vec4::splat(1e-20));

            // `swept` is the area between the edge and a vertical line at `x`, for a height of 1.
            let cells = &mut self.cells[band * width.cells..][first..=last];
            let (mut x, mut swept, mut covered) = (Vec4::ZERO, Vec4::ZERO, Vec4::ZERO);
            for cell in &mut cells[..last - first] {
                x += 1.0;
                let across = x.max(low).min(high) - low;
                let further = across * across * density + (x - high).max(Vec4::ZERO);
                let area = (further - swept) * height;
                *cell += area - covered;
                (swept, covered) = (further, area);
            }
            cells[last - first] += height - covered;
            mark(&mut self.touched[band * width.words..], first / 4, last / 4);
        }
    }
}

/// Sets the bits from `first` to `last`.
#[inline]
fn mark(words: &mut [u64], first: usize, last: usize) {
    let mut bits = u64::MAX << (first % 64);
    for word in &mut words[first / 64..last / 64] {
        *word |= std::mem::replace(&mut bits, u64::MAX);
    }
    words[last / 64] |= bits & u64::MAX >> (63 - last % 64);
}

/// Sums and clears one band. `add` is given each run's first square, count and coverage.
#[inline]
fn sweep(
    squares: &mut [[Vec4; 4]],
    touched: &mut [u64],
    rule: FillRule,
    alphas: &mut Vec<Square>,
    mut add: impl FnMut(usize, usize, Option<usize>),
) {
    let (mut winding, mut done) = (Vec4::ZERO, 0);
    for (number, word) in touched.iter_mut().enumerate() {
        let mut bits = std::mem::take(word);
        while bits != 0 {
            let skipped = bits.trailing_zeros() as usize;
            let (first, count) =
                (64 * number + skipped, (bits >> skipped).trailing_ones() as usize);
            // Adding its lowest bit carries through the first run of ones.
            bits &= bits.wrapping_add(1 << skipped);

            // Level edges touch nothing, so the rows of a gap may differ.
            match square([winding; 4], rule) {
                gap if gap == EMPTY || first == done => {}
                FULL => add(done, first - done, None),
                gap => {
                    add(done, first - done, Some(alphas.len()));
                    alphas.resize(alphas.len() + first - done, gap);
                }
            }
            add(first, count, Some(alphas.len()));
            done = first + count;
            alphas.extend(squares[first..done].iter_mut().map(|cells| {
                let [a, b, c, d] = std::mem::take(cells);
                let (a, b, c) = (winding + a, winding + (a + b), winding + (a + b + c));
                winding = c + d;
                square([a, b, c, winding], rule)
            }));
        }
    }
}

/// The coverage of four columns with these signed areas.
#[inline(always)]
fn square(columns: [Vec4; 4], rule: FillRule) -> Square {
    /// Adding 1.5 × 2²³ rounds to a whole number, and leaves that in the low bits.
    const ROUNDER: f32 = 12_582_912.0;
    let bytes = |area: Vec4| {
        let area = match rule {
            FillRule::NonZero => area,
            FillRule::EvenOdd => area - (area * 0.5 + ROUNDER - ROUNDER) * 2.0,
        };
        (area.abs().min(Vec4::ONE) * 255.0 + ROUNDER).to_array()
    };
    let [a, b, c, d] = [bytes(columns[0]), bytes(columns[1]), bytes(columns[2]), bytes(columns[3])];
    let mut rows = EMPTY;
    for (row, word) in rows.iter_mut().enumerate() {
        let byte = |column: [f32; 4]| column[row].to_bits() & 255;
        *word = byte(a) | byte(b) << 8 | byte(c) << 16 | byte(d) << 24;
    }
    rows
}

#[inline]
fn whole(value: f32) -> usize {
    value as i32 as usize
}

#[inline]
fn float(value: usize) -> f32 {
    value as i32 as f32
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::Random;

    /// The area of a convex polygon within a pixel, by clipping it.
    fn area_within(polygon: &[Vec2], pixel: Vec2) -> f32 {
        let mut points: Vec<_> = polygon.iter().map(|&at| (at - pixel).as_dvec2()).collect();
        for (axis, side, sign) in [(0, 0.0, 1.0), (0, 1.0, -1.0), (1, 0.0, 1.0), (1, 1.0, -1.0)] {
            let pairs = points.iter().zip(points.iter().cycle().skip(1));
            let kept = pairs.flat_map(|(&a, &b)| {
                let (from, to) = ((a[axis] - side) * sign, (b[axis] - side) * sign);
                let crossing = (from * to < 0.0).then(|| a.lerp(b, from / (from - to)));
                (from >= 0.0).then_some(a).into_iter().chain(crossing)
            });
            points = kept.collect();
        }
        let pairs = points.iter().zip(points.iter().cycle().skip(1));
        pairs.map(|(a, b)| a.perp_dot(*b) / 2.0).sum::<f64>().abs() as f32
    }

    #[test]
    fn each_pixel_has_the_area_that_clipping_gives() {
        let (mut random, mut scanner) = (Random::new(1), Scanner::default());
        // The last is measured in several parts, and has several words to a band.
        let sizes = [[3, 3], [40, 40], [300, 9], [9, 300]].repeat(6).into_iter();
        for (round, [width, height]) in sizes.chain([[1100, 400]]).enumerate() {
            let mut point = || Vec2::from([width, height].map(|n| random.between(0.0..n as f32)));
            let [a, b, c] = [point(), point(), point()];
            let polygon = match round % 3 {
                1 => vec![a, a.with_x(b.x), b, a.with_y(b.y)],
                _ if width > 1000 => vec![Vec2::ZERO, a.with_x(1099.0), b.with_y(399.5)],
                _ => vec![a, b, c],
            };
            let pairs = polygon.iter().zip(polygon.iter().cycle().skip(1));
            let edges: Vec<_> = pairs.map(|(&from, &to)| [from, to]).collect();
            let (mut alphas, mut runs) = (Vec::new(), Vec::new());
            let rule = [FillRule::NonZero, FillRule::EvenOdd][round % 2];
            scanner.scan(&edges, rule, &mut alphas, |run| runs.push(run));

            let mut found = vec![vec![0; width + 8]; height + 8];
            for Run { band, first, count, alphas: start } in runs {
                for (x, y) in (0..4 * count).flat_map(|x| (0..4).map(move |y| (x, y))) {
                    let square = start.map_or(FULL, |start| alphas[start + x / 4]);
                    found[4 * band + y][4 * first + x] += square[y].to_le_bytes()[x % 4];
                }
            }
            for (x, y) in (0..width).flat_map(|x| (0..height).map(move |y| (x, y))) {
                let expected = 255.0 * area_within(&polygon, Vec2::new(x as f32, y as f32));
                let found = f32::from(found[y][x]);
                assert!((found - expected).abs() < 0.6, "{found} for {expected} in {polygon:?}");
            }
        }
    }
}
