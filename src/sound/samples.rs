//! A sound's samples, which are decoded a block at a time by whoever reads them.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use super::Stereo;
use crate::error::{Error, Result};
use crate::time::Time;

/// A run of decoded samples.
#[derive(Clone)]
pub(crate) struct Block {
    pub first: u64,
    pub samples: Arc<[Stereo]>,
}

impl Block {
    /// Fails if a sample is not finite, as one such sample would spoil the whole mix.
    pub fn new(first: u64, samples: Arc<[Stereo]>) -> Result<Self> {
        match samples.as_flattened().iter().position(|value| !value.is_finite()) {
            Some(at) => {
                let what = format!("sample {} of the sound", first + at as u64 / 2);
                Err(Error::invalid(what, "is not finite"))
            }
            None => Ok(Self { first, samples }),
        }
    }

    fn range(&self) -> Range<u64> {
        self.first..self.first + self.samples.len() as u64
    }
}

/// Gives the block that holds a sample. A block is the same whatever was asked for before it.
pub(crate) type Decoder = Box<dyn FnMut(u64) -> Result<Block> + Send>;

/// The constant part of a sound.
pub(crate) struct Samples {
    /// Samples a second.
    pub rate: u32,
    pub count: u64,
    new_decoder: Box<dyn Fn() -> Decoder + Send + Sync>,
}

impl Samples {
    pub const RATES: std::ops::RangeInclusive<u32> = 1000..=768_000;

    pub fn streamed(
        rate: u32,
        count: u64,
        new_decoder: impl Fn() -> Decoder + Send + Sync + 'static,
    ) -> Result<Self> {
        if !Self::RATES.contains(&rate) {
            let problem = format!("is {rate}, outside 1000 to 768000");
            return Err(Error::invalid("the sound's sample rate", problem));
        }
        Ok(Self { rate, count, new_decoder: Box::new(new_decoder) })
    }

    pub fn in_memory(rate: u32, samples: Arc<[Stereo]>) -> Result<Self> {
        let block = Block::new(0, samples)?;
        Self::streamed(rate, block.samples.len() as u64, move || {
            let block = block.clone();
            Box::new(move |_| Ok(block.clone()))
        })
    }

    /// When a sample begins.
    pub fn time_of(&self, sample: u64) -> Time {
        let ticks = u128::from(sample) * Time::TICKS_PER_SECOND as u128 / u128::from(self.rate);
        Time::from_ticks(ticks.try_into().unwrap_or(i64::MAX))
    }

    /// The sample that begins nearest to `time`.
    pub fn nearest(&self, time: Time) -> u64 {
        let second = Time::TICKS_PER_SECOND as u128;
        ((time.ticks().max(0) as u128 * u128::from(self.rate) + second / 2) / second) as u64
    }
}

/// One reader's decoder of one sound, and the blocks that it read last.
pub(super) struct Reader {
    pub samples: Arc<Samples>,
    decoder: Decoder,
    /// The latest first.
    recent: VecDeque<Block>,
}

impl Reader {
    const KEPT_BLOCKS: usize = 8;

    pub fn new(samples: &Arc<Samples>) -> Self {
        Self { decoder: (samples.new_decoder)(), samples: samples.clone(), recent: VecDeque::new() }
    }

    /// Fills `out` from sample `first` on. Whatever lies outside `audible` is silence.
    pub fn read(&mut self, first: i64, audible: Range<u64>, out: &mut [Stereo]) -> Result<()> {
        out.fill([0.0; 2]);
        let end = (first + out.len() as i64).max(0) as u64;
        let end = end.min(audible.end).min(self.samples.count);
        let mut next = (first.max(0) as u64).max(audible.start);
        while next < end {
            let block = self.block(next)?;
            let count = (block.range().end.min(end) - next) as usize;
            let source = &block.samples[(next - block.first) as usize..][..count];
            out[(next as i64 - first) as usize..][..count].copy_from_slice(source);
            next += count as u64;
        }
        Ok(())
    }

    fn block(&mut self, sample: u64) -> Result<&Block> {
        let known = self.recent.iter().position(|block| block.range().contains(&sample));
        let block = match known.and_then(|index| self.recent.remove(index)) {
            Some(block) => block,
            None => (self.decoder)(sample)?,
        };
        self.recent.truncate(Self::KEPT_BLOCKS - 1);
        self.recent.push_front(block);
        Ok(&self.recent[0])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_read_spans_blocks_and_is_silent_outside_what_is_audible() {
        let pairs = || -> Decoder {
            Box::new(|sample| {
                let first = sample & !1;
                Block::new(first, [[first as f32 + 1.0; 2], [first as f32 + 2.0; 2]].into())
            })
        };
        let mut reader = Reader::new(&Arc::new(Samples::streamed(8000, 6, pairs).unwrap()));
        let mut out = [[9.0; 2]; 9];
        reader.read(-1, 1..99, &mut out).unwrap();
        assert_eq!(out.map(|[left, _]| left), [0.0, 0.0, 2.0, 3.0, 4.0, 5.0, 6.0, 0.0, 0.0]);
    }
}
