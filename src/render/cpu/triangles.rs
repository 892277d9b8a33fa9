//! Turns meshes and the rectangles of images into clipped, snapped and binned triangles.

use glam::{DVec2, DVec4, IVec2, Vec3, Vec4, Vec4Swizzles};

use super::bins::Bins;
use super::raster::Edges;
use super::view::{GUARD, Grid, TILE_HEIGHT, TILE_WIDTH, View};
use crate::draw::{MeshDraw, Topology};
use crate::math::portable::PortableMatrix;
use crate::math::processor::widely;
use crate::render::passes::Drawing;
use crate::render::pose::extent;
use crate::render::shading::{line_width, point_size};

/// A triangle within the guard band, clockwise in the picture.
#[derive(Clone, Copy)]
pub(super) struct Triangle {
    pub corners: [Corner; 3],
    /// Which of its mesh's triangles, lines or points it shows.
    pub primitive: u32,
    pub back: bool,
    /// Whether its last two corners are its primitive's the other way round.
    pub is_swapped: bool,
    /// Whether it is all of its primitive, and at most `SMALL` pixels across and down.
    pub is_small: bool,
}

/// Small enough for the edge functions of eight triangles to be set up together, in 32 bits.
const SMALL: i32 = 64;

#[derive(Clone, Copy, Default)]
pub(super) struct Corner {
    /// In the grid's fractions of a pixel.
    pub at: IVec2,
    pub nearness: f32,
}

/// A vertex of the mesh in hand.
#[derive(Clone, Copy, Default)]
struct Projected {
    corner: Corner,
    /// The planes of the picture that it is outside.
    outside: u8,
    /// Whether it is within the guard band, without which `corner` means nothing.
    tame: bool,
}

#[derive(Default)]
pub(super) struct Triangles {
    pub list: Vec<Triangle>,
    projected: Vec<Projected>,
    polygon: Vec<DVec4>,
    spare: Vec<DVec4>,
}

/// Where one command's triangles go.
pub(super) struct Target<'a> {
    pub grid: &'a Grid,
    pub view: &'a View,
    pub drawing: &'a Drawing<'a>,
    pub bins: &'a mut Bins,
    pub command: usize,
}

/// Which sides of a primitive are drawn.
#[derive(Clone, Copy)]
struct Sides {
    both: bool,
    mirrored: bool,
}

const BOTH: Sides = Sides { both: true, mirrored: false };

impl Target<'_> {
    #[inline(always)]
    fn snap(&self, point: Vec4) -> Corner {
        let (inverse, scale) = (1.0 / point.w, (1 << self.grid.fraction_bits) as f32);
        let at = (point * inverse).max(Vec4::splat(-GUARD)).min(self.grid.far_corner() + GUARD);
        // Adding 1.5 × 2²³ rounds to a whole number, and leaves that in the low bits.
        const ROUNDER: f32 = 12_582_912.0;
        let whole =
            |value: f32| (value * scale + ROUNDER).to_bits() as i32 - ROUNDER.to_bits() as i32;
        let nearness = if self.view.perspective { inverse } else { -point.z * inverse };
        Corner { at: IVec2::new(whole(at.x), whole(at.y)), nearness }
    }
}

impl Triangles {
    pub fn add_mesh(&mut self, draw: &MeshDraw, positions: &[Vec3], target: &mut Target<'_>) {
        let Some(last) = positions.len().checked_sub(1) else { return };
        let (indices, _) = extent(draw);
        let view = target.view;
        let point = |index: u32| view.project(positions[last.min(index as usize)]).as_dvec4();
        let (height, band) = (target.drawing.list.size[1], target.grid.guard_band());
        match draw.mesh.data().topology {
            Topology::Triangles => widely(
                #[inline(always)]
                || self.add_faces(draw, positions, target),
            ),
            Topology::Lines => {
                for (line, ends) in indices.as_chunks::<2>().0.iter().enumerate() {
                    let Some([a, b]) = band.clip_line(ends.map(point)) else { continue };
                    let along = (b.xy() / b.w - a.xy() / a.w).normalize_or_zero();
                    let side = along.perp() * f64::from(line_width(height) / 2.0);
                    let corners = [(a, side), (b, side), (b, -side), (a, -side)];
                    self.add_polygon(&corners.map(shifted), line, BOTH, target);
                }
            }
            Topology::Points => {
                let half = f64::from(point_size(height) / 2.0);
                let square = [(-half, -half), (half, -half), (half, half), (-half, half)];
                for (number, center) in indices.iter().map(|&index| point(index)).enumerate() {
                    let corners = square.map(|offset| shifted((center, offset.into())));
                    self.add_polygon(&corners, number, BOTH, target);
                }
            }
        }
    }

    pub fn add_quad(&mut self, corners: [DVec4; 4], target: &mut Target<'_>) {
        self.add_polygon(&corners, 0, BOTH, target);
    }

