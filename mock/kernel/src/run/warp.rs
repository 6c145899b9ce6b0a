//! One warp, and which of its lanes are where.
//!
//! Lanes that branch apart become groups. The group that is furthest behind runs, so groups meet again where
//! their paths do. A group that spins is parked until the others have had a turn.

use std::hash::{Hash, Hasher};

use super::calls::Stack;
use super::memory::Copies;
use super::race::WarpOrder;
use super::registers::Registers;
use super::unwritten::Garbage;

/// What the lanes that ran an instruction do next.
pub(super) enum Next {
    /// They go on.
    Continue,
    /// They have been put in the warp's groups, or have ended.
    Placed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8, align(4))]
pub(super) enum State {
    Ready,
    Parked,
    /// At a collective, for the rest of its mask.
    Collecting,
    /// At this barrier, for the rest of the warp.
    Arriving(u8),
    /// At this barrier, for other warps.
    Arrived(u8),
}

/// Lanes that are at one instruction.
#[derive(Clone, Copy, Debug, Hash)]
pub(super) struct Group {
    pub pc: u32,
    pub lanes: u32,
    pub state: State,
}

/// Tells a loop that waits from one that works.
#[derive(Default)]
pub(super) struct Polling {
    /// A digest of the strong reads since the last branch backwards, or 0 if there was none.
    digest: u64,
    /// The digest of the round before, and the launch's count of changes then.
    previous: (u64, u64),
    /// Whether it has made a strong read in this turn.
    pub seen: bool,
}

impl Polling {
    #[inline]
    pub(super) fn note(&mut self, pc: u32, address: u64) {
        self.digest = (self.digest.rotate_left(7) ^ address ^ u64::from(pc) << 40) | 1 << 63;
        self.seen = true;
    }

    /// Whether this round of a loop has made no strong read.
    #[inline(always)]
    pub(super) fn is_idle(&self) -> bool {
        self.digest == 0
    }

    /// Ends a round of a loop, and says whether it read what the last one did while nothing changed.
    #[inline(always)]
    pub(super) fn is_spinning(&mut self, changes: u64) -> bool {
        if self.is_idle() {
            return false;
        }
        let round = (std::mem::take(&mut self.digest), changes);
        std::mem::replace(&mut self.previous, round) == round
    }
}

#[derive(Default)]
pub(super) struct Warp {
    pub index: u32,
    /// The index in the block of the thread in lane 0.
    pub first_thread: u32,
    pub registers: Registers,
    pub garbage: Garbage,
    /// The lanes that have a thread which has not ended.
    pub live: u32,
    /// The lanes that the current instruction has ended.
    pub faulted: u32,
    /// All live lanes but those that are running.
    pub groups: Vec<Group>,
    pub order: WarpOrder,
    /// One for each lane, once any is needed.
    pub stacks: Vec<Stack>,
    pub copies: Copies,
    pub polling: Polling,
    /// Its turns so far.
    pub turns: u32,
}

impl Warp {
    /// Makes it ready to run from `pc`, for another block.
    #[inline]
    pub(super) fn start(&mut self, pc: u32, live: u32) {
        (self.live, self.turns, self.polling) = (live, 0, Polling::default());
        self.groups.clear();
        self.groups.push(Group { pc, lanes: live, state: State::Ready });
        self.garbage.clear();
        self.order.clear();
        self.stacks.iter_mut().for_each(Stack::clear);
        self.copies.clear();
    }

    pub(super) fn thread(&self, lane: usize) -> u32 {
        self.first_thread + lane as u32
    }

    #[inline(always)]
    pub(super) fn put(&mut self, pc: u32, lanes: u32, state: State) {
        if let Some(group) = self.groups.iter_mut().find(|group| group.pc == pc && group.state == state) {
            group.lanes |= lanes;
        } else if lanes != 0 {
            self.groups.push(Group { pc, lanes, state });
        }
    }

    /// Takes out the group to run. Gives its instruction, its lanes, and the instruction at which it would meet the next.
    #[inline(always)]
    pub(super) fn pick(&mut self) -> Option<(u32, u32, u32)> {
        match self.groups[..] {
            [Group { pc, lanes, state: State::Ready }] => {
                self.groups.clear();
                Some((pc, lanes, u32::MAX))
            }
            [] | [_] => None,
            _ => self.pick_among_several().map(|(group, meeting)| (group.pc, group.lanes, meeting)),
        }
    }

    fn pick_among_several(&mut self) -> Option<(Group, u32)> {
        let ready = self.groups.iter().enumerate().filter(|(_, group)| group.state == State::Ready);
        let (at, _) = ready.min_by_key(|(_, group)| group.pc)?;
        let group = self.groups.swap_remove(at);
        let next = self.groups.iter().filter(|group| group.state == State::Ready).map(|group| group.pc).min();
        Some((group, next.unwrap_or(u32::MAX)))
    }

    /// The lanes that are in `state`.
    #[inline]
    pub(super) fn lanes_in(&self, state: State) -> u32 {
        self.groups.iter().filter(|group| group.state == state).fold(0, |lanes, group| lanes | group.lanes)
    }

    /// Makes those of `lanes` that are in `state` ready, `skip` instructions on.
    #[inline]
    pub(super) fn resume(&mut self, state: State, lanes: u32, skip: u32) {
        if let [only] = &mut self.groups[..]
            && only.state == state
            && only.lanes & !lanes == 0
        {
            (only.pc, only.state) = (only.pc + skip, State::Ready);
            return;
        }
        while let Some(at) = self.groups.iter().position(|group| group.state == state && group.lanes & lanes != 0) {
            let group = self.groups.swap_remove(at);
            self.put(group.pc, group.lanes & !lanes, state);
            self.put(group.pc + skip, group.lanes & lanes, State::Ready);
        }
    }

    /// Adds all that decides what it does next, but for memory that others can see.
    pub(super) fn digest(&self, hasher: &mut impl Hasher) {
        (self.registers.bytes(), &self.groups, &self.stacks).hash(hasher);
    }
}
