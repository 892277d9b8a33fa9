//! What can be pointed at, and how it is measured.

use std::fmt;
use std::sync::Arc;

use glam::{Affine3A, Vec2, Vec3, Vec3Swizzles};

use super::{TextPart, Typeset};
use crate::draw::Path;
use crate::error::{Error, Warning};
use crate::math::portable::PortableInverse;
use crate::math::{Aabb, Rect};
use crate::scene::{Canvas, GraphicObject, Handle, NodeId, NodeProperties, Property, Scene};

/// Something to point at or to place things by: a node, a [`TextPart`] of a text, a place on some axes,
/// or a fixed point or rectangle.
///
/// A node is measured by its object's [outline](GraphicObject::outline). Without one, it is
/// measured by its bounds and its visible descendants. Depth is ignored.
#[derive(Clone)]
pub struct Region(Kind);

#[derive(Clone)]
enum Kind {
    Node(NodeId),
    /// In the coordinates of whatever asks.
    Fixed(Rect),
    /// With what to say while it is not there.
    Within(NodeId, Arc<Find>, Option<Warning>),
}

type Find = dyn Fn(&Scene) -> Option<Rect> + Send + Sync;

impl Region {
    /// A box in the coordinates of `node`, which `find` works out on every frame.
    pub fn within(
        node: impl Into<NodeId>,
        find: impl Fn(&Scene) -> Option<Rect> + Send + Sync + 'static,
    ) -> Self {
        Self(Kind::Within(node.into(), Arc::new(find), None))
    }

    /// The box around it now, in the coordinates of `space`, or else of the world.
    pub fn rect(&self, scene: &Scene, space: Option<NodeId>) -> Option<Rect> {
        around(&self.outlines(scene, space))
    }

    /// Its edges. There are none while it is not there.
    pub(super) fn outlines(&self, scene: &Scene, space: Option<NodeId>) -> Vec<Path> {
        let mut found = Vec::new();
        match &self.0 {
            Kind::Fixed(rect) => found.push(Path::rectangle(*rect)),
            Kind::Node(node) => {
                if let Some(place) = relative(scene, *node, space) {
                    gather(scene, *node, place, &mut found);
                    if found.is_empty() {
                        let origin = place.translation.xy();
                        found.push(Path::rectangle(Rect::new(origin, origin)));
                    }
                }
            }
            Kind::Within(node, find, _) => {
                let placed = |(rect, place)| Path::rectangle(rect).transformed(flattened(place));
                found.extend(find(scene).zip(relative(scene, *node, space)).map(placed));
            }
        }
        found.retain(|path| path.check().is_ok());
        found
    }

    /// Checks that it can be followed, and makes `follower` warn if it `shows` while the region is
    /// a part that is not there.
    pub(super) fn watch(
        &self,
        scene: &mut Scene,
        follower: NodeId,
        shows: impl Fn(&Scene) -> bool + Send + Sync + 'static,
    ) {
        match self.0.clone() {
            Kind::Fixed(Rect { min, max }) if !(min + max).is_finite() => {
                scene.fail(Error::invalid("a place to point at", "is not finite"));
            }
            Kind::Node(node) | Kind::Within(node, ..) if !scene.contains(node) => {
                scene.fail(Error::Stale { what: format!("{node:?}, which is pointed at,") });
            }
            Kind::Within(node, find, Some(warning)) => {
                let notice = scene.add_to(follower, Notice { warning, is_due: false });
                let is_due =
                    Property::of(notice, "warning", |own| own.is_due, |own, to| own.is_due = to);
                scene.derive(is_due, move |scene| {
                    scene.contains(node) && shows(scene) && find(scene).is_none()
                });
            }
            _ => {}
        }
    }
}

/// Draws nothing but a warning.
#[derive(Clone)]
struct Notice {
    warning: Warning,
    is_due: bool,
}

impl GraphicObject for Notice {
    fn draw(&self, canvas: &mut Canvas) {
        if self.is_due {
            canvas.warn(self.warning.clone());
        }
    }

    fn needs_refresh(&self) -> bool {
        false
    }
}

