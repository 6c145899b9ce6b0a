//! Host, device and shared allocations, and mapped system memory.
//!
//! An allocation's `owner` is its context. Its `flags` are the handle of its device if it has one, and
//! otherwise the caller's flags for host memory.
#![allow(unsafe_code)]

mod ipc;
mod mapped;

use drygpu_abi::level_zero::*;
use drygpu_mock::driver::{Entry, In, Out, host_allows};
use drygpu_mock::machine::{AllocationId, Area, Failure, Kind, Pageable, Place, Request};
use drygpu_mock::validation::{Face, Outcome};
use drygpu_spec::HostPages;
pub(crate) use mapped::Physical;

use crate::records::{Descriptor, Properties};
use crate::spec::{Facts, calls, host_flags};
use crate::{LevelZero, Session, waits};

pub(crate) const DEVICE_PAGE: u64 = 64 << 10;
const UNKNOWN: Failure = Failure::Unsound("the pointer is in no allocation");

pub(crate) fn all_entries() -> Vec<Entry> {
    [entries(), ipc::entries(), mapped::entries()].concat()
}

type HostDesc = Descriptor<ze_host_mem_alloc_desc_t>;
type DeviceDesc = Descriptor<ze_device_mem_alloc_desc_t>;

impl LevelZero {
    /// The allocation at an address, which is its own or a mapping's.
    #[inline]
    pub(crate) fn holder(&self, address: u64) -> Option<AllocationId> {
        self.machine.memory.find(address).or_else(|| Some(self.machine.memory.mapping(address)?.allocation))
    }

    /// The bytes that a copy means by `area`, whose offsets count from `address`.
    ///
    /// # Safety
    ///
    /// Unless they are the driver's, they must be the host's until the copy is complete, and writable if it `writes`.
    pub(crate) unsafe fn place(&self, address: u64, area: Area, writes: bool) -> Result<Place, Failure> {
        let (memory, whole) = (&self.machine.memory, area.shifted(address));
        if memory.region(address, area).is_ok() || memory.is_reserved(address, area.end()) {
            return Ok(Place::Address(address, area));
        }
        // The built-in rules have asked this already.
        if self.rules().is_edited() && !host_allows(whole.offset, whole.end() - whole.offset, writes) {
            return Err(Failure::Unsound("the host cannot touch a range"));
        }
        // SAFETY: as this function requires.
        Ok(Place::Pageable(unsafe { Pageable::new(whole) }))
    }
}

fn allocate(ze: &mut LevelZero, out: Out<u64>, request: Request, device: u64) -> Outcome {
    let gpu = ze.devices.get(device).map(|device| device.gpu);
    let flags = if gpu.is_some() { device } else { request.flags };
    let allocation = ze.machine.allocate(Request { device: gpu, flags, ..request })?;
    ze.machine.memory[allocation].is_read_only = gpu.is_none() && flags & host_flags::READ_ONLY != 0;
    out.set(ze.machine.memory[allocation].base);
    Ok(())
}

fn is_relaxed<T: Copy>(desc: Descriptor<T>) -> bool {
    desc.chained().is_some_and(|limits: ze_relaxed_allocation_limits_exp_desc_t| limits.flags != 0)
}

/// An allocation of a page or more starts on one. The pools of Intel's runtime count on the page size that a
/// pointer query gives, and would otherwise hand out bytes past the end.
fn whole_pages(size: u64, align: u64, page: u64) -> u64 {
    if size >= page { align.max(page) } else { align }
}

fn alloc_host(ze: &mut Session<'_>, owner: u64, desc: HostDesc, size: u64, align: u64, out: Out<u64>) -> Outcome {
    let flags = u64::from(desc.get().unwrap_or_default().flags);
    let mapping: Option<ze_external_memmap_sysmem_ext_desc_t> = desc.chained();
    let (address, length) = mapping.map_or((0, 0), |mapping| (mapping.pSystemMemory as u64, mapping.size));
    let given = desc.given() && out.given();
    let relaxed = is_relaxed(desc);
    match ze.admit(calls::zeMemAllocHost(
        owner,
        given,
        flags,
        size,
        align,
        relaxed,
        mapping.is_some(),
        address,
        length,
    ))? {
        None => {
            let align = whole_pages(size, align, ze.host_page_size());
            allocate(ze, out, Request { owner, flags, align, ..Request::new(Kind::Host, None, size) }, 0)
        }
        Some(calls::ZeMemAllocHost::Map) => {
            // SAFETY: the extension makes the caller keep the range mapped until it is freed.
            let pages =
                unsafe { HostPages::from_raw(address as _, length as usize, flags & host_flags::READ_ONLY == 0) };
            ze.machine.register(pages, owner, flags)?;
            out.set(address);
            Ok(())
        }
    }
}

fn alloc_device(
    ze: &mut Session<'_>,
    owner: u64,
    desc: DeviceDesc,
    size: u64,
    align: u64,
    device: u64,
    out: Out<u64>,
) -> Outcome {
    let (given, flags) = (desc.given() && out.given(), desc.get().unwrap_or_default().flags);
    ze.admit(calls::zeMemAllocDevice(owner, device, given, flags, size, align, is_relaxed(desc)))?;
    ze.devices.need(device)?;
    let align = whole_pages(size, align, DEVICE_PAGE);
    allocate(ze, out, Request { owner, align, ..Request::new(Kind::Device, None, size) }, device)
}

