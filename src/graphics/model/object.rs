//! The model as a graphic object.

use std::fmt;
use std::sync::Arc;

use glam::{Affine3A, Mat3A, Vec3, Vec3A};

use super::adjustments::Adjustments;
use super::cached::Cached;
use super::curve::Owner;
use super::data::{ModelData, ModelNode};
use super::fixtures::ModelCamera;
use super::playback::Playback;
use super::pose::{Locals, Pose};
use super::posing::UNSCALED;
use super::surface::Surface;
use super::{Clip, NameOrIndex};
use crate::draw::LightSource;
use crate::error::{Error, Result, Warning, ensure_finite};
use crate::event::Signal;
use crate::graphics::{Camera, Frustum};
use crate::math::color::WHITE;
use crate::math::portable::PortableVec3;
use crate::math::{Aabb, Color};
use crate::scene::{Canvas, GraphicObject, Handle, Property};
use crate::time::Time;

/// Meshes on a tree of nodes, with the skins, morph targets and clips that move them.
///
/// A model comes from a glTF file or a [`ModelBuilder`](super::ModelBuilder). Clones share all of
/// that and have a pose each, so a crowd is a model added many times. Nodes, clips and cameras
/// keep the indices that they had in the file. A node's index is also its
/// [socket](crate::scene::Scene::attach), from which props hang.
///
/// ```no_run
/// use kinora::prelude::*;
///
/// # #[cfg(feature = "gltf")] {
/// let mut fox = Model::open("Fox.glb")?.fit(3.0);
/// fox.set_clip("Run", 0.25)?;
/// println!("the head is at {}", fox.node_transform("b_Head_05")?.translation);
/// # }
/// # Ok::<(), kinora::Error>(())
/// ```
pub struct Model {
    pub(super) data: Arc<ModelData>,
    pub(super) playback: Playback,
    pub(super) adjustments: Option<Box<Adjustments>>,
    /// What [`Model::fit`] chose: a scale, and then an offset.
    fit: (f32, Vec3),
    camera: Option<u32>,
    pub(super) tint: Color,
    pub(super) pose: Cached<Box<Pose>>,
    pub(super) surface: Cached<Box<Surface>>,
    unabridged: Cached<Box<Pose>>,
    world: Affine3A,
}

impl Model {
    pub(super) fn from_data(data: ModelData) -> Self {
        Self {
            data: Arc::new(data),
            playback: Playback::default(),
            adjustments: None,
            fit: (1.0, Vec3::ZERO),
            camera: None,
            tint: WHITE,
            pose: Cached::default(),
            surface: Cached::default(),
            unabridged: Cached::default(),
            world: Affine3A::IDENTITY,
        }
    }

    /// Centres the model on its origin and resizes it so that its longest side is `size`, as it is
    /// posed now. The size must be above zero.
    #[must_use]
    pub fn fit(mut self, size: f32) -> Self {
        self.fit = (1.0, Vec3::ZERO);
        self.invalidate();
        let bounds = self.posed_bounds().unwrap_or(Aabb::new(Vec3::ZERO, Vec3::ZERO));
        let longest = bounds.size().max_element();
        let scale = if longest > 0.0 { size / longest } else { size };
        self.fit = (scale, -bounds.center() * scale);
        self.invalidate();
        self
    }

    /// With the colour of each of its materials multiplied by `tint`, as a team's colour or a
    /// flash of damage. An alpha below 1 fades the whole model.
    #[must_use]
    pub fn tint(self, tint: Color) -> Self {
        Self { tint, ..self }
    }

    /// Shows another of the file's scenes than its default one.
    ///
    /// # Errors
    ///
    /// If it has no such scene.
    pub fn with_scene(mut self, scene: impl Into<NameOrIndex>) -> Result<Self> {
        let names = self.data.scenes.iter().map(|scene| scene.name.as_deref());
        let scene = scene.into().find("scene", names)?;
        self.data_mut().choose_scene(scene);
        Ok(self)
    }

    /// Shows one of the sets of materials that its file offers.
    ///
    /// # Errors
    ///
    /// If it has no such variant.
    pub fn with_variant(mut self, variant: impl Into<NameOrIndex>) -> Result<Self> {
        let index = variant.into().find("variant", self.variants())?;
        let ModelData { parts, variants, .. } = self.data_mut();
        for (part, mesh, material) in &variants[index].parts {
            (parts[*part].mesh, parts[*part].material) = (mesh.clone(), *material);
        }
        Ok(self)
    }

