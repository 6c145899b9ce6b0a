//! How a simulated driver is set up, and where it speaks.

use std::sync::Arc;

use drygpu_spec::FindingKind;
use drygpu_spec::rules::Rules;

use crate::{Fault, Finding, Schedule, Topology};

/// Receives what a simulated driver has to say, at the end of each call.
pub trait Sink: Send {
    /// A bug in the program.
    fn finding(&mut self, finding: &Finding);

    /// Something that the user should know and that is no bug, such as a call that is not modelled.
    fn notice(&mut self, text: &str);

    /// More lines of the trace.
    fn trace(&mut self, lines: &str);

    /// The call that ends, before what it has to say, and how many more were not modelled.
    fn call(&mut self, _call: crate::machine::Origin, _unmodelled: u64) {}

    /// Whether it wants [`call`](Self::call) for those that have nothing to say too.
    fn wants_every_call(&self) -> bool {
        false
    }

    /// Whether it wants findings past the limit for their kind.
    fn wants_every_finding(&self) -> bool {
        false
    }
}

/// The setup of a simulated driver.
pub struct Settings {
    /// The machine.
    pub topology: Topology,
    /// Rules in place of the built-in ones.
    pub rules: Option<Arc<Rules>>,
    /// Failures to inject.
    pub faults: Vec<Fault>,
    /// When queued work runs.
    pub schedule: Schedule,
    /// Kinds of finding to drop.
    pub allowed: Vec<FindingKind>,
    /// Whether to keep a trace.
    pub trace: bool,
    /// Whether a kernel that is not built in does nothing.
    pub skip_kernels: bool,
    /// Whether a kernel that cannot be run does nothing, instead of being refused.
    pub skip_unsupported_kernels: bool,
    /// Whether the host's plain accesses to pending downloads are seen. Only one simulator of a process may do that.
    pub watches_host: bool,
    /// Whether the vendor's variables, such as `CUDA_VISIBLE_DEVICES`, apply.
    pub reads_environment: bool,
    /// The list of visible devices, in place of the vendor's variable.
    pub visible_devices: Option<String>,
    /// With none, findings and the trace stay in the simulator, and notices are dropped.
    pub sink: Option<Box<dyn Sink>>,
}

impl Settings {
    /// A plain driver for `topology`.
    pub fn new(topology: &Topology) -> Self {
        Self {
            topology: topology.clone(),
            rules: None,
            faults: Vec::new(),
            schedule: Schedule::Late,
            allowed: Vec::new(),
            trace: false,
            skip_kernels: false,
            skip_unsupported_kernels: false,
            watches_host: false,
            reads_environment: false,
            visible_devices: None,
            sink: None,
        }
    }
}
