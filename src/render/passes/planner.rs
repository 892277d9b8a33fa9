//! Walks a draw list, and gathers the commands of each picture that it needs.
//!
//! The commands of the pictures that are being gathered lie on one stack, all in the frame's own
//! coordinates. A picture's are cropped to its area when they become a step.

use std::ops::Range;

use glam::{Affine3A, Mat4, UVec2, Vec2, Vec3};

use super::area::{Area, Raster};
use super::extent::Camera;
use super::glass::Backdrop;
use super::shadows::Caster;
use super::{Output, Passes, Work};
use crate::draw::{Clip, Command, DrawList, GroupKind, MeshDraw, Optics, Pass, PictureDraw, Role};
use crate::error::{Error, Result};
use crate::math::color::BLACK;
use crate::render::pose::Posed;

/// How deep effects may lie within each other.
const MOST_NESTED: usize = 64;
/// The sides of a drawing are multiples of this, so that the GPU can use its buffers again.
const PADDING: u32 = 64;

/// The memory that planning reuses from frame to frame.
#[derive(Default)]
pub(super) struct Scratch {
    /// The stack of commands, each with the part of the frame that it can touch.
    pub pending: Vec<(Command, Area)>,
    /// The places in `pending` of the groups that have not ended yet.
    open: Vec<usize>,
    /// For each `BeginGroup` of the list, where its `EndGroup` is.
    ends: Vec<usize>,
    pub casters: Vec<Caster>,
    pub opacities: Vec<f32>,
    pub posed: Posed,
    pub keys: Vec<(f32, u32)>,
}

impl Scratch {
    pub fn clear(&mut self) {
        self.pending.clear();
        self.open.clear();
    }
}

/// The picture whose commands are being gathered.
#[derive(Clone)]
pub(super) struct Target {
    /// Where they start in `pending`.
    pub start: usize,
    /// The part of the frame that matters.
    pub visible: Area,
    /// Where the current pass is in `pending`, if there is one.
    pub pass: Option<usize>,
    pub camera: Camera,
    pub backdrop: Backdrop,
}

pub(super) struct Planner<'a> {
    pub list: &'a DrawList,
    pub passes: &'a mut Passes,
    pub scratch: &'a mut Scratch,
    pub target: Target,
}

impl<'a> Planner<'a> {
    pub fn new(list: &'a DrawList, passes: &'a mut Passes, scratch: &'a mut Scratch) -> Self {
        let camera = Camera::new(&Pass::new(Affine3A::IDENTITY, Mat4::IDENTITY), list.size);
        let (visible, backdrop) = (Area::of_size(list.size), Backdrop::default());
        Self {
            list,
            passes,
            scratch,
            target: Target { start: 0, visible, pass: None, camera, backdrop },
        }
    }

    pub fn run(mut self) -> Result<()> {
        self.match_groups()?;
        self.gather(0..self.list.commands.len());
        self.draw_exactly(self.target.visible, Output::Color);
        Ok(())
    }

    fn match_groups(&mut self) -> Result<()> {
        let (commands, Scratch { open, ends, .. }) = (&self.list.commands, &mut *self.scratch);
        let is_plain = |index: usize| matches!(&commands[index], Command::BeginGroup(group) if group.kind == GroupKind::Plain);
        ends.clear();
        ends.resize(commands.len(), commands.len());
        let mut nested = 0;
        for (index, command) in commands.iter().enumerate() {
            if let Command::BeginGroup(_) = command {
                open.push(index);
                nested += usize::from(!is_plain(index));
            } else if let (Command::EndGroup, Some(&begin)) = (command, open.last()) {
                open.pop();
                ends[begin] = index;
                nested -= usize::from(!is_plain(begin));
            }
            if nested > MOST_NESTED {
                let what =
                    format!("drawing more than {MOST_NESTED} effects or masks within each other");
                return Err(Error::unsupported(what, "nest fewer of them"));
            }
        }
        open.clear();
        Ok(())
    }

    /// The list's commands within the group that begins at `begin`.
    pub fn inside(&self, begin: usize) -> Range<usize> {
        begin + 1..self.scratch.ends[begin]
    }

    /// Adds a run of the list's commands to the target. Masks among them are passed over.
    pub fn gather(&mut self, commands: Range<usize>) {
        let (list, mut index) = (self.list, commands.start);
        while index < commands.end {
            let command = &list.commands[index];
            match command {
                Command::Pass(pass) => {
                    let inside = index + 1..index + 1 + pass.length;
                    let mut lit = pass.clone();
                    lit.lighting.shadow_maps = self.shadows(pass, inside.clone());
                    // The picture under a hosted layer is the host's, and so is the lens.
                    if pass.optics == Optics::default() || pass.hosted {
                        self.enter(lit);
                    } else {
                        index += pass.length;
                        self.lens(lit, inside);
                    }
                }
                Command::BeginGroup(group) => match &group.kind {
                    GroupKind::Plain => {
                        self.scratch.open.push(self.scratch.pending.len());
                        self.push(command.clone(), Area::EVERYWHERE);
                    }
                    GroupKind::Effects { effects, unit } => {
                        self.effects(effects, *unit, self.inside(index));
                        index = self.inside(index).end;
                    }
                    GroupKind::Mask(_) => index = self.inside(index).end,
                },
                Command::EndGroup => {
                    self.scratch.open.pop();
                    self.push(Command::EndGroup, Area::EVERYWHERE);
                }
                Command::Mesh(draw) => self.mesh(draw.clone()),
                _ => self.push(command.clone(), self.target.camera.extent(command, list).area),
            }
            index += 1;
        }
    }

