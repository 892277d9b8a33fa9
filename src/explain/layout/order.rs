//! The order of a container's items, and the motions that change it.

use std::sync::Arc;

use super::Container;
use crate::animation::Motion;
use crate::error::{Error, Result};
use crate::math::Ease;
use crate::scene::{Handle, NodeId, Scene, Target};
use crate::time::Time;

/// Some of a container's members, in order.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct List {
    listed: Arc<[usize]>,
    /// How many members there were. Those added since come last.
    known: usize,
}

impl List {
    pub fn members(&self, container: &Container) -> impl Iterator<Item = usize> {
        let added =
            (self.known..container.members.len()).filter(|&member| !container.members[member].1);
        self.listed.iter().copied().chain(added)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Order {
    /// The order that the items are in, or are moving to.
    goal: List,
    /// The orders that they lie between. The weights add up to 1.
    pub blend: Vec<(List, f32)>,
    /// Pairs of members that are passing each other, and how far apart they have swung, in 0..=1.
    pub arcs: Vec<([usize; 2], f32)>,
}

impl Default for Order {
    fn default() -> Self {
        Self { goal: List::default(), blend: vec![(List::default(), 1.0)], arcs: Vec::new() }
    }
}

impl Container {
    /// The members in its order that have not been removed from the scene.
    pub(super) fn present(&self, scene: &Scene) -> Vec<usize> {
        let members = self.order.goal.members(self);
        members.filter(|&member| scene.contains(self.members[member].0.node)).collect()
    }

    fn member(&self, item: NodeId) -> Result<usize> {
        let found = self.members.iter().position(|(held, _)| held.node == item);
        found.ok_or_else(|| {
            Error::invalid(
                format!("{item:?}"),
                "is no item of this layout; add it with `item` or `spare`",
            )
        })
    }
}

#[derive(Clone, Copy, Debug)]
enum Change {
    Swap(usize, usize),
    Insert(usize, NodeId),
    Remove(NodeId),
}

impl Handle<Container> {
    fn reorder(self, change: Change) -> Reorder {
        Reorder {
            container: self,
            change,
            duration: Time::seconds(0.6),
            ease: Ease::CubicInOut,
            ends: None,
        }
    }

    /// Swaps the items that are at two places, counted from 0, when it starts.
    pub fn swap(self, first: usize, second: usize) -> Reorder {
        self.reorder(Change::Swap(first, second))
    }

    /// Brings an item to a place, counted from 0, and the others make room. A
    /// [spare](Self::spare) or removed one grows in there, and any other moves there.
    pub fn insert(self, place: usize, item: impl Into<NodeId>) -> Reorder {
        self.reorder(Change::Insert(place, item.into()))
    }

    /// Shrinks an item away, and the others close up. It can be inserted again.
    pub fn remove_item(self, item: impl Into<NodeId>) -> Reorder {
        self.reorder(Change::Remove(item.into()))
    }
}

/// Changes the order of a [`Container`]'s items, and moves them all to their new places.
///
/// One that starts before another has ended takes over from where the items are. A place that is
/// out of range is an error when it starts.
#[derive(Clone, Debug)]
#[must_use = "an animation does nothing until it is played"]
pub struct Reorder {
    container: Handle<Container>,
    change: Change,
    duration: Time,
    ease: Ease,
    /// Known once it has begun.
    ends: Option<Result<Arc<Ends>>>,
}

#[derive(Debug)]
struct Ends {
    from: Order,
    to: List,
    swapped: Option<[usize; 2]>,
}

impl Reorder {
    /// Sets how long it lasts. By default, 0.6 s.
    pub fn over(self, duration: impl Into<Time>) -> Self {
        Self { duration: duration.into(), ..self }
    }

    /// Sets how its progress follows its time. It never overshoots.
    pub fn ease(self, ease: impl Into<Ease>) -> Self {
        Self { ease: ease.into(), ..self }
    }

    fn plan(&self, container: &Container, scene: &Scene) -> Result<Ends> {
        let (mut list, mut swapped) = (container.present(scene), None);
        let within = |place: usize, count: usize| match place < count {
            true => Ok(place),
            false => Err(Error::out_of_range("a place in the layout", place as u64, count as u64)),
        };
        match self.change {
            Change::Swap(a, b) => {
                let places = [a.min(b), within(a.max(b), list.len())?];
                swapped = Some(places.map(|place| list[place]));
                list.swap(a, b);
            }
            Change::Insert(_, item) | Change::Remove(item) => {
                let member = container.member(item)?;
                list.retain(|&other| other != member);
                if let Change::Insert(place, _) = self.change {
                    list.insert(within(place, list.len() + 1)?, member);
                }
            }
        }
        let to = List { listed: list.into(), known: container.members.len() };
        Ok(Ends { from: container.order.clone(), to, swapped })
    }

    fn write(&self, scene: &mut Scene, order: impl FnOnce(&Ends) -> Order) {
        match &self.ends {
            Some(Ok(ends)) => _ = scene.get_mut(self.container).map(|own| own.order = order(ends)),
            Some(Err(error)) => scene.fail(error.clone()),
            None => {}
        }
    }
}

impl Motion for Reorder {
    fn duration(&self) -> Time {
        self.duration
    }

    fn apply(&self, time: Time, scene: &mut Scene) {
        let t = self.ease.apply(time.fraction_of(self.duration)).clamp(0.0, 1.0);
        self.write(scene, |Ends { from, to, swapped }| {
            let old = from.blend.iter().map(|(list, weight)| (list.clone(), weight * (1.0 - t)));
            let blend = old.chain([(to.clone(), t)]).filter(|(_, weight)| *weight > 0.0).collect();
            let old = from.arcs.iter().map(|&(pair, height)| (pair, height * (1.0 - t)));
            let new = swapped.map(|pair| (pair, 2.0 * (t * (1.0 - t)).sqrt()));
            Order {
                goal: to.clone(),
                blend,
                arcs: old.chain(new).filter(|arc| arc.1 > 0.0).collect(),
            }
        });
    }

    fn apply_before(&self, scene: &mut Scene) {
        self.write(scene, |ends| ends.from.clone());
    }

    fn bind(&mut self, scene: &Scene) -> Result<()> {
        let container = scene.require(self.container)?;
        if let Change::Insert(_, item) | Change::Remove(item) = self.change {
            container.member(item)?;
        }
        self.duration.checked("the duration of a change of order")?;
        self.ease.check()
    }

    fn begin(&mut self, scene: &Scene) {
        self.ends =
            scene.get(self.container).map(|container| self.plan(container, scene).map(Arc::new));
    }

    fn target(&self) -> Option<Target> {
        Some(Target::new(self.container, "order"))
    }
}
