//! Kinora is a scene-graph animation framework in which any frame is the same frame, whether it
//! was played, rewound or sought, and can be drawn with or without a GPU.
//!
//! ```
//! use kinora::prelude::*;
//!
//! let mut stage = Stage::new();
//! let dot = stage.add(Circle::new(0.5).fill(GOLD));
//! stage.play(dot.fade_in().over(1.0).then(dot.x().to(4.0).over(2.0)));
//!
//! let mut engine = Engine::new(stage)?;
//! engine.seek(2.0)?;
//! assert_eq!(engine.scene().position(dot), Some(vec3(2.0, 0.0, 0.0)));
//! # Ok::<(), kinora::Error>(())
//! ```
//!
//! Add [graphic objects](graphics) to a [`Stage`](stage::Stage), and play [animations](animation)
//! of them. Then hand the stage to `kinora::run`, which plays it in a window or writes it to a
//! file, or drive an [`Engine`](engine::Engine) from a loop of your own.
//!
//! To extend it, implement [`GraphicObject`](scene::GraphicObject), [`Motion`](animation::Motion)
//! or [`AnimationObject`](animation::AnimationObject). The manual is the package's `docs` folder.

// See `math::portable`.
#![cfg_attr(not(test), warn(clippy::disallowed_methods))]
// Each private helper serves some feature, which a smaller build may leave out.
#![cfg_attr(
    not(all(
        feature = "cli",
        feature = "gltf",
        feature = "draco",
        feature = "meshopt",
        feature = "aseprite",
        feature = "sheet",
        feature = "jpeg",
        feature = "webp",
        feature = "hdr",
        feature = "svg",
        feature = "formulas",
        feature = "code",
        feature = "layout",
        not(target_arch = "wasm32")
    )),
    allow(dead_code, unused_imports)
)]

mod error;
mod event;
mod time;

pub mod math;

pub mod draw;

pub mod scene;

pub mod graphics;

pub mod animation;

#[cfg(feature = "text")]
pub mod explain;

pub mod stage;

pub mod engine;

pub mod sound;

pub mod import;
pub mod render;

#[cfg(feature = "export")]
pub mod export;
#[cfg(feature = "player")]
pub mod player;

#[cfg(feature = "cli")]
#[cfg_attr(target_arch = "wasm32", path = "cli/browser.rs")]
pub mod cli;

#[cfg(feature = "cli")]
pub use cli::run;
pub use error::{Error, Result, Warning};
pub use event::{AnimationId, Direction, Event, EventKind, Signal};
pub use glam;
#[cfg(feature = "gpu")]
pub use miniquad;
pub use time::{FrameRate, Length, Time};

/// Everything that a piece usually needs, in one import.
pub mod prelude {
    pub use glam::{Affine2, Affine3A, Quat, Vec2, Vec3, vec2, vec3};

