//! Which earlier accesses a thread comes after, and the instructions that change that.

use rustc_hash::FxHashMap;

use super::{Cell, Clock, Use};
use crate::ir::{LANES, Scope, Space, address, lanes};
use crate::run::state::Core;
use crate::run::warp::Warp;

/// What strong writes have released to each address.
type Released = FxHashMap<u64, Clock>;

/// The launch's time.
#[derive(Default)]
pub(in crate::run) struct Timeline {
    now: u32,
    /// From which time on each block ran.
    turns: Vec<(u32, u64)>,
    depth: u32,
    /// In global memory, to all threads.
    released: Released,
    /// Likewise, the reads that were complete before a strong store with no fence.
    settled: Released,
}

impl Timeline {
    pub(in crate::run) fn size_for(&mut self, blocks: u64) {
        self.depth = Clock::depth(blocks);
    }

    #[inline(always)]
    pub(in crate::run) fn now(&self) -> u32 {
        self.now
    }

    /// A time that all accesses so far are before.
    #[inline]
    fn tick(&mut self) -> u32 {
        self.now += 1;
        self.now
    }

    /// Whether one more turn of a block might need more time than a cell holds.
    pub(in crate::run) fn is_running_out(&self) -> bool {
        self.now > Cell::MAX_TIME - (1 << 27)
    }

    /// Whether half of all time has passed.
    pub(in crate::run) fn is_late(&self) -> bool {
        self.now > Cell::MAX_TIME / 2
    }

    /// One for the same grid, in which nothing has happened.
    pub(in crate::run) fn anew(&self) -> Self {
        Self { depth: self.depth, ..Self::default() }
    }

    /// The block that was running at `time`.
    pub(in crate::run) fn block_at(&self, time: u32) -> u64 {
        self.turns[self.turns.partition_point(|&(from, _)| from <= time).saturating_sub(1)].1
    }
}

#[derive(Default)]
pub(in crate::run) struct BlockOrder {
    index: u64,
    started: u32,
    /// Since when no other block has run.
    resumed: u32,
    /// The time of the latest barrier of all its threads.
    barrier: u32,
    /// In any memory, to the block's own threads.
    released: Released,
    /// Its threads' latest strong read of each word, for the words that they have read lately.
    observed: FxHashMap<u64, Cell>,
}

/// The most words of which a block remembers its strong reads.
const MAX_OBSERVED: usize = 1 << 12;

impl BlockOrder {
    pub(in crate::run) fn start(&mut self, index: u64, timeline: &mut Timeline) {
        let now = timeline.tick();
        timeline.turns.push((now, index));
        (self.index, self.started, self.resumed, self.barrier) = (index, now, now, now);
        if !self.released.is_empty() {
            self.released = Released::default();
        }
        self.observed.clear();
    }

    /// Notes that it runs from now on.
    pub(in crate::run) fn enter(&mut self, timeline: &mut Timeline) {
        if timeline.turns.last().is_none_or(|&(_, block)| block != self.index) {
            self.resumed = timeline.tick();
            timeline.turns.push((self.resumed, self.index));
        }
    }

    /// Orders all that any of its threads has done or knows before all that they do from now on.
    pub(in crate::run) fn synchronize(&mut self, timeline: &mut Timeline, warps: &mut [Warp]) {
        self.barrier = timeline.tick();
        let (mut known, mut settled) = (Clock::default(), Clock::default());
        for Warp { order, .. } in warps.iter() {
            known.join(&order.known);
            settled.join(&order.settled);
        }
        if !known.is_empty() || !settled.is_empty() {
            warps.iter_mut().for_each(|warp| (warp.order.known, warp.order.settled) = (known.clone(), settled.clone()));
        }
    }

    /// A clock of all that its threads have done.
    pub(in crate::run) fn everything(&self, timeline: &mut Timeline) -> Clock {
        Clock::of(timeline.depth, self.index, [timeline.tick(); LANES])
    }
}

#[derive(Default)]
pub(in crate::run) struct WarpOrder {
    /// The time at which all its lanes last met.
    met: u32,
    /// For each lane and each other lane, the time until which it comes after that one. It is empty until only some meet.
    lanes: Vec<[u32; LANES]>,
    known: Clock,
    /// It comes after the plain reads before this too.
    settled: Clock,
    /// What it knew at its latest fence of any scope, and at its latest of the whole device.
    fenced: [Clock; 2],
}

impl WarpOrder {
    /// Whether its strong writes release anything.
    #[inline]
    pub(in crate::run) fn has_fenced(&self) -> bool {
        !self.fenced[0].is_empty()
    }

