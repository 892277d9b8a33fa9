//! Numbered images.

use std::path::{Path, PathBuf};

use crate::draw::Image;
use crate::error::{Error, Result};
use crate::graphics::Sprite;
use crate::import::source::{ImportOptions, Limit, Source};
use crate::math::IndirectSort;
use crate::time::FrameRate;

impl Sprite {
    /// Reads the images whose names fit `pattern`, such as `walk_%03d.png`, as cels at `rate`.
    ///
    /// `%d` or `%03d` stands for the number, however it is padded. The sequence starts at the
    /// lowest number.
    ///
    /// # Errors
    ///
    /// If no file fits, a number is missing or used twice, or as for [`Sprite::open`].
    pub fn open_sequence(pattern: impl AsRef<Path>, rate: FrameRate) -> Result<Self> {
        Self::open_sequence_with(pattern, rate, &ImportOptions::new())
    }

    /// [`Sprite::open_sequence`] within other limits.
    ///
    /// # Errors
    ///
    /// As for [`Sprite::open_sequence`].
    pub fn open_sequence_with(
        pattern: impl AsRef<Path>,
        rate: FrameRate,
        options: &ImportOptions,
    ) -> Result<Self> {
        let pattern = pattern.as_ref();
        let mut source = Source::new(options);
        let files = list(pattern, &source).map_err(|error| error.in_file(pattern))?;
        let images = files.iter().map(|(_, path)| source.open(path, Image::read_as_shown));
        Ok(Self::sequence(images.collect::<Result<Vec<_>>>()?, rate)?
            .with_warnings(&source.warnings))
    }
}

/// The images that [`Sprite::open_sequence`] would read; none if it would fail to find them.
#[cfg(feature = "cli")]
pub(crate) fn sequence_files(pattern: &Path) -> Vec<PathBuf> {
    let files = list(pattern, &Source::new(&ImportOptions::new()));
    files.into_iter().flatten().map(|(_, path)| path).collect()
}

/// The files that fit, with their numbers, in order.
fn list(pattern: &Path, source: &Source) -> Result<Vec<(u64, PathBuf)>> {
    let name = pattern.file_name().unwrap_or_default().to_string_lossy();
    let parts = name.match_indices('%').find_map(|(at, _)| {
        let after = name[at + 1..].trim_start_matches(|c: char| c.is_ascii_digit());
        Some((&name[..at], after.strip_prefix('d')?))
    });
    let Some((before, after)) = parts else {
        return Err(Error::invalid("the name", "has no %d to stand for the number"));
    };
    let folder = pattern.parent().filter(|folder| *folder != Path::new(""));
    let folder = folder.unwrap_or(Path::new("."));
    let failed = |error| Error::io("read", folder, error);
    let mut files = Vec::new();
    for entry in crate::import::files::list(folder).map_err(failed)? {
        let path = entry.map_err(failed)?;
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let digits = name.strip_prefix(before).and_then(|rest| rest.strip_suffix(after));
        let digits = digits.filter(|digits| digits.bytes().all(|byte| byte.is_ascii_digit()));
        if let Some(number) = digits.and_then(|digits| digits.parse().ok()) {
            files.push((number, path));
        }
    }
    source.check(Limit::Frames, "the number of frames", files.len())?;
    files.indirect_sort();
    let problem = match files.windows(2).find(|pair| pair[1].0 - pair[0].0 != 1) {
        Some([(one, _), (other, _)]) if one == other => format!("has two images numbered {one}"),
        Some(pair) => format!("has no image numbered {}", pair[0].0 + 1u64),
        None if files.is_empty() => "has no images: no file fits the name".into(),
        None => return Ok(files),
    };
    Err(Error::invalid("the sequence", problem))
}
