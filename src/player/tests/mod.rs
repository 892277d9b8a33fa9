//! The player from input to engine, with no window.

mod games;
mod slides;
mod sound;
mod touch;

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use glam::uvec2;
use miniquad::MouseButton;

use super::action::{Action, Button, Switch};
use super::hud::Target;
use super::input::Input;
use super::picture::Lists;
use super::session::Session;
use super::{KeyCode, KeyCode::*, Piece, Player};
use crate::prelude::*;
use crate::render::CpuRenderer;
use crate::{Error, Result};

/// Ten seconds at 30 frames a second, with chapters at frames 90 and 180. The default layer holds
/// a blue card, and a folder holds a red one on the left and a green one on the right.
fn piece() -> Engine {
    let mut stage = Stage::new();
    stage.add(Rectangle::new(2.0, 2.0).fill(BLUE));
    let folder = stage.add_folder("cards");
    for (name, color, x) in [("red", RED, -4.0), ("green", LIME, 4.0)] {
        let layer = stage.add_layer(name);
        stage.reparent(layer, folder);
        stage.add_to(
            layer,
            Solid::cuboid(2.0, 2.0, 0.1).material(Material::unlit(color)).at(x, 0.0, 0.0),
        );
    }
    stage.play(
        wait(3.0).then(chapter("two")).then(wait(3.0)).then(chapter("three")).then(wait(4.0)),
    );
    Engine::new(stage).unwrap()
}

/// A user at a window of 1040 by 585 pixels, in which the track is 1000 long from x = 20.
struct User {
    session: Session,
    lists: Lists,
}

impl User {
    fn of(player: Player) -> Self {
        let mut user = Self {
            session: Session::new(player, Box::new(|| Err("there is none".into()))),
            lists: Lists::default(),
        };
        user.session.resize(uvec2(1040, 585), 1.0);
        user.wait(0);
        user
    }

    fn new() -> Self {
        Self::of(Player::new(piece()))
    }

    fn wait(&mut self, millis: u64) -> &mut Self {
        self.session.tick(Duration::from_millis(millis));
        self.session.record(&mut self.lists);
        self
    }

    fn send(&mut self, input: Input) -> &mut Self {
        self.session.input(input);
        self.wait(0)
    }

    fn press(&mut self, keys: &[KeyCode]) -> &mut Self {
        keys.iter().fold(self, |user, &key| user.send(Input::KeyDown(key)).send(Input::KeyUp(key)))
    }

    fn drag(&mut self, button: MouseButton, from: Vec2, to: Vec2) -> &mut Self {
        self.send(Input::MouseAt(from)).send(Input::MouseDown(button));
        self.send(Input::MouseAt(to)).send(Input::MouseUp)
    }

    fn click(&mut self, action: Action) -> &mut Self {
        let found =
            self.session.targets.iter().find(|(_, target)| *target == Target::Button(action));
        let at = found.expect("no such button").0.center() * self.session.scale;
        self.drag(MouseButton::Left, at, at)
    }

    fn frame(&self) -> u64 {
        self.session.engine().frame()
    }

    fn state(&self) -> PlayState {
        self.session.engine().transport().state()
    }

    fn speed(&self) -> f64 {
        self.session.engine().transport().speed()
    }

    /// The picture's colours at the places of the left, middle and right cards.
    fn cards(&self) -> [Color; 3] {
        let image = CpuRenderer::new().image(&self.lists.picture).unwrap();
        [260, 520, 780].map(|x| Color::from_rgba8(image.pixel(x, 292).unwrap()))
    }
}

#[test]
fn it_starts_playing_and_loops() {
    assert_eq!(User::new().wait(11_000).frame(), 30);
}

#[test]
fn space_pauses_and_plays_and_s_stops() {
    let mut user = User::new();
    assert_eq!(user.wait(1000).press(&[Space]).wait(1000).frame(), 30);
    assert_eq!(user.press(&[Space]).wait(1000).frame(), 60);
    assert_eq!((user.press(&[S]).wait(1000).frame(), user.state()), (0, PlayState::Stopped));
}

