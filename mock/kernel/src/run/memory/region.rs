//! Bytes that several threads can reach: a window of global memory, or a block's shared memory.

use std::ptr;

use super::access::Together;
use super::reads::{Reads, change_bits};
use crate::ir::{LANES, Row, Simd, Words, each_lane, inlined, lanes};
use crate::run::Bitmap;
use crate::run::race::{SECTOR, Shadow};

/// The next warps mostly read the next bytes, so those this far on are fetched early.
const AHEAD: usize = 256;

/// What is known about such bytes.
#[derive(Default)]
pub(super) struct Tracking {
    /// It is empty if all are written.
    pub unwritten: Bitmap,
    pub shadow: Shadow,
    /// If no store is meant for them, their plain reads are noted here and not in the shadow.
    pub only_read: Option<Reads>,
}

/// The bits of `size` bytes, up to 32.
#[inline(always)]
pub(super) fn all_of(size: usize) -> u32 {
    ((1u64 << size) - 1) as u32
}

/// Every method checks its offsets against `size`.
pub(super) struct Region<'a> {
    bytes: *mut u8,
    size: usize,
    writable: bool,
    pub tracking: &'a mut Tracking,
}

impl<'a> Region<'a> {
    /// # Safety
    ///
    /// While it lives, `size` bytes at `bytes` can be read, and written if they are `writable`.
    #[inline(always)]
    pub(super) unsafe fn new(bytes: *mut u8, size: usize, writable: bool, tracking: &'a mut Tracking) -> Self {
        Self { bytes, size, writable, tracking }
    }

    #[inline(always)]
    pub(super) fn read(&self, offset: usize, out: &mut [u8]) {
        assert!(offset + out.len() <= self.size);
        // SAFETY: the bytes are inside the region.
        unsafe { ptr::copy_nonoverlapping(self.bytes.add(offset), out.as_mut_ptr(), out.len()) }
    }

    /// The number in `size` bytes, up to 8.
    #[inline(always)]
    pub(super) fn number(&self, offset: usize, size: usize) -> u64 {
        let mut bytes = [0; 8];
        match size {
            4 => self.read(offset, &mut bytes[..4]),
            8 => self.read(offset, &mut bytes),
            _ => self.read(offset, &mut bytes[..size]),
        }
        u64::from_le_bytes(bytes)
    }

    /// The 32 words from an offset on, if it has so many.
    #[inline(always)]
    pub(super) fn words(&self, offset: usize) -> Option<Words> {
        // SAFETY: the bytes are inside the region.
        (offset + size_of::<Words>() <= self.size).then(
            #[inline(always)]
            || unsafe { self.bytes.add(offset).cast::<Words>().read_unaligned() },
        )
    }

    /// Each lane's word: at its offset, or else right after the one before. `first` is the first lane's offset.
    #[inline(always)]
    pub(super) fn words_at<const S: usize>(&self, simd: Simd<S>, first: u32, offsets: Option<&Words>) -> Words {
        let near = self.words(first as usize);
        let Some(offsets) = offsets else {
            simd.prefetch(self.bytes.wrapping_add(first as usize + AHEAD));
            return near.expect("the access has been checked");
        };
        let distances: Words = each_lane(
            #[inline(always)]
            |lane| offsets[lane].wrapping_sub(first),
        );
        match near {
            // Where all lanes are within 32 words from the first, one vector has them.
            Some(words)
                if S == 2
                    && simd.lanes_where(
                        #[inline(always)]
                        |lane| distances[lane] & !0x7c != 0,
                    ) == 0 =>
            {
                simd.look_up(
                    &words,
                    &each_lane(
                        #[inline(always)]
                        |lane| distances[lane] / 4,
                    ),
                )
            }
            _ => {
                assert!(self.has_words(simd, offsets));
                // SAFETY: the bytes are inside the region.
                each_lane(
                    #[inline(always)]
                    |lane| unsafe { self.bytes.add(offsets[lane] as usize).cast::<u32>().read_unaligned() },
                )
            }
        }
    }

