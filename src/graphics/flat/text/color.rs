//! Colour glyphs, such as emoji: layers of paint from a font's COLR table, or a bitmap.

use glam::{Affine2, Vec2};
use harfrust::GlyphId;
use harfrust::font::glyph::bitmap::{BitmapGlyph, Pixels};
use harfrust::font::glyph::color::{Brush, ColorStop, CompositeMode, Extend, PaintSink};
use skrifa::raw::types::{BoundingBox, Matrix, Point};

use super::font::Face;
use crate::draw::{FillRule, Filter, Gradient, Image, Paint, Path, Wrap};
use crate::math::color::{BLACK, WHITE};
use crate::math::{Color, Rect};
use crate::scene::Canvas;

/// Reads a PNG image.
pub(crate) type DecodeImage = fn(&[u8]) -> Option<Image>;

/// A glyph in colour, one em high.
#[derive(Debug)]
pub struct Picture {
    layers: Vec<Layer>,
    /// How it differs from what the font asks for.
    pub flaw: Option<&'static str>,
}

#[derive(Debug)]
enum Layer {
    /// With no paint, it takes the text's.
    Fill(Path, Option<Paint>),
    Clipped(Path, Vec<Layer>),
    Faded(f32, Vec<Layer>),
    Bitmap(Image, Rect),
}

/// The palette's index for the colour of the text.
const FOREGROUND: u16 = 0xffff;

impl Picture {
    /// The glyph `id` of a face, if it is in colour. `outline` is what it has in one colour.
    pub(super) fn read(
        face: &Face,
        font: &harfrust::Font,
        id: u32,
        outline: Option<&Path>,
        decode: DecodeImage,
    ) -> Option<Self> {
        let id = GlyphId::new(id);
        if let Some(glyph) = font.color_glyphs().get(id) {
            let palette = font.palettes().get(0).map_or(&[][..], |palette| palette.colors());
            let palette =
                palette.iter().map(|c| Color::from_rgba8([c.red, c.green, c.blue, c.alpha]));
            let (transforms, open) =
                (vec![Affine2::from_scale(Vec2::splat(face.unit()))], vec![(None, Vec::new())]);
            let mut recorder =
                Recorder { face, palette: palette.collect(), transforms, open, flaw: None };
            let is_whole = glyph.paint(&mut recorder).is_ok();
            let flaw = if is_whole { recorder.flaw } else { Some("is damaged") };
            return Some(Self { layers: recorder.open.swap_remove(0).1, flaw });
        }
        let bitmap = font.bitmap_strikes().select_bitmap(id, None)?;
        // A strike in one colour is only a small version of the outline.
        if matches!(bitmap.pixels(), Pixels::Mask(_)) && outline.is_some() {
            return None;
        }
        let layer = image(&bitmap, decode).map(|image| {
            let extents = bitmap.extents();
            let corner = Vec2::new(extents.x_bearing, extents.y_bearing) * face.unit();
            let size = Vec2::new(extents.width.abs(), -extents.height.abs()) * face.unit();
            Layer::Bitmap(image, Rect::new(corner, corner + size))
        });
        let flaw = layer.is_none().then_some("is a bitmap that cannot be read");
        Some(Self { layers: layer.into_iter().collect(), flaw })
    }

    /// The outlines of its layers.
    pub(super) fn outline(&self) -> Path {
        fn outline(layers: &[Layer]) -> Path {
            let of = |layer: &Layer| match layer {
                Layer::Fill(path, _) | Layer::Clipped(path, _) => path.clockwise(),
                Layer::Faded(_, layers) => outline(layers),
                Layer::Bitmap(_, rect) => Path::rectangle(*rect).clockwise(),
            };
            layers.iter().map(of).collect()
        }
        outline(&self.layers)
    }

    /// Draws it in a text whose paint is `foreground`, and as see-through as that is.
    pub(super) fn draw(&self, canvas: &mut Canvas, foreground: &Paint) {
        let color = if let Paint::Solid(color) = foreground { *color } else { WHITE };
        let opacity = if color.a > 0.0 { color.a } else { 1.0 };
        canvas.faded(opacity, |canvas| draw(&self.layers, canvas, &color.with_alpha(1.0).into()));
    }
}

fn draw(layers: &[Layer], canvas: &mut Canvas, foreground: &Paint) {
    for layer in layers {
        match layer {
            Layer::Fill(path, paint) => {
                canvas.fill(path, paint.as_ref().unwrap_or(foreground), FillRule::NonZero)
            }
            Layer::Clipped(path, inner) => {
                canvas.clipped(path, FillRule::NonZero, |c| draw(inner, c, foreground))
            }
            Layer::Faded(opacity, inner) => canvas.faded(*opacity, |c| draw(inner, c, foreground)),
            Layer::Bitmap(image, rect) => {
                let source = Rect::new(Vec2::ZERO, [image.width() as f32, image.height() as f32]);
                canvas.image(image, source, *rect, Filter::Smooth, WHITE);
            }
        }
    }
}

fn image(bitmap: &BitmapGlyph, decode: DecodeImage) -> Option<Image> {
    match bitmap.pixels() {
        Pixels::Png(bytes) => decode(bytes),
        Pixels::Bgra(pixels) => {
            let straight = |pixel: &[u8]| {
                let channel = |at: usize| {
                    (u32::from(pixel[at]) * 255 / u32::from(pixel[3].max(1))).min(255) as u8
                };
                [channel(2), channel(1), channel(0), pixel[3]]
            };
            let rgba = pixels.rows().flat_map(|row| row.chunks_exact(4)).flat_map(straight);
            Image::new(pixels.width(), pixels.height(), rgba.collect()).ok()
        }
        Pixels::Mask(_) => None,
    }
}

