use std::sync::Arc;

use crate::animation::compose::Instant;
use crate::error::{Error, Result};
use crate::event::Signal;
use crate::time::{Length, Time};

/// A tree whose timing is found by running it. Its leaves refer to actors by index.
#[derive(Clone)]
pub(in crate::animation) enum Plan {
    Motion {
        actor: u32,
        length: Time,
        backward: bool,
    },
    Stepper(StepperPlan),
    Instant(Instant),
    Key,
    /// Lets these motions capture their start values in forward order, ahead of a reversal.
    Prime(Arc<[(u32, Time)]>),
    /// With `round_trip`, the two legs of a ping-pong.
    Sequence {
        parts: Vec<Plan>,
        round_trip: bool,
    },
    /// Parts at offsets, lasting at least `least`. With `led`, its frames are its first part's.
    Parallel {
        parts: Vec<(Time, Plan)>,
        least: Time,
        led: bool,
    },
    Repeat {
        child: Box<Plan>,
        passes: Option<u32>,
    },
    /// Cuts its child off at `length`, and with `holds` lasts that long in any case.
    Limit {
        child: Box<Plan>,
        length: Time,
        holds: bool,
    },
    /// Reports that its child has finished.
    Named {
        child: Box<Plan>,
        name: Signal,
    },
}

#[derive(Clone)]
pub(in crate::animation) struct StepperPlan {
    pub actor: u32,
    pub length: Length,
    /// It is counted in frames, and has no frame at its very end.
    pub counted: bool,
    pub reversible: bool,
    /// A composite drives it from its last frame to its first.
    pub backward: bool,
    pub actions: Vec<(u64, Instant)>,
}

impl Plan {
    /// How long it lasts if every stepper keeps to its word.
    pub fn length(&self) -> Length {
        match self {
            Self::Motion { length, .. } => (*length).into(),
            Self::Stepper(stepper) => stepper.length,
            Self::Instant(_) | Self::Prime(_) => Time::ZERO.into(),
            Self::Key => Length::Unknown,
            Self::Sequence { parts, .. } => {
                parts.iter().fold(Time::ZERO.into(), |sum, part| sum.then(part.length()))
            }
            Self::Parallel { parts, least, .. } => {
                parts.iter().fold((*least).into(), |most, (at, part)| {
                    most.with(Length::from(*at).then(part.length()))
                })
            }
            Self::Repeat { passes: None, .. } => Length::Endless,
            Self::Repeat { child, passes: Some(passes) } => match child.length() {
                Length::Finite(once) => (once * i64::from(*passes)).into(),
                other => other,
            },
            Self::Limit { child, length, holds } => match child.length() {
                Length::Finite(own) if !holds => own.min(*length).into(),
                Length::Unknown if !holds => Length::Unknown,
                _ => (*length).into(),
            },
            Self::Named { child, .. } => child.length(),
        }
    }

    /// Calls `visit` with each leaf and its start. A start that follows something of unknown
    /// length is the earliest that it could be, and is marked as not known.
    pub fn leaves(&self, start: Time, known: bool, visit: &mut dyn FnMut(&Self, Time, bool)) {
        match self {
            Self::Sequence { parts, .. } => {
                let (mut start, mut known) = (start, known);
                for part in parts {
                    part.leaves(start, known, visit);
                    let length = part.length().finite();
                    start += length.unwrap_or_default();
                    known &= length.is_some();
                }
            }
            Self::Parallel { parts, .. } => {
                parts.iter().for_each(|(at, part)| part.leaves(start + *at, known, visit));
            }
            Self::Limit { child, length, .. } => {
                child.leaves(start, known, &mut |leaf, at, known| {
                    if at - start <= *length {
                        visit(leaf, at, known);
                    }
                })
            }
            Self::Repeat { child, .. } | Self::Named { child, .. } => {
                child.leaves(start, known, visit)
            }
            leaf => visit(leaf, start, known),
        }
    }

    /// The same actors, from the end to the start. `composite` is named in an error.
    pub fn mirrored(&self, composite: &'static str) -> Result<Self> {
        let refuse = |needs| Err(Error::Composition { composite, needs });
        let Length::Finite(total) = self.length() else {
            return refuse("a child of finite, known length");
        };
        let boxed = |child: &Self| child.mirrored(composite).map(Box::new);
        Ok(match self {
            Self::Motion { actor, length, backward } => {
                Self::Motion { actor: *actor, length: *length, backward: !backward }
            }
            Self::Stepper(stepper) if stepper.reversible => {
                Self::Stepper(StepperPlan { backward: !stepper.backward, ..stepper.clone() })
            }
            Self::Instant(Instant::Cue(_)) | Self::Prime(_) => self.clone(),
            Self::Stepper(_) | Self::Instant(Instant::Edit(_)) | Self::Key => {
                return refuse(
                    "a child that is seekable, or reversible through its own previous_frame, and that holds no edit",
                );
            }
            Self::Sequence { parts, round_trip } => {
                let parts = parts.iter().rev().map(|part| part.mirrored(composite));
                Self::Sequence { parts: parts.collect::<Result<_>>()?, round_trip: *round_trip }
            }
            Self::Parallel { parts, led, .. } => {
                let mirror = |(at, part): &(Time, Self)| {
                    let end = *at + part.length().finite().unwrap_or_default();
                    Ok((total - end, part.mirrored(composite)?))
                };
                let parts = parts.iter().map(mirror).collect::<Result<_>>()?;
                Self::Parallel { parts, least: total, led: *led }
            }
            Self::Repeat { child, passes } => {
                Self::Repeat { child: boxed(child)?, passes: *passes }
            }
            Self::Named { child, name } => Self::Named { child: boxed(child)?, name: name.clone() },
            Self::Limit { child, .. } => match child.length() {
                Length::Finite(own) if own <= total => {
                    let parts = vec![(total - own, child.mirrored(composite)?)];
                    Self::Parallel { parts, least: total, led: true }
                }
                _ => return refuse("a child that does not cut a stepper short"),
            },
        })
    }
}
