//! Runs a test once for each call that can fail, to exercise every error path.

use std::fmt;
use std::panic::{self, AssertUnwindSafe};

use crate::{Fault, Finding, MockAdapter};

/// What a [`sweep`] saw. It displays the paths that are not clean.
#[derive(Clone, Debug)]
#[must_use = "a sweep fails no test by itself; call `assert_clean`"]
#[non_exhaustive]
pub struct Sweep {
    /// One for each call that could fail, in order.
    pub paths: Vec<ErrorPath>,
}

/// One run of a sweep, in which one call failed.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ErrorPath {
    /// The fault that repeats this run.
    pub fault: Fault,
    /// The call that failed, such as `call 4, usm_copy`.
    pub call: String,
    /// What the mock found, leaks included.
    pub findings: Vec<Finding>,
    /// The message, if the test panicked.
    pub panic: Option<String>,
    /// Whether the test returned `Ok` all the same. That is right for code with a fallback, so it
    /// does not count against [`is_clean`](Self::is_clean).
    pub recovered: bool,
    hint: Option<String>,
}

/// Runs `test` without faults, then once for each call in it that can fail, with that call failing.
/// `mock` makes the machine for each run.
///
/// ```
/// # mod drygpu { pub use {drygpu_mock::*, drygpu_spec::*}; }
/// use drygpu::{Adapter, ContextFlags, MockAdapter, sweep};
///
/// let report = sweep(|| MockAdapter::on("h100"), |gpu| {
///     let devices = gpu.devices()?;
///     let context = gpu.context_create(&devices, ContextFlags::empty())?;
///     let ptr = gpu.usm_host_alloc(context, 64, 0)?; // A failure here leaks the context.
///     gpu.usm_free(context, ptr)?;
///     gpu.context_release(context)
/// });
/// assert!(report.paths[0].is_clean() && !report.paths[1].is_clean());
/// ```
///
/// # Panics
///
/// If the run without faults fails or has findings, if it makes no call that can fail, or if a
/// later run does not make the same calls.
#[track_caller]
pub fn sweep<T, E: fmt::Debug>(
    mock: impl Fn() -> MockAdapter,
    test: impl Fn(&mut MockAdapter) -> Result<T, E>,
) -> Sweep {
    let mut gpu = mock();
    if let Err(error) = test(&mut gpu) {
        panic!("the test fails with no fault injected: {error:?}");
    }
    let chances = gpu.state.machine.faults.chances;
    drop(gpu);
    assert!(chances > 0, "the test makes no call that can fail");
    let path = |nth| {
        let fault = Fault::fail("*", nth);
        let mut gpu = mock().with_fault(fault.clone());
        let outcome = panic::catch_unwind(AssertUnwindSafe(|| test(&mut gpu).is_ok()));
        let missed = gpu.state.machine.faults.unfired().any(|unfired| *unfired == fault);
        let Some(call) = gpu.state.machine.faults.struck.filter(|_| !missed) else {
            panic!("the test made {chances} calls that can fail at first, and fewer than {nth} when run again");
        };
        let (recovered, hint) = (matches!(outcome, Ok(true)), gpu.repeat_hint());
        let panic = outcome.err().map(|payload| panic_message(&*payload));
        ErrorPath { fault, call: call.to_string(), findings: gpu.finish(), panic, recovered, hint }
    };
    Sweep { paths: (1..=chances).map(path).collect() }
}

/// The text of a panic.
#[doc(hidden)]
pub fn panic_message(payload: &dyn std::any::Any) -> String {
    let text = payload.downcast_ref::<String>().map(String::as_str).or_else(|| payload.downcast_ref::<&str>().copied());
    text.unwrap_or("(no message)").to_owned()
}

impl ErrorPath {
    /// Whether it has no finding and no panic.
    pub fn is_clean(&self) -> bool {
        self.findings.is_empty() && self.panic.is_none()
    }
}

impl Sweep {
    /// Fails the test, showing each bad path, unless all are clean.
    #[track_caller]
    pub fn assert_clean(&self) {
        assert!(self.paths.iter().all(ErrorPath::is_clean), "{self}");
    }
}

impl fmt::Display for Sweep {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let bad: Vec<&ErrorPath> = self.paths.iter().filter(|path| !path.is_clean()).collect();
        write!(f, "{} of {} error paths leak or misbehave", bad.len(), self.paths.len())?;
        for path in bad {
            write!(f, "\n\nwhen {}, fails (fault {}):", path.call, path.fault)?;
            path.panic.iter().try_for_each(|message| write!(f, "\npanic: {message}"))?;
            path.findings.iter().try_for_each(|finding| write!(f, "\n{finding}"))?;
            path.hint.iter().try_for_each(|hint| write!(f, "\n{hint}"))?;
        }
        let recovered: Vec<&str> =
            self.paths.iter().filter(|path| path.recovered).map(|path| path.call.as_str()).collect();
        if !recovered.is_empty() {
            write!(f, "\n\nnote: the test returned Ok after a failure of {}", recovered.join("; "))?;
        }
        Ok(())
    }
}
