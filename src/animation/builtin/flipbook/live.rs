//! A sprite that is told what to play as it goes.

use super::super::character::change;
use super::Flipbook;
use crate::animation::{Animation, AnimationObject, Frame, FrameState, Moment, ScoreBuilder};
use crate::error::{Result, ensure_finite, ensure_size};
use crate::event::Signal;
use crate::graphics::Sprite;
use crate::graphics::reel::{Projector, Reel};
use crate::scene::{Handle, Property, Scene};
use crate::time::{Length, Time};

/// What the handle of a sprite offers for live play, as that of a model does.
pub trait LiveSprite {
    /// The endless stepper that moves on the flipbooks which are [started](Flipbook::start) on this
    /// sprite, and sends their signals. Play it once.
    ///
    /// A scripted flipbook takes over for as long as it plays.
    fn live(self) -> Animation;

    /// How fast the live flipbook plays. Below zero, it plays backward from where it is. Each
    /// flipbook starts at 1.
    fn rate(self) -> Property<f32>;

    /// How fast time passes for its live flipbooks: 0 is a hit stop. It stays through changes of
    /// flipbook, and cannot be negative.
    fn time_scale(self) -> Property<f32>;
}

// As methods of its own, these would make the paths `Handle::live` and `Handle::rate` ambiguous.
impl LiveSprite for Handle<Sprite> {
    fn live(self) -> Animation {
        Animation::new(Live { sprite: self, signals: Vec::new() })
    }

    fn rate(self) -> Property<f32> {
        property(
            self,
            "cel.rate",
            |own| own.rate,
            |own, rate| ensure_finite("a flipbook's rate", &[rate]).map(|()| own.rate = rate),
        )
    }

    fn time_scale(self) -> Property<f32> {
        property(
            self,
            "time scale",
            |own| own.time_scale,
            |own, scale| {
                ensure_size("a sprite's time scale", scale).map(|()| own.time_scale = scale)
            },
        )
    }
}

fn property(
    sprite: Handle<Sprite>,
    name: &'static str,
    get: fn(&Projector) -> f32,
    set: fn(&mut Projector, f32) -> Result<()>,
) -> Property<f32> {
    let get = move |scene: &Scene| Some(scene.get(sprite)?.projector().map_or(1.0, get));
    Property::new(sprite, name, get, move |scene, value| {
        change(sprite, scene, |own| own.project(|projector| set(projector, value)));
    })
}

/// For use in an edit or a stepper, on a sprite whose [`live`](LiveSprite::live) stepper is playing.
/// A mistake is recorded in the scene, and comes back from the engine.
impl Flipbook<Sprite> {
    /// Starts it now, to play once and hold its last cel, and forgets what was queued.
    pub fn start(self, scene: &mut Scene) {
        self.give(scene, |projector, reel| projector.start(reel, false));
    }

    /// Starts it now, to loop. If it is looping already it goes on from where it is, so this can be
    /// called on every frame.
    pub fn start_looping(self, scene: &mut Scene) {
        self.looping().start(scene);
    }

    /// Like [`start`](Self::start), but even a loop goes back to its beginning.
    pub fn restart(self, scene: &mut Scene) {
        self.give(scene, |projector, reel| projector.start(reel, true));
    }

    /// Starts it when the flipbook that is playing, and any queued before it, have played. A loop
    /// gives way at the end of a pass.
    pub fn queue(self, scene: &mut Scene) {
        self.give(scene, Projector::queue);
    }

    fn give(&self, scene: &mut Scene, obey: impl FnOnce(&mut Projector, Reel)) {
        change(self.object, scene, |sprite| {
            self.reel(sprite).map(|reel| sprite.project(|projector| obey(projector, reel)))
        });
    }
}

#[derive(Clone)]
struct Live {
    sprite: Handle<Sprite>,
    /// Empty between frames.
    signals: Vec<Signal>,
}

impl AnimationObject for Live {
    fn next_frame(&mut self, frame: &mut Frame<'_>) -> FrameState {
        let step = if frame.number() == 0 { Time::ZERO } else { frame.step() };
        let sprite = frame.scene().get_mut(self.sprite);
        if let Some(Err(error)) = sprite.map(|sprite| sprite.advance(step, &mut self.signals)) {
            frame.scene().fail(error);
        }
        self.signals.drain(..).for_each(|signal| frame.emit(signal));
        FrameState::Next
    }

