//! usvg's paths and paints as ours.

use std::sync::Arc;

use glam::{Affine2, Vec2};
use usvg::tiny_skia_path::{PathSegment, Point};

use crate::draw::{
    Cap, FillRule, Gradient, GradientData, GradientShape, Join, Paint, Path, Stroke, Wrap,
};
use crate::graphics::Style;
use crate::import::source::Source;
use crate::math::Color;
use crate::math::color::TRANSPARENT;

pub(super) fn affine(t: usvg::Transform) -> Affine2 {
    Affine2::from_cols_array(&[t.sx, t.ky, t.kx, t.sy, t.tx, t.ty])
}

pub(super) fn outline(path: &usvg::Path) -> Path {
    let at = |point: Point| [point.x, point.y];
    let (mut builder, mut start, mut pen) = (Path::builder(), Point::zero(), Point::zero());
    for segment in path.data().segments() {
        (builder, pen) = match segment {
            PathSegment::MoveTo(a) => {
                start = a;
                (builder.move_to(at(a)), a)
            }
            PathSegment::LineTo(a) => (builder.line_to(at(a)), a),
            PathSegment::QuadTo(a, b) => (builder.quad_to(at(a), at(b)), b),
            PathSegment::CubicTo(a, b, c) => {
                // Rounding leaves a handle of no length a little, in any direction, and a stroke
                // would turn a corner there.
                let least = if path.stroke().is_some() { pen.distance(c) * 1e-3 } else { 0.0 };
                let handle =
                    |handle: Point, end| if handle.distance(end) < least { end } else { handle };
                (builder.cubic_to(at(handle(a, pen)), at(handle(b, c)), at(c)), c)
            }
            PathSegment::Close => (builder.close(), start),
        };
    }
    builder.build()
}

/// About how much memory the outline of a stroke takes, once it is drawn.
pub(super) fn outline_bytes(path: &Path, style: &Style) -> u64 {
    /// Two sides, and two round caps or joins.
    const PIECE: f64 = 16.0 * size_of::<kurbo::PathEl>() as f64;
    let (dashes, mut pieces) = (&style.stroke.dashes, path.0.curve.elements().len() as f64 / 2.0);
    let period: f64 = dashes.iter().copied().map(f64::from).sum();
    if period > 0.0 {
        pieces += f64::from(path.length()) / period * dashes.len() as f64 / 2.0;
    }
    if style.stroke_paint.is_invisible() { 0 } else { (pieces * PIECE) as u64 }
}

/// A gap of no length still ends a dash, with caps in place of a join. Each gets a little length
/// from the dashes beside it, so that rounding cannot carry a dash round a corner.
fn open_gaps(stroke: &mut Stroke) {
    let (count, sliver) = (stroke.dashes.len(), stroke.dashes.iter().sum::<f32>() * 5e-5);
    for gap in (1..count).step_by(2) {
        let beside = [gap - 1, (gap + 1) % count];
        if stroke.dashes[gap] == 0.0
            && beside.iter().all(|&dash| stroke.dashes[dash] > 2.0 * sliver)
        {
            stroke.dashes[gap] = 2.0 * sliver;
            beside.into_iter().for_each(|dash| stroke.dashes[dash] -= sliver);
            stroke.dash_offset -= if gap + 1 == count { sliver } else { 0.0 };
        }
    }
}

pub(super) fn rule(path: &usvg::Path) -> FillRule {
    match path.fill().map(usvg::Fill::rule) {
        Some(usvg::FillRule::EvenOdd) => FillRule::EvenOdd,
        _ => FillRule::NonZero,
    }
}

