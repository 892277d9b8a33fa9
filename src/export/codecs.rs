//! Which of ffmpeg's encoders writes each kind of video.

use super::Format;
use super::ffmpeg::{INSTALL, has_encoder};
use crate::error::{Error, Result, Warning};

/// One of ffmpeg's encoders, and how it is asked for good quality.
pub(super) struct Codec {
    pub name: &'static str,
    /// `RATE` stands for a generous number of bits a second.
    pub options: &'static str,
    pub has_alpha: bool,
}

const fn codec(name: &'static str, options: &'static str, has_alpha: bool) -> Codec {
    Codec { name, options, has_alpha }
}

/// A kind of file, and the encoders that suit it, best first. None needs particular hardware.
pub(super) struct Container {
    name: &'static str,
    pub options: &'static str,
    /// The layout of pixels without alpha, and with.
    pub layouts: [&'static str; 2],
    pub pictures: &'static [Codec],
    pub sounds: &'static [Codec],
}

const MP4: Container = Container {
    name: "MP4",
    options: "-movflags +faststart -f mp4",
    layouts: ["yuv420p"; 2],
    pictures: &[
        codec("libx264", "-crf 17 -preset veryfast", false),
        codec("libopenh264", "-b:v RATE", false),
        codec("h264_videotoolbox", "-b:v RATE -allow_sw 1", false),
        codec("mpeg4", "-q:v 2", false),
    ],
    sounds: &[codec("aac", "-b:a 192k", false), codec("libmp3lame", "-b:a 192k", false)],
};

const WEBM: Container = Container {
    name: "WebM",
    options: "-f webm",
    layouts: ["yuv420p", "yuva420p"],
    pictures: &[
        codec(
            "libvpx-vp9",
            "-crf 24 -b:v 0 -deadline good -cpu-used 4 -row-mt 1 -auto-alt-ref 0",
            true,
        ),
        codec("libvpx", "-crf 6 -b:v RATE -auto-alt-ref 0", true),
        codec("libaom-av1", "-crf 24 -b:v 0 -cpu-used 8 -row-mt 1", false),
    ],
    sounds: &[
        codec("libopus", "-b:a 160k", false),
        codec("libvorbis", "-q:a 6", false),
        codec("opus", "-b:a 160k -strict experimental", false),
    ],
};

const MOV: Container = Container {
    name: "MOV",
    options: "-f mov",
    layouts: ["yuv444p10le", "yuva444p10le"],
    pictures: &[
        codec("prores_ks", "-profile:v 4 -vendor apl0", true),
        codec("prores_aw", "-profile:v 4 -vendor apl0", true),
    ],
    sounds: &[codec("pcm_s16le", "", false)],
};

impl Container {
    pub fn of(format: Format) -> &'static Self {
        match format {
            Format::Webm => &WEBM,
            Format::Mov => &MOV,
            _ => &MP4,
        }
    }

    /// The first of `codecs` that ffmpeg has, and a warning if that is not the best.
    pub fn choose(&self, codecs: &'static [Codec]) -> Result<(&'static Codec, Option<Warning>)> {
        let best = codecs[0].name;
        for codec in codecs {
            if has_encoder(codec.name)? {
                let warning = format!("this ffmpeg lacks {best}, so {} is used", codec.name);
                return Ok((codec, (codec.name != best).then(|| Warning::new(warning))));
            }
        }
        let names: Vec<_> = codecs.iter().map(|codec| codec.name).collect();
        Err(Error::Encoder(format!(
            "this ffmpeg has no encoder for {} ({}); install a build that has {best} ({INSTALL})",
            self.name,
            names.join(", ")
        )))
    }
}
