//! Turns a drawing into a few instanced draw calls, and the groups around them.

use std::ops::Range;

use glam::{Vec2, Vec4};

use super::camera::Camera;
use super::gl::{Area, Buffer, Gl, Raster, Texture, UNITS};
use super::mesh::{MeshKey, Solids};
use super::outline::Outlines;
use super::pictures::Pictures;
use super::shader::Features;
use super::store::Store;
use super::table::Texels;
use crate::draw::{Command, EnvironmentMap, Group, Pass, Role};
use crate::error::{Error, Result};
use crate::math::Rect;
use crate::render::passes::{Drawing, Output};

/// The texture unit of a draw call's first map, after its two tables.
pub(super) const FIRST_MAP: usize = 2;
/// The texture unit of the table of joints, after the maps.
pub(super) const JOINTS_UNIT: usize = UNITS - 1;
pub(super) const MAPS: usize = JOINTS_UNIT - FIRST_MAP;
/// Of those, a material has the first so many. The atlas of pictures and the environment follow.
pub(super) const MATERIAL_MAPS: usize = 14;
pub(super) const ATLAS: usize = MATERIAL_MAPS;
pub(super) const ENVIRONMENT: usize = ATLAS + 1;
/// Each level of groups needs buffers as large as the picture.
const MAX_NESTING: usize = 64;
/// The whole picture, in device coordinates.
pub(super) const SCREEN: Rect = Rect { min: Vec2::NEG_ONE, max: Vec2::ONE };

/// One draw call.
#[derive(Debug, Default)]
pub(super) struct Batch {
    pub features: Features,
    pub raster: Raster,
    /// A mesh's table of vertices; flat things read the table of outlines.
    pub shape: Option<Texture>,
    /// Without indices, `range` counts vertices.
    pub indices: Option<Buffer>,
    pub range: Range<u32>,
    pub maps: [Texture; MAPS],
    /// Within [`Plan::uniforms`].
    pub uniforms: Range<usize>,
    /// Within [`Plan::instances`].
    pub instances: Range<usize>,
}

#[derive(Clone, Debug)]
pub(super) enum Step {
    /// The beginning of a group that turned out to need no surface of its own.
    Nothing,
    /// Covers everything with an opaque colour.
    Clear([f32; 4]),
    ClearDepth,
    Draw(usize),
    /// Draws on a new, transparent surface from here on.
    Begin(Layer),
    /// Puts that surface on the one below, by this batch. `begin` is the matching step.
    End {
        begin: usize,
        batch: usize,
    },
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Layer {
    pub area: Area,
    /// Whether it needs several samples a pixel and a depth buffer. Paths smooth their own edges.
    pub sampled: bool,
    pub depth: Depth,
}

/// How a group comes to be hidden by what was drawn before it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Depth {
    /// Nothing can hide it.
    Fresh,
    /// It only reads depth, so it borrows the buffer below.
    Shared,
    /// It works on a copy of the buffer below.
    Copied,
    /// The buffer below is the host's or cannot be copied: the finished group is tested against it.
    Merged,
}

/// What a frame's draw calls are, and the data that they read. Kept to reuse its memory.
#[derive(Default)]
pub(super) struct Plan {
    pub steps: Vec<Step>,
    pub batches: Vec<Batch>,
    pub frame: Texels,
    pub uniforms: Vec<Vec4>,
    /// The address in `frame` of each instance's record, batch by batch.
    pub instances: Vec<u32>,
    /// The indices of the meshes whose triangles were sorted, and the buffer that they go to.
    pub sorted: Vec<u32>,
    pub sorted_buffer: Buffer,
    /// What every draw call needs for the drawing's output, and the uniform `u_drawing`.
    pub output: (Features, [Vec4; 2]),
    /// The batch and the record of each instance, in the order of the list.
    members: Vec<(usize, u32)>,
    pub solids: Solids,
    /// The latest batch of blended meshes, which only the very next mesh may join.
    pub blended: Option<(MeshKey, usize)>,
}

/// A group that has begun.
struct Open<'a> {
    /// `None` for the group that keeps our own passes off the host's buffers.
    group: Option<&'a Group>,
    camera: Camera,
    begin: usize,
    bounds: Option<Rect>,
    sampled: bool,
    reads_depth_below: bool,
    writes_depth: bool,
    depth_owner_below: Option<usize>,
}

