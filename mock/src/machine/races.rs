//! Finds accesses that nothing orders.

use std::fmt;

use drygpu_spec::FindingKind;

use super::clock::Clock;
use super::footprints::Mode;
use super::history::{Conflict, Stamp};
use super::work::Access;
use super::{AllocationId, Area, Label, Machine, Origin, Point, QueueId, Region, Semaphore, Work};
use crate::Finding;

/// How many held commands of a queue are searched for a race, so that a long backlog is not slow.
const LOOKAHEAD: usize = 256;

/// A call that touches memory, and the queue through which it does.
#[derive(Clone, Copy, Debug)]
pub(super) struct Actor {
    pub origin: Origin,
    pub queue: Option<Label>,
}

/// Ends in a comma, to be followed by a verb.
impl fmt::Display for Actor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.queue {
            Some(queue) => write!(f, "{} on {queue},", self.origin),
            None => write!(f, "{},", self.origin),
        }
    }
}

impl Access {
    #[inline]
    fn mode(self) -> Mode {
        if self.writes { Mode::Transfer } else { Mode::Read }
    }
}

impl Machine {
    /// The allocation that keeps the accesses to `id`'s bytes.
    #[inline]
    pub(super) fn original(&self, id: AllocationId) -> AllocationId {
        self.memory[id].original.unwrap_or(id)
    }

    pub(super) fn actor(&self, origin: Origin, queue: Option<QueueId>) -> Actor {
        Actor { origin, queue: queue.and_then(|id| self.queues.get(id)).map(|queue| queue.label) }
    }

    /// Checks the accesses of the command that ends at `point`, and remembers them.
    pub(super) fn record_accesses(&mut self, point: Point, origin: Origin, clock: &Clock, work: &Work) {
        if work.is_hidden() {
            return;
        } else if let Work::Program(task) = work {
            return self.programs.place(point, task.may_acquire(), clock, &self.queues);
        }
        work.each_access(
            #[inline(always)]
            |access| {
                let mode = if let Work::Claim(_) = work { Mode::Write } else { access.mode() };
                let (original, area) = (self.original(access.region.allocation), access.region.area);
                let (stamp, settled) =
                    (Stamp { count: point.count, origin, mode }, self.programs.settled(&self.queues, point.queue));
                if !(self.programs.is_idle() && self.memory[original].history.renew(point.queue, settled, stamp, area))
                {
                    self.record_among_others(original, access, stamp, (point.queue, settled), clock);
                }
                if access.reads {
                    self.memory[access.region.allocation].watch(point, area);
                }
            },
        );
    }

    #[inline(never)]
    fn record_among_others(
        &mut self,
        original: AllocationId,
        access: Access,
        stamp: Stamp,
        (own, settled): (QueueId, u64),
        clock: &Clock,
    ) {
        let area = access.region.area;
        self.check_access(
            original,
            area,
            stamp,
            Some(own),
            |queue| if queue == own { u64::MAX } else { clock.count(queue) },
        );
        let history = &mut self.memory[original].history;
        if !self.programs.is_idle() {
            history.divide(own, stamp, clock, &self.programs);
        }
        history.record(own, settled, stamp, area);
        // A pending program may race with what this write covers, and yet come before the write.
        if access.writes && self.programs.is_idle() {
            history.supersede(area, clock);
        }
    }

    /// Checks an access that the call in progress makes. It comes before all later commands, so it is remembered
    /// only for the pending programs.
    #[inline]
    pub(super) fn check_access_now(&mut self, queue: Option<QueueId>, access: Access) {
        let (original, area) = (self.original(access.region.allocation), access.region.area);
        let stamp = Stamp { count: self.programs.host_accesses + 1, origin: self.journal.call, mode: access.mode() };
        self.check_access(original, area, stamp, queue, |_| 0);
        if !self.programs.is_idle() {
            self.record_for_programs(original, area, stamp);
        }
    }

    #[cold]
    fn record_for_programs(&mut self, original: AllocationId, area: Area, stamp: Stamp) {
        self.programs.host_accesses = stamp.count;
        let settled = self.programs.settled(&self.queues, QueueId::HOST);
        self.memory[original].history.record(QueueId::HOST, settled, stamp, area);
    }

    #[inline]
    pub(super) fn prune(&mut self, original: AllocationId) {
        let Self { memory, programs, queues, .. } = self;
        memory[original].history.prune(|point| point.count <= programs.settled(queues, point.queue));
    }

    /// Reports a race if an access conflicts with one that neither the host's waits nor `before` put before it.
    #[inline]
    fn check_access(
        &mut self,
        original: AllocationId,
        area: Area,
        stamp: Stamp,
        queue: Option<QueueId>,
        before: impl Fn(QueueId) -> u64,
    ) {
        if self.memory[original].history.is_empty() {
            return;
        }
        self.prune(original);
        let history = &self.memory[original].history;
        if !history.may_clash(queue, area, stamp.mode) {
            return;
        }
        let before = |queue| before(queue).max(self.queues.awaited(queue));
        if let Some(conflict) = history.conflict(area, stamp.mode, before) {
            self.report_race(original, queue, stamp, conflict);
        }
    }

