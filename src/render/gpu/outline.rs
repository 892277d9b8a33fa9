//! Paths as the fragment shader reads them: straight edges, sorted into horizontal bands.

use std::sync::{Arc, Weak};

use glam::{DVec2, Vec2, Vec4};
use kurbo::{PathEl, Point};

use super::gl::{Gl, Texture};
use super::table::{Table, Texels};
use crate::draw::{Path, PathData};
use crate::error::Result;
use crate::math::Rect;
use crate::math::hash::FastMap;
use crate::math::portable::PortableFloat;

/// How far an edge may stray from its curve, in pixels.
const TOLERANCE: f64 = 0.04;
const MAX_BANDS: usize = 256;
/// Edges are sorted by which of so many columns their right ends lie in.
const COLUMNS: usize = 64;
/// For how many lists an outline is kept without being drawn, as a zoom leaves many behind.
const PATIENCE: u64 = 600;

struct Outline {
    owner: Weak<PathData>,
    address: u32,
    length: usize,
    last_used: u64,
}

/// The edges of every living path, at each size at which it is drawn, in one table.
#[derive(Default)]
pub(super) struct Outlines {
    /// By the path's address and the binary logarithm of its scale.
    known: FastMap<(usize, i32), Outline>,
    texels: Texels,
    table: Table,
    uploaded: usize,
    clock: u64,
    points: Vec<Vec2>,
    edges: Vec<Edge>,
    sorted: Vec<Edge>,
}

#[derive(Clone, Copy, Default)]
struct Edge {
    /// Its start and its end.
    ends: Vec4,
    /// The first and last of `MAX_BANDS` bands that it touches.
    bands: [u8; 2],
    /// The column that holds its right end, counted from the right.
    column: u8,
}

impl Outlines {
    /// The address of the edges of `path`, fine enough for `scale` pixels a unit.
    pub fn address(&mut self, path: &Path, scale: f32) -> u32 {
        let size = path.bounds().size();
        // Beyond this a single-precision coordinate has no detail to give.
        let finest = 16_384.0 / size.max_element();
        let level = scale.min(finest).portable_log2().ceil() as i32;
        let Self { known, texels, points, edges, sorted, clock, .. } = self;
        let outline = known.entry((Arc::as_ptr(&path.0) as usize, level)).or_insert_with(|| {
            let (address, scale) = (texels.end(), 2f64.portable_powi(level));
            let count = |edges: usize| (edges / 4).min((f64::from(size.y) * scale / 2.0) as usize);
            flatten(path, TOLERANCE / scale, points, edges);
            sort(edges, sorted);
            write_bands(sorted, path.bounds(), count(sorted.len()), texels);
            let length = (texels.end() - address) as usize;
            Outline { owner: Arc::downgrade(&path.0), address, length, last_used: 0 }
        });
        outline.last_used = *clock;
        outline.address
    }

    /// Forgets paths that are gone, and starts the table afresh once it is mostly rubbish.
    pub fn sweep(&mut self, gl: Gl) {
        self.clock += 1;
        let clock = self.clock;
        self.known
            .retain(|_, one| one.owner.strong_count() > 0 && clock - one.last_used < PATIENCE);
        let live: usize = self.known.values().map(|one| one.length).sum();
        if self.texels.0.len() > 4 * live + (1 << 16) {
            if 8 * self.texels.0.len() < self.texels.0.capacity() {
                return self.delete(gl);
            }
            // Paths that change on every frame will need the same room again.
            self.known.clear();
            self.texels.0.clear();
            self.uploaded = 0;
        }
    }

    pub fn upload(&mut self, gl: Gl) -> Result<Texture> {
        let length = self.texels.0.len();
        if self.uploaded < length || length == 0 {
            self.table.write(gl, &self.texels, self.uploaded, length)?;
            self.uploaded = length;
        }
        Ok(self.table.texture)
    }

    pub fn len(&self) -> usize {
        self.known.len()
    }

    pub fn delete(&mut self, gl: Gl) {
        self.table.delete(gl);
        *self = Self::default();
    }
}

/// The edges of the closed path, without level ones, which enclose nothing. `points` is spare room.
fn flatten(path: &Path, tolerance: f64, points: &mut Vec<Vec2>, edges: &mut Vec<Edge>) {
    let bounds = path.bounds();
    let steps = Vec2::new(COLUMNS as f32, MAX_BANDS as f32) / bounds.size();
    let close = |points: &mut Vec<Vec2>, edges: &mut Vec<Edge>| {
        let Some(&start) = points.first() else { return };
        points.push(start);
        for pair in points.windows(2).filter(|pair| pair[0].y != pair[1].y) {
            let (low, high) = (pair[0].min(pair[1]), pair[0].max(pair[1]));
            // The slack keeps an edge in a band into which the shader's rounding may put it.
            let band = |y: f32, slack: f32| ((y - bounds.min.y) * steps.y + slack) as u8;
            edges.push(Edge {
                ends: Vec4::from((pair[0], pair[1])),
                bands: [band(low.y, -1e-3), band(high.y, 1e-3)],
                column: (((bounds.max.x - high.x) * steps.x) as u8).min(COLUMNS as u8 - 1),
            });
        }
        points.truncate(1);
    };
    edges.clear();
    points.clear();
    let (mut start, mut pen) = (DVec2::ZERO, DVec2::ZERO);
    let at = |point: Point| DVec2::new(point.x, point.y);
    for element in path.0.curve.elements() {
        match *element {
            PathEl::MoveTo(to) => {
                close(points, edges);
                points.clear();
                start = at(to);
            }
            PathEl::LineTo(_) => {}
            PathEl::QuadTo(control, to) => {
                let (control, to) = (at(control) * (2.0 / 3.0), at(to));
                subdivide([pen, pen / 3.0 + control, to / 3.0 + control, to], tolerance, points);
            }
            PathEl::CurveTo(a, b, to) => subdivide([pen, at(a), at(b), at(to)], tolerance, points),
            PathEl::ClosePath => close(points, edges),
        }
        pen = element.end_point().map_or(start, at);
        points.push(pen.as_vec2());
    }
    close(points, edges);
}

