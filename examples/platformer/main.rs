//! A platformer in pixel art, with parallax, bullets, a health bar and a key that rewinds time.
//!
//!     cargo run --release --example platformer
//!     cargo run --release --example platformer -- -o platformer.gif
//!
//! It plays itself until a key is pressed. Left and Right run, Up jumps, X or a click shoots, and
//! holding R rewinds.

mod art;
#[path = "../shared/game.rs"]
mod game;

use art::PIXEL;
use kinora::Result;
use kinora::player::{KeyCode, Keys, MouseButton};
use kinora::prelude::*;

/// Each ledge's left end, right end and height.
const LEDGES: [[f32; 3]; 4] =
    [[5.0, 9.0, 1.5], [11.0, 15.0, 3.0], [26.0, 30.0, 1.5], [33.0, 37.0, 2.5]];
const END: f32 = 44.0;
const HEALTH: f32 = 5.0;

#[derive(Clone, Copy, Default, PartialEq)]
struct Input {
    run: f32,
    jump: bool,
    shoot: bool,
}

/// The rules. As a stepper, all its state is rewound with the scene.
#[derive(Clone)]
struct Rules {
    /// What the player holds down. Until there is any, the game plays itself.
    input: Value<Option<Input>>,
    hero: Handle<Sprite>,
    control: Handle<MachineControl>,
    velocity: Value<Vec2>,
    grounded: Value<bool>,
    health: Value<f32>,
    bullet: Sprite,
    bullets: Vec<Handle<Sprite>>,
    slimes: Vec<Handle<Sprite>>,
    /// The frames until the gun can fire again, and until the hero can be hurt again.
    reloading: u32,
    shielded: u32,
}

impl Rules {
    fn machine(&self) -> StateMachine {
        let tag = |name| self.hero.flipbook().tag(name);
        #[rustfmt::skip]
        let afoot = StateMachine::default()
            .state("idle", tag("idle").looping())
            .state("run", tag("run").on_cel(0, "step").on_cel(2, "step").looping())
            .state("jump", tag("jump"))
            .transition_from_any("jump").when(self.grounded, |grounded| !grounded)
            .transition("jump", "idle").when(self.grounded, |grounded| grounded)
            .transition("idle", "run").when(self.velocity, |velocity| velocity.x != 0.0)
            .transition("run", "idle").when(self.velocity, |velocity| velocity.x == 0.0);
        #[rustfmt::skip]
        let machine = StateMachine::new(self.control)
            .state("well", afoot)
            .state("hurt", tag("hurt").with(self.hero.tint().between(CORAL, WHITE).over(0.4)))
            .transition("well", "hurt").on("hit")
            .transition("hurt", "well").at_end();
        machine
    }

    /// Runs to and fro, jumps at each ledge, and shoots in bursts.
    fn autopilot(&self, scene: &Scene, seconds: f32) -> Input {
        let run = match seconds % 20.0 {
            ..0.5 => 0.0,
            0.5..10.0 => 1.0,
            _ => -1.0,
        };
        let ahead = self.hero.x().get(scene) + run * 2.0;
        let jump = LEDGES.iter().any(|ledge| (ahead - ledge[usize::from(run < 0.0)]).abs() < 0.3);
        Input { run, jump, shoot: seconds % 4.0 < 1.3 }
    }

    fn run_and_jump(&self, scene: &mut Scene, input: Input, step: f32) {
        let (from, mut velocity) = (self.hero.position().get(scene), self.velocity.get(scene));
        velocity.x = input.run * 5.0;
        velocity.y =
            if input.jump && self.grounded.get(scene) { 12.0 } else { velocity.y - 30.0 * step };
        let to = from.truncate() + velocity * step;
        let is_beneath =
            |[left, right, top]: &&[f32; 3]| (*left..*right).contains(&to.x) && top + 0.5 <= from.y;
        let floor =
            LEDGES.iter().filter(is_beneath).fold(0.0, |floor, ledge| ledge[2].max(floor)) + 0.5;
        self.grounded.write(scene, to.y <= floor);
        self.velocity.write(scene, if to.y <= floor { velocity.with_y(0.0) } else { velocity });
        scene.reposition(self.hero, [to.x.clamp(0.0, END), to.y.max(floor), 0.0]);
        if input.run != 0.0 {
            self.hero.scale_x().write(scene, input.run);
        }
    }

