//! Depth of field and bloom, which work on the finished picture of a layer.
//!
//! Each draws the layer once more for what it needs to know: how far out of focus every pixel is,
//! or how much brighter than white.

use std::ops::Range;

use glam::{UVec2, Vec2, Vec4};

use super::area::Raster;
use super::planner::Planner;
use super::{Filter, Output};
use crate::draw::{Focus, Glare, Pass};
use crate::render::shading::GLARE_RANGE;

/// The greatest radius of a circle of confusion, as a share of the picture's height.
const WIDEST_CIRCLE: f32 = 1.0 / 36.0;
/// The picture is halved until that radius is at most this many texels.
const MOST_TEXELS: f32 = 12.0;
/// Bloom is the mean of blurs of these shares of its size: a bright core with a long skirt.
const BLOOM_SIZES: [f32; 3] = [0.1, 0.33, 1.0];

impl Planner<'_> {
    /// Adds a pass and the commands `inside` it to the target, as its lens shows them.
    pub fn lens(&mut self, pass: Pass, inside: Range<usize>) {
        let (area, optics) = (self.target.visible, pass.optics);
        let picture = self.offscreen(area, |planner| {
            planner.enter(pass.clone());
            planner.gather(inside);
            let mut picture = planner.draw(area, Output::Color);
            if let Some(focus) = optics.focus {
                picture = planner.defocused(picture, focus, &pass);
            }
            optics.bloom.map_or(picture, |glare| planner.bloomed(picture, glare))
        });
        self.composite(picture, area, None);
    }

    /// A gather over each circle of confusion, in linear light. What is in front of the focus
    /// spreads over all behind it, and what is behind spreads over nothing sharper in front.
    fn defocused(&mut self, picture: Raster, focus: Focus, pass: &Pass) -> Raster {
        let widest = WIDEST_CIRCLE * self.list.size[1] as f32;
        let pixels = self.target.camera.scale_at(focus.distance).y_axis.length();
        // A thin lens: a point at depth d blurs to `aperture × (d − focus) / d` in the focal plane.
        let at_infinity = focus.aperture / 2.0 * pixels / widest;
        let focal = pass.projection * Vec4::new(0.0, 0.0, -focus.distance, 1.0);
        let (slope, offset, empty) = if pass.is_perspective() {
            (-at_infinity * focal.w, at_infinity, at_infinity.min(1.0))
        } else {
            // Rays are parallel, so the cone from a point is as wide as it is at the focus.
            let slope = at_infinity / focus.distance * focal.w / pass.projection.z_axis.z;
            (slope, slope * focal.z / focal.w, 1.0)
        };
        let defocus = self.draw(picture.area, Output::Defocus { slope, offset });

        let halvings =
            (0..).find(|&halvings| widest <= MOST_TEXELS * (1 << halvings) as f32).unwrap_or(0);
        let (texel, halvings) = ((1 << halvings) as f32, UVec2::splat(halvings));
        let radius = widest / texel;
        let radii = self.apply(Filter::Confusion { empty, radius }, &[defocus]);
        let sharp = self.apply(Filter::Decode, &[picture]);
        let colors = self.reduce(sharp, halvings, picture.area);
        let small_defocus = self.reduce(defocus, halvings, picture.area);
        let mut small_radii = self.apply(Filter::Confusion { empty, radius }, &[small_defocus]);
        for axis in 0..2 {
            let reach = (radius + 0.5) as i32;
            small_radii = self.apply(Filter::Widest { axis, reach }, &[small_radii]);
        }
        let far = self.apply(Filter::FarField, &[colors, small_radii]);
        let near = self.apply(Filter::NearField, &[colors, small_radii]);
        let refocus = Filter::Refocus { sharp: 0.4 / texel, blurred: 0.5 + 0.4 / texel };
        let behind = self.apply(refocus, &[sharp, far, radii]);
        let whole = self.filter(Filter::Over, &[near, behind], picture.area, UVec2::ZERO);
        self.apply(Filter::Encode, &[whole])
    }

    fn bloomed(&mut self, picture: Raster, glare: Glare) -> Raster {
        let (area, size) = (picture.area, glare.size * self.list.size[1] as f32);
        let excess = self.draw(area, Output::Glare);
        let mut blurred = self.apply(Filter::Decode, &[excess]);
        // Each blur goes on from the one before, which is already small.
        let mut before = 0.0;
        let blurs = BLOOM_SIZES.map(|share| {
            let more =
                size * (share * share - std::mem::replace(&mut before, share * share)).sqrt();
            blurred = self.blur(blurred, Vec2::splat(more), area);
            blurred
        });
        let gain = glare.strength * GLARE_RANGE / BLOOM_SIZES.len() as f32;
        let [narrow, middle, wide] = blurs;
        let skirt = self.filter(
            Filter::Sum([gain; 2]),
            &[middle, wide],
            area.halved(middle.halvings),
            middle.halvings,
        );
        let bloom = self.filter(
            Filter::Sum([gain, 1.0]),
            &[narrow, skirt],
            area.halved(narrow.halvings),
            narrow.halvings,
        );
        self.apply(Filter::Screen, &[picture, bloom])
    }
}
