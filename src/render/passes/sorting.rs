//! Puts the triangles of a blended mesh in order, so that its near side shows over its far side.

use super::planner::Planner;
use crate::draw::{AlphaMode, MeshDraw, Topology};
use crate::render::pose::extent;

pub(super) fn needs_sorting(draw: &MeshDraw) -> bool {
    let is_flat = || draw.mesh.bounds().is_none_or(|bounds| bounds.size().min_element() == 0.0);
    draw.material.alpha_mode == AlphaMode::Blend
        && draw.mesh.data().topology == Topology::Triangles
        && !(draw.mesh.0.convex && (!draw.material.double_sided || is_flat()))
}

impl Planner<'_> {
    /// Sorts a mesh's triangles by the depth of their centres, if they can overlap.
    pub fn sort(&mut self, draw: &mut MeshDraw) {
        if !needs_sorting(draw) {
            return;
        }
        let (posed, keys) = (&mut self.scratch.posed, &mut self.scratch.keys);
        posed.clear();
        posed.add(draw, self.list, false);
        let Some(last) = posed.positions.len().checked_sub(1) else { return };
        let towards_camera = self.target.camera.view.matrix3.row(2);
        let height =
            |index: u32| towards_camera.dot(posed.positions[last.min(index as usize)].into());
        let triangles = extent(draw).0.as_chunks::<3>().0.iter();
        keys.clear();
        keys.extend(triangles.map(|corners| corners.map(height).iter().sum()).zip(0..));
        keys.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        let sorted = &mut self.passes.triangles;
        draw.sorted = sorted.len() as u32..(sorted.len() + keys.len()) as u32;
        sorted.extend(keys.iter().map(|&(_, triangle)| triangle));
    }
}
