//! Finds a sheet's picture.

use std::path::PathBuf;

use crate::draw::Image;
use crate::error::{Error, Result};
use crate::import::source::{Reference, Source};

/// Where a sheet's picture may be: the file `named`, else that file's name beside the JSON, else the
/// PNG of the JSON's name.
pub(in crate::import) fn picture_names(named: &str, source: &Source) -> Vec<String> {
    let mut candidates = Vec::new();
    match Reference::parse(named) {
        Reference::Data(_) => return candidates,
        // Exporters write a plain path, so that comes before its reading as a URI.
        Reference::Relative(decoded) => candidates.extend([named.replace('\\', "/"), decoded]),
        Reference::Refused(_) => {}
    }
    candidates.extend(named.rsplit(['/', '\\']).next().map(String::from));
    if let Some(stem) = source.path.as_ref().and_then(|path| path.file_stem()) {
        let stem = stem.to_string_lossy();
        // Both man.json and man.aseprite.json go with man.png.
        let short = stem.rsplit_once('.').map_or(&*stem, |(short, _)| short);
        candidates.extend([format!("{stem}.png"), format!("{stem}.PNG"), format!("{short}.png")]);
    }
    candidates.retain(|name| {
        !name.is_empty() && matches!(Reference::parse(name), Reference::Relative(_))
    });
    candidates
}

pub(super) fn picture(named: &str, source: &mut Source) -> Result<Image> {
    if let Reference::Data(_) = Reference::parse(named) {
        return Image::read_as_shown(&source.follow(named)?, source);
    }
    let (mut refusal, mut tried) = (None, Vec::<PathBuf>::new());
    for candidate in picture_names(named, source) {
        match source.locate(&candidate) {
            Ok(path) if crate::import::files::size(&path).is_ok() => {
                let bytes = source.read_file(&path)?;
                return Image::read_as_shown(&bytes, source).map_err(|error| error.in_file(path));
            }
            Ok(path) if !tried.contains(&path) && !candidate.ends_with(".PNG") => tried.push(path),
            Ok(_) => {}
            Err(error) => refusal = refusal.or(Some(error)),
        }
    }
    tried.iter().for_each(|path| source.remember(path));
    let tried: Vec<_> = tried.iter().map(|path| format!("{path:?}")).collect();
    let problem = match tried.is_empty() {
        true => "is missing: meta.image does not name it".into(),
        false => format!("is missing; put it at {}", tried.join(" or ")),
    };
    Err(refusal.unwrap_or_else(|| Error::damaged("the sheet's picture", problem)))
}
