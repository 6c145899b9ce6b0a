//! Vector clocks over queues: what is known to have happened before a command.

use std::collections::VecDeque;
use std::sync::Arc;

/// A queue of the machine. Ids are never reused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct QueueId(pub(super) u64);

impl QueueId {
    /// Stands for the host in histories. No queue has it, so it counts as waited for.
    pub(super) const HOST: Self = Self(0);

    /// Counts from 1.
    pub fn number(self) -> u64 {
        self.0
    }
}

/// The moment at which a queue has completed its first `count` commands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Point {
    /// The queue.
    pub queue: QueueId,
    pub(super) count: u64,
}

/// The latest point of each other queue that comes before, sorted by queue.
///
/// Points that the host has waited for come before everything from then on, so they are left out.
/// That keeps a clock as small as the work in flight.
#[derive(Clone, Debug, Default)]
pub(super) struct Clock(Option<Arc<[Point]>>);

impl Clock {
    /// The clock of all `points` together.
    pub(super) fn of(mut points: Vec<Point>) -> Self {
        // They come as a few sorted runs, which the stable sort merges.
        points.sort_by_key(|point| (point.queue, u64::MAX - point.count));
        points.dedup_by_key(|point| point.queue);
        Self(Some(points.into()))
    }

    #[inline]
    pub(super) fn points(&self) -> &[Point] {
        self.0.as_deref().unwrap_or_default()
    }

    /// How many commands of `queue` come before.
    pub(super) fn count(&self, queue: QueueId) -> u64 {
        self.find(queue).unwrap_or(0)
    }

    fn find(&self, queue: QueueId) -> Option<u64> {
        let points = self.points();
        points.binary_search_by_key(&queue, |point| point.queue).ok().map(|at| points[at].count)
    }
}

/// What the host had waited for at one moment.
#[derive(Clone, Debug)]
pub(super) struct Awaited {
    /// A point of each queue that there was.
    pub queues: Clock,
    /// The last queue that had been made.
    pub newest: QueueId,
    pub host_accesses: u64,
    /// How many commands it had waited for in all.
    pub total: u64,
}

impl Awaited {
    /// How many commands of `queue` come before that moment. One that was gone has no others.
    pub(super) fn count(&self, queue: QueueId) -> u64 {
        match self.queues.find(queue) {
            Some(count) => count,
            None if queue == QueueId::HOST => self.host_accesses,
            None if queue > self.newest => 0,
            None => u64::MAX,
        }
    }
}

/// Keeps queues that wait for each other in flat memory, even if the host never waits.
const MAX_ENTRIES: usize = 4096;

/// One queue's clock over time: each entry holds from its command on.
#[derive(Debug, Default)]
pub(super) struct Timeline(VecDeque<(u64, Clock)>);

impl Timeline {
    #[inline]
    pub(super) fn at(&self, count: u64) -> Clock {
        if self.0.is_empty() { Clock::default() } else { self.search(count) }
    }

    fn search(&self, count: u64) -> Clock {
        let later = self.0.partition_point(|(from, _)| *from <= count);
        later.checked_sub(1).map(|at| self.0[at].1.clone()).unwrap_or_default()
    }

    /// `run` is how many of the queue's commands have run.
    pub(super) fn set_from(&mut self, count: u64, clock: Clock, run: u64) {
        self.0.push_back((count, clock));
        // The oldest commands take on a later one's clock. That can hide a race but not invent one,
        // and all that the clock names has run.
        while self.0.len() > MAX_ENTRIES && self.0[1].0 <= run {
            self.0[1].0 = self.0[0].0;
            self.0.pop_front();
        }
    }

    /// Drops what the host has learnt by waiting for the first `count` commands.
    #[inline]
    pub(super) fn forget_until(&mut self, count: u64) {
        while self.0.pop_front_if(|(from, _)| *from <= count).is_some() {}
    }
}

#[test]
fn a_long_timeline_errs_only_towards_order_and_only_about_old_commands() {
    let (mut timeline, other, last) = (Timeline::default(), QueueId(2), 3 * MAX_ENTRIES as u64);
    let mut extend = |counts: std::ops::RangeInclusive<u64>, run| {
        counts.for_each(|count| timeline.set_from(count, Clock::of(vec![Point { queue: other, count }]), run));
        (timeline.0.len(), [9, 10, last - 100].map(|count| timeline.at(count).count(other)))
    };
    assert_eq!(extend(10..=last - 1, 0), (last as usize - 10, [0, 10, last - 100]));
    assert_eq!(extend(last..=last, last), (MAX_ENTRIES, [0, last + 1 - MAX_ENTRIES as u64, last - 100]));
}
