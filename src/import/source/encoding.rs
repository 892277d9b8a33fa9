//! Telling a text's encoding by its byte-order mark.

use std::borrow::Cow;

/// UTF-8, or UTF-16 with a byte-order mark; and whether some bytes were neither, and were replaced.
pub(crate) fn decode_text(bytes: &[u8]) -> (Cow<'_, str>, bool) {
    let (unit, rest): (fn([u8; 2]) -> u16, _) = match bytes {
        [0xff, 0xfe, rest @ ..] => (u16::from_le_bytes, rest),
        [0xfe, 0xff, rest @ ..] => (u16::from_be_bytes, rest),
        _ => {
            let text =
                String::from_utf8_lossy(bytes.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(bytes));
            let has_errors = matches!(text, Cow::Owned(_));
            return (text, has_errors);
        }
    };
    let (pairs, odd) = rest.as_chunks();
    let letters = char::decode_utf16(pairs.iter().copied().map(unit)).map(Result::ok);
    let letters = letters.chain(odd.iter().map(|_| None));
    let text = letters.clone().map(|letter| letter.unwrap_or(char::REPLACEMENT_CHARACTER));
    (text.collect(), letters.clone().any(|letter| letter.is_none()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_mark_is_obeyed_and_left_out_and_a_flaw_is_reported() {
        let cases: [(&[u8], &str, bool); 6] = [
            (b"\xEF\xBB\xBFa\xC3\xA9", "aé", false),
            (b"a\xE9", "a\u{fffd}", true),
            (b"\xFF\xFEa\0\x3D\xD8\x00\xDE", "a\u{1f600}", false),
            (b"\xFE\xFF\0a\0\xE9", "aé", false),
            (b"\xFE\xFF\xD8\x3D\0a", "\u{fffd}a", true),
            (b"\xFF\xFEa\0b", "a\u{fffd}", true),
        ];
        for (bytes, text, has_errors) in cases {
            assert_eq!(decode_text(bytes), (text.into(), has_errors));
        }
    }
}
