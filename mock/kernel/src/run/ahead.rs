//! Runs batches of blocks on other cores, ahead of their turn.
//!
//! The launch's own thread takes the batches in order. It applies what one has [deferred](Deferred), or runs it itself if
//! nobody has taken it, or if that has given up or no longer holds. So bytes, findings and slices are the same on any
//! number of cores.

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

use super::block::{Block, Turn};
use super::memory::Deferred;
use super::registers::Registers;
use super::state::LaunchState;
use super::{Code, Config, Host, Kind, Place, Stray, Window};
use crate::ir::{Object, Stream};

/// A batch that runs more instructions than this gives up.
pub(super) const MAX_BATCH: u64 = 1 << 22;
/// For each core, how many batches ahead the helpers start, and how far they may get. The launch's thread runs those
/// that they pass over in their turn, which costs less than deferring and applying.
const LEAD: Range<usize> = 2..6;

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A host that several threads take turns at.
pub(super) struct Common<'a>(pub Mutex<&'a mut dyn Host>);

// SAFETY: other threads reach it only as a `Peeking`, and a host lets any thread peek.
unsafe impl Sync for Common<'_> {}

// SAFETY: its windows are the host's.
unsafe impl Host for &Common<'_> {
    fn open(&mut self, address: u64) -> Result<Window, Stray> {
        lock(&self.0).open(address)
    }

    fn describe(&self, address: u64, size: u64, meant: Option<u64>) -> Place {
        lock(&self.0).describe(address, size, meant)
    }

    fn print(&mut self, stream: Stream, text: &[u8]) {
        lock(&self.0).print(stream, text);
    }

    fn allocate(&mut self, size: u64) -> u64 {
        lock(&self.0).allocate(size)
    }

    fn free(&mut self, address: u64) -> Result<(), Stray> {
        lock(&self.0).free(address)
    }

    fn object(&mut self, handle: u64) -> Option<Object> {
        lock(&self.0).object(handle)
    }
}

/// The host of blocks that run ahead. They call no service, and give up at anything that they would report.
struct Peeking<'a, 'b>(&'a Common<'b>);

const GIVE_UP: Stray = Stray { kind: Kind::Undefined, allocation: 0, fatal: true };

// SAFETY: its windows are the host's, whose `free` leaves their bytes in place until the slice ends.
unsafe impl Host for Peeking<'_, '_> {
    fn open(&mut self, address: u64) -> Result<Window, Stray> {
        lock(&self.0.0).peek(address).ok_or(GIVE_UP)
    }

    fn describe(&self, _: u64, _: u64, _: Option<u64>) -> Place {
        Place::default()
    }

    fn print(&mut self, _: Stream, _: &[u8]) {}

    fn allocate(&mut self, _: u64) -> u64 {
        0
    }

    fn free(&mut self, _: u64) -> Result<(), Stray> {
        Err(GIVE_UP)
    }
}

/// Blocks that follow each other, in batches of one size.
#[derive(Clone)]
pub(super) struct Plan {
    pub blocks: Range<u64>,
    pub batch: u64,
}

impl Plan {
    pub(super) fn count(&self) -> usize {
        (self.blocks.end - self.blocks.start).div_ceil(self.batch) as usize
    }

    pub(super) fn batch(&self, index: usize) -> Range<u64> {
        let start = self.blocks.start + index as u64 * self.batch;
        start..self.blocks.end.min(start + self.batch)
    }
}

enum Batch {
    Free,
    Taken,
    /// `None` if it has given up.
    Done(Option<Deferred>),
}

#[derive(Default)]
struct Board {
    batches: Vec<Batch>,
    /// The batch whose turn it is.
    turn: usize,
    is_dismissed: bool,
    /// How many threads wait for a change.
    waiting: usize,
    failures: usize,
    spare: Vec<Deferred>,
}

/// What the cores share.
pub(super) struct Crew<'a> {
    code: &'a Code,
    config: &'a Config,
    registers: &'a Registers,
    host: &'a Common<'a>,
    plan: &'a Plan,
    cores: usize,
    /// The launch's state, as far as a block that runs ahead needs it.
    model: Mutex<LaunchState>,
    board: Mutex<Board>,
    has_changed: Condvar,
}

/// What one core keeps from one batch to the next.
pub(super) type Bench = Option<(LaunchState, Block)>;