    fn shoot(&mut self, frame: &mut Frame) {
        let scene = frame.scene();
        let facing = self.hero.scale_x().get(scene);
        let muzzle = self.hero.position().get(scene) + vec3(0.5 * facing, -3.0 * PIXEL, 0.0);
        let bullet = scene.add(self.bullet.clone().at_point(muzzle).scaled([facing, 1.0, 1.0]));
        frame.play(bullet.flipbook().fps(20.0).repeat(6));
        frame.play(bullet.x().by(9.0 * facing).over(0.6).then(edit(move |scene| {
            if scene.contains(bullet) {
                scene.remove(bullet);
            }
        })));
        self.bullets.push(bullet);
        self.reloading = 12;
    }

    fn collide(&mut self, frame: &mut Frame) -> Result<()> {
        let scene = frame.scene();
        self.bullets.retain(|&bullet| scene.contains(bullet));
        let hero = self.hero.hit_box(scene, "body")?;
        for slime in std::mem::take(&mut self.slimes) {
            let scene = frame.scene();
            let body = slime.hit_box(scene, "body")?;
            let touches =
                |other: Option<HitBox>| body.zip(other).is_some_and(|(a, b)| a.overlaps(&b));
            if let Some(&bullet) =
                self.bullets.iter().find(|&&one| touches(HitBox::around(scene, one)))
            {
                scene.remove(bullet);
                frame.play(
                    slime
                        .y()
                        .by(0.8)
                        .over(0.25)
                        .with(slime.fade_out().over(0.25))
                        .then(slime.remove()),
                );
                continue;
            }
            self.slimes.push(slime);
            if touches(hero) && self.shielded == 0 {
                self.shielded = 60;
                self.control.trigger(scene, "hit");
                // With no health left, the bar fills again: this game cannot be lost.
                let left = self.health.get(scene).round() - 1.0;
                frame.play(self.health.to(if left > 0.0 { left } else { HEALTH }).over(0.3));
            }
        }
        Ok(())
    }
}

impl AnimationObject for Rules {
    fn next_frame(&mut self, frame: &mut Frame<'_>) -> FrameState {
        let (time, step, scene) =
            (frame.time().as_seconds(), frame.step().as_seconds(), frame.scene());
        let input = self.input.get(scene).unwrap_or_else(|| self.autopilot(scene, time));
        self.run_and_jump(scene, input, step);
        (self.reloading, self.shielded) =
            (self.reloading.saturating_sub(1), self.shielded.saturating_sub(1));
        if input.shoot && self.reloading == 0 {
            self.shoot(frame);
        }
        self.collide(frame).map_or_else(|error| frame.fail(error), |()| FrameState::Next)
    }

    fn length(&self) -> Length {
        Length::Endless
    }
}

fn add_scenery(stage: &mut Stage) -> Result<()> {
    let ranges =
        [(0xa9c8ee, 110.0, 5.0, 0.15), (0x7fa9d9, 80.0, 7.0, 0.35), (0x4f9a86, 52.0, 11.0, 0.6)];
    for (index, (color, height, waves, parallax)) in ranges.into_iter().enumerate() {
        let (layer, front) = (stage.add_layer("hills"), stage.default_layer());
        stage.move_behind(layer, front);
        layer.parallax().write(stage, vec2(parallax, 1.0));
        if index == 0 {
            stage.add_to(layer, Background::new(Color::hex(0xd7ecff)));
        }
        stage.add_to(layer, art::hills(color, height, waves)?.at(16.0, 3.0, 0.0));
    }
    stage.add(art::ground()?.at(END / 2.0, -1.0, 0.0));
    for [left, right, top] in LEDGES {
        for (color, depth) in [(0x6d4436, 0.5), (0x63c96b, 3.0 * PIXEL)] {
            let slab = Rectangle::new(right - left, depth).fill(Color::hex(color));
            stage.add(slab.at((left + right) / 2.0, top - depth / 2.0, 0.0));
        }
    }
    Ok(())
}

