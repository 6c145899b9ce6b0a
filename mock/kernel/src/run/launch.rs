//! One launch: which blocks run when, and whether it can ever end.

use std::collections::VecDeque;
use std::hash::Hasher;
use std::sync::{Arc, Mutex};
use std::thread;

use rustc_hash::FxHasher;

use super::ahead::{Common, Crew, Dismissing, MAX_BATCH, Plan};
use super::block::{Block, Turn};
use super::memory::{Roots, Stage};
use super::registers::Registers;
use super::state::LaunchState;
use super::{Code, Config, Host, Report, Touched, report};
use crate::ir::{Fault, LANES, Unsupported, Vectors};

/// The instructions that other threads get after a fault, to count those that meet it too.
const AFTER_FAULT: u64 = 1 << 22;
/// The instructions of polling, with no change to memory, after which a loop that counts its rounds is taken to wait.
const MAX_POLLING: u64 = 1 << 27;
/// The instructions of a batch of blocks, roughly.
const BATCH: u64 = 1 << 14;
/// One core applies what all others have done, so more would gain little.
const MAX_CORES: usize = 8;

/// How a slice of a launch ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    /// It has more to do.
    Busy,
    /// It polls memory, and nothing but a change from outside can end that.
    Waiting,
    /// It has ended, perhaps with a fault.
    Done,
}

/// What a launch leaves behind.
#[derive(Debug)]
pub struct Ending {
    /// Why hardware would have stopped it, if at all.
    pub fault: Option<Fault>,
    /// What it reached, if the fault is [`Fault::Unsupported`].
    pub unsupported: Option<Unsupported>,
    /// Its bugs.
    pub reports: Vec<Report>,
    /// For each allocation in which it left values that nothing wrote, the first such store.
    pub unwritten_stores: Vec<(u64, Report)>,
    /// Whether it used a value from an atomic or volatile read.
    pub has_polled: bool,
    /// What it did to global memory.
    pub touched: Vec<Touched>,
}

/// Finds a state that comes round again, by comparing each with one that is renewed at ever longer intervals.
#[derive(Default)]
struct Cycle {
    /// The counts of changes and of started blocks, and the instructions run when either last grew.
    since: ((u64, u64), u64),
    turns: u64,
    rounds: u64,
    digest: u64,
    polls: bool,
}

/// A kernel that is running.
pub struct Launch {
    code: Arc<Code>,
    config: Config,
    state: LaunchState,
    registers: Registers,
    started: u64,
    /// The blocks that have started and not ended. The first runs next.
    resident: VecDeque<Box<Block>>,
    /// Blocks that have ended, for their memory.
    #[expect(clippy::vec_box, reason = "they move to and from `resident`")]
    spare: Vec<Box<Block>>,
    /// The count of instructions at which a launch with a fault stops.
    deadline: u64,
    cycle: Cycle,
    /// How many batches of blocks have run ahead of their turn, and held.
    pub(super) applied: usize,
}

