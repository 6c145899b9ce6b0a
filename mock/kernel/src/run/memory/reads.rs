//! The bytes that have been read of a window which nothing writes.

use std::ops::Range;

use super::access::Together;
use crate::ir::{LANES, Simd, lanes};
use crate::run::Bitmap;
use crate::run::race::SECTOR;

pub(super) struct Reads {
    /// Those that have joined the first read with no gap, which are often all.
    pub run: Range<usize>,
    /// The others. It is empty until there is one.
    pub bytes: Bitmap,
    sectors: usize,
}

impl Reads {
    pub(super) fn new(size: usize) -> Self {
        Self { run: 0..0, bytes: Bitmap::new(), sectors: size.div_ceil(SECTOR) }
    }

    /// Gives them all, if there are any, and starts anew.
    pub(super) fn take(&mut self) -> Option<Self> {
        (!self.run.is_empty() || !self.bytes.is_empty())
            .then(|| std::mem::replace(self, Self::new(self.sectors * SECTOR)))
    }

    pub(super) fn join(&mut self, other: Self) {
        if !other.run.is_empty() {
            self.add_range(other.run.start, other.run.len());
        }
        match self.bytes.is_empty() {
            true => self.bytes = other.bytes,
            false => self.bytes.iter_mut().zip(other.bytes).for_each(|(word, more)| *word |= more),
        }
    }

    #[inline(always)]
    pub(super) fn add<const S: usize>(&mut self, simd: Simd<S>, at: &Together, mask: u32) {
        if at.is_contiguous {
            return self.add_range(at.first as usize, LANES * at.size);
        }
        let continues = (at.following_by(simd, at.size as u32) | at.following_by(simd, 0)) & mask & mask << 1;
        for (first, last) in lanes(mask & !continues).zip(lanes(mask & !(continues >> 1))) {
            self.add_range(at.offsets[first] as usize, (at.offsets[last] - at.offsets[first]) as usize + at.size);
        }
    }

    #[inline(always)]
    pub(super) fn add_range(&mut self, start: usize, size: usize) {
        if start <= self.run.end && self.run.start <= start {
            self.run.end = self.run.end.max(start + size);
        } else if self.run.is_empty() {
            self.run = start..start + size;
        } else {
            self.add_apart(start, size);
        }
    }

    /// The same for bytes that are not likely to join others.
    #[inline(always)]
    pub(super) fn add_apart(&mut self, start: usize, size: usize) {
        if self.bytes.is_empty() {
            self.bytes = vec![0; self.sectors];
        }
        change_bits(
            &mut self.bytes,
            start,
            size,
            #[inline(always)]
            |word, bits| *word |= bits,
        );
    }
}

/// Visits the words of a bitmap that hold a range, which is not empty, with the range's bits in each.
#[inline(always)]
pub(super) fn change_bits(bitmap: &mut [u32], start: usize, size: usize, change: impl Fn(&mut u32, u32)) {
    let (last, from) = (start + size - 1, u32::MAX << (start % SECTOR));
    let until = u32::MAX >> (SECTOR - 1 - last % SECTOR);
    match &mut bitmap[start / SECTOR..=last / SECTOR] {
        [only] => change(only, from & until),
        [first, second, third, last] => {
            change(first, from);
            change(second, u32::MAX);
            change(third, u32::MAX);
            change(last, until);
        }
        [first, middle @ .., last] => {
            change(first, from);
            middle.iter_mut().for_each(|word| change(word, u32::MAX));
            change(last, until);
        }
        [] => {}
    }
}

/// Whether no bit of such a range is set.
pub(super) fn is_clear(bitmap: &[u32], start: usize, size: usize) -> bool {
    let (first, last) = (start / SECTOR, (start + size - 1) / SECTOR);
    let bits = |at: usize| {
        let [from, until] =
            [(first, u32::MAX << (start % SECTOR)), (last, u32::MAX >> (SECTOR - 1 - (start + size - 1) % SECTOR))];
        [from, until].into_iter().fold(bitmap[at], |bits, (end, kept)| if at == end { bits & kept } else { bits })
    };
    bits(first) | bits(last) == 0 && bitmap[first..last].iter().skip(1).fold(0, |all, word| all | word) == 0
}
