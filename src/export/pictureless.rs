//! The outputs that have no picture: the mix as WAV, and the subtitles as SRT or WebVTT.

use std::io::Write;

use super::Format;
use super::encoder::Context;
use super::sound::{Accompaniment, SAMPLE_RATE};
use super::staging::Staged;
use crate::error::{Error, Result, Warning};

pub(super) fn write(
    format: Format,
    mut accompaniment: Accompaniment<'_>,
    context: &mut Context<'_>,
) -> Result<Staged> {
    let (staged, mut file) = Staged::create(context.path, &context.inputs)?;
    let mut write = |bytes: &[u8]| file.write_all(bytes).map_err(|error| staged.failed(error));
    if format == Format::Wav {
        if !accompaniment.has_sound() {
            context.warn(&Warning::new("the piece has no sound, so the WAV is silent"))?;
        }
        write(&wav_header(accompaniment.sample_count())?)?;
        accompaniment.write_pcm(context, write)?;
    } else {
        let cues = accompaniment.cues()?;
        if cues.all().is_empty() {
            context
                .warn(&Warning::new("no sound with cues is played, so there are no subtitles"))?;
        }
        write(if format == Format::Srt { cues.to_srt() } else { cues.to_vtt() }.as_bytes())?;
    }
    Ok(staged)
}

/// The start of a file of `count` samples of 16-bit stereo.
fn wav_header(count: u64) -> Result<Vec<u8>> {
    const FRAME_BYTES: u16 = 4;
    let size = u32::try_from(count * u64::from(FRAME_BYTES) + 36).map_err(|_| {
        Error::unsupported("a WAV of over six hours", "write it in parts, with --frames A..B")
    })?;
    let (pcm, channels, bits) = (1_u16, 2_u16, 16_u16);
    let fields: [&[u8]; 12] = [
        b"RIFF",
        &size.to_le_bytes(),
        b"WAVEfmt ",
        &16_u32.to_le_bytes(),
        &pcm.to_le_bytes(),
        &channels.to_le_bytes(),
        &SAMPLE_RATE.to_le_bytes(),
        &(SAMPLE_RATE * u32::from(FRAME_BYTES)).to_le_bytes(),
        &FRAME_BYTES.to_le_bytes(),
        &bits.to_le_bytes(),
        b"data",
        &(size - 36).to_le_bytes(),
    ];
    Ok(fields.concat())
}