    #[cold]
    pub(super) fn report_race(
        &mut self,
        original: AllocationId,
        queue: Option<QueueId>,
        Stamp { count, origin, mode }: Stamp,
        conflict: Conflict,
    ) {
        self.memory[original].history.has_raced = true;
        let (allocation, wrote) = (&self.memory[original], conflict.stamp.mode.writes());
        let is_source = queue.is_none() && !wrote && !conflict.is_program;
        let kind = if is_source { FindingKind::SourceChanged } else { FindingKind::Race };
        let (actor, other) = (self.actor(origin, queue), self.actor(conflict.stamp.origin, Some(conflict.queue)));
        let verb = if mode.writes() { "writes" } else { "reads" };
        let done = if wrote { "written" } else { "read" };
        let bytes = allocation.bytes(format_args!("{:?}", conflict.bytes), conflict.bytes.end - conflict.bytes.start);
        let own = (queue.map(|queue| Point { queue, count }), origin.number);
        let theirs = (Some(Point { queue: conflict.queue, count: conflict.stamp.count }), conflict.stamp.origin.number);
        let is_relayed = |(first, _): (Option<Point>, u64), (second, call)| {
            first.is_some_and(|first| self.queues.may_relay(first, second, call))
        };
        // A program's accesses are checked late, so it may be the earlier of the two.
        let is_program = own.0.is_some_and(|point| self.programs.is_pending(point));
        if is_relayed(theirs, own) || (is_program && is_relayed(own, theirs)) {
            let text = format!(
                "warning[race]: {actor} {verb} {bytes}\n  {done} by: {other} with only a host function in between\n  \
                 note: that is a race unless the program waits to hear from the function"
            );
            return self.journal.notice(&format!("relayed {} {}", origin.name, conflict.stamp.origin.name), || text);
        }
        let finding = Finding::new(kind, format!("{actor} {verb} {bytes}"))
            .with_notes([format!("{done} by: {other} with no wait in between"), allocation.provenance()]);
        let hints: Vec<String> =
            queue.into_iter().chain([conflict.queue]).filter_map(|id| self.queues.take_hint(id)).collect();
        let theirs = (theirs.0.filter(|it| it.queue != QueueId::HOST), theirs.1);
        self.report_unless_flagged(own, theirs, finding.with_notes(hints));
    }

    /// A semaphore that holds back a command which may race once it is let go: with a command that the host
    /// has not waited for, or with one of `now`, each a region and whether it is written.
    pub fn contested_semaphore(&self, now: &[(Region, bool)]) -> Option<Semaphore> {
        self.queues.ids().into_iter().find_map(|id| {
            let queue = &self.queues[id];
            let mut known = queue.timeline.at(queue.placed);
            let held = queue.pending.range((queue.placed - queue.run) as usize..);
            let mut held = (queue.placed + 1..).zip(held).take(LOOKAHEAD);
            let (count, _) = held.find(|(_, command)| {
                if !command.after.is_empty() {
                    let waits = command.after.iter().filter_map(|after| after.point());
                    known = Clock::of(waits.chain(known.points().iter().copied()).collect());
                }
                let before =
                    |other| if other == id { u64::MAX } else { known.count(other).max(self.queues.told(other)) };
                // What a program touches is not known yet, so it may race with anything.
                let is_unordered = |other| before(other) < self.queues[other].placed;
                let mut clashes = matches!(command.work, Work::Program(_))
                    && (!now.is_empty() || self.queues.ids().into_iter().any(is_unordered));
                command.work.each_access(|access @ Access { region, writes, .. }| {
                    let history = &self.memory[self.original(region.allocation)].history;
                    clashes |= history.conflict(region.area, access.mode(), before).is_some()
                        || now.iter().any(|&(other, written)| (writes || written) && other.overlaps(region));
                });
                clashes
            })?;
            self.obstacle(Point { queue: id, count })
        })
    }

    /// Whether the host has waited for `point`, or a host function may have told it that it is complete.
    pub(super) fn may_be_known(&self, point: Point) -> bool {
        point.count <= self.queues.told(point.queue)
    }

    /// Whether a command that the host has not waited for uses the allocation.
    #[inline]
    pub fn is_in_use(&self, id: AllocationId) -> bool {
        let allocation = &self.memory[id];
        allocation.holders > 1 || allocation.history.latest().any(|(point, _)| !self.may_be_known(point))
    }

    /// Each queue's last use of the allocation that the host has not waited for, with a note that names it.
    pub fn users(&self, id: AllocationId) -> Vec<(Point, String)> {
        let mut pending: Vec<(Point, Origin)> = Vec::new();
        for user in self.memory[id].history.latest().filter(|&(point, _)| !self.may_be_known(point)) {
            match pending.iter_mut().find(|(point, _)| point.queue == user.0.queue) {
                Some(known) if known.0 < user.0 => *known = user,
                Some(_) => {}
                None => pending.push(user),
            }
        }
        let note =
            |point: Point, origin| format!("used by: {} with no wait since", self.actor(origin, Some(point.queue)));
        pending.into_iter().map(|(point, origin)| (point, note(point, origin))).collect()
    }
}
