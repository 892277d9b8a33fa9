//! SVG files to [`Svg`], through usvg.

mod audit;
mod circles;
mod clip;
mod convert;
mod css;
mod edits;
mod filter;
#[cfg(feature = "text")]
mod fonts;
mod markers;
mod paint;
mod spread;
mod variables;
mod vet;

use std::borrow::Cow;
use std::collections::HashMap;
use std::io::Read;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use usvg::{ImageHrefResolver, ImageKind, Tree};

use crate::draw::Image;
use crate::error::{Error, Escaped, Result};
use crate::graphics::{Cels, Sprite, Svg};
use crate::import::source::{Format, Reference, Source, guarded};
use crate::import::{ImportOptions, Limit};

/// usvg recurses over nesting and references. It may go this deep on the caller's stack,
const SHALLOW: u64 = 24;
/// and deeper on a thread with this many bytes for each level.
const LEVEL_BYTES: u64 = 64 << 10;
/// A browser's default, where usvg's is 12.
const FONT_SIZE: f32 = 16.0;

impl Svg {
    /// Reads an SVG file, or a compressed one.
    ///
    /// # Errors
    ///
    /// If the file cannot be read, is damaged, is not supported or is over a
    /// [limit](crate::import::Limit).
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::open_with(path, &ImportOptions::new())
    }

    /// [`Svg::open`] within other limits.
    ///
    /// # Errors
    ///
    /// As for [`Svg::open`].
    pub fn open_with(path: impl AsRef<Path>, options: &ImportOptions) -> Result<Self> {
        Source::new(options).open(path.as_ref(), Self::read)
    }

    /// Reads the text of an SVG file.
    ///
    /// # Errors
    ///
    /// If the data is damaged, is not supported or is over a [limit](crate::import::Limit).
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Self::from_bytes_with(bytes, &ImportOptions::new())
    }

    /// [`Svg::from_bytes`] within other limits.
    ///
    /// # Errors
    ///
    /// As for [`Svg::from_bytes`].
    pub fn from_bytes_with(bytes: &[u8], options: &ImportOptions) -> Result<Self> {
        Source::new(options).load(bytes, Self::read)
    }

    pub(crate) fn read(bytes: &[u8], source: &mut Source) -> Result<Self> {
        let text = plain_markup(bytes, source)?;
        let (document, depth) = vetted(&text, source)?;
        let mut read = || {
            guarded("the SVG", || {
                let images = Mutex::new(Images { source, decoded: HashMap::new(), fault: None });
                let tree = tree(&document, Some(&images));
                let Images { source, decoded, fault } =
                    images.into_inner().unwrap_or_else(PoisonError::into_inner);
                fault.map_or(Ok(()), Err)?;
                convert::drawing(&tree?, &decoded, source)
            })
        };
        if depth <= SHALLOW {
            return read();
        }
        let stack = usize::try_from((depth + 64).saturating_mul(LEVEL_BYTES)).unwrap_or(usize::MAX);
        std::thread::scope(|scope| {
            let thread = std::thread::Builder::new().stack_size(stack).spawn_scoped(scope, read);
            thread.ok().and_then(|thread| thread.join().ok()).unwrap_or_else(|| {
                Err(Error::unsupported("an SVG nested this deeply", "flatten its groups"))
            })
        })
    }
}

/// The text of an SVG, which may be compressed.
fn markup<'a>(bytes: &'a [u8], source: &mut Source) -> Result<Cow<'a, str>> {
    const STEP: usize = 1 << 16;
    if Format::of(bytes) != Format::Gzip {
        return source.text(bytes);
    }
    let (mut packed, mut plain) = (flate2::read::GzDecoder::new(bytes), Vec::new());
    let damaged = |error| Error::damaged("the compressed file", format!("is damaged: {error}"));
    while packed.by_ref().take(STEP as u64).read_to_end(&mut plain).map_err(damaged)? > 0 {
        source.spend("the unpacked file", STEP, 2)?;
        source.check(Limit::FileBytes, "the unpacked file's size in bytes", plain.len())?;
    }
    match Format::of(&plain) {
        Format::Svg => Ok(source.text(&plain)?.into_owned().into()),
        _ => Err(Format::Gzip.is_not("an SVG; unpack it with gunzip")),
    }
}

/// The same with no CSS variables, and no circles of references.
fn plain_markup<'a>(bytes: &'a [u8], source: &mut Source) -> Result<Cow<'a, str>> {
    let mut text = markup(bytes, source)?;
    if text.contains("--") {
        let plain = variables::written_out(&vet::parse(&text, source)?, source)?;
        text = plain.map_or(text, Cow::Owned);
    }
    if text.contains("href") || text.contains("url(") {
        let open = circles::opened(&vet::parse(&text, source)?, source);
        text = open.map_or(text, Cow::Owned);
    }
    Ok(text)
}

