mod groups;
mod lighting;

use std::fmt;
use std::ops::Range;

use glam::{Affine2, Affine3A, Mat4, Vec4};

use crate::draw::{
    Command, Deform, DrawList, FillRule, Filter, Image, ImageDraw, Material, Mesh, MeshDraw, Paint,
    Path, PathDraw,
};
use crate::error::Warning;
use crate::math::{Color, Rect};

/// What a [`GraphicObject`](super::GraphicObject) draws on, in its own coordinates.
///
/// Flat things lie in the plane z = 0, are seen from both sides and are not lit. Those that share
/// a plane cover one another in the order in which they were drawn.
///
/// ```
/// use kinora::prelude::*;
///
/// /// Any object, over a faint copy of itself upside down.
/// #[derive(Clone)]
/// struct Mirrored<T>(T);
///
/// impl<T: GraphicObject> GraphicObject for Mirrored<T> {
///     fn draw(&self, canvas: &mut Canvas) {
///         let flip = Affine3A::from_scale(vec3(1.0, -1.0, 1.0));
///         canvas.faded(0.3, |canvas| canvas.transformed(flip, |canvas| self.0.draw(canvas)));
///         self.0.draw(canvas);
///     }
/// }
///
/// Scene::new().add(Mirrored(Polygon::new([[-1.0, 0.0], [1.0, 0.0], [0.0, 2.0]])));
/// ```
pub struct Canvas<'a> {
    pub(super) list: &'a mut DrawList,
    pub(super) transform: Affine3A,
    pub(super) view: Affine3A,
    pub(super) projection: Mat4,
    /// The slide or spin of the whole layer, in device coordinates.
    pub(super) screen: Affine2,
    /// The layer's active camera and frustum are being drawn.
    pub(super) focusing: bool,
    /// Why something could not be drawn. The scene reports it, with the node that was being drawn.
    pub(super) bad_value: Option<crate::error::Error>,
}

impl<'a> Canvas<'a> {
    pub(crate) fn new(list: &'a mut DrawList) -> Self {
        Self {
            list,
            transform: Affine3A::IDENTITY,
            view: Affine3A::IDENTITY,
            projection: Mat4::IDENTITY,
            screen: Affine2::IDENTITY,
            focusing: false,
            bad_value: None,
        }
    }

    /// Starts a pass through the canvas's camera, and returns where it starts in the list.
    pub(super) fn open_pass(&mut self, hosted: bool) -> usize {
        let Affine2 { matrix2, translation } = self.screen;
        let screen = Mat4::from_cols(
            matrix2.x_axis.extend(0.0).extend(0.0),
            matrix2.y_axis.extend(0.0).extend(0.0),
            Vec4::Z,
            translation.extend(0.0).extend(1.0),
        );
        self.list.open_pass(self.view, screen * self.projection, hosted)
    }

    pub(super) fn close_pass(&mut self, start: usize) {
        self.list.close_pass(start);
    }

    /// The picture's width and height in pixels.
    pub fn size(&self) -> [u32; 2] {
        self.list.size
    }

    /// The picture's width over its height.
    pub fn aspect(&self) -> f32 {
        let [width, height] = self.size().map(|side| side.max(1) as f32);
        width / height
    }

    /// From the coordinates being drawn in to the world's.
    pub fn world(&self) -> Affine3A {
        self.transform
    }

    /// From the world to the layer's camera, which looks along −Z.
    pub fn view(&self) -> Affine3A {
        self.view
    }

    /// From the layer's camera to OpenGL clip space.
    pub fn projection(&self) -> Mat4 {
        self.projection
    }

    /// Sets the view, if the object being drawn is its layer's active camera.
    pub fn set_view(&mut self, view: Affine3A) {
        if self.focusing {
            self.view = view;
        }
    }

    /// Sets the projection, if the object being drawn is its layer's active frustum.
    pub fn set_projection(&mut self, projection: Mat4) {
        if self.focusing {
            self.projection = projection;
        }
    }

    /// Draws a mesh.
    pub fn mesh(&mut self, mesh: &Mesh, material: &Material) {
        self.deformed_mesh(mesh, material, &Deform::default());
    }

    /// Draws a mesh that is skinned, morphed or one frame of several.
    ///
    /// With too few joints, or a part that lies outside the mesh, it warns and draws nothing.
    pub fn deformed_mesh(&mut self, mesh: &Mesh, material: &Material, deform: &Deform) {
        let data = mesh.data();
        let joints = if data.influences.is_empty() { &[] } else { deform.joints };
        if !joints.is_empty() && joints.len() < mesh.0.joint_count {
            return self.warn(Warning::new("a mesh was drawn with too few joints"));
        }
        if let Some(part) = &deform.part {
            let within = |run: &Range<u32>, len| run.start <= run.end && run.end as usize <= len;
            let other = part.blend.map_or(0, |(first, _)| first as usize + part.vertices.len());
            if !within(&part.indices, data.indices.len())
                || !within(&part.vertices, data.positions.len())
                || other > data.positions.len()
            {
                return self.warn(Warning::new("a part of a mesh lies outside it"));
            }
            if part.indices.is_empty() || part.vertices.is_empty() {
                return;
            }
        }
        let weights = &deform.weights[..deform.weights.len().min(data.morph_targets.len())];
        let draw = MeshDraw {
            joints: append(&mut self.list.joints, joints),
            weights: append(&mut self.list.weights, weights),
            part: deform.part.clone(),
            ..MeshDraw::new(mesh, material.clone(), self.transform)
        };
        self.list.commands.push(Command::Mesh(draw));
    }

    /// Fills a path. To stroke one, fill its [outline](Path::stroked).
    pub fn fill(&mut self, path: &Path, paint: &Paint, rule: FillRule) {
        if let Err(error) = path.check().and_then(|()| paint.check()) {
            self.bad_value = Some(error);
            return;
        }
        let (path, paint, transform) = (path.clone(), paint.clone(), self.transform);
        let draw = PathDraw { path, paint, rule, transform, opacity: 1.0 };
        self.list.commands.push(Command::Path(draw));
    }

    /// Draws the part `source` of an image, in pixels from its top left, onto `target`. Each pixel
    /// is multiplied by `tint`.
    pub fn image(
        &mut self,
        image: &Image,
        source: Rect,
        target: Rect,
        filter: Filter,
        tint: Color,
    ) {
        let (image, transform) = (image.clone(), self.transform);
        let draw = ImageDraw { image, source, target, filter, tint, transform };
        self.list.commands.push(Command::Image(draw));
    }

    /// Covers the layer's whole picture, behind everything else in it.
    pub fn background(&mut self, color: Color) {
        self.list.commands.push(Command::Fill(color));
    }

    /// Reports a flaw that does not stop the drawing, such as a missing glyph.
    pub fn warn(&mut self, warning: Warning) {
        if !self.list.warnings.contains(&warning) {
            self.list.warnings.push(warning);
        }
    }

    /// Runs `draw` with its coordinates placed by `transform`.
    pub fn transformed(&mut self, transform: Affine3A, draw: impl FnOnce(&mut Self)) {
        let outer = self.transform;
        self.transform = outer * transform;
        draw(self);
        self.transform = outer;
    }
}

/// Where `items` lie in `pool` after adding them, unless they are what was added last.
fn append<T: Copy + PartialEq>(pool: &mut Vec<T>, items: &[T]) -> Range<usize> {
    if !pool.ends_with(items) {
        pool.extend_from_slice(items);
    }
    pool.len() - items.len()..pool.len()
}

impl fmt::Debug for Canvas<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Canvas").field("size", &self.size()).finish_non_exhaustive()
    }
}
