//! The accesses to one allocation that can still race with another.

use std::collections::BTreeMap;
use std::ops::Range;

use super::bitmap::{Bitmap, CHUNK, within};
use super::clock::Clock;
use super::crowd::Crowd;
use super::footprints::{Footprints, Mode};
use super::programs::Programs;
use super::spans::Spans;
use super::{Area, Origin, Point, QueueId};

/// One access: the number of its command in its queue, and the call that queued it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Stamp {
    pub count: u64,
    pub origin: Origin,
    pub mode: Mode,
}

/// One queue's latest read and latest write of each byte. A queue runs in order, so whatever
/// comes after those comes after its earlier accesses too.
#[derive(Debug)]
struct QueueAccesses {
    queue: QueueId,
    /// The pending programs that it names come before all of these, and no other does.
    clock: Clock,
    latest: Stamp,
    reads: Spans<Stamp>,
    writes: Spans<Stamp>,
    /// The accesses with many rows, by their area and whether they write.
    boxes: BTreeMap<(Area, bool), Stamp>,
    /// The number of spans at which to drop those that can race no more.
    sweep_at: usize,
}

impl QueueAccesses {
    const FIRST_SWEEP: usize = 64;

    #[inline]
    fn new(queue: QueueId, clock: Clock, latest: Stamp) -> Self {
        Self {
            queue,
            clock,
            latest,
            reads: Spans::None,
            writes: Spans::None,
            boxes: BTreeMap::new(),
            sweep_at: Self::FIRST_SWEEP,
        }
    }

    #[inline]
    fn last_point(&self) -> Point {
        Point { queue: self.queue, count: self.latest.count }
    }

    /// Takes in the accesses that came next.
    fn append(&mut self, later: &Self) {
        for (own, theirs) in [(&mut self.reads, &later.reads), (&mut self.writes, &later.writes)] {
            theirs.overlapping(0..u64::MAX).for_each(|(run, &stamp)| own.insert(run, stamp));
        }
        self.boxes.extend(&later.boxes);
        self.latest = later.latest;
    }

    fn len(&self) -> usize {
        self.reads.len() + self.writes.len() + self.boxes.len()
    }

    fn is_within(&self, bytes: &Range<u64>) -> bool {
        let is_inside = |(area, _): &(Area, bool)| bytes.start <= area.offset && area.end() <= bytes.end;
        self.reads.is_within(bytes) && self.writes.is_within(bytes) && self.boxes.keys().all(is_inside)
    }

    #[cold]
    fn conflict_of_boxes(
        &self,
        area: Area,
        mode: Mode,
        ordered: u64,
        narrow: &dyn Fn(Range<u64>) -> Option<Range<u64>>,
    ) -> Option<Conflict> {
        let mut clashing = self.boxes.iter().filter(|(_, it)| it.count > ordered && it.mode.clashes_with(mode));
        clashing.find_map(|(&(theirs, _), &stamp)| {
            let next = |run: &Range<u64>| theirs.first_shared(Area::run(run.end, area.end() - run.end));
            let bytes = std::iter::successors(theirs.first_shared(area), next).find_map(narrow)?;
            Some(Conflict { queue: self.queue, stamp, bytes, is_program: false })
        })
    }

    /// The first access to `area` after the first `ordered` commands that clashes with `mode`, in bytes that `narrow` picks.
    #[inline]
    fn conflict(
        &self,
        area: Area,
        mode: Mode,
        ordered: u64,
        narrow: impl Fn(Range<u64>) -> Option<Range<u64>>,
    ) -> Option<Conflict> {
        let search = |map: &Spans<Stamp>| {
            area.runs().take(if map.len() == 0 { 0 } else { usize::MAX }).find_map(|run| {
                let mut clashing =
                    map.overlapping(run).filter(|(_, it)| it.count > ordered && it.mode.clashes_with(mode));
                let (bytes, stamp) = clashing.find_map(|(bytes, &stamp)| Some((narrow(bytes)?, stamp)))?;
                Some(Conflict { queue: self.queue, stamp, bytes, is_program: false })
            })
        };
        let found = search(&self.writes).or_else(|| mode.writes().then(|| search(&self.reads))?);
        if self.boxes.is_empty() {
            found
        } else {
            found.or_else(|| self.conflict_of_boxes(area, mode, ordered, &narrow))
        }
    }

