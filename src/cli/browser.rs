//! `kinora::run` in a browser, where there are no flags and no files to write.

mod into_engine;

use std::path::Path;
use std::process::ExitCode;

pub use into_engine::IntoEngine;

use crate::error::Result;
use crate::import::{Asset, Preview};
use crate::player::{Piece, Player};

/// Starts to play a stage or an engine on the page, and returns at once.
///
/// # Errors
///
/// Those of building the piece's engine.
pub fn run(piece: impl IntoEngine) -> Result<()> {
    Player::new(piece.into_engine()?).run()
}

/// Like [`run`], and plays any model, sprite or drawing that is dropped on the player.
///
/// # Errors
///
/// Those of `piece`, and of building its engine.
pub fn run_or_play<P: IntoEngine>(piece: impl Fn() -> Result<P>) -> Result<()> {
    Player::new(piece()?.into_engine()?).run_opening(viewer)
}

/// The size that `--size` asks for. A page passes no flags.
pub fn requested_size() -> Option<[u32; 2]> {
    None
}

/// The `kinora` command, as a page: an empty player that waits for a file.
#[doc(hidden)]
pub fn main() -> ExitCode {
    let outcome = Player::blank().and_then(|player| player.run_opening(viewer));
    std::process::Termination::report(outcome)
}

fn viewer(path: &Path) -> Result<Player> {
    let asset = Asset::open(path)?;
    let load = move |clip: Option<usize>| {
        let shot = clip.into_iter().fold(Preview::new(), Preview::clip).shot(&asset)?;
        let warnings = [asset.warnings(), &shot.warnings].concat();
        Ok(Piece::of_asset(&asset, shot.stage, shot.clip)?.warnings(warnings))
    };
    Ok(Player::load(load)?.title(path.file_name().unwrap_or_default().to_string_lossy()))
}
