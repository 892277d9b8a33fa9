use std::ops::Mul;

use libm::Libm;

macro_rules! functions {
    ($($name:ident($($argument:ident),*) = $libm:ident;)*) => {
        /// `std`'s functions of the same names, worked out by the `libm` crate.
        #[allow(dead_code, reason = "every function that clippy refuses has its twin")]
        pub(crate) trait PortableFloat: Copy + Mul<Output = Self> {
            $(fn $name(self $(, $argument: Self)*) -> Self;)*

            fn portable_sin_cos(self) -> (Self, Self);

            fn portable_powi(self, exponent: i32) -> Self;

            #[inline]
            fn squared(self) -> Self {
                self * self
            }
        }

        functions!(@for f32: $($name($($argument),*) = $libm;)*);
        functions!(@for f64: $($name($($argument),*) = $libm;)*);
    };
    (@for $float:ty: $($name:ident($($argument:ident),*) = $libm:ident;)*) => {
        impl PortableFloat for $float {
            $(
                #[inline]
                fn $name(self $(, $argument: Self)*) -> Self {
                    Libm::<Self>::$libm(self $(, $argument)*)
                }
            )*

            #[inline]
            fn portable_sin_cos(self) -> (Self, Self) {
                Libm::<Self>::sincos(self)
            }

            /// By repeated squaring. On Windows, `std` calls the system's `pow` instead.
            #[inline]
            fn portable_powi(self, exponent: i32) -> Self {
                let (mut power, mut square, mut bits) = (1.0, self, exponent.unsigned_abs());
                while bits != 0 {
                    if bits & 1 == 1 {
                        power *= square;
                    }
                    (square, bits) = (square * square, bits >> 1);
                }
                if exponent < 0 { 1.0 / power } else { power }
            }
        }
    };
}

functions! {
    portable_sin() = sin;
    portable_cos() = cos;
    portable_tan() = tan;
    portable_asin() = asin;
    portable_acos() = acos;
    portable_atan() = atan;
    portable_atan2(x) = atan2;
    portable_tanh() = tanh;
    portable_exp() = exp;
    portable_exp2() = exp2;
    portable_ln() = log;
    portable_log2() = log2;
    portable_log10() = log10;
    portable_powf(exponent) = pow;
    portable_cbrt() = cbrt;
    portable_hypot(other) = hypot;
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn whole_powers_are_exact_where_they_can_be() {
        assert_eq!([0, 1, 5, -2].map(|n| (-2.0_f32).portable_powi(n)), [1.0, -2.0, -32.0, 0.25]);
        assert_eq!([22, -3].map(|n| 10.0_f64.portable_powi(n)), [1e22, 1e-3]);
    }
}