#[test]
fn l_and_j_go_faster_on_each_press() {
    let mut user = User::new();
    assert_eq!([(); 6].map(|()| user.press(&[L]).speed()), [2.0, 4.0, 8.0, 16.0, 32.0, 32.0]);
    assert_eq!(user.wait(250).frame(), 240);
    assert_eq!(user.press(&[J, J]).wait(1000).frame(), 180);
    assert_eq!(user.press(&[Space, Space]).speed(), 1.0);
}

#[test]
fn slow_motion_outlasts_a_pause() {
    let mut user = User::new();
    assert_eq!(user.press(&[LeftBracket, LeftBracket, Space, Space]).wait(4000).frame(), 30);
    assert_eq!(user.press(&[LeftBracket; 9]).speed(), 1.0 / 16.0);
    assert_eq!(user.press(&[RightBracket]).speed(), 1.0 / 8.0);
    assert_eq!(user.press(&[Backspace]).speed(), 1.0);
}

#[test]
fn keys_step_skip_and_jump() {
    let mut user = User::new();
    let keys =
        [Period, Period, Comma, Right, PageDown, PageDown, Left, PageUp, PageUp, End, Right, Home];
    let frames = [1, 2, 1, 31, 90, 180, 150, 90, 0, 299, 299, 0];
    assert_eq!(keys.map(|key| user.press(&[key]).wait(100).frame()), frames);
}

#[test]
fn a_held_key_steps_again_but_does_not_toggle_again() {
    let mut user = User::new();
    user.press(&[Period]).send(Input::KeyRepeat(Period)).send(Input::KeyRepeat(Space));
    assert_eq!((user.frame(), user.state()), (2, PlayState::Paused));
}

#[test]
fn a_sets_both_ends_of_a_repeat_and_then_clears_it() {
    let mut user = User::new();
    user.wait(1000).press(&[A]).wait(1000).press(&[A]);
    let seen: Vec<_> = (0..100).map(|_| user.wait(33).frame()).collect();
    assert_eq!((seen.iter().min(), seen.iter().max()), (Some(&30), Some(&60)));
    assert!(user.press(&[A]).wait(2000).frame() > 60);
}

#[test]
fn without_the_loop_it_rests_at_either_end_and_plays_again() {
    let mut user = User::new();
    user.press(&[R]).wait(11_000).wait(16);
    assert_eq!((user.frame(), user.state()), (300, PlayState::Paused));
    assert_eq!(user.press(&[Space]).wait(1000).frame(), 30);
    user.press(&[J]).wait(2000).wait(16);
    assert_eq!((user.frame(), user.state()), (0, PlayState::Paused));
}

#[test]
fn escape_closes_the_help_before_it_quits() {
    let mut user = User::new();
    assert!(user.send(Input::Typed('?')).session.is_on(Switch::Help));
    assert!(!user.press(&[Escape]).session.has_quit());
    assert!(user.press(&[Escape]).session.has_quit());
    assert!(User::new().press(&[Q]).session.has_quit());
}

#[test]
fn dragging_the_bar_seeks_and_play_goes_on_afterwards() {
    let mut user = User::new();
    user.send(Input::MouseAt(vec2(120.0, 570.0))).send(Input::MouseDown(MouseButton::Left));
    assert_eq!(user.wait(500).frame(), 30);
    assert_eq!(user.send(Input::MouseAt(vec2(5000.0, 0.0))).frame(), 299);
    assert_eq!(user.send(Input::MouseAt(vec2(820.0, 100.0))).frame(), 239);
    assert_eq!(user.send(Input::MouseUp).wait(1000).frame(), 269);
}

#[test]
fn buttons_can_be_clicked_at_any_size_and_density() {
    for (width, scale) in [(1280, 1.0), (2560, 2.0), (700, 1.5)] {
        let mut user = User::new();
        user.session.resize(uvec2(width, 700), scale);
        user.wait(0)
            .click(Action::Remote(Button::FastForward))
            .click(Action::Remote(Button::PlayPause));
        assert_eq!((user.speed(), user.state()), (2.0, PlayState::Paused));
    }
}

