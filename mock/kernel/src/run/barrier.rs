//! A block's barriers. A warp arrives once all its live lanes have.

use super::compile::Instruction;
use super::race::Clock;
use super::report::{Bug, Subject};
use super::state::{BlockState, Core, LaunchState};
use super::warp::{Next, State, Warp};
use super::{Code, Kind, Place};
use crate::ir::{Fault, Op, PORTABLE, WARP_GROUP_BARRIER, lanes};

const COUNT: usize = 16;

#[derive(Default)]
struct Barrier {
    /// The threads that it waits for, or 0 for all that are live.
    expected: u32,
    /// The threads that have arrived, in whole warps.
    arrived: u32,
    /// The warps that wait.
    waiting: u32,
    /// The threads whose flag was set.
    tally: u32,
    /// The first thread to come to an aligned instruction, and that instruction.
    first: Option<(u32, u32)>,
    /// What the warps released, unless it waits for all.
    clock: Clock,
}

#[derive(Default)]
pub(super) struct Barriers {
    /// Those that have a number, and then those of the warp groups.
    all: [Barrier; COUNT + 8],
    /// Those at which any thread is.
    in_use: u32,
}

impl Barriers {
    /// Whether any has all that it waits for, when the warps that have not ended have so many lanes.
    #[inline]
    pub(super) fn may_complete(&self, live_threads: u32) -> bool {
        let is_full =
            |it: &Barrier| it.arrived > 0 && it.arrived >= if it.expected == 0 { live_threads } else { it.expected };
        lanes(self.in_use).any(|id| is_full(&self.all[id]))
    }

    pub(super) fn clear(&mut self) {
        lanes(std::mem::take(&mut self.in_use)).for_each(|id| self.all[id] = Barrier::default());
    }

    pub(super) fn forget(&mut self) {
        self.all.iter_mut().for_each(|barrier| barrier.clock = Clock::default());
    }
}

