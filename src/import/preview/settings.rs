use glam::{Vec2, Vec3};

use super::asset::{Asset, Content};
use super::framing::{FIELD, Framing, Layout};
use super::look::Look;
use crate::error::{Error, Result, Warning};
use crate::graphics::{Background, NameOrIndex};
use crate::math::{Angle, Color, degrees};
use crate::stage::Stage;
use crate::time::{FrameRate, Time};

/// How to show an [`Asset`]: which clip, how large, and from where. This is what the `kinora`
/// command renders.
///
/// With nothing set, a model is framed and lit at 1280x720 on a neutral background, and a sprite
/// or a drawing keeps its own size on a transparent one.
///
/// ```no_run
/// use kinora::import::{Asset, Preview};
/// use kinora::prelude::*;
///
/// let fox = Asset::open("Fox.glb")?;
/// let stage = Preview::new().clip("Run").size(320, 180).azimuth(degrees(90.0)).stage(&fox)?;
/// let mut engine = Engine::new(stage)?;
/// # Ok::<(), kinora::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Preview {
    pub(super) clip: Option<NameOrIndex>,
    pub(super) size: Option<[u32; 2]>,
    pub(super) rate: FrameRate,
    pub(super) background: Option<Color>,
    pub(super) view: View,
    pub(super) hidden: Vec<String>,
    pub(super) look: Look,
    pub(super) cap: Option<Time>,
    pub(super) turns_if_still: bool,
    pub(super) fit: Fit,
    /// Whether the clip will hold its end, and not loop.
    pub(crate) plays_once: bool,
    /// The automatic camera, if an earlier shot has worked it out.
    pub(crate) framing: Option<Framing>,
    /// Whether each cel of a sprite takes exactly one frame.
    pub(crate) frame_a_cel: bool,
    /// How much further round the camera stands, for one of several views at one scale.
    pub(crate) direction: Option<Angle>,
}

#[derive(Clone, Debug, Default)]
pub(super) enum View {
    /// The file's first camera, else the automatic one.
    #[default]
    First,
    File(NameOrIndex),
    Auto(Auto),
}

/// What the automatic camera takes in.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Fit {
    #[default]
    Clip,
    Moment(Time),
    AllClips,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Auto {
    pub azimuth: Angle,
    pub elevation: Angle,
    pub zoom: f32,
    pub orthographic: bool,
    pub turntable: bool,
    pub pixels_per_unit: Option<f32>,
    pub pivot: Option<Vec2>,
    pub field: Angle,
    pub eye: Option<Vec3>,
    pub target: Option<Vec3>,
}

impl Default for Auto {
    fn default() -> Self {
        let (azimuth, elevation) = (degrees(35.0), degrees(17.0));
        Self {
            azimuth,
            elevation,
            zoom: 1.0,
            orthographic: false,
            turntable: false,
            pixels_per_unit: None,
            pivot: None,
            field: FIELD,
            eye: None,
            target: None,
        }
    }
}

/// A preview's stage, and what the command wants to know about it.
#[cfg_attr(not(feature = "cli"), allow(dead_code))]
pub(crate) struct Shot {
    pub stage: Stage,
    /// The clip that plays, or the first of them.
    pub clip: Option<usize>,
    /// For a sprite, the duration of each cel in the order of showing.
    pub cels: Vec<Time>,
    /// Whether every frame is the same.
    pub is_still: bool,
    /// The automatic camera, and where that puts the model in the picture.
    pub framing: Option<Framing>,
    pub layout: Layout,
    pub warnings: Vec<Warning>,
}

impl Preview {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// Plays this animation or tag. By default a model plays its first, and a sprite every cel.
    ///
    /// A name that no clip has exactly is read further:
    ///
    /// | Name | What plays |
    /// | --- | --- |
    /// | `idle` | The clip that has those words and the least else, such as `Armature\|TRex_Idle` |
    /// | `auto` | A calm clip, or every clip of a model that has one for each object |
    /// | `Door+Lamp`, `all` | A model's clips together; a sprite's tags in turn, or all its cels |
    /// | `none` | A model at rest |
    /// | `idle,walk,auto` | The first of these that there is |
    pub fn clip(self, clip: impl Into<NameOrIndex>) -> Self {
        Self { clip: Some(clip.into()), ..self }
    }

    /// Plays no more than this much of the clip, from its start. A sprite ends on a whole cel.
    pub fn max_duration(self, duration: impl Into<Time>) -> Self {
        Self { cap: Some(duration.into()), ..self }
    }

    /// The picture's size in pixels. A sprite or a drawing is fitted inside, and pixel art that
    /// fits twice or more is enlarged by a whole factor.
    pub fn size(self, width: u32, height: u32) -> Self {
        Self { size: Some([width, height]), ..self }
    }

    /// The stage's frame rate; by default 30.
    pub fn frame_rate(self, rate: FrameRate) -> Self {
        Self { rate, ..self }
    }

    /// The colour behind it, which may be transparent.
    pub fn background(self, color: Color) -> Self {
        Self { background: Some(color), ..self }
    }

    /// Looks through this one of a model's cameras. By default it is the first, if there is one.
    pub fn camera(self, camera: impl Into<NameOrIndex>) -> Self {
        Self { view: View::File(camera.into()), ..self }
    }

    /// Uses the automatic camera, which holds still and takes in the whole clip with a small
    /// margin. Each setting that adjusts it chooses it too.
    pub fn auto_camera(self) -> Self {
        self.adjust(|_| {})
    }

    /// How far round from the front (+Z) towards +X the automatic camera stands; by default 35°.
    pub fn azimuth(self, angle: Angle) -> Self {
        self.adjust(|auto| auto.azimuth = angle)
    }

