//! A model whose clips are easy to work out by hand, and ways to drive an engine.

use kinora::prelude::*;

/// `hips`, with the children `arm` (whose child is `hand`) and `leg`.
///
/// | clip | seconds | what it does |
/// | --- | --- | --- |
/// | `low`, `high` | 1 | holds the y of `arm` and `leg` at 2, and at 10 |
/// | `walk` | 1 | the x of `leg` from 0 to 1, the z of `hips` from 0 to 1; `step` at 0 and 0.5 s |
/// | `run` | 0.5 | the same, with `hips` going to 2; `stamp` at 0 and 0.25 s |
/// | `bend` | 1 | the z of `hips` from 0 to 1, while they turn 90° to the left |
/// | `lift` | 1 | the y of `arm` from 1 to 5; `top` at 1 s |
/// | `pose` | 0 | the y of `arm` is 3 |
pub fn puppet() -> Model {
    let mut builder = ModelBuilder::new();
    let hips = builder.node("hips", None, Transform::IDENTITY);
    let [arm, leg] = ["arm", "leg"].map(|name| builder.node(name, Some(hips), Transform::IDENTITY));
    builder.node("hand", Some(arm), Transform { position: Vec3::X, ..Transform::IDENTITY });
    let line = |seconds: f32, from, to| Channel::linear([(0.0, from), (seconds, to)]);
    for (name, y) in [("low", Vec3::Y * 2.0), ("high", Vec3::Y * 10.0)] {
        builder.clip(Clip::new(name).position(arm, line(1.0, y, y)).position(leg, line(1.0, y, y)));
    }
    for (name, seconds, stride) in [("walk", 1.0, 1.0), ("run", 0.5, 2.0)] {
        let clip = Clip::new(name).position(leg, line(seconds, Vec3::ZERO, Vec3::X));
        builder.clip(clip.position(hips, line(seconds, Vec3::ZERO, Vec3::Z * stride)));
    }
    let left = Channel::linear([
        (0.0, Quat::IDENTITY),
        (1.0, Quat::from_rotation_y(degrees(90.0).as_radians())),
    ]);
    builder.clip(
        Clip::new("bend").position(hips, line(1.0, Vec3::ZERO, Vec3::Z)).rotation(hips, left),
    );
    builder.clip(Clip::new("lift").position(arm, line(1.0, Vec3::Y, Vec3::Y * 5.0)));
    builder.clip(Clip::new("pose").position(arm, Channel::step([(0.0, Vec3::Y * 3.0)])));
    let markers = [
        ("walk", 0.0, "step"),
        ("walk", 0.5, "step"),
        ("run", 0.0, "stamp"),
        ("run", 0.25, "stamp"),
        ("lift", 1.0, "top"),
    ];
    let mark = |model: Model, (clip, time, name)| model.with_marker(clip, time, name).unwrap();
    markers.into_iter().fold(builder.build().unwrap(), mark)
}

/// An engine at 20 frames a second with one model in it.
pub struct Show {
    pub engine: Engine,
    pub hero: Handle<Model>,
}

impl Show {
    pub fn try_new<A: AnimationObject>(
        model: Model,
        script: impl FnOnce(&mut Stage, Handle<Model>) -> A,
    ) -> kinora::Result<Self> {
        let mut stage = Stage::new();
        stage.set_frame_rate(FrameRate::new(20.0)?);
        let hero = stage.add(model);
        let animation = script(&mut stage, hero);
        stage.play(animation);
        Ok(Self { engine: Engine::new(stage)?, hero })
    }

    pub fn new<A: AnimationObject>(script: impl FnOnce(Handle<Model>) -> A) -> Self {
        Self::try_new(puppet(), |_, hero| script(hero)).unwrap()
    }

    pub fn model(&self) -> &Model {
        self.engine.scene().get(self.hero).unwrap()
    }

    pub fn at(&mut self, time: f64) -> &mut Self {
        self.engine.seek(time).unwrap();
        self
    }

    pub fn after(&mut self, elapsed: f64) -> &mut Self {
        self.engine.advance(elapsed).unwrap();
        self
    }

    /// Where a joint is within its parent.
    pub fn local(&self, joint: &str) -> Vec3 {
        self.model().local_transform(joint).unwrap().position
    }

    /// Where the model's node is.
    pub fn place(&self) -> Vec3 {
        self.engine.scene().position(self.hero).unwrap()
    }

    /// Every joint's matrix in the world.
    pub fn pose(&self) -> Vec<Affine3A> {
        let world = self.engine.scene().world(self.hero).unwrap();
        self.model().node_transforms().map(|joint| world * *joint).collect()
    }

    /// The signals since the last call, as `name@frame`.
    pub fn signals(&mut self) -> String {
        let signals = self.engine.events().filter(|event| event.kind() == EventKind::Signal);
        signals
            .map(|event| format!("{}@{}", event.name(), event.frame()))
            .collect::<Vec<_>>()
            .join(" ")
    }
}

#[track_caller]
pub fn assert_near(found: f32, expected: f32) {
    assert!((found - expected).abs() < 1e-4, "{found}, not {expected}");
}

#[track_caller]
pub fn assert_at(found: Vec3, expected: [f32; 3]) {
    assert!(found.abs_diff_eq(expected.into(), 1e-4), "{found}, not {expected:?}");
}
