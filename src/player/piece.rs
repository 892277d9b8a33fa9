use std::fmt;
use std::path::PathBuf;

use crate::engine::Engine;
use crate::error::{Result, Warning};
use crate::import::Asset;
use crate::stage::Stage;

/// What a [loader](super::Player::load) hands the player: an engine, and where it came from.
#[must_use]
pub struct Piece {
    pub(super) engine: Engine,
    pub(super) clips: Vec<String>,
    pub(super) clip: Option<usize>,
    pub(super) files: Vec<PathBuf>,
    pub(super) warnings: Vec<Warning>,
}

impl Piece {
    /// A piece with no clips and no files.
    pub fn new(engine: Engine) -> Self {
        Self { engine, clips: Vec::new(), clip: None, files: Vec::new(), warnings: Vec::new() }
    }

    /// The preview of an asset, with its clips and its files.
    pub(crate) fn of_asset(asset: &Asset, stage: Stage, clip: Option<usize>) -> Result<Self> {
        let clips = asset.clips().into_iter().enumerate();
        let names = clips.map(|(at, (name, _))| name.map_or(format!("Clip {at}"), String::from));
        Ok(Self::new(Engine::new(stage)?).clips(names, clip).watch(asset.files()))
    }

    /// Lists the clips that the loader can make, and says which one this is, if any.
    pub fn clips(
        self,
        names: impl IntoIterator<Item = impl Into<String>>,
        current: Option<usize>,
    ) -> Self {
        let clips: Vec<String> = names.into_iter().map(Into::into).collect();
        Self { clip: current.filter(|&clip| clip < clips.len()), clips, ..self }
    }

    /// Has the piece loaded again, at the same time, whenever one of these files changes.
    pub fn watch(self, files: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        Self { files: files.into_iter().map(Into::into).collect(), ..self }
    }

    /// Has these flaws shown when the piece starts.
    pub fn warnings(self, warnings: impl IntoIterator<Item = Warning>) -> Self {
        Self { warnings: warnings.into_iter().collect(), ..self }
    }
}

impl fmt::Debug for Piece {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut piece = f.debug_struct("Piece");
        piece.field("clips", &self.clips).field("files", &self.files).finish_non_exhaustive()
    }
}
