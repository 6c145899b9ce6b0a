//! `drygpu exec`.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use drygpu_exec::{Build, Found, Job, Output, Setup, Switches};
use drygpu_mock::{Fault, Schedule, Topology};
use drygpu_spec::{Diagnostic, FindingKind};

use super::Exit;
use crate::os::atomic_file::Draft;
use crate::review::findings::Run;
use crate::suppressions::{self, Suppression};

/// This build, as `build.rs` describes it.
pub(super) const BUILD: Build =
    Build { stamp: env!("DRYGPU_BUILD"), target: env!("DRYGPU_TARGET"), package: env!("CARGO_MANIFEST_DIR") };

pub(super) const EXAMPLES: &str = "Examples:
  drygpu exec -- ./server                                on a simulated H200
  drygpu exec --strict --machine 4xislands -- ./server   fail after a finding
  drygpu exec --machine 2xintel -- ./sycl-program        behind the Level Zero loader
  drygpu exec --fault fail:cuMemAlloc:3 -- ./server      fail the third allocation
  drygpu exec --sweep -- ./server                        fail each call in turn

Exit status: the program's; 1 after a finding under --strict, what --deny names, or a bad path of a sweep; 2 bad input.";

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Denied {
    /// A call or a kernel that the simulator does not model
    NotModelled,
}

#[derive(clap::Args)]
pub(super) struct Options {
    /// A built-in machine or a machine file
    #[arg(long, value_name = "NAME|FILE", default_value = "h200")]
    machine: PathBuf,
    /// Exit with status 1 after a finding in the program or any child of it
    #[arg(long)]
    strict: bool,
    /// Tolerate a kind of finding, such as `leak`; can be repeated
    #[arg(long, value_name = "KIND", value_delimiter = ',')]
    allow: Vec<FindingKind>,
    /// Tolerate the findings that a file names by kernel, function or library
    #[arg(long, value_name = "FILE")]
    suppress: Option<PathBuf>,
    /// Exit with status 1 after this too
    #[arg(long, value_name = "WHAT")]
    deny: Vec<Denied>,
    /// Write the findings as JSON
    #[arg(long, value_name = "FILE")]
    findings: Option<PathBuf>,
    /// Write the findings as a JUnit test report
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Show the stack of every call that a finding names, such as the one that made an object
    #[arg(long)]
    stacks: bool,
    /// Find the host's plain reads and writes of pinned memory that a pending copy writes, by protecting pages
    #[arg(long)]
    watch_host: bool,
    /// fail:CALL:N[:ERROR], lose:DEVICE:CALL:N, oom:SIZE or old-driver[:VERSION]; can be repeated
    #[arg(long)]
    fault: Vec<Fault>,
    /// Run the program once for each call that can fail, and list the paths that have a finding, crash or hang
    #[arg(long, conflicts_with_all = ["findings", "junit", "trace"])]
    sweep: bool,
    /// Say which call each fault strikes, for a sweep
    #[arg(long, hide = true)]
    name_faults: bool,
    /// Write each driver call and its effects to a file
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
    /// When queued work runs: late, eager, random or seed:N
    #[arg(long, default_value = "late")]
    schedule: Schedule,
    /// Let every kernel that is not built in do nothing
    #[arg(long)]
    skip_kernels: bool,
    /// Let kernels that cannot be run, such as those with no PTX, do nothing, instead of refusing them
    #[arg(long)]
    skip_unsupported_kernels: bool,
    /// A folder whose rules/ take the place of the built-in ones
    #[arg(long, value_name = "DIR")]
    spec: Option<PathBuf>,
    /// The program and its arguments
    #[arg(value_name = "PROGRAM", required = true, trailing_var_arg = true)]
    command: Vec<OsString>,
}

pub(super) fn run(options: Options) -> Result<ExitCode, Exit> {
    if options.sweep {
        return super::sweep::run(options.command.len());
    }
    let suppressions = Arc::new(options.suppress.as_deref().map(suppressions::read).transpose()?.unwrap_or_default());
    let setup = Setup {
        topology: Topology::open(&options.machine)?,
        rules: None,
        faults: options.fault,
        schedule: options.schedule,
        allowed: options.allow,
        switches: Switches {
            trace: options.trace.is_some(),
            skip_kernels: options.skip_kernels,
            skip_unsupported_kernels: options.skip_unsupported_kernels,
            watch_host: options.watch_host,
            stacks: options.stacks || suppressions.iter().any(Suppression::needs_stacks),
            names_faults: options.name_faults,
            suppresses: !suppressions.is_empty(),
        },
    };
    let cannot_write = |path: &Path, error| Diagnostic::new(format!("cannot write {}: {error}", path.display()));
    let begin = |path: Option<PathBuf>| {
        path.map(|path| Draft::new(&path).map_err(|error| cannot_write(&path, error)).map(|it| (it, path)))
    };
    let files = [begin(options.findings).transpose()?, begin(options.junit).transpose()?];
    let used: Arc<Vec<AtomicBool>> = Arc::new(suppressions.iter().map(|_| false.into()).collect());
    let excuse = {
        let (suppressions, used) = (Arc::clone(&suppressions), Arc::clone(&used));
        Arc::new(move |found: &Found| {
            let matching = suppressions.iter().zip(&*used).filter(|(it, _)| it.matches(found));
            matching
                .inspect(|(_, used)| used.store(true, Relaxed))
                .fold(None, |first, (it, _)| first.or(Some(it.reason.clone())))
        })
    };
    let (program, args) = options.command.split_first().expect("clap requires the program");
    let (spec, trace) = (options.spec.as_deref(), options.trace.as_deref());
    let job = Job { build: BUILD, program, args, spec, trace, excuse, create: |path| Ok(Box::new(Draft::new(path)?)) };
    let (machine, denies_unmodelled) = (setup.topology.name().into(), options.deny.contains(&Denied::NotModelled));
    let outcome = &drygpu_exec::run(&job, setup)?;

    let unused: Vec<_> =
        suppressions.iter().zip(&*used).filter(|(_, used)| !used.load(Relaxed)).map(|(it, _)| &*it.place).collect();
    super::print_notes(unused.iter().map(|place| format!("drygpu: the suppression at {place} matched nothing")));
    let run = Run { program: program.display().to_string(), machine, outcome, denies_unmodelled, unused };
    for (file, render) in files.into_iter().zip([Run::json, Run::junit]) {
        if let Some((mut draft, path)) = file {
            draft.write(&render(&run)).and_then(|()| draft.commit()).map_err(|error| cannot_write(&path, error))?;
        }
    }
    let fails = (options.strict && outcome.findings() > 0) || (denies_unmodelled && outcome.unmodelled > 0);
    Ok(if fails { ExitCode::FAILURE } else { drygpu_exec::pass_on(outcome.status) })
}

impl Output for Draft {
    fn write(&mut self, text: &str) -> io::Result<()> {
        Draft::write(self, text)
    }

    fn commit(self: Box<Self>) -> io::Result<()> {
        Draft::commit(*self)
    }
}
