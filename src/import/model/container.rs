//! The GLB wrapper around a document and its binary buffer.

use crate::error::{Error, Result};
use crate::import::source::Format;

const HEADER: usize = 12;

/// A file's JSON, and its binary chunk if it has one.
pub(super) fn split(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>)> {
    match Format::of(bytes) {
        Format::Json => return Ok((bytes, None)),
        Format::Glb => {}
        other => return Err(other.is_not("a glTF or GLB model")),
    }
    let (Some(version), Some(length)) = (word(bytes, 4), word(bytes, 8)) else {
        return Err(Error::damaged("the GLB header", "is cut short"));
    };
    if version != 2 {
        return Err(Error::unsupported(format!("GLB version {version}"), "export it as glTF 2.0"));
    }
    let (mut json, mut binary) = (None, None);
    let mut at = HEADER;
    // Some writers get the total length wrong, so only the chunks' own lengths are trusted.
    while at < length && (json.is_none() || binary.is_none()) {
        let chunk = word(bytes, at).and_then(|size| bytes.get(at + 8..)?.get(..size));
        let Some(chunk) = chunk else {
            if json.is_some() && length == bytes.len() && at + 8 > length {
                break;
            }
            let problem = format!("is cut short: the file has {} bytes", bytes.len());
            return Err(Error::damaged(format!("the GLB chunk at byte {at}"), problem));
        };
        match &bytes[at + 4..at + 8] {
            b"JSON" => json = json.or(Some(chunk)),
            b"BIN\0" => binary = binary.or(Some(chunk)),
            _ => {}
        }
        at += 8 + chunk.len();
    }
    Ok((json.ok_or_else(|| Error::damaged("the GLB file", "has no JSON chunk"))?, binary))
}

fn word(bytes: &[u8], at: usize) -> Option<usize> {
    Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?) as usize)
}

#[cfg(test)]
mod tests {
    use super::*;

    const FILE: &[u8] =
        b"glTF\x02\0\0\0\x2d\0\0\0\x04\0\0\0JSON{}  \x01\0\0\0XTRA?\x04\0\0\0BIN\0data";

    #[test]
    fn unknown_chunks_are_passed_over() {
        assert_eq!(split(FILE).unwrap(), (&b"{}  "[..], Some(&b"data"[..])));
    }

    #[test]
    fn a_file_cut_anywhere_says_so() {
        for length in 4..FILE.len() {
            assert!(split(&FILE[..length]).unwrap_err().to_string().contains("cut short"));
        }
    }
}
