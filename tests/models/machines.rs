//! State machines at work.

use kinora::prelude::*;

use crate::pip;
use crate::puppet::{Show, assert_near, puppet};

type Control = Handle<MachineControl>;

/// The puppet, live, under a machine that `build` finishes.
struct Driven {
    show: Show,
    control: Control,
}

impl Driven {
    fn new(build: impl FnOnce(StateMachine, Handle<Model>, &mut Stage) -> StateMachine) -> Self {
        let mut made = None;
        let show = Show::try_new(puppet(), |stage, hero| {
            let control = *made.insert(stage.add(MachineControl::default()));
            build(StateMachine::new(control), hero, stage).with(hero.live())
        });
        Self { show: show.unwrap(), control: made.unwrap() }
    }

    /// Fires triggers, plays for a while, and gives the state.
    fn fire(&mut self, triggers: &'static [&str], seconds: f64) -> &str {
        let control = self.control;
        self.show
            .order(move |_, scene| triggers.iter().for_each(|name| control.trigger(scene, name)));
        self.show.after(seconds);
        self.status().state()
    }

    fn status(&self) -> &MachineControl {
        self.show.engine.scene().get(self.control).unwrap()
    }
}

#[test]
fn a_trigger_fades_to_a_clip_whose_end_leads_back() {
    let mut game = Driven::new(|machine, hero, _| {
        (machine.state("idle", hero.clip("high").looping()).state("lift", hero.clip("lift")))
            .transition("idle", "lift")
            .on("go")
            .fade(0.5)
            .transition("lift", "idle")
            .at_end()
    });
    assert_eq!(game.fire(&["go"], 0.25), "lift");
    assert_near(game.show.local("arm").y, (10.0 + 2.0) / 2.0);
    assert_eq!((game.status().progress(), game.status().time()), (0.2, Time::millis(200)));
    assert_eq!(game.fire(&["go"], 1.0), "idle");
    let heard = "enter idle@0 leave idle@1 enter lift@1 top@20 leave lift@21 enter idle@21";
    assert_eq!(game.show.signals(), heard);
    game.show.at(0.5);
    assert_eq!(game.status().state(), "lift");
}

#[test]
fn conditions_priorities_and_rules_for_interrupting_choose_the_transition() {
    let game = |interruption| {
        Driven::new(|machine, hero, _| {
            ["idle", "swing", "dodge", "hurt", "dead"]
                .into_iter()
                .fold(machine, |machine, name| machine.state(name, ()))
                .transition("idle", "swing")
                .on("swing")
                .fade(0.5)
                .priority(1)
                .interrupted(interruption)
                .transition_from_any("dodge")
                .on("dodge")
                .priority(1)
                .transition_from_any("hurt")
                .on("hurt")
                .priority(2)
                .transition_from_any("dead")
                .when(hero.y(), |y| y < 0.0)
                .when(hero.visible(), |on| on)
        })
    };
    assert_eq!(game(Interruption::Always).fire(&["dodge", "swing"], 0.05), "swing");
    assert_eq!(game(Interruption::Always).fire(&["swing", "hurt"], 0.05), "hurt");
    for (rule, expected) in [
        (Interruption::Always, ["dodge", "hurt"]),
        (Interruption::ByPriority, ["swing", "hurt"]),
        (Interruption::Never, ["swing", "swing"]),
    ] {
        let mut game = game(rule);
        game.fire(&["swing"], 0.1);
        assert_eq!(game.fire(&["dodge"], 0.1), expected[0]);
        assert_eq!(game.fire(&["hurt"], 0.4), expected[1]);
        game.show.signals();
        game.show.order(|hero, scene| hero.y().write(scene, -1.0)).after(1.0);
        assert_eq!(game.show.signals(), format!("leave {}@13 enter dead@13", expected[1]));
    }
}

