//! SVG's filters and blend modes as [`Effects`].
//!
//! A filter is a graph, and editors build one drop shadow from it in many ways. Each result is
//! therefore worked out as a description: some blurred and shifted copies of the element, under the
//! element itself. A graph that leaves those terms is not drawn.

use glam::{Mat2, Vec2};
use usvg::filtra_types::{
    self as fe, ColorInterpolation, ColorMatrix, CompositeOperator, EdgeMode, Input, Primitive,
    TransferFunction,
};

use crate::draw::{BlendMode, Effects, Halo};
use crate::math::Color;
use crate::math::color::{BLACK, WHITE};

/// What a filter does to its element, in the drawing's coordinates.
pub(super) struct Filtered {
    /// In the order of applying.
    pub chain: Vec<Effects>,
    pub offset: Vec2,
    pub opacity: f32,
    /// Whether each of several shadows is also cast by those above it, as it should not be.
    pub is_approximate: bool,
}

#[derive(Clone)]
enum Picture {
    Flood(Color),
    /// Copies of the element from the bottom up, and over them the element after some effects.
    Stack {
        copies: Vec<Halo>,
        element: Option<Vec<Effects>>,
        linear_light: bool,
    },
}

const NOTHING: Picture = Picture::Stack { copies: Vec::new(), element: None, linear_light: false };
const SILHOUETTE: Halo = Halo { color: BLACK, ..Halo::NONE };
/// More steps than any editor writes. Each may cost a picture.
const MOST_STEPS: usize = 16;

impl Picture {
    fn of_element(chain: Vec<Effects>) -> Self {
        Self::Stack { copies: Vec::new(), element: Some(chain), linear_light: false }
    }

    fn of_copies(copies: Vec<Halo>) -> Self {
        Self::Stack { copies, element: None, linear_light: false }
    }

    /// The effects that make it from the element, if it shows the element.
    fn chain(&self) -> Option<Vec<Effects>> {
        let Self::Stack { copies, element: Some(chain), linear_light } = self else { return None };
        let shadow =
            |&shadow: &Halo| Effects { shadow, linear_light: *linear_light, ..Effects::new() };
        match copies.is_empty() {
            true => Some(chain.clone()),
            false => chain.is_empty().then(|| copies.iter().rev().map(shadow).collect()),
        }
    }

    /// It as copies alone, which it is if it shows the element no more than blurred.
    fn copies(&self) -> Option<Vec<Halo>> {
        let Self::Stack { copies, element, .. } = self else { return None };
        let blur = match element.as_deref() {
            None => return Some(copies.clone()),
            Some([]) => Vec2::ZERO,
            Some([only]) if Effects { blur: Vec2::ZERO, ..*only }.is_idle() => only.blur,
            Some(_) => return None,
        };
        Some(
            [&copies[..], &[Halo { blur, color: WHITE, keeps_colors: true, ..SILHOUETTE }]]
                .concat(),
        )
    }

    fn only_copy(&self) -> Option<Halo> {
        <[Halo; 1]>::try_from(self.copies()?).ok().map(|[copy]| copy)
    }

    fn then(&self, effects: Effects) -> Option<Self> {
        Some(Self::of_element([self.chain()?, vec![effects]].concat()))
    }

    fn map_copies(&self, change: impl Fn(Halo) -> Halo) -> Option<Self> {
        Some(Self::of_copies(self.copies()?.into_iter().map(change).collect()))
    }

    /// Its silhouette in a colour.
    fn painted(&self, color: Color) -> Option<Self> {
        let copy = self.only_copy()?;
        let color = color.with_alpha((color.a * copy.color.a).min(1.0));
        Some(Self::of_copies(vec![Halo { color, keeps_colors: false, ..copy }]))
    }

    fn over(&self, below: &Self, linear_light: bool) -> Option<Self> {
        let Self::Stack { copies, element, .. } = self else { return None };
        let copies = [below.copies()?, copies.clone()].concat();
        (copies.len() <= MOST_STEPS).then(|| Self::Stack {
            copies,
            element: element.clone(),
            linear_light,
        })
    }
}

/// `place` takes lengths in the element's coordinates to the drawing's.
pub(super) fn filtered(filter: &usvg::filter::Filter, place: Mat2) -> Option<Filtered> {
    let mut results: Vec<Picture> = Vec::new();
    for node in filter.nodes() {
        let input = |input: &Input| match *input {
            Input::SourceGraphic => Some(Picture::of_element(Vec::new())),
            Input::SourceAlpha => Some(Picture::of_copies(vec![SILHOUETTE])),
            Input::Result(index) => results.get(index).cloned(),
        };
        let inputs: Vec<_> = node.inputs.iter().map(input).collect::<Option<_>>()?;
        let linear = node.color_interpolation == ColorInterpolation::LinearRgb;
        let result = step(&node.primitive, &inputs, linear, place)?;
        if node.subregion != fe::Subregion::default()
            || result.chain().is_some_and(|chain| chain.len() > MOST_STEPS)
        {
            return None;
        }
        results.push(result);
    }
    let result = results.pop().unwrap_or(NOTHING);
    let is_approximate = matches!(&result, Picture::Stack { copies, .. } if copies.len() > 1);
    let filtered = match (result.chain(), result.copies().as_deref()) {
        (Some(chain), _) => Filtered { chain, offset: Vec2::ZERO, opacity: 1.0, is_approximate },
        (None, Some([])) => {
            Filtered { chain: Vec::new(), offset: Vec2::ZERO, opacity: 0.0, is_approximate }
        }
        (None, Some(&[Halo { offset, blur, color, keeps_colors }])) => {
            let tint = color.with_alpha(if keeps_colors { 0.0 } else { 1.0 });
            let chain = vec![Effects { blur, tint, ..Effects::new() }];
            Filtered { chain, offset, opacity: color.a, is_approximate }
        }
        _ => return None,
    };
    (filtered.offset.is_finite() && filtered.chain.iter().all(|effects| effects.check().is_ok()))
        .then_some(filtered)
}

