//! Where commands lie, in the frame and in depth.

use std::ops::Range;

use glam::{Affine3A, Mat2, Mat4, UVec2, Vec2, Vec3, Vec4, Vec4Swizzles};

use super::area::Area;
use super::effects::reach;
use super::planner::Planner;
use crate::draw::{Command, DrawList, GroupKind, MeshDraw, Optics, Pass, Role, Topology};
use crate::math::Aabb;
use crate::math::portable::{PortableVec3, PortableVec4};
use crate::render::shading::point_size;

/// A pass's camera, as the frame sees it.
#[derive(Clone, Copy)]
pub(super) struct Camera {
    pub view: Affine3A,
    /// From the camera to homogeneous pixels.
    pub projection: Mat4,
}

impl Camera {
    pub fn new(pass: &Pass, size: [u32; 2]) -> Self {
        let half = UVec2::from(size).as_vec2() / 2.0;
        let viewport =
            Mat4::from_cols(Vec4::X * half.x, Vec4::Y * -half.y, Vec4::Z, (half, 0.0, 1.0).into());
        Self { view: pass.view, projection: viewport * pass.projection }
    }

    /// The pixels by which a unit to the right and a unit up move something so far in front of the
    /// camera.
    pub fn scale_at(&self, depth: f32) -> Mat2 {
        let w = self.projection.row(3).portable_dot(Vec4::new(0.0, 0.0, -depth, 1.0));
        let nearest = 1e-4 * self.projection.z_axis.w.abs();
        Mat2::from_cols(self.projection.x_axis.xy(), self.projection.y_axis.xy()) / w.max(nearest)
    }

    /// Where one command lies. Groups and passes themselves lie everywhere.
    pub fn extent(&self, command: &Command, list: &DrawList) -> Extent {
        let flat = |bounds: Aabb, plane: &Affine3A| Extent {
            shape: Shape::Flat(*plane),
            ..self.extent_of_box(bounds, plane, 1.0)
        };
        match command {
            Command::Path(draw) => flat(draw.path.bounds().into(), &draw.transform),
            Command::Image(draw) => flat(draw.target.into(), &draw.transform),
            Command::Mesh(draw) => self.extent_of_mesh(draw, list),
            _ => Extent::EVERYWHERE,
        }
    }

    pub fn extent_of_mesh(&self, draw: &MeshDraw, list: &DrawList) -> Extent {
        let faces = draw.mesh.data().topology == Topology::Triangles;
        let margin = if faces { 1.0 } else { point_size(list.size[1]) };
        match draw.bounds(list) {
            _ if draw.role == Role::Sky => Extent::EVERYWHERE,
            Some(bounds) => self.extent_of_box(bounds, &draw.transform, margin),
            None => Extent::NOWHERE,
        }
    }

    fn extent_of_box(&self, bounds: Aabb, transform: &Affine3A, margin: f32) -> Extent {
        let to_camera = self.view * *transform;
        let corners = bounds.corners().map(|corner| to_camera.transform_point3(corner));
        let points = corners.map(|corner| self.projection * corner.extend(1.0));
        let area = if points.iter().all(|point| point.w > 0.0 && point.is_finite()) {
            let pixels = points.map(|point| point.xy() / point.w);
            let [min, max] =
                [Vec2::min, Vec2::max].map(|pick| pixels.into_iter().fold(pixels[0], pick));
            Area::around(min - margin, max + margin)
        } else if points.iter().any(|point| point.w > 0.0) {
            Area::EVERYWHERE
        } else {
            Area::NOWHERE
        };
        let seen = bounds.transformed(&to_camera);
        Extent { area, depths: [-seen.max.z, -seen.min.z], shape: Shape::Solid }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Extent {
    pub area: Area,
    /// How far in front of the camera it starts and ends.
    pub depths: [f32; 2],
    pub shape: Shape,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Shape {
    Nothing,
    /// It all lies in the plane z = 0 of this transform.
    Flat(Affine3A),
    Solid,
}

impl Extent {
    const NOWHERE: Self = Self {
        area: Area::NOWHERE,
        depths: [f32::INFINITY, f32::NEG_INFINITY],
        shape: Shape::Nothing,
    };
    const EVERYWHERE: Self = Self { area: Area::EVERYWHERE, ..Self::NOWHERE };

    fn union(self, other: Self) -> Self {
        let shape = match (self.shape, other.shape) {
            (Shape::Nothing, shape) | (shape, Shape::Nothing) => shape,
            (Shape::Flat(a), Shape::Flat(b)) if coplanar(&a, &b) => self.shape,
            _ => Shape::Solid,
        };
        let depths = [self.depths[0].min(other.depths[0]), self.depths[1].max(other.depths[1])];
        Self { area: self.area.union(other.area), depths, shape }
    }
}

fn coplanar(a: &Affine3A, b: &Affine3A) -> bool {
    let normal = |plane: &Affine3A| {
        Vec3::from(plane.x_axis.portable_cross(plane.y_axis)).normalize_or_zero()
    };
    let slack = 1e-5 * (a.translation.abs() + b.translation.abs()).max_element();
    normal(a).cross(normal(b)).length() < 1e-4
        && normal(a).dot((a.translation - b.translation).into()).abs() <= slack
}

impl Planner<'_> {
    /// Where a run of the list's commands lies, with its effects and without its masks.
    pub fn measure(&self, commands: Range<usize>, mut camera: Camera) -> Extent {
        let (mut extent, mut index) = (Extent::NOWHERE, commands.start);
        while index < commands.end {
            match &self.list.commands[index] {
                Command::Pass(pass) => {
                    camera = Camera::new(pass, self.list.size);
                    if pass.optics != Optics::default() {
                        extent = extent.union(Extent::EVERYWHERE);
                    }
                }
                Command::BeginGroup(group) if group.kind != GroupKind::Plain => {
                    let inside = self.inside(index);
                    index = inside.end;
                    if let GroupKind::Effects { effects, unit } = &group.kind {
                        let inner = self.measure(inside, camera);
                        let margin = reach(effects, self.effect_scale(*unit, &inner, &camera));
                        extent = extent.union(Extent { area: inner.area.grown(margin), ..inner });
                    }
                }
                Command::BeginGroup(_) | Command::EndGroup => {}
                command => extent = extent.union(camera.extent(command, self.list)),
            }
            index += 1;
        }
        extent
    }
}
