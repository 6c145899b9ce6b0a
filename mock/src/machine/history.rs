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
        let is_done = |lane: &Lane| is_awaited(Point { queue: lane.queue, count: lane.latest.count });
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
        self.lanes.iter().map(|lane| (Point { queue: lane.queue, count: lane.latest.count }, lane.latest.origin))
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

    #[inline]
    pub(super) fn record(&mut self, queue: QueueId, stamp: Stamp, area: Area, writes: bool) {
        let at = self.lanes.iter().position(|lane| lane.queue == queue).unwrap_or_else(|| {
            self.lanes.push(Lane { queue, latest: stamp, reads: Spans::None, writes: Spans::None });
            self.lanes.len() - 1
        });
        let lane = &mut self.lanes[at];
        lane.latest = stamp;
        let map = if writes { &mut lane.writes } else { &mut lane.reads };
        area.runs().for_each(|run| map.insert(run, stamp));
    }
}
