//! The few steps that a compiler does not turn into good vector code by itself: those between lanes and masks.

use std::hint::select_unpredictable;
use std::sync::LazyLock;

use super::LANES;

/// One word for each lane.
pub(crate) type Words = [u32; LANES];

/// The vector instructions to use. All give the same bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Vectors {
    /// Those that every processor of its kind has.
    Portable,
    /// AVX2 with FMA.
    Avx2,
    /// AVX-512.
    Avx512,
}

impl Vectors {
    /// The best that this processor has, and that `DRYGPU_VECTORS` allows.
    pub fn best() -> Self {
        static BEST: LazyLock<Vectors> = LazyLock::new(|| match std::env::var("DRYGPU_VECTORS").as_deref() {
            Ok("portable") => Vectors::Portable,
            Ok("avx2") => Vectors::Avx2.min(Vectors::detected()),
            _ => Vectors::detected(),
        });
        *BEST
    }

    fn detected() -> Self {
        #[cfg(target_arch = "x86_64")]
        {
            macro_rules! has {
                ($($feature:tt)*) => { $(is_x86_feature_detected!($feature))&&* };
            }
            if has!("avx2" "fma" "bmi1" "bmi2" "lzcnt" "popcnt") {
                return if has!("avx512f" "avx512bw" "avx512cd" "avx512dq" "avx512vl") {
                    Self::Avx512
                } else {
                    Self::Avx2
                };
            }
        }
        Self::Portable
    }
}

/// Defines `portable`, `avx2` and `avx512`, in the order of [`Vectors`], with one signature and body. In the body, the
/// named parameter is that function's [`Simd`]. To call one, the processor must have its instructions.
macro_rules! for_each_vectors {
    ([$($generics:tt)*] $parameters:tt -> $result:ty, $simd:ident => $body:expr) => {
        #[inline(never)]
        unsafe fn portable<$($generics)*> $parameters -> $result {
            let $simd = $crate::ir::Simd::<0>::promised();
            $body
        }

        #[inline(never)]
        #[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2,fma,bmi1,bmi2,lzcnt,popcnt"))]
        unsafe fn avx2<$($generics)*> $parameters -> $result {
            let $simd = $crate::ir::Simd::<1>::promised();
            $body
        }

        #[inline(never)]
        #[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2,fma,bmi1,bmi2,lzcnt,popcnt"))]
        #[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx512f,avx512bw,avx512cd,avx512dq,avx512vl"))]
        unsafe fn avx512<$($generics)*> $parameters -> $result {
            let $simd = $crate::ir::Simd::<2>::promised();
            $body
        }
    };
}
pub(crate) use for_each_vectors;

/// Shows that the processor has the [`Vectors`] of this number.
#[derive(Clone, Copy)]
pub(crate) struct Simd<const LEVEL: usize>(());

pub(crate) const PORTABLE: Simd<0> = Simd(());

/// Returns from a method with the code for AVX-512 or for AVX2, if its level is that.
macro_rules! x86 {
    ($($level:literal => $code:expr),* $(,)?) => {
        #[cfg(target_arch = "x86_64")]
        {
            use std::arch::x86_64::*;
            $(if LEVEL == $level {
                // SAFETY: the processor has the instructions, and each load and store is within an array or a slice.
                return unsafe { $code };
            })*
        }
    };
}

/// An array as vectors, or back.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
unsafe fn cast<A: Copy, B: Copy>(from: &A) -> B {
    const { assert!(size_of::<A>() == size_of::<B>()) };
    // SAFETY: the caller gives two types of integers.
    unsafe { std::mem::transmute_copy(from) }
}

/// The array of a value for each lane. Unlike `array::from_fn`, it is always inlined.
#[inline(always)]
pub(crate) fn each_lane<T: Copy + Default>(value: impl Fn(usize) -> T) -> [T; LANES] {
    let mut all = [T::default(); LANES];
    let mut lane = 0;
    while lane < LANES {
        all[lane] = value(lane);
        lane += 1;
    }
    all
}

impl<const LEVEL: usize> Simd<LEVEL> {
    /// Only for [`for_each_vectors`], whose functions are unsafe to call for this reason.
    #[inline(always)]
    pub(crate) const fn promised() -> Self {
        Self(())
    }

    /// Runs `work`, which should be `#[inline(always)]`, as a function of its own with these instructions.
    #[inline(always)]
    pub(crate) fn apart<T>(self, work: impl FnOnce() -> T) -> T {
        for_each_vectors!([T, F: FnOnce() -> T] (work: F) -> T, _simd => work());
        // SAFETY: `self` shows that the processor has them.
        unsafe {
            match LEVEL {
                0 => portable(work),
                1 => avx2(work),
                _ => avx512(work),
            }
        }
    }

    /// The lanes that pass a test on words.
    #[inline(always)]
    pub(crate) fn lanes_where(self, test: impl Fn(usize) -> bool) -> u32 {
        let all: Words = each_lane(
            #[inline(always)]
            |lane| u32::from(test(lane)).wrapping_neg(),
        );
        x86! {
            2 => {
                let [low, high]: [__m512i; 2] = cast(&all);
                u32::from(_mm512_movepi32_mask(low)) | u32::from(_mm512_movepi32_mask(high)) << 16
            },
            1 => {
                let [a, b, c, d]: [__m256; 4] = cast(&all);
                (_mm256_movemask_ps(a) | _mm256_movemask_ps(b) << 8 | _mm256_movemask_ps(c) << 16 | _mm256_movemask_ps(d) << 24) as u32
            },
        }
        (0..LANES).fold(0, |found, lane| found | all[lane] & BITS[lane])
    }

