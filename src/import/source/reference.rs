//! Following a file's references to data and to other files.

use std::path::{Component, Path, PathBuf};

use base64::Engine as _;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};

use super::{Source, files};
use crate::error::{Error, Escaped, Result};

/// What a URI in a file stands for.
#[derive(Debug, PartialEq)]
pub(crate) enum Reference<'a> {
    /// What follows `data:`.
    Data(&'a str),
    /// A relative path, percent-decoded and with forward slashes.
    Relative(String),
    /// A network, UNC or absolute reference, which is never followed.
    Refused(&'static str),
}

impl<'a> Reference<'a> {
    pub fn parse(uri: &'a str) -> Self {
        let uri = uri.trim();
        if uri.get(..5).is_some_and(|scheme| scheme.eq_ignore_ascii_case("data:")) {
            return Self::Data(&uri[5..]);
        }
        let decoded = String::from_utf8(percent_decode(uri)).unwrap_or_else(|_| uri.to_owned());
        let path = decoded.replace('\\', "/");
        let scheme = path.split_once(':').map(|(scheme, _)| scheme).filter(|scheme| {
            scheme.starts_with(|c: char| c.is_ascii_alphabetic())
                && scheme.chars().all(|c| c.is_ascii_alphanumeric() || "+-.".contains(c))
        });
        match scheme {
            Some(name) if name.len() == 1 || name.eq_ignore_ascii_case("file") => {
                Self::Refused("absolute")
            }
            Some(_) => Self::Refused("network"),
            None if path.starts_with("//") => Self::Refused("network"),
            None if path.starts_with('/') => Self::Refused("absolute"),
            None => Self::Relative(path),
        }
    }
}

impl Source {
    /// The bytes that `uri` stands for, charged to the budget.
    ///
    /// A file that is missing or unreadable is an [`Error::Io`], which an importer may turn into
    /// a warning. A reference that is refused is an [`Error::Unsupported`].
    pub fn follow(&mut self, uri: &str) -> Result<Vec<u8>> {
        if let Reference::Data(data) = Reference::parse(uri) {
            self.spend("a data: URI", data.len() / 4, 3)?;
            return decode_data(data);
        }
        let path = self.file_of(uri)?.unwrap_or_default();
        let size = files::size(&path).unwrap_or(0);
        if size <= self.options.most(super::Limit::FileBytes) {
            self.spend(&quoted(uri), size, 1)?;
        }
        self.read_file(&path)
    }

    /// The file that `uri` names, unless it holds its data itself.
    pub fn file_of(&self, uri: &str) -> Result<Option<PathBuf>> {
        match Reference::parse(uri) {
            Reference::Data(_) => Ok(None),
            Reference::Relative(relative) => {
                let path = self.locate(&relative)?;
                // Some exporters do not escape a % in a file's name.
                if uri.contains('%') && files::size(&path).is_err() {
                    let literal = self.locate(&uri.trim().replace('\\', "/"))?;
                    return Ok(Some(if files::size(&literal).is_ok() { literal } else { path }));
                }
                Ok(Some(path))
            }
            Reference::Refused(kind) => Err(Error::unsupported(
                format!("the {kind} reference {}", quoted(uri)),
                "embed the data, or refer to it by a relative path",
            )),
        }
    }

    /// Where a relative path leads, if that is within the asset root.
    pub fn locate(&self, relative: &str) -> Result<PathBuf> {
        let root = self.options.asset_root.as_deref();
        let refused = |why: &str, remedy: &str| {
            Error::unsupported(format!("the reference {}, {why},", quoted(relative)), remedy)
        };
        let Some(folder) = self.path.as_deref().and_then(Path::parent).or(root) else {
            return Err(refused("in data given as bytes", "open a file, or set an asset root"));
        };
        let path = folder.join(relative);
        if let Some(root) = root {
            let real_root = files::canonical(root).map_err(|error| {
                Error::invalid(format!("the asset root {root:?}"), format!("is unusable: {error}"))
            })?;
            if !real_path(&path).starts_with(real_root) {
                let remedy = "move the file inside, or widen --asset-root";
                return Err(refused("which leads out of the asset root", remedy));
            }
        }
        Ok(path)
    }
}

/// `path` with its links resolved as far as it exists, so that a file outside the root is refused
/// in the same words whether or not it is there.
fn real_path(path: &Path) -> PathBuf {
    let mut real = files::canonical(Path::new(".")).unwrap_or_default();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => _ = real.pop(),
            _ => {
                real.push(component);
                real = files::canonical(&real).unwrap_or(real);
            }
        }
    }
    real
}

