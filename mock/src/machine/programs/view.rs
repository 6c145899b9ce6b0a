//! The machine as a program sees it during one slice.

use std::fmt;
use std::sync::MutexGuard;

use crate::Finding;
use crate::machine::clock::Clock;
use crate::machine::footprints::Mode;
use crate::machine::queues::Queue;
use crate::machine::races::Actor;
use crate::machine::{
    Allocation, AllocationId, Bitmap, Description, Identity, Kind, Machine, Point, Rights, Unusable, Window,
};

/// What an address leads to.
#[derive(Clone, Debug)]
pub struct Target {
    /// The addresses around it, and their allocation. Its id holds until the program ends.
    pub window: Window,
    /// What that allocation is.
    pub identity: Identity,
    /// Whether the API lets this program use it.
    pub is_reachable: bool,
}

/// The bytes of one chunk.
#[derive(Clone, Debug)]
pub struct Chunk {
    /// Valid until the slice ends, and for writing only if the window allows that. It need not be aligned.
    pub bytes: *mut u8,
    /// Less than a whole chunk only at the end of the allocation.
    pub size: usize,
    /// The bytes that nothing has written. This program's own stores are still among them.
    pub unwritten: Bitmap,
}

/// A program's way to memory and to the journal, for one slice.
pub struct View<'a> {
    pub(in crate::machine) machine: &'a mut Machine,
    pub(in crate::machine) point: Point,
    pub(in crate::machine) actor: Actor,
    may_reach: &'a dyn Fn(&Allocation) -> bool,
    /// Held from the first use of registered pages that other threads may share.
    lock: Option<MutexGuard<'static, ()>>,
}

impl<'a> View<'a> {
    pub(super) fn new(
        machine: &'a mut Machine,
        point: Point,
        actor: Actor,
        may_reach: &'a dyn Fn(&Allocation) -> bool,
    ) -> Self {
        machine.programs.pending.entry(point).and_modify(|pending| pending.has_started = true);
        Self { machine, point, actor, may_reach, lock: None }
    }

    /// What is at `address`. Memory that was freed after the program was submitted is still there.
    pub fn resolve(&mut self, address: u64) -> Result<Target, Unusable> {
        let Machine { memory, programs, queues, .. } = &mut *self.machine;
        let pending = programs.pending.get_mut(&self.point).expect("a program is pending until it ends");
        let since = programs.kept.partition_point(|kept| kept.tick < pending.submitted);
        let window = match programs.kept.range(since..).find(|kept| kept.addresses.contains(&address)) {
            Some(kept) => {
                let rights = memory[kept.allocation].rights();
                Window { addresses: kept.addresses.clone(), allocation: kept.allocation, offset: kept.offset, rights }
            }
            None => memory.window(address, queues[self.point.queue].device).ok_or_else(|| memory.absence(address))?,
        };
        if memory[window.allocation].alias.is_some() {
            return Err(Unusable::Denied(Rights::None));
        }
        pending.seen.insert((window.allocation, window.addresses.start.wrapping_sub(window.offset)));
        let allocation = &memory[window.allocation];
        Ok(Target { identity: **allocation, is_reachable: (self.may_reach)(allocation), window })
    }

    /// Chunk number `chunk` of an allocation that [`resolve`](Self::resolve) has given.
    ///
    /// # Panics
    ///
    /// If the allocation has no such chunk.
    pub fn chunk(&mut self, allocation: AllocationId, chunk: u64) -> Chunk {
        if self.machine.sources.are_watched() && self.machine.memory[allocation].kind != Kind::Device {
            // Checking takes the lock.
            self.lock = None;
            self.machine.check_sources(true);
        }
        let allocation = &mut self.machine.memory[allocation];
        if self.lock.is_none() {
            self.lock = allocation.lock();
        }
        allocation.chunk(chunk)
    }

    /// Counts bytes that the program has stored as written now, and not only when it ends.
    pub fn initialize(&mut self, allocation: AllocationId, chunk: u64, bytes: &Bitmap) {
        self.machine.memory[allocation].set_written(chunk, bytes, bytes);
    }

    /// Says that the program has synchronised through memory with something outside itself, as by acquiring a flag.
    /// Whatever has run or started so far then does not race with it. That can hide a race but not invent one.
    pub fn acquire(&mut self) {
        let Machine { programs, queues, .. } = &mut *self.machine;
        let mut points: Vec<Point> = queues.ids().into_iter().map(|queue| queues.reached(queue)).collect();
        for (&point, other) in programs.pending.iter_mut().filter(|(_, other)| other.has_started) {
            points.push(point);
            other.clock = Clock::of([other.clock.points(), &[self.point]].concat());
        }
        let pending = programs.pending.get_mut(&self.point).expect("a program is pending until it ends");
        pending.clock = Clock::of(points);
        pending.acquired = Some(queues.snapshot(programs.host_accesses, None));
    }

    /// Whether another command or the host has written any of these bytes, with nothing to order that and the program.
    pub(in crate::machine) fn has_unordered_write(&self, allocation: AllocationId, chunk: u64, bytes: &Bitmap) -> bool {
        let Machine { programs, memory, .. } = &*self.machine;
        let pending = &programs.pending[&self.point];
        let awaited = &programs.placed[&pending.placed];
        let before = |queue| {
            if queue == self.point.queue { u64::MAX } else { pending.clock.count(queue).max(awaited.count(queue)) }
        };
        let history = &memory[self.machine.original(allocation)].history;
        history.conflict_with_program(self.point, chunk, bytes, Mode::Read, before).is_some()
    }

    /// Whether another program has started and not ended.
    pub(in crate::machine) fn runs_beside_another(&self) -> bool {
        let Machine { programs, queues, .. } = &*self.machine;
        let has_started = |queue| {
            let next = Point { count: queues.reached(queue).count + 1, queue };
            programs.pending.get(&next).is_some_and(|other| other.has_started)
        };
        queues.ids().into_iter().any(|queue| queue != self.point.queue && has_started(queue))
    }

    pub(in crate::machine) fn queue(&self) -> &Queue {
        &self.machine.queues[self.point.queue]
    }

    /// The call and the queue of the launch. It ends in a comma, to be followed by a verb.
    pub fn actor(&self) -> impl fmt::Display + use<> {
        self.actor
    }

    /// The name of an address, and where its allocation came from and went.
    pub fn describe(&self, address: u64) -> Description {
        self.machine.memory.describe(address)
    }

    /// Records a finding.
    pub fn report(&mut self, finding: Finding) {
        self.machine.journal.report(finding);
    }

    /// Records a finding about unwritten bytes of an allocation, unless a race turns out to be their cause.
    pub fn report_unwritten(&mut self, allocation: AllocationId, finding: Finding) {
        self.machine.report_unless_raced(self.machine.original(allocation), finding);
    }
}