    #[inline(always)]
    fn add_faces(&mut self, draw: &MeshDraw, positions: &[Vec3], target: &mut Target<'_>) {
        let (near, far) = (Vec4::new(0.0, 0.0, -1.0, 1.0), target.grid.far_corner());
        let guard = Vec4::new(GUARD, GUARD, 0.0, 0.0);
        if self.projected.len() < positions.len() {
            self.projected.resize(positions.len(), Projected::default());
        }
        for (projected, &position) in self.projected.iter_mut().zip(positions) {
            let point = target.view.project(position);
            let (low, high) = (near * point.w, far * point.w);
            let outside = point.cmplt(low).bitmask() | point.cmpgt(high).bitmask() << 4;
            let within = point.cmpge(low - guard * point.w) & point.cmple(high + guard * point.w);
            let tame = (within & point.is_finite_mask()).all() & (point.w > 0.0);
            *projected = Projected { corner: target.snap(point), outside: outside as u8, tame };
        }
        let mirrored = draw.transform.matrix3.portable_determinant() < 0.0;
        let sides = Sides { both: draw.material.double_sided, mirrored };
        let (faces, sorted) =
            (extent(draw).0.as_chunks::<3>().0, target.drawing.passes.sorted(draw));
        for place in 0..faces.len() {
            let face = sorted.get(place).map_or(place, |&face| face as usize);
            let within = |corner: usize| (faces[face][corner] as usize).min(positions.len() - 1);
            let indices @ [a, b, c] = [within(0), within(1), within(2)];
            let [a, b, c] = [self.projected[a], self.projected[b], self.projected[c]];
            if a.outside & b.outside & c.outside != 0 {
                continue;
            }
            if a.tame & b.tame & c.tame {
                self.add([a.corner, b.corner, c.corner], face, sides, true, target);
            } else {
                let points = indices.map(|index| target.view.project(positions[index]).as_dvec4());
                self.add_polygon(&points, face, sides, target);
            }
        }
    }

    fn add_polygon(
        &mut self,
        points: &[DVec4],
        primitive: usize,
        sides: Sides,
        target: &mut Target<'_>,
    ) {
        if !points.iter().all(|point| point.is_finite()) {
            return;
        }
        self.polygon.clear();
        self.polygon.extend(points);
        target.grid.guard_band().clip(&mut self.polygon, &mut self.spare);
        for last in 2..self.polygon.len() {
            let corners =
                [0, last - 1, last].map(|index| target.snap(self.polygon[index].as_vec4()));
            self.add(corners, primitive, sides, false, target);
        }
    }

    #[inline(always)]
    fn add(
        &mut self,
        [a, b, c]: [Corner; 3],
        primitive: usize,
        sides: Sides,
        is_whole: bool,
        target: &mut Target<'_>,
    ) {
        let area = (b.at - a.at).as_i64vec2().perp_dot((c.at - a.at).as_i64vec2());
        let back = (area > 0) != sides.mirrored;
        if area == 0 || (back && !sides.both) {
            return;
        }
        let corners = if area > 0 { [a, b, c] } else { [a, c, b] };
        let (primitive, is_swapped) = (primitive as u32, area < 0);
        let mut triangle = Triangle { corners, primitive, back, is_swapped, is_small: false };
        let grid = target.grid;
        let (min, max) = triangle.pixels(grid);
        triangle.is_small = is_whole & ((max - min).max_element() < SMALL);
        let min = min.max(IVec2::ZERO);
        let max = max.min(IVec2::new(grid.width as i32, grid.height as i32) - 1);
        if min.cmpgt(max).any() {
            return;
        }
        let (left, right) = (min.x as usize / TILE_WIDTH, max.x as usize / TILE_WIDTH);
        let (top, bottom) = (min.y as usize / TILE_HEIGHT, max.y as usize / TILE_HEIGHT);
        if left == right && top == bottom {
            target.bins.add(top * grid.columns + left, target.command, self.list.len());
            return self.list.push(triangle);
        }
        let small = left == right || top == bottom;
        for row in top..bottom + 1 {
            for column in left..right + 1 {
                let origin = IVec2::new((column * TILE_WIDTH) as i32, (row * TILE_HEIGHT) as i32);
                if small || Edges::new(&triangle, origin, grid).may_touch_tile() {
                    target.bins.add(row * grid.columns + column, target.command, self.list.len());
                }
            }
        }
        self.list.push(triangle);
    }
}

/// A homogeneous point, moved by so many pixels.
fn shifted((point, offset): (DVec4, DVec2)) -> DVec4 {
    point + (offset * point.w).extend(0.0).extend(0.0)
}

impl Triangle {
    /// The first and last pixels, across and down, that have a sample within its bounds.
    #[inline(always)]
    pub fn pixels(&self, grid: &Grid) -> (IVec2, IVec2) {
        let [a, b, c] = &self.corners;
        let (bits, eighth) = (grid.fraction_bits, 1 << (grid.fraction_bits - 3));
        let (min, max) = (a.at.min(b.at).min(c.at), a.at.max(b.at).max(c.at));
        ((min + (eighth - 1)) >> bits, (max - eighth) >> bits)
    }
}