    #[inline(always)]
    fn has_words<const S: usize>(&self, simd: Simd<S>, offsets: &Words) -> bool {
        let last = (self.size as u32).wrapping_sub(4);
        self.size >= 4
            && simd.lanes_where(
                #[inline(always)]
                |lane| offsets[lane] > last,
            ) == 0
    }

    #[inline(always)]
    pub(super) fn add_words<const S: usize>(&mut self, simd: Simd<S>, offsets: &Words, values: &Words) {
        assert!(self.writable && self.has_words(simd, offsets));
        // Taking each number out of a vector costs more than loading it.
        let (offsets, values) = std::hint::black_box((offsets, values));
        for lane in 0..LANES {
            // SAFETY: the bytes are inside the region, and can be written.
            unsafe {
                let place = self.bytes.add(offsets[lane] as usize).cast::<u32>();
                place.write_unaligned(place.read_unaligned().wrapping_add(values[lane]));
            }
        }
    }

    /// Says whether that changed any byte.
    #[inline(always)]
    pub(super) fn set_words<const S: usize>(&mut self, simd: Simd<S>, offset: usize, words: &Words) -> bool {
        simd.prefetch(self.bytes.wrapping_add(offset + AHEAD));
        let old = self.words(offset).filter(|_| self.writable).expect("the access has been checked");
        // SAFETY: the bytes are inside the region, and can be written.
        unsafe { self.bytes.add(offset).cast::<Words>().write_unaligned(*words) };
        simd.lanes_where(
            #[inline(always)]
            |lane| old[lane] != words[lane],
        ) != 0
    }

    /// Whether `N` bytes, `more` past each lane's offset, are inside.
    #[inline(always)]
    fn has_all<const N: usize>(&self, at: &Together, more: usize) -> bool {
        let mut most = 0;
        for &offset in &at.offsets {
            most = most.max(offset);
        }
        most as usize + more + N <= self.size
    }

    /// Reads `N` bytes for each lane, `more` bytes past its offset.
    #[inline(always)]
    pub(super) fn gather<const N: usize, T: Copy + Default>(
        &self,
        at: &Together,
        more: usize,
        convert: impl Fn([u8; N]) -> T,
    ) -> [T; LANES] {
        // SAFETY: each branch checks its offsets first.
        let read = inlined(
            #[inline(always)]
            |offset: usize| convert(unsafe { self.bytes.add(offset + more).cast::<[u8; N]>().read() }),
        );
        if at.is_contiguous && at.size == N && at.first as usize + more + LANES * N <= self.size {
            return each_lane(
                #[inline(always)]
                |lane| read(at.first as usize + lane * N),
            );
        }
        assert!(self.has_all::<N>(at, more));
        each_lane(
            #[inline(always)]
            |lane| read(at.offsets[lane] as usize),
        )
    }

    /// The reverse, for the lanes of `mask`. Says whether that changed any byte.
    #[inline(always)]
    pub(super) fn scatter<const N: usize>(&mut self, at: &Together, more: usize, row: &Row, mask: u32) -> bool {
        self.update::<N>(
            at,
            more,
            mask,
            #[inline(always)]
            |lane, _| row[lane],
        )
    }

    /// Replaces each lane's value with what `change` makes of the lane and the old value, lowest lane first.
    #[inline(always)]
    pub(super) fn update<const N: usize>(
        &mut self,
        at: &Together,
        more: usize,
        mask: u32,
        mut change: impl FnMut(usize, u64) -> u64,
    ) -> bool {
        assert!(self.writable && self.has_all::<N>(at, more));
        let (mut differences, start) = (0, self.bytes.wrapping_add(more));
        let mut update = inlined(
            #[inline(always)]
            |lane: usize| {
                let (place, mut old) = (start.wrapping_add(at.offsets[lane] as usize).cast::<[u8; N]>(), [0; 8]);
                // SAFETY: the bytes are inside the region, and can be written.
                unsafe {
                    old[..N].copy_from_slice(&place.read());
                    let new = change(lane, u64::from_le_bytes(old));
                    differences |= (new ^ u64::from_le_bytes(old)) << (64 - 8 * N);
                    place.write(*new.to_le_bytes().first_chunk().expect("a value has at most 8 bytes"));
                }
            },
        );
        if mask == u32::MAX {
            for lane in 0..LANES {
                update(lane);
            }
        } else {
            for lane in lanes(mask) {
                update(lane);
            }
        }
        differences != 0
    }

