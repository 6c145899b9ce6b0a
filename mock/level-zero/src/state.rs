//! All that the Level Zero driver adds to the machine, and how a call's outcome becomes a `ze_result_t`.

use std::collections::BTreeMap;
use std::ffi::CString;

use drygpu_mock::driver::threads::Thread;
use drygpu_mock::driver::{BoundSimulator, Driver, Out, Route, Settings};
use drygpu_mock::machine::{Description, Failure, Handles, Machine};
use drygpu_mock::validation::{Cause, Face, Outcome, Rulebook, Stop};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::context::{Abandoned, Context};
use crate::device::Device;
use crate::events::{Event, Pool};
use crate::images::Image;
use crate::kernels::{Function, Module};
use crate::lists::{List, Stall};
use crate::memory::Physical;
use crate::queues::Fence;
use crate::samplers::Sampler;
use crate::spec::{self, errors};
use crate::tables::cells;

/// What a program is to release itself, and not leave to a runtime.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Leftovers {
    All,
    Memory,
    Nothing,
}

/// The state of one simulated Level Zero driver.
pub struct LevelZero {
    pub(crate) machine: Machine,
    rules: Rulebook,
    pub(crate) skip_kernels: bool,
    pub(crate) skip_unsupported_kernels: bool,
    pub(crate) reads_environment: bool,
    pub(crate) visible_devices: Option<String>,
    pub(crate) initialized: bool,
    /// Which of the things that are left at the end are leaks of the program's.
    pub(crate) leftovers: Leftovers,
    /// Whether this process is a fork of one that had initialised the driver.
    orphaned: bool,
    pub(crate) thread: u64,
    /// For each thread, why its latest call that failed did so.
    pub(crate) last_errors: FxHashMap<u64, CString>,
    /// How many threads are waiting for another to signal.
    pub(crate) sleepers: usize,
    /// Those of them that wait with no time-out, and have looked since the latest signal.
    pub(crate) stranded: Vec<Thread>,
    /// For each list that waits for an event with no signal, its latest command that does.
    pub(crate) stalls: Vec<Stall>,
    /// The visible root devices, in order.
    pub(crate) roots: Vec<u64>,
    /// Null until it is asked for.
    pub(crate) default_context: u64,
    pub(crate) drivers: Handles<()>,
    pub(crate) devices: Handles<Device>,
    pub(crate) contexts: Handles<Context>,
    pub(crate) lists: Handles<List>,
    pub(crate) pools: Handles<Pool>,
    pub(crate) events: Handles<Event>,
    pub(crate) images: Handles<Image>,
    pub(crate) modules: Handles<Module>,
    pub(crate) logs: Handles<String>,
    pub(crate) kernels: Handles<Function>,
    pub(crate) queues: Handles<List>,
    pub(crate) fences: Handles<Fence>,
    pub(crate) physical: Handles<Physical>,
    pub(crate) samplers: Handles<Sampler>,
    /// The device of each vertex of the fabric, and the vertices of each edge.
    pub(crate) vertices: Handles<u64>,
    pub(crate) edges: Handles<[u64; 2]>,
    /// The events and kernels that went with their pool or module, and that the program has not destroyed yet.
    pub(crate) orphans: FxHashSet<u64>,
    /// The context of each reservation, by its first address.
    pub(crate) reservations: BTreeMap<u64, u64>,
    pub(crate) abandoned: BTreeMap<u64, Abandoned>,
    /// The latest time that the devices' clock has shown.
    pub(crate) ticks: u64,
}

impl Driver for LevelZero {
    const BROKEN: u32 = errors::UNKNOWN as u32;

    fn new(settings: &Settings) -> Result<Self, String> {
        let rules = Rulebook::new("level-zero", &spec::BUILTIN, settings.rules.as_ref())?;
        let mut ze = Self {
            machine: Machine::new(&settings.topology),
            rules,
            skip_kernels: settings.skip_kernels,
            skip_unsupported_kernels: settings.skip_unsupported_kernels,
            reads_environment: settings.reads_environment,
            visible_devices: settings.visible_devices.clone(),
            initialized: false,
            leftovers: Leftovers::All,
            orphaned: false,
            thread: 0,
            last_errors: FxHashMap::default(),
            sleepers: 0,
            stranded: Vec::new(),
            stalls: Vec::new(),
            roots: Vec::new(),
            default_context: 0,
            drivers: cells::table("driver", 0)?,
            devices: cells::table("device", 1)?,
            contexts: cells::table("context", 2)?,
            lists: cells::table("list", 3)?,
            pools: cells::table("pool", 4)?,
            events: cells::table("event", 5)?,
            images: cells::table("image", 6)?,
            modules: cells::table("module", 7)?,
            logs: cells::table("log", 8)?,
            kernels: cells::table("kernel", 9)?,
            queues: cells::table("queue", 10)?,
            fences: cells::table("fence", 11)?,
            physical: cells::table("physical memory", 12)?,
            samplers: cells::table("sampler", 13)?,
            vertices: cells::table("vertex", 14)?,
            edges: cells::table("edge", 15)?,
            orphans: FxHashSet::default(),
            reservations: BTreeMap::new(),
            abandoned: BTreeMap::new(),
            ticks: 0,
        };
        let made = ze.add(|ze| &mut ze.drivers, ()).and_then(|_| ze.find_devices());
        made.map(|()| ze).map_err(|_| "cannot make the handles of the devices".into())
    }

