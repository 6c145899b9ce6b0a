//! When queued work runs, and how the host waits for it.

use std::fmt;
use std::hash::{BuildHasher, RandomState};
use std::str::FromStr;

use drygpu_spec::random::Random;

use super::{AllocationId, Failure, Machine, Pause, Point, QueueId};

/// A real queue is finite too, and this keeps a program that never waits in flat memory.
const MAX_PENDING: usize = 1024;
/// The same for the bytes that uploads keep.
const MAX_CAPTURED: usize = 64 << 20;
/// The slices that programs get when nothing waits for them. One may be spinning in a way that looks like progress.
const EARLY_SLICES: u32 = 16;
/// The same when all work is to be run.
const LAST_SLICES: u32 = 4096;

/// When queued work runs. Races are found under every schedule; it decides which bytes a racy
/// program sees.
///
/// ```
/// # use drygpu_mock::Schedule;
/// assert_eq!("seed:7".parse(), Ok(Schedule::Seeded(7)));
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Schedule {
    /// As late as the API allows, so that a missing wait reads stale bytes every time.
    #[default]
    Late,
    /// As soon as it can.
    Eager,
    /// At moments that the seed decides.
    Seeded(u64),
}

impl Schedule {
    /// A seeded schedule with a new seed. A failure prints it.
    pub fn random() -> Self {
        Self::Seeded(RandomState::new().hash_one(()) >> 32)
    }
}

impl fmt::Display for Schedule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Late => f.write_str("late"),
            Self::Eager => f.write_str("eager"),
            Self::Seeded(seed) => write!(f, "seed:{seed}"),
        }
    }
}

impl FromStr for Schedule {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match (text, text.strip_prefix("seed:").map(str::parse)) {
            ("late", _) => Ok(Self::Late),
            ("eager", _) => Ok(Self::Eager),
            ("random", _) => Ok(Self::random()),
            (_, Some(Ok(seed))) => Ok(Self::Seeded(seed)),
            _ => Err(format!("`{text}` is not a schedule; expected `late`, `eager`, `random` or `seed:N`")),
        }
    }
}

#[derive(Debug)]
pub(super) struct Scheduler {
    schedule: Schedule,
    random: Random,
}

impl Scheduler {
    pub(super) fn new(schedule: Schedule) -> Self {
        Self { schedule, random: Random::new(if let Schedule::Seeded(seed) = schedule { seed } else { 0 }) }
    }
}

impl Machine {
    /// The schedule in use.
    pub fn schedule(&self) -> Schedule {
        self.scheduler.schedule
    }

    /// Changes the schedule.
    pub fn set_schedule(&mut self, schedule: Schedule) {
        self.scheduler = Scheduler::new(schedule);
    }

    /// Runs what `point` needs, and tells the host that it is complete. This is for a host that does nothing else
    /// meanwhile, so a program that waits for it can never end.
    #[inline]
    pub fn wait(&mut self, point: Point) -> Result<(), Failure> {
        loop {
            match self.wait_for_a_slice(point) {
                Err(Failure::Paused(Pause::Working)) => {}
                Err(Failure::Paused(Pause::Spinning(program))) => self.end_spinning(program),
                outcome => return outcome,
            }
        }
    }

    /// As [`wait`](Self::wait), but gives [`Failure::Paused`] when a program yields.
    #[inline]
    pub fn wait_for_a_slice(&mut self, point: Point) -> Result<(), Failure> {
        if !self.queues.is_awaited(point) {
            let context = self.queues[point.queue].context;
            self.reach(point)?;
            self.queues.learn(point);
            if self.sources.are_watched() {
                self.check_sources(false);
            }
            return self.trap(context).map_or(Ok(()), |trap| Err(Failure::Trapped(trap)));
        }
        self.check_trap(point.queue)
    }

    /// The point after those commands of a queue that no semaphore holds back.
    pub fn unblocked_tail(&self, queue: QueueId) -> Point {
        Point { queue, count: self.queues.get(queue).map_or(0, |queue| queue.placed) }
    }

    /// Whether all that comes before `point` has run, whether or not the host knows.
    pub fn has_run(&self, point: Point) -> bool {
        self.queues.has_run(point)
    }

    /// Runs what `point` needs until a program yields, without the host learning of it.
    pub fn reach(&mut self, point: Point) -> Result<(), Failure> {
        if !self.queues.is_placed(point) {
            return Err(Failure::Blocked(self.queues.obstacle(point)));
        }
        if let Schedule::Seeded(_) = self.scheduler.schedule {
            self.sources.is_early = true;
            self.run_at_random();
            self.sources.is_early = false;
        }
        self.run_to(point).map_err(Failure::Paused)
    }

    /// Whether `point` is complete. Work that has not run is pending when first asked about and
    /// complete the next time, so that both answers are seen and a polling loop ends. A program gets a slice each time.
    pub fn poll(&mut self, point: Point) -> Result<bool, Failure> {
        if !self.queues.has_run(point) && self.queues[point.queue].polled < point.count {
            // Only the first question about a queue's present commands is put off, however many more follow.
            self.queues[point.queue].polled = self.tail(point.queue).count;
            return Ok(false);
        }
        match self.wait_for_a_slice(point) {
            Err(Failure::Blocked(_) | Failure::Paused(_)) => Ok(false),
            outcome => outcome.map(|()| true),
        }
    }

