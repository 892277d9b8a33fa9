use std::borrow::Cow;

/// Text as people save it: UTF-8 or UTF-16, with or without a byte-order mark.
///
/// What is not valid UTF-8 is read as Windows-1252, which older tools write.
pub(crate) fn decode_text(bytes: &[u8]) -> Cow<'_, str> {
    let wide = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
        let units = bytes.as_chunks().0.iter().copied().map(unit);
        char::decode_utf16(units).map(|c| c.unwrap_or(char::REPLACEMENT_CHARACTER)).collect()
    };
    match bytes {
        [0xFF, 0xFE, rest @ ..] => wide(rest, u16::from_le_bytes),
        [0xFE, 0xFF, rest @ ..] => wide(rest, u16::from_be_bytes),
        [1..0x80, 0, ..] => wide(bytes, u16::from_le_bytes),
        [0, 1..0x80, ..] => wide(bytes, u16::from_be_bytes),
        [0xEF, 0xBB, 0xBF, rest @ ..] => String::from_utf8_lossy(rest),
        _ => match str::from_utf8(bytes) {
            Ok(text) => text.into(),
            // A prefix of a file may end in the middle of a character.
            Err(error) if error.error_len().is_none() => String::from_utf8_lossy(bytes),
            Err(_) => bytes.iter().copied().map(windows_1252).collect(),
        },
    }
}

fn windows_1252(byte: u8) -> char {
    const ROWS_8_AND_9: &str = "€\u{81}‚ƒ„…†‡ˆ‰Š‹Œ\u{8d}Ž\u{8f}\u{90}‘’“”•–—˜™š›œ\u{9d}žŸ";
    match byte {
        0x80..0xA0 => ROWS_8_AND_9.chars().nth(usize::from(byte - 0x80)).unwrap_or('?'),
        _ => byte.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_encoding_gives_the_same_text() {
        let forms: [&[u8]; 7] = [
            b"{\xC3\xA9\xE2\x82\xAC}",
            b"\xEF\xBB\xBF{\xC3\xA9\xE2\x82\xAC}",
            b"\xFF\xFE{\0\xE9\0\xAC\x20}\0",
            b"\xFE\xFF\0{\0\xE9\x20\xAC\0}",
            b"{\0\xE9\0\xAC\x20}\0",
            b"\0{\0\xE9\x20\xAC\0}",
            b"{\xE9\x80}",
        ];
        for bytes in forms {
            assert_eq!(decode_text(bytes), "{é€}", "{bytes:?}");
        }
    }
}
