//! Corners at which viewers disagree about the way that a marker points.

use glam::DVec2;
use roxmltree::Node;
use svgtypes::{PathParser, PathSegment, PointsParser, SimplePathSegment, SimplifyingPathParser};

/// Whether a path or a polygon turns straight back on itself, or is closed twice in a row.
pub(super) fn has_corner_of_no_direction(node: Node<'_, '_>) -> bool {
    let (data, points) =
        (node.attribute("d").unwrap_or(""), node.attribute("points").unwrap_or(""));
    let written: Vec<_> = PathParser::from(data).map_while(Result::ok).collect();
    let is_close = |segment: &PathSegment| matches!(segment, PathSegment::ClosePath { .. });

    let corners = PointsParser::from(points).enumerate().map(|(index, (x, y))| match index {
        0 => SimplePathSegment::MoveTo { x, y },
        _ => SimplePathSegment::LineTo { x, y },
    });
    let close = node.has_tag_name("polygon").then_some(SimplePathSegment::ClosePath);
    let segments =
        SimplifyingPathParser::from(data).map_while(Result::ok).chain(corners).chain(close);
    written.windows(2).any(|pair| pair.iter().all(is_close)) || turns_back(segments)
}

fn turns_back(mut segments: impl Iterator<Item = SimplePathSegment>) -> bool {
    let (mut start, mut pen, mut heading) = (DVec2::ZERO, DVec2::ZERO, DVec2::ZERO);
    segments.any(|segment| {
        let from = pen;
        // The points that it leaves towards and arrives from, and its end.
        let [first, last, end] = match segment {
            SimplePathSegment::MoveTo { x, y } => {
                start = DVec2::new(x, y);
                [from, start, start]
            }
            SimplePathSegment::LineTo { x, y } => [DVec2::new(x, y), from, DVec2::new(x, y)],
            SimplePathSegment::Quadratic { x1, y1, x, y } => {
                [[x1, y1], [x1, y1], [x, y]].map(DVec2::from)
            }
            SimplePathSegment::CurveTo { x1, y1, x2, y2, x, y } => {
                [[x1, y1], [x2, y2], [x, y]].map(DVec2::from)
            }
            SimplePathSegment::ClosePath => [start, from, start],
        };
        let is_back = heading.dot((first - from).normalize_or_zero()) < -1.0 + 1e-9;
        (pen, heading) = (end, (end - last).normalize_or_zero());
        is_back
    })
}
