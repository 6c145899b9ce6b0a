//! Contexts: how they begin, fail and end, and peer access between them.

mod primary;
mod properties;
mod threads;

use std::collections::BTreeMap;

use drygpu_mock::driver::{Entry, In, Out};
use drygpu_mock::machine::{Description, Failure, Origin, QueueId, Trap};
use drygpu_mock::validation::{Face, Outcome};
use drygpu_spec::text::Size;
pub(crate) use threads::Threads;

use crate::memory::Chunks;
use crate::spec::{calls, device_attribute, errors};
use crate::streams::{Queues, empty_context, finish_context};
use crate::{Cuda, Session};

/// The device memory that a context takes. An H100 shows a little more.
const COST: u64 = 512 << 20;

#[derive(Debug)]
pub(crate) struct Context {
    pub ordinal: i32,
    pub gpu: usize,
    pub primary: bool,
    /// The call that released or reset a primary context, until it is retained again.
    pub ended: Option<Origin>,
    /// The error that every later call in it repeats, or zero.
    pub sticky: i64,
    pub queues: Queues,
    pub pinned: Chunks,
    /// The address of the barrier that each queue's cooperative launches use.
    pub grid_barriers: BTreeMap<QueueId, u64>,
    /// The call that started it, whose number is also its id.
    started: Origin,
    settings: properties::Settings,
}

pub(crate) fn all_entries() -> Vec<Entry> {
    [entries(), primary::entries(), properties::entries(), threads::entries()].concat()
}

/// Python need not finalise what is alive at exit, and Numba then lets go of the whole context instead.
#[allow(unsafe_code)]
fn python_is_exiting() -> bool {
    // SAFETY: the name ends with a zero, and the address is not used.
    let has_python = !unsafe { libc::dlsym(libc::RTLD_DEFAULT, c"Py_IsInitialized".as_ptr()) }.is_null();
    has_python && drygpu_mock::driver::is_exiting()
}

/// The sticky error of a context in which a kernel has failed.
pub(crate) fn trap_error(trap: Trap) -> i64 {
    match trap {
        Trap::IllegalAddress => errors::ILLEGAL_ADDRESS,
        Trap::Misaligned => errors::MISALIGNED_ADDRESS,
        Trap::IllegalInstruction => errors::ILLEGAL_INSTRUCTION,
        Trap::InvalidCall => errors::INVALID_PC,
        Trap::StackOverflow => errors::ILLEGAL_ADDRESS,
        Trap::Assertion => errors::ASSERT,
        Trap::Trap | Trap::Deadlock => errors::LAUNCH_FAILED,
        Trap::Unsupported => errors::NOT_SUPPORTED,
    }
}

impl Cuda {
    /// A context for a device, with its memory set aside.
    fn start_context(&mut self, ordinal: i32, primary: bool, flags: u32) -> Outcome<Context> {
        let gpu = self.device(ordinal.into())?.gpu;
        if !self.set_overhead(gpu, 1) {
            self.set_overhead(gpu, 0);
            return Err(Failure::OutOfDeviceMemory.into());
        }
        let l2_size = self.attribute_of(ordinal.into(), device_attribute::L2_SIZE as u32).unwrap_or(0);
        let (started, settings) = (self.machine.journal.call, properties::Settings::new(flags, l2_size.max(0) as u64));
        Ok(Context {
            ordinal,
            gpu,
            primary,
            ended: None,
            sticky: 0,
            queues: Queues::default(),
            pinned: Chunks::default(),
            grid_barriers: BTreeMap::new(),
            started,
            settings,
        })
    }

    fn active_on(&self, gpu: usize) -> Vec<u64> {
        self.contexts.handles_where(|context| context.gpu == gpu && context.ended.is_none())
    }

    /// What one context takes of a device. A machine with tiny devices must still have room for allocations.
    fn cost_on(&self, gpu: usize) -> u64 {
        COST.min(self.machine.layout().devices[gpu].memory / 16)
    }

