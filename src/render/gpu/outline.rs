//! Paths as the fragment shader reads them: straight edges, sorted into horizontal bands.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use glam::Vec4;
use kurbo::{PathEl, Point};

use super::gl::{Gl, Texture};
use super::table::{Table, Texels};
use crate::draw::{Path, PathData};
use crate::error::Result;
use crate::math::portable::PortableFloat;

/// How far an edge may stray from its curve, in pixels.
const TOLERANCE: f64 = 0.04;
const MAX_BANDS: usize = 256;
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
    known: HashMap<(usize, i32), Outline>,
    texels: Texels,
    table: Table,
    uploaded: usize,
    clock: u64,
    edges: Vec<Vec4>,
}

impl Outlines {
    /// The address of the edges of `path`, fine enough for `scale` pixels a unit.
    pub fn address(&mut self, path: &Path, scale: f32) -> u32 {
        let size = path.bounds().size();
        // Beyond this a single-precision coordinate has no detail to give.
        let finest = 16_384.0 / size.max_element();
        let level = scale.min(finest).portable_log2().ceil() as i32;
        let Self { known, texels, edges, clock, .. } = self;
        let outline = known.entry((Arc::as_ptr(&path.0) as usize, level)).or_insert_with(|| {
            let (address, scale) = (texels.end(), 2f64.portable_powi(level));
            flatten(path, TOLERANCE / scale, edges);
            write_bands(edges, f64::from(size.y) * scale, texels);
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
            self.delete(gl);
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

/// The edges of the closed path, rightmost first, without level ones, which enclose nothing.
fn flatten(path: &Path, tolerance: f64, edges: &mut Vec<Vec4>) {
    edges.clear();
    let mut add = |from: Point, to: Point| {
        let edge = Vec4::new(from.x as f32, from.y as f32, to.x as f32, to.y as f32);
        if edge.y != edge.w && edge.is_finite() {
            edges.push(edge);
        }
    };
    let (mut start, mut pen) = (Point::ZERO, Point::ZERO);
    kurbo::flatten(path.0.curve.iter(), tolerance, |element| match element {
        PathEl::MoveTo(to) => {
            add(pen, start);
            (start, pen) = (to, to);
        }
        PathEl::LineTo(to) => add(std::mem::replace(&mut pen, to), to),
        _ => add(std::mem::replace(&mut pen, start), start),
    });
    add(pen, start);
    edges.sort_unstable_by(|a, b| b.x.max(b.z).total_cmp(&a.x.max(a.z)));
}

/// Writes a header, the run of edges of each band, and the edges.
fn write_bands(edges: &[Vec4], pixels_high: f64, texels: &mut Texels) {
    let bottom = edges.iter().map(|edge| edge.y.min(edge.w)).reduce(f32::min).unwrap_or(0.0);
    let top = edges.iter().map(|edge| edge.y.max(edge.w)).reduce(f32::max).unwrap_or(1.0);
    // The slack keeps an edge in a band into which the shader's rounding may put it.
    let bands_of = |edge: &Vec4, count: usize| {
        let band = |y: f32, slack: f32| {
            (((y - bottom) / (top - bottom) * count as f32 + slack) as usize).min(count - 1)
        };
        band(edge.y.min(edge.w), -1e-3)..band(edge.y.max(edge.w), 1e-3) + 1
    };
    let mut count = (edges.len() / 2).min((pixels_high / 2.0) as usize).clamp(1, MAX_BANDS);
    // Tall edges are listed in many bands; fewer bands then cost little time and save much room.
    while edges.iter().map(|edge| bands_of(edge, count).len()).sum::<usize>() > 16 * edges.len() {
        count /= 2;
    }
    texels.floats([bottom, (top - bottom) / count as f32, count as f32, 0.0]);
    let runs = texels.0.len();
    let mut lengths = [0; MAX_BANDS];
    edges.iter().flat_map(|edge| bands_of(edge, count)).for_each(|band| lengths[band] += 1);
    let mut next = texels.end() + count as u32;
    for length in &lengths[..count] {
        texels.words([next, next, 0, 0]);
        next += length;
    }
    texels.0.resize(next as usize, [0; 4]);
    for edge in edges {
        for band in bands_of(edge, count) {
            let end = texels.0[runs + band][1];
            texels.0[end as usize] = edge.to_array().map(f32::to_bits);
            texels.0[runs + band][1] = end + 1;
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
        flatten(&Path::from_curve(BezPath::from_svg("M0 0L2 0L1 3").unwrap()), 0.1, &mut edges);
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
