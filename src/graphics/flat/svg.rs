use std::sync::Arc;

use glam::{Affine2, Mat2, Mat3, Vec2};

use super::{Shape, Style, Styled};
use crate::draw::{Effects, FillRule, Filter, Image, MaskMode, Paint, Path};
use crate::error::{Warning, ensure_size};
use crate::graphics::Composite;
use crate::math::color::WHITE;
use crate::math::{Aabb, Color, Rect};
use crate::scene::{Canvas, GraphicObject, Handle, NodeId, NodeProperties, Scene, Spawn};

/// A vector drawing. Added to a scene it becomes a [`Composite`], centred on its origin, with a
/// node for each group and a [`Shape`] for each path.
///
/// Each node is named by its element's `id` and has its origin in its own middle, so a part turns
/// and grows in place. Clones share the drawing.
///
/// ```
/// use kinora::prelude::*;
///
/// let svg = r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 20 10">
///     <circle id="sun" cx="15" cy="5" r="4" fill="gold"/>
/// </svg>"#;
/// let mut scene = Scene::new();
/// let drawing = scene.add(Svg::from_bytes(svg.as_bytes())?.fit(4.0));
/// let sun = scene.find(drawing, "sun")?;
/// assert!(scene.world_position(sun).unwrap().abs_diff_eq(Vec3::X, 1e-4));
/// # Ok::<(), kinora::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use = "nothing is drawn until it is added to a scene"]
pub struct Svg {
    size: Vec2,
    parts: Arc<[Part]>,
    warnings: Arc<[Warning]>,
    longer_side: f32,
    color: Option<Color>,
}

/// An element. Parents come before their children, and the first part holds all the others.
///
/// The drawing's coordinates are its pixels, from its middle, with y up.
#[derive(Debug)]
pub(crate) struct Part {
    pub parent: usize,
    pub name: String,
    /// In the drawing's coordinates.
    pub center: Vec2,
    pub opacity: f32,
    /// In the drawing's coordinates.
    pub clip: Option<(Path, FillRule)>,
    /// In the drawing's coordinates.
    pub effects: Effects,
    /// The child that masks the others.
    pub mask: Option<(usize, MaskMode)>,
    /// With the transform from its own coordinates, in which y is down, to the drawing's.
    pub content: Option<(Content, Affine2)>,
}

#[derive(Debug)]
pub(crate) enum Content {
    Shape(Path, Style),
    /// With its top left corner at the origin, a unit to the pixel.
    Image(Image, Filter),
}

impl Svg {
    pub(crate) fn new(size: Vec2, parts: Vec<Part>, warnings: &[Warning]) -> Self {
        Self { size, parts: parts.into(), warnings: warnings.into(), longer_side: 4.0, color: None }
    }

    /// Scales it so that its longer side is `size` units. By default that is 4.
    pub fn fit(self, size: f32) -> Self {
        Self { longer_side: size, ..self }
    }

    /// Paints all its fills and strokes one colour, as for an icon.
    pub fn recolor(self, color: Color) -> Self {
        Self { color: Some(color), ..self }
    }

    /// The width and height that the file gives it, in pixels.
    pub fn size(&self) -> Vec2 {
        self.size
    }

    /// What the file asks for that is not drawn. They are also reported when it is drawn.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    /// Adds a part's content, which `place` takes to the coordinates of its node.
    fn add(&self, scene: &mut Scene, parent: NodeId, content: &Content, place: Affine2) -> NodeId {
        // Nodes keep a scale of one, so that lengths are in the scene's units. Only a stretch that
        // a stroke or an image must share stays with the node.
        let scale = place.matrix2.determinant().abs().sqrt();
        let (x, y) = (place.matrix2.x_axis / scale, place.matrix2.y_axis / scale);
        let is_even = x.dot(y).abs() < 1e-4 && (x.length() - y.length()).abs() < 1e-4;
        let must_stretch = match content {
            Content::Shape(_, style) => style.has_stroke() && !is_even,
            Content::Image(..) => true,
        };
        let stretch = if must_stretch { Mat2::from_cols(x, -y) } else { Mat2::IDENTITY };
        let place = Affine2::from_mat2(stretch.inverse()) * place;
        let node = match content {
            Content::Shape(path, style) => {
                let mut shape = Shape::new(path.transformed(place));
                *shape.style_mut() = self.restyled(style, place, scale);
                scene.add_to(parent, shape).id()
            }
            Content::Image(image, filter) => {
                let corner = Vec2::new(image.width() as f32, image.height() as f32);
                let source = Rect::new(Vec2::ZERO, corner);
                let target = Rect::new(place.translation, place.transform_point2(corner));
                let (image, filter) = (image.clone(), *filter);
                scene.add_to(parent, Picture { image, source, target, filter }).id()
            }
        };
        if !stretch.abs_diff_eq(Mat2::IDENTITY, 1e-6) {
            node.shear().write(scene, Mat3::from_mat2(stretch));
        }
        node
    }

