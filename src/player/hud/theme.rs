//! The player's colours and type.

use super::sheet::Type;
use crate::math::Color;
use crate::math::color::WHITE;

/// Around the picture.
pub const SURROUND: Color = Color::hex(0x0d0e12);
/// Behind a transparent picture: a grey on which both black and white show.
pub const CHECKS: [Color; 2] = [Color::hex(0x70747d), Color::hex(0x7b7f88)];
pub const PANEL: Color = Color::hex(0x15171d).with_alpha(0.96);
pub const EDGE: Color = WHITE.with_alpha(0.09);
/// Under the mouse.
pub const HOVER: Color = WHITE.with_alpha(0.08);
pub const RAISED: Color = WHITE.with_alpha(0.13);
pub const GROOVE: Color = WHITE.with_alpha(0.2);
pub const WAVEFORM: Color = Color::hex(0x4b5470);
pub const INK: Color = Color::hex(0xeef0f4);
pub const SOFT: Color = Color::hex(0xc3c8d2);
pub const DIM: Color = Color::hex(0x8d94a2);
pub const FAINT: Color = Color::hex(0x555b68);
/// The playhead, and whatever is switched on.
pub const ACCENT: Color = Color::hex(0xffb347);
/// Events, and the stretch from A to B.
pub const COOL: Color = Color::hex(0x5fd4cb);
pub const DANGER: Color = Color::hex(0xff7a7a);

pub const BODY: Type = Type { size: 13, bold: false, color: INK };
pub const SMALL: Type = Type { size: 11, bold: false, color: DIM };
pub const STRONG: Type = Type { size: 13, bold: true, color: INK };
pub const HEADING: Type = Type { size: 10, bold: true, color: DIM };

/// The height of the bar along the bottom, in points.
pub const BAR: f32 = 80.0;
/// The space between a panel and the window's edge.
pub const GAP: f32 = 14.0;
