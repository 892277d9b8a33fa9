//! A file's text, and what is said of its encoding.

use std::borrow::Cow;

use super::{Source, decode_text};
use crate::error::{Error, Result};

const REMEDY: &str = match cfg!(target_arch = "wasm32") {
    true => "its encoding is not UTF-8, the only one that is read on the web; save it as UTF-8",
    false => "its encoding is neither UTF-8 nor UTF-16 with a byte-order mark; save it as UTF-8",
};

impl Source {
    /// A file's text. If some of that is lost, a warning says so; and so does a
    /// later error, since a name that is misread may be its cause.
    pub fn text<'a>(&mut self, bytes: &'a [u8]) -> Result<Cow<'a, str>> {
        let (text, has_errors) = decode_text(bytes);
        // Neither JSON nor XML may hold a zero, and no parser's message would point to the cause.
        if text.chars().take(4).any(|letter| letter == '\0') {
            return Err(Error::damaged("the text", format!("cannot be read: {REMEDY}")));
        }
        if has_errors {
            self.suspect = Some(REMEDY);
            self.warn(format!("some characters of the text are lost: {REMEDY}"));
        }
        Ok(text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::import::ImportOptions;

    fn read(bytes: &[u8]) -> (Result<String>, String) {
        let mut source = Source::new(&ImportOptions::new());
        (source.text(bytes).map(String::from), format!("{:?}", source.warnings))
    }

    #[test]
    fn unicode_gives_the_same_text_in_each_form() {
        let forms: [&[u8]; 4] = [
            b"{\xC3\xA9\xE2\x82\xAC}",
            b"\xEF\xBB\xBF{\xC3\xA9\xE2\x82\xAC}",
            b"\xFF\xFE{\0\xE9\0\xAC\x20}\0",
            b"\xFE\xFF\0{\0\xE9\x20\xAC\0}",
        ];
        for (text, warnings) in forms.map(read) {
            assert_eq!((&*text.unwrap(), &*warnings), ("{é€}", "[]"));
        }
    }

    #[test]
    fn any_other_encoding_is_named_as_the_cause() {
        for bytes in [b"{\0}\0", b"\0{\0}"] {
            assert!(read(bytes).0.unwrap_err().to_string().contains("encoding"));
        }
        let (text, warnings) = read(b"{\xE9}");
        assert!(text.unwrap() == "{\u{fffd}}" && warnings.contains("encoding"));
    }
}
