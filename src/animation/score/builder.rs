//! What an animation describes itself to.

use std::any::type_name;
use std::fmt;
use std::sync::Arc;

use super::leaf::{BoundMotion, BoundSeekable};
use super::{
    Action, AnyMotion, AnyStepper, Edit, Item, Kind, Live, Marker, Moment, Part, StepperItem,
};
use crate::animation::animation::AnyAnimation;
use crate::animation::{AnimationObject, Blend, Frame, Motion};
use crate::error::{Error, Result};
use crate::event::{Cue, EventKind, Signal};
use crate::scene::{NodeId, Scene};
use crate::time::{Length, Time};

/// Takes down what an animation is made of, in [`AnimationObject::describe`].
///
/// The built-in composites use nothing else, so one of your own is ordered, sought and charged as
/// they are. This is all there is to a sequence:
///
/// ```
/// use kinora::animation::{Moment, ScoreBuilder};
/// use kinora::prelude::*;
///
/// #[derive(Clone)]
/// struct InTurn(Vec<Animation>);
///
/// impl AnimationObject for InTurn {
///     fn describe(&self, score: &mut ScoreBuilder) -> kinora::Result<Moment> {
///         let mut end = score.start();
///         for child in &self.0 {
///             end = score.play(end, score.part(child)?);
///         }
///         Ok(end)
///     }
/// }
///
/// let mut stage = Stage::new();
/// stage.play(InTurn(vec![wait(1.0), chapter("two"), wait(2.0)]));
/// assert_eq!(Engine::new(stage)?.chapters()[1].time(), Time::seconds(1.0));
/// # Ok::<(), kinora::Error>(())
/// ```
pub struct ScoreBuilder<'a> {
    scene: &'a Scene,
    whole: Part,
    /// Its frames are those of a part that it has placed.
    has_content: bool,
    /// Those that still look for the animation on whose frames they land.
    actions: Vec<(u64, Action)>,
}

impl Part {
    /// Binds a copy of `animation`, and takes down its description.
    pub(crate) fn bind(animation: &dyn AnyAnimation, scene: &Scene) -> Result<Self> {
        ScoreBuilder::describe(animation, scene, Vec::new())
    }
}

impl<'a> ScoreBuilder<'a> {
    fn describe(
        animation: &dyn AnyAnimation,
        scene: &'a Scene,
        actions: Vec<(u64, Action)>,
    ) -> Result<Part> {
        let mut score = Self { scene, whole: Part::default(), has_content: false, actions };
        let end = animation.bind_and_describe(&mut score)?;
        score.checked(end)?;
        let Self { mut whole, has_content, actions, .. } = score;
        whole.is_stepper &= end == whole.end;
        whole.end_cels = whole.end_cels.filter(|_| end == whole.end);
        (whole.end, whole.is_content) = (end, false);
        if whole.is_seekable() {
            // Nothing outlasts the animation that it is a part of.
            let last = whole.items.iter().map(|item| item.offset + item.length).max();
            whole.end.offset = end.offset.max(last.unwrap_or_default());
        }
        if !has_content {
            whole.frames.count =
                whole.length().finite().map(|length| scene.frame_rate().frames_in(length) + 1);
        }
        actions
            .into_iter()
            .try_for_each(|(frame, action)| add_action(&mut whole, frame, action, scene))?;
        Ok(whole)
    }

    fn checked(&self, moment: Moment) -> Result<Moment> {
        let is_own = |anchor: u32| anchor as usize <= self.whole.anchors.len();
        match is_own(moment.anchor) && self.whole.items.iter().all(|item| is_own(item.anchor)) {
            true => Ok(moment),
            false => {
                Err(Error::invalid("a moment", "belongs to the description of another animation"))
            }
        }
    }

