//! The uniforms by which `filter.frag` knows what to do.

use glam::{Mat4, Vec3, Vec4};

use crate::render::passes::{DepthRange, Filter};

macro_rules! kinds {
    ($($kind:ident $name:ident),* $(,)?) => {
        #[derive(Clone, Copy)]
        enum Kind { $($kind),* }

        /// The shader's name for each kind of work, in order.
        pub(super) const KINDS: &[&str] = &[$(stringify!($name)),*];
    };
}

kinds! {
    Colors COLORS, Moments MOMENTS, Resample RESAMPLE, Gaussian GAUSSIAN, Recolor RECOLOR,
    Decode DECODE, Encode ENCODE, Sum SUM, Over OVER, Halo HALO, Mask MASK, Blend BLEND,
    Screen SCREEN, Confusion CONFUSION, Widest WIDEST, FarField GATHER_FAR, NearField GATHER_NEAR,
    Refocus REFOCUS,
}

/// The kind and three numbers; a vector or a matrix; then two vectors for each input.
pub(super) type Uniforms = [Vec4; 11];
/// Where the inputs start.
pub(super) const INPUTS: usize = 5;

fn uniforms(kind: Kind, numbers: &[f32], vectors: &[Vec4]) -> Uniforms {
    let mut padded = Vec3::ZERO;
    padded.as_mut()[..numbers.len()].copy_from_slice(numbers);
    let mut uniforms = [Vec4::ZERO; 11];
    uniforms[0] = (f32::from(kind as u8), padded).into();
    uniforms[1..][..vectors.len()].copy_from_slice(vectors);
    uniforms
}

/// For turning a drawing of this height into a picture: its colours, or with a range its depth.
pub(super) fn for_drawing(height: u32, range: Option<DepthRange>) -> Uniforms {
    let Some(DepthRange { perspective, planes: [near, far], scale, offset, .. }) = range else {
        return uniforms(Kind::Colors, &[height as f32], &[]);
    };
    let numbers = [height as f32, f32::from(perspective)];
    uniforms(Kind::Moments, &numbers, &[Vec4::new(near, far, scale, offset)])
}

pub(super) fn for_filter(filter: &Filter) -> Uniforms {
    match *filter {
        Filter::Resample => uniforms(Kind::Resample, &[], &[]),
        Filter::Gaussian { axis, sigma } => {
            uniforms(Kind::Gaussian, &[axis as f32, Filter::radius(sigma) as f32, sigma], &[])
        }
        Filter::Recolor(Mat4 { x_axis, y_axis, z_axis, w_axis }) => {
            uniforms(Kind::Recolor, &[], &[x_axis, y_axis, z_axis, w_axis])
        }
        Filter::Decode => uniforms(Kind::Decode, &[], &[]),
        Filter::Encode => uniforms(Kind::Encode, &[], &[]),
        Filter::Sum(weights) => uniforms(Kind::Sum, &weights, &[]),
        Filter::Over => uniforms(Kind::Over, &[], &[]),
        Filter::Halo { color, gain } => uniforms(Kind::Halo, &[gain], &[color]),
        Filter::Mask { weights, bias } => uniforms(Kind::Mask, &[bias], &[weights]),
        Filter::Blend(mode) => uniforms(Kind::Blend, &[f32::from(mode as u8)], &[]),
        Filter::Screen => uniforms(Kind::Screen, &[], &[]),
        Filter::Confusion { empty, radius } => uniforms(Kind::Confusion, &[empty, radius], &[]),
        Filter::Widest { axis, reach } => uniforms(Kind::Widest, &[axis as f32, reach as f32], &[]),
        Filter::FarField => uniforms(Kind::FarField, &[], &[]),
        Filter::NearField => uniforms(Kind::NearField, &[], &[]),
        Filter::Refocus { sharp, blurred } => uniforms(Kind::Refocus, &[sharp, blurred], &[]),
    }
}
