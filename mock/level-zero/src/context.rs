//! Contexts, and what is left in one when it ends.

use std::panic;

use drygpu_abi::level_zero::ze_context_desc_t;
use drygpu_mock::Finding;
use drygpu_mock::driver::{Count, Driver, Entry, In, InArray, Out};
use drygpu_mock::machine::Origin;
use drygpu_mock::validation::{Face, Outcome};
use drygpu_spec::FindingKind;

use crate::records::Counted;
use crate::spec::{Facts, calls};
use crate::state::Leftovers;
use crate::{LevelZero, Session, Simulator};

pub(crate) fn all_entries() -> Vec<Entry> {
    let default = Entry { name: "zeDriverGetDefaultContext", address: get_default as _, param_sizes: &[8] };
    [entries(), vec![default]].concat()
}

#[derive(Debug)]
pub(crate) struct Context {
    /// Their sub-devices belong to it too.
    pub devices: Vec<u64>,
}

/// A context that was destroyed while objects of it were alive. They stay until they are destroyed too.
#[derive(Debug)]
pub(crate) struct Abandoned {
    by: Origin,
    /// Whether destroying them is no further finding.
    pub is_forgiven: bool,
}

impl LevelZero {
    /// A leak for each allocation and object of the contexts that `chosen` picks. A pool stands for
    /// its events, and a module for its kernels.
    pub(crate) fn leaks(&self, chosen: impl Fn(u64) -> bool) -> Vec<Finding> {
        let objects = [
            self.images.leaks_where(|image| chosen(image.context)),
            self.samplers.leaks_where(|sampler| chosen(sampler.context)),
            self.pools.leaks_where(|pool| chosen(pool.context)),
            self.events.leaks_where(|event| event.pool == 0 && chosen(event.context)),
            self.modules.leaks_where(|module| chosen(module.context)),
            self.lists.leaks_where(|list| chosen(list.context)),
            self.queues.leaks_where(|queue| chosen(queue.context)),
            self.fences.leaks_where(|fence| chosen(fence.context)),
            self.physical.leaks_where(|physical| chosen(physical.context)),
        ];
        self.memory_leaks(chosen).into_iter().chain(objects.into_iter().flatten()).collect()
    }

    /// Those at the end. The objects of a destroyed context say when that was.
    pub(crate) fn all_leaks(&self) -> Vec<Finding> {
        let late = |(&context, Abandoned { by, .. }): (&u64, &Abandoned)| {
            let note = format!("note: {by}, destroys its context");
            self.leaks(|owner| owner == context).into_iter().map(move |leak| leak.with_notes([note.clone()]))
        };
        self.abandoned.iter().flat_map(late).chain(self.leaks(|owner| !self.abandoned.contains_key(&owner))).collect()
    }

    /// Notes that an object is being destroyed, perhaps after its context.
    pub(crate) fn note_late_destruction(&mut self, object: u64) {
        let context = if self.abandoned.is_empty() { 0 } else { self.context_of(object) };
        self.abandoned.entry(context).and_modify(|it| it.is_forgiven = true);
    }

    /// The root device for which Intel's driver maps a context's system memory.
    pub(crate) fn first_gpu(&self, context: u64) -> Option<usize> {
        self.contexts.get(context)?.devices.iter().filter_map(|&device| Some(self.devices.get(device)?.gpu)).min()
    }

    pub(crate) fn memory_leaks(&self, chosen: impl Fn(u64) -> bool) -> Vec<Finding> {
        let memory = &self.machine.memory;
        let allocations = memory.addressed().into_iter().filter(|&allocation| chosen(memory[allocation].owner));
        let reserved = self.reservations.iter().filter(|it| chosen(*it.1)).filter_map(|it| memory.reservation(*it.0));
        let reserved = reserved.map(|it| {
            Finding::new(FindingKind::Leak, format!("{} is never freed", it.label))
                .with_notes([format!("{}: from {}", it.label, it.made)])
        });
        allocations.map(|allocation| memory.leak(allocation)).chain(reserved).collect()
    }

