//! Previews of sprites and drawings, in which a unit is a pixel of the picture.

use glam::{UVec2, Vec2};

use super::settings::{Fit, Preview, Shot, View};
use crate::draw::{Filter, Image};
use crate::error::{Error, Result, Warning};
use crate::graphics::{Cels, Frustum, Sprite};
use crate::scene::Place;
use crate::time::Time;

impl Preview {
    pub(super) fn of_sprite(&self, sprite: &Sprite, clips: &[usize]) -> Result<Shot> {
        let cels = self.cels(sprite, clips)?;
        let durations: Vec<_> = cels.iter().map(|&cel| sprite.cel_duration(cel)).collect();
        let canvas = UVec2::from(sprite.size());
        let (corner, own) = match self.fit {
            Fit::Moment(time) => {
                sprite.cel_image(cels[self.step_at(time, &durations)]).as_ref().and_then(ink)
            }
            _ => None,
        }
        .unwrap_or((UVec2::ZERO, canvas));
        let size = self.size.map_or(own, UVec2::from);
        let mut shot = self.flat_shot(size)?;
        (shot.clip, shot.cels) = (clips.first().copied(), durations);
        shot.is_still = cels.iter().all(|&cel| cel == cels[0]);

        let fit = (size.as_vec2() / own.as_vec2()).min_element();
        let (scale, filter) = match fit {
            ..1.0 => (fit, Filter::Smooth),
            2.0.. if sprite.is_crisp() => (fit.floor(), Filter::Nearest),
            _ if fit == 1.0 || sprite.is_crisp() => (fit, Filter::Nearest),
            _ => (fit, Filter::Smooth),
        };
        // Its corner goes on a pixel's corner, even where that is half a pixel off centre.
        let margin = (size.as_vec2() - own.as_vec2() * scale) / 2.0;
        let centring = ((canvas - own).as_vec2() / 2.0 - corner.as_vec2()) * scale;
        let shift = (margin + 1e-3).floor() - margin + centring;
        let placed = sprite.clone().pixel_size(scale).filter(filter).at(shift.x, -shift.y, 0.0);
        let flipbook = shot.stage.add(placed).flipbook().only(cels);
        shot.stage.play(if self.frame_a_cel { flipbook.fps(self.rate.fps()) } else { flipbook });
        Ok(shot)
    }

    /// The cels that play, in order: at least one.
    fn cels(&self, sprite: &Sprite, clips: &[usize]) -> Result<Vec<usize>> {
        let mut cels: Vec<_> = match clips {
            [] => (0..sprite.cel_count()).collect(),
            tags => tags.iter().flat_map(|&tag| sprite.tags()[tag].cels()).collect(),
        };
        let (cap, mut end) = (self.cap()?, Time::ZERO);
        let kept = cels.iter().take_while(|&&cel| {
            end += sprite.cel_duration(cel);
            end <= cap
        });
        cels.truncate(kept.count().max(1));
        Ok(cels)
    }

    /// Which of the cels that have these durations shows at `time`.
    fn step_at(&self, time: Time, durations: &[Time]) -> usize {
        let mut ends = vec![Time::ZERO];
        for (step, &duration) in durations.iter().enumerate() {
            ends.push(if self.frame_a_cel {
                self.rate.time_of(step as u64 + 1)
            } else {
                ends[step] + duration
            });
        }
        let time = self.within(time, ends[durations.len()]);
        ends[1..durations.len()].partition_point(|&end| end <= time)
    }

    #[cfg(feature = "svg")]
    pub(super) fn of_drawing(&self, drawing: &crate::graphics::Svg) -> Result<Shot> {
        let own = drawing.size();
        let size = self.size.map_or(own.round().max(Vec2::ONE).as_uvec2(), UVec2::from);
        let mut shot = self.flat_shot(size)?;
        let scale = (size.as_vec2() / own).min_element();
        shot.stage.add(drawing.clone().fit(own.max_element() * scale));
        Ok(shot)
    }

    fn flat_shot(&self, size: UVec2) -> Result<Shot> {
        let mut shot = self.empty_shot(size.into(), None);
        if let Some(node) = self.hidden.first() {
            return Err(Error::unknown_name("node", node, [""; 0]));
        }
        match &self.view {
            View::First => {}
            View::File(camera) => _ = camera.find("camera", [].into_iter())?,
            View::Auto(_) => {
                shot.warnings
                    .push(Warning::new("the camera's settings do nothing to a flat picture"));
            }
        }
        let size: Vec2 = size.as_vec2();
        let (stage, distance) = (&mut shot.stage, 2.0 * size.max_element());
        let camera = stage.camera();
        stage.reposition(camera, [0.0, 0.0, distance]);
        super::model::set_frustum(stage, Frustum::orthographic(size.y, 0.0, 2.0 * distance));
        Ok(shot)
    }
}

/// The corner and the size of the least box around what is not clear, if anything is not.
fn ink(image: &Image) -> Option<(UVec2, UVec2)> {
    let shown = image.pixels().chunks(4).zip(0..).filter(|(pixel, _)| pixel[3] > 0);
    let places = shown.map(|(_, at): (_, u32)| UVec2::new(at % image.width(), at / image.width()));
    let (min, max) = places.map(|at| (at, at)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))?;
    Some((min, max - min + 1))
}
