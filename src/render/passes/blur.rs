//! Blurs whose cost does not grow with their size: a picture is halved until the blur is a few
//! texels wide, and whatever reads the result enlarges it again.

use std::ops::Range;

use glam::{UVec2, Vec2};

use super::area::{Area, Raster};
use super::filter::Filter;
use super::planner::Planner;

/// A blur is worked out with a standard deviation of at most this many texels, and so at least half.
const WIDEST: f32 = 4.0;
/// A narrower blur changes no byte.
const NARROWEST: f32 = 0.25;
const MOST_HALVINGS: u32 = 16;

impl Planner<'_> {
    /// A Gaussian blur of `sigma` pixels, across and down. Nothing outside `limit` is worked out.
    pub fn blur(&mut self, source: Raster, sigma: Vec2, limit: Area) -> Raster {
        let halvings = UVec2::from([0, 1].map(|axis| {
            let fine = |halvings: &u32| sigma[axis] <= WIDEST * (1 << halvings) as f32;
            (source.halvings[axis]..MOST_HALVINGS).find(fine).unwrap_or(MOST_HALVINGS)
        }));
        let small = self.reduce(source, halvings, limit);
        // Halving is a box filter and enlarging a tent, and each takes a share of the variance.
        let ratio = source.texel() / small.texel();
        let enlarging = Vec2::select(ratio.cmplt(Vec2::ONE), Vec2::splat(1.0 / 6.0), Vec2::ZERO);
        let texels = (sigma / small.texel()).min(Vec2::splat(WIDEST));
        let variance = texels * texels - (1.0 - ratio * ratio) / 12.0 - enlarging;
        self.gaussian(small, variance.max(Vec2::ZERO).map(f32::sqrt), limit)
    }

    /// Halves a picture until it has been halved so many times in all.
    pub fn reduce(&mut self, mut source: Raster, halvings: UVec2, limit: Area) -> Raster {
        while source.halvings != halvings {
            let next = (source.halvings + 1).min(halvings);
            let area = source.area.halved(next - source.halvings).within(limit.halved(next));
            source = self.filter(Filter::Resample, &[source], area.grown(Vec2::ONE), next);
        }
        source
    }

    /// A blur of `sigma` of the source's own texels.
    pub fn gaussian(&mut self, mut source: Raster, sigma: Vec2, limit: Area) -> Raster {
        let limit = limit.halved(source.halvings).union(source.area);
        for axis in (0..2).filter(|&axis| sigma[axis] >= NARROWEST) {
            let margin = Vec2::AXES[axis] * Filter::radius(sigma[axis]) as f32;
            let (area, sigma) = (source.area.grown(margin).within(limit), sigma[axis]);
            source =
                self.filter(Filter::Gaussian { axis, sigma }, &[source], area, source.halvings);
        }
        source
    }

    /// Lists `base` and ever more blurred copies of it, `count` in all, as `Passes::levels`. Level n
    /// has a variance of `LEVEL_VARIANCE × (4ⁿ − 1)` more than the base.
    pub fn pyramid(&mut self, base: Raster, count: usize) -> Range<usize> {
        let (start, mut level) = (self.passes.levels.len(), base);
        self.passes.levels.push(base.input());
        for _ in 1..count {
            level = self.reduce(level, level.halvings + 1, base.area);
            level = self.gaussian(level, Vec2::ONE, base.area);
            self.passes.levels.push(level.input());
        }
        start..start + count
    }
}
