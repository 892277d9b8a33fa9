//! The plan of passes, which both renderers carry out.
//!
//! Recording says what there is. The plan turns that into steps, each of which makes one picture:
//! it either draws commands, or filters earlier pictures. The last step draws the frame. All that
//! needs deciding is decided here: what a shadow map covers and who casts into it, what glass sees,
//! the order of a blended mesh's triangles, and where and how finely each effect is worked out.
//!
//! A list that uses none of this is one step, which draws the list's own commands.

mod area;
mod blur;
mod effects;
mod extent;
mod filter;
mod glass;
mod lens;
mod planner;
mod shadows;
mod sorting;
#[cfg(test)]
mod tests;

use std::ops::Range;

use glam::{IVec2, UVec2, Vec2};

pub(super) use self::filter::Filter;
use self::planner::{Planner, Scratch};
pub(super) use self::shadows::{DepthRange, Shadow};
use crate::draw::{Command, DrawList, GroupKind, MeshDraw, Optics, Role};
use crate::error::{Error, Result};
use crate::math::sort_indices;

/// How many texels the pictures that are in use at one time may have: 1 GiB of them, or this many
/// frames if that is more.
const MOST_TEXELS: u64 = 1 << 26;
const MOST_FRAMES: u64 = 12;

/// The steps for one frame. Keep one and plan with it again: it reuses its memory.
#[derive(Default)]
pub(super) struct Passes {
    /// A picture has the number of the step that makes it.
    pub steps: Vec<Step>,
    /// Runs of ever more blurred pictures, placed in the frame or in a shadow map.
    pub levels: Vec<Input>,
    pub shadows: Vec<Shadow>,
    /// Runs of the numbers of a mesh's triangles, from far to near.
    pub triangles: Vec<u32>,
    commands: Vec<Command>,
    reads: Vec<usize>,
    scratch: Scratch,
}

pub(super) struct Step {
    pub size: UVec2,
    pub work: Work,
    /// Within `Passes::reads`.
    reads: Range<usize>,
    /// The last step that reads its picture, if any does.
    last_reader: Option<usize>,
}

pub(super) enum Work {
    /// `commands` are within `Passes::commands`, or else those of the list itself.
    Draw {
        commands: Option<Range<usize>>,
        origin: IVec2,
        output: Output,
    },
    Filter(Filter, [Option<Input>; 3]),
}

/// How a picture is read: bilinearly, at `place × scale + offset`, with its edges going on.
#[derive(Clone, Copy, Debug)]
pub(super) struct Input {
    pub picture: usize,
    pub scale: Vec2,
    pub offset: Vec2,
}

/// What the pixels of a drawing hold.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Output {
    /// Premultiplied sRGB.
    Color,
    /// The same, of the light beyond white over `GLARE_RANGE`. Flat things are black.
    Glare,
    /// The same, with each thing's colour replaced: red is the positive part of
    /// `slope × nearness + offset`, and green the negative. Nearness is 1/w in perspective, and
    /// otherwise −z in device coordinates.
    Defocus { slope: f32, offset: f32 },
    /// The first four powers of depth, averaged over each pixel.
    Moments(DepthRange),
}

/// Commands to draw, and all that they refer to. They hold only plain groups.
#[derive(Clone, Copy)]
pub(super) struct Drawing<'a> {
    pub size: [u32; 2],
    /// Where its top left corner lies in the frame.
    pub origin: IVec2,
    pub commands: &'a [Command],
    pub output: Output,
    pub list: &'a DrawList,
    pub passes: &'a Passes,
}

impl Passes {
    pub fn plan(&mut self, list: &DrawList) -> Result<()> {
        self.clear();
        if list.commands.iter().any(needs_planning) {
            let mut scratch = std::mem::take(&mut self.scratch);
            let planned = Planner::new(list, self, &mut scratch).run();
            scratch.clear();
            self.scratch = scratch;
            return planned.and_then(|()| self.find_last_readers());
        }
        let work = Work::Draw { commands: None, origin: IVec2::ZERO, output: Output::Color };
        self.add(list.size.into(), work, []);
        Ok(())
    }

