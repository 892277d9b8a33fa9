//! MP4, WebM and MOV, by piping frames to ffmpeg.

use std::fmt::Write as _;
use std::fs::OpenOptions;
use std::io::Write;
use std::ops::Range;

use tempfile::TempPath;

use super::Format;
use super::codecs::{Codec, Container};
use super::encoder::{Context, Encoder, Frame, Prepare, rounded};
use super::ffmpeg::{Ffmpeg, Process, is_before_version_6};
use super::sound::{Accompaniment, SAMPLE_RATE, temporary_file};
use super::staging::Staged;
use super::yuv;
use crate::error::{Error, Result, Warning};
use crate::time::Time;

/// The filter by which ffmpeg converts RGBA, and a comma.
const SCALE: &str =
    "scale=out_color_matrix=bt709:out_range=tv:flags=bicubic+accurate_rnd+full_chroma_inp,";

/// What a video needs to know beyond its size.
pub(super) struct Settings<'a> {
    pub format: Format,
    /// So many frames in so many seconds.
    pub rate: (u64, u64),
    pub accompaniment: Accompaniment<'a>,
    pub alpha: bool,
    /// Zero leaves it to ffmpeg.
    pub threads: usize,
}

pub(super) struct Video {
    /// First, so that it is stopped before its files are removed.
    ffmpeg: Process,
    staged: Staged,
    _inputs: [Option<TempPath>; 2],
    /// The size of the planes of YUV that ffmpeg is given, unless it is given RGBA.
    planes: Option<[u32; 2]>,
}

/// H.264 with half-size chroma needs even sides.
fn padded(size: [u32; 2]) -> [u32; 2] {
    size.map(|side| side.next_multiple_of(2))
}

impl Video {
    pub fn open(context: &mut Context<'_>, settings: Settings<'_>) -> Result<Self> {
        let Settings { format, rate: (frames, seconds), mut accompaniment, alpha, threads } =
            settings;
        let size @ [width, height] =
            if format.has_alpha() { context.size } else { padded(context.size) };
        if size != context.size {
            let [w, h] = context.size;
            context.warn(&Warning::new(format!(
                "MP4 needs even sides: {w}x{h} is padded to {width}x{height}"
            )))?;
        }
        let container = Container::of(format);
        let picture = choose(container, container.pictures, context)?;
        let alpha = alpha && format.has_alpha();
        if alpha && !picture.has_alpha {
            context.warn(&Warning::new(format!("{} keeps no transparency", picture.name)))?;
        }
        let (staged, _) = Staged::create(context.path, &context.inputs)?;
        let mix = accompaniment.has_sound().then(|| write_mix(&mut accompaniment, context));
        let chapters = Some(accompaniment.chapters()).filter(|chapters| !chapters.is_empty());
        let chapters = chapters.map(|chapters| temporary_file(chapter_list(&chapters).as_bytes()));
        let (mix, chapters) = (mix.transpose()?, chapters.transpose()?);

        let layout = container.layouts[usize::from(alpha && picture.has_alpha)];
        let planes = (layout == yuv::LAYOUT && !alpha).then_some(size);
        let (given, convert) = match planes {
            Some(_) => (layout, ""),
            None => ("rgba", SCALE),
        };
        let mut ffmpeg = Ffmpeg::new();
        ffmpeg.words(&format!("-f rawvideo -pix_fmt {given} -video_size {width}x{height}"));
        ffmpeg.words(&format!("-framerate {frames}/{seconds} -i pipe:0"));
        if let Some(chapters) = &chapters {
            ffmpeg.words("-f ffmetadata -i").file(chapters);
        }
        if let Some(mix) = &mix {
            let Codec { name, options, .. } = choose(container, container.sounds, context)?;
            // Older versions make room for Opus's lead-in by delaying the picture as much.
            if *name == "libopus" && is_before_version_6()? {
                ffmpeg.words("-itsoffset 0.0065");
            }
            ffmpeg.words(&format!("-f s16le -ar {SAMPLE_RATE} -ac 2 -i")).file(mix);
            ffmpeg.words(&format!("-c:a {name} {options}"));
        }
        let tags =
            "setparams=range=tv:colorspace=bt709:color_primaries=bt709:color_trc=iec61966-2-1";
        ffmpeg.words(&format!("-vf {convert}format={layout},{tags}"));
        ffmpeg.words(
            "-color_range tv -colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1",
        );
        let pixel_rate = f64::from(width) * f64::from(height) * frames as f64 / seconds as f64;
        let bit_rate = (pixel_rate * 0.3).clamp(2e5, 1e9).round().to_string();
        ffmpeg.words(&format!(
            "-c:v {} {}",
            picture.name,
            picture.options.replace("RATE", &bit_rate)
        ));
        if format == Format::Html {
            // The page rewinds by seeking, which decodes from the last key frame.
            ffmpeg.words(&format!("-g {}", (2 * frames).div_ceil(seconds)));
        }
        ffmpeg.words(container.options).words(&format!("-threads {}", threads.min(64)));
        let ffmpeg = ffmpeg.file(staged.temporary()).start()?;
        Ok(Self { ffmpeg, staged, _inputs: [mix, chapters], planes })
    }

