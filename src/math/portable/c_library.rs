//! The C library's maths functions, defined in the program itself.
//!
//! kurbo, usvg, the sound decoders and a user's own closures call `std`, which calls glibc, whose
//! results change between versions. The linker prefers the definitions here, so those callers get
//! the `libm` crate's results, as they do on WebAssembly.
//!
//! Each symbol is hidden, so shared libraries such as a graphics driver keep glibc's, and weak, so
//! the program's own definition or a second copy of Kinora causes no clash. Stable Rust can say
//! neither but in assembly.
#![allow(
    unsafe_code,
    reason = "each symbol jumps to a function with the signature that C gives it"
)]

use std::mem::MaybeUninit;

#[cfg(target_arch = "x86_64")]
macro_rules! jump {
    () => {
        "jmp"
    };
}

#[cfg(target_arch = "aarch64")]
macro_rules! jump {
    () => {
        "b"
    };
}

macro_rules! symbol {
    ($name:ident) => {
        std::arch::global_asm!(
            concat!(".pushsection .text.kinora_", stringify!($name), ",\"ax\",@progbits"),
            ".p2align 2",
            concat!(".weak ", stringify!($name)),
            concat!(".hidden ", stringify!($name)),
            concat!(".type ", stringify!($name), ",@function"),
            concat!(stringify!($name), ": ", jump!(), " {}"),
            ".popsection",
            sym $name,
        );
    };
}

macro_rules! define {
    ($($double:ident $single:ident($($argument:ident),*);)*) => {$(
        extern "C" fn $double($($argument: f64),*) -> f64 {
            libm::$double($($argument),*)
        }

        extern "C" fn $single($($argument: f32),*) -> f32 {
            libm::$single($($argument),*)
        }

        symbol!($double);
        symbol!($single);
    )*};
}

define! {
    sin sinf(x);
    cos cosf(x);
    tan tanf(x);
    asin asinf(x);
    acos acosf(x);
    atan atanf(x);
    atan2 atan2f(y, x);
    sinh sinhf(x);
    cosh coshf(x);
    tanh tanhf(x);
    asinh asinhf(x);
    acosh acoshf(x);
    atanh atanhf(x);
    exp expf(x);
    exp2 exp2f(x);
    exp10 exp10f(x);
    expm1 expm1f(x);
    log logf(x);
    log2 log2f(x);
    log10 log10f(x);
    log1p log1pf(x);
    pow powf(x, y);
    cbrt cbrtf(x);
    hypot hypotf(x, y);
}

// The compiler joins a sine and a cosine of one angle into a call of these.

extern "C" fn sincos(x: f64, sine: &mut MaybeUninit<f64>, cosine: &mut MaybeUninit<f64>) {
    let found = libm::sincos(x);
    (*sine, *cosine) = (MaybeUninit::new(found.0), MaybeUninit::new(found.1));
}

extern "C" fn sincosf(x: f32, sine: &mut MaybeUninit<f32>, cosine: &mut MaybeUninit<f32>) {
    let found = libm::sincosf(x);
    (*sine, *cosine) = (MaybeUninit::new(found.0), MaybeUninit::new(found.1));
}

symbol!(sincos);
symbol!(sincosf);

/// Has the linker load this module even if only a library after Kinora calls these functions.
#[used]
static ANCHOR: extern "C" fn(f64) -> f64 = sin;