    fn between_frames(&self, frame: &mut Frame<'_>, since: Time) {
        if let Some(sprite) = frame.scene().get_mut(self.sprite) {
            // Any mistake comes to light on the next whole frame.
            _ = sprite.advance(since, &mut Vec::new());
        }
    }

    fn describe(&self, score: &mut ScoreBuilder<'_>) -> Result<Moment> {
        score.object_on(self.clone(), [self.sprite.id()])
    }

    fn length(&self) -> Length {
        Length::Endless
    }

    fn bind(&mut self, scene: &Scene) -> Result<()> {
        scene.require(self.sprite).map(drop)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::animation::Motion;
    use crate::draw::Image;
    use crate::graphics::Tag;
    use crate::time::FrameRate;

    /// Cels of 100 ms: `walk` is 0 to 3, and `hit` is 4 and 5.
    fn hero() -> (Scene, Handle<Sprite>) {
        let atlas = Image::new(6, 1, vec![255; 24]).unwrap();
        let sprite = Sprite::grid(atlas, 1, 1, FrameRate::new(10.0).unwrap()).unwrap();
        let mut scene = Scene::new();
        let hero =
            scene.add(sprite.with_tags([Tag::new("walk", 0..4), Tag::new("hit", 4..6)]).unwrap());
        (scene, hero)
    }

    /// Plays on for this many milliseconds, and gives the cel and the signals.
    fn play(hero: Handle<Sprite>, scene: &mut Scene, millis: i64) -> String {
        let (sprite, mut signals) = (scene.get_mut(hero).unwrap(), Vec::new());
        sprite.advance(Time::millis(millis), &mut signals).unwrap();
        format!("{} {signals:?}", sprite.cel()).replace('"', "")
    }

    #[test]
    fn a_loop_goes_on_when_it_is_asked_for_again_and_sends_its_signals() {
        let (mut scene, hero) = hero();
        let walk = hero.flipbook().tag("walk").on_cel(0, "left").on_cel(2, "right");
        let shown = [0, 250, 250, 800].map(|millis| {
            walk.clone().start_looping(&mut scene);
            play(hero, &mut scene, millis)
        });
        assert_eq!(shown, ["0 [left]", "2 [right]", "1 [left]", "1 [right, left, right, left]"]);
        hero.rate().write(&mut scene, -1.0);
        assert_eq!(play(hero, &mut scene, 150), "3 [left]");
        walk.looping().restart(&mut scene);
        assert_eq!(play(hero, &mut scene, 50), "0 [left]");
    }

    #[test]
    fn one_shots_say_when_they_are_done_and_hand_over_to_the_queue() {
        let (mut scene, hero) = hero();
        hero.time_scale().write(&mut scene, 0.5);
        hero.flipbook().tag("hit").when_done("done").start(&mut scene);
        hero.flipbook().tag("walk").queue(&mut scene);
        assert_eq!(scene.get(hero).unwrap().cel(), 4);
        assert_eq!(
            [300, 300, 5000].map(|ms| play(hero, &mut scene, ms)),
            ["5 []", "1 [done]", "3 []"]
        );
        let playing = scene.get(hero).unwrap().playing().unwrap();
        assert_eq!((playing.tag, playing.is_finished), (Some(0), true));
    }

    #[test]
    fn a_scripted_flipbook_takes_over_while_it_plays() {
        let (mut scene, hero) = hero();
        hero.flipbook().tag("walk").start_looping(&mut scene);
        let mut hit = hero.flipbook().tag("hit");
        Motion::bind(&mut hit, &scene).unwrap();
        hit.apply(Time::millis(150), &mut scene);
        assert_eq!([100, 100].map(|millis| play(hero, &mut scene, millis)), ["5 []", "1 []"]);
    }

    #[test]
    fn mistakes_are_errors() {
        let (mut scene, hero) = hero();
        hero.flipbook().tag("jog").start(&mut scene);
        assert!(scene.take_error().unwrap_err().to_string().ends_with("choose from walk, hit"));
        hero.flipbook().on_cel(6, "late").start(&mut scene);
        assert!(scene.take_error().is_err());
        hero.flipbook().on_cel(0, "step").start_looping(&mut scene);
        hero.rate().write(&mut scene, 1e12);
        assert!(scene.get_mut(hero).unwrap().advance(Time::millis(30), &mut Vec::new()).is_err());
    }
}