#[test]
fn a_nested_machine_hears_triggers_ends_with_its_last_state_and_can_be_sent_to() {
    let mut game = Driven::new(|machine, hero, _| {
        let air = StateMachine::default()
            .state("rise", hero.y().to(2.0).over(0.5))
            .state("land", hero.y().to(0.0).over(0.5).mark(0.25, "thud"))
            .transition("rise", "land")
            .on("drop");
        (machine.state("ground", ()).state("air", air))
            .transition("ground", "air")
            .on("jump")
            .transition("air", "ground")
            .at_end()
    });
    game.show.after(1.0).signals();
    assert_eq!(game.fire(&["jump"], 0.3), "air/rise");
    assert_eq!(game.show.place().y, 1.0);
    assert_eq!(game.fire(&[], 2.0), "air/rise");
    assert_eq!(game.fire(&["drop"], 1.0), "ground");
    assert_eq!(
        game.show.signals(),
        "leave ground@21 enter air@21 enter air/rise@21 leave air/rise@67 enter air/land@67 \
         thud@72 leave air/land@78 leave air@78 enter ground@78"
    );
    let control = game.control;
    game.show.order(move |_, scene| control.go_to(scene, "air/land", 0.0)).after(0.05);
    assert!(
        game.status().is_in("air") && game.status().is_in("air/land") && !game.status().is_in("ai")
    );
    let entered = game.show.engine.events().last().unwrap();
    assert_eq!(entered.payload(), Some(&StateChange::Entered("air/land".into())));

    game.show.order(move |_, scene| control.go_to(scene, "land", 0.0));
    let message = game.show.engine.advance(0.05).unwrap_err().to_string();
    assert_eq!(message, "there is no state \"land\"; choose from ground, air, air/rise, air/land");
    game.show.order(move |_, scene| control.trigger(scene, "hop"));
    let message = game.show.engine.advance(0.05).unwrap_err().to_string();
    assert_eq!(message, "there is no trigger \"hop\"; choose from drop, jump");
}

#[test]
fn a_masked_machine_runs_over_the_body_and_lets_go_in_an_empty_state() {
    let mut game = Driven::new(|machine, hero, stage| {
        stage.play(StateMachine::default().state("stand", hero.clip("low").looping()));
        (machine.masked("arm").state("rest", ()).state("raise", hero.clip("high")))
            .transition_from_any("raise")
            .on("raise")
            .fade(0.2)
            .transition("raise", "rest")
            .at_end()
            .fade(0.4)
    });
    game.fire(&["raise"], 1.0);
    assert_eq!([game.show.local("arm").y, game.show.local("leg").y], [10.0, 2.0]);
    assert_eq!(game.fire(&[], 0.2), "rest");
    assert_near(game.show.local("arm").y, 6.0);
    assert_eq!(game.show.after(0.25).model().overlays().count(), 0);
}

#[test]
fn a_property_fades_between_animations_that_would_jump() {
    let mut game = Driven::new(|machine, hero, _| {
        (machine
            .fading(hero.x())
            .state("here", hero.x().set(2.0))
            .state("there", hero.x().set(10.0)))
        .transition("here", "there")
        .on("go")
        .fade(1.0)
    });
    game.fire(&["go"], 0.55);
    assert_eq!([game.show.place().x, game.show.after(3.0).place().x], [6.0, 10.0]);
}

#[test]
fn a_clip_that_nothing_moves_on_is_an_error() {
    let machine = |hero: Handle<Model>| StateMachine::default().state("idle", hero.clip("low"));
    let message = Show::new(machine).engine.advance(1.0).unwrap_err().to_string();
    assert!(message.contains("play the model's `live()`"), "{message}");
}

