//! Soft shadows on a ground, which change so slowly that they are worked out on a coarse grid.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::{Affine3A, DMat3, DVec2, UVec2, Vec2, Vec3, Vec3Swizzles, Vec4};

use super::flat::{Homography, premultiplied};
use super::lanes::{F, I, V3, mix, scale4, splat4, transpose, unit};
use super::shader::{Scenery, darkness};
use super::texture::RUN;
use super::tile::{Colors, Fragment};
use super::view::{Sheet, TILE_HEIGHT, TILE_WIDTH, View};
use crate::draw::MeshDraw;
use crate::render::passes::Output;

/// How many cells span the standard deviation of the sharpest edge. Blending between them is then
/// out by less than 1% of a full shadow.
const CELLS_PER_SIGMA: f32 = 2.0;
/// A grid pays only while it has this many times fewer cells than the picture has pixels.
const FEWER: f32 = 8.0;

/// The darkness of one ground, over the square −1..=1 of its own x and z.
#[derive(Default)]
pub(super) struct GroundGrid {
    /// The command that draws the ground, unless the grid is not in use.
    pub command: Option<usize>,
    size: UVec2,
    /// From the picture's pixels to cells.
    to_cells: DMat3,
    color: [f32; 4],
    /// The darkness at each cell's corners: the upper two, and then the lower.
    cells: Vec<Vec4>,
    corners: Vec<f32>,
    /// For each row of cells, those from the first to the last that has any darkness.
    dark: Vec<Range<usize>>,
}

impl GroundGrid {
    /// Works out a ground's darkness, and says whether it did. Sharp shadows are left to each pixel.
    #[simd]
    pub fn make<S: Simd>(
        &mut self,
        s: S,
        scenery: &Scenery<'_>,
        draw: &MeshDraw,
        view: &View,
    ) -> bool {
        let drawing = &scenery.drawing;
        let shadows = &drawing.passes.shadows[view.lighting.shadow_maps.clone()];
        let Affine3A { matrix3, translation } = draw.transform;
        let (sides, mut size) = ([matrix3.x_axis * 2.0, matrix3.z_axis * 2.0], Vec2::ONE);
        for shadow in shadows {
            let texels =
                sides.map(|side| (shadow.to_map * side.extend(0.0)).truncate().xy().length());
            size = size.max((Vec2::from(texels) * (CELLS_PER_SIGMA / shadow.sharpest)).ceil());
        }
        let pixels = UVec2::from(drawing.size).as_vec2().element_product();
        let is_parallel = shadows.iter().all(|shadow| shadow.source.w == 0.0);
        if !(is_parallel
            && drawing.output == Output::Color
            && size.element_product() * FEWER < pixels)
        {
            return false;
        }
        let (across, down) = (sides[0] / size.x, sides[1] / size.y);
        let corner = translation - (matrix3.x_axis + matrix3.z_axis);
        let place = Affine3A::from_cols(across, down, matrix3.y_axis, corner);
        let Some(sheet) = Sheet::new(&view.place(&place), view) else { return false };
        (self.size, self.to_cells) = (size.as_uvec2(), sheet.unproject);
        self.color = premultiplied(draw.material.color, 1.0);

        let (width, height) = (self.size.x as usize, self.size.y as usize);
        let (stride, lanes) =
            ((width + 1).next_multiple_of(8), F::load_array(s, [0., 1., 2., 3., 4., 5., 6., 7.]));
        self.corners.resize(stride * (height + 1), 0.0);
        for (y, row) in self.corners.chunks_mut(stride).enumerate() {
            let start = V3::splat(s, Vec3::from(corner + down * y as f32));
            for (first, row) in (0..).step_by(8 * RUN).zip(row.chunks_mut(8 * RUN)) {
                let mut positions = [start; RUN];
                for (x, position) in (first..).step_by(8).zip(&mut positions) {
                    *position = start + V3::splat(s, across.into()) * (lanes + x as f32);
                }
                let shades = darkness(s, scenery, shadows, &positions[..row.len() / 8]);
                for (values, shade) in row.chunks_mut(8).zip(shades) {
                    unit(shade).store_slice(values);
                }
            }
        }
        self.cells.clear();
        self.dark.clear();
        for y in 0..height {
            let row = |y: usize| self.corners[y * stride..][..width + 1].windows(2);
            let corners = row(y).zip(row(y + 1));
            self.cells.extend(corners.map(|(a, b)| Vec4::new(a[0], a[1], b[0], b[1])));
            let (cells, is_dark) = (&self.cells[y * width..], |cell: &Vec4| *cell != Vec4::ZERO);
            let end = cells.iter().rposition(is_dark).map_or(0, |last| last + 1);
            self.dark.push(cells.iter().position(is_dark).unwrap_or(width)..end);
        }
        true
    }

    /// If not, it leaves the tile at `origin` as it is.
    pub fn may_darken(&self, origin: DVec2) -> bool {
        let tile = DVec2::new(TILE_WIDTH as f64, TILE_HEIGHT as f64);
        let corners = [DVec2::ZERO, DVec2::X, DVec2::Y, DVec2::ONE]
            .map(|corner| self.to_cells * (origin + corner * tile).extend(1.0));
        // The horizon may cross it.
        if corners.iter().any(|corner| corner.z <= 0.0) {
            return true;
        }
        let last = (self.size - 1).as_dvec2();
        let [a, b, c, d] = corners.map(|at| (at.truncate() / at.z).min(last).as_usizevec2());
        let (min, max) = (a.min(b).min(c.min(d)), a.max(b).max(c.max(d)));
        self.dark[min.y..=max.y].iter().any(|dark| dark.start <= max.x && min.x < dark.end)
    }

    /// Darkens some fragments of the tile at `origin`.
    #[simd]
    pub fn paint<S: Simd>(
        &self,
        s: S,
        origin: DVec2,
        fragments: &[Fragment],
        colors: &mut Colors<S>,
    ) {
        let (map, size) = (Homography::new(&self.to_cells, origin), self.size.as_vec2());
        for &fragment in fragments {
            let [x, y, _] = map.apply(s, fragment.block);
            let (x, y) = (x.max(0.0).min(size.x), y.max(0.0).min(size.y));
            let (left, top): (I<S>, I<S>) =
                (x.min(size.x - 1.0).to_int(), y.min(size.y - 1.0).to_int());
            let (places, mut cells) =
                ((top * self.size.x as i32 + left).to_array(), [Vec4::ZERO; 8]);
            for (cell, place) in cells.iter_mut().zip(places) {
                *cell = self.cells[place as u32 as usize];
            }
            let ([a, b, c, d], across) = (transpose(s, &cells), x - left.to_float::<F<S>>());
            let darkness = mix(mix(a, b, across), mix(c, d, across), y - top.to_float::<F<S>>());
            if darkness.simd_gt(0.0).any_true() {
                colors.wake(s);
                colors.blend(s, fragment, &scale4(splat4(s, self.color), darkness));
            }
        }
    }
}
