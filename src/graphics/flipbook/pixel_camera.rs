use glam::{Affine3A, Vec2, Vec3};

use crate::error::{Error, Result};
use crate::graphics::Frustum;
use crate::scene::{Canvas, GraphicObject};

/// A camera and frustum in one, for pixel art: each pixel of the art covers a whole number of the
/// picture's, at any size of picture. [`Stage::add_pixel_camera`](crate::stage::Stage::add_pixel_camera)
/// sets one up.
///
/// It looks along −Z from its node's x and y, which it rounds to the picture's pixels. It sees from
/// z = 1000 to −1000, and neither turns nor scales with its node.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PixelCamera {
    rows: u32,
    pixel_size: f32,
}

impl PixelCamera {
    /// Shows at least `rows` rows of art pixels that are `pixel_size` units high, as large as a whole
    /// number allows. In a picture with fewer rows than that, it shows one for each.
    pub fn new(rows: u32, pixel_size: f32) -> Self {
        Self { rows, pixel_size }
    }

    /// How many pixels wide an art pixel is, in a picture of this height.
    fn zoom(&self, picture_height: u32) -> u32 {
        (picture_height / self.rows.max(1)).max(1)
    }
}

impl GraphicObject for PixelCamera {
    fn draw(&self, canvas: &mut Canvas) {
        let size = glam::UVec2::from(canvas.size()).max(glam::UVec2::ONE);
        let pixel = self.pixel_size / self.zoom(size.y) as f32;
        // The middle of a picture with an odd side is the middle of a pixel.
        let odd = (size % 2).as_vec2() * 0.5;
        let place: Vec2 = Vec3::from(canvas.world().translation).truncate();
        let place = ((place / pixel).round() + odd) * pixel;
        canvas.set_view(Affine3A::from_translation(-place.extend(0.0)));
        let frustum = Frustum::orthographic(size.y as f32 * pixel, -1000.0, 1000.0);
        canvas.set_projection(frustum.projection(canvas.aspect()));
    }

    fn needs_refresh(&self) -> bool {
        false
    }

    fn check(&self) -> Result<()> {
        match self.rows > 0 && self.pixel_size > 0.0 && self.pixel_size.is_finite() {
            true => Ok(()),
            false => {
                Err(Error::invalid("a pixel camera", "needs rows, and a pixel size above zero"))
            }
        }
    }
}