    /// Starts a pass in the target.
    pub fn enter(&mut self, pass: Pass) {
        self.target.camera = Camera::new(&pass, self.list.size);
        self.target.pass = Some(self.scratch.pending.len());
        self.target.backdrop = Backdrop::default();
        self.push(Command::Pass(pass), Area::EVERYWHERE);
    }

    pub fn pass(&self) -> Option<&Pass> {
        match &self.scratch.pending[self.target.pass?].0 {
            Command::Pass(pass) => Some(pass),
            _ => None,
        }
    }

    fn mesh(&mut self, mut draw: MeshDraw) {
        if draw.role == Role::Ground && !self.fit_ground(&mut draw) {
            return;
        }
        let area = self.target.camera.extent_of_mesh(&draw, self.list).area;
        if !area.overlaps(self.target.visible) {
            return;
        }
        self.sort(&mut draw);
        if draw.is_glass() {
            self.glass(&mut draw, area);
        }
        self.push(Command::Mesh(draw), area);
    }

    pub fn push(&mut self, command: Command, area: Area) {
        if area.overlaps(self.target.visible) {
            self.scratch.pending.push((command, area));
        }
    }

    /// Runs `plan` on a new, transparent target in the current pass.
    pub fn offscreen<T>(&mut self, visible: Area, plan: impl FnOnce(&mut Self) -> T) -> T {
        let (start, pass) = (self.scratch.pending.len(), self.pass().cloned());
        let own = Target { start, visible, pass: None, ..self.target.clone() };
        let outer = std::mem::replace(&mut self.target, own);
        pass.into_iter().for_each(|pass| self.enter(pass));
        let result = plan(self);
        self.scratch.pending.truncate(start);
        self.target = outer;
        result
    }

    /// Puts part of a picture of full size on the target, at the depth of a plane if one is given.
    pub fn composite(&mut self, source: Raster, area: Area, plane: Option<Affine3A>) {
        debug_assert_eq!(source.halvings, UVec2::ZERO);
        let area = area.within(source.area);
        let (picture, corner, covers) = (source.picture, source.area.min, [area.min, area.max]);
        self.push(Command::Picture(PictureDraw { picture, corner, covers, plane }), area);
    }

    /// A step that draws what the target has so far. Groups that are still open are left out.
    pub fn draw(&mut self, area: Area, output: Output) -> Raster {
        Raster { area, ..self.draw_exactly(padded(area), output) }
    }

    fn draw_exactly(&mut self, area: Area, output: Output) -> Raster {
        let crop = crop(area, self.list.size);
        let (Scratch { pending, open, .. }, passes) = (&*self.scratch, &mut *self.passes);
        let start = passes.commands.len();
        if output == Output::Glare {
            passes.commands.push(Command::Fill(BLACK));
        }
        for (index, (command, touched)) in pending.iter().enumerate().skip(self.target.start) {
            if touched.overlaps(area)
                && open.binary_search(&index).is_err()
                && let Some(command) = adapt(command.clone(), &crop, output)
            {
                passes.note_reads(&command);
                passes.commands.push(command);
            }
        }
        let commands = Some(start..passes.commands.len());
        let picture =
            passes.add(area.size(), Work::Draw { commands, origin: area.min, output }, []);
        Raster { picture, area, halvings: UVec2::ZERO }
    }
}

impl Passes {
    /// Notes the pictures that a command of the next step reads.
    fn note_reads(&mut self, command: &Command) {
        let mut read = |levels: Range<usize>| {
            self.reads.extend(self.levels[levels].iter().map(|level| level.picture));
        };
        match command {
            Command::Mesh(draw) => read(draw.backdrop.start as usize..draw.backdrop.end as usize),
            Command::Pass(pass) => {
                for shadow in &self.shadows[pass.lighting.shadow_maps.clone()] {
                    read(shadow.levels.clone());
                    read(shadow.search..shadow.search + 1);
                }
            }
            Command::Picture(draw) => self.reads.push(draw.picture),
            _ => {}
        }
    }
}

pub(super) fn padded(area: Area) -> Area {
    let size = area.size().map(|side| side.next_multiple_of(PADDING));
    Area { max: area.min + size.as_ivec2(), ..area }
}

/// From the frame's device coordinates to those of a part of it.
fn crop(area: Area, frame: [u32; 2]) -> Mat4 {
    let (frame, size) = (UVec2::from(frame).as_vec2(), area.size().as_vec2());
    let shift = ((frame - 2.0 * area.min.as_vec2()) / size - 1.0) * Vec2::new(1.0, -1.0);
    Mat4::from_translation(shift.extend(0.0)) * Mat4::from_scale((frame / size).extend(1.0))
}

/// A command as a cropped drawing of this output needs it, if it needs it.
fn adapt(mut command: Command, crop: &Mat4, output: Output) -> Option<Command> {
    let measures_depth = matches!(output, Output::Defocus { .. });
    match &mut command {
        Command::Pass(pass) => pass.projection = *crop * pass.projection,
        Command::BeginGroup(group) => {
            if let Some(Clip::Screen(corners)) = &mut group.clip {
                *corners =
                    corners.map(|at| crop.transform_point3(Vec3::from((at, 0.0))).truncate());
            }
        }
        Command::Fill(_) if output != Output::Color => return None,
        Command::Mesh(draw) if measures_depth && draw.role == Role::Sky => return None,
        Command::Mesh(draw) if output != Output::Color => {
            draw.backdrop = 0..0;
            draw.material.unlit |= measures_depth && !draw.is_glass();
        }
        _ => {}
    }
    Some(command)
}
