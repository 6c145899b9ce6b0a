//! Atomic updates. Lanes take their turns in order.

use super::access::{Together, Touch, alignment};
use crate::ir::{Access, LANES, Row, Simd, Update, inlined, lanes};
use crate::run::compile::Instruction;
use crate::run::race::Use;
use crate::run::registers::Slot;
use crate::run::state::Core;
use crate::run::unwritten::{ALTERNATIVES, alternatives_of, still_unwritten};

/// The operands of an update, each made of `parts` registers.
fn operands(slots: &[Slot], parts: usize, value: impl Fn(Slot) -> u64) -> [u128; 2] {
    let whole = |index| slots.chunks(parts).nth(index).unwrap_or_default().iter().rev();
    [0, 1].map(|index| whole(index).fold(0, |high: u128, &slot| high << 64 | u128::from(value(slot))))
}

impl Core<'_> {
    #[inline(always)]
    pub(in crate::run) fn atomic<const S: usize>(
        &mut self,
        simd: Simd<S>,
        instruction: &Instruction,
        access: &Access,
        update: &Update,
        parts: usize,
        mask: u32,
    ) {
        let how = if update.compares { Use::CompareAndSwap } else { Use::StrongWrite };
        let (size, reads) = (usize::from(access.size) * parts, !instruction.results.is_empty());
        let at = self.together(simd, instruction.sources[0], access, mask, size, how);
        let is_plain = |core: &Self, at: &(Together, u32)| {
            parts == 1
                && at.1 == mask
                && instruction.sources.iter().all(|slot| core.warp.garbage.lanes(slot.offset) == 0)
        };
        let at = at.filter(|at| is_plain(self, at) && !self.may_be_unwritten(&at.0)).map(|at| at.0);
        let is_silent = at.is_some() && !reads && !self.warp.order.has_fenced();
        let addresses =
            if is_silent { None } else { Some(self.addresses(instruction.sources[0], access.space, access.offset)) };
        if let Some(at) = &at {
            self.check_all(simd, at, mask, how);
            match size {
                2 => self.update_together::<2, S>(simd, instruction, at, update, mask),
                4 => self.update_together::<4, S>(simd, instruction, at, update, mask),
                _ => self.update_together::<8, S>(simd, instruction, at, update, mask),
            }
        }
        let Some(addresses) = &addresses else { return };
        for lane in lanes(if at.is_some() { 0 } else { mask }) {
            let touch = Touch { lane, address: addresses[lane], align: alignment(access, size), how };
            self.update_lane(instruction, update, parts, size, touch);
        }
        if reads {
            self.launch.has_polled = true;
            self.warp.polling.note(self.pc, addresses[mask.trailing_zeros() as usize]);
        }
        self.exchange(addresses, mask, reads, true);
    }

    #[inline(always)]
    fn update_together<const N: usize, const S: usize>(
        &mut self,
        simd: Simd<S>,
        instruction: &Instruction,
        at: &Together,
        update: &Update,
        mask: u32,
    ) {
        let row = inlined(
            #[inline(always)]
            |index: usize| self.warp.registers.row(simd, instruction.sources[index.min(instruction.sources.len() - 1)]),
        );
        let (first, second, mut olds): (_, _, Row) = (row(1), row(2), [0; LANES]);
        let mut region = self.region(at.area);
        let changes = if update.adds && instruction.results.is_empty() {
            region.update::<N>(
                at,
                0,
                mask,
                #[inline(always)]
                |lane, old| old.wrapping_add(first[lane]),
            )
        } else {
            region.update::<N>(at, 0, mask, |lane, old| {
                olds[lane] = old;
                (update.apply)(old.into(), [first[lane].into(), second[lane].into()]) as u64
            })
        };
        self.launch.changes += u64::from(changes);
        for &slot in &instruction.results {
            self.warp.registers.set_row(simd, slot, &olds, mask);
            self.warp.garbage.remove(slot, mask);
        }
    }

    #[inline(never)]
    fn update_lane(&mut self, instruction: &Instruction, update: &Update, parts: usize, size: usize, touch: Touch) {
        let (lane, slots, mut bytes) = (touch.lane, &instruction.sources[1..], [0; 16]);
        let Ok(unwritten) = self.read(touch, &mut bytes[..size]) else {
            return self.set_results(instruction, lane, &[0, 0]);
        };
        let halves = |value: u128| [value as u64, (value >> 64) as u64];
        let old = u128::from_le_bytes(bytes);
        let new = (update.apply)(old, operands(slots, parts, |slot| self.warp.registers.get(slot, lane)));
        let mut left_unwritten = 0;
        if unwritten != 0 || self.warp.garbage.is_present() {
            let [low, high] = [0, 1].map(|half| alternatives_of(halves(old)[half], unwritten >> (8 * half) & 0xff));
            let others: [_; ALTERNATIVES.len()] = std::array::from_fn(|which| {
                let old = u128::from(high[which]) << 64 | u128::from(low[which]);
                halves((update.apply)(old, operands(slots, parts, |slot| self.alternatives(slot, lane)[which])))
            });
            let [low, high] = [0, 1].map(|half| still_unwritten(halves(new)[half], others.map(|other| other[half])));
            left_unwritten = high << 8 | low;
        }
        _ = self.write(touch, &new.to_le_bytes()[..size], left_unwritten);
        self.set_results(instruction, lane, &halves(old));
        if unwritten != 0 {
            self.mark_unwritten(instruction, lane, touch.address, size, false, unwritten);
        }
    }
}
