//! Steps, starting places and bookmarks.

use super::*;
use crate::player::bookmark::Bookmark;

/// Two waits, after one second and after two, and a signal as each ends.
pub fn script(signal: impl Into<Signal> + Clone) -> Animation {
    let slide = |name| wait(1.0).then(wait_for_key()).then(chapter(name));
    sequence(["Two", "Three"].map(|name| slide(name).then(marker(signal.clone())))).then(wait(1.0))
}

fn slides() -> Stage {
    let mut stage = Stage::new();
    stage.play(script("next"));
    stage
}

#[test]
fn in_slides_left_and_page_up_go_back_one_step() {
    let mut user = User::of(Player::new(Engine::new(slides()).unwrap()));
    let place = |user: &User| (user.frame(), user.session.engine().stage().is_waiting());
    user.wait(2000).press(&[Right]).wait(3000).press(&[Right]).wait(500);
    assert_eq!(place(&user), (165, false));
    assert_eq!(place(user.press(&[Left])), (150, true));
    assert_eq!(place(user.wait(1000).press(&[PageUp])), (60, true));
    assert_eq!(place(user.wait(1000).press(&[Right]).wait(500)), (105, false));
    assert_eq!(place(user.wait(1000).press(&[Right, Left])), (135, true));
    assert_eq!(place(user.press(&[Left, Left])), (0, false));
}

#[test]
fn it_starts_at_a_time_a_frame_or_a_chapter() {
    let start = |engine, place| {
        let mut user = User::of(Player::new(engine));
        user.session.start_at(place).map(|()| user.frame()).map_err(|error| error.to_string())
    };
    let frames = ["2.5", "2.5s", "0:02.5", "75f", "Two"].map(|place| start(piece(), place));
    assert_eq!(frames, [75, 75, 75, 75, 90].map(Ok));
    assert_eq!(start(Engine::new(slides()).unwrap(), "three"), Ok(62));
    assert_eq!(
        start(piece(), "six").unwrap_err(),
        "there is no chapter \"six\"; choose from two, three"
    );
    assert_eq!(
        start(piece(), "11").unwrap_err(),
        "the start 11 is beyond the end of the piece, at 10 s"
    );
}

#[test]
fn a_bookmark_carries_the_transport_and_the_steps_to_another_frame_rate() {
    let mut user = User::of(Player::new(Engine::new(slides()).unwrap()));
    user.wait(2000).press(&[Right]).wait(200).press(&[A]).wait(300).press(&[A, LeftBracket, K]);
    let bookmark = Bookmark::from_json(&user.session.bookmark().to_json()).unwrap();
    let mut stage = slides();
    stage.set_frame_rate(FrameRate::new(60.0).unwrap());
    let mut next = User::of(Player::new(Engine::new(stage).unwrap()));
    next.session.restore(None, &bookmark);
    let engine = next.session.engine();
    assert_eq!((next.frame(), next.speed(), next.state()), (150, 0.5, PlayState::Paused));
    assert_eq!((engine.transport().repeat(), engine.stage().is_waiting()), (Some(132..152), false));
}
