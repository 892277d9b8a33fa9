//! usvg's tree as the parts of an [`Svg`].

use std::collections::HashSet;
use std::sync::Arc;

use glam::{Affine2, Vec2};
use usvg::{Group, ImageKind, ImageRendering, Node, Tree};

use super::Decoded;
use super::clip::region;
use super::filter::{blend_mode, filtered};
use super::paint::{affine, outline, outline_bytes, style};
use super::spread::{has_slanting_blur, is_cut_between_steps};
use crate::draw::{Effects, FillRule, Filter, MaskMode, Path};
use crate::error::{Escaped, Result};
use crate::graphics::{Content, Part, Svg};
use crate::import::Limit;
use crate::import::source::Source;
use crate::math::Rect;
use crate::math::color::TRANSPARENT;

pub(super) fn drawing(tree: &Tree, images: &Decoded, source: &mut Source) -> Result<Svg> {
    let size = Vec2::new(tree.size().width(), tree.size().height());
    let place = Affine2::from_cols(Vec2::X, Vec2::NEG_Y, Vec2::new(-size.x, size.y) * 0.5);
    let mut converter = Converter {
        parts: Vec::new(),
        pending: Vec::new(),
        isolating: HashSet::new(),
        images,
        source,
    };
    converter.viewport(tree, "", 0, place);
    while let Some((node, parent, place)) = converter.pending.pop() {
        let count = converter.parts.len();
        converter.source.check(Limit::Nodes, "the number of the SVG's elements", count)?;
        match node {
            Node::Group(group) => converter.group(group, group.id(), parent, place),
            Node::Path(path) => converter.path(path, parent, place)?,
            Node::Image(image) => converter.image(image, parent, place),
            Node::Text(text) => {
                #[cfg(feature = "text")]
                super::fonts::warn_of_substitutes(text, converter.source);
                converter.group(text.flattened(), text.id(), parent, place);
            }
        }
    }
    Ok(Svg::new(size, converter.parts, &source.warnings))
}

struct Converter<'a> {
    parts: Vec<Part>,
    /// Elements yet to convert, last first, each with its parent and the parent's transform.
    pending: Vec<(&'a Node, usize, Affine2)>,
    /// The parts whose children's blend modes see nothing outside them. The first part is one.
    isolating: HashSet<usize>,
    images: &'a Decoded,
    source: &'a mut Source,
}

impl<'a> Converter<'a> {
    /// Adds an empty part, and returns its index.
    fn push(&mut self, name: &str, parent: usize, center: Vec2) -> usize {
        let (name, center) =
            (name.to_owned(), if center.is_finite() { center } else { Vec2::ZERO });
        self.parts.push(Part {
            parent,
            name,
            center,
            opacity: 1.0,
            clip: None,
            effects: Effects::new(),
            mask: None,
            content: None,
        });
        self.parts.len() - 1
    }

    fn viewport(&mut self, tree: &'a Tree, name: &str, parent: usize, place: Affine2) {
        let size = Vec2::new(tree.size().width(), tree.size().height());
        let part = self.push(name, parent, place.transform_point2(size * 0.5));
        self.isolating.insert(part);
        // Most drawings stay within their box, and their parts are then free to move out of it.
        let (inside, slack) = (Rect::new(Vec2::ZERO, size), size * 1e-3);
        let allowed = Rect::new(-slack, size + slack);
        let filtered = tree.root().abs_layer_bounding_box().filter(|_| !tree.filters().is_empty());
        let ink =
            filtered.map(|ink| ink.to_rect()).or(tree.root().abs_stroke_bounding_box()).map(rect);
        if ink.is_some_and(|ink| !allowed.contains(ink.min) || !allowed.contains(ink.max)) {
            let clip = Path::rectangle(inside).transformed(place);
            self.parts[part].clip = Some((clip, FillRule::NonZero));
        }
        self.queue(tree.root(), part, place * affine(tree.root().transform()));
    }

