//! Composites over motions, flipbooks and steppers, and who wins when they meet.

use kinora::Error;

use crate::*;

fn ramp(node: Node, to: f32, count: u64) -> Tween<f32> {
    node.x().to(to).over(frames(count))
}

fn shown<A: AnimationObject>(make: impl FnOnce(Node) -> A, count: usize) -> Vec<i32> {
    let (mut engine, node, _) = engine(make);
    trace(&mut engine, node, count).into_iter().map(|x| x.round() as i32).collect()
}

#[test]
fn motions_are_repeated_reversed_bounced_and_sped() {
    assert_eq!(shown(|n| ramp(n, 3.0, 3).repeat(2), 7), [0, 1, 2, 0, 1, 2, 3, 3]);
    assert_eq!(shown(|n| ramp(n, 3.0, 3).reverse(), 4), [3, 2, 1, 0, 0]);
    assert_eq!(shown(|n| ramp(n, 2.0, 2).ping_pong().repeat(2), 8), [0, 1, 2, 1, 0, 1, 2, 1, 0]);
    assert_eq!(shown(|n| ramp(n, 6.0, 6).speed(2.0), 3), [0, 2, 4, 6]);
    assert_eq!(
        shown(|n| ramp(n, 9.0, 9).lasting(frames(2)).then(ramp(n, 0.0, 1)), 3),
        [0, 1, 2, 0]
    );
    assert_eq!(shown(|n| ramp(n, 2.0, 2).then(ramp(n, 8.0, 2)).reverse(), 4), [8, 5, 2, 1, 0]);
}

#[test]
fn a_flipbooks_cels_are_reordered() {
    let cels = |seen: Vec<i32>| seen.into_iter().step_by(2).collect::<Vec<_>>();
    assert_eq!(shown(|n| Cels(n, 3).reverse(), 5), [2, 2, 1, 1, 0, 0]);
    assert_eq!(cels(shown(|n| Cels(n, 3).ping_pong().forever(), 17)), [0, 1, 2, 1, 0, 1, 2, 1, 0]);
    assert_eq!(cels(shown(|n| Cels(n, 3).reverse().ping_pong().forever(), 9)), [2, 1, 0, 1, 2]);
    for (count, cycle) in [(1, 1), (2, 2), (5, 8)] {
        assert_eq!(
            engine(|n| Cels(n, count).ping_pong()).0.length(),
            Length::Finite(frames(2 * cycle))
        );
    }
}

#[test]
fn stagger_and_overlap_place_their_parts() {
    let (mut engine, ..) = engine(|_| {
        let part = |name| marker(name).then(wait(frames(10)));
        stagger(frames(2), ["a", "b"].map(part)).then_early(frames(3), part("c"))
    });
    engine.advance(9.0).unwrap();
    assert_eq!(heard(&mut engine), ["a@0", "b@2", "c@9", "Finished@19"]);
    assert_eq!(
        shown(|n| creep(n).frames(4).then_early(frames(2), creep(n).frames(3)), 5),
        [1, 2, 4, 6, 7, 7]
    );
}

/// Adds 1 going forward, and takes it away going backward.
#[derive(Clone)]
struct Walker(Node);

impl AnimationObject for Walker {
    fn next_frame(&mut self, frame: &mut Frame) -> FrameState {
        let step = if frame.number() > 0 { Vec3::X } else { Vec3::ZERO };
        frame.scene().displace(self.0, step);
        FrameState::Next
    }

    fn previous_frame(&mut self, frame: &mut Frame) -> FrameState {
        let step = if frame.is_last() { Vec3::ZERO } else { Vec3::NEG_X };
        frame.scene().displace(self.0, step);
        FrameState::Next
    }

    fn length(&self) -> Length {
        frames(3).into()
    }

    fn is_reversible(&self) -> bool {
        true
    }
}

#[test]
fn a_reversible_stepper_is_reversed_and_bounced_alone_or_among_motions() {
    assert_eq!(shown(|n| Walker(n).reverse(), 4), [0, -1, -2, -3, -3]);
    assert_eq!(
        shown(|n| Walker(n).ping_pong().repeat(2), 12),
        [0, 1, 2, 3, 2, 1, 0, 1, 2, 3, 2, 1, 0]
    );
    assert_eq!(
        shown(|n| ramp(n, 20.0, 2).then(Walker(n)).ping_pong(), 10),
        [0, 10, 20, 21, 22, 23, 22, 21, 20, 10, 0]
    );
}

#[test]
fn a_repeated_closure_starts_each_pass_from_its_first_state() {
    let counter = |node: Node| {
        let mut count = 0.0;
        step(move |frame| {
            count += 1.0;
            node.x().write(frame.scene(), count);
            FrameState::Next
        })
    };
    assert_eq!(shown(|n| counter(n).frames(2).repeat(3), 6), [1, 2, 1, 2, 1, 2, 2]);
}

