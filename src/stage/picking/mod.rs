//! From a pixel to what is seen there.
//!
//! Each object is drawn on a list of its own, and the ray meets what it drew. So a user's own
//! object is picked exactly as a built-in one is, with nothing to implement.

mod ray;
mod surfaces;

use glam::{Mat4, UVec2, Vec2, Vec3};

pub use ray::Ray;

use super::{Stage, View};
use crate::draw::{Clip, Command, DrawList};
use crate::graphics::Model;
use crate::scene::{Canvas, NodeId, Scene};

/// What a ray met first.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// The node whose object was hit.
    pub node: NodeId,
    /// On a [`Model`], the index of the joint that moves the spot most, or of the node that carries
    /// a mesh with no skin.
    pub joint: Option<usize>,
    /// The spot, in the world.
    pub point: Vec3,
    /// The way that the surface faces there, on the side that was hit.
    pub normal: Vec3,
    /// From the ray's origin.
    pub distance: f32,
}

/// From pixels to device coordinates.
fn device(pixel: Vec2, size: [u32; 2]) -> Vec2 {
    (pixel / UVec2::from(size).as_vec2() * 2.0 - 1.0) * Vec2::new(1.0, -1.0)
}

impl Stage {
    /// The ray from the stage's camera through `pixel`, which counts from the top left corner of a
    /// picture of `size`. It starts on the near plane.
    pub fn ray(&self, pixel: impl Into<Vec2>, size: [u32; 2], view: &View) -> Ray {
        let lens = self.main_lens(&mut Canvas::new(&mut DrawList::new(size[0], size[1])), view);
        let point = view.reframe.inverse().transform_point2(device(pixel.into(), size));
        Ray::through(point, lens.projection, lens.view).0
    }

    /// What is seen at `pixel`, which counts from the top left corner of a picture of `size`.
    ///
    /// Layers are tried from the front, each through its own camera; see [`Scene::cast`]. It costs
    /// about as much as recording the frame twice.
    pub fn pick(&mut self, pixel: impl Into<Vec2>, size: [u32; 2], view: &View) -> Option<Hit> {
        let mut list = DrawList::new(size[0], size[1]);
        self.draw(&mut list, view);
        self.pick_in(&list, pixel.into())
    }

    /// As `pick`, for a frame that has been recorded.
    pub(crate) fn pick_in(&self, list: &DrawList, pixel: Vec2) -> Option<Hit> {
        let point = device(pixel, list.size());
        let (mut groups, mut slots, mut passes) = (Vec::new(), list.layers.iter(), Vec::new());
        for command in &list.commands {
            match command {
                Command::BeginGroup(group) => groups.push(match &group.clip {
                    Some(Clip::Screen(corners)) => surfaces::quad_contains(corners, point),
                    _ => true,
                }),
                Command::EndGroup => _ = groups.pop(),
                Command::Pass(pass) => {
                    passes
                        .extend(slots.next().filter(|_| !groups.contains(&false)).zip(Some(pass)));
                }
                _ => {}
            }
        }
        let layers = self.layers();
        passes.into_iter().rev().find_map(|(&slot, pass)| {
            let layer =
                layers.iter().map(|one| NodeId::from(one.0)).find(|id| id.slot() == slot)?;
            let (ray, range) = Ray::through(point, pass.projection, pass.view);
            self.cast(ray, layer).filter(|hit| hit.distance <= range)
        })
    }
}

impl Scene {
    /// The nearest thing that `ray` meets, among `within` and its descendants. Of flat things in one
    /// plane, that is the one drawn last.
    ///
    /// It meets the triangles of meshes as they are posed, the insides of paths, and the pixels of
    /// images that are at least half opaque. It passes through what is hidden or clipped away, and
    /// through the back of a one-sided mesh.
    pub fn cast(&self, ray: Ray, within: impl Into<NodeId>) -> Option<Hit> {
        let [width, height] = self.size();
        let (mut list, mut open) = (DrawList::new(width, height), vec![within.into()]);
        let mut nearest = None::<Hit>;
        while let Some(node) = open.pop() {
            let shows = self.is_visible(node) && self.opacity(node).is_some_and(|own| own > 0.0);
            let Some(world) = self.world(node).filter(|_| shows) else { continue };
            let is_clipped = self.clip_path(node).is_some_and(|(path, rule)| {
                surfaces::meet_plane(ray, &world).is_none_or(|(_, at)| !path.contains(at, *rule))
            });
            if is_clipped {
                continue;
            }
            let first = open.len();
            open.extend(self.children(node));
            open[first..].reverse();
            if self.own_bounds(node).is_some_and(|bounds| ray.misses(bounds.transformed(&world))) {
                continue;
            }
            list.clear();
            self.draw_object(node, &mut list);
            let Some(spot) = surfaces::nearest(ray, &list) else { continue };
            if nearest.is_none_or(|hit| spot.covers(hit.distance)) {
                let model = self.downcast::<Model>(node).and_then(|model| self.get(model));
                let joint = model
                    .zip(spot.mesh)
                    .and_then(|(model, (nth, joint))| model.joint_of(nth, joint));
                let (normal, distance) = (spot.normal, spot.distance);
                nearest = Some(Hit { node, joint, point: ray.at(distance), normal, distance });
            }
        }
        nearest
    }
}

impl Ray {
    /// The ray through a point in device coordinates, and how far along it the far plane lies.
    fn through(point: Vec2, projection: Mat4, view: glam::Affine3A) -> (Self, f32) {
        let to_world = (projection.as_dmat4() * Mat4::from(view).as_dmat4()).inverse();
        let [near, middle, far] =
            [-1.0, 0.0, 1.0].map(|depth| to_world.project_point3(point.as_dvec2().extend(depth)));
        // A far plane at infinity may come out behind the camera.
        let range =
            Some((far - near).dot((middle - near).normalize())).filter(|range| *range > 0.0);
        (
            Self::new(near.as_vec3(), (middle - near).as_vec3()),
            range.map_or(f32::INFINITY, |at| at as f32),
        )
    }
}
