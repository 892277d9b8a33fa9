//! What a game needs of the engine: pictures between frames, picking, forks and rollback.

use kinora::draw::DrawList;
use kinora::prelude::*;
use kinora::stage::{Ray, View};

use crate::pip;
use crate::puppet::{Show, assert_at, assert_near};

#[test]
fn a_live_character_is_drawn_between_frames_and_no_whole_frame_changes() {
    let walking = || {
        let mut show = Show::new(Handle::live);
        show.order(|hero, scene| {
            hero.clip("walk").root_motion("hips").start_looping(scene);
            hero.clip("lift").overlay().start(scene);
        });
        show
    };
    let mut show = walking();
    show.after(0.05);
    for step in 1..=40 {
        let time = 0.05 + step as f32 * 0.01;
        assert_at(show.after(0.01).place(), [0.0, 0.0, time]);
        assert_near(show.local("arm").y, 1.0 + 4.0 * time);
    }
    let mut whole = walking();
    assert_eq!((show.pose(), show.signals()), (whole.after(0.45).pose(), whole.signals()));
}

#[test]
fn a_steppers_nodes_go_evenly_to_its_next_frame_and_never_through_a_wall() {
    let mut show = Show::new(|hero| {
        let run = step(move |frame| {
            let x = (frame.number() as f32).min(2.0);
            hero.x().write(frame.scene(), x);
            FrameState::Next
        });
        run.smoothing([hero.id()])
    });
    assert_eq!([(); 6].map(|()| show.after(0.025).place().x), [0.5, 1.0, 1.5, 2.0, 2.0, 2.0]);
}

#[test]
fn a_tween_in_a_state_is_drawn_between_frames() {
    let mut show = Show::new(|hero| StateMachine::default().state("slide", hero.x().to(1.0)));
    assert_near(show.after(0.52).place().x, 0.52);
}

#[test]
fn an_endless_stepper_ends_with_its_model_and_a_general_repeat_is_a_clips_own() {
    let mut show = Show::new(Handle::live);
    show.order(|hero, scene| scene.remove(hero)).after(0.5);
    assert!(show.engine.is_finished());
    let mut show = Show::new(|hero| Compose::repeat(hero.clip("walk").root_motion("hips"), 3));
    assert_at(show.at(2.5).place(), [0.0, 0.0, 2.5]);
}

#[test]
fn a_fork_keeps_the_past_and_the_future_and_then_goes_its_own_way() {
    let mut show = Show::new(|hero| hero.live().with(hero.x().to(8.0).over(4.0)));
    show.order(|hero, scene| hero.clip("lift").rate(0.25).start(scene)).after(1.01);
    show.order(|hero, scene| hero.y().write(scene, 3.0));
    let mut fork = Show { engine: show.engine.fork(), hero: show.hero };
    assert_eq!(fork.pose(), show.pose());
    assert_eq!(fork.after(0.99).pose(), show.after(0.99).pose());
    assert_at(fork.place(), [4.0, 3.0, 0.0]);
    assert_at(fork.at(0.5).place(), [1.0, 0.0, 0.0]);
    assert_near(fork.local("arm").y, 1.5);
    assert_at(fork.after(2.5).place(), [6.0, 0.0, 0.0]);
    assert_at(show.after(1.0).place(), [6.0, 3.0, 0.0]);

    let message = Engine::new(show.engine.stage().clone()).unwrap_err().to_string();
    assert!(message.ends_with("use Engine::fork"), "{message}");

    let mut scripted = Show::new(|hero| hero.x().to(2.0).then(hero.x().by(4.0)));
    let mut fork = Show { engine: scripted.at(1.5).engine.fork(), hero: scripted.hero };
    assert_eq!([fork.place().x, fork.at(0.5).place().x, fork.at(2.0).place().x], [4.0, 1.0, 6.0]);
}

#[test]
fn footsteps_are_new_only_once_however_often_they_are_rolled_back() {
    let mut show = Show::try_new(crate::puppet::puppet(), |stage, hero| {
        hero.clip("walk").start_looping(stage);
        hero.live()
    })
    .unwrap();
    let (mut fired, mut new) = (0, 0);
    for frame in 1..=445_u64 {
        show.engine.seek_frame(frame.saturating_sub(8)).unwrap();
        show.engine.play_to(Time::millis(50) * frame as i64).unwrap();
        for event in show.engine.events().filter(|event| event.name() == "step") {
            (fired, new) = (fired + 1, new + u32::from(event.is_new()));
        }
    }
    assert!(fired > 300 && new == 45, "{new} of {fired}");
}

/// A stage of 160 by 90 pixels that shows 16 by 9 units.
fn flat_stage() -> Stage {
    let mut stage = Stage::new();
    stage.set_size(160, 90);
    stage
}

fn pixel(x: f32, y: f32) -> [f32; 2] {
    [80.0 + 10.0 * x, 45.0 - 10.0 * y]
}

