//! Which thread has used each word of shared memory since the last barrier.
//!
//! While no word that is written has two users, there is no race, whatever else orders the threads.

use super::access::Together;
use crate::ir::{LANES, Simd, Words, each_lane, lanes};

/// Below these bits is the thread, and above them the count of barriers.
const SEVERAL: u32 = 1 << 10;
const WRITTEN: u32 = 1 << 11;
const ROUND: u32 = 1 << 12;

#[derive(Default)]
pub(super) struct Owners {
    tags: Vec<u32>,
    round: u32,
}

/// What came of noting an access.
#[derive(Clone, Copy, Default)]
pub(super) struct Noted {
    /// Whether it may race.
    pub clashes: bool,
    /// Whether a word has got its first or its second user.
    pub is_new: bool,
}

/// The new tag of a word, and whether this use of it may race.
#[inline(always)]
fn claim(tag: u32, mine: u32) -> (u32, bool) {
    let (is_old, is_mine) = ((tag ^ mine) >= ROUND, (tag ^ mine) & !WRITTEN == 0);
    let kept = if is_mine { tag | mine } else { tag | SEVERAL };
    (if is_old { mine } else { kept }, !is_old & !is_mine & ((tag | mine) & WRITTEN != 0))
}

impl Owners {
    pub(super) fn new(bytes: usize) -> Self {
        Self { tags: vec![0; bytes.div_ceil(4)], round: ROUND }
    }

    /// Notes a barrier of all threads.
    #[inline]
    pub(super) fn forget(&mut self) {
        self.round = self.round.wrapping_add(ROUND);
        if self.round == 0 {
            *self = Self::new(4 * self.tags.len());
        }
    }

    /// Notes an access by the lanes of a warp.
    #[inline(always)]
    pub(super) fn note<const S: usize>(
        &mut self,
        simd: Simd<S>,
        at: &Together,
        mask: u32,
        warp: u32,
        writes: bool,
    ) -> Noted {
        let first = self.round | (warp * LANES as u32) | if writes { WRITTEN } else { 0 };
        if at.is_contiguous
            && at.size == 4
            && at.first.is_multiple_of(4)
            && let Some(tags) = self.tags[at.first as usize / 4..].first_chunk_mut::<LANES>()
        {
            let old: Words = *tags;
            *tags = each_lane(
                #[inline(always)]
                |lane| claim(old[lane], first + lane as u32).0,
            );
            let clashes = simd.lanes_where(
                #[inline(always)]
                |lane| claim(old[lane], first + lane as u32).1,
            ) != 0;
            return Noted {
                clashes,
                is_new: simd.lanes_where(
                    #[inline(always)]
                    |lane| tags[lane] != old[lane],
                ) != 0,
            };
        }
        let mut noted = Noted::default();
        for lane in lanes(mask) {
            let offset = at.offsets[lane] as usize;
            for tag in &mut self.tags[offset / 4..(offset + at.size).div_ceil(4)] {
                let (new, clashes) = claim(*tag, first + lane as u32);
                noted = Noted { clashes: noted.clashes | clashes, is_new: noted.is_new | (new != *tag) };
                *tag = new;
            }
        }
        noted
    }
}