fn step(
    primitive: &Primitive<usvg::Group>,
    inputs: &[Picture],
    linear_light: bool,
    place: Mat2,
) -> Option<Picture> {
    let color = |color: fe::Color, opacity: f32| {
        Color::rgb(color.r, color.g, color.b).with_alpha(color.a * opacity)
    };
    // How far a blur along the element's axes spreads along the drawing's.
    let spread = |x: f32, y: f32| {
        let (across, down) = (place.x_axis * x.max(0.0), place.y_axis * y.max(0.0));
        (across * across + down * down).map(f32::sqrt)
    };
    let none = Effects { linear_light, ..Effects::new() };
    match (primitive, inputs) {
        (Primitive::Flood(flood), _) => Some(color(flood.color, flood.opacity))
            .map(|color| if color.a > 0.0 { Picture::Flood(color) } else { NOTHING }),
        (Primitive::GaussianBlur(blur), [a]) if blur.edge_mode == EdgeMode::None => {
            let blur = spread(blur.std_dev_x, blur.std_dev_y);
            let wider = |copy: Halo| Halo {
                blur: (copy.blur * copy.blur + blur * blur).map(f32::sqrt),
                ..copy
            };
            a.then(Effects { blur, ..none }).or_else(|| a.map_copies(wider))
        }
        (Primitive::DropShadow(drop), [a]) => {
            let (offset, blur) =
                (place * Vec2::new(drop.dx, drop.dy), spread(drop.std_dev_x, drop.std_dev_y));
            a.then(Effects {
                shadow: Halo { offset, blur, color: color(drop.color, drop.opacity), ..SILHOUETTE },
                ..none
            })
        }
        (Primitive::Offset(by), [a]) if [by.dx, by.dy] == [0.0; 2] => Some(a.clone()),
        (Primitive::Offset(by), [a]) => a.map_copies(|copy| Halo {
            offset: copy.offset + place * Vec2::new(by.dx, by.dy),
            ..copy
        }),
        (Primitive::ColorMatrix(ColorMatrix::Saturate(saturation)), [a]) => {
            a.then(Effects { saturation: *saturation, ..none })
        }
        (Primitive::ColorMatrix(ColorMatrix::Matrix(matrix)), [a]) => {
            let [r, g, b, alpha] = *matrix.as_chunks::<5>().0 else { return None };
            let copy = a.only_copy()?;
            // Of a black silhouette, only the alpha reaches the result.
            let is_black = !copy.keeps_colors && copy.color.with_alpha(1.0) == BLACK;
            let ignores_colors =
                is_black || [r, g, b, alpha].iter().all(|row| row[..3] == [0.0; 3]);
            // A great factor on alpha hardens a soft edge, and changes little of a hard one.
            let keeps_edge = alpha[3] * copy.color.a <= 1.0 || copy.blur == Vec2::ZERO;
            let parts @ [red, green, blue, _] =
                [r[4], g[4], b[4], 1.0].map(|part| part.clamp(0.0, 1.0));
            let color =
                if linear_light { Color::from_linear(parts) } else { Color::rgb(red, green, blue) };
            let is_flat = ignores_colors && keeps_edge && [r[3], g[3], b[3], alpha[4]] == [0.0; 4];
            a.painted(color.with_alpha(alpha[3].max(0.0))).filter(|_| is_flat)
        }
        (Primitive::ComponentTransfer(each), [a]) => {
            let keeps_colors = [&each.red, &each.green, &each.blue]
                .iter()
                .all(|one| **one == TransferFunction::Identity);
            let copy = a.only_copy().filter(|copy| keeps_colors && !copy.keeps_colors)?;
            match each.alpha {
                TransferFunction::Linear { slope: slope @ 0.0..=1.0, intercept: 0.0 } => {
                    a.painted(copy.color.with_alpha(slope))
                }
                _ => None,
            }
        }
        (Primitive::Composite(composite), [a, b]) => match (composite.operator, a) {
            (CompositeOperator::Over, _) => a.over(b, linear_light),
            (CompositeOperator::In, Picture::Flood(color)) => b.painted(*color),
            // A shadow with the element cut out of it, which the element then covers.
            (CompositeOperator::Out, _)
                if b.only_copy()
                    .is_some_and(|copy| copy.offset == Vec2::ZERO && copy.blur == Vec2::ZERO) =>
            {
                a.only_copy().map(|_| a.clone())
            }
            _ => None,
        },
        (Primitive::Blend(blend), [a, b]) if blend.mode == fe::BlendMode::Normal => {
            a.over(b, linear_light)
        }
        (Primitive::Merge(_), _) => {
            inputs.iter().try_fold(NOTHING, |below, above| above.over(&below, linear_light))
        }
        _ => None,
    }
}

pub(super) fn blend_mode(mode: usvg::BlendMode) -> BlendMode {
    macro_rules! alike {
        ($($name:ident)*) => {
            match mode {
                $(usvg::BlendMode::$name => BlendMode::$name,)*
                usvg::BlendMode::PlusLighter => BlendMode::Add,
            }
        };
    }
    alike!(Normal Multiply Screen Overlay Darken Lighten ColorDodge ColorBurn HardLight SoftLight
        Difference Exclusion Hue Saturation Color Luminosity)
}
