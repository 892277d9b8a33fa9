use std::sync::Arc;

use glam::{UVec2, Vec2};

use super::reel::Projector;
use super::slice::SliceKey;
use super::{ActiveFlipbook, Cel, Cels, Slice, Tag};
use crate::draw::{Filter, Image};
use crate::error::{Error, Result, Warning, ensure_finite, ensure_size};
use crate::event::Signal;
use crate::math::color::WHITE;
use crate::math::{Aabb, Color, IndirectSort, Rect};
use crate::scene::{Canvas, GraphicObject, Handle, Property};
use crate::time::{FrameRate, Time};

/// An image, or one of several cels, drawn flat around its own origin and facing +Z.
///
/// A pixel is 1/80 of a unit until [`fit`](Self::fit) or [`pixel_size`](Self::pixel_size) says
/// otherwise, which is one pixel of a 720p picture under the default camera. Clones share their
/// cels. A flipbook plays them.
///
/// ```
/// use kinora::prelude::*;
///
/// let atlas = Image::new(32, 8, vec![255; 32 * 8 * 4])?;
/// let hero = Sprite::grid(atlas, 8, 8, FrameRate::new(12.0)?)?
///     .with_tags([Tag::new("idle", 0..1), Tag::new("walk", 1..4)])?
///     .filter(Filter::Nearest)
///     .fit(2.0);
/// assert_eq!(hero.cel_count(), 4);
/// # Ok::<(), kinora::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Sprite {
    sheet: Arc<Sheet>,
    cel: usize,
    pixel_size: f32,
    filter: Filter,
    tint: Color,
    /// Once it has been given a live order.
    projector: Option<Box<Projector>>,
}

// Programs may rely on these, which a trait object among its fields would take away.
impl std::panic::UnwindSafe for Sprite {}
impl std::panic::RefUnwindSafe for Sprite {}

#[derive(Clone, Debug)]
struct Sheet {
    size: UVec2,
    cels: Vec<Cel>,
    tags: Vec<Tag>,
    slices: Vec<Slice>,
    warnings: Vec<Warning>,
}

impl Sprite {
    /// One picture, drawn smooth.
    pub fn new(image: Image) -> Self {
        let cel = Cel::new(image);
        Self::trusted(cel.size, vec![cel])
    }

    /// Cels on a canvas of this many pixels; what hangs over its edge is cut off.
    ///
    /// # Errors
    ///
    /// If there are no cels, a region is outside its atlas or a duration is negative.
    pub fn from_cels(width: u32, height: u32, cels: impl IntoIterator<Item = Cel>) -> Result<Self> {
        let (size, mut cels) = (UVec2::new(width, height), Vec::from_iter(cels));
        if cels.is_empty() {
            return Err(Error::invalid("the sprite", "has no cels"));
        }
        if size.min_element() == 0 || size.max_element() > i32::MAX as u32 {
            return Err(Error::invalid("the sprite's canvas", format!("is {width}x{height}")));
        }
        for (index, cel) in cels.iter_mut().enumerate() {
            cel.check(&format!("cel {index}"))?;
            cel.crop(size);
        }
        Ok(Self::trusted(size, cels))
    }

    /// An atlas cut into cells of this many pixels, row by row, each a cel at `rate`.
    ///
    /// For margins or gaps, use [`Sprite::from_cels`].
    ///
    /// # Errors
    ///
    /// If the cells do not divide the atlas exactly.
    pub fn grid(atlas: Image, cell_width: u32, cell_height: u32, rate: FrameRate) -> Result<Self> {
        let (width, height) = (atlas.width(), atlas.height());
        if !width.is_multiple_of(cell_width) || !height.is_multiple_of(cell_height) {
            let what = format!("a cell of {cell_width}x{cell_height}");
            return Err(Error::invalid(
                what,
                format!("does not divide the {width}x{height} atlas"),
            ));
        }
        let rows = (0..height).step_by(cell_height as usize);
        let corners =
            rows.flat_map(|y| (0..width).step_by(cell_width as usize).map(move |x| (x, y)));
        let cels =
            corners.map(|(x, y)| Cel::new(atlas.clone()).region(x, y, cell_width, cell_height));
        Self::from_cels(cell_width, cell_height, at_rate(cels, rate))
    }

