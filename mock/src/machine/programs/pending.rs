//! What the machine keeps for the programs that have not ended: their place in the order, and freed memory.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::ops::Range;

use super::Trap;
use crate::Finding;
use crate::machine::clock::{Awaited, Clock};
use crate::machine::queues::Queues;
use crate::machine::{AllocationId, Failure, Kind, Machine, Origin, Point, QueueId};

/// Once so much has been freed beside pending programs, they are run, so that memory stays flat.
const MAX_KEPT_BYTES: u64 = 256 << 20;
/// What a small allocation counts as.
const LEAST_KEPT_BYTES: u64 = 1 << 20;
/// The journal would show no more.
const MAX_DOUBTS: usize = 100;

/// A program that has been submitted and has not ended.
#[derive(Debug, Default)]
pub(super) struct Pending {
    /// The tick at which it was submitted.
    pub submitted: u64,
    /// The tick at which it was placed, or zero.
    pub placed: u64,
    pub clock: Clock,
    /// What the host had waited for when it last synchronised through memory.
    pub acquired: Option<Awaited>,
    pub may_acquire: bool,
    pub has_started: bool,
    /// The [keys](Kept::key) of the windows that it has resolved.
    pub seen: BTreeSet<(AllocationId, u64)>,
}

/// Memory that was freed after a pending program was submitted.
#[derive(Debug)]
pub(super) struct Kept {
    pub tick: u64,
    pub allocation: AllocationId,
    pub addresses: Range<u64>,
    /// The byte of the allocation that the first address stood for.
    pub offset: u64,
    /// The call that freed it at once, or `None` if a queue frees it in its order.
    pub freed_by: Option<Origin>,
}

impl Kept {
    /// The allocation, and the address of its first byte. That tells two mappings of one allocation apart.
    pub(super) fn key(&self) -> (AllocationId, u64) {
        (self.allocation, self.addresses.start.wrapping_sub(self.offset))
    }
}

#[derive(Debug, Default)]
pub(in crate::machine) struct Programs {
    pub(super) pending: BTreeMap<Point, Pending>,
    /// Goes up when a program is submitted or placed.
    tick: u64,
    submitted: BTreeSet<u64>,
    /// By tick, what the host had waited for when each was placed.
    pub(super) placed: BTreeMap<u64, Awaited>,
    /// Oldest first.
    pub(super) kept: VecDeque<Kept>,
    kept_bytes: u64,
    /// Reads of unwritten bytes, with their ticks. A race with a pending program may turn out to be the cause.
    pub(super) doubts: VecDeque<(u64, AllocationId, Finding)>,
    pub(super) flags: super::flags::Flags,
    /// How many of the host's own accesses have been recorded.
    pub host_accesses: u64,
    /// The contexts in which a program has failed.
    pub(super) traps: Vec<(u64, Trap)>,
}

impl Programs {
    #[inline]
    pub(in crate::machine) fn is_idle(&self) -> bool {
        self.pending.is_empty()
    }

    pub(in crate::machine) fn is_pending(&self, point: Point) -> bool {
        self.pending.contains_key(&point)
    }

    pub(in crate::machine) fn submit(&mut self, point: Point) {
        self.tick += 1;
        self.submitted.insert(self.tick);
        self.pending.insert(point, Pending { submitted: self.tick, ..Pending::default() });
    }

    pub(in crate::machine) fn place(&mut self, point: Point, may_acquire: bool, clock: &Clock, queues: &Queues) {
        let Some(pending) = self.pending.get_mut(&point) else { return };
        self.tick += 1;
        (pending.placed, pending.clock, pending.may_acquire) = (self.tick, clock.clone(), may_acquire);
        let awaited = queues.snapshot(self.host_accesses, self.placed.values().next_back());
        self.placed.insert(self.tick, awaited);
    }

    /// Each queue's last program that can run.
    pub(in crate::machine) fn last_placed(&self) -> Vec<Point> {
        let mut points: Vec<Point> =
            self.pending.iter().rev().filter(|(_, it)| it.placed > 0).map(|(&at, _)| at).collect();
        points.dedup_by_key(|point| point.queue);
        points
    }

    /// How many commands of a queue come before every access that has yet to be checked.
    #[inline]
    pub(in crate::machine) fn settled(&self, queues: &Queues, queue: QueueId) -> u64 {
        if self.placed.is_empty() { queues.awaited(queue) } else { self.settled_for_oldest(queue) }
    }

    #[inline(never)]
    fn settled_for_oldest(&self, queue: QueueId) -> u64 {
        self.placed.values().next().map_or(0, |awaited| awaited.count(queue))
    }

