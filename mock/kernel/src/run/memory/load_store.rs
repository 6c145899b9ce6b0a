//! Loads and stores. The lanes that land in one area go together, and what is left goes a lane at a time.

use super::access::{Area, Together, Touch, alignment};
use crate::ir::{Access, LANES, Row, Simd, Width, Words, each_lane, lanes};
use crate::run::compile::Instruction;
use crate::run::race::{SECTOR, Use};
use crate::run::registers::Slot;
use crate::run::state::Core;
use crate::run::unwritten::{alternatives_of, differing_bytes, partly_set_bytes};

/// The number in up to 8 bytes.
#[inline(always)]
pub(super) fn number(bytes: &[u8]) -> u64 {
    match *bytes {
        [a, b, c, d] => u32::from_le_bytes([a, b, c, d]).into(),
        [a, b, c, d, e, f, g, h] => u64::from_le_bytes([a, b, c, d, e, f, g, h]),
        _ => bytes.iter().rev().fold(0, |number, &byte| number << 8 | u64::from(byte)),
    }
}

#[inline(always)]
pub(in crate::run) fn extend(value: u64, size: usize, signed: bool) -> u64 {
    let unused = 64 - 8 * size;
    if signed { ((value << unused) as i64 >> unused) as u64 } else { value }
}

