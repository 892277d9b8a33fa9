//! Where a filter spreads its element, and the two ways in which our effects cannot follow that.

use glam::{Mat2, Vec2};
use usvg::filter::Filter;
use usvg::filtra_types::{Input, Primitive};

use crate::math::Rect;

/// The standard deviations of a step's blur, and its offset, if it has either.
fn movement(primitive: &Primitive<usvg::Group>) -> Option<(Vec2, Vec2)> {
    let (blur, offset) = match primitive {
        Primitive::GaussianBlur(blur) => ([blur.std_dev_x, blur.std_dev_y], [0.0; 2]),
        Primitive::DropShadow(drop) => ([drop.std_dev_x, drop.std_dev_y], [drop.dx, drop.dy]),
        Primitive::Offset(by) => ([0.0; 2], [by.dx, by.dy]),
        _ => return None,
    };
    Some((Vec2::from(blur).max(Vec2::ZERO), offset.into()))
        .filter(|_| [blur, offset] != [[0.0; 2]; 2])
}

/// Whether `place` turns or skews a blur so that it is longest along a slant.
pub(super) fn has_slanting_blur(filter: &Filter, place: Mat2) -> bool {
    filter.nodes().iter().filter_map(|node| movement(&node.primitive)).any(|(blur, _)| {
        let (across, down) = (place.x_axis * blur.x, place.y_axis * blur.y);
        let (variance, covariance) =
            (across * across + down * down, across.x * across.y + down.x * down.y);
        covariance.abs() > 0.05 * variance.element_sum()
    })
}

/// Whether the `region` cuts off a result that a later step blurs or shifts, which brings the cut
/// into view. `ink` is the element's box. A blur counts as far as one standard deviation.
pub(super) fn is_cut_between_steps(filter: &Filter, region: Rect, ink: Rect) -> bool {
    let union = |a: Rect, b: Rect| Rect::new(a.min.min(b.min), a.max.max(b.max));
    // A flood has no box of its own: it is only ever the colour of another result.
    let mut boxes: Vec<Option<Rect>> = Vec::new();
    filter.nodes().iter().any(|node| {
        let inputs = node.inputs.iter().filter_map(|input| match *input {
            Input::Result(index) => *boxes.get(index)?,
            _ => Some(ink),
        });
        let (input, movement) = (inputs.reduce(union), movement(&node.primitive));
        let Some((input, (blur, offset))) = input.zip(movement) else {
            boxes.push(input);
            return false;
        };
        let moved = Rect::new(input.min + offset - blur, input.max + offset + blur);
        let keeps_input = matches!(node.primitive, Primitive::DropShadow(_));
        boxes.push(Some(if keeps_input { union(input, moved) } else { moved }));
        // A browser does not cut off the element itself.
        let is_result = node.inputs.iter().any(|input| matches!(input, Input::Result(_)));
        is_result && !(region.contains(input.min) && region.contains(input.max))
    })
}
