//! What `#[drygpu::test]` expands to. It is public only for that.
//!
//! The test starts its own executable again, for this one test. That process is its own simulated driver: the library
//! that a binding loads there is a shim, whose functions jump back into the executable. It leaves a verdict in a file.

mod inside;

use std::fmt::{Debug, Display};
use std::io::Write;
use std::process::Command;
use std::time::Duration;
use std::{env, fs, io, thread};

use drygpu_exec::{Hosted, Setup, Switches};
use drygpu_mock::{Fault, Schedule, Topology};
use drygpu_spec::Diagnostic;
pub use inside::{take_findings, take_trace};
use serde::{Deserialize, Serialize};

use crate::sweeps::{self, Attempt};

/// With this variable set, tests use the drivers that are installed.
const HARDWARE: &str = "DRYGPU_HARDWARE";
/// The folder of a test's own process.
const FOLDER: &str = "DRYGPU_TEST_FOLDER";
const VERDICT: &str = "verdict";
const STAMP: &str = env!("DRYGPU_BUILD");

/// The shim for each driver library, by the name of its binary.
const SHIMS: &[(&str, &[u8])] = &include!(concat!(env!("OUT_DIR"), "/shims.rs"));

#[derive(Serialize, Deserialize)]
struct Verdict {
    /// The message with which the test panicked.
    panic: Option<String>,
    /// The error that it returned.
    error: Option<String>,
    /// Its findings, and what was not modelled.
    findings: Vec<String>,
    chances: u64,
}

/// What a test can return.
pub trait Returned {
    /// The value of a test that passes.
    fn passed() -> Self;

    /// Why this one fails, if it does.
    fn error(self) -> Option<String>;
}

impl Returned for () {
    fn passed() -> Self {}

    fn error(self) -> Option<String> {
        None
    }
}

impl<E: Debug> Returned for Result<(), E> {
    fn passed() -> Self {
        Ok(())
    }

    fn error(self) -> Option<String> {
        self.err().map(|error| format!("Error: {error:?}"))
    }
}

/// The options of one test, as text. Each method is one option of the attribute.
#[derive(Default)]
pub struct Test {
    machine: Option<String>,
    faults: Vec<String>,
    schedule: Option<String>,
    allowed: Vec<String>,
    sweeps: bool,
}

#[expect(missing_docs, reason = "the attribute has the documentation")]
impl Test {
    pub fn machine(self, machine: &impl Display) -> Self {
        Self { machine: Some(machine.to_string()), ..self }
    }

    pub fn fault(mut self, fault: &impl Display) -> Self {
        self.faults.push(fault.to_string());
        self
    }

    pub fn schedule(self, schedule: &impl Display) -> Self {
        Self { schedule: Some(schedule.to_string()), ..self }
    }

    pub fn allow(mut self, kinds: &impl Display) -> Self {
        self.allowed.extend(kinds.to_string().split(',').map(|kind| kind.trim().to_owned()));
        self
    }

    pub fn sweep(self) -> Self {
        Self { sweeps: true, ..self }
    }

    #[track_caller]
    pub fn run<R: Returned>(self, body: impl FnOnce() -> R) -> R {
        let name = thread::current().name().unwrap_or_default().to_owned();
        if let Some(folder) = env::var_os(FOLDER) {
            inside::run(folder.as_ref(), || body().error());
        } else if is_simulated() {
            if let Some(failure) = self.failure(&name).unwrap_or_else(|error| Some(error.to_string())) {
                panic!("{failure}");
            }
        } else if self.faults.is_empty() && !self.sweeps {
            return body();
        } else {
            // The harness has no way to skip a test that has begun, and would hide what `eprintln` prints.
            let _ = writeln!(io::stderr(), "drygpu: {name} did not run, since only the simulator injects faults");
        }
        R::passed()
    }
}

impl Test {
    fn setup(&self, swept: Option<&Fault>) -> Result<Setup, Diagnostic> {
        fn parse<T: std::str::FromStr<Err: Display>>(text: &String) -> Result<T, Diagnostic> {
            text.parse().map_err(|error| Diagnostic::new(format!("`{text}`: {error}")))
        }
        Ok(Setup {
            topology: Topology::open(self.machine.as_deref().unwrap_or("h200"))?,
            rules: None,
            faults: self.faults.iter().map(parse).chain(swept.cloned().map(Ok)).collect::<Result<_, _>>()?,
            schedule: self.schedule.as_ref().map_or(Ok(Schedule::Late), parse)?,
            allowed: self.allowed.iter().map(parse).collect::<Result<_, _>>()?,
            switches: Switches { trace: true, stacks: true, names_faults: swept.is_some(), ..Switches::default() },
        })
    }

    /// Runs the test in a process of its own.
    fn attempt(&self, name: &str, swept: Option<&Fault>, limit: Option<Duration>) -> Result<Attempt, Diagnostic> {
        let cannot_run = |error| Diagnostic::new(format!("cannot start the test's own process: {error}"));
        let (mut command, setup) = (Command::new(env::current_exe().map_err(cannot_run)?), self.setup(swept)?);
        let seeded = matches!(setup.schedule, Schedule::Seeded(_));
        let hint = seeded.then(|| format!("note: `schedule = \"{}\"` repeats this run", setup.schedule));
        let hosted = Hosted::new(setup, SHIMS, STAMP, &mut command)?;
        command.args([name, "--exact", "--include-ignored", "--nocapture", "--quiet"]).env(FOLDER, hosted.folder());
        let (status, output) = sweeps::run_within(command, limit).map_err(cannot_run)?;
        let output = output.strip_prefix("\nrunning 1 test\n").unwrap_or(&output).to_owned();
        let verdict = fs::read(hosted.folder().join(VERDICT)).ok().and_then(|it| serde_json::from_slice(&it).ok());
        let (problems, chances) = match (status, verdict) {
            (None, _) => (vec![sweeps::HANGS.into()], 0),
            (Some(status), Some(Verdict { panic, error, findings, chances })) if status.success() => {
                // An error is the right answer to the fault of a sweep.
                (findings.into_iter().chain(panic).chain(error.filter(|_| swept.is_none())).collect(), chances)
            }
            (Some(status), _) => (vec![format!("the process of the test `{name}` gave no verdict ({status})")], 0),
        };
        let problem = (!problems.is_empty()).then(|| problems.into_iter().chain(hint).collect::<Vec<_>>().join("\n"));
        Ok(Attempt { problem, chances, output })
    }

    fn failure(&self, name: &str) -> Result<Option<String>, Diagnostic> {
        if self.sweeps {
            let swept = sweeps::sweep(|fault, limit| self.attempt(name, fault, limit))?;
            return Ok((!swept.is_clean()).then(|| swept.to_string()));
        }
        let Attempt { problem, output, .. } = self.attempt(name, None, None)?;
        print!("{output}");
        Ok(problem)
    }
}

/// Whether a [`test`](macro@crate::test) runs on the simulator, which it does unless `DRYGPU_HARDWARE` is `1`.
pub fn is_simulated() -> bool {
    env::var_os(HARDWARE).is_none_or(|value| value != "1")
}
