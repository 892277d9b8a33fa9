use std::path::{Path, PathBuf};

use crate::error::{Error, Escaped, Result};

/// What an export writes. The output's name decides it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// `x.png`: one frame.
    Png,
    /// `x_%04d.png`: a file for each frame.
    PngSequence,
    /// `x.gif`: at most 255 colours a frame, and each pixel solid or clear.
    Gif,
    /// `x.apng`: an animated PNG, which loses nothing.
    Apng,
    /// `x.mp4`: H.264, through ffmpeg.
    Mp4,
    /// `x.webm`: VP9 with alpha, through ffmpeg.
    Webm,
    /// `x.json`: a sprite sheet in Aseprite's layout, with its picture in `x.png`.
    Sheet,
    /// `x.rgba`, or `-` for standard output: bare RGBA8 frames, top row first.
    Raw,
    /// `x.jpg` or `x.jpeg`: one frame, with no alpha.
    Jpeg,
    /// `x_%04d.jpg`: a file for each frame.
    JpegSequence,
    /// `x.webp`: one frame or an animation, which loses nothing.
    Webp,
    /// `x_%04d.webp`: a file for each frame.
    WebpSequence,
    /// `x.mov`: ProRes 4444 with alpha, for editors, through ffmpeg.
    Mov,
    /// `x.wav`: the mix alone, as 16-bit stereo at 48 kHz.
    Wav,
    /// `x.srt`: the cues of the piece's sounds, at the times at which it plays them.
    Srt,
    /// `x.vtt`: the same, as WebVTT.
    Vtt,
    /// `x.html`: one page that plays the piece and stops at each wait for a key, through ffmpeg.
    Html,
    /// `x.pdf`: a page for each wait for a key.
    Pdf,
}

impl Format {
    /// The format that a name stands for, in any case of letters.
    ///
    /// # Errors
    ///
    /// If the name stands for no format.
    pub fn of(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let ending = path.extension().unwrap_or_default().to_ascii_lowercase();
        let is_numbered = Numbered::parse(path).is_some();
        Ok(match ending.to_str().unwrap_or_default() {
            _ if path == Path::new("-") => Self::Raw,
            "png" if is_numbered => Self::PngSequence,
            "png" => Self::Png,
            "jpg" | "jpeg" if is_numbered => Self::JpegSequence,
            "jpg" | "jpeg" => Self::Jpeg,
            "webp" if is_numbered => Self::WebpSequence,
            "webp" => Self::Webp,
            "gif" => Self::Gif,
            "apng" => Self::Apng,
            "mp4" => Self::Mp4,
            "webm" => Self::Webm,
            "mov" => Self::Mov,
            "wav" => Self::Wav,
            "srt" => Self::Srt,
            "vtt" => Self::Vtt,
            "html" | "htm" => Self::Html,
            "pdf" => Self::Pdf,
            "json" => Self::Sheet,
            "rgba" => Self::Raw,
            _ => {
                return Err(Error::Usage(format!(
                    "cannot tell what to write to {}: end its name in .gif, .webp, .apng, .png, \
                     _%04d.png, .jpg, .mp4, .webm, .mov, .wav, .srt, .vtt, .html, .pdf, .json or \
                     .rgba, or give - for raw frames on standard output",
                    Escaped(&path.to_string_lossy())
                )));
            }
        })
    }

    /// Whether it can hold clear pixels.
    pub fn has_alpha(self) -> bool {
        !matches!(self, Self::Mp4 | Self::Jpeg | Self::JpegSequence | Self::Html | Self::Pdf)
            && !self.is_pictureless()
    }

    /// Whether it holds only one frame.
    pub(crate) fn is_still(self) -> bool {
        matches!(self, Self::Png | Self::Jpeg)
    }

    /// Whether it is a file for each frame.
    pub(crate) fn is_sequence(self) -> bool {
        matches!(self, Self::PngSequence | Self::JpegSequence | Self::WebpSequence)
    }

    /// Whether each frame has a duration of its own.
    pub(crate) fn has_durations(self) -> bool {
        matches!(self, Self::Gif | Self::Apng | Self::Webp | Self::Sheet)
    }

    /// The names that an output at `path` takes: that one, and that of a sheet's picture.
    pub(crate) fn files(self, path: &Path) -> impl Iterator<Item = PathBuf> + use<> {
        let picture = (self == Self::Sheet).then(|| path.with_extension("png"));
        [path.to_owned()].into_iter().chain(picture)
    }

    /// Whether it goes through ffmpeg, can hold sound, and needs frames of equal length.
    pub fn is_video(self) -> bool {
        matches!(self, Self::Mp4 | Self::Webm | Self::Mov | Self::Html)
    }

    /// Whether it shows the piece as it stands at each wait for a key.
    pub(crate) fn shows_waits(self) -> bool {
        matches!(self, Self::Html | Self::Pdf)
    }

    /// Whether it can hold sound.
    pub(crate) fn has_sound(self) -> bool {
        self.is_video() || self == Self::Wav
    }

    /// Whether it is only sound or subtitles, so that nothing is drawn for it.
    pub(crate) fn is_pictureless(self) -> bool {
        matches!(self, Self::Wav | Self::Srt | Self::Vtt)
    }
}

/// A path whose file name holds `%d` or `%0Nd`.
#[derive(Clone, Debug)]
pub(crate) struct Numbered {
    path: PathBuf,
    before: String,
    digits: usize,
    after: String,
}

impl Numbered {
    pub fn parse(path: &Path) -> Option<Self> {
        let name = path.file_name()?.to_str()?;
        name.match_indices('%').find_map(|(at, _)| {
            let (width, after) = name[at + 1..].split_once('d')?;
            let plain = width.len() <= 3 && width.bytes().all(|byte| byte.is_ascii_digit());
            plain.then(|| Self {
                path: path.to_owned(),
                before: name[..at].to_owned(),
                digits: width.parse().unwrap_or(0),
                after: after.to_owned(),
            })
        })
    }

    pub fn path(&self, number: u64) -> PathBuf {
        let Self { path, before, digits, after } = self;
        path.with_file_name(format!("{before}{number:0digits$}{after}"))
    }

    /// Whether a file of this name, in the sequence's folder, would be one of its frames.
    pub fn fits(&self, name: &str) -> bool {
        let digits =
            name.strip_prefix(&self.before).and_then(|rest| rest.strip_suffix(&self.after));
        let number = digits.and_then(|digits| digits.parse().ok());
        number.is_some_and(|number| self.path(number).ends_with(name))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_name_decides_the_format() {
        let names = ["a.PNG", "a%d.png", "50% done.png", "f%04d/a.png", "-", "a.b.WebM"];
        let expected =
            [Format::Png, Format::PngSequence, Format::Png, Format::Png, Format::Raw, Format::Webm];
        assert_eq!(names.map(|name| Format::of(name).unwrap()), expected);
        assert!(Format::of("a.avi").unwrap_err().to_string().contains("a.avi"));
    }

    #[test]
    fn numbers_are_padded_and_never_cut() {
        let pattern = Numbered::parse(Path::new("out/100%_%03d_d.png")).unwrap();
        assert_eq!(pattern.path(7), Path::new("out/100%_007_d.png"));
        assert_eq!(pattern.path(1234), Path::new("out/100%_1234_d.png"));
    }
}
