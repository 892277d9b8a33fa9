//! Decoding any stretch of a sound file, with the same result however it is reached.
//!
//! The file is divided into blocks of whole packets. Each is decoded by a new decoder, which is
//! first given a fixed number of the packets before it.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use symphonia::core::codecs::audio::well_known::{CODEC_ID_AAC, CODEC_ID_MP3, CODEC_ID_VORBIS};
use symphonia::core::packet::Packet;
use symphonia::core::units::Timestamp;

use super::edit_list;
use super::input::Input;
use super::track::{Demuxer, explain, mix_down};
use crate::error::{Error, Result};
use crate::import::source::Source;
use crate::sound::{Block, Stereo};

/// A block has at least this many samples, about a second and a half.
const BLOCK_SAMPLES: u64 = 1 << 16;
/// No codec has packets this long, so a file that says so is lying.
const LONGEST_PACKET: u64 = 1 << 20;
/// By how many samples a header's count may differ from the packets', as padding makes it.
const SLACK: u64 = 4096;

/// Where a block is. Samples are counted from the first packet, lead-in included.
#[derive(Clone, Copy)]
struct Entry {
    first_sample: u64,
    /// The first packet that its decoder is given: its number and its timestamp.
    warm_up: (u64, Timestamp),
    first_packet: u64,
}

/// What reading all the packets of a file, without decoding them, finds out.
pub(super) struct Index {
    input: Input,
    pub rate: u32,
    /// So many samples in so many units of the track's timestamps.
    scale: (u64, u64),
    /// The samples in every packet, if the library's count is not to be used.
    packet_samples: Option<u64>,
    /// The samples that are the sound, without the encoder's lead-in and padding.
    content: Range<u64>,
    /// The blocks, and then an entry for the end.
    entries: Vec<Entry>,
}

impl Index {
    pub fn new(input: Input, source: &mut Source) -> Result<Self> {
        let mut demuxer = Demuxer::new(&input)?;
        let (track, rate) = (demuxer.track.clone(), demuxer.codec.sample_rate.unwrap_or(0));
        let scale = track.time_base.map_or((1, 1), |base| {
            (u64::from(base.numer.get()) * u64::from(rate), base.denom.get().into())
        });
        let is_mp3 = demuxer.codec.codec == CODEC_ID_MP3;
        let packet_samples = is_mp3.then_some(if rate < 32_000 { 576 } else { 1152 });
        let mut index =
            Self { input, rate, scale, packet_samples, content: 0..0, entries: Vec::new() };
        let found = index.scan(&mut demuxer, source)?;

        let edit = edit_list::lead_in(&index.input, track.id).map(|units| index.samples_in(units));
        let delay = track.delay.filter(|_| is_mp3).map(u64::from);
        // Without a header that counts them, the library only estimates the samples in these.
        let is_estimate = ["mp3", "aac"].contains(&demuxer.container()) && delay.is_none();
        let promised = track.num_frames.filter(|_| !is_estimate && !index.is_open_ended());
        if let Some(promised) = promised.filter(|&promised| promised > found + SLACK) {
            let [found, promised] = [found, promised].map(|count| index.seconds(count));
            let problem = format!("is cut short or damaged: it holds {found} of {promised}");
            return Err(Error::damaged("the file", problem));
        }
        // An MP3 that goes on far past its header's end is several that have been joined.
        let end = delay.zip(promised).map(|(delay, promised)| delay + promised);
        let end = end.filter(|end| (*end..end + SLACK).contains(&found)).unwrap_or(found);
        index.content = edit.or(delay).unwrap_or(0)..end;
        if index.content.is_empty() {
            return Err(Error::damaged("the file", "holds no sound"));
        }
        Ok(index)
    }

    /// Makes the entries, and gives the number of samples.
    fn scan(&mut self, demuxer: &mut Demuxer, source: &mut Source) -> Result<u64> {
        let mut decoder = demuxer.new_decoder()?;
        let warm_up = match demuxer.codec.codec {
            // A frame of MP3 may keep its data in many of those before it.
            CODEC_ID_MP3 => 24,
            CODEC_ID_AAC | CODEC_ID_VORBIS => 2,
            _ => 0,
        };
        let mut next = Entry { first_sample: 0, warm_up: (0, Timestamp::ZERO), first_packet: 0 };
        let (mut recent, mut last) = (VecDeque::new(), None::<Packet>);
        while let Some(packet) = demuxer.next_packet()? {
            // The library passes over a damaged packet or page, which leaves a gap.
            let has_gap =
                last.is_some_and(|last| packet.pts > last.pts.saturating_add(last.block_dur()));
            if has_gap || self.length_of(&packet) > LONGEST_PACKET {
                return Err(Error::damaged(self.place(next.first_sample), "is damaged"));
            }
            recent.drain(..recent.len().saturating_sub(warm_up));
            recent.push_back((next.first_packet, packet.pts));
            next.warm_up = recent[0];
            if self
                .entries
                .last()
                .is_none_or(|at| next.first_sample >= at.first_sample + BLOCK_SAMPLES)
            {
                source.spend("the sound's index", 1, size_of::<Entry>())?;
                self.entries.push(next);
            }
            next.first_sample += self.length_of(&packet);
            next.first_packet += 1;
            last = Some(packet);
        }
        self.entries.push(next);
        // The last packet of a WAV with no true size holds less than it says.
        let short_by = last.filter(|_| warm_up == 0).and_then(|last| {
            self.length_of(&last).checked_sub(decoder.decode(&last).ok()?.frames() as u64)
        });
        Ok(next.first_sample - short_by.unwrap_or(0))
    }

