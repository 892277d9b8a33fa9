//! What an explainer is made of: formulas, code, plots, layout and ways to point at things.

#[cfg(feature = "text")]
pub use crate::animation::typeset::{Part, Rewrite, Wording};
#[cfg(feature = "formulas")]
pub use crate::graphics::text::Math;
#[cfg(feature = "code")]
pub use crate::graphics::text::{Code, Theme};
#[cfg(feature = "text")]
pub use crate::graphics::text::{Focus, Span, SpanStyle, Tint, Typeset};
