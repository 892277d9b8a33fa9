//! The steppers of all tracks. They change on every frame and their tracks seldom do, so they lie
//! apart, and a checkpoint copies them alone.

use std::ops::{Index, IndexMut, Range};

use crate::animation::score::{AnyStepper, StepperItem};
use crate::scene::chunked::Chunked;
use crate::time::{Length, Time};

#[derive(Clone, Default)]
pub(crate) struct StepperTable {
    states: Chunked<StepperState>,
    free: Vec<Range<u32>>,
}

impl StepperTable {
    /// Takes the steppers of a track, and returns their slots.
    pub fn insert(&mut self, objects: Vec<Box<dyn AnyStepper>>) -> Range<u32> {
        let (end, count) = (self.states.len() as u32, objects.len() as u32);
        if count == 0 {
            return 0..0;
        }
        let used = self.free.iter().rposition(|slots| slots.len() == objects.len());
        let slots = used.map_or(end..end + count, |at| self.free.swap_remove(at));
        for (slot, object) in slots.clone().zip(objects) {
            let ticket = self.states.get(slot).map_or(0, |old| old.ticket);
            self.states.put(slot, StepperState::new(object, ticket));
        }
        slots
    }

    pub fn remove(&mut self, slots: Range<u32>) {
        slots.clone().for_each(|slot| self.states[slot].object = None);
        self.free.extend(Some(slots).filter(|slots| !slots.is_empty()));
    }

    pub fn freeze(&mut self) {
        self.states.freeze();
    }

    pub fn thaw(&mut self) {
        self.states.thaw();
    }

    pub fn restore(&mut self, source: &Self) {
        self.states.restore(&source.states);
        self.free.clone_from(&source.free);
    }

    pub fn bytes_beyond(&self, other: &Self) -> usize {
        let object = |own: &StepperState| own.object.as_ref().map_or(0, |object| object.bytes());
        size_of_val(&self.free[..]) + self.states.bytes_beyond(&other.states, |own, _| object(own))
    }
}

impl Index<u32> for StepperTable {
    type Output = StepperState;

    #[inline]
    fn index(&self, slot: u32) -> &StepperState {
        &self.states[slot]
    }
}

impl IndexMut<u32> for StepperTable {
    #[inline]
    fn index_mut(&mut self, slot: u32) -> &mut StepperState {
        &mut self.states[slot]
    }
}

#[derive(Clone)]
pub(crate) struct StepperState {
    /// It is taken out while it is being called.
    pub object: Option<Box<dyn AnyStepper>>,
    pub status: Status,
    /// The item that has started it.
    pub item: u32,
    /// In place of the item's, after a change of length.
    pub length: Option<Time>,
    pub has_begun: bool,
    /// The frame that it showed last, in this pass.
    pub shown: Option<u64>,
    /// The frame of its own that it shows next, and the frame of its track on which it does.
    pub number: u64,
    pub due: u64,
    /// Its own time on its frame 0.
    pub phase: Time,
    /// It asked for `Previous`.
    pub is_returning: bool,
    /// It asked for `Repeat`, and its next start is another pass.
    pub is_looping: bool,
    pub key: KeyWait,
    pub ticket: u32,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Status {
    Idle,
    Running,
    /// It returned `Pause`.
    Resting,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum KeyWait {
    None,
    Waiting,
    Pressed,
}

impl StepperState {
    fn new(object: Box<dyn AnyStepper>, ticket: u32) -> Self {
        Self {
            object: Some(object),
            status: Status::Idle,
            item: 0,
            length: None,
            has_begun: false,
            shown: None,
            number: 0,
            due: 0,
            phase: Time::ZERO,
            is_returning: false,
            is_looping: false,
            key: KeyWait::None,
            ticket,
        }
    }

    pub fn length(&self, item: &StepperItem) -> Length {
        self.length.map_or(item.length, Length::from)
    }
}
