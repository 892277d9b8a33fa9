//! MP4 and WebM, by piping frames to ffmpeg.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use super::encoder::{Context, Encoder, Frame};
use super::staging::Staged;
use crate::error::{Error, Escaped, Result, Warning};
use crate::time::Time;

/// What a video needs to know beyond its size.
pub(super) struct Settings<'a> {
    /// So many frames in so many seconds.
    pub rate: (u64, u64),
    /// A sound file, and where in it to start.
    pub audio: Option<(&'a Path, Time)>,
    pub alpha: bool,
    /// Zero leaves it to ffmpeg.
    pub threads: usize,
}

/// WebM if `WEBM`, and otherwise MP4.
pub(super) struct Video<const WEBM: bool> {
    /// Before `staged`, so that it is stopped before its file is removed.
    ffmpeg: Process,
    staged: Staged,
}

/// A child that does not outlive this, and threads that keep the last of what it prints.
struct Process {
    child: Child,
    progress: Option<JoinHandle<String>>,
    errors: Option<JoinHandle<String>>,
}

impl Drop for Process {
    fn drop(&mut self) {
        // Neither can fail for a reason other than that it has gone already.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn tail(mut stream: impl Read + Send + 'static) -> io::Result<JoinHandle<String>> {
    const KEPT: usize = 2048;
    thread::Builder::new().spawn(move || {
        let (mut text, mut buffer) = (Vec::new(), [0; KEPT]);
        while let Ok(count @ 1..) = stream.read(&mut buffer) {
            text.extend(&buffer[..count]);
            text.drain(..text.len().saturating_sub(KEPT));
        }
        String::from_utf8_lossy(&text).into_owned()
    })
}

impl Process {
    fn start(command: &mut Command) -> io::Result<Self> {
        let child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        let mut process = Self { child, progress: None, errors: None };
        #[cfg(target_os = "linux")]
        process.child.stdin.iter().for_each(super::raw::widen_pipe);
        process.progress = process.child.stdout.take().map(tail).transpose()?;
        process.errors = process.child.stderr.take().map(tail).transpose()?;
        Ok(process)
    }

    /// Ends its input and waits. It has succeeded only if it says that it wrote every frame.
    fn finish(&mut self, context: &Context<'_>) -> Result<()> {
        self.child.stdin = None;
        let status = loop {
            context.check_cancel()?;
            match self.child.try_wait().map_err(|error| Error::io("wait for", "ffmpeg", error))? {
                Some(status) => break status,
                None => thread::sleep(Duration::from_millis(5)),
            }
        };
        let [progress, errors] = [self.progress.take(), self.errors.take()]
            .map(|thread| thread.and_then(|thread| thread.join().ok()).unwrap_or_default());
        let written = progress
            .lines()
            .rev()
            .find_map(|line| line.strip_prefix("frame=")?.trim().parse().ok());
        let outcome = match written.unwrap_or(0_u64) {
            _ if !status.success() => format!("failed ({status})"),
            written if written != context.frames => {
                format!("stopped after {written} of {} frames", context.frames)
            }
            // Older versions exit with 0 when the disk fills as they end the file.
            _ if errors.contains("Error writing trailer")
                || errors.contains("Error closing file") =>
            {
                "failed".into()
            }
            _ => return Ok(()),
        };
        let path = context.path.to_string_lossy();
        let mut message = format!("cannot write {}: ffmpeg {outcome}", Escaped(&path));
        for line in errors.lines().map(str::trim).filter(|line| !line.is_empty()).take(3) {
            message += &format!("; {}", Escaped(line));
        }
        Err(Error::Encoder(message))
    }
}

/// A path that ffmpeg cannot take for an option or a protocol.
fn file_url(path: &Path) -> OsString {
    let mut url = OsString::from("file:");
    url.push(path);
    url
}

/// H.264 with half-size chroma needs even sides.
fn padded(size: [u32; 2], webm: bool) -> [u32; 2] {
    if webm { size } else { size.map(|side| side.next_multiple_of(2)) }
}

impl<const WEBM: bool> Video<WEBM> {
    pub fn open(context: &mut Context<'_>, settings: &Settings<'_>) -> Result<Self> {
        let size @ [width, height] = padded(context.size, WEBM);
        if size != context.size {
            let [w, h] = context.size;
            context.warn(&Warning::new(format!(
                "MP4 needs even sides: {w}x{h} is padded to {width}x{height}"
            )))?;
        }
        let (staged, _) = Staged::create(context.path, &context.inputs)?;
        let (frames, seconds) = settings.rate;
        let mut command = Command::new("ffmpeg");
        let words = |command: &mut Command, text: &str| _ = command.args(text.split(' '));
        words(
            &mut command,
            "-v error -nostdin -nostats -progress pipe:1 -y -f rawvideo -pix_fmt rgba",
        );
        words(
            &mut command,
            &format!("-video_size {width}x{height} -framerate {frames}/{seconds} -i pipe:0"),
        );
        if let Some((path, start)) = settings.audio {
            File::open(path).map_err(|error| Error::io("read", path, error))?;
            words(&mut command, "-protocol_whitelist file -i");
            command.arg(file_url(path));
            // The sound is cut, or filled out with silence, to the length of the picture.
            let (start, length) =
                (start.as_seconds_f64(), context.frames as f64 * seconds as f64 / frames as f64);
            let fit =
                format!("atrim=start={start:.6},asetpts=N/SR/TB,apad,atrim=duration={length:.6}");
            let codec = if WEBM { "libopus" } else { "aac" };
            words(
                &mut command,
                &format!("-map 0:v -map 1:a:0 -map_metadata -1 -af {fit} -c:a {codec} -b:a 160k"),
            );
        }
        let layout = if WEBM && settings.alpha { "yuva420p" } else { "yuv420p" };
        let convert =
            "scale=out_color_matrix=bt709:out_range=tv:flags=bicubic+accurate_rnd+full_chroma_inp";
        let tags =
            "setparams=range=tv:colorspace=bt709:color_primaries=bt709:color_trc=iec61966-2-1";
        words(&mut command, &format!("-vf {convert},format={layout},{tags}"));
        words(
            &mut command,
            "-color_range tv -colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1",
        );
        words(
            &mut command,
            if WEBM {
                "-c:v libvpx-vp9 -crf 24 -b:v 0 -deadline good -cpu-used 4 -row-mt 1 -auto-alt-ref 0 -f webm"
            } else {
                "-c:v libx264 -crf 17 -preset veryfast -movflags +faststart -f mp4"
            },
        );
        command.args(["-threads", &settings.threads.min(64).to_string()]);
        command.arg(file_url(staged.temporary()));
        let ffmpeg = Process::start(&mut command).map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => Error::Encoder(
                "MP4 and WebM need ffmpeg, which is not on the PATH; install it (apt install ffmpeg, \
                 brew install ffmpeg or winget install ffmpeg), or write GIF, APNG or PNG, which need nothing"
                    .into(),
            ),
            _ => Error::io("run", "ffmpeg", error),
        })?;
        Ok(Self { ffmpeg, staged })
    }
}

