use glam::Vec3;

use crate::math::Aabb;

/// A half line in the world.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ray {
    origin: Vec3,
    direction: Vec3,
}

impl Ray {
    /// From `origin` along `direction`, which need not be a unit. With no direction it meets nothing.
    pub fn new(origin: impl Into<Vec3>, direction: impl Into<Vec3>) -> Self {
        Self { origin: origin.into(), direction: direction.into().normalize_or_zero() }
    }

    /// Where it starts.
    pub fn origin(&self) -> Vec3 {
        self.origin
    }

    /// The unit vector along it.
    pub fn direction(&self) -> Vec3 {
        self.direction
    }

    /// The point this far along it.
    pub fn at(&self, distance: f32) -> Vec3 {
        self.origin + self.direction * distance
    }

    /// Where it meets the plane through `point` that faces along `normal`, such as the ground.
    pub fn meet_plane(&self, point: impl Into<Vec3>, normal: impl Into<Vec3>) -> Option<Vec3> {
        self.distance_to_plane(point.into(), normal.into()).map(|distance| self.at(distance))
    }

    pub(super) fn distance_to_plane(&self, point: Vec3, normal: Vec3) -> Option<f32> {
        let distance = (point - self.origin).dot(normal) / self.direction.dot(normal);
        (distance >= 0.0 && distance.is_finite()).then_some(distance)
    }

    /// Whether it certainly passes by `bounds`: it misses a sphere around them.
    pub(super) fn misses(&self, bounds: Aabb) -> bool {
        let along = (bounds.center() - self.origin).dot(self.direction).max(0.0);
        self.at(along).distance(bounds.center()) > bounds.size().length() * 0.501 + along * 1e-5
    }
}
