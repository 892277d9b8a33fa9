//! Buffers, and views of them.

use std::borrow::Cow;
use std::ops::{Deref, Range};
use std::rc::Rc;

use super::document::{Document, member};
use crate::error::{Error, Result};
use crate::import::source::Json;

/// A run of bytes within a buffer that it keeps alive.
#[derive(Clone)]
pub(super) struct Bytes<'a> {
    whole: Rc<Cow<'a, [u8]>>,
    range: Range<usize>,
}

impl<'a> Bytes<'a> {
    pub fn new(whole: impl Into<Cow<'a, [u8]>>) -> Self {
        let whole = Rc::new(whole.into());
        Self { range: 0..whole.len(), whole }
    }
}

impl Deref for Bytes<'_> {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.whole[self.range.clone()]
    }
}

/// Says which member of the document an error in following its URI comes from.
pub(super) fn placed(error: Error, json: &Json<'_>) -> Error {
    match error {
        Error::Damaged { place, problem } => {
            Error::damaged(format!("{place} at {}", json.place()), problem)
        }
        Error::Unsupported { what, remedy } => {
            Error::unsupported(format!("at {}, {what}", json.place()), remedy)
        }
        other => other,
    }
}

impl<'a> Document<'a> {
    fn buffer(&mut self, reference: &Json<'_>) -> Result<Bytes<'a>> {
        let (index, json) = self.buffers.at(reference)?;
        if let Some(bytes) = self.buffers.made.get(&index) {
            return Ok(bytes.clone());
        }
        let uri = json.get("uri");
        let bytes = match (uri.optional(Json::text)?, self.binary) {
            (Some(text), _) => {
                Bytes::new(self.source.follow(text).map_err(|error| placed(error, &uri))?)
            }
            (None, Some(binary)) if index == 0 => Bytes::new(binary),
            (None, _) => return Err(json.damaged("has no URI, and no binary chunk stands for it")),
        };
        self.buffers.made.insert(index, bytes.clone());
        Ok(bytes)
    }

    /// The bytes that `json` picks out by its `buffer`, `byteOffset` and `byteLength`.
    pub fn slice(&mut self, json: &Json<'_>) -> Result<Bytes<'a>> {
        let buffer = self.buffer(&json.get("buffer"))?;
        let start: usize = member(json, "byteOffset", Json::integer, 0)?;
        let end = start.saturating_add(json.get("byteLength").integer()?);
        // Some writers count padding that they leave out. Each accessor checks its own bytes.
        if (1..4).contains(&end.saturating_sub(buffer.len())) && start <= buffer.len() {
            self.source
                .warn(format!("{} ends just beyond its buffer, and is cut to fit", json.place()));
            return Ok(Bytes { range: start..buffer.len(), ..buffer });
        }
        if end > buffer.len() {
            let size = buffer.len();
            let problem =
                format!("ends at byte {end}, which is out of range: its buffer has {size}");
            return Err(json.damaged(problem));
        }
        Ok(Bytes { range: start..end, ..buffer })
    }

    /// The view at `reference`, decompressed, and its stride, which is zero for tight packing.
    pub fn view(&mut self, reference: &Json<'_>) -> Result<(Bytes<'a>, usize)> {
        let (index, json) = self.views.at(reference)?;
        let stride = member(&json, "byteStride", Json::integer, 0)?;
        if let Some(bytes) = self.views.made.get(&index) {
            return Ok((bytes.clone(), stride));
        }
        #[cfg(feature = "meshopt")]
        if let Some(bytes) = self.decode_meshopt(&json)? {
            self.views.made.insert(index, bytes.clone());
            return Ok((bytes, stride));
        }
        Ok((self.slice(&json)?, stride))
    }
}
