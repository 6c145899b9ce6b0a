//! Prints what the driver says, writes the trace, and sums the run up.

use std::collections::HashMap;
use std::fmt::Display;
use std::io::{self, Write};
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::ExitStatus;

use drygpu_mock::Schedule;
use drygpu_mock::machine::MAX_PER_KIND;
use drygpu_spec::{Diagnostic, FindingKind};

use super::protocol::{Message, News};
use super::{Excuse, Found, Job, Setup};

const TRACE_HEADING: &str = "# drygpu trace, version: 1\n";

/// A file that is being written. Dropping it leaves what was there before.
pub trait Output: Send {
    /// Adds to it.
    fn write(&mut self, text: &str) -> io::Result<()>;

    /// Puts it in its place.
    fn commit(self: Box<Self>) -> io::Result<()>;
}

/// How a run went.
#[derive(Default)]
pub struct Outcome {
    /// How the program ended.
    pub status: ExitStatus,
    /// The findings, suppressed ones too.
    pub found: Vec<Found>,
    /// How many more count, which were past the limit of their kind or could not be sent.
    pub unlisted: usize,
    /// How many calls and kernels were not modelled.
    pub unmodelled: u64,
    /// The most calls of one process that could have been made to fail.
    pub chances: u64,
}

impl Outcome {
    /// How many findings are not suppressed.
    pub fn findings(&self) -> usize {
        self.unlisted + self.found.iter().filter(|found| found.suppressed.is_none()).count()
    }
}

pub(super) struct Reporter {
    schedule: Schedule,
    /// The id of the process that `exec` started.
    program: u32,
    /// In the order in which they first spoke. Messages count them from 1, as ids differ from run to run.
    processes: Vec<Process>,
    outcome: Outcome,
    excuse: Excuse,
    /// By process, kind and reason for suppression.
    counts: HashMap<(usize, FindingKind, Option<String>), u64>,
    /// The faults that have fired in no process that has ended.
    unfired: Vec<String>,
    trace: Option<Trace>,
}

#[derive(Default)]
struct Process {
    id: u32,
    running: bool,
    has_findings: bool,
}

struct Trace {
    path: PathBuf,
    /// The first error ends the trace.
    file: io::Result<Box<dyn Output>>,
    /// The number of the process that wrote the last line.
    process: usize,
}

pub(super) fn say(text: impl Display) {
    // With standard error closed, the status is all that is left to say it.
    let _ = io::stderr().write_all(format!("{text}\n").as_bytes());
}

fn cannot_write(path: &Path, error: &io::Error) -> Diagnostic {
    Diagnostic::new(format!("cannot write the trace to {}: {error}", path.display()))
}

impl Reporter {
    pub(super) fn new(setup: &Setup, pending_faults: Vec<String>, job: &Job<'_>) -> Result<Self, Diagnostic> {
        let open = |path: &Path| {
            let file = (job.create)(path).and_then(|mut file| file.write(TRACE_HEADING).map(|()| file));
            file.map(|file| Trace { path: path.into(), file: Ok(file), process: 1 }).map_err(|e| cannot_write(path, &e))
        };
        let (schedule, trace) = (setup.schedule, job.trace.map(open).transpose()?);
        setup.rules.iter().filter_map(|rules| rules.note()).for_each(|note| say(format_args!("drygpu: {note}")));
        let ((processes, outcome, counts), excuse) = (Default::default(), job.excuse.clone());
        Ok(Self { schedule, program: 0, processes, outcome, excuse, counts, unfired: pending_faults, trace })
    }

    pub(super) fn about(self, program: u32) -> Self {
        Self { program, ..self }
    }

    fn index_of(&mut self, id: u32, is_new: bool) -> usize {
        self.processes.iter().rposition(|known| known.id == id && !is_new).unwrap_or_else(|| {
            self.processes.push(Process { id, ..Process::default() });
            self.processes.len() - 1
        })
    }

