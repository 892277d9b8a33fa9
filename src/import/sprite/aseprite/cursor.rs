use std::borrow::Cow;
use std::fmt;

use crate::error::{Error, Result};

/// Reads little-endian values from a part of a file, and names that part in its errors.
pub(super) struct Cursor<'a> {
    rest: &'a [u8],
    pub place: Place,
}

/// A part of a file and the offset at which it starts.
#[derive(Clone, Copy)]
pub(super) struct Place(pub &'static str, pub usize);

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the {} at byte {}", self.0, self.1)
    }
}

impl<'a> Cursor<'a> {
    pub fn new(bytes: &'a [u8], place: Place) -> Self {
        Self { rest: bytes, place }
    }

    pub fn damaged(&self, problem: impl Into<String>) -> Error {
        Error::damaged(self.place.to_string(), problem)
    }

    /// `index`, unless it is out of range of `count` items.
    pub fn index(&self, what: &str, index: impl Into<u64>, count: usize) -> Result<usize> {
        match (index.into(), count as u64) {
            (index, count) if index < count => Ok(index as usize),
            (index, count) => {
                Err(Error::out_of_range(format!("{what} of {}", self.place), index, count))
            }
        }
    }

    pub fn rest(&self) -> &'a [u8] {
        self.rest
    }

    pub fn take(&mut self, count: usize) -> Result<&'a [u8]> {
        self.rest.split_off(..count).ok_or_else(|| self.damaged("is cut short"))
    }

    pub fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        self.take(N).map(|bytes| bytes.as_chunks().0[0])
    }

    pub fn u8(&mut self) -> Result<u8> {
        self.array().map(u8::from_le_bytes)
    }

    pub fn u16(&mut self) -> Result<u16> {
        self.array().map(u16::from_le_bytes)
    }

    pub fn i16(&mut self) -> Result<i16> {
        self.array().map(i16::from_le_bytes)
    }

    pub fn u32(&mut self) -> Result<u32> {
        self.array().map(u32::from_le_bytes)
    }

    pub fn i32(&mut self) -> Result<i32> {
        self.array().map(i32::from_le_bytes)
    }

    pub fn text(&mut self) -> Result<Cow<'a, str>> {
        let length = self.u16()?;
        self.take(length.into()).map(String::from_utf8_lossy)
    }
}
