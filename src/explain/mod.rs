//! What an explainer is made of: formulas, code, plots, layout and ways to point at things.
//!
//! These names are not in the prelude. Import them beside it:
//!
//! ```
//! use kinora::explain::*;
//! use kinora::prelude::*;
//!
//! let mut stage = Stage::new();
//! let axes = stage.add(Axes::new(0.0..4.0, 0.0..4.0));
//! let (graph, x) = (axes.graph(|x| x * x / 4.0), stage.value(1.0));
//! stage.add(graph.stroke(TEAL, 0.06));
//! let dot = stage.add(graph.dot(x).fill(GOLD));
//! stage.add(Text::new("here").size(0.4).next_to(dot, Side::TOP_LEFT, 0.1));
//! stage.play(x.to(3.0).over(2.0));
//! # Engine::new(stage)?.seek(1.0)?;
//! # Ok::<(), kinora::Error>(())
//! ```

mod attached;
mod input;
mod layout;
mod plot;
mod pointing;
mod region;
mod side;

pub use attached::Attached;
pub use input::Input;
pub use layout::*;
pub use plot::*;
pub use pointing::*;
pub use region::Region;
pub use side::Side;

pub use crate::animation::typeset::{Rewrite, TextPart, Wording};
#[cfg(feature = "formulas")]
pub use crate::graphics::text::Math;
#[cfg(feature = "code")]
pub use crate::graphics::text::{Code, Theme};
pub use crate::graphics::text::{Focus, Span, SpanStyle, Tint, Typeset};
