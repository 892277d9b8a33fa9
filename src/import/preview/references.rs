//! The files that an asset refers to, found without decoding it.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use crate::import::source::{Format, ImportOptions, Limit, Source};

/// `path`, and the files that reading it may lead to. Whatever is wrong with it is left for that
/// reading to report.
pub(crate) fn references(path: &Path, options: &ImportOptions) -> Vec<PathBuf> {
    let mut source = Source::new(options);
    source.path = Some(path.to_owned());
    let text = text_part(path, options.most(Limit::FileBytes)).unwrap_or_default();
    let found = match Format::of(&text) {
        #[cfg(any(feature = "gltf", feature = "sheet"))]
        Format::Json => in_json(&text, &mut source),
        #[cfg(feature = "svg")]
        Format::Svg | Format::Gzip => {
            let uris = crate::import::flat::links(&text, &mut source);
            uris.iter().flat_map(|uri| source.file_of(uri).ok().flatten()).collect()
        }
        _ => Vec::new(),
    };
    [path.to_owned()].into_iter().chain(found).collect()
}

/// All of a text file, or the JSON of a GLB.
fn text_part(path: &Path, most: u64) -> Option<Vec<u8>> {
    // Opening a pipe would block.
    path.metadata().ok().filter(|file| file.is_file() && file.len() <= most)?;
    let (mut file, mut bytes) = (File::open(path).ok()?, Vec::new());
    file.by_ref().take(20).read_to_end(&mut bytes).ok()?;
    let length = match Format::of(&bytes) {
        Format::Glb => {
            u32::from_le_bytes(*std::mem::take(&mut bytes).get(12..)?.first_chunk()?).into()
        }
        Format::Json | Format::Svg | Format::Gzip | Format::Unknown => most,
        _ => return None,
    };
    file.take(length).read_to_end(&mut bytes).ok().map(|_| bytes)
}

#[cfg(any(feature = "gltf", feature = "sheet"))]
fn in_json(text: &[u8], source: &mut Source) -> Vec<PathBuf> {
    let Ok(root) = crate::import::source::Json::parse(text, source) else { return Vec::new() };
    let items = |list: &str| root[list].as_array().into_iter().flatten();
    let uris = items("buffers").chain(items("images")).filter_map(|item| item["uri"].as_str());
    let found = uris.flat_map(|uri| source.file_of(uri).ok().flatten());
    #[cfg(feature = "sheet")]
    let found = {
        let pages = items("textures").chain([&root["meta"]]).filter(|_| root["asset"].is_null());
        let named = pages.map(|page| page["image"].as_str().unwrap_or(""));
        let names = named.flat_map(|named| crate::import::sprite::picture_names(named, source));
        found.chain(names.flat_map(|name| source.locate(&name)))
    };
    found.collect()
}