#[test]
fn what_a_composite_cannot_hold_is_an_error() {
    for error in [
        refusal(|n| creep(n).frames(3).reverse()),
        refusal(|n| ramp(n, 1.0, 1).forever().ping_pong()),
        refusal(|n| Walker(n).speed(2.0)),
        refusal(|n| n.remove().reverse()),
        refusal(|n| n.x().set(1.0).forever()),
        refusal(|n| creep(n).then_early(0.5, wait(1.0))),
        refusal(|_| wait(0.2).then_early(0.5, wait(1.0))),
    ] {
        assert!(matches!(error, Error::Composition { .. }), "{error}");
    }
    for error in [
        refusal(|_| wait(-1.0)),
        refusal(|_| wait(1.0).delay(f32::NAN)),
        refusal(|_| stagger(-0.1, [wait(1.0)])),
        refusal(|_| wait(1.0).speed(0.0)),
        refusal(|_| wait(1.0).mark(2.0, "late")),
        refusal(|_| motion(f64::NAN, |_, _| {})),
        refusal(|_| (0..1000).fold(wait(1.0), |inner, _| inner.delay(1.0))),
    ] {
        assert!(matches!(error, Error::Invalid { .. }), "{error}");
    }
}

#[test]
fn a_long_chain_appends_and_does_not_nest() {
    let (mut engine, node, _) =
        engine(|n| (0..20_000).fold(wait(0.0), |all, _| all.then(n.x().by(1.0).over(0.01))));
    engine.seek(150.0).unwrap();
    assert_eq!(x(&engine, node), 15_000.0);
}

#[test]
fn the_running_beat_the_ended_and_the_later_start_beats_the_earlier() {
    let overlapping =
        |n: Node| ramp(n, 6.0, 6).with(n.x().between(50.0, 70.0).over(frames(2)).delay(frames(2)));
    assert_eq!(shown(overlapping, 6), [0, 1, 50, 60, 4, 5, 6]);
}

#[test]
fn a_start_value_is_taken_at_the_exact_start_between_frames() {
    let (mut engine, node, _) =
        engine(|n| n.x().to(100.0).with(n.x().along(|&start, _| start).delay(0.25)));
    engine.seek(0.5).unwrap();
    assert_eq!(x(&engine, node), 25.0);
}

#[test]
fn ties_go_by_layer_and_then_by_order_of_adding() {
    let mut stage = Stage::new();
    let (node, front) = (stage.add(Composite), stage.add_layer("front"));
    stage.play_on(front, node.x().between(1.0, 1.0));
    stage.play_on(front, node.x().between(2.0, 2.0));
    stage.play(node.x().between(3.0, 3.0));
    let mut engine = Engine::new(stage).unwrap();
    assert_eq!(trace(&mut engine, node, 31), [2.0; 32]);
}

#[test]
fn an_entrance_holds_unless_something_else_animates_its_property_first() {
    let opacities = |make: fn(Node) -> Animation| {
        let (mut engine, node, _) = engine(make);
        [0.0, 9.0, 0.0].map(|time| {
            engine.seek(time).unwrap();
            engine.scene().opacity(node).unwrap()
        })
    };
    assert_eq!(opacities(|n| n.fade_in().delay(2.0)), [0.0, 1.0, 0.0]);
    assert_eq!(opacities(|n| n.fade_in().repeat(2).delay(2.0)), [0.0, 1.0, 0.0]);
    assert_eq!(opacities(|n| n.fade_out().then(n.fade_in()).delay(2.0)), [1.0; 3]);
    assert_eq!(shown(|n| n.x().from(4.0).over(frames(2)).delay(frames(2)), 4), [4, 4, 4, 2, 0]);
}

/// A composite of a user's own, which holds another and counts its frames as the node's y.
#[derive(Clone)]
struct Counted(Node, Animation);

impl AnimationObject for Counted {
    fn bind(&mut self, scene: &Scene) -> kinora::Result<()> {
        self.1.bind(scene)
    }

    fn begin(&mut self, scene: &Scene) {
        self.1.begin(scene);
    }

    fn next_frame(&mut self, frame: &mut Frame) -> FrameState {
        frame.scene().displace(self.0, Vec3::Y);
        self.1.next_frame(frame)
    }
}

#[test]
fn a_users_composite_can_hold_the_built_in_ones() {
    assert_eq!(shown(|n| Counted(n, ramp(n, 4.0, 2).ping_pong()), 5), [0, 2, 4, 2, 0, 0]);
    let (mut engine, node, _) =
        engine(|n| Counted(n, ramp(n, 4.0, 2).then(marker("m")).then(creep(n).frames(2))));
    assert_eq!(trace(&mut engine, node, 4), [0.0, 2.0, 5.0, 6.0, 6.0]);
    assert_eq!(heard(&mut engine), ["m@2", "Finished@3"]);
}
