//! What every simulated driver library shares: settings, the lock, the panic guard and the C boundary.

mod arguments;
mod boundary;
mod exiting;
mod host_pages;
mod output;
mod pausing;
mod refusals;
mod sanitizer;
mod session;
mod settings;
mod simulator;
pub mod threads;
mod watch;

use std::sync::OnceLock;
use std::sync::atomic::AtomicBool;
use std::thread::LocalKey;

pub use arguments::{Count, In, InArray, Out, OutArray, Room, Text};
pub use boundary::{Effect, Entry};
pub use exiting::is_exiting;
pub use host_pages::host_allows;
pub use pausing::Stall;
pub use session::{Session, name_calls};
pub use settings::{Settings, Sink};
pub use simulator::{Binding, BoundSimulator, Simulator};

use crate::validation::{Face, Outcome};

/// One driver API over the machine.
pub trait Driver: Face + Send + Sized + 'static {
    /// The result of a call that has no simulator to go to, or in which the simulator panicked.
    const BROKEN: u32;

    /// The state before any call. Faults, the schedule and the trace are applied to it afterwards.
    fn new(settings: &Settings) -> Result<Self, String>;

    /// Where this API's calls go. Statics cannot be generic, so each API has its own.
    fn route() -> &'static Route<Self>;

    /// Notes which thread makes the calls from now on. Ids are never reused.
    fn enter(&mut self, _thread: u64) {}

    /// The C result of a call.
    fn conclude(&mut self, outcome: Outcome) -> u32;

    /// Runs what is queued, and reports what is left.
    fn shut_down(&mut self);

    /// Forgets that kernels have failed, so that one test's bug does not fail the next.
    fn recover(&mut self) {
        self.machine_mut().forget_traps();
    }

    /// Notes that this is now the child of a fork, with no other thread.
    fn forked(&mut self) {}

    /// What the program has set up, for a person.
    fn summary(&self) -> String;
}

/// The simulator that a thread's calls go to: the one bound to the thread, or else the process's.
pub struct Route<D: 'static> {
    bound: &'static LocalKey<BoundSimulator<D>>,
    /// Thread-local storage is slow in a library, where mostly no thread is bound.
    ever_bound: AtomicBool,
    make: OnceLock<fn() -> Simulator<D>>,
    installed: OnceLock<Simulator<D>>,
}

impl<D> Route<D> {
    /// A route with no simulator yet.
    pub const fn new(bound: &'static LocalKey<BoundSimulator<D>>) -> Self {
        Self { bound, ever_bound: AtomicBool::new(false), make: OnceLock::new(), installed: OnceLock::new() }
    }
}
