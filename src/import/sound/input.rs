//! The bytes of a sound file, for any number of readers at once.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::sync::{Arc, Mutex};

use symphonia::core::io::MediaSource;

use crate::sound::lock;

trait Bytes: Read + Seek + Send {}
impl<T: Read + Seek + Send> Bytes for T {}

/// Each clone has its own position. A file stays open, so it can be read after it is replaced.
#[derive(Clone)]
pub(super) struct Input {
    bytes: Arc<Mutex<dyn Bytes>>,
    pub size: u64,
    position: u64,
}

impl Input {
    pub fn of_file(file: File, size: u64) -> Self {
        Self { bytes: Arc::new(Mutex::new(file)), size, position: 0 }
    }

    pub fn of_bytes(bytes: &[u8]) -> Self {
        let copy = io::Cursor::new(bytes.to_vec());
        Self { bytes: Arc::new(Mutex::new(copy)), size: bytes.len() as u64, position: 0 }
    }

    /// The `N` bytes at `offset`, if there are that many.
    pub fn bytes_at<const N: usize>(&self, offset: u64) -> Option<[u8; N]> {
        let mut bytes = [0; N];
        Self { position: offset, ..self.clone() }.read_exact(&mut bytes).ok().map(|()| bytes)
    }
}

impl Read for Input {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut bytes = lock(&*self.bytes);
        bytes.seek(SeekFrom::Start(self.position.min(self.size)))?;
        let count = bytes.read(buffer)?;
        self.position += count as u64;
        Ok(count)
    }
}

impl Seek for Input {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(offset) => Some(offset),
            SeekFrom::End(offset) => self.size.checked_add_signed(offset),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}

impl MediaSource for Input {
    fn is_seekable(&self) -> bool {
        true
    }

    fn byte_len(&self) -> Option<u64> {
        Some(self.size)
    }
}
