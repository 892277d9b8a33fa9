use std::path::{Path, PathBuf};

use crate::error::{Error, Result, Warning};
#[cfg(feature = "svg")]
use crate::graphics::Svg;
use crate::graphics::{Cels, Model, Sprite, Tag};
use crate::import::source::{Foreign, Format, ImportOptions, Inventory, Source};
use crate::time::Time;

/// A file of any kind that Kinora reads, known by its content: a model, a sprite or a drawing.
///
/// A [`Preview`](super::Preview) puts it on a stage.
#[derive(Clone, Debug)]
pub struct Asset {
    pub(crate) content: Content,
    pub(crate) inventory: Inventory,
    files: Vec<PathBuf>,
    warnings: Vec<Warning>,
}

#[derive(Clone, Debug)]
pub(crate) enum Content {
    #[cfg_attr(not(feature = "gltf"), allow(dead_code))]
    Model(Box<Model>),
    Sprite(Sprite),
    #[cfg(feature = "svg")]
    Drawing(Svg),
}

impl Asset {
    /// Reads a glTF or GLB model, an SVG, or anything that [`Sprite::open`] reads.
    ///
    /// # Errors
    ///
    /// If the file, or one that it needs, cannot be read, is damaged, is not supported or is over a
    /// [limit](crate::import::Limit).
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::open_with(path, &ImportOptions::new())
    }

    /// [`Asset::open`] within other limits.
    ///
    /// # Errors
    ///
    /// As for [`Asset::open`].
    pub fn open_with(path: impl AsRef<Path>, options: &ImportOptions) -> Result<Self> {
        Source::new(options).open(path.as_ref(), Self::read)
    }

    /// Reads the bytes of a file that refers to no other.
    ///
    /// # Errors
    ///
    /// If the data is damaged, is not supported or is over a [limit](crate::import::Limit).
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Self::from_bytes_with(bytes, &ImportOptions::new())
    }

    /// [`Asset::from_bytes`] within other limits, or with an asset root in which to find the
    /// files that it refers to.
    ///
    /// # Errors
    ///
    /// As for [`Asset::from_bytes`].
    pub fn from_bytes_with(bytes: &[u8], options: &ImportOptions) -> Result<Self> {
        Source::new(options).load(bytes, Self::read)
    }

    pub(crate) fn read(bytes: &[u8], source: &mut Source) -> Result<Self> {
        Self::read_known(bytes, source).map_err(|error| {
            // Many formats are known only by their endings, and some are XML or JSON as ours are.
            let is_content = matches!(error, Error::Damaged { .. } | Error::Unsupported { .. });
            let foreign = source.path.as_deref().and_then(Foreign::by_ending);
            foreign.filter(|_| is_content).map_or(error, Foreign::error)
        })
    }

    fn read_known(bytes: &[u8], source: &mut Source) -> Result<Self> {
        let format = Format::of(bytes);
        let content = match Kind::of(format, bytes) {
            Some(Kind::Foreign(format)) => return Err(format.error()),
            #[cfg(feature = "gltf")]
            Some(Kind::Model) => Content::Model(Model::read(bytes, source)?.into()),
            #[cfg(not(feature = "gltf"))]
            Some(Kind::Model) => return Err(Format::disabled("gltf")),
            Some(Kind::Sprite) => Content::Sprite(Sprite::read(bytes, source)?),
            #[cfg(feature = "svg")]
            Some(Kind::Drawing) => Content::Drawing(Svg::read(bytes, source)?),
            #[cfg(not(feature = "svg"))]
            Some(Kind::Drawing) => return Err(Format::disabled("svg")),
            None if format == Format::Json => {
                #[cfg(any(feature = "gltf", feature = "sheet"))]
                crate::import::source::Json::parse(bytes, source)?;
                return Err(Error::damaged(
                    "the JSON",
                    "is neither a glTF model nor a sprite sheet",
                ));
            }
            None => return Err(format.is_not("a glTF model, a sprite, an image or an SVG")),
        };
        let inventory = std::mem::take(&mut source.inventory);
        Ok(Self {
            content,
            inventory,
            files: source.files.clone(),
            warnings: source.warnings.clone(),
        })
    }

    /// The name, if any, and the length of each of a model's animations or a sprite's tags.
    pub fn clips(&self) -> Vec<(Option<&str>, Time)> {
        match &self.content {
            Content::Model(model) => {
                model.clips().iter().map(|clip| (clip.name(), clip.duration())).collect()
            }
            Content::Sprite(sprite) => {
                let length = |tag: &Tag| {
                    tag.cels().fold(Time::ZERO, |sum, cel| sum + sprite.cel_duration(cel))
                };
                sprite.tags().iter().map(|tag| (Some(tag.name()), length(tag))).collect()
            }
            #[cfg(feature = "svg")]
            Content::Drawing(_) => Vec::new(),
        }
    }

    pub(crate) fn model(&self) -> Option<&Model> {
        if let Content::Model(model) = &self.content { Some(model) } else { None }
    }

    /// Its model, once `borrow` has given that the clips of the model in `library`.
    pub(crate) fn with_clips_of(
        mut self,
        library: &Self,
        borrow: impl FnOnce(Model, &Model) -> Result<Model>,
    ) -> Result<Self> {
        let no_model = |asset: &Self| {
            asset.blame(Error::invalid("the file", "is not a model, so it shares no clips"))
        };
        let own = self.model().ok_or_else(|| no_model(&self))?;
        let theirs = library.model().ok_or_else(|| no_model(library))?;
        let known = own.warnings().len();
        let model = borrow(own.clone(), theirs).map_err(|error| library.blame(error))?;
        self.warnings.extend_from_slice(&model.warnings()[known..]);
        self.files.extend_from_slice(&library.files);
        Ok(Self { content: Content::Model(model.into()), ..self })
    }

    pub(super) fn clip_names(&self) -> Vec<Option<&str>> {
        match &self.content {
            Content::Model(model) => model.clips().iter().map(|clip| clip.name()).collect(),
            Content::Sprite(sprite) => sprite.tags().iter().map(|tag| Some(tag.name())).collect(),
            #[cfg(feature = "svg")]
            Content::Drawing(_) => Vec::new(),
        }
    }

    /// Names its file in an error.
    pub(super) fn blame(&self, error: Error) -> Error {
        self.files.iter().take(1).fold(error, Error::in_file)
    }

    /// The files on which it depends, its own first, with any that were looked for in vain.
    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }

    /// The flaws that did not stop it from loading.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Model,
    Sprite,
    Drawing,
    Foreign(Foreign),
}