    /// A program that always keeps some work in flight never lets the whole accesses go.
    #[cold]
    fn sweep(&mut self, settled: u64) {
        self.reads.retain(|stamp| stamp.count > settled);
        self.writes.retain(|stamp| stamp.count > settled);
        self.boxes.retain(|_, stamp| stamp.count > settled);
        self.sweep_at = Self::FIRST_SWEEP + 2 * self.len();
    }
}

/// An access that nothing orders with a new one.
#[derive(Debug)]
pub(super) struct Conflict {
    pub queue: QueueId,
    pub stamp: Stamp,
    /// The first bytes that both touch.
    pub bytes: Range<u64>,
    pub is_program: bool,
}

#[derive(Debug, Default)]
pub(super) struct History {
    /// The accesses that were known when they were queued. A queue gets a further entry when it has waited for a
    /// pending program, since that can race with the accesses before the wait and not with those after it.
    queues: Vec<QueueAccesses>,
    programs: Vec<Footprints>,
    /// Once there are many of those.
    crowd: Option<Box<Crowd>>,
    pub has_raced: bool,
}

/// A history with more entries gets an index.
const FEW: usize = 32;

impl History {
    /// Makes the index anew, or drops it. Entries have come or gone.
    #[inline]
    fn reindex(&mut self) {
        if self.crowd.is_some() || self.queues.len() + self.programs.len() > FEW {
            self.crowd = self.index();
        }
    }

    #[cold]
    fn index(&self) -> Option<Box<Crowd>> {
        let count = Some(self.queues.len() + self.programs.len()).filter(|&count| count > FEW)?;
        let mut crowd = Box::new(Crowd::default());
        crowd.prune_at = 2 * count;
        for (at, it) in self.queues.iter().enumerate() {
            crowd.declared.insert(it.queue, at);
            let spans = [&it.reads, &it.writes].into_iter().flat_map(|map| map.overlapping(0..u64::MAX));
            let boxes = it.boxes.iter().map(|((area, _), stamp)| (area.offset..area.end(), stamp));
            spans.chain(boxes).for_each(|(bytes, stamp)| crowd.note(it.queue, bytes, stamp.mode.writes()));
        }
        for (at, it) in self.programs.iter().enumerate() {
            crowd.programs.insert(it.queue, at);
            it.spans().for_each(|(bytes, mode)| crowd.note(it.queue, bytes, mode.writes()));
        }
        Some(crowd)
    }

    /// Where a queue's last entry is.
    #[inline]
    fn find(&self, queue: QueueId) -> Option<usize> {
        match &self.crowd {
            None => self.queues.iter().rposition(|accesses| accesses.queue == queue),
            Some(crowd) => crowd.declared.get(&queue).copied(),
        }
    }

    #[inline]
    fn push(&mut self, accesses: QueueAccesses) -> usize {
        self.crowd.iter_mut().for_each(|crowd| _ = crowd.declared.insert(accesses.queue, self.queues.len()));
        self.queues.push(accesses);
        self.queues.len() - 1
    }

    /// False only if no other queue than `queue` has an access that clashes with this one.
    #[inline]
    pub(super) fn may_clash(&self, queue: Option<QueueId>, area: Area, mode: Mode) -> bool {
        !self.is_empty()
            && self.crowd.as_ref().is_none_or(|it| it.may_clash(queue, area.offset..area.end(), mode.writes()))
    }

