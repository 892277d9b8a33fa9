use glam::{Affine3A, Mat3, Mat3A, Quat, Vec3};

use crate::math::portable::PortableVec4;

/// One of the three coordinate axes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Axis {
    /// To the right.
    X,
    /// Up.
    Y,
    /// Towards the default camera.
    Z,
}

impl Axis {
    /// This axis's index, then the other two in the order x, y, z.
    fn split(self) -> (usize, [usize; 2]) {
        match self {
            Self::X => (0, [1, 2]),
            Self::Y => (1, [0, 2]),
            Self::Z => (2, [0, 1]),
        }
    }

    /// The shear that slides points along this axis by `factors` times their other coordinates.
    pub(crate) fn linear_shear(self, factors: [f32; 2]) -> Mat3 {
        let (axis, others) = self.split();
        let mut shear = Mat3::IDENTITY;
        for (other, factor) in others.into_iter().zip(factors) {
            shear.col_mut(other)[axis] = factor;
        }
        shear
    }

    /// The shear that slides each plane across this axis by `factors` times its coordinate on it.
    pub(crate) fn planar_shear(self, factors: [f32; 2]) -> Mat3 {
        self.linear_shear(factors).transpose()
    }
}

/// A placement: scale first, then rotation, then position.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transform {
    /// Where the origin goes.
    pub position: Vec3,
    /// A unit quaternion.
    pub rotation: Quat,
    /// A factor for each axis.
    pub scale: Vec3,
}

impl Transform {
    /// The placement that moves nothing.
    pub const IDENTITY: Self =
        Self { position: Vec3::ZERO, rotation: Quat::IDENTITY, scale: Vec3::ONE };

    /// The same placement as a matrix.
    #[inline]
    pub fn to_affine(&self) -> Affine3A {
        let basis = Mat3A::from_quat(self.rotation);
        let matrix3 = Mat3A::from_cols(
            basis.x_axis * self.scale.x,
            basis.y_axis * self.scale.y,
            basis.z_axis * self.scale.z,
        );
        Affine3A { matrix3, translation: self.position.into() }
    }

    /// The rotation that points −Z along `direction`, with +Y as near to `up` as it can be.
    ///
    /// A zero direction gives no rotation, and a direction along `up` picks some other up.
    pub fn facing(direction: impl Into<Vec3>, up: impl Into<Vec3>) -> Quat {
        let Some(back) = (-direction.into()).try_normalize() else { return Quat::IDENTITY };
        let right = [up.into(), Vec3::NEG_Z * back.y.signum(), Vec3::Y]
            .into_iter()
            .map(|up| up.normalize_or_zero().cross(back))
            .find(|right| right.length_squared() > 1e-10)
            .map_or(Vec3::X, Vec3::normalize);
        Quat::from_mat3(&Mat3::from_cols(right, back.cross(right), back)).portable_normalize()
    }
}

impl Default for Transform {
    fn default() -> Self {
        Self::IDENTITY
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scale_comes_before_rotation_and_position() {
        let transform = Transform {
            position: Vec3::Z,
            rotation: Quat::from_rotation_z(std::f32::consts::FRAC_PI_2),
            scale: Vec3::new(2.0, 1.0, 1.0),
        };
        let moved = transform.to_affine().transform_point3(Vec3::X);
        assert!(moved.abs_diff_eq(Vec3::new(0.0, 2.0, 1.0), 1e-6));
    }

    #[test]
    fn a_linear_shear_moves_one_coordinate_and_a_planar_one_two() {
        let point = Vec3::new(1.0, 2.0, 3.0);
        assert_eq!(Axis::X.linear_shear([10.0, 100.0]) * point, Vec3::new(321.0, 2.0, 3.0));
        assert_eq!(Axis::Y.planar_shear([10.0, 100.0]) * point, Vec3::new(21.0, 2.0, 203.0));
    }

    #[test]
    fn facing_straight_down_is_well_defined() {
        let rotation = Transform::facing(Vec3::NEG_Y, Vec3::Y);
        assert!((rotation * Vec3::NEG_Z).abs_diff_eq(Vec3::NEG_Y, 1e-6));
        assert!((rotation * Vec3::X).abs_diff_eq(Vec3::X, 1e-6));
    }
}