#[test]
fn picking_follows_shapes_alpha_order_clips_and_layers() {
    let mut stage = flat_stage();
    let back = stage.add(Rectangle::new(12.0, 6.0)).id();
    let disc = stage.add(Circle::new(1.0).at(-3.0, 0.0, 0.0)).id();
    let half_clear = Image::new(2, 1, vec![9, 9, 9, 0, 9, 9, 9, 255]).unwrap();
    let sprite = stage.add(Sprite::new(half_clear).fit(2.0).at(3.0, 0.0, 0.0)).id();
    stage.add(Circle::new(9.0).hidden());
    let front = stage.add_layer("front");
    let far = stage.add_to(front, Rectangle::new(2.0, 2.0).at(0.0, 0.0, -5.0)).id();
    front.clip().write(&mut stage, Rect::new([0.0, 0.0], [0.5, 1.0]));
    let ray = stage.ray(pixel(4.0, 2.0), [160, 90], &View::default());
    assert_at(ray.meet_plane(Vec3::ZERO, Vec3::Z).unwrap(), [4.0, 2.0, 0.0]);

    let mut engine = Engine::new(stage).unwrap();
    let places =
        [(-3.7, 0.7), (-3.75, 0.75), (3.1, 0.0), (2.9, 0.0), (-0.2, 0.0), (0.2, 0.0), (7.0, 0.0)];
    let nodes = places.map(|(x, y)| engine.pick(pixel(x, y)).map(|hit| hit.node));
    assert_eq!(
        nodes,
        [Some(disc), Some(back), Some(sprite), Some(back), Some(far), Some(back), None]
    );
    let hit = engine.pick(pixel(-3.5, 0.25)).unwrap();
    assert_at(hit.point, [-3.5, 0.25, 0.0]);
    assert_eq!((hit.normal, hit.joint), (Vec3::Z, None));
}

#[cfg(feature = "cpu")]
fn render(engine: &mut Engine, width: u32, height: u32) -> Image {
    let mut list = DrawList::new(width, height);
    engine.draw(&mut list);
    kinora::render::CpuRenderer::new().image(&list).unwrap()
}

#[test]
#[cfg(feature = "cpu")]
fn picking_a_posed_model_agrees_with_its_picture_and_names_the_joint() {
    let mut stage = flat_stage();
    let hero = stage.add(pip::distant(CORAL).unwrap().tint(Color::rgb(0.0, 1.0, 1.0)).fit(8.0));
    stage.play(hero.clip("wave"));
    let mut engine = Engine::new(stage).unwrap();
    engine.seek(1.0).unwrap();
    let (image, mut covered) = (render(&mut engine, 160, 90), 0);
    for (x, y) in (45..115).step_by(3).flat_map(|x| (0..90).step_by(3).map(move |y| (x, y))) {
        let is_hit = engine.pick([x as f32 + 0.5, y as f32 + 0.5]).is_some();
        let alpha = image.pixel(x, y).unwrap()[3];
        assert!(!(alpha == 255 && !is_hit || alpha == 0 && is_hit), "at {x}, {y}");
        covered += u32::from(is_hit);
    }
    assert!(covered > 100);
    let [red, green, ..] = image.pixel(80, 55).unwrap();
    assert!(red < green, "the tint leaves {red} of red and {green} of green");
    let scene = engine.scene();
    for name in ["hand.R", "foot.L"] {
        let joint = hero.joint(scene, name).unwrap();
        let beyond = joint.world(scene).unwrap().transform_point3(Vec3::NEG_Y * 0.05);
        let hit = scene.cast(Ray::new(beyond + Vec3::Z * 9.0, Vec3::NEG_Z), hero).unwrap();
        assert_eq!((hit.node, hit.joint), (hero.id(), Some(joint.index())));
    }
}

#[test]
#[cfg(feature = "cpu")]
fn a_pixel_camera_makes_each_art_pixel_a_whole_block_and_a_layer_lags_by_its_parallax() {
    let checks =
        (0..64).flat_map(|at| if (at + at / 8) % 2 == 0 { [255; 4] } else { [0, 0, 0, 255] });
    let sprite = Sprite::new(Image::new(8, 8, checks.collect()).unwrap());
    for (width, height, zoom) in [(160, 90, 3), (203, 127, 4)] {
        let mut stage = Stage::new();
        let board = stage.add(sprite.clone().pixel_size(0.125).filter(Filter::Nearest));
        let camera = stage.add_pixel_camera(30, 0.125);
        stage.reposition(camera, [0.377, -0.21, 0.0]);
        let image = render(&mut Engine::new(stage.clone()).unwrap(), width, height);
        let count = |color: [u8; 4]| image.pixels().chunks(4).filter(|&own| own == color).count();
        assert_eq!([count([255; 4]), count([0, 0, 0, 255])], [32 * zoom * zoom; 2]);

        stage.reposition(camera, [8.0, 0.0, 0.0]);
        stage.default_layer().parallax().write(&mut stage, vec2(0.05, 1.0));
        let middle = [width as f32 / 2.0, height as f32 / 2.0];
        let hit = stage.pick(middle, [width, height], &View::default()).unwrap();
        assert!(hit.node == board.id() && (hit.point.x - 0.4).abs() < 0.01, "{hit:?}");
    }
}
