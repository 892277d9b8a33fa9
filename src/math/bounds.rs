use glam::{Affine3A, Mat4, Vec2, Vec3, Vec3A, Vec4};

/// An axis-aligned box.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Aabb {
    /// The corner with the least coordinates.
    pub min: Vec3,
    /// The corner with the greatest coordinates.
    pub max: Vec3,
}

impl Aabb {
    /// The box between two opposite corners.
    pub fn new(a: impl Into<Vec3>, b: impl Into<Vec3>) -> Self {
        let (a, b) = (a.into(), b.into());
        Self { min: a.min(b), max: a.max(b) }
    }

    /// The least box that holds `points`, if there are any.
    pub fn of_points(points: impl IntoIterator<Item = Vec3>) -> Option<Self> {
        points.into_iter().map(|point| Self { min: point, max: point }).reduce(Self::union)
    }

    /// The least box that holds both.
    #[must_use]
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// The middle.
    pub fn center(&self) -> Vec3 {
        (self.min + self.max) * 0.5
    }

    /// Width, height and depth.
    pub fn size(&self) -> Vec3 {
        self.max - self.min
    }

    /// The eight corners. Bits 0, 1 and 2 of the index choose `max` in x, y and z.
    pub fn corners(&self) -> [Vec3; 8] {
        std::array::from_fn(|i| {
            Vec3::select(glam::BVec3::new(i & 1 != 0, i & 2 != 0, i & 4 != 0), self.max, self.min)
        })
    }

    /// The least axis-aligned box around this one after `transform`.
    #[must_use]
    pub fn transformed(&self, transform: &Affine3A) -> Self {
        let center = transform.transform_point3a(self.center().into());
        let half = transform.matrix3.abs() * Vec3A::from(self.size() * 0.5);
        Self { min: (center - half).into(), max: (center + half).into() }
    }

    /// Whether the box, placed in the world, lies wholly beyond one plane of the OpenGL clip volume.
    pub(crate) fn is_outside(&self, world: &Affine3A, to_clip: &Mat4) -> bool {
        let along =
            |own: Vec3A| to_clip.x_axis * own.x + to_clip.y_axis * own.y + to_clip.z_axis * own.z;
        let (half, basis) = (self.size() * 0.5, &world.matrix3);
        let center = along(world.transform_point3a(self.center().into())) + to_clip.w_axis;
        let edges =
            [basis.x_axis * half.x, basis.y_axis * half.y, basis.z_axis * half.z].map(along);
        // How far inside each of three planes the corner is that lies furthest inside it.
        let is_beyond = |sign: f32| {
            let inside = |point: Vec4| Vec3A::from_vec4(point * sign + point.w);
            let most = edges.iter().fold(inside(center), |sum, &edge| sum + inside(edge).abs());
            most.cmplt(Vec3A::ZERO).any()
        };
        is_beyond(1.0) || is_beyond(-1.0)
    }
}

/// An axis-aligned rectangle.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rect {
    /// The corner with the least coordinates.
    pub min: Vec2,
    /// The corner with the greatest coordinates.
    pub max: Vec2,
}

impl Rect {
    /// From (0, 0) to (1, 1).
    pub const UNIT: Self = Self { min: Vec2::ZERO, max: Vec2::ONE };

    /// The rectangle between two opposite corners.
    pub fn new(a: impl Into<Vec2>, b: impl Into<Vec2>) -> Self {
        let (a, b) = (a.into(), b.into());
        Self { min: a.min(b), max: a.max(b) }
    }

    /// A rectangle of this size around the origin.
    pub fn centered(size: impl Into<Vec2>) -> Self {
        let half = size.into() * 0.5;
        Self::new(-half, half)
    }

    /// The middle.
    pub fn center(&self) -> Vec2 {
        (self.min + self.max) * 0.5
    }

    /// Width and height.
    pub fn size(&self) -> Vec2 {
        self.max - self.min
    }

    /// Whether `point` lies inside or on the edge.
    pub fn contains(&self, point: impl Into<Vec2>) -> bool {
        let point = point.into();
        point.cmpge(self.min).all() && point.cmple(self.max).all()
    }

    /// The four corners, anticlockwise from `min` when y points up.
    pub fn corners(&self) -> [Vec2; 4] {
        [self.min, Vec2::new(self.max.x, self.min.y), self.max, Vec2::new(self.min.x, self.max.y)]
    }
}

impl From<Rect> for Aabb {
    fn from(rect: Rect) -> Self {
        Self { min: rect.min.extend(0.0), max: rect.max.extend(0.0) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_turned_box_grows_to_its_diagonal() {
        let turn = Affine3A::from_rotation_z(std::f32::consts::FRAC_PI_4);
        let turned = Aabb::new([-1.0; 3], [1.0; 3]).transformed(&turn);
        assert!(turned.max.abs_diff_eq(Vec3::new(2f32.sqrt(), 2f32.sqrt(), 1.0), 1e-6));
    }

    #[test]
    fn only_boxes_clear_of_the_clip_volume_are_outside() {
        assert!(!Aabb::new([0.9; 3], [3.0; 3]).is_outside(&Affine3A::IDENTITY, &Mat4::IDENTITY));
        assert!(!Aabb::new([-9.0; 3], [9.0; 3]).is_outside(&Affine3A::IDENTITY, &Mat4::IDENTITY));
        assert!(
            Aabb::new([0.0, -3.0, 0.0], [1.0, -1.1, 1.0])
                .is_outside(&Affine3A::IDENTITY, &Mat4::IDENTITY)
        );
    }
}
