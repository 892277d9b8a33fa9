//! Bytes to text.

use std::borrow::Cow;

/// UTF-8, or UTF-16 with a byte-order mark; and whether some bytes were neither, and were replaced.
#[cfg(not(target_arch = "wasm32"))]
pub(crate) fn decode_text(bytes: &[u8]) -> (Cow<'_, str>, bool) {
    let (text, _, has_errors) = encoding_rs::UTF_8.decode(bytes);
    (text, has_errors)
}

/// UTF-8 alone, since the library's tables would be a tenth of a viewer's download.
#[cfg(target_arch = "wasm32")]
pub(crate) fn decode_text(bytes: &[u8]) -> (Cow<'_, str>, bool) {
    let text = String::from_utf8_lossy(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes));
    let has_errors = matches!(text, Cow::Owned(_));
    (text, has_errors)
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
