use std::sync::Arc;

use glam::{Affine2, Vec2, Vec4};

use super::Wrap;
use crate::error::{Error, Result, ensure_finite, ensure_size};
use crate::math::color::TRANSPARENT;
use crate::math::{Color, IndirectSort, Interpolate};

/// What fills or strokes a path.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Paint {
    /// One colour.
    Solid(Color),
    /// Colours that change from place to place.
    Gradient(Gradient),
}

impl Paint {
    /// Checks that it can be painted.
    ///
    /// # Errors
    ///
    /// If a number is not finite, or a gradient's stops are missing or out of order.
    pub fn check(&self) -> Result<()> {
        match self {
            Self::Solid(color) => ensure_finite("the colour", &color.to_array()),
            Self::Gradient(gradient) => gradient.0.check(),
        }
    }

    /// Whether it is a colour with no opacity.
    pub(crate) fn is_invisible(&self) -> bool {
        matches!(self, Self::Solid(color) if color.a <= 0.0)
    }

    /// The same paint for a path whose points `transform` has moved.
    #[must_use]
    pub fn transformed(&self, transform: Affine2) -> Self {
        let mut paint = self.clone();
        if let Self::Gradient(gradient) = &mut paint {
            let data = Arc::make_mut(&mut gradient.0);
            data.transform = transform * data.transform;
        }
        paint
    }
}

/// Blends colours in Oklab. A colour counts as a gradient of that one colour. Between a linear
/// gradient and a radial one, the first flattens to a colour and the second grows out of it.
impl Interpolate for Paint {
    fn interpolate(&self, other: &Self, t: f32) -> Self {
        let tinted = |gradient: &Gradient, color: Color, t: f32| {
            let stops = gradient.0.stops.iter().map(|&(at, own)| (at, own.mix(color, t)));
            Gradient(Arc::new(GradientData { stops: stops.collect(), ..*gradient.0 })).into()
        };
        match (self, other) {
            _ if t == 0.0 || self == other => self.clone(),
            _ if t == 1.0 => other.clone(),
            (Self::Solid(a), Self::Solid(b)) => Self::Solid(a.mix(*b, t)),
            (Self::Gradient(a), Self::Solid(b)) => tinted(a, *b, t),
            (Self::Solid(a), Self::Gradient(b)) => tinted(b, *a, 1.0 - t),
            (Self::Gradient(a), Self::Gradient(b)) => match a.0.mix(&b.0, t) {
                Some(blend) => Gradient(Arc::new(blend)).into(),
                None => {
                    let middle = a.0.color_at(0.5, false).mix(b.0.color_at(0.5, false), 0.5);
                    tinted(if t < 0.5 { a } else { b }, middle, 1.0 - (2.0 * t - 1.0).abs())
                }
            },
        }
    }

    fn is_valid(&self) -> bool {
        self.check().is_ok()
    }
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
///
/// ```
/// use kinora::prelude::*;
///
/// let dusk = Gradient::linear([0.0, -1.0], [0.0, 1.0], [(0.0, CORAL), (1.0, NAVY)]);
/// Scene::new().add(Background::new(dusk));
/// ```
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

