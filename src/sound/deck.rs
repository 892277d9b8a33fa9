//! Plays a soundtrack as a tape deck would: from anywhere, at any speed, and never with a click.

use std::ops::Range;

use super::voice::Voice;
use super::{SharedSoundtrack, Stereo, VoiceRenderer};
use crate::error::Result;
use crate::time::Time;

/// Every start, stop and jump fades over this long.
const FADE: Time = Time::millis(5);
/// Beyond this speed there is nothing to make out, so the deck runs silently.
const FASTEST: f64 = 4.0;

/// An order to play.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Run {
    pub from: Time,
    /// Negative is backward.
    pub speed: f64,
    /// How long to wait before starting.
    pub delay: Time,
    /// How long to wait, if the soundtrack is not known that far, before going on in silence.
    pub patience: Time,
    /// How long to play before stopping by itself.
    pub limit: Option<Time>,
}

struct Head {
    /// What is left of the order: `from` is where the head is now.
    run: Run,
    /// How far it has faded in.
    level: f32,
    /// What it last played, and enough more to fade out with if the soundtrack changes under it.
    voices: Vec<Voice>,
}

pub(crate) struct Deck {
    soundtrack: SharedSoundtrack,
    renderer: VoiceRenderer,
    /// The time from one sample to the next.
    step: Time,
    head: Option<Head>,
    /// Heads that have been replaced, and are fading out.
    fading: Vec<Head>,
    scratch: Vec<Stereo>,
    /// The stretch that the head goes round.
    pub cycle: Option<Range<Time>>,
    pub is_muted: bool,
}

impl Deck {
    pub fn new(soundtrack: SharedSoundtrack, step: Time) -> Self {
        Self {
            soundtrack,
            renderer: VoiceRenderer::default(),
            step,
            head: None,
            fading: Vec::new(),
            scratch: Vec::new(),
            cycle: None,
            is_muted: false,
        }
    }

    /// Fades out what is playing, and starts anew.
    pub fn play(&mut self, run: Run) {
        self.stop();
        // Nothing is midway at the very start, and a fade would blunt the first attack.
        let level = f32::from(run.from == Time::ZERO && self.is_audible(&run));
        self.head = Some(Head { run, level, voices: Vec::new() });
    }

    pub fn stop(&mut self) {
        self.fading.extend(self.head.take());
    }

    /// Changes the pace without moving the head.
    pub fn set_speed(&mut self, speed: f64) {
        self.head.iter_mut().for_each(|head| head.run.speed = speed);
    }

    /// The time in the piece of the next sample, unless it is stopped.
    pub fn position(&self) -> Option<Time> {
        self.head.as_ref().map(|head| head.run.from)
    }

    /// Whether it gives only silence until it is told to play.
    pub fn is_idle(&self) -> bool {
        self.head.is_none() && self.fading.is_empty()
    }

    fn is_audible(&self, run: &Run) -> bool {
        !self.is_muted && run.speed.abs() <= FASTEST
    }

    /// Replaces `out` with the next samples, and says through how many of them the head moved.
    /// After an error the deck has still moved on, with silence for what could not be decoded.
    pub fn fill(&mut self, out: &mut [Stereo]) -> (usize, Result<()>) {
        out.fill([0.0; 2]);
        let (mut moved, mut outcome, mut rest) = (0, Ok(()), out);
        while !rest.is_empty() {
            self.turn();
            let (part, later) = rest.split_at_mut(self.steady_for().min(rest.len()));
            for mut head in std::mem::take(&mut self.fading) {
                outcome = outcome.and(self.add(&mut head, false, part));
                self.fading.extend((head.level > 0.0).then_some(head));
            }
            if let Some(mut head) = self.head.take() {
                let span = self.step * part.len() as i64;
                let reach = head.run.from + (span + FADE).scaled(head.run.speed);
                let voices = self.soundtrack.excerpt(head.run.from, reach);
                let is_known = voices.map(|voices| head.voices = voices).is_some();
                if head.run.delay > Time::ZERO {
                    head.run.delay -= span;
                } else if !is_known && head.run.patience > Time::ZERO {
                    head.run.patience -= span;
                } else {
                    let is_heard = is_known && self.is_audible(&head.run);
                    outcome = outcome.and(self.add(&mut head, is_heard, part));
                    head.run.patience = Time::ZERO;
                    head.run.limit = head.run.limit.map(|limit| limit - span);
                    moved += part.len();
                }
                self.head = Some(head);
            }
            rest = later;
        }
        (moved, outcome)
    }

    /// Stops a head whose time is up, or sends round one that has reached an end of the cycle.
    fn turn(&mut self) {
        let Some(run) = self.head.as_ref().map(|head| head.run.clone()) else { return };
        match &self.cycle {
            _ if run.limit.is_some_and(|limit| limit <= Time::ZERO) => self.stop(),
            Some(cycle) if run.speed > 0.0 && run.from >= cycle.end => {
                self.play(Run { from: cycle.start, ..run });
            }
            Some(cycle) if run.speed < 0.0 && self.has_just_left(&run, cycle) => {
                self.play(Run { from: cycle.end, ..run });
            }
            _ => {}
        }
    }

