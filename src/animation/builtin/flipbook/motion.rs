use std::fmt;
use std::sync::Arc;

use super::timing::{Pace, Timing};
use crate::animation::{Animation, Compose, Motion};
use crate::error::{Error, Result};
use crate::graphics::{Cels, NameOrIndex};
use crate::scene::{Handle, Scene, Target};
use crate::time::Time;

/// Shows an object's [`Cels`] one after another, once, and holds the last.
///
/// It is a [`Motion`] whose frames are its cels: actions land on them, `reverse` and `ping_pong`
/// reorder them, and `repeat` and `forever` loop them. A mistake, such as an unknown tag, is an
/// error when an engine takes it.
///
/// ```
/// use kinora::prelude::*;
///
/// let atlas = Image::new(4, 1, vec![255; 16])?;
/// let mut stage = Stage::new();
/// let coin = stage.add(Sprite::grid(atlas, 1, 1, FrameRate::new(10.0)?)?);
/// stage.play(coin.flipbook().action(3, "glint").ping_pong().forever());
///
/// let mut engine = Engine::new(stage)?;
/// engine.seek(0.45)?;
/// assert_eq!(engine.scene().require(coin)?.cel(), 2);
/// # Ok::<(), kinora::Error>(())
/// ```
#[derive(Clone)]
#[must_use = "an animation does nothing until it is played"]
pub struct Flipbook<T> {
    object: Handle<T>,
    choice: Choice,
    pace: Pace,
    blend: Blend,
    bounces: bool,
    /// Laid out by `bind`.
    steps: Option<Arc<Steps>>,
}

