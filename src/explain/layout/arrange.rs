//! Placing one thing by another.

use glam::{BVec2, Vec2, Vec3};

use super::frame::frame;
use crate::animation::Motion;
use crate::error::{Result, ensure_finite};
use crate::explain::region::Held;
use crate::explain::{Region, Side};
use crate::graphics::Composite;
use crate::math::Ease;
use crate::scene::{Handle, NodeId, NodeProperties, Scene, Spawn};
use crate::time::Time;

/// Places anything that can be added by something else, for as long as both exist.
///
/// These come last, after the node's own settings such as `scaled`. The node gets a parent of its
/// own that does the following, so it can still slide in, grow or be moved from there.
///
/// ```
/// use kinora::explain::{Arrange, Side};
/// use kinora::prelude::*;
///
/// let mut stage = Stage::new();
/// let title = stage.add(Text::new("Areas").pinned(Side::TOP_LEFT, 0.5));
/// let line = Text::new("and how to find them").size(0.4);
/// let line = stage.add(line.next_to(title, Side::BOTTOM, 0.1).align_to(title, Side::LEFT));
/// stage.play(line.slide_in(Vec3::NEG_Y));
/// # Engine::new(stage)?;
/// # Ok::<(), kinora::Error>(())
/// ```
pub trait Arrange: Spawn + Sized {
    /// Puts it `gap` beyond a side or a corner of `other`, and centred along that side.
    fn next_to(self, other: impl Into<Region>, side: Side, gap: f32) -> Arranged<Self> {
        Arranged { inner: self, rules: Vec::new() }.next_to(other, side, gap)
    }

    /// Lines up one of its sides with the same side of `other`, and moves it no other way. A
    /// corner lines up two sides, and [`Side::CENTER`] both middles.
    fn align_to(self, other: impl Into<Region>, side: Side) -> Arranged<Self> {
        Arranged { inner: self, rules: Vec::new() }.align_to(other, side)
    }

    /// Keeps it `margin` within a side or a corner of the picture, whatever the picture's shape,
    /// and moves it no other way. It follows the camera that its layer has when it is added.
    fn pinned(self, side: Side, margin: f32) -> Arranged<Self> {
        Arranged { inner: self, rules: Vec::new() }.pinned(side, margin)
    }
}

impl<S: Spawn> Arrange for S {}

/// Something to add, with the rules that place it. [`Arrange`] makes one. A later rule wins.
#[derive(Clone, Debug)]
#[must_use = "nothing is drawn until it is added to a scene"]
pub struct Arranged<S> {
    inner: S,
    rules: Vec<Rule>,
}

#[derive(Clone, Debug)]
struct Rule {
    /// `None` is the picture's frame.
    other: Option<Region>,
    side: Side,
    /// It lies beyond the side, and not within it.
    is_outside: bool,
    gap: f32,
}

impl<S> Arranged<S> {
    fn with(mut self, other: Option<Region>, side: Side, is_outside: bool, gap: f32) -> Self {
        self.rules.push(Rule { other, side, is_outside, gap });
        self
    }

    /// See [`Arrange::next_to`].
    pub fn next_to(self, other: impl Into<Region>, side: Side, gap: f32) -> Self {
        self.with(Some(other.into()), side, true, gap)
    }

    /// See [`Arrange::align_to`].
    pub fn align_to(self, other: impl Into<Region>, side: Side) -> Self {
        self.with(Some(other.into()), side, false, 0.0)
    }

    /// See [`Arrange::pinned`].
    pub fn pinned(self, side: Side, margin: f32) -> Self {
        self.with(None, side, false, margin)
    }
}

impl<S: Spawn> Spawn for Arranged<S> {
    type Object = S::Object;

    fn spawn(mut self, scene: &mut Scene, parent: Option<NodeId>) -> Handle<S::Object> {
        let holder = Composite.spawn(scene, parent);
        let node = self.inner.spawn(scene, Some(holder.id()));
        let held = Held::new(scene, node.id());
        for rule in &mut self.rules {
            ensure_finite("a gap or margin", &[rule.gap]).unwrap_or_else(|error| scene.fail(error));
            rule.other
                .get_or_insert_with(|| frame(scene, parent))
                .watch(scene, node.id(), |_| true);
        }
        let rules = self.rules;
        let place = move |scene: &Scene| {
            let (own, space) = (held.rect(scene)?, scene.parent(holder));
            rules.iter().try_fold(
                Vec2::ZERO,
                |offset, &Rule { ref other, side, is_outside, gap }| {
                    let other = other.as_ref()?.rect(scene, space)?;
                    if is_outside {
                        return Some(side.beside(own, other, gap));
                    }
                    let axes =
                        if side == Side::CENTER { BVec2::TRUE } else { side.0.cmpne(Vec2::ZERO) };
                    Some(Vec2::select(axes, side.of(other) - side.0 * gap - side.of(own), offset))
                },
            )
        };
        // What has nothing to be placed by is hidden.
        let is_placed = place.clone();
        let scale = move |scene: &Scene| Vec3::splat(is_placed(scene).map_or(0.0, |_| 1.0));
        scene.derive(holder.position(), move |scene| place(scene).unwrap_or_default().extend(0.0));
        scene.derive(holder.scale(), scale);
        node
    }
}

/// Moves a node to where it lies next to something: see
/// [`PointingVerbs::move_next_to`](crate::explain::PointingVerbs::move_next_to).
#[derive(Clone, Debug)]
#[must_use = "an animation does nothing until it is played"]
pub struct MoveNextTo {
    node: NodeId,
    other: Region,
    side: Side,
    gap: f32,
    duration: Time,
    ease: Ease,
    /// Known once it has begun, if there is anything to move to.
    ends: Option<Result<[Vec3; 2]>>,
}

impl MoveNextTo {
    pub(in crate::explain) fn new(node: NodeId, other: Region, side: Side, gap: f32) -> Self {
        Self {
            node,
            other,
            side,
            gap,
            duration: Time::seconds(0.6),
            ease: Ease::CubicInOut,
            ends: None,
        }
    }

    /// Sets how long it lasts. By default, 0.6 s.
    pub fn over(self, duration: impl Into<Time>) -> Self {
        Self { duration: duration.into(), ..self }
    }

    /// Sets how its progress follows its time.
    pub fn ease(self, ease: impl Into<Ease>) -> Self {
        Self { ease: ease.into(), ..self }
    }
}

impl Motion for MoveNextTo {
    fn duration(&self) -> Time {
        self.duration
    }

    fn apply(&self, time: Time, scene: &mut Scene) {
        let progress = self.ease.apply(time.fraction_of(self.duration));
        match &self.ends {
            Some(Ok([from, to])) => self.node.position().write(scene, from.lerp(*to, progress)),
            Some(Err(error)) => scene.fail(error.clone()),
            None => {}
        }
    }

    fn bind(&mut self, scene: &Scene) -> Result<()> {
        self.node.position().require(scene)?;
        self.duration.checked("the duration of a move")?;
        self.ease.check().and(ensure_finite("a gap", &[self.gap]))
    }

    fn begin(&mut self, scene: &Scene) {
        let space = scene.parent(self.node);
        let Some((from, own)) =
            scene.position(self.node).zip(Region::from(self.node).rect(scene, space))
        else {
            return;
        };
        self.ends = Some(match self.other.rect(scene, space) {
            Some(other) => Ok([from, from + self.side.beside(own, other, self.gap).extend(0.0)]),
            None => Err(crate::Error::invalid("what to move next to", "is not there")),
        });
    }
}
