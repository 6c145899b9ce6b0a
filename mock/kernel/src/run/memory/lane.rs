//! One lane's access to any memory.

use super::access::{Area, Refused, Touch};
use super::region::{Region, all_of};
use crate::ir::Space;
use crate::ir::address::{space_of, window};
use crate::run::race::{Cell, Observer, Use};
use crate::run::state::Core;
use crate::run::{Kind, Stray};

/// Where some bytes are.
#[derive(Clone, Copy)]
enum Spot {
    In(Area, usize),
    Local(usize),
    Parameter(usize),
}

impl Core<'_> {
    #[inline(always)]
    pub(super) fn region(&mut self, area: Area) -> Region<'_> {
        match area {
            Area::Global(window) => self.launch.global.region(window),
            Area::Shared(_) => self.block.shared.region(),
        }
    }

    /// An area that is ready for such a use to be checked, and how the warp sees its past.
    #[inline(always)]
    pub(super) fn observe(&mut self, area: Area, how: Use) -> (Region<'_>, Observer<'_>) {
        let (timeline, is_shared) = (&self.launch.timeline, matches!(area, Area::Shared(_)));
        let observer = Observer { timeline, block: &self.block.order, warp: &self.warp.order, is_shared };
        match area {
            Area::Global(window) => {
                let region = self.launch.global.region(window);
                region.tracking.shadow.end_stream();
                (region, observer)
            }
            Area::Shared(variable) => {
                self.block.shared.prepare(observer, variable, how);
                (self.block.shared.region(), observer)
            }
        }
    }

    /// The current instruction's access by lane 0.
    #[inline(always)]
    pub(super) fn cell(&self, how: Use) -> Cell {
        Cell::new(self.launch.timeline.now(), self.code.instructions[self.pc as usize].site, self.warp.index, how)
    }

    /// Reads, and gives the bytes that are unwritten, as bits. For the read of an atomic update, `how` is that of its write.
    pub(super) fn read(&mut self, touch: Touch, out: &mut [u8]) -> Result<u32, Refused> {
        let (spot, size) = self.locate(touch, out.len())?;
        let (out, rest) = out.split_at_mut(size);
        let unwritten = match spot {
            Spot::In(area, offset) => {
                if !touch.how.writes() {
                    self.check_race(area, offset, size, touch, false);
                }
                let region = self.region(area);
                region.read(offset, out);
                region.unwritten(offset, size)
            }
            Spot::Local(offset) => {
                let stack = self.stack(touch.lane);
                out.copy_from_slice(&stack.bytes[offset..][..size]);
                stack.unwritten[offset..][..size].iter().rev().fold(0, |bits, &it| bits << 1 | u32::from(it))
            }
            Spot::Parameter(offset) => {
                out.copy_from_slice(&self.config.parameters[offset..][..size]);
                0
            }
        };
        if rest.is_empty() {
            return Ok(unwritten);
        }
        Ok(unwritten | self.read(Touch { address: touch.address + size as u64, align: 1, ..touch }, rest)? << size)
    }

    pub(super) fn write(&mut self, touch: Touch, data: &[u8], unwritten: u32) -> Result<(), Refused> {
        let (spot, size) = self.locate(touch, data.len())?;
        let (data, rest) = data.split_at(size);
        match spot {
            Spot::In(area, offset) => self.write_in(area, offset, touch, data, unwritten & all_of(size)),
            Spot::Local(offset) => {
                let stack = self.stack(touch.lane);
                stack.bytes[offset..][..size].copy_from_slice(data);
                (0..size).for_each(|at| stack.unwritten[offset + at] = unwritten >> at & 1 != 0);
            }
            Spot::Parameter(_) => {}
        }
        if rest.is_empty() {
            return Ok(());
        }
        self.write(Touch { address: touch.address + size as u64, align: 1, ..touch }, rest, unwritten >> size)
    }

    #[inline(always)]
    pub(super) fn write_in(&mut self, area: Area, offset: usize, touch: Touch, data: &[u8], unwritten: u32) {
        let is_same = self.region(area).holds(offset, data);
        self.check_race(area, offset, data.len(), touch, is_same);
        self.put(area, offset, data, unwritten);
    }

    /// Stores bytes whose access has been checked.
    #[inline(always)]
    pub(super) fn put(&mut self, area: Area, offset: usize, data: &[u8], unwritten: u32) {
        if let (Area::Shared(variable), true) = (area, unwritten != 0) {
            self.block.shared.variables[variable].is_written = false;
        }
        let mut region = self.region(area);
        region.set_unwritten(offset, data.len(), unwritten);
        let changes = region.write(offset, data);
        self.launch.changes += u64::from(changes);
    }

    /// `is_same` says whether a write leaves the bytes as they are.
    #[inline(always)]
    pub(super) fn check_race(&mut self, area: Area, offset: usize, size: usize, touch: Touch, is_same: bool) {
        let me = self.cell(touch.how).plus(touch.lane);
        // In shared memory that is most often a missing barrier, met with uniform data.
        let may_rewrite = !matches!(area, Area::Shared(_));
        let (region, observer) = self.observe(area, touch.how);
        if let (Some(read), Use::Read) = (&mut region.tracking.only_read, touch.how) {
            read.add_range(offset, size);
        } else if let Some(other) =
            region.tracking.shadow.access(observer, (touch.address, offset), size, me, is_same, may_rewrite)
        {
            self.report_race(touch, size, other);
        }
    }

    /// Where the first bytes of an access are, and how many of them. The rest are in the next window.
    fn locate(&mut self, touch: Touch, size: usize) -> Result<(Spot, usize), Refused> {
        let (Touch { lane, address, .. }, space) = (touch, space_of(touch.address));
        let offset = address.wrapping_sub(window(space));
        let fits = |start: u64, length: u64| {
            offset.checked_sub(start).is_some_and(|at| at.saturating_add(size as u64) <= length)
        };
        let outside = |fatal| Stray { kind: Kind::OutOfBounds, allocation: 0, fatal };
        let read_only = Stray { kind: Kind::ReadOnlyWrite, allocation: 0, fatal: true };
        let found = match space {
            _ if !address.is_multiple_of(touch.align) => Err(Stray { kind: Kind::Misaligned, ..outside(true) }),
            Space::Global | Space::Generic => self.locate_global(touch, size),
            Space::Shared => {
                let shared = &self.block.shared;
                match shared.find(offset as u32).map(|(index, start)| (index, start, shared.variables[index])) {
                    Some((index, start, extent)) if fits(start.into(), extent.size.into()) => {
                        Ok((Spot::In(Area::Shared(index), (offset as u32 - start + extent.offset) as usize), size))
                    }
                    // Hardware faults only past all that the block has.
                    Some((_, start, extent)) => {
                        let end =
                            shared.variables.last().map_or(0, |last| (last.offset + last.size).next_multiple_of(128));
                        Err(outside((offset as u32).wrapping_sub(start).wrapping_add(extent.offset) >= end))
                    }
                    None => Err(outside(true)),
                }
            }
            Space::Local => {
                let stack = self.stack(lane);
                let below = stack.variables.partition_point(|(bytes, _)| u64::from(bytes.start) <= offset);
                match below.checked_sub(1).map(|index| &stack.variables[index].0) {
                    Some(bytes) if fits(bytes.start.into(), bytes.len() as u64) => {
                        Ok((Spot::Local(offset as usize), size))
                    }
                    _ => Err(outside(offset > stack.bytes.len() as u64 + 1024)),
                }
            }
            Space::Parameter if touch.how.writes() => Err(read_only),
            Space::Parameter if fits(0, self.config.parameters.len() as u64) => {
                Ok((Spot::Parameter(offset as usize), size))
            }
            Space::Parameter => Err(outside(false)),
        };
        found.map_err(|stray| self.report_stray(touch, size, stray))
    }

    fn locate_global(&mut self, touch: Touch, size: usize) -> Result<(Spot, usize), Stray> {
        let index = self.launch.global.find(self.host, self.pc, touch.address)?;
        let open = self.launch.global[index];
        let offset = touch.address - open.address;
        let here = size.min((open.size - offset) as usize);
        if here < size {
            let next = self.launch.global.find(self.host, self.pc, touch.address + here as u64)?;
            if self.launch.global[next].allocation != open.allocation {
                return Err(Stray { kind: Kind::OutOfBounds, allocation: open.allocation, fatal: false });
            }
        }
        if touch.how.writes() && !open.writable {
            return Err(Stray { kind: Kind::ReadOnlyWrite, allocation: open.allocation, fatal: true });
        }
        if self.launch.deferred.is_some() && self.launch.global.region(index).tracking.only_read.is_none() {
            self.wait_for_turn(1 << touch.lane);
        }
        self.check_neighbour(touch, size, open.allocation);
        Ok((Spot::In(Area::Global(index), offset as usize), here))
    }
}
