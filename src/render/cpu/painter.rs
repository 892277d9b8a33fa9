//! The second half of rendering: each tile runs through what touches it, and is written out.

use fearless_simd::{Level, Simd};
use glam::{IVec2, Vec3, Vec4};

use super::batch::{Batch, Prepared};
use super::bins::Item;
use super::claims::{Claims, Piece};
use super::depth::Depth;
use super::facet::Subject;
use super::flat::{PathPart, Picture, clip_shares, premultiplied};
use super::ground::GroundGrid;
use super::lanes::{F, dispatch, splat};
use super::pictures::composite;
use super::plan::Plan;
use super::raster::{Raster, TOGETHER, nearness};
use super::shader::{Scenery, Shader};
use super::tile::{BLOCKS, Colors, Fragment, Output as Bytes};
use super::view::{Grid, TILE_HEIGHT, TILE_WIDTH, View, localize};
use crate::draw::{AlphaMode, Command, MeshDraw, Role};
use crate::math::processor::prefetch_at;
use crate::render::passes::Output;

/// A drawing that is ready to be painted.
#[derive(Clone, Copy)]
pub(super) struct Frame<'a> {
    pub scenery: &'a Scenery<'a>,
    pub plan: &'a Plan,
    pub batches: &'a [Batch],
    pub ground: &'a GroundGrid,
    /// Whether each tile has to be painted, unless they all have.
    pub damaged: Option<&'a [bool]>,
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

    /// Works out the darkness of a drawing's first ground, if it has one that is soft enough.
    fn shade_ground(&self, scenery: &Scenery<'_>, plan: &Plan, grid: &mut GroundGrid);
}

pub(super) fn painter(level: Level) -> Box<dyn Paint> {
    dispatch!(level, s => Box::new(Painter::new(s)) as Box<dyn Paint>)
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
    /// Opaque triangles wait here until something else is drawn.
    claims: Claims<S>,
    raster: Raster,
    fragments: Vec<Fragment>,
    /// The first `open` of these are the open groups, outermost first.
    saved: Vec<Saved<S>>,
    open: usize,
    opening: Vec<usize>,
}

/// How many items early a triangle starts on its way to the cache.
const LOOKAHEAD: usize = 16;

impl<S: Simd> Paint for Painter<S> {
    fn shade_ground(&self, scenery: &Scenery<'_>, plan: &Plan, grid: &mut GroundGrid) {
        grid.command = scenery.drawing.commands.iter().enumerate().position(|(index, command)| {
            matches!(command, Command::Mesh(draw)
                if draw.role == Role::Ground && grid.make(self.simd, scenery, draw, plan.view(index)))
        });
    }

