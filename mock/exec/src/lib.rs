//! Runs a program over a simulated driver library.
//!
//! `exec` links the library into a private folder, puts the [`Setup`] beside it, and listens on a
//! socket there. Each process that calls the library builds a simulator of its own from the setup
//! and sends the messages of `protocol`. Only the `cuda` and `level_zero` modules know which driver it is.
//!
//! The libraries themselves are binaries of the `drygpu` package, which alone defines the vendors' symbols.
//! This crate is not part of the stable interface.
#![deny(unsafe_code)]

mod cuda;
mod elf;
mod findings;
mod folder;
mod hosted;
pub mod inside;
mod level_zero;
mod library;
mod listener;
mod process;
mod protocol;
mod reporter;
mod setup;
mod stage;

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use drygpu_mock::topology::Vendor;
use drygpu_spec::Diagnostic;

pub use findings::Found;
use folder::Folder;
pub use hosted::Hosted;
pub use library::Build;
use listener::Listener;
use process::Signals;
pub use process::pass_on;
use reporter::Reporter;
pub use reporter::{Outcome, Output};
pub use setup::{Setup, Switches};
pub use stage::Stage;

/// What to run, and what to do with what the driver says.
pub struct Job<'a> {
    /// The build whose libraries the program gets.
    pub build: Build,
    /// The program, as a shell would look for it.
    pub program: &'a OsString,
    /// Its arguments.
    pub args: &'a [OsString],
    /// A folder whose rules take the place of the built-in ones.
    pub spec: Option<&'a Path>,
    /// Where the trace goes.
    pub trace: Option<&'a Path>,
    /// The reason for which a finding is tolerated, if it is.
    pub excuse: Excuse,
    /// Begins a file that the run writes.
    pub create: fn(&Path) -> io::Result<Box<dyn Output>>,
}

/// See [`Job::excuse`].
pub type Excuse = Arc<dyn Fn(&Found) -> Option<String> + Send + Sync>;

/// Runs the program to its end.
pub fn run(job: &Job<'_>, mut setup: Setup) -> Result<Outcome, Diagnostic> {
    let plan = plan(&mut setup, job.spec)?;
    let library = plan.library.find(job.build)?;
    // An installation with the drivers alone still serves programs that need no more.
    let client = plan.client.as_ref().and_then(|it| it.find(job.build).ok());
    let reporter = Reporter::new(&setup, plan.pending_faults.clone(), job)?;

    // From here on a signal waits for the program, so that the folder is always removed.
    let signals = Signals::hold();
    let folder = Folder::new().map_err(cannot_prepare)?;
    let mut command = Command::new(job.program);
    command.args(job.args);
    plan.offer(&library, client, &folder, &mut command).map_err(cannot_prepare)?;
    setup.write(folder.path(), job.build.stamp).map_err(cannot_prepare)?;
    let listener = Listener::bind(folder.path()).map_err(cannot_prepare)?;

    let cannot_run = |error| Diagnostic::new(format!("cannot run `{}`: {error}", job.program.display()));
    let child = signals.spawn(&mut command).map_err(cannot_run)?;
    let listening = listener.serve(reporter.about(child.id()));
    let status = signals.forward_until_exit(child).map_err(cannot_run)?;
    listening.stop().conclude(status)
}

fn plan(setup: &mut Setup, spec: Option<&Path>) -> Result<Plan, Diagnostic> {
    if setup.topology.layout().vendor == Vendor::Intel {
        level_zero::plan(setup, spec)
    } else {
        cuda::plan(setup, spec)
    }
}

fn cannot_prepare(error: io::Error) -> Diagnostic {
    Diagnostic::new(format!("cannot prepare a folder for the driver library: {error}"))
}

/// What one driver needs for a run, once its setup is known to be good.
struct Plan {
    library: library::Library,
    /// A library of the vendor's over the driver, which is replaced too.
    client: Option<library::Library>,
    /// The variable that gives its path to the vendor's loader. With none, it replaces the vendor's library.
    named_by: Option<&'static str>,
    /// What the program's environment has, unless the user's says otherwise.
    defaults: &'static [(&'static str, &'static str)],
    /// Words that are added to variables of the program's environment.
    appended: &'static [(&'static str, &'static str)],
    /// Symbols that the machine's driver is too old to have.
    absent: Vec<&'static str>,
    /// The faults that wait for a call.
    pending_faults: Vec<String>,
}

impl Plan {
    /// Makes `command` load these files as the driver's library and its client, through `folder`.
    fn offer(&self, library: &Path, client: Option<PathBuf>, folder: &Folder, command: &mut Command) -> io::Result<()> {
        command.envs(self.defaults.iter().copied().filter(|(name, _)| std::env::var_os(name).is_none()));
        for (name, words) in self.appended {
            let mut value = std::env::var_os(name).unwrap_or_default();
            value.push(format!(" {words}"));
            command.env(name, value);
        }
        // For the pytest plugin.
        command.env("DRYGPU_DRIVER", folder.path().join(self.library.names[0]));
        if let Some(variable) = self.named_by {
            return folder.link(library, self.library.names[0]).map(|link| _ = command.env(variable, link));
        }
        let client = client.zip(self.client.as_ref()).map(|(path, it)| folder.link(&path, it.names[0])).transpose()?;
        folder.add_library(library, self.library.names, &self.absent, client, command)
    }
}