    /// A cel for each image, at `rate`. The canvas is the least that holds them all.
    ///
    /// # Errors
    ///
    /// If there are no images.
    pub fn sequence(images: impl IntoIterator<Item = Image>, rate: FrameRate) -> Result<Self> {
        let cels: Vec<_> = at_rate(images.into_iter().map(Cel::new), rate).collect();
        let size = cels.iter().fold(UVec2::ZERO, |size, cel| size.max(cel.size));
        Self::from_cels(size.x, size.y, cels)
    }

    fn trusted(size: UVec2, cels: Vec<Cel>) -> Self {
        let sheet =
            Sheet { size, cels, tags: Vec::new(), slices: Vec::new(), warnings: Vec::new() };
        Self {
            sheet: sheet.into(),
            cel: 0,
            pixel_size: 1.0 / 80.0,
            filter: Filter::Smooth,
            tint: WHITE,
            projector: None,
        }
    }

    /// With these tags as well.
    ///
    /// # Errors
    ///
    /// If a tag has no cels, or a cel out of range.
    pub fn with_tags(mut self, tags: impl IntoIterator<Item = Tag>) -> Result<Self> {
        let sheet = Arc::make_mut(&mut self.sheet);
        for tag in tags {
            tag.check(sheet.cels.len())?;
            sheet.tags.push(tag);
        }
        Ok(self)
    }

    /// With a [hit box](Self::hit_box), in place of any of that name. Each key is a cel, and the box
    /// from that cel until the next key, in pixels from the canvas's top left, or `None` for no box.
    ///
    /// # Errors
    ///
    /// If a cel is out of range, or a box is not finite.
    pub fn with_hit_box(
        mut self,
        name: &str,
        keys: impl IntoIterator<Item = (usize, Option<Rect>)>,
    ) -> Result<Self> {
        let (what, count) = (format!("the hit box {name:?}"), self.cel_count());
        let keys = keys.into_iter().map(|(cel, bounds)| {
            let bounds = bounds.unwrap_or(Rect::centered(Vec2::ZERO));
            ensure_finite(
                &what,
                [bounds.min, bounds.max].map(Into::<[f32; 2]>::into).as_flattened(),
            )?;
            match cel < count {
                true => Ok(SliceKey { cel, bounds, center: None, pivot: None }),
                false => {
                    Err(Error::out_of_range(format!("a cel of {what}"), cel as u64, count as u64))
                }
            }
        });
        let mut keys = keys.collect::<Result<Vec<_>>>()?;
        keys.indirect_sort_by_key(|key| key.cel);
        let slices = &mut Arc::make_mut(&mut self.sheet).slices;
        slices.retain(|slice| slice.name != name);
        slices.push(Slice { name: name.to_owned(), keys });
        Ok(self)
    }

    #[cfg(any(feature = "aseprite", feature = "sheet"))]
    pub(crate) fn with_slices(mut self, mut slices: Vec<Slice>) -> Self {
        slices.iter_mut().for_each(|slice| slice.keys.indirect_sort_by_key(|key| key.cel));
        Arc::make_mut(&mut self.sheet).slices = slices;
        self
    }

    pub(crate) fn with_warnings(mut self, warnings: &[Warning]) -> Self {
        Arc::make_mut(&mut self.sheet).warnings = warnings.to_vec();
        self
    }

    /// The flaws in its file that did not stop it from loading.
    pub fn warnings(&self) -> &[Warning] {
        &self.sheet.warnings
    }

    /// Scaled so that the canvas's longer side is `size` units.
    pub fn fit(self, size: f32) -> Self {
        Self { pixel_size: size / self.sheet.size.max_element() as f32, ..self }
    }

