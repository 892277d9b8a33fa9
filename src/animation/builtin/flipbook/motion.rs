use std::fmt;
use std::sync::Arc;

use super::timing::{Pace, Timing};
use crate::animation::{Animation, Compose, MachineState, Motion, marker};
use crate::error::{Error, Result};
use crate::event::Signal;
use crate::graphics::reel::Reel;
use crate::graphics::{Cels, NameOrIndex};
use crate::math::IndirectSort;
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
    pub(super) object: Handle<T>,
    choice: Choice,
    pace: Pace,
    blend: Blend,
    bounces: bool,
    looping: bool,
    /// Signals, each on one of the cels that are played.
    signals: Vec<(usize, Signal)>,
    done: Option<Signal>,
    /// Laid out by `bind`.
    steps: Option<Arc<Steps>>,
}

// Programs may rely on these, which a trait object among its fields would take away.
impl<T> std::panic::UnwindSafe for Flipbook<T> {}
impl<T> std::panic::RefUnwindSafe for Flipbook<T> {}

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
    tag: Option<usize>,
    /// In order of time.
    markers: Vec<(Time, Signal)>,
}

impl<T: Cels> Handle<T> {
    /// Plays every cel, each for its own duration.
    pub fn flipbook(self) -> Flipbook<T> {
        let (choice, pace, blend) = (Choice::All, Pace::Own, Blend::Off);
        Flipbook {
            object: self,
            choice,
            pace,
            blend,
            bounces: false,
            looping: false,
            signals: Vec::new(),
            done: None,
            steps: None,
        }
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

    /// Sends a signal on the nth cel that it plays, on every pass. Unlike [`Compose::action`], this
    /// leaves it a flipbook, which can be started live.
    pub fn on_cel(mut self, nth: usize, signal: impl Into<Signal>) -> Self {
        self.signals.push((nth, signal.into()));
        self
    }

    /// Makes it loop when it is started, queued or held by a state. On a stage, use
    /// [`Compose::forever`] or [`Compose::repeat`].
    pub fn looping(self) -> Self {
        Self { looping: true, ..self }
    }

    /// Sends `signal` when it has played to its end, live or as a state. One that is cut short sends
    /// nothing.
    pub fn when_done(self, signal: impl Into<Signal>) -> Self {
        Self { done: Some(signal.into()), ..self }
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
        let (count, mut tag) = (object.cel_count(), None);
        let mut cels: Vec<usize> = match &self.choice {
            Choice::All => (0..count).collect(),
            Choice::Cels(cels) => cels.clone(),
            Choice::Tag(name) => {
                let index = name.find("tag", object.tags().iter().map(|tag| Some(tag.name())))?;
                object.tags()[*tag.insert(index)].cels().collect()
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
        let markers = self.signals.iter().map(|(nth, signal)| match *nth < cels.len() {
            true => Ok((timing.start(*nth), signal.clone())),
            false => {
                let what = format!("the cel of the signal {signal:?}");
                Err(Error::out_of_range(what, *nth as u64, cels.len() as u64))
            }
        });
        let mut markers = markers.collect::<Result<Vec<_>>>()?;
        markers.indirect_sort_by_key(|marker| marker.0);
        Ok(Steps { cels, timing, tag, markers })
    }

    /// It as a live sprite plays it.
    pub(super) fn reel(&self, object: &T) -> Result<Reel> {
        let Steps { cels, timing, tag, markers } = self.lay_out(object)?;
        Ok(Reel {
            duration: timing.start(cels.len()),
            cels: (0..).zip(cels).map(|(step, cel)| (cel, timing.start(step))).collect(),
            tag,
            looping: self.looping,
            markers: markers.into(),
            done: self.done.clone(),
        })
    }
}

impl<T: Cels> From<Flipbook<T>> for MachineState {
    fn from(flipbook: Flipbook<T>) -> Self {
        match flipbook.done.clone() {
            _ if flipbook.looping => flipbook.forever(),
            Some(done) => flipbook.then(marker(done)),
            None => Animation::new(flipbook),
        }
        .into()
    }
}

impl<T: Cels> Motion for Flipbook<T> {
    fn duration(&self) -> Time {
        self.steps.as_ref().map_or(Time::ZERO, |steps| steps.timing.start(steps.cels.len()))
    }

    fn apply(&self, time: Time, scene: &mut Scene) {
        let Some(Steps { cels, timing, .. }) = self.steps.as_deref() else { return };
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

    fn overwrites_target(&self) -> bool {
        true
    }

    fn captures(&self) -> bool {
        false
    }

    fn markers(&self) -> Vec<(Time, Signal)> {
        self.steps.as_ref().map(|steps| steps.markers.clone()).unwrap_or_default()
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