    /// How far above the level the automatic camera stands; by default 17°.
    pub fn elevation(self, angle: Angle) -> Self {
        self.adjust(|auto| auto.elevation = angle)
    }

    /// Makes the automatic camera show the model `factor` times as large.
    pub fn zoom(self, factor: f32) -> Self {
        self.adjust(|auto| auto.zoom = factor)
    }

    /// The automatic camera's vertical field of view; by default 24°.
    pub fn field_of_view(self, angle: Angle) -> Self {
        self.adjust(|auto| auto.field = angle)
    }

    /// Stands the automatic camera at a point in the model's coordinates, instead of fitting it. It
    /// looks in perspective at the [`target`](Self::target).
    pub fn eye(self, eye: impl Into<Vec3>) -> Self {
        self.adjust(|auto| auto.eye = Some(eye.into()))
    }

    /// What the [`eye`](Self::eye) looks at; by default the middle of the model. With no eye, it
    /// does nothing.
    pub fn target(self, target: impl Into<Vec3>) -> Self {
        self.adjust(|auto| auto.target = Some(target.into()))
    }

    /// Gives the automatic camera a parallel projection.
    pub fn orthographic(self) -> Self {
        self.adjust(|auto| auto.orthographic = true)
    }

    /// Makes the automatic camera circle once during the clip, or in four seconds around a still.
    pub fn turntable(self) -> Self {
        self.adjust(|auto| auto.turntable = true)
    }

    /// Gives a model that does not move a [turntable](Self::turntable), and changes nothing else.
    pub fn turntable_stills(self) -> Self {
        Self { turns_if_still: true, ..self }
    }

    /// Fits the automatic camera to the pose at this time alone, or a sprite to what its cel shows
    /// then, for a still that fills its frame.
    pub fn fit_moment(self, time: impl Into<Time>) -> Self {
        Self { fit: Fit::Moment(time.into()), ..self }
    }

    /// Fits the automatic camera to all of a model's clips, so that previews of each have the same
    /// scale, and the model's origin in the same place.
    pub fn fit_all_clips(self) -> Self {
        Self { fit: Fit::AllClips, ..self }
    }

    pub(crate) fn fits_all_clips(&self) -> bool {
        self.fit == Fit::AllClips
    }

    /// Gives the automatic camera a parallel projection at this scale, in place of a fitted one, so
    /// that previews of different models match.
    pub fn pixels_per_unit(self, pixels: f32) -> Self {
        self.orthographic().adjust(|auto| auto.pixels_per_unit = Some(pixels))
    }

    /// With [`pixels_per_unit`](Self::pixels_per_unit), puts the model's origin at these shares of
    /// the picture's width and height, from its top left. By default the model is centred.
    pub fn pivot(self, x: f32, y: f32) -> Self {
        self.adjust(|auto| auto.pivot = Some(Vec2::new(x, y)))
    }

    /// Leaves out every node of a model that has this name, or else the one of this index, with
    /// its descendants.
    pub fn hide(mut self, node: impl Into<String>) -> Self {
        self.hidden.push(node.into());
        self
    }

    fn adjust(self, change: impl FnOnce(&mut Auto)) -> Self {
        let mut auto = if let View::Auto(auto) = self.view { auto } else { Auto::default() };
        change(&mut auto);
        Self { view: View::Auto(auto), ..self }
    }

    /// A stage that plays one pass of the clip.
    ///
    /// # Errors
    ///
    /// If a setting makes no sense, or names a clip, camera or node that the asset lacks. The error
    /// then lists those that it has.
    pub fn stage(&self, asset: &Asset) -> Result<Stage> {
        self.shot(asset).map(|shot| shot.stage)
    }

    /// The indices of the clips that play.
    pub(crate) fn clips_of(&self, asset: &Asset) -> Result<Vec<usize>> {
        match &self.clip {
            Some(wanted) => super::clips::choose(asset, wanted).map_err(|error| asset.blame(error)),
            None => Ok(asset
                .model()
                .and_then(|model| model.clips().first())
                .map(|_| 0)
                .into_iter()
                .collect()),
        }
    }

    /// The longest that a pass may last.
    pub(super) fn cap(&self) -> Result<Time> {
        self.cap.map_or(Ok(Time::MAX), |cap| cap.checked("the preview's longest duration"))
    }

    /// Where in a pass of this length the preview is at `time`.
    pub(super) fn within(&self, time: Time, length: Time) -> Time {
        if self.plays_once || length == Time::ZERO { time } else { time.wrapped(length) }
    }

    pub(crate) fn shot(&self, asset: &Asset) -> Result<Shot> {
        let clips = self.clips_of(asset)?;
        let shot = match &asset.content {
            _ if self.size.is_some_and(|size| size.contains(&0)) => {
                Err(Error::invalid("the preview's size", "has no pixels"))
            }
            Content::Model(model) => self.of_model(model, &clips),
            Content::Sprite(sprite) => self.of_sprite(sprite, &clips),
            #[cfg(feature = "svg")]
            Content::Drawing(drawing) => self.of_drawing(drawing),
        };
        let checked = shot.and_then(|mut shot| shot.stage.take_error().map(|()| shot));
        checked.map_err(|error| asset.blame(error))
    }

    /// A shot of nothing but the background.
    pub(super) fn empty_shot(&self, [width, height]: [u32; 2], background: Option<Color>) -> Shot {
        let mut stage = Stage::new();
        stage.set_size(width, height);
        stage.set_frame_rate(self.rate);
        if let Some(color) = self.background.or(background).filter(|color| color.a != 0.0) {
            stage.add(Background::new(color));
        }
        let (cels, layout, warnings) = Default::default();
        Shot { stage, clip: None, cels, is_still: true, framing: None, layout, warnings }
    }
}
