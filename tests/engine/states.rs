//! The engine obeys each `FrameState`, from an object of a user's own.

use crate::*;

/// Returns the states of its script in turn, and writes down each call in the scene.
#[derive(Clone)]
struct Scripted {
    diary: Handle<Diary>,
    script: Vec<FrameState>,
}

#[derive(Clone, Default)]
struct Diary(Vec<String>);

impl GraphicObject for Diary {
    fn draw(&self, _: &mut Canvas) {}
}

impl Scripted {
    fn note(&self, scene: &mut Scene, entry: String) {
        scene.get_mut(self.diary).unwrap().0.push(entry);
    }

    fn called(&mut self, name: &str, frame: &mut Frame) -> FrameState {
        let entry = format!("{name}{}", frame.number());
        self.note(frame.scene(), entry);
        self.script.remove(0)
    }
}

impl AnimationObject for Scripted {
    fn next_frame(&mut self, frame: &mut Frame) -> FrameState {
        self.called("next", frame)
    }

    fn previous_frame(&mut self, frame: &mut Frame) -> FrameState {
        self.called("previous", frame)
    }

    fn rewind(&mut self, scene: &mut Scene) {
        self.note(scene, "rewind".into());
    }

    fn pause(&mut self, scene: &mut Scene) {
        self.note(scene, "pause".into());
    }

    fn resume(&mut self, scene: &mut Scene) {
        self.note(scene, "resume".into());
    }
}

fn scripted(
    script: &[FrameState],
    around: fn(Scripted) -> Animation,
) -> (Engine, Handle<Diary>, AnimationId) {
    let mut stage = Stage::new();
    let diary = stage.add(Diary::default());
    let id = stage.play(around(Scripted { diary, script: script.to_vec() }));
    let mut engine = Engine::new(stage).unwrap();
    engine.advance(frames(10)).unwrap();
    (engine, diary, id)
}

fn calls(engine: &Engine, diary: Handle<Diary>) -> String {
    engine.scene().get(diary).unwrap().0.join(" ")
}

use FrameState::*;

#[test]
fn next_goes_on_and_stop_finishes_once() {
    let (mut engine, diary, _) = scripted(&[Next, Next, Stop], Animation::new);
    assert_eq!(calls(&engine, diary), "next0 next1 next2");
    assert_eq!(heard(&mut engine), ["Finished@2"]);
    assert_eq!((engine.frame(), engine.frame_count()), (2, Some(3)));
}

#[test]
fn stop_moves_its_sequence_on_at_the_next_frame() {
    let (mut engine, ..) = scripted(&[Next, Stop], |own| own.then(marker("after")));
    assert_eq!(heard(&mut engine), ["Part@1", "after@2", "Finished@2"]);
}

#[test]
fn previous_goes_back_and_is_stop_at_frame_0() {
    let (mut engine, diary, _) =
        scripted(&[Next, Next, Previous, Previous, Previous], Animation::new);
    assert_eq!(calls(&engine, diary), "next0 next1 next2 previous1 previous0");
    assert_eq!(heard(&mut engine), ["Finished@4"]);
}

#[test]
fn pause_halts_its_sequence_until_resumed_while_the_rest_go_on() {
    let around = |own: Scripted| own.then(marker("after")).with(marker("beside").delay(frames(5)));
    let (mut engine, diary, id) = scripted(&[Next, Pause, Stop], around);
    assert_eq!(calls(&engine, diary), "next0 next1 pause");
    assert_eq!(heard(&mut engine), ["beside@5"]);
    engine.edit(move |stage| stage.resume(id)).unwrap();
    engine.advance(frames(10)).unwrap();
    assert_eq!(calls(&engine, diary), "next0 next1 pause resume next2");
    assert_eq!(heard(&mut engine), ["Part@11", "after@12", "Finished@12"]);
}

#[test]
fn repeat_rewinds_and_starts_at_frame_0() {
    let (mut engine, diary, _) = scripted(&[Next, Repeat, Next, Stop], Animation::new);
    assert_eq!(calls(&engine, diary), "next0 next1 rewind next0 next1");
    assert_eq!(heard(&mut engine), ["Looped@2", "Finished@3"]);
}

#[test]
fn rewinding_the_transport_shows_what_playing_showed_whatever_the_states() {
    let (mut engine, diary, _) = scripted(&[Next, Next, Previous, Repeat, Stop], Animation::new);
    engine.step_back().unwrap();
    assert_eq!(calls(&engine, diary), "next0 next1 next2 previous1");
    engine.step_back().unwrap();
    assert_eq!(calls(&engine, diary), "next0 next1 next2");
}

#[test]
fn a_known_length_hands_on_the_time_beyond_it_when_it_repeats() {
    let looping = |node: Node| {
        step(move |frame| {
            let time = frame.time().as_seconds();
            node.x().write(frame.scene(), time);
            if frame.is_last() { Repeat } else { Next }
        })
    };
    let (mut engine, node, _) = engine(|node| looping(node).over(0.15));
    assert_eq!(trace(&mut engine, node, 6)[4..], [0.1333, 0.0167, 0.05]);
    engine.play_to(17.0).unwrap();
    assert_eq!(heard(&mut engine).len(), 113);
}

#[derive(Clone)]
struct Ramp(Node, FrameState);

impl AnimationObject for Ramp {
    fn next_frame(&mut self, frame: &mut Frame) -> FrameState {
        if frame.number() == 3 {
            frame.emit("three");
        }
        let progress = frame.progress();
        self.0.x().write(frame.scene(), progress);
        self.1
    }

    fn length(&self) -> Length {
        Time::seconds(100.0).into()
    }

    fn is_seekable(&self) -> bool {
        true
    }
}

#[test]
fn a_seekable_object_is_sought_directly_and_still_emits() {
    let (mut engine, node, _) = engine(|node| Ramp(node, Next));
    engine.advance(frames(7) + Time::millis(5)).unwrap();
    assert_eq!(heard(&mut engine), ["three@3"]);
    let before = engine.frames_computed();
    engine.seek(75.0).unwrap();
    assert_eq!((x(&engine, node), engine.frames_computed() - before), (0.75, 1));
    assert!(refusal(|node| Ramp(node, Repeat)).to_string().contains("cannot return Repeat"));
}

/// A light whose `refresh` keeps the direction in which it points.
#[derive(Clone, Default)]
struct Torch(Vec3);

impl GraphicObject for Torch {
    fn draw(&self, _: &mut Canvas) {}

    fn refresh(&mut self, world: &Affine3A) {
        self.0 = world.transform_vector3(Vec3::X).round();
    }
}

#[test]
fn refresh_follows_an_ancestors_motion_in_both_directions() {
    let mut stage = Stage::new();
    let hand = stage.add(Composite);
    let torch = stage.add_to(hand, Torch::default());
    stage.play(hand.turn(Vec3::Z, degrees(180.0)).over(2.0).delay(1.0));
    let mut engine = Engine::new(stage).unwrap();
    for (time, expected) in [(3.0, Vec3::NEG_X), (2.0, Vec3::Y), (0.5, Vec3::X)] {
        engine.seek(time).unwrap();
        assert_eq!(engine.scene().get(torch).unwrap().0, expected);
    }
}
