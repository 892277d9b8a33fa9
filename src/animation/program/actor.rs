use super::Warp;
use crate::animation::erased::{AnyAnimation, Voice};
use crate::math::processor::prefetch;
use crate::scene::{NodeId, Scene, Target};
use crate::time::Time;

/// A bound object, with what the engine remembers about it.
#[derive(Clone)]
pub(in crate::animation) struct Actor {
    pub role: Role,
    /// The one node that it touches, if that is known.
    pub target: Option<Target>,
    pub is_entrance: bool,
    /// It is seekable but not a `Motion`, so it may emit and must be shown every frame.
    pub talks: bool,
    pub begun: bool,
    /// The frame that a stepper showed last, in this pass.
    pub shown: Option<u64>,
}

#[derive(Clone)]
pub(in crate::animation) enum Role {
    Object(Box<dyn AnyAnimation>),
    Warp(Box<Warp>),
}

impl Actor {
    /// The time at which a motion holds its first value.
    pub const BEFORE: Time = Time::from_ticks(-1);

    pub fn new(role: Role) -> Self {
        Self { role, target: None, is_entrance: false, talks: false, begun: false, shown: None }
    }

    pub fn node(&self) -> Option<NodeId> {
        self.target.map(Target::node)
    }

    pub fn warp(&self) -> Option<&Warp> {
        match &self.role {
            Role::Warp(warp) => Some(warp),
            Role::Object(_) => None,
        }
    }

    pub fn object(&mut self) -> Option<&mut dyn AnyAnimation> {
        match &mut self.role {
            Role::Object(object) => Some(&mut **object),
            Role::Warp(_) => None,
        }
    }

    /// Starts to bring its object and its node into the cache.
    #[inline]
    pub fn prefetch(&self) {
        if let Role::Object(object) = &self.role {
            prefetch(&**object);
        }
    }

    /// Captures start values, unless it already has.
    pub fn begin(&mut self, scene: &mut Scene) {
        if !std::mem::replace(&mut self.begun, true) {
            scene.settle();
            let sees_derived = scene.has_derived(self.node());
            match &mut self.role {
                Role::Object(object) if sees_derived => {
                    scene.withdraw();
                    scene.derive_all(std::iter::empty(), &mut |_, _| {});
                    object.begin(scene);
                    scene.withdraw();
                }
                Role::Object(object) => object.begin(scene),
                Role::Warp(warp) => warp.begin(scene),
            }
        }
    }

    #[inline]
    pub fn show(&mut self, time: Time, scene: &mut Scene, voice: Voice) {
        match &mut self.role {
            Role::Object(object) => object.show(time, scene, voice),
            Role::Warp(warp) => warp.show(time, scene, voice),
        }
    }

    pub fn bytes(&self) -> usize {
        match &self.role {
            Role::Object(object) => object.bytes(),
            Role::Warp(warp) => warp.bytes(),
        }
    }
}