    #[inline]
    pub(in crate::run) fn clear(&mut self) {
        self.met = 0;
        self.lanes.clear();
        if !self.known.is_empty() || !self.settled.is_empty() || !self.fenced[0].is_empty() {
            (self.known, self.settled, self.fenced) = Default::default();
        }
    }

    #[inline]
    pub(in crate::run) fn acquire(&mut self, clock: &Clock) {
        self.known.join(clock);
    }
}

/// A warp's view of earlier accesses to one region.
#[derive(Clone, Copy)]
pub(in crate::run) struct Observer<'a> {
    pub timeline: &'a Timeline,
    pub block: &'a BlockOrder,
    pub warp: &'a WarpOrder,
    /// Whether the region is the block's own. Cells from before it started are then those of another block's memory.
    pub is_shared: bool,
}

impl Observer<'_> {
    #[inline(always)]
    pub(super) fn is_own_block(&self, cell: Cell) -> bool {
        let time = cell.time();
        self.is_shared
            || time >= self.block.resumed
            || (time >= self.block.started && self.timeline.block_at(time) == self.block.index)
    }

    /// Whether the access `cell` comes before the new one `me`. With `exactly`, lanes are told apart; without it, the
    /// answer must hold for any two lanes that are as far apart as theirs.
    #[inline(always)]
    pub(super) fn is_before(&self, cell: Cell, me: Cell, exactly: bool) -> bool {
        let time = cell.time();
        if cell.how() == Use::InFlight {
            return self.is_shared && time < self.block.started;
        } else if self.is_own_block(cell) {
            let in_warp = || {
                let by_pair = || exactly && self.warp.lanes.get(me.lane()).is_some_and(|row| time < row[cell.lane()]);
                cell.lane() == me.lane() || cell.is_by_several() || time < self.warp.met || by_pair()
            };
            if time < self.block.barrier || (cell.warp() == me.warp() && in_warp()) {
                return true;
            }
        }
        let is_in = |clock: &Clock| !clock.is_empty() && self.is_in(clock, cell);
        is_in(&self.warp.known) || (cell.how() == Use::Read && is_in(&self.warp.settled))
    }

    /// Whether `cell` is a strong write to `address` that a strong read before `me` has seen. That orders the two with no fence.
    #[cold]
    pub(super) fn has_seen(&self, cell: Cell, address: u64, me: Cell) -> bool {
        let is_between = |&read: &Cell| cell.time() <= read.time() && self.is_before(read, me, true);
        cell.how().is_strong()
            && cell.how().writes()
            && self.block.observed.get(&(address & !3)).is_some_and(is_between)
    }

    #[inline(never)]
    fn is_in(&self, clock: &Clock, cell: Cell) -> bool {
        cell.time() < clock.get(self.timeline.depth, self.timeline.block_at(cell.time()), cell.warp())
    }
}

/// Counted from a block's start: the time, that of its latest barrier, and when a warp's lanes last met.
pub(in crate::run) type Moment = [u32; 3];

impl BlockOrder {
    /// The time since it started.
    pub(in crate::run) fn age(&self, timeline: &Timeline) -> u32 {
        timeline.now - self.started
    }

    pub(in crate::run) fn set_age(&self, timeline: &mut Timeline, age: u32) {
        timeline.now = self.started + age;
    }
}

