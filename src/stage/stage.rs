use std::fmt;
use std::ops::{Deref, DerefMut};

use glam::Vec3;

use super::layer::Settings;
use super::playback::{Order, Playback, Scaled};
use super::{Layer, LayerFolder, LayerId, Timeline};
use crate::animation::{Animation, AnimationObject, Control};
use crate::error::Error;
use crate::event::AnimationId;
use crate::graphics::{Camera, Frustum, PixelCamera};
use crate::math::degrees;
use crate::math::portable::PortableFloat;
use crate::scene::{GraphicObject, Handle, NodeId, Place, Scene, Spawn, Value};
use crate::time::{FrameRate, Time};

/// A scene, its layers and the animations that they hold: a whole piece. It derefs to its [`Scene`].
///
/// A new stage has one layer and a camera on the +Z axis, which shows 9 units of height around the
/// origin in the plane z = 0: 16 by 9 at the default size of 1280×720. It runs at 30 frames a
/// second. A mistake made here becomes an error when an engine takes the stage.
///
/// ```
/// use kinora::prelude::*;
///
/// let mut stage = Stage::new();
/// let cube = stage.add(Solid::cuboid(2.0, 2.0, 2.0).material(CORAL));
/// stage.play(cube.turn(Vec3::Y, degrees(360.0)).over(4.0));
///
/// let overlay = stage.add_layer("overlay");
/// stage.add_camera(overlay);
/// stage.add_to(overlay, Solid::sphere(0.3).at(7.0, 4.0, 0.0));
/// stage.play_on(overlay, overlay.fade_in());
/// ```
#[derive(Clone)]
pub struct Stage {
    pub(crate) scene: Scene,
    pub(crate) playback: Playback,
    pub(super) timeline: Timeline,
    pub(super) setup: Setup,
}

#[derive(Clone, Copy)]
pub(super) struct Setup {
    pub layer: Handle<Layer>,
    pub camera: Handle<Camera>,
    pub frustum: Handle<Frustum>,
    /// The camera and frustum of layers that have none of their own.
    pub lens: [NodeId; 2],
}

const FIELD_DEGREES: f32 = 30.0;

fn add_default_lens(scene: &mut Scene, layer: NodeId) -> (Handle<Camera>, Handle<Frustum>) {
    let distance = 4.5 / (FIELD_DEGREES / 2.0).to_radians().portable_tan();
    let camera = scene.add_to(layer, Camera.at_point(Vec3::Z * distance));
    (camera, scene.add_to(camera, Frustum::perspective(degrees(FIELD_DEGREES), 0.25, 1000.0)))
}

impl Stage {
    /// An empty stage.
    pub fn new() -> Self {
        let mut scene = Scene::new();
        let layer = scene.add(Layer(Settings::default()).named("main"));
        scene.set_default_parent(layer.id());
        let (camera, frustum) = add_default_lens(&mut scene, layer.id());
        let lens = [camera.id(), frustum.id()];
        let setup = Setup { layer, camera, frustum, lens };
        Self { scene, playback: Playback::default(), timeline: Timeline::default(), setup }
    }

    /// Sets the size in pixels at which the piece is meant to be shown.
    pub fn set_size(&mut self, width: u32, height: u32) {
        match width.min(height) {
            0 => self.fail(Error::invalid(format!("a size of {width}x{height}"), "has no pixels")),
            _ => self.scene.size = [width, height],
        }
    }

    /// Sets the rate at which the piece is animated. An edit cannot change it; `Engine::revise` can.
    pub fn set_frame_rate(&mut self, rate: FrameRate) {
        if self.is_unstarted("the frame rate") {
            self.scene.frame_rate = rate;
        }
    }

    /// Makes every [`wait_for_key`](crate::animation::wait_for_key) played from now on take no
    /// time, as export does.
    pub fn skip_waits(&mut self, skip: bool) {
        self.scene.skips_waits = skip;
    }

    fn is_unstarted(&mut self, what: &str) -> bool {
        if self.playback.has_started() {
            self.fail(Error::invalid(what, "cannot be changed by an edit; use Engine::revise"));
        }
        !self.playback.has_started()
    }

    /// The layer that [`add`](Scene::add) and [`play`](Self::play) use. It starts at the back.
    pub fn default_layer(&self) -> Handle<Layer> {
        self.setup.layer
    }

    /// The stage's own camera.
    pub fn camera(&self) -> Handle<Camera> {
        self.setup.camera
    }

    /// The frustum that hangs from the stage's own camera.
    pub fn frustum(&self) -> Handle<Frustum> {
        self.setup.frustum
    }

    /// Shows the layers that have no camera of their own through another pair. They may be any
    /// nodes whose objects set a view and a projection, wherever in the scene they hang.
    pub fn set_camera(&mut self, camera: impl Into<NodeId>, frustum: impl Into<NodeId>) {
        self.setup.lens = self.existing([camera.into(), frustum.into()]);
    }

