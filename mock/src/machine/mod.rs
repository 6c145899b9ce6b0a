//! The simulated machine under every API: memory, queues, peers, faults and findings.
//!
//! It is a plain state machine with no globals, threads or clock. It validates nothing on behalf
//! of an API, which is the rules' job; it only refuses what it cannot carry out safely.

mod address_space;
mod area;
mod backing;
mod bitmap;
mod clock;
mod crowd;
mod device_code;
mod downloads;
mod execute;
mod faults;
mod footprints;
mod handles;
mod history;
mod host_access;
mod host_limits;
mod journal;
mod kernel;
mod launch;
mod lower;
mod memory;
mod operation;
mod peers;
mod programs;
mod queues;
mod races;
mod schedule;
mod serial_map;
mod sources;
mod spans;
mod store;
mod work;

pub use area::{Area, Region};
pub use bitmap::{Bitmap, CHUNK};
pub use clock::{Point, QueueId};
pub use device_code::{DeviceKernel, DeviceLaunch, DeviceModule, LoadedModule, MOST_THREADS, Objects};
use drygpu_spec::{Connection, FindingKind};
pub use faults::{Fault, Faults};
pub use footprints::Footprint;
pub use handles::{Description, Handles, Label, Origin};
pub use host_limits::{address_limit, writable_limit};
pub use journal::{Journal, MAX_PER_KIND};
pub use kernel::{Kernel, Launch};
pub use launch::{Code, Geometry, KernelLaunch, Pointer};
pub use lower::{Invalid, Operand};
pub use memory::{
    Allocation, AllocationId, Identity, Kind, Mapping, Memory, Pageable, Purpose, Request, Reservation, Rights, Ticket,
    Unusable, Window,
};
pub use operation::{Operation, Place};
pub use peers::Peers;
pub use programs::{Chunk, Pause, Program, Step, Target, Task, Trap, View};
pub use queues::{After, Semaphore};
pub use schedule::Schedule;
pub use work::{Bound, Work};

use crate::topology::Layout;
use crate::{Finding, Topology};

/// Why the machine did not carry something out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Failure {
    /// A device's memory is full.
    OutOfDeviceMemory,
    /// The host's memory or address space is full.
    OutOfHostMemory,
    /// The wait depends on a semaphore that is not signalled, or on itself.
    Blocked(Option<Semaphore>),
    /// The wait has run a slice of a program, and is to be made again.
    Paused(Pause),
    /// A program has failed in the queue's context.
    Trapped(Trap),
    /// The rules let through something that makes no sense, for this reason.
    Unsound(&'static str),
}

/// One simulated host with its devices.
#[derive(Debug)]
pub struct Machine {
    topology: Topology,
    /// Allocations and their bytes.
    pub memory: Memory,
    /// Which devices have enabled access to which.
    pub peers: Peers,
    /// The call in progress, findings and the trace.
    pub journal: Journal,
    /// Faults that are waiting for their call.
    pub faults: Faults,
    queues: queues::Queues,
    programs: programs::Programs,
    device_code: device_code::DeviceCode,
    /// If they are watched.
    downloads: Option<Vec<downloads::Download>>,
    sources: sources::Sources,
    scheduler: schedule::Scheduler,
    lost: Vec<bool>,
    /// Whether reading bytes that nothing wrote is a finding. It cannot be once a kernel is skipped.
    pub reports_uninitialized: bool,
    /// Whether that includes a queued copy of bytes of which some were written.
    pub reports_partial_copies: bool,
}

impl Machine {
    /// An idle machine with nothing allocated.
    pub fn new(topology: &Topology) -> Self {
        Self {
            topology: topology.clone(),
            memory: Memory::new(topology.layout()),
            peers: Peers::default(),
            journal: Journal::default(),
            faults: Faults::default(),
            queues: queues::Queues::default(),
            programs: programs::Programs::default(),
            device_code: device_code::DeviceCode::default(),
            downloads: None,
            sources: sources::Sources::default(),
            scheduler: schedule::Scheduler::new(Schedule::Late),
            lost: vec![false; topology.device_count()],
            reports_uninitialized: true,
            reports_partial_copies: true,
        }
    }

    /// What the machine is made of.
    pub fn layout(&self) -> &Layout {
        self.topology.layout()
    }

    /// Starts the call at `index` of an API's rules.
    #[inline]
    pub(crate) fn begin(&mut self, index: usize, name: &'static str) {
        self.journal.begin(name);
        if !self.faults.is_idle() {
            self.lose_due_devices(index);
        }
    }

    /// Whether `device` is lost.
    #[inline]
    pub fn is_lost(&self, device: usize) -> bool {
        self.lost.get(device) == Some(&true)
    }

    /// Loses `device` for good. The work queued for it never runs.
    pub fn lose_device(&mut self, device: usize) {
        if self.lost.get_mut(device).is_some_and(|lost| !std::mem::replace(lost, true)) {
            self.journal.effect(|| format!("lose device {device}"));
            for queue in self.queues.of_device(device) {
                self.abandon_queue(queue);
            }
        }
    }

    /// Notes that a kernel which is not built in does nothing, as the user has asked.
    pub fn skip_kernel(&mut self, name: &str) {
        self.reports_uninitialized = false;
        let text = || format!("the kernel `{name}` is skipped, so what it would write is missing");
        self.journal.notice(&format!("skip {name}"), text);
    }

    /// The finding for a call that ends in [`Failure::Unsound`].
    pub fn unsound(&self, reason: &str) -> Finding {
        let message = format!("{}, passed its rules, but {reason}", self.journal.call);
        Finding { unruled: true, ..Finding::new(FindingKind::UndefinedUse, message) }
    }

    /// The way that a copy between two allocations takes, or `None` unless both are device memory.
    pub fn route(&self, src: AllocationId, dst: AllocationId) -> Option<Connection> {
        let device = |id| Some(&self.memory[id]).filter(|allocation| allocation.kind == Kind::Device)?.device;
        Some(self.layout().connection(device(src)?, device(dst)?))
    }
}
