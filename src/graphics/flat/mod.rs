//! Shapes, text and vector drawings.

mod crisp;
mod figure;
mod line;
mod memo;
mod points;
mod polygon;
mod rectangle;
mod round;
mod shape;
mod style;
mod surface;
#[cfg(feature = "svg")]
mod svg;
#[cfg(feature = "text")]
pub(crate) mod text;

pub use line::{Arrow, Line};
pub(crate) use memo::Memo;
pub use points::Points;
pub use polygon::Polygon;
pub use rectangle::Rectangle;
pub use round::{Circle, CircleArc, Ellipse};
pub use shape::Shape;
pub use style::{Style, Styled};
pub use surface::BezierSurface;
#[cfg(feature = "svg")]
pub use svg::Svg;
#[cfg(feature = "svg")]
pub(crate) use svg::{Content, Part};
#[cfg(feature = "text")]
pub use text::{Align, Font, Reveal, Text};

/// The progress, in 0..=1, of one of `count` parts that start in turn and each take at least
/// `share` of the whole.
pub(crate) fn staggered(progress: f32, index: usize, count: usize, share: f32) -> f32 {
    if progress >= 1.0 {
        return 1.0;
    }
    let share = share.max(2.0 / (count + 1) as f32).min(1.0);
    let start = (1.0 - share) * index as f32 / count.saturating_sub(1).max(1) as f32;
    ((progress - start) / share).clamp(0.0, 1.0)
}
