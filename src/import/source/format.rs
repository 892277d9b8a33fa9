use super::Foreign;
use crate::error::Error;

/// A kind of file, told by its content alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Format {
    Glb,
    /// A glTF model or a sprite sheet; only parsing tells which.
    Json,
    Aseprite,
    Gif,
    /// Still or animated.
    Png,
    Jpeg,
    Webp,
    /// XML of any kind: its root may lie far in, behind comments and entities.
    Svg,
    /// Perhaps a compressed SVG.
    Gzip,
    /// A format that people often try and Kinora does not read.
    Foreign(Foreign),
    Unknown,
}

impl Format {
    pub fn of(bytes: &[u8]) -> Self {
        match bytes {
            [b'g', b'l', b'T', b'F', ..] => return Self::Glb,
            [b'G', b'I', b'F', b'8', ..] => return Self::Gif,
            [0x89, b'P', b'N', b'G', ..] => return Self::Png,
            [0xFF, 0xD8, 0xFF, ..] => return Self::Jpeg,
            [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => return Self::Webp,
            [_, _, _, _, 0xE0, 0xA5, _, _, _, _, _, _, _, 0, ..] => return Self::Aseprite,
            [0x1F, 0x8B, ..] => return Self::Gzip,
            _ => {}
        }
        if let Some(format) = Foreign::by_content(bytes) {
            return Self::Foreign(format);
        }
        // Text formats begin with ASCII, which shows through a byte-order mark and UTF-16's zeros.
        let body = bytes.iter().skip_while(|byte| b"\xEF\xBB\xBF\xFE\xFF".contains(byte));
        let letters = body.take(1 << 16).filter(|&&byte| byte != 0).map(|&byte| char::from(byte));
        let start: String = letters.skip_while(char::is_ascii_whitespace).take(16).collect();
        let begins =
            |tag: &str| start.get(..tag.len()).is_some_and(|s| s.eq_ignore_ascii_case(tag));
        match start.chars().next() {
            Some('{') => Self::Json,
            // JSON has no comments, and its parser is the one to say so.
            Some('/') if begins("//") || begins("/*") => Self::Json,
            Some('<') if begins("<!doctype html") || begins("<html") => {
                Self::Foreign(Foreign::WEB_PAGE)
            }
            Some('<') => Self::Svg,
            _ => Self::Unknown,
        }
    }

    /// The error for a file of this format where `wanted`, such as "a glTF model", was expected.
    pub fn is_not(self, wanted: &str) -> Error {
        let found = match self {
            Self::Glb => "a GLB model",
            Self::Json => "JSON",
            Self::Aseprite => "an Aseprite file",
            Self::Gif => "a GIF",
            Self::Png => "a PNG",
            Self::Jpeg => "a JPEG",
            Self::Webp => "a WebP image",
            Self::Svg => "XML",
            Self::Gzip => "a gzip-compressed file",
            Self::Foreign(format) => format.name,
            Self::Unknown => return Error::damaged("the file", format!("is not {wanted}")),
        };
        Error::damaged("the file", format!("is {found}, not {wanted}"))
    }

    /// The error for a format whose Cargo feature is off.
    #[allow(dead_code, reason = "unused when every feature is on")]
    pub fn disabled(feature: &str) -> Error {
        let remedy = format!("build Kinora with its `{feature}` feature");
        Error::unsupported("in this build, the file's format", remedy)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_formats_are_known_in_any_encoding() {
        assert_eq!(Format::of(b"\xFF\xFE\r\0\n\0{\0"), Format::Json);
        assert_eq!(Format::of(b"\xEF\xBB\xBF <?xml"), Format::Svg);
        assert_eq!(Format::of(b"hello"), Format::Unknown);
    }

    #[test]
    fn a_downloaded_error_page_is_named() {
        let error = Format::of(b"<!DOCTYPE html>").is_not("a model");
        assert_eq!(error.to_string(), "the file is a web page, not a model");
    }
}
