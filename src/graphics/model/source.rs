//! What a track plays: one clip, or a blend space of several.

use std::sync::Arc;

use glam::Vec2;

/// A clip, and the value of the parameter at which a blend shows it alone.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Stop {
    pub clip: u32,
    pub at: Vec2,
    /// How far it turns the joint that root motion follows.
    pub turn: f32,
    /// Whether it loops at its own pace, out of phase with the rest of its blend.
    pub unsynced: bool,
}

impl Stop {
    pub fn new(clip: usize) -> Self {
        Self { clip: clip as u32, at: Vec2::ZERO, turn: 0.0, unsynced: false }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Source {
    Clip(Stop),
    /// At least one, in rising order of x.
    Line(Arc<[Stop]>),
    /// At least one, and no two at one place.
    Plane(Arc<[Stop]>),
}

impl Source {
    pub fn stops(&self) -> &[Stop] {
        match self {
            Self::Clip(stop) => std::slice::from_ref(stop),
            Self::Line(stops) | Self::Plane(stops) => stops,
        }
    }

    /// Visits the stops that count at `parameter`, in order, with shares that add up to 1.
    #[inline]
    pub(super) fn shares(&self, parameter: Vec2, mut visit: impl FnMut(&Stop, f32)) {
        let mut visit = |stop, share| {
            if share > 0.0 {
                visit(stop, share);
            }
        };
        match self {
            Self::Clip(stop) => visit(stop, 1.0),
            Self::Line(stops) => {
                let (low, high, share) = neighbours(stops, parameter.x);
                visit(low, 1.0 - share);
                visit(high, share);
            }
            Self::Plane(stops) => {
                let influences = stops.iter().map(|stop| (stop, influence(stop, stops, parameter)));
                let total: f64 = influences.clone().map(|(_, influence)| influence).sum();
                influences.for_each(|(stop, influence)| visit(stop, (influence / total) as f32));
            }
        }
    }
}

/// The stops of a line on either side of `x`, and the share of the second.
pub(super) fn neighbours(stops: &[Stop], x: f32) -> (&Stop, &Stop, f32) {
    let above = stops.partition_point(|stop| stop.at.x <= x);
    let (low, high) = (&stops[above.saturating_sub(1)], &stops[above.min(stops.len() - 1)]);
    let share = if high.at.x > low.at.x { (x - low.at.x) / (high.at.x - low.at.x) } else { 0.0 };
    (low, high, share)
}

/// Gradient band interpolation: a stop's influence falls evenly to nothing on the way to each
/// other stop, and the least of these counts. The nearest stop always has at least a half.
fn influence(stop: &Stop, all: &[Stop], parameter: Vec2) -> f64 {
    let own = stop.at.as_dvec2();
    let ways = all.iter().filter(|other| other.at != stop.at).map(|one| one.at.as_dvec2() - own);
    let bands = ways.map(|way| 1.0 - (parameter.as_dvec2() - own).dot(way) / way.length_squared());
    bands.fold(1.0, f64::min).max(0.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A centre, and then right, ahead, left and back.
    fn cross() -> Source {
        let places = [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y];
        Source::Plane((0..).zip(places).map(|(clip, at)| Stop { at, ..Stop::new(clip) }).collect())
    }

    fn shares(x: f32, y: f32) -> [f32; 5] {
        let mut shares = [0.0; 5];
        cross().shares(Vec2::new(x, y), |stop, share| shares[stop.clip as usize] = share);
        shares
    }

    #[test]
    fn a_plane_shows_a_clip_alone_at_its_place_and_beyond() {
        assert_eq!(shares(0.0, 1.0), [0.0, 0.0, 1.0, 0.0, 0.0]);
        assert_eq!(shares(-1e30, 0.0), [0.0, 0.0, 0.0, 1.0, 0.0]);
        assert_eq!(shares(0.25, 0.0), [0.75, 0.25, 0.0, 0.0, 0.0]);
        assert_eq!(shares(1.0, -1.0), [0.0, 0.5, 0.0, 0.0, 0.5]);
    }

    #[test]
    fn shares_change_gradually_and_add_up_to_one() {
        let on_spiral = |step: i32| {
            let point = Vec2::from_angle(step as f32 * 0.01) * step as f32 * 0.001;
            shares(point.x, point.y)
        };
        for step in 0..2000 {
            let (here, next) = (on_spiral(step), on_spiral(step + 1));
            assert!((here.iter().sum::<f32>() - 1.0).abs() < 1e-6);
            assert!(here.iter().zip(next).all(|(here, next)| (here - next).abs() < 0.03));
        }
    }
}