/// A layer with no parallax stays where it is, wherever the camera goes.
fn add_health_bar(stage: &mut Stage, health: Value<f32>) {
    let layer = stage.add_layer("health");
    layer.parallax().write(stage, Vec2::ZERO);
    let frame = stage
        .add_to(layer, Rectangle::new(4.25, 0.625).fill(Color::hex(0x2b2540)).at(-7.0, 4.75, 0.0));
    let bar = stage
        .add_to(frame, Rectangle::new(4.0, 0.375).fill(Color::hex(0xff6f4f)).at(-2.0, 0.0, 0.0));
    stage.set_anchor(bar, Anchor::LEFT);
    stage.derive(bar.scale_x(), move |scene| health.get(scene) / HEALTH);
}

fn main() -> Result<()> {
    let mut stage = game::stage();
    add_scenery(&mut stage)?;
    let slime = art::slime()?;
    let homes =
        [[8.0, 0.5], [14.0, 3.5], [19.0, 0.5], [23.0, 0.5], [29.0, 2.0], [35.0, 0.5], [41.0, 0.5]];
    let slimes = homes.map(|[x, y]| stage.add(slime.clone().at(x, y, 0.0)));
    let hero = stage.add(art::hero()?.at(0.0, 0.5, 0.0));
    let rules = Rules {
        input: stage.value(None),
        hero,
        control: stage.add(MachineControl::default()),
        velocity: stage.value(Vec2::ZERO),
        grounded: stage.value(true),
        health: stage.value(HEALTH),
        bullet: art::bullet()?,
        bullets: Vec::new(),
        slimes: slimes.into(),
        reloading: 0,
        shielded: 0,
    };
    add_health_bar(&mut stage, rules.health);
    let camera = stage.add_pixel_camera(180, PIXEL);
    stage
        .derive(camera.position(), move |scene| vec3(hero.x().get(scene).min(END - 2.0), 4.0, 0.0));

    let creep = |slime: Handle<Sprite>| {
        slime.flipbook().forever().with(slime.x().by(-2.0).over(2.0).ping_pong().forever())
    };
    let (input, machine) = (rules.input, rules.machine());
    let all = parallel(slimes.map(creep)).with(rules.smoothing([hero.id()])).with(machine);
    stage.play(if game::is_exported() { all.lasting(10.0) } else { all });

    let keys = [
        (KeyCode::Left, "Run"),
        (KeyCode::Right, "Run"),
        (KeyCode::Up, "Jump"),
        (KeyCode::X, "Shoot"),
    ];
    game::run(stage, "platformer", &keys, move |engine, keys| read_keys(engine, keys, input))
}

fn read_keys(engine: &mut Engine, keys: &Keys, input: Value<Option<Input>>) -> Result<()> {
    let held = |key| f32::from(u8::from(keys.is_down(key)));
    let clicks = keys.mouse().is_some_and(|mouse| mouse.is_down(MouseButton::Left));
    let now = Input {
        run: held(KeyCode::Right) - held(KeyCode::Left),
        jump: keys.is_down(KeyCode::Up),
        shoot: keys.is_down(KeyCode::X) || clicks,
    };
    if game::rewinds(engine, keys)? || now == input.get(engine.scene()).unwrap_or_default() {
        return Ok(());
    }
    engine.edit(move |stage| input.write(stage, Some(now)))
}
