//! What fingers do to a session. One acts as the mouse, and two pan and zoom.

use glam::Vec2;
use miniquad::{MouseButton, TouchPhase};

use super::hud::{ROW, Target};
use super::input::{Drag, Input};
use super::session::Session;

/// How far a finger may slip, in points, in what still counts as a tap.
const SLIP: f32 = 10.0;

#[derive(Debug, Default)]
pub(super) struct Fingers {
    /// The first two that are down, and where they last counted as being.
    down: Vec<(u64, Vec2)>,
    has_slipped: bool,
    /// Whether the controls are laid out for fingers.
    pub are_used: bool,
}

impl Fingers {
    /// The point between two fingers, and how far apart they are.
    fn spread(&self) -> Option<(Vec2, f32)> {
        let [(_, one), (_, other)] = self.down[..] else { return None };
        Some((one.midpoint(other), one.distance(other).max(1.0)))
    }
}

impl Session {
    pub fn touch(&mut self, phase: TouchPhase, finger: u64, at: Vec2) {
        let known = self.fingers.down.iter().position(|&(down, _)| down == finger);
        match (phase, known) {
            (TouchPhase::Started, None) if self.fingers.down.len() < 2 => self.put_down(finger, at),
            (TouchPhase::Moved, Some(index)) => self.slide(index, at),
            (TouchPhase::Ended | TouchPhase::Cancelled, Some(index)) => {
                self.fingers.down.remove(index);
                if self.fingers.down.is_empty() {
                    self.lift(phase == TouchPhase::Cancelled);
                }
            }
            _ => {}
        }
    }

    fn put_down(&mut self, finger: u64, at: Vec2) {
        self.fingers.down.push((finger, at));
        if self.fingers.down.len() == 2 {
            if matches!(self.pointer.drag, Some(Drag::Pending(_) | Drag::Orbit | Drag::Pan)) {
                self.pointer.drag = Some(Drag::Pinch);
            }
            return;
        }
        (self.fingers.has_slipped, self.pointer.at) = (false, None);
        self.mouse_at(at);
        // With no hovering to bring the bar back, a finger could seek on one that it cannot see.
        if self.opacity > 0.0 || self.target().is_none() {
            self.mouse_down(MouseButton::Left);
            self.locate_mouse();
        }
    }

    fn slide(&mut self, index: usize, at: Vec2) {
        let (from, before) = (self.fingers.down[index].1, self.fingers.spread());
        let is_pinching = self.pointer.drag == Some(Drag::Pinch);
        self.fingers.has_slipped |= is_pinching || from.distance(at) > SLIP;
        if !self.fingers.has_slipped {
            return;
        }
        self.fingers.down[index].1 = at;
        if let Some(((old_middle, old_gap), (middle, gap))) =
            before.zip(self.fingers.spread()).filter(|_| is_pinching)
        {
            let picture = self.picture_area();
            self.viewing.pan(middle - old_middle, picture);
            self.viewing.enlarge(gap / old_gap, middle, picture);
        } else if index == 0 {
            if matches!(self.pointer.drag, None | Some(Drag::Button(_)))
                && let Some(&(_, Target::List(which))) = (self.targets.iter())
                    .find(|(area, target)| matches!(target, Target::List(_)) && area.contains(from))
            {
                self.pointer.drag = Some(Drag::Scroll(which));
            }
            if let Some(Drag::Scroll(which)) = self.pointer.drag {
                self.scroll_list(which, (from.y - at.y) / ROW);
            }
            self.mouse_at(at);
        }
    }

    /// The system cancels a touch when it takes the gesture over, as to scroll a page.
    fn lift(&mut self, is_cancelled: bool) {
        self.pointer.drag.take_if(|drag| is_cancelled && !matches!(drag, Drag::Scrub { .. }));
        self.input(Input::ButtonUp(MouseButton::Left));
        self.mouse_up();
        (self.pointer.at, self.fingers.are_used) = (None, true);
    }
}