    pub(crate) fn has_lost_device(&self, context: u64) -> bool {
        self.contexts.get(context).is_some_and(|context| context.devices.iter().any(|&device| self.lost(device)))
    }

    /// A heading, and a line for each context.
    pub(crate) fn context_summary(&self) -> String {
        let line = |handle| {
            let devices = self.contexts.get(handle).into_iter().flat_map(|context| &context.devices);
            let names: Vec<String> = devices.map(|&device| self.describe("device", device).name).collect();
            let role = if handle == self.default_context { " (default)" } else { "" };
            format!("  {}{role}: {}\n", self.contexts.label(handle), names.join(", "))
        };
        std::iter::once("contexts:\n".to_owned()).chain(self.contexts.handles().into_iter().map(line)).collect()
    }
}

fn create(ze: &mut Session<'_>, driver: u64, desc: In<ze_context_desc_t>, out: Out<u64>) -> Outcome {
    ze.admit(calls::zeContextCreate(driver, desc.given() && out.given(), desc.get().unwrap_or_default().flags))?;
    let devices = ze.roots.clone();
    ze.create(out, |ze| &mut ze.contexts, Context { devices }).map(drop)
}

fn create_on(
    ze: &mut Session<'_>,
    driver: u64,
    desc: In<ze_context_desc_t>,
    count: Count,
    devices: InArray<u64>,
    out: Out<u64>,
) -> Outcome {
    let (devices, flags) = (Counted::read(count, devices), desc.get().unwrap_or_default().flags);
    ze.admit(calls::zeContextCreateEx(driver, desc.given() && out.given(), flags, &devices.items))?;
    devices.admit_devices(ze)?;
    let devices = if count.get() == 0 { ze.roots.clone() } else { devices.items };
    ze.create(out, |ze| &mut ze.contexts, Context { devices }).map(drop)
}

fn default_context(ze: &mut LevelZero, driver: u64) -> Outcome<u64> {
    ze.admit(calls::zeDriverGetDefaultContext(driver))?;
    if !ze.contexts.is_live(ze.default_context) {
        ze.default_context = ze.add(|ze| &mut ze.contexts, Context { devices: ze.roots.clone() })?;
    }
    ze.machine.journal.effect(|| format!("give the default, {}", ze.contexts.label(ze.default_context)));
    Ok(ze.default_context)
}

/// The one entry point that returns a handle. It is null on failure.
extern "C" fn get_default(driver: u64) -> u64 {
    let call = |ze: &mut Session<'_>| default_context(ze, driver).map_err(|stop| ze.conclude(Err(stop))).ok();
    panic::catch_unwind(|| Simulator::with_current(false, call)).ok().flatten().flatten().unwrap_or(0)
}

fn destroy(ze: &mut Session<'_>, context: u64) -> Outcome {
    ze.admit(calls::zeContextDestroy(context))?;
    let (call, ze) = (ze.machine.journal.call, &mut **ze);
    ze.contexts.remove(context, call)?;
    for leak in ze.memory_leaks(|owner| owner == context) {
        ze.machine.journal.report(leak.with_notes([format!("note: {call}, destroys its context")]));
    }
    ze.reservations.retain(|_, owner| *owner != context);
    let mut allocations = ze.machine.memory.addressed();
    allocations.retain(|&allocation| ze.machine.memory[allocation].owner == context);
    allocations.into_iter().for_each(|allocation| ze.machine.free(allocation));
    if !ze.leaks(|owner| owner == context).is_empty() {
        // Intel's runtime destroys its kernels after their context, which a user cannot mend.
        ze.abandoned.insert(context, Abandoned { by: call, is_forgiven: ze.leftovers != Leftovers::All });
    }
    Ok(())
}

fn get_status(ze: &mut Session<'_>, context: u64) -> Outcome {
    let lost = ze.has_lost_device(context);
    ze.admit(calls::zeContextGetStatus(context, lost)).map(drop)
}

entries! {
    zeContextCreate => create,
    zeContextCreateEx => create_on,
    zeContextDestroy => destroy,
    zeContextGetStatus => get_status,
}