impl Core<'_> {
    /// How many of the lanes set a barrier's flag.
    #[inline(always)]
    fn tally(&self, instruction: &Instruction, mask: u32) -> u32 {
        instruction.sources.get(2).map_or(0, |flags| (self.warp.registers.at::<u32>(flags.offset) & mask).count_ones())
    }

    /// Lets the whole warp wait at the barrier of all threads, unless others wait at another instruction.
    #[inline(always)]
    pub(super) fn wait_for_all(&mut self, pc: u32) -> bool {
        let tally = self.tally(&self.code.instructions[pc as usize], self.warp.live);
        let Barriers { all: [barrier, ..], in_use } = &mut self.block.barriers;
        let thread = self.warp.thread(self.warp.live.trailing_zeros() as usize);
        if barrier.first.get_or_insert((thread, pc)).1 != pc {
            return false;
        }
        (*in_use, barrier.expected) = (*in_use | 1, 0);
        barrier.arrived += self.config.lanes;
        barrier.tally += tally;
        barrier.waiting |= 1 << self.warp.index;
        self.warp.put(pc, self.warp.live, State::Arrived(0));
        true
    }

    #[inline(never)]
    pub(super) fn barrier(&mut self, instruction: &Instruction, mask: u32) -> Next {
        let (lane, registers) = (mask.trailing_zeros() as usize, &self.warp.registers);
        let [id, expected] = [0, 1].map(|index| registers.get(instruction.sources[index], lane) as u32);
        let tally = self.tally(instruction, mask);
        if (id as usize >= COUNT && id != WARP_GROUP_BARRIER) || (expected != 0 && expected % self.config.lanes != 0) {
            let what = format!("waits at barrier {id} for {expected} threads, but there are {COUNT}, for whole warps");
            self.report_here(Kind::Undefined, lane, what);
            self.fault(Fault::IllegalInstruction, mask);
            return Next::Placed;
        }
        let id = if id == WARP_GROUP_BARRIER { COUNT as u32 + self.warp.index / 4 } else { id };
        self.block.barriers.in_use |= 1 << id;
        let barrier = &mut self.block.barriers.all[id as usize];
        barrier.expected = expected;
        barrier.tally += tally;
        if let (Op::Barrier { aligned: true, .. }, 0) = (&instruction.op, expected) {
            let (thread, pc) = *barrier.first.get_or_insert((self.warp.thread(lane), self.pc));
            if pc != self.pc {
                self.report(Bug(Kind::Divergence, Subject::Code, Some(pc.min(self.pc))), lane, |core| {
                    let other = core.name_thread(core.block.index, thread);
                    let note = format!("the other: {other}, at {}", core.name_instruction(pc));
                    Place {
                        name: "is at one barrier while another thread is at a different one".into(),
                        notes: vec![note],
                    }
                });
            }
        }
        self.warp.put(self.pc, mask, State::Arriving(id as u8));
        Next::Placed
    }

    /// Lets the warp arrive, if all its lanes are at one barrier. Says whether it can then go on.
    #[inline(always)]
    pub(super) fn arrive(&mut self) -> bool {
        let Some(&super::warp::Group { pc, state: state @ State::Arriving(id), .. }) = self.warp.groups.first() else {
            return false;
        };
        if self.warp.lanes_in(state) != self.warp.live {
            return false;
        }
        let waits = matches!(self.code.instructions[pc as usize].op, Op::Barrier { waits: true, .. });
        let released = (self.block.barriers.all[id as usize].expected != 0 || !waits).then(|| self.release());
        let barrier = &mut self.block.barriers.all[id as usize];
        barrier.arrived += self.config.lanes;
        if let Some(clock) = &released {
            barrier.clock.join(clock);
        }
        if waits {
            barrier.waiting |= 1 << self.warp.index;
            self.warp.groups.iter_mut().for_each(|group| group.state = State::Arrived(id));
        } else {
            self.warp.resume(state, u32::MAX, 1);
        }
        !waits
    }
}

/// Lets go the warps of each barrier that is complete, and says whether there was one.
pub(super) fn complete(
    code: &Code,
    width: u32,
    launch: &mut LaunchState,
    block: &mut BlockState,
    warps: &mut [Warp],
) -> bool {
    let mut any = false;
    for id in lanes(block.barriers.in_use) {
        let live = warps.iter().filter(|warp| warp.live != 0).fold(0u32, |live, warp| live | 1 << warp.index);
        let Barrier { expected, arrived, waiting, .. } = block.barriers.all[id];
        if arrived == 0 || arrived < if expected == 0 { width * live.count_ones() } else { expected } {
            continue;
        }
        any = true;
        let Barrier { tally, clock, .. } = std::mem::take(&mut block.barriers.all[id]);
        if warps.iter().all(|warp| warp.lanes_in(State::Arriving(id as u8)) == 0) {
            block.barriers.in_use &= !(1 << id);
        }
        if waiting == live {
            block.order.synchronize(&mut launch.timeline, warps);
            block.shared.synchronize(warps.iter().any(|warp| warp.copies.are_in_flight()));
        }
        for index in lanes(waiting) {
            let warp = &mut warps[index];
            warp.order.acquire(&clock);
            for group in warp.groups.iter().filter(|_| code.has_tallies) {
                for &slot in &code.instructions[group.pc as usize].results {
                    match group.lanes == warp.live {
                        true => warp.registers.broadcast(slot, tally.into()),
                        false => warp.registers.set_row(PORTABLE, slot, &[tally.into(); _], group.lanes),
                    }
                    warp.garbage.remove(slot, group.lanes);
                }
            }
            if expected == 0 && waiting != live {
                warp.order.acquire(&block.order.everything(&mut launch.timeline));
            }
            warp.resume(State::Arrived(id as u8), u32::MAX, 1);
        }
    }
    any
}
