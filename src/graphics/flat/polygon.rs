use std::f32::consts::TAU;
use std::sync::Arc;

use glam::Vec2;

use super::Style;
use super::figure::{Figure, painted};
use crate::draw::Path;
use crate::error::{Error, ensure_size};

/// Straight sides between corners.
#[derive(Clone, Debug)]
pub struct Polygon {
    corners: Arc<[Vec2]>,
    figure: Figure,
    style: Style,
}

impl Polygon {
    /// The most sides of a regular polygon, or points of a star.
    const MOST: u32 = 100_000;

    /// A white polygon. It needs at least three corners.
    pub fn new(corners: impl IntoIterator<Item = impl Into<Vec2>>) -> Self {
        let corners: Arc<[Vec2]> = corners.into_iter().map(Into::into).collect();
        Self { figure: Figure::new(outline(&corners)), corners, style: Style::filled() }
    }

    /// A regular polygon around the origin, with a corner straight up.
    pub fn regular(sides: u32, radius: f32) -> Self {
        Self::around(sides, &[radius])
    }

    /// A star around the origin, with a point straight up.
    pub fn star(points: u32, outer_radius: f32, inner_radius: f32) -> Self {
        Self::around(points, &[outer_radius, inner_radius])
    }

    /// Corners at each of `radii` in turn, `repeats` times over.
    fn around(repeats: u32, radii: &[f32]) -> Self {
        let count = repeats.min(Self::MOST) as usize * radii.len();
        let direction = |index| Vec2::from_angle(TAU * index as f32 / count as f32).perp();
        let mut polygon = Self::new((0..count).map(|i| direction(i) * radii[i % radii.len()]));
        polygon.figure = Figure::new(Path::checked(|| {
            radii.iter().try_for_each(|&radius| ensure_size("the polygon's radius", radius))?;
            if repeats > Self::MOST {
                return Err(Error::invalid(
                    "the polygon",
                    format!("has over {} sides", Self::MOST),
                ));
            }
            Ok(polygon.figure.path.clone())
        }));
        polygon
    }

    /// The corners, in order.
    pub fn corners(&self) -> &[Vec2] {
        &self.corners
    }

    /// Sets the corners.
    pub fn set_corners(&mut self, corners: &[Vec2]) {
        if *self.corners != *corners {
            (self.corners, self.figure) = (corners.into(), Figure::new(outline(corners)));
        }
    }
}

fn outline(corners: &[Vec2]) -> Path {
    Path::checked(|| match corners.len() {
        count @ ..3 => Err(Error::invalid("the polygon", format!("has {count} corners, not 3"))),
        _ => Ok(Path::polygon(corners.iter().copied())),
    })
}

painted!(Polygon);

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scene::GraphicObject;

    #[test]
    fn a_hexagon_has_sides_as_long_as_its_radius() {
        let hexagon = Polygon::regular(6, 2.0);
        assert!(hexagon.corners()[0].abs_diff_eq(Vec2::new(0.0, 2.0), 1e-6));
        assert!((Path::from(hexagon).length() - 12.0).abs() < 1e-5);
    }

    #[test]
    fn impossible_polygons_are_errors() {
        for (sides, radius) in [(2, 1.0), (u32::MAX, 1.0), (5, -1.0)] {
            assert!(Polygon::regular(sides, radius).check().is_err());
        }
    }
}
