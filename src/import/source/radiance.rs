//! Radiance pictures to [`EnvironmentMap`].
//!
//! The `image` crate reads them too, but would add a tenth to the time of a first build.

use std::path::Path;

use glam::Vec3;

use super::{Format, ImportOptions, Source};
use crate::draw::EnvironmentMap;
use crate::error::{Error, Escaped, Result};

const WHAT: &str = "the Radiance picture";

/// Red, green and blue, and the exponent that they share.
type Rgbe = [u8; 4];

impl EnvironmentMap {
    /// Reads an equirectangular panorama from a Radiance `.hdr` file.
    ///
    /// # Errors
    ///
    /// If the file cannot be read, is damaged, is not supported or is over a
    /// [limit](crate::import::Limit).
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::open_with(path, &ImportOptions::new())
    }

    /// [`EnvironmentMap::open`] within other limits.
    ///
    /// # Errors
    ///
    /// As for [`EnvironmentMap::open`].
    pub fn open_with(path: impl AsRef<Path>, options: &ImportOptions) -> Result<Self> {
        Source::new(options).open(path.as_ref(), Self::read)
    }

    /// Decodes the bytes of a Radiance `.hdr` file.
    ///
    /// # Errors
    ///
    /// If the data is damaged, is not supported or is over a [limit](crate::import::Limit).
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Self::from_bytes_with(bytes, &ImportOptions::new())
    }

    /// [`EnvironmentMap::from_bytes`] within other limits.
    ///
    /// # Errors
    ///
    /// As for [`EnvironmentMap::from_bytes`].
    pub fn from_bytes_with(bytes: &[u8], options: &ImportOptions) -> Result<Self> {
        Source::new(options).load(bytes, Self::read)
    }

    fn read(bytes: &[u8], source: &mut Source) -> Result<Self> {
        // Writers put their own name after these two letters.
        if !bytes.starts_with(b"#?") {
            return Err(Format::of(bytes).is_not("a Radiance .hdr picture"));
        }
        let mut rest = Rest(bytes);
        let [width, height] = rest.header()?;
        let count = source.spend_image(WHAT, width, height)? / 4;
        // It is held again as four floats a pixel.
        source.spend(WHAT, count, 16)?;
        let mut pixels = vec![Rgbe::default(); count];
        pixels.chunks_mut(width.max(1) as usize).try_for_each(|row| rest.row(row))?;
        Self::new(width, height, pixels.into_iter().map(radiance))
    }
}

fn radiance([red, green, blue, exponent]: Rgbe) -> Vec3 {
    let unit = if exponent == 0 { 0.0 } else { libm::ldexpf(1.0, i32::from(exponent) - 136) };
    Vec3::new(red.into(), green.into(), blue.into()) * unit
}

fn overrun() -> Error {
    Error::damaged(WHAT, "has a run that does not fit its row")
}

/// What is still to be read.
struct Rest<'a>(&'a [u8]);

