//! What an image says about how it is to be shown: which way up, and in which colours.

use std::cell::OnceCell;

use qcms::{DataType, Intent, Profile, Transform};

use super::Source;
use crate::draw::Image;
use crate::error::Result;

/// It is interpreted only when it is asked about, so a program that reads only textures is not
/// linked with the code for that.
#[derive(Default)]
pub(crate) struct Metadata {
    exif: Vec<u8>,
    space: Space,
    colors: OnceCell<Colors>,
}

/// How a file describes its colours.
#[derive(Default)]
enum Space {
    #[default]
    Srgb,
    Profile(Vec<u8>),
    #[cfg(feature = "png")]
    Gamma(f32, Option<png::SourceChromaticities>),
    Unknown,
}

/// How they are taken to sRGB.
enum Colors {
    Srgb,
    Rgb(Transform),
    /// The sRGB value of each grey.
    Grey(Box<[u8; 256]>),
    Unknown,
}

impl Metadata {
    pub fn new(exif: Option<&[u8]>, icc: Option<&[u8]>) -> Self {
        let exif = exif.map_or(&[][..], |exif| exif.strip_prefix(b"Exif\0\0").unwrap_or(exif));
        let space = icc.map_or(Space::Srgb, |icc| Space::Profile(icc.into()));
        Self { exif: exif.into(), space, colors: OnceCell::new() }
    }

    /// EXIF's number, if the image is not upright.
    fn orientation(&self) -> Option<u32> {
        // A camera's own notes are often damaged, and say nothing of the orientation.
        let read = exif::Reader::new().continue_on_error(true).read_raw(self.exif.clone());
        let fields = read.or_else(|error| error.distill_partial_result(drop)).ok()?;
        let way = fields.get_field(exif::Tag::Orientation, exif::In::PRIMARY)?.value.get_uint(0);
        way.filter(|way| (2..=8).contains(way))
    }

    fn colors(&self) -> &Colors {
        self.colors.get_or_init(|| match &self.space {
            Space::Srgb => Colors::Srgb,
            Space::Profile(icc) => {
                Colors::new(Profile::new_from_slice(icc, false), icc.get(16..20))
            }
            #[cfg(feature = "png")]
            Space::Gamma(gamma, primaries) => Colors::of_gamma(*gamma, *primaries),
            Space::Unknown => Colors::Unknown,
        })
    }

    /// A PNG has several ways to give its colours, of which the first that is there counts.
    #[cfg(feature = "png")]
    pub fn of_png(info: &png::Info<'_>) -> Self {
        let mut metadata = Self::new(info.exif_metadata.as_deref(), info.icc_profile.as_deref());
        match (info.coding_independent_code_points, info.gama_chunk) {
            _ if info.icc_profile.is_some() => {}
            (Some(code), _) if (code.color_primaries, code.transfer_function) != (1, 13) => {
                metadata.space = Space::Unknown;
            }
            (None, Some(gamma)) if info.srgb.is_none() && gamma.into_value() > 0.0 => {
                metadata.space = Space::Gamma(gamma.into_value().recip(), info.chrm_chunk);
            }
            _ => {}
        }
        metadata
    }

    /// The image in sRGB.
    pub fn in_srgb(&self, image: Image, source: &mut Source) -> Result<Image> {
        if matches!(self.colors(), Colors::Srgb) {
            return Ok(image);
        }
        source.spend("the image in sRGB", image.pixels().len(), 1)?;
        let mut pixels = image.pixels().to_vec();
        self.convert(&mut pixels, source);
        Image::new(image.width(), image.height(), pixels)
    }

    /// Takes RGBA pixels to sRGB.
    pub fn convert(&self, pixels: &mut [u8], source: &mut Source) {
        match self.colors() {
            Colors::Srgb => {}
            Colors::Rgb(transform) => transform.apply(pixels),
            Colors::Grey(table) => {
                let channels = pixels.chunks_mut(4).flat_map(|pixel| &mut pixel[..3]);
                channels.for_each(|value| *value = table[usize::from(*value)]);
            }
            Colors::Unknown => source.warn("the image's colour profile is not applied"),
        }
    }