    /// Runs every command that can run, without the host learning of it.
    pub fn drain(&mut self) {
        self.queues.ids().into_iter().for_each(|id| _ = self.run_for(self.unblocked_tail(id), LAST_SLICES));
    }

    /// Drains the queues for the last time. A program that still spins is a finding.
    pub fn shut_down(&mut self) {
        for id in self.queues.ids() {
            while let Err(pause) = self.run_for(self.unblocked_tail(id), LAST_SLICES) {
                let Pause::Spinning(program) = pause else {
                    let text = || "a kernel is still running at the end, so its accesses are not checked".into();
                    self.journal.notice("still running", text);
                    break;
                };
                self.end_spinning(program);
            }
        }
        self.check_sources(true);
        self.settle_doubts();
    }

    /// Runs the pending programs as far as they can run, so that what they use is known.
    pub fn run_programs(&mut self) {
        for point in self.programs.last_placed() {
            _ = self.run_for(point, LAST_SLICES);
        }
    }

    /// Runs the commands that use an allocation, as far as they can run.
    pub(super) fn run_users(&mut self, allocation: AllocationId) {
        let users: Vec<Point> = self.memory[allocation].history.latest().map(|(point, _)| point).collect();
        users.into_iter().for_each(|point| _ = self.run_for(point, LAST_SLICES));
    }

    /// Runs what the schedule wants to have run after a command is submitted to `id`.
    #[inline]
    pub(super) fn run_early(&mut self, id: QueueId) {
        let is_full = self.queues.get(id).is_some_and(|queue| queue.pending.len() > MAX_PENDING);
        if is_full || self.queues.captured > MAX_CAPTURED || self.scheduler.schedule != Schedule::Late {
            self.sources.is_early = true;
            self.run_unasked(id);
            self.sources.is_early = false;
        }
    }

    #[inline(never)]
    fn run_unasked(&mut self, id: QueueId) {
        match self.scheduler.schedule {
            Schedule::Late => {}
            Schedule::Eager => _ = self.run_for(self.unblocked_tail(id), EARLY_SLICES),
            Schedule::Seeded(_) => self.run_at_random(),
        }
        while let Some(queue) = self.queues.get(id).filter(|queue| queue.run < queue.placed)
            && (queue.pending.len() > MAX_PENDING || self.queues.captured > MAX_CAPTURED)
            && self.run_for(Point { queue: id, count: queue.run + 1 }, EARLY_SLICES).is_ok()
        {}
    }

    /// Runs towards `point`, which is placed, until nothing makes progress or programs have yielded `slices` times.
    fn run_for(&mut self, point: Point, slices: u32) -> Result<(), Pause> {
        let mut outcomes = (0..slices).map(|_| self.run_to(point));
        outcomes.find(|&outcome| outcome != Err(Pause::Working)).unwrap_or(Err(Pause::Working))
    }

    fn is_ready(&self, id: QueueId) -> bool {
        self.queues.get(id).is_some_and(|queue| queue.run < queue.placed) && self.holdup(id).is_none()
    }

    #[inline(never)]
    fn run_at_random(&mut self) {
        while self.scheduler.random.below(2) == 0 {
            let mut ready = self.queues.ids();
            ready.retain(|&id| self.is_ready(id));
            if ready.is_empty() {
                return;
            }
            let chosen = ready[self.scheduler.random.below(ready.len())];
            _ = self.run_next(chosen);
        }
    }

    /// Runs one command or slice of every queue but the one that has paused, whose program may be waiting for them.
    #[cold]
    fn give_turns(&mut self, paused: QueueId, mut pause: Pause) -> Pause {
        for id in self.queues.ids() {
            if id != paused && self.is_ready(id) && !matches!(self.run_next(id), Err(Pause::Spinning(_))) {
                pause = Pause::Working;
            }
        }
        pause
    }

    /// A point that must be reached before a queue's next command runs.
    #[inline(always)]
    fn holdup(&self, id: QueueId) -> Option<Point> {
        let after = &self.queues[id].pending.front()?.after;
        after.iter().filter_map(|after| after.point()).find(|&point| !self.queues.has_run(point))
    }

    /// Runs up to `point`, which is placed, or until a program yields. Chains of waits can be long, so it does not recurse.
    fn run_to(&mut self, point: Point) -> Result<(), Pause> {
        let (mut goal, mut later) = (point, Vec::new());
        loop {
            if self.queues.has_run(goal) {
                let Some(next) = later.pop() else { return Ok(()) };
                goal = next;
            } else if let Some(first) = self.holdup(goal.queue) {
                later.push(std::mem::replace(&mut goal, first));
            } else if let Err(pause) = self.run_next(goal.queue) {
                return Err(self.give_turns(goal.queue, pause));
            }
        }
    }
}
