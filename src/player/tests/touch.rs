use miniquad::TouchPhase::{self, *};

use super::*;

impl User {
    fn finger(&mut self, phase: TouchPhase, finger: u64, x: f32, y: f32) -> &mut Self {
        self.send(Input::Touch(phase, finger, vec2(x, y)))
    }

    fn tap(&mut self, x: f32, y: f32) -> &mut Self {
        self.finger(Started, 7, x, y).finger(Moved, 7, x + 6.0, y).finger(Ended, 7, x + 6.0, y)
    }
}

#[test]
fn two_fingers_zoom_by_their_spread_and_a_tap_moves_nothing() {
    let mut user = User::new();
    assert!(!user.tap(520.0, 200.0).session.viewing.has_moved());
    user.finger(Started, 1, 500.0, 292.5).finger(Started, 2, 540.0, 292.5);
    // Five times as large, the blue card, which is 130 pixels wide, covers all three places.
    user.finger(Moved, 1, 420.0, 292.5).finger(Moved, 2, 620.0, 292.5);
    user.finger(Ended, 1, 420.0, 292.5)
        .finger(Moved, 2, 900.0, 100.0)
        .finger(Ended, 2, 900.0, 100.0);
    assert_eq!(user.cards(), [BLUE; 3]);
}

#[test]
fn a_tap_seeks_only_on_a_bar_that_shows() {
    let mut user = User::new();
    user.wait(3000).wait(1000);
    assert_eq!(user.tap(20.0, 570.0).frame(), 120);
    assert_eq!(user.wait(200).tap(20.0, 570.0).frame(), 0);
    assert_eq!(user.state(), PlayState::Playing);
}

#[test]
fn a_finger_scrolls_a_list_and_a_cancelled_one_presses_nothing() {
    let names = || (0..40).map(|clip| format!("clip {clip}"));
    let load = move |clip| Ok(Piece::new(piece()).clips(names(), clip));
    let mut user = User::of(Player::load(load).unwrap());
    user.finger(Started, 1, 60.0, 300.0).finger(Cancelled, 1, 60.0, 300.0);
    // Rows are 28 high, and the first is at 90.
    user.finger(Started, 1, 60.0, 300.0)
        .finger(Moved, 1, 60.0, 160.0)
        .finger(Ended, 1, 60.0, 160.0);
    assert_eq!(user.session.piece.clip, None);
    assert_eq!(user.tap(60.0, 100.0).session.piece.clip, Some(5));
}
