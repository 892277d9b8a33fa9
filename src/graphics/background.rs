use glam::{Affine3A, Mat4, Vec3};

use crate::draw::{FillRule, Paint, Path};
use crate::error::Result;
use crate::math::Rect;
use crate::math::portable::PortableInverse;
use crate::scene::{Canvas, GraphicObject, Handle, Property};

/// A colour or gradient behind everything else in its layer, wherever the camera looks.
///
/// A gradient's coordinates run from −1 to 1 across and up the picture.
#[derive(Clone, Debug)]
pub struct Background {
    paint: Paint,
    frame: Path,
}

impl Background {
    /// A background of one colour, or of a gradient.
    pub fn new(paint: impl Into<Paint>) -> Self {
        // Wider than the picture, so that no anti-aliased edge shows.
        Self { paint: paint.into(), frame: Path::rectangle(Rect::centered([2.2, 2.2])) }
    }
}

impl Handle<Background> {
    /// The colour or gradient.
    pub fn paint(self) -> Property<Paint> {
        Property::of(self, "paint", |b| b.paint.clone(), |b, paint| b.paint = paint)
    }
}

impl GraphicObject for Background {
    fn draw(&self, canvas: &mut Canvas) {
        match &self.paint {
            Paint::Solid(color) => canvas.background(*color),
            gradient => {
                let far = far_plane(&canvas.projection());
                let to_object =
                    canvas.world().portable_inverse() * canvas.view().portable_inverse();
                canvas.transformed(to_object * far, |canvas| {
                    canvas.fill(&self.frame, gradient, FillRule::NonZero);
                });
            }
        }
    }

    fn needs_refresh(&self) -> bool {
        false
    }

    fn check(&self) -> Result<()> {
        self.paint.check()
    }
}

/// From device coordinates to a plane in front of the camera, just short of the far one.
fn far_plane(projection: &Mat4) -> Affine3A {
    let unproject = projection.as_dmat4().inverse();
    let at = |x, y| {
        // A far plane may be as good as endless, and then no number says where it is.
        let [near, far] =
            [-1.0, 1.0 - 1e-6].map(|z| unproject.project_point3(glam::dvec3(x, y, z)));
        // Depth has little precision far away, so a perspective needs a wide margin.
        near.lerp(far, if projection.z_axis.w == 0.0 { 0.999 } else { 0.8 }).as_vec3()
    };
    let center = at(0.0, 0.0);
    let [x, y, z] = [at(1.0, 0.0) - center, at(0.0, 1.0) - center, Vec3::Z].map(Into::into);
    Affine3A::from_cols(x, y, z, center.into())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::graphics::Frustum;
    use crate::math::degrees;

    #[test]
    fn a_gradient_spans_the_picture_within_the_frustum() {
        for frustum in [
            Frustum::perspective(degrees(30.0), 0.1, 500.0),
            Frustum::off_center_orthographic(0., 4., 1., 2., 0., 9.),
        ] {
            let projection = frustum.projection(1.5);
            let corner = far_plane(&projection).transform_point3(Vec3::new(1.0, -1.0, 0.0));
            let seen = projection.project_point3(corner);
            assert!(seen.truncate().abs_diff_eq([1.0, -1.0].into(), 1e-4) && seen.z < 1.0);
        }
    }
}