    pub(super) fn hear_trace(&mut self, id: u32, line: &str) {
        let number = self.index_of(id, false) + 1;
        self.trace.iter_mut().for_each(|trace| trace.write(number, line));
    }

    pub(super) fn hear(&mut self, Message { process: id, news }: Message) {
        // A process that starts under a known id has called `exec`, or has been given a dead one's id.
        let index = self.index_of(id, matches!(news, News::Started));
        let (process, number) = (&mut self.processes[index], index + 1);
        match news {
            News::Started => process.running = true,
            News::Unmodelled(more) => self.outcome.unmodelled += more,
            News::Finding(mut found) => {
                found.suppressed = (self.excuse)(&found);
                let count = self.counts.entry((number, found.kind, found.suppressed.clone())).or_default();
                *count += 1;
                let (mut text, program, counts) =
                    (found.to_string(), found.program.clone(), found.suppressed.is_none());
                if *count > MAX_PER_KIND {
                    self.outcome.unlisted += usize::from(counts);
                    return;
                }
                self.outcome.found.push(found);
                if !counts {
                    return;
                }
                process.has_findings = true;
                if id != self.program {
                    text += &format!("\n  in: process {number}, {program}");
                }
                if let Schedule::Seeded(_) = self.schedule {
                    text += &format!("\n  note: `--schedule {}` repeats this run", self.schedule);
                }
                say(text);
            }
            News::TraceLost(cause) => self.trace.iter_mut().for_each(|it| it.file = Err(io::Error::other(&*cause))),
            News::Notice(text) => say(format_args!("drygpu: {text}")),
            News::Ended { summary, unfired, chances } => {
                self.outcome.chances = self.outcome.chances.max(chances);
                process.running = false;
                self.unfired.retain(|fault| unfired.contains(fault));
                if summary.lines().skip(1).count() > usize::from(!process.has_findings) {
                    let whose = if id == self.program { String::new() } else { format!("process {number}: ") };
                    say(format_args!("drygpu: {whose}{}", summary.trim_end()));
                }
            }
        }
    }

    /// Counts findings that their processes had to print for themselves.
    pub(super) fn count_unsent(&mut self, findings: usize) {
        self.outcome.unlisted += findings;
    }

    pub(super) fn conclude(self, status: ExitStatus) -> Result<Outcome, Diagnostic> {
        // A process that left without a word may have met any fault.
        if !self.processes.iter().any(|process| process.running) {
            self.unfired.iter().for_each(|fault| say(format_args!("drygpu: the fault {fault} never fired")));
        }
        let (findings, unmodelled) = (self.outcome.findings(), self.outcome.unmodelled);
        let suppressed: u64 = self.counts.iter().filter(|(key, _)| key.2.is_some()).map(|(_, count)| count).sum();
        if findings > 0 || unmodelled > 0 || suppressed > 0 {
            let mut counts = format!("{findings} finding{}", if findings == 1 { "" } else { "s" });
            counts.extend((suppressed > 0).then(|| format!(", {suppressed} suppressed")));
            counts.extend(
                (unmodelled > 0)
                    .then(|| format!(", {unmodelled} call{} not modelled", if unmodelled == 1 { "" } else { "s" })),
            );
            let ending = match (status.code(), status.signal()) {
                (_, Some(signal)) => format!("was ended by signal {signal}"),
                (code, None) => format!("exited with status {}", code.unwrap_or_default()),
            };
            say(format_args!("drygpu: {counts}; the program {ending}"));
        }
        if let Some(Trace { path, file, .. }) = self.trace {
            file.and_then(Output::commit).map_err(|error| cannot_write(&path, &error))?;
        }
        Ok(Outcome { status, ..self.outcome })
    }
}

impl Trace {
    fn write(&mut self, process: usize, lines: &str) {
        let heading = if process == self.process { String::new() } else { format!("# process {process}\n") };
        self.process = process;
        if let Ok(Err(error)) = self.file.as_mut().map(|file| file.write(&(heading + lines))) {
            self.file = Err(error);
        }
    }
}
