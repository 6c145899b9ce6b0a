//! The process of one test.

use std::panic::{self, AssertUnwindSafe};
use std::path::Path;
use std::sync::OnceLock;
use std::{fs, process};

use drygpu_exec::inside::hosted::Host;
use drygpu_mock::Finding;

use super::{STAMP, VERDICT, Verdict};

static HOST: OnceLock<Host> = OnceLock::new();

/// Runs the test, which gives its error, and ends the process.
pub(super) fn run(folder: &Path, test: impl FnOnce() -> Option<String>) -> ! {
    let host = HOST.get_or_init(|| Host::start(folder, STAMP).unwrap_or_else(|error| panic!("{error}")));
    let (error, panic) = match panic::catch_unwind(AssertUnwindSafe(|| drygpu_test_begins(test))) {
        Ok(error) => (error, None),
        Err(payload) => (None, Some(drygpu_mock::panic_message(&*payload))),
    };
    let (findings, chances) = host.finish();
    let verdict = serde_json::to_vec(&Verdict { panic, error, findings, chances }).expect("it is plain data");
    fs::write(folder.join(VERDICT), verdict).expect("the test's folder can be written");
    process::exit(0)
}

/// The stacks of findings end at this name.
#[inline(never)]
fn drygpu_test_begins<T>(test: impl FnOnce() -> T) -> T {
    std::hint::black_box(test())
}

#[track_caller]
fn host() -> &'static Host {
    HOST.get().expect("only a `#[drygpu::test]` on the simulator has findings and a trace; see `drygpu::is_simulated`")
}

/// Runs what a [`test`](macro@crate::test) has queued, and gives its findings so far. Those no longer fail it.
///
/// # Panics
///
/// Outside such a test, and on hardware.
#[track_caller]
pub fn take_findings() -> Vec<Finding> {
    host().take_findings()
}

/// The trace of a [`test`](macro@crate::test) since it began or last took it.
///
/// # Panics
///
/// Outside such a test, and on hardware.
#[track_caller]
pub fn take_trace() -> String {
    host().take_trace()
}
