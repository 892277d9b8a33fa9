//! The region that a clip path lets through, as one outline.

use glam::Affine2;
use i_overlay::core::fill_rule::FillRule as Winding;
use i_overlay::core::overlay_rule::OverlayRule;
use i_overlay::float::overlay::FloatOverlay;
use i_overlay::i_shape::flat::float::FloatFlatContoursBuffer;
use kurbo::{BezPath, PathEl};
use usvg::{ClipPath, Group, Node};

use super::paint::{affine, outline, rule};
use crate::draw::{FillRule, Path};
use crate::import::source::Source;

type Polygon = Vec<[f64; 2]>;

/// Contours that do not cross, with holes wound the other way.
type Polygons = Vec<Polygon>;

/// Every corner may make a crossing with every other, which takes time and memory.
const MOST_CORNERS: usize = 20_000;

/// The union of what the paths under `root` fill. A lone path keeps its curves.
pub(super) fn region(root: &Group, place: Affine2, source: &mut Source) -> (Path, FillRule) {
    let mut pieces = pieces(root, place, source);
    match &pieces[..] {
        [only] if only.clips.is_empty() => {
            pieces.pop().map(|only| (only.path, only.rule)).unwrap_or_default()
        }
        _ => {
            let polygons = union(pieces, source).into_iter();
            let contour =
                |corners: Polygon| Path::polygon(corners.iter().map(|at| at.map(|x| x as f32)));
            (polygons.map(contour).collect(), FillRule::NonZero)
        }
    }
}

/// A path, and the clips of the groups around it, each with that group's transform.
struct Piece<'a> {
    path: Path,
    rule: FillRule,
    clips: Vec<(&'a ClipPath, Affine2)>,
}

#[cfg_attr(not(feature = "text"), expect(unused_variables, reason = "only text reads it"))]
fn pieces<'a>(root: &'a Group, place: Affine2, source: &mut Source) -> Vec<Piece<'a>> {
    let (mut pieces, mut pending) = (Vec::new(), vec![(root, place, Vec::new())]);
    while let Some((group, place, mut clips)) = pending.pop() {
        let place = place * affine(group.transform());
        let own = std::iter::successors(group.clip_path(), |clip| clip.clip_path());
        clips.extend(own.map(|clip| (clip, place)));
        for node in group.children() {
            match node {
                Node::Group(group) => pending.push((group, place, clips.clone())),
                Node::Text(text) => {
                    #[cfg(feature = "text")]
                    super::fonts::warn_of_substitutes(text, source);
                    pending.push((text.flattened(), place, clips.clone()));
                }
                Node::Path(path) if path.is_visible() => {
                    let (path, rule) = (outline(path).transformed(place), rule(path));
                    pieces.push(Piece { path, rule, clips: clips.clone() });
                }
                _ => {}
            }
        }
    }
    pieces
}

fn union(pieces: Vec<Piece<'_>>, source: &mut Source) -> Polygons {
    let (mut all, mut corners) = (Polygons::new(), 0);
    for Piece { path, rule, clips } in pieces {
        let mut polygons = flattened(&path);
        let count = polygons.iter().map(Vec::len).sum::<usize>();
        corners += count;
        if count > MOST_CORNERS || corners > 10 * MOST_CORNERS {
            source.warn("a clip path of the SVG is so intricate that it is only approximated");
        } else {
            let winding =
                if rule == FillRule::EvenOdd { Winding::EvenOdd } else { Winding::NonZero };
            polygons = overlay(&polygons, OverlayRule::Subject, &[], winding);
            for (clip, place) in clips {
                let inner = self::pieces(clip.root(), place * affine(clip.transform()), source);
                let inner = union(inner, source);
                polygons = overlay(&polygons, OverlayRule::Intersect, &inner, Winding::NonZero);
            }
        }
        all.extend(polygons);
    }
    // Outlines that wind alike already add up, but their edges would show where they overlap.
    match corners <= MOST_CORNERS {
        true => overlay(&all, OverlayRule::Subject, &[], Winding::NonZero),
        false => all,
    }
}

fn overlay(subject: &[Polygon], rule: OverlayRule, clip: &[Polygon], winding: Winding) -> Polygons {
    let mut result = FloatFlatContoursBuffer::default();
    FloatOverlay::with_subj_and_clip(subject, clip).overlay_into(rule, winding, &mut result);
    result.ranges.into_iter().map(|range| result.points[range].to_vec()).collect()
}

/// In lines that stray by a fifth of a pixel when the path is 4,000 pixels across.
fn flattened(path: &Path) -> Polygons {
    let (size, mut polygons) = (f64::from(path.bounds().size().max_element()), Polygons::new());
    let curve: &BezPath = &path.0.curve;
    if curve.is_finite() && size.is_normal() && path.bounds().max.abs().max_element() < 1e18 {
        kurbo::flatten(curve, size * 5e-5, |element| match (element, polygons.last_mut()) {
            (PathEl::MoveTo(to), _) => polygons.push(vec![[to.x, to.y]]),
            (PathEl::LineTo(to), Some(contour)) => contour.push([to.x, to.y]),
            _ => {}
        });
    }
    polygons
}
