//! One block: starting it, and giving its warps their turns.

use std::hash::Hasher;

use super::execute::{Pause, TURN, run_prologue};
use super::registers::Registers;
use super::state::{BlockState, Core, LaunchState, coordinates};
use super::warp::{State, Warp};
use super::{Code, Config, Host, Kind, barrier};
use crate::ir::{Fault, Op, PORTABLE, Special};

/// The instructions of one turn of a block, roughly.
const BLOCK_TURN: u64 = 16 * TURN;
/// The rounds of spinning with no change to memory after which a block is taken to wait for another.
const IDLE_ROUNDS: u32 = 3;

/// Why a block's turn ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Turn {
    Finished,
    /// It seems to wait for something outside it.
    Stalled,
    Busy,
}

pub(super) struct Block {
    pub state: BlockState,
    pub warps: Vec<Warp>,
}

impl Block {
    /// `registers` has the values that are the same for the whole launch.
    pub(super) fn new(code: &Code, config: &Config, registers: &Registers) -> Self {
        let warp = |index| {
            let mut warp =
                Warp { index, first_thread: index * config.lanes, registers: registers.clone(), ..Warp::default() };
            for &(slot, special) in &code.specials {
                let value = |lane: usize| match special {
                    Special::Thread(axis) => coordinates(warp.thread(lane).into(), config.block)[axis as usize % 3],
                    Special::Lane => lane as u32,
                    _ => index,
                };
                if matches!(special, Special::Thread(_) | Special::Lane | Special::Warp) {
                    let row = std::array::from_fn(|lane| value(lane).into());
                    warp.registers.set_row(PORTABLE, slot, &row, u32::MAX);
                }
            }
            run_prologue(code, config, &mut warp.registers);
            warp
        };
        Self { state: BlockState::default(), warps: (0..config.threads().div_ceil(config.lanes)).map(warp).collect() }
    }

    /// Makes it the grid's block number `index`.
    pub(super) fn start(&mut self, index: u64, code: &Code, config: &Config, launch: &mut LaunchState) {
        self.state.index = index;
        self.state.shared.start(code, config.shared);
        self.state.order.start(index, &mut launch.timeline);
        self.state.barriers.clear();
        let (place, threads) = (coordinates(index, config.grid), config.threads());
        for &(slot, special) in &code.specials {
            let value = match special {
                Special::Block(axis) => place[axis as usize % 3].into(),
                Special::Multiprocessor => index % u64::from(config.multiprocessors.max(1)),
                _ => continue,
            };
            self.warps.iter_mut().for_each(|warp| warp.registers.broadcast(slot, value));
        }
        for warp in &mut self.warps {
            warp.start(code.prologue.end, u32::MAX >> (32 - config.lanes.min(threads - warp.first_thread)));
        }
    }

    pub(super) fn turn(&mut self, code: &Code, config: &Config, launch: &mut LaunchState, host: &mut dyn Host) -> Turn {
        self.state.order.enter(&mut launch.timeline);
        self.warps.iter_mut().for_each(|warp| warp.polling.seen = false);
        let (end, mut idle, mut changes) = (launch.executed + BLOCK_TURN, 0, launch.changes);
        let mut live = self.warps.iter().filter(|warp| warp.live != 0).count() as u32;
        loop {
            let (mut can_run, mut spins) = (false, false);
            for index in 0..self.warps.len() {
                let warp = &mut self.warps[index];
                if warp.live == 0 {
                    continue;
                }
                let mut core = Core { code, config, host, launch, block: &mut self.state, warp, pc: 0 };
                let pause = core.turn();
                spins |= pause == Pause::Spinning;
                can_run |= pause != Pause::Blocked || core.arrive();
                live -= u32::from(core.warp.live == 0);
                can_run |= self.state.barriers.may_complete(live * config.lanes)
                    && barrier::complete(code, config.lanes, launch, &mut self.state, &mut self.warps);
            }
            if live == 0 {
                return Turn::Finished;
            } else if !can_run {
                self.deadlock(code, config, launch, host);
                return Turn::Finished;
            }
            idle = if std::mem::replace(&mut changes, launch.changes) == changes { idle + u32::from(spins) } else { 0 };
            if idle == IDLE_ROUNDS || (launch.executed >= end && self.warps.iter().any(|warp| warp.polling.seen)) {
                return Turn::Stalled;
            } else if launch.executed >= end {
                return Turn::Busy;
            }
        }
    }

    /// Reports that every live thread waits for another.
    #[cold]
    fn deadlock(&mut self, code: &Code, config: &Config, launch: &mut LaunchState, host: &mut dyn Host) {
        self.report_endless(code, config, launch, host, "waits for threads that never come");
    }

    /// Reports why the block never ends, and where its threads are.
    #[cold]
    pub(super) fn report_endless(
        &mut self,
        code: &Code,
        config: &Config,
        launch: &mut LaunchState,
        host: &mut dyn Host,
        what: &str,
    ) {
        let mut places: Vec<(u32, State, usize, usize, u32)> = Vec::new();
        for (index, warp) in self.warps.iter().enumerate() {
            for group in &warp.groups {
                match places.iter_mut().find(|place| place.0 == group.pc) {
                    Some(place) => place.4 += group.lanes.count_ones(),
                    None => places.push((
                        group.pc,
                        group.state,
                        index,
                        group.lanes.trailing_zeros() as usize,
                        group.lanes.count_ones(),
                    )),
                }
            }
        }
        // Threads that can run are the cause: the others wait for them.
        places.sort_by_key(|&(pc, state, ..)| (state != State::Ready && state != State::Parked, pc));
        let Some(&(pc, state, index, lane, _)) = places.first() else { return };
        let kind = if matches!(state, State::Ready | State::Parked) { Kind::Endless } else { Kind::Divergence };
        let mut core = Core { code, config, host, launch, block: &mut self.state, warp: &mut self.warps[index], pc };
        let bug = super::report::Bug(kind, super::report::Subject::Code, None);
        core.report(bug, lane, |core| {
            let note = |&(pc, .., count): &(u32, State, usize, usize, u32)| {
                let there = match code.instructions[pc as usize].op {
                    Op::Barrier { .. } => "at the barrier",
                    Op::Collective(..) => "at the warp-wide instruction",
                    _ => "running",
                };
                format!(
                    "note: {count} of the block's threads {} {there} at {}",
                    if count == 1 { "is" } else { "are" },
                    core.name_instruction(pc)
                )
            };
            super::Place { name: what.into(), notes: places.iter().take(8).map(note).collect() }
        });
        launch.fault.get_or_insert(Fault::Deadlock);
    }

    pub(super) fn digest(&self, hasher: &mut impl Hasher) {
        hasher.write_u64(self.state.index);
        self.warps.iter().for_each(|warp| warp.digest(hasher));
    }
}