fn quoted(uri: &str) -> String {
    let shown: String = uri.chars().take(200).collect();
    format!("\"{}{}\"", Escaped(&shown), if shown.len() < uri.len() { "…" } else { "" })
}

fn decode_data(data: &str) -> Result<Vec<u8>> {
    let Some((header, body)) = data.split_once(',') else {
        return Err(Error::damaged("a data: URI", "has no comma before its data"));
    };
    let mut bytes = percent_decode(body);
    if !header.trim_end().to_ascii_lowercase().ends_with("base64") {
        return Ok(bytes);
    }
    bytes.retain(|byte| !byte.is_ascii_whitespace());
    let lenient = GeneralPurposeConfig::new()
        .with_decode_padding_mode(DecodePaddingMode::Indifferent)
        .with_decode_allow_trailing_bits(true);
    GeneralPurpose::new(&base64::alphabet::STANDARD, lenient)
        .decode(bytes)
        .map_err(|error| Error::damaged("a data: URI", format!("is not valid base64: {error}")))
}

/// A % that two hexadecimal digits do not follow stands for itself.
fn percent_decode(text: &str) -> Vec<u8> {
    let digit = |byte: u8| char::from(byte).to_digit(16);
    let mut bytes = Vec::with_capacity(text.len());
    let mut rest = text.as_bytes();
    while let [first, after @ ..] = rest {
        rest = after;
        if let (b'%', [high, low, after @ ..]) = (first, after)
            && let (Some(high), Some(low)) = (digit(*high), digit(*low))
        {
            bytes.push((high * 16 + low) as u8);
            rest = after;
        } else {
            bytes.push(*first);
        }
    }
    bytes
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;
    use crate::import::ImportOptions;

    #[test]
    fn references_are_told_apart() {
        for uri in ["https://example.invalid/a", r"\\host\share\a", "//host/a", "%5C%5Chost/a"] {
            assert_eq!(Reference::parse(uri), Reference::Refused("network"), "{uri}");
        }
        for uri in ["/a", r"C:\a", "c:a", "FILE:///a", "%2Fa", r"\a"] {
            assert_eq!(Reference::parse(uri), Reference::Refused("absolute"), "{uri}");
        }
        let relative = Reference::Relative("../a b/é 100%.png".into());
        assert_eq!(Reference::parse(r"..\a%20b\%C3%A9 100%.png"), relative);
    }

    #[test]
    fn data_uris_are_decoded_however_they_are_padded() {
        let mut source = Source::new(&ImportOptions::new());
        for uri in
            ["data:;base64,aGk=", "DATA:a/b;BASE64,aG\nk", "data:,h%69", "data:;base64,aGk%3D"]
        {
            assert_eq!(source.follow(uri).unwrap(), b"hi", "{uri}");
        }
        assert!(source.follow("data:;base64,*").is_err());
        assert!(matches!(source.follow("a.bin"), Err(Error::Unsupported { .. })));
    }

    #[test]
    fn the_asset_root_confines_references() {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().join("root");
        fs::create_dir_all(root.join("sub")).unwrap();
        fs::write(root.join("50%25"), "in").unwrap();
        fs::write(folder.path().join("outside"), "out").unwrap();
        let follow = |options: ImportOptions, uri| {
            let mut source = Source::new(&options);
            source.path = Some(root.join("sub/model"));
            source.follow(uri)
        };
        let confined = || ImportOptions::new().asset_root(&root);
        assert_eq!(follow(ImportOptions::new(), "../../outside").unwrap(), b"out");
        assert_eq!(follow(confined(), "../50%25").unwrap(), b"in");
        assert!(matches!(follow(confined(), "absent"), Err(Error::Io { .. })));
        for uri in ["../../outside", "../../absent", "%2E%2E/%2E%2E/outside"] {
            assert!(matches!(follow(confined(), uri), Err(Error::Unsupported { .. })), "{uri}");
        }
        #[cfg(unix)]
        {
            std::os::unix::fs::symlink(folder.path(), root.join("link")).unwrap();
            let result = follow(confined(), "../link/outside");
            assert!(matches!(result, Err(Error::Unsupported { .. })));
        }
    }
}
