//! The commonest accesses: one word for each lane, all in one window or one shared variable, with nothing unwritten.
//!
//! Each of these either does the whole instruction and says so, or does nothing and leaves it to the general way.

use super::lane::Area;
use super::together::Together;
use crate::ir::address::window;
use crate::ir::{LANES, Row, Simd, Space, Words, each_lane};
use crate::run::compile::Step;
use crate::run::race::Use;
use crate::run::state::Core;

/// Where the lanes land. All are in bounds and aligned.
struct Found {
    /// In the area's region. A lane that is switched off has the offset of the first that is on.
    offsets: Words,
    area: Area,
    first: u32,
    origin: u64,
    is_contiguous: bool,
}

impl Found {
    /// `offsets` count from `base` in the region. `own` is that of the first lane, and `strays` are out of bounds.
    #[inline(always)]
    fn new<const S: usize>(
        simd: Simd<S>,
        offsets: Words,
        strays: u32,
        mask: u32,
        own: u32,
        (area, origin, base): (Area, u64, u32),
    ) -> Option<Self> {
        if simd.lanes_where(
            #[inline(always)]
            |lane| offsets[lane] != own.wrapping_add(4 * lane as u32),
        ) | strays
            | !mask
            | own & 3
            == 0
        {
            let first = own + base;
            return Some(Self {
                offsets: each_lane(
                    #[inline(always)]
                    |lane| first + 4 * lane as u32,
                ),
                area,
                first,
                origin,
                is_contiguous: true,
            });
        } else if (strays
            | simd.lanes_where(
                #[inline(always)]
                |lane| offsets[lane] & 3 != 0,
            ))
            & mask
            != 0
        {
            return None;
        }
        let mut chosen = [own; LANES];
        simd.blend(&mut chosen, &offsets, mask);
        Some(Self {
            offsets: each_lane(
                #[inline(always)]
                |lane| chosen[lane] + base,
            ),
            area,
            first: own + base,
            origin,
            is_contiguous: false,
        })
    }

    #[inline(always)]
    fn together(&self) -> Together {
        let Self { offsets, area, first, origin, is_contiguous } = *self;
        Together { offsets, area, first, origin, size: 4, is_contiguous }
    }
}

