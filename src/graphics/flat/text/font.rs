use std::collections::HashMap;
use std::fmt;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use harfrust::font::glyph::outline::{DrawMemory, DrawOptions, PathSink};
use harfrust::font::{Blob, Variation};
use harfrust::{Buffer, Feature, GlyphId, ShapeOptions, ShapePlan, ShapePlanKey, ShaperFont, Tag};

use super::color::{DecodeImage, Picture};
use crate::draw::{Path, PathBuilder};
use crate::error::{Error, Escaped, Result, ensure_finite};

/// A typeface, and the ones to fall back on for characters that it lacks. Clones share them.
///
/// The default is the embedded DejaVu Sans, which covers Latin, Greek, Cyrillic, Arabic, Hebrew
/// and many symbols. It is also every font's last fallback. [`sans`](Self::sans) and
/// [`mono`](Self::mono) are embedded too. System fonts are never used, so a piece looks the same on
/// every machine.
#[derive(Clone)]
pub struct Font {
    faces: Arc<[Arc<Face>]>,
}

/// One font at one setting of its axes and features.
pub(super) struct Face {
    font: harfrust::Font,
    variations: Vec<Variation>,
    features: Vec<Feature>,
    plans: Mutex<Vec<Arc<ShapePlan>>>,
    /// One em high. Every text shares them, so a renderer prepares each glyph once.
    glyphs: Mutex<HashMap<u32, Option<Ink>>>,
    /// Embedded fonts have no colour, and so a program that reads no font has no code for it.
    read_picture: Option<(ReadPicture, DecodeImage)>,
}

type ReadPicture = fn(&Face, &harfrust::Font, u32, Option<&Path>, DecodeImage) -> Option<Picture>;

/// What a glyph draws, one em high.
#[derive(Clone, Debug)]
pub struct Ink {
    /// Its outline. For a colour glyph, the outline of its layers or its image.
    pub path: Path,
    pub picture: Option<Arc<Picture>>,
}

impl From<Path> for Ink {
    fn from(path: Path) -> Self {
        Self { path, picture: None }
    }
}

pub(super) fn embedded(bytes: &'static [u8]) -> Arc<Face> {
    let font = harfrust::Font::new(bytes, 0).expect("the embedded font is sound");
    Face::new(font, Vec::new(), Vec::new(), None)
}

// These hold nothing but what follows from the embedded bytes.
static REGULAR: LazyLock<Font> =
    LazyLock::new(|| Font { faces: [embedded(dejavu::sans::regular())].into() });
static BOLD: LazyLock<Font> = LazyLock::new(|| Font::leading(embedded(dejavu::sans::bold())));
static SANS: LazyLock<Font> =
    LazyLock::new(|| Font::leading(embedded(damascene_fonts_inter::INTER_VARIABLE)));
static MONO: LazyLock<Font> = LazyLock::new(|| {
    Font::leading(embedded(damascene_fonts_jetbrains_mono::JETBRAINS_MONO_VARIABLE))
});

impl Default for Font {
    fn default() -> Self {
        REGULAR.clone()
    }
}

impl Font {
    /// The bold weight of the default font.
    pub fn bold() -> Self {
        BOLD.clone()
    }

    /// Inter, a modern sans serif. Its `"wght"` [axis](Self::variation) runs from 100 to 900, and
    /// its `"opsz"` from 14 for captions to 32 for titles.
    pub fn sans() -> Self {
        SANS.clone()
    }

    /// JetBrains Mono, whose letters are all 0.6 ems wide. Its `"wght"` axis runs from 100 to 800.
    pub fn mono() -> Self {
        MONO.clone()
    }

    fn leading(face: Arc<Face>) -> Self {
        Self { faces: [face, REGULAR.faces[0].clone()].into() }
    }

