//! The accesses to one block that the host has not waited for yet.

use std::ops::Range;

use super::spans::Spans;
use super::{Area, Origin, Point, QueueId};

/// One access: the number of its command in its queue, and the call that queued it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Stamp {
    pub count: u64,
    pub origin: Origin,
}

/// One queue's latest read and latest write of each byte. A queue runs in order, so whatever
/// comes after those comes after its earlier accesses too.
#[derive(Debug)]
struct Lane {
    queue: QueueId,
    latest: Stamp,
    reads: Spans<Stamp>,
    writes: Spans<Stamp>,
    /// The number of spans at which to drop those that the host has waited for.
    sweep_at: usize,
}

impl Lane {
    const FIRST_SWEEP: usize = 64;

    #[inline]
    fn last_point(&self) -> Point {
        Point { queue: self.queue, count: self.latest.count }
    }

    /// A program that always keeps some work in flight never lets the whole lane go.
    #[cold]
    fn sweep(&mut self, awaited: u64) {
        self.reads.retain(|stamp| stamp.count > awaited);
        self.writes.retain(|stamp| stamp.count > awaited);
        self.sweep_at = Self::FIRST_SWEEP + 2 * (self.reads.len() + self.writes.len());
    }
}

/// An earlier access that nothing orders before a new one.
#[derive(Debug)]
pub(super) struct Conflict {
    pub queue: QueueId,
    pub origin: Origin,
    pub wrote: bool,
    /// The first bytes that both touch.
    pub bytes: Range<u64>,
}

#[derive(Debug, Default)]
pub(super) struct History {
    lanes: Vec<Lane>,
    pub has_raced: bool,
}

impl History {
    /// Drops the lanes whose every access the host has waited for.
    #[inline]
    pub(super) fn prune(&mut self, is_awaited: impl Fn(Point) -> bool) {
        let is_done = |lane: &Lane| is_awaited(lane.last_point());
        match &self.lanes[..] {
            [] => {}
            [only] if is_done(only) => self.lanes.clear(),
            _ => self.lanes.retain(|lane| !is_done(lane)),
        }
    }

    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.lanes.is_empty()
    }

    /// Each queue's latest access.
    pub(super) fn latest(&self) -> impl Iterator<Item = (Point, Origin)> {
        self.lanes.iter().map(|lane| (lane.last_point(), lane.latest.origin))
    }

    /// An access that conflicts with a new one, given how many commands of each queue come before it.
    #[inline]
    pub(super) fn conflict(&self, area: Area, writes: bool, before: impl Fn(QueueId) -> u64) -> Option<Conflict> {
        self.lanes.iter().find_map(|lane| {
            let ordered = Some(before(lane.queue)).filter(|&ordered| ordered < lane.latest.count)?;
            let search = |map: &Spans<Stamp>, wrote| {
                area.runs().find_map(|run| {
                    let (bytes, stamp) = map.overlapping(run).find(|(_, stamp)| stamp.count > ordered)?;
                    Some(Conflict { queue: lane.queue, origin: stamp.origin, wrote, bytes })
                })
            };
            search(&lane.writes, true).or_else(|| writes.then(|| search(&lane.reads, false))?)
        })
    }

    /// Drops the lanes that a write of `area` comes after and covers. Whatever races with them races with it too.
    #[inline]
    pub(super) fn supersede(&mut self, area: Area, comes_after: impl Fn(Point) -> bool) {
        if self.lanes.len() > 1 && area.is_dense() {
            let bytes = area.offset..area.end();
            let is_covered = |lane: &Lane| lane.reads.is_within(&bytes) && lane.writes.is_within(&bytes);
            self.lanes.retain(|lane| !(is_covered(lane) && comes_after(lane.last_point())));
        }
    }

    /// `awaited` is how many of the queue's commands the host has waited for.
    #[inline]
    pub(super) fn record(&mut self, queue: QueueId, awaited: u64, stamp: Stamp, area: Area, writes: bool) {
        let at = self.lanes.iter().position(|lane| lane.queue == queue).unwrap_or_else(|| {
            self.lanes.push(Lane {
                queue,
                latest: stamp,
                reads: Spans::None,
                writes: Spans::None,
                sweep_at: Lane::FIRST_SWEEP,
            });
            self.lanes.len() - 1
        });
        let lane = &mut self.lanes[at];
        lane.latest = stamp;
        let map = if writes { &mut lane.writes } else { &mut lane.reads };
        area.runs().for_each(|run| map.insert(run, stamp));
        if map.len() > lane.sweep_at {
            lane.sweep(awaited);
        }
    }
}

#[test]
fn a_stream_of_writes_keeps_those_in_flight_and_few_others() {
    const IN_FLIGHT: u64 = 3;
    let (mut history, queue) = (History::default(), QueueId(1));
    for count in IN_FLIGHT + 1..1000 {
        let awaited = count - IN_FLIGHT;
        history.record(queue, awaited, Stamp { count, origin: Origin::default() }, Area::run(count, 1), true);
        let first = history.conflict(Area::run(0, 1000), false, |_| awaited).map(|conflict| conflict.bytes.start);
        assert_eq!(first, Some(awaited.max(IN_FLIGHT) + 1));
        assert!(history.lanes[0].writes.len() < 2 * Lane::FIRST_SWEEP);
    }
}