    pub use crate::animation::{
        Animation, AnimationController, AnimationObject, Blend, CameraMove, ClipMotion, Compose,
        ControllerKey, DrawOn, Flipbook, Frame, FrameState, Interruption, IntoValue, Joint,
        Keyframes, LiveSprite, MachineControl, MachineState, Motion, NodeVerbs, Running, Set,
        StateBehavior, StateChange, StateMachine, Stepper, TimeValue, Tween, chapter, edit,
        edit_frame, marker, motion, parallel, sequence, stagger, step, wait, wait_for_key,
    };
    pub use crate::draw::{
        BlendMode, Cap, Effects, FillRule, Filter, Gradient, Image, Join, MaskMode, Material, Mesh,
        MeshData, Paint, Path, PathBuilder, Stroke, ToneMap,
    };
    pub use crate::engine::{CallbackId, Engine, History, Mark, PlayState, Remote, Transport};
    #[cfg(feature = "svg")]
    pub use crate::graphics::Svg;
    #[cfg(feature = "text")]
    pub use crate::graphics::{Align, Font, Reveal, Text};
    pub use crate::graphics::{
        Arrow, Assembly, Background, BezierSurface, Bloom, Camera, Cel, Cels, Channel, Circle,
        CircleArc, Clip, Composite, Constraint, DepthOfField, Ellipse, Environment, Exposure,
        Frustum, Ground, HitBox, JointMap, Light, Line, MeshFrames, Model, ModelBuilder,
        ModelCamera, ModelNode, NameOrIndex, PixelCamera, Points, Polygon, Rectangle, Shape, Slice,
        Solid, SpringBones, Sprite, Studio, Style, Styled, Tag, TagDirection,
    };
    pub use crate::math::color::*;
    pub use crate::math::{
        Aabb, Angle, Axis, Color, Ease, Interpolate, Offset, Random, Rect, Spring, Transform,
        color, degrees, radians, turns,
    };
    pub use crate::scene::{
        Affected, Anchor, Canvas, Configure, EffectProperties, GraphicObject, Handle, NodeEffects,
        NodeId, NodeProperties, Place, Placed, Property, Scale, Scene, Spawn, Target, Value,
        WithEffects,
    };
    pub use crate::sound::{Cue, Cues, Sound};
    pub use crate::stage::{
        Beat, Hit, Layer, LayerFolder, LayerId, Ray, Stage, Timeline, Transition, View, beats,
    };
    pub use crate::{AnimationId, Direction, Event, EventKind, FrameRate, Length, Signal, Time};
}

/// The code in the README and the manual, as documentation tests.
#[cfg(all(doctest, feature = "cli", feature = "gltf", feature = "svg"))]
mod manual {
    #[doc = include_str!("../README.md")]
    mod readme {}
    #[doc = include_str!("../docs/getting-started.md")]
    mod getting_started {}
    #[doc = include_str!("../docs/tutorial-explainer.md")]
    mod tutorial_explainer {}
    #[doc = include_str!("../docs/tutorial-game.md")]
    mod tutorial_game {}
    #[doc = include_str!("../docs/tutorial-store.md")]
    mod tutorial_store {}
    #[doc = include_str!("../docs/gallery.md")]
    mod gallery {}
    #[doc = include_str!("../docs/recipes.md")]
    mod recipes {}
    #[doc = include_str!("../docs/coming-from.md")]
    mod coming_from {}
    #[doc = include_str!("../docs/upgrading.md")]
    mod upgrading {}
    #[doc = include_str!("../docs/contributing.md")]
    mod contributing {}
    #[doc = include_str!("../docs/explain.md")]
    mod explain {}
    #[doc = include_str!("../docs/objects.md")]
    mod objects {}
    #[doc = include_str!("../docs/time.md")]
    mod time {}
    #[doc = include_str!("../docs/authoring.md")]
    mod authoring {}
    #[doc = include_str!("../docs/sound.md")]
    mod sound {}
    #[doc = include_str!("../docs/sprites.md")]
    mod sprites {}
    #[doc = include_str!("../docs/characters.md")]
    mod characters {}
    #[doc = include_str!("../docs/games.md")]
    mod games {}
    #[doc = include_str!("../docs/formats.md")]
    mod formats {}
    #[doc = include_str!("../docs/command.md")]
    mod command {}
    #[doc = include_str!("../docs/player.md")]
    mod player {}
    #[doc = include_str!("../docs/export.md")]
    mod export {}
    #[doc = include_str!("../docs/embedding.md")]
    mod embedding {}
    #[doc = include_str!("../docs/web.md")]
    mod web {}
    #[doc = include_str!("../docs/light.md")]
    mod light {}
    #[doc = include_str!("../docs/rendering.md")]
    mod rendering {}
    #[doc = include_str!("../docs/architecture.md")]
    mod architecture {}
    #[doc = include_str!("../docs/performance.md")]
    mod performance {}
    #[doc = include_str!("../docs/credits.md")]
    mod credits {}
}
