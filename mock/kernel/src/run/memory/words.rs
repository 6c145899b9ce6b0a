//! The commonest accesses: one word for each lane, all in one window or one shared variable, with nothing unwritten.
//!
//! Each of these either does the whole instruction and says so, or does nothing and leaves it to the general way.

use super::access::{Area, Together};
use crate::ir::address::{space_of, window};
use crate::ir::{LANES, Row, Simd, Space, Words, each_lane, lanes};
use crate::run::compile::{Index, WordAccess};
use crate::run::race::{SECTOR, Use};
use crate::run::state::Core;

/// The bytes of a word for each lane.
pub(super) const ROW: usize = 4 * LANES;

/// The lanes' addresses, as seen from the first lane that is on.
struct Spread {
    address: u64,
    /// How far each lane's index is from that lane's, and the logarithm of the bytes from one index to the next.
    distances: Words,
    shift: u32,
    /// How many indices are below that lane's. Further ones wrap round.
    rank: u32,
}

/// An area, the generic address of its region, the offset there of its first byte, and the offsets in the area of the
/// first lane's word and of the last word.
#[derive(Clone, Copy)]
struct Bounds {
    area: Area,
    origin: u64,
    base: u32,
    own: u32,
    last: u32,
}

impl Bounds {
    /// The offset of the first lane's word in the region.
    #[inline(always)]
    fn first(self) -> u32 {
        self.base + self.own
    }

    /// `offsets` are needed unless each lane's word is right after the one before.
    #[inline(always)]
    fn together(self, offsets: Option<&Words>) -> Together {
        let (Self { area, origin, .. }, first, is_contiguous) = (self, self.first(), offsets.is_none());
        let offsets = match offsets {
            Some(offsets) => *offsets,
            None => each_lane(
                #[inline(always)]
                |lane| first + 4 * lane as u32,
            ),
        };
        Together { offsets, area, first, origin, size: 4, is_contiguous }
    }
}

impl Spread {
    /// Whether all lanes are on and in bounds, and each one's word is right after the one before.
    #[inline(always)]
    fn is_contiguous<const S: usize>(&self, simd: Simd<S>, mask: u32, bounds: Bounds) -> bool {
        let out_of_step = simd.lanes_where(
            #[inline(always)]
            |lane| self.distances[lane] != (4 * lane as u32) >> self.shift,
        );
        let reach = ROW as u32 - 4;
        out_of_step | !mask == 0 && self.shift <= 2 && bounds.last - bounds.own >= reach && !self.rank >= reach
    }

    /// Each lane's offset in the region, if all are in bounds and aligned. A lane that is off has the first one's.
    #[inline(always)]
    fn offsets<const S: usize>(&self, simd: Simd<S>, mask: u32, bounds: Bounds) -> Option<Words> {
        let below = (bounds.own >> self.shift).min(self.rank);
        let above = ((bounds.last - bounds.own) >> self.shift).min(!self.rank);
        let mut distances = [0; LANES];
        simd.blend(&mut distances, &self.distances, mask);
        let offsets: Words = each_lane(
            #[inline(always)]
            |lane| bounds.first().wrapping_add(distances[lane] << self.shift),
        );
        let strays = simd.lanes_where(
            #[inline(always)]
            |lane| (distances[lane].wrapping_add(below) > below + above) | ((distances[lane] << self.shift) & 3 != 0),
        );
        if strays == 0 { Some(offsets) } else { None }
    }
}

