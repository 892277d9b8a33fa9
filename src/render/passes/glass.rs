//! What glass sees: a picture of all that was drawn before it, at several degrees of blur.

use std::ops::Range;

use glam::Vec2;

use super::area::Area;
use super::planner::Planner;
use super::{Filter, Output};
use crate::draw::{AlphaMode, Command, MeshDraw, Role};
use crate::math::portable::PortableFloat;
use crate::render::shading::{frosting, level_for};

/// Each backdrop draws the layer again. After this many, further glass shares the last.
const MOST_BACKDROPS: usize = 3;

/// The latest backdrop of a pass.
#[derive(Clone, Default)]
pub(super) struct Backdrop {
    /// Within `Passes::levels`.
    levels: Range<usize>,
    /// How many of the pending commands it shows.
    shows: usize,
    /// How many the pass has had.
    count: usize,
}

impl Planner<'_> {
    /// Gives a mesh of glass, which is to be drawn next over `area`, something to see.
    pub fn glass(&mut self, draw: &mut MeshDraw, area: Area) {
        let level = |roughness: f32, ior: f32| {
            level_for(frosting(ior, self.list.size[1]) * roughness.clamp(0.0, 1.0).squared()).ceil()
                as usize
        };
        let (needed, all) =
            (level(draw.material.roughness, draw.material.finish().ior), level(1.0, 1.5));
        let Backdrop { shows, count, .. } = self.target.backdrop;
        let misses = |(command, touched): &(Command, Area)| {
            !matches!(command, Command::BeginGroup(_) | Command::EndGroup) && touched.overlaps(area)
        };
        if count == 0
            || (count < MOST_BACKDROPS && self.scratch.pending[shows..].iter().any(misses))
        {
            // The border gives even a single pixel neighbours to be blended with.
            let behind = self.draw(self.target.visible.grown(Vec2::ONE), Output::Color);
            let linear = self.apply(Filter::Decode, &[behind]);
            // The levels that no glass is rough enough to read are never made.
            let levels = self.pyramid(linear, all + 1);
            self.target.backdrop =
                Backdrop { levels, shows: self.scratch.pending.len(), count: count + 1 };
        }
        let first = self.target.backdrop.levels.start as u32;
        draw.backdrop = first..first + needed.min(all) as u32 + 1;
        // It is blended, so that it can be transparent, yet only its front is seen, and that in
        // place of what it shows bent. A host's picture is not in the backdrop, and has to stay.
        if draw.material.alpha_mode != AlphaMode::Blend {
            let hosted = self.pass().is_some_and(|pass| pass.hosted);
            let role = if hosted { Role::SOLID_OCCLUDER } else { Role::Eraser };
            self.push(Command::Mesh(MeshDraw { role, ..draw.occluder() }), area);
        }
    }
}