    /// Charges a device for its contexts and `more`, and says whether they fit.
    fn set_overhead(&mut self, gpu: usize, more: u64) -> bool {
        self.machine.memory.set_overhead(gpu, self.cost_on(gpu) * (self.active_on(gpu).len() as u64 + more))
    }

    /// Frees all that is in a context. Memory that is still there is a leak, unless `on_purpose`.
    fn clear_context(&mut self, context: u64, on_purpose: bool) {
        let (call, label, quiet) =
            (self.machine.journal.call, self.contexts.label(context), on_purpose || self.is_doomed(context));
        let mut leaks = self.arrays.leaks_where(|array| array.context == context);
        for queue in self.queues_of(context) {
            self.machine.release_queue(queue);
        }
        for allocation in self.machine.memory.addressed() {
            if self.machine.memory[allocation].owner == context {
                leaks.extend((!self.is_given_up(allocation)).then(|| self.machine.memory.leak(allocation)));
                self.machine.free(allocation);
            }
        }
        let quiet = quiet || (!leaks.is_empty() && python_is_exiting());
        for leak in leaks.into_iter().filter(|_| !quiet) {
            self.machine.journal.report(leak.with_notes([format!("note: {label} ends with {call}")]));
        }
        self.arrays
            .remove_where(call, |array| array.context == context)
            .iter()
            .for_each(|array| self.machine.free(array.allocation));
        self.remove_objects(|object| object.context == context);
        self.end_captures_of(|stream| stream.context == context);
        self.streams.remove_where(call, |stream| stream.context == context);
        self.events.remove_where(call, |event| event.context == context);
        self.remove_modules(|_, module| module.context == context);
        let barriers = self.contexts.need_mut(context).map(|it| std::mem::take(&mut it.grid_barriers));
        barriers.into_iter().flatten().for_each(|(_, address)| self.machine.free_at(address));
        self.machine.end_heap(context);
        self.machine.peers.forget(context);
        self.machine.clear_trap(context);
        self.machine.journal.effect(|| format!("destroy {label}"));
    }

    /// The error that every call in a context repeats, or zero.
    #[inline]
    pub(crate) fn sticky_error(&self, context: u64) -> i64 {
        self.contexts.get(context).map_or(0, |state| self.error_of(context, state))
    }

    #[inline]
    pub(crate) fn error_of(&self, handle: u64, context: &Context) -> i64 {
        if self.machine.is_lost(context.gpu) {
            errors::ECC_UNCORRECTABLE
        } else {
            self.machine.trap(handle).map_or(context.sticky, trap_error)
        }
    }

    /// Whether nothing in the context can be freed any more.
    pub(crate) fn is_doomed(&self, context: u64) -> bool {
        self.sticky_error(context) != 0
    }

    /// That of the stream which the call names, or else the current one.
    pub(crate) fn context_of_call(&self) -> u64 {
        self.streams.get(self.named_stream.get()).map_or(self.threads.current(), |stream| stream.context)
    }

    /// Makes the call's context repeat `code` from now on, if it is such an error.
    pub(crate) fn stick(&mut self, code: i64) {
        let sticks =
            [errors::ILLEGAL_ADDRESS, errors::MISALIGNED_ADDRESS, errors::LAUNCH_FAILED, errors::ECC_UNCORRECTABLE];
        if let (true, Ok(context)) = (sticks.contains(&code), self.contexts.need_mut(self.context_of_call())) {
            context.sticky = code;
        }
    }

    pub(crate) fn describe_context(&self, handle: u64) -> Option<Description> {
        let mut description = self.contexts.describe(handle)?;
        if let Some(context) = self.contexts.get(handle) {
            let kind = if context.primary { "the primary context of" } else { "on" };
            description.notes =
                vec![format!("{}: {kind} device {}, from {}", description.name, context.ordinal, context.started)];
            description.notes.extend(context.ended.map(|call| format!("ended by: {call}")));
        }
        Some(description)
    }

