//! What the two games share: a window with a key that rewinds, or an export.

use kinora::player::{KeyCode, Keys, MouseButton, Player};
use kinora::prelude::*;
use kinora::{Error, Result};

/// Whether the program was given flags, and so plays itself into a file.
pub fn is_exported() -> bool {
    std::env::args_os().len() > 1
}

/// A stage at 60 frames a second.
pub fn stage() -> Stage {
    let mut stage = Stage::new();
    stage.set_frame_rate(FrameRate::ratio(60, 1).unwrap_or_default());
    stage
}

/// Turns time back while R is held, and says whether it is.
pub fn rewinds(engine: &mut Engine, keys: &Keys) -> Result<bool> {
    let is_held = keys.is_down(KeyCode::R);
    if is_held {
        let has_history = engine.frame() > engine.earliest_frame() + 30;
        engine.set_speed(if has_history { -2.0 } else { 0.0 })?;
    } else if engine.transport().speed() <= 0.0 {
        engine.play();
    }
    Ok(is_held)
}

/// Exports the game, or plays it in a window, where `read` is given these `keys` on each frame.
pub fn run(
    stage: Stage,
    title: &str,
    keys: &[(KeyCode, &str)],
    read: impl FnMut(&mut Engine, &Keys) -> Result<()> + 'static,
) -> Result<()> {
    if is_exported() {
        return kinora::run(stage);
    }
    let mut engine = Engine::new(stage)?;
    engine.set_history(History::window(60.0))?;
    let player = Player::new(engine).title(title).key(KeyCode::R, "Rewind while held");
    let player = keys.iter().fold(player, |player, &(key, job)| player.key(key, job));
    match player.mouse_button(MouseButton::Left).on_frame(read).run() {
        Err(Error::NoDisplay(why)) => Err(Error::NoDisplay(format!("{why}; try -o {title}.gif"))),
        other => other,
    }
}
