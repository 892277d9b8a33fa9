use std::sync::Arc;

use glam::{Affine2, Vec2};

use super::Wrap;
use crate::math::Color;

/// What fills or strokes a path.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Paint {
    /// One colour.
    Solid(Color),
    /// Colours that change from place to place.
    Gradient(Gradient),
}

impl From<Color> for Paint {
    fn from(color: Color) -> Self {
        Self::Solid(color)
    }
}

impl From<Gradient> for Paint {
    fn from(gradient: Gradient) -> Self {
        Self::Gradient(gradient)
    }
}

/// A linear or radial gradient in a path's own coordinates, blended in sRGB as in SVG.
#[derive(Clone, Debug, PartialEq)]
pub struct Gradient(pub(crate) Arc<GradientData>);

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct GradientData {
    pub shape: GradientShape,
    /// Offsets in 0..=1, in rising order.
    pub stops: Vec<(f32, Color)>,
    pub wrap: Wrap,
    /// From the gradient's coordinates to the path's.
    pub transform: Affine2,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum GradientShape {
    Linear {
        start: Vec2,
        end: Vec2,
    },
    /// Offset 0 is at `focus`, and offset 1 on the circle.
    Radial {
        center: Vec2,
        radius: f32,
        focus: Vec2,
    },
}

impl Gradient {
    /// A gradient along a line. Each stop is an offset in 0..=1 and its colour.
    pub fn linear(
        start: impl Into<Vec2>,
        end: impl Into<Vec2>,
        stops: impl Into<Vec<(f32, Color)>>,
    ) -> Self {
        Self::new(GradientShape::Linear { start: start.into(), end: end.into() }, stops.into())
    }

    /// A gradient from a centre out to a circle.
    pub fn radial(
        center: impl Into<Vec2>,
        radius: f32,
        stops: impl Into<Vec<(f32, Color)>>,
    ) -> Self {
        let center = center.into();
        Self::new(GradientShape::Radial { center, radius, focus: center }, stops.into())
    }

    fn new(shape: GradientShape, stops: Vec<(f32, Color)>) -> Self {
        Self(Arc::new(GradientData {
            shape,
            stops,
            wrap: Wrap::Clamp,
            transform: Affine2::IDENTITY,
        }))
    }
}

/// Which parts of a path that crosses or encloses itself are inside.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum FillRule {
    /// Whatever the outline winds around.
    #[default]
    NonZero,
    /// Whatever lies behind an odd number of edges.
    EvenOdd,
}

/// The shape of a stroke's open ends.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Cap {
    /// Cut off at the end.
    Butt,
    /// A half circle.
    #[default]
    Round,
    /// A half square.
    Square,
}

/// The shape of a stroke's corners.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Join {
    /// Pointed, up to the miter limit.
    Miter,
    /// Rounded.
    #[default]
    Round,
    /// Cut off.
    Bevel,
}

/// The geometry of a stroke, in the path's own units.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Stroke {
    /// The full width.
    pub width: f32,
    /// The open ends.
    pub cap: Cap,
    /// The corners.
    pub join: Join,
    /// How many widths long a miter may be before it is bevelled.
    pub miter_limit: f32,
    /// Lengths of dashes and gaps in turn. Empty: solid.
    pub dashes: Vec<f32>,
    /// How far into the dashes the stroke starts.
    pub dash_offset: f32,
}

impl Stroke {
    /// A solid stroke with round ends and corners.
    pub fn new(width: f32) -> Self {
        Self {
            width,
            cap: Cap::Round,
            join: Join::Round,
            miter_limit: 4.0,
            dashes: Vec::new(),
            dash_offset: 0.0,
        }
    }
}
