//! Skeletons, bounds and the camera's frustum, drawn over the picture.

use std::collections::HashSet;

use glam::{Affine2, Affine3A, Mat4, Vec2, Vec4, Vec4Swizzles};

use super::action::Switch;
use super::hud::{Sheet, theme};
use super::viewing::Viewing;
use crate::draw::{FillRule, Path};
use crate::engine::Engine;
use crate::graphics::Model;
use crate::math::{Aabb, Color, Rect};
use crate::scene::{Canvas, GraphicObject, NodeId, Place, Scene};

/// The edges of a box, as indices into [`Aabb::corners`].
const EDGES: [[usize; 2]; 12] = [
    [0, 1],
    [2, 3],
    [4, 5],
    [6, 7],
    [0, 2],
    [1, 3],
    [4, 6],
    [5, 7],
    [0, 4],
    [1, 5],
    [2, 6],
    [3, 7],
];
const SHADOW: Color = theme::SURROUND.with_alpha(0.55);
const FRUSTUM: Color = Color::hex(0xff7ac6);

/// Copies of a few paths, placed in points from the picture's centre with y up.
#[derive(Clone)]
struct Marks {
    half: Vec2,
    line: Path,
    bone: Path,
    dot: Path,
    placed: Vec<(Path, Affine2, Color)>,
}

impl GraphicObject for Marks {
    fn draw(&self, canvas: &mut Canvas) {
        for (path, place, color) in &self.placed {
            let [x, y, origin] = place.to_cols_array_2d().map(|[x, y]| [x, y, 0.0].into());
            let place = Affine3A::from_cols(x, y, glam::Vec3A::Z, origin);
            canvas.transformed(place, |canvas| {
                canvas.fill(path, &(*color).into(), FillRule::NonZero)
            });
        }
    }
}

impl Marks {
    fn new(size: Vec2) -> Self {
        Self {
            half: size / 2.0,
            line: Path::rectangle(Rect::new([0.0, -0.5], [1.0, 0.5])),
            bone: Path::polygon([[0.0, 0.0], [0.2, -0.5], [1.0, 0.0], [0.2, 0.5]]),
            dot: Path::circle(1.0),
            placed: Vec::new(),
        }
    }

    /// Where the part of a line in clip space that is in front of the camera lies in the picture.
    fn project(&self, [a, b]: [Vec4; 2]) -> Option<[Vec2; 2]> {
        let (mut from, mut to) = (0.0f32, 1.0f32);
        // Its sides lie a little outside the picture, and meet at the eye.
        for side in [Vec2::X, Vec2::NEG_X, Vec2::Y, Vec2::NEG_Y] {
            let [first, second] = [a, b].map(|end| 1.5 * end.w - end.xy().dot(side));
            match (first < 0.0, second < 0.0) {
                (true, true) => return None,
                (true, false) => from = from.max(first / (first - second)),
                (false, true) => to = to.min(first / (first - second)),
                (false, false) => {}
            }
        }
        let ends = [from, to].map(|share| a.lerp(b, share)).map(|end| end.xy() / end.w * self.half);
        (from <= to && ends.iter().all(|end| end.is_finite())).then_some(ends)
    }

    fn stretch(&mut self, path: Path, [from, to]: [Vec2; 2], width: f32, color: Color) {
        let across = (to - from).perp().normalize_or_zero() * width;
        self.placed.push((path, Affine2::from_cols(to - from, across, from), color));
    }

    fn edges(&mut self, corners: [Vec4; 8], color: Color) {
        let lines: Vec<_> =
            EDGES.iter().filter_map(|edge| self.project(edge.map(|end| corners[end]))).collect();
        for (width, color) in [(2.5, SHADOW.with_alpha(0.25 * color.a)), (1.25, color)] {
            lines.iter().for_each(|&ends| self.stretch(self.line.clone(), ends, width, color));
        }
    }

