//! Copies within a kernel. A deferred one moves its bytes at once, but any use of them before its wait is a race.

use super::access::{Area, Touch};
use crate::ir::address::{SHARED_OFFSET_BITS, space_of};
use crate::ir::{LANES, PORTABLE, Row, Space, lanes};
use crate::run::compile::Instruction;
use crate::run::race::{Cell, SECTOR, Use};
use crate::run::state::Core;

/// Up to a sector of shared memory that a thread has not waited for.
struct InFlight {
    lane: usize,
    group: u32,
    site: u16,
    address: u32,
    size: usize,
}

/// A copy that a thread has tied to a barrier in memory.
pub(super) struct Signalled {
    /// The barrier's offset.
    barrier: u64,
    /// The write that it becomes. Whoever has acquired the barrier comes after that.
    cell: Cell,
    copy: InFlight,
}

/// A warp's deferred copies.
#[derive(Default)]
pub(in crate::run) struct Copies {
    in_flight: Vec<InFlight>,
    /// The groups that each lane has made. Only differences between them count.
    groups: [u32; LANES],
}

impl Copies {
    #[inline]
    pub(in crate::run) fn clear(&mut self) {
        self.in_flight.clear();
    }

    pub(in crate::run) fn are_in_flight(&self) -> bool {
        !self.in_flight.is_empty()
    }

    pub(in crate::run) fn commit(&mut self, mask: u32) {
        lanes(mask).for_each(|lane| self.groups[lane] = self.groups[lane].wrapping_add(1));
    }
}

impl Core<'_> {
    pub(in crate::run) fn copy(
        &mut self,
        instruction: &Instruction,
        spaces: [Space; 2],
        align: u8,
        deferred: bool,
        mask: u32,
    ) {
        let [targets, sources] = [0, 1].map(|index| self.addresses(instruction.sources[index], spaces[index], 0));
        for lane in lanes(mask) {
            let [size, read] = [2, 3].map(|index| self.warp.registers.get(instruction.sources[index], lane));
            let how = if deferred && space_of(targets[lane]) == Space::Shared { Use::InFlight } else { Use::Write };
            for done in (0..size).step_by(SECTOR) {
                let [size, read] =
                    [size, read.min(size)].map(|all| all.saturating_sub(done).min(SECTOR as u64) as usize);
                let align = if done == 0 { align.into() } else { 1 };
                let touch = |start: u64, how| Touch { lane, address: start.wrapping_add(done), align, how };
                let (to, mut bytes) = (touch(targets[lane], how), [0; SECTOR]);
                let unwritten =
                    if read == 0 { Ok(0) } else { self.read(touch(sources[lane], Use::Read), &mut bytes[..read]) };
                if self.write(to, &bytes[..size], *unwritten.as_ref().unwrap_or(&0)).is_err() {
                    break;
                } else if how == Use::InFlight {
                    let (copies, site) = (&mut self.warp.copies, instruction.site);
                    copies.in_flight.push(InFlight {
                        lane,
                        group: copies.groups[lane],
                        site,
                        address: to.address as u32,
                        size,
                    });
                }
                if unwritten.is_err() {
                    break;
                }
            }
        }
    }

    /// Completes the copies that are in a group, but not in one of the latest `left`. Each counts as a write from now on.
    pub(in crate::run) fn await_copies(&mut self, left: u32, mask: u32) {
        let (warp, groups, now) = (self.warp.index, self.warp.copies.groups, self.launch.timeline.now());
        let is_done = |copy: &InFlight| mask >> copy.lane & 1 != 0 && groups[copy.lane].wrapping_sub(copy.group) > left;
        let mut in_flight = std::mem::take(&mut self.warp.copies.in_flight);
        for copy in in_flight.extract_if(.., |copy| is_done(copy)) {
            self.complete(&copy, Cell::new(now, copy.site, warp, Use::Write).plus(copy.lane));
        }
        self.warp.copies.in_flight = in_flight;
        self.complete_signalled(|it| it.cell.warp() == warp && is_done(&it.copy));
    }

    pub(in crate::run) fn signal_copies(&mut self, instruction: &Instruction, mask: u32) {
        let (barriers, now) = (self.barrier_offsets(instruction), self.launch.timeline.now());
        for copy in self.warp.copies.in_flight.extract_if(.., |copy| mask >> copy.lane & 1 != 0) {
            let cell = Cell::new(now, copy.site, self.warp.index, Use::Write).plus(copy.lane);
            self.block.shared.signalled.push(Signalled { barrier: barriers[copy.lane], cell, copy });
        }
    }

    pub(in crate::run) fn await_signalled_copies(&mut self, instruction: &Instruction, mask: u32) {
        let (barriers, mut previous) = (self.barrier_offsets(instruction), None);
        for barrier in lanes(mask).map(|lane| barriers[lane]).filter(|&it| previous.replace(it) != Some(it)) {
            self.complete_signalled(|it| it.barrier == barrier);
        }
    }

    fn barrier_offsets(&self, instruction: &Instruction) -> Row {
        self.warp.registers.row(PORTABLE, instruction.sources[0]).map(|address| address % (1 << SHARED_OFFSET_BITS))
    }

    fn complete_signalled(&mut self, is_done: impl Fn(&Signalled) -> bool) {
        let mut signalled = std::mem::take(&mut self.block.shared.signalled);
        signalled.extract_if(.., |it| is_done(it)).for_each(|it| self.complete(&it.copy, it.cell));
        self.block.shared.signalled = signalled;
    }

    fn complete(&mut self, &InFlight { address, size, .. }: &InFlight, cell: Cell) {
        let Some((variable, start)) = self.block.shared.find(address) else { return };
        let offset = address - start + self.block.shared.variables[variable].offset;
        let (region, observer) = self.observe(Area::Shared(variable), Use::Write);
        region.tracking.shadow.record(observer, offset as usize, size, cell);
    }
}
