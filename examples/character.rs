//! A character driven from the keyboard, with a key that turns back time.
//!
//!     cargo run --release --example character [MODEL.glb]
//!     cargo run --release --example character -- -o character.gif
//!
//! Arrows walk and steer, Shift runs, E waves, X falls over and gets up, and holding R rewinds.
//! A model of your own needs clips with "idle", "walk" and "run" in their names. With flags, a
//! script presses the keys.

#[path = "shared/pip.rs"]
mod pip;

use kinora::player::{KeyCode, Keys, Player};
use kinora::prelude::*;
use kinora::{Error, Result};

const HEIGHT: f32 = 1.75;
const FADE: f32 = 0.25;

/// What the player asks for on one frame.
#[derive(Clone, Copy, Default, PartialEq)]
struct Controls {
    speed: f32,
    steer: f32,
    wave: bool,
    fall: bool,
}

/// The controls in force. They are in the scene so that they rewind with it.
#[derive(Clone, Default)]
struct Pad(Controls);

impl GraphicObject for Pad {
    fn draw(&self, _: &mut Canvas) {}
}

/// The game: a stepper that turns the pad's controls into clips.
#[derive(Clone)]
struct Driver {
    pad: Handle<Pad>,
    body: NodeId,
    hero: Handle<Model>,
    gaits: ClipMotion,
    wave: Option<ClipMotion>,
    fall: Option<usize>,
    speed: f32,
}

impl Driver {
    fn new(stage: &mut Stage, model: Model) -> Result<Self> {
        let named = |words: &[&str]| {
            let names =
                || model.clips().iter().map(|clip| clip.name().unwrap_or("").to_lowercase());
            let exact = |word: &&str| names().position(|name| name == *word);
            let partial = |word: &&str| names().position(|name| name.contains(word));
            words.iter().find_map(|word| exact(word).or_else(|| partial(word)))
        };
        let idle = named(&["idle", "survey", "stand"]).map_or_else(|| model.find_clip(0), Ok)?;
        let walk = named(&["walk"]).unwrap_or(idle);
        let run = named(&["run", "sprint", "gallop"]).unwrap_or(walk);
        let (wave, fall) = (named(&["wave", "cheer", "attack"]), named(&["fall", "death", "die"]));
        let arm = model.find_node("shoulder.R").ok();

        let body = stage.add(Composite).id();
        let hero = stage.add_to(body, model.fit(HEIGHT));
        let sole = stage.require(hero)?.posed_bounds().map_or(0.0, |bounds| bounds.min.y);
        stage.reposition(hero, Vec3::NEG_Y * sole);
        let shadow = Material::unlit(BLACK.with_alpha(0.18));
        stage.add_to(body, Solid::cylinder(0.42, 0.004).material(shadow).at(0.0, 0.004, 0.0));

        let gaits = hero.blend([(0.0, idle), (pip::WALK_SPEED, walk), (pip::RUN_SPEED, run)]);
        gaits.clone().start_looping(stage);
        let wave = wave.map(|clip| hero.clip(clip).overlay().fade(FADE));
        let wave = wave.map(|wave| arm.into_iter().fold(wave, ClipMotion::masked));
        let pad = stage.add(Pad::default());
        Ok(Self { pad, body, hero, gaits: gaits.fade(FADE), wave, fall, speed: 0.0 })
    }

    fn drive(&mut self, scene: &mut Scene, step: f32) -> Option<()> {
        let pad = &mut scene.get_mut(self.pad)?.0;
        let mut controls = std::mem::replace(pad, Controls { wave: false, fall: false, ..*pad });
        let (clip, time) = scene.get(self.hero)?.playing()?;
        let rate = self.hero.rate().read(scene)?;
        if Some(clip) == self.fall {
            // Getting up is the fall played backward, from however far it had gone.
            if controls.fall {
                self.hero.rate().write(scene, -rate);
            } else if rate < 0.0 && time == Time::ZERO {
                self.gaits.clone().start_looping(scene);
            }
            controls = Controls::default();
        } else if let Some(fall) = self.fall.filter(|_| controls.fall) {
            self.hero.clip(fall).fade(FADE).start(scene);
        }
        if let Some(wave) = self.wave.clone().filter(|_| controls.wave) {
            wave.start(scene);
        }

        self.speed += (controls.speed - self.speed) * (6.0 * step).min(1.0);
        self.hero.parameter().write(scene, self.speed);
        scene.rotate(self.body, Vec3::Y, degrees(150.0 * controls.steer * step));
        let ahead = scene.transform(self.body)?.rotation * Vec3::Z;
        scene.displace(self.body, ahead * self.speed * step);
        Some(())
    }
}

impl AnimationObject for Driver {
    fn next_frame(&mut self, frame: &mut Frame<'_>) -> FrameState {
        let step = frame.step().as_seconds();
        self.drive(frame.scene(), step).map_or(FrameState::Stop, |()| FrameState::Next)
    }

    fn length(&self) -> Length {
        Length::Endless
    }
}

