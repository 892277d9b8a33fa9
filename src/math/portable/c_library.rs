//! The C library's maths functions, defined in the program itself.
//!
//! kurbo, usvg, the sound decoders and a user's own closures call `std`, which calls glibc, whose
//! results change between versions. The linker prefers the definitions here, so those callers get
//! the results that `std` gives on WebAssembly, where it uses the same `libm` code.
#![allow(unsafe_code, reason = "each symbol has the signature that C gives it")]

macro_rules! define {
    ($($double:ident $single:ident($($argument:ident),*);)*) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $double($($argument: f64),*) -> f64 {
            libm::$double($($argument),*)
        }

        #[unsafe(no_mangle)]
        extern "C" fn $single($($argument: f32),*) -> f32 {
            libm::$single($($argument),*)
        }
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

#[unsafe(no_mangle)]
unsafe extern "C" fn sincos(x: f64, sine: *mut f64, cosine: *mut f64) {
    // SAFETY: C requires both pointers to be valid for writing.
    unsafe { (*sine, *cosine) = libm::sincos(x) };
}

#[unsafe(no_mangle)]
unsafe extern "C" fn sincosf(x: f32, sine: *mut f32, cosine: *mut f32) {
    // SAFETY: C requires both pointers to be valid for writing.
    unsafe { (*sine, *cosine) = libm::sincosf(x) };
}