#[derive(Clone, Debug)]
enum Choice {
    All,
    Tag(NameOrIndex),
    Cels(Vec<usize>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Blend {
    Off,
    Round,
    Once,
}

/// The cels in the order of showing, of which there is at least one.
struct Steps {
    cels: Vec<usize>,
    timing: Timing,
}

impl<T: Cels> Handle<T> {
    /// Plays every cel, each for its own duration.
    pub fn flipbook(self) -> Flipbook<T> {
        let (choice, pace, blend) = (Choice::All, Pace::Own, Blend::Off);
        Flipbook { object: self, choice, pace, blend, bounces: false, steps: None }
    }
}

impl<T: Cels> Flipbook<T> {
    /// Plays this tag, with its direction and repeats.
    pub fn tag(self, tag: impl Into<NameOrIndex>) -> Self {
        Self { choice: Choice::Tag(tag.into()), ..self }
    }

    /// Plays these cels, in this order.
    pub fn only(self, cels: impl IntoIterator<Item = usize>) -> Self {
        Self { choice: Choice::Cels(cels.into_iter().collect()), ..self }
    }

    /// Incremental timing: a duration for each cel that is played. Time left over from one cel
    /// carries into the next.
    pub fn durations(self, durations: impl IntoIterator<Item = impl Into<Time>>) -> Self {
        Self { pace: Pace::Durations(durations.into_iter().map(Into::into).collect()), ..self }
    }

    /// Dynamic timing: the cels share `total` equally.
    pub fn over(self, total: impl Into<Time>) -> Self {
        Self { pace: Pace::Total(total.into()), ..self }
    }

    /// Dynamic timing at this many cels a second.
    pub fn fps(self, fps: f64) -> Self {
        Self { pace: Pace::Fps(fps), ..self }
    }

    /// Moves evenly from each cel to the next, and from the last to the first, as a loop should.
    /// The object must be [able to blend](Cels::can_blend).
    pub fn blended(self) -> Self {
        Self { blend: Blend::Round, ..self }
    }

    /// Like [`blended`](Self::blended), but the last cel holds.
    pub fn blended_once(self) -> Self {
        Self { blend: Blend::Once, ..self }
    }

    /// [`Compose::ping_pong`], except that a blended flipbook blends towards the cel that really
    /// comes next. Its actions then count through all 2n − 2 cels.
    pub fn ping_pong(self) -> Animation {
        match self.blend {
            Blend::Off => Compose::ping_pong(self),
            _ => Animation::new(Self { blend: Blend::Round, bounces: true, ..self }),
        }
    }

    fn lay_out(&self, object: &T) -> Result<Steps> {
        let count = object.cel_count();
        let mut cels: Vec<usize> = match &self.choice {
            Choice::All => (0..count).collect(),
            Choice::Cels(cels) => cels.clone(),
            Choice::Tag(tag) => {
                let tags = object.tags();
                tags[tag.find("tag", tags.iter().map(|tag| Some(tag.name())))?].cels().collect()
            }
        };
        let highest =
            *cels.iter().max().ok_or_else(|| Error::invalid("the flipbook", "has no cels"))?;
        if highest >= count {
            return Err(Error::out_of_range("a cel of the flipbook", highest as u64, count as u64));
        }
        if self.blend != Blend::Off && !object.can_blend() {
            return Err(Error::Composition {
                composite: "a blended flipbook",
                needs: "cels that can be blended, such as runs of vertices",
            });
        }
        let mut timing = Timing::new(&self.pace, cels.iter().map(|&cel| object.cel_duration(cel)))?;
        if self.bounces {
            let order: Vec<_> = (0..cels.len()).chain((1..cels.len() - 1).rev()).collect();
            let duration = |&step: &usize| timing.start(step + 1) - timing.start(step);
            timing = Timing::incremental(order.iter().map(duration))?;
            cels = order.into_iter().map(|step| cels[step]).collect();
        }
        Ok(Steps { cels, timing })
    }
}

impl<T: Cels> Motion for Flipbook<T> {
    fn duration(&self) -> Time {
        self.steps.as_ref().map_or(Time::ZERO, |steps| steps.timing.start(steps.cels.len()))
    }

    fn apply(&self, time: Time, scene: &mut Scene) {
        let Some(Steps { cels, timing }) = self.steps.as_deref() else { return };
        let step = timing.step_at(time);
        let next = match self.blend {
            Blend::Off => None,
            Blend::Once => cels.get(step + 1),
            Blend::Round => cels.get((step + 1) % cels.len()),
        };
        let towards = next.map(|&next| {
            let start = timing.start(step);
            (next, (time - start).fraction_of(timing.start(step + 1) - start))
        });
        if let Some(object) = scene.get_mut(self.object) {
            object.show_cel(cels[step], towards);
        }
    }

    fn bind(&mut self, scene: &Scene) -> Result<()> {
        self.steps = Some(self.lay_out(scene.require(self.object)?)?.into());
        Ok(())
    }

    fn target(&self) -> Option<Target> {
        Some(Target::new(self.object, "cel"))
    }

    fn cels(&self) -> Option<Vec<Time>> {
        let steps = self.steps.as_ref()?;
        Some((0..steps.cels.len()).map(|step| steps.timing.start(step)).collect())
    }
}

impl<T> fmt::Debug for Flipbook<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { object, choice, pace, blend, .. } = self;
        f.debug_tuple("Flipbook").field(object).field(choice).field(pace).field(blend).finish()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scene::{Canvas, GraphicObject};

    /// Three cels that remember what they were told.
    #[derive(Clone, Default)]
    struct Dial(usize, Option<(usize, f32)>);

    impl GraphicObject for Dial {
        fn draw(&self, _: &mut Canvas) {}
    }

    impl Cels for Dial {
        fn cel_count(&self) -> usize {
            3
        }

        fn show_cel(&mut self, cel: usize, towards: Option<(usize, f32)>) {
            *self = Self(cel, towards);
        }

        fn can_blend(&self) -> bool {
            true
        }
    }

    fn at(
        millis: i64,
        set_up: fn(Flipbook<Dial>) -> Flipbook<Dial>,
    ) -> Result<(usize, Option<(usize, f32)>)> {
        let mut scene = Scene::new();
        let dial = scene.add(Dial::default());
        let mut flipbook = set_up(dial.flipbook());
        flipbook.bind(&scene)?;
        flipbook.apply(Time::millis(millis), &mut scene);
        scene.require(dial).map(|dial| (dial.0, dial.1))
    }

    #[test]
    fn blending_goes_towards_the_next_cel_and_round_unless_once() {
        assert_eq!(at(125, |book| book).unwrap(), (1, None));
        assert_eq!(at(125, Flipbook::blended_once).unwrap(), (1, Some((2, 0.25))));
        assert_eq!(at(250, Flipbook::blended).unwrap(), (2, Some((0, 0.5))));
        assert_eq!(at(250, Flipbook::blended_once).unwrap(), (2, None));
    }

    #[test]
    fn mistakes_are_errors_when_it_is_bound() {
        assert!(at(0, |book| book.only([])).is_err());
        assert!(matches!(at(0, |book| book.only([3])), Err(Error::OutOfRange { .. })));
        assert!(matches!(at(0, |book| book.tag("walk")), Err(Error::UnknownName { .. })));
        assert!(at(0, |book| book.durations([0.1, 0.2])).is_err());
    }
}
