//! An access of a whole warp to one window or one shared variable.

use super::access::{Area, Together, alignment};
use crate::ir::address::{space_of, window};
use crate::ir::{Access, LANES, PORTABLE, Row, Simd, Space, Width, Words, each_lane, inlined, lanes};
use crate::run::race::{SECTOR, Use};
use crate::run::registers::Slot;
use crate::run::state::Core;

/// Only global addresses have more than 32 bits.
#[inline(always)]
fn generic(address: u64, space: Space, offset: i64) -> u64 {
    let address = address.wrapping_add_signed(offset);
    if window(space) == 0 { address } else { window(space).wrapping_add_signed(address as i32 as i64) }
}

impl Core<'_> {
    /// Each lane's generic address.
    #[inline(always)]
    pub(super) fn addresses(&self, slot: Slot, space: Space, offset: i64) -> Row {
        let row = self.warp.registers.row(PORTABLE, slot);
        each_lane(
            #[inline(always)]
            |lane| generic(row[lane], space, offset),
        )
    }

    /// Where the first lane of `mask` lands, and which of the others land in the same area with all well.
    #[inline(always)]
    pub(super) fn together<const S: usize>(
        &mut self,
        simd: Simd<S>,
        slot: Slot,
        access: &Access,
        mask: u32,
        size: usize,
        how: Use,
    ) -> Option<(Together, u32)> {
        let (registers, lane) = (&self.warp.registers, mask.trailing_zeros() as usize % LANES);
        let (own, distances, mut is_far): (u64, Words, u32) = match slot.width {
            Width::Wide => {
                let row: &Row = registers.at(slot.offset);
                let is_far = inlined(
                    #[inline(always)]
                    |other: usize| row[other].wrapping_sub(row[lane]).wrapping_add(1 << 31) >> 32 != 0,
                );
                let is_far = if access.space == Space::Shared { 0 } else { simd.lanes_where_wide(is_far) };
                (
                    row[lane],
                    each_lane(
                        #[inline(always)]
                        |other| (row[other] as u32).wrapping_sub(row[lane] as u32),
                    ),
                    is_far,
                )
            }
            Width::Word if access.space == Space::Shared => {
                let words: &Words = registers.at(slot.offset);
                (
                    words[lane].into(),
                    each_lane(
                        #[inline(always)]
                        |other| words[other].wrapping_sub(words[lane]),
                    ),
                    0,
                )
            }
            _ => return None,
        };
        let first = generic(own, access.space, access.offset);
        let (area, start, length, base) = match space_of(first) {
            Space::Global => {
                let global = &mut self.launch.global;
                let index = global.find(self.host, self.pc, first).ok()?;
                let (open, meant) = (&global[index], global.roots.meant(self.pc));
                let is_allowed = (open.writable || !how.writes()) && meant.is_none_or(|it| it.0 == open.allocation);
                is_allowed.then_some((Area::Global(index), open.address, open.size as u32, 0))?
            }
            Space::Shared => {
                let (index, start) = self.block.shared.find(first as u32)?;
                let extent = &self.block.shared.variables[index];
                (Area::Shared(index), window(Space::Shared) + u64::from(start), extent.size, extent.offset)
            }
            _ => return None,
        };
        let (last, own, odd) =
            (length.checked_sub(size as u32)?, first.wrapping_sub(start), alignment(access, size) - 1);
        if own > last.into() || first & odd != 0 {
            return None;
        }
        let (own, step) = (own as u32, size as u32);
        let is_in_step = simd.lanes_where(
            #[inline(always)]
            |other| distances[other] == other as u32 * step,
        ) & !is_far
            & mask
            == u32::MAX;
        let is_contiguous = is_in_step && own + (LANES as u32 - 1) * step <= last && u64::from(step) & odd == 0;
        let mut offsets = each_lane(
            #[inline(always)]
            |other| distances[other].wrapping_add(own + base),
        );
        if !is_contiguous {
            is_far |= simd.lanes_where(
                #[inline(always)]
                |other| distances[other].wrapping_add(own) > last,
            );
            is_far |= simd.lanes_where(
                #[inline(always)]
                |other| distances[other] & odd as u32 != 0,
            );
            simd.blend(&mut offsets, &[own + base; LANES], !mask | is_far);
        }
        let origin = start.wrapping_sub(base.into());
        Some((Together { offsets, area, first: own + base, origin, size, is_contiguous }, mask & !is_far))
    }

    /// Checks and records the lanes that need no look of their own, and gives the others.
    #[inline(always)]
    pub(super) fn check_together<const S: usize>(&mut self, simd: Simd<S>, at: &Together, mask: u32, how: Use) -> u32 {
        match at.area {
            Area::Shared(variable) => {
                let cell = self.cell(how);
                if self.block.shared.try_list(simd, variable, cell, at, mask) {
                    return 0;
                }
            }
            Area::Global(window) if how == Use::Read => {
                if let Some(read) = self.launch.global.region(window).tracking.only_read.as_mut() {
                    read.add(simd, at, mask);
                    return 0;
                } else if self.launch.deferred.is_some() {
                    self.defer_read(at, mask);
                    return 0;
                }
            }
            Area::Global(_) => {}
        }
        simd.apart(
            #[inline(always)]
            || self.check_sectors(simd, at, mask, how),
        )
    }

    #[inline(always)]
    fn check_sectors<const S: usize>(&mut self, simd: Simd<S>, at: &Together, mask: u32, how: Use) -> u32 {
        let cell = self.cell(how);
        let (region, observer) = self.observe(at.area, how);
        let (shift, mut left, shadow) = (at.size.trailing_zeros(), mask, &mut region.tracking.shadow);
        let is_whole = at.is_contiguous && (at.first as usize).is_multiple_of(SECTOR);
        if is_whole && shadow.try_fresh(at.first as usize / SECTOR, cell, shift) {
            return 0;
        }
        let (count, follows) = (SECTOR >> shift, at.following_by(simd, at.size as u32) & mask);
        let (whole, mut untried) = (u32::MAX >> (LANES - count), mask);
        // Only a lane that the next one follows can start a sector of several.
        untried &= if count > 1 { follows >> 1 } else { u32::MAX };
        untried &= simd.lanes_where(
            #[inline(always)]
            |lane| at.offsets[lane].is_multiple_of(SECTOR as u32),
        );
        for lane in lanes(untried) {
            if (follows >> lane | 1) & whole == whole
                && shadow.try_sector(observer, at.offsets[lane] as usize / SECTOR, cell.plus(lane), shift)
            {
                left &= !(whole << lane);
            }
        }
        if left != 0 && !how.writes() {
            // Of neighbours that read the same bytes, the first and the last stand for all.
            let same = at.following_by(simd, 0) & mask & mask << 1;
            left &= !(same & same >> 1);
        }
        left
    }

    /// Checks and records a use that never counts as a write of the same value.
    #[inline(always)]
    pub(super) fn check_all<const S: usize>(&mut self, simd: Simd<S>, at: &Together, mask: u32, how: Use) {
        let left = self.check_together(simd, at, mask, how);
        if left != 0 {
            self.check_each(at, left, how);
        }
    }

    #[inline(never)]
    fn check_each(&mut self, at: &Together, mask: u32, how: Use) {
        lanes(mask)
            .for_each(|lane| self.check_race(at.area, at.offsets[lane] as usize, at.size, at.touch(lane, how), false));
    }

    /// Whether any byte that it touches, or one near those, may be unwritten.
    #[inline(always)]
    pub(super) fn may_be_unwritten(&mut self, at: &Together) -> bool {
        let is_written = match at.area {
            Area::Shared(variable) => self.block.shared.variables[variable].is_written,
            Area::Global(_) => self.region(at.area).tracking.unwritten.is_empty(),
        };
        !is_written && {
            let (start, end) = at.span();
            self.region(at.area).has_unwritten_near(start, end)
        }
    }
}