    /// The scene in which the animation has been bound.
    pub fn scene(&self) -> &'a Scene {
        self.scene
    }

    /// The start of the animation that is being described.
    pub fn start(&self) -> Moment {
        Moment::default()
    }

    /// Binds a copy of a child, which then describes itself.
    ///
    /// # Errors
    ///
    /// If the child's `bind` or `describe` fails.
    pub fn part(&self, child: &impl AnimationObject) -> Result<Part> {
        Part::bind(child, self.scene)
    }

    /// Like [`part`](Self::part), for a composite's only child, whose frames or cels are the
    /// composite's own: actions on the composite land on them.
    ///
    /// # Errors
    ///
    /// As for [`part`](Self::part), or if an action is on a frame that the child does not have.
    pub fn content(&mut self, child: &impl AnimationObject) -> Result<Part> {
        let part = Self::describe(child, self.scene, std::mem::take(&mut self.actions))?;
        Ok(Part { is_content: true, ..part })
    }

    /// Plays a part from `start`, and returns its end.
    pub fn play(&mut self, start: Moment, mut part: Part) -> Moment {
        self.whole.report_label();
        self.whole.is_stepper = false;
        if part.is_content {
            self.has_content = true;
            self.whole.end = self.whole.merge_content(start, part);
            return self.whole.end;
        }
        if part.is_stepper {
            part.label.get_or_insert_default();
        }
        part.items.iter_mut().filter_map(Item::stepper_mut).for_each(|own| own.is_subject = false);
        self.whole.merge(start, part)
    }

    /// Makes the animation that is being described the same as `part`, and returns its end.
    pub fn adopt(&mut self, part: Part) -> Moment {
        if !self.whole.items.is_empty() {
            return self.play(self.start(), Part { is_content: true, ..part });
        }
        (self.whole, self.has_content) = (part, true);
        self.whole.end
    }

    /// Like [`adopt`](Self::adopt), for a part that has been bound before, unless actions have
    /// come since that must land inside it.
    pub(crate) fn adopt_again(&mut self, part: &Part) -> Option<Moment> {
        self.actions.is_empty().then(|| self.adopt(part.clone()))
    }

    /// The moment at which all of these have come.
    pub fn latest(&mut self, moments: impl IntoIterator<Item = Moment>) -> Moment {
        self.whole.latest(moments)
    }

    /// The moment `duration` before another, and how far back that is. It is less where it would
    /// reach into something of unknown length, or before the start.
    pub fn before(&self, mut moment: Moment, duration: Time) -> (Moment, Time) {
        let mut left = duration.max(Time::ZERO);
        while left > moment.offset {
            left -= moment.offset;
            match self.whole.anchor(moment.anchor).and_then(|anchor| anchor.basis) {
                Some(basis) => moment = basis,
                None => return (Moment::at(moment.anchor), duration - left),
            }
        }
        let offset = if moment.offset == Time::MAX { Time::MAX } else { moment.offset - left };
        (Moment::at(moment.anchor).after(offset), duration)
    }

    /// Sends a signal at `at`, and returns the moment that follows it.
    pub fn signal(&mut self, at: Moment, signal: impl Into<Signal>) -> Moment {
        self.cue(at, Cue::new(EventKind::Signal, signal.into()))
    }

    /// Starts a chapter at `at`, and returns the moment that follows it.
    pub fn chapter(&mut self, at: Moment, name: impl Into<Signal>) -> Moment {
        self.cue(at, Cue::new(EventKind::Chapter, name.into()))
    }

    /// Reports that a further pass starts at `at`.
    pub fn looped(&mut self, at: Moment) {
        self.cue(at, Cue::bare(EventKind::Looped));
    }

    fn cue(&mut self, at: Moment, cue: Cue) -> Moment {
        self.whole.add(at, Kind::Cue(Marker::new(cue)));
        at.after(Time::ZERO)
    }

    /// Runs an edit on the first frame that reaches `at`, and returns the moment that follows it.
    pub fn edit(
        &mut self,
        at: Moment,
        edit: impl Fn(&mut Frame<'_>) + Send + Sync + 'static,
    ) -> Moment {
        add_edit(&mut self.whole, at, Arc::new(edit))
    }

    /// Waits for a key from `at`, and returns the moment at which one comes.
    pub fn wait_for_key(&mut self, at: Moment) -> Moment {
        if self.scene.skips_waits {
            let length = self.scene.wait_length;
            return length.map_or(at, |length| self.signal(at, crate::event::WAIT).after(length));
        }
        let end = self.whole.add_anchor(at, Length::Unknown);
        self.whole.add(at, Kind::Live(Box::new(Live::Key { end: end.anchor })));
        end
    }

    /// Sends a signal on one of the animation's own frames or cels. Call it before
    /// [`content`](Self::content).
    pub fn signal_on_frame(&mut self, frame: u64, signal: impl Into<Signal>) {
        self.actions.push((frame, Action::Signal(signal.into())));
    }

    /// Like [`signal_on_frame`](Self::signal_on_frame), for an edit.
    pub fn edit_on_frame(
        &mut self,
        frame: u64,
        edit: impl Fn(&mut Frame<'_>) + Send + Sync + 'static,
    ) {
        self.actions.push((frame, Action::Edit(Arc::new(edit))));
    }

    /// Says that the animation is this one bound motion, and returns its end.
    ///
    /// # Errors
    ///
    /// If its duration is negative, its cels or markers lie outside it, or it is relative and has
    /// no target.
    pub fn motion<M: Motion>(&mut self, motion: M) -> Result<Moment> {
        let length = checked_length(type_name::<M>(), motion.duration())?;
        let (cels, markers) = (motion.cels(), motion.markers());
        self.any_motion(type_name::<M>(), length, cels, markers, Box::new(BoundMotion(motion)))
    }

    /// The part of `motion` that need not be compiled again for each type.
    fn any_motion(
        &mut self,
        name: &str,
        length: Time,
        cels: Option<Vec<Time>>,
        markers: Vec<(Time, Signal)>,
        motion: Box<dyn AnyMotion>,
    ) -> Result<Moment> {
        let facts = motion.facts();
        let node = facts.node();
        if facts.blend == Blend::Relative && node.is_none() {
            return Err(Error::invalid(name, "is relative, and so must have a target"));
        }
        let mut part = self.seekable(length, motion);
        if let Some(cels) = cels {
            let last = cels.last().copied().unwrap_or(Time::MAX);
            if cels.first() != Some(&Time::ZERO) || !cels.is_sorted() || last > length {
                return Err(Error::invalid(
                    "a flipbook's cels",
                    "must start at 0 and rise within its length",
                ));
            }
            part.end_cels = Some([cels.get(1).copied().unwrap_or(length), length - last]);
            (part.frames.count, part.frames.cels) = (Some(cels.len() as u64), Some(cels.into()));
        }
        for (time, signal) in markers {
            let marker = Marker { cue: Cue::new(EventKind::Signal, signal), node };
            part.add_marker(part.check_time(time)?, Time::ZERO, Arc::new(marker));
        }
        Ok(self.adopt(part))
    }

    /// Says that the animation is this one bound object, whose `next_frame` the engine calls, and
    /// returns its end.
    ///
    /// # Errors
    ///
    /// If its length is negative, or it is seekable and does not know its length.
    pub fn object<T: AnimationObject>(&mut self, object: T) -> Result<Moment> {
        self.object_on(object, [])
    }

    /// Like [`object`](Self::object), for a stepper that acts on these nodes alone. If it is
    /// endless, it then ends once they are all gone.
    ///
    /// # Errors
    ///
    /// As for [`object`](Self::object).
    pub fn object_on<T: AnimationObject>(
        &mut self,
        object: T,
        nodes: impl IntoIterator<Item = NodeId>,
    ) -> Result<Moment> {
        let (length, rate) = (object.length(), self.scene.frame_rate());
        let finite =
            length.finite().map(|own| checked_length(type_name::<T>(), own)).transpose()?;
        let part = match object.frame_count() {
            _ if object.is_seekable() && length == Length::Unknown => {
                return Err(Error::invalid("a seekable object", "must know its length"));
            }
            _ if object.is_seekable() => {
                self.seekable(finite.unwrap_or(Time::MAX), Box::new(BoundSeekable(object)))
            }
            count => {
                let mut part = Part::default();
                part.frames.count = count.or(finite.map(|length| rate.frames_in(length) + 1));
                let stepper = StepperItem {
                    index: 0,
                    end: 0,
                    length: count.map_or(length, |count| rate.time_of(count).into()),
                    is_counted: count.is_some(),
                    is_reversible: object.is_reversible(),
                    is_backward: false,
                    is_further_pass: false,
                    is_subject: true,
                    actions: Vec::new(),
                    nodes: nodes.into_iter().collect(),
                };
                if count != Some(0) {
                    part.steppers.push(<dyn AnyStepper>::of(object));
                    part.end = part.add_stepper(self.start(), stepper);
                    (part.subjects, part.is_stepper) = (Some(Vec::new()), true);
                }
                part
            }
        };
        Ok(self.adopt(part))
    }

    fn seekable(&self, length: Time, motion: Box<dyn AnyMotion>) -> Part {
        let mut part = Part { end: self.start().after(length), ..Part::default() };
        part.add_motion(length, motion);
        part.frames.count =
            part.length().finite().map(|length| self.scene.frame_rate().frames_in(length) + 1);
        part.subjects = Some(vec![part.whole_subject()]);
        part
    }
}

impl fmt::Debug for ScoreBuilder<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ScoreBuilder").finish_non_exhaustive()
    }
}

