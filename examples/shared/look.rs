//! The palette and type that the examples share.
#![allow(dead_code, reason = "each example uses a different part")]

use kinora::Result;
use kinora::prelude::*;

pub const INK: Color = Color::hex(0x14142b);
pub const PAPER: Color = Color::hex(0xf6f1e7);
pub const FLAME: Color = Color::hex(0xff5a3c);
pub const AMBER: Color = Color::hex(0xffc145);
pub const MINT: Color = Color::hex(0x2fd0b0);
pub const IRIS: Color = Color::hex(0x5b5bf0);

/// Where text starts, on a stage that is 16 units wide.
pub const MARGIN: f32 = -7.0;

pub fn logo() -> Result<Svg> {
    Svg::from_bytes(include_bytes!("logo.svg"))
}

pub struct Type {
    /// Inter, with every weight on its `wght` axis.
    pub inter: Font,
    heavy: Font,
    medium: Font,
    mono: Font,
}

impl Type {
    pub fn load() -> Result<Self> {
        let inter = Font::sans();
        Ok(Self {
            heavy: inter.variation("wght", 800.0)?.fallback(&Font::bold()),
            medium: inter.variation("wght", 500.0)?,
            mono: Font::mono(),
            inter,
        })
    }

    /// Heavy and tightly set.
    pub fn display(&self, words: &str, size: f32) -> Text {
        Text::new(words).font(&self.heavy).size(size).letter_spacing(-0.035).line_height(1.02)
    }

    /// Like `display`, with figures that keep their width as they count.
    pub fn figures(&self, size: f32) -> Result<Text> {
        Ok(self.display("", size).font(&self.heavy.feature("tnum")?))
    }

    pub fn body(&self, words: &str, size: f32) -> Text {
        Text::new(words).font(&self.medium).size(size).letter_spacing(-0.01).line_height(1.35)
    }

    pub fn code(&self, code: &str, size: f32) -> Text {
        Text::new(code).font(&self.mono).size(size).align(Align::Left).line_height(1.5)
    }
}