/// From the coordinates of `node` to those of `space`. It reads nothing above the ancestor that
/// they share, so that things can be placed by each other within a group that a layout places.
pub(super) fn relative(scene: &Scene, node: NodeId, space: Option<NodeId>) -> Option<Affine3A> {
    let lineage = |start| std::iter::successors(start, |&node| scene.parent(node));
    let shared = lineage(Some(node)).find(|&above| lineage(space).any(|other| other == above));
    let is_tied = |node: NodeId| {
        [node.aim(), node.leader()].iter().any(|tie| tie.read(scene).flatten().is_some())
    };
    if [Some(node), space]
        .into_iter()
        .any(|start| lineage(start).take_while(|&node| Some(node) != shared).any(is_tied))
    {
        let space = space.map_or(Some(Affine3A::IDENTITY), |space| scene.world(space))?;
        return Some(space.portable_inverse() * scene.world(node)?).filter(Affine3A::is_finite);
    }
    let to_shared = |start| {
        let mut below = lineage(start).take_while(|&node| Some(node) != shared);
        below.try_fold(Affine3A::IDENTITY, |inner, node| Some(scene.local(node)? * inner))
    };
    Some(to_shared(space)?.portable_inverse() * to_shared(Some(node))?).filter(Affine3A::is_finite)
}

fn flattened(place: Affine3A) -> glam::Affine2 {
    glam::Affine2::from_cols(place.x_axis.xy(), place.y_axis.xy(), place.translation.xy())
}

/// Adds the edges of `node`, whose coordinates `place` maps.
fn gather(scene: &Scene, node: NodeId, place: Affine3A, found: &mut Vec<Path>) {
    if let Some(outline) = scene.outline(node) {
        return found.extend((!outline.is_empty()).then(|| outline.transformed(flattened(place))));
    }
    if let Some(Aabb { min, max }) = scene.own_bounds(node).map(|bounds| bounds.transformed(&place))
    {
        found.push(Path::rectangle(Rect::new(min.xy(), max.xy())));
    }
    for child in scene.children(node).filter(|&child| scene.is_visible(child)) {
        scene.local(child).inspect(|&local| gather(scene, child, place * local, found));
    }
}

pub(super) fn around(paths: &[Path]) -> Option<Rect> {
    paths.iter().map(Path::bounds).reduce(|a, b| Rect::new(a.min.min(b.min), a.max.max(b.max)))
}

/// A node in a holder of its own, which is placed for it. The node stays free to move within the
/// holder, and is measured as it was placed when it was added, so its moves disturb nothing else.
#[derive(Clone, Copy, Debug)]
pub(super) struct Held {
    pub node: NodeId,
    /// From the node's coordinates, less its anchor, to the holder's.
    rest: Affine3A,
}

impl Held {
    pub fn new(scene: &Scene, node: NodeId) -> Self {
        let pivot = Affine3A::from_translation(scene.pivot(node).unwrap_or(Vec3::ZERO));
        Self { node, rest: scene.local(node).unwrap_or_default() * pivot }
    }

    /// The room that it takes in its holder, unless it is gone.
    pub fn rect(&self, scene: &Scene) -> Option<Rect> {
        let place = self.rest * Affine3A::from_translation(-scene.pivot(self.node)?);
        let mut found = Vec::new();
        gather(scene, self.node, place, &mut found);
        Some(around(&found).unwrap_or(Rect::new(place.translation.xy(), place.translation.xy())))
    }
}

impl From<NodeId> for Region {
    fn from(node: NodeId) -> Self {
        Self(Kind::Node(node))
    }
}

impl<T> From<Handle<T>> for Region {
    fn from(handle: Handle<T>) -> Self {
        handle.id().into()
    }
}

impl<T: Typeset> From<TextPart<T>> for Region {
    fn from(part: TextPart<T>) -> Self {
        let warning = Warning::new(part.span().missing("what is pointed at").to_string());
        Self(Kind::Within(
            part.whole().id(),
            Arc::new(move |scene| part.rect(scene)),
            Some(warning),
        ))
    }
}

impl<T: Typeset> From<&TextPart<T>> for Region {
    fn from(part: &TextPart<T>) -> Self {
        part.clone().into()
    }
}

/// A rectangle in the coordinates of the parent of whatever follows it.
impl From<Rect> for Region {
    fn from(rect: Rect) -> Self {
        Self(Kind::Fixed(rect))
    }
}

/// A point in the coordinates of the parent of whatever follows it.
impl From<Vec2> for Region {
    fn from(point: Vec2) -> Self {
        Rect { min: point, max: point }.into()
    }
}

impl From<[f32; 2]> for Region {
    fn from(point: [f32; 2]) -> Self {
        Vec2::from(point).into()
    }
}

impl fmt::Debug for Region {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Kind::Node(node) => write!(f, "Region({node:?})"),
            Kind::Fixed(rect) => write!(f, "Region({rect:?})"),
            Kind::Within(node, ..) => write!(f, "Region(within {node:?})"),
        }
    }
}