impl Kind {
    #[cfg_attr(not(any(feature = "gltf", feature = "sheet")), expect(unused_variables))]
    fn of(format: Format, bytes: &[u8]) -> Option<Self> {
        match format {
            Format::Glb => Some(Self::Model),
            #[cfg(any(feature = "gltf", feature = "sheet"))]
            Format::Json => Self::of_json(&crate::import::source::decode_text(bytes).0),
            Format::Svg | Format::Gzip => Some(Self::Drawing),
            Format::Aseprite | Format::Gif | Format::Png | Format::Jpeg | Format::Webp => {
                Some(Self::Sprite)
            }
            Format::Foreign(format) => Some(Self::Foreign(format)),
            _ => None,
        }
    }

    /// Goes by the outermost keys, without parsing what may be a very large document.
    fn of_json(text: &str) -> Option<Self> {
        let (mut depth, mut has_textures) = (0_i64, false);
        let mut bytes = text.bytes().enumerate();
        while let Some((start, byte)) = bytes.next() {
            match byte {
                b'{' | b'[' => depth += 1,
                b'}' | b']' => depth -= 1,
                b'"' => {
                    let end = loop {
                        match bytes.next()? {
                            (_, b'\\') => _ = bytes.next(),
                            (end, b'"') => break end,
                            _ => {}
                        }
                    };
                    if depth == 1 && text[end + 1..].trim_start().starts_with(':') {
                        match &text[start + 1..end] {
                            "asset" | "accessors" | "nodes" | "meshes" => return Some(Self::Model),
                            "frames" => return Some(Self::Sprite),
                            "fr" => return Some(Self::Foreign(Foreign::LOTTIE)),
                            "skeleton" | "armature" => return Some(Self::Foreign(Foreign::SPINE)),
                            key => has_textures |= key == "textures",
                        }
                    }
                }
                _ => {}
            }
        }
        has_textures.then_some(Self::Sprite)
    }
}

/// What a file that is found in a folder is.
#[cfg(feature = "cli")]
pub(crate) enum Listing {
    /// One to preview. A damaged file with an asset's ending counts, so that it is reported.
    Asset,
    Foreign(Foreign),
    /// A texture, a buffer, a note or the like.
    Other,
}

#[cfg(feature = "cli")]
impl Listing {
    pub fn of(path: &Path) -> Self {
        use std::io::Read;

        const ENDINGS: [&str; 8] = ["gltf", "glb", "ase", "aseprite", "gif", "apng", "svg", "svgz"];
        let ending = path.extension().unwrap_or_default().to_ascii_lowercase();
        if ENDINGS.iter().any(|known| ending == *known) {
            return Self::Asset;
        }
        let mut start = Vec::new();
        if path.is_file() {
            _ = std::fs::File::open(path)
                .and_then(|file| file.take(1 << 20).read_to_end(&mut start));
        }
        let has =
            |bytes: &[u8], tag: &[u8]| bytes.windows(tag.len()).position(|window| window == tag);
        let is_asset = match Format::of(&start) {
            Format::Glb | Format::Aseprite | Format::Gif => true,
            Format::Png => has(&start[..has(&start, b"IDAT").unwrap_or(0)], b"acTL").is_some(),
            // The flags of the extended header say whether it is animated.
            Format::Webp => {
                matches!(start[12..], [b'V', b'P', b'8', b'X', _, _, _, _, flags, ..] if flags & 2 != 0)
            }
            Format::Json => match Kind::of(Format::Json, &start) {
                Some(Kind::Foreign(format)) => return Self::Foreign(format),
                // Other JSON may have frames too, but none with a region.
                Some(Kind::Sprite) => has(&start, b"\"frame\"").is_some() || start.contains(&0),
                kind => kind.is_some(),
            },
            _ => false,
        };
        match Foreign::by_ending(path) {
            _ if is_asset => Self::Asset,
            foreign => foreign.map_or(Self::Other, Self::Foreign),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn json_is_told_by_its_outermost_keys_in_any_order() {
        let cases = [
            (r#"{"extras": {"frames": 1}, "textures": [], "asset": {}}"#, Some(Kind::Model)),
            (r#"{"meta": {"asset": "\"{"}, "name": "asset", "frames" : []}"#, Some(Kind::Sprite)),
            (r#"{"textures": [{"frames": []}]}"#, Some(Kind::Sprite)),
            (r#"{"title": "frames"}"#, None),
        ];
        for (text, kind) in cases {
            assert_eq!(Kind::of_json(text), kind, "{text}");
        }
    }
}
