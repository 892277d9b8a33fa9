//! One primitive of a mesh as a tile sees it: its attributes, and how they vary over the pixels.

use std::ops::Sub;

use fearless_simd::prelude::*;
use glam::{DVec3, IVec2, Vec2, Vec3, Vec4, Vec4Swizzles};

use super::batch::{Batch, Look};
use super::lanes::{F, V3, linear, splat};
use super::tile::Positions;
use super::triangles::Triangle;
use super::view::{Grid, TILE_HEIGHT, TILE_WIDTH, View};
use crate::draw::{MeshDraw, Texture, Topology};
use crate::math::processor::prefetch_at;
use crate::render::pose::extent;

/// Where eight pixels lie on a primitive.
#[derive(Clone, Copy)]
pub(super) struct Weights<S: Simd> {
    /// The weights of the second and third corners.
    second: F<S>,
    third: F<S>,
    /// The inverse of the planes' common factor.
    inverse: F<S>,
}

impl<S: Simd> Weights<S> {
    pub fn new(s: S) -> Self {
        Self { second: splat(s, 0.0), third: splat(s, 0.0), inverse: splat(s, 0.0) }
    }

    /// A value, given it at the first corner and the differences to the other two.
    #[inline(always)]
    pub fn at(&self, first: f32, second: f32, third: f32) -> F<S> {
        self.second * second + (self.third * third + first)
    }

    #[inline(always)]
    pub fn vector(&self, &[a, b, c]: &[Vec3; 3]) -> V3<S> {
        V3 { x: self.at(a.x, b.x, c.x), y: self.at(a.y, b.y, c.y), z: self.at(a.z, b.z, c.z) }
    }
}

/// A mesh as a tile sees it.
pub(super) struct Subject<'a> {
    pub draw: &'a MeshDraw,
    pub look: &'a Look,
    pub view: &'a View,
    triangles: &'a [Triangle],
    indices: &'a [u32],
    positions: &'a [Vec3],
    /// Each of these is empty if the mesh lacks it, or has no use for it.
    normals: &'a [Vec3],
    tangents: &'a [Vec4],
    colors: &'a [Vec4],
    /// The first vertex of the draw, within the mesh.
    first_vertex: usize,
    topology: Topology,
    origin: IVec2,
    fraction_bits: u32,
}

/// Attributes are given as the first corner's value and the differences to the other two.
pub(super) struct Facet<'a> {
    pub subject: &'a Subject<'a>,
    pub back: bool,
    pub positions: [Vec3; 3],
    /// Counted from the first vertex of the draw.
    corners: [usize; 3],
    /// The sum of the corners' weights and the last two of them, over the tile's pixels, up to a
    /// common factor.
    planes: [Vec3; 3],
}

#[inline(always)]
fn differences<T: Copy + Sub<Output = T>>([a, b, c]: [T; 3]) -> [T; 3] {
    [a, b - a, c - a]
}

impl<'a> Subject<'a> {
    #[inline]
    pub fn new(
        draw: &'a MeshDraw,
        look: &'a Look,
        view: &'a View,
        batch: &'a Batch,
        origin: IVec2,
        grid: &Grid,
    ) -> Self {
        let ((indices, vertices), data, posed) = (extent(draw), draw.mesh.data(), &batch.posed);
        Self {
            draw,
            look,
            view,
            triangles: &batch.triangles.list,
            indices,
            positions: &posed.positions[look.start.positions..][..vertices.len()],
            normals: look.start.normals.map_or(&[], |start| &posed.normals[start..]),
            tangents: look.start.tangents.map_or(&[], |start| &posed.tangents[start..]),
            colors: data.colors.get(vertices.start..).unwrap_or_default(),
            first_vertex: vertices.start,
            topology: data.topology,
            origin,
            fraction_bits: grid.fraction_bits,
        }
    }

    /// The vertices of one of its triangles, which also start on their way to the cache.
    #[inline(always)]
    pub fn corners(&self, triangle: u32) -> [usize; 3] {
        let (triangle, last) = (&self.triangles[triangle as usize], self.positions.len() - 1);
        let (primitive, swap) = (triangle.primitive as usize, usize::from(triangle.is_swapped));
        let places = match self.topology {
            Topology::Triangles => {
                [3 * primitive, 3 * primitive + 1 + swap, 3 * primitive + 2 - swap]
            }
            Topology::Lines => [2 * primitive, 2 * primitive + 1, 2 * primitive + 1],
            Topology::Points => [primitive; 3],
        };
        let corner = |n: usize| (self.indices[places[n]] as usize).min(last);
        let corners = [corner(0), corner(1), corner(2)];
        for corner in corners {
            prefetch_at(self.positions.as_ptr().wrapping_add(corner));
            prefetch_at(self.normals.as_ptr().wrapping_add(corner));
        }
        corners
    }

