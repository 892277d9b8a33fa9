//! Recording a subtree as one pass of a draw list.

use glam::{Affine2, Affine3A, Mat4};

use super::node::ROOT;
use super::{Canvas, NodeId, Scene};
use crate::draw::{Clip, FillRule, Path};

/// The view and projection through which a layer is seen.
#[derive(Clone, Copy)]
pub(crate) struct Lens {
    pub view: Affine3A,
    pub projection: Mat4,
    /// It belongs to a host program, which shares its depth buffer.
    pub hosted: bool,
}

impl Lens {
    /// What stands in for a camera and a frustum that have been removed.
    pub const PLAIN: Self =
        Self { view: Affine3A::IDENTITY, projection: Mat4::IDENTITY, hosted: false };
}

impl Scene {
    /// Draws a camera and a frustum, for what they set and nothing else.
    pub(crate) fn focus(&self, canvas: &mut Canvas, pair: [NodeId; 2], fallback: Lens) -> Lens {
        let kept = (canvas.list.commands.len(), canvas.list.lights.len());
        (canvas.view, canvas.projection) = (fallback.view, fallback.projection);
        canvas.focusing = true;
        for slot in pair.into_iter().filter_map(|node| self.slot(node)) {
            canvas.transform = self.world_of(slot);
            self.objects[slot].get().inspect(|object| object.draw(canvas));
        }
        canvas.focusing = false;
        canvas.list.commands.truncate(kept.0);
        canvas.list.lights.truncate(kept.1);
        Lens { view: canvas.view, projection: canvas.projection, hosted: false }
    }

    /// Records the descendants of `top` as one pass. The scene must be settled.
    pub(crate) fn paint(&self, canvas: &mut Canvas, top: NodeId, lens: Lens, screen: Affine2) {
        let Some(top) = self.slot(top) else { return };
        (canvas.view, canvas.projection, canvas.screen) = (lens.view, lens.projection, screen);
        let to_clip = lens.projection * Mat4::from(lens.view);
        let start = canvas.open_pass(lens.hosted);
        // The world transforms of the nearest ancestors, each with its slot, by depth.
        let mut ancestors = [(ROOT, Affine3A::IDENTITY); 16];
        let (mut slot, mut depth) = (self.links[top].first_child, 0);
        while slot != ROOT {
            let (parent, known) = (self.links[slot].parent, &mut ancestors[depth % 16]);
            if known.0 != parent {
                *known = (parent, self.world_of(parent));
            }
            if self.paint_node(canvas, slot, &known.1, &to_clip) {
                depth += 1;
                ancestors[depth % 16] = (slot, canvas.transform);
                slot = self.links[slot].first_child;
            } else {
                slot = self.leave(canvas, slot, top, &mut depth);
            }
        }
        canvas.close_pass(start);
        if canvas.list.commands.len() > start {
            canvas.list.layers.push(top);
        }
    }

    /// Draws one node, and says whether its children are next. If they are and it needs a group,
    /// that stays open.
    fn paint_node(
        &self,
        canvas: &mut Canvas,
        slot: u32,
        parent: &Affine3A,
        to_clip: &Mat4,
    ) -> bool {
        let opacity = self.appearances[slot].opacity;
        if !self.placements[slot].visible || opacity <= 0.0 {
            return false;
        }
        let has_children = self.links[slot].first_child != ROOT;
        canvas.transform =
            self.stored_world(slot).unwrap_or_else(|| self.compose(parent, slot, |_| None));
        let clip = self.clip_of(slot).map(|(path, rule)| Clip::Path {
            path: path.clone(),
            rule: *rule,
            transform: canvas.transform,
        });
        let grouped = clip.is_some() || (has_children && opacity < 1.0);
        if grouped {
            canvas.begin_group(opacity, clip);
        }
        let culled = |bounds: crate::math::Aabb| bounds.is_outside(&(*to_clip * canvas.transform));
        if let Some(object) = self.objects[slot].get().filter(|o| !o.bounds().is_some_and(culled)) {
            let opacity = if grouped { 1.0 } else { opacity };
            canvas.faded(opacity, |canvas| object.draw(canvas));
        }
        if grouped && !has_children {
            canvas.end_group();
        }
        has_children
    }

    fn clip_of(&self, slot: u32) -> Option<&(Path, FillRule)> {
        self.extras_of(slot)?.clip.as_ref()
    }

    /// The node to draw after the subtree of `slot`, closing the groups of ancestors that end here.
    fn leave(&self, canvas: &mut Canvas, mut slot: u32, top: u32, depth: &mut usize) -> u32 {
        while self.links[slot].next == ROOT {
            slot = self.links[slot].parent;
            if slot == top {
                return ROOT;
            }
            *depth -= 1;
            if self.appearances[slot].opacity < 1.0 || self.clip_of(slot).is_some() {
                canvas.end_group();
            }
        }
        self.links[slot].next
    }
}

#[cfg(test)]
mod tests {
    use super::super::Place;
    use super::super::testing::Probe;
    use super::*;
    use crate::draw::{Command, DrawList};

    fn painted(build: impl FnOnce(&mut Scene, NodeId)) -> String {
        let mut scene = Scene::new();
        let top = scene.add(Probe::default()).id();
        build(&mut scene, top);
        scene.settle();
        let mut list = DrawList::new(8, 8);
        scene.paint(&mut Canvas::new(&mut list), top, Lens::PLAIN, Affine2::IDENTITY);
        let show = |command: &Command| match command {
            Command::Path(draw) => format!("<{}>", draw.opacity),
            Command::BeginGroup(group) => format!("{}(", group.opacity),
            Command::EndGroup => ")".into(),
            _ => String::new(),
        };
        list.commands.iter().map(show).collect()
    }

    #[test]
    fn what_is_hidden_or_out_of_sight_is_not_recorded() {
        let commands = painted(|scene, top| {
            scene.add_to(top, Probe::default().at(1.5, 0.0, 0.0));
            scene.add_to(top, Probe::default().at(2.5, 0.0, 0.0));
            let hidden = scene.add_to(top, Probe::default().hidden());
            scene.add_to(hidden, Probe::default());
        });
        assert_eq!(commands, "<1>");
    }

    #[test]
    fn a_faded_subtree_is_a_group_and_a_faded_shape_is_not() {
        let commands = painted(|scene, top| {
            let group = scene.add_to(top, Probe::default().faded(0.5));
            scene.add_to(group, Probe::default().faded(0.25));
            scene.add_to(top, Probe::default());
        });
        assert_eq!(commands, "0.5(<1><0.25>)<1>");
    }
}
