//! A bound animation that is not yet in its place, and what can be made of one.

use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;

use super::cues::Timed;
use super::retimed::Retimed;
use super::{
    Anchor, AnyMotion, AnyStepper, CueSheet, Item, Kind, Live, Marker, Moment, OwnFrames, Row,
    Subject, TimeMap, TimeSpan, Way,
};
use crate::error::{Error, Result};
use crate::event::{Cue, EventKind, Signal};
use crate::scene::NodeId;
use crate::time::{Length, Time};

/// How far into one repeat its markers are foreseen.
const FORESIGHT: Time = Time::millis(600_000);

/// An animation that has been bound and has described itself. A composite gets one from
/// [`ScoreBuilder::part`](super::ScoreBuilder::part), may change it, and then places it.
#[derive(Clone, Default)]
#[must_use = "a part does nothing until it is placed"]
pub struct Part {
    /// In order of adding.
    pub(crate) items: Vec<Item>,
    /// All but the start, which is anchor 0.
    pub(crate) anchors: Vec<Anchor>,
    pub(crate) motions: Vec<Box<dyn AnyMotion>>,
    pub(crate) steppers: Vec<Box<dyn AnyStepper>>,
    pub(crate) end: Moment,
    /// The name of its `Finished` event.
    pub(crate) label: Option<Signal>,
    pub(crate) frames: OwnFrames,
    /// Where its own frames are. With `None` they run from its start to its end.
    pub(crate) subjects: Option<Vec<Subject>>,
    pub(super) end_cels: Option<[Time; 2]>,
    /// It is one stepper and nothing else, but for its label.
    pub(crate) is_stepper: bool,
    /// Its frames are those of the composite that places it.
    pub(super) is_content: bool,
    /// The items that lie beyond a cut, if every stepper keeps to its word.
    pub(super) cut_off: Vec<u32>,
}

impl Part {
    /// How long it lasts, if every stepper in it keeps to its word.
    pub fn length(&self) -> Length {
        self.due(self.end)
    }

    /// Whether it is a function of time, with no stepper, edit or wait for a key in it.
    pub fn is_seekable(&self) -> bool {
        self.anchors.is_empty()
    }

    /// If it is a flipbook, how long its first and last cels last.
    pub fn end_cels(&self) -> Option<[Time; 2]> {
        self.end_cels.filter(|_| self.is_seekable())
    }

    /// Names the `Finished` event that fires when it ends.
    pub fn labeled(mut self, name: impl Into<Signal>) -> Self {
        self.is_stepper &= self.label.is_none();
        self.report_label();
        Self { label: Some(name.into()), ..self }
    }

    /// Adds a signal at a time within it.
    ///
    /// # Errors
    ///
    /// If the time is negative or lies beyond its end.
    pub fn marked(mut self, time: Time, signal: impl Into<Signal>) -> Result<Self> {
        let marker = Marker::new(Cue::new(EventKind::Signal, signal.into()));
        self.report_label();
        self.add_marker(self.check_time(time)?, Time::ZERO, marker);
        Ok(self)
    }

    /// Cuts it off, or holds its end, so that it lasts exactly `length`.
    pub fn lasting(mut self, length: Time) -> Self {
        self.report_label();
        let cut = Moment::default().after(length);
        if !self.is_seekable() {
            return self.cut_when_played(cut);
        }
        self.items.retain(|item| item.offset <= cut.offset);
        self.items
            .iter_mut()
            .for_each(|item| item.length = item.length.min(cut.offset - item.offset));
        self.subjects.take_if(|own| own.iter().any(|own| own.start.offset > cut.offset));
        self.subjects
            .iter_mut()
            .flatten()
            .for_each(|own| own.end.offset = own.end.offset.min(cut.offset));
        Self { end_cels: self.end_cels.filter(|_| cut == self.end), end: cut, ..self }
    }

    fn cut_when_played(mut self, cut: Moment) -> Self {
        let is_beyond = |(item, _): &(&Item, u32)| self.earliest(item) > cut.offset;
        self.cut_off =
            self.items.iter().zip(0..).filter(is_beyond).map(|(_, index)| index).collect();
        let mut whole = Self::default();
        let first = whole.add_gate(Moment::default());
        whole.merge_content(Moment::at(first), self);
        let (body, end) =
            (first..whole.anchors.len() as u32 + 1, whole.add_anchor(cut, Time::ZERO.into()));
        whole.add(cut, Kind::Live(Box::new(Live::Cut { body, end: end.anchor })));
        Self { end, ..whole }
    }

