//! Finds the files that a program opens, and puts them inside its WebAssembly.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Component, Path, PathBuf};

use super::functions::put_number;
use crate::cli::console;
use crate::cli::watch::sources::prerequisites;
use crate::error::{Error, Result};
use crate::import::{ImportOptions, Listing, references};

/// The name of the custom sections that `program.js` reads.
const SECTION: &str = "kinora.file";

/// The endings of what Kinora opens, besides models, sprites and drawings.
const MEDIA: [&str; 17] = [
    "png", "jpg", "jpeg", "webp", "hdr", "wav", "flac", "mp3", "ogg", "aac", "m4a", "mp4", "srt",
    "vtt", "ttf", "otf", "ttc",
];

/// The folder `assets`, what is `named`, what the program's source names, and all that those refer
/// to. Each path is as the program would open it from the current folder.
pub(super) fn find(
    project: &Path,
    program: &Path,
    wasm: &[u8],
    named: &[PathBuf],
    output: &Path,
) -> Result<BTreeSet<PathBuf>> {
    let mut files = BTreeSet::new();
    let assets = Some(PathBuf::from("assets")).filter(|assets| assets.is_dir());
    let output = output.canonicalize().ok();
    for path in named.iter().chain(&assets) {
        add_all(path, &mut Vec::from_iter(output.clone()), &mut files)?;
    }
    let rule = fs::read_to_string(program.with_extension("d")).unwrap_or_default();
    let is_own =
        |path: &PathBuf| path.starts_with(project) && path.extension() == Some("rs".as_ref());
    for source in prerequisites(&rule).into_iter().filter(is_own) {
        let source = fs::read_to_string(source).unwrap_or_default();
        // A name that is only in a comment, or in `include_bytes!`, is not in the program.
        let is_used = |text: &str| wasm.windows(text.len()).any(|bytes| bytes == text.as_bytes());
        for text in source.split('"').filter(|text| text.len() < 1024 && !text.contains('\n')) {
            let found = media_named(text.as_ref());
            if !found.is_empty() && is_used(text) {
                files.extend(found);
            }
        }
    }
    let options = ImportOptions::new();
    let referred = files.iter().flat_map(|path| references(path, &options));
    Ok(referred.filter(|path| path.is_file()).map(|path| tidied(&path)).collect())
}

/// Adds a file, or those in a folder that are not hidden. `skipped` holds the output, and the
/// folders that this one is in, to which a link may lead back.
fn add_all(path: &Path, skipped: &mut Vec<PathBuf>, files: &mut BTreeSet<PathBuf>) -> Result<()> {
    let failed = |error| Error::io("pack", path, error);
    let real = path.canonicalize().map_err(failed)?;
    if skipped.contains(&real) {
        return Ok(());
    } else if !real.is_dir() {
        files.insert(path.into());
        return Ok(());
    }
    skipped.push(real);
    for entry in fs::read_dir(path).map_err(failed)? {
        let entry = entry.map_err(failed)?;
        if !entry.file_name().as_encoded_bytes().starts_with(b".") {
            add_all(&entry.path(), skipped, files)?;
        }
    }
    skipped.pop();
    Ok(())
}

/// The file at `path` if it is of a kind that Kinora opens, or the images that `walk_%03d.png` fits.
fn media_named(path: &Path) -> Vec<PathBuf> {
    let ending = path.extension().unwrap_or_default().to_ascii_lowercase();
    let is_media = MEDIA.iter().any(|known| ending == *known);
    if path.is_file() {
        let is_opened = is_media || matches!(Listing::of(path), Listing::Asset);
        return Vec::from_iter(is_opened.then(|| path.into()));
    }
    let sequence = is_media.then(|| crate::import::sequence_files(path));
    sequence.unwrap_or_default()
}

/// Without the dots that can be left out, so that a file has one name.
fn tidied(path: &Path) -> PathBuf {
    let mut tidy = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if tidy.file_name().is_some() => _ = tidy.pop(),
            _ => tidy.push(component),
        }
    }
    tidy
}

/// Appends a custom section that holds the file's path, a null and its content. Gives its size.
pub(super) fn add(wasm: &mut Vec<u8>, path: &Path) -> Result<usize> {
    /// Browsers refuse a larger module.
    const MOST_BYTES: u64 = 1 << 30;
    let failed = |error| Error::io("pack", path, error);
    if wasm.len() as u64 + path.metadata().map_err(failed)?.len() > MOST_BYTES {
        return Err(Error::invalid(console::shown(path), "would take the program over 1 GiB"));
    }
    let content = fs::read(path).map_err(failed)?;
    let name = path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    let head = [&[SECTION.len() as u8], SECTION.as_bytes(), name.as_bytes(), &[0]].concat();
    // The id of a custom section.
    wasm.push(0);
    put_number(wasm, head.len() + content.len());
    wasm.extend(head);
    wasm.extend(&content);
    Ok(content.len())
}
