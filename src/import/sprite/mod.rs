//! Sprites, sheets and animated images.

#[cfg(feature = "png")]
mod apng;
#[cfg(feature = "aseprite")]
mod aseprite;
#[cfg(any(feature = "aseprite", feature = "gif", feature = "png", feature = "webp"))]
mod atlas;
#[cfg(feature = "gif")]
mod gif;
mod open;
#[cfg(any(feature = "gif", feature = "png", feature = "webp"))]
mod screen;
pub(super) mod sequence;
#[cfg(feature = "sheet")]
mod sheet;
#[cfg(any(feature = "aseprite", feature = "sheet"))]
mod tags;
#[cfg(feature = "webp")]
mod webp;

#[cfg(feature = "sheet")]
pub(super) use sheet::picture_names;