    /// Plays it `passes` times, or with `None` for ever, each from the end of the one before. Its
    /// steppers are rewound for each pass. With `accumulates` its motions capture their start values
    /// again, and otherwise they keep the first. The result is not seekable.
    pub fn replayed(self, passes: Option<u32>, accumulates: bool) -> Self {
        let length = match (passes, self.length()) {
            (Some(0), _) => return Self::default(),
            (None, _) => Length::Endless,
            (Some(passes), Length::Finite(once)) => (once * passes.into()).into(),
            (_, other) => other,
        };
        let (nodes, start) = (self.nodes().unwrap_or_default().into(), Moment::default());
        let mut whole = Self::default();
        let gate = whole.add_gate(start);
        let first = whole.add_anchor(start, Time::ZERO.into()).anchor;
        let body = first..first + 1 + self.anchors.len() as u32;
        whole.add(Moment::at(gate), Kind::Live(Box::new(Live::Pass { body, accumulates })));
        let pass_end = whole.merge_content(Moment::at(first), self);
        let end = whole.add_anchor(start, length);
        whole.add(
            pass_end,
            Kind::Live(Box::new(Live::Again { gate, passes, end: end.anchor, nodes })),
        );
        Self { end, ..whole }
    }

    /// Plays it with its time given by `map`. It must be seekable. The result counts as one motion
    /// on each node, inside which a part that has not started holds its first value.
    ///
    /// # Errors
    ///
    /// If it is not seekable, or the map's length is negative.
    pub fn retimed(mut self, map: impl TimeMap) -> Result<Self> {
        if !self.is_seekable() {
            let needs = "a seekable child, with no stepper, edit or wait for a key in it";
            return Err(Error::Composition { composite: "a change of speed", needs });
        }
        self.report_label();
        let (start, length) =
            (Moment::default(), map.length().checked("the length of a time map")?);
        let (end_cels, map) =
            (self.end_cels.and_then(|cels| map.end_cels(cels)), Arc::new(map) as Arc<dyn TimeMap>);
        let subject = self
            .subjects
            .take()
            .and_then(|mut own| own.pop())
            .unwrap_or_else(|| self.whole_subject());
        let (frames, is_content) = (std::mem::take(&mut self.frames), self.is_content);
        let (lanes, sheet) = self.split(&map, subject);

        let mut whole =
            Self { end: start.after(length), end_cels, frames, is_content, ..Self::default() };
        for lane in lanes {
            whole.add_motion(length, lane.into_motion());
        }
        if sheet.has_cues() {
            whole.add(start, Kind::Cues { sheet: Arc::clone(&sheet), is_backward: false }).length =
                length;
        }
        whole.subjects = Some(vec![Subject { sheet: Some(sheet), ..whole.whole_subject() }]);
        Ok(whole)
    }

    /// Sorts the motions by node, and the cues into a sheet. One motion that may touch any node
    /// keeps all the others with it, since their order then matters.
    fn split(self, map: &Arc<dyn TimeMap>, subject: Subject) -> (Vec<Retimed>, Arc<CueSheet>) {
        let facts: Vec<_> = self.motions.iter().map(|motion| motion.facts()).collect();
        let are_apart = facts.iter().all(|own| own.target.is_some() || own.blend.is_provisional());
        let nodes = self.nodes().unwrap_or_default().into();
        let mut motions: Vec<_> = self.motions.into_iter().map(Some).collect();
        let (mut lanes, mut lane_of) = (Vec::<Vec<_>>::new(), HashMap::new());
        let (mut markers, mut nested) = (Vec::new(), Vec::new());
        for Item { offset, length, kind, .. } in self.items {
            match kind {
                Kind::Motion { row, .. } => {
                    let own = facts[row.index as usize];
                    let provisional = Some(own.blend).filter(|blend| blend.is_provisional());
                    let key =
                        (provisional, own.node().filter(|_| are_apart || provisional.is_some()));
                    let lane = *lane_of.entry(key).or_insert(lanes.len());
                    lanes.resize_with(lanes.len().max(lane + 1), Vec::new);
                    lanes[lane].extend(
                        motions[row.index as usize].take().map(|own| (offset, length, own)),
                    );
                }
                Kind::Cue(marker) => markers.push((offset, length, marker)),
                Kind::Cues { sheet, .. } => nested.push((offset, length, sheet)),
                _ => {}
            }
        }
        let sheet = CueSheet {
            map: Arc::clone(map),
            markers: Timed::new(markers),
            nested: Timed::new(nested),
            subject,
            nodes,
        };
        (
            lanes.into_iter().map(|lane| Retimed::new(Arc::clone(map), lane)).collect(),
            Arc::new(sheet),
        )
    }

