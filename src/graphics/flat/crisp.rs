//! Edges that fall between pixels, so that shapes which meet leave no seam.

use glam::{Affine2, Vec2, Vec4Swizzles};
use kurbo::{PathEl, Shape};

use crate::draw::Path;
use crate::scene::Canvas;

/// Where in a pixel an edge goes to the next. Pixel art is often scaled so that edges fall exactly
/// half-way, and rounding errors must not send two that meet different ways.
const DIVIDE: f32 = 0.4871;

/// `path` with each corner on a pixel's corner, if all its edges are upright or level on screen.
pub(super) fn snapped(path: &Path, canvas: &Canvas) -> Option<Path> {
    let to_clip = canvas.projection() * (canvas.view() * canvas.world());
    let [x, y, origin] = [to_clip.x_axis, to_clip.y_axis, to_clip.w_axis];
    let reach = path.bounds().min.abs().max(path.bounds().max.abs());
    if (x.w * reach.x).abs() + (y.w * reach.y).abs() > origin.w * 1e-5 {
        return None;
    }
    let half = Vec2::from(canvas.size().map(|side| side as f32)) / 2.0;
    let [x, y, origin] = [x, y, origin].map(|column| column.xy() / origin.w * half);
    let to_pixels = Affine2::from_cols(x, y, origin + half);
    let (back, mut builder, mut pen) = (to_pixels.inverse(), Path::builder(), Vec2::ZERO);
    for element in path.0.curve.elements() {
        let pixel = element
            .end_point()
            .map(|at| to_pixels.transform_point2(Vec2::new(at.x as f32, at.y as f32)));
        let (from, to) = (pen, pixel.unwrap_or(pen));
        let corner = back.transform_point2((to + DIVIDE).floor());
        builder = match element {
            PathEl::MoveTo(_) => builder.move_to(corner),
            PathEl::LineTo(_) if (to - from).abs().min_element() < 0.01 => builder.line_to(corner),
            PathEl::ClosePath => builder.close(),
            _ => return None,
        };
        pen = to;
    }
    // What is thinner than a pixel stays faint, and does not vanish.
    Some(builder.build()).filter(|path| {
        path.check().is_ok()
            && path.0.curve.area().abs() > 0.5 * f64::from(back.matrix2.determinant().abs())
    })
}