    /// Whether a pending program comes before `later` and not before `earlier`.
    pub(in crate::machine) fn separate(&self, earlier: &Clock, later: &Clock) -> bool {
        later.points().iter().any(|&last| {
            let first = Point { count: earlier.count(last.queue) + 1, ..last };
            first <= last && self.pending.range(first..=last).next().is_some()
        })
    }
}

impl Machine {
    /// Whether a program has been submitted and has not ended.
    #[inline]
    pub fn has_pending_programs(&self) -> bool {
        !self.programs.is_idle()
    }

    /// Why a program of `context` has failed, if one has.
    #[inline]
    pub fn trap(&self, context: u64) -> Option<Trap> {
        self.programs.traps.iter().find(|(failed, _)| *failed == context).map(|&(_, trap)| trap)
    }

    /// Lets every context go on as if no kernel had failed.
    pub fn forget_traps(&mut self) {
        self.programs.traps.clear();
    }

    #[inline]
    pub(in crate::machine) fn check_trap(&self, queue: QueueId) -> Result<(), Failure> {
        if self.programs.traps.is_empty() {
            return Ok(());
        }
        self.queues
            .get(queue)
            .and_then(|queue| self.trap(queue.context))
            .map_or(Ok(()), |trap| Err(Failure::Trapped(trap)))
    }

    /// Forgets the failure of a context that has ended.
    pub fn clear_trap(&mut self, context: u64) {
        self.programs.traps.retain(|(failed, _)| *failed != context);
    }

    /// Frees an allocation whose last command is a claim. Programs that come before the claim can still use it.
    pub fn free_in_order(&mut self, id: AllocationId) {
        let call = self.journal.call;
        self.free(id);
        // One that `free` has not kept, or has let go again, has no entry.
        if let Some(kept) = self.programs.kept.back_mut().filter(|it| (it.allocation, it.freed_by) == (id, Some(call)))
        {
            kept.freed_by = None;
        }
    }

    /// Lets the pending programs reach an allocation at addresses that it is about to lose.
    #[cold]
    pub(in crate::machine) fn keep_for_programs(&mut self, id: AllocationId, addresses: Range<u64>, offset: u64) {
        self.programs.kept_bytes += (addresses.end - addresses.start).max(LEAST_KEPT_BYTES);
        if self.programs.kept_bytes > MAX_KEPT_BYTES {
            self.programs.kept_bytes = 0;
            self.run_programs();
            // Any use of these is a bug, which a program that has not met them yet will find as a use after free.
            let Programs { pending, kept, .. } = &mut self.programs;
            kept.retain(|it| {
                let stays = it.freed_by.is_none() || pending.values().any(|each| each.seen.contains(&it.key()));
                if !stays {
                    self.memory.let_go(it.allocation);
                }
                stays
            });
        }
        if self.programs.is_idle() {
            return;
        }
        self.memory.hold(id);
        let (tick, freed_by) = (self.programs.tick, Some(self.journal.call));
        self.programs.kept.push_back(Kept { tick, allocation: id, addresses, offset, freed_by });
        if self.memory[id].kind == Kind::Registered {
            // The caller may unmap the pages next.
            self.run_programs();
        }
    }

    /// Reports a read of unwritten bytes, unless it has raced or turns out to race with a pending program.
    pub(in crate::machine) fn report_unless_raced(&mut self, original: AllocationId, finding: Finding) {
        // Where a write is merely late, the race is the cause, and it is reported.
        if !self.reports_uninitialized || self.memory[original].history.has_raced {
        } else if self.programs.is_idle() {
            self.journal.report(finding);
        } else if self.programs.doubts.len() < MAX_DOUBTS {
            self.programs.doubts.push_back((self.programs.tick, original, finding));
        }
    }

    /// Drops a program that will run no more, and what was kept for it alone.
    pub(in crate::machine) fn forget_program(&mut self, point: Point) {
        let programs = &mut self.programs;
        let Some(pending) = programs.pending.remove(&point) else { return };
        programs.submitted.remove(&pending.submitted);
        programs.placed.remove(&pending.placed);
        let oldest = programs.submitted.first().copied().unwrap_or(u64::MAX);
        while let Some((.., finding)) = programs.doubts.pop_front_if(|(tick, ..)| *tick < oldest) {
            self.journal.report(finding);
        }
        while let Some(kept) = programs.kept.pop_front_if(|kept| kept.tick < oldest) {
            self.memory.let_go(kept.allocation);
        }
        if programs.kept.is_empty() {
            programs.kept_bytes = 0;
        }
        self.settle_flags(point, pending.acquired.map(|_| pending.clock));
    }

    /// Reports what was put off for programs that may never end.
    pub(in crate::machine) fn settle_doubts(&mut self) {
        self.programs.doubts.drain(..).for_each(|(.., finding)| self.journal.report(finding));
    }
}
