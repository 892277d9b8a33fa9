//! The poses that the automatic camera takes in.

use glam::Vec3;

use crate::graphics::Model;
use crate::math::Aabb;
use crate::time::{FrameRate, Time};

/// About how many vertices are worth posing to place a camera.
const BUDGET: u64 = 4_000_000;

/// A model at some moments of its clips.
pub(super) struct Poses {
    model: Model,
    /// Each a clip and a time in it. With none, the model is taken as it is.
    moments: Vec<(usize, Time)>,
}

impl Poses {
    pub fn at(model: &Model, clip: Option<usize>, time: Time) -> Self {
        Self { model: model.clone(), moments: Vec::from_iter(clip.map(|clip| (clip, time))) }
    }

    /// Moments spread over each of `clips`, up to `cap`. They depend on nothing else, so that runs
    /// at other rates or over other frames share a camera.
    pub fn over(model: &Model, clips: &[usize], cap: Time) -> Self {
        let cost = (model.posed_vertices().count() + 8 * model.nodes().len()) * clips.len();
        let affordable = (BUDGET / cost.max(1) as u64).clamp(12, 600);
        let spread = |&index: &usize| {
            let clip = &model.clips()[index];
            let duration = clip.duration().min(cap);
            let frames = FrameRate::default().frames_in(duration).clamp(12, affordable);
            let last = if clip.is_still() { 0 } else { frames };
            (0..=last).map(move |step| (index, duration.scaled(step as f64 / frames as f64)))
        };
        Self { model: model.clone(), moments: clips.iter().flat_map(spread).collect() }
    }

    pub fn visit(&mut self, visit: &mut dyn FnMut(Vec3)) {
        for step in 0..self.moments.len().max(1) {
            if let Some(&(clip, time)) = self.moments.get(step) {
                // Neither the clip nor the time can be wrong.
                _ = self.model.set_clip(clip, time);
            }
            self.model.posed_vertices().filter(|point| !point.is_nan()).for_each(&mut *visit);
        }
    }

    pub fn bounds(&mut self) -> Option<Aabb> {
        let mut bounds: Option<Aabb> = None;
        self.visit(&mut |point| {
            let point = Aabb { min: point, max: point };
            bounds = Some(bounds.map_or(point, |bounds| bounds.union(point)));
        });
        bounds
    }
}

/// The point by which a game would place the model: its origin, or if that lies well away from it,
/// the middle of its underside.
pub(super) fn anchor(model: &Model) -> Vec3 {
    let Some(bounds) = model.posed_bounds() else { return Vec3::ZERO };
    let distance = Vec3::ZERO.max(bounds.min).min(bounds.max).length();
    match distance <= bounds.size().max_element() {
        true => Vec3::ZERO,
        false => bounds.center().with_y(bounds.min.y),
    }
}
