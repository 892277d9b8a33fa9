//! The second half of rendering: each tile runs through what touches it, and is written out.

use std::ops::Range;

use fearless_simd::{Level, Simd};
use glam::{IVec2, Vec3, Vec4};

use super::batch::{Batch, Prepared};
use super::bins::Item;
use super::coverage::{Claim, Depth, Shape, nearness};
use super::facet::Facet;
use super::flat::{PathPart, Picture, clip_shares, premultiplied};
use super::lanes::{F, splat};
use super::pictures::composite;
use super::plan::Plan;
use super::shader::{Scenery, Shader};
use super::tile::{BLOCKS, Colors, Fragment, Output as Bytes};
use super::view::{TILE_HEIGHT, TILE_WIDTH, localize};
use crate::draw::{AlphaMode, Command, MeshDraw, Role};
use crate::render::passes::Output;

/// A drawing that is ready to be painted.
#[derive(Clone, Copy)]
pub(super) struct Frame<'a> {
    pub scenery: &'a Scenery<'a>,
    pub plan: &'a Plan,
    pub batches: &'a [Batch],
}

/// The rows of a picture that one row of tiles covers.
pub(super) enum Rows<'a> {
    Bytes(&'a mut [[u8; 4]]),
    /// The picture is a whole number of tiles.
    Floats(&'a mut [Vec4]),
}

/// One thread's painter, for whichever instruction set was chosen.
pub(super) trait Paint: Send + Sync {
    /// Paints one row of tiles into its rows of the picture.
    fn paint_row(&mut self, frame: Frame<'_>, row: usize, rows: Rows<'_>);
}

pub(super) fn painter(level: Level) -> Box<dyn Paint> {
    // Eight lanes gain nothing from the levels between and above these two.
    #[cfg(target_arch = "x86_64")]
    return match (level.as_avx2(), level.as_sse2()) {
        (Some(avx2), _) => Box::new(Painter::new(avx2)),
        (_, sse2) => Box::new(Painter::new(sse2.expect("x86-64 includes SSE2"))),
    };
    #[cfg(not(target_arch = "x86_64"))]
    fearless_simd::dispatch!(level, s => Box::new(Painter::new(s)) as Box<dyn Paint>)
}

/// An opaque triangle that has claimed its samples and is yet to be shaded.
struct Deferred {
    batch: usize,
    item: Item,
    fragments: Range<usize>,
}

/// What a tile was like when a group opened. The buffers are reused by the next at that depth.
struct Saved<S: Simd> {
    group: usize,
    /// Whether the group shows only in part here, so that `colors` and `shares` are in use.
    partial: bool,
    colors: Colors<S>,
    shares: Vec<F<S>>,
    view: u32,
    depth_live: bool,
    nearness: Vec<[F<S>; 4]>,
}

struct Painter<S: Simd> {
    simd: S,
    origin: IVec2,
    colors: Colors<S>,
    depth: Depth<S>,
    /// The pass that the depth buffer belongs to.
    view: u32,
    shader: Shader<S>,
    /// Opaque triangles wait until something else is drawn, so that only what is seen is shaded.
    deferred: Vec<Deferred>,
    fragments: Vec<Fragment>,
    /// The first `open` of these are the open groups, outermost first.
    saved: Vec<Saved<S>>,
    open: usize,
    opening: Vec<usize>,
}

/// Bounds the memory of a tile under very many opaque triangles.
const MOST_DEFERRED: usize = 1 << 15;
/// The owner of the samples of an occluder, which is never shaded.
const NOBODY: i32 = -1;

impl<S: Simd> Paint for Painter<S> {
    fn paint_row(&mut self, frame: Frame<'_>, row: usize, mut rows: Rows<'_>) {
        let grid = &frame.plan.grid;
        for column in 0..grid.columns {
            let left = column * TILE_WIDTH;
            self.origin = IVec2::new(left as i32, (row * TILE_HEIGHT) as i32);
            self.colors.clear();
            self.depth.live = false;
            for (number, batch) in frame.batches.iter().enumerate() {
                let items = batch.bins.of(row * grid.columns + column);
                for items in items.chunk_by(|a, b| a.command == b.command) {
                    if self.enter(frame, batch, items) {
                        self.draw(frame, number, items);
                    }
                }
            }
            self.close_groups(frame, usize::MAX);
            self.shade_deferred(frame);
            let (s, stride) = (self.simd, grid.width);
            match (&mut rows, &frame.scenery.drawing.output) {
                (Rows::Bytes(pixels), _) => {
                    let width = TILE_WIDTH.min(stride - left);
                    self.colors.resolve(s, Bytes { pixels: &mut pixels[left..], stride, width });
                }
                (Rows::Floats(texels), Output::Moments(range)) => {
                    self.depth.resolve_moments(s, range, &mut texels[left..], stride);
                }
                (Rows::Floats(texels), _) => {
                    self.colors.resolve_floats(s, &mut texels[left..], stride)
                }
            }
        }
    }
}

impl<S: Simd> Painter<S> {
    fn new(simd: S) -> Self {
        Self {
            simd,
            origin: IVec2::ZERO,
            colors: Colors::new(simd),
            depth: Depth::new(simd),
            view: 0,
            shader: Shader::new(simd),
            deferred: Vec::new(),
            fragments: Vec::new(),
            saved: Vec::new(),
            open: 0,
            opening: Vec::new(),
        }
    }

    /// Catches up with the groups and passes that began or ended since the tile's last command.
    /// Returns whether this one can be seen.
    fn enter(&mut self, frame: Frame<'_>, batch: &Batch, items: &[Item]) -> bool {
        let command = items[0].command as usize;
        let scope = frame.plan.scopes[command];
        self.close_groups(frame, command);
        let innermost = self.open.checked_sub(1).map(|top| self.saved[top].group);
        let is_clip = matches!(frame.scenery.drawing.commands[command], Command::BeginGroup(_));
        let mut next = scope.group;
        self.opening.clear();
        while let Some(group) = next.map(|group| group as usize).filter(|&g| Some(g) != innermost) {
            // A clip's spans open its group. If they did not, it hides the whole tile.
            let plan = &frame.plan.groups[group];
            if plan.opacity == 0.0 || (plan.clipped && !(is_clip && next == scope.group)) {
                return false;
            }
            self.opening.push(group);
            next = plan.outer.group;
        }
        while let Some(group) = self.opening.pop() {
            self.open_group(frame, group, batch, items);
        }
        if self.view != scope.view {
            self.shade_deferred(frame);
            (self.view, self.depth.live) = (scope.view, false);
        }
        true
    }

    fn open_group(&mut self, frame: Frame<'_>, group: usize, batch: &Batch, clip: &[Item]) {
        self.shade_deferred(frame);
        let (s, plan) = (self.simd, &frame.plan.groups[group]);
        if self.open == self.saved.len() {
            let (colors, shares) = (Colors::new(s), vec![splat(s, 0.0); BLOCKS]);
            let nearness = Vec::new();
            self.saved.push(Saved {
                group,
                partial: false,
                colors,
                shares,
                view: 0,
                depth_live: false,
                nearness,
            });
        }
        let saved = &mut self.saved[self.open];
        self.open += 1;
        let spans = clip.iter().map(|item| &batch.outlines.spans[item.index as usize]);
        let whole =
            || spans.filter(|span| span.alphas.is_none()).map(|span| 2 * usize::from(span.squares));
        saved.partial = plan.opacity < 1.0 || (plan.clipped && whole().sum::<usize>() < BLOCKS);
        (saved.group, saved.view, saved.depth_live) = (group, self.view, self.depth.live);
        if saved.partial {
            saved.colors.copy_from(&self.colors);
            if plan.clipped {
                clip_shares(s, &batch.outlines, clip, plan.opacity, &mut saved.shares);
            } else {
                saved.shares.fill(splat(s, plan.opacity));
            }
        }
        if plan.writes_depth && self.depth.live {
            saved.nearness.clone_from(&self.depth.nearness);
        }
    }

    /// Closes the groups that end before a command.
    fn close_groups(&mut self, frame: Frame<'_>, command: usize) {
        while let Some(top) = self.open.checked_sub(1) {
            let plan = &frame.plan.groups[self.saved[top].group];
            if plan.end > command {
                break;
            }
            self.shade_deferred(frame);
            let saved = &mut self.saved[top];
            if saved.partial {
                self.colors.mix_from(self.simd, &mut saved.colors, &saved.shares);
            }
            if plan.writes_depth && saved.depth_live {
                std::mem::swap(&mut self.depth.nearness, &mut saved.nearness);
            }
            (self.open, self.view, self.depth.live) = (top, saved.view, saved.depth_live);
        }
    }

    fn draw(&mut self, frame: Frame<'_>, number: usize, items: &[Item]) {
        let (s, batch, command) = (self.simd, &frame.batches[number], items[0].command as usize);
        let (grid, view, origin) = (&frame.plan.grid, frame.plan.view(command), self.origin);
        let output = frame.scenery.drawing.output;
        let triangles = items.iter().map(|item| &batch.triangles.list[item.index as usize]);
        match (&frame.scenery.drawing.commands[command], batch.prepared(command)) {
            (Command::Mesh(draw), _) if draw.role == Role::SOLID_OCCLUDER && is_solid(draw) => {
                self.shade_deferred(frame);
                for triangle in triangles {
                    let shape = Shape::new(triangle, origin, grid);
                    self.depth.cover(s, &shape, Claim::Samples(NOBODY), &mut self.fragments);
                    self.fragments.clear();
                }
            }
            (Command::Mesh(draw), _) if draw.role == Role::Surface && is_solid(draw) => {
                for (&item, triangle) in items.iter().zip(triangles) {
                    let (start, claim) =
                        (self.fragments.len(), Claim::Samples(self.deferred.len() as i32));
                    self.depth.cover(
                        s,
                        &Shape::new(triangle, origin, grid),
                        claim,
                        &mut self.fragments,
                    );
                    let fragments = start..self.fragments.len();
                    if !fragments.is_empty() {
                        self.deferred.push(Deferred { batch: number, item, fragments });
                    }
                    if self.fragments.len() > MOST_DEFERRED {
                        self.shade_deferred(frame);
                    }
                }
            }
            (Command::Mesh(draw), Prepared::Mesh(look)) => {
                self.shade_deferred(frame);
                for triangle in triangles {
                    let mut shape = Shape::new(triangle, origin, grid);
                    // Glass lies on its own eraser, and a ground may lie on a floor.
                    if draw.is_glass() || draw.role == Role::Ground {
                        shape.nearness = view.lift(shape.nearness);
                    }
                    self.depth.cover(s, &shape, Claim::Nothing, &mut self.fragments);
                    if self.fragments.is_empty() {
                        continue;
                    }
                    if draw.role == Role::Surface || draw.material.alpha_mode != AlphaMode::Opaque {
                        let facet =
                            Facet::new(draw, look, view, &batch.posed, triangle, origin.as_vec2());
                        self.colors.ink = defocus(output, || shape.nearness);
                        self.shader.paint(
                            s,
                            &facet,
                            frame.scenery,
                            &mut self.fragments,
                            &mut self.colors,
                        );
                    }
                    if let Role::Occluder(density) = draw.role {
                        let pattern = screen_door(density);
                        self.fragments.iter_mut().for_each(|fragment| fragment.samples &= pattern);
                    }
                    if draw.role == Role::Eraser {
                        self.colors.erase(s, &self.fragments);
                    }
                    if !draw.is_blended() {
                        self.depth.write(s, shape.nearness, &self.fragments);
                    }
                    self.fragments.clear();
                }
            }
            (Command::Path(draw), Prepared::Path(sheet)) => {
                self.shade_deferred(frame);
                let (origin, outlines) = (origin.as_dvec2(), &batch.outlines);
                let nearness = view.lift(localize(sheet.nearness, origin));
                self.colors.ink = flat_ink(output, nearness);
                PathPart { draw, outlines, items, unproject: &sheet.unproject, origin, nearness }
                    .paint(s, &self.depth, &mut self.colors);
            }
            (Command::Image(draw), Prepared::Image(to_source)) => {
                self.shade_deferred(frame);
                for triangle in triangles {
                    let mut shape = Shape::new(triangle, origin, grid);
                    shape.nearness = view.lift(shape.nearness);
                    self.colors.ink = flat_ink(output, shape.nearness);
                    self.depth.cover(s, &shape, Claim::Nothing, &mut self.fragments);
                }
                merge(&mut self.fragments);
                Picture::new(draw, to_source, origin.as_dvec2()).paint(
                    s,
                    &self.fragments,
                    &mut self.colors,
                );
                self.fragments.clear();
            }
            (Command::Picture(draw), Prepared::Picture(plane)) => {
                self.shade_deferred(frame);
                let plane = plane.map(|plane| view.lift(localize(plane, origin.as_dvec2())));
                self.colors.ink = flat_ink(output, plane.unwrap_or_default());
                let Scenery { drawing, pictures } = frame.scenery;
                let hidden_by = plane.map(|plane| (&self.depth, plane));
                composite(
                    s,
                    (draw, &pictures[draw.picture]),
                    origin + drawing.origin,
                    hidden_by,
                    &mut self.colors,
                );
            }
            (Command::Fill(color), _) => {
                self.shade_deferred(frame);
                self.colors.ink = None;
                self.colors.fill(s, premultiplied(*color, 1.0));
            }
            _ => {}
        }
    }

    #[inline]
    fn shade_deferred(&mut self, frame: Frame<'_>) {
        for (owner, Deferred { batch, item, fragments }) in self.deferred.drain(..).enumerate() {
            let (batch, command) = (&frame.batches[batch], item.command as usize);
            let seen =
                self.depth.keep_owned(self.simd, owner as i32, &mut self.fragments[fragments]);
            if let (Command::Mesh(draw), Prepared::Mesh(look), false) =
                (&frame.scenery.drawing.commands[command], batch.prepared(command), seen.is_empty())
            {
                let (view, triangle) =
                    (frame.plan.view(command), &batch.triangles.list[item.index as usize]);
                let facet =
                    Facet::new(draw, look, view, &batch.posed, triangle, self.origin.as_vec2());
                let plane = || nearness(triangle, self.origin, &frame.plan.grid);
                self.colors.ink = defocus(frame.scenery.drawing.output, plane);
                self.shader.paint(self.simd, &facet, frame.scenery, seen, &mut self.colors);
            }
        }
        self.fragments.clear();
    }
}

/// Whether a mesh hides all that lies behind its triangles.
fn is_solid(draw: &MeshDraw) -> bool {
    draw.material.alpha_mode == AlphaMode::Opaque && !draw.is_glass()
}

/// In a drawing of defocus, the ink of something with this plane of nearness.
#[inline]
fn defocus(output: Output, nearness: impl FnOnce() -> Vec3) -> Option<Vec3> {
    match output {
        Output::Defocus { slope, offset } => Some(nearness() * slope + Vec3::Z * offset),
        _ => None,
    }
}

/// The same for something flat, which gives no glare.
#[inline]
fn flat_ink(output: Output, nearness: Vec3) -> Option<Vec3> {
    if output == Output::Glare { Some(Vec3::ZERO) } else { defocus(output, || nearness) }
}

/// `density` of every 16 samples of a block, spread evenly over each square of four pixels.
fn screen_door(density: u8) -> u32 {
    const PIXELS: [u32; 4] = [0b0000_0101, 0b1010_0000, 0b0000_1010, 0b0101_0000];
    (0..usize::from(density.min(16))).map(|rank| PIXELS[rank % 4] << (rank / 4 * 8)).sum()
}

/// Joins the fragments of one polygon's triangles that share a block.
fn merge(fragments: &mut Vec<Fragment>) {
    let mut samples = [0; BLOCKS];
    fragments.iter().for_each(|fragment| samples[fragment.block] |= fragment.samples);
    fragments.retain_mut(|fragment| {
        fragment.samples = std::mem::take(&mut samples[fragment.block]);
        fragment.samples != 0
    });
}
