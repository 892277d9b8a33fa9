//! From the world to pixels: the grid of tiles, a pass's camera, and clipping.

use glam::{Affine3A, DMat3, DMat4, DVec2, DVec3, DVec4, Mat4, Vec3, Vec4, Vec4Swizzles};

use crate::draw::{Lighting, Pass};
use crate::math::portable::PortableInverse;

pub(super) const TILE_WIDTH: usize = 64;
pub(super) const TILE_HEIGHT: usize = 16;
/// How far outside the picture a triangle may reach before it is clipped, in pixels.
pub(super) const GUARD: f32 = 512.0;

/// The picture, cut into tiles.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Grid {
    pub width: usize,
    pub height: usize,
    pub columns: usize,
    pub rows: usize,
    /// Vertices snap to 1/2ⁿ of a pixel: as finely as keeps a tile's edge functions in 32 bits.
    pub fraction_bits: u32,
}

impl Grid {
    pub fn new([width, height]: [u32; 2]) -> Self {
        let extent = width.max(height) + 2 * GUARD as u32;
        let (width, height) = (width as usize, height as usize);
        Self {
            width,
            height,
            columns: width.div_ceil(TILE_WIDTH),
            rows: height.div_ceil(TILE_HEIGHT),
            fraction_bits: (1_400_000 / extent).ilog2().min(8),
        }
    }

    /// From OpenGL's clip space to one in which x/w and y/w are pixels from the top left.
    pub fn viewport(&self) -> DMat4 {
        let half = DVec2::new(self.width as f64, self.height as f64) / 2.0;
        DMat4::from_cols(
            DVec4::X * half.x,
            DVec4::Y * -half.y,
            DVec4::Z,
            half.extend(0.0).extend(1.0),
        )
    }

    /// The picture's bottom right corner on the far plane.
    #[inline]
    pub fn far_corner(&self) -> Vec4 {
        Vec4::new(self.width as i32 as f32, self.height as i32 as f32, 1.0, 1.0)
    }

    /// The picture itself, between the near and far planes.
    pub fn volume(&self) -> Volume {
        Volume { min: 0.0, max: DVec2::new(self.width as f64, self.height as f64) }
    }

    /// The region in which triangles need no clipping.
    pub fn guard_band(&self) -> Volume {
        Volume { min: -f64::from(GUARD), max: self.volume().max + f64::from(GUARD) }
    }
}

/// A rectangle of pixels between the near and far planes.
#[derive(Clone, Copy)]
pub(super) struct Volume {
    pub min: f64,
    pub max: DVec2,
}

impl Volume {
    /// Not negative on the inner side of each of the six planes.
    #[inline]
    fn distances(&self, p: DVec4) -> [f64; 6] {
        let (min, max) = (self.min * p.w, self.max * p.w);
        [p.z + p.w, p.w - p.z, p.x - min, max.x - p.x, p.y - min, max.y - p.y]
    }

    /// A bit for each plane that the point is outside.
    #[inline]
    pub fn outcode(&self, point: DVec4) -> u8 {
        let [a, b, c, d, e, f] = self.distances(point).map(|distance| u8::from(distance < 0.0));
        a | b << 1 | c << 2 | d << 3 | e << 4 | f << 5
    }

    /// Cuts a closed polygon down to the volume, by Sutherland and Hodgman's method.
    pub fn clip(&self, polygon: &mut Vec<DVec4>, spare: &mut Vec<DVec4>) {
        for plane in 0..6 {
            let distance = |point: DVec4| self.distances(point)[plane];
            if polygon.iter().all(|&point| distance(point) >= 0.0) {
                continue;
            }
            spare.clear();
            let mut last = polygon[polygon.len() - 1];
            for &point in polygon.iter() {
                match (distance(last) >= 0.0, distance(point) >= 0.0) {
                    (true, true) => spare.push(point),
                    (true, false) => spare.push(self.crossing(plane, last, point)),
                    (false, true) => spare.extend([self.crossing(plane, point, last), point]),
                    (false, false) => {}
                }
                last = point;
            }
            std::mem::swap(polygon, spare);
        }
        if !polygon.iter().all(|point| point.is_finite() && point.w > 0.0) {
            polygon.clear();
        }
    }

    /// The part of a line that is inside.
    pub fn clip_line(&self, mut ends: [DVec4; 2]) -> Option<[DVec4; 2]> {
        for plane in 0..6 {
            match ends.map(|end| self.distances(end)[plane] >= 0.0) {
                [true, true] => {}
                [true, false] => ends[1] = self.crossing(plane, ends[0], ends[1]),
                [false, true] => ends[0] = self.crossing(plane, ends[1], ends[0]),
                [false, false] => return None,
            }
        }
        Some(ends)
    }