/// Adds the points between the ends of a cubic, as many as Wang's formula asks for.
fn subdivide([a, b, c, d]: [DVec2; 4], tolerance: f64, points: &mut Vec<Vec2>) {
    /// More than a curve within the finest outline's bounds needs.
    const MOST_LINES: u32 = 4096;
    let (first, second) = (a - 2.0 * b + c, b - 2.0 * c + d);
    let bend = first.length_squared().max(second.length_squared()).sqrt();
    let lines = ((bend * 0.75 / tolerance).sqrt() as u32).min(MOST_LINES) + 1;
    let (linear, square, cube, step) =
        (3.0 * (b - a), 3.0 * first, second - first, 1.0 / f64::from(lines));
    let at = |t: f64| (a + (linear + (square + cube * t) * t) * t).as_vec2();
    points.extend((1..lines).map(|line| at(f64::from(line) * step)));
}

/// A counting sort by column.
fn sort(edges: &[Edge], sorted: &mut Vec<Edge>) {
    let (mut places, mut total) = ([0_u32; COLUMNS], 0);
    edges.iter().for_each(|edge| places[usize::from(edge.column) % COLUMNS] += 1);
    places.iter_mut().for_each(|place| total += std::mem::replace(place, total));
    sorted.resize(edges.len(), Edge::default());
    for edge in edges {
        let place = &mut places[usize::from(edge.column) % COLUMNS];
        sorted[*place as usize] = *edge;
        *place += 1;
    }
}

/// Writes a header, the run of edges of each of about `wanted` bands, and the edges.
fn write_bands(edges: &[Edge], bounds: Rect, wanted: usize, texels: &mut Texels) {
    let span = |edge: &Edge| usize::from(edge.bands[1].saturating_sub(edge.bands[0]));
    // Tall edges are listed in many bands; fewer bands then cost little time and save much room.
    let tall = 15 * MAX_BANDS * edges.len() / edges.iter().map(span).sum::<usize>().max(1);
    let count = 1 << wanted.min(tall).clamp(1, MAX_BANDS).ilog2();
    let shift = (MAX_BANDS / count).ilog2();
    let bands_of = |edge: &Edge| edge.bands.map(|band| usize::from(band) >> shift);

    let size = bounds.size();
    texels.floats([
        bounds.min.y,
        size.y / count as f32,
        count as f32,
        2.0 * size.x / COLUMNS as f32,
    ]);
    // First how many more edges each band has than the one before, and then where its next one goes.
    let mut places = [0_u32; MAX_BANDS + 1];
    for [first, last] in edges.iter().map(bands_of) {
        places[first] = places[first].wrapping_add(1);
        places[last + 1] = places[last + 1].wrapping_sub(1);
    }
    let (mut next, mut length) = (texels.end() + count as u32, 0_u32);
    for place in &mut places[..count] {
        length = length.wrapping_add(std::mem::replace(place, next));
        texels.words([next, next + length, 0, 0]);
        next += length;
    }
    texels.0.resize(next as usize, [0; 4]);
    for edge in edges {
        let [first, last] = bands_of(edge);
        for place in &mut places[first..last + 1] {
            texels.0[*place as usize] = bytemuck::cast(edge.ends.to_array());
            *place += 1;
        }
    }
}

#[cfg(test)]
mod tests {
    use kurbo::{BezPath, Circle, Shape};

    use super::*;

    #[test]
    fn an_open_path_is_closed_and_level_edges_are_dropped() {
        let mut edges = Vec::new();
        let path = Path::from_curve(BezPath::from_svg("M0 0L2 0L1 3").unwrap());
        flatten(&path, 0.1, &mut Vec::new(), &mut edges);
        let edges: Vec<_> = edges.iter().map(|edge| edge.ends).collect();
        assert_eq!(edges, [Vec4::new(2.0, 0.0, 1.0, 3.0), Vec4::new(1.0, 3.0, 0.0, 0.0)]);
    }

    #[test]
    fn a_band_of_a_large_circle_holds_few_edges() {
        let circle = Path::from_curve(Circle::new((0.0, 0.0), 1.0).to_path(1e-6));
        let mut outlines = Outlines::default();
        let address = outlines.address(&circle, 500.0) as usize;
        let bands = f32::from_bits(outlines.texels.0[address][2]) as usize;
        let [start, end, ..] = outlines.texels.0[address + 1 + bands / 2];
        assert!(outlines.edges.len() > 200 && (2..=6).contains(&(end - start)));
    }

    #[test]
    fn a_path_is_flattened_again_only_when_its_size_doubles() {
        let circle = Path::from_curve(Circle::new((0.0, 0.0), 1.0).to_path(1e-6));
        let mut outlines = Outlines::default();
        let [a, b, c] = [70.0, 120.0, 130.0].map(|scale| outlines.address(&circle, scale));
        assert!(a == b && b != c);
    }
}