pub(super) struct Planner<'a> {
    pub gl: Gl,
    pub drawing: Drawing<'a>,
    pub pictures: &'a Pictures,
    pub plan: &'a mut Plan,
    pub store: &'a mut Store,
    pub outlines: &'a mut Outlines,
    pub camera: Camera,
    /// The pass's environment, and its address in the frame's table once it has been copied there.
    pub environment: Option<(&'a EnvironmentMap, Option<u32>)>,
    open: Vec<Open<'a>>,
    /// The level whose depth buffer holds what can hide the next draw. The host's is level 0.
    depth_owner: Option<usize>,
}

impl<'a> Planner<'a> {
    pub fn new(
        gl: Gl,
        (drawing, pictures): (Drawing<'a>, &'a Pictures),
        plan: &'a mut Plan,
        store: &'a mut Store,
        outlines: &'a mut Outlines,
    ) -> Self {
        let (camera, environment, open, depth_owner) = Default::default();
        Self {
            gl,
            drawing,
            pictures,
            plan,
            store,
            outlines,
            camera,
            environment,
            open,
            depth_owner,
        }
    }

    /// Plans the drawing. With `for_host`, passes through a host's camera use the host's depth.
    pub fn run(mut self, for_host: bool) -> Result<()> {
        self.plan.clear();
        self.begin(None)?;
        for (index, command) in self.drawing.commands.iter().enumerate() {
            match command {
                Command::Pass(pass) => self.pass(pass, for_host && pass.hosted)?,
                Command::Fill(color) if !self.camera.hosted => self.fill(*color),
                Command::Fill(_) => {}
                Command::Mesh(draw) if draw.role == Role::Sky && self.camera.hosted => {}
                Command::Mesh(draw) => self.mesh(draw, index)?,
                Command::Path(draw) => self.path(draw),
                Command::Image(draw) => self.image(draw),
                Command::Picture(draw) => self.picture(draw),
                Command::BeginGroup(group) => self.begin(Some(group))?,
                Command::EndGroup => self.end(),
            }
        }
        while !self.open.is_empty() {
            self.end();
        }
        self.plan.gather();
        self.plan.output = self.output();
        Ok(())
    }

    fn output(&self) -> (Features, [Vec4; 2]) {
        let origin = Vec4::from((self.drawing.origin.as_vec2(), 0.0, 0.0));
        let (features, defocus) = match self.drawing.output {
            // Such a drawing has one pass.
            Output::Defocus { slope, offset } => {
                let factors = if self.camera.perspective { Vec2::X } else { Vec2::Y } * slope;
                (Features::DEFOCUS, (factors, offset, 0.0).into())
            }
            output => (Features::GLARE.when(output == Output::Glare), Vec4::ZERO),
        };
        (features, [defocus, origin])
    }

    fn pass(&mut self, pass: &'a Pass, hosted: bool) -> Result<()> {
        // Our own passes share one surface, and those of the host draw straight onto its own.
        match (hosted, self.open.as_slice()) {
            (true, [Open { group: None, .. }]) => self.end(),
            (true, [Open { group: None, .. }, ..]) => self.expose(),
            (false, []) => self.begin(None)?,
            _ => {}
        }
        self.plan.solids.clear();
        self.plan.blended = None;
        self.depth_owner = hosted.then_some(0);
        self.environment = pass.lighting.environment.as_ref().map(|around| (&around.map, None));
        self.camera = self.camera_of(pass, hosted)?;
        Ok(())
    }

    /// Ends our own surface just before the groups that are open within it.
    fn expose(&mut self) {
        let inner = self.open.split_off(1);
        let moved = self.plan.steps.split_off(inner[0].begin);
        self.end();
        let shift = self.plan.steps.len() as isize - inner[0].begin as isize;
        self.plan.steps.extend(moved.into_iter().map(|step| match step {
            Step::End { begin, batch } => {
                Step::End { begin: begin.wrapping_add_signed(shift), batch }
            }
            other => other,
        }));
        self.open = inner;
        self.open.iter_mut().for_each(|open| open.begin = open.begin.wrapping_add_signed(shift));
    }

    fn begin(&mut self, group: Option<&'a Group>) -> Result<()> {
        if self.open.len() > MAX_NESTING {
            let what = format!("drawing more than {MAX_NESTING} nested groups on the GPU");
            return Err(Error::unsupported(what, "fade or clip fewer of them at once"));
        }
        self.plan.solids.clear();
        self.open.push(Open {
            group,
            camera: self.camera,
            begin: self.plan.steps.len(),
            bounds: None,
            sampled: false,
            reads_depth_below: false,
            writes_depth: false,
            depth_owner_below: self.depth_owner,
        });
        self.plan.steps.push(Step::Nothing);
        Ok(())
    }