impl<'a> Rest<'a> {
    fn take(&mut self, count: usize) -> Result<&'a [u8]> {
        self.0.split_off(..count).ok_or_else(|| Error::damaged(WHAT, "is cut short"))
    }

    fn line(&mut self) -> Result<String> {
        let length = self.0.iter().take_while(|&&byte| byte != b'\n').count();
        Ok(String::from_utf8_lossy(self.take(length + 1)?).trim().into())
    }

    /// Reads up to the first row, and gives the width and height.
    fn header(&mut self) -> Result<[u32; 2]> {
        let unsupported = |line: &str| {
            let what = format!("a Radiance picture with \"{}\"", Escaped(line));
            Error::unsupported(what, "save it as RGBE, with its rows from the top")
        };
        let mut line = self.line()?;
        while !line.is_empty() {
            if line.strip_prefix("FORMAT=").is_some_and(|name| name.trim() != "32-bit_rle_rgbe") {
                return Err(unsupported(&line));
            }
            line = self.line()?;
        }
        line = self.line()?;
        let damaged = || Error::damaged(WHAT, format!("gives its size as \"{}\"", Escaped(&line)));
        let number = |text: &str| text.parse().map_err(|_| damaged());
        match line.split_whitespace().collect::<Vec<_>>()[..] {
            ["-Y", height, "+X", width] => Ok([number(width)?, number(height)?]),
            [_, _, _, _] => Err(unsupported(&line)),
            _ => Err(damaged()),
        }
    }

    fn row(&mut self, row: &mut [Rgbe]) -> Result<()> {
        if !matches!(self.0, [2, 2, ..128, ..]) || !(8..0x8000).contains(&row.len()) {
            return self.row_of_pixels(row);
        }
        if self.take(4)?[2..] != (row.len() as u16).to_be_bytes() {
            return Err(overrun());
        }
        // Each channel comes in turn, as runs of one value and runs of different ones.
        for channel in 0..4 {
            let mut row = &mut *row;
            while !row.is_empty() {
                let code = usize::from(self.take(1)?[0]);
                let (length, values) = if code > 128 { (code - 128, 1) } else { (code, code) };
                let run = row.split_off_mut(..length).ok_or_else(overrun)?;
                for (pixel, &value) in run.iter_mut().zip(self.take(values)?.iter().cycle()) {
                    pixel[channel] = value;
                }
            }
        }
        Ok(())
    }

    /// The older form, in which a pixel of ones repeats the one before. Each further such pixel
    /// counts 256 times as much.
    fn row_of_pixels(&mut self, row: &mut [Rgbe]) -> Result<()> {
        let (mut at, mut scale) = (0, 1_usize);
        while at < row.len() {
            match *self.take(4)? {
                [1, 1, 1, count] => {
                    let end = scale.saturating_mul(count.into()).saturating_add(at);
                    if at == 0 || end > row.len() {
                        return Err(overrun());
                    }
                    let repeated = row[at - 1];
                    row[at..end].fill(repeated);
                    (at, scale) = (end, scale.saturating_mul(256));
                }
                ref pixel => {
                    row[at].copy_from_slice(pixel);
                    (at, scale) = (at + 1, 1);
                }
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Two pixels without run lengths: 1.0 above and 0.25 below, in red.
    fn file(program: &str) -> Vec<u8> {
        let header = format!("#?{program}\n# a note\nFORMAT=32-bit_rle_rgbe\n\n-Y 2 +X 1\n");
        [header.as_bytes(), &[128, 0, 0, 129, 128, 0, 0, 127]].concat()
    }

    #[test]
    fn the_top_row_is_the_sky_whoever_wrote_the_file() {
        for program in ["RADIANCE", "RGBE"] {
            let map = EnvironmentMap::from_bytes(&file(program)).unwrap();
            let mirror = &map.0.levels[0];
            let middle = mirror.size.x as i32 / 2;
            assert_eq!([mirror.texel(middle, middle).x, mirror.texel(0, 0).x], [1.0, 0.25]);
        }
    }

    #[test]
    fn both_kinds_of_run_give_their_pixels_and_stay_within_the_row() {
        let read = |bytes: &[u8]| {
            let mut row = [Rgbe::default(); 8];
            Rest(bytes).row(&mut row).map(|()| row).map_err(|error| error.to_string())
        };
        let mut expected = [[9, 8, 7, 130]; 8];
        expected[7][0] = 5;
        let by_channel = [2, 2, 0, 8, 134, 9, 2, 9, 5, 136, 8, 136, 7, 136, 130];
        assert_eq!(read(&by_channel), Ok(expected));
        assert_eq!(read(&[9, 8, 7, 130, 1, 1, 1, 6, 5, 8, 7, 130]), Ok(expected));
        let overruns: [&[u8]; 4] = [
            &[2, 2, 0, 9],
            &[2, 2, 0, 8, 137, 0],
            &[1, 1, 1, 2],
            &[9, 8, 7, 6, 1, 1, 1, 1, 1, 1, 1, 1],
        ];
        assert!(overruns.iter().all(|bytes| read(bytes).unwrap_err().contains("does not fit")));
    }

    #[test]
    fn other_files_and_cut_ones_are_named() {
        let message = |bytes: &[u8]| EnvironmentMap::from_bytes(bytes).unwrap_err().to_string();
        let whole = file("RADIANCE");
        assert!(message(&whole[..whole.len() - 3]).contains("is cut short"));
        assert!(message(b"\x89PNG\r\n").contains("a PNG"));
        assert!(message(b"#?RADIANCE\n\n-Y 90000 +X 90000\n").contains("--max-"));
        assert!(message(b"#?RADIANCE\r\n\r\n+Y 1 +X 1\r\n").contains("+Y 1 +X 1"));
        assert!(message(b"#?RADIANCE\nFORMAT=32-bit_rle_xyze\n").contains("xyze"));
        (1..whole.len()).for_each(|length| _ = message(&whole[..length]));
    }
}
