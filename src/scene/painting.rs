//! Recording a subtree as one pass of a draw list.

use glam::{Affine2, Affine3A, Mat4};

use super::node::{Extras, Links, Placement, ROOT};
use super::{Canvas, NodeId, Scene};
use crate::draw::{Clip, FillRule, MaskMode, Path};
use crate::error::Warning;

/// How deep the masks of masks may go.
const MOST_MASKS: usize = 8;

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

/// What the walk through one pass keeps track of.
struct Walk {
    to_clip: Mat4,
    /// How many reasons there are to record what lies outside the picture: effects around it, which
    /// can reach in, and shadows.
    keeps_unseen: u32,
    has_culled: bool,
    /// The slots of the masks that are being drawn.
    masks: [u32; MOST_MASKS],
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
        let blurred = self.lineage(top).any(|slot| self.effects_of(slot).is_some());
        self.paint_pass(canvas, top, (lens, screen), !blurred, |canvas, walk| {
            self.paint_below(canvas, top, walk);
        });
    }

    /// If a layer or a folder has effects or a mask, opens a group for them, and says so.
    pub(crate) fn begin_layer_effects(
        &self,
        canvas: &mut Canvas,
        layer: NodeId,
        lens: Lens,
        screen: Affine2,
    ) -> bool {
        let Some(extras) = self.slot(layer).and_then(|slot| self.effects_of(slot)) else {
            return false;
        };
        canvas.begin_effects(&extras.effects, None);
        if let Some((mask, mode)) = self.mask_of(extras) {
            canvas.begin_mask(mode);
            self.paint_pass(canvas, mask, (lens, screen), false, |canvas, walk| {
                self.paint_mask(canvas, mask, walk)
            });
            canvas.end_group();
        }
        true
    }

    /// Records what `draw` draws as the pass of the node in `slot`.
    fn paint_pass(
        &self,
        canvas: &mut Canvas,
        slot: u32,
        (lens, screen): (Lens, Affine2),
        may_cull: bool,
        draw: impl Fn(&mut Canvas, &mut Walk),
    ) {
        (canvas.view, canvas.projection, canvas.screen) = (lens.view, lens.projection, screen);
        let to_clip = lens.projection * Mat4::from(lens.view);
        let mut walk = Walk {
            to_clip,
            keeps_unseen: u32::from(!may_cull),
            has_culled: false,
            masks: [ROOT; MOST_MASKS],
        };
        let mut start = canvas.open_pass(lens.hosted);
        draw(canvas, &mut walk);
        // Only now is it known whether what lies outside the picture can cast a shadow into it.
        if walk.has_culled && canvas.list.has_shadows() {
            canvas.list.discard_pass(start);
            (start, walk.keeps_unseen) = (canvas.open_pass(lens.hosted), 1);
            draw(canvas, &mut walk);
        }
        canvas.close_pass(start);
        if canvas.list.commands.len() > start {
            canvas.list.layers.push(slot);
        }
    }

    /// Draws the descendants of `top`.
    fn paint_below(&self, canvas: &mut Canvas, top: u32, walk: &mut Walk) {
        // The world transforms of the nearest ancestors, each with its slot, by depth.
        let mut ancestors = [(ROOT, Affine3A::IDENTITY); 16];
        let (mut slot, mut depth) = (self.links[top].first_child, 0);
        while slot != ROOT {
            let (Links { parent, first_child, next, .. }, placement) =
                (self.links[slot], &self.placements[slot]);
            let known = &mut ancestors[depth % 16];
            if known.0 != parent {
                *known = (parent, self.world_of(parent));
            }
            let has_children = first_child != ROOT;
            let is_drawn = placement.visible && {
                let own = &self.appearances[slot];
                let is_plain = own.opacity >= 1.0 && !placement.is(Placement::EAGER);
                match is_plain && self.extras[slot].is_none() {
                    true => {
                        canvas.transform = own.under(&known.1, placement.position);
                        self.paint_object(canvas, slot, 1.0, walk);
                        true
                    }
                    false => self.paint_node(canvas, slot, &known.1, walk),
                }
            };
            if is_drawn && has_children {
                depth += 1;
                (ancestors[depth % 16], slot) = ((slot, canvas.transform), first_child);
            } else if next != ROOT {
                slot = next;
            } else {
                slot = self.leave(canvas, slot, top, &mut depth, walk);
            }
        }
    }

    #[inline(always)]
    fn paint_object(&self, canvas: &mut Canvas, slot: u32, opacity: f32, walk: &mut Walk) {
        let Some(object) = self.objects[slot].get() else { return };
        let view = Some(&walk.to_clip).filter(|_| walk.keeps_unseen == 0);
        walk.has_culled |= !object.draw_if_seen(canvas, opacity, view);
        if canvas.bad_value.is_some() {
            self.report_bad_value(canvas, slot);
        }
    }

    /// Draws any node, and says whether its children are next. If they are and it needs groups,
    /// those stay open.
    fn paint_node(
        &self,
        canvas: &mut Canvas,
        slot: u32,
        parent: &Affine3A,
        walk: &mut Walk,
    ) -> bool {
        let opacity = self.appearances[slot].opacity;
        if opacity <= 0.0 {
            return false;
        }
        let has_children = self.links[slot].first_child != ROOT;
        let world = self.stored_world(slot).unwrap_or_else(|| self.compose(parent, slot, |_| None));
        canvas.transform = world;
        let extras = self.extras_of(slot);
        let clip = extras.and_then(|own| own.clip.clone());
        let clip = clip.map(|(path, rule)| Clip::Path { path, rule, transform: world });
        let effects = extras.filter(|own| own.has_effects());
        let grouped = clip.is_some() || ((has_children || effects.is_some()) && opacity < 1.0);
        if grouped {
            canvas.begin_group(opacity, clip);
        }
        if let Some(extras) = effects {
            self.begin_node_effects(canvas, extras, walk);
            canvas.transform = world;
        }
        self.paint_object(canvas, slot, if grouped { 1.0 } else { opacity }, walk);
        if !has_children && (grouped || effects.is_some()) {
            self.end_groups(canvas, slot, walk);
        }
        has_children
    }

    #[cold]
    fn begin_node_effects(&self, canvas: &mut Canvas, extras: &Extras, walk: &mut Walk) {
        canvas.begin_effects(&extras.effects, Some(canvas.unit()));
        walk.keeps_unseen += 1;
        if let Some((mask, mode)) = self.mask_of(extras) {
            canvas.begin_mask(mode);
            self.paint_mask(canvas, mask, walk);
            canvas.end_group();
        }
    }

    /// Draws a node and its descendants, whether or not it is hidden.
    fn paint_mask(&self, canvas: &mut Canvas, mask: u32, walk: &mut Walk) {
        let free = walk.masks.iter().position(|&open| open == ROOT);
        let Some(place) = free.filter(|_| !walk.masks.contains(&mask)) else {
            let name = self.describe(mask);
            let problem = format!(
                "the mask {name} is masked by itself, or lies over {MOST_MASKS} masks deep"
            );
            return canvas.warn(Warning::new(problem));
        };
        walk.masks[place] = mask;
        let parent = self.links[mask].parent;
        let parent = if parent == ROOT { Affine3A::IDENTITY } else { self.world_of(parent) };
        if self.paint_node(canvas, mask, &parent, walk) {
            self.paint_below(canvas, mask, walk);
            self.end_groups(canvas, mask, walk);
        }
        walk.masks[place] = ROOT;
    }

    #[cold]
    fn report_bad_value(&self, canvas: &mut Canvas, slot: u32) {
        if let Some((error, node)) = canvas.bad_value.take().zip(self.node_in(slot)) {
            canvas.warn(crate::error::Warning::new(format!(
                "{error}, in {}",
                self.describe_object(node)
            )));
        }
    }

    fn clip_of(&self, slot: u32) -> Option<&(Path, FillRule)> {
        self.extras_of(slot)?.clip.as_ref()
    }

    /// A node's settings, if it has effects or a mask.
    fn effects_of(&self, slot: u32) -> Option<&Extras> {
        self.extras_of(slot).filter(|extras| extras.has_effects())
    }

    fn mask_of(&self, extras: &Extras) -> Option<(u32, MaskMode)> {
        extras.mask.and_then(|(mask, mode)| Some((self.slot(mask)?, mode)))
    }

    /// Closes the groups that a node left open.
    fn end_groups(&self, canvas: &mut Canvas, slot: u32, walk: &mut Walk) {
        if self.effects_of(slot).is_some() {
            canvas.end_group();
            walk.keeps_unseen -= 1;
        }
        if self.appearances[slot].opacity < 1.0 || self.clip_of(slot).is_some() {
            canvas.end_group();
        }
    }

    /// The node to draw after the subtree of `slot`, closing the groups of ancestors that end here.
    fn leave(
        &self,
        canvas: &mut Canvas,
        mut slot: u32,
        top: u32,
        depth: &mut usize,
        walk: &mut Walk,
    ) -> u32 {
        while self.links[slot].next == ROOT {
            slot = self.links[slot].parent;
            if slot == top {
                return ROOT;
            }
            *depth -= 1;
            self.end_groups(canvas, slot, walk);
        }
        self.links[slot].next
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec3;

    use super::super::testing::Probe;
    use super::super::{GraphicObject, Place};
    use super::*;
    use crate::draw::{Command, DrawList};
    use crate::math::Aabb;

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
    fn rough_bounds_in_view_spare_the_exact_ones_and_never_cull() {
        /// A probe whose rough bounds lie this far along x from it.
        #[derive(Clone)]
        struct Rough(f32);

        impl GraphicObject for Rough {
            fn draw(&self, canvas: &mut Canvas) {
                Probe::default().draw(canvas);
            }

            fn bounds(&self) -> Option<Aabb> {
                Probe::default().bounds()
            }

            fn rough_bounds(&self) -> Option<Aabb> {
                Aabb::of_points([Vec3::X * self.0])
            }
        }

        let drawn =
            |x, rough| painted(|scene, top| _ = scene.add_to(top, Rough(rough).at(x, 0.0, 0.0)));
        assert_eq!([drawn(9.0, -9.0), drawn(0.0, 9.0), drawn(9.0, 0.0)], ["<1>", "<1>", ""]);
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
