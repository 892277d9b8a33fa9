//! A tween that is shown as a ramp gives the very numbers that its own `apply` does.

use kinora::animation::{Blend, Tween};
use kinora::math::Interpolate;

use crate::*;

/// A motion that passes every call on, but does not say that it is a ramp.
#[derive(Clone)]
struct Called<M>(M);

impl<M: Motion> Motion for Called<M> {
    fn duration(&self) -> Time {
        self.0.duration()
    }

    fn apply(&self, time: Time, scene: &mut Scene) {
        self.0.apply(time, scene);
    }

    fn apply_before(&self, scene: &mut Scene) {
        self.0.apply_before(scene);
    }

    fn add_change(&self, time: Time, sign: f32, scene: &mut Scene) {
        self.0.add_change(time, sign, scene);
    }

    fn bind(&mut self, scene: &Scene) -> kinora::Result<()> {
        Motion::bind(&mut self.0, scene)
    }

    fn begin(&mut self, scene: &Scene) {
        Motion::begin(&mut self.0, scene);
    }

    fn target(&self) -> Option<Target> {
        self.0.target()
    }

    fn blend(&self) -> Blend {
        self.0.blend()
    }

    fn overwrites_target(&self) -> bool {
        self.0.overwrites_target()
    }
}

/// An object that keeps its place in the world, and so is told of each move.
#[derive(Clone)]
struct Watchful(Vec3);

impl GraphicObject for Watchful {
    fn draw(&self, _: &mut Canvas) {}

    fn refresh(&mut self, world: &Affine3A) {
        self.0 = world.transform_point3(Vec3::ONE);
    }
}

struct Maker {
    random: Random,
    has_ramps: bool,
}

impl Maker {
    fn finish<T: Interpolate>(&mut self, tween: Tween<T>, style: usize) -> Animation {
        let ease = [Ease::Linear, Ease::CubicInOut, Ease::BackOut, Ease::ElasticIn, Ease::Steps(3)];
        let tween = tween.over(self.random.between(0.0..0.5)).ease(ease[style % ease.len()]);
        if self.has_ramps { Animation::new(tween) } else { Animation::new(Called(tween)) }
    }

    fn tween(&mut self, node: NodeId, style: usize) -> Animation {
        let [x, y, z] = [(); 3].map(|()| self.random.between(-3.0..3.0));
        match style % 9 {
            0 => self.finish(node.x().to(x), style),
            1 => self.finish(node.z().between(x, y), style),
            2 => self.finish(node.x().by(x), style),
            3 => self.finish(node.position().to(vec3(x, y, z)), style),
            4 => self.finish(node.scale().to(vec3(x, y, z)), style),
            5 => self.finish(node.scale_y().by(y), style),
            6 => self.finish(node.opacity().to(x.abs() / 3.0), style),
            7 => self.finish(node.rotation().to(Quat::from_scaled_axis(vec3(x, y, z))), style),
            _ => self.finish(node.rotation().to(Quat::from_rotation_y(x) * 2.0), style),
        }
    }

    /// Neighbours mostly share a style, so that there are runs of one kind and breaks between them.
    fn stage(&mut self, is_live: bool) -> Engine {
        let (mut stage, mut style) = (Stage::new(), 0);
        for _ in 0..140 {
            let node = match self.random.below(30) {
                0 => stage.add(Watchful(Vec3::ZERO)).id(),
                _ => stage.add(Composite).id(),
            };
            style = if self.random.below(12) == 0 { self.random.below(45) } else { style };
            let legs = sequence([(); 2].map(|()| self.tween(node, style)));
            stage.play(match self.random.below(10) {
                0 => legs.then(wait(0.1)).forever(),
                1 => legs.ping_pong().repeat(2),
                2 => legs.lasting(0.2),
                3 => legs.with(self.tween(node, 2).delay(0.1)),
                4 => legs.repeat(2).delay(0.1),
                5 => legs.speed(0.5),
                6 if is_live => legs.with(node.remove().delay(0.2)).then(edit(|scene| {
                    scene.add(Composite);
                })),
                _ => legs,
            });
        }
        Engine::new(stage).unwrap()
    }
}

#[test]
fn ramps_give_what_apply_gives_however_the_playhead_moves() {
    for seed in 0..12 {
        let [mut ramped, mut called] = [true, false]
            .map(|has_ramps| Maker { random: Random::new(seed), has_ramps }.stage(seed % 2 == 0));
        let mut random = Random::new(seed);
        for turn in 0..60 {
            let (way, time) = (random.below(5), random.between(0.0..1.5));
            let [ramped, called] = [&mut ramped, &mut called].map(|engine| {
                match way {
                    0 => engine.seek(time),
                    1 => engine.step_back(),
                    _ => engine.play_to(engine.time() + Time::from(time / 20.0)),
                }
                .unwrap();
                let scene = engine.scene();
                let noted = |node| Some(scene.get(scene.downcast::<Watchful>(node)?)?.0);
                let look = |node| (scene.transform(node), scene.opacity(node), noted(node));
                scene.nodes().map(look).collect::<Vec<_>>()
            });
            assert_eq!(ramped, called, "seed {seed}, turn {turn}");
        }
    }
}

#[test]
fn only_a_number_of_every_node_with_a_plain_ease_and_tame_ends_is_a_ramp() {
    let dot = Stage::new().add(Circle::new(1.0));
    assert!(dot.x().to(1.0).ease(Ease::SineIn).ramp().is_some());
    assert!(dot.x().to(1.0).ease(Ease::Steps(2)).ramp().is_none());
    assert!(dot.x().to(3e38).ramp().is_none());
    assert!(dot.radius().to(2.0).ramp().is_none());
}
