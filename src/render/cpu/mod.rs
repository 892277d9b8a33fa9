//! The software renderer.
//!
//! It carries out the plan of passes. Each drawing takes two steps, each spread over the threads. First, runs of commands become triangles
//! and spans, sorted by the 64×16 tile that they touch (`batch`). Then each tile is painted alone,
//! in floating point and in cache, and written out once (`painter`). No pixel depends on how the
//! work was divided.

mod batch;
mod bins;
mod budget;
mod claims;
mod damage;
mod depth;
mod facet;
mod filters;
mod flat;
mod ground;
mod lanes;
mod mipmap;
mod outline;
mod painter;
mod pictures;
mod plan;
mod queue;
mod raster;
mod renderer;
mod scan;
mod shader;
#[cfg(test)]
mod tests;
mod texture;
mod tile;
mod triangles;
mod view;

#[cfg(feature = "export")]
pub(crate) use damage::RetainedImage;
pub use renderer::CpuRenderer;
#[cfg(feature = "export")]
pub(crate) use renderer::{check_size, core_count};