    /// A WAV that was written to a pipe gives a huge size in place of its own.
    fn is_open_ended(&self) -> bool {
        let size = self.input.bytes_at(4).map(u32::from_le_bytes);
        self.input.bytes_at(0) == Some(*b"RIFF") && size.is_some_and(|size| size >= 0x7fff_0000)
    }

    /// How many samples the sound has.
    pub fn count(&self) -> u64 {
        self.content.end - self.content.start
    }

    fn length_of(&self, packet: &Packet) -> u64 {
        self.packet_samples.unwrap_or_else(|| self.samples_in(packet.dur.get()))
    }

    fn samples_in(&self, duration: u64) -> u64 {
        let (samples, units) = (u128::from(self.scale.0), u128::from(self.scale.1));
        ((u128::from(duration) * samples + units / 2) / units).try_into().unwrap_or(u64::MAX)
    }

    fn seconds(&self, samples: u64) -> String {
        format!("{:.2} s", samples as f64 / f64::from(self.rate.max(1)))
    }

    fn place(&self, sample: u64) -> String {
        format!("the sound at {}", self.seconds(sample))
    }
}

/// One reader's place in a file.
pub(super) struct Stream {
    index: Arc<Index>,
    demuxer: Option<Demuxer>,
    /// The packets last read, so that playing on from one block to the next needs no seek.
    packets: VecDeque<Packet>,
    /// The number of the first of them.
    first_packet: u64,
}

impl Stream {
    pub fn new(index: Arc<Index>) -> Self {
        Self { index, demuxer: None, packets: VecDeque::new(), first_packet: 0 }
    }

    /// Decodes the block that holds `sample`.
    pub fn block(&mut self, sample: u64) -> Result<Block> {
        let (index, lead_in) = (self.index.clone(), self.index.content.start);
        let next = index.entries.partition_point(|at| at.first_sample <= sample + lead_in);
        let (entry, end) = (index.entries[next - 1], index.entries[next]);
        // After a failure there is no demuxer, and the next call starts afresh.
        let mut demuxer = self.go_to(entry.warm_up)?;
        while self.first_packet + (self.packets.len() as u64) < end.first_packet {
            self.packets.push_back(demuxer.next_packet()?.ok_or_else(changed)?);
        }

        let (mut decoder, mut samples) = (demuxer.new_decoder()?, Vec::<Stereo>::new());
        for (packet, number) in self.packets.iter().zip(self.first_packet..end.first_packet) {
            let decoded = decoder.decode(packet);
            if number >= entry.first_packet {
                let place = || index.place(entry.first_sample + samples.len() as u64);
                let decoded = decoded.map_err(|error| explain(&place(), error))?;
                if decoded.spec().rate() != index.rate {
                    let what = format!("a change of sample rate in {}", place());
                    return Err(Error::unsupported(what, "save it again as WAV or FLAC"));
                }
                let length = samples.len() + index.length_of(packet) as usize;
                mix_down(&decoded, &mut samples);
                samples.resize(length, [0.0; 2]);
            }
        }
        if samples.len() as u64 != end.first_sample - entry.first_sample {
            return Err(changed());
        }
        self.demuxer = Some(demuxer);
        let unwanted = lead_in.saturating_sub(entry.first_sample);
        Block::new(entry.first_sample + unwanted - lead_in, samples[unwanted as usize..].into())
    }

    /// Makes a packet the first of those kept, and gives a demuxer that reads on after them.
    fn go_to(&mut self, (number, timestamp): (u64, Timestamp)) -> Result<Demuxer> {
        let kept = self.first_packet..=self.first_packet + self.packets.len() as u64;
        let (demuxer, first) =
            (self.demuxer.take(), std::mem::replace(&mut self.first_packet, number));
        let mut demuxer = match demuxer {
            Some(demuxer) if kept.contains(&number) => {
                self.packets.drain(..(number - first) as usize);
                return Ok(demuxer);
            }
            Some(demuxer) => demuxer,
            None => Demuxer::new(&self.index.input)?,
        };
        self.packets.clear();
        if number > 0 && demuxer.seek(timestamp) {
            let mut packets = std::iter::from_fn(|| demuxer.next_packet().ok().flatten());
            let found = packets.find(|packet| packet.pts >= timestamp);
            if let Some(packet) = found.filter(|packet| packet.pts == timestamp) {
                self.packets.push_back(packet);
                return Ok(demuxer);
            }
        }
        // Where seeking misses the packet, counting from the start cannot.
        demuxer = Demuxer::new(&self.index.input)?;
        (0..number).try_for_each(|_| demuxer.next_packet()?.map(drop).ok_or_else(changed))?;
        Ok(demuxer)
    }
}

fn changed() -> Error {
    Error::damaged("the file", "has changed since it was opened")
}