    /// Drops the queues whose every access can race no more.
    #[inline]
    pub(super) fn prune(&mut self, is_settled: impl Fn(Point) -> bool) {
        if self.crowd.as_ref().is_some_and(|crowd| self.queues.len() + self.programs.len() < crowd.prune_at) {
            return;
        }
        let is_done = |accesses: &QueueAccesses| is_settled(accesses.last_point());
        match &self.queues[..] {
            [] => {}
            [only] if is_done(only) => self.queues.clear(),
            _ => self.queues.retain(|accesses| !is_done(accesses)),
        }
        if !self.programs.is_empty() {
            self.programs.retain(|footprints| !is_settled(footprints.last_point()));
        }
        self.reindex();
    }

    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.queues.is_empty() && self.programs.is_empty()
    }

    /// Each queue's latest access, and perhaps some earlier ones.
    pub(super) fn latest(&self) -> impl Iterator<Item = (Point, Origin)> {
        let programs = self.programs.iter().map(|footprints| (footprints.last_point(), footprints.latest.origin));
        self.queues.iter().map(|accesses| (accesses.last_point(), accesses.latest.origin)).chain(programs)
    }

    /// An access that conflicts with a new one, given how many commands of each queue come before it.
    #[inline]
    pub(super) fn conflict(&self, area: Area, mode: Mode, before: impl Fn(QueueId) -> u64) -> Option<Conflict> {
        let ordered = |last: Point| Some(before(last.queue)).filter(|&ordered| ordered < last.count);
        let declared = self.queues.iter().find_map(|it| it.conflict(area, mode, ordered(it.last_point())?, Some));
        declared.or_else(|| {
            self.programs.iter().find_map(|it| it.conflict_with_area(area, mode, ordered(it.last_point())?))
        })
    }

    /// The same for bytes of a chunk that the program at `point` has touched. Accesses may come after it too.
    pub(super) fn conflict_with_program(
        &self,
        point: Point,
        chunk: u64,
        bytes: &Bitmap,
        mode: Mode,
        before: impl Fn(QueueId) -> u64,
    ) -> Option<Conflict> {
        let ordered = |last: Point| Some(before(last.queue)).filter(|&ordered| ordered < last.count);
        let (start, span) = (chunk * CHUNK, bytes.span());
        if !self.may_clash(Some(point.queue), Area::run(start + span.start, span.end - span.start), mode) {
            return None;
        }
        let narrow = |run| {
            let shared = bytes.first_shared(&Bitmap::run(within(chunk, &run)))?;
            Some(start + shared.start..start + shared.end)
        };
        let mut not_after = self.queues.iter().filter(|it| it.clock.count(point.queue) < point.count);
        let declared =
            not_after.find_map(|it| it.conflict(Area::run(start, CHUNK), mode, ordered(it.last_point())?, narrow));
        declared
            .or_else(|| self.programs.iter().find_map(|it| it.conflict(chunk, bytes, mode, ordered(it.last_point())?)))
    }

    /// Remembers bytes of a chunk that a program has touched. The first `settled` commands of its queue can race no more.
    pub(super) fn record_program(&mut self, queue: QueueId, settled: u64, stamp: Stamp, chunk: u64, bytes: &Bitmap) {
        let (next, span) = (self.programs.len(), bytes.span());
        let at = match &mut self.crowd {
            None => self.programs.iter().position(|footprints| footprints.queue == queue).unwrap_or(next),
            Some(crowd) => {
                crowd.note(queue, chunk * CHUNK + span.start..chunk * CHUNK + span.end, stamp.mode.writes());
                *crowd.programs.entry(queue).or_insert(next)
            }
        };
        self.programs.extend((at == next).then(|| Footprints::new(queue, stamp)));
        self.programs[at].record(settled, stamp, chunk, bytes);
    }

    /// Drops the queues that a write of `area` comes after and covers. Whatever races with them races with it too.
    #[inline]
    pub(super) fn supersede(&mut self, area: Area, clock: &Clock) {
        if self.queues.len() > 1 && area.is_dense() {
            self.drop_covered(area.offset..area.end(), clock);
        }
    }

    #[inline(never)]
    fn drop_covered(&mut self, bytes: Range<u64>, clock: &Clock) {
        let is_covered = |it: &QueueAccesses| it.is_within(&bytes) && it.latest.count <= clock.count(it.queue);
        let has_one =
            || clock.points().iter().filter_map(|it| self.find(it.queue)).any(|at| is_covered(&self.queues[at]));
        if self.crowd.is_none() || has_one() {
            self.queues.retain(|accesses| !is_covered(accesses));
            self.reindex();
        }
    }

    /// Starts a further entry for `queue` if `clock` puts its next access after a pending program and its last was not.
    #[cold]
    pub(super) fn divide(&mut self, queue: QueueId, stamp: Stamp, clock: &Clock, programs: &Programs) {
        let last = self.find(queue).map(|at| &self.queues[at]);
        if last.is_some_and(|last| !programs.separate(&last.clock, clock)) {
            return;
        }
        // The oldest entries join again once the programs between them have ended.
        let (has_entry, before) = (last.is_some(), self.queues.len());
        while has_entry && self.queues.len() > 1 {
            let mut own = (0..self.queues.len()).filter(|&at| self.queues[at].queue == queue);
            let pair = own.next().zip(own.next());
            let Some((first, second)) =
                pair.filter(|&(a, b)| !programs.separate(&self.queues[a].clock, &self.queues[b].clock))
            else {
                break;
            };
            let second = self.queues.remove(second);
            self.queues[first].append(&second);
        }
        if self.queues.len() < before {
            self.reindex();
        }
        self.push(QueueAccesses::new(queue, clock.clone(), stamp));
    }

    /// Records a row in place of all else, if all else is in the queue's first `settled` commands. Nothing can race with it then.
    #[inline(always)]
    pub(super) fn renew(&mut self, queue: QueueId, settled: u64, stamp: Stamp, area: Area) -> bool {
        let ([only], [], [width @ (1..), 1, 1]) = (&mut self.queues[..], &self.programs[..], area.extent) else {
            return false;
        };
        let is_plain = self.crowd.is_none() && only.boxes.is_empty() && only.clock.points().is_empty();
        let is_settled = is_plain && only.queue == queue && only.latest.count <= settled;
        if is_settled {
            let row = Spans::One(area.offset..area.offset + width, stamp);
            (only.reads, only.writes) = if stamp.mode.writes() { (Spans::None, row) } else { (row, Spans::None) };
            only.latest = stamp;
        }
        is_settled
    }

    /// The first `settled` commands of the queue can race with nothing any more.
    #[inline]
    pub(super) fn record(&mut self, queue: QueueId, settled: u64, stamp: Stamp, area: Area) {
        let at = self.find(queue).unwrap_or_else(|| self.push(QueueAccesses::new(queue, Clock::default(), stamp)));
        let (accesses, writes) = (&mut self.queues[at], stamp.mode.writes());
        accesses.latest = stamp;
        if area.has_many_rows() {
            accesses.boxes.insert((area, writes), stamp);
        } else {
            let map = if writes { &mut accesses.writes } else { &mut accesses.reads };
            area.runs().for_each(|run| map.insert(run, stamp));
        }
        if accesses.len() > accesses.sweep_at {
            accesses.sweep(settled);
        }
        if let Some(crowd) = self.crowd.as_mut().filter(|_| area.size() > 0) {
            crowd.note(queue, area.offset..area.end(), writes);
        }
    }

    #[cfg(test)]
    pub(super) fn entries(&self) -> usize {
        let spans = self.queues.iter().map(QueueAccesses::len);
        spans.chain(self.programs.iter().map(Footprints::entries)).sum()
    }
}

#[test]
fn a_stream_of_writes_keeps_those_in_flight_and_few_others() {
    const IN_FLIGHT: u64 = 3;
    let (mut history, queue) = (History::default(), QueueId(1));
    for count in IN_FLIGHT + 1..1000 {
        let awaited = count - IN_FLIGHT;
        history.record(
            queue,
            awaited,
            Stamp { count, origin: Origin::default(), mode: Mode::Transfer },
            Area::run(count, 1),
        );
        let first = history.conflict(Area::run(0, 1000), Mode::Read, |_| awaited).map(|conflict| conflict.bytes.start);
        assert_eq!(first, Some(awaited.max(IN_FLIGHT) + 1));
        assert!(history.queues[0].writes.len() < 2 * QueueAccesses::FIRST_SWEEP);
    }
}
