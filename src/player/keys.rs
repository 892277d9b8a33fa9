use miniquad::KeyCode;

use super::Mouse;

/// The state of the keys that a program has claimed with [`Player::key`](super::Player::key).
#[derive(Clone, Debug, Default)]
pub struct Keys {
    down: Vec<KeyCode>,
    pressed: Vec<KeyCode>,
    pub(super) mouse: Mouse,
    pub(super) is_pointing: bool,
}

impl Keys {
    /// Whether the key is held down now, or was tapped since the last frame.
    pub fn is_down(&self, key: KeyCode) -> bool {
        self.down.contains(&key) || self.was_pressed(key)
    }

    /// Whether the key went down since the last frame. A held key does not repeat.
    pub fn was_pressed(&self, key: KeyCode) -> bool {
        self.pressed.contains(&key)
    }

    /// The mouse, if it is over the picture or a claimed button is down.
    pub fn mouse(&self) -> Option<&Mouse> {
        (self.is_pointing || self.is_clicking()).then_some(&self.mouse)
    }

    fn is_clicking(&self) -> bool {
        !(self.mouse.down.is_empty() && self.mouse.pressed.is_empty())
    }

    pub(super) fn press(&mut self, key: KeyCode) {
        if !self.down.contains(&key) {
            self.down.push(key);
            self.pressed.push(key);
        }
    }

    pub(super) fn release(&mut self, key: KeyCode) {
        self.down.retain(|&held| held != key);
    }

    pub(super) fn release_all(&mut self) {
        self.down.clear();
        self.mouse.down.clear();
    }

    /// Ends a frame, and says whether any key was down in it.
    pub(super) fn finish_frame(&mut self) -> bool {
        let any = !(self.down.is_empty() && self.pressed.is_empty()) || self.is_clicking();
        self.pressed.clear();
        self.mouse.pressed.clear();
        any
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tap_between_two_frames_is_seen_once() {
        let mut keys = Keys::default();
        keys.press(KeyCode::W);
        keys.release(KeyCode::W);
        assert!(keys.was_pressed(KeyCode::W) && keys.is_down(KeyCode::W));
        keys.finish_frame();
        assert!(!keys.is_down(KeyCode::W));
    }

    #[test]
    fn a_held_key_is_pressed_only_once() {
        let mut keys = Keys::default();
        keys.press(KeyCode::W);
        keys.finish_frame();
        keys.press(KeyCode::W);
        assert!(keys.is_down(KeyCode::W) && !keys.was_pressed(KeyCode::W));
    }
}
