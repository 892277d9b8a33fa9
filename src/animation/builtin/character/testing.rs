//! A model whose clips are easy to work out by hand.

use glam::{Quat, Vec3};

use crate::animation::Motion;
use crate::graphics::{Channel, Clip, Model, ModelBuilder};
use crate::math::Transform;
use crate::scene::{Handle, Scene};

/// `hips` with the child `arm`, whose child is `hand`.
///
/// | clip | seconds | what it does |
/// | --- | --- | --- |
/// | `low`, `high` | 1 | holds the y of `arm` at 2, and at 10 |
/// | `lift` | 1 | the y of `arm` from 1 to 5; `top` at 1 s |
/// | `breathe` | 3 | the y of `arm` from 0 to 3; `breath` at 1.5 s |
/// | `walk` | 1 | the z of `hips` from 0 to 1; `step` at 0 and 0.5 s |
/// | `climb` | 1 | `hips` from 0 to (0, 2, 1) |
/// | `turn` | 1 | `hips` turn 90° to the left |
pub fn puppet() -> (Scene, Handle<Model>) {
    let mut builder = ModelBuilder::new();
    let hips = builder.node("hips", None, Transform::IDENTITY);
    let arm = builder.node("arm", Some(hips), Transform::IDENTITY);
    builder.node("hand", Some(arm), Transform { position: Vec3::X, ..Transform::IDENTITY });
    let heights = [
        ("low", 1., 2., 2.),
        ("high", 1., 10., 10.),
        ("lift", 1., 1., 5.),
        ("breathe", 3., 0., 3.),
    ];
    for (name, seconds, from, to) in heights {
        let keys = Channel::linear([(0.0, Vec3::Y * from), (seconds, Vec3::Y * to)]);
        builder.clip(Clip::new(name).position(arm, keys));
    }
    for (name, to) in [("walk", Vec3::Z), ("climb", Vec3::new(0.0, 2.0, 1.0))] {
        builder
            .clip(Clip::new(name).position(hips, Channel::linear([(0.0, Vec3::ZERO), (1.0, to)])));
    }
    let left = Quat::from_rotation_y(std::f32::consts::FRAC_PI_2);
    builder.clip(
        Clip::new("turn").rotation(hips, Channel::linear([(0.0, Quat::IDENTITY), (1.0, left)])),
    );
    let markers = [
        ("lift", 1.0, "top"),
        ("breathe", 1.5, "breath"),
        ("walk", 0.0, "step"),
        ("walk", 0.5, "step"),
    ];
    let mark = |model: Model, (clip, time, name)| model.with_marker(clip, time, name).unwrap();
    let mut scene = Scene::new();
    let hero = scene.add(markers.into_iter().fold(builder.build().unwrap(), mark));
    (scene, hero)
}

/// The y of `arm`.
pub fn arm(scene: &Scene, hero: Handle<Model>) -> f32 {
    scene.get(hero).unwrap().local_transform("arm").unwrap().position.y
}

/// Binds and begins `motion`, and shows it at this many seconds.
pub fn show<M: Motion>(mut motion: M, seconds: f64, scene: &mut Scene) -> M {
    motion.bind(scene).unwrap();
    motion.begin(scene);
    motion.apply(seconds.into(), scene);
    motion
}
