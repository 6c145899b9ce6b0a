//! The options of a run, as they travel from `exec` to each process of the program.

use std::error::Error;
use std::path::Path;
use std::sync::Arc;
use std::{fs, io};

use drygpu_mock::driver::Settings;
use drygpu_mock::{Fault, Schedule, Topology};
use drygpu_spec::FindingKind;
use drygpu_spec::rules::Rules;
use serde::{Deserialize, Serialize};

const FILE: &str = "setup";

/// How each process's simulator is built.
pub struct Setup {
    /// The machine.
    pub topology: Topology,
    /// With none, the built-in ones.
    pub rules: Option<Arc<Rules>>,
    /// The faults to inject.
    pub faults: Vec<Fault>,
    /// When queued work runs.
    pub schedule: Schedule,
    /// The kinds of finding that are tolerated.
    pub allowed: Vec<FindingKind>,
    /// The rest.
    pub switches: Switches,
}

/// What is turned on.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Switches {
    /// Calls are traced.
    pub trace: bool,
    /// Kernels that are not built in do nothing.
    pub skip_kernels: bool,
    /// Kernels that cannot be run do nothing.
    pub skip_unsupported_kernels: bool,
    /// The host's plain accesses to pending downloads are seen.
    pub watch_host: bool,
    /// The stack of every call is kept.
    pub stacks: bool,
    /// Some findings may be suppressed, so those must not use up the limit of their kind.
    pub suppresses: bool,
    /// A notice names each call that a fault makes fail.
    pub names_faults: bool,
}

/// It follows the stamp of the build that wrote it, which is its version.
#[derive(Serialize, Deserialize)]
struct Stored {
    machine: String,
    rules: Option<Rules>,
    faults: Vec<String>,
    schedule: String,
    allowed: Vec<FindingKind>,
    switches: Switches,
}

impl Setup {
    pub(super) fn settings(&self) -> Settings {
        Settings {
            rules: self.rules.clone(),
            faults: self.faults.clone(),
            schedule: self.schedule,
            allowed: self.allowed.clone(),
            trace: self.switches.trace,
            skip_kernels: self.switches.skip_kernels,
            skip_unsupported_kernels: self.switches.skip_unsupported_kernels,
            watches_host: self.switches.watch_host,
            reads_environment: true,
            ..Settings::new(&self.topology)
        }
    }

    /// The machine and the rules are copied, so the program may move or edit their files.
    pub(super) fn write(&self, folder: &Path, stamp: &str) -> io::Result<()> {
        let machine = format!("{}.yaml", self.topology.name());
        fs::write(folder.join(&machine), self.topology.to_yaml())?;
        let stored = Stored {
            machine,
            rules: self.rules.as_deref().cloned(),
            faults: self.faults.iter().map(Fault::to_string).collect(),
            schedule: self.schedule.to_string(),
            allowed: self.allowed.clone(),
            switches: self.switches,
        };
        let bytes = postcard::to_extend(&stored, Vec::from(stamp)).map_err(io::Error::other)?;
        fs::write(folder.join(FILE), bytes)
    }

    pub(super) fn read(folder: &Path, stamp: &str) -> Result<Self, Box<dyn Error>> {
        let bytes =
            fs::read(folder.join(FILE)).map_err(|error| format!("it works only under `drygpu exec` ({error})"))?;
        let bytes = bytes.strip_prefix(stamp.as_bytes()).ok_or("it was rebuilt while `exec` was running")?;
        let stored: Stored = postcard::from_bytes(bytes)?;
        Ok(Self {
            topology: Topology::open(folder.join(stored.machine))?,
            rules: stored.rules.map(Arc::new),
            faults: stored.faults.iter().map(|fault| fault.parse()).collect::<Result<_, _>>()?,
            schedule: stored.schedule.parse()?,
            allowed: stored.allowed,
            switches: stored.switches,
        })
    }
}
