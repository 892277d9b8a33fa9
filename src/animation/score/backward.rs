//! Playing reversible steppers backward, with whatever plays among them.

use super::{Item, Kind, Live, Marker, Moment, Part, StepperItem, Subject, Way};
use crate::error::{Error, Result};
use crate::event::{Cue, EventKind};
use crate::math::IndirectSort;
use crate::time::{Length, Time};

/// The most items that the repeats inside a reversed part may be written out to.
const MOST_ITEMS: usize = 1 << 20;

impl Part {
    /// Plays it from its end to its start, through its steppers' own `previous_frame`; with
    /// `is_round_trip`, after playing it forward. It must be of known length, and hold nothing but
    /// motions, signals and reversible steppers. For a seekable part, use [`retimed`](Self::retimed).
    ///
    /// # Errors
    ///
    /// If its length is not known, or something in it cannot go backward.
    pub fn stepped_backward(mut self, is_round_trip: bool) -> Result<Self> {
        let composite = if is_round_trip { "ping_pong" } else { "reverse" };
        let refuse = |needs| Error::Composition { composite, needs };
        self.report_label();
        let total = self.length().finite().ok_or(refuse("a child of finite, known length"))?;
        self.items.iter().try_for_each(|item| self.check_reversible(item)).map_err(refuse)?;
        // A stepper does not report its end on either leg.
        self.items.retain(|item| !matches!(&item.kind, Kind::Cue(own) if own.cue.is_unnamed_end()));
        let timeline = self.written_out().ok_or(refuse("fewer passes of a repeated stepper"))?;
        let subjects = self.subjects.take().unwrap_or_else(|| vec![self.whole_subject()]);
        let times = |own: &Subject| [own.start, own.end].map(|moment| self.earliest_at(moment));
        let back_subjects: Vec<_> = subjects.iter().map(|own| (times(own), own.clone())).collect();

        let turn = match is_round_trip {
            true => self.end,
            false => self.skip_to_end(&timeline),
        };
        let mirrored = |(start, item): (Time, Item)| {
            let length = item.stepper().and_then(|own| own.length.finite()).unwrap_or(item.length);
            (total - start - length, length, item)
        };
        let mut way_back: Vec<_> = timeline.into_iter().rev().map(mirrored).collect();
        way_back.indirect_sort_by_key(|one| one.0);
        // Each thing hangs on the last stepper to end before it, as it would in a sequence.
        let mut ends = vec![(Time::ZERO, turn)];
        let place = |ends: &[(Time, Moment)], time| {
            let (end, moment) = ends[ends.partition_point(|end| end.0 <= time).max(1) - 1];
            if end == time { moment } else { moment.after(time - end) }
        };
        for (start, length, item) in way_back {
            if let Some(end) = self.add_backward(place(&ends, start).after(Time::ZERO), item) {
                ends.insert(
                    ends.partition_point(|other| other.0 <= start + length),
                    (start + length, end),
                );
            }
        }
        let back = back_subjects.into_iter().map(|([start, end], own)| Subject {
            start: turn.after(total - end),
            end: turn.after(total - start),
            is_backward: !own.is_backward,
            ..own
        });
        self.subjects = Some(subjects.into_iter().filter(|_| is_round_trip).chain(back).collect());
        let last = place(&ends, total);
        let others =
            ends.into_iter().skip(1).map(|end| end.1).filter(|end| end.anchor != last.anchor);
        let is_cue_last = self.items.last().is_some_and(|item| item.anchor == last.anchor);
        self.end =
            self.latest(others.chain([if is_cue_last { last.after(Time::ZERO) } else { last }]));
        Ok(Self { is_stepper: false, end_cels: None, ..self })
    }

