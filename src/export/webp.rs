//! WebP that loses nothing. In an animation, each frame after the first holds only the rectangle
//! that changed.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, Seek, SeekFrom, Write};

use super::encoder::{Context, Encoder, Frame, InOrder, rounded};
use super::region::Region;
use super::staging::Staged;
use crate::error::{Error, Result, Warning};

/// Browsers show a frame of fewer milliseconds than this for 100.
const SHORTEST: i64 = 11;
/// A duration has 24 bits.
const LONGEST: i64 = (1 << 24) - 1;
/// "RIFF", the size and "WEBP".
const HEADER: usize = 12;

/// One picture as a file.
pub(super) fn encode_webp(pixels: &[u8], [width, height]: [u32; 2]) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    image_webp::WebPEncoder::new(&mut bytes)
        .encode(pixels, width, height, image_webp::ColorType::Rgba8)
        .map_err(|error| Error::Encoder(format!("cannot encode a WebP image: {error}")))?;
    Ok(bytes)
}

pub(super) struct AnimatedWebp {
    file: File,
    staged: Staged,
    previous: Vec<u8>,
    /// Each frame's rectangle, and that as a file of its own.
    pending: InOrder<(Region, Vec<u8>)>,
    /// When each pending frame starts, in milliseconds.
    starts: VecDeque<i64>,
    end: i64,
}

/// The low 24 bits of each number, least first.
fn triples(numbers: impl IntoIterator<Item = usize>) -> impl Iterator<Item = u8> {
    numbers.into_iter().flat_map(|number| number.to_le_bytes().into_iter().take(3))
}

impl AnimatedWebp {
    pub fn open(context: &Context<'_>) -> Result<Self> {
        let (staged, mut file) = Staged::create(context.path, &context.inputs)?;
        // The flags say that it has alpha and is animated.
        let mut header = b"RIFF\0\0\0\0WEBPVP8X\x0a\0\0\0\x12\0\0\0".to_vec();
        header.extend(triples(context.size.map(|side| side as usize - 1)));
        // A clear background, then how many times it plays, of which zero is for ever.
        header.extend(b"ANIM\x06\0\0\0\0\0\0\0");
        header.extend(u16::from(!context.looping).to_le_bytes());
        file.write_all(&header).map_err(|error| staged.failed(error))?;
        let (previous, starts) = Default::default();
        Ok(Self { file, staged, previous, pending: InOrder::new(), starts, end: 0 })
    }

    fn write_finished(&mut self, depth: usize) -> Result<()> {
        while let Some((Region { columns, rows }, image)) = self.pending.pop(depth)? {
            let start = self.starts.pop_front().unwrap_or(0);
            let duration =
                (self.starts.front().unwrap_or(&self.end) - start).clamp(SHORTEST, LONGEST);
            let mut head = b"ANMF".to_vec();
            head.extend(((16 + image.len() - HEADER) as u32).to_le_bytes());
            head.extend(triples([columns.start / 2, rows.start / 2]));
            head.extend(triples([columns.len() - 1, rows.len() - 1, duration as usize]));
            // The frame replaces what is under it, and stays when its time is up.
            head.push(0b10);
            let written = [&head, &image[HEADER..]].map(|bytes| self.file.write_all(bytes));
            written.into_iter().collect::<io::Result<()>>().map_err(|e| self.staged.failed(e))?;
        }
        Ok(())
    }

    fn write_size(&mut self) -> io::Result<()> {
        let size = u32::try_from(self.file.stream_position()? - 8);
        let size = size.map_err(|_| io::Error::other("a WebP file holds at most 4 GiB"))?;
        self.file.seek(SeekFrom::Start(4))?;
        self.file.write_all(&size.to_le_bytes())
    }
}

impl Encoder for AnimatedWebp {
    type Prepared = ();

    fn add(&mut self, frame: Frame<'_, ()>, context: &mut Context<'_>) -> Result<()> {
        let start = rounded(frame.start, 1000);
        self.end = rounded(frame.end, 1000);
        if self.starts.back().is_some_and(|last| start - last < SHORTEST) {
            return context.warn(&Warning::new(
                "a WebP shows at most 90 frames a second, so some were dropped; its duration is kept",
            ));
        }
        let mut region = Region::changed(&self.previous, frame.pixels, context.size);
        // A frame's corner is stored halved.
        region.columns.start &= !1;
        region.rows.start &= !1;
        let pixels = region.cut(frame.pixels, context.size);
        region.copy(frame.pixels, &mut self.previous, context.size);
        let encode =
            move |_: &mut _| encode_webp(&pixels, region.size()).map(|file| (region, file));
        self.pending.push(context.pool.spawn(encode));
        self.starts.push_back(start);
        // The last one stays, since the next decides how long it lasts.
        self.write_finished(context.pool.depth() + 1)
    }

    fn finish(mut self, _: &mut Context<'_>) -> Result<Vec<Staged>> {
        self.write_finished(0)?;
        self.write_size().map_err(|error| self.staged.failed(error))?;
        Ok(vec![self.staged])
    }
}
