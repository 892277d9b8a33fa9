//! Turns paths into spans of exact coverage.
//!
//! A path is projected, flattened and clipped here, in homogeneous coordinates and double
//! precision. `scan` then measures the area that it covers in each pixel.

use glam::{DMat4, DVec2, DVec4, Vec2, Vec4Swizzles};
use kurbo::PathEl;

use super::bins::Bins;
use super::scan::{Run, Scanner, Square};
use super::tile::BLOCKS_ACROSS;
use super::view::{Grid, TILE_HEIGHT, Volume};
use crate::draw::{FillRule, Path};

/// The furthest that a flattened curve strays, in pixels.
const TOLERANCE: f64 = 0.1;
/// A curve that needs more lines than this is halved first, so that what is unseen can be dropped.
const MOST_LINES: f64 = 32.0;
const MOST_HALVINGS: u32 = 48;

/// A run of 4×4 squares within one tile.
#[derive(Clone, Copy)]
pub(super) struct Span {
    /// The upper block of the first square.
    pub block: u8,
    pub squares: u8,
    /// Where its coverage starts, or `None` if it is wholly covered.
    pub alphas: Option<u32>,
}

#[derive(Default)]
pub(super) struct Outlines {
    pub spans: Vec<Span>,
    pub alphas: Vec<Square>,
    contour: Vec<DVec4>,
    spare: Vec<DVec4>,
    lines: Vec<[Vec2; 2]>,
    scanner: Scanner,
}

impl Outlines {
    pub fn clear(&mut self) {
        self.spans.clear();
        self.alphas.clear();
    }

    /// Traces a path, given the matrix from its coordinates to homogeneous pixels. One that is not
    /// finite leaves no trace.
    pub fn trace(&mut self, path: &Path, matrix: &DMat4, grid: &Grid) {
        let volume = grid.volume();
        let place = |p: kurbo::Point| matrix.x_axis * p.x + matrix.y_axis * p.y + matrix.w_axis;
        let corners = path.bounds().corners();
        let [a, b, c, d] = corners.map(|p| volume.outcode(place((p.x, p.y).into())));
        self.lines.clear();
        self.contour.clear();
        if a & b & c & d != 0 || !matrix.is_finite() {
            return;
        }
        let clipped = a | b | c | d != 0;
        let mut start = matrix.w_axis;
        for element in path.0.curve.elements() {
            if self.contour.is_empty() {
                self.contour.push(start);
            }
            let from = self.contour[self.contour.len() - 1];
            let culling = clipped.then_some(&volume);
            match *element {
                PathEl::MoveTo(to) => {
                    self.close(&volume, clipped);
                    start = place(to);
                }
                PathEl::LineTo(to) => self.contour.push(place(to)),
                PathEl::QuadTo(control, to) => {
                    let (control, to) = (place(control) * (2.0 / 3.0), place(to));
                    self.curve([from, from / 3.0 + control, to / 3.0 + control, to], culling, 0);
                }
                PathEl::CurveTo(first, second, to) => {
                    self.curve([from, place(first), place(second), place(to)], culling, 0);
                }
                PathEl::ClosePath => self.close(&volume, clipped),
            }
        }
        self.close(&volume, clipped);
    }

    /// Traces a polygon of homogeneous pixels.
    pub fn trace_polygon(&mut self, corners: &[DVec4], grid: &Grid) {
        self.lines.clear();
        self.contour.clear();
        if corners.iter().all(|corner| corner.is_finite()) {
            self.contour.extend(corners);
            self.close(&grid.volume(), true);
        }
    }

    /// Adds a rational cubic to the contour.
    fn curve(&mut self, points: [DVec4; 4], culling: Option<&Volume>, halvings: u32) {
        let [a, b, c, d] = points;
        let ws = DVec4::new(a.w, b.w, c.w, d.w);
        let unseen =
            |volume: &Volume| points.iter().fold(!0, |all, &p| all & volume.outcode(p)) != 0;
        if ws.max_element() <= 0.0 || culling.is_some_and(unseen) {
            return self.contour.push(d);
        }
        // Wang's formula, which holds while the perspective is mild. The extra line keeps the
        // curves of small text from being drawn thin.
        let [p, q, r, t] = points.map(|point| point.xy() * (1.0 / point.w));
        let bend = (p - 2.0 * q + r).length_squared().max((q - 2.0 * r + t).length_squared());
        let lines = (bend.sqrt() * (0.75 / TOLERANCE)).sqrt() + 2.0;
        let steep = ws.max_element() > 1.25 * ws.min_element();
        if (steep || lines > MOST_LINES) && halvings < MOST_HALVINGS {
            let (ab, bc, cd) = (a.midpoint(b), b.midpoint(c), c.midpoint(d));
            let (abc, bcd) = (ab.midpoint(bc), bc.midpoint(cd));
            let middle = abc.midpoint(bcd);
            self.curve([a, ab, abc, middle], culling, halvings + 1);
            return self.curve([middle, bcd, cd, d], culling, halvings + 1);
        }
        let lines = lines.min(MOST_LINES) as u32;
        let (linear, square, cube) =
            (3.0 * (b - a), 3.0 * (a - 2.0 * b + c), d - a + 3.0 * (b - c));
        let step = 1.0 / f64::from(lines);
        let at = |t: f64| a + (linear + (square + cube * t) * t) * t;
        self.contour.extend((1..lines).map(|line| at(f64::from(line) * step)));
        self.contour.push(d);
    }

    fn close(&mut self, volume: &Volume, clipped: bool) {
        if clipped {
            volume.clip(&mut self.contour, &mut self.spare);
        }
        let project = |point: &DVec4| {
            (point.xy() * (1.0 / point.w)).max(DVec2::ZERO).min(volume.max).as_vec2()
        };
        if let [_, _, .., last] = &self.contour[..] {
            let mut from = project(last);
            for to in self.contour.iter().map(project) {
                self.lines.push([from, to]);
                from = to;
            }
        }
        self.contour.clear();
    }

    /// Adds the spans of what was last traced, as the items of a command.
    pub fn fill(&mut self, rule: FillRule, grid: &Grid, bins: &mut Bins, command: usize) {
        const BANDS: usize = TILE_HEIGHT / 4;
        let add = |Run { band, mut first, count, mut alphas }| {
            let end = (first + count).min(grid.width.div_ceil(4));
            while first < end && 4 * band < grid.height {
                let (column, left) = (first / BLOCKS_ACROSS, first % BLOCKS_ACROSS);
                let squares = (end - first).min(BLOCKS_ACROSS - left);
                bins.add(band / BANDS * grid.columns + column, command, self.spans.len());
                self.spans.push(Span {
                    block: (band % BANDS * 2 * BLOCKS_ACROSS + left) as u8,
                    squares: squares as u8,
                    alphas: alphas.map(|start| start as u32),
                });
                (first, alphas) = (first + squares, alphas.map(|start| start + squares));
            }
        };
        self.scanner.scan(&self.lines, rule, &mut self.alphas, add);
    }
}
