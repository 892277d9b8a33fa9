use std::f32::consts::TAU;
use std::ops::{Add, Mul, Neg, Sub};

/// An angle that says its unit. Make one with [`degrees`], [`radians`] or [`turns`].
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
pub struct Angle(f32);

/// An angle in degrees.
pub const fn degrees(degrees: f32) -> Angle {
    Angle(degrees.to_radians())
}

/// An angle in radians.
pub const fn radians(radians: f32) -> Angle {
    Angle(radians)
}

/// An angle in full turns.
pub const fn turns(turns: f32) -> Angle {
    Angle(turns * TAU)
}

impl Angle {
    /// No angle.
    pub const ZERO: Self = Self(0.0);

    /// The angle in radians.
    pub const fn as_radians(self) -> f32 {
        self.0
    }

    /// The angle in degrees.
    pub const fn as_degrees(self) -> f32 {
        self.0.to_degrees()
    }
}

impl Add for Angle {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }
}

impl Sub for Angle {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self(self.0 - other.0)
    }
}

impl Mul<f32> for Angle {
    type Output = Self;
    fn mul(self, factor: f32) -> Self {
        Self(self.0 * factor)
    }
}

impl Neg for Angle {
    type Output = Self;
    fn neg(self) -> Self {
        Self(-self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_units_agree() {
        assert_eq!(degrees(180.0), radians(std::f32::consts::PI));
        assert_eq!(turns(0.25).as_degrees(), 90.0);
    }
}
