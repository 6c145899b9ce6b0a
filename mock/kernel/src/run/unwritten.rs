//! Follows values that nothing wrote.
//!
//! Loading such a value is no bug. To learn whether it matters, each instruction that reads it is run again for a few
//! other values that the memory could have held. A result that is the same for all of them is taken to be written. So a
//! field beside padding, a product with zero and the unused side of a select are clean, with no rule for any of them.

use super::compile::{Instruction, Step};
use super::registers::{Registers, Slot, size};
use super::report::{Bug, Subject};
use super::state::Core;
use super::{Kind, Place};
use crate::ir::{Body, LANES, Lanes, Op, PORTABLE, Role, Routine, Row, Simd, Width, lane_by_lane, lanes};

/// What else an unwritten value could have been: zero, minus one or NaN, and a large positive number.
pub(super) const ALTERNATIVES: [u64; 3] = [0, u64::MAX, 0x5a5a_5a5a_5a5a_5a5a];

/// A value under each of the [`ALTERNATIVES`].
pub(super) type Alternatives<T = u64> = [T; ALTERNATIVES.len()];

/// Which of a warp's values depend on unwritten ones.
#[derive(Default)]
pub(super) struct Garbage {
    present: bool,
    /// For each register, at its offset: the lanes that do, and the instruction that first brought such a value in.
    marks: Registers,
    /// The values of those lanes.
    alternatives: Alternatives<Registers>,
}

impl Garbage {
    #[inline(always)]
    pub(super) fn is_present(&self) -> bool {
        self.present
    }

    #[inline]
    pub(super) fn clear(&mut self) {
        if std::mem::take(&mut self.present) {
            self.marks.clear();
        }
    }

    #[inline(always)]
    pub(super) fn lanes(&self, offset: u32) -> u32 {
        if self.present { *self.marks.at(offset) } else { 0 }
    }

    /// Whether a step's guard and sources are all written. If so, its result counts as that from now on.
    #[inline(always)]
    pub(super) fn passes_by(&mut self, step: &Step, active: u32, mask: u32) -> bool {
        let marks = |offset: u32| *self.marks.at::<u32>(offset);
        let [result, a, b, c, d] = step.slots;
        let passes = marks(step.guard) & active | (marks(a) | marks(b) | marks(c) | marks(d)) & mask == 0;
        *self.marks.at_mut::<u32>(result) &= if passes { !mask } else { u32::MAX };
        passes
    }

    pub(super) fn origin(&self, offset: u32) -> u32 {
        self.marks.at::<[u32; 2]>(offset)[1]
    }

    /// Notes that `lanes` of a register are written.
    #[inline(always)]
    pub(super) fn remove(&mut self, slot: Slot, lanes: u32) {
        if self.present {
            *self.marks.at_mut::<u32>(slot.offset) &= !lanes;
        }
    }
}

/// The bytes that are not zero, as bits.
fn bytes_of(bits: u64) -> u32 {
    (0..8).fold(0, |bytes, byte| bytes | u32::from(bits >> (8 * byte) & 0xff != 0) << byte)
}

fn differing_bits(value: u64, others: Alternatives) -> u64 {
    others.iter().fold(0, |bits, other| bits | other ^ value)
}

/// The bytes in which any of `others` differs from `value`, as bits.
pub(super) fn differing_bytes(value: u64, others: Alternatives) -> u32 {
    bytes_of(differing_bits(value, others))
}

/// The bytes of which some bits have been set and the others are as they were loaded, as after a store to a bit field.
pub(super) fn partly_set_bytes(value: u64, others: Alternatives) -> u32 {
    let unknown = differing_bits(value, others);
    let changed = others.iter().zip(ALTERNATIVES).fold(0, |bits, (other, loaded)| bits | other ^ loaded);
    bytes_of(!unknown) & !bytes_of(unknown & changed)
}

/// What `value` could be, when the bytes whose bits are in `unwritten` are.
pub(super) fn alternatives_of(value: u64, unwritten: u32) -> Alternatives {
    let bits = (0..8).fold(0, |bits, byte| bits | (u64::from(unwritten >> byte & 1) * 0xff) << (8 * byte));
    ALTERNATIVES.map(|other| value & !bits | other & bits)
}