    fn queue(&mut self, group: &'a Group, part: usize, place: Affine2) {
        self.pending.extend(group.children().iter().rev().map(|node| (node, part, place)));
    }

    fn group(&mut self, group: &'a Group, name: &str, parent: usize, place: Affine2) {
        let mut place = place * affine(group.transform());
        let middle = group.bounding_box().map_or(Vec2::ZERO, |bounds| rect(bounds).center());
        let center = place.transform_point2(middle);
        let mut part = self.push(name, parent, center);
        self.parts[part].opacity = group.opacity().get();

        if group.blend_mode() != usvg::BlendMode::Normal {
            self.parts[part].effects.blend_mode = blend_mode(group.blend_mode());
            self.isolate_around(part);
        }
        if group.should_isolate() {
            self.isolating.insert(part);
        }

        for clip in std::iter::successors(group.clip_path(), |clip| clip.clip_path()) {
            let region = region(clip.root(), place * affine(clip.transform()), self.source);
            part = self.clipped(part, region);
        }
        for mask in std::iter::successors(group.mask(), |mask| mask.mask()) {
            part = self.clipped(part, frame(mask.rect(), place));
            part = match is_stencil(mask) {
                true => {
                    let region = region(mask.root(), place, self.source);
                    self.clipped(part, region)
                }
                false => self.masked(part, mask, place),
            };
        }
        // The last filter applies last, and so is the outermost.
        for filter in group.filters().iter().rev() {
            (part, place) = self.filtered(part, group, filter, place);
        }
        self.queue(group, part, place);
    }

    /// Gives a part a filter. It returns the part that holds the element, and the element's place.
    fn filtered(
        &mut self,
        mut part: usize,
        group: &Group,
        filter: &usvg::filter::Filter,
        mut place: Affine2,
    ) -> (usize, Affine2) {
        let mut warn = |flaw: &str| {
            self.source.warn(format!("the SVG's filter \"{}\" {flaw}", Escaped(filter.id())))
        };
        let Some(filtered) = filtered(filter, place.matrix2) else {
            warn("is more than blurs and drop shadows, and is ignored");
            return (part, place);
        };
        if filtered.is_approximate {
            warn("has several shadows, which also shade each other");
        }
        if has_slanting_blur(filter, place.matrix2) {
            warn("blurs along a slant, and is drawn blurred across and down");
        }
        let region = rect(filter.rect().to_rect());
        if group
            .stroke_bounding_box()
            .is_some_and(|ink| is_cut_between_steps(filter, region, rect(ink)))
        {
            warn(
                "cuts off one of its steps at the edge of its region, and that step is drawn whole",
            );
        }

        let center = self.parts[part].center;
        part = self.clipped(part, frame(filter.rect(), place));
        self.parts[part].opacity *= filtered.opacity;
        for effects in filtered.chain.into_iter().rev() {
            part = self.push("", part, center);
            self.parts[part].effects = effects;
        }
        place.translation += filtered.offset;
        (part, place)
    }

    /// Clips a part, or a new one within it if it has a clip, and returns the one that is clipped.
    fn clipped(&mut self, mut part: usize, clip: (Path, FillRule)) -> usize {
        if self.parts[part].clip.is_some() || self.parts[part].mask.is_some() {
            part = self.push("", part, self.parts[part].center);
        }
        self.parts[part].clip = Some(clip);
        part
    }

    /// Gives a part a mask, which hangs from it, and returns it.
    fn masked(&mut self, part: usize, mask: &'a usvg::Mask, place: Affine2) -> usize {
        let mode = if mask.kind() == usvg::MaskType::Alpha {
            MaskMode::Alpha
        } else {
            MaskMode::Luminance
        };
        if mode == MaskMode::Luminance
            && mask.color_interpolation() == usvg::ColorInterpolation::LinearRGB
        {
            self.source
                .warn("the luminance of the SVG's masks is taken in sRGB, not in linear light");
        }
        let picture = self.push("", part, self.parts[part].center);
        self.parts[part].mask = Some((picture, mode));
        self.isolating.insert(picture);
        self.queue(mask.root(), picture, place * affine(mask.root().transform()));
        part
    }