    /// A head that was already before the cycle goes on backward, as an engine's playhead does.
    fn has_just_left(&self, run: &Run, cycle: &Range<Time>) -> bool {
        (cycle.start + self.stride(run)..=cycle.start).contains(&run.from)
    }

    fn stride(&self, run: &Run) -> Time {
        self.step.scaled(run.speed)
    }

    /// For how many samples the head can go on before it may have to turn. At least one.
    fn steady_for(&self) -> usize {
        let Some(Head { run, .. }) = &self.head else { return usize::MAX };
        let count = |distance: Time, stride: Time| {
            (distance > Time::ZERO && stride > Time::ZERO)
                .then(|| (distance.ticks() as u64).div_ceil(stride.ticks() as u64))
        };
        let to_turn = self.cycle.as_ref().and_then(|cycle| match run.speed > 0.0 {
            true => count(cycle.end - run.from, self.stride(run)),
            false => count(run.from - cycle.start, -self.stride(run)),
        });
        let to_stop = run.limit.and_then(|limit| count(limit, self.step));
        let least = [to_turn, to_stop, count(run.delay, self.step)].into_iter().flatten().min();
        least.and_then(|least| least.try_into().ok()).unwrap_or(usize::MAX)
    }

    /// Adds a head's next samples to `out`, fading in or out, and moves it on.
    fn add(&mut self, head: &mut Head, is_heard: bool, out: &mut [Stereo]) -> Result<()> {
        let (start, stride) = (head.run.from, self.stride(&head.run));
        head.run.from += stride * out.len() as i64;
        if (!is_heard && head.level == 0.0) || stride == Time::ZERO {
            head.level = 0.0;
            return Ok(());
        }
        self.scratch.resize(out.len(), [0.0; 2]);
        let outcome = self.renderer.render(&head.voices, start, stride, &mut self.scratch);
        let change = self.step.fraction_of(FADE) * if is_heard { 1.0 } else { -1.0 };
        for (sum, [left, right]) in out.iter_mut().zip(&self.scratch) {
            *sum = [sum[0] + left * head.level, sum[1] + right * head.level];
            head.level = (head.level + change).clamp(0.0, 1.0);
        }
        outcome
    }
}

#[cfg(test)]
mod tests {
    use super::super::{Performance, Sound};
    use super::*;
    use crate::stage::Stage;

    /// A deck of 8,000 samples a second, on a sound whose value is its time in seconds.
    fn deck() -> Deck {
        let mut stage = Stage::new();
        let ramp = stage.add(Sound::from_fn(4.0, |seconds| [seconds as f32; 2]).unwrap());
        stage.play(ramp.play());
        let mut performance = Performance::new(stage, SharedSoundtrack::default()).unwrap();
        while !performance.has_ended() {
            performance.record_frame().unwrap();
        }
        Deck::new(performance.soundtrack().clone(), Time::from_ticks(Time::TICKS_PER_SECOND / 8000))
    }

    fn run(from: f64, speed: f64) -> Run {
        Run { from: from.into(), speed, ..Run::default() }
    }

    /// The next tenth of a second. No step in it is larger than a fade from the loudest value.
    #[track_caller]
    fn listen(deck: &mut Deck, before: f32) -> f32 {
        let mut out = [[0.0; 2]; 800];
        deck.fill(&mut out).1.unwrap();
        out.iter().fold(before, |before, &[now, _]| {
            assert!((now - before).abs() < 4.0 / 39.0, "a click from {before} to {now}");
            now
        })
    }

    #[test]
    fn every_change_is_faded_and_lands_where_it_should() {
        type Change = fn(&mut Deck);
        let changes: [(Change, f32); 9] = [
            (|deck| deck.play(run(1.0, 1.0)), 1.1),
            (|deck| deck.play(run(3.0, -2.0)), 2.8),
            (|deck| deck.is_muted = true, 0.0),
            (|deck| deck.is_muted = false, 2.4),
            (|deck| deck.cycle = Some(0.5.into()..2.25.into()), 2.2),
            (|deck| deck.set_speed(1.0), 0.55),
            (|deck| deck.set_speed(-1.0), 2.2),
            (|deck| deck.play(run(1.0, 8.0)), 0.0),
            (|deck| deck.play(Run { limit: Some(0.04.into()), ..run(2.0, 1.0) }), 0.0),
        ];
        let (mut deck, mut value) = (deck(), 0.0);
        for (change, expected) in changes {
            change(&mut deck);
            value = listen(&mut deck, value);
            assert!((value - expected).abs() < 2e-3, "{value} is not {expected}");
        }
        assert!(deck.is_idle());
    }

    #[test]
    fn it_waits_a_while_for_what_is_not_yet_known() {
        let mut deck = Deck::new(SharedSoundtrack::default(), Time::millis(1));
        deck.play(Run { patience: Time::millis(20), ..run(1.0, 1.0) });
        assert_eq!([(); 3].map(|()| deck.fill(&mut [[0.0; 2]; 10]).0), [0, 0, 10]);
    }
}