#[test]
fn no_two_buttons_overlap_in_a_window_of_any_width() {
    let mut user =
        User::of(Player::load(|_| Ok(Piece::new(piece()).clips(["a"], Some(0)))).unwrap());
    for width in (0..1100).step_by(20) {
        user.session.resize(uvec2(width, width), 1.0);
        let buttons = user
            .wait(0)
            .session
            .targets
            .iter()
            .filter(|(_, target)| matches!(target, Target::Button(_)));
        let mut areas: Vec<_> = buttons.map(|(area, _)| *area).collect();
        areas.sort_by(|a, b| a.min.x.total_cmp(&b.min.x));
        assert!(areas.windows(2).all(|pair| pair[0].max.x <= pair[1].min.x), "at {width}");
    }
}

#[test]
fn the_controls_fade_during_play_and_a_paused_player_goes_idle() {
    let mut user = User::new();
    assert_eq!(user.wait(2000).session.opacity, 1.0);
    assert_eq!(user.wait(1000).session.opacity, 0.0);
    assert_eq!(user.send(Input::MouseAt(vec2(500.0, 200.0))).wait(200).session.opacity, 1.0);
    assert!(!user.session.is_idle());
    assert!(user.press(&[Space]).wait(9000).session.is_idle());
    assert_eq!(user.session.opacity, 1.0);
    user.session.input(Input::Expose);
    assert!(!user.session.is_idle());
    assert!(user.press(&[H]).wait(9000).session.is_idle());
    assert_eq!(user.session.opacity, 0.0);
}

#[test]
fn layers_are_hidden_and_soloed_without_touching_the_engine() {
    let mut user = User::new();
    let names: Vec<_> =
        user.press(&[T]).session.viewing.rows().iter().map(|row| row.name.clone()).collect();
    assert_eq!(names, ["cards", "green", "red", "main"]);
    assert_eq!(user.cards(), [RED, BLUE, LIME]);
    assert_eq!(user.click(Action::Solo(2)).cards(), [RED, TRANSPARENT, TRANSPARENT]);
    assert_eq!(
        user.click(Action::Solo(2)).click(Action::Solo(0)).cards(),
        [RED, TRANSPARENT, LIME]
    );
    assert_eq!(
        user.click(Action::Solo(0)).click(Action::Hide(0)).cards(),
        [TRANSPARENT, BLUE, TRANSPARENT]
    );
    assert_eq!(user.session.engine().history_bytes(), 0);
}

#[test]
fn the_mouse_orbits_pans_and_zooms_without_touching_the_engine() {
    let (mut user, middle) = (User::new(), vec2(520.0, 292.0));
    // Half a turn, at 0.007 radians a point, shows the cards from behind.
    assert_eq!(
        user.drag(MouseButton::Left, middle, middle + Vec2::X * 449.0).cards(),
        [LIME, BLUE, RED]
    );
    user.click(Action::ResetView).drag(MouseButton::Right, middle, middle + Vec2::X * 260.0);
    assert_eq!(user.cards(), [TRANSPARENT, RED, BLUE]);
    assert_eq!(
        user.press(&[Key0]).send(Input::MouseAt(middle)).send(Input::Wheel(12.0)).cards(),
        [BLUE; 3]
    );
    assert_eq!(user.session.engine().history_bytes(), 0);
}

#[test]
fn bounds_are_drawn_where_their_objects_are() {
    let mut user = User::new();
    // The blue card's left side is 65 pixels from the middle.
    let side = |user: &User| {
        CpuRenderer::new().image(&user.lists.controls).unwrap().pixel(455, 292).unwrap()[3]
    };
    assert_eq!(side(&user), 0);
    assert!(side(user.press(&[Key2])) > 100);
}

#[test]
fn a_key_or_a_click_goes_past_a_wait() {
    let mut stage = Stage::new();
    let card = stage.add(Composite);
    let slide = |x: f32| wait_for_key().then(card.x().set(x));
    stage.play(slide(1.0).then(slide(2.0)).then(slide(3.0)).then(wait_for_key()));
    let mut user = User::of(Player::new(Engine::new(stage).unwrap()));
    let x = |user: &mut User| user.wait(500).session.engine().scene().position(card).unwrap().x;
    assert_eq!(x(&mut user), 0.0);
    assert_eq!(x(user.press(&[Space])), 1.0);
    assert_eq!(x(user.drag(MouseButton::Left, Vec2::splat(200.0), Vec2::splat(201.0))), 2.0);
    assert_eq!(x(user.press(&[K, X])), 3.0);
}

