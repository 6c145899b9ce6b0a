//! The command line. It is public only so that the binary and its tests can call it.

mod check;
mod completions;
mod devices;
mod exec;
mod fuzz;
mod results;
mod review;
mod spec;
mod sweep;

use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;

use clap::{Parser, Subcommand};
use drygpu_spec::Diagnostic;

pub use crate::target::hardware::{Devices, Opener, open_hardware};

/// Run and check GPU programs with no GPU, and prove that the stand-in tells the truth.
#[derive(Parser)]
#[command(name = "drygpu", version, after_help = format!("{EXAMPLES}\n\n{STATUS}"))]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

const EXAMPLES: &str = "Examples:
  drygpu check                       run the conformance cases on the mock
  drygpu exec --strict -- ./server   run a program without a GPU, and fail after a finding
  drygpu help exec                   the options and examples of one command";

const STATUS: &str = "Exit status: 0 all as expected, 1 a case failed, 2 bad input, 3 no driver or device.";

fn machines() -> String {
    format!("Built-in machines:\n  {}", Vec::from_iter(crate::Topology::all_builtin_names()).join(", "))
}

#[derive(Subcommand)]
enum Command {
    /// Run the conformance cases on the mock or on a real adapter
    #[command(after_help = format!("{}\n\n{}\n\n{STATUS}", machines(), check::EXAMPLES))]
    Check(check::Options),
    /// Run a CUDA or Level Zero program on a simulated machine
    #[command(after_help = format!("{}\n\n{}", machines(), exec::EXAMPLES))]
    Exec(exec::Options),
    /// Run seeded programs on the mock and on a real adapter, and compare the answers
    #[command(after_help = format!("{}\n\n{}", machines(), fuzz::EXAMPLES))]
    Fuzz(fuzz::Options),
    /// Check, measure and explain the rules and cases themselves
    #[command(subcommand, after_help = spec::EXAMPLES)]
    Spec(spec::Command),
    /// List this computer's GPUs, or capture them as a machine file
    #[command(after_help = devices::EXAMPLES)]
    Devices(devices::Options),
    /// Print a script that completes drygpu's commands and options in a shell
    #[command(after_help = completions::EXAMPLES)]
    Completions(completions::Options),
    /// Say what changed between two reports
    #[command(after_help = review::DIFF_EXAMPLES)]
    Diff(review::DiffOptions),
    /// Show reports side by side, as HTML or Markdown
    #[command(after_help = review::MATRIX_EXAMPLES)]
    Matrix(review::MatrixOptions),
    /// Join the reports of a run's shards
    #[command(after_help = review::MERGE_EXAMPLES)]
    Merge(review::MergeOptions),
    #[command(hide = true)]
    Worker(check::WorkerCommand),
}

/// Why a command ends with a status other than 0.
enum Exit {
    /// A case failed, and the output has said so.
    Failed,
    BadInput(Diagnostic),
    NoDevice(String),
    /// The signal, and how far the run had come.
    Interrupted(u8, String),
}

impl From<Diagnostic> for Exit {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::BadInput(diagnostic)
    }
}

fn bad_input(message: impl Into<String>) -> Exit {
    Exit::BadInput(Diagnostic::new(message))
}

fn no_hardware(cause: String) -> Exit {
    Exit::NoDevice(format!("{cause}\nTo run the adapter over a simulated driver, add --machine NAME."))
}

fn cannot_print(error: &io::Error) -> Exit {
    bad_input(format!("cannot write to standard output: {error}"))
}

/// Says where the built-in rules stand in for those that a `--spec` folder lacks.
fn print_notes(notes: impl IntoIterator<Item = String>) {
    for note in notes {
        // A note is not worth failing for.
        let _ = crate::os::progress::around(|| writeln!(io::stderr(), "{note}"));
    }
}

/// Standard output. Once its reader has gone, nothing more is written.
#[derive(Default)]
struct Output {
    closed: bool,
    /// Whether an error waits in `deferred`, because a run has files to write first.
    patient: bool,
    deferred: Option<Exit>,
}

impl Output {
    fn print(&mut self, text: impl Display) -> Result<(), Exit> {
        let write = || io::stdout().write_all(text.to_string().as_bytes()).and_then(|()| io::stdout().flush());
        match if self.closed { Ok(()) } else { crate::os::progress::around(write) } {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => self.closed = true,
            Err(error) if self.patient => (self.closed, self.deferred) = (true, Some(cannot_print(&error))),
            Err(error) => return Err(cannot_print(&error)),
            Ok(()) => {}
        }
        Ok(())
    }
}

/// Runs the command in this process's arguments. `open` gives the adapter behind `--adapter cuda`.
pub fn main(open: Opener) -> ExitCode {
    let command = match Cli::try_parse() {
        Ok(cli) => cli.command,
        Err(usage) if usage.use_stderr() => usage.exit(),
        Err(help) => {
            let error = help.print().err().filter(|error| error.kind() != io::ErrorKind::BrokenPipe);
            return conclude(error.map_or(Ok(()), |error| Err(cannot_print(&error))));
        }
    };
    let outcome = match command {
        Command::Check(options) => check::run(&options, &mut Output::default()),
        Command::Exec(options) => match exec::run(options) {
            Ok(status) => return status,
            Err(exit) => Err(exit),
        },
        Command::Fuzz(options) => fuzz::run(&options, &mut Output::default()),
        Command::Spec(command) => spec::run(&command, &mut Output::default()),
        Command::Devices(options) => devices::run(&options, open, &mut Output::default()),
        Command::Completions(options) => completions::run(&options, &mut Output::default()),
        Command::Diff(options) => review::diff(&options, &mut Output::default()),
        Command::Matrix(options) => review::matrix(&options, &mut Output::default()),
        Command::Merge(options) => review::merge(&options, &mut Output::default()),
        Command::Worker(options) => check::work(&options, open),
    };
    conclude(outcome)
}

fn conclude(outcome: Result<(), Exit>) -> ExitCode {
    let (status, error) = match outcome {
        Ok(()) => (0, None),
        Err(Exit::Failed) => (1, None),
        Err(Exit::BadInput(diagnostic)) => (2, Some(diagnostic)),
        Err(Exit::NoDevice(cause)) => (3, Some(Diagnostic::new(cause))),
        Err(Exit::Interrupted(signal, progress)) => (128 + signal, Some(Diagnostic::new(progress))),
    };
    if let Some(error) = error {
        // With standard error closed too, the status is all that is left to say it.
        let _ = writeln!(io::stderr(), "{error}");
    }
    ExitCode::from(status)
}
