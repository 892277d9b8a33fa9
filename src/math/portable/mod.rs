//! Arithmetic that gives the same bits on every processor and system.
//!
//! IEEE 754 fixes the results of `+ - * / %`, `sqrt`, `mul_add` and rounding. It does not fix those
//! of `sin`, `powf` and their kind, which `std` takes from the system's maths library. Some of
//! glam's methods also differ between SSE2, NEON and WebAssembly. `clippy.toml` refuses both kinds,
//! and each has a `portable_` twin here.

#[cfg(all(feature = "portable-math", target_os = "linux", target_env = "gnu"))]
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
mod c_library;
mod scalar;
mod vector;

pub(crate) use scalar::PortableFloat;
pub(crate) use vector::{
    PortableInverse, PortableMatrix, PortableQuat, PortableVec3, PortableVec4, arc_weights,
};