    /// A line for each device that has contexts.
    pub(crate) fn context_summary(&self) -> String {
        let line = |(ordinal, device): (usize, &crate::device::Device)| {
            let origin = |&handle: &u64| {
                Some(format!("{} from {}", self.contexts.label(handle), self.contexts.get(handle)?.started))
            };
            let contexts: Vec<String> = self.active_on(device.gpu).iter().filter_map(origin).collect();
            let cost = Size(self.cost_on(device.gpu) * contexts.len() as u64);
            (!contexts.is_empty()).then(|| format!("device {ordinal}: {cost} for {}\n", contexts.join("; ")))
        };
        self.devices
            .iter()
            .enumerate()
            .filter_map(line)
            .fold("contexts, and the device memory that they take:\n".into(), |all, line| all + "  " + &line)
    }
}

fn create(cuda: &mut Session<'_>, out: Out<u64>, flags: u32, device: i32, plain: bool) -> Outcome {
    cuda.admit(calls::cuCtxCreate(out.given(), flags, device, plain))?;
    let context = cuda.start_context(device, false, flags)?;
    let Cuda { contexts, machine, threads, .. } = &mut **cuda;
    let handle = contexts.insert(context, machine.journal.call);
    machine.journal.effect(|| format!("create {} on device {device}", contexts.label(handle)));
    threads.stack.push(handle);
    out.set(handle);
    Ok(())
}

/// `CUctxCreateParams`: affinity parameters, their number, and graphics parameters.
#[derive(Clone, Copy)]
#[repr(C)]
struct CreateParams(u64, i32, u64);

fn destroy(cuda: &mut Session<'_>, context: u64) -> Outcome {
    empty_context(cuda, context)?;
    cuda.clear_context(context, false);
    let call = cuda.machine.journal.call;
    let Context { gpu, ordinal, .. } = cuda.contexts.remove(context, call)?;
    cuda.set_overhead(gpu, 0);
    cuda.threads.drop_context(context, ordinal);
    Ok(())
}

/// The context that an argument stands for, where null is the current one.
fn or_current(cuda: &Cuda, context: u64) -> u64 {
    if context == 0 { cuda.threads.current() } else { context }
}

fn synchronize(cuda: &mut Session<'_>, context: u64) -> Outcome {
    cuda.admit(calls::cuCtxSynchronize(context))?;
    let context = or_current(cuda, context);
    if !cuda.captures.is_idle() {
        cuda.admit_beside(Some(context))?;
    }
    finish_context(cuda, context)
}

fn enable_peer(cuda: &mut Session<'_>, peer: u64, flags: u32) -> Outcome {
    cuda.admit(calls::cuCtxEnablePeerAccess(peer, flags))?;
    let current = cuda.threads.current();
    cuda.machine.peers.enable(current, peer);
    Ok(())
}

fn disable_peer(cuda: &mut Session<'_>, peer: u64) -> Outcome {
    cuda.admit(calls::cuCtxDisablePeerAccess(peer))?;
    let current = cuda.threads.current();
    cuda.machine.peers.disable(current, peer);
    Ok(())
}

entries! {
    cuCtxCreate_v2 => |cuda: &mut Session<'_>, out, flags, device| create(cuda, out, flags, device, true),
    cuCtxCreate_v3 => |cuda: &mut Session<'_>, out, _: u64, count: i32, flags, device| create(cuda, out, flags, device, count == 0),
    cuCtxCreate_v4 => |cuda: &mut Session<'_>, out, params: In<CreateParams>, flags, device| {
        create(cuda, out, flags, device, matches!(params.get(), None | Some(CreateParams(_, 0, 0))))
    },
    cuCtxDestroy_v2 => |cuda: &mut Session<'_>, it: u64| cuda.admit(calls::cuCtxDestroy(it)).and_then(|_| destroy(cuda, it)),
    // `cuCtxAttach` is not modelled, so a context's usage count is always one.
    cuCtxDetach => |cuda: &mut Session<'_>, it: u64| cuda.admit(calls::cuCtxDetach(it)).and_then(|_| destroy(cuda, it)),
    cuCtxSynchronize => |cuda: &mut Session<'_>| synchronize(cuda, 0),
    cuCtxSynchronize_v2 => synchronize,
    cuCtxEnablePeerAccess => enable_peer,
    cuCtxDisablePeerAccess => disable_peer,
}