    fn paint_row(&mut self, frame: Frame<'_>, row: usize, mut rows: Rows<'_>) {
        let grid = &frame.plan.grid;
        for column in 0..grid.columns {
            if frame.damaged.is_some_and(|tiles| !tiles[row * grid.columns + column]) {
                continue;
            }
            let left = column * TILE_WIDTH;
            self.origin = IVec2::new(left as i32, (row * TILE_HEIGHT) as i32);
            self.colors.clear();
            self.depth.live = false;
            for batch in frame.batches {
                let items = batch.bins.of(row * grid.columns + column);
                let mut ahead = items.iter().skip(LOOKAHEAD);
                for items in items.chunk_by(|a, b| a.command == b.command) {
                    for item in ahead.by_ref().take(items.len()) {
                        prefetch_at(
                            batch.triangles.list.as_ptr().wrapping_add(item.index as usize),
                        );
                    }
                    if self.enter(frame, batch, items) {
                        self.draw(frame, batch, items);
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
                    let pixels = if range.is_fine { 4 } else { 1 };
                    self.depth.resolve_moments(
                        s,
                        range,
                        &mut texels[left / pixels..],
                        stride / pixels,
                    );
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
            claims: Claims::new(simd),
            raster: Raster::new(),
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

    fn draw(&mut self, frame: Frame<'_>, batch: &Batch, items: &[Item]) {
        let (s, command) = (self.simd, items[0].command as usize);
        let (grid, view, origin) = (&frame.plan.grid, frame.plan.view(command), self.origin);
        let output = frame.scenery.drawing.output;
        match (&frame.scenery.drawing.commands[command], batch.prepared(command)) {
            (Command::Mesh(draw), _) if draw.role == Role::SOLID_OCCLUDER && is_solid(draw) => {
                self.shade_deferred(frame);
                for items in items.chunks(TOGETHER) {
                    self.claim(grid, batch, items);
                    self.claims.clear(s);
                }
            }
            (Command::Mesh(draw), _) if draw.role == Role::Surface && is_solid(draw) => {
                for items in items.chunks(TOGETHER) {
                    self.claim(grid, batch, items);
                    if self.claims.is_full() {
                        self.shade_deferred(frame);
                    }
                }
            }
            (Command::Mesh(_), _) if frame.ground.command == Some(command) => {
                if !frame.ground.may_darken(origin.as_dvec2()) {
                    return;
                }
                self.shade_deferred(frame);
                self.cover_polygon(frame, batch, items);
                frame.ground.paint(s, origin.as_dvec2(), &self.fragments, &mut self.colors);
                self.fragments.clear();
            }
            (Command::Mesh(draw), Prepared::Mesh(look)) => {
                self.shade_deferred(frame);
                let subject = Subject::new(draw, look, view, batch, origin, grid);
                for items in items.chunks(TOGETHER) {
                    self.raster.load(s, &batch.triangles.list, items, origin, grid);
                    // Glass lies on its own eraser, and a ground may lie on a floor.
                    if draw.is_glass() || draw.role == Role::Ground {
                        self.lift(view, items.len());
                    }
                    self.paint_in_turn(frame.scenery, &subject, items);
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
                self.cover_polygon(frame, batch, items);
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

    fn claim(&mut self, grid: &Grid, batch: &Batch, items: &[Item]) {
        self.raster.load(self.simd, &batch.triangles.list, items, self.origin, grid);
        self.claims.add(self.simd, &mut self.depth, &self.raster, items);
    }

    /// Makes the triangles in hand show on a face that they lie in.
    fn lift(&mut self, view: &View, count: usize) {
        for index in 0..count {
            self.raster.set_plane(index, view.lift(self.raster.plane(index)));
        }
    }

    /// Paints the triangles in hand, which are `items`, one after another.
    fn paint_in_turn(&mut self, scenery: &Scenery<'_>, subject: &Subject<'_>, items: &[Item]) {
        let Self { simd, raster, depth, colors, fragments, shader, .. } = self;
        let (s, draw) = (*simd, subject.draw);
        for visits in raster.visits().chunk_by(|a, b| a.triangle() == b.triangle()) {
            depth.cover(s, raster, visits, fragments);
            if fragments.is_empty() {
                continue;
            }
            let (item, plane) = (items[visits[0].triangle()], raster.plane(visits[0].triangle()));
            if draw.role == Role::Surface || draw.material.alpha_mode != AlphaMode::Opaque {
                let piece = [Piece { item, fragments: fragments.len() }];
                colors.ink = defocus(scenery.drawing.output, || plane);
                shader.paint(s, subject, scenery, &piece, fragments, colors);
            }
            if let Role::Occluder(density) = draw.role {
                let pattern = screen_door(density);
                fragments.iter_mut().for_each(|fragment| fragment.samples &= pattern);
            }
            if draw.role == Role::Eraser {
                colors.erase(s, fragments);
            }
            if !draw.is_blended() {
                depth.write(s, plane, fragments);
            }
            fragments.clear();
        }
    }

    /// Finds the fragments of a flat polygon of a few triangles.
    fn cover_polygon(&mut self, frame: Frame<'_>, batch: &Batch, items: &[Item]) {
        self.raster.load(self.simd, &batch.triangles.list, items, self.origin, &frame.plan.grid);
        self.lift(frame.plan.view(items[0].command as usize), items.len());
        self.colors.ink = flat_ink(frame.scenery.drawing.output, self.raster.plane(0));
        self.depth.cover(self.simd, &self.raster, self.raster.visits(), &mut self.fragments);
        if items.len() > 1 {
            merge(&mut self.fragments);
        }
    }

    #[inline]
    fn shade_deferred(&mut self, frame: Frame<'_>) {
        if !self.claims.is_empty() {
            self.shade_claims(frame);
        }
    }

    fn shade_claims(&mut self, Frame { scenery, plan, batches, .. }: Frame<'_>) {
        let (s, origin, output) = (self.simd, self.origin, scenery.drawing.output);
        let (pieces, mut fragments) = self.claims.settle(s);
        // In a drawing of defocus, each triangle has an ink of its own.
        let together = !matches!(output, Output::Defocus { .. });
        for pieces in pieces.chunk_by(|a, b| together && a.item.command == b.item.command) {
            let (command, index) = (pieces[0].item.command as usize, pieces[0].item.index);
            let own;
            (own, fragments) =
                fragments.split_at_mut(pieces.iter().map(|piece| piece.fragments).sum());
            let batch = &batches[batches.partition_point(|batch| batch.commands.end <= command)];
            if let (Command::Mesh(draw), Prepared::Mesh(look)) =
                (&scenery.drawing.commands[command], batch.prepared(command))
            {
                let subject =
                    Subject::new(draw, look, plan.view(command), batch, origin, &plan.grid);
                let plane = || nearness(&batch.triangles.list[index as usize], origin, &plan.grid);
                self.colors.ink = defocus(output, plane);
                self.shader.paint(s, &subject, scenery, pieces, own, &mut self.colors);
            }
        }
        self.claims.clear(s);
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