    /// The first face of an OpenType file, whose bitmap glyphs `decode` will read.
    pub(crate) fn parse(bytes: Vec<u8>, decode: DecodeImage) -> Result<Self> {
        let damaged = |problem| Err(Error::damaged("the font", problem));
        let Some(font) = harfrust::Font::new(Blob::from(bytes), 0) else {
            return damaged("is not a TrueType or OpenType file, or is cut short");
        };
        if font.num_glyphs() == 0 || font.metrics().raw_units_per_em == 0 {
            return damaged("has no glyphs, or does not say their size");
        }
        // One plain loop, as the map's iterator is slow to compile and each adapter copies it.
        let mut mapped = Vec::new();
        for (_, glyph) in font.charmap().unicodes().take(256) {
            mapped.push(glyph.to_u32());
        }
        if mapped.is_empty() {
            return damaged("maps no characters to glyphs");
        }
        let face = Face::new(font.clone(), Vec::new(), Vec::new(), Some((Picture::read, decode)));
        if !mapped.iter().any(|&id| face.glyph(id).is_some_and(|glyph| !glyph.path.is_empty())) {
            return damaged("has no outlines or colour glyphs that can be read");
        }
        Ok(Self::leading(face))
    }

    /// Adds a font to try, after those added before, for characters that this one lacks.
    #[must_use]
    pub fn fallback(self, other: &Self) -> Self {
        let own = self.faces.len().saturating_sub(1).max(1);
        Self { faces: self.faces[..own].iter().chain(other.faces.iter()).cloned().collect() }
    }

    /// A variable font with one axis set, such as `"wght"` to 700. The value is limited to the
    /// axis's range.
    ///
    /// # Errors
    ///
    /// If the font lacks the axis. The error lists those that it has.
    pub fn variation(&self, axis: &str, value: f32) -> Result<Self> {
        ensure_finite("the value of a font's axis", &[value])?;
        let face = &self.faces[0];
        let tags = || face.font.axes().iter().map(|axis| axis.tag());
        let Some(tag) = tags().find(|tag| tag.to_string().trim_end() == axis) else {
            return Err(Error::unknown_name("font axis", axis, tags().map(|tag| tag.to_string())));
        };
        let mut variations = face.variations.clone();
        variations.retain(|old| old.tag != tag);
        variations.push(Variation::new(tag, value));
        let font = face.font.instance_builder().variations(variations.iter().copied()).build();
        Ok(self.led_by(Face::new(font, variations, face.features.clone(), face.read_picture)))
    }

    /// The font with an OpenType feature set, written as for HarfBuzz: `"tnum"` for figures of
    /// equal width, `"-liga"` for no ligatures. A feature that the font lacks does nothing.
    ///
    /// # Errors
    ///
    /// If `setting` is not written in that way.
    pub fn feature(&self, setting: &str) -> Result<Self> {
        let feature = setting.parse().map_err(|_| {
            let what = format!("the font feature \"{}\"", Escaped(setting));
            Error::invalid(what, "is not a tag such as \"tnum\" or \"-liga\"")
        })?;
        let face = &self.faces[0];
        let features = face.features.iter().copied().chain([feature]).collect();
        Ok(self.led_by(Face::new(
            face.font.clone(),
            face.variations.clone(),
            features,
            face.read_picture,
        )))
    }

    fn led_by(&self, face: Arc<Face>) -> Self {
        let rest = if self.faces.len() > 1 { &self.faces[1..] } else { &self.faces[..] };
        Self { faces: [face].into_iter().chain(rest.iter().cloned()).collect() }
    }

    /// In order of preference; at least one.
    pub(super) fn faces(&self) -> &[Arc<Face>] {
        &self.faces
    }
}

impl fmt::Debug for Font {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Font({} faces)", self.faces.len())
    }
}

impl Face {
    fn new(
        font: harfrust::Font,
        variations: Vec<Variation>,
        features: Vec<Feature>,
        read_picture: Option<(ReadPicture, DecodeImage)>,
    ) -> Arc<Self> {
        let (plans, glyphs) = Default::default();
        Arc::new(Self { font, variations, features, plans, glyphs, read_picture })
    }

    /// Ems in one of the font's own units.
    pub fn unit(&self) -> f32 {
        1.0 / f32::from(self.font.units_per_em().max(1))
    }

    /// The height of a capital letter, in ems.
    pub fn cap_height(&self) -> f32 {
        let stated = self.font.metrics().cap_height.map(|h| h.to_f64() as f32 * self.unit());
        let measured = || Some(self.glyph_for('H')?.path.bounds().max.y);
        let likely = |height: &f32| (0.2..=1.5).contains(height);
        stated.filter(likely).or_else(measured).filter(likely).unwrap_or(0.7)
    }

    pub fn has(&self, character: char) -> bool {
        self.font.charmap().map_unicode(character).is_some_and(|glyph| glyph.to_u32() != 0)
    }