    /// `place` gives a joint in clip space.
    fn skeleton(&mut self, model: &Model, place: impl Fn(usize) -> Option<Vec4>) {
        let seen = |from, to| self.project([place(from)?, place(to)?]);
        let bones: Vec<_> =
            model.bones().filter_map(|(parent, joint)| seen(parent?, joint)).collect();
        let joints: Vec<_> = model.bones().filter_map(|(_, joint)| seen(joint, joint)).collect();
        let longest = bones.iter().map(|[from, to]| from.distance(*to)).fold(0.0, f32::max);
        let radius = if bones.is_empty() { 3.0 } else { (longest * 0.06).clamp(0.75, 3.0) };
        for (rim, bone, joint) in [(1.0, SHADOW, SHADOW), (0.0, theme::COOL, theme::INK)] {
            for &[from, to] in &bones {
                let width = (from.distance(to) * 0.15).clamp(radius, 3.0 * radius);
                self.stretch(self.bone.clone(), [from, to], width + 3.0 * rim, bone);
            }
            for &[center, _] in &joints {
                let place =
                    Affine2::from_scale_angle_translation(Vec2::splat(radius + rim), 0.0, center);
                self.placed.push((self.dot.clone(), place, joint));
            }
        }
    }
}

/// The visible nodes below `top`.
fn visible_below(scene: &Scene, top: NodeId) -> impl Iterator<Item = NodeId> {
    let mut pending: Vec<_> = scene.children(top).collect();
    std::iter::from_fn(move || {
        loop {
            let node = pending.pop()?;
            if scene.is_visible(node) && scene.opacity(node) > Some(0.0) {
                pending.extend(scene.children(node));
                return Some(node);
            }
        }
    })
}

/// Puts the overlays that are switched on over the picture at `area`.
pub(super) fn draw(
    sheet: &mut Sheet,
    engine: &Engine,
    viewing: &Viewing,
    on: &HashSet<Switch>,
    area: Rect,
) {
    let [skeleton, bounds, frustum] =
        [Switch::Skeleton, Switch::Bounds, Switch::Frustum].map(|switch| on.contains(&switch));
    if !(skeleton || bounds || frustum) {
        return;
    }
    let (scene, mut marks) = (engine.scene(), Marks::new(area.size()));
    for sight in viewing.sights() {
        let to_clip = sight.to_clip();
        for node in visible_below(scene, sight.layer.into()) {
            let model = scene.downcast::<Model>(node).and_then(|model| scene.get(model));
            if let (Some(model), Some(world), true) = (model, scene.world(node), skeleton) {
                // Asking the scene leaves the code for posing out of a program that has no model.
                let to_clip = to_clip * Mat4::from(world);
                marks.skeleton(model, |joint| {
                    Some(to_clip * scene.socket_of(node, joint)?.translation.extend(1.0))
                });
            }
            let is_leaf = scene.children(node).next().is_none();
            if let Some(aabb) =
                (bounds && (is_leaf || model.is_some())).then(|| scene.bounds(node)).flatten()
            {
                marks.edges(
                    aabb.corners().map(|corner| to_clip * corner.extend(1.0)),
                    theme::ACCENT,
                );
            }
        }
    }
    if let Some((layer, [own, seen])) = viewing.frustum().filter(|_| frustum) {
        let back = seen.as_dmat4() * own.as_dmat4().inverse();
        // The far plane is usually too far away to tell much, so the part up to the subject is bold.
        let middle = scene.bounds(layer).map(|bounds| own.project_point3(bounds.center()).z);
        let middle = middle.filter(|depth| depth.abs() < 1.0).unwrap_or(1.0);
        for (near, far, opacity) in [(middle, 1.0, 0.3), (-1.0, middle, 1.0)] {
            // A hair inside, so that from the camera itself it shows as a frame.
            let corners = Aabb::new([-0.995, -0.995, near], [0.995, 0.995, far]).corners();
            let corners = corners.map(|corner| (back * corner.as_dvec3().extend(1.0)).as_vec4());
            marks.edges(corners, FRUSTUM.with_alpha(opacity));
        }
    }
    sheet.put(marks.clipped(Path::rectangle(Rect::centered(area.size()))), area.center());
}

#[cfg(test)]
mod tests {
    use glam::vec2;

    use super::*;

    #[test]
    fn a_line_is_cut_where_it_leaves_the_view() {
        let marks = Marks::new(vec2(200.0, 100.0));
        let (ahead, behind) = (Vec4::new(0.5, 0.0, 0.0, 1.0), Vec4::new(0.5, 0.0, 0.0, -1.0));
        let [from, to] = marks.project([ahead, behind]).unwrap();
        assert!(from == vec2(50.0, 0.0) && to.abs_diff_eq(vec2(150.0, 0.0), 1e-3));
        assert_eq!(marks.project([behind, behind]), None);
    }
}