impl<'a> Crew<'a> {
    pub(super) fn new(
        (code, config, registers): (&'a Code, &'a Config, &'a Registers),
        launch: &LaunchState,
        host: &'a Common<'a>,
        plan: &'a Plan,
        cores: usize,
    ) -> Self {
        let board = Board { batches: (0..plan.count()).map(|_| Batch::Free).collect(), ..Board::default() };
        let (model, board) = (Mutex::new(launch.ahead()), Mutex::new(board));
        Self { code, config, registers, host, plan, cores, model, board, has_changed: Condvar::new() }
    }

    /// Runs batches ahead until there are no more.
    pub(super) fn help(&self) {
        let (mut board, mut bench) = (lock(&self.board), None);
        while !board.is_dismissed && board.batches.iter().skip(board.turn + 1).any(|it| matches!(it, Batch::Free)) {
            board = self.work_or_wait(board, &mut bench);
        }
    }

    /// Gives what a batch has deferred, now that its turn has come. With `None`, the caller has to run it.
    pub(super) fn collect(&self, turn: usize, bench: &mut Bench) -> Option<Deferred> {
        let mut board = lock(&self.board);
        board.turn = turn;
        self.announce(&board);
        // Tests ask for no cores, to have the next batch run first.
        if self.cores == 0 && self.pick(&board).is_some() {
            board = self.work_or_wait(board, bench);
        }
        loop {
            match std::mem::replace(&mut board.batches[turn], Batch::Taken) {
                Batch::Free => return None,
                Batch::Taken => board = self.work_or_wait(board, bench),
                Batch::Done(done) => return done,
            }
        }
    }

    pub(super) fn give_back(&self, used: Deferred) {
        lock(&self.board).spare.push(used.emptied());
    }

    /// How many batches have given up.
    pub(super) fn failures(&self) -> usize {
        lock(&self.board).failures
    }

    /// Lets no more batches start ahead.
    pub(super) fn dismiss(&self) {
        lock(&self.board).is_dismissed = true;
        self.has_changed.notify_all();
    }

    fn announce(&self, board: &Board) {
        if board.waiting > 0 {
            self.has_changed.notify_all();
        }
    }

    /// The batch to run ahead next.
    fn pick(&self, board: &Board) -> Option<usize> {
        let [near, far] = [LEAD.start, LEAD.end].map(|lead| board.turn + (lead * self.cores).max(2));
        let is_free = |&index: &usize| matches!(board.batches.get(index), Some(Batch::Free));
        (near..far).chain((board.turn + 1..near).rev()).find(is_free).filter(|_| !board.is_dismissed)
    }

    fn work_or_wait<'b>(&'b self, mut board: MutexGuard<'b, Board>, bench: &mut Bench) -> MutexGuard<'b, Board> {
        let Some(index) = self.pick(&board) else {
            board.waiting += 1;
            board = self.has_changed.wait(board).unwrap_or_else(PoisonError::into_inner);
            board.waiting -= 1;
            return board;
        };
        let room = board.spare.pop().unwrap_or_default();
        board.batches[index] = Batch::Taken;
        drop(board);
        // A batch that panics does so again in its turn.
        let done = catch_unwind(AssertUnwindSafe(|| self.run(index, bench, room))).ok().flatten();
        let mut board = lock(&self.board);
        board.failures += usize::from(done.is_none());
        board.batches[index] = Batch::Done(done);
        self.announce(&board);
        board
    }

    fn run(&self, index: usize, bench: &mut Bench, room: Deferred) -> Option<Deferred> {
        let Self { code, config, registers, .. } = *self;
        let (mut state, mut block) =
            bench.take().unwrap_or_else(|| (lock(&self.model).ahead(), Block::new(code, config, registers)));
        let known = state.unwritten_loads.len();
        state.deferred = Some(room);
        for number in self.plan.batch(index) {
            state.deferred.as_mut()?.start_block();
            block.start(number, code, config, &mut state);
            loop {
                let turn = block.turn(code, config, &mut state, &mut Peeking(self.host));
                let has_news = !state.reports.is_empty()
                    || !state.unwritten_stores.is_empty()
                    || state.unwritten_loads.len() > known;
                if turn == Turn::Stalled || state.fault.is_some() || has_news || state.executed > MAX_BATCH {
                    return None;
                } else if turn == Turn::Finished {
                    break;
                }
            }
            state.deferred.as_mut()?.end_block(block.state.order.age(&state.timeline));
        }
        let done = Deferred::take(&mut state);
        *bench = Some((state, block));
        done
    }
}

/// Lets the helpers go however the launch's thread leaves.
pub(super) struct Dismissing<'a, 'b>(pub &'a Crew<'b>);

impl Drop for Dismissing<'_, '_> {
    fn drop(&mut self) {
        self.0.dismiss();
    }
}