    fn end(&mut self) {
        let Some(open) = self.open.pop() else { return };
        self.plan.solids.clear();
        self.depth_owner = open.depth_owner_below;
        let whole = Group::plain(1.0, None);
        let group = open.group.unwrap_or(&whole);
        let Some(bounds) = open.bounds.filter(|_| group.opacity > 0.0) else {
            return self.plan.steps.truncate(open.begin);
        };
        if !open.sampled && group.opacity >= 1.0 && group.clip.is_none() {
            return self.cover(bounds);
        }
        let depth = match (open.reads_depth_below, open.writes_depth) {
            (false, _) => Depth::Fresh,
            _ if self.open.is_empty() => Depth::Merged,
            (true, false) => Depth::Shared,
            // OpenGL ES cannot copy into a buffer that has several samples a pixel.
            (true, true) if self.gl.embedded => Depth::Merged,
            (true, true) => Depth::Copied,
        };
        let Some((batch, area)) = self.composite(group, &open.camera, bounds, depth) else {
            return self.plan.steps.truncate(open.begin);
        };
        self.plan.steps[open.begin] = Step::Begin(Layer { area, sampled: open.sampled, depth });
        self.plan.steps.push(Step::End { begin: open.begin, batch });
    }

    /// Whether the bounds of what is drawn matter: they limit the work on a group.
    pub fn wants_bounds(&self) -> bool {
        self.open.last().is_some_and(|open| open.bounds != Some(SCREEN))
    }

    /// Notes that something is drawn within `bounds`, in device coordinates.
    pub fn cover(&mut self, bounds: Rect) {
        if let Some(open) = self.open.last_mut() {
            let before = open.bounds.unwrap_or(bounds);
            open.bounds =
                Some(Rect { min: before.min.min(bounds.min), max: before.max.max(bounds.max) });
        }
    }

    /// Notes that the next draw has edges that only several samples a pixel can smooth.
    pub fn need_samples(&mut self) {
        if let Some(open) = self.open.last_mut() {
            open.sampled = true;
        }
    }

    /// Readies the depth buffer for a draw, and says whether the draw has to test it.
    pub fn need_depth(&mut self, writes: bool) -> bool {
        if writes && self.depth_owner.is_none() {
            self.plan.steps.push(Step::ClearDepth);
            self.depth_owner = Some(self.open.len());
        }
        let Some(owner) = self.depth_owner else { return false };
        self.need_samples();
        for open in self.open.iter_mut().skip(owner) {
            (open.reads_depth_below, open.sampled) = (true, true);
        }
        if let Some(open) = self.open.last_mut() {
            open.writes_depth |= writes;
        }
        true
    }

    /// The batch that is drawn last so far, if nothing else has come since.
    pub fn last_batch(&self) -> Option<usize> {
        match self.plan.steps.last() {
            Some(&Step::Draw(batch)) => Some(batch),
            _ => None,
        }
    }
}

impl Plan {
    pub fn new(gl: Gl) -> Self {
        Self { sorted_buffer: gl.buffer(), ..Self::default() }
    }

    fn clear(&mut self) {
        self.steps.clear();
        self.batches.clear();
        self.frame.0.clear();
        self.uniforms.clear();
        self.members.clear();
        self.sorted.clear();
        self.blended = None;
    }

    /// Adds a batch, to be drawn next.
    pub fn draw(&mut self, batch: Batch) -> usize {
        self.steps.push(Step::Draw(self.batches.len()));
        self.batches.push(batch);
        self.batches.len() - 1
    }

    /// Adds an instance to `batch`. Its record is whatever is written to `frame` next.
    pub fn join(&mut self, batch: usize) {
        self.members.push((batch, self.frame.end()));
        self.batches[batch].instances.end += 1;
    }

    /// Lays out the instances batch by batch, each in its order.
    fn gather(&mut self) {
        let mut start = 0;
        for batch in &mut self.batches {
            start += std::mem::replace(&mut batch.instances, start..start).end;
        }
        self.instances.resize(start, 0);
        for &(batch, record) in &self.members {
            let instances = &mut self.batches[batch].instances;
            self.instances[instances.end] = record;
            instances.end += 1;
        }
    }
}
