//! Device, pinned and managed allocations.
//!
//! An allocation's `owner` is its context, or its pool if it came from one. Its `flags` are the
//! caller's, for pinned and registered memory.

mod arrays;
mod ipc;
mod managed;
mod mapped;
mod pinned;
mod pointers;
mod pools;
mod register;
mod textures;

pub(crate) use arrays::Array;
use drygpu_mock::driver::{Entry, Out};
use drygpu_mock::machine::{Allocation, AllocationId, Failure, Kind, Request};
use drygpu_mock::validation::{Face, Outcome};
pub(crate) use managed::Hints;
pub(crate) use mapped::Virtual;
pub(crate) use pinned::Chunks;
pub(crate) use pools::{CHUNK, Pool};
pub(crate) use register::{Probes, host_access};
pub(crate) use textures::Object;

use crate::spec::{calls, memory};
use crate::streams::finish_context;
use crate::{Cuda, Session, callbacks};

/// Marks an allocation that came from a pool, in its flags.
pub(crate) const POOLED: u64 = 1 << 32;
/// Marks one that synchronous calls always wait for.
pub(crate) const SYNC_MEMOPS: u64 = 1 << 33;
/// Marks one that the program has tried to free after its context failed.
const GIVEN_UP: u64 = 1 << 34;
/// Marks one of a graph's while no launch has it allocated.
pub(crate) const DORMANT: u64 = 1 << 35;
const PITCH_ALIGNMENT: u64 = 512;
const UNKNOWN: Failure = Failure::Unsound("the pointer is in no allocation");

pub(crate) fn all_entries() -> Vec<Entry> {
    [
        entries(),
        arrays::entries(),
        ipc::entries(),
        mapped::entries(),
        managed::entries(),
        pointers::entries(),
        pools::entries(),
        register::entries(),
        textures::entries(),
    ]
    .concat()
}

/// An allocation's kind, as a value of the vocabulary's `memory`.
#[inline]
pub(crate) fn kind_of(allocation: &Allocation) -> u64 {
    match allocation.kind {
        Kind::Device | Kind::Host if allocation.flags & POOLED != 0 => memory::POOLED,
        Kind::Device => memory::DEVICE,
        Kind::Host => memory::PINNED,
        Kind::Shared => memory::MANAGED,
        Kind::Registered => memory::REGISTERED,
    }
}

impl Cuda {
    /// Notes that a free has been refused. A context that has failed refuses them all, so that one is no leak.
    #[cold]
    fn give_up(&mut self, address: u64) {
        if let Some(allocation) = self.machine.memory.find(address).filter(|_| self.is_doomed(self.context_of_call())) {
            self.machine.memory[allocation].flags |= GIVEN_UP;
        }
    }

    pub(crate) fn is_given_up(&self, allocation: AllocationId) -> bool {
        self.machine.memory[allocation].flags & (GIVEN_UP | DORMANT) != 0
    }
}

#[inline]
fn allocate(cuda: &mut Cuda, out: Out<u64>, kind: Kind, size: u64, flags: u32) -> Outcome {
    cuda.admit_beside_captures()?;
    let owner = cuda.threads.current();
    let context = cuda.contexts.need_mut(owner)?;
    let align = if size >= pinned::CHUNK { pinned::CHUNK } else { 0 };
    let allocation = cuda.machine.allocate(Request { owner, align, ..Request::new(kind, Some(context.gpu), size) })?;
    let allocation = &mut cuda.machine.memory[allocation];
    if kind == Kind::Host {
        allocation.flags = context.pinned.add(allocation.base, size, flags.into());
    } else if kind == Kind::Shared {
        allocation.flags = SYNC_MEMOPS;
    }
    out.set(allocation.base);
    Ok(())
}

fn alloc(cuda: &mut Session<'_>, out: Out<u64>, size: u64) -> Outcome {
    out.set(0);
    cuda.admit(calls::cuMemAlloc(out.given(), size))?;
    allocate(cuda, out, Kind::Device, size, 0)
}

fn alloc_pitch(
    cuda: &mut Session<'_>,
    out: Out<u64>,
    pitch: Out<u64>,
    width: u64,
    height: u64,
    element: u32,
) -> Outcome {
    cuda.admit(calls::cuMemAllocPitch(out.given() && pitch.given(), width, height, element))?;
    let row = width.checked_next_multiple_of(PITCH_ALIGNMENT).unwrap_or(u64::MAX);
    allocate(cuda, out, Kind::Device, row.saturating_mul(height), 0)?;
    pitch.set(row);
    Ok(())
}