#[allow(clippy::too_many_arguments)]
fn alloc_shared(
    ze: &mut Session<'_>,
    owner: u64,
    desc: DeviceDesc,
    host: HostDesc,
    size: u64,
    align: u64,
    device: u64,
    out: Out<u64>,
) -> Outcome {
    let (flags, host_side) = (desc.get().unwrap_or_default().flags, host.get().unwrap_or_default().flags);
    let given = desc.given() && host.given() && out.given();
    ze.admit(calls::zeMemAllocShared(owner, device, given, flags, host_side, size, align, is_relaxed(desc)))?;
    let align = whole_pages(size, align, DEVICE_PAGE);
    allocate(ze, out, Request { owner, align, ..Request::new(Kind::Shared, None, size) }, device)
}

fn release(ze: &mut LevelZero, address: u64) -> Outcome {
    ze.machine.free(ze.machine.memory.find(address).ok_or(UNKNOWN)?);
    Ok(())
}

fn free(ze: &mut Session<'_>, context: u64, address: u64) -> Outcome {
    ze.admit(calls::zeMemFree(context, address))?;
    release(ze, address)
}

fn free_with_policy(ze: &mut Session<'_>, context: u64, desc: In<ze_memory_free_ext_desc_t>, address: u64) -> Outcome {
    let policy = desc.get().unwrap_or_default().freePolicy;
    if let Some(calls::ZeMemFreeExt::WaitFirst) =
        ze.admit(calls::zeMemFreeExt(context, desc.given(), policy, address))?
    {
        // A command that waits for an event is not among the users until that event has a signal.
        waits::until(ze, waits::FOREVER, |ze| {
            ze.machine.run_programs();
            let users =
                ze.machine.memory.find(address).map(|allocation| ze.machine.users(allocation)).unwrap_or_default();
            users.into_iter().try_for_each(|(point, _)| ze.machine.wait_for_a_slice(point))?;
            let obstacle = |ze: &LevelZero| ze.machine.stuck().into_iter().find_map(|(.., semaphore)| semaphore);
            if ze.in_use(address) { Err(Failure::Blocked(obstacle(ze)).into()) } else { Ok(()) }
        })?;
    }
    if policy == 0 {
        return release(ze, address);
    }
    // The kernels that have been given it may still use it.
    let allocation = ze.machine.memory.find(address).ok_or(UNKNOWN)?;
    ze.machine.free_in_order(allocation);
    Ok(())
}

fn get_properties(
    ze: &mut Session<'_>,
    context: u64,
    address: u64,
    out: Properties<ze_memory_allocation_properties_t>,
    device: Out<u64>,
) -> Outcome {
    if let Some(calls::ZeMemGetAllocProperties::UnknownPointer) =
        ze.admit(calls::zeMemGetAllocProperties(context, address, out.given()))?
    {
        out.fill(Default::default());
        device.set(0);
        return Ok(());
    }
    let allocation = &ze.machine.memory[ze.holder(address).ok_or(UNKNOWN)?];
    let (kind, page) = match allocation.kind {
        Kind::Device => (ZE_MEMORY_TYPE_DEVICE, DEVICE_PAGE),
        Kind::Shared => (ZE_MEMORY_TYPE_SHARED, DEVICE_PAGE),
        // The header has a type for mapped system memory, which no release of Intel's driver gives.
        Kind::Host | Kind::Registered => (ZE_MEMORY_TYPE_HOST, ze.host_page_size()),
    };
    out.fill(ze_memory_allocation_properties_t {
        r#type: kind,
        id: allocation.label.1,
        pageSize: page,
        ..Default::default()
    });
    device.set(ze.home(address));
    Ok(())
}

fn get_range(ze: &mut Session<'_>, context: u64, address: u64, base: Out<u64>, size: Out<u64>) -> Outcome {
    ze.admit(calls::zeMemGetAddressRange(context, address))?;
    let all = ze.machine.memory.window(address, 0).ok_or(UNKNOWN)?.addresses;
    let all = ze.machine.memory.mapping(address).map_or(all, |it| it.addresses.clone());
    base.set(all.start);
    size.set(all.end - all.start);
    Ok(())
}

// All memory is always resident here.
fn make_resident(ze: &mut Session<'_>, context: u64, device: u64, address: u64, size: u64) -> Outcome {
    ze.admit(calls::zeContextMakeMemoryResident(context, device, address, size)).map(drop)
}

fn evict(ze: &mut Session<'_>, context: u64, device: u64, address: u64, size: u64) -> Outcome {
    ze.admit(calls::zeContextEvictMemory(context, device, address, size)).map(drop)
}

entries! {
    zeMemAllocHost => alloc_host,
    zeMemAllocDevice => alloc_device,
    zeMemAllocShared => alloc_shared,
    zeMemFree => free,
    zeMemFreeExt => free_with_policy,
    zeMemGetAllocProperties => get_properties,
    zeMemGetAddressRange => get_range,
    zeContextMakeMemoryResident => make_resident,
    zeContextEvictMemory => evict,
}