    /// Chooses which of its cameras gives the view and projection when the model is made a layer's
    /// camera and frustum. By default it is the first that is in the scene.
    ///
    /// # Errors
    ///
    /// If it has no such camera, or the camera is on no node of the scene.
    pub fn with_camera(mut self, camera: impl Into<NameOrIndex>) -> Result<Self> {
        let index = self.find_camera(camera)?;
        if self.data.cameras[index].node.is_none() {
            return Err(Error::invalid(format!("camera {index}"), "is on no node of the scene"));
        }
        self.camera = Some(index as u32);
        Ok(self)
    }

    /// Leaves out the lights that came with it, so that the layer's own light it.
    #[must_use]
    pub fn without_lights(mut self) -> Self {
        self.data_mut().lamps.clear();
        self
    }

    /// Puts a marker, such as a footstep, at a time within a clip. Playing the clip across that
    /// time sends the signal.
    ///
    /// # Errors
    ///
    /// If it has no such clip, or the time is outside the clip.
    pub fn with_marker(
        mut self,
        clip: impl Into<NameOrIndex>,
        time: impl Into<Time>,
        signal: impl Into<Signal>,
    ) -> Result<Self> {
        let signal = signal.into();
        let (index, what) = (self.find_clip(clip)?, format!("the marker {signal:?}"));
        let (time, duration) = (time.into().checked(&what)?, self.data.clips[index].duration);
        if time > duration {
            return Err(Error::invalid(what, format!("is at {time}, in a clip of {duration}")));
        }
        let markers = &mut self.data_mut().clips[index].markers;
        markers.insert(markers.partition_point(|(other, _)| *other <= time), (time, signal));
        Ok(self)
    }

    /// Its clips.
    pub fn clips(&self) -> &[Clip] {
        &self.data.clips
    }

    /// Its nodes, whichever scene they are in.
    pub fn nodes(&self) -> &[ModelNode] {
        &self.data.nodes
    }

    /// The indices of the nodes in the scene that it shows, in rising order.
    pub fn scene_nodes(&self) -> impl Iterator<Item = usize> {
        (0..self.data.nodes.len()).filter(|&node| self.data.in_scene[node])
    }

    /// The names of its file's scenes.
    pub fn scenes(&self) -> impl ExactSizeIterator<Item = Option<&str>> {
        self.data.scenes.iter().map(|scene| scene.name.as_deref())
    }

    /// The names of the sets of materials that its file offers.
    pub fn variants(&self) -> impl ExactSizeIterator<Item = Option<&str>> + Clone {
        self.data.variants.iter().map(|variant| variant.name.as_deref())
    }

    /// Its cameras.
    pub fn cameras(&self) -> &[ModelCamera] {
        &self.data.cameras
    }

    /// Whether it brings lights of its own, which then replace its layer's default ones.
    pub fn has_lights(&self) -> bool {
        self.data.lamps.iter().any(|lamp| self.data.in_scene[lamp.node])
    }

    /// The flaws in its file that did not stop it from loading.
    pub fn warnings(&self) -> &[Warning] {
        &self.data.warnings
    }

    /// A clip's index.
    ///
    /// # Errors
    ///
    /// If it has no such clip. The error lists those that it has.
    pub fn find_clip(&self, clip: impl Into<NameOrIndex>) -> Result<usize> {
        clip.into().find("clip", self.data.clips.iter().map(Clip::name))
    }

    /// A node's index.
    ///
    /// # Errors
    ///
    /// If it has no such node. The error lists those that it has.
    pub fn find_node(&self, node: impl Into<NameOrIndex>) -> Result<usize> {
        node.into().find("node", self.data.nodes.iter().map(ModelNode::name))
    }

    /// A camera's index. The name of its node will do too.
    ///
    /// # Errors
    ///
    /// If it has no such camera. The error lists those that it has.
    pub fn find_camera(&self, camera: impl Into<NameOrIndex>) -> Result<usize> {
        let (camera, cameras) = (camera.into(), self.data.cameras.iter());
        camera.find("camera", cameras.clone().map(ModelCamera::name)).or_else(|error| {
            let carriers = cameras.map(|camera| self.data.nodes[camera.node?].name());
            camera.find("camera", carriers).map_err(|_| error)
        })
    }