fn alloc_host(cuda: &mut Session<'_>, out: Out<u64>, size: u64) -> Outcome {
    out.set(0);
    cuda.admit(calls::cuMemAllocHost(out.given(), size))?;
    allocate(cuda, out, Kind::Host, size, 0)
}

fn host_alloc(cuda: &mut Session<'_>, out: Out<u64>, size: u64, flags: u32) -> Outcome {
    out.set(0);
    cuda.admit(calls::cuMemHostAlloc(out.given(), size, flags))?;
    allocate(cuda, out, Kind::Host, size, flags)
}

fn alloc_managed(cuda: &mut Session<'_>, out: Out<u64>, size: u64, flags: u32) -> Outcome {
    out.set(0);
    cuda.admit(calls::cuMemAllocManaged(out.given(), size, flags))?;
    allocate(cuda, out, Kind::Shared, size, 0)
}

/// Waits as the driver does before it frees: for the allocation's whole context. Streams of other
/// contexts that use it are waited for too.
#[inline]
fn settle(cuda: &mut Session<'_>, allocation: AllocationId) -> Outcome {
    if cuda.machine.is_idle() {
        cuda.staged = None;
        return Ok(());
    }
    if cuda.machine.has_pending_programs() {
        let address = cuda.machine.memory[allocation].base;
        finish_context(cuda, cuda.machine.memory[allocation].owner)?;
        // Whether another context's kernel uses it is known only once that has run.
        cuda.check_registrations();
        cuda.machine.run_programs();
        if cuda.machine.memory.find(address) != Some(allocation) {
            return Ok(());
        }
    }
    let (owner, users) = (cuda.machine.memory[allocation].owner, cuda.machine.users(allocation));
    users.into_iter().try_for_each(|(point, _)| callbacks::wait(cuda, point))?;
    finish_context(cuda, owner)
}

/// Frees or unregisters the allocation at `address`.
#[inline]
fn release(cuda: &mut Session<'_>, address: u64) -> Outcome {
    let allocation = cuda.machine.memory.find(address).ok_or(UNKNOWN)?;
    cuda.admit_beside_captures()?;
    if cuda.machine.memory[allocation].flags & POOLED != 0 {
        if !cuda.free_graph_memory(address, None)? {
            cuda.return_to_pool(allocation, None);
        }
        return Ok(());
    }
    settle(cuda, allocation)?;
    let allocation = cuda.machine.memory.find(address).ok_or(Failure::Unsound("another thread freed it meanwhile"))?;
    let Cuda { machine, contexts, hints, .. } = &mut **cuda;
    if machine.memory[allocation].kind == Kind::Host {
        contexts.need_mut(machine.memory[allocation].owner)?.pinned.remove(address, machine.memory[allocation].size);
    } else if machine.memory[allocation].kind == Kind::Shared {
        hints.forget(address);
    }
    machine.free(allocation);
    Ok(())
}

fn free(cuda: &mut Session<'_>, address: u64) -> Outcome {
    cuda.admit(calls::cuMemFree(address)).inspect_err(|_| cuda.give_up(address))?;
    release(cuda, address)
}

fn free_host(cuda: &mut Session<'_>, address: u64) -> Outcome {
    cuda.admit(calls::cuMemFreeHost(address)).inspect_err(|_| cuda.give_up(address))?;
    release(cuda, address)
}

fn get_info(cuda: &mut Session<'_>, free: Out<u64>, total: Out<u64>) -> Outcome {
    cuda.admit(calls::cuMemGetInfo())?;
    let gpu = cuda.contexts.need(cuda.threads.current())?.gpu;
    free.set(cuda.machine.memory.room(Some(gpu)));
    total.set(cuda.machine.layout().devices[gpu].memory);
    Ok(())
}

entries! {
    cuMemAlloc_v2 => alloc,
    cuMemAllocPitch_v2 => alloc_pitch,
    cuMemAllocHost_v2 => alloc_host,
    cuMemHostAlloc => host_alloc,
    cuMemAllocManaged => alloc_managed,
    cuMemFree_v2 => free,
    cuMemFreeHost => free_host,
    cuMemGetInfo_v2 => get_info,
}
