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

/// Starts to bring what lies at an address into the cache. It need not be valid.
#[inline(always)]
pub(crate) fn prefetch_at<T>(address: *const T) {
    prefetch_bytes(address.cast(), size_of::<T>());
}

/// Starts to bring a value, up to its first two kibibytes, into the cache.
#[inline(always)]
pub(crate) fn prefetch<T: ?Sized>(value: &T) {
    prefetch_bytes(std::ptr::from_ref(value).cast(), size_of_val(value));
}

#[inline]
fn prefetch_bytes(address: *const i8, count: usize) {
    #[cfg(target_arch = "x86_64")]
    for offset in (0..count.min(2048)).step_by(64) {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        // SAFETY: x86-64 includes SSE, and a prefetch neither faults nor reads what the program sees.
        unsafe { _mm_prefetch::<_MM_HINT_T0>(address.wrapping_add(offset)) };
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = (address, count);
}