    /// Scaled so that a pixel is `size` units wide.
    pub fn pixel_size(self, size: f32) -> Self {
        Self { pixel_size: size, ..self }
    }

    /// Read this way between its pixels: [`Filter::Nearest`] keeps pixel art crisp.
    pub fn filter(self, filter: Filter) -> Self {
        Self { filter, ..self }
    }

    /// With each pixel multiplied by `tint`.
    pub fn tint(self, tint: Color) -> Self {
        Self { tint, ..self }
    }

    pub(crate) fn is_crisp(&self) -> bool {
        self.filter == Filter::Nearest
    }

    /// The canvas's width and height in pixels.
    pub fn size(&self) -> [u32; 2] {
        self.sheet.size.into()
    }

    /// The cel that is shown.
    pub fn cel(&self) -> usize {
        self.cel
    }

    /// The whole canvas as `cel` leaves it, if there is such a cel.
    pub fn cel_image(&self, cel: usize) -> Option<Image> {
        let (cel, size) = (self.sheet.cels.get(cel)?, self.sheet.size);
        let mut pixels = vec![[0; 4]; size.x as usize * size.y as usize];
        let rows = pixels.chunks_mut(size.x as usize).skip(cel.offset.y as usize);
        for (y, row) in (0..cel.size.y).zip(rows) {
            for (x, pixel) in (0..cel.size.x).zip(&mut row[cel.offset.x as usize..]) {
                *pixel = cel.pixel(x, y);
            }
        }
        Image::new(size.x, size.y, pixels.into_flattened()).ok()
    }

    /// The slices of the file that it came from.
    pub fn slices(&self) -> &[Slice] {
        &self.sheet.slices
    }

    /// The slice `name` on the cel that is shown, in the sprite's own coordinates.
    ///
    /// It is `None` on a cel where the slice is absent.
    ///
    /// # Errors
    ///
    /// If it has no slice of that name.
    pub fn hit_box(&self, name: &str) -> Result<Option<Rect>> {
        match self.slices().iter().find(|slice| slice.name() == name) {
            Some(slice) => Ok(slice.bounds(self.cel).map(|pixels| self.place(pixels))),
            None => Err(Error::unknown_name("slice", name, self.slices().iter().map(Slice::name))),
        }
    }

    /// The flipbook that has been [started](crate::animation::Flipbook::start) on it, if any has.
    pub fn playing(&self) -> Option<ActiveFlipbook> {
        self.projector()?.active()
    }

    pub(crate) fn projector(&self) -> Option<&Projector> {
        self.projector.as_deref()
    }

    /// Gives its live flipbooks an order, and shows the result.
    pub(crate) fn project<T>(&mut self, order: impl FnOnce(&mut Projector) -> T) -> T {
        let projector = self.projector.get_or_insert_default();
        let result = order(projector);
        self.cel = projector.cel().filter(|_| !projector.overridden).unwrap_or(self.cel);
        result
    }

    /// Plays its live flipbooks on for `step`, unless a scripted one has shown a cel since the last.
    pub(crate) fn advance(&mut self, step: Time, signals: &mut Vec<Signal>) -> Result<()> {
        match self.projector.as_mut().is_none_or(|own| std::mem::take(&mut own.overridden)) {
            true => Ok(()),
            false => self.project(|projector| projector.advance(step, signals)),
        }
    }

    /// From pixels of the canvas to the sprite's own coordinates.
    fn place(&self, pixels: Rect) -> Rect {
        let middle = self.sheet.size.as_vec2() * 0.5;
        let point = |pixel: Vec2| (pixel - middle) * Vec2::new(self.pixel_size, -self.pixel_size);
        Rect::new(point(pixels.min), point(pixels.max))
    }
}

impl Handle<Sprite> {
    /// The colour that multiplies each pixel. White changes nothing.
    pub fn tint(self) -> Property<Color> {
        Property::of(self, "tint", |sprite| sprite.tint, |sprite, tint| sprite.tint = tint)
    }
}

