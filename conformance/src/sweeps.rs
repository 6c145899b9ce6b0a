//! Runs a program or a test once for each call that can fail, each time in a process of its own.

use std::io::{self, Read, Seek};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};
use std::{fmt, thread};

use drygpu_mock::Fault;
use drygpu_spec::Diagnostic;

use crate::os::progress;

/// A run hangs if it takes so many times as long as the one without a fault, and at least `LEAST_PATIENCE`.
const PATIENCE: u32 = 20;
const LEAST_PATIENCE: Duration = Duration::from_secs(10);

pub(crate) const HANGS: &str = "it hangs";

/// How one run went.
pub(crate) struct Attempt {
    /// What was wrong with it.
    pub problem: Option<String>,
    /// How many of its calls could have failed.
    pub chances: u64,
    /// All that it printed.
    pub output: String,
}

/// The paths that are not clean, in order, and how many there are in all.
pub(crate) struct Swept(Vec<(Fault, Attempt)>, u64);

/// Gives the command's status, or none if it was killed at `limit`, and all that it printed.
pub(crate) fn run_within(mut command: Command, limit: Option<Duration>) -> io::Result<(Option<ExitStatus>, String)> {
    let (mut file, start) = (tempfile::tempfile()?, Instant::now());
    let mut child = command.stdin(Stdio::null()).stdout(file.try_clone()?).stderr(file.try_clone()?).spawn()?;
    while limit.is_some_and(|limit| start.elapsed() < limit) && child.try_wait()?.is_none() {
        thread::sleep((start.elapsed() / 8).max(Duration::from_millis(1)));
    }
    let hangs = limit.is_some() && child.try_wait()?.is_none() && child.kill().is_ok();
    let (status, mut output) = (child.wait()?, Vec::new());
    file.rewind().and_then(|()| file.read_to_end(&mut output))?;
    Ok(((!hangs).then_some(status), String::from_utf8_lossy(&output).into_owned()))
}

/// Makes an attempt with no fault, and then on every core one with each fault, within a limit of time.
pub(crate) fn sweep(
    attempt: impl Fn(Option<&Fault>, Option<Duration>) -> Result<Attempt, Diagnostic> + Sync,
) -> Result<Swept, Diagnostic> {
    let (start, Attempt { problem, chances, output }) = (Instant::now(), attempt(None, None)?);
    if let Some(problem) = problem.or((chances == 0).then(|| "it makes no call that can fail".into())) {
        return Err(Diagnostic::new(format!("a sweep needs a clean run without faults:\n{output}{problem}")));
    }
    let (limit, next) = ((start.elapsed() * PATIENCE).max(LEAST_PATIENCE), AtomicU64::new(1));
    progress::add(chances as usize);
    let work = || {
        let numbers = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed)).take_while(|&nth| nth <= chances);
        let runs = numbers.map(|nth| Ok((nth, attempt(Some(&Fault::fail("*", nth)), Some(limit))?)));
        let is_bad = |run: &Result<(_, Attempt), Diagnostic>| !run.as_ref().is_ok_and(|it| it.1.problem.is_none());
        runs.inspect(|_| progress::advance()).filter(is_bad).collect::<Result<Vec<_>, _>>()
    };
    let cores = thread::available_parallelism().map_or(1, usize::from);
    let parts: Result<Vec<_>, _> = thread::scope(|scope| {
        let workers: Vec<_> = (0..cores).map(|_| scope.spawn(work)).collect();
        workers.into_iter().map(|it| it.join().unwrap_or_else(|cause| std::panic::resume_unwind(cause))).collect()
    });
    let mut bad: Vec<_> = parts?.into_iter().flatten().collect();
    bad.sort_by_key(|it| it.0);
    Ok(Swept(bad.into_iter().map(|(nth, run)| (Fault::fail("*", nth), run)).collect(), chances))
}

impl Swept {
    pub(crate) fn is_clean(&self) -> bool {
        self.0.is_empty()
    }
}

impl fmt::Display for Swept {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (fault, Attempt { problem, output, .. }) in &self.0 {
            writeln!(f, "with the fault {fault}:")?;
            output.lines().chain(problem.iter().flat_map(|it| it.lines())).try_for_each(|it| writeln!(f, "  {it}"))?;
            writeln!(f)?;
        }
        write!(f, "{} of {} error paths leak, crash, hang or misbehave", self.0.len(), self.1)
    }
}
