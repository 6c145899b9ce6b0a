//! The command line. It is public only so that the binary and its tests can call it.

mod check;
mod completions;
mod devices;
mod exec;
mod hardware;

use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;

use clap::{Parser, Subcommand};
use drygpu_spec::Diagnostic;

pub(crate) use hardware::cuda_adapter;
pub use hardware::{Devices, Opener, open_hardware};

/// Test GPU host code without a GPU, and check that the stand-in tells the truth.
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

#[derive(Subcommand)]
enum Command {
    /// Run the conformance cases on the mock or on a real adapter
    #[command(after_help = format!("{}\n\n{STATUS}", check::EXAMPLES))]
    Check(check::Options),
    /// Run a CUDA program on a simulated machine
    #[command(after_help = exec::EXAMPLES)]
    Exec(exec::Options),
    /// List this computer's GPUs, or capture them as a machine file
    #[command(after_help = devices::EXAMPLES)]
    Devices(devices::Options),
    /// Print a script that completes drygpu's commands and options in a shell
    #[command(after_help = completions::EXAMPLES)]
    Completions(completions::Options),
    #[command(hide = true)]
    Worker(check::WorkerCommand),
}

/// Why a command ends with a status other than 0.
enum Exit {
    /// A case failed, and the output has said so.
    Failed,
    BadInput(Diagnostic),
    NoDevice(String),
}

impl From<Diagnostic> for Exit {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::BadInput(diagnostic)
    }
}

fn bad_input(message: impl Into<String>) -> Exit {
    Exit::BadInput(Diagnostic::new(message))
}

/// Standard output. Once its reader has gone, nothing more is written.
#[derive(Default)]
struct Output {
    closed: bool,
}

impl Output {
    fn print(&mut self, text: impl Display) -> Result<(), Exit> {
        match if self.closed { Ok(()) } else { io::stdout().write_all(text.to_string().as_bytes()) } {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => self.closed = true,
            Err(error) => return Err(bad_input(format!("cannot write to standard output: {error}"))),
            Ok(()) => {}
        }
        Ok(())
    }
}

/// Runs the command in this process's arguments. `open` gives the adapter behind `--adapter cuda`.
pub fn main(open: Opener) -> ExitCode {
    let outcome = match Cli::parse().command {
        Command::Check(options) => check::run(&options, &mut Output::default()),
        Command::Exec(options) => match exec::run(options) {
            Ok(status) => return status,
            Err(exit) => Err(exit),
        },
        Command::Devices(options) => devices::run(&options, open, &mut Output::default()),
        Command::Completions(options) => completions::run(&options, &mut Output::default()),
        Command::Worker(options) => check::work(&options, open),
    };
    let (status, error) = match outcome {
        Ok(()) => (0, None),
        Err(Exit::Failed) => (1, None),
        Err(Exit::BadInput(diagnostic)) => (2, Some(diagnostic)),
        Err(Exit::NoDevice(cause)) => (3, Some(Diagnostic::new(cause))),
    };
    if let Some(error) = error {
        // With standard error closed too, the status is all that is left to say it.
        let _ = writeln!(io::stderr(), "{error}");
    }
    ExitCode::from(status)
}