    pub fn is_upright(&self) -> bool {
        self.orientation().is_none()
    }

    /// The image the right way up.
    pub fn upright(&self, image: Image, source: &mut Source) -> Result<Image> {
        let Some(way) = self.orientation() else { return Ok(image) };
        source.spend("the turned image", image.pixels().len(), 1)?;
        let (width, height) = (image.width(), image.height());
        let (new_width, new_height) = if way >= 5 { (height, width) } else { (width, height) };
        let stored = |x: u32, y: u32| {
            let (x, y) = if way >= 5 { (y, x) } else { (x, y) };
            let x = if matches!(way, 2 | 3 | 7 | 8) { width - 1 - x } else { x };
            let y = if matches!(way, 3 | 4 | 6 | 7) { height - 1 - y } else { y };
            image.pixel(x, y).unwrap_or_default()
        };
        let pixels = (0..new_height).flat_map(|y| (0..new_width).flat_map(move |x| stored(x, y)));
        Image::new(new_width, new_height, pixels.collect())
    }
}

impl Colors {
    /// From a profile, and the signature of its colour space.
    fn new(profile: Option<Box<Profile>>, space: Option<&[u8]>) -> Self {
        let mut srgb = Profile::new_sRGB();
        srgb.precache_output_transform();
        let to_srgb =
            |from, to| Transform::new_to(profile.as_ref()?, &srgb, from, to, Intent::Perceptual);
        let colors = match space {
            Some(b"RGB ") => to_srgb(DataType::RGBA8, DataType::RGBA8).map(|transform| {
                // Rounding must not touch the many files that carry sRGB's own profile.
                let ramp = (0..=255).step_by(15);
                let probes = ramp.flat_map(|v| {
                    [[v, v, v, 255], [v, 99, 99, 255], [99, v, 99, 255], [99, 99, v, 255]]
                });
                let before: Vec<u8> = probes.flatten().collect();
                let mut after = before.clone();
                transform.apply(&mut after);
                let is_same = before.iter().zip(after).all(|(a, b)| a.abs_diff(b) <= 2);
                if is_same { Self::Srgb } else { Self::Rgb(transform) }
            }),
            Some(b"GRAY") => to_srgb(DataType::Gray8, DataType::RGB8).map(|transform| {
                let mut shown = [0; 3 * 256];
                transform.convert(&std::array::from_fn::<_, 256, _>(|grey| grey as u8), &mut shown);
                Self::Grey(Box::new(std::array::from_fn(|grey| shown[3 * grey])))
            }),
            _ => None,
        };
        colors.unwrap_or(Self::Unknown)
    }

    #[cfg(feature = "png")]
    fn of_gamma(gamma: f32, primaries: Option<png::SourceChromaticities>) -> Self {
        const SRGB: [[f32; 2]; 4] = [[0.3127, 0.329], [0.64, 0.33], [0.3, 0.6], [0.15, 0.06]];
        let points = primaries.map_or(SRGB, |given| {
            [given.white, given.red, given.green, given.blue]
                .map(|(x, y)| [x, y].map(png::ScaledFloat::into_value))
        });
        let mut gaps = points.as_flattened().iter().zip(SRGB.as_flattened()).map(|(a, b)| a - b);
        // Tools write a gamma of 2.2 when they mean sRGB, and browsers take it so.
        if (gamma / 2.2 - 1.0).abs() < 0.05 && gaps.all(|gap| gap.abs() < 0.01) {
            return Self::Srgb;
        }
        let [white, red, green, blue] =
            points.map(|[x, y]| qcms::CIE_xyY { x: x.into(), y: y.into(), Y: 1.0 });
        let primaries = qcms::CIE_xyYTRIPLE { red, green, blue };
        Self::new(
            Profile::new_rgb_with_gamma_set(white, primaries, gamma, gamma, gamma),
            Some(b"RGB "),
        )
    }
}
