//! All that the CUDA driver adds to the machine, and how a call's outcome becomes a `CUresult`.

use std::cell::Cell;
use std::collections::BTreeMap;

use drygpu_mock::driver::{BoundSimulator, Driver, Route, Settings};
use drygpu_mock::machine::{Description, Failure, Handles, Machine, QueueId};
use drygpu_mock::topology::Vendor;
use drygpu_mock::validation::{Cause, Face, Outcome, Rulebook, Stop};

use crate::attributes::Attributes;
use crate::callbacks::Callbacks;
use crate::code::{Function, Library, LibraryKernel, Link, Module};
use crate::context::{Context, Threads, trap_error};
use crate::device::Device;
use crate::events::Event;
use crate::graphs::{Captures, Graphs};
use crate::memory::{Array, Hints, Pool, Probes, Virtual};
use crate::polling::Polling;
use crate::spec::{self, errors};
use crate::streams::Stream;
use crate::transfer::Staged;

/// The state of one simulated CUDA driver.
pub struct Cuda {
    pub(crate) machine: Machine,
    rules: Rulebook,
    pub(crate) skip_kernels: bool,
    pub(crate) skip_unsupported_kernels: bool,
    pub(crate) reads_environment: bool,
    pub(crate) visible_devices: Option<String>,
    /// The visible devices, by ordinal. Empty until `cuInit` succeeds.
    pub(crate) devices: Vec<Device>,
    /// Whether this process is a fork of one that had initialised the driver.
    pub(crate) orphaned: bool,
    pub(crate) threads: Threads,
    /// The stream that the call in progress names, or null.
    pub(crate) named_stream: Cell<u64>,
    /// How many per-thread streams have been made.
    pub(crate) thread_streams: u64,
    pub(crate) callbacks: Callbacks,
    pub(crate) polling: Polling,
    pub(crate) hints: Hints,
    pub(crate) probes: Probes,
    pub(crate) staged: Option<Staged>,
    /// Whether any context has ever been made to wait for an event.
    pub(crate) has_barriers: bool,
    pub(crate) contexts: Handles<Context>,
    pub(crate) streams: Handles<Stream>,
    /// Of the streams on which any has been set.
    pub(crate) stream_attributes: BTreeMap<QueueId, Attributes>,
    pub(crate) events: Handles<Event>,
    pub(crate) pools: Handles<Pool>,
    pub(crate) arrays: Handles<Array>,
    pub(crate) objects: Handles<crate::memory::Object>,
    /// The same objects, as kernels see them.
    pub(crate) sampled: drygpu_mock::machine::Objects,
    pub(crate) modules: Handles<Module>,
    pub(crate) functions: Handles<Function>,
    pub(crate) libraries: Handles<Library>,
    pub(crate) kernels: Handles<LibraryKernel>,
    pub(crate) links: Handles<Link>,
    pub(crate) graphs: Graphs,
    pub(crate) captures: Captures,
    /// Whether a graph is being launched, whose nodes the rules saw when they were made.
    pub(crate) is_replaying: bool,
    pub(crate) virtual_memory: Virtual,
}

impl Driver for Cuda {
    const BROKEN: u32 = errors::UNKNOWN as u32;

    fn new(settings: &Settings) -> Result<Self, String> {
        let rules = Rulebook::new("cuda", &spec::BUILTIN, settings.rules.as_ref())?;
        Ok(Self {
            machine: Machine::new(&settings.topology),
            rules,
            skip_kernels: settings.skip_kernels,
            skip_unsupported_kernels: settings.skip_unsupported_kernels,
            reads_environment: settings.reads_environment,
            visible_devices: settings.visible_devices.clone(),
            devices: Vec::new(),
            orphaned: false,
            threads: Threads::default(),
            named_stream: Cell::new(0),
            thread_streams: 0,
            callbacks: Callbacks::default(),
            polling: Polling::default(),
            hints: Hints::default(),
            probes: Probes::default(),
            staged: None,
            has_barriers: false,
            contexts: Handles::new("context", 1),
            streams: Handles::new("stream", 2),
            stream_attributes: BTreeMap::new(),
            events: Handles::new("event", 3),
            pools: Handles::new("pool", 4),
            arrays: Handles::new("array", 5),
            objects: Handles::new("texture or surface", 15),
            sampled: None,
            modules: Handles::new("module", 6),
            functions: Handles::new("function", 7),
            libraries: Handles::new("library", 8),
            kernels: Handles::new("kernel", 9),
            links: Handles::new("link", 10),
            graphs: Graphs::new(),
            captures: Captures::default(),
            is_replaying: false,
            virtual_memory: Virtual::new(),
        })
    }