    /// The same for a test on 64 bits.
    #[inline(always)]
    pub(crate) fn lanes_where_wide(self, test: impl Fn(usize) -> bool) -> u32 {
        x86! {
            2 => {
                let [a, b, c, d]: [__m512i; 4] = cast(&each_lane(#[inline(always)] |lane| u64::from(test(lane)).wrapping_neg()));
                u32::from_le_bytes([_mm512_movepi64_mask(a), _mm512_movepi64_mask(b), _mm512_movepi64_mask(c), _mm512_movepi64_mask(d)])
            },
        }
        self.lanes_where(test)
    }

    /// For each lane, all ones if it is in `mask` and else zeros.
    #[inline(always)]
    pub(crate) fn spread(self, mask: u32) -> Words {
        x86!(2 => cast(&[_mm512_movm_epi32(mask as u16), _mm512_movm_epi32((mask >> 16) as u16)]));
        each_lane(
            #[inline(always)]
            |lane| u32::from(mask & BITS[lane] != 0).wrapping_neg(),
        )
    }

    #[inline(always)]
    pub(crate) fn spread_wide(self, mask: u32) -> [u64; LANES] {
        let [a, b, c, d] = mask.to_le_bytes();
        x86!(2 => cast(&[_mm512_movm_epi64(a), _mm512_movm_epi64(b), _mm512_movm_epi64(c), _mm512_movm_epi64(d)]));
        each_lane(
            #[inline(always)]
            |lane| u64::from(u64::from(u32::from_le_bytes([a, b, c, d])) & u64::from(BITS[lane]) != 0).wrapping_neg(),
        )
    }

    /// Sets the lanes of `mask`.
    #[inline(always)]
    pub(crate) fn blend(self, to: &mut Words, values: &Words, mask: u32) {
        if mask == u32::MAX {
            *to = *values;
            return;
        }
        x86!(2 => {
            let ([a, b], [c, d]): ([__m512i; 2], [__m512i; 2]) = (cast(to), cast(values));
            *to = cast(&[_mm512_mask_mov_epi32(a, mask as u16, c), _mm512_mask_mov_epi32(b, (mask >> 16) as u16, d)]);
        });
        let chosen = self.spread(mask);
        *to = each_lane(
            #[inline(always)]
            |lane| select_unpredictable(chosen[lane] != 0, values[lane], to[lane]),
        );
    }

    #[inline(always)]
    pub(crate) fn blend_wide(self, to: &mut [u64; LANES], values: &[u64; LANES], mask: u32) {
        if mask == u32::MAX {
            *to = *values;
            return;
        }
        x86!(2 => {
            let (old, new, masks): ([__m512i; 4], [__m512i; 4], _) = (cast(to), cast(values), mask.to_le_bytes());
            let (a, b) = (_mm512_mask_mov_epi64(old[0], masks[0], new[0]), _mm512_mask_mov_epi64(old[1], masks[1], new[1]));
            *to = cast(&[a, b, _mm512_mask_mov_epi64(old[2], masks[2], new[2]), _mm512_mask_mov_epi64(old[3], masks[3], new[3])]);
        });
        let chosen = self.spread_wide(mask);
        *to = each_lane(
            #[inline(always)]
            |lane| select_unpredictable(chosen[lane] != 0, values[lane], to[lane]),
        );
    }

    /// Starts to bring 128 bytes into the cache. Any address will do.
    #[inline(always)]
    pub(crate) fn prefetch(self, bytes: *const u8) {
        let lines = [bytes, bytes.wrapping_add(64)];
        x86! {
            2 => lines.into_iter().for_each(|line| _mm_prefetch::<_MM_HINT_T0>(line.cast())),
            1 => lines.into_iter().for_each(|line| _mm_prefetch::<_MM_HINT_T0>(line.cast())),
        }
        _ = lines;
    }

    /// The low half of each lane.
    #[inline(always)]
    pub(crate) fn narrow(self, row: &[u64; LANES]) -> Words {
        x86!(2 => {
            let [a, b, c, d]: [__m512i; 4] = cast(row);
            let even = _mm512_setr_epi32(0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30);
            cast(&[_mm512_permutex2var_epi32(a, even, b), _mm512_permutex2var_epi32(c, even, d)])
        });
        each_lane(
            #[inline(always)]
            |lane| row[lane] as u32,
        )
    }

    /// For each lane, the word of `table` at the low five bits of its index.
    #[inline(always)]
    pub(crate) fn look_up(self, table: &Words, indices: &Words) -> Words {
        x86!(2 => {
            let ([low, high], [a, b]): ([__m512i; 2], [__m512i; 2]) = (cast(table), cast(indices));
            cast(&[_mm512_permutex2var_epi32(low, a, high), _mm512_permutex2var_epi32(low, b, high)])
        });
        each_lane(
            #[inline(always)]
            |lane| table[indices[lane] as usize % LANES],
        )
    }

    /// For each lane, the word of the lane before. The first has the last one's.
    #[inline(always)]
    pub(crate) fn previous(self, words: &Words) -> Words {
        self.look_up(
            words,
            &each_lane(
                #[inline(always)]
                |lane| (lane as u32 + 31) % 32,
            ),
        )
    }
}

/// Each lane's bit of a mask. The compiler makes vector code of a table more readily than of a shift.
const BITS: Words = {
    let (mut bits, mut lane) = ([0; LANES], 0);
    while lane < LANES {
        bits[lane] = 1 << lane;
        lane += 1;
    }
    bits
};

/// Gives a closure back. A closure can be `#[inline(always)]` only as an argument.
#[inline(always)]
pub(crate) fn inlined<F>(closure: F) -> F {
    closure
}
