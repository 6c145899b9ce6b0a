//! What the driver says during one test, kept in its process in place of being sent to `exec`.

use std::ffi::{CString, c_char, c_int, c_void};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{fmt, mem, process};

use drygpu_mock::driver::{Driver, Simulator};
use serde::Serialize;

use super::python::Tracebacks;
use crate::Found;
use crate::findings::Stack;

#[derive(Default, Serialize)]
pub(super) struct Kept {
    pub found: Vec<Found>,
    /// The first call of each name.
    pub unmodelled: Vec<Unmodelled>,
    pub trace: String,
    /// The child of a fork sends what it finds, since nothing would ask for it.
    #[serde(skip)]
    process: u32,
    #[serde(skip)]
    pub tracebacks: Option<Tracebacks>,
}

/// A call that is not modelled, or that launches a kernel which is not.
#[derive(Serialize)]
pub(super) struct Unmodelled {
    pub name: &'static str,
    pub stacks: Vec<Stack>,
}

impl fmt::Display for Unmodelled {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "error[not-modelled]: the simulator cannot carry out this call of {}", self.name)?;
        self.stacks.iter().try_for_each(|stack| write!(f, "{stack}"))
    }
}

static KEPT: Mutex<Option<Kept>> = Mutex::new(None);

fn lock() -> MutexGuard<'static, Option<Kept>> {
    KEPT.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(super) fn begin() {
    *lock() = Some(Kept { process: process::id(), ..Kept::default() });
}

/// Gives nothing unless a test is in progress.
pub(super) fn with<T>(change: impl FnOnce(&mut Kept) -> T) -> Option<T> {
    lock().as_mut().filter(|kept| kept.process == process::id()).map(change)
}

/// Runs what is queued, so that its findings are in, and lets the same ones be found again.
pub(super) fn settle<D: Driver>() {
    if let Some(simulator) = Simulator::<D>::installed() {
        simulator.drain();
        simulator.take_findings();
    }
}

/// Begins a test. Raising `signal` makes Python write the thread's traceback to `file`.
extern "C" fn begin_test(file: c_int, signal: c_int) {
    begin();
    with(|kept| kept.tracebacks = Some(Tracebacks::new(file, signal)));
}

extern "C" fn start_trace<D: Driver>() {
    Simulator::<D>::with_current(false, |session| session.machine_mut().journal.start_trace());
}

/// Gives text that lasts until the next time.
fn lend(text: String) -> *const c_char {
    static LENT: Mutex<Option<CString>> = Mutex::new(None);
    LENT.lock().unwrap_or_else(PoisonError::into_inner).insert(CString::new(text).unwrap_or_default()).as_ptr()
}

extern "C" fn take_trace() -> *const c_char {
    lend(with(|kept| mem::take(&mut kept.trace)).unwrap_or_default())
}

/// Gives what was kept, as JSON. Unlike a GPU, the simulator then forgets the failures of kernels.
extern "C" fn end_test<D: Driver>() -> *const c_char {
    settle::<D>();
    if let Some(mut session) = Simulator::<D>::installed().map(Simulator::session) {
        session.machine_mut().journal.stop_trace();
        session.recover();
    }
    lend(serde_json::to_string(&lock().take().unwrap_or_default()).unwrap_or_default())
}

/// The functions that the pytest plugin calls. It comes in one wheel with the libraries, so they may change.
pub(super) fn resolve<D: Driver>(name: &str) -> Option<*const c_void> {
    Some(match name {
        "drygpu_begin_test" => begin_test as _,
        "drygpu_start_trace" => start_trace::<D> as _,
        "drygpu_take_trace" => take_trace as _,
        "drygpu_end_test" => end_test::<D> as _,
        _ => return None,
    })
}
