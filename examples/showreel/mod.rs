//! Three quarters of a minute of what Kinora can do, a chapter to a file.

#[path = "../shared/look.rs"]
mod look;
#[path = "../shared/music.rs"]
mod music;
#[path = "../shared/pip.rs"]
mod pip;

mod characters;
mod code;
mod depth;
mod formulas;
mod lettering;
mod plots;
mod rewind;
mod shapes;
mod titles;

use kinora::Result;
use kinora::explain::{Arrange, Code, Side};
use kinora::prelude::*;
use look::Type;
use music::{BEAT, music};

/// Builds a chapter in its layers, and returns its animation.
type Build = fn(&mut Chapter) -> Result<Animation>;

pub fn showreel() -> Result<Stage> {
    let chapters: [(&str, Build, f64, Option<Transition>); 10] = [
        ("Kinora", titles::opening, 4.4, Some(Transition::cut())),
        ("Type", lettering::build, 4.2, Some(Transition::wipe(BEAT, Vec2::NEG_X))),
        ("Shapes", shapes::build, 4.6, Some(Transition::slide(BEAT, Vec2::Y))),
        ("Formulas", formulas::build, 6.2, Some(Transition::wipe(BEAT, Vec2::Y))),
        ("Plots", plots::build, 6.0, Some(Transition::slide(BEAT, Vec2::NEG_X))),
        ("Code", code::build, 5.6, Some(Transition::wipe(BEAT, Vec2::X))),
        ("Depth", depth::build, 4.2, Some(Transition::slide(BEAT, Vec2::NEG_X))),
        ("Characters", characters::build, 5.0, Some(Transition::wipe(BEAT, Vec2::NEG_Y))),
        ("Rewind", rewind::build, 5.6, Some(Transition::wipe(BEAT, Vec2::X))),
        ("End", titles::closing, 3.4, None),
    ];

    let (mut stage, fonts) = (Stage::new(), Type::load()?);
    let mut length = Time::ZERO;
    for (name, build, seconds, transition) in chapters {
        let folder = stage.add_folder(name);
        let [picture, words] = ["picture", "words"].map(|part| stage.add_layer(part));
        stage.reparent(picture, folder);
        stage.reparent(words, folder);
        let mut chapter = Chapter { stage: &mut stage, fonts: &fonts, picture, words };
        let animation = build(&mut chapter)?.lasting(seconds);
        stage.timeline().scene(folder, animation);
        length += seconds.into();
        if let Some(transition) = transition {
            length -= transition.duration();
            stage.timeline().transition(transition);
        }
    }
    let music = stage.add(music(length)?.volume(0.3));
    stage.play(music.play().fade_in(0.5).fade_out(3.0));
    Ok(stage)
}

/// A chapter has two layers, so that its words stay put when its picture has a camera of its own.
struct Chapter<'a> {
    stage: &'a mut Stage,
    fonts: &'a Type,
    picture: Handle<Layer>,
    words: Handle<Layer>,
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

    /// The call that the chapter shows, typed at a side of the picture.
    fn caption(&mut self, call: &str, side: Side) -> Animation {
        let code = self.write(Code::new(call).language("rust").size(0.42).pinned(side, 0.55));
        code.fade_in().over(0.3).with(code.reveal(Reveal::Typed).over(0.9)).delay(0.4)
    }

    /// A few large words at a side of the picture, the last of them in another colour.
    fn headline(&mut self, words: &str, side: Side, color: Color, accent: Color) -> Animation {
        let last = words.rsplit([' ', '\n']).next().unwrap_or(words);
        let size = if words.contains('\n') { 1.3 } else { 1.0 };
        let align = match side {
            Side::RIGHT => Align::Right,
            Side::LEFT => Align::Left,
            _ => Align::Center,
        };
        let text = self.fonts.display(words, size).align(align).fill(color).highlight(last, accent);
        self.write(text.pinned(side, 0.6)).reveal(Reveal::Words).over(0.9).delay(0.25)
    }
}