    /// Sets what lies beyond offsets 0 and 1. By default the end colours go on.
    #[must_use]
    pub fn wrap(mut self, wrap: Wrap) -> Self {
        Arc::make_mut(&mut self.0).wrap = wrap;
        self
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

impl GradientData {
    fn check(&self) -> Result<()> {
        match self.shape {
            GradientShape::Linear { start, end } => {
                ensure_finite("an end of the gradient", &[start.x, start.y, end.x, end.y])?;
                if start == end {
                    return Err(Error::invalid("the gradient", "starts where it ends"));
                }
            }
            GradientShape::Radial { center, radius, focus } => {
                ensure_finite("the gradient's centre", &[center.x, center.y, focus.x, focus.y])?;
                ensure_size("the gradient's radius", radius)?;
                if radius == 0.0 {
                    return Err(Error::invalid("the gradient's radius", "is zero"));
                }
            }
        }
        ensure_finite("the gradient's transform", &self.transform.to_cols_array())?;
        if self.stops.is_empty() {
            return Err(Error::invalid("the gradient", "has no stops"));
        }
        let mut least = 0.0;
        for (index, &(offset, color)) in self.stops.iter().enumerate() {
            ensure_finite("a colour of the gradient", &color.to_array())?;
            if !(least..=1.0).contains(&offset) {
                let problem = format!("is at {offset}, and must lie in {least}..=1");
                return Err(Error::invalid(format!("stop {index} of the gradient"), problem));
            }
            least = offset;
        }
        Ok(())
    }

    /// The colour just before or just `after` an offset: they differ where two stops share it.
    fn color_at(&self, offset: f32, after: bool) -> Color {
        let next = self.stops.partition_point(|stop| stop.0 < offset || after && stop.0 == offset);
        match (self.stops[..next].last(), self.stops.get(next)) {
            (Some(&(start, a)), Some(&(end, b))) => {
                let t = (offset - start) / (end - start);
                let [r, g, b, a] = Vec4::from(a.to_array()).lerp(b.to_array().into(), t).into();
                Color { r, g, b, a }
            }
            (Some(stop), None) | (None, Some(stop)) => stop.1,
            (None, None) => TRANSPARENT,
        }
    }

    /// The blend of two gradients of one kind.
    fn mix(&self, other: &Self, t: f32) -> Option<Self> {
        use GradientShape::{Linear, Radial};
        let shape = match (self.shape, other.shape) {
            (Linear { start, end }, Linear { start: to_start, end: to_end }) => {
                let (start, end) = (start.lerp(to_start, t), end.lerp(to_end, t));
                // A gradient that turns round passes through having no length.
                let least = start.abs().max_element().max(1.0) * 1e-5;
                Linear { start, end: if start == end { end + Vec2::X * least } else { end } }
            }
            (Radial { center, radius, focus }, Radial { center: c, radius: r, focus: f }) => {
                let radius = (radius + (r - radius) * t).max(radius.min(r) * 1e-3);
                Radial { center: center.lerp(c, t), radius, focus: focus.lerp(f, t) }
            }
            _ => return None,
        };
        let mut stops = Vec::new();
        if self.stops.len() == other.stops.len() {
            let mut least = 0.0_f32;
            for (a, b) in self.stops.iter().zip(&other.stops) {
                least = least.max((a.0 + (b.0 - a.0) * t).min(1.0));
                stops.push((least, a.1.mix(b.1, t)));
            }
        } else {
            let mut offsets: Vec<f32> =
                self.stops.iter().chain(&other.stops).map(|s| s.0).collect();
            offsets.indirect_sort_by(f32::total_cmp);
            offsets.dedup();
            for (at, after) in offsets.into_iter().flat_map(|at| [(at, false), (at, true)]) {
                stops.push((at, self.color_at(at, after).mix(other.color_at(at, after), t)));
            }
            stops.dedup();
        }
        let (a, b) = (self.transform.to_cols_array(), other.transform.to_cols_array());
        let transform =
            Affine2::from_cols_array(&std::array::from_fn(|i| a[i] + (b[i] - a[i]) * t));
        Some(Self { shape, stops, wrap: if t < 0.5 { self.wrap } else { other.wrap }, transform })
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

    /// Sets the open ends.
    #[must_use]
    pub fn cap(self, cap: Cap) -> Self {
        Self { cap, ..self }
    }

    /// Sets the corners.
    #[must_use]
    pub fn join(self, join: Join) -> Self {
        Self { join, ..self }
    }

    /// Sets the lengths of dashes and gaps in turn. With round caps, a dash of 0 is a dot.
    #[must_use]
    pub fn dashes(self, dashes: impl Into<Vec<f32>>) -> Self {
        Self { dashes: dashes.into(), ..self }
    }

    /// Sets how far into the dashes the stroke starts.
    #[must_use]
    pub fn dash_offset(self, dash_offset: f32) -> Self {
        Self { dash_offset, ..self }
    }

    pub(crate) fn check(&self) -> Result<()> {
        ensure_size("the stroke's width", self.width)?;
        ensure_size("the stroke's miter limit", self.miter_limit)?;
        ensure_finite("the stroke's dash offset", &[self.dash_offset])?;
        self.dashes.iter().try_for_each(|&dash| ensure_size("a dash of the stroke", dash))
    }
}

/// A solid stroke of this width, with round ends and corners.
impl From<f32> for Stroke {
    fn from(width: f32) -> Self {
        Self::new(width)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::color::{BLACK, RED, WHITE};

    fn across(stops: &[(f32, Color)]) -> Paint {
        Gradient::linear([0.0, 0.0], [1.0, 0.0], stops).into()
    }

    fn stops(paint: &Paint) -> Vec<(f32, u8)> {
        let Paint::Gradient(gradient) = paint else { panic!("{paint:?} is not a gradient") };
        gradient.0.stops.iter().map(|(at, color)| (*at, color.to_rgba8()[1])).collect()
    }

    #[test]
    fn unordered_stops_are_named() {
        let error = across(&[(0.5, RED), (0.25, RED)]).check().unwrap_err();
        assert_eq!(error.to_string(), "stop 1 of the gradient is at 0.25, and must lie in 0.5..=1");
        assert!(across(&[]).check().is_err() && across(&[(f32::NAN, RED)]).check().is_err());
    }

    // Half way from black to white in Oklab is 99 in sRGB.
    #[test]
    fn a_colour_blends_into_every_stop() {
        let half = Paint::from(BLACK).interpolate(&across(&[(0.0, BLACK), (1.0, WHITE)]), 0.5);
        assert_eq!(stops(&half), [(0.0, 0), (1.0, 99)]);
    }

    #[test]
    fn a_hard_edge_survives_a_blend_with_other_stops() {
        let edge = across(&[(0.5, BLACK), (0.5, WHITE)]);
        let half = edge.interpolate(&across(&[(0.0, WHITE)]), 0.5);
        assert_eq!(stops(&half), [(0.0, 99), (0.5, 99), (0.5, 255)]);
    }
}
