//! Rigged, animated models: their shared data, their clips, and the pose of each instance.
//!
//! Playing a clip only records which clip and when. The pose follows from that record the first
//! time it is read, so a seek, a checkpoint or a frame that is never drawn costs almost nothing.

mod adjustments;
mod baked;
mod builder;
mod cached;
mod channel;
mod clip;
mod constraint;
mod curve;
mod data;
mod drawing;
mod fabrik;
mod feet;
mod fixtures;
mod kernels;
mod lanes;
mod live;
mod lookup;
mod object;
mod overlay;
mod playback;
mod pose;
mod posing;
mod retarget;
mod sides;
mod source;
mod springs;
mod surface;
mod track;
mod travel;
mod vector;

pub use builder::ModelBuilder;
pub use channel::Channel;
pub use clip::Clip;
pub use constraint::Constraint;
pub use data::ModelNode;
pub use fixtures::ModelCamera;
pub use live::{ActiveClip, RootStep};
pub use lookup::NameOrIndex;
pub use object::Model;
pub use retarget::JointMap;
pub use springs::SpringBones;

/// What the importer and the character animations work with.
#[allow(unused_imports, reason = "some are for the importer, which is optional")]
pub(crate) mod rig {
    pub(crate) use super::curve::{Curve, Interpolation, Owner, Spot, Target};
    pub(crate) use super::data::{ModelData, Part, Skin, SubScene};
    pub(crate) use super::fixtures::{Lamp, Lens, Shine, material_values};
    pub(crate) use super::live::Order;
    pub(crate) use super::overlay::Overlay;
    pub(crate) use super::playback::Playback;
    pub(crate) use super::posing::UNSCALED;
    pub(crate) use super::source::{Source, Stop};
    pub(crate) use super::track::{Ends, Track};
    pub(crate) use super::travel::{Root, Travel};
}
