//! Programs: commands that run a slice at a time, may fail, and say what they touched only when they end.

mod flags;
mod pending;
mod run;
#[cfg(test)]
mod tests;
mod view;

use std::fmt;

pub use drygpu_kernel::ir::Fault as Trap;
use drygpu_spec::FindingKind;
pub(super) use pending::Programs;
pub use view::{Chunk, Target, View};

use super::{Allocation, Footprint, Point, Work};
use crate::Finding;

/// Code that a queue runs, such as a kernel in an interpreter.
pub trait Program: Send {
    /// Its name in traces and findings.
    fn name(&self) -> &str;

    /// Whether it has an instruction with which it could [acquire](View::acquire) a flag.
    fn may_acquire(&self) -> bool {
        false
    }

    /// Runs for about `budget` instructions at most, where one instruction is that of a whole warp.
    fn step(&mut self, view: &mut View<'_>, budget: u64) -> Step;

    /// Reports that it waits for what can never come, and fails.
    fn abandon(&mut self, view: &mut View<'_>) -> Step {
        let (actor, name) = (view.actor(), self.name());
        let message = format!("{actor} can never end: `{name}` waits for memory that nothing will change");
        view.report(Finding::new(FindingKind::EndlessWait, message));
        Step::Fault(Trap::Deadlock)
    }

    /// All that it has touched, with one entry for a chunk at most. It is asked once, when it has ended or failed.
    fn footprint(&mut self) -> Vec<Footprint>;
}

/// How a slice ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    /// The program has ended.
    Done,
    /// It has more to do.
    Yield {
        /// False only if the slice changed nothing, and neither will the next unless something else changes memory.
        progress: bool,
    },
    /// It has failed, and has reported why. Its context runs nothing after that.
    Fault(Trap),
}

/// Why a command has not ended, after a slice of it and a turn for every other queue.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pause {
    /// Something made progress.
    Working,
    /// Nothing did: only the host can change the memory that the program at this point waits for.
    Spinning(Point),
}

/// One run of a program.
pub struct Task {
    program: Box<dyn Program>,
    may_reach: Box<dyn Fn(&Allocation) -> bool + Send>,
}

impl Task {
    /// `may_reach` says whether the API lets the program use an allocation, as things stand at the launch.
    pub fn new(program: impl Program + 'static, may_reach: impl Fn(&Allocation) -> bool + Send + 'static) -> Self {
        Self { program: Box::new(program), may_reach: Box::new(may_reach) }
    }

    pub(super) fn name(&self) -> &str {
        self.program.name()
    }

    pub(super) fn may_acquire(&self) -> bool {
        self.program.may_acquire()
    }
}

impl Work {
    /// Lets a program use only the allocations that pass `may_reach`. Other work is not changed.
    pub fn restrict(&mut self, may_reach: impl Fn(&Allocation) -> bool + Send + 'static) {
        if let Self::Program(task) = self {
            task.may_reach = Box::new(may_reach);
        }
    }
}

impl fmt::Debug for Task {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Task").field(&self.name()).finish()
    }
}
