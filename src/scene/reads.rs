//! Finding out what a closure reads of a scene.

use std::sync::{Mutex, PoisonError};

/// A set of the parts of a node that can be read or written singly.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Aspects(u16);

impl Aspects {
    pub const NONE: Self = Self(0);
    pub const X: Self = Self(1);
    pub const Y: Self = Self(1 << 1);
    pub const Z: Self = Self(1 << 2);
    pub const ROTATION: Self = Self(1 << 3);
    pub const SCALE_X: Self = Self(1 << 4);
    pub const SCALE_Y: Self = Self(1 << 5);
    pub const SCALE_Z: Self = Self(1 << 6);
    pub const OPACITY: Self = Self(1 << 7);
    pub const VISIBLE: Self = Self(1 << 8);
    /// Whatever else places it: its anchor, shear, socket, aim and leader.
    pub const FRAME: Self = Self(1 << 9);
    /// Any of its rarely used settings.
    pub const EXTRAS: Self = Self(1 << 10);
    /// Any field of its object.
    pub const OBJECT: Self = Self(1 << 11);

    pub const POSITION: Self = Self::X.and(Self::Y).and(Self::Z);
    pub const SCALE: Self = Self::SCALE_X.and(Self::SCALE_Y).and(Self::SCALE_Z);
    pub const TRANSFORM: Self = Self::POSITION.and(Self::ROTATION).and(Self::SCALE);
    /// Those that are one value each, so that reading one means depending on whoever writes it.
    pub const SINGLE: Self = Self::TRANSFORM.and(Self::OPACITY).and(Self::VISIBLE);
    pub const ALL: Self = Self(u16::MAX);

    pub const fn and(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub const fn shared_with(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    #[inline]
    pub const fn overlaps(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

#[derive(Clone, Copy)]
pub(super) struct Read {
    pub slot: u32,
    pub aspects: Aspects,
    /// The property through which it was read, if any.
    pub property: Option<&'static str>,
}

/// The reads made through a shared reference to the scene, while it is on. A clone is off.
#[derive(Default)]
pub(super) struct ReadLog {
    is_on: bool,
    reads: Mutex<Vec<Read>>,
}

impl ReadLog {
    #[inline]
    pub fn is_on(&self) -> bool {
        self.is_on
    }

    pub fn start(&mut self) {
        self.stop();
        self.reads.get_mut().unwrap_or_else(PoisonError::into_inner).clear();
        self.is_on = true;
    }

    /// What was read since the start.
    pub fn stop(&mut self) -> &[Read] {
        self.is_on = false;
        self.reads.get_mut().unwrap_or_else(PoisonError::into_inner)
    }

    #[inline]
    pub fn note(&self, slot: u32, aspects: Aspects) {
        if self.is_on {
            self.with(|reads| reads.push(Read { slot, aspects, property: None }));
        }
    }

    /// Calls a property's getter, and puts the property's name on what that reads.
    pub fn through<T>(&self, property: &'static str, get: impl FnOnce() -> T) -> T {
        if !self.is_on {
            return get();
        }
        let first = self.with(|reads| reads.len());
        let value = get();
        self.with(|reads| {
            reads[first..].iter_mut().for_each(|read| read.property = Some(property))
        });
        value
    }

    #[cold]
    fn with<T>(&self, work: impl FnOnce(&mut Vec<Read>) -> T) -> T {
        work(&mut self.reads.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

impl Clone for ReadLog {
    fn clone(&self) -> Self {
        Self::default()
    }
}