    /// Notes that values which are all written have been stored.
    #[inline(always)]
    pub(super) fn set_written(&mut self, offset: usize, size: usize) {
        change_bits(
            &mut self.tracking.unwritten,
            offset,
            size,
            #[inline(always)]
            |word, bits| *word &= !bits,
        );
    }

    /// Makes bytes count as unwritten.
    #[inline(always)]
    pub(super) fn set_all_unwritten(&mut self, offset: usize, size: usize) {
        if self.tracking.unwritten.is_empty() {
            self.tracking.unwritten = vec![0; self.size.div_ceil(SECTOR)];
        }
        change_bits(
            &mut self.tracking.unwritten,
            offset,
            size,
            #[inline(always)]
            |word, bits| *word |= bits,
        );
    }

    /// Says whether that changed any byte.
    #[inline(always)]
    pub(super) fn write(&mut self, offset: usize, data: &[u8]) -> bool {
        let changes = !self.holds(offset, data);
        assert!(self.writable);
        // SAFETY: the bytes are inside the region, as `holds` has checked, and can be written.
        unsafe { ptr::copy_nonoverlapping(data.as_ptr(), self.bytes.add(offset), data.len()) };
        changes
    }

    #[inline(always)]
    pub(super) fn holds(&self, offset: usize, data: &[u8]) -> bool {
        assert!(offset + data.len() <= self.size);
        // SAFETY: the bytes are inside the region.
        let differences =
            data.iter().enumerate().map(|(at, byte)| byte ^ unsafe { self.bytes.add(offset + at).read() });
        differences.fold(0, |all, bits| all | bits) == 0
    }

    /// Which of up to 32 bytes are unwritten, as bits.
    #[inline(always)]
    pub(super) fn unwritten(&self, offset: usize, size: usize) -> u32 {
        let word = |at: usize| u64::from(self.tracking.unwritten.get(at).copied().unwrap_or(0));
        let both = word(offset / SECTOR) | word(offset / SECTOR + 1) << SECTOR;
        (both >> (offset % SECTOR)) as u32 & all_of(size)
    }

    /// Whether any byte is, of the aligned words at these offsets.
    #[inline(always)]
    pub(super) fn has_unwritten_words(&self, offsets: &Words) -> bool {
        let mut bits = 0;
        for &offset in std::hint::black_box(offsets) {
            bits |= self
                .tracking
                .unwritten
                .get(offset as usize / SECTOR)
                .map_or(0, |word| word >> (offset % SECTOR as u32));
        }
        bits & all_of(4) != 0
    }

    /// Whether any byte in or near a range is.
    #[inline(always)]
    pub(super) fn has_unwritten_near(&self, start: usize, end: usize) -> bool {
        let words = self.tracking.unwritten.get(start / SECTOR..end.div_ceil(SECTOR)).unwrap_or_default();
        words.len() > 256 || words.iter().fold(0, |all, word| all | word) != 0
    }

    /// Notes which of up to 32 bytes that have just been stored are unwritten.
    #[inline(always)]
    pub(super) fn set_unwritten(&mut self, offset: usize, size: usize, unwritten: u32) {
        let bitmap = &mut self.tracking.unwritten;
        if bitmap.is_empty() {
            if unwritten == 0 {
                return;
            }
            *bitmap = vec![0; self.size.div_ceil(SECTOR)];
        }
        let (all, set) = (u64::from(all_of(size)) << (offset % SECTOR), u64::from(unwritten) << (offset % SECTOR));
        let first = &mut bitmap[offset / SECTOR];
        *first = *first & !(all as u32) | set as u32;
        if all >> SECTOR != 0 {
            let second = &mut bitmap[offset / SECTOR + 1];
            *second = *second & !((all >> SECTOR) as u32) | (set >> SECTOR) as u32;
        }
    }
}
