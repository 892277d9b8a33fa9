//! A player whose clips are the pieces of `tests/web`.

#[path = "../../../window/finished.rs"]
mod finished;
#[path = "../../../window/gallery.rs"]
mod gallery;
#[path = "../pieces.rs"]
mod pieces;

use kinora::player::{Piece, Player};

fn main() -> kinora::Result<()> {
    let load = |clip: Option<usize>| {
        let name = pieces::names().nth(clip.unwrap_or(0)).unwrap();
        Ok(Piece::new(pieces::build(name, "".as_ref())?).clips(pieces::names(), clip.or(Some(0))))
    };
    Player::load(load)?.run()
}
