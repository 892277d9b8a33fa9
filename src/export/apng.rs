//! Animated PNG. Each frame after the first holds only the rectangle that changed.

use std::fs::File;

use png::chunk::{self, ChunkType};

use super::encoder::{Context, Encoder, Frame, InOrder};
use super::region::Region;
use super::staging::Staged;
use super::stills::{encode_png, png_encoder, png_failure};
use crate::error::Result;
use crate::time::Time;

pub(super) struct Apng {
    writer: png::Writer<File>,
    staged: Staged,
    previous: Vec<u8>,
    pending: InOrder<Patch>,
    /// The next number in the sequence that frame controls and frame data share.
    sequence: u32,
}

struct Patch {
    region: Region,
    duration: Time,
    /// The rectangle as a PNG file of its own.
    png: Vec<u8>,
}

impl Apng {
    pub fn open(context: &Context<'_>) -> Result<Self> {
        let (staged, file) = Staged::create(context.path, &context.inputs)?;
        let writer = png_encoder(file, context.size, true).write_header();
        let writer = writer.map_err(|error| staged.failed(png_failure(error)))?;
        let mut apng =
            Self { writer, staged, previous: Vec::new(), pending: InOrder::new(), sequence: 0 };
        let control = [context.frames as u32, u32::from(!context.looping)];
        apng.chunk(chunk::acTL, control.map(u32::to_be_bytes).as_flattened())?;
        Ok(apng)
    }

    fn chunk(&mut self, kind: ChunkType, data: &[u8]) -> Result<()> {
        self.writer.write_chunk(kind, data).map_err(|error| self.staged.failed(png_failure(error)))
    }

    fn numbered_chunk(&mut self, kind: ChunkType, data: &[u8]) -> Result<()> {
        self.sequence += 1;
        self.chunk(kind, &[&(self.sequence - 1).to_be_bytes(), data].concat())
    }

    fn write_finished(&mut self, depth: usize) -> Result<()> {
        while let Some(Patch { region: Region { columns, rows }, duration, png }) =
            self.pending.pop(depth)?
        {
            let first = self.sequence == 0;
            let place = [columns.len(), rows.len(), columns.start, rows.start]
                .map(|n| (n as u32).to_be_bytes());
            let delay = fraction(duration).map(u16::to_be_bytes);
            // The zeros: the frame stays when its time is up, and replaces what is under it.
            self.numbered_chunk(
                chunk::fcTL,
                &[place.as_flattened(), delay.as_flattened(), &[0, 0]].concat(),
            )?;
            for data in image_data(&png) {
                if first {
                    self.chunk(chunk::IDAT, data)
                } else {
                    self.numbered_chunk(chunk::fdAT, data)
                }?;
            }
        }
        Ok(())
    }
}

impl Encoder for Apng {
    type Prepared = ();

    fn add(&mut self, frame: Frame<'_, ()>, context: &mut Context<'_>) -> Result<()> {
        let region = Region::changed(&self.previous, frame.pixels, context.size);
        let pixels = region.cut(frame.pixels, context.size);
        region.copy(frame.pixels, &mut self.previous, context.size);
        let duration = frame.end - frame.start;
        self.pending.push(context.pool.spawn(move |_| {
            let png = encode_png(&pixels, region.size(), true)?;
            Ok(Patch { region, duration, png })
        }));
        self.write_finished(context.pool.depth())
    }

    fn finish(mut self, _: &mut Context<'_>) -> Result<Vec<Staged>> {
        self.write_finished(0)?;
        self.writer.finish().map_err(|error| self.staged.failed(png_failure(error)))?;
        Ok(vec![self.staged])
    }
}

/// The contents of the IDAT chunks of a well-formed PNG file.
fn image_data(png: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut rest = &png[8..];
    let chunks = std::iter::from_fn(move || {
        let (&[a, b, c, d, kind @ ..], body) = rest.split_first_chunk::<8>()?;
        let (data, tail) = body.split_at(u32::from_be_bytes([a, b, c, d]) as usize);
        rest = &tail[4..];
        Some((ChunkType(kind), data))
    });
    chunks.filter(|(kind, _)| *kind == chunk::IDAT).map(|(_, data)| data)
}

/// A duration in seconds, as the last convergent of its continued fraction that fits 16 bits.
fn fraction(duration: Time) -> [u16; 2] {
    let (mut top, mut bottom) = (i128::from(duration.ticks()), i128::from(Time::TICKS_PER_SECOND));
    let (mut older, mut best) = ([0, 1], [1, 0]);
    while bottom != 0 {
        let next = [0, 1].map(|part| top / bottom * best[part] + older[part]);
        if next[0].max(next[1]) > i128::from(u16::MAX) {
            break;
        }
        (older, best, top, bottom) = (best, next, bottom, top % bottom);
    }
    if best[1] == 0 { [u16::MAX, 1] } else { best.map(|part| part as u16) }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::time::FrameRate;

    #[test]
    fn delays_are_exact_fractions() {
        let frame = |fps| fraction(FrameRate::new(fps).unwrap().time_of(1));
        assert_eq!([30.0, 29.97, 11.0, 0.4].map(frame), [[1, 30], [1001, 30_000], [1, 11], [5, 2]]);
        assert_eq!([Time::ZERO, Time::MAX].map(fraction), [[0, 1], [u16::MAX, 1]]);
    }
}
