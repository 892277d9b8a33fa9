use glam::{Mat4, UVec2, Vec4};

use super::area::{Area, Raster};
use super::planner::Planner;
use super::{Input, Work};
use crate::draw::BlendMode;

/// How a texel is made from those of up to three inputs, `a`, `b` and `c`. Colours are premultiplied.
///
/// A filter that reads its inputs' neighbours is given inputs on the grid of its output.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in super::super) enum Filter {
    /// `a`.
    Resample,
    /// The mean of `a` along an axis, 0 across or 1 down, weighted by a Gaussian that is cut off at
    /// [`Filter::radius`].
    Gaussian { axis: usize, sigma: f32 },
    /// `matrix × a`, with the colour held within 0 and alpha.
    Recolor(Mat4),
    /// `a` from sRGB to linear light.
    Decode,
    /// `a` from linear light to sRGB, with the colour held within 0 and alpha.
    Encode,
    /// `a + b`, each with a weight.
    Sum([f32; 2]),
    /// `a` over `b`.
    Over,
    /// `a` over `color × min(1, gain × b.alpha)`.
    Halo { color: Vec4, gain: f32 },
    /// `a × (weights · b + bias)`.
    Mask { weights: Vec4, bias: f32 },
    /// The colour that, put over `b`, gives `a` blended with `b`.
    Blend(BlendMode),
    /// The sRGB `a`, screened by the linear light `b`.
    Screen,
    /// From a drawing of defocus: in x, the radius of the circle of confusion, negative in front of
    /// the focus, and in y that radius where it is in front. `empty` is the defocus behind all. A
    /// texel that is partly in front and partly behind counts as in front, not as in focus.
    Confusion { empty: f32, radius: f32 },
    /// `a`, with the greatest y within `reach` along an axis.
    Widest { axis: usize, reach: i32 },
    /// The colours `a`, blurred by the radii `b`, without what is well in front of the focus.
    FarField,
    /// What `FarField` leaves out, spread over its surroundings.
    NearField,
    /// From `a` to `b` as the radius `c` rises from `sharp` to `blurred`.
    Refocus { sharp: f32, blurred: f32 },
}

impl Filter {
    /// How many texels a Gaussian reads on each side.
    pub fn radius(sigma: f32) -> i32 {
        (3.0 * sigma).ceil() as i32
    }
}

impl Planner<'_> {
    /// Filters pictures to one over `area`, which is in texels after so many halvings.
    pub fn filter(
        &mut self,
        filter: Filter,
        sources: &[Raster],
        area: Area,
        halvings: UVec2,
    ) -> Raster {
        let inputs = [0, 1, 2].map(|number| sources.get(number).map(Raster::input));
        self.filter_inputs(filter, inputs, area, halvings)
    }

    /// The same, to a picture where the first lies.
    pub fn apply(&mut self, filter: Filter, sources: &[Raster]) -> Raster {
        self.filter(filter, sources, sources[0].area, sources[0].halvings)
    }

    /// The same, of inputs that are placed in the frame.
    pub fn filter_inputs(
        &mut self,
        filter: Filter,
        inputs: [Option<Input>; 3],
        area: Area,
        halvings: UVec2,
    ) -> Raster {
        let mut raster = Raster { picture: 0, area, halvings };
        let from_output = |Input { picture, scale, offset }| {
            let scale = scale * raster.texel();
            Input { picture, scale, offset: offset + area.min.as_vec2() * scale }
        };
        let work = Work::Filter(filter, inputs.map(|input| input.map(from_output)));
        let pictures = inputs.into_iter().flatten().map(|input| input.picture);
        raster.picture = self.passes.add(area.size(), work, pictures);
        raster
    }
}
