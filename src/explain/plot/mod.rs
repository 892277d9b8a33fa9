//! Number lines, axes, and what is plotted on them.

mod axes;
mod coordinates;
mod data;
mod graph;
mod number_line;
mod range;
mod ruler;
mod sample;
mod space;
mod surface;
mod ticks;

pub use axes::Axes;
pub use graph::Graph;
pub use number_line::NumberLine;
pub use range::{AxisRange, Interval};
pub use space::Axes3;
pub use surface::SurfacePlot;