    #[inline]
    fn route() -> &'static Route<Self> {
        thread_local!(static BOUND: BoundSimulator<LevelZero> = const { BoundSimulator::none() });
        static ROUTE: Route<LevelZero> = Route::new(&BOUND);
        &ROUTE
    }

    #[inline]
    fn enter(&mut self, thread: u64) {
        self.thread = thread;
    }

    #[inline]
    fn conclude(&mut self, outcome: Outcome) -> u32 {
        match outcome {
            Ok(()) => 0,
            Err(stop) => self.fail(stop) as u32,
        }
    }

    fn shut_down(&mut self) {
        if self.orphaned {
            return;
        }
        // The program's own memory may be gone by now.
        if !self.machine.has_pageable_work() {
            self.machine.shut_down();
        }
        let stuck = self.machine.stuck().into_iter();
        let mut findings: Vec<_> =
            stuck.map(|(list, call, semaphore)| self.endless_wait(format!("{call} on {list},"), semaphore)).collect();
        if self.leftovers == Leftovers::Memory {
            findings.extend(self.memory_leaks(|_| true));
        } else if self.leftovers == Leftovers::All {
            findings.extend(self.all_leaks());
            findings.extend(self.logs.leaks());
            let contexts = self.contexts.handles().into_iter().filter(|&context| context != self.default_context);
            findings.extend(contexts.map(|context| self.contexts.leak(context)));
        }
        findings.into_iter().for_each(|finding| self.machine.journal.report(finding));
    }

    fn forked(&mut self) {
        (self.orphaned, self.sleepers) = (self.orphaned || self.initialized, 0);
        self.stranded.clear();
    }

    fn summary(&self) -> String {
        self.context_summary()
    }
}

impl LevelZero {
    /// Gives `object` a handle in the table that `table` picks.
    pub(crate) fn add<T>(&mut self, table: fn(&mut Self) -> &mut Handles<T>, object: T) -> Result<u64, Failure> {
        let call = self.machine.journal.call;
        cells::prepare(table(self).next_handle())?;
        Ok(table(self).insert(object, call))
    }

    /// As [`add`](Self::add), for an object that the call in progress gives to the program.
    pub(crate) fn create<T>(
        &mut self,
        out: Out<u64>,
        table: fn(&mut Self) -> &mut Handles<T>,
        object: T,
    ) -> Outcome<u64> {
        let handle = self.add(table, object)?;
        let label = table(self).label(handle);
        self.machine.journal.effect(|| format!("create {label}"));
        out.set(handle);
        Ok(handle)
    }

    #[cold]
    fn fail(&mut self, stop: Stop) -> i64 {
        let (code, message) = match stop {
            Stop::Skipped => return 0,
            Stop::Answer(code) => return code,
            Stop::Failed(Failure::OutOfDeviceMemory) => (errors::OUT_OF_DEVICE_MEMORY, String::new()),
            Stop::Failed(Failure::OutOfHostMemory) => (errors::OUT_OF_HOST_MEMORY, String::new()),
            Stop::Failed(Failure::Blocked(semaphore)) => {
                self.fail_with(self.endless_wait(format!("{},", self.machine.journal.call), semaphore))
            }
            Stop::Failed(Failure::Trapped(_)) => (errors::DEVICE_LOST, "a kernel has failed in the context".into()),
            Stop::Failed(Failure::Paused(_)) => self.fail_with(self.machine.unsound("it stopped waiting too soon")),
            Stop::Failed(Failure::Unsound(reason)) => self.fail_with(self.machine.unsound(reason)),
            Stop::Refused(refusal) => {
                if let Some((topic, text)) = refusal.advice {
                    self.machine.journal.notice(&topic, || text);
                }
                if refusal.cause == Cause::Fault(errors::DEVICE_LOST) {
                    // The code means that the loss is for good, and the fault does not say whose it is.
                    (0..self.machine.layout().devices.len()).for_each(|gpu| self.machine.lose_device(gpu));
                }
                let code = match refusal.cause {
                    Cause::Rule(code) | Cause::Fault(code) | Cause::Undefined(Some(code)) => code,
                    Cause::Undefined(None) => errors::UNKNOWN,
                    Cause::Unmodelled => errors::UNSUPPORTED_FEATURE,
                };
                (code, refusal.message)
            }
        };
        self.last_errors.insert(self.thread, CString::new(message).unwrap_or_default());
        code
    }

    fn fail_with(&mut self, finding: drygpu_mock::Finding) -> (i64, String) {
        let message = finding.message.clone();
        self.machine.journal.report(finding);
        (errors::UNKNOWN, message)
    }
}

impl Face for LevelZero {
    drygpu_mock::face_accessors!(spec);

    fn describe(&self, _kind: &str, handle: u64) -> Description {
        (self.devices.get(handle).map(Description::plain))
            .or_else(|| self.drivers.is_live(handle).then(|| Description::plain("driver")))
            .or_else(|| self.contexts.describe(handle))
            .or_else(|| self.lists.describe(handle))
            .or_else(|| self.pools.describe(handle))
            .or_else(|| self.events.describe(handle))
            .or_else(|| self.images.describe(handle))
            .or_else(|| self.modules.describe(handle))
            .or_else(|| self.logs.describe(handle))
            .or_else(|| self.kernels.describe(handle))
            .or_else(|| self.queues.describe(handle))
            .or_else(|| self.fences.describe(handle))
            .or_else(|| self.physical.describe(handle))
            .or_else(|| self.samplers.describe(handle))
            .or_else(|| self.vertices.describe(handle))
            .or_else(|| self.edges.describe(handle))
            .unwrap_or_else(|| Description::plain(if handle == 0 { "null" } else { "an unknown handle" }))
    }
}