    /// Shows a layer, or those in a folder, through a pair of its own.
    pub fn set_layer_camera(
        &mut self,
        layer: impl Into<LayerId>,
        camera: impl Into<NodeId>,
        frustum: impl Into<NodeId>,
    ) {
        let lens = self.existing([camera.into(), frustum.into()]);
        self.change_layer(layer.into(), |settings| settings.lens = Some(lens));
    }

    /// Sees the stage through a new [`PixelCamera`], which shows at least `rows` rows of art pixels
    /// that are `pixel_size` units high.
    pub fn add_pixel_camera(&mut self, rows: u32, pixel_size: f32) -> Handle<PixelCamera> {
        let camera = self.add(PixelCamera::new(rows, pixel_size));
        self.set_camera(camera, camera);
        camera
    }

    /// Gives a layer or folder a camera of its own, like a new stage's, with its frustum as its child.
    pub fn add_camera(&mut self, layer: impl Into<LayerId>) -> Handle<Camera> {
        let layer = layer.into();
        let (camera, frustum) = add_default_lens(&mut self.scene, layer.0);
        self.set_layer_camera(layer, camera, frustum);
        camera
    }

    fn existing<const N: usize>(&mut self, nodes: [NodeId; N]) -> [NodeId; N] {
        if let Some(node) = nodes.iter().find(|&&node| !self.scene.contains(node)) {
            self.scene.fail(Error::Stale { what: format!("{node:?}") });
        }
        nodes
    }

    fn change_layer(&mut self, layer: LayerId, change: impl FnOnce(&mut Settings)) {
        self.existing([layer.0]);
        layer.settings_mut(&mut self.scene).map(change);
    }

    /// Adds a layer in front of the others. [`reparent`](Scene::reparent) puts it in a folder.
    pub fn add_layer(&mut self, name: &str) -> Handle<Layer> {
        self.add_root(Layer(Settings::default()), name)
    }

    /// Adds an empty folder in front of the layers.
    pub fn add_folder(&mut self, name: &str) -> Handle<LayerFolder> {
        self.add_root(LayerFolder(Settings::default()), name)
    }

    fn add_root<T: GraphicObject>(&mut self, object: T, name: &str) -> Handle<T> {
        object.named(name).spawn(&mut self.scene, None)
    }

    /// Every layer and folder with how many folders are around it, back to front, a folder before
    /// what it holds.
    pub fn layers(&self) -> Vec<(LayerId, usize)> {
        LayerId::all(&self.scene)
    }

    /// Places a layer or folder in time, counting from its folder's start. It shows from `start`
    /// up to `end`, which may be [`Time::MAX`], and its animations start and are cut off with it.
    pub fn set_span(
        &mut self,
        layer: impl Into<LayerId>,
        start: impl Into<Time>,
        end: impl Into<Time>,
    ) {
        let span = start.into().checked("a span's start").and_then(|start| {
            let end = end.into().checked("a span's end")?;
            (end - start).checked("a span's length").map(|_| [start, end])
        });
        match span {
            Ok(span) if self.is_unstarted("a layer's span") => {
                self.change_layer(layer.into(), |settings| settings.span = span);
            }
            Ok(_) => {}
            Err(error) => self.fail(error),
        }
    }

    /// The timeline of scenes, which plays from the start beside the other animations.
    pub fn timeline(&mut self) -> &mut Timeline {
        self.is_unstarted("the timeline");
        &mut self.timeline
    }

    /// Plays an animation on the default layer: from the start, or in an edit from now.
    pub fn play(&mut self, animation: impl AnimationObject) -> AnimationId {
        self.play_on(self.setup.layer, animation)
    }

    /// Plays an animation on a layer or folder, with whose span it starts and with which it pauses.
    pub fn play_on(
        &mut self,
        layer: impl Into<LayerId>,
        animation: impl AnimationObject,
    ) -> AnimationId {
        self.enlist(layer.into(), Animation::new(animation), None)
    }

    pub(crate) fn enlist(
        &mut self,
        layer: LayerId,
        animation: Animation,
        frames: Option<u64>,
    ) -> AnimationId {
        self.existing([layer.0]);
        self.playback.play(Some(layer), animation, frames, &mut self.scene)
    }

    /// The animations on a layer or folder that have neither finished nor been cancelled. Those on
    /// the layers within a folder are not counted as the folder's.
    pub fn playing_on(&self, layer: impl Into<LayerId>) -> impl Iterator<Item = AnimationId> {
        self.playback.layers.playing_on(layer.into())
    }

    /// Whether an animation has been played and has neither finished nor been cancelled.
    pub fn is_running(&self, animation: AnimationId) -> bool {
        self.playback.layers.get(animation).is_some_and(|track| !track.is_finished)
    }

