//! The loop that runs one warp's instructions.

use smallvec::SmallVec;

use super::compile::{Instruction, Kind, Step};
use super::registers::Registers;
use super::state::Core;
use super::warp::{Next, State};
use super::{Code, Config};
use crate::ir::{Body, MAX_SOURCES, Op, PORTABLE, Routine, Row, Simd, Vectors, for_each_vectors, lane_by_lane, lanes};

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

pub(super) fn run_prologue(code: &Code, config: &Config, registers: &mut Registers) {
    for step in code.prologue.clone().map(|pc| &code.steps[pc as usize]) {
        let vector = step.vector.expect("a prologue has only vector routines")[config.vectors as usize];
        // SAFETY: the compiler gave the step slots of the right widths, and the processor has the launch's `vectors`.
        unsafe { vector(registers.as_mut_ptr(), &step.slots, u32::MAX) };
    }
}

/// Runs a scalar routine on values that are all written.
#[inline(always)]
fn scalar<const S: usize>(simd: Simd<S>, instruction: &Instruction, registers: &mut Registers, mask: u32) {
    let Op::Compute(Routine { body: Body::Scalar(function), .. }) = &instruction.op else { return };
    let mut rows = SmallVec::<[Row; MAX_SOURCES]>::new();
    for &slot in &instruction.sources {
        rows.push(registers.row(simd, slot));
    }
    let results = lane_by_lane(simd, &**function, &rows, mask);
    for &slot in &instruction.results {
        registers.set_row(simd, slot, &results, mask);
    }
}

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
        let (steps, registers) = (&code.steps[..], self.warp.registers.as_mut_ptr());
        let choose = |step: &Step, active: u32| {
            // SAFETY: the compiler gave each step slots of the right widths, in registers of `code`'s size.
            active & (unsafe { *registers.add(step.guard as usize).cast::<u32>() } ^ step.invert)
        };
        self.warp.turns += 1;
        'groups: while let Some((mut pc, active, meeting)) = self.warp.pick() {
            let mut from = pc;
            'general: while pc < meeting {
                let is_clean = !self.warp.garbage.is_present();
                // No short way brings in an unwritten value.
                #[expect(clippy::while_immutable_condition)]
                while is_clean {
                    let step = &steps[pc as usize];
                    let mask = choose(step, active);
                    macro_rules! access {
                        ($method:ident) => {{
                            let core = &mut *self;
                            core.pc = step.access.pc;
                            let Some(()) = simd.apart(
                                #[inline(always)]
                                move || core.$method(simd, &step.access, mask),
                            ) else {
                                break;
                            };
                            step.access.pc + 1
                        }};
                    }
                    pc = match (step.kind, &step.vector) {
                        (Kind::Vector, Some(vector)) => {
                            // SAFETY: as above.
                            unsafe { vector[S](registers, &step.slots, mask) };
                            pc + 1
                        }
                        _ if mask == 0 => pc + 1,
                        (Kind::Scalar, _) => {
                            let registers = &mut self.warp.registers;
                            simd.apart(
                                #[inline(always)]
                                move || scalar(simd, &code.instructions[pc as usize], registers, mask),
                            );
                            pc + 1
                        }
                        (Kind::LoadGlobal, _) => access!(load_global_words),
                        (Kind::LoadShared, _) => access!(load_shared_words),
                        (Kind::StoreGlobal, _) => access!(store_global_words),
                        (Kind::StoreShared, _) => access!(store_shared_words),
                        (Kind::AddShared, _) => access!(add_shared_words),
                        (Kind::Shuffle, _) if self.shuffle_words(simd, step, mask) => pc + 1,
                        (Kind::ActiveLanes, _) => {
                            simd.blend(self.warp.registers.at_mut(step.slots[0]), &[mask; _], mask);
                            pc + 1
                        }
                        (Kind::Branch(target), _) if mask == active && (target > pc || self.goes_round(end)) => {
                            self.launch.executed += u64::from(pc + 1 - from);
                            from = target;
                            target
                        }
                        (Kind::Barrier, _) if mask == self.warp.live && self.wait_for_all(pc) => {
                            self.launch.executed += u64::from(pc + 1 - from);
                            return Pause::Blocked;
                        }
                        (Kind::Exit, _) if mask == self.warp.live => {
                            self.launch.executed += u64::from(pc + 1 - from);
                            self.warp.live = 0;
                            return Pause::Blocked;
                        }
                        _ => break,
                    };
                    if pc >= meeting {
                        break 'general;
                    }
                }
                let step = &steps[pc as usize];
                let mask = choose(step, active);
                self.pc = pc;
                if let Some(vector) =
                    step.vector.filter(|_| is_clean || self.warp.garbage.passes_by(step, active, mask))
                {
                    // SAFETY: as above.
                    unsafe { vector[S](registers, &step.slots, mask) };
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

    /// Whether lanes that branch backwards plainly go on running.
    #[inline(always)]
    fn goes_round(&self, end: u64) -> bool {
        self.warp.polling.is_idle() && self.launch.executed < end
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
    pub(super) fn execute<const S: usize>(&mut self, simd: Simd<S>, instruction: &Instruction, mask: u32) -> Next {
        match &instruction.op {
            Op::Store(access) | Op::Atomic(access, _)
                if self.launch.deferred.is_some() && self.defer_write(instruction, access, mask) => {}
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
            Op::Clock | Op::Yield | Op::Service(_) if self.launch.deferred.is_some() => self.wait_for_turn(mask),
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