    fn restyled(&self, style: &Style, place: Affine2, scale: f32) -> Style {
        let mut style = style.clone();
        for paint in [&mut style.fill, &mut style.stroke_paint] {
            *paint = match (&*paint, self.color) {
                (Paint::Solid(own), Some(color)) => color.with_alpha(color.a * own.a).into(),
                (_, Some(color)) => color.into(),
                (own, None) => own.transformed(place),
            };
        }
        let stroke = &mut style.stroke;
        let lengths = [&mut stroke.width, &mut stroke.dash_offset];
        lengths.into_iter().chain(&mut stroke.dashes).for_each(|length| *length *= scale);
        style
    }
}

impl Spawn for Svg {
    type Object = Composite;

    fn spawn(self, scene: &mut Scene, parent: Option<NodeId>) -> Handle<Composite> {
        let whole = Composite.spawn(scene, parent);
        if let Err(error) = ensure_size("the size of the SVG", self.longer_side) {
            scene.fail(error);
            return whole;
        }
        let scale = self.longer_side / self.size.max_element();
        let mut nodes: Vec<NodeId> = Vec::with_capacity(self.parts.len());
        // A mask's colours say how much it lets through, so they are never painted over.
        let (as_given, mut in_mask) = (Self { color: None, ..self.clone() }, Vec::new());
        for (index, part) in self.parts.iter().enumerate() {
            let is_mask = self.parts[part.parent].mask.is_some_and(|(mask, _)| mask == index);
            in_mask.push(is_mask || in_mask.get(part.parent) == Some(&true));
            let to_node =
                Affine2::from_scale(Vec2::splat(scale)) * Affine2::from_translation(-part.center);
            let node = match (nodes.get(part.parent), &part.content) {
                (None, _) => whole.id(),
                (Some(&parent), Some((content, place)))
                    if (to_node * *place).matrix2.determinant().is_normal() =>
                {
                    if in_mask[index] { &as_given } else { &self }.add(
                        scene,
                        parent,
                        content,
                        to_node * *place,
                    )
                }
                (Some(&parent), _) => scene.add_to(parent, Composite).id(),
            };
            let offset = (part.center - self.parts[part.parent].center) * scale;
            scene.reposition(node, offset.extend(0.0));
            scene.set_opacity(node, part.opacity);
            if let Some((path, rule)) = &part.clip {
                scene.set_clip(node, Some((path.transformed(to_node), *rule)));
            }
            if !part.effects.is_idle() {
                scene.set_effects(node, part.effects.scaled(scale));
            }
            if let Some((_, mode)) = self.parts[part.parent].mask.filter(|_| is_mask) {
                scene.set_mask(nodes[part.parent], node, mode);
            }
            if !part.name.is_empty() {
                scene.set_name(node, &part.name);
            }
            nodes.push(node);
        }
        if !self.warnings.is_empty() {
            scene.add_to(whole, Notice(self.warnings));
        }
        whole
    }
}

/// An `<image>`.
#[derive(Clone)]
struct Picture {
    image: Image,
    source: Rect,
    target: Rect,
    filter: Filter,
}

impl GraphicObject for Picture {
    fn draw(&self, canvas: &mut Canvas) {
        canvas.image(&self.image, self.source, self.target, self.filter, WHITE);
    }

    fn bounds(&self) -> Option<Aabb> {
        Some(self.target.into())
    }

    fn needs_refresh(&self) -> bool {
        false
    }
}

/// Reports what is missing from the picture, whenever that is drawn.
#[derive(Clone)]
struct Notice(Arc<[Warning]>);

impl GraphicObject for Notice {
    fn draw(&self, canvas: &mut Canvas) {
        self.0.iter().for_each(|warning| canvas.warn(warning.clone()));
    }

    fn needs_refresh(&self) -> bool {
        false
    }
}
