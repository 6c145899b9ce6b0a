//! The loop that runs one warp's instructions.

use super::compile::{Instruction, Kind};
use super::state::Core;
use super::warp::{Next, State};
use crate::ir::{Op, PORTABLE, Simd, Vectors, for_each_vectors, lanes};

/// The instructions of one turn of a warp, roughly.
pub(super) const TURN: u64 = 1 << 14;
/// The turns after which lanes that have been left behind get one, even if the others are not seen to wait.
const PATIENCE: u32 = 64;
/// The cycles that pass whenever a thread reads the clock, so that a wait for some time is short.
const CLOCK_STEP: u64 = 1000;

/// Why a warp's turn ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Pause {
    /// No lane can run: each has ended, or is at a barrier or a collective.
    Blocked,
    /// Some lanes spin, and no others can run.
    Spinning,
    /// It has more to do.
    Busy,
}

for_each_vectors!([] (core: &mut Core<'_>) -> Pause, simd => core.run(simd));

impl Core<'_> {
    /// Gives the warp a turn.
    pub(super) fn turn(&mut self) -> Pause {
        // SAFETY: a launch lowers its `vectors` to what the processor has.
        unsafe {
            match self.config.vectors {
                Vectors::Portable => portable(self),
                Vectors::Avx2 => avx2(self),
                Vectors::Avx512 => avx512(self),
            }
        }
    }

    #[inline(always)]
    fn run<const S: usize>(&mut self, simd: Simd<S>) -> Pause {
        let (code, end) = (self.code, self.launch.executed + TURN);
        self.warp.turns += 1;
        'groups: while let Some((group, meeting)) = self.warp.pick() {
            let (mut pc, active, mut from) = (group.pc, group.lanes, group.pc);
            while pc < meeting {
                let (step, registers) = (&code.steps[pc as usize], self.warp.registers.as_mut_ptr());
                // SAFETY: the compiler gave the step slots of the right widths, in registers of `code`'s size.
                let mask = active & (unsafe { *registers.add(step.guard as usize).cast::<u32>() } ^ step.invert);
                let is_clean = !self.warp.garbage.is_present();
                self.pc = pc;
                let is_done = match step.kind {
                    Kind::Vector(vector) if is_clean || self.warp.garbage.passes_by(step, active, mask) => {
                        // SAFETY: as above.
                        unsafe { vector[S](registers, &step.slots, mask) };
                        true
                    }
                    _ if !is_clean => false,
                    _ if mask == 0 => true,
                    Kind::LoadGlobal => simd
                        .apart(
                            #[inline(always)]
                            || self.load_global_words(simd, step, mask),
                        )
                        .is_some(),
                    Kind::LoadShared => simd
                        .apart(
                            #[inline(always)]
                            || self.load_shared_words(simd, step, mask),
                        )
                        .is_some(),
                    Kind::StoreGlobal => simd
                        .apart(
                            #[inline(always)]
                            || self.store_global_words(simd, step, mask),
                        )
                        .is_some(),
                    Kind::StoreShared => simd
                        .apart(
                            #[inline(always)]
                            || self.store_shared_words(simd, step, mask),
                        )
                        .is_some(),
                    Kind::AddShared => simd
                        .apart(
                            #[inline(always)]
                            || self.add_shared_words(simd, step, mask),
                        )
                        .is_some(),
                    _ => false,
                };
                if is_done {
                    pc += 1;
                    continue;
                }
                let instruction = &code.instructions[pc as usize];
                if !is_clean {
                    self.check_decisions(instruction, step.guard, active, mask);
                }
                pc += 1;
                if mask == 0 {
                    continue;
                }
                if let Kind::Branch(target) = step.kind {
                    self.launch.executed += u64::from(pc - from);
                    let pause = if target < pc { self.after_round(end) } else { None };
                    if mask == active && pause.is_none() {
                        (pc, from) = (target, target);
                        continue;
                    }
                    self.warp.put(pc, active & !mask, State::Ready);
                    self.warp.put(target, mask, pause.unwrap_or(State::Ready));
                } else {
                    let next = self.execute(simd, instruction, mask);
                    if matches!(next, Next::Continue) && self.warp.faulted == 0 {
                        continue;
                    }
                    self.launch.executed += u64::from(pc - from);
                    let faulted = std::mem::take(&mut self.warp.faulted);
                    let placed = if matches!(next, Next::Placed) { mask } else { 0 };
                    self.warp.put(pc, active & !placed & !faulted, State::Ready);
                    if faulted != 0 {
                        self.exit(faulted);
                    }
                }
                if self.launch.executed >= end {
                    return Pause::Busy;
                }
                continue 'groups;
            }
            self.launch.executed += u64::from(pc - from);
            self.warp.put(pc, active, State::Ready);
        }
        if self.warp.live == 0 || self.warp.lanes_in(State::Parked) == 0 {
            return Pause::Blocked;
        }
        self.warp.resume(State::Parked, u32::MAX, 0);
        Pause::Spinning
    }

    /// The state in which lanes that branch backwards stop running, if they do.
    #[inline(always)]
    fn after_round(&mut self, end: u64) -> Option<State> {
        if self.warp.polling.is_spinning(self.launch.changes) {
            Some(State::Parked)
        } else if self.launch.executed < end {
            None
        } else if self.warp.polling.seen || self.warp.turns.is_multiple_of(PATIENCE) {
            Some(State::Parked)
        } else {
            Some(State::Ready)
        }
    }

    #[inline(always)]
    fn execute<const S: usize>(&mut self, simd: Simd<S>, instruction: &Instruction, mask: u32) -> Next {
        match &instruction.op {
            Op::Load(access, signed) => simd.apart(
                #[inline(always)]
                || self.load(simd, instruction, access, *signed, mask),
            ),
            Op::Store(access) => simd.apart(
                #[inline(always)]
                || self.store(simd, instruction, access, mask),
            ),
            Op::Barrier { .. } => return self.barrier(instruction, mask),
            Op::Atomic(access, update) => simd.apart(
                #[inline(always)]
                || self.atomic(simd, instruction, access, update, 1, mask),
            ),
            Op::Compute(routine) => self.compute(simd, routine, &[(self.pc, mask)]),
            Op::Collective(..) => {
                return simd.apart(
                    #[inline(always)]
                    || self.collective(simd, instruction, mask),
                );
            }
            Op::Exit => {
                self.exit(mask);
                return Next::Placed;
            }
            _ => return self.execute_rare(instruction, mask),
        }
        Next::Continue
    }

    #[inline(never)]
    fn execute_rare(&mut self, instruction: &Instruction, mask: u32) -> Next {
        match &instruction.op {
            Op::WideAtomic(access, update) => self.atomic(PORTABLE, instruction, access, update, 2, mask),
            &Op::Copy { to, from, align, deferred } => self.copy(instruction, [to, from], align, deferred, mask),
            Op::CommitCopies => self.warp.copies.commit(mask),
            Op::AwaitCopies(left) => self.await_copies(*left, mask),
            Op::SignalCopies => self.signal_copies(instruction, mask),
            Op::AwaitSignalledCopies => self.await_signalled_copies(instruction, mask),
            Op::Fence(scope) => self.fence(*scope),
            Op::Call(_) | Op::CallThrough => return self.call(instruction, mask),
            Op::Return => return self.leave(mask),
            Op::Allocate { .. } | Op::SaveStack | Op::RestoreStack => self.change_stack(instruction, mask),
            Op::Clock => {
                self.launch.skipped += CLOCK_STEP;
                let now = self.launch.executed + self.launch.skipped;
                lanes(mask).for_each(|lane| self.set_results(instruction, lane, &[now]));
            }
            Op::Yield => self.warp.polling.note(self.pc, 0),
            Op::Service(service) => self.serve(instruction, service.as_ref(), mask),
            Op::Load(..)
            | Op::Store(_)
            | Op::Atomic(..)
            | Op::Barrier { .. }
            | Op::Branch(_)
            | Op::Compute(_)
            | Op::Collective(..)
            | Op::Exit => unreachable!("the loop runs these"),
        }
        Next::Continue
    }

    /// Sets one lane's results to values that are all written.
    pub(super) fn set_results(&mut self, instruction: &Instruction, lane: usize, values: &[u64]) {
        for (&slot, &value) in instruction.results.iter().zip(values) {
            self.warp.registers.set(slot, lane, value);
            self.warp.garbage.remove(slot, 1 << lane);
        }
    }

    /// Ends threads. Nothing waits for them any more.
    #[inline]
    fn exit(&mut self, lanes: u32) {
        self.warp.live &= !lanes;
        if !self.warp.groups.is_empty() {
            self.complete_collectives();
        }
    }
}
