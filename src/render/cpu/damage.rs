//! Finds the tiles in which a frame differs from the one that its pixels already show.
//!
//! A tile's bytes depend only on the commands that touch it, their order, and the passes and groups
//! that they are in. So the new commands are paired, in order, with old ones that are equal in all
//! of that, and a tile is painted again if an unpaired command touches it or touched it before.

use std::ops::Range;
use std::sync::Arc;

use glam::Affine3A;

use super::view::Grid;
use crate::draw::{
    Clip, Command, Group, ImageDraw, LightSource, Lighting, MeshDraw, Pass, PathDraw,
};
use crate::render::passes::Drawing;

/// Pixels that remember what they show, so that drawing on them again paints only what has changed.
#[derive(Default)]
pub(crate) struct RetainedImage {
    /// Call [`forget`](Self::forget) after changing them.
    pub pixels: Vec<u8>,
    pub(super) damage: Damage,
}

impl RetainedImage {
    /// Counts every pixel as changed, in the last frame and the next.
    pub fn forget(&mut self) {
        self.damage.is_valid = false;
        self.damage.tiles.fill(true);
    }

    #[cfg(feature = "export")]
    pub fn size(&self) -> [u32; 2] {
        self.damage.size
    }

    /// The columns and rows of rectangles that hold all that the last frame changed. They start on
    /// even pixels, and may run past the picture's edges.
    #[cfg(feature = "export")]
    pub fn changes(&self) -> impl Iterator<Item = [Range<usize>; 2]> {
        use super::view::{TILE_HEIGHT, TILE_WIDTH};
        let rows = self.damage.tiles.chunks(Grid::new(self.size()).columns);
        (0..).step_by(TILE_HEIGHT).zip(rows).flat_map(|(top, tiles)| {
            let mut right = 0;
            tiles.chunk_by(bool::eq).filter_map(move |run| {
                let left = right;
                right += run.len() * TILE_WIDTH;
                run[0].then_some([left..right, top..top + TILE_HEIGHT])
            })
        })
    }
}

/// For each of a run of commands, the tiles that it touches.
#[derive(Default)]
pub(super) struct Footprints {
    tiles: Vec<u32>,
    ends: Vec<usize>,
}

impl Footprints {
    pub fn clear(&mut self) {
        self.tiles.clear();
        self.ends.clear();
    }

    pub fn push(&mut self, tiles: impl IntoIterator<Item = u32>) {
        self.tiles.extend(tiles);
        self.ends.push(self.tiles.len());
    }

    pub fn iter(&self) -> impl Iterator<Item = &[u32]> {
        (0..self.ends.len()).map(|command| self.of(command))
    }

    fn of(&self, command: usize) -> &[u32] {
        let start = command.checked_sub(1).map_or(0, |previous| self.ends[previous]);
        &self.tiles[start..self.ends[command]]
    }
}

/// The commands that begin the pass and the innermost group around a command.
type Owners = [Option<u32>; 2];

#[derive(Default)]
pub(super) struct Damage {
    /// Whether the pixels show the old commands.
    is_valid: bool,
    size: [u32; 2],
    old: Shown,
    /// For each new command, the old one that it repeats.
    pairs: Vec<Option<u32>>,
    owners: Vec<Owners>,
    footprints: Footprints,
    /// Whether each tile has to be painted.
    pub tiles: Vec<bool>,
}

/// A copy of the last drawing. It keeps meshes and images alive, so an address names only one.
#[derive(Default)]
struct Shown {
    commands: Vec<Command>,
    owners: Vec<Owners>,
    footprints: Footprints,
    lights: Vec<LightSource>,
    joints: Vec<Affine3A>,
    weights: Vec<f32>,
}

