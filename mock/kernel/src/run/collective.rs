//! Instructions that the lanes of a mask run together, such as shuffles and votes.
//!
//! Those lanes may come one group at a time, and even be at different instructions of one kind.

use smallvec::SmallVec;

use super::Kind;
use super::compile::{Instruction, Step};
use super::state::Core;
use super::warp::Next;
use super::warp::State;
use crate::ir::{LANES, Op, PORTABLE, Row, Simd, Words, lanes};

impl Core<'_> {
    /// Runs a shuffle of words in which all 32 lanes take part, and says whether it is one.
    #[inline(always)]
    pub(super) fn shuffle_words<const S: usize>(&mut self, simd: Simd<S>, step: &Step, mask: u32) -> bool {
        let ([result, members, values, chosen, _], registers) = (step.slots, &mut self.warp.registers);
        let (members, chosen): (&Words, &Words) = (registers.at(members), registers.at(chosen));
        if !mask
            | simd.lanes_where(
                #[inline(always)]
                |lane| !members[lane] | (chosen[lane] / LANES as u32) != 0,
            )
            != 0
        {
            return false;
        }
        *registers.at_mut(result) = simd.look_up(registers.at(values), chosen);
        self.order_all_lanes();
        true
    }

    #[inline(always)]
    pub(super) fn collective<const S: usize>(&mut self, simd: Simd<S>, instruction: &Instruction, mask: u32) -> Next {
        let members = self.warp.registers.row(simd, instruction.sources[0]);
        if mask == self.warp.live
            && simd.lanes_where_wide(
                #[inline(always)]
                |lane| members[lane] & u64::from(mask) != mask.into(),
            ) & mask
                == 0
        {
            self.order_all_lanes();
            if let Op::Collective(_, Some(routine)) = &instruction.op {
                self.compute(simd, routine, &[(self.pc, mask)]);
            }
            return Next::Continue;
        }
        self.collective_of_some(&members, mask)
    }

    #[inline(never)]
    fn collective_of_some(&mut self, members: &Row, mask: u32) -> Next {
        let (mut needed, mut left_out) = (0, 0);
        for lane in lanes(mask) {
            needed |= members[lane] as u32;
            left_out |= !members[lane] as u32 & 1 << lane;
        }
        for lane in lanes(left_out) {
            let what = format!("gives the mask {:#010x}, which leaves out its own lane {lane}", members[lane] as u32);
            self.report_here(Kind::Divergence, lane, what);
        }
        if needed & self.warp.live & !mask == 0 {
            self.meet(&[(self.pc, mask)]);
            return Next::Continue;
        }
        self.warp.put(self.pc, mask, State::Collecting);
        self.complete_collectives();
        Next::Placed
    }

    /// Runs the collectives whose lanes have all come.
    pub(super) fn complete_collectives(&mut self) {
        let waiting = self.warp.lanes_in(State::Collecting);
        let mut wants = [None; LANES];
        for group in self.warp.groups.iter().filter(|group| group.state == State::Collecting) {
            let Instruction { op: Op::Collective(name, _), sources, .. } = &self.code.instructions[group.pc as usize]
            else {
                continue;
            };
            for lane in lanes(group.lanes) {
                wants[lane] = Some((*name, sources.len(), self.warp.registers.get(sources[0], lane) as u32));
            }
        }
        for lane in lanes(waiting) {
            let Some(want @ (name, count, members)) = wants[lane] else { continue };
            let agrees = |other: usize| wants[other].is_some_and(|it| (it.0, it.1) == (name, count));
            if !lanes(members & self.warp.live).all(agrees) {
                continue;
            }
            let met = lanes(waiting).filter(|&other| wants[other] == Some(want)).fold(0, |met, other| met | 1 << other);
            let met = met | members & self.warp.live;
            // A lane with another mask may still be waiting for lanes of its own.
            if lanes(met).any(|other| wants[other].is_some_and(|it| it.2 & self.warp.live & !met != 0)) {
                continue;
            }
            let groups =
                self.warp.groups.iter().filter(|group| group.state == State::Collecting && group.lanes & met != 0);
            let groups: SmallVec<[_; 4]> = groups.map(|group| (group.pc, group.lanes & met)).collect();
            self.pc = groups[0].0;
            self.meet(&groups);
            self.warp.resume(State::Collecting, met, 1);
            lanes(met).for_each(|other| wants[other] = None);
        }
    }

    /// Only a warp's barrier promises to order memory, but on hardware every collective does, and programs count on it.
    fn meet(&mut self, groups: &[(u32, u32)]) {
        let code = self.code;
        let mut members = [0; LANES];
        for &(pc, mask) in groups {
            let row = self.warp.registers.row(PORTABLE, code.instructions[pc as usize].sources[0]);
            lanes(mask).for_each(|lane| members[lane] = row[lane] as u32 & self.warp.live);
        }
        self.order_lanes(&members);
        if let Op::Collective(_, Some(routine)) = &code.instructions[groups[0].0 as usize].op {
            self.compute(PORTABLE, routine, groups);
        }
    }
}