    /// Always measured from the inside, so that two triangles agree on the edge that they share.
    fn crossing(&self, plane: usize, inside: DVec4, outside: DVec4) -> DVec4 {
        let (near, far) = (self.distances(inside)[plane], self.distances(outside)[plane]);
        let mut point = inside + (outside - inside) * (near / (near - far));
        // Between ends that are very far apart, rounding would leave it well off the plane.
        match plane {
            2 => point.x = self.min * point.w,
            3 => point.x = self.max.x * point.w,
            4 => point.y = self.min * point.w,
            5 => point.y = self.max.y * point.w,
            _ => {}
        }
        point
    }
}

/// A pass's camera.
///
/// Depth is kept as nearness, which is linear across the picture and greater for what is nearer:
/// 1/w in perspective, which a float holds equally well at every distance, and −z otherwise.
#[derive(Clone, Debug)]
pub(super) struct View {
    /// From the world to homogeneous pixels.
    pub matrix: Mat4,
    precise: DMat4,
    pub perspective: bool,
    /// Where the camera is, or without perspective the direction towards it.
    pub eye: Vec3,
    pub lighting: Lighting,
}

impl View {
    pub fn new(pass: &Pass, grid: &Grid) -> Self {
        let precise =
            grid.viewport() * pass.projection.as_dmat4() * Mat4::from(pass.view).as_dmat4();
        let perspective = pass.is_perspective();
        let backward =
            || pass.view.portable_inverse().transform_vector3(Vec3::Z).normalize_or(Vec3::Z);
        let eye = if perspective { pass.eye() } else { backward() };
        Self {
            matrix: precise.as_mat4(),
            precise,
            perspective,
            eye,
            lighting: pass.lighting.clone(),
        }
    }

    #[inline]
    pub fn project(&self, point: Vec3) -> Vec4 {
        self.matrix * point.extend(1.0)
    }

    /// From an object's coordinates to homogeneous pixels.
    pub fn place(&self, transform: &Affine3A) -> DMat4 {
        self.precise * Mat4::from(*transform).as_dmat4()
    }

    /// Moves a plane of nearness a little closer, so that a flat thing shows on a face it lies in.
    pub fn lift(&self, plane: Vec3) -> Vec3 {
        let slope = (plane.x.abs() + plane.y.abs()) / 64.0;
        if self.perspective {
            plane * 1.000_05 + Vec3::Z * slope
        } else {
            plane + Vec3::Z * (slope + 2e-6)
        }
    }
}

/// The plane z = 0 of an object, as the picture sees it.
#[derive(Clone, Copy)]
pub(super) struct Sheet {
    /// From pixels to homogeneous coordinates in the plane.
    pub unproject: DMat3,
    pub nearness: DVec3,
}

impl Sheet {
    /// `None` if the plane is seen edge on.
    pub fn new(matrix: &DMat4, view: &View) -> Option<Self> {
        let [x, y, origin] = [matrix.x_axis, matrix.y_axis, matrix.w_axis];
        let unproject = DMat3::from_cols(x.xyw(), y.xyw(), origin.xyw()).inverse();
        let along = if view.perspective { DVec3::Z } else { -DVec3::new(x.z, y.z, origin.z) };
        let nearness = unproject.transpose() * along;
        (unproject.is_finite() && nearness.is_finite()).then_some(Self { unproject, nearness })
    }
}

/// A plane over the picture as one over the tile at `origin`, where single precision is enough.
#[inline]
pub(super) fn localize(plane: DVec3, origin: DVec2) -> Vec3 {
    plane.with_z(plane.dot(origin.extend(1.0))).as_vec3()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_huge_triangle_is_cut_to_the_picture() {
        let corners = [(-1e30, -1e30), (1e30, -1e30), (0.0, 1e30)];
        let mut polygon = corners.map(|(x, y)| DVec4::new(x, y, 0.0, 1.0)).to_vec();
        Grid::new([8, 4]).volume().clip(&mut polygon, &mut Vec::new());
        let next = polygon.iter().cycle().skip(1);
        let area: f64 = polygon.iter().zip(next).map(|(a, b)| a.xy().perp_dot(b.xy())).sum();
        assert_eq!(area / 2.0, 32.0);
    }
}
