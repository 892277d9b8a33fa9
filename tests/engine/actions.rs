//! Callbacks on an animation's own frames.

use std::sync::mpsc;

use kinora::Error;

use crate::*;

/// The engine frames on which a callback on own frame `own` fires during a whole play.
fn firings<A: AnimationObject>(make: impl FnOnce(Node) -> A, own: u64) -> Vec<u64> {
    let (mut engine, _, id) = engine(make);
    let (sender, fired) = mpsc::channel();
    engine.on_frame(id, own, move |event, _| sender.send(event.frame()).unwrap()).unwrap();
    (0..100).for_each(|_| engine.advance(0.021).unwrap());
    fired.try_iter().collect()
}

#[test]
fn they_fire_on_every_pass_of_every_kind_of_animation() {
    let tween = |node: Node| node.x().to(1.0).over(frames(4));
    assert_eq!(firings(tween, 0), [0]);
    assert_eq!(firings(tween, 4), [4]);
    assert_eq!(firings(|n| tween(n).repeat(3).delay(frames(1)), 1), [2, 6, 10]);
    assert_eq!(firings(|n| tween(n).ping_pong().repeat(2), 0), [0, 8, 16]);
    assert_eq!(firings(|n| tween(n).then(tween(n)), 6), [6]);
    assert_eq!(firings(|n| Cels(n, 4).repeat(3), 0), [0, 8, 16]);
    assert_eq!(firings(|n| Cels(n, 4).reverse(), 3), [0]);
    assert_eq!(firings(|n| Cels(n, 3).ping_pong().repeat(2), 1), [2, 6, 10, 14]);
    assert_eq!(firings(|n| Cels(n, 3).ping_pong().repeat(2), 0), [0, 8]);
    assert_eq!(firings(|n| Cels(n, 4).speed(4.0), 1), [1]);
    assert_eq!(firings(|n| creep(n).frames(3).repeat(2), 2), [2, 5]);
    assert_eq!(firings(|n| creep(n).frames(3).then(tween(n)).repeat(2), 5), [5, 12]);
}

#[test]
fn any_number_share_a_frame_and_each_can_be_removed() {
    let (mut engine, _, id) = engine(|node| node.x().to(1.0).over(10_000.0));
    let (sender, fired) = mpsc::channel();
    let [a, b, c] = [("a", 70), ("b", 70), ("c", 299_999)].map(|(name, frame)| {
        let sender = sender.clone();
        engine.on_frame(id, frame, move |_, _| sender.send(name).unwrap()).unwrap()
    });
    assert_eq!(
        [6, 69, 70, 299_999].map(|frame| engine.has_actions(id, frame)),
        [false, false, true, true]
    );
    engine.play_to(3.0).unwrap();
    assert!(engine.remove_callback(a) && !engine.remove_callback(a));
    engine.play_to(0.0).unwrap();
    assert_eq!(fired.try_iter().collect::<String>(), "abb");
    assert!(engine.remove_callback(b) && engine.remove_callback(c));
    assert!(!engine.has_actions(id, 70) && !engine.has_actions(id, 299_999));
}

#[test]
fn a_frame_out_of_range_is_an_error() {
    let (mut engine, _, id) = engine(|node| Cels(node, 4).forever());
    assert!(matches!(engine.on_frame(id, 4, |_, _| {}), Err(Error::OutOfRange { .. })));
    assert!(matches!(refusal(|n| creep(n).frames(10).action(10, "x")), Error::OutOfRange { .. }));
    assert!(matches!(
        refusal(|n| Cels(n, 4).repeat(2).edit_on(4, |_| {})),
        Error::OutOfRange { .. }
    ));
}

#[test]
fn they_work_on_an_animation_started_while_playing_or_paused() {
    for paused in [false, true] {
        let (mut engine, node, _) = engine(|_| wait(1.0));
        engine.advance(frames(3)).unwrap();
        if paused {
            engine.pause().unwrap();
        }
        let id = engine.start(Cels(node, 2)).unwrap();
        let (sender, fired) = mpsc::channel();
        engine.on_frame(id, 0, move |event, _| sender.send(event.frame()).unwrap()).unwrap();
        engine.play_to(1.0).unwrap();
        assert_eq!(fired.try_iter().collect::<Vec<_>>(), [4]);
    }
}