    /// The nodes that its motions and steppers act on, unless one of them may act on any.
    fn nodes(&self) -> Option<Vec<NodeId>> {
        let mut nodes =
            self.motions.iter().map(|motion| motion.facts().node()).collect::<Option<Vec<_>>>()?;
        for stepper in self.items.iter().filter_map(Item::stepper) {
            nodes.extend(Some(&stepper.nodes).filter(|own| !own.is_empty())?);
        }
        nodes.dedup();
        Some(nodes)
    }

    pub(crate) fn whole_subject(&self) -> Subject {
        Subject { start: Moment::default(), end: self.end, sheet: None, is_backward: false }
    }

    pub(super) fn anchor(&self, anchor: u32) -> Option<&Anchor> {
        self.anchors.get(anchor.checked_sub(1)? as usize)
    }

    /// How long after the start a moment comes, if every stepper keeps to its word.
    pub(super) fn due(&self, moment: Moment) -> Length {
        self.anchor(moment.anchor)
            .map_or(Time::ZERO.into(), |anchor| anchor.due)
            .then(moment.offset.into())
    }

    pub(super) fn earliest_at(&self, moment: Moment) -> Time {
        self.anchor(moment.anchor).map_or(Time::ZERO, |anchor| anchor.earliest) + moment.offset
    }

    pub(super) fn earliest(&self, item: &Item) -> Time {
        self.earliest_at(Moment::at(item.anchor).after(item.delay()))
    }

    /// The items that are expected to be reached, each with its earliest time and whether that is
    /// its known time.
    pub(crate) fn forecast(&self) -> impl Iterator<Item = (&Item, Time, bool)> {
        let reached = self
            .items
            .iter()
            .zip(0..)
            .filter(|(_, index)| self.cut_off.binary_search(index).is_err());
        reached.map(|(item, _)| {
            (item, self.earliest(item), self.due(Moment::at(item.anchor)).finite().is_some())
        })
    }

    /// Reports the cues whose times can be told in advance. An endless repeat has no place on a
    /// scrub bar, and would fill it.
    pub(crate) fn foresee(&self, found: &mut dyn FnMut(Time, &Cue)) {
        for (item, start, _) in self.forecast().filter(|&(_, _, is_known)| is_known) {
            match &item.kind {
                Kind::Cue(marker) => found(start, &marker.cue),
                Kind::Cues { sheet, is_backward: false } if item.length < Time::MAX => {
                    let span = TimeSpan::forward(Time::ZERO, FORESIGHT.min(item.length));
                    sheet.cues(span, &mut |time, marker| found(start + time, &marker.cue));
                }
                _ => {}
            }
        }
    }

    pub(super) fn check_time(&self, time: Time) -> Result<Time> {
        match (time.checked("a marker's time")?, self.length()) {
            (time, Length::Finite(length)) if time > length => Err(Error::invalid(
                format!("the marker at {time}"),
                format!("lies beyond the end, at {length}"),
            )),
            _ => Ok(time),
        }
    }

    pub(crate) fn add(&mut self, at: Moment, kind: Kind) -> &mut Item {
        let is_report = match &kind {
            Kind::Cue(marker) => marker.cue.kind == EventKind::Finished,
            Kind::Live(live) => matches!(**live, Live::Again { .. }),
            kind => matches!(kind, Kind::Arrive(_) | Kind::End),
        };
        let offset = if at.is_prompt && is_report { Item::PROMPT } else { at.offset };
        self.items.push(Item { offset, length: Time::ZERO, kind, anchor: at.anchor, order: 0 });
        let last = self.items.len() - 1;
        &mut self.items[last]
    }

    pub(super) fn add_motion(&mut self, length: Time, motion: Box<dyn AnyMotion>) {
        let row = Row { table: 0, index: self.motions.len() as u32 };
        self.motions.push(motion);
        self.add(Moment::default(), Kind::Motion { row, way: Way::Forward }).length = length;
    }

    /// Adds a cue that belongs to it, and that it lasts until.
    pub(super) fn add_marker(&mut self, time: Time, length: Time, marker: Arc<Marker>) {
        let at = Moment::default().after(time);
        self.add(at, Kind::Cue(marker)).length = length;
        self.extend_to(at);
    }

    /// Makes it last until `end` at least. Its own frames stay what they were.
    pub(super) fn extend_to(&mut self, end: Moment) {
        if end.anchor != self.end.anchor {
            let whole = self.whole_subject();
            self.subjects.get_or_insert_with(|| vec![whole]);
            (self.end, self.is_stepper) = (self.latest([self.end, end]), false);
        }
    }