    fn control(&mut self, animation: AnimationId, control: Control) {
        self.playback.order_control(Order::Control(animation, control));
    }

    /// Holds an animation where it is. One that is over is passed over, as by all but `rewind`.
    pub fn pause(&mut self, animation: AnimationId) {
        self.control(animation, Control::Pause);
    }

    /// Lets an animation go on after [`pause`](Self::pause), with any of its objects that returned
    /// [`Pause`](crate::animation::FrameState::Pause).
    pub fn resume(&mut self, animation: AnimationId) {
        self.control(animation, Control::Resume);
    }

    /// Ends an animation where it is, with no event.
    pub fn cancel(&mut self, animation: AnimationId) {
        self.control(animation, Control::Cancel);
    }

    /// Skips an animation to its end, as when a player skips a cutscene. Its end values are
    /// written, its edits and steppers run and its signals fire, all on this frame, and nothing
    /// else moves. What is endless in it stops where it is, and a wait for a key is passed over.
    pub fn finish(&mut self, animation: AnimationId) {
        self.control(animation, Control::Finish { is_silent: false });
    }

    /// Like [`finish`](Self::finish), with no event but the animation's own `Finished`.
    pub fn finish_silently(&mut self, animation: AnimationId) {
        self.control(animation, Control::Finish { is_silent: true });
    }

    /// How fast time passes for all that plays on a layer, or within a folder: 1 to begin with, 0
    /// for standing still, and at most 1,000. Scales within each other multiply.
    ///
    /// It is a value like any other, so set it, tween it or derive it; play that on another layer,
    /// or it slows itself. As it stands at the end of a frame, it holds until the next. A stepper
    /// is called once for each whole frame of its own time: at 0.5, on every second frame. A stage
    /// with a time scale is sought by replaying, as one with a stepper is.
    ///
    /// ```
    /// use kinora::prelude::*;
    ///
    /// let mut stage = Stage::new();
    /// let world = stage.add_layer("world");
    /// let bullet = stage.add_to(world, Circle::new(0.1));
    /// stage.play_on(world, bullet.x().to(100.0).over(10.0));
    /// let pace = stage.time_scale(world);
    /// stage.play(pace.set(0.25).delay(1.0));
    ///
    /// let mut engine = Engine::new(stage)?;
    /// engine.seek(5.0)?;
    /// assert_eq!(bullet.x().get(engine.scene()), 20.0);
    /// # Ok::<(), kinora::Error>(())
    /// ```
    pub fn time_scale(&mut self, layer: impl Into<LayerId>) -> Value<f32> {
        self.playback.time_scale(Scaled::Layer(layer.into()), &mut self.scene)
    }

    /// Like [`time_scale`](Self::time_scale), for one played animation.
    pub fn time_scale_of(&mut self, animation: AnimationId) -> Value<f32> {
        self.playback.time_scale(Scaled::Animation(animation), &mut self.scene)
    }

    /// Starts an animation again from its frame 0. One that an edit played is gone once it has
    /// finished, and is then an error.
    pub fn rewind(&mut self, animation: AnimationId) {
        match self.playback.layers.get(animation).is_some() {
            true => self.control(animation, Control::Rewind),
            false => self.fail(Error::Stale { what: "the animation to rewind".into() }),
        }
    }

    /// Lengthens or shortens an animation's range of frames. A lone stepper is called for the new
    /// range; anything else is cut off, or holds its end.
    pub fn set_length(&mut self, animation: AnimationId, length: impl Into<Time>) {
        match length.into().checked("an animation's new length") {
            Ok(length) => self.control(animation, Control::SetLength(length)),
            Err(error) => self.fail(error),
        }
    }

    /// Pauses or resumes every animation on a layer, or within a folder.
    pub fn set_paused(&mut self, layer: impl Into<LayerId>, paused: bool) {
        self.change_layer(layer.into(), |settings| settings.paused = paused);
        self.playback.order_control(Order::ReviewLayers);
    }

    /// Whether a sequence is halted at a [`wait_for_key`](crate::animation::wait_for_key).
    pub fn is_waiting(&self) -> bool {
        self.playback.is_waiting_for_key()
    }

    /// Ends every [`wait_for_key`](crate::animation::wait_for_key) that has been reached.
    pub fn proceed(&mut self) {
        self.playback.order_control(Order::Proceed);
    }
}

impl Default for Stage {
    fn default() -> Self {
        Self::new()
    }
}

impl Deref for Stage {
    type Target = Scene;

    fn deref(&self) -> &Scene {
        &self.scene
    }
}

impl DerefMut for Stage {
    fn deref_mut(&mut self) -> &mut Scene {
        &mut self.scene
    }
}

impl fmt::Debug for Stage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Stage").field("scene", &self.scene).finish_non_exhaustive()
    }
}
