//! Where a command, a group or a run of coplanar things lies in the world.

use glam::{Affine3A, Vec2, Vec3, Vec3Swizzles};

use super::depth::Eye;
use crate::draw::{Command, MeshDraw};
use crate::math::Aabb;

/// How far two unit normals may differ on an axis and still be one direction.
pub(super) const PARALLEL: f32 = 1e-4;

#[derive(Clone, Copy, Debug)]
pub(super) enum Extent {
    Nowhere,
    Flat(Panel),
    Solid(Aabb),
}

/// A rectangle in a plane.
#[derive(Clone, Copy, Debug)]
pub(super) struct Panel {
    /// The unit normal on the eye's side.
    pub normal: Vec3,
    /// How far the plane is from the eye, and how much of that may be rounding.
    pub distance: f32,
    pub slack: f32,
    pub origin: Vec3,
    /// The unit vector along which `min.x` and `max.x` count.
    across: Vec3,
    min: Vec2,
    max: Vec2,
}

impl Panel {
    /// The parallelogram from `min` to `max` along two axes, unless it is degenerate.
    fn new(origin: Vec3, [x, y]: [Vec3; 2], min: Vec2, max: Vec2, eye: &Eye) -> Option<Self> {
        let across = x.try_normalize()?;
        let normal = across.cross(y).try_normalize()?;
        let normal = if normal.dot(eye.seen_from(origin)) < 0.0 { -normal } else { normal };
        let offset = eye.position - origin;
        let slack = 4e-6 * (offset.abs() + origin.abs()).max_element();
        let (zero, distance) = (Vec2::ZERO, normal.dot(offset));
        let (x, y) =
            (Vec2::X * x.dot(across), Vec2::new(y.dot(across), y.dot(normal.cross(across))));
        let (center, half) = ((min + max) / 2.0, (max - min) / 2.0);
        let (center, half) = (x * center.x + y * center.y, (x * half.x).abs() + (y * half.y).abs());
        let (min, max) =
            if half.is_finite() { (center - half, center + half) } else { (zero, zero) };
        distance.is_finite().then_some(Self { normal, distance, slack, origin, across, min, max })
    }

    fn point(&self, at: Vec2) -> Vec3 {
        self.origin + self.across * at.x + self.normal.cross(self.across) * at.y
    }

    pub fn corners(&self) -> [Vec3; 4] {
        let (min, max) = (self.min, self.max);
        [min, max.with_y(min.y), max, min.with_y(max.y)].map(|at| self.point(at))
    }

    /// Grows to hold another panel of the same plane.
    pub fn include(&mut self, other: &Self) {
        let up = self.normal.cross(self.across);
        for offset in other.corners().map(|corner| corner - self.origin) {
            let at = Vec2::new(offset.dot(self.across), offset.dot(up));
            (self.min, self.max) = (self.min.min(at), self.max.max(at));
        }
    }

    pub fn same_distance(&self, other: &Self) -> bool {
        (self.distance - other.distance).abs() <= self.slack + other.slack
    }
}

impl Extent {
    pub fn of(command: &Command, joints: &[Affine3A], eye: &Eye) -> Self {
        let (transform, rect) = match command {
            Command::Path(draw) => (&draw.transform, draw.path.bounds()),
            Command::Image(draw) => (&draw.transform, draw.target),
            Command::Mesh(draw) => return Self::of_mesh(draw, &joints[draw.joints.clone()], eye),
            _ => return Self::Nowhere,
        };
        let axes = [transform.x_axis.into(), transform.y_axis.into()];
        let panel = Panel::new(transform.translation.into(), axes, rect.min, rect.max, eye);
        panel.map_or(Self::Nowhere, Self::Flat)
    }

    fn of_mesh(draw: &MeshDraw, joints: &[Affine3A], eye: &Eye) -> Self {
        let Some(bounds @ Aabb { min, max }) = draw.mesh.bounds() else { return Self::Nowhere };
        if !joints.is_empty() {
            // Where the joints carry it on average, which is near enough for ordering.
            let sum: Vec3 =
                joints.iter().map(|joint| joint.transform_point3(bounds.center())).sum();
            let shift = sum / joints.len() as f32 - bounds.center();
            return Self::Solid(Aabb::new(min + shift, max + shift).transformed(&draw.transform));
        }
        let [x, y, z] =
            [Vec3::X, Vec3::Y, Vec3::Z].map(|axis| draw.transform.transform_vector3(axis));
        let origin = draw.transform.transform_point3(min);
        let panel = |axes, size| Panel::new(origin, axes, Vec2::ZERO, size, eye);
        let size = bounds.size();
        let flat = match size.to_array().map(|side| side == 0.0) {
            _ if !draw.weights.is_empty() => None,
            [_, _, true] => panel([x, y], size.xy()),
            [_, true, _] => panel([x, z], size.xz()),
            [true, _, _] => panel([y, z], size.yz()),
            _ => None,
        };
        flat.map_or_else(|| Self::Solid(bounds.transformed(&draw.transform)), Self::Flat)
    }

    pub fn union(self, other: &Self) -> Self {
        match (self, other) {
            (_, Self::Nowhere) => self,
            (Self::Nowhere, _) => *other,
            (Self::Flat(mut panel), Self::Flat(other))
                if panel.normal.abs_diff_eq(other.normal, PARALLEL)
                    && panel.same_distance(other) =>
            {
                panel.include(other);
                Self::Flat(panel)
            }
            _ => {
                let corners = self.corners().into_iter().chain(other.corners());
                Aabb::of_points(corners).map_or(Self::Nowhere, Self::Solid)
            }
        }
    }

    pub fn corners(&self) -> [Vec3; 8] {
        match self {
            Self::Nowhere => [Vec3::ZERO; 8],
            Self::Flat(panel) => {
                let [a, b, c, d] = panel.corners();
                [a, b, c, d, a, b, c, d]
            }
            Self::Solid(bounds) => bounds.corners(),
        }
    }

    pub fn center(&self) -> Vec3 {
        match self {
            Self::Nowhere => Vec3::ZERO,
            Self::Flat(panel) => panel.point((panel.min + panel.max) / 2.0),
            Self::Solid(bounds) => bounds.center(),
        }
    }
}
