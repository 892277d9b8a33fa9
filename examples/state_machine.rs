//! Pip under two state machines: one for the body, and one for an arm that waves over it.
//!
//!     cargo run --release --example state_machine
//!     cargo run --release --example state_machine -- -o state_machine.gif
//!
//! It plays itself until a key is pressed. Up runs, Space jumps, E waves, X falls over, and holding
//! R rewinds. A click on Pip knocks it over too.

#[path = "shared/game.rs"]
mod game;
#[path = "shared/pip.rs"]
mod pip;

use kinora::Result;
use kinora::player::{KeyCode, Keys, MouseButton};
use kinora::prelude::*;

type Control = Handle<MachineControl>;

fn machines(pip: Handle<Model>, [body, arm]: [Control; 2], speed: Value<f32>) -> Animation {
    let gaits = pip.blend([(pip::WALK_SPEED, "walk"), (pip::RUN_SPEED, "run")]);
    #[rustfmt::skip]
    let body = StateMachine::new(body)
        .state("idle", pip.clip("idle").looping())
        .state("run", gaits.looping())
        .state("jump", pip.clip("jump"))
        .state("fall", pip.clip("fall"))
        .state("get up", pip.clip("fall").rate(-1.5))
        .transition("idle", "run").when(speed, |speed| speed > 0.3).fade(0.2)
        .transition("run", "idle").when(speed, |speed| speed < 0.2).fade(0.25)
        .transition("idle", "jump").on("jump").fade(0.08)
        .transition("run", "jump").on("jump").fade(0.08)
        .transition("jump", "idle").after(0.9).fade(0.15)
        .transition_from_any("fall").on("fall").fade(0.15).priority(1)
        .transition("fall", "get up").at_end()
        .transition("get up", "idle").at_end().fade(0.2);
    #[rustfmt::skip]
    let arm = StateMachine::new(arm).masked("shoulder.R")
        .state("rest", ())
        .state("wave", pip.clip("wave"))
        .transition_from_any("wave").on("wave").fade(0.2)
        .transition("wave", "rest").after(0.8).fade(0.3);
    body.with(arm).with(pip.live())
}

/// Everything that an input touches.
#[derive(Clone, Copy)]
struct Game {
    pip: Handle<Model>,
    controls: [Control; 2],
    running: Value<bool>,
    autopilot: Value<bool>,
}

#[derive(Clone, Copy, Default, PartialEq)]
struct Input {
    run: bool,
    jump: bool,
    wave: bool,
    fall: bool,
}

impl Game {
    fn new(stage: &mut Stage) -> Result<Self> {
        let mut model = pip::jumping()?;
        model.set_springs("antenna", SpringBones::new(3.0).limit(degrees(35.0)))?;
        let (pip, speed) = (stage.add(model), stage.value(0.0));
        let controls = [(); 2].map(|()| stage.add(MachineControl::default()));
        let game =
            Self { pip, controls, running: stage.value(false), autopilot: stage.value(true) };
        stage.rotate(pip, Vec3::Y, degrees(50.0));
        set_scene(stage, pip);

        let walk = step(move |frame| {
            let step = frame.step().as_seconds();
            game.steer(frame.scene(), speed, step);
            FrameState::Next
        });
        let script = step(move |frame| {
            let (tick, scene) =
                ((frame.time().as_seconds() * 60.0).round() as u32 % 600, frame.scene());
            let (run, jump) = ((60..400).contains(&tick), tick == 130);
            if game.autopilot.get(scene) {
                game.press(scene, Input { run, jump, wave: tick == 220, fall: tick == 380 });
            }
            FrameState::Next
        });
        let all = script.with(walk.smoothing([pip.id()])).with(machines(pip, controls, speed));
        stage.play(if game::is_exported() { all.lasting(10.0) } else { all });
        Ok(game)
    }

    fn press(self, scene: &mut Scene, input: Input) {
        let [body, arm] = self.controls;
        self.running.write(scene, input.run);
        let triggers =
            [(input.jump, body, "jump"), (input.fall, body, "fall"), (input.wave, arm, "wave")];
        for (_, control, name) in triggers.into_iter().filter(|trigger| trigger.0) {
            control.trigger(scene, name);
        }
    }

    /// Speeds Pip up or slows it down, and takes it round in a wide circle.
    fn steer(self, scene: &mut Scene, speed: Value<f32>, step: f32) {
        let is_down = |body: &MachineControl| body.is_in("fall") || body.is_in("get up");
        let runs = self.running.get(scene) && !scene.get(self.controls[0]).is_some_and(is_down);
        let wanted = if runs { pip::RUN_SPEED } else { 0.0 };
        let now = speed.get(scene) + (wanted - speed.get(scene)) * 5.0 * step;
        speed.write(scene, now);
        self.pip.parameter().write(scene, now);
        scene.rotate(self.pip, Vec3::Y, degrees(-3.0 * now * step));
        let ahead = self.pip.rotation().get(scene) * Vec3::Z;
        scene.displace(self.pip, ahead * now * step);
    }

    fn read(self, engine: &mut Engine, keys: &Keys) -> Result<()> {
        let clicked = keys.mouse().filter(|mouse| mouse.was_pressed(MouseButton::Left));
        let poked = clicked
            .and_then(|mouse| mouse.pick(engine))
            .is_some_and(|hit| hit.node == self.pip.id());
        let input = Input {
            run: keys.is_down(KeyCode::Up),
            jump: keys.was_pressed(KeyCode::Space),
            wave: keys.was_pressed(KeyCode::E),
            fall: keys.was_pressed(KeyCode::X) || poked,
        };
        let run = self.running.get(engine.scene()) && !self.autopilot.get(engine.scene());
        if game::rewinds(engine, keys)? || input == (Input { run, ..Input::default() }) {
            return Ok(());
        }
        engine.edit(move |stage| {
            self.autopilot.write(stage, false);
            self.press(stage, input);
        })
    }
}

fn set_scene(stage: &mut Stage, pip: Handle<Model>) {
    stage.add(Background::new(Color::hex(0xbfe3f2)));
    stage.add(Solid::cylinder(60.0, 0.2).material(Color::hex(0x8fcf9b)).at(-12.0, -0.1, 15.0));
    let (stone, mut random) =
        (Solid::cylinder(0.25, 0.002).material(Color::hex(0xb4e4ba)), Random::new(4));
    for _ in 0..1200 {
        stage.add(stone.clone().at(random.between(-36.0..12.0), 0.0, random.between(-9.0..39.0)));
    }
    let shadow = Material::unlit(BLACK.with_alpha(0.18));
    stage.add_to(pip, Solid::cylinder(0.42, 0.004).material(shadow).at(0.0, 0.004, 0.0));
    let (camera, position) = (stage.camera(), vec3(0.0, 2.2, 6.5));
    let rotation = Transform::facing(Vec3::Y * 1.15 - position, Vec3::Y);
    stage.set_transform(camera, Transform { position, rotation, ..Transform::IDENTITY });
    stage.set_leader(camera, Some(pip.id()));
}

fn main() -> Result<()> {
    let mut stage = game::stage();
    let game = Game::new(&mut stage)?;
    let keys = [
        (KeyCode::Up, "Run"),
        (KeyCode::Space, "Jump"),
        (KeyCode::E, "Wave"),
        (KeyCode::X, "Fall"),
    ];
    game::run(stage, "state_machine", &keys, move |engine, keys| game.read(engine, keys))
}
