//! `EXT_meshopt_compression` and `KHR_meshopt_compression`.

use bytemuck::cast_slice_mut;
use optimesh::{indexcodec, vertexcodec, vertexfilter};

use super::buffer::Bytes;
use super::document::{Document, extension, member};
use crate::error::{Escaped, Result};
use crate::import::source::{Json, guarded};

/// Fills a buffer from packed bytes, given its stride, and says whether they were sound.
type Decoder = fn(&mut [u8], usize, &[u8]) -> bool;

impl<'a> Document<'a> {
    /// The bytes of `view`, if it is compressed.
    pub fn decode_meshopt(&mut self, view: &Json<'_>) -> Result<Option<Bytes<'a>>> {
        let names = ["KHR_meshopt_compression", "EXT_meshopt_compression"];
        let Some(json) = names.map(|name| extension(view, name)).into_iter().find(Json::exists)
        else {
            return Ok(None);
        };
        let (count, stride): (usize, usize) =
            (json.get("count").integer()?, json.get("byteStride").integer()?);
        let unfit = |key: &str, name: &str| {
            let problem =
                format!("is unknown, or does not suit {count} elements of {stride} bytes");
            json.get(key).damaged(format!("is \"{}\", which {problem}", Escaped(name)))
        };
        let (mode, filter) =
            (json.get("mode").text()?, member(&json, "filter", Json::text, "NONE")?);
        let decode = decoder(mode, count, stride).ok_or_else(|| unfit("mode", mode))?;
        let unfilter = unfilter(filter, stride).ok_or_else(|| unfit("filter", filter))?;
        let packed = self.slice(&json)?;
        // It is held twice: aligned for the decoders, and then as bytes.
        self.source.spend(json.place(), count, 2 * stride)?;
        guarded(json.place(), || {
            let mut words = vec![0_u32; (count * stride).div_ceil(4)];
            let bytes = &mut cast_slice_mut(&mut words)[..count * stride];
            if !decode(bytes, stride, &packed) {
                return Err(json.damaged("cannot be decoded: its data is damaged or cut short"));
            }
            unfilter(bytes);
            Ok(Some(Bytes::new(bytes.to_vec())))
        })
    }
}

fn decoder(mode: &str, count: usize, stride: usize) -> Option<Decoder> {
    use indexcodec::{decode_index_buffer as triangles, decode_index_sequence as indices};
    Some(match (mode, stride) {
        ("ATTRIBUTES", 4..=256) if stride.is_multiple_of(4) => |to, stride, from| {
            vertexcodec::decode_vertex_buffer(to, to.len() / stride, stride, from).is_ok()
        },
        ("TRIANGLES", _) if !count.is_multiple_of(3) => return None,
        ("TRIANGLES", 2) => |to, _, from| triangles::<u16>(cast_slice_mut(to), from).is_ok(),
        ("TRIANGLES", 4) => |to, _, from| triangles::<u32>(cast_slice_mut(to), from).is_ok(),
        ("INDICES", 2) => |to, _, from| indices::<u16>(cast_slice_mut(to), from).is_ok(),
        ("INDICES", 4) => |to, _, from| indices::<u32>(cast_slice_mut(to), from).is_ok(),
        _ => return None,
    })
}

fn unfilter(filter: &str, stride: usize) -> Option<fn(&mut [u8])> {
    Some(match (filter, stride) {
        ("NONE", _) => |_| {},
        ("OCTAHEDRAL", 4) => |bytes| vertexfilter::decode_filter_oct8(cast_slice_mut(bytes)),
        ("OCTAHEDRAL", 8) => |bytes| vertexfilter::decode_filter_oct16(cast_slice_mut(bytes)),
        ("QUATERNION", 8) => |bytes| vertexfilter::decode_filter_quat(cast_slice_mut(bytes)),
        ("EXPONENTIAL", _) if stride.is_multiple_of(4) => {
            |bytes| vertexfilter::decode_filter_exp(cast_slice_mut(bytes))
        }
        ("COLOR", 4) => |bytes| vertexfilter::decode_filter_color8(cast_slice_mut(bytes)),
        ("COLOR", 8) => |bytes| vertexfilter::decode_filter_color16(cast_slice_mut(bytes)),
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn indices_decode_to_either_width_and_cut_ones_do_not() {
        // By the specification: a header, the steps 5 and -2 with their signs folded in and shifted
        // past the choice of baseline, and a tail of four bytes.
        let packed = [0xd1, 10 << 1, 3 << 1, 0, 0, 0, 0];
        let (mut short, mut long) = ([0_u16; 2], [0_u32; 2]);
        assert!(decoder("INDICES", 2, 2).unwrap()(cast_slice_mut(&mut short), 2, &packed));
        assert!(decoder("INDICES", 2, 4).unwrap()(cast_slice_mut(&mut long), 4, &packed));
        assert_eq!((short, long), ([5, 3], [5, 3]));
        assert!(!decoder("INDICES", 2, 4).unwrap()(cast_slice_mut(&mut long), 4, &packed[..6]));
    }

    #[test]
    fn strides_and_counts_that_the_specification_forbids_are_refused() {
        let modes =
            [("ATTRIBUTES", 3, 6), ("ATTRIBUTES", 3, 260), ("TRIANGLES", 4, 2), ("INDICES", 3, 1)];
        assert!(modes.iter().all(|&(mode, count, stride)| decoder(mode, count, stride).is_none()));
        let filters = [("OCTAHEDRAL", 12), ("QUATERNION", 4), ("EXPONENTIAL", 2), ("COLOR", 16)];
        assert!(filters.iter().all(|&(filter, stride)| unfilter(filter, stride).is_none()));
    }
}