/// The document, once it is known to be within the limits, and how deep it goes.
fn vetted<'a>(text: &'a str, source: &mut Source) -> Result<(roxmltree::Document<'a>, u64)> {
    let document = vet::parse(text, source)?;
    let depth = vet::measure(&document, source)?;
    audit::audit(&document, source);
    Ok((document, depth))
}

/// Whatever an SVG links to, if it can be parsed.
pub(in crate::import) fn links(bytes: &[u8], source: &mut Source) -> Vec<String> {
    let Ok(text) = markup(bytes, source) else { return Vec::new() };
    let Ok(document) = vet::parse(&text, source) else { return Vec::new() };
    let attributes = document.descendants().flat_map(|node| node.attributes());
    attributes.filter(|one| one.name() == "href").map(|one| one.value().to_owned()).collect()
}

/// Without `images`, it is an SVG within an SVG, which can have none of its own.
fn tree(document: &roxmltree::Document, images: Option<&Mutex<Images>>) -> Result<Tree> {
    let load = |name: &str, fetch: &dyn Fn(&mut Source) -> Result<Vec<u8>>| {
        images?.lock().unwrap_or_else(PoisonError::into_inner).load(name, fetch)
    };
    let resolvers = usvg::Resolvers {
        image_href: ImageHrefResolver {
            resolve_data: Box::new(|_, bytes, _, _| load("data:", &|_| Ok(bytes.to_vec()))),
            resolve_string: Box::new(|uri, _, _| load(uri, &|source| source.follow(uri))),
        },
        #[cfg(feature = "text")]
        font: &fonts::Embedded,
    };
    // Vetting has limited the depth already.
    let (font_family, max_depth) = ("sans-serif".into(), u32::MAX);
    let options =
        usvg::Options { font_family, font_size: FONT_SIZE, max_depth, ..Default::default() };
    Tree::from_xmltree(document, &options, &resolvers).map_err(|error| match error {
        usvg::Error::InvalidSize => Error::damaged("the SVG", "has no width or no height"),
        other => {
            Error::damaged("the SVG", format!("cannot be read: {}", Escaped(&other.to_string())))
        }
    })
}

/// Decoded images, by the address of their bytes, which are kept so that it stays theirs.
type Decoded = HashMap<usize, (Image, Arc<Vec<u8>>)>;

/// Fetches and decodes the images that usvg asks for.
struct Images<'a> {
    source: &'a mut Source,
    decoded: Decoded,
    fault: Option<Error>,
}

impl Images<'_> {
    fn load(
        &mut self,
        name: &str,
        fetch: &dyn Fn(&mut Source) -> Result<Vec<u8>>,
    ) -> Option<ImageKind> {
        if self.fault.is_some() {
            return None;
        }
        let fetched = fetch(self.source);
        // Editors leave links to files on the artist's own disk. Those are never followed, and only
        // one that tries to leave the asset root is an error.
        let is_relative = matches!(Reference::parse(name), Reference::Relative(_));
        let is_refused = is_relative && matches!(fetched, Err(Error::Unsupported { .. }));
        match fetched.and_then(|bytes| self.decode(bytes)) {
            Ok(kind) => return Some(kind),
            Err(error) if is_refused || matches!(error, Error::Limit { .. }) => {
                self.fault = Some(error);
            }
            Err(error) => self.source.warn(format!("the image \"{name}\" is not drawn: {error}")),
        }
        None
    }

    fn decode(&mut self, bytes: Vec<u8>) -> Result<ImageKind> {
        if matches!(Format::of(&bytes), Format::Svg | Format::Gzip) {
            let text = plain_markup(&bytes, self.source)?;
            let (document, depth) = vetted(&text, self.source)?;
            if depth > SHALLOW {
                return Err(Error::unsupported("a deep SVG within an SVG", "paste it in"));
            }
            if document.descendants().any(|node| node.has_tag_name("image")) {
                self.source.warn("the images of an SVG within an SVG are not drawn");
            }
            return tree(&document, None).map(ImageKind::SVG);
        }
        let image = match Format::of(&bytes) {
            Format::Gif => self.first_frame(&bytes)?,
            _ => Image::read_as_shown(&bytes, self.source)?,
        };
        // usvg reads only the size, so it gets the header of a PNG of the picture as it is shown.
        let size = [image.width(), image.height()].map(u32::to_be_bytes);
        let bytes = Arc::new([b"\x89PNG\r\n\x1a\n\0\0\0\x0dIHDR", size.as_flattened()].concat());
        self.decoded.insert(Arc::as_ptr(&bytes).addr(), (image, bytes.clone()));
        Ok(ImageKind::PNG(bytes))
    }

    fn first_frame(&mut self, gif: &[u8]) -> Result<Image> {
        let sprite = Sprite::read(gif, self.source)?;
        if sprite.cel_count() > 1 {
            self.source.warn("only the first frame of a GIF in the SVG is drawn");
        }
        sprite.cel_image(0).ok_or_else(|| Error::damaged("the GIF", "has no images"))
    }
}