impl Core<'_> {
    /// Only the low half of a shared address counts.
    #[inline(always)]
    fn spread<const S: usize>(&self, simd: Simd<S>, at: &WordAccess, mask: u32, is_shared: bool) -> Option<Spread> {
        let (registers, lane) = (&self.warp.registers, mask.trailing_zeros() as usize % LANES);
        let (index, words, sign): (u64, Words, u32) = if at.form == Index::Wide {
            let row: &Row = registers.at(at.index);
            if !is_shared
                && simd.lanes_where_wide(
                    #[inline(always)]
                    |other| row[other] ^ row[lane] > u32::MAX.into(),
                ) & mask
                    != 0
            {
                return None;
            }
            (row[lane], simd.narrow(row), 0)
        } else {
            let (words, sign): (&Words, _) = (registers.at(at.index), u32::from(at.form == Index::Signed) << 31);
            (u64::from(words[lane] ^ sign).wrapping_sub(sign.into()), *words, sign)
        };
        let (base, shift) = (*registers.at::<u64>(at.base), u32::from(at.shift) % 32);
        Some(Spread {
            address: base.wrapping_add(index << shift).wrapping_add_signed(at.offset.into()),
            distances: each_lane(
                #[inline(always)]
                |other| words[other].wrapping_sub(index as u32),
            ),
            shift,
            rank: index as u32 ^ sign,
        })
    }

    /// Also gives the window.
    #[inline(always)]
    fn in_window(&mut self, address: u64, writes: bool) -> Option<(Bounds, u32)> {
        let global = &mut self.launch.global;
        let is_global = space_of(address) == Space::Global && address.is_multiple_of(4);
        let index = is_global.then(
            #[inline(always)]
            || global.find(self.host, self.pc, address).ok(),
        )??;
        let (open, meant) = (&global[index], global.roots.meant(self.pc));
        let (own, last) = ((address - open.address) as u32, (open.size as u32).checked_sub(4)?);
        let is_allowed = (open.writable || open.is_deferrable || !writes)
            && meant.is_none_or(|it| it.0 == open.allocation)
            && own <= last;
        is_allowed.then_some((Bounds { area: Area::Global(index), origin: open.address, base: 0, own, last }, index))
    }

    /// Also gives the variable, and whether that is known to have no unwritten byte.
    #[inline(always)]
    fn in_variable(&self, address: u64) -> Option<(Bounds, usize, bool)> {
        let (index, start) = self.block.shared.find(address as u32)?;
        let extent = &self.block.shared.variables[index];
        let (own, last) = ((address as u32).wrapping_sub(start), extent.size.checked_sub(4)?);
        let origin = window(Space::Shared) + u64::from(start - extent.offset);
        let bounds = Bounds { area: Area::Shared(index), origin, base: extent.offset, own, last };
        (own <= last && address.is_multiple_of(4)).then_some((bounds, index, extent.is_written))
    }

    #[inline(always)]
    fn check_reads<const S: usize>(&mut self, simd: Simd<S>, bounds: Bounds, offsets: Option<&Words>, mask: u32) {
        let at = bounds.together(offsets);
        simd.apart(
            #[inline(always)]
            || self.check_all(simd, &at, mask, Use::Read),
        );
    }

    #[inline(always)]
    pub(in crate::run) fn load_global_words<const S: usize>(
        &mut self,
        simd: Simd<S>,
        at: &WordAccess,
        mask: u32,
    ) -> Option<()> {
        let spread = self.spread(simd, at, mask, false)?;
        let (bounds, window) = self.in_window(spread.address, false)?;
        let region = self.launch.global.region(window);
        let is_written = region.tracking.unwritten.is_empty();
        if spread.is_contiguous(simd, mask, bounds) {
            (is_written || !region.has_unwritten_near(bounds.own as usize, bounds.own as usize + ROW)).then_some(())?;
            *self.warp.registers.at_mut(at.value) = region.words_at(simd, bounds.own, None);
            match &mut region.tracking.only_read {
                Some(reads) => reads.add_range(bounds.own as usize, ROW),
                None => self.check_reads(simd, bounds, None, mask),
            }
        } else if let Some(offsets) = spread.offsets(simd, mask, bounds) {
            (is_written || !region.has_unwritten_words(&offsets)).then_some(())?;
            simd.blend(self.warp.registers.at_mut(at.value), &region.words_at(simd, bounds.own, Some(&offsets)), mask);
            self.check_reads(simd, bounds, Some(&offsets), mask);
        } else {
            let words = simd.apart(
                #[inline(always)]
                || self.gather_words(&spread, mask),
            )?;
            simd.blend(self.warp.registers.at_mut(at.value), &words, mask);
        }
        Some(())
    }

    /// The words of lanes that land in several windows, if nothing writes those.
    #[inline(always)]
    fn gather_words(&mut self, spread: &Spread, mask: u32) -> Option<Words> {
        let (global, mut words) = (&mut self.launch.global, [0; LANES]);
        let (meant, lowest) = (
            global.roots.meant(self.pc).map(|it| it.0),
            spread.address.wrapping_sub(u64::from(spread.rank) << spread.shift),
        );
        for lane in lanes(mask) {
            let address =
                lowest.wrapping_add(u64::from(spread.rank.wrapping_add(spread.distances[lane])) << spread.shift);
            let (region, offset) = global.read_unwatched(self.host, self.pc, address, [4, 4], meant)?;
            words[lane] = region.number(offset, 4) as u32;
        }
        Some(words)
    }

    #[inline(always)]
    pub(in crate::run) fn load_shared_words<const S: usize>(
        &mut self,
        simd: Simd<S>,
        at: &WordAccess,
        mask: u32,
    ) -> Option<()> {
        let spread = self.spread(simd, at, mask, true)?;
        let (bounds, _, is_written) = self.in_variable(spread.address)?;
        let (offsets, region) = (spread.offsets(simd, mask, bounds)?, self.block.shared.region());
        (is_written || !region.has_unwritten_words(&offsets)).then_some(())?;
        let words = region.words_at(simd, bounds.first(), Some(&offsets));
        simd.blend(self.warp.registers.at_mut(at.value), &words, mask);
        if !at.is_quiet {
            self.check_reads(simd, bounds, (!spread.is_contiguous(simd, mask, bounds)).then_some(&offsets), mask);
        }
        Some(())
    }

    /// A store to bytes that nothing has touched yet, each lane's right after the one before.
    #[inline(always)]
    pub(in crate::run) fn store_global_words<const S: usize>(
        &mut self,
        simd: Simd<S>,
        at: &WordAccess,
        mask: u32,
    ) -> Option<()> {
        let spread = self.spread(simd, at, mask, false)?;
        let (bounds, window) = self.in_window(spread.address, true)?;
        spread.is_contiguous(simd, mask, bounds).then_some(())?;
        let words = *self.warp.registers.at(at.value);
        match self.launch.deferred {
            Some(_) => self.defer_row(window, bounds.own, &words),
            None => self.store_row(simd, window, bounds.own, &words),
        }
    }

    #[inline(always)]
    pub(super) fn store_row<const S: usize>(
        &mut self,
        simd: Simd<S>,
        window: u32,
        first: u32,
        words: &Words,
    ) -> Option<()> {
        let (cell, first) = (self.cell(Use::Write), first as usize);
        let mut region = self.launch.global.region(window);
        let shadow = &mut region.tracking.shadow;
        if !shadow.try_stream(first, cell) {
            shadow.end_stream();
            (first.is_multiple_of(SECTOR) && shadow.try_fresh(first / SECTOR, cell, 2)).then_some(())?;
        }
        self.launch.changes += u64::from(region.set_words(simd, first, words));
        if !region.tracking.unwritten.is_empty() {
            region.set_written(first, ROW);
        }
        Some(())
    }

    /// Likewise, of a variable whose words each have one user.
    #[inline(always)]
    pub(in crate::run) fn store_shared_words<const S: usize>(
        &mut self,
        simd: Simd<S>,
        at: &WordAccess,
        mask: u32,
    ) -> Option<()> {
        let spread = self.spread(simd, at, mask, true)?;
        let (bounds, variable, is_written) = self.in_variable(spread.address)?;
        spread.is_contiguous(simd, mask, bounds).then_some(())?;
        let (cell, first) = (self.cell(Use::Write), bounds.first() as usize);
        self.block.shared.try_list(simd, variable, cell, &bounds.together(None), mask).then_some(())?;
        let mut region = self.block.shared.region();
        self.launch.changes += u64::from(region.set_words(simd, first, self.warp.registers.at(at.value)));
        if !is_written {
            region.set_written(first, ROW);
        }
        Some(())
    }

    /// An atomic sum whose result is not used, and that nothing can race with.
    #[inline(always)]
    pub(in crate::run) fn add_shared_words<const S: usize>(
        &mut self,
        simd: Simd<S>,
        at: &WordAccess,
        mask: u32,
    ) -> Option<()> {
        let spread = self.spread(simd, at, mask, true)?;
        let (bounds, ..) =
            self.in_variable(spread.address).filter(|it| it.2 && at.is_quiet && !self.warp.order.has_fenced())?;
        let (offsets, mut values) = (spread.offsets(simd, mask, bounds)?, [0; LANES]);
        simd.blend(&mut values, self.warp.registers.at(at.value), mask);
        self.block.shared.region().add_words(simd, &offsets, &values);
        self.launch.changes += u64::from(
            simd.lanes_where(
                #[inline(always)]
                |lane| values[lane] != 0,
            ) != 0,
        );
        Some(())
    }
}
