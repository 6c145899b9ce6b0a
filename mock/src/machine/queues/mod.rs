//! Queues of commands, and the order among them.
//!
//! A command is *submitted*, then *placed* once everything that it waits for has been, then *run*
//! when the schedule says, and at last *awaited* when the host learns that it is complete. Placing
//! fixes its clock and checks it for races; unless a semaphore holds it back, that happens at once.

mod relays;
mod submit;

use std::collections::VecDeque;
use std::ops::{Index, IndexMut};

use smallvec::SmallVec;

use super::clock::{Awaited, Clock, Timeline};
use super::serial_map::SerialMap;
use super::{Label, Origin, Point, QueueId, Work};

/// Something that commands wait for before it is known what will complete it, such as a signal
/// from the host. The API picks the number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Semaphore(pub u64);

/// What a command waits for, besides the earlier commands of its queue.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum After {
    /// A point, because the program asked for that.
    Point(Point),
    /// A point, for the API's own purposes. The program cannot count on it, so it hides no race.
    Behind(Point),
    /// A semaphore that has not been signalled yet.
    Semaphore(Semaphore),
}

impl After {
    pub(super) fn point(self) -> Option<Point> {
        match self {
            Self::Point(point) | Self::Behind(point) => Some(point),
            Self::Semaphore(_) => None,
        }
    }
}

#[derive(Debug)]
pub(super) struct Command {
    pub origin: Origin,
    pub after: SmallVec<[After; 1]>,
    pub work: Work,
}

#[derive(Debug)]
pub(super) struct Queue {
    pub label: Label,
    pub device: usize,
    /// The API's number for the queues that fail together.
    pub context: u64,
    /// The commands that have not run.
    pub pending: VecDeque<Command>,
    pub placed: u64,
    pub run: u64,
    pub awaited: u64,
    /// The commands that come before a host function which has started.
    told: u64,
    relays: VecDeque<relays::Relay>,
    /// The furthest point that a query has found incomplete.
    pub polled: u64,
    pub timeline: Timeline,
    /// A likely cause, to add to the next race that involves this queue.
    hint: Option<String>,
    released: bool,
}

impl Queue {
    pub(super) fn submitted(&self) -> u64 {
        self.run + self.pending.len() as u64
    }

    fn first_unplaced(&self) -> Option<&Command> {
        self.pending.get((self.placed - self.run) as usize)
    }
}

/// The queues that are alive or have work that the host has not waited for.
#[derive(Debug, Default)]
pub(super) struct Queues {
    all: SerialMap<Queue>,
    issued: u64,
    unplaced: usize,
    submitted: u64,
    awaited: u64,
    /// The bytes that uploads which have not run keep.
    pub captured: usize,
}

impl Queues {
    #[inline]
    pub(super) fn get(&self, id: QueueId) -> Option<&Queue> {
        self.all.get(id.0)
    }

    pub(super) fn ids(&self) -> Vec<QueueId> {
        self.all.keys().into_iter().map(QueueId).collect()
    }

    pub(super) fn of_device(&self, device: usize) -> Vec<QueueId> {
        self.ids().into_iter().filter(|&id| self[id].device == device).collect()
    }

    pub(super) fn of_context(&self, context: u64) -> Vec<QueueId> {
        self.ids().into_iter().filter(|&id| self[id].context == context).collect()
    }

    /// The point that a queue has run up to.
    pub(super) fn reached(&self, queue: QueueId) -> Point {
        Point { queue, count: self[queue].run }
    }

    /// What the host has waited for by now. It shares what it can with an `earlier` answer.
    pub(super) fn snapshot(&self, host_accesses: u64, earlier: Option<&Awaited>) -> Awaited {
        if let Some(earlier) = earlier.filter(|earlier| earlier.total == self.awaited) {
            return Awaited { host_accesses, ..earlier.clone() };
        }
        let point = |(id, queue): (u64, &Queue)| Point { queue: QueueId(id), count: queue.awaited };
        let queues = Clock::of(self.all.iter().map(point).collect());
        Awaited { queues, newest: QueueId(self.issued), host_accesses, total: self.awaited }
    }