    fn check_reversible(&self, item: &Item) -> Result<(), &'static str> {
        match item.live() {
            Some(
                Live::Stepper(StepperItem { is_reversible: false, .. })
                | Live::Edit { .. }
                | Live::Key { .. },
            ) => Err(
                "a child that is seekable, or reversible through its own previous_frame, and that holds no edit",
            ),
            Some(Live::Pass { accumulates: true, .. }) => {
                Err("a child with no long accumulating repeat")
            }
            Some(Live::Cut { body, .. }) => {
                let fits = |anchor| matches!(self.due(Moment::at(anchor)), Length::Finite(due) if due <= self.earliest(item));
                (body.clone().all(fits) && self.cut_off.is_empty())
                    .then_some(())
                    .ok_or("a child that does not cut a stepper short")
            }
            _ => Ok(()),
        }
    }

    /// The motions, cues and steppers, once for each pass of the repeats around them, by start.
    fn written_out(&self) -> Option<Vec<(Time, Item)>> {
        let plays = |item: &&Item| {
            item.stepper().is_some()
                || matches!(item.kind, Kind::Motion { .. } | Kind::Cue(_) | Kind::Cues { .. })
        };
        let mut timeline: Vec<_> = self
            .items
            .iter()
            .filter(plays)
            .map(|item| (self.earliest(item), item.clone()))
            .collect();
        // An inner repeat ends, and so is listed, before the one around it.
        for item in &self.items {
            let Some(&Live::Again { gate, passes: Some(passes), end, .. }) = item.live() else {
                continue;
            };
            let first = self.earliest_at(Moment::at(gate));
            let period = self.earliest(item) - first;
            let pass: Vec<_> = timeline
                .iter()
                .filter(|(_, own)| (gate..end).contains(&own.anchor))
                .cloned()
                .collect();
            if timeline.len() + (pass.len() + 1) * passes as usize > MOST_ITEMS {
                return None;
            }
            for shift in (1..passes).map(|nth| period * nth.into()) {
                let kind = Kind::Cue(Marker::new(Cue::bare(EventKind::Looped)));
                timeline.push((first + shift, Item { kind, anchor: gate, ..*item }));
                timeline.extend(pass.iter().map(|(start, own)| (*start + shift, own.clone())));
            }
        }
        timeline.indirect_sort_by_key(|one| one.0);
        Some(timeline)
    }

    /// Replaces its items with ones that let each motion capture its start values, in no time.
    fn skip_to_end(&mut self, timeline: &[(Time, Item)]) -> Moment {
        (self.items, self.anchors) = (Vec::new(), Vec::new());
        for (_, item) in timeline {
            if let Kind::Motion { row, .. } = item.kind {
                self.add(Moment::default(), Kind::Motion { row, way: Way::Skipped }).length =
                    item.length;
            }
        }
        Moment::default()
    }

    /// Adds the mirror image of an item, and for a stepper returns its end.
    fn add_backward(&mut self, at: Moment, Item { kind, length, .. }: Item) -> Option<Moment> {
        let kind = match kind {
            Kind::Motion { way: Way::Skipped, .. } => return None,
            Kind::Motion { row, way } => Kind::Motion {
                row,
                way: if way == Way::Forward { Way::Backward } else { Way::Forward },
            },
            Kind::Cues { sheet, is_backward } => Kind::Cues { sheet, is_backward: !is_backward },
            Kind::Live(live) => {
                let Live::Stepper(own) = *live else { return None };
                let is_backward = !own.is_backward;
                // Two passes in a row that run the same way are not the legs of a ping-pong.
                let before = self
                    .items
                    .iter()
                    .rev()
                    .filter_map(Item::stepper)
                    .find(|other| other.index == own.index);
                let is_further_pass =
                    before.is_some_and(|before| before.is_backward == is_backward);
                return Some(
                    self.add_stepper(at, StepperItem { is_backward, is_further_pass, ..own }),
                );
            }
            cue => cue,
        };
        self.add(at, kind).length = length;
        None
    }

    /// Adds a stepper on an anchor of its own, and returns its end.
    pub(super) fn add_stepper(&mut self, at: Moment, stepper: StepperItem) -> Moment {
        let gate = Moment::at(self.add_gate(at));
        let end = self.add_anchor(gate, stepper.length);
        self.add(
            gate,
            Kind::Live(Box::new(Live::Stepper(StepperItem { end: end.anchor, ..stepper }))),
        );
        end
    }
}
