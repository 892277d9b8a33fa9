use std::ops::Range;

use glam::{Affine3A, Mat4, Vec2, Vec3};

use super::order::Order;
use super::{FillRule, Filter, Image, LightSource, Material, Mesh, MeshPart, Paint, Path};
use crate::error::Warning;
use crate::math::{Color, Rect};

/// One frame's picture, recorded by objects and read by a renderer.
///
/// Keep one and draw into it again: it reuses its memory.
#[derive(Clone, Debug, Default)]
pub struct DrawList {
    pub(crate) size: [u32; 2],
    /// In painting order. The picture starts transparent.
    pub(crate) commands: Vec<Command>,
    /// For each [`Command::Pass`] that a scene recorded, the slot of the layer that it shows.
    pub(crate) layers: Vec<u32>,
    pub(crate) lights: Vec<LightSource>,
    pub(crate) joints: Vec<Affine3A>,
    pub(crate) weights: Vec<f32>,
    pub(crate) warnings: Vec<Warning>,
    pub(super) order: Order,
}

impl DrawList {
    /// An empty list for a picture of this many pixels.
    pub fn new(width: u32, height: u32) -> Self {
        Self { size: [width, height], ..Self::default() }
    }

    /// The picture's width and height in pixels.
    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// Sets the size of the pictures that are recorded from now on, and empties the list.
    pub fn resize(&mut self, width: u32, height: u32) {
        self.size = [width, height];
        self.clear();
    }

    /// Empties the list.
    pub fn clear(&mut self) {
        self.commands.clear();
        self.layers.clear();
        self.lights.clear();
        self.joints.clear();
        self.weights.clear();
        self.warnings.clear();
    }

    /// What the objects warned of while they drew.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    /// Starts a pass, and returns where it starts in the list.
    pub(crate) fn open_pass(&mut self, view: Affine3A, projection: Mat4, hosted: bool) -> usize {
        let lights = self.lights.len()..self.lights.len();
        self.commands.push(Command::Pass(Pass { view, projection, lights, hosted }));
        self.commands.len() - 1
    }

    /// Lights and orders the pass at `start`, or drops it if it is empty.
    pub(crate) fn close_pass(&mut self, start: usize) {
        if self.commands.len() == start + 1 {
            return self.commands.truncate(start);
        }
        if let Command::Pass(pass) = &mut self.commands[start] {
            if self.lights.len() == pass.lights.start {
                self.lights.extend(super::studio_lights(&pass.view));
            }
            pass.lights.end = self.lights.len();
        }
        self.order_pass(start);
    }
}

/// One step of painting. Everything is blended source-over, premultiplied, in sRGB.
#[derive(Clone, Debug)]
#[expect(clippy::large_enum_variant, reason = "boxing would allocate on every frame")]
pub(crate) enum Command {
    /// Clears the depth buffer and sets the camera and lights for what follows.
    Pass(Pass),
    /// Covers the whole picture, ignoring depth.
    Fill(Color),
    /// Tests depth, and writes it unless the material is blended.
    Mesh(MeshDraw),
    /// Tests depth and does not write it. Seen from both sides.
    Path(PathDraw),
    /// Tests depth and does not write it. Seen from both sides.
    Image(ImageDraw),
    /// What follows, up to the matching `EndGroup`, counts as one picture. The result is
    /// `mix(before, after, opacity × clip coverage)`, and the depth buffer returns to what it was.
    /// A group lies within one pass, or holds whole passes.
    BeginGroup(Group),
    EndGroup,
}

#[derive(Clone, Debug)]
pub(crate) struct Pass {
    /// From the world to the camera, which looks along −Z.
    pub view: Affine3A,
    /// From the camera to OpenGL clip space, with any slide or spin of the layer.
    pub projection: Mat4,
    /// Within [`DrawList::lights`].
    pub lights: Range<usize>,
    /// The view and projection are a host program's, and so is the depth buffer.
    pub hosted: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct MeshDraw {
    pub mesh: Mesh,
    pub material: Material,
    /// To the world, after skinning. A negative determinant swaps front and back.
    pub transform: Affine3A,
    /// Within [`DrawList::joints`]. Empty, or enough for every joint index of the mesh.
    pub joints: Range<usize>,
    /// Within [`DrawList::weights`]; no more than the mesh has targets.
    pub weights: Range<usize>,
    /// Its ranges lie within the mesh. An index beyond `vertices` stands for their last.
    pub part: Option<MeshPart>,
}

/// A filled path. A stroke is the fill of its outline.
#[derive(Clone, Debug)]
pub(crate) struct PathDraw {
    pub path: Path,
    pub paint: Paint,
    pub rule: FillRule,
    pub transform: Affine3A,
    /// A factor on the paint's alpha.
    pub opacity: f32,
}

#[derive(Clone, Debug)]
pub(crate) struct ImageDraw {
    pub image: Image,
    /// In pixels from the top left. Nothing outside it is read.
    pub source: Rect,
    /// In the plane z = 0, with y up: the source's top row lies along `max.y`.
    pub target: Rect,
    pub filter: Filter,
    /// Multiplies each pixel in sRGB, alpha included.
    pub tint: Color,
    pub transform: Affine3A,
}

#[derive(Clone, Debug)]
pub(crate) struct Group {
    pub opacity: f32,
    pub clip: Option<Clip>,
}

/// The region that a group shows, with anti-aliased edges.
#[derive(Clone, Debug)]
pub(crate) enum Clip {
    /// A convex quadrilateral of either winding, in device coordinates: −1..1 with y up.
    Screen([Vec2; 4]),
    /// A path placed in the world of the current pass.
    Path { path: Path, rule: FillRule, transform: Affine3A },
}

impl Pass {
    /// Where the camera is in the world.
    pub fn eye(&self) -> Vec3 {
        self.view.inverse().translation.into()
    }
}
