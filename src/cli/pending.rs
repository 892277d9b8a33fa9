//! The player's interface, until the player is there.
use crate::engine::Engine;
use crate::error::{Error, Result, Warning};
pub struct Piece;
impl Piece {
    pub fn new(_: Engine) -> Self {
        Self
    }
    pub fn clips(self, _: Vec<String>, _: Option<usize>) -> Self {
        self
    }
    pub fn watch(self, _: Vec<std::path::PathBuf>) -> Self {
        self
    }
    pub fn warnings(self, _: Vec<Warning>) -> Self {
        self
    }
}
pub struct Player;
impl Player {
    pub fn new(_: Engine) -> Self {
        Self
    }
    pub fn load(mut load: impl FnMut(Option<usize>) -> Result<Piece>) -> Result<Self> {
        load(None).map(|_| Self)
    }
    pub fn title(self, _: impl Into<String>) -> Self {
        self
    }
    pub fn run(self) -> Result<()> {
        Err(Error::NoDisplay("there is no player".into()))
    }
}
