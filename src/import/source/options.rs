use std::path::PathBuf;

use crate::error::{Error, Result};

/// Something that an importer counts, and refuses to have too much of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Limit {
    /// Bytes in one file. By default 2 GiB.
    FileBytes,
    /// Bytes in everything that is decoded from a file and those it refers to. By default 4 GiB.
    DecodedBytes,
    /// Pixels along an image's side. By default 16,384.
    ImageSide,
    /// Frames in a sprite or an animated image. By default 65,535.
    Frames,
    /// Nodes in a model, elements in a drawing or layers in a sprite. By default 1,000,000.
    Nodes,
    /// How deeply nodes nest. By default 4,096.
    Depth,
    /// Vertices in a model. By default 100 million.
    Vertices,
    /// Animation keys in a model. By default 100 million.
    Keys,
    /// Clips in a model or tags in a sprite. By default 65,536.
    Clips,
    /// Joints in a model. By default 65,536.
    Joints,
    /// Morph targets in a mesh. By default 4,096.
    MorphTargets,
}

impl Limit {
    /// Every limit in the order of declaration, with its flag, its default and what it counts.
    pub(crate) const TABLE: [(Self, &'static str, u64, &'static str); 11] = [
        (Self::FileBytes, "--max-file-bytes", 2 << 30, "Bytes in one input file"),
        (Self::DecodedBytes, "--max-decoded-bytes", 4 << 30, "Bytes decoded from one input"),
        (Self::ImageSide, "--max-image-side", 16_384, "Pixels along an image's side, in or out"),
        (Self::Frames, "--max-input-frames", 65_535, "Frames in an input"),
        (Self::Nodes, "--max-nodes", 1_000_000, "Nodes"),
        (Self::Depth, "--max-depth", 4096, "Depth of nodes"),
        (Self::Vertices, "--max-vertices", 100_000_000, "Vertices"),
        (Self::Keys, "--max-keys", 100_000_000, "Animation keys"),
        (Self::Clips, "--max-clips", 65_536, "Clips"),
        (Self::Joints, "--max-joints", 65_536, "Joints"),
        (Self::MorphTargets, "--max-morph-targets", 4096, "Morph targets"),
    ];

    /// The command-line flag that sets it.
    pub(crate) fn flag(self) -> &'static str {
        Self::TABLE[self as usize].1
    }
}

/// How far a file is trusted: how large it may be, and which other files it may refer to.
///
/// Limits are checked before memory is allocated. A server that opens strangers' files should
/// lower them, and set an asset root.
///
/// ```
/// use kinora::import::{ImportOptions, Limit};
///
/// let options = ImportOptions::new().limit(Limit::DecodedBytes, 256 << 20).asset_root("uploads");
/// assert_ne!(options, ImportOptions::default());
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct ImportOptions {
    limits: [u64; Limit::TABLE.len()],
    pub(crate) asset_root: Option<PathBuf>,
}

impl ImportOptions {
    /// The default limits, and no asset root.
    pub fn new() -> Self {
        Self { limits: Limit::TABLE.map(|row| row.2), asset_root: None }
    }

    /// Allows `most` of what `limit` counts, and no more.
    pub fn limit(mut self, limit: Limit, most: u64) -> Self {
        self.limits[limit as usize] = most;
        self
    }

    /// Refuses references that lead out of `folder`, by `../` or through a link.
    ///
    /// Data that is given as bytes finds its references in this folder, and without one may
    /// refer to no file at all.
    pub fn asset_root(mut self, folder: impl Into<PathBuf>) -> Self {
        self.asset_root = Some(folder.into());
        self
    }

    /// The most that `limit` allows.
    pub(crate) fn most(&self, limit: Limit) -> u64 {
        self.limits[limit as usize]
    }

    /// Fails if `found` is over `limit`. `what` is a phrase such as "the number of nodes".
    pub(crate) fn check(&self, limit: Limit, what: &str, found: u64) -> Result<()> {
        match self.most(limit) {
            most if found <= most => Ok(()),
            most => Err(Error::Limit { what: what.into(), found, limit: most, flag: limit.flag() }),
        }
    }
}

impl Default for ImportOptions {
    fn default() -> Self {
        Self::new()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_table_is_in_order() {
        for (index, row) in Limit::TABLE.iter().enumerate() {
            assert_eq!(row.0 as usize, index);
        }
    }

    #[test]
    fn a_limit_allows_its_own_value_and_names_its_flag() {
        let options = ImportOptions::new().limit(Limit::Nodes, 3);
        assert!(options.check(Limit::Nodes, "the number of nodes", 3).is_ok());
        assert_eq!(
            options.check(Limit::Nodes, "the number of nodes", 4).unwrap_err().to_string(),
            "the number of nodes is 4, over the limit of 3; raise it with --max-nodes"
        );
    }
}
