use glam::{Affine3A, Vec2, Vec3};

use super::{Cue, Sound};
use crate::draw::{FillRule, Path};
use crate::error::{Error, Result};
use crate::graphics::{Font, Styled, Text};
use crate::math::color::BLACK;
use crate::math::{Aabb, Color, Rect};
use crate::scene::{Canvas, GraphicObject, Handle, NodeId, Place, Property, Scene, Spawn};

/// Shows the [cues](Sound::with_cues) of a sound while it is played, however that is timed.
///
/// They stand on their origin, which starts near the bottom of the default camera's picture.
///
/// ```
/// use kinora::prelude::*;
/// use kinora::sound::Subtitles;
///
/// let cues = Cues::new([Cue::new(1.0, 2.0, "Hello")])?;
/// let mut stage = Stage::new();
/// let voice = stage.add(Sound::from_fn(3.0, |_| [0.0; 2])?.with_cues(cues));
/// let subtitles = stage.add(Subtitles::of(voice).size(0.5));
/// stage.play(voice.play().delay(10.0));
///
/// let mut engine = Engine::new(stage)?;
/// engine.seek(11.5)?;
/// assert_eq!(engine.scene().get(subtitles).map(|caption| caption.text()), Some("Hello"));
/// # Ok::<(), kinora::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use = "nothing is drawn until it is added to a scene"]
pub struct Subtitles {
    sound: Handle<Sound>,
    caption: Caption,
}

impl Subtitles {
    /// White text of 0.42 units to the em on a dark plate, in lines of at most 12 units.
    pub fn of(sound: Handle<Sound>) -> Self {
        let caption = Caption { text: Text::new(""), size: 0.0, plate: BLACK.with_alpha(0.7) };
        Self { sound, caption }.size(0.42).wrap(12.0)
    }

    fn with_text(mut self, change: impl FnOnce(Text) -> Text) -> Self {
        self.caption.text = change(self.caption.text);
        self
    }

    /// Sets the size of the em, in units.
    pub fn size(mut self, size: f32) -> Self {
        self.caption.size = size;
        self.with_text(|text| text.size(size))
    }

    /// Sets the font.
    pub fn font(self, font: &Font) -> Self {
        self.with_text(|text| text.font(font))
    }

    /// Breaks lines that are wider than `width` units.
    pub fn wrap(self, width: f32) -> Self {
        self.with_text(|text| text.wrap(width))
    }

    /// Sets the colours of the text and of the plate behind it, which may be transparent.
    pub fn colors(mut self, text: Color, plate: Color) -> Self {
        self.caption.plate = plate;
        self.with_text(|own| own.fill(text))
    }
}

impl Spawn for Subtitles {
    type Object = Caption;

    fn spawn(self, scene: &mut Scene, parent: Option<NodeId>) -> Handle<Caption> {
        let Self { sound, caption } = self;
        match scene.require(sound) {
            Ok(Sound { cues: Some(_), .. }) => {}
            Ok(_) => {
                scene.fail(Error::invalid("the subtitles' sound", "has no cues: use `with_cues`"))
            }
            Err(error) => scene.fail(error),
        }
        let caption = caption.at(0.0, -4.1, 0.0).spawn(scene, parent);
        let get = |caption: &Caption| caption.text().to_owned();
        let set = |caption: &mut Caption, text: String| caption.text.set_content(text);
        scene.derive(Property::of(caption, "text", get, set), move |scene| {
            let spoken =
                scene.get(sound).and_then(|sound| Some(sound.cues.as_ref()?.at(sound.time()?)));
            spoken.into_iter().flatten().map(Cue::text).collect::<Vec<_>>().join("\n")
        });
        caption
    }
}

/// What [`Subtitles`] puts in a scene: text on a plate.
#[derive(Clone, Debug)]
pub struct Caption {
    text: Text,
    size: f32,
    plate: Color,
}

impl Caption {
    /// What it says now. Between cues that is nothing.
    pub fn text(&self) -> &str {
        self.text.content()
    }

    /// The plate, around the text's own origin.
    fn plate(&self) -> Rect {
        let (frame, margin) = (self.text.measure(), Vec2::new(0.6, 0.5) * self.size);
        Rect::new(frame.min - margin, frame.max + margin)
    }
}

impl GraphicObject for Caption {
    fn draw(&self, canvas: &mut Canvas) {
        if self.text().is_empty() {
            return;
        }
        let plate = self.plate();
        canvas.transformed(Affine3A::from_translation(Vec3::NEG_Y * plate.min.y), |canvas| {
            let outline = Path::rounded_rectangle(plate, 0.3 * self.size);
            canvas.fill(&outline, &self.plate.into(), FillRule::NonZero);
            self.text.draw(canvas);
        });
    }

    fn bounds(&self) -> Option<Aabb> {
        let Rect { min, max } = self.plate();
        Some(Rect::new([min.x, 0.0], [max.x, max.y - min.y]).into())
    }

    fn needs_refresh(&self) -> bool {
        false
    }

    fn check(&self) -> Result<()> {
        self.text.check()
    }
}
