use super::asset::{Asset, Content};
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

#[derive(Clone, Copy, Debug)]
pub(super) struct Auto {
    pub azimuth: Angle,
    pub elevation: Angle,
    pub zoom: f32,
    pub orthographic: bool,
    pub turntable: bool,
}

impl Default for Auto {
    fn default() -> Self {
        let (azimuth, elevation) = (degrees(35.0), degrees(17.0));
        Self { azimuth, elevation, zoom: 1.0, orthographic: false, turntable: false }
    }
}

/// A preview's stage, and what the command wants to know about it.
#[cfg_attr(not(feature = "cli"), allow(dead_code))]
pub(crate) struct Shot {
    pub stage: Stage,
    /// The clip that plays.
    pub clip: Option<usize>,
    /// For a sprite, the duration of each cel in the order of showing.
    pub cels: Vec<Time>,
    pub warnings: Vec<Warning>,
}

impl Preview {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// Plays this animation or tag. By default a model plays its first, and a sprite every cel.
    pub fn clip(self, clip: impl Into<NameOrIndex>) -> Self {
        Self { clip: Some(clip.into()), ..self }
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

    /// Gives the automatic camera a parallel projection.
    pub fn orthographic(self) -> Self {
        self.adjust(|auto| auto.orthographic = true)
    }

    /// Makes the automatic camera circle once during the clip, or in four seconds around a still.
    pub fn turntable(self) -> Self {
        self.adjust(|auto| auto.turntable = true)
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

    /// A stage that plays one pass of the clip. A clip, camera or node that the asset lacks is an
    /// error that lists those it has.
    pub fn stage(&self, asset: &Asset) -> Result<Stage> {
        self.shot(asset).map(|shot| shot.stage)
    }

    /// The index of the clip that plays.
    pub(crate) fn clip_of(&self, asset: &Asset) -> Result<Option<usize>> {
        let names = asset.clip_names();
        let first = matches!(asset.content, Content::Model(_)) && !names.is_empty();
        match &self.clip {
            Some(clip) => {
                clip.find("clip", names.into_iter()).map(Some).map_err(|error| asset.blame(error))
            }
            None => Ok(first.then_some(0)),
        }
    }

    pub(crate) fn shot(&self, asset: &Asset) -> Result<Shot> {
        let clip = self.clip_of(asset)?;
        let shot = match &asset.content {
            _ if self.size.is_some_and(|size| size.contains(&0)) => {
                Err(Error::invalid("the preview's size", "has no pixels"))
            }
            Content::Model(model) => self.of_model(model, clip),
            Content::Sprite(sprite) => self.of_sprite(sprite, clip),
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
        Shot { stage, clip: None, cels: Vec::new(), warnings: Vec::new() }
    }
}