impl Damage {
    /// Pairs the commands, and marks the tiles that the unpaired old ones touched.
    pub fn begin(&mut self, drawing: &Drawing<'_>, grid: &Grid) {
        let is_valid = std::mem::take(&mut self.is_valid) && self.size == drawing.size;
        if !is_valid {
            self.old.commands.clear();
        }
        self.size = drawing.size;
        self.tiles.clear();
        self.tiles.resize(grid.columns * grid.rows, !is_valid);
        self.find_owners(drawing.commands);
        self.pairs.clear();

        // `next` is the first old command that is still free, and `aligned` the one that would
        // match if each unpaired command since had only been altered.
        let (mut next, mut aligned, count) = (0, 0_usize, self.old.commands.len());
        for index in 0..drawing.commands.len() {
            let from_end = (index + count).wrapping_sub(drawing.commands.len());
            let guesses = [aligned, next, from_end, aligned + 1, aligned.wrapping_sub(1)];
            let is_new = |at: usize| !guesses[..at].contains(&guesses[at]);
            let pair = (0..guesses.len())
                .filter(|&at| (next..count).contains(&guesses[at]) && is_new(at))
                .map(|at| guesses[at])
                .find(|&old| self.repeats(drawing, index, old));
            self.pairs.push(pair.map(|old| old as u32));
            if let Some(old) = pair {
                self.erase(next..old);
                (next, aligned) = (old + 1, old);
            }
            aligned += 1;
        }
        self.erase(next..count);
    }

    fn find_owners(&mut self, commands: &[Command]) {
        self.owners.clear();
        let [mut pass, mut group] = [None; 2];
        for (index, command) in (0..).zip(commands) {
            self.owners.push([pass.filter(|_| !matches!(command, Command::Pass(_))), group]);
            match (command, group) {
                (Command::Pass(_), _) => pass = Some(index),
                (Command::BeginGroup(_), _) => group = Some(index),
                (Command::EndGroup, Some(begin)) => [pass, group] = self.owners[begin as usize],
                _ => {}
            }
        }
    }

    fn erase(&mut self, old: Range<usize>) {
        for &tile in old.flat_map(|command| self.old.footprints.of(command)) {
            self.tiles[tile as usize] = true;
        }
    }

    /// Whether a new command has no pair.
    pub fn is_changed(&self, command: usize) -> bool {
        self.pairs[command].is_none()
    }

