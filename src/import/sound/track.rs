//! The packets of a file's sound track, and the samples in them.

use std::io::ErrorKind;

use symphonia::core::audio::{Channels, GenericAudioBufferRef, Position};
use symphonia::core::codecs::audio::well_known::CODEC_ID_MP3;
use symphonia::core::codecs::audio::{AudioCodecParameters, AudioDecoder, AudioDecoderOptions};
use symphonia::core::errors::Error as LibraryError;
use symphonia::core::formats::probe::Hint;
use symphonia::core::formats::{FormatReader, SeekMode, SeekTo, Track, TrackType};
use symphonia::core::io::MediaSourceStream;
use symphonia::core::packet::Packet;
use symphonia::core::units::Timestamp;

use super::input::Input;
use crate::error::{Error, Result};
use crate::sound::Stereo;

const REMEDY: &str = "save it as WAV, FLAC, MP3, Ogg Vorbis or AAC-LC";

/// Says what the decoding library found wrong at `place`.
pub(super) fn explain(place: &str, error: LibraryError) -> Error {
    match error {
        LibraryError::IoError(error) if error.kind() == ErrorKind::UnexpectedEof => {
            Error::damaged(place, "is cut short")
        }
        // An MP4's index usually comes last.
        LibraryError::Unsupported(what) if what.contains("missing") => {
            Error::damaged("the file", format!("is cut short or damaged ({what})"))
        }
        LibraryError::Unsupported(what) => {
            Error::unsupported(format!("this kind of sound ({what})"), REMEDY)
        }
        LibraryError::ResetRequired => Error::unsupported("a chain of streams", REMEDY),
        other => Error::damaged(place, format!("is damaged ({other})")),
    }
}

/// Reads the packets of a file's first sound track.
pub(super) struct Demuxer {
    format: Box<dyn FormatReader>,
    pub track: Track,
    pub codec: AudioCodecParameters,
}

impl Demuxer {
    pub fn new(input: &Input) -> Result<Self> {
        let stream = MediaSourceStream::new(Box::new(input.clone()), Default::default());
        let probe = symphonia::default::get_probe();
        let format = probe.probe(&Hint::new(), stream, Default::default(), Default::default());
        let format = format.map_err(|error| match error {
            LibraryError::Unsupported(what) if what.contains("probe") => {
                Error::unsupported("the file's format", REMEDY)
            }
            other => explain("the file's header", other),
        })?;
        let track = format.default_track(TrackType::Audio).cloned();
        let track = track.ok_or_else(|| Error::damaged("the file", "has no sound track"))?;
        let codec = track.codec_params.as_ref().and_then(|codec| codec.audio()).cloned();
        let codec = codec.ok_or_else(|| Error::unsupported("the sound's codec", REMEDY))?;
        Ok(Self { format, track, codec })
    }

    /// The library's short name for the container, such as `mp3`.
    pub fn container(&self) -> &'static str {
        self.format.format_info().short_name
    }

    /// `None` at the end. A file that was written to a pipe ends without saying so.
    pub fn next_packet(&mut self) -> Result<Option<Packet>> {
        loop {
            match self.format.next_packet() {
                Ok(Some(packet)) if packet.track_id != self.track.id => {}
                Err(LibraryError::IoError(error)) if error.kind() == ErrorKind::UnexpectedEof => {
                    return Ok(None);
                }
                other => return other.map_err(|error| explain("the sound", error)),
            }
        }
    }

    /// Goes to the packet with this timestamp, or one before it, and says whether it could.
    pub fn seek(&mut self, timestamp: Timestamp) -> bool {
        let to = SeekTo::Timestamp { ts: timestamp, track_id: self.track.id };
        self.format.seek(SeekMode::Accurate, to).is_ok()
    }

    pub fn new_decoder(&self) -> Result<Box<dyn AudioDecoder>> {
        // The library trims an MP3 to a length that may be only its guess, so the index does that.
        let options = AudioDecoderOptions::default().gapless(self.codec.codec != CODEC_ID_MP3);
        symphonia::default::get_codecs().make_audio_decoder(&self.codec, &options).map_err(
            |error| match error {
                LibraryError::Unsupported(_) => Error::unsupported("the sound's codec", REMEDY),
                other => explain("the sound's header", other),
            },
        )
    }
}

/// Adds a packet's samples to `out`, in stereo.
pub(super) fn mix_down(decoded: &GenericAudioBufferRef<'_>, out: &mut Vec<Stereo>) {
    let mut interleaved = Vec::<f32>::new();
    decoded.copy_to_vec_interleaved(&mut interleaved);
    let weights = weights_of(decoded.spec().channels());
    out.extend(interleaved.chunks_exact(weights.len().max(1)).map(|channels| {
        let add = |[left, right]: Stereo, (value, weight): (&f32, &Stereo)| {
            [left + value * weight[0], right + value * weight[1]]
        };
        channels.iter().zip(&weights).fold([0.0; 2], add)
    }));
}

/// How much of each channel goes left and right. Centre and surround channels are 3 dB down, the
/// low-frequency one is left out, and the whole is scaled so that it cannot clip.
fn weights_of(channels: &Channels) -> Vec<Stereo> {
    const HALF_POWER: f32 = std::f32::consts::FRAC_1_SQRT_2;
    let left = Position::REAR_LEFT | Position::SIDE_LEFT | Position::FRONT_LEFT_CENTER;
    let right = Position::REAR_RIGHT | Position::SIDE_RIGHT | Position::FRONT_RIGHT_CENTER;
    let weight = |position: Position| match position {
        Position::FRONT_LEFT => [1.0, 0.0],
        Position::FRONT_RIGHT => [0.0, 1.0],
        Position::LFE1 => [0.0; 2],
        _ if left.contains(position) => [HALF_POWER, 0.0],
        _ if right.contains(position) => [0.0, HALF_POWER],
        _ => [HALF_POWER; 2],
    };
    let weights: Vec<Stereo> = match (channels, channels.count()) {
        (_, 1) => vec![[1.0; 2]],
        (Channels::Positioned(positions), 3..) => positions.iter().map(weight).collect(),
        (_, count) => [[1.0, 0.0], [0.0, 1.0]].into_iter().cycle().take(count).collect(),
    };
    let total = |side: usize| weights.iter().map(|weight| weight[side]).sum::<f32>();
    let scale = total(0).max(total(1)).max(1.0).recip();
    weights.iter().map(|weight| weight.map(|side| side * scale)).collect()
}
