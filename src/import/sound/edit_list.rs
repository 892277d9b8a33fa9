//! An MP4 file's edit list, which says how much of a track is the encoder's lead-in.
//!
//! The decoding library passes over it, and AAC would then play some 20 to 50 ms late.

use std::ops::Range;

use super::input::Input;

/// Where a track's content starts, in the units of its own time scale.
pub(super) fn lead_in(input: &Input, track_id: u32) -> Option<u64> {
    let child = |parent: Range<u64>, kind| boxes(input, parent, kind).next();
    let word = |offset| input.bytes_at(offset).map(u32::from_be_bytes);
    // A box of version 1 has times of 64 bits.
    let is_wide = |content: &Range<u64>| input.bytes_at(content.start) == Some([1]);
    input.bytes_at(4).filter(|kind| kind == b"ftyp")?;
    let track = boxes(input, child(0..input.size, b"moov")?, b"trak").find(|track| {
        child(track.clone(), b"tkhd").is_some_and(|header| {
            word(header.start + if is_wide(&header) { 20 } else { 12 }) == Some(track_id)
        })
    })?;
    let list = child(child(track, b"edts")?, b"elst")?;
    let media_time = |entry: u64| match is_wide(&list) {
        true => input.bytes_at(list.start + 16 + 20 * entry).map(i64::from_be_bytes),
        false => word(list.start + 12 + 12 * entry).map(|time| i64::from(time as i32)),
    };
    // An entry of −1 is a gap before the content.
    let entries = 0..u64::from(word(list.start + 4)?.min(2));
    entries.filter_map(media_time).find_map(|time| time.try_into().ok())
}

/// The content of each box of one kind among those that fill `within`.
fn boxes(input: &Input, within: Range<u64>, kind: &[u8; 4]) -> impl Iterator<Item = Range<u64>> {
    let mut at = within.start;
    let next = move || {
        let (header, size) = match input.bytes_at(at).map(u32::from_be_bytes)? {
            0 => (8, within.end - at),
            1 => (16, input.bytes_at(at + 8).map(u64::from_be_bytes)?),
            size => (8, size.into()),
        };
        let end = at.checked_add(size).filter(|&end| size >= header && end <= within.end)?;
        let start = std::mem::replace(&mut at, end);
        Some((input.bytes_at::<4>(start + 4)?, start + header..end))
    };
    std::iter::from_fn(next).filter(move |(found, _)| found == kind).map(|(_, content)| content)
}
