use glam::Vec2;
use miniquad::MouseButton;

use crate::engine::Engine;
use crate::stage::{Hit, Ray, View};

/// The mouse, while it is over the picture. [`Keys::mouse`](super::Keys::mouse) gives it.
///
/// Its buttons count only once they are claimed with
/// [`Player::mouse_button`](super::Player::mouse_button).
#[derive(Clone, Debug, Default)]
pub struct Mouse {
    pub(super) pixel: Vec2,
    pub(super) size: [u32; 2],
    pub(super) view: View,
    pub(super) down: Vec<MouseButton>,
    pub(super) pressed: Vec<MouseButton>,
}

impl Mouse {
    /// Where it is, in pixels from the top left corner of the picture.
    pub fn pixel(&self) -> Vec2 {
        self.pixel
    }

    /// The width and height of the picture as the window shows it, in pixels.
    pub fn picture_size(&self) -> [u32; 2] {
        self.size
    }

    /// Whether the button is held down now, or was clicked since the last frame.
    pub fn is_down(&self, button: MouseButton) -> bool {
        self.down.contains(&button) || self.was_pressed(button)
    }

    /// Whether the button went down since the last frame.
    pub fn was_pressed(&self, button: MouseButton) -> bool {
        self.pressed.contains(&button)
    }

    /// The ray from the stage's camera through it, however the viewer has moved the view.
    pub fn ray(&self, engine: &Engine) -> Ray {
        engine.stage().ray(self.pixel, self.size, &self.view)
    }

    /// What is under it.
    pub fn pick(&self, engine: &mut Engine) -> Option<Hit> {
        engine.pick_with(self.pixel, self.size, &self.view)
    }
}