    fn wait(&mut self, context: &Context<'_>) -> Result<()> {
        self.ffmpeg.finish(context.path, context.frames, context.cancel)
    }
}

fn choose(
    container: &Container,
    codecs: &'static [Codec],
    context: &mut Context<'_>,
) -> Result<&'static Codec> {
    let (codec, warning) = container.choose(codecs)?;
    warning.iter().try_for_each(|warning| context.warn(warning)).map(|()| codec)
}

/// Writes the bare samples of the mix to a temporary file.
fn write_mix(accompaniment: &mut Accompaniment<'_>, context: &mut Context<'_>) -> Result<TempPath> {
    let path = temporary_file(&[])?;
    let failed = |error| Error::io("write", &path, error);
    let mut file = OpenOptions::new().write(true).open(&path).map_err(failed)?;
    accompaniment.write_pcm(context, |bytes| file.write_all(bytes).map_err(failed))?;
    Ok(path)
}

/// Chapters in ffmpeg's own format for metadata.
fn chapter_list(chapters: &[(Range<Time>, &str)]) -> String {
    let mut list = String::from(";FFMETADATA1\n");
    for (stretch, name) in chapters {
        let [start, end] = [stretch.start, stretch.end].map(|time| rounded(time, 1000));
        _ = write!(list, "[CHAPTER]\nTIMEBASE=1/1000\nSTART={start}\nEND={end}\ntitle=");
        for letter in name.replace(char::is_control, " ").chars() {
            list.extend(matches!(letter, '=' | ';' | '#' | '\\').then_some('\\'));
            list.push(letter);
        }
        // ffmpeg takes even an escaped backslash at the end of a line to continue it.
        list += if name.ends_with('\\') { " \n" } else { "\n" };
    }
    list
}

impl Encoder for Video {
    /// What ffmpeg is given, or nothing if that is the pixels themselves.
    type Prepared = Vec<u8>;

    fn preparer(&self) -> Prepare<Vec<u8>> {
        let planes = self.planes;
        Box::new(move |image, bytes| {
            if let Some(size) = planes {
                yuv::update(bytes, size, &image.pixels, image.size(), image.changes());
                return Ok(());
            }
            bytes.clear();
            if image.pixels.as_chunks::<4>().0.iter().any(|pixel| pixel[3] == 0) {
                bytes.extend_from_slice(&image.pixels);
                bleed(bytes.as_chunks_mut().0, image.size()[0] as usize);
            }
            Ok(())
        })
    }

    fn add(&mut self, frame: Frame<'_, Vec<u8>>, context: &mut Context<'_>) -> Result<()> {
        let bytes = if frame.prepared.is_empty() { frame.pixels } else { frame.prepared };
        if let Some(Err(error)) = self.ffmpeg.input().map(|input| input.write_all(bytes)) {
            self.wait(context)?;
            return Err(Error::Encoder(format!("ffmpeg stopped reading: {error}")));
        }
        Ok(())
    }

    fn finish(mut self, context: &mut Context<'_>) -> Result<Vec<Staged>> {
        self.wait(context)?;
        Ok(vec![self.staged])
    }
}

/// Spreads colours a little way into the clear pixels. Left black, those would darken the edges
/// when the encoder averages neighbours.
fn bleed(pixels: &mut [[u8; 4]], width: usize) {
    const REACH: usize = 2;
    let count = pixels.len();
    for step in [1, width] {
        for _ in 0..REACH {
            // Each sweep reads what it has yet to write, and so spreads by one pixel.
            let mut take = |to: usize, from: usize| {
                if pixels[to] == [0; 4] {
                    let [r, g, b, _] = pixels[from];
                    pixels[to] = [r, g, b, 0];
                }
            };
            let pairs = 0..count.saturating_sub(step);
            pairs.clone().for_each(|index| take(index, index + step));
            pairs.rev().for_each(|index| take(index + step, index));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn colour_bleeds_and_alpha_does_not() {
        let mut pixels = [[0; 4]; 15 * 15];
        pixels[7 * 15 + 7] = [9, 8, 7, 255];
        bleed(&mut pixels, 15);
        assert_eq!(
            [pixels[5 * 15 + 9], pixels[7 * 15 + 7], pixels[0]],
            [[9, 8, 7, 0], [9, 8, 7, 255], [0; 4]]
        );
    }
}
