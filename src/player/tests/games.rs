//! The mouse and the state machines of a program.

use super::*;

#[test]
fn a_program_picks_with_the_button_that_it_claims() {
    let clicks = Rc::new(RefCell::new(Vec::new()));
    let seen = Rc::clone(&clicks);
    let player =
        Player::new(piece()).mouse_button(MouseButton::Left).on_frame(move |engine, keys| {
            if let Some(mouse) = keys.mouse().filter(|mouse| mouse.is_down(MouseButton::Left)) {
                seen.borrow_mut().push(mouse.pick(engine).map(|hit| hit.point.x.round()));
            }
            Ok(())
        });
    let mut user = User::of(player);
    user.drag(MouseButton::Left, vec2(260.0, 292.0), vec2(390.0, 292.0));
    user.session.input(Input::ButtonUp(MouseButton::Left));
    user.send(Input::MouseAt(vec2(780.0, 292.0)));
    assert_eq!(*clicks.borrow(), [Some(-4.0), None, None]);
    assert_eq!(user.cards(), [RED, BLUE, LIME], "the drag must not orbit");
}

#[test]
fn the_current_state_is_shown() {
    let mut stage = Stage::new();
    let control = stage.add(MachineControl::default().named("door"));
    let machine = StateMachine::new(control).state("shut", wait(1.0)).state("open", ());
    stage.play(machine.transition("shut", "open").at_end());
    let mut user = User::of(Player::new(Engine::new(stage).unwrap()));
    assert_eq!(user.session.states(), ["door: shut"]);
    (0..12).for_each(|_| _ = user.wait(100));
    assert_eq!(user.session.states(), ["door: open"]);
}
