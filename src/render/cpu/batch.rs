//! The first half of rendering: a run of commands becomes triangles and spans, sorted by tile.

use std::ops::Range;

use glam::{DMat3, DVec2, DVec3, DVec4, IVec2, UVec2, Vec2, Vec3};

use super::bins::Bins;
use super::budget::Budget;
use super::damage::{Damage, Footprints};
use super::outline::Outlines;
use super::plan::Plan;
use super::triangles::{Target, Triangles};
use super::view::{Sheet, TILE_HEIGHT, TILE_WIDTH, View};
use crate::draw::{Clip, Command, DrawList, FillRule, ImageDraw, Material, MeshDraw, Role};
use crate::error::Result;
use crate::render::passes::Drawing;
use crate::render::pose::{PoseStart, Posed, extent};
use crate::render::shading::Layers;

/// What is worked out once for a command, and not again for each tile.
pub(super) enum Prepared {
    Nothing,
    Mesh(Look),
    Path(Sheet),
    /// From the picture's pixels to the image's.
    Image(DMat3),
    /// The nearness of the plane at which it is tested, if it is.
    Picture(Option<DVec3>),
}

/// A mesh's material in linear light, and where its vertices are.
pub(super) struct Look {
    pub start: PoseStart,
    pub lit: bool,
    /// Whether it has to be coloured in linear light.
    pub is_linear: bool,
    /// Whether its material has any map outside its finish.
    pub has_maps: bool,
    pub base: [f32; 4],
    pub emissive: Vec3,
    pub layers: Option<Layers>,
}

#[derive(Default)]
pub(super) struct Batch {
    pub commands: Range<usize>,
    prepared: Vec<Prepared>,
    pub posed: Posed,
    pub triangles: Triangles,
    pub outlines: Outlines,
    pub bins: Bins,
    pub footprints: Footprints,
    /// The bytes that the budget has been told of.
    charged: u64,
}

/// What all the batches of a drawing share.
#[derive(Clone, Copy)]
pub(super) struct Shared<'a> {
    pub drawing: &'a Drawing<'a>,
    pub plan: &'a Plan,
    pub budget: &'a Budget,
}

/// Roughly how long a command takes to prepare, in the time of one vertex.
pub(super) fn cost(command: &Command) -> usize {
    match command {
        Command::Mesh(draw) => 8 + extent(draw).0.len() / 3 + extent(draw).1.len(),
        Command::Path(draw) => 100 + 20 * draw.path.0.curve.elements().len(),
        _ => 8,
    }
}

impl Batch {
    pub fn prepared(&self, command: usize) -> &Prepared {
        &self.prepared[command - self.commands.start]
    }

    pub fn clear(&mut self, budget: &Budget) {
        self.prepared.clear();
        self.prepared.resize_with(self.commands.len(), || Prepared::Nothing);
        self.posed.clear();
        self.triangles.list.clear();
        self.outlines.clear();
        self.bins.clear(budget.most);
        self.footprints.clear();
        self.charged = 0;
    }

    /// Prepares the commands that have changed, and notes their footprints.
    pub fn add_changed(&mut self, shared: Shared<'_>, damage: &Damage) {
        let tiles = shared.plan.grid.columns * shared.plan.grid.rows;
        for command in self.commands.clone() {
            let start = self.bins.len();
            if damage.is_changed(command) && self.prepare(command, shared).is_err() {
                return;
            }
            self.footprints.push(self.bins.tiles_since(start, tiles));
        }
    }

    /// Prepares some more of its commands, and sorts them all by tile.
    pub fn finish(&mut self, shared: Shared<'_>, is_wanted: impl Fn(usize) -> bool) {
        let (split, mut wanted) =
            (self.bins.len(), self.commands.clone().filter(|&c| is_wanted(c)));
        if wanted.try_for_each(|command| self.prepare(command, shared)).is_ok() {
            self.bins.sort(shared.plan.grid.columns * shared.plan.grid.rows, split);
        }
    }

    /// Fails if the budget runs out, which that then tells too.
    fn prepare(
        &mut self,
        command: usize,
        Shared { drawing, plan, budget }: Shared<'_>,
    ) -> Result<()> {
        if let Some(prepared) = self.add(command, drawing, plan) {
            self.prepared[command - self.commands.start] = prepared;
        }
        let (bytes, charged) = (self.bytes(), self.charged);
        let outcome = match self.bins.refused {
            Some(wanted) => budget.charge(wanted.max(bytes - charged), u64::MAX),
            // The lists grow by doubling, so there must be room for twice as much.
            None if bytes > charged + Budget::STEP => budget.charge(bytes - charged, 2 * bytes),
            None => return Ok(()),
        };
        self.charged = bytes;
        outcome
    }