pub(super) fn style(path: &usvg::Path, source: &mut Source) -> Style {
    let mut style = Style::blank();
    style.fill_rule = rule(path);
    style.crisp = !path.rendering_mode().use_shape_antialiasing();
    if style.crisp && !is_upright(path) {
        source.warn("the SVG asks for crisp edges, and its curved and slanting ones are smooth");
    }
    if let Some(fill) = path.fill() {
        style.fill = paint(fill.paint(), fill.opacity().get(), source);
    }
    if let Some(stroke) = path.stroke() {
        style.stroke_paint = paint(stroke.paint(), stroke.opacity().get(), source);
        style.stroke = Stroke {
            width: stroke.width().get(),
            cap: match stroke.linecap() {
                usvg::LineCap::Butt => Cap::Butt,
                usvg::LineCap::Round => Cap::Round,
                usvg::LineCap::Square => Cap::Square,
            },
            join: match stroke.linejoin() {
                usvg::LineJoin::Miter | usvg::LineJoin::MiterClip => Join::Miter,
                usvg::LineJoin::Round => Join::Round,
                usvg::LineJoin::Bevel => Join::Bevel,
            },
            miter_limit: stroke.miterlimit().get(),
            dashes: stroke.dasharray().unwrap_or_default().to_vec(),
            dash_offset: stroke.dashoffset(),
        };
        open_gaps(&mut style.stroke);
    }
    style
}

/// Whether every edge is upright or level in the drawing.
fn is_upright(path: &usvg::Path) -> bool {
    let Some(placed) = path.data().clone().transform(path.abs_transform()) else { return true };
    let (mut segments, mut pen) = (placed.segments(), Point::zero());
    segments.set_auto_close(path.fill().is_some());
    segments.all(|segment| {
        let from = pen;
        if let PathSegment::MoveTo(to) | PathSegment::LineTo(to) = segment {
            pen = to;
        }
        let is_straight =
            (pen.x - from.x).abs().min((pen.y - from.y).abs()) <= pen.distance(from) * 1e-4;
        matches!(segment, PathSegment::MoveTo(_) | PathSegment::Close)
            || matches!(segment, PathSegment::LineTo(_)) && is_straight
    })
}

fn color(color: usvg::Color, opacity: f32) -> Color {
    Color::from_rgba8([color.red, color.green, color.blue, 255]).with_alpha(opacity)
}

fn paint(paint: &usvg::Paint, opacity: f32, source: &mut Source) -> Paint {
    // `inner` is the offset at which the stops begin.
    let (base, shape, inner): (&usvg::BaseGradient, _, _) = match paint {
        usvg::Paint::Color(solid) => return color(*solid, opacity).into(),
        usvg::Paint::LinearGradient(line) => {
            let (start, end) = (Vec2::new(line.x1(), line.y1()), Vec2::new(line.x2(), line.y2()));
            (line, GradientShape::Linear { start, end }, 0.0)
        }
        usvg::Paint::RadialGradient(disc) => {
            let (center, focus) =
                (Vec2::new(disc.cx(), disc.cy()), Vec2::new(disc.fx(), disc.fy()));
            let (radius, inner) = (disc.r().get(), disc.fr().get() / disc.r().get());
            let is_plain = focus == center && disc.spread_method() == usvg::SpreadMethod::Pad;
            if inner > 0.0 && !(is_plain && inner < 1.0) {
                source.warn("the focal radius of a gradient in the SVG is only approximated");
            }
            if focus.distance(center) > radius * 1.001 {
                source.warn(
                    "the focus of a gradient in the SVG lies outside it, and is moved to its edge",
                );
            }
            (disc, GradientShape::Radial { center, radius, focus }, inner.min(1.0))
        }
        usvg::Paint::Pattern(_) => {
            source.warn("the SVG's patterns are not drawn");
            return TRANSPARENT.into();
        }
    };
    if base.color_interpolation() != usvg::ColorInterpolation::SRGB {
        source.warn("the SVG's gradients are blended in sRGB, not in linear light");
    }
    let mut stops: Vec<(f32, Color)> = Vec::new();
    for stop in base.stops() {
        let least = stops.last().map_or(0.0, |before| before.0);
        let offset = (inner + (1.0 - inner) * stop.offset().get()).max(least).min(1.0);
        stops.push((offset, color(stop.color(), stop.opacity().get() * opacity)));
    }
    let last = stops.last().map_or(TRANSPARENT, |stop| stop.1);
    let wrap = match base.spread_method() {
        usvg::SpreadMethod::Pad => Wrap::Clamp,
        usvg::SpreadMethod::Reflect => Wrap::Mirror,
        usvg::SpreadMethod::Repeat => Wrap::Repeat,
    };
    let transform = affine(base.transform());
    let paint = Paint::from(Gradient(Arc::new(GradientData { shape, stops, wrap, transform })));
    // SVG paints a gradient that has no extent in its last colour.
    if paint.check().is_ok() { paint } else { last.into() }
}