impl Core<'_> {
    /// The warp's moment, if that is all that orders its accesses.
    #[inline(always)]
    pub(in crate::run) fn moment(&self) -> Option<Moment> {
        let (block, warp) = (&self.block.order, &self.warp.order);
        let moment =
            [block.age(&self.launch.timeline), block.barrier - block.started, warp.met.saturating_sub(block.started)];
        (warp.lanes.is_empty() && warp.known.is_empty() && !warp.has_fenced()).then_some(moment)
    }

    #[inline(always)]
    pub(in crate::run) fn set_moment(&mut self, [age, barrier, met]: Moment) {
        let block = &mut self.block.order;
        block.set_age(&mut self.launch.timeline, age);
        (block.barrier, self.warp.order.met) =
            (block.started + barrier, if met == 0 { 0 } else { block.started + met });
    }

    #[inline]
    pub(in crate::run) fn order_all_lanes(&mut self) {
        self.warp.order.met = self.launch.timeline.tick();
    }

    /// Orders each lane after those in its mask. A lane that takes no part has an empty one.
    pub(in crate::run) fn order_lanes(&mut self, members: &[u32; LANES]) {
        let (now, live, order) = (self.launch.timeline.tick(), self.warp.live, &mut self.warp.order);
        if lanes(live).all(|lane| members[lane] == live) {
            order.met = now;
            return;
        }
        order.lanes.resize(LANES, [0; LANES]);
        let mut left = lanes(live).filter(|&lane| members[lane] != 0).fold(0u32, |left, lane| left | 1 << lane);
        while let Some(first) = lanes(left).next() {
            let together = members[first] | 1 << first;
            let mut known = [0; LANES];
            for lane in lanes(together) {
                known.iter_mut().zip(&order.lanes[lane]).for_each(|(time, &theirs)| *time = theirs.max(*time));
                known[lane] = now;
            }
            lanes(together).for_each(|lane| order.lanes[lane] = known);
            left &= !together;
        }
    }

    /// A clock of all that the warp has done or comes after.
    pub(in crate::run) fn release(&mut self) -> Clock {
        let (timeline, mut times) = (&mut self.launch.timeline, [self.block.order.barrier; LANES]);
        times[self.warp.index as usize] = timeline.tick();
        let mut clock = Clock::of(timeline.depth, self.block.index, times);
        clock.join(&self.warp.order.known);
        clock
    }

    pub(in crate::run) fn fence(&mut self, scope: Scope) {
        let clock = self.release();
        if scope == Scope::Device {
            self.warp.order.fenced[1] = clock.clone();
        }
        self.warp.order.fenced[0] = clock;
    }

    /// Lanes that load a word all see the same writes. Of those that update it, only the last sees them all.
    fn note_observed(&mut self, addresses: &[u64; LANES], mask: u32, updates: bool) {
        let cell = Cell::new(self.launch.timeline.now(), 0, self.warp.index, Use::StrongRead);
        let (cell, observed) = (if updates { cell } else { cell.by_several() }, &mut self.block.order.observed);
        if observed.len() > MAX_OBSERVED {
            observed.clear();
        }
        observed.extend(lanes(mask).map(|lane| (addresses[lane] & !3, cell.plus(lane))));
    }

    /// A read is complete once its block has passed a barrier, so no write can change what it got. Hardware therefore
    /// needs no fence between that barrier and a flag that lets others overwrite the bytes, and Thrust has none.
    fn exchange_reads(&mut self, addresses: &[u64; LANES], mask: u32, reads: bool) {
        let (timeline, block, settled) = (&mut self.launch.timeline, &self.block.order, &mut self.warp.order.settled);
        let flags = lanes(mask).map(|lane| addresses[lane] & !3).filter(|&it| address::space_of(it) == Space::Global);
        let mut flags = flags.peekable();
        if reads {
            flags.filter_map(|flag| timeline.settled.get(&flag)).for_each(|clock| settled.join(clock));
        } else if flags.peek().is_some() {
            settled.join(&Clock::of(timeline.depth, block.index, [block.barrier; LANES]));
            flags.for_each(|flag| timeline.settled.entry(flag).or_default().join(settled));
        }
    }

    /// Passes knowledge through the generic addresses of a strong access, from the lanes of `mask`.
    ///
    /// A read acquires even with no fence after it, as programs expect of a load that a branch depends on.
    #[inline]
    pub(in crate::run) fn exchange(&mut self, addresses: &[u64; LANES], mask: u32, reads: bool, writes: bool) {
        if reads {
            self.note_observed(addresses, mask, writes);
        }
        let has_met = self.block.order.barrier > self.block.order.started && self.code.may_poll();
        if (reads && !self.launch.timeline.settled.is_empty()) || (!reads && has_met) {
            self.exchange_reads(addresses, mask, reads);
        }
        let (everywhere, here) = (&mut self.launch.timeline.released, &mut self.block.order.released);
        let WarpOrder { known, fenced: [to_block, to_all], .. } = &mut self.warp.order;
        if to_block.is_empty() && everywhere.is_empty() && here.is_empty() {
            return;
        }
        let (mut previous, mut is_passed_on) = (None, false);
        // A flag may be written and read in pieces of different sizes.
        for address in lanes(mask).map(|lane| addresses[lane] & !3) {
            if previous.replace(address) == Some(address) {
                // A lane's update sees that of the lane before it.
                is_passed_on = reads && writes;
                continue;
            }
            if reads {
                [everywhere.get(&address), here.get(&address)]
                    .into_iter()
                    .flatten()
                    .for_each(|clock| known.join(clock));
            }
            if writes && !to_block.is_empty() {
                here.entry(address).or_default().join(to_block);
            }
            if writes && !to_all.is_empty() && address::space_of(address) == Space::Global {
                everywhere.entry(address).or_default().join(to_all);
            }
        }
        if is_passed_on {
            known.join(to_block);
        }
    }
}