fn checked_length(name: &str, length: Time) -> Result<Time> {
    match length < Time::ZERO {
        true => length.checked(&format!("the length of {name}")),
        false => Ok(length),
    }
}

fn add_edit(part: &mut Part, at: Moment, edit: Edit) -> Moment {
    let end = part.add_anchor(at, Time::ZERO.into());
    part.add(at, Kind::Live(Box::new(Live::Edit { edit, end: end.anchor })));
    end
}

fn add_action(part: &mut Part, frame: u64, action: Action, scene: &Scene) -> Result<()> {
    if let Some(count) = part.frames.count.filter(|&count| frame >= count) {
        return Err(Error::out_of_range("the frame of an action", frame, count));
    }
    let is_stepper = part.is_stepper;
    if let Some(stepper) = part.items.iter_mut().filter(|_| is_stepper).find_map(Item::stepper_mut)
    {
        stepper.actions.insert(0, (frame, action));
        return Ok(());
    }
    let end = part.length().finite().unwrap_or(Time::MAX);
    let (start, length) = match &part.frames.cels {
        Some(cels) => {
            let start = cels[frame as usize];
            (start, cels.get(frame as usize + 1).copied().unwrap_or(end) - start)
        }
        None => (scene.frame_rate().time_of(frame).min(end), Time::ZERO),
    };
    match action {
        Action::Signal(signal) => {
            // An action on a flipbook's cel belongs to the flipbook's node.
            let node = part.frames.cels.as_ref().and_then(|_| part.motions.first()?.facts().node());
            part.add_marker(
                start,
                length,
                Arc::new(Marker { cue: Cue::new(EventKind::Signal, signal), node }),
            );
        }
        Action::Edit(edit) => {
            let end = add_edit(part, Moment::default().after(start), edit);
            part.extend_to(end);
        }
    }
    Ok(())
}