    #[inline]
    fn route() -> &'static Route<Self> {
        thread_local!(static BOUND: BoundSimulator<Cuda> = const { BoundSimulator::none() });
        static ROUTE: Route<Cuda> = Route::new(&BOUND);
        &ROUTE
    }

    #[inline]
    fn enter(&mut self, thread: u64) {
        if thread != self.threads.id() {
            self.switch_thread(thread);
        }
        self.named_stream.set(0);
    }

    #[inline]
    fn conclude(&mut self, outcome: Outcome) -> u32 {
        match outcome {
            Ok(()) | Err(Stop::Skipped) => 0,
            Err(stop) => self.fail(stop) as u32,
        }
    }

    fn shut_down(&mut self) {
        if self.orphaned {
            return;
        }
        self.check_registrations();
        self.machine.shut_down();
        let memory = self.machine.memory.addressed().into_iter().filter(|&id| !self.is_given_up(id));
        let mut leaks: Vec<_> = memory.map(|id| self.machine.memory.leak(id)).collect();
        leaks.extend(self.objects.leaks_where(|object| !self.is_doomed(object.context)));
        leaks.extend(self.arrays.leaks_where(|array| !self.is_doomed(array.context)));
        leaks.extend(self.events.leaks_where(|event| !self.is_doomed(event.context)));
        leaks.extend(self.streams.leaks_where(|stream| !self.is_doomed(stream.context)));
        leaks.extend(self.pools.leaks_where(|pool| !pool.is_default));
        leaks.extend(self.graphs.leaks());
        leaks.extend(self.virtual_leaks());
        leaks.extend(self.contexts.leaks_where(|context| !context.primary));
        leaks.into_iter().for_each(|leak| self.machine.journal.report(leak));
    }

    fn recover(&mut self) {
        self.machine.forget_traps();
        for context in self.contexts.handles() {
            self.contexts.need_mut(context).into_iter().for_each(|it| it.sticky = 0);
        }
    }

    fn forked(&mut self) {
        self.orphaned |= !self.devices.is_empty();
    }

    fn summary(&self) -> String {
        self.context_summary()
    }
}

impl Cuda {
    pub(crate) fn version(&self) -> i32 {
        let layout = self.machine.layout();
        // A machine of no vendor has no CUDA version of its own.
        let (major, minor) =
            if layout.vendor == Vendor::Any && layout.driver_version.0 < 2 { (13, 0) } else { layout.driver_version };
        (major * 1000 + minor * 10) as i32
    }

    #[cold]
    fn fail(&mut self, stop: Stop) -> i64 {
        let code = match stop {
            Stop::Skipped => 0,
            Stop::Answer(code) => code,
            Stop::Failed(Failure::OutOfDeviceMemory | Failure::OutOfHostMemory) => errors::OUT_OF_MEMORY,
            Stop::Failed(Failure::Blocked(_)) => {
                self.refuse_unsound("it would wait for the host function that made it")
            }
            // It sticks to the kernel's context, which need not be the call's.
            Stop::Failed(Failure::Trapped(trap)) => return trap_error(trap),
            Stop::Failed(Failure::Paused(_)) => self.refuse_unsound("it stopped waiting too soon"),
            Stop::Failed(Failure::Unsound(reason)) => self.refuse_unsound(reason),
            Stop::Refused(refusal) => {
                if let Some((topic, text)) = refusal.advice {
                    self.machine.journal.notice(&topic, || text);
                }
                match refusal.cause {
                    Cause::Rule(code) => return code,
                    Cause::Fault(code) | Cause::Undefined(Some(code)) => code,
                    Cause::Undefined(None) => errors::UNKNOWN,
                    Cause::Unmodelled => errors::NOT_SUPPORTED,
                }
            }
        };
        self.stick(code);
        code
    }

    fn refuse_unsound(&mut self, reason: &str) -> i64 {
        let finding = self.machine.unsound(reason);
        self.machine.journal.report(finding);
        errors::UNKNOWN
    }
}

impl Face for Cuda {
    drygpu_mock::face_accessors!(spec);

    fn describe(&self, kind: &str, handle: u64) -> Description {
        let special = match (kind, handle) {
            ("stream", 0 | crate::streams::LEGACY) => "the legacy stream",
            ("stream", crate::streams::PER_THREAD) => "the per-thread stream",
            (_, 0) => "null",
            _ => "an unknown handle",
        };
        (self.describe_context(handle))
            .or_else(|| self.streams.describe(handle))
            .or_else(|| self.events.describe(handle))
            .or_else(|| self.pools.describe(handle))
            .or_else(|| self.arrays.describe(handle))
            .or_else(|| self.objects.describe(handle))
            .or_else(|| self.modules.describe(handle))
            .or_else(|| self.functions.describe(handle))
            .or_else(|| self.libraries.describe(handle))
            .or_else(|| self.kernels.describe(handle))
            .or_else(|| self.links.describe(handle))
            .or_else(|| self.graphs.describe(handle))
            .or_else(|| self.virtual_memory.handles.describe(handle))
            .unwrap_or_else(|| Description::plain(special))
    }
}
