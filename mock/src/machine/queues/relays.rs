//! Host functions, through which a program may learn that the work before them is complete.
//!
//! Whether it has cannot be seen. So what only such a function can have ordered is a warning, and never a finding.

use super::Queues;
use crate::machine::{Machine, Point, QueueId};

/// Of each queue.
const MOST: usize = 4096;

/// A host function, by the number of its call, and how many commands of a queue come before it.
#[derive(Clone, Copy, Debug)]
pub(in crate::machine) struct Relay {
    pub count: u64,
    call: u64,
}

impl Queues {
    /// `point` and the points of other queues that are known to come before it.
    fn with_earlier(&self, point: Point) -> Vec<Point> {
        let clock = self.get(point.queue).map(|queue| queue.timeline.at(point.count)).unwrap_or_default();
        [clock.points(), &[point]].concat()
    }

    /// How many commands of a queue the host may know to be complete.
    pub(in crate::machine) fn told(&self, id: QueueId) -> u64 {
        self.get(id).map_or(u64::MAX, |queue| queue.awaited.max(queue.told))
    }

    /// Whether a host function after `first` may have ordered it before `second`, which the call of this number made.
    pub(in crate::machine) fn may_relay(&self, first: Point, second: Option<Point>, call: u64) -> bool {
        let relays = |queue| self.get(queue).into_iter().flat_map(|queue| &queue.relays);
        // One function can wait for another, whenever the two were queued.
        let is_held = second.is_some_and(|second| relays(second.queue).any(|it| it.count < second.count));
        relays(first.queue).any(|it| it.count >= first.count && (it.call < call || is_held))
    }
}

impl Machine {
    /// Notes that the call of this number has queued a host function after `point`.
    pub fn relay(&mut self, point: Point, call: u64) {
        for Point { queue, count } in self.queues.with_earlier(point) {
            let Some(queue) = self.queues.all.get_mut(queue.0) else { continue };
            if queue.relays.len() == MOST {
                // The next one takes its place, which can only make a warning of a finding.
                queue.relays[1].call = queue.relays[0].call;
                queue.relays.pop_front();
            }
            if queue.relays.back().map_or(queue.awaited, |last| last.count + 1) <= count {
                queue.relays.push_back(Relay { count, call });
            }
        }
    }

    /// Notes that such a function starts, all before it having run.
    pub fn tell(&mut self, point: Point, call: u64) {
        self.relay(point, call);
        for Point { queue, count } in self.queues.with_earlier(point) {
            self.queues.all.get_mut(queue.0).into_iter().for_each(|queue| queue.told = queue.told.max(count));
        }
        self.check_sources(true);
    }
}