#[test]
fn a_program_gets_the_keys_that_it_claims() {
    let player = Player::new(piece()).key(S, "Seek").key(W, "Fail").on_frame(|engine, keys| {
        if keys.was_pressed(W) {
            return Err(Error::invalid("the jump", "is too high"));
        }
        if keys.is_down(S) { engine.seek(5.0) } else { Ok(()) }
    });
    let mut user = User::of(player);
    assert_eq!((user.press(&[S]).frame(), user.state()), (150, PlayState::Playing));
    assert_eq!(user.press(&[W]).state(), PlayState::Paused);
    assert_eq!(user.session.outcome().unwrap_err().to_string(), "the jump is too high");
}

/// A player of a file that lists the names of its clips, and the clips that were asked for.
fn of_file(path: &std::path::Path) -> (User, Rc<RefCell<Vec<Option<usize>>>>) {
    let (path, asked) = (path.to_owned(), Rc::new(RefCell::new(Vec::new())));
    let log = asked.clone();
    let load = move |clip: Option<usize>| -> Result<Piece> {
        log.borrow_mut().push(clip);
        let text = std::fs::read_to_string(&path).unwrap();
        let names: Vec<_> = text.split_whitespace().collect();
        if clip.unwrap_or(0) >= names.len() {
            return Err(Error::damaged("the list", "is cut short"));
        }
        Ok(Piece::new(piece()).clips(names, clip.or(Some(0))).watch([&path]))
    };
    (User::of(Player::load(load).unwrap().title("My fox.glb")), asked)
}

#[test]
fn clips_change_by_key_and_by_click() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, "idle walk run").unwrap();
    let (mut user, asked) = of_file(file.path());
    user.wait(1000).press(&[N, P, P]).click(Action::Clip(1));
    assert_eq!(*asked.borrow(), [None, Some(1), Some(0), Some(2), Some(1)]);
    assert_eq!((user.frame(), user.wait(11_000).frame()), (0, 30));
}

#[test]
fn a_save_reloads_in_place_and_a_broken_one_keeps_the_last_good_version() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let save = |user: &mut User, text: &str| {
        std::fs::write(&file, text).unwrap();
        (0..2).for_each(|_| user.session.look_at_files());
        let Session { piece, error, .. } = &user.wait(1000).session;
        (
            piece.clips[piece.clip.unwrap()].clone(),
            piece.clip,
            piece.engine.frame(),
            error.is_some(),
        )
    };
    std::fs::write(&file, "idle walk").unwrap();
    let (mut user, _) = of_file(file.path());
    user.press(&[N]).wait(2000).press(&[Space]);
    assert_eq!(save(&mut user, "idle fall walk"), ("walk".into(), Some(2), 60, false));
    assert_eq!(save(&mut user, ""), ("walk".into(), Some(2), 60, true));
    assert!(user.session.error.as_ref().unwrap().ends_with("the list is cut short"));
    assert_eq!(save(&mut user, "run"), ("run".into(), Some(0), 60, false));
    assert!(user.session.outcome().is_ok());
}

#[test]
fn a_saved_frame_never_overwrites_a_file() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("clips"), "../up").unwrap();
    let (mut user, _) = of_file(&folder.path().join("clips"));
    let session = &mut user.wait(400).session;
    let names = [(); 2].map(|()| session.save_frame(folder.path()).unwrap());
    assert_eq!(names, ["My_fox-___up-0012.png", "My_fox-___up-0012-2.png"]);
    let image = Image::open(folder.path().join(&names[1])).unwrap();
    assert_eq!((image.width(), image.pixel(640, 360)), (1280, Some([0, 0, 255, 255])));
    assert!(session.save_frame(&folder.path().join("missing")).is_err());
}