    fn bytes(&self) -> u64 {
        let Self { posed, triangles, outlines, .. } = self;
        let vertices = size_of_val(&*posed.positions)
            + size_of_val(&*posed.normals)
            + size_of_val(&*posed.tangents);
        let spans = size_of_val(&*outlines.spans) + size_of_val(&*outlines.alphas);
        (vertices + size_of_val(&*triangles.list) + spans) as u64 + self.bins.bytes()
    }

    fn add(&mut self, command: usize, drawing: &Drawing<'_>, plan: &Plan) -> Option<Prepared> {
        let (grid, view) = (&plan.grid, plan.view(command));
        let target = &mut Target { grid, view, drawing, bins: &mut self.bins, command };
        match &drawing.commands[command] {
            Command::Pass(_) | Command::EndGroup => None,
            Command::Fill(_) => {
                (0..grid.columns * grid.rows).for_each(|tile| self.bins.add(tile, command, 0));
                None
            }
            Command::Mesh(draw) => {
                let look = Look::new(draw, drawing.list, &mut self.posed);
                let positions = &self.posed.positions[look.start.positions..];
                self.triangles.add_mesh(draw, positions, target);
                Some(Prepared::Mesh(look))
            }
            Command::Path(draw) => {
                let matrix = view.place(&draw.transform);
                let sheet = Sheet::new(&matrix, view)?;
                self.outlines.trace(&draw.path, &matrix, grid);
                self.outlines.fill(draw.rule, grid, &mut self.bins, command);
                Some(Prepared::Path(sheet))
            }
            Command::Image(draw) => {
                let (corners, to_source) = place_image(draw, view)?;
                self.triangles.add_quad(corners, target);
                Some(Prepared::Image(to_source))
            }
            Command::Picture(draw) => {
                let tile = UVec2::new(TILE_WIDTH as u32, TILE_HEIGHT as u32);
                let [min, max] = draw.covers.map(|corner| {
                    (corner - drawing.origin).max(IVec2::ZERO).as_uvec2().min(drawing.size.into())
                });
                for row in min.y / tile.y..max.y.div_ceil(tile.y) {
                    for column in min.x / tile.x..max.x.div_ceil(tile.x) {
                        self.bins.add(row as usize * grid.columns + column as usize, command, 0);
                    }
                }
                let sheet = draw.plane.and_then(|plane| Sheet::new(&view.place(&plane), view));
                Some(Prepared::Picture(sheet.map(|sheet| sheet.nearness)))
            }
            Command::BeginGroup(group) => {
                let rule = match group.clip.as_ref()? {
                    Clip::Screen(corners) => {
                        let place =
                            |at: Vec2| grid.viewport() * at.as_dvec2().extend(0.0).extend(1.0);
                        self.outlines.trace_polygon(&corners.map(place), grid);
                        FillRule::NonZero
                    }
                    Clip::Path { path, rule, transform } => {
                        self.outlines.trace(path, &view.place(transform), grid);
                        *rule
                    }
                };
                self.outlines.fill(rule, grid, &mut self.bins, command);
                None
            }
        }
    }
}

impl Look {
    fn new(draw: &MeshDraw, list: &DrawList, posed: &mut Posed) -> Self {
        let (material, lit) = (&draw.material, draw.is_lit());
        let strength = if material.unlit { 0.0 } else { material.emissive_strength };
        let emissive = Vec3::from_slice(&material.emissive.to_linear()) * strength;
        let varies = material.color_map.is_some() || !draw.mesh.data().colors.is_empty();
        let Material {
            color_map,
            metallic_roughness_map,
            normal_map,
            occlusion_map,
            emissive_map,
            ..
        } = material;
        let maps = [color_map, metallic_roughness_map, normal_map, occlusion_map, emissive_map];
        Self {
            start: posed.add(draw, list, lit),
            lit,
            is_linear: lit || varies || emissive != Vec3::ZERO || draw.role == Role::Sky,
            has_maps: maps.iter().any(|map| map.is_some()),
            base: material.color.to_linear(),
            emissive,
            layers: material
                .finish
                .as_ref()
                .filter(|_| lit)
                .map(|finish| Layers::new(finish, draw, list)),
        }
    }
}

/// An image's corners in homogeneous pixels, and the map from the picture's pixels to its own.
fn place_image(draw: &ImageDraw, view: &View) -> Option<([DVec4; 4], DMat3)> {
    let matrix = view.place(&draw.transform);
    let (min, max) = (draw.target.min.as_dvec2(), draw.target.max.as_dvec2());
    let top_left = DVec2::new(min.x, max.y);
    let scale = draw.source.size().as_dvec2() / (max - min) * DVec2::new(1.0, -1.0);
    let offset = draw.source.min.as_dvec2() - top_left * scale;
    let to_source = DMat3::from_cols(DVec3::X * scale.x, DVec3::Y * scale.y, offset.extend(1.0))
        * Sheet::new(&matrix, view)?.unproject;
    let corners = [min, DVec2::new(max.x, min.y), max, top_left];
    to_source
        .is_finite()
        .then(|| (corners.map(|at| matrix * at.extend(0.0).extend(1.0)), to_source))
}