impl Core<'_> {
    #[inline(always)]
    fn find_global<const S: usize>(
        &mut self,
        simd: Simd<S>,
        step: &Step,
        mask: u32,
        writes: bool,
    ) -> Option<(Found, u32)> {
        let (row, global): (&Row, _) = (self.warp.registers.at(step.slots[1]), &self.launch.global);
        let own = row[mask.trailing_zeros() as usize % LANES].wrapping_add_signed(step.offset.into());
        let index = global.find_open(own)?;
        let open = &global[index];
        let is_allowed =
            (open.writable || !writes) && global.roots.meant(self.pc).is_none_or(|it| it.0 == open.allocation);
        let last = open.size.checked_sub(4).filter(|_| is_allowed && open.address.is_multiple_of(4))?;
        let start = open.address.wrapping_sub(i64::from(step.offset) as u64);
        let offsets: Row = each_lane(
            #[inline(always)]
            |lane| row[lane].wrapping_sub(start),
        );
        let strays = simd.lanes_where_wide(
            #[inline(always)]
            |lane| offsets[lane] > last,
        );
        let place = (Area::Global(index), open.address, 0);
        Some((Found::new(simd, simd.narrow(&offsets), strays, mask, (own - open.address) as u32, place)?, index))
    }

    /// Also gives whether the variable is known to have no unwritten byte.
    #[inline(always)]
    fn find_shared<const S: usize>(&mut self, simd: Simd<S>, step: &Step, mask: u32) -> Option<(Found, bool)> {
        let (registers, lane) = (&self.warp.registers, mask.trailing_zeros() as usize % LANES);
        let (own, words): (u32, Words) = match step.is_wide {
            true => (registers.at::<Row>(step.slots[1])[lane] as u32, simd.narrow(registers.at(step.slots[1]))),
            false => (registers.at::<Words>(step.slots[1])[lane], *registers.at(step.slots[1])),
        };
        let (index, start) = self.block.shared.find(own.wrapping_add_signed(step.offset))?;
        let (extent, from) = (self.block.shared.variables[index], start.wrapping_sub(step.offset as u32));
        let last = extent.size.checked_sub(4).filter(|_| start.is_multiple_of(4))?;
        let offsets: Words = each_lane(
            #[inline(always)]
            |lane| words[lane].wrapping_sub(from),
        );
        let strays = simd.lanes_where(
            #[inline(always)]
            |lane| offsets[lane] > last,
        );
        let place = (Area::Shared(index), window(Space::Shared) + u64::from(start - extent.offset), extent.offset);
        Some((Found::new(simd, offsets, strays, mask, own.wrapping_sub(from), place)?, extent.is_written))
    }

    #[inline(always)]
    fn load_found<const S: usize>(&mut self, simd: Simd<S>, step: &Step, at: &Found, mask: u32) {
        let words = self.region(at.area).words_at(simd, at.first, (!at.is_contiguous).then_some(&at.offsets));
        simd.blend(self.warp.registers.at_mut(step.slots[0]), &words, mask);
    }

    #[inline(always)]
    pub(in crate::run) fn load_global_words<const S: usize>(
        &mut self,
        simd: Simd<S>,
        step: &Step,
        mask: u32,
    ) -> Option<()> {
        let (at, window) = self.find_global(simd, step, mask, false)?;
        let tracking = self.launch.global.region(window).tracking;
        match &mut tracking.only_read {
            _ if !tracking.unwritten.is_empty() => return None,
            Some(reads) if at.is_contiguous => reads.add_range(at.first as usize, 4 * LANES),
            Some(reads) => reads.add(simd, &at.together(), mask),
            None => self.check_all(simd, &at.together(), mask, Use::Read),
        }
        self.load_found(simd, step, &at, mask);
        Some(())
    }

    #[inline(always)]
    pub(in crate::run) fn load_shared_words<const S: usize>(
        &mut self,
        simd: Simd<S>,
        step: &Step,
        mask: u32,
    ) -> Option<()> {
        let (at, _) = self.find_shared(simd, step, mask).filter(|it| it.1)?;
        if !step.is_quiet {
            self.check_all(simd, &at.together(), mask, Use::Read);
        }
        self.load_found(simd, step, &at, mask);
        Some(())
    }

    /// A store to bytes that nothing has touched yet, each lane's right after the one before.
    #[inline(always)]
    pub(in crate::run) fn store_global_words<const S: usize>(
        &mut self,
        simd: Simd<S>,
        step: &Step,
        mask: u32,
    ) -> Option<()> {
        let (Found { first, .. }, window) = self.find_global(simd, step, mask, true).filter(|it| it.0.is_contiguous)?;
        let cell = self.cell(Use::Write);
        let mut region = self.launch.global.region(window);
        region.tracking.shadow.try_stream(first as usize, cell).then_some(())?;
        self.launch.changes += u64::from(region.set_words(first as usize, self.warp.registers.at(step.slots[0])));
        if !region.tracking.unwritten.is_empty() {
            region.set_written(first as usize, 4 * LANES);
        }
        Some(())
    }

    /// Likewise, of a variable whose words each have one user.
    #[inline(always)]
    pub(in crate::run) fn store_shared_words<const S: usize>(
        &mut self,
        simd: Simd<S>,
        step: &Step,
        mask: u32,
    ) -> Option<()> {
        let (at, is_written) = self.find_shared(simd, step, mask).filter(|it| it.0.is_contiguous)?;
        let (Area::Shared(variable), cell) = (at.area, self.cell(Use::Write)) else { return None };
        self.block.shared.try_list(simd, variable, cell, &at.together(), mask).then_some(())?;
        let mut region = self.block.shared.region();
        self.launch.changes += u64::from(region.set_words(at.first as usize, self.warp.registers.at(step.slots[0])));
        if !is_written {
            region.set_written(at.first as usize, 4 * LANES);
        }
        Some(())
    }

    /// An atomic sum whose result is not used, and that nothing can race with.
    #[inline(always)]
    pub(in crate::run) fn add_shared_words<const S: usize>(
        &mut self,
        simd: Simd<S>,
        step: &Step,
        mask: u32,
    ) -> Option<()> {
        let (at, _) =
            self.find_shared(simd, step, mask).filter(|it| it.1 && step.is_quiet && !self.warp.order.has_fenced())?;
        let mut values = [0; LANES];
        simd.blend(&mut values, self.warp.registers.at(step.slots[0]), mask);
        self.block.shared.region().add_words(simd, &at.offsets, &values);
        self.launch.changes += u64::from(values != [0; LANES]);
        Some(())
    }
}