    /// What a camera takes in now: its own vertical field, and the width of the picture.
    ///
    /// # Errors
    ///
    /// If it has no such camera.
    pub fn frustum(&self, camera: impl Into<NameOrIndex>) -> Result<Frustum> {
        let index = self.find_camera(camera)?;
        let values = self.values_of(Owner::Camera(index)).unwrap_or_default();
        Ok(self.data.cameras[index].lens.frustum(values, self.fit.0))
    }

    /// Every vertex of the meshes that are shown, morphed and skinned as the pose has it now, in
    /// the model's own coordinates.
    pub fn posed_vertices(&self) -> impl Iterator<Item = Vec3> {
        self.surface().parts(&self.data, self.pose()).flat_map(|posed| posed.vertices())
    }

    /// The least box around [`posed_vertices`](Self::posed_vertices), if there are any.
    ///
    /// [`bounds`](GraphicObject::bounds) is a little larger and much quicker.
    pub fn posed_bounds(&self) -> Option<Aabb> {
        Aabb::of_points(self.posed_vertices())
    }

    /// Each joint's parent joint, if it has one, and the joint itself. In a model with no skin,
    /// every node counts as a joint.
    #[cfg(feature = "player")]
    pub(crate) fn bones(&self) -> impl Iterator<Item = (Option<usize>, usize)> {
        let counts = |&node: &usize| self.data.skins.is_empty() || self.data.nodes[node].is_joint;
        let bone = move |node: usize| (self.data.nodes[node].parent.filter(counts), node);
        self.scene_nodes().filter(counts).map(bone)
    }

    #[inline]
    pub(crate) fn data(&self) -> &ModelData {
        &self.data
    }

    pub(crate) fn data_mut(&mut self) -> &mut ModelData {
        self.invalidate();
        Arc::make_mut(&mut self.data)
    }

    pub(crate) fn fitted(&self) -> (f32, Vec3) {
        self.fit
    }

    #[inline]
    pub(super) fn invalidate(&mut self) {
        self.pose.invalidate();
        self.surface.invalidate();
        self.unabridged.invalidate();
    }

    #[inline]
    pub(super) fn pose(&self) -> &Pose {
        self.pose.get(|pose| self.update_pose(pose))
    }

    /// Overwrites a pose of this model with the one that it has now.
    pub(super) fn update_pose(&self, pose: &mut Pose) {
        let matrix3 = Mat3A::from_diagonal(Vec3::splat(self.fit.0));
        let root = Affine3A { matrix3, translation: self.fit.1.into() };
        let adjustments = self.adjustments.as_deref().filter(|own| own.changes_pose());
        if adjustments.is_none() && pose.shortcut(&self.data, &self.playback, root) {
            return;
        }
        pose.sample(&self.data, &self.playback);
        match adjustments {
            Some(adjustments) => adjustments.finish(&self.data, root, &self.world, pose),
            None => pose.compose(&self.data, root),
        }
    }

    /// The pose's locals, with the placements that a shortcut leaves out.
    pub(super) fn locals(&self) -> &Locals {
        match &self.pose().locals {
            locals if !locals.blocks.is_empty() => locals,
            _ => &self.unabridged.get(|pose| pose.sample(&self.data, &self.playback)).locals,
        }
    }

    pub(super) fn surface(&self) -> &Surface {
        self.surface.get(|surface| surface.update(&self.data, self.pose(), self.hidden()))
    }

    /// The nodes that have been hidden by hand.
    pub(super) fn hidden(&self) -> &[usize] {
        self.adjustments.as_ref().map_or(&[], |adjustments| &adjustments.hidden)
    }

    fn values_of(&self, owner: Owner) -> Option<&[f32]> {
        self.pose().values_of(&self.data, owner)
    }

    /// Visits its lights as they are now, in its own coordinates.
    pub(crate) fn lights(&self, mut visit: impl FnMut(LightSource)) {
        for lamp in self.data.lamps.iter().filter(|lamp| self.surface().shown[lamp.node]) {
            let place = self.pose().matrix(self.data.nodes[lamp.node].slot);
            visit(lamp.source(self.values_of(lamp.light).unwrap_or_default(), place, self.fit.0));
        }
    }

    fn draw_camera(&self, canvas: &mut Canvas) -> Option<()> {
        let first = || self.data.cameras.iter().position(|camera| camera.node.is_some());
        let index = self.camera.map(|index| index as usize).or_else(first)?;
        let place = self.pose().matrix(self.data.nodes[self.data.cameras[index].node?].slot);
        canvas.set_view(Camera::view_from(&(canvas.world() * *place)));
        canvas.set_projection(self.frustum(index).ok()?.projection(canvas.aspect()));
        Some(())
    }