    #[inline(always)]
    pub fn facet(&'a self, triangle: u32, corners @ [a, b, c]: [usize; 3]) -> Facet<'a> {
        let triangle = &self.triangles[triangle as usize];
        let world = [self.positions[a], self.positions[b], self.positions[c]];
        let planes =
            if triangle.is_small { self.snapped_planes(triangle) } else { self.planes(corners) };
        Facet { subject: self, back: triangle.back, positions: differences(world), corners, planes }
    }

    /// The weights of a triangle that is small and whole, from its corners in the picture.
    #[inline(always)]
    fn snapped_planes(&self, Triangle { corners: [a, b, c], .. }: &Triangle) -> [Vec3; 3] {
        let pixel = (1 << self.fraction_bits) as f32;
        let corner = ((self.origin << self.fraction_bits) - a.at).as_vec2();
        let (to_b, to_c) = (b.at - a.at, c.at - a.at);
        let area = to_b.as_i64vec2().perp_dot(to_c.as_i64vec2()) as f32;
        let plane = |slope: Vec2| (slope * pixel).extend(slope.dot(corner));
        let (second, third) = (plane(-to_c.as_vec2().perp()), plane(to_b.as_vec2().perp()));
        let [a, b, c] =
            if self.view.perspective { [a.nearness, b.nearness, c.nearness] } else { [1.0; 3] };
        let sum = second * (b - a) + third * (c - a);
        [sum.with_z(sum.z + area * a), second * b, third * c]
    }

    /// The weights of any primitive, from all of it in homogeneous coordinates (Olano and Greer), so
    /// that clipping need not carry attributes.
    fn planes(&self, corners: [usize; 3]) -> [Vec3; 3] {
        let [a, b, c] = corners.map(|corner| {
            let point = self.view.project(self.positions[corner]).xyw().as_dvec3();
            point - (self.origin.as_dvec2() * point.z).extend(0.0)
        });
        let planes = match self.topology {
            Topology::Triangles => [b.cross(c), c.cross(a), a.cross(b)],
            Topology::Lines => {
                let sideways = a.cross(b).with_z(0.0);
                [b.cross(sideways), sideways.cross(a), DVec3::ZERO]
            }
            Topology::Points => [DVec3::Z, DVec3::ZERO, DVec3::ZERO],
        };
        let sum = planes[0] + planes[1] + planes[2];
        let scale = 1.0 / sum.abs().max_element().max(f64::MIN_POSITIVE);
        [sum, planes[1], planes[2]].map(|plane| (plane * scale).as_vec3())
    }
}

impl Facet<'_> {
    /// Whether perspective changes its scale so little that one mipmap serves the whole tile.
    #[inline(always)]
    pub fn is_steady(&self) -> bool {
        let sum = self.planes[0].abs();
        sum.x * TILE_WIDTH as f32 + sum.y * TILE_HEIGHT as f32 <= 0.08 * sum.z
    }

    #[inline(always)]
    pub fn weights<S: Simd>(&self, Positions { x, y }: Positions<S>) -> Weights<S> {
        let [sum, b, c] = self.planes;
        let inverse = 1.0 / linear(sum, x, y);
        // Snapping lets a sliver cover samples that lie far off its true shape.
        let second = (linear(b, x, y) * inverse).max(-0.25).min(1.25);
        let third = (linear(c, x, y) * inverse).max(-0.25).min(1.25);
        Weights { second, third, inverse }
    }

    /// How texture coordinates change from the first of the pixels to its neighbours, across and down.
    #[inline(always)]
    pub fn slopes<S: Simd>(&self, weights: &Weights<S>, &[_, to_b, to_c]: &[Vec2; 3]) -> [Vec2; 2] {
        let (&Weights { second, third, inverse }, [sum, b, c]) = (weights, self.planes);
        let (b, c) = ((b - sum * second[0]) * inverse[0], (c - sum * third[0]) * inverse[0]);
        [to_b * b.x + to_c * c.x, to_b * b.y + to_c * c.y]
    }

    #[inline(always)]
    fn read<T: Copy>(&self, values: &[T]) -> Option<[T; 3]> {
        let [a, b, c] = self.corners;
        Some([*values.get(a)?, *values.get(b)?, *values.get(c)?])
    }

    /// A mesh that lacks the texture's set of coordinates has them all zero.
    #[inline(always)]
    pub fn uvs(&self, texture: &Texture) -> [Vec2; 3] {
        let set = &self.subject.draw.mesh.data().uvs[usize::from(texture.uv_set.min(1))];
        let uvs = set.get(self.subject.first_vertex..).and_then(|set| self.read(set));
        let ([a, b, c], map) = (uvs.unwrap_or_default(), &texture.transform);
        differences([map.transform_point2(a), map.transform_point2(b), map.transform_point2(c)])
    }

    #[inline(always)]
    pub fn colors(&self) -> Option<[Vec4; 3]> {
        self.read(self.subject.colors).map(differences)
    }

    /// The normals of the side that is seen.
    #[inline(always)]
    pub fn normals(&self) -> [Vec3; 3] {
        match self.read(self.subject.normals).filter(|normals| *normals != [Vec3::ZERO; 3]) {
            Some([a, b, c]) if self.back => differences([-a, -b, -c]),
            Some(normals) => differences(normals),
            None => {
                let ([first, b, c], view) = (self.positions, self.subject.view);
                let normal = b.as_dvec3().cross(c.as_dvec3());
                let length = normal.length_squared().sqrt();
                let normal =
                    if length > 0.0 { (normal * (1.0 / length)).as_vec3() } else { Vec3::Z };
                let to_eye = if view.perspective { view.eye - first } else { view.eye };
                [if normal.dot(to_eye) < 0.0 { -normal } else { normal }, Vec3::ZERO, Vec3::ZERO]
            }
        }
    }

    #[inline]
    pub fn tangents(&self) -> Option<([Vec3; 3], f32)> {
        let tangents = self.read(self.subject.tangents)?;
        Some((differences(tangents.map(Vec4::truncate)), tangents[0].w.signum()))
    }

    /// The directions on the triangle in which u rises and v falls.
    pub fn texture_axes(&self, texture: &Texture) -> [Vec3; 2] {
        let ([_, b, c], [_, ub, uc]) = (self.positions, self.uvs(texture));
        let sign = ub.perp_dot(uc).signum();
        [b * uc.y - c * ub.y, b * uc.x - c * ub.x].map(|axis| (axis * sign).normalize_or_zero())
    }
}
