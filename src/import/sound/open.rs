use std::fs::{File, Metadata};
use std::path::Path;
use std::sync::Arc;

use super::input::Input;
use super::stream::{Index, Stream};
use crate::error::{Error, Result};
use crate::import::source::{Source, guarded};
use crate::import::{ImportOptions, Limit};
use crate::sound::{Decoder, Samples, Sound, Stereo};

/// A sound of up to this many samples, about 20 seconds, is decoded at once and kept.
const MOST_KEPT: u64 = 1 << 20;
/// A file of up to this many bytes is read at once, and closed.
const MOST_READ_BYTES: u64 = 1 << 20;

impl Sound {
    /// Opens a WAV, FLAC, MP3, Ogg Vorbis or AAC file, or the AAC track of an MP4. Surround sound
    /// is mixed down to stereo.
    ///
    /// A sound of more than about 20 seconds stays in its file, and is decoded as it is played.
    /// Damage inside one of its packets is then an error of the mix.
    ///
    /// # Errors
    ///
    /// If the file cannot be read, is damaged, is not supported or is over a
    /// [limit](crate::import::Limit).
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::open_with(path, &ImportOptions::new())
    }

    /// Like [`open`](Self::open), within limits of your own.
    ///
    /// # Errors
    ///
    /// As for [`Sound::open`].
    pub fn open_with(path: impl AsRef<Path>, options: &ImportOptions) -> Result<Self> {
        let (path, mut source) = (path.as_ref(), Source::new(options));
        let size = path.metadata().ok().filter(Metadata::is_file).map(|file| file.len());
        let samples = match size.filter(|&size| size > MOST_READ_BYTES) {
            Some(size) => (source.check(Limit::FileBytes, "the file's size in bytes", size))
                .and_then(|()| File::open(path).map_err(|error| Error::io("read", path, error)))
                .and_then(|file| read(Input::of_file(file, size), Some(path), &mut source)),
            None => {
                source.open(path, |bytes, source| read(Input::of_bytes(bytes), Some(path), source))
            }
        };
        Ok(Self::new(samples.map_err(|error| error.in_file(path))?, Some(path.to_owned())))
    }

    /// Reads the bytes of a sound file. A long sound keeps a copy of them, still compressed.
    ///
    /// # Errors
    ///
    /// If the data is damaged, is not supported or is over a [limit](crate::import::Limit).
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Self::from_bytes_with(bytes, &ImportOptions::new())
    }

    /// Like [`from_bytes`](Self::from_bytes), within limits of your own.
    ///
    /// # Errors
    ///
    /// As for [`Sound::from_bytes`].
    pub fn from_bytes_with(bytes: &[u8], options: &ImportOptions) -> Result<Self> {
        let read = |bytes: &[u8], source: &mut Source| read(Input::of_bytes(bytes), None, source);
        Ok(Self::new(Source::new(options).load(bytes, read)?, None))
    }
}

fn read(input: Input, path: Option<&Path>, source: &mut Source) -> Result<Samples> {
    let index = Arc::new(guarded("the sound", || Index::new(input, source))?);
    let (rate, count, path) = (index.rate, index.count(), path.map(Path::to_owned));
    let new_decoder = move || -> Decoder {
        let (mut stream, path) = (Stream::new(index.clone()), path.clone());
        Box::new(move |sample| {
            let block = guarded("the sound", || stream.block(sample));
            block.map_err(|error| path.iter().fold(error, |error, path| error.in_file(path)))
        })
    };
    let mut decode = new_decoder();
    if count > MOST_KEPT {
        decode(0)?;
        return Samples::streamed(rate, count, new_decoder);
    }
    source.spend("the sound's samples", count, size_of::<Stereo>())?;
    let mut samples = Vec::with_capacity(count as usize);
    while (samples.len() as u64) < count {
        samples.extend_from_slice(&decode(samples.len() as u64)?.samples);
    }
    samples.truncate(count as usize);
    Samples::in_memory(rate, samples.into())
}
