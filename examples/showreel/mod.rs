//! Half a minute of what Kinora can do, a chapter to a file.

#[path = "../shared/look.rs"]
mod look;
#[path = "../shared/pip.rs"]
mod pip;

mod characters;
mod charts;
mod depth;
mod lettering;
mod rewind;
mod shapes;
mod titles;

use kinora::Result;
use kinora::prelude::*;
use look::{MARGIN, Type};

/// Builds a chapter in its layers, and returns its animation.
type Build = fn(&mut Chapter) -> Result<Animation>;

pub fn showreel() -> Result<Stage> {
    const BEAT: f64 = 0.6;
    let chapters: [(&str, Build, f64, Option<Transition>); 8] = [
        ("Kinora", titles::opening, 4.4, Some(Transition::cut())),
        ("Type", lettering::build, 4.2, Some(Transition::wipe(BEAT, Vec2::NEG_X))),
        ("Shapes", shapes::build, 4.6, Some(Transition::slide(BEAT, Vec2::Y))),
        ("Charts", charts::build, 4.0, Some(Transition::wipe(BEAT, Vec2::Y))),
        ("Depth", depth::build, 4.2, Some(Transition::slide(BEAT, Vec2::NEG_X))),
        ("Characters", characters::build, 5.0, Some(Transition::wipe(BEAT, Vec2::NEG_Y))),
        ("Rewind", rewind::build, 5.6, Some(Transition::wipe(BEAT, Vec2::X))),
        ("End", titles::closing, 3.4, None),
    ];

    let (mut stage, fonts) = (Stage::new(), Type::load()?);
    for (number, (name, build, seconds, transition)) in chapters.into_iter().enumerate() {
        let folder = stage.add_folder(name);
        let [picture, words] = ["picture", "words"].map(|part| stage.add_layer(part));
        stage.reparent(picture, folder);
        stage.reparent(words, folder);
        let label = format!("{number:02}   {}", name.to_uppercase());
        let mut chapter = Chapter { stage: &mut stage, fonts: &fonts, picture, words, label };
        let animation = build(&mut chapter)?.lasting(seconds);
        stage.timeline().scene(folder, animation);
        if let Some(transition) = transition {
            stage.timeline().transition(transition);
        }
    }
    Ok(stage)
}

/// A chapter has two layers, so that its words stay put when its picture has a camera of its own.
struct Chapter<'a> {
    stage: &'a mut Stage,
    fonts: &'a Type,
    picture: Handle<Layer>,
    words: Handle<Layer>,
    label: String,
}

impl Chapter<'_> {
    /// Adds to the picture.
    fn add<S: Spawn>(&mut self, object: S) -> Handle<S::Object> {
        self.stage.add_to(self.picture, object)
    }

    /// Adds to the words, in front of the picture.
    fn write<S: Spawn>(&mut self, object: S) -> Handle<S::Object> {
        self.stage.add_to(self.words, object)
    }

    /// Gives the picture a camera that looks at `target`. Its frustum is off centre, which puts
    /// the target `shift` units to the right without skewing it.
    fn look_from(&mut self, eye: [f32; 3], target: [f32; 3], shift: f32) -> Handle<Camera> {
        let camera = self.add(Camera::looking(eye, Vec3::from(target) - Vec3::from(eye), Vec3::Y));
        let [left, right, bottom, top] =
            [-8.0 - shift, 8.0 - shift, -4.5, 4.5].map(|side| side * 0.06);
        let frustum = Frustum::off_center(left, right, bottom, top, 1.0, 100.0);
        let frustum = self.stage.add_to(camera, frustum);
        self.stage.set_layer_camera(self.picture, camera, frustum);
        camera
    }

    /// The chapter's name at the top, and at the bottom the call that it shows.
    fn frame(&mut self, color: Color, code: &str) -> Animation {
        let label = self.fonts.body(&self.label, 0.25).letter_spacing(0.14).align(Align::Left);
        let label = self.write(label.fill(color).at(MARGIN, 3.6, 0.0));
        let code = self.fonts.code(code, 0.26).fill(color.with_alpha(0.8));
        let code = self.write(code.at(MARGIN, -3.45, 0.0));
        label
            .reveal(Reveal::Letters)
            .over(0.6)
            .then(code.reveal(Reveal::Typed).over(0.8))
            .delay(0.2)
    }

    /// A few large words at the left, the last of them in another colour.
    fn headline(&mut self, words: &str, color: Color, accent: Color) -> Animation {
        let last = words.rsplit('\n').next().unwrap_or(words);
        let text = self.fonts.display(words, 1.3).align(Align::Left);
        let text = self.write(text.fill(color).highlight(last, accent).at(MARGIN - 0.05, 0.2, 0.0));
        text.reveal(Reveal::Words).over(0.9).delay(0.25)
    }
}
