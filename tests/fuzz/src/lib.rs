//! What the fuzz targets share. Each reads its input, then uses whatever was accepted.

use kinora::import::{ImportOptions, Limit};
use kinora::prelude::*;

/// Limits that keep a run short, and references within the seeds.
pub fn options() -> ImportOptions {
    let seeds = concat!(env!("CARGO_MANIFEST_DIR"), "/seeds");
    ImportOptions::new().limit(Limit::DecodedBytes, 4 << 20).asset_root(seeds)
}

/// Reads a sprite, and looks at its cels, tags and slices.
pub fn sprite(bytes: &[u8]) {
    let Ok(sprite) = Sprite::from_bytes_with(bytes, &options()) else { return };
    let tagged = sprite.tags().iter().flat_map(|tag| tag.cels().take(2)).take(4);
    for cel in tagged.chain([0, sprite.cel_count() - 1]) {
        assert!(sprite.cel_image(cel).is_some());
    }
    for slice in sprite.slices().iter().take(4) {
        assert!(sprite.hit_box(slice.name()).is_ok());
    }
}