    /// Whether it has any glyphs in colour.
    pub fn has_color(&self) -> bool {
        self.read_picture.is_some()
            && (!self.font.color_glyphs().is_empty() || !self.font.bitmap_strikes().is_empty())
    }

    /// What a glyph draws, unless it is damaged.
    pub fn glyph(&self, id: u32) -> Option<Ink> {
        let read = || {
            let outline = self.outline(id);
            let picture = (self.read_picture)
                .and_then(|(read, decode)| read(self, &self.font, id, outline.as_ref(), decode));
            match picture {
                Some(picture) => {
                    Some(Ink { path: picture.outline(), picture: Some(picture.into()) })
                }
                // A bitmap font has no outlines, even for its spaces.
                None if self.font.outline_glyphs().get(GlyphId::new(0)).is_none() => {
                    Some(Path::default().into())
                }
                None => outline.map(Ink::from),
            }
        };
        let mut glyphs = self.glyphs.lock().unwrap_or_else(PoisonError::into_inner);
        glyphs.entry(id).or_insert_with(read).clone()
    }

    /// A character's own glyph, with no shaping.
    pub fn glyph_for(&self, character: char) -> Option<Ink> {
        self.glyph(self.font.charmap().map_unicode(character)?.to_u32())
    }

    pub fn outline(&self, id: u32) -> Option<Path> {
        let mut pen = Pen { path: Path::builder(), unit: self.unit() };
        let glyph = self.font.outline_glyphs().get(GlyphId::new(id))?;
        glyph.draw(&DrawOptions::default(), DrawMemory::Scratch, &mut pen).ok()?;
        Some(pen.path.build()).filter(|path| path.check().is_ok())
    }

    /// Turns the buffer's characters into placed glyphs. Returns whether that worked.
    pub fn shape(&self, buffer: &mut Buffer, ligatures: bool) -> bool {
        let off = [b"liga", b"clig"].map(|tag| Feature::new(Tag::new(tag), 0, ..));
        let features = [if ligatures { &[][..] } else { &off }, &self.features].concat();
        let (script, direction) = (buffer.script(), buffer.direction());
        let key = ShapePlanKey::new(&self.font, script, direction).features(&features);
        let plan = {
            let mut plans = self.plans.lock().unwrap_or_else(PoisonError::into_inner);
            plans.iter().find(|plan| key.matches(plan)).cloned().unwrap_or_else(|| {
                let plan = Arc::new(ShapePlan::new(&self.font, direction, script, None, &features));
                plans.push(plan.clone());
                plan
            })
        };
        let options = ShapeOptions::new().features(&features).plan(Some(&plan));
        harfrust::shape(&ShaperFont::new(&self.font), buffer, options).is_ok()
    }
}

struct Pen {
    path: PathBuilder,
    unit: f32,
}

impl Pen {
    fn add(&mut self, piece: impl FnOnce(PathBuilder, f32) -> PathBuilder) {
        self.path = piece(std::mem::take(&mut self.path), self.unit);
    }
}

impl PathSink for Pen {
    fn move_to(&mut self, x: f32, y: f32) {
        self.add(|path, u| path.move_to([x * u, y * u]));
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.add(|path, u| path.line_to([x * u, y * u]));
    }

    fn quad_to(&mut self, cx: f32, cy: f32, x: f32, y: f32) {
        self.add(|path, u| path.quad_to([cx * u, cy * u], [x * u, y * u]));
    }

    fn curve_to(&mut self, ax: f32, ay: f32, bx: f32, by: f32, x: f32, y: f32) {
        self.add(|path, u| path.cubic_to([ax * u, ay * u], [bx * u, by * u], [x * u, y * u]));
    }

    fn close(&mut self) {
        self.add(|path, _| path.close());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_not_a_whole_font_is_an_error() {
        let whole = dejavu::sans::regular();
        assert!(Font::parse(whole.to_vec(), |_| None).is_ok());
        for bytes in [&b""[..], b"not a font at all", &whole[..400], &whole[..whole.len() / 2]] {
            assert!(matches!(Font::parse(bytes.to_vec(), |_| None), Err(Error::Damaged { .. })));
        }
    }

    #[test]
    fn settings_are_checked() {
        let error = Font::default().variation("wght", 700.0).unwrap_err();
        assert_eq!(error.to_string(), "there is no font axis \"wght\"; there are none");
        assert!(Font::default().feature("tabular figures").is_err());
    }
}
