//! The supervisor's side: starts workers, watches the clock, and replaces those that fail.

use std::io::{self, BufRead, BufReader};
use std::net::Shutdown;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::process::{Child, Command, ExitStatus};
use std::thread;
use std::time::{Duration, Instant};

use drygpu_spec::cases::Case;

use super::{Greeting, Reply, Request, send};
use crate::os::{interrupt, progress};
use crate::report::{CaseReport, Failure, Phase};
use crate::run::Outcome;

/// How long a worker gets to exit. One that is stuck inside the kernel may never do so.
const GRACE: Duration = Duration::from_secs(5);

/// The least time that a worker gets to open its driver, however short the limit for a case.
const START: Duration = Duration::from_secs(60);

/// How often a wait for a worker looks for an interrupt.
const GLANCE: Duration = Duration::from_millis(100);

/// Makes the command that starts a worker.
type Launcher<'a> = &'a dyn Fn() -> io::Result<Command>;

/// Runs cases in workers, one at a time.
pub(crate) struct Supervisor<'a> {
    launcher: Launcher<'a>,
    timeout: Duration,
    machine: String,
    /// An error once a worker has failed to start: waiting for one again at each case would take hours.
    worker: Option<Result<Worker, String>>,
}

impl<'a> Supervisor<'a> {
    /// Starts the first worker, and returns what it has found.
    pub(crate) fn start(launcher: Launcher<'a>, timeout: Duration) -> Result<(Self, Greeting), String> {
        let (worker, greeting) = Worker::start(launcher, timeout)?;
        let machine = greeting.report.machines.join(", ");
        Ok((Self { launcher, timeout, machine, worker: Some(Ok(worker)) }, greeting))
    }

    /// Gives nothing after an interrupt: Ctrl-C kills the worker too, which is not the case's failure.
    pub(crate) fn run_unless_interrupted(&mut self, case: &Case) -> Option<CaseReport> {
        let report = interrupt::signal().is_none().then(|| self.run(case));
        progress::advance();
        report.filter(|report| report.failure.is_none() || interrupt::signal().is_none())
    }

    pub(crate) fn run(&mut self, case: &Case) -> CaseReport {
        CaseReport::timed(|| self.run_from(case, None))
    }

    /// `text` is the file of a case that is in no spec.
    pub(crate) fn run_from(&mut self, case: &Case, text: Option<&str>) -> CaseReport {
        let source = text.map(|text| (case.language.api.into(), text.into()));
        let request =
            Request { id: case.id.clone(), file: case.position.file.clone(), hash: case.hash.clone(), source };
        self.worker.take_if(|worker| case.bare && worker.as_ref().is_ok_and(|worker| worker.used));
        let worker = self.worker.take().unwrap_or_else(|| Ok(Worker::start(self.launcher, self.timeout)?.0));
        let mut phase = Phase::Start;
        let cause = match worker {
            Ok(mut worker) => match worker.run(&request, self.timeout, &mut phase) {
                Ok(outcome) => {
                    self.worker = (!outcome.spoiled).then_some(Ok(worker));
                    return outcome.report;
                }
                Err(cause) => cause,
            },
            Err(cause) => {
                self.worker = Some(Err(cause.clone()));
                format!("the driver did not come back after an earlier case: {cause}")
            }
        };
        let mut report = CaseReport::new(case);
        report.fail(&self.machine, Failure::new(case, phase, "an answer", cause));
        report
    }
}

struct Worker {
    child: Child,
    socket: BufReader<UnixStream>,
    used: bool,
}

impl Worker {
    fn start(launcher: Launcher<'_>, timeout: Duration) -> Result<(Self, Greeting), String> {
        let spawn = || {
            let (ours, theirs) = UnixStream::pair()?;
            let child = launcher()?.stdin(OwnedFd::from(theirs)).stdout(io::stderr()).spawn()?;
            io::Result::Ok(Self { child, socket: BufReader::new(ours), used: false })
        };
        let mut worker = spawn().map_err(|error| format!("cannot start a worker process: {error}"))?;
        let reply = worker.receive(Instant::now(), timeout.max(START));
        match reply.map_err(|cause| format!("the driver did not open: {cause}"))? {
            Reply::Ready(greeting) => Ok((worker, *greeting)),
            Reply::Unable(cause) => Err(cause),
            Reply::Entering(_) | Reply::Done(_) => Err("the worker answered out of turn".into()),
        }
    }

    fn run(&mut self, request: &Request, timeout: Duration, phase: &mut Phase) -> Result<Outcome, String> {
        let started = Instant::now();
        self.used = true;
        if send(self.socket.get_ref(), request).is_err() {
            return Err(self.crash());
        }
        loop {
            match self.receive(started, timeout)? {
                Reply::Entering(now) => *phase = now,
                Reply::Done(outcome) => return Ok(*outcome),
                Reply::Unable(cause) => return Err(cause),
                Reply::Ready(_) => return Err("the worker answered out of turn".into()),
            }
        }
    }

    fn receive(&mut self, started: Instant, limit: Duration) -> Result<Reply, String> {
        let late = |error: &io::Error| matches!(error.kind(), io::ErrorKind::WouldBlock | io::ErrorKind::TimedOut);
        let mut line = Vec::new();
        let read = loop {
            let left = limit.saturating_sub(started.elapsed()).clamp(Duration::from_micros(1), GLANCE);
            match self
                .socket
                .get_ref()
                .set_read_timeout(Some(left))
                .and_then(|()| self.socket.read_until(b'\n', &mut line))
            {
                Err(error) if late(&error) && started.elapsed() < limit && interrupt::signal().is_none() => {}
                read => break read,
            }
        };
        match read {
            Ok(_) if line.ends_with(b"\n") => {
                serde_json::from_slice(&line).map_err(|error| format!("the worker's answer is garbled: {error}"))
            }
            Err(error) if late(&error) => {
                // It can only have exited already.
                let _ = self.child.kill();
                Err(format!("a hang: no answer within {} s", limit.as_secs_f64()))
            }
            _ => Err(self.crash()),
        }
    }

    fn crash(&mut self) -> String {
        match self.wait() {
            Some(status) => format!("a crash: the worker ended with {status}").replace(" (core dumped)", ""),
            None => "a crash: the worker hung up".into(),
        }
    }

    fn wait(&mut self) -> Option<ExitStatus> {
        let started = Instant::now();
        while started.elapsed() < GRACE {
            if let Some(status) = self.child.try_wait().ok()? {
                return Some(status);
            }
            thread::sleep(Duration::from_millis(2));
        }
        None
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        // Hanging up asks it to exit, which lets the driver shut down in good order.
        let _ = self.socket.get_ref().shutdown(Shutdown::Both);
        if self.wait().is_none() && self.child.kill().is_ok() {
            self.wait();
        }
    }
}
