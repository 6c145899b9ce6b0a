//! A warp's registers. Each lies lane by lane, so that an instruction is one vector loop.

use crate::ir::{LANES, Row, Simd, Width, Words, each_lane};

/// Where a register is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Slot {
    /// In bytes. It is a multiple of the register's size, or of 64.
    pub offset: u32,
    pub width: Width,
}

/// The bytes that a register takes. A flag needs 4, and has 8 so that a second file can keep two words about it.
pub(super) const fn size(width: Width) -> u32 {
    match width {
        Width::Flag => 8,
        Width::Word => 4 * LANES as u32,
        Width::Wide => 8 * LANES as u32,
    }
}

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Line(#[expect(dead_code, reason = "it is reached through pointers")] [u8; 64]);

#[derive(Clone, Default)]
pub(super) struct Registers(Vec<Line>);

/// An array of integers, for which any bytes are valid.
pub(super) trait Plain: Copy {}

impl Plain for u32 {}
impl Plain for u64 {}
impl<T: Plain, const N: usize> Plain for [T; N] {}

impl Registers {
    pub(super) fn new(bytes: u32) -> Self {
        Self(vec![Line([0; 64]); bytes.div_ceil(64) as usize])
    }

    pub(super) fn bytes(&self) -> &[u8] {
        // SAFETY: a line is 64 bytes with no padding.
        unsafe { std::slice::from_raw_parts(self.0.as_ptr().cast(), 64 * self.0.len()) }
    }

    /// The words of a register.
    pub(super) fn words_mut(&mut self, slot: Slot) -> &mut [u32] {
        match slot.width {
            Width::Flag => self.at_mut::<[u32; 1]>(slot.offset),
            Width::Word => self.at_mut::<Words>(slot.offset),
            Width::Wide => self.at_mut::<[u32; 2 * LANES]>(slot.offset),
        }
    }

    pub(super) fn clear(&mut self) {
        self.0.fill(Line([0; 64]));
    }

    #[inline(always)]
    pub(super) fn as_mut_ptr(&mut self) -> *mut u8 {
        self.0.as_mut_ptr().cast()
    }

    #[inline(always)]
    fn check<T>(&self, offset: u32) {
        assert!(offset as usize + size_of::<T>() <= 64 * self.0.len() && offset.is_multiple_of(8));
    }

    #[inline(always)]
    pub(super) fn at<T: Plain>(&self, offset: u32) -> &T {
        self.check::<T>(offset);
        // SAFETY: it is in bounds and aligned, and any bytes are a `T`.
        unsafe { &*self.0.as_ptr().byte_add(offset as usize).cast() }
    }

    #[inline(always)]
    pub(super) fn at_mut<T: Plain>(&mut self, offset: u32) -> &mut T {
        self.check::<T>(offset);
        // SAFETY: as in `at`.
        unsafe { &mut *self.0.as_mut_ptr().byte_add(offset as usize).cast() }
    }

    /// One lane's value, extended with zeros.
    #[inline(always)]
    pub(super) fn get(&self, slot: Slot, lane: usize) -> u64 {
        match slot.width {
            Width::Flag => u64::from(self.at::<u32>(slot.offset) >> lane & 1),
            Width::Word => self.at::<[u32; LANES]>(slot.offset)[lane].into(),
            Width::Wide => self.at::<Row>(slot.offset)[lane],
        }
    }

    #[inline(always)]
    pub(super) fn set(&mut self, slot: Slot, lane: usize, bits: u64) {
        match slot.width {
            Width::Flag => {
                let flags = self.at_mut::<u32>(slot.offset);
                *flags = *flags & !(1 << lane) | (bits as u32 & 1) << lane;
            }
            Width::Word => self.at_mut::<[u32; LANES]>(slot.offset)[lane] = bits as u32,
            Width::Wide => self.at_mut::<Row>(slot.offset)[lane] = bits,
        }
    }

    /// Every lane's value, extended with zeros.
    #[inline(always)]
    pub(super) fn row<const S: usize>(&self, simd: Simd<S>, slot: Slot) -> Row {
        match slot.width {
            Width::Flag => {
                let flags = simd.spread_wide(*self.at(slot.offset));
                each_lane(
                    #[inline(always)]
                    |lane| flags[lane] & 1,
                )
            }
            Width::Word => {
                let words: &Words = self.at(slot.offset);
                each_lane(
                    #[inline(always)]
                    |lane| words[lane].into(),
                )
            }
            Width::Wide => *self.at(slot.offset),
        }
    }

    /// Sets the lanes of `mask`.
    #[inline(always)]
    pub(super) fn set_row<const S: usize>(&mut self, simd: Simd<S>, slot: Slot, row: &Row, mask: u32) {
        match slot.width {
            Width::Flag => {
                let flags = self.at_mut::<u32>(slot.offset);
                *flags = *flags & !mask
                    | simd.lanes_where_wide(
                        #[inline(always)]
                        |lane| row[lane] & 1 != 0,
                    ) & mask;
            }
            Width::Word => simd.blend(
                self.at_mut(slot.offset),
                &each_lane(
                    #[inline(always)]
                    |lane| row[lane] as u32,
                ),
                mask,
            ),
            Width::Wide => simd.blend_wide(self.at_mut(slot.offset), row, mask),
        }
    }

    #[inline(always)]
    pub(super) fn broadcast(&mut self, slot: Slot, bits: u64) {
        match slot.width {
            Width::Flag => *self.at_mut(slot.offset) = (bits as u32 & 1).wrapping_neg(),
            Width::Word => *self.at_mut(slot.offset) = [bits as u32; LANES],
            Width::Wide => *self.at_mut(slot.offset) = [bits; LANES],
        }
    }
}