/// A floor with landmarks, and a camera that goes along with `body`.
fn set_scene(stage: &mut Stage, body: NodeId) {
    stage.set_frame_rate(FrameRate::ratio(60, 1).unwrap_or_default());
    stage.add(Background::new(Color::hex(0xbfe3f2)));
    stage.add(Solid::cylinder(60.0, 0.2).material(Color::hex(0x8fcf9b)).at(0.0, -0.1, 0.0));
    let stone = Solid::cylinder(0.3, 0.002).material(Color::hex(0xa9dfb0));
    let tree = Solid::cone(0.45, 1.4).material(Color::hex(0x3d9970));
    let mut random = Random::new(4);
    for index in 0..900 {
        let [x, z] = [(); 2].map(|()| random.between(-24.0..24.0));
        let size = random.between(0.6..1.4);
        if index % 6 != 0 {
            stage.add(stone.clone().scaled([size, 1.0, size]).at(x, 0.0, z));
        } else if z < -2.5 || x.abs().max(z) > 12.0 {
            stage.add(tree.clone().scaled(size).at(x, 0.7 * size, z));
        }
    }
    let (camera, position) = (stage.camera(), vec3(0.0, 2.6, 6.0));
    let rotation = Transform::facing(Vec3::Y * 0.9 - position, Vec3::Y);
    stage.set_transform(camera, Transform { position, rotation, ..Transform::IDENTITY });
    stage.set_leader(camera, Some(body));
}

fn press(scene: &mut Scene, pad: Handle<Pad>, controls: Controls) {
    if let Some(Pad(held)) = scene.get_mut(pad) {
        // Two window frames may fall within one frame of the game, which must not lose a tap.
        *held = Controls {
            wave: held.wave | controls.wave,
            fall: held.fall | controls.fall,
            ..controls
        };
    }
}

fn read_keys(engine: &mut Engine, keys: &Keys, pad: Handle<Pad>) -> Result<()> {
    let rewinding =
        engine.transport().state() == PlayState::Playing && engine.transport().speed() < 0.0;
    match (keys.is_down(KeyCode::R), rewinding) {
        (true, false) if engine.frame() > 0 => engine.rewind(),
        (false, true) => engine.play(),
        _ => {}
    }
    let held = |key| f32::from(u8::from(keys.is_down(key)));
    let pace = if keys.is_down(KeyCode::LeftShift) { pip::RUN_SPEED } else { pip::WALK_SPEED };
    let controls = Controls {
        speed: held(KeyCode::Up) * pace,
        steer: held(KeyCode::Left) - held(KeyCode::Right),
        wave: keys.was_pressed(KeyCode::E),
        fall: keys.was_pressed(KeyCode::X),
    };
    if keys.is_down(KeyCode::R) || controls == engine.scene().require(pad)?.0 {
        return Ok(());
    }
    engine.play();
    engine.edit(move |stage| press(stage, pad, controls))
}

fn script(pad: Handle<Pad>) -> Animation {
    let going = |speed, steer| Controls { speed, steer, ..Controls::default() };
    let steps = [
        (Controls { wave: true, ..going(0.0, 0.0) }, 1.2),
        (going(pip::WALK_SPEED, 0.4), 1.5),
        (going(pip::RUN_SPEED, 0.0), 1.0),
        (Controls { wave: true, ..going(pip::RUN_SPEED, -0.55) }, 2.0),
        (Controls { fall: true, ..going(0.0, 0.0) }, 1.8),
        (Controls { fall: true, ..going(0.0, 0.0) }, 1.8),
        (going(0.0, 0.7), 0.7),
    ];
    sequence(
        steps.map(|(controls, time)| {
            edit(move |scene| press(scene, pad, controls)).then(wait(time))
        }),
    )
}

fn main() -> Result<()> {
    let first = std::env::args_os().nth(1);
    let scripted = first.as_ref().is_some_and(|first| first.as_encoded_bytes().starts_with(b"-"));
    let model = first.filter(|_| !scripted).map_or_else(pip::model, Model::open)?;

    let mut stage = Stage::new();
    let driver = Driver::new(&mut stage, model)?;
    set_scene(&mut stage, driver.body);
    let (pad, hero) = (driver.pad, driver.hero);
    let game = driver.with(hero.live());
    if scripted {
        stage.play(script(pad).with(game).lasting(10.0));
        return kinora::run(stage);
    }
    stage.play(game);
    let mut engine = Engine::new(stage)?;
    engine.set_history(History::window(120.0))?;
    let keys = [
        (KeyCode::Up, "Walk"),
        (KeyCode::Left, "Steer"),
        (KeyCode::Right, "Steer"),
        (KeyCode::LeftShift, "Run"),
        (KeyCode::E, "Wave"),
        (KeyCode::X, "Fall over, get up"),
        (KeyCode::R, "Rewind while held"),
    ];
    let player =
        keys.into_iter().fold(Player::new(engine), |player, (key, job)| player.key(key, job));
    match player.title("character").on_frame(move |engine, keys| read_keys(engine, keys, pad)).run()
    {
        Err(Error::NoDisplay(why)) => Err(Error::NoDisplay(format!("{why}; try -o character.gif"))),
        other => other,
    }
}