    /// The node of the nth mesh that it draws, or of a joint of that mesh's skin.
    pub(crate) fn joint_of(&self, nth: usize, joint: Option<usize>) -> Option<usize> {
        let part = self.surface().parts(&self.data, self.pose()).nth(nth)?.part;
        Some(part.skin.zip(joint).map_or(part.node, |(skin, at)| self.data.skins[skin].joints[at]))
    }
}

impl Handle<Model> {
    /// Its [tint](Model::tint), which multiplies the colours of its materials.
    pub fn tint(self) -> Property<Color> {
        Property::of(self, "tint", |model| model.tint, |model, tint| model.tint = tint)
    }
}

impl GraphicObject for Model {
    fn draw(&self, canvas: &mut Canvas) {
        self.draw_camera(canvas);
        let mut is_dark = self.has_lights();
        self.lights(|light| {
            canvas.light(light);
            is_dark = false;
        });
        if is_dark {
            // Its lights are switched off, which is no reason for the studio's to come on.
            canvas.light(LightSource::Ambient { sky: Vec3::ZERO, ground: Vec3::ZERO });
        }
        canvas.faded(self.tint.a, |canvas| self.draw_parts(canvas));
    }

    /// A model with lights has none, since they shine into the picture from outside it.
    fn bounds(&self) -> Option<Aabb> {
        self.surface().bounds(&self.data, self.pose()).filter(|_| !self.has_lights())
    }

    fn rough_bounds(&self) -> Option<Aabb> {
        let (Aabb { min, max }, (scale, offset)) = (self.data.rest_bounds?, self.fit);
        Some(Aabb { min: min * scale + offset, max: max * scale + offset })
    }

    fn refresh(&mut self, world: &Affine3A) {
        let constrained = self.adjustments.as_ref().is_some_and(|own| own.depends_on_world());
        if std::mem::replace(&mut self.world, *world) != *world && constrained {
            self.invalidate();
        }
    }

    fn check(&self) -> Result<()> {
        ensure_finite("the model's tint", &self.tint.to_array())?;
        match self.fit.0 > 0.0 && self.fit.0.is_finite() && self.fit.1.is_finite() {
            true => Ok(()),
            false => Err(Error::invalid(
                "the size that a model is fitted to",
                "is not a finite number above zero",
            )),
        }
    }

    fn socket(&self, index: usize) -> Option<Affine3A> {
        let joint = *self.pose().matrix(self.data.nodes.get(index & !UNSCALED)?.slot);
        if index & UNSCALED == 0 {
            return Some(joint);
        }
        let (x, y) = (joint.matrix3.x_axis, joint.matrix3.y_axis);
        let x = x.normalize_or(Vec3A::X);
        let y = y.reject_from_normalized(x).normalize_or(x.any_orthonormal_vector());
        Some(Affine3A::from_cols(x, y, x.portable_cross(y), joint.translation))
    }

    fn heap_bytes(&self) -> usize {
        let adjustments = self.adjustments.as_ref().map_or(0, |own| own.heap_bytes());
        let pose =
            self.pose.peek(|own| own.heap_bytes()) + self.surface.peek(|own| own.heap_bytes());
        self.playback.heap_bytes()
            + adjustments
            + pose
            + self.unabridged.peek(|own| own.heap_bytes())
    }
}

impl Clone for Model {
    fn clone(&self) -> Self {
        Self {
            data: Arc::clone(&self.data),
            playback: self.playback.clone(),
            adjustments: self.adjustments.clone(),
            pose: Cached::default(),
            surface: Cached::default(),
            unabridged: Cached::default(),
            ..*self
        }
    }

    /// Keeps every buffer, so that a seek allocates nothing.
    #[inline]
    fn clone_from(&mut self, source: &Self) {
        if !Arc::ptr_eq(&self.data, &source.data) {
            self.data = Arc::clone(&source.data);
        }
        self.playback.clone_from(&source.playback);
        match (&mut self.adjustments, &source.adjustments) {
            (Some(own), None) => (**own).clone_from(&Adjustments::NONE),
            (own, theirs) => own.clone_from(theirs),
        }
        (self.fit, self.camera, self.world) = (source.fit, source.camera, source.world);
        self.tint = source.tint;
        self.invalidate();
    }
}

impl fmt::Debug for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ModelData { nodes, parts, clips, .. } = &*self.data;
        write!(f, "Model({} nodes, {} meshes, {} clips)", nodes.len(), parts.len(), clips.len())
    }
}
