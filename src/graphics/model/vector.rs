//! Eight numbers in registers, on each instruction set.
//!
//! There are only sums, differences and products, each rounded as plain `f32` rounds it, so every
//! instruction set gives the same bytes.
#![allow(unsafe_code, reason = "AVX instructions, after detecting them")]

use std::ops::{Add, Mul, Sub};

use glam::Vec4;

use super::lanes::Lanes;

pub(super) trait Vector:
    Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self>
{
    fn splat(value: f32) -> Self;
    fn load(lanes: &Lanes) -> Self;
    fn store(self) -> Lanes;
}

/// Work that is compiled once for each instruction set. `run` and all that it calls must be
/// `#[inline(always)]`.
pub(super) trait Kernel {
    fn run<V: Vector>(self);
}

/// Runs `kernel` on the widest instructions that this processor has.
#[inline]
pub(super) fn dispatch(kernel: impl Kernel) {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx") {
        // SAFETY: the processor has just been seen to have AVX.
        return unsafe { avx::run(kernel) };
    }
    kernel.run::<Portable>();
}

/// Two of glam's vectors, which are SSE2, NEON or plain numbers.
#[derive(Clone, Copy)]
pub(super) struct Portable([Vec4; 2]);

impl Vector for Portable {
    #[inline(always)]
    fn splat(value: f32) -> Self {
        Self([Vec4::splat(value); 2])
    }

    #[inline(always)]
    fn load(lanes: &Lanes) -> Self {
        Self([Vec4::from_slice(&lanes.0[..4]), Vec4::from_slice(&lanes.0[4..])])
    }

    #[inline(always)]
    fn store(self) -> Lanes {
        let mut lanes = Lanes::default();
        self.0[0].write_to_slice(&mut lanes.0[..4]);
        self.0[1].write_to_slice(&mut lanes.0[4..]);
        lanes
    }
}

macro_rules! by_halves {
    ($($operator:ident $method:ident)*) => {$(
        impl $operator for Portable {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self([self.0[0].$method(other.0[0]), self.0[1].$method(other.0[1])])
            }
        }
    )*};
}

by_halves!(Add add Sub sub Mul mul);

#[cfg(target_arch = "x86_64")]
mod avx {
    use std::arch::x86_64::*;

    use super::*;

    /// Only `run` names this type, so its methods are never reached without AVX.
    #[derive(Clone, Copy)]
    struct Avx(__m256);

    #[target_feature(enable = "avx")]
    pub(super) fn run(kernel: impl Kernel) {
        kernel.run::<Avx>();
    }

    impl Vector for Avx {
        #[inline(always)]
        fn splat(value: f32) -> Self {
            // SAFETY: the processor has AVX.
            Self(unsafe { _mm256_set1_ps(value) })
        }

        #[inline(always)]
        fn load(lanes: &Lanes) -> Self {
            // SAFETY: the processor has AVX, and `Lanes` is eight floats aligned to 32 bytes.
            Self(unsafe { _mm256_load_ps(lanes.0.as_ptr()) })
        }

        #[inline(always)]
        fn store(self) -> Lanes {
            let mut lanes = Lanes::default();
            // SAFETY: the processor has AVX, and `Lanes` is eight floats aligned to 32 bytes.
            unsafe { _mm256_store_ps(lanes.0.as_mut_ptr(), self.0) };
            lanes
        }
    }

    macro_rules! by_instruction {
        ($($operator:ident $method:ident $instruction:ident)*) => {$(
            impl $operator for Avx {
                type Output = Self;
                #[inline(always)]
                fn $method(self, other: Self) -> Self {
                    // SAFETY: the processor has AVX.
                    Self(unsafe { $instruction(self.0, other.0) })
                }
            }
        )*};
    }

    by_instruction!(Add add _mm256_add_ps Sub sub _mm256_sub_ps Mul mul _mm256_mul_ps);
}
