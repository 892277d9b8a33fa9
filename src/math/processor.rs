//! Ways to go faster on the processor at hand. None of them changes a result.
#![allow(unsafe_code, reason = "instructions of x86-64, after detecting them")]

/// Runs `work`, whose loops the compiler vectorises as widely as this processor allows. The closure
/// and all that it calls must be `#[inline(always)]`.
#[inline]
pub(crate) fn widely(work: impl FnOnce()) {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") {
        #[target_feature(enable = "avx2")]
        fn with_avx2(work: impl FnOnce()) {
            work();
        }
        // SAFETY: the processor has just been seen to have AVX2.
        return unsafe { with_avx2(work) };
    }
    work();
}

/// Starts to bring a value, up to its first kibibyte, into the cache.
#[inline(always)]
pub(crate) fn prefetch<T: ?Sized>(value: &T) {
    #[cfg(target_arch = "x86_64")]
    for offset in (0..size_of_val(value).min(1024)).step_by(64) {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        let line = std::ptr::from_ref(value).cast::<i8>().wrapping_add(offset);
        // SAFETY: x86-64 includes SSE, and a prefetch reads nothing that the program sees.
        unsafe { _mm_prefetch::<_MM_HINT_T0>(line) };
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = value;
}