    /// Takes the footprint of every new command, in which only those of the changed ones are filled.
    pub fn mark<'a>(&mut self, footprints: impl Iterator<Item = &'a [u32]>) {
        self.footprints.clear();
        for (pair, tiles) in self.pairs.iter().zip(footprints) {
            tiles.iter().for_each(|&tile| self.tiles[tile as usize] = true);
            let tiles = pair.map_or(tiles, |old| self.old.footprints.of(old as usize));
            self.footprints.push(tiles.iter().copied());
        }
    }

    /// Whether a command that has not changed touches a tile that has.
    pub fn exposes(&self, command: usize) -> bool {
        !self.is_changed(command)
            && self.footprints.of(command).iter().any(|&tile| self.tiles[tile as usize])
    }

    /// Notes that the pixels now show the drawing.
    pub fn finish(&mut self, drawing: &Drawing<'_>) {
        let (old, list) = (&mut self.old, drawing.list);
        drawing.commands.clone_into(&mut old.commands);
        std::mem::swap(&mut old.owners, &mut self.owners);
        std::mem::swap(&mut old.footprints, &mut self.footprints);
        old.lights.clone_from(&list.lights);
        old.joints.clone_from(&list.joints);
        old.weights.clone_from(&list.weights);
        self.is_valid = true;
    }

    /// Whether a new command paints exactly what an old one did.
    fn repeats(&self, drawing: &Drawing<'_>, new: usize, old: usize) -> bool {
        let paired = |owner: Option<u32>| owner.map(|owner| self.pairs[owner as usize]);
        if self.owners[new].map(paired) != self.old.owners[old].map(|owner| owner.map(Some)) {
            return false;
        }
        match (&drawing.commands[new], &self.old.commands[old]) {
            (Command::Pass(a), Command::Pass(b)) => self.same_pass(drawing, a, b),
            (Command::Fill(a), Command::Fill(b)) => a == b,
            (Command::Mesh(a), Command::Mesh(b)) => {
                // Shadows are made anew for each frame.
                let pass = self.owners[new][0].map(|pass| &drawing.commands[pass as usize]);
                !matches!(pass, Some(Command::Pass(pass)) if !pass.lighting.shadow_maps.is_empty())
                    && self.same_mesh(drawing, a, b)
            }
            (Command::Path(a), Command::Path(b)) => {
                let PathDraw { path, paint, rule, transform, opacity } = a;
                same_place(transform, &b.transform)
                    && (opacity, rule, paint, path) == (&b.opacity, &b.rule, &b.paint, &b.path)
            }
            (Command::Image(a), Command::Image(b)) => {
                let ImageDraw { image, source, target, filter, tint, transform } = a;
                same_place(transform, &b.transform)
                    && (source, target, filter, tint) == (&b.source, &b.target, &b.filter, &b.tint)
                    && Arc::ptr_eq(&image.0, &b.image.0)
            }
            (Command::BeginGroup(Group { opacity, clip, kind: _ }), Command::BeginGroup(b)) => {
                *opacity == b.opacity && same_clip(clip.as_ref(), b.clip.as_ref())
            }
            (Command::EndGroup, Command::EndGroup) => true,
            // A picture from an earlier step is made anew for each frame.
            _ => false,
        }
    }

    fn same_pass(&self, drawing: &Drawing<'_>, new: &Pass, old: &Pass) -> bool {
        let Pass { view, projection, lighting, optics: _, length: _, hosted: _ } = new;
        let Lighting { lights, studio, environment, shadows: _, shadow_maps, exposure, tone_map } =
            lighting;
        let before = &old.lighting;
        let [around, was_around] = [environment, &before.environment].map(|around| {
            around.as_ref().map(|one| (Arc::as_ptr(&one.map.0), one.to_map, one.intensity))
        });
        same_place(view, &old.view)
            && same_bits(projection.to_cols_array(), old.projection.to_cols_array())
            && (studio, exposure, tone_map) == (&before.studio, &before.exposure, &before.tone_map)
            && (around, shadow_maps.is_empty()) == (was_around, before.shadow_maps.is_empty())
            && drawing.list.lights[lights.clone()] == self.old.lights[before.lights.clone()]
    }

    fn same_mesh(&self, drawing: &Drawing<'_>, new: &MeshDraw, old: &MeshDraw) -> bool {
        // The order of its triangles follows from the rest.
        let MeshDraw {
            mesh,
            material,
            transform,
            joints,
            weights,
            part,
            role,
            sorted: _,
            backdrop,
        } = new;
        let pose = drawing.list.joints[joints.clone()].iter();
        Arc::ptr_eq(&mesh.0, &old.mesh.0)
            && same_place(transform, &old.transform)
            && (backdrop.is_empty() && old.backdrop.is_empty())
            && (joints.len(), part, role) == (old.joints.len(), &old.part, &old.role)
            && pose.zip(&self.old.joints[old.joints.clone()]).all(|(a, b)| same_place(a, b))
            && drawing.list.weights[weights.clone()] == self.old.weights[old.weights.clone()]
            && *material == old.material
    }
}

/// Unlike `==`, this tells 0 from −0, whose sign can reach a pixel.
#[inline]
fn same_bits<const N: usize>(a: [f32; N], b: [f32; N]) -> bool {
    a.iter().zip(b).fold(0, |differences, (a, b)| differences | a.to_bits() ^ b.to_bits()) == 0
}

fn same_place(a: &Affine3A, b: &Affine3A) -> bool {
    same_bits(a.to_cols_array(), b.to_cols_array())
}

fn same_clip(a: Option<&Clip>, b: Option<&Clip>) -> bool {
    match (a, b) {
        (None, None) => true,
        (Some(Clip::Screen(a)), Some(Clip::Screen(b))) => a == b,
        (
            Some(Clip::Path { path, rule, transform }),
            Some(Clip::Path { path: old_path, rule: old_rule, transform: old_transform }),
        ) => same_place(transform, old_transform) && rule == old_rule && path == old_path,
        _ => false,
    }
}
