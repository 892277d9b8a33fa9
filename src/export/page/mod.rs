//! One web page that holds the piece as a video, with its chapters, subtitles and waits for a key.

use std::fs::File;
use std::io::{self, BufWriter, Read, Write};

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};

use super::encoder::{Context, Encoder, Frame, Prepare};
use super::staging::Staged;
use super::video::{Settings, Video};
use crate::error::Result;
use crate::time::Time;

/// The video is cut into parts of this many bytes, since a browser's strings have a longest length.
const PART: u64 = 3 << 20;

pub(super) struct Page {
    video: Video,
    /// What the page's script needs to know of the piece.
    piece: Value,
}

/// How the piece plays, beyond what its video holds.
pub(super) struct Playing {
    pub is_looping: bool,
    /// Whether the picture has the subtitles in it already.
    pub has_subtitles: bool,
}

impl Page {
    pub fn open(
        context: &mut Context<'_>,
        mut settings: Settings<'_>,
        playing: Playing,
    ) -> Result<Self> {
        let (frames, seconds) = settings.rate;
        let fps = frames as f64 / seconds as f64;
        // The first frame at or after a time, which may have been rounded up to a tick.
        let frame = |time: Time| {
            ((time.as_seconds_f64() * fps - 1e-4).ceil() as u64).min(context.frames - 1)
        };
        let cues = settings.accompaniment.cues()?;
        let cues = cues.all().iter().map(|cue| {
            json!({"start": cue.start().as_seconds_f64(), "end": cue.end().as_seconds_f64(), "text": cue.text()})
        });
        let chapters = settings.accompaniment.chapters();
        let chapters =
            chapters.iter().map(|(at, name)| json!({"frame": frame(at.start), "name": name}));
        let mut waits: Vec<_> = settings.accompaniment.waits().into_iter().map(frame).collect();
        waits.dedup();
        let piece = json!({
            "size": context.size,
            "fps": fps,
            "frames": context.frames,
            "looping": playing.is_looping,
            "hasSound": settings.accompaniment.has_sound(),
            "showsCues": !playing.has_subtitles,
            "chapters": Value::from_iter(chapters),
            "waits": waits,
            "cues": Value::from_iter(cues),
        });
        Ok(Self { video: Video::open(context, settings)?, piece })
    }
}

/// Writes the template with each `{field}` filled in. What is filled in is never searched again.
fn write_page(out: &mut impl Write, title: &str, piece: &Value, mut video: File) -> io::Result<()> {
    let mut fields = include_str!("page.html").split(['{', '}']);
    while let Some(text) = fields.next() {
        out.write_all(text.as_bytes())?;
        match fields.next() {
            Some("title") => write!(out, "{}", title.replace('&', "&amp;").replace('<', "&lt;"))?,
            Some("style") => out.write_all(include_bytes!("page.css"))?,
            Some("script") => out.write_all(include_bytes!("page.js"))?,
            // Within a script, only a `<` can begin anything that ends it.
            Some("piece") => write!(out, "{}", piece.to_string().replace('<', "\\u003c"))?,
            Some("video") => {
                let mut part = Vec::new();
                while Read::by_ref(&mut video).take(PART).read_to_end(&mut part)? > 0 {
                    let text = STANDARD.encode(std::mem::take(&mut part));
                    writeln!(out, r#"<script class="video" type="text/plain">{text}</script>"#)?;
                }
            }
            _ => {}
        }
    }
    out.flush()
}

impl Encoder for Page {
    type Prepared = Vec<u8>;

    fn preparer(&self) -> Prepare<Vec<u8>> {
        self.video.preparer()
    }

    fn add(&mut self, frame: Frame<'_, Vec<u8>>, context: &mut Context<'_>) -> Result<()> {
        self.video.add(frame, context)
    }

    fn finish(self, context: &mut Context<'_>) -> Result<Vec<Staged>> {
        // The video is never given its name, and so is removed on leaving here.
        let videos = self.video.finish(context)?;
        let (staged, file) = Staged::create(context.path, &context.inputs)?;
        let title = context.path.file_stem().unwrap_or_default().to_string_lossy();
        File::open(videos[0].temporary())
            .and_then(|video| write_page(&mut BufWriter::new(file), &title, &self.piece, video))
            .map_err(|error| staged.failed(error))?;
        Ok(vec![staged])
    }
}
