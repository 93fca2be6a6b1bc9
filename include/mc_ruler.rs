//! Marks regions of Rust code for llvm-mca. Copy this file beside `main.rs` or `lib.rs`, and declare it there as
//! `#[macro_use] mod mc_ruler;`.
//!
//! ```text
//! mc_measure_begin!("name", x, y);
//! let mut result = x * y + 1.0;
//! mc_measure_end!(result);
//! ```
//!
//! Whatever leads from the inputs to the outputs stays between the markers. The variables must be `mut`.
//! The markers are live only under `--cfg mc_ruler`, which `optlens build` sets for a compile of its own.
#![allow(unknown_lints, unexpected_cfgs, unused_macros, unused_imports, dead_code)]

// Collapsed debug information puts a region at the macro's use, not in this file.
#[collapse_debuginfo(yes)]
macro_rules! mc_measure_begin {
    ($name:literal $(, $value:expr)* $(,)?) => {
        mc_ruler_fence!(concat!("# LLVM-MCA-BEGIN ", $name) $(, $value)*)
    };
}

#[collapse_debuginfo(yes)]
macro_rules! mc_measure_end {
    ($($value:expr),* $(,)?) => {
        mc_ruler_fence!("# LLVM-MCA-END" $(, $value)*)
    };
}

// Borrows the variables in dead code, so that their `mut` draws no warning.
#[cfg(not(mc_ruler))]
#[collapse_debuginfo(yes)]
macro_rules! mc_ruler_fence {
    ($marker:expr $(, $value:expr)*) => {
        if false {
            $(let _ = &mut $value;)*
        }
    };
}

// A tie is an empty statement that claims to change a value. Such statements keep their order, so the ties before the
// marker hold back what computes the values, and those after it hold back what uses them.
#[cfg(mc_ruler)]
#[collapse_debuginfo(yes)]
macro_rules! mc_ruler_fence {
    ($marker:expr $(, $value:expr)*) => {{
        #[allow(unused_imports)]
        use $crate::mc_ruler::ties::{InMemory as _, InRegister as _, Tied};
        $(Tied(&mut $value).tie();)*
        #[allow(unused_unsafe)]
        unsafe {
            ::core::arch::asm!($marker, options(nostack, preserves_flags));
        }
        $(Tied(&mut $value).tie();)*
    }};
}

#[cfg(mc_ruler)]
#[allow(asm_sub_register)]
pub(crate) mod ties {
    use core::arch::asm;

    pub(crate) struct Tied<'a, T>(pub(crate) &'a mut T);

    /// Method lookup tries `self` before `&mut self`, so a type is tied in memory only if it has no register.
    pub(crate) trait InRegister {
        fn tie(self);
    }

    pub(crate) trait InMemory {
        fn tie(&mut self);
    }

    impl<T> InMemory for Tied<'_, T> {
        #[inline(always)]
        fn tie(&mut self) {
            unsafe { asm!("/* {0} */", in(reg) self.0 as *mut T as *mut u8, options(nostack, preserves_flags)) }
        }
    }

    macro_rules! in_register {
        ($class:ident: $($type:ty),*) => {$(
            impl InRegister for Tied<'_, $type> {
                #[inline(always)]
                fn tie(self) {
                    unsafe { asm!("/* {0} */", inout($class) *self.0, options(nostack, preserves_flags)) }
                }
            }
        )*};
    }

    #[cfg(target_arch = "x86_64")]
    mod x86_64 {
        use super::*;
        use core::arch::x86_64::*;

        in_register!(reg_byte: u8, i8);
        in_register!(reg: u16, i16, u32, i32, u64, i64, usize, isize);
        in_register!(xmm_reg: f32, f64, __m128, __m128d, __m128i);
        #[cfg(target_feature = "avx")]
        in_register!(ymm_reg: __m256, __m256d, __m256i);
    }

    #[cfg(target_arch = "aarch64")]
    mod aarch64 {
        use super::*;
        use core::arch::aarch64::*;

        in_register!(reg: u8, i8, u16, i16, u32, i32, u64, i64, usize, isize);
        in_register!(vreg: f32, f64, float32x4_t, float64x2_t, uint8x16_t, uint16x8_t, uint32x4_t, uint64x2_t);
        in_register!(vreg: int8x16_t, int16x8_t, int32x4_t, int64x2_t);
    }
}
