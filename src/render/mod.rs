//! A draw list to pixels, on the CPU or through miniquad.

#[cfg(feature = "cpu")]
mod cpu;
#[cfg(feature = "gpu")]
mod gpu;
#[cfg(any(feature = "cpu", feature = "gpu"))]
mod passes;
#[cfg(any(feature = "cpu", feature = "gpu"))]
mod pose;
#[cfg(any(feature = "cpu", feature = "gpu"))]
mod shading;

#[cfg(feature = "cpu")]
pub use cpu::*;
#[cfg(feature = "gpu")]
pub use gpu::*;