impl Core<'_> {
    #[inline(always)]
    pub(in crate::run) fn load<const S: usize>(
        &mut self,
        simd: Simd<S>,
        instruction: &Instruction,
        access: &Access,
        signed: bool,
        mask: u32,
    ) {
        if access.strong {
            return self.load_strongly(instruction, access, signed, mask);
        }
        let (each, mut left) = (usize::from(access.size), mask);
        let size = each * instruction.results.len();
        while let Some((at, mask)) = self.together(simd, instruction.sources[0], access, left, size, Use::Read) {
            self.check_all(simd, &at, mask, Use::Read);
            for (index, &slot) in instruction.results.iter().enumerate() {
                self.load_values(simd, &at, index * each, each, signed, slot, mask);
            }
            if self.may_be_unwritten(&at) {
                self.mark_unwritten_lanes(instruction, &at, signed, mask);
            }
            left &= !mask;
            if left == 0 {
                return;
            } else if mask.count_ones() <= 2 {
                left = self.load_scattered(instruction, access, signed, left);
                break;
            }
        }
        if left != 0 {
            self.load_each(instruction, access, signed, left);
        }
    }

    #[inline(never)]
    fn load_strongly(&mut self, instruction: &Instruction, access: &Access, signed: bool, mask: u32) {
        let addresses = self.addresses(instruction.sources[0], access.space, access.offset);
        self.launch.has_polled = true;
        self.warp.polling.note(self.pc, addresses[mask.trailing_zeros() as usize]);
        self.load_each(instruction, access, signed, mask);
        self.exchange(&addresses, mask, true, false);
    }

    /// Loads the value that is `more` bytes into each lane's access.
    #[inline(always)]
    #[expect(clippy::too_many_arguments)]
    fn load_values<const S: usize>(
        &mut self,
        simd: Simd<S>,
        at: &Together,
        more: usize,
        each: usize,
        signed: bool,
        slot: Slot,
        mask: u32,
    ) {
        self.warp.garbage.remove(slot, mask);
        let (region, first) = (self.region(at.area), at.first as usize + more);
        if (each, slot.width) != (4, Width::Word) {
            let row: Row = simd.apart(
                #[inline(always)]
                || {
                    let row: Row = match each {
                        1 => region.gather(at, more, |[byte]| byte.into()),
                        2 => region.gather(at, more, |bytes| u16::from_le_bytes(bytes).into()),
                        4 => region.gather(at, more, |bytes| u32::from_le_bytes(bytes).into()),
                        _ => region.gather(at, more, u64::from_le_bytes),
                    };
                    each_lane(
                        #[inline(always)]
                        |lane| extend(row[lane], each, signed),
                    )
                },
            );
            return self.warp.registers.set_row(simd, slot, &row, mask);
        }
        let offsets: Words = each_lane(
            #[inline(always)]
            |lane| at.offsets[lane] + more as u32,
        );
        let words = region.words_at(simd, first as u32, (!at.is_contiguous || at.size != 4).then_some(&offsets));
        simd.blend(self.warp.registers.at_mut(slot.offset), &words, mask);
    }

    /// Loads for the lanes that land in any written window that nothing writes now, and gives the others.
    #[inline(never)]
    fn load_scattered(&mut self, instruction: &Instruction, access: &Access, signed: bool, mask: u32) -> u32 {
        let (addresses, each) =
            (self.addresses(instruction.sources[0], access.space, access.offset), usize::from(access.size));
        let (size, global, mut found) = (each * instruction.results.len(), &mut self.launch.global, 0);
        let (shape, meant) = ([size, alignment(access, size) as usize], global.roots.meant(self.pc).map(|it| it.0));
        for lane in lanes(mask) {
            let Some((region, offset)) = global.read_unwatched(self.host, self.pc, addresses[lane], shape, meant)
            else {
                continue;
            };
            for (index, &slot) in instruction.results.iter().enumerate() {
                self.warp.registers.set(slot, lane, extend(region.number(offset + index * each, each), each, signed));
                self.warp.garbage.remove(slot, 1 << lane);
            }
            found |= 1 << lane;
        }
        mask & !found
    }

    #[inline(never)]
    fn mark_unwritten_lanes(&mut self, instruction: &Instruction, at: &Together, signed: bool, mask: u32) {
        for lane in lanes(mask) {
            let unwritten = self.region(at.area).unwritten(at.offsets[lane] as usize, at.size);
            if unwritten != 0 {
                self.mark_unwritten(instruction, lane, at.touch(lane, Use::Read).address, at.size, signed, unwritten);
            }
        }
    }

    #[inline(never)]
    fn load_each(&mut self, instruction: &Instruction, access: &Access, signed: bool, mask: u32) {
        let (each, how) = (usize::from(access.size), if access.strong { Use::StrongRead } else { Use::Read });
        let (size, addresses) =
            (each * instruction.results.len(), self.addresses(instruction.sources[0], access.space, access.offset));
        for lane in lanes(mask) {
            let (touch, mut bytes) =
                (Touch { lane, address: addresses[lane], align: alignment(access, size), how }, [0; SECTOR]);
            let unwritten = self.read(touch, &mut bytes[..size]).unwrap_or(0);
            for (&slot, bytes) in instruction.results.iter().zip(bytes.chunks(each)) {
                self.warp.registers.set(slot, lane, extend(number(bytes), each, signed));
                self.warp.garbage.remove(slot, 1 << lane);
            }
            if unwritten != 0 {
                self.mark_unwritten(instruction, lane, touch.address, size, signed, unwritten);
            }
        }
    }

    /// Notes which of the `size` bytes that a lane has just loaded into the results are unwritten.
    pub(super) fn mark_unwritten(
        &mut self,
        instruction: &Instruction,
        lane: usize,
        address: u64,
        size: usize,
        signed: bool,
        unwritten: u32,
    ) {
        if !self.config.reports_unwritten || instruction.results.is_empty() {
            return;
        }
        if !self.launch.unwritten_loads.contains_key(&self.pc) {
            let load = (self.subject(address), self.place(lane, address, size).name);
            self.launch.unwritten_loads.insert(self.pc, load);
        }
        let each = size / instruction.results.len();
        for (index, &slot) in instruction.results.iter().enumerate() {
            let value = self.warp.registers.get(slot, lane) & u64::MAX >> (64 - 8 * each);
            let others = alternatives_of(value, unwritten >> (index * each) & ((1 << each) - 1));
            self.set_alternatives(slot, lane, others.map(|other| extend(other, each, signed)), self.pc);
        }
    }

    #[inline(always)]
    pub(in crate::run) fn store<const S: usize>(
        &mut self,
        simd: Simd<S>,
        instruction: &Instruction,
        access: &Access,
        mask: u32,
    ) {
        let (each, how) = (usize::from(access.size), if access.strong { Use::StrongWrite } else { Use::Write });
        let (values, mut left) = (&instruction.sources[1..], mask);
        while let Some((at, mask)) = self.together(simd, instruction.sources[0], access, left, each * values.len(), how)
        {
            // The lanes that have been checked go first, so that the others can tell whether they write the same.
            let unchecked = self.check_together(simd, &at, mask, how);
            let unsure =
                values.iter().fold(0, |unsure, slot| unsure | self.warp.garbage.lanes(slot.offset)) & mask & !unchecked;
            self.store_values(simd, &at, values, each, mask & !unchecked & !unsure);
            for (mask, is_checked) in [(unsure, true), (unchecked, false)] {
                if mask != 0 {
                    self.store_each(instruction, access, Some((&at, is_checked)), mask);
                }
            }
            left &= !mask;
            if left == 0 {
                break;
            }
        }
        if left != 0 {
            self.store_each(instruction, access, None, left);
        }
        if access.strong {
            let addresses = self.addresses(instruction.sources[0], access.space, access.offset);
            self.exchange(&addresses, mask, false, true);
        }
    }

    /// Stores values that are all written, for lanes that have been checked.
    #[inline(always)]
    fn store_values<const S: usize>(&mut self, simd: Simd<S>, at: &Together, values: &[Slot], each: usize, mask: u32) {
        let (registers, is_whole) = (&self.warp.registers, at.is_contiguous && mask == u32::MAX);
        let (mut region, is_written) = match at.area {
            Area::Global(window) => (self.launch.global.region(window), false),
            Area::Shared(variable) => {
                let is_written = self.block.shared.variables[variable].is_written;
                (self.block.shared.region(), is_written)
            }
        };
        let changes = match *values {
            [Slot { offset, width: Width::Word }] if each == 4 && is_whole => {
                region.set_words(simd, at.first as usize, registers.at(offset))
            }
            _ => simd.apart(
                #[inline(always)]
                || {
                    let mut changes = false;
                    for (index, &slot) in values.iter().enumerate() {
                        let (row, more) = (registers.row(simd, slot), index * each);
                        changes |= match each {
                            1 => region.scatter::<1>(at, more, &row, mask),
                            2 => region.scatter::<2>(at, more, &row, mask),
                            4 => region.scatter::<4>(at, more, &row, mask),
                            _ => region.scatter::<8>(at, more, &row, mask),
                        };
                    }
                    changes
                },
            ),
        };
        self.launch.changes += u64::from(changes);
        match is_whole {
            _ if is_written || region.tracking.unwritten.is_empty() => {}
            true => region.set_written(at.first as usize, LANES * at.size),
            false => lanes(mask).for_each(|lane| region.set_written(at.offsets[lane] as usize, at.size)),
        }
    }

    /// `at` has where the lanes land if that is known, and whether they have been checked for races.
    #[inline(never)]
    fn store_each(&mut self, instruction: &Instruction, access: &Access, at: Option<(&Together, bool)>, mask: u32) {
        let (each, how) = (usize::from(access.size), if access.strong { Use::StrongWrite } else { Use::Write });
        let (values, addresses) =
            (&instruction.sources[1..], self.addresses(instruction.sources[0], access.space, access.offset));
        for lane in lanes(mask) {
            let (mut bytes, mut unwritten, mut origin) = ([0; SECTOR + 8], 0, 0);
            for (index, &slot) in values.iter().enumerate() {
                let value = self.warp.registers.get(slot, lane);
                bytes[index * each..][..8].copy_from_slice(&value.to_le_bytes());
                if self.warp.garbage.lanes(slot.offset) >> lane & 1 != 0 {
                    let (others, from) = (self.alternatives(slot, lane), self.warp.garbage.origin(slot.offset));
                    let mut bits = differing_bytes(value, others) & ((1 << each) - 1);
                    // Memory is followed by bytes, so one that holds a bit field has to count as written.
                    let (fields, loaded) = (partly_set_bytes(value, others), self.launch.unwritten_loads.get(&from));
                    if bits & fields != 0 && loaded.map(|it| it.0) == Some(self.subject(addresses[lane])) {
                        bits &= !fields;
                    }
                    (unwritten, origin) = (unwritten | bits << (index * each), from);
                }
            }
            let data = &bytes[..each * values.len()];
            let touch = Touch { lane, address: addresses[lane], align: alignment(access, data.len()), how };
            if unwritten != 0 {
                self.note_unwritten_store(lane, touch.address, data.len(), origin);
            }
            match at {
                None => _ = self.write(touch, data, unwritten),
                Some((at, false)) => self.write_in(at.area, at.offsets[lane] as usize, touch, data, unwritten),
                Some((at, true)) => self.put(at.area, at.offsets[lane] as usize, data, unwritten),
            }
        }
    }
}