    /// Adds the anchor at the end of something that starts at `start` and promises `length`.
    pub(super) fn add_anchor(&mut self, start: Moment, length: Length) -> Moment {
        let basis = length.finite().map(|length| start.after(length));
        let (due, earliest) =
            (self.due(start).then(length), self.earliest_at(basis.unwrap_or(start)));
        self.anchors.push(Anchor { needs: 1, due, earliest, basis });
        Moment { is_prompt: true, ..Moment::at(self.anchors.len() as u32) }
    }

    /// Adds an anchor that is reached at `at`, and can be reached again or halted on its own.
    pub(super) fn add_gate(&mut self, at: Moment) -> u32 {
        let gate = self.add_anchor(at, Time::ZERO.into()).anchor;
        self.add(at.after(Time::ZERO), Kind::Arrive(gate));
        gate
    }

    pub(super) fn latest(&mut self, moments: impl IntoIterator<Item = Moment>) -> Moment {
        let mut moments = moments.into_iter().filter(|&moment| moment != Moment::default());
        let Some(mut first) = moments.next() else { return Moment::default() };
        let mut others = Vec::new();
        for moment in moments {
            match moment.anchor == first.anchor {
                true => first = first.after(moment.offset - first.offset),
                false => others.push(moment),
            }
        }
        if others.is_empty() {
            return first;
        }
        others.push(first);
        let due = others
            .iter()
            .fold(Time::ZERO.into(), |due: Length, &moment| due.with(self.due(moment)));
        let last =
            others.iter().copied().max_by_key(|&moment| self.earliest_at(moment)).unwrap_or(first);
        let (earliest, basis) = (self.earliest_at(last), due.finite().map(|_| last));
        self.anchors.push(Anchor { needs: others.len() as u32, due, earliest, basis });
        let joined = self.anchors.len() as u32;
        others.into_iter().for_each(|moment| _ = self.add(moment, Kind::Arrive(joined)));
        Moment { is_prompt: true, ..Moment::at(joined) }
    }

    /// Turns its label into a cue, now that it is to be only a part of something.
    pub(super) fn report_label(&mut self) {
        if let Some(name) = self.label.take().filter(|_| self.end.offset < Time::MAX) {
            self.add(self.end, Kind::Cue(Marker::new(Cue::part_finished(name))));
        }
    }

    /// Like [`merge`](Self::merge), and the frames of `other` become this part's own.
    pub(super) fn merge_content(&mut self, at: Moment, mut other: Self) -> Moment {
        (self.frames, self.is_content) = (std::mem::take(&mut other.frames), other.is_content);
        self.end_cels = other.end_cels.filter(|_| at == Moment::default());
        let whole = (!other.is_seekable() || at.anchor != 0).then(|| vec![other.whole_subject()]);
        let (subjects, place) = (other.subjects.take().or(whole), self.placing(at));
        let placed = |own: Subject| Subject { start: place(own.start), end: place(own.end), ..own };
        if let Some(subjects) = subjects {
            self.subjects.get_or_insert_default().extend(subjects.into_iter().map(placed));
        }
        self.merge(at, other)
    }

    /// Gives each moment of a part that is about to be merged at `at` its place in this one.
    fn placing(&self, at: Moment) -> impl Fn(Moment) -> Moment + use<> {
        let anchors = self.anchors.len() as u32;
        move |moment| match moment.anchor {
            0 => at.after(moment.offset),
            own => Moment { anchor: own + anchors, ..moment },
        }
    }

    /// Adds all of `other`, starting at `at`, and returns where it ends.
    pub(super) fn merge(&mut self, at: Moment, mut other: Self) -> Moment {
        other.report_label();
        if at.offset == Time::MAX && other.is_seekable() {
            return at;
        }
        let (place, due, earliest) = (self.placing(at), self.due(at), self.earliest_at(at));
        let [anchors, motions, steppers, items] =
            [self.anchors.len(), self.motions.len(), self.steppers.len(), self.items.len()]
                .map(|count| count as u32);
        self.items.extend(other.items.into_iter().map(|mut item| {
            item.renumber(anchors, motions, steppers);
            let Moment { anchor, offset, .. } =
                place(Moment { offset: item.offset, ..Moment::at(item.anchor) });
            Item { anchor, offset, ..item }
        }));
        self.anchors.extend(other.anchors.into_iter().map(|own| Anchor {
            due: due.then(own.due),
            earliest: earliest + own.earliest,
            basis: own.basis.map(&place),
            ..own
        }));
        self.cut_off.extend(other.cut_off.into_iter().map(|index| index + items));
        self.motions.append(&mut other.motions);
        self.steppers.append(&mut other.steppers);
        place(other.end)
    }
}

impl fmt::Debug for Part {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Part").field("length", &self.length()).finish_non_exhaustive()
    }
}