    /// Lets go of the list's meshes and images.
    pub fn clear(&mut self) {
        self.steps.clear();
        self.levels.clear();
        self.shadows.clear();
        self.triangles.clear();
        self.commands.clear();
        self.reads.clear();
    }

    /// The steps before the last whose pictures are needed, in order.
    pub fn offscreen(&self) -> impl Iterator<Item = usize> {
        (0..self.steps.len()).filter(|&step| self.steps[step].last_reader.is_some())
    }

    /// The step that draws the frame.
    pub fn last(&self) -> usize {
        self.steps.len() - 1
    }

    /// The pictures that a step reads, each once.
    pub fn reads(&self, step: usize) -> &[usize] {
        &self.reads[self.steps[step].reads.clone()]
    }

    /// The pictures that nothing reads after this step.
    pub fn spent_by(&self, step: usize) -> impl Iterator<Item = usize> {
        let spent = move |&picture: &usize| self.steps[picture].last_reader == Some(step);
        self.reads(step).iter().copied().filter(spent)
    }

    /// What a step draws. It must not be a filter.
    pub fn drawing<'a>(&'a self, step: usize, list: &'a DrawList) -> Drawing<'a> {
        let Step { size, work: Work::Draw { commands, origin, output }, .. } = &self.steps[step]
        else {
            unreachable!("step {step} is a filter")
        };
        let commands = commands.clone().map_or(&list.commands[..], |run| &self.commands[run]);
        Drawing {
            size: (*size).into(),
            origin: *origin,
            commands,
            output: *output,
            list,
            passes: self,
        }
    }

    /// The numbers of a mesh's triangles in the order of drawing, or none for its own order.
    pub fn sorted(&self, draw: &MeshDraw) -> &[u32] {
        &self.triangles[draw.sorted.start as usize..draw.sorted.end as usize]
    }

    /// The pictures behind a mesh of glass, or none.
    pub fn backdrop(&self, draw: &MeshDraw) -> &[Input] {
        &self.levels[draw.backdrop.start as usize..draw.backdrop.end as usize]
    }

    /// Adds a step that reads `pictures` and any that were noted since the step before.
    fn add(&mut self, size: UVec2, work: Work, pictures: impl IntoIterator<Item = usize>) -> usize {
        let start = self.steps.last().map_or(0, |step| step.reads.end);
        self.reads.extend(pictures);
        sort_indices(&mut self.reads[start..], &|a, b| a.cmp(&b));
        let mut end = start;
        for index in start..self.reads.len() {
            if end == start || self.reads[end - 1] != self.reads[index] {
                self.reads[end] = self.reads[index];
                end += 1;
            }
        }
        self.reads.truncate(end);
        self.steps.push(Step { size, work, reads: start..end, last_reader: None });
        self.last()
    }

    /// Notes how long each picture is needed, and fails if too many are at once.
    fn find_last_readers(&mut self) -> Result<()> {
        let texels = |step: &Step| step.size.as_u64vec2().element_product();
        let last = self.last();
        let most = MOST_TEXELS.max(MOST_FRAMES * texels(&self.steps[last]));
        let mut live = 0;
        for step in (0..=last).rev() {
            if step != last && self.steps[step].last_reader.is_none() {
                continue;
            }
            for index in self.steps[step].reads.clone() {
                let read = &mut self.steps[self.reads[index]];
                if read.last_reader.is_none() {
                    read.last_reader = Some(step);
                    live += texels(read);
                }
            }
            if live > most {
                let what = format!("drawing effects that need over {} MiB at once", most >> 16);
                return Err(Error::unsupported(what, "put them on fewer or smaller nodes"));
            }
            live -= if step == last { 0 } else { texels(&self.steps[step]) };
        }
        Ok(())
    }
}

fn needs_planning(command: &Command) -> bool {
    match command {
        Command::Pass(pass) => {
            pass.lighting.shadows[0].is_some() || pass.optics != Optics::default()
        }
        Command::Mesh(draw) => {
            draw.role == Role::Ground || draw.is_glass() || sorting::needs_sorting(draw)
        }
        Command::BeginGroup(group) => group.kind != GroupKind::Plain,
        _ => false,
    }
}