    /// How many commands of a queue the host has waited for. One that is gone has no others.
    #[inline]
    pub(super) fn awaited(&self, id: QueueId) -> u64 {
        self.get(id).map_or(u64::MAX, |queue| queue.awaited)
    }

    #[inline]
    pub(super) fn is_awaited(&self, point: Point) -> bool {
        point.count <= self.awaited(point.queue)
    }

    #[inline]
    pub(super) fn is_placed(&self, point: Point) -> bool {
        self.get(point.queue).is_none_or(|queue| point.count <= queue.placed)
    }

    #[inline]
    pub(super) fn has_run(&self, point: Point) -> bool {
        self.get(point.queue).is_none_or(|queue| point.count <= queue.run)
    }

    pub(super) fn take_hint(&mut self, id: QueueId) -> Option<String> {
        self.all.get_mut(id.0)?.hint.take()
    }

    #[inline]
    fn can_place(&self, after: &[After]) -> bool {
        after.iter().all(|after| after.point().is_some_and(|point| self.is_placed(point)))
    }

    /// The clock of a queue's command number `count`, which waits for `after`.
    #[inline]
    fn advance_clock(&mut self, id: QueueId, count: u64, after: &[After]) -> Clock {
        if after.is_empty() { self[id].timeline.at(count) } else { self.join_clocks(id, count, after) }
    }

    fn join_clocks(&mut self, id: QueueId, count: u64, after: &[After]) -> Clock {
        let (current, mut points) = (self[id].timeline.at(count), Vec::<Point>::new());
        for after in after {
            let After::Point(point) = *after else { continue };
            if point.queue != id && !self.is_awaited(point) && current.count(point.queue) < point.count {
                let theirs = self[point.queue].timeline.at(point.count);
                let (below, above) = theirs.points().split_at(theirs.points().partition_point(|it| *it < point));
                points.reserve(theirs.points().len() + 1 + current.points().len());
                points.extend(below.iter().chain([&point]).chain(above));
            }
        }
        if points.is_empty() {
            return current;
        }
        points.extend(current.points());
        points.retain(|&point| point.queue != id && !self.is_awaited(point));
        let clock = Clock::of(points);
        let queue = &mut self[id];
        queue.timeline.set_from(count, clock.clone(), queue.run);
        clock
    }

    /// Records that the host knows `point`, and so all that comes before it, to be complete.
    pub(super) fn learn(&mut self, point: Point) {
        let Some(queue) = self.get(point.queue) else { return };
        let clock = queue.timeline.at(point.count);
        clock.points().iter().for_each(|&earlier| self.mark_awaited(earlier));
        self.mark_awaited(point);
    }

    #[inline(always)]
    fn mark_awaited(&mut self, point: Point) {
        let Some(queue) = self.all.get_mut(point.queue.0) else { return };
        self.awaited += point.count.saturating_sub(queue.awaited);
        queue.awaited = queue.awaited.max(point.count);
        queue.timeline.forget_until(queue.awaited);
        while queue.relays.pop_front_if(|relay| relay.count < queue.awaited).is_some() {}
        if queue.released && queue.awaited == queue.submitted() {
            self.all.remove(point.queue.0);
        }
    }

    /// The unsignalled semaphore that keeps `point` from being placed, or `None` if it waits for itself.
    pub(super) fn obstacle(&self, mut point: Point) -> Option<Semaphore> {
        for _ in 0..=self.all.len() {
            let command = self.get(point.queue)?.first_unplaced()?;
            match *command.after.iter().find(|after| after.point().is_none_or(|point| !self.is_placed(point)))? {
                After::Semaphore(semaphore) => return Some(semaphore),
                After::Point(next) | After::Behind(next) => point = next,
            }
        }
        None
    }
}

const KEPT: &str = "a queue with work in flight is kept";

impl Index<QueueId> for Queues {
    type Output = Queue;

    #[inline]
    fn index(&self, id: QueueId) -> &Queue {
        self.get(id).expect(KEPT)
    }
}

impl IndexMut<QueueId> for Queues {
    #[inline]
    fn index_mut(&mut self, id: QueueId) -> &mut Queue {
        self.all.get_mut(id.0).expect(KEPT)
    }
}
