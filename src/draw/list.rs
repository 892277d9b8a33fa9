use std::ops::Range;

use glam::{Affine3A, IVec2, Mat4, Vec2, Vec3, Vec4Swizzles};

use super::order::Order;
use super::{
    AlphaMode, Effects, FillRule, Filter, Image, LightSource, Lighting, MaskMode, Material, Mesh,
    MeshPart, Optics, Paint, Path, Topology, studio_lights,
};
use crate::error::Warning;
use crate::math::portable::PortableInverse;
use crate::math::{Aabb, Color, Rect};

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
    /// Where the pass that is being recorded starts.
    open: Option<usize>,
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
        self.open = None;
    }

    /// What the objects warned of while they drew.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    /// Starts a pass, and returns where it starts in the list.
    pub(crate) fn open_pass(&mut self, view: Affine3A, projection: Mat4, hosted: bool) -> usize {
        let mut pass = Pass { hosted, ..Pass::new(view, projection) };
        pass.lighting.lights = self.lights.len()..self.lights.len();
        self.commands.push(Command::Pass(pass));
        *self.open.insert(self.commands.len() - 1)
    }

    /// The pass that is being recorded.
    pub(crate) fn open_pass_mut(&mut self) -> Option<&mut Pass> {
        match self.commands.get_mut(self.open?)? {
            Command::Pass(pass) => Some(pass),
            _ => None,
        }
    }

    /// Gives the pass that is being recorded the studio's lights and reflections.
    pub(crate) fn add_studio(&mut self) {
        let Some(pass) = self.open_pass_mut() else { return };
        pass.lighting.studio = Some(pass.view.matrix3.into());
        let lights = studio_lights(&pass.view);
        self.lights.extend(lights);
    }

    /// Whether things outside the picture can cast shadows into the pass that is being recorded.
    pub(crate) fn has_shadows(&self) -> bool {
        let casts = |command: &Command| match command {
            Command::Pass(pass) => pass.lighting.shadows[0].is_some(),
            Command::Mesh(draw) => draw.role == Role::Ground,
            _ => false,
        };
        self.open.is_some_and(|start| self.commands[start..].iter().any(casts))
    }

    /// Forgets the pass at `start`, to record it again.
    pub(crate) fn discard_pass(&mut self, start: usize) {
        if let Command::Pass(pass) = &self.commands[start] {
            self.lights.truncate(pass.lighting.lights.start);
        }
        self.commands.truncate(start);
        self.open = None;
    }

    /// Lights and orders the pass at `start`, or drops it if it is empty.
    pub(crate) fn close_pass(&mut self, start: usize) {
        let (length, lights) = (self.commands.len() - start - 1, self.lights.len());
        if length == 0 {
            return self.discard_pass(start);
        }
        let unlit = |pass: &mut Pass| {
            pass.lighting.lights.start == lights && pass.lighting.environment.is_none()
        };
        if self.open_pass_mut().is_some_and(unlit) {
            self.add_studio();
        }
        if let Command::Pass(pass) = &mut self.commands[start] {
            (pass.lighting.lights.end, pass.length) = (self.lights.len(), length);
        }
        self.open = None;
        self.order_pass(start);
    }
}

/// One step of painting. Everything is blended source-over, premultiplied, in sRGB.
#[derive(Clone, Debug)]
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
    /// Made only by the plan of passes. Does not write depth.
    Picture(PictureDraw),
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
    pub lighting: Lighting,
    pub optics: Optics,
    /// How many of the commands after it were recorded as part of it.
    pub length: usize,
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
    pub role: Role,
    /// Set by the plan of passes: the order in which its triangles are drawn, unless it is their own.
    pub sorted: Range<u32>,
    /// Set by the plan of passes, for glass: ever more blurred pictures of what lies behind it.
    pub backdrop: Range<u32>,
}

/// What a mesh is drawn for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Role {
    /// To be seen.
    Surface,
    /// To show the shadows that fall on it, in its material's colour.
    Ground,
    /// To show the environment that lies behind it, blurred by its material's roughness.
    Sky,
    /// Made only by the plan of passes: to write depth alone, in this many of every 16 samples.
    Occluder(u8),
    /// Made only by the plan of passes: to write depth, and leave the picture transparent.
    Eraser,
}

impl Role {
    pub const SOLID_OCCLUDER: Self = Self::Occluder(16);
}

/// A part of a picture that an earlier pass made, pixel for pixel.
#[derive(Clone, Debug)]
pub(crate) struct PictureDraw {
    /// The step of the plan that made it.
    pub picture: usize,
    /// Where its top left corner lies in the frame.
    pub corner: IVec2,
    /// The first pixel of the frame that it covers, and the one after the last.
    pub covers: [IVec2; 2],
    /// Places the plane z = 0 at whose depth it is tested, if it is.
    pub plane: Option<Affine3A>,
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
    pub kind: GroupKind,
}

/// The plan of passes resolves all but plain groups, which alone may be faded or clipped.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum GroupKind {
    Plain,
    /// `unit` is the length in the world of the effects' unit, or `None` if the group holds passes.
    Effects {
        effects: Effects,
        unit: Option<f32>,
    },
    /// Not seen itself: it masks the rest of the group with effects that holds it.
    Mask(MaskMode),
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
    /// An unlit pass.
    pub fn new(view: Affine3A, projection: Mat4) -> Self {
        let (lighting, optics) = Default::default();
        Self { view, projection, lighting, optics, length: 0, hosted: false }
    }

    /// Where the camera is in the world.
    pub fn eye(&self) -> Vec3 {
        self.view.portable_inverse().translation.into()
    }

    pub fn is_perspective(&self) -> bool {
        self.projection.row(3).xyz() != Vec3::ZERO
    }
}

impl MeshDraw {
    /// The whole of a mesh, undeformed.
    pub fn new(mesh: &Mesh, material: Material, transform: Affine3A) -> Self {
        Self {
            mesh: mesh.clone(),
            material,
            transform,
            joints: 0..0,
            weights: 0..0,
            part: None,
            role: Role::Surface,
            sorted: 0..0,
            backdrop: 0..0,
        }
    }

    /// The same mesh, to write its depth alone.
    pub fn occluder(&self) -> Self {
        let cut_out = self.material.alpha_mode != AlphaMode::Opaque;
        let color_map = self.material.color_map.clone().filter(|_| cut_out);
        let material = Material { unlit: true, color_map, ..self.material.clone() };
        Self { role: Role::SOLID_OCCLUDER, material, sorted: 0..0, backdrop: 0..0, ..self.clone() }
    }

    /// Whether lights fall on it.
    pub fn is_lit(&self) -> bool {
        !self.material.unlit && self.mesh.data().topology == Topology::Triangles
    }

    pub fn is_glass(&self) -> bool {
        self.material.is_glass() && self.is_lit()
    }

    /// Whether it is blended over what lies behind it, and writes no depth.
    pub fn is_blended(&self) -> bool {
        self.material.alpha_mode == AlphaMode::Blend || self.is_glass()
    }

    /// A box around it before its transform.
    pub fn bounds(&self, list: &DrawList) -> Option<Aabb> {
        self.mesh
            .posed_bounds(&list.joints[self.joints.clone()], &list.weights[self.weights.clone()])
    }
}

impl Group {
    pub fn plain(opacity: f32, clip: Option<Clip>) -> Self {
        Self { opacity, clip, kind: GroupKind::Plain }
    }
}