fn at_rate(cels: impl Iterator<Item = Cel>, rate: FrameRate) -> impl Iterator<Item = Cel> {
    (0..).zip(cels).map(move |(frame, cel)| cel.over(rate.time_of(frame + 1) - rate.time_of(frame)))
}

impl GraphicObject for Sprite {
    fn draw(&self, canvas: &mut Canvas) {
        let Some(cel) = self.sheet.cels.get(self.cel) else {
            let error = Error::out_of_range("the cel", self.cel as u64, self.cel_count() as u64);
            return canvas.warn(Warning::new(format!("a sprite is not drawn: {error}")));
        };
        if cel.size.min_element() == 0 {
            return;
        }
        let corner = cel.offset.as_vec2();
        let target = self.place(Rect::new(corner, corner + cel.size.as_vec2()));
        let draw = |canvas: &mut Canvas, target| {
            canvas.image(&cel.atlas, cel.source(), target, self.filter, self.tint);
        };
        if cel.turned {
            let (turn, target) = Cel::turn_back(target);
            canvas.transformed(turn, |canvas| draw(canvas, target));
        } else {
            draw(canvas, target);
        }
    }

    fn bounds(&self) -> Option<Aabb> {
        Some(Rect::centered(self.sheet.size.as_vec2() * self.pixel_size).into())
    }

    fn needs_refresh(&self) -> bool {
        false
    }

    fn heap_bytes(&self) -> usize {
        self.projector().map_or(0, Projector::heap_bytes)
    }

    fn check(&self) -> Result<()> {
        ensure_size("the sprite's size", self.pixel_size)?;
        ensure_finite("the sprite's tint", &self.tint.to_array())
    }
}

impl Cels for Sprite {
    fn cel_count(&self) -> usize {
        self.sheet.cels.len()
    }

    fn show_cel(&mut self, cel: usize, _: Option<(usize, f32)>) {
        self.cel = cel;
        self.projector.iter_mut().for_each(|projector| projector.overridden = true);
    }

    fn cel_duration(&self, cel: usize) -> Time {
        self.sheet.cels.get(cel).map_or(Time::ZERO, |cel| cel.duration)
    }

    fn tags(&self) -> &[Tag] {
        &self.sheet.tags
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Four wide and two high, each pixel's red being its number.
    fn atlas() -> Image {
        Image::new(4, 2, (0..8).flat_map(|index| [index, 0, 0, 255]).collect()).unwrap()
    }

    #[test]
    fn a_grid_is_cut_row_by_row_and_keeps_its_rate_exactly() {
        let sprite = Sprite::grid(atlas(), 2, 1, FrameRate::new(11.0).unwrap()).unwrap();
        let first_reds = [0, 1, 2, 3].map(|cel| sprite.cel_image(cel).unwrap().pixels()[0]);
        assert_eq!(first_reds, [0, 2, 4, 6]);
        let total: i64 = (0..4).map(|cel| sprite.cel_duration(cel).ticks()).sum();
        assert_eq!(total, 4 * Time::TICKS_PER_SECOND / 11);
    }

    #[test]
    fn mistakes_are_errors_at_construction() {
        let rate = FrameRate::default();
        assert!(Sprite::grid(atlas(), 3, 1, rate).is_err());
        assert!(Sprite::grid(atlas(), 0, 1, rate).is_err());
        assert!(Sprite::sequence([], rate).is_err());
        assert!(Sprite::from_cels(0, 1, [Cel::new(atlas())]).is_err());
        assert!(Sprite::new(atlas()).with_tags([Tag::new("a", [1])]).is_err());
        assert!(Sprite::new(atlas()).fit(f32::NAN).check().is_err());
    }

    #[test]
    fn the_canvas_is_centred_with_its_top_row_up() {
        let sprite = Sprite::new(atlas()).fit(8.0);
        assert_eq!(sprite.bounds(), Some(Rect::centered([8.0, 4.0]).into()));
        assert_eq!(sprite.place(Rect::UNIT), Rect::new([-4.0, 0.0], [-2.0, 2.0]));
    }
}
