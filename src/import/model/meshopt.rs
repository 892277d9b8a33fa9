//! `EXT_meshopt_compression` and `KHR_meshopt_compression`.

use meshoptimizer_rs::{Limits, Workspace, codec};

use super::buffer::Bytes;
use super::document::{Document, extension, member};
use crate::error::{Escaped, Result};
use crate::import::source::{Json, guarded};

impl<'a> Document<'a> {
    /// The bytes of `view`, if it is compressed.
    pub fn decode_meshopt(&mut self, view: &Json<'_>) -> Result<Option<Bytes<'a>>> {
        let names = ["KHR_meshopt_compression", "EXT_meshopt_compression"];
        let Some(json) = names.map(|name| extension(view, name)).into_iter().find(Json::exists)
        else {
            return Ok(None);
        };
        let (count, stride) = (json.get("count").integer()?, json.get("byteStride").integer()?);
        let unknown = |key: &str, name: &str| {
            json.get(key).damaged(format!("is \"{}\", which is unknown", Escaped(name)))
        };
        let decode = match json.get("mode").text()? {
            "ATTRIBUTES" => codec::decode_vertex_buffer,
            "TRIANGLES" => codec::decode_index_buffer,
            "INDICES" => codec::decode_index_sequence,
            other => return Err(unknown("mode", other)),
        };
        let filter: Option<fn(&mut [u8], _, _, &mut Workspace) -> _> =
            match member(&json, "filter", Json::text, "NONE")? {
                "NONE" => None,
                "OCTAHEDRAL" => Some(codec::decode_filter_oct),
                "QUATERNION" => Some(codec::decode_filter_quat),
                "EXPONENTIAL" => Some(codec::decode_filter_exp),
                "COLOR" => Some(codec::decode_filter_color),
                other => return Err(unknown("filter", other)),
            };
        let packed = self.slice(&json)?;
        self.source.spend(json.place(), count, stride)?;
        guarded(json.place(), || {
            let failed = |error| json.damaged(format!("cannot be decoded: {error}"));
            let mut workspace =
                Workspace::new(Limits { max_bytes: usize::MAX, max_work: u64::MAX });
            let mut bytes = decode(count, stride, &packed, &mut workspace).map_err(failed)?;
            if let Some(filter) = filter {
                filter(&mut bytes, count, stride, &mut workspace).map_err(failed)?;
            }
            Ok(Some(Bytes::new(bytes)))
        })
    }
}
