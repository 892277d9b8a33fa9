//! Sprites and flipbooks: every format that is read, and how cels play.
#![cfg(all(feature = "aseprite", feature = "sheet", feature = "gif"))]

#[path = "../support/mod.rs"]
mod support;

mod animated;
mod aseprite;
mod build;
mod corpus;
mod damaged;
mod images;
mod playing;
mod sheets;

use kinora::prelude::*;

/// A cel's pixels, with the colour of the transparent ones cleared.
fn pixels(sprite: &Sprite, cel: usize) -> Vec<[u8; 4]> {
    visible(sprite.cel_image(cel).unwrap().pixels())
}

fn visible(bytes: &[u8]) -> Vec<[u8; 4]> {
    bytes.as_chunks().0.iter().map(|&pixel| if pixel[3] == 0 { [0; 4] } else { pixel }).collect()
}

fn durations(sprite: &Sprite) -> Vec<Time> {
    (0..sprite.cel_count()).map(|cel| sprite.cel_duration(cel)).collect()
}

fn tags(sprite: &Sprite) -> Vec<(&str, Vec<usize>)> {
    sprite.tags().iter().map(|tag| (tag.name(), tag.cels().collect())).collect()
}