/// The bytes that an atomic update leaves unwritten. One that only sets some bits most likely counts on the others being zero.
pub(super) fn still_unwritten(value: u64, others: Alternatives) -> u32 {
    let has_cleared_bit = bytes_of(!others.into_iter().fold(value, |bits, other| bits | other));
    differing_bytes(value, others) & !(partly_set_bytes(value, others) & (has_cleared_bit | !bytes_of(!value)))
}

impl Core<'_> {
    /// What one lane of a register could hold.
    pub(super) fn alternatives(&self, slot: Slot, lane: usize) -> Alternatives {
        let garbage = &self.warp.garbage;
        if garbage.lanes(slot.offset) >> lane & 1 == 0 {
            return [self.warp.registers.get(slot, lane); _];
        }
        garbage.alternatives.each_ref().map(|registers| registers.get(slot, lane))
    }

    /// Notes what else a lane that has just been set could hold.
    pub(super) fn set_alternatives(&mut self, slot: Slot, lane: usize, others: Alternatives, origin: u32) {
        let kept = [1, u32::MAX.into(), u64::MAX][slot.width as usize];
        let (value, garbage) = (self.warp.registers.get(slot, lane), &mut self.warp.garbage);
        if !self.config.reports_unwritten || others.iter().all(|other| other & kept == value) {
            return garbage.remove(slot, 1 << lane);
        }
        if garbage.marks.bytes().is_empty() {
            garbage.marks = Registers::new(self.code.register_bytes);
            garbage.alternatives.fill(garbage.marks.clone());
        }
        garbage.present = true;
        let [lanes, from] = garbage.marks.at_mut::<[u32; 2]>(slot.offset);
        (*lanes, *from) = (*lanes | 1 << lane, origin);
        garbage.alternatives.iter_mut().zip(others).for_each(|(registers, other)| registers.set(slot, lane, other));
    }

    /// Reports an unwritten value that decides whether an instruction runs, or where it reads or writes.
    #[inline(never)]
    pub(super) fn check_decisions(&mut self, instruction: &Instruction, guard: u32, active: u32, mask: u32) {
        self.check_decision(guard, active, "a branch");
        let (count, what) = match instruction.op {
            Op::Load(..) | Op::Store(_) | Op::Atomic(..) | Op::WideAtomic(..) | Op::CallThrough => (1, "an address"),
            Op::Copy { .. } => (4, "what is copied"),
            Op::Collective(..) => (1, "a mask"),
            Op::Barrier { .. } => (3, "a barrier"),
            Op::Allocate { .. } => (1, "a size"),
            Op::Service(_) => (usize::MAX, "an argument"),
            _ => (0, ""),
        };
        instruction.sources.iter().take(count).for_each(|slot| self.check_decision(slot.offset, mask, what));
    }

    fn check_decision(&mut self, register: u32, mask: u32, what: &str) {
        for lane in lanes(self.warp.garbage.lanes(register) & mask) {
            let origin = self.warp.garbage.origin(register);
            let subject = self.launch.unwritten_loads.get(&origin).map_or(Subject::Code, |load| load.0);
            self.report(Bug(Kind::Unwritten, subject, Some(origin)), lane, |core| {
                let (_, note) = core.source_of_unwritten(origin);
                Place { name: format!("lets a value that nothing wrote decide {what}"), notes: vec![note] }
            });
        }
    }

    /// The memory from which the instruction `origin` brought in an unwritten value, and a note that says so.
    pub(super) fn source_of_unwritten(&self, origin: u32) -> (Subject, String) {
        let load = self.launch.unwritten_loads.get(&origin).map(|(subject, name)| (*subject, name.as_str()));
        let (subject, from) = load.unwrap_or((Subject::Code, "a lane that takes no part"));
        (subject, format!("value from: {from}, at {}", self.name_instruction(origin)))
    }

    /// Runs a routine once for several groups of lanes, each at its own instruction.
    #[inline(always)]
    pub(super) fn compute<const S: usize>(&mut self, simd: Simd<S>, routine: &Routine, groups: &[(u32, u32)]) {
        simd.apart(
            #[inline(always)]
            || self.compute_here(simd, routine, groups),
        );
    }

    #[inline(always)]
    fn compute_here<const S: usize>(&mut self, simd: Simd<S>, routine: &Routine, groups: &[(u32, u32)]) {
        let (code, garbage) = (self.code, &self.warp.garbage);
        let groups = || groups.iter().map(|&(pc, lanes)| (&code.instructions[pc as usize], lanes));
        let Some((first, _)) = groups().next() else { return };
        let active = groups().fold(0, |active, (_, lanes)| active | lanes);
        let is_dirty = |slot: &&Slot, lanes| garbage.lanes(slot.offset) & lanes != 0;
        let dirty = groups().find_map(|(it, lanes)| it.sources.iter().find(|slot| is_dirty(slot, lanes)));
        let origin = dirty.map(|slot| garbage.origin(slot.offset));

        let (inputs, outputs) = (first.sources.len(), first.results.len());
        let mut rows = std::mem::take(&mut self.launch.rows);
        if rows.len() < inputs + (1 + ALTERNATIVES.len()) * outputs {
            rows.resize(inputs + (1 + ALTERNATIVES.len()) * outputs, [0; LANES]);
        }
        let (sources, results) = rows.split_at_mut(inputs);
        let (results, others) = results.split_at_mut(outputs);
        for (index, (instruction, mask)) in groups().enumerate() {
            for (row, &slot) in sources.iter_mut().zip(&instruction.sources) {
                match index {
                    0 => *row = self.warp.registers.row(simd, slot),
                    _ => lanes(mask).for_each(|lane| row[lane] = self.warp.registers.get(slot, lane)),
                }
            }
        }
        // Hardware gives zero for a lane that takes no part.
        let used_garbage = self.apply(routine, active, sources, results, 0);
        let origin = origin.or(used_garbage.then_some(self.pc));
        let mut compared = 0;
        for (which, &value) in ALTERNATIVES.iter().enumerate().filter(|_| origin.is_some()) {
            for (instruction, mask) in groups() {
                for (index, (row, &slot)) in sources.iter_mut().zip(&instruction.sources).enumerate() {
                    let dirty = garbage.lanes(slot.offset) & mask;
                    lanes(dirty).for_each(|lane| row[lane] = garbage.alternatives[which].get(slot, lane));
                    compared |= if routine.role == Role::Compare && index < 2 { dirty } else { 0 };
                }
            }
            self.apply(routine, active, sources, &mut others[which * outputs..][..outputs], value);
        }
        for (instruction, mask) in groups() {
            for (index, (row, &slot)) in results.iter().zip(&instruction.results).enumerate() {
                self.warp.registers.set_row(simd, slot, row, mask);
                self.warp.garbage.remove(slot, mask);
                let Some(origin) = origin else { continue };
                for lane in lanes(mask) {
                    let mut values: Alternatives = std::array::from_fn(|which| others[which * outputs + index][lane]);
                    // A few values may all compare alike where others would not.
                    if compared >> lane & 1 != 0 && values.iter().all(|&value| value == row[lane]) {
                        values[0] = !row[lane];
                    }
                    self.set_alternatives(slot, lane, values, origin);
                }
            }
        }
        self.launch.rows = rows;
    }

    /// Runs a routine on rows, and says whether it used `garbage`.
    #[inline(always)]
    fn apply(&self, routine: &Routine, active: u32, sources: &[Row], results: &mut [Row], garbage: u64) -> bool {
        match &routine.body {
            Body::Scalar(function) => {
                results.fill(lane_by_lane(PORTABLE, &**function, sources, active));
                false
            }
            Body::Warp(run) => {
                results.fill([0; LANES]);
                let mut lanes =
                    Lanes { active, sources, results, vectors: self.config.vectors, garbage, used_garbage: false };
                run(&mut lanes);
                lanes.used_garbage
            }
            Body::Vector { code, sources: widths, result, .. } => PORTABLE.apart(|| {
                let slots: [u32; _] = std::array::from_fn(|index| index as u32 * size(Width::Wide));
                let mut registers = Registers::new(slots.len() as u32 * size(Width::Wide));
                for ((row, &width), &offset) in sources.iter().zip(*widths).zip(&slots[1..]) {
                    registers.set_row(PORTABLE, Slot { offset, width }, row, u32::MAX);
                }
                // SAFETY: each slot has room for any register, and the processor has the launch's `vectors`.
                unsafe { code[self.config.vectors as usize](registers.as_mut_ptr(), &slots, u32::MAX) };
                results.fill(registers.row(PORTABLE, Slot { offset: 0, width: *result }));
                false
            }),
        }
    }
}