impl<const WEBM: bool> Encoder for Video<WEBM> {
    type Prepared = ();

    fn prepare(pixels: &mut Vec<u8>, size: [u32; 2]) -> Result<()> {
        if WEBM {
            bleed(pixels.as_chunks_mut().0, size[0] as usize);
        } else {
            pad(pixels, size, padded(size, WEBM));
        }
        Ok(())
    }

    fn add(&mut self, frame: Frame<'_, ()>, context: &mut Context<'_>) -> Result<()> {
        let written = self.ffmpeg.child.stdin.as_mut().map(|input| input.write_all(frame.pixels));
        if let Some(Err(error)) = written {
            self.ffmpeg.finish(context)?;
            return Err(Error::Encoder(format!("ffmpeg stopped reading: {error}")));
        }
        Ok(())
    }

    fn finish(mut self, context: &mut Context<'_>) -> Result<Vec<Staged>> {
        self.ffmpeg.finish(context)?;
        Ok(vec![self.staged])
    }
}

/// Repeats the last column and row, where the new size is one more.
fn pad(pixels: &mut Vec<u8>, [width, height]: [u32; 2], [new_width, new_height]: [u32; 2]) {
    let (line, new_line) = (width as usize * 4, new_width as usize * 4);
    if new_width > width {
        pixels.resize(new_line * height as usize, 0);
        for y in (0..height as usize).rev() {
            pixels.copy_within(y * line..(y + 1) * line, y * new_line);
            pixels.copy_within(y * new_line + line - 4..y * new_line + line, y * new_line + line);
        }
    }
    if new_height > height {
        pixels.extend_from_within(pixels.len() - new_line..);
    }
}

/// Spreads colours a little way into the clear pixels. Left black, those would darken the edges
/// when the encoder averages neighbours.
fn bleed(pixels: &mut [[u8; 4]], width: usize) {
    const REACH: usize = 2;
    let count = pixels.len();
    if pixels.iter().all(|pixel| pixel[3] != 0) {
        return;
    }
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
    fn padding_repeats_the_edge() {
        let mut pixels = [1, 2, 3].map(|value| [value; 4]).concat();
        pad(&mut pixels, [1, 3], [2, 4]);
        assert_eq!(pixels, [1, 1, 2, 2, 3, 3, 3, 3].map(|value| [value; 4]).concat());
    }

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