/// Pip with springs and planted feet, two machines, and a sprite with a machine of its own.
fn game() -> (Show, [Control; 3], Handle<Sprite>) {
    let (mut model, mut made) = (pip::travelling().unwrap(), None);
    model.set_springs("antenna", SpringBones::new(3.0)).unwrap();
    let legs = [["thigh.L", "knee.L", "foot.L"], ["thigh.R", "knee.R", "foot.R"]];
    model.plant_feet("hips", legs, |place| 0.1 * place.y.sin()).unwrap();
    let show = Show::try_new(model, |stage, hero| {
        let controls = [(); 3].map(|()| stage.add(MachineControl::default()));
        let atlas = Image::new(8, 1, vec![255; 32]).unwrap();
        let sprite = stage.add(Sprite::grid(atlas, 1, 1, FrameRate::default()).unwrap());
        made = Some((controls, sprite));
        let gaits =
            hero.blend_2d([([0.0, 0.0], "idle"), ([0.8, 0.0], "walk"), ([2.4, 1.0], "run")]);
        let body = StateMachine::new(controls[0])
            .state("move", gaits.unsynced("idle").root_motion("hips").looping())
            .state("fall", hero.clip("fall"))
            .transition_from_any("fall")
            .on("go")
            .fade(0.3)
            .transition("fall", "move")
            .after(0.5)
            .fade(0.4);
        let arms = StateMachine::new(controls[1])
            .masked("spine")
            .state("rest", ())
            .state("wave", hero.clip("wave"))
            .transition_from_any("wave")
            .on("go")
            .fade(0.2)
            .transition("wave", "rest")
            .at_end()
            .fade(0.2);
        let flat = StateMachine::new(controls[2])
            .state("idle", sprite.flipbook().only(0..3).looping())
            .state("hop", sprite.flipbook().only(3..8).with(sprite.y().by(1.0).over(0.3)))
            .transition("idle", "hop")
            .on("go")
            .transition("hop", "idle")
            .at_end();
        body.with(arms).with(flat).with(hero.live())
    });
    let (controls, sprite) = made.unwrap();
    (show.unwrap(), controls, sprite)
}

#[test]
fn random_inputs_under_random_rewinds_equal_a_fresh_run_with_the_same_inputs() {
    let give = |show: &mut Show, controls: [Control; 3], (choice, amount): (usize, f32)| {
        let hero = show.hero;
        match choice {
            0..3 => _ = show.order(move |_, scene| controls[choice].trigger(scene, "go")),
            3 => _ = show.order(move |hero, scene| hero.time_scale().write(scene, amount)),
            4 => _ = show.order(|hero, scene| hero.clip("idle").additive().fade(0.2).queue(scene)),
            5 => _ = show.engine.start(hero.clip("run").fade(0.2)).unwrap(),
            6..20 => {
                let point = vec2(amount, amount.fract());
                show.order(move |hero, scene| hero.parameter_2d().write(scene, point));
            }
            _ => {}
        }
    };
    let picture = |show: &Show, controls: [Control; 3], sprite: Handle<Sprite>| {
        let scene = show.engine.scene();
        let states = controls.map(|control| format!("{:?}", scene.get(control).unwrap()));
        (show.pose(), states, scene.get(sprite).unwrap().cel(), scene.position(sprite))
    };
    for seed in 0..4 {
        let (mut random, (mut show, controls, sprite)) = (Random::new(seed), game());
        let (mut inputs, mut pictures) = (Vec::new(), Vec::new());
        for _ in 0..500 {
            if random.below(25) == 0 {
                let frame = inputs.len() - random.below(inputs.len().min(30) + 1);
                show.engine.seek_frame(frame as u64).unwrap();
                inputs.truncate(frame);
                pictures.truncate(frame);
            }
            inputs.push((random.below(40), random.between(0.0..2.4)));
            // An edit always starts a new future, even if the input is to do nothing.
            give(show.order(|_, _| {}), controls, inputs[inputs.len() - 1]);
            // Drawing between two frames must leave no trace.
            let part = [0.0, 0.01, 0.025][random.below(3)];
            show.after(part).engine.draw(&mut kinora::draw::DrawList::new(8, 8));
            pictures.push(picture(show.after(0.05 - part), controls, sprite));
        }
        assert!(inputs.len() > 100 && show.place().length() > 0.5);
        let (mut fresh, ..) = game();
        for (frame, (&input, expected)) in inputs.iter().zip(&pictures).enumerate() {
            give(&mut fresh, controls, input);
            assert!(
                picture(fresh.after(0.05), controls, sprite) == *expected,
                "seed {seed}, frame {frame}"
            );
        }
    }
}