/// Turns the calls that paint a COLR glyph into layers.
struct Recorder<'a> {
    face: &'a Face,
    palette: Vec<Color>,
    /// From the font's units to ems. The last is current.
    transforms: Vec<Affine2>,
    /// The layers of the glyph, and of each clip or composite that is open within it.
    open: Vec<(Option<Path>, Vec<Layer>)>,
    flaw: Option<&'static str>,
}

impl Recorder<'_> {
    fn transform(&self) -> Affine2 {
        self.transforms.last().copied().unwrap_or_default()
    }

    fn layers(&mut self) -> &mut Vec<Layer> {
        let last = self.open.len() - 1;
        &mut self.open[last].1
    }

    fn close(&mut self) -> (Option<Path>, Vec<Layer>) {
        if self.open.len() > 1 { self.open.pop().unwrap_or_default() } else { Default::default() }
    }

    fn color(&self, index: u16, alpha: f32) -> Color {
        let color = self.palette.get(usize::from(index)).copied().unwrap_or(BLACK);
        color.with_alpha(color.a * alpha.clamp(0.0, 1.0))
    }

    /// A gradient from `make`, whose stops start this far along it.
    fn gradient(
        &self,
        stops: &[ColorStop],
        start: f32,
        extend: Extend,
        make: impl FnOnce(Vec<(f32, Color)>) -> Gradient,
    ) -> Paint {
        let place = |stop: &ColorStop| start + (1.0 - start) * stop.offset.clamp(0.0, 1.0);
        let stops: Vec<_> = stops
            .iter()
            .map(|stop| (place(stop).min(1.0), self.color(stop.palette_index, stop.alpha)))
            .collect();
        let last = stops.last().map_or(BLACK, |stop| stop.1);
        let wrap = match extend {
            Extend::Repeat => Wrap::Repeat,
            Extend::Reflect => Wrap::Mirror,
            _ => Wrap::Clamp,
        };
        let paint = Paint::from(make(stops).wrap(wrap)).transformed(self.transform());
        if paint.check().is_ok() { paint } else { last.into() }
    }

    fn paint(&mut self, brush: Brush) -> Option<Paint> {
        let point = |point: Point<f32>| Vec2::new(point.x, point.y);
        Some(match brush {
            Brush::Solid { palette_index: FOREGROUND, .. } => return None,
            Brush::Solid { palette_index, alpha } => self.color(palette_index, alpha).into(),
            Brush::LinearGradient { p0, p1, color_stops, extend } => {
                self.gradient(color_stops, 0.0, extend, |stops| {
                    Gradient::linear(point(p0), point(p1), stops)
                })
            }
            Brush::RadialGradient { c0, r0, c1, r1, color_stops, extend } => {
                if c0 != c1 || r0 > r1 {
                    self.flaw = Some("has a gradient between two circles, which is approximated");
                }
                let start = (r0 / r1).clamp(0.0, 1.0);
                self.gradient(color_stops, start, extend, |stops| {
                    Gradient::radial(point(c1), r1, stops)
                })
            }
            Brush::SweepGradient { color_stops, .. } => {
                self.flaw = Some("has a sweep gradient, which is drawn in one colour");
                let middle = color_stops.get(color_stops.len() / 2)?;
                self.color(middle.palette_index, middle.alpha).into()
            }
        })
    }
}

impl PaintSink for Recorder<'_> {
    fn push_transform(&mut self, Matrix { xx, yx, xy, yy, dx, dy }: Matrix<f32>) {
        self.transforms
            .push(self.transform() * Affine2::from_cols_array(&[xx, yx, xy, yy, dx, dy]));
    }

    fn pop_transform(&mut self) {
        self.transforms.pop();
    }

    fn push_clip_glyph(&mut self, glyph: GlyphId) {
        let to_ems = self.transform() * Affine2::from_scale(Vec2::splat(self.face.unit().recip()));
        let outline = self.face.outline(glyph.to_u32()).unwrap_or_default().transformed(to_ems);
        self.open.push((Some(outline), Vec::new()));
    }

    fn push_clip_box(&mut self, BoundingBox { x_min, y_min, x_max, y_max }: BoundingBox<f32>) {
        let rect = Path::rectangle(Rect::new([x_min, y_min], [x_max, y_max]));
        self.open.push((Some(rect.transformed(self.transform())), Vec::new()));
    }

    fn pop_clip(&mut self) {
        let (Some(clip), mut inner) = self.close() else { return };
        // A fill of the clip's own outline needs no clip.
        if inner.iter().all(|layer| matches!(layer, Layer::Fill(path, _) if *path == clip)) {
            self.layers().append(&mut inner);
        } else {
            self.layers().push(Layer::Clipped(clip, inner));
        }
    }

    fn fill(&mut self, brush: Brush<'_>) {
        let clip = self.open.iter().rev().find_map(|open| open.0.clone());
        let (area, paint) =
            (clip.unwrap_or_else(|| Path::rectangle(Rect::UNIT)), self.paint(brush));
        self.layers().push(Layer::Fill(area, paint));
    }

    fn push_layer(&mut self, _: CompositeMode) {
        self.open.push((None, Vec::new()));
    }

    fn pop_layer_with_mode(&mut self, mode: CompositeMode) {
        let (_, mut source) = self.close();
        let backdrop = self.layers();
        match (mode, &backdrop[..]) {
            (CompositeMode::SrcOver, _) => backdrop.append(&mut source),
            // This is how a font fades a group, or cuts it to a shape.
            (CompositeMode::SrcIn, [Layer::Fill(path, Some(Paint::Solid(color)))]) => {
                *backdrop = vec![Layer::Clipped(path.clone(), vec![Layer::Faded(color.a, source)])];
            }
            _ => self.flaw = Some("has a layer with a blend mode, which is left out"),
        }
    }
}