impl Launch {
    /// A launch that has not run yet, or why the interpreter cannot hold it.
    pub fn new(code: Arc<Code>, mut config: Config) -> Result<Self, &'static str> {
        let lanes = 1..=LANES as u32;
        if !lanes.contains(&config.lanes) || !lanes.contains(&config.threads().div_ceil(config.lanes)) {
            return Err("a block must have from 1 to 32 warps");
        } else if !code.has_room_for(config.shared) {
            return Err("a block has more shared memory than any device");
        }
        config.vectors = config.vectors.min(Vectors::best());
        let (registers, mut state) = (code.registers(&config), LaunchState::default());
        state.timeline.size_for(config.blocks());
        let (resident, spare, cycle) = Default::default();
        Ok(Self { code, config, state, registers, started: 0, resident, spare, deadline: u64::MAX, cycle, applied: 0 })
    }

    /// How many blocks have ended, and how many there are.
    pub fn progress(&self) -> (u64, u64) {
        (self.started - self.resident.len() as u64, self.config.blocks())
    }

    /// Runs about `budget` instructions of a warp.
    pub fn step(&mut self, host: &mut dyn Host, budget: u64) -> Progress {
        if self.started == 0 {
            self.state.global.roots = Roots::new(&self.code, &self.config, host);
        }
        let end = self.state.executed.saturating_add(budget);
        let progress = loop {
            if let Some(plan) = self.plan(budget) {
                break self.follow(&plan, host, budget);
            }
            match self.turn(host) {
                Progress::Busy if self.state.executed < end => {}
                progress => break progress,
            }
        };
        self.state.global.close();
        progress
    }

    /// The blocks for the rest of a slice, if there is enough work to share. It does not depend on the cores.
    #[inline]
    fn plan(&self, budget: u64) -> Option<Plan> {
        let LaunchState { executed, fault, .. } = self.state;
        if executed < BATCH / 4 || fault.is_some() || !self.resident.is_empty() || self.code.may_poll() {
            return None;
        }
        let (pace, left) = (executed.div_ceil(self.started), self.config.blocks() - self.started);
        let batch = (BATCH / pace).max(1);
        // Slices grow, since threads are started for each.
        let blocks =
            (executed.saturating_mul(4).clamp(budget, budget.saturating_mul(16)) / pace).max(16 * batch).min(left);
        (left > batch && left.saturating_mul(pace) >= 8 * BATCH && pace <= MAX_BATCH / 2)
            .then(|| Plan { blocks: self.started..self.started + blocks, batch })
    }

    fn follow(&mut self, plan: &Plan, host: &mut dyn Host, budget: u64) -> Progress {
        let available = || thread::available_parallelism().map_or(1, usize::from).min(MAX_CORES);
        let cores = if self.state.timeline.is_late() { 1 } else { self.config.cores.unwrap_or_else(available) };
        self.config.cores = Some(cores);
        let (code, config, registers) = (Arc::clone(&self.code), self.config.clone(), self.registers.clone());
        let host = Common(Mutex::new(host));
        let crew = Crew::new((&code, &config, &registers), &self.state, &host, plan, cores);
        thread::scope(|scope| {
            let _helpers = Dismissing(&crew);
            // The work of a thread that cannot be started falls to the others.
            (1..cores).for_each(|_| {
                _ = thread::Builder::new().name("drygpu-kernel".into()).spawn_scoped(scope, || crew.help())
            });
            self.take_batches(plan, &crew, &mut &host, budget)
        })
    }

    fn take_batches(&mut self, plan: &Plan, crew: &Crew<'_>, host: &mut dyn Host, budget: u64) -> Progress {
        let (mut bench, mut stand_in) = (None, None);
        // Later blocks may take far longer than those from which the plan was made.
        let end = self.state.executed.saturating_add(budget.saturating_mul(256));
        for index in 0..plan.count() {
            let (blocks, before) = (plan.batch(index), self.state.executed);
            let done = crew.collect(index, &mut bench);
            if let Some(mut done) = done.filter(|it| it.holds(&mut self.state, host)) {
                let (code, config, launch) = (&*self.code, &self.config, &mut self.state);
                let Block { state: block, warps } =
                    stand_in.get_or_insert_with(|| Block::new(code, config, &self.registers));
                done.apply(blocks.start, Stage { code, config, host, launch, block, warps });
                (self.started, self.applied) = (blocks.end, self.applied + 1);
                crew.give_back(done);
            }
            while self.started < blocks.end || !self.resident.is_empty() {
                let progress = self.turn(host);
                if progress != Progress::Busy || self.state.fault.is_some() || self.state.executed - before > MAX_BATCH
                {
                    return progress;
                }
            }
            if self.started > blocks.end || self.state.executed >= end {
                break;
            } else if crew.failures() > 16 + self.applied {
                self.config.cores = Some(1);
                crew.dismiss();
            }
        }
        if self.progress().0 == self.config.blocks() { Progress::Done } else { Progress::Busy }
    }

    fn turn(&mut self, host: &mut dyn Host) -> Progress {
        if self.state.executed >= self.deadline || (self.resident.is_empty() && !self.start_block()) {
            return Progress::Done;
        }
        if self.state.timeline.is_running_out() {
            self.forget();
        }
        let mut block = self.resident.pop_front().expect("one has just been started");
        let turn = block.turn(&self.code, &self.config, &mut self.state, host);
        match self.state.fault {
            None => {}
            Some(Fault::Deadlock | Fault::Trap | Fault::Unsupported) => self.deadline = 0,
            Some(_) => self.deadline = self.deadline.min(self.state.executed + AFTER_FAULT),
        }
        if turn == Turn::Finished {
            self.spare.push(block);
            self.cycle = Cycle::default();
            return Progress::Busy;
        }
        self.resident.push_back(block);
        if turn == Turn::Stalled && self.start_block() || !self.repeats(turn) {
            return Progress::Busy;
        }
        let polls = std::mem::take(&mut self.cycle).polls;
        if polls && self.state.fault.is_none() {
            return Progress::Waiting;
        }
        self.give_up(host, "is in a loop that never ends");
        Progress::Done
    }

    fn start_block(&mut self) -> bool {
        let (code, config) = (&self.code, &self.config);
        if self.started == config.blocks() || self.resident.len() >= config.resident.max(1) as usize {
            return false;
        }
        let mut block = self.spare.pop().unwrap_or_else(|| Box::new(Block::new(code, config, &self.registers)));
        block.start(self.started, code, config, &mut self.state);
        self.started += 1;
        self.resident.push_front(block);
        true
    }

    /// Whether the launch is as it has been before, after a turn of a block that has not ended.
    fn repeats(&mut self, turn: Turn) -> bool {
        let (now, cycle) = ((self.state.changes, self.started), &mut self.cycle);
        if cycle.since.0 != now {
            *cycle = Cycle { since: (now, self.state.executed), ..Cycle::default() };
            return false;
        }
        cycle.polls |= turn == Turn::Stalled;
        cycle.turns += 1;
        if !cycle.turns.is_multiple_of(self.resident.len() as u64) {
            return false;
        }
        cycle.rounds += 1;
        if turn == Turn::Stalled && self.state.executed - cycle.since.1 > MAX_POLLING {
            return true;
        } else if cycle.rounds > 1 << 12 && !cycle.rounds.is_multiple_of(1 << 8) {
            // A loop that has gone on for so long most likely counts, and a digest costs more than its round.
            return false;
        }
        let mut hasher = FxHasher::default();
        self.resident.iter().for_each(|block| block.digest(&mut hasher));
        let repeats = cycle.rounds > 1 && cycle.digest == hasher.finish();
        if cycle.rounds.is_power_of_two() {
            cycle.digest = hasher.finish();
        }
        repeats
    }

    /// Ends a launch that is [`Progress::Waiting`] for what can never come, with a report.
    pub fn abandon(&mut self, host: &mut dyn Host) {
        let left = self.config.blocks() - self.started;
        let held = format!("; the device is full, so {left} more blocks cannot start");
        self.give_up(host, &format!("waits for memory that nothing will change{}", if left > 0 { &held } else { "" }));
        self.state.global.close();
    }

    fn give_up(&mut self, host: &mut dyn Host, what: &str) {
        if let Some(block) = self.resident.iter_mut().min_by_key(|block| block.state.index) {
            block.report_endless(&self.code, &self.config, &mut self.state, host, what);
        }
        self.deadline = 0;
    }

    /// Starts time anew. A race with an access from before is not found.
    #[cold]
    fn forget(&mut self) {
        self.state.global.forget();
        self.state.timeline = self.state.timeline.anew();
        self.spare.clear();
        for block in &mut self.resident {
            block.state.shared.forget();
            block.state.order.start(block.state.index, &mut self.state.timeline);
            block.state.barriers.forget();
            block.warps.iter_mut().for_each(|warp| warp.order.clear());
        }
    }

    /// What it has done to global memory so far.
    pub fn touched(&self) -> Vec<Touched> {
        self.state.global.touched(&self.code, self.config.cores.unwrap_or(1))
    }

    /// What it leaves behind, whether or not it has ended.
    pub fn finish(self) -> Ending {
        let touched = self.touched();
        let LaunchState { fault, unsupported, reports, mut unwritten_stores, has_polled, .. } = self.state;
        unwritten_stores.retain(|(number, _)| touched.iter().any(|it| it.key.0 == *number && it.stores_unwritten()));
        Ending { fault, unsupported, reports: report::causes(reports), unwritten_stores, has_polled, touched }
    }
}
