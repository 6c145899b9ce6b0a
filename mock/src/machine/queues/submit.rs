//! Makes and ends queues, submits commands to them, and places those.

use std::mem;

use smallvec::SmallVec;

use super::{After, Command, Queue, Semaphore};
use crate::machine::clock::Timeline;
use crate::machine::{Failure, Label, Machine, Origin, Point, QueueId, Work};

impl Machine {
    /// Makes a queue for a root device. When a program fails, so do all the queues that have the same `context`.
    pub fn create_queue(&mut self, device: usize, context: u64, label: Label) -> QueueId {
        self.queues.issued += 1;
        let id = QueueId(self.queues.issued);
        let (pending, timeline, relays) = Default::default();
        let queue = Queue {
            label,
            device,
            context,
            pending,
            placed: 0,
            run: 0,
            awaited: 0,
            told: 0,
            relays,
            polled: 0,
            timeline,
            hint: None,
            released: false,
        };
        self.queues.all.insert(id.0, queue);
        id
    }

    /// Says that no more commands will come. Those that are queued still run.
    pub fn release_queue(&mut self, id: QueueId) {
        if let Some(queue) = self.queues.all.get_mut(id.0) {
            queue.released = true;
            let count = queue.awaited;
            self.queues.learn(Point { queue: id, count });
        }
    }

    /// Drops a queue's commands without running them, and counts them as complete.
    pub fn abandon_queue(&mut self, id: QueueId) {
        let Some(queue) = self.queues.all.get_mut(id.0) else { return };
        let (first, count) = (queue.run + 1, queue.submitted());
        self.queues.unplaced -= (count - queue.placed) as usize;
        (queue.placed, queue.run, queue.timeline) = (count, count, Timeline::default());
        for (count, command) in (first..).zip(mem::take(&mut queue.pending)) {
            self.forget_program(Point { queue: id, count });
            self.queues.captured -= command.work.captured();
            command.work.each_access(|access| {
                self.memory[access.region.allocation].end_watch(Point { queue: id, count }, access.region.area);
                self.memory.let_go(access.region.allocation);
            });
        }
        self.queues.learn(Point { queue: id, count });
        self.place_all();
    }

    /// The point after all that has been submitted to a queue.
    #[inline]
    pub fn tail(&self, queue: QueueId) -> Point {
        Point { queue, count: self.queues.get(queue).map_or(0, Queue::submitted) }
    }

    /// Whether the host knows `point` to be complete.
    #[inline]
    pub fn is_awaited(&self, point: Point) -> bool {
        self.queues.is_awaited(point)
    }

    /// Whether the host has waited for every command.
    #[inline]
    pub fn is_idle(&self) -> bool {
        self.queues.awaited == self.queues.submitted
    }

    /// The unsignalled semaphore that `point` is behind, if any.
    pub fn obstacle(&self, point: Point) -> Option<Semaphore> {
        if self.queues.is_placed(point) { None } else { self.queues.obstacle(point) }
    }

    /// Gives a likely cause to add to the next race that involves `queue`.
    pub fn hint(&mut self, queue: QueueId, note: String) {
        if let Some(queue) = self.queues.all.get_mut(queue.0) {
            queue.hint = Some(note);
        }
    }

    /// Queues `work`, and gives the point at which it is complete.
    pub fn submit(&mut self, id: QueueId, after: &[After], work: Work) -> Result<Point, Failure> {
        self.vet(&work)?;
        let queue = self.queues.get(id).ok_or(Failure::Unsound("a queue is gone"))?;
        let (point, origin) = (Point { queue: id, count: queue.submitted() + 1 }, self.journal.call);
        let is_next = queue.placed + 1 == point.count;
        self.check_trap(id)?;
        if let Work::Program(_) = work {
            self.programs.submit(point);
        }
        if self.downloads.is_some() {
            self.note_downloads(point, origin, &work);
        }
        self.trace_work(id, &work);
        work.each_access(|access| self.memory.hold(access.region.allocation));
        self.queues.unplaced += 1;
        self.queues.submitted += 1;
        self.queues.captured += work.captured();
        if is_next && self.queues.can_place(after) {
            self.place(point, origin, after, &work);
        }
        let after = if after.is_empty() { SmallVec::new() } else { SmallVec::from_slice(after) };
        self.queues[id].pending.push_back(Command { origin, after, work });
        self.run_early(id);
        Ok(point)
    }

    /// Lets the commands behind `semaphore` go: now, or once `by` is complete. Later commands must not name it.
    pub fn signal_semaphore(&mut self, semaphore: Semaphore, by: Option<Point>) {
        if self.queues.unplaced == 0 {
            return;
        }
        for command in self.queues.all.values_mut().flat_map(|queue| &mut queue.pending) {
            let waits = command.after.len();
            command.after.retain(|after| *after != After::Semaphore(semaphore));
            command.after.extend(by.filter(|_| command.after.len() < waits).map(After::Point));
        }
        self.resume();
    }

    /// Signals a semaphore that only one command names, which is the first of `id` that is held back.
    pub fn signal_next_semaphore(&mut self, id: QueueId, semaphore: Semaphore) {
        let Some(queue) = self.queues.all.get_mut(id.0) else { return };
        if let Some(command) = queue.pending.get_mut((queue.placed - queue.run) as usize) {
            command.after.retain(|after| *after != After::Semaphore(semaphore));
            self.resume();
        }
    }

    fn resume(&mut self) {
        self.place_all();
        self.queues.ids().into_iter().for_each(|id| self.run_early(id));
    }

    fn place_all(&mut self) {
        let ids = self.queues.ids();
        while self.queues.unplaced > 0 && ids.iter().filter(|&&id| self.place_next(id)).count() > 0 {}
    }

    /// Places a queue's first command that is not placed, if it can be.
    fn place_next(&mut self, id: QueueId) -> bool {
        let Some(queue) = self.queues.get(id) else { return false };
        if !queue.first_unplaced().is_some_and(|command| self.queues.can_place(&command.after)) {
            return false;
        }
        let (point, at) = (Point { queue: id, count: queue.placed + 1 }, (queue.placed - queue.run) as usize);
        // The work is taken out for the moment, so that the machine can change beside it.
        let command = &mut self.queues[id].pending[at];
        let (origin, after, work) =
            (command.origin, command.after.clone(), mem::replace(&mut command.work, Work::Nothing));
        self.place(point, origin, &after, &work);
        self.queues[id].pending[at].work = work;
        true
    }

    #[inline(always)]
    fn place(&mut self, point: Point, origin: Origin, after: &[After], work: &Work) {
        let clock = self.queues.advance_clock(point.queue, point.count, after);
        self.queues[point.queue].placed = point.count;
        self.queues.unplaced -= 1;
        self.record_accesses(point, origin, &clock, work);
    }

    /// For each queue that a semaphore holds back: its name, the call that waits, and the semaphore.
    pub fn stuck(&self) -> Vec<(Label, Origin, Option<Semaphore>)> {
        let first = |id| {
            let queue = &self.queues[id];
            Some((queue.label, queue.first_unplaced()?.origin, self.queues.obstacle(self.tail(id))))
        };
        self.queues.ids().into_iter().filter_map(first).collect()
    }
}