    /// Keeps a part's blend mode from seeing out of the nearest group that SVG draws by itself.
    /// Isolating every such group would cost each a picture.
    fn isolate_around(&mut self, part: usize) {
        let mut outer = self.parts[part].parent;
        while !self.isolating.contains(&outer) {
            outer = self.parts[outer].parent;
        }
        self.parts[outer].effects.isolated = true;
    }

    fn path(&mut self, path: &usvg::Path, parent: usize, place: Affine2) -> Result<()> {
        if !path.is_visible() {
            return Ok(());
        }
        self.source.spend("the SVG's paths", path.data().len(), 2 * size_of::<kurbo::PathEl>())?;
        let (outline, style) = (outline(path), style(path, self.source));
        let placed = outline.transformed(place);
        placed.check()?;
        self.source.spend("the SVG's strokes and dashes", outline_bytes(&outline, &style), 1)?;
        if !style.stroke.dashes.is_empty() {
            outline.stroked(&style.stroke).check()?;
        }
        let center = placed.bounds().center();
        let part = self.push(path.id(), parent, center);
        let has_both = path.fill().is_some() && path.stroke().is_some();
        if has_both && path.paint_order() == usvg::PaintOrder::StrokeAndFill {
            let (mut under, mut over) = (style.clone(), style);
            (under.fill, over.stroke_paint) = (TRANSPARENT.into(), TRANSPARENT.into());
            for style in [under, over] {
                let layer = self.push("", part, center);
                self.parts[layer].content = Some((Content::Shape(outline.clone(), style), place));
            }
        } else {
            self.parts[part].content = Some((Content::Shape(outline, style), place));
        }
        Ok(())
    }

    fn image(&mut self, image: &'a usvg::Image, parent: usize, place: Affine2) {
        let filter = match image.rendering_mode() {
            ImageRendering::OptimizeSpeed
            | ImageRendering::CrispEdges
            | ImageRendering::Pixelated => Filter::Nearest,
            _ => Filter::Smooth,
        };
        match image.kind() {
            _ if !image.is_visible() => {}
            ImageKind::SVG(tree) => self.viewport(tree, image.id(), parent, place),
            ImageKind::PNG(bytes) => {
                let Some((pixels, _)) = self.images.get(&Arc::as_ptr(bytes).addr()) else { return };
                let middle = Vec2::new(image.size().width(), image.size().height()) * 0.5;
                let part = self.push(image.id(), parent, place.transform_point2(middle));
                self.parts[part].content = Some((Content::Image(pixels.clone(), filter), place));
            }
            _ => {}
        }
    }
}

fn rect(rect: usvg::Rect) -> Rect {
    Rect::new([rect.left(), rect.top()], [rect.right(), rect.bottom()])
}

/// The clip that a mask's or a filter's region makes.
fn frame(region: usvg::NonZeroRect, place: Affine2) -> (Path, FillRule) {
    (Path::rectangle(rect(region.to_rect())).transformed(place), FillRule::NonZero)
}

/// Whether a mask is all or nothing, as editors write clips: solid fills that let all through.
fn is_stencil(mask: &usvg::Mask) -> bool {
    let is_clear = |fill: &usvg::Fill| match fill.paint() {
        usvg::Paint::Color(color) if fill.opacity().get() == 1.0 => {
            mask.kind() == usvg::MaskType::Alpha || *color == usvg::Color::white()
        }
        _ => false,
    };
    let mut pending = vec![mask.root()];
    while let Some(group) = pending.pop() {
        for node in group.children() {
            match node {
                Node::Group(group) if !group.should_isolate() => pending.push(group),
                Node::Path(path) if path.stroke().is_none() && path.fill().is_none_or(is_clear) => {
                }
                _ => return false,
            }
        }
    }
    true
}
