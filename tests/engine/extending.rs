//! Composites and wrappers that are written outside the crate.

use kinora::animation::{Moment, ScoreBuilder};

use crate::*;

/// Only passes its calls on.
#[derive(Clone)]
pub struct Wrapper<A>(pub A);

impl<A: AnimationObject> AnimationObject for Wrapper<A> {
    fn bind(&mut self, scene: &Scene) -> kinora::Result<()> {
        self.0.bind(scene)
    }

    fn describe(&self, score: &mut ScoreBuilder) -> kinora::Result<Moment> {
        self.0.describe(score)
    }

    fn repeated(&self, passes: Option<u32>) -> Option<Animation> {
        self.0.repeated(passes)
    }
}

/// `sequence`, written anew.
#[derive(Clone)]
pub struct InTurn(pub Vec<Animation>);

impl AnimationObject for InTurn {
    fn describe(&self, score: &mut ScoreBuilder) -> kinora::Result<Moment> {
        self.0.iter().try_fold(score.start(), |end, child| Ok(score.play(end, score.part(child)?)))
    }
}

/// Holds an animation and calls it, as a composite written for the first release does.
#[derive(Clone)]
struct Holder(Animation);

impl AnimationObject for Holder {
    fn bind(&mut self, scene: &Scene) -> kinora::Result<()> {
        self.0.bind(scene)
    }

    fn begin(&mut self, scene: &Scene) {
        self.0.begin(scene);
    }

    fn next_frame(&mut self, frame: &mut Frame) -> FrameState {
        self.0.next_frame(frame)
    }
}

fn talk(node: Node) -> Vec<Animation> {
    vec![
        wait(frames(2)),
        node.fade_in().over(frames(2)).labeled("shown"),
        chapter("two"),
        Cels(node, 2).ping_pong().action(1, "cel"),
        wait_for_key(),
        Animation::new(creep(node).frames(2)),
    ]
}

/// All that can be seen of a piece that is played through, with a key pressed on frame 12.
fn observed(make: impl FnOnce(Node) -> Animation) -> Vec<String> {
    let (mut engine, node, _) = engine(make);
    let marks = |marks: &[Mark]| {
        marks.iter().map(|mark| format!("{}@{}", mark.name(), mark.frame())).collect::<Vec<_>>()
    };
    let mut seen = [marks(engine.chapters()), marks(engine.markers())].concat();
    for frame in 0..20 {
        if frame == 11 {
            seen.push(format!("waits: {}", engine.stage().is_waiting()));
            engine.edit(Stage::proceed).unwrap();
        }
        seen.push(format!("{} {:?}", x(&engine, node), engine.scene().opacity(node)));
        engine.advance(frames(1)).unwrap();
        seen.extend(heard(&mut engine));
    }
    seen
}

#[test]
fn a_wrapper_and_a_sequence_of_ones_own_cannot_be_told_from_ours() {
    let ours = observed(|node| sequence(talk(node)));
    for expected in ["two@4", "cel@6", "0 Some(0.0)", "Partshown@4", "waits: true", "Finished@13"] {
        assert!(ours.iter().any(|seen| seen == expected), "{expected} is not in {ours:?}");
    }
    assert_eq!(observed(|node| Animation::new(InTurn(talk(node)))), ours);
    assert_eq!(observed(|node| Animation::new(Wrapper(Wrapper(sequence(talk(node)))))), ours);
    assert_eq!(observed(|node| sequence(talk(node).into_iter().map(Wrapper))), ours);
}

#[test]
fn an_action_and_an_overlap_reach_through_a_wrapper() {
    let (mut engine, ..) = engine(|node| {
        let looping = Wrapper(Cels(node, 2).repeat(2)).action(1, "cel");
        Wrapper(creep(node).frames(1).then(looping)).then_early(frames(3), marker("early"))
    });
    engine.advance(1.0).unwrap();
    assert_eq!(
        heard(&mut engine),
        ["Part@0", "cel@3", "Looped@5", "early@6", "cel@7", "Finished@9"]
    );
}

#[test]
fn wrapped_motions_are_sought_in_one_jump_at_any_depth() {
    let (mut engine, node, _) = engine(|node| {
        (0..60).fold(Animation::new(node.x().to(100.0).over(100.0)), |inner, _| {
            Animation::new(Wrapper(inner))
        })
    });
    engine.seek(75.0).unwrap();
    assert_eq!((x(&engine, node), engine.frames_computed(), engine.history_bytes()), (75.0, 2, 0));
}

#[test]
fn a_holder_that_does_not_describe_still_has_its_chapters_labels_and_waits() {
    let seen = observed(|node| Animation::new(Holder(sequence(talk(node)))));
    for expected in ["0 Some(0.0)", "Partshown@4", "two@4", "cel@6", "waits: true", "Finished@13"] {
        assert!(seen.iter().any(|seen| seen == expected), "{expected} is not in {seen:?}");
    }
}

#[test]
fn an_object_that_says_nothing_of_itself_is_an_error() {
    #[derive(Clone)]
    struct Mute;
    impl AnimationObject for Mute {}
    assert!(refusal(|_| Mute).to_string().contains("neither `next_frame` nor `describe`"));
}

#[test]
fn nesting_without_end_is_an_error_and_not_an_overflow() {
    let deep = |_| (0..100_000).fold(wait(0.1), |all, _| all.then(wait(0.1)).with(wait(0.1)));
    assert!(refusal(deep).to_string().contains("nested over 200 deep"));
}
