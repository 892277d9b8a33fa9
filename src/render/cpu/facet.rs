//! One primitive of a mesh as a tile sees it: its attributes, and how they vary over the pixels.

use std::ops::Sub;

use fearless_simd::prelude::*;
use glam::{Vec2, Vec3, Vec4, Vec4Swizzles};

use super::batch::Look;
use super::lanes::{F, V3, linear, splat};
use super::tile::Positions;
use super::triangles::Triangle;
use super::view::{TILE_HEIGHT, TILE_WIDTH, View};
use crate::draw::{MeshDraw, Texture, Topology};
use crate::render::pose::{Posed, extent};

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

/// Attributes are given as the first corner's value and the differences to the other two.
pub(super) struct Facet<'a> {
    pub draw: &'a MeshDraw,
    pub look: &'a Look,
    pub view: &'a View,
    pub back: bool,
    /// Whether perspective changes its scale so little that one mipmap serves the whole tile.
    pub steady: bool,
    pub positions: [Vec3; 3],
    posed: &'a Posed,
    /// The corners, counted from the first vertex of the draw and from that of the mesh.
    corners: [usize; 3],
    first_vertex: usize,
    /// Each corner's weight over the tile's pixels, up to a common factor.
    planes: [Vec3; 3],
}

#[inline]
fn differences<T: Copy + Sub<Output = T>>([a, b, c]: [T; 3]) -> [T; 3] {
    [a, b - a, c - a]
}

impl<'a> Facet<'a> {
    pub fn new(
        draw: &'a MeshDraw,
        look: &'a Look,
        view: &'a View,
        posed: &'a Posed,
        triangle: &Triangle,
        origin: Vec2,
    ) -> Self {
        let topology = draw.mesh.data().topology;
        let (indices, vertices) = extent(draw);
        let indices =
            &indices[triangle.primitive as usize * topology.corners()..][..topology.corners()];
        let corner =
            |n: usize| (indices[n.min(indices.len() - 1)] as usize).min(vertices.len() - 1);
        let corners = [corner(0), corner(1), corner(2)];
        let world = corners.map(|corner| posed.positions[look.start.positions + corner]);
        // Weights come from the whole primitive in homogeneous coordinates (Olano and Greer), so
        // they are right in perspective and clipping need not carry attributes.
        let [a, b, c] = world.map(|position| {
            let point = view.project(position).xyw().as_dvec3();
            point - (origin.as_dvec2() * point.z).extend(0.0)
        });
        let planes = match topology {
            Topology::Triangles => [b.cross(c), c.cross(a), a.cross(b)],
            Topology::Lines => {
                let sideways = a.cross(b).with_z(0.0);
                [b.cross(sideways), sideways.cross(a), glam::DVec3::ZERO]
            }
            Topology::Points => [glam::DVec3::Z, glam::DVec3::ZERO, glam::DVec3::ZERO],
        };
        let sum = planes[0] + planes[1] + planes[2];
        let scale = 1.0 / sum.abs().max_element().max(f64::MIN_POSITIVE);
        Self {
            draw,
            look,
            view,
            back: triangle.back,
            steady: sum.x.abs() * TILE_WIDTH as f64 + sum.y.abs() * TILE_HEIGHT as f64
                <= 0.08 * sum.z.abs(),
            positions: differences(world),
            posed,
            corners,
            first_vertex: vertices.start,
            planes: [sum, planes[1], planes[2]].map(|plane| (plane * scale).as_vec3()),
        }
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

    #[inline]
    fn read<T: Copy>(&self, values: &[T], start: usize) -> [T; 3] {
        let [a, b, c] = self.corners;
        [values[start + a], values[start + b], values[start + c]]
    }

    /// A mesh that lacks the texture's set of coordinates has them all zero.
    #[inline]
    pub fn uvs(&self, texture: &Texture) -> [Vec2; 3] {
        let set = &self.draw.mesh.data().uvs[usize::from(texture.uv_set.min(1))];
        let uvs = if set.is_empty() { [Vec2::ZERO; 3] } else { self.read(set, self.first_vertex) };
        differences(uvs.map(|uv| texture.transform.transform_point2(uv)))
    }

    #[inline]
    pub fn colors(&self) -> Option<[Vec4; 3]> {
        let colors = &self.draw.mesh.data().colors;
        (!colors.is_empty()).then(|| differences(self.read(colors, self.first_vertex)))
    }

    /// The normals of the front, if they vary.
    #[inline]
    pub fn normals(&self) -> Option<[Vec3; 3]> {
        let normals = self.read(&self.posed.normals, self.look.start.normals?);
        (normals != [Vec3::ZERO; 3]).then(|| differences(normals))
    }

    /// The unit normal of the triangle's own front.
    #[inline]
    pub fn plane_normal(&self) -> Vec3 {
        let [first, b, c] = self.positions;
        let normal = b.as_dvec3().cross(c.as_dvec3()).normalize_or(glam::DVec3::Z).as_vec3();
        let to_eye = if self.view.perspective { self.view.eye - first } else { self.view.eye };
        if (normal.dot(to_eye) < 0.0) == self.back { normal } else { -normal }
    }

    #[inline]
    pub fn tangents(&self) -> Option<([Vec3; 3], f32)> {
        let tangents = self.read(&self.posed.tangents, self.look.start.tangents?);
        Some((differences(tangents.map(Vec4::truncate)), tangents[0].w.signum()))
    }

    /// The directions on the triangle in which u rises and v falls.
    pub fn texture_axes(&self, texture: &Texture) -> [Vec3; 2] {
        let ([_, b, c], [_, ub, uc]) = (self.positions, self.uvs(texture));
        let sign = ub.perp_dot(uc).signum();
        [b * uc.y - c * ub.y, b * uc.x - c * ub.x].map(|axis| (axis * sign).normalize_or_zero())
    }
}
