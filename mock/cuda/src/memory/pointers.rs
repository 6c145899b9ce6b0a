//! Questions about an address.
#![allow(unsafe_code)]

use std::ffi::c_void;

use drygpu_abi::cuda::{CU_DEVICE_INVALID as NO_DEVICE, CU_MEMORYTYPE_DEVICE, CU_MEMORYTYPE_HOST};
use drygpu_mock::driver::{Count, In, InArray, Out};
use drygpu_mock::machine::{Allocation, Kind};
use drygpu_mock::validation::{Face, Outcome};

use super::pools::CHUNK;
use super::{UNKNOWN, kind_of};
use crate::spec::{Facts, calls, host_flags, memory, pointer_attribute as attribute, register_flags};
use crate::{Cuda, Session, callbacks};

/// Stores an attribute in the width that it has.
///
/// # Safety
///
/// `out` must be where the caller wants attribute `number`.
#[inline]
unsafe fn store(out: Out<c_void>, number: u64, value: u64) {
    use attribute::*;
    let is_narrow = matches!(
        number,
        MEMORY_TYPE
            | SYNC_MEMOPS
            | IS_MANAGED
            | DEVICE_ORDINAL
            | IS_IPC_CAPABLE
            | MAPPED
            | IS_RDMA_CAPABLE
            | ACCESS_FLAGS
            | IS_DECOMPRESS_CAPABLE
    );
    // SAFETY: these are the types that CUDA gives the attributes.
    unsafe { if is_narrow { out.cast().set(value as u32) } else { out.cast().set(value) } }
}

/// The whole pages or chunks that an allocation lies in.
fn mapping(cuda: &Cuda, allocation: &Allocation) -> std::ops::Range<u64> {
    let step = match kind_of(allocation) {
        memory::REGISTERED => cuda.machine.layout().page_size,
        memory::POOLED => CHUNK,
        _ => super::pinned::CHUNK,
    };
    allocation.base - allocation.base % step..allocation.end().next_multiple_of(step)
}

#[inline]
fn value(cuda: &Cuda, allocation: &Allocation, address: u64, number: u64) -> u64 {
    let (kind, on_host) = (kind_of(allocation), matches!(allocation.kind, Kind::Host | Kind::Registered));
    let only = |condition: bool, value: u64| if condition { value } else { 0 };
    match number {
        attribute::MEMORY_TYPE => (if on_host { CU_MEMORYTYPE_HOST } else { CU_MEMORYTYPE_DEVICE }).into(),
        attribute::CONTEXT => only(allocation.flags & super::POOLED == 0, allocation.owner),
        attribute::POOL => only(allocation.flags & super::POOLED != 0, allocation.owner),
        attribute::DEVICE_POINTER => {
            let current = cuda.threads.current();
            only(
                cuda.contexts.get(current).is_some_and(|it| it.ended.is_none()) && cuda.reachable(current, address),
                cuda.machine.memory.both_addresses(address).1,
            )
        }
        attribute::HOST_POINTER => only(allocation.kind != Kind::Device, cuda.machine.memory.both_addresses(address).0),
        attribute::SYNC_MEMOPS => (allocation.flags & super::SYNC_MEMOPS != 0).into(),
        attribute::BUFFER_ID | attribute::BLOCK_ID => allocation.label.1,
        attribute::IS_MANAGED => (kind == memory::MANAGED).into(),
        attribute::DEVICE_ORDINAL => cuda.ordinal_of(allocation) as u64,
        attribute::IS_IPC_CAPABLE | attribute::IS_RDMA_CAPABLE | attribute::IS_DECOMPRESS_CAPABLE => {
            (kind == memory::DEVICE).into()
        }
        attribute::RANGE_START => allocation.base,
        attribute::MAPPING_BASE => mapping(cuda, allocation).start,
        attribute::RANGE_SIZE => allocation.size,
        attribute::MAPPED => 1,
        attribute::ACCESS_FLAGS => {
            1 | only(kind != memory::REGISTERED || allocation.flags & register_flags::READ_ONLY == 0, 2)
        }
        attribute::MAPPING_SIZE => mapping(cuda, allocation).count() as u64,
        _ => 0,
    }
}

/// An attribute of an address that is in a mapping.
#[cold]
fn mapped_value(cuda: &Cuda, address: u64, number: u64) -> Option<u64> {
    let memory = &cuda.machine.memory;
    let (mapping, reserved) = (memory.mapping(address)?, &memory.reservation(address)?.addresses);
    let (allocation, gpu) = (&memory[mapping.allocation], cuda.contexts.get(cuda.threads.current()).map(|it| it.gpu));
    Some(match number {
        attribute::MEMORY_TYPE => CU_MEMORYTYPE_DEVICE.into(),
        attribute::DEVICE_POINTER => address,
        attribute::BUFFER_ID | attribute::BLOCK_ID => allocation.label.1,
        attribute::DEVICE_ORDINAL => cuda.ordinal_of(allocation) as u64,
        attribute::RANGE_START => reserved.start,
        attribute::RANGE_SIZE => reserved.end - reserved.start,
        attribute::MAPPED => 1,
        attribute::HANDLE_TYPES => cuda.mapped_handle_types(address),
        attribute::ACCESS_FLAGS => gpu.map_or(0, |gpu| cuda.access_flags(address, gpu)),
        attribute::MAPPING_BASE => mapping.addresses.start,
        attribute::MAPPING_SIZE => mapping.addresses.end - mapping.addresses.start,
        _ => 0,
    })
}

impl Cuda {
    /// The device of an allocation, or of the context that registered it.
    pub(crate) fn ordinal_of(&self, allocation: &Allocation) -> i32 {
        let of_gpu = |gpu| self.devices.iter().position(|device| device.gpu == gpu).map(|at| at as i32);
        allocation
            .device
            .and_then(of_gpu)
            .or_else(|| Some(self.contexts.get(allocation.owner)?.ordinal))
            .unwrap_or(NO_DEVICE)
    }
}

fn get_attribute(cuda: &mut Session<'_>, out: Out<c_void>, number: u32, address: u64) -> Outcome {
    cuda.admit(calls::cuPointerGetAttribute(out.given(), number, address)).inspect_err(|_| {
        // An allocation that has no such address gives null as well as the error.
        let is_address = matches!(number.into(), attribute::DEVICE_POINTER | attribute::HOST_POINTER);
        if is_address && cuda.machine.memory.find(address).is_some() {
            // SAFETY: the caller passed the two together.
            unsafe { store(out, number.into(), 0) };
        }
    })?;
    let value = match cuda.machine.memory.at(address) {
        Some(allocation) => value(cuda, allocation, address, number.into()),
        None => mapped_value(cuda, address, number.into()).ok_or(UNKNOWN)?,
    };
    // SAFETY: the caller passed the two together.
    unsafe { store(out, number.into(), value) };
    Ok(())
}

/// Unlike the call for one attribute, this has an answer for any address.
fn get_attributes(
    cuda: &mut Session<'_>,
    count: Count,
    numbers: InArray<u32>,
    outs: InArray<Out<c_void>>,
    address: u64,
) -> Outcome {
    let (numbers, outs): (Vec<_>, Vec<_>) = numbers.items(count).map(u64::from).zip(outs.items(count)).unzip();
    cuda.admit(calls::cuPointerGetAttributes(&numbers, outs.iter().all(|out| out.given()), address))?;
    for (number, out) in numbers.into_iter().zip(outs) {
        let value = match (cuda.machine.memory.at(address), number) {
            (Some(allocation), _) => value(cuda, allocation, address, number),
            (None, _) if cuda.machine.memory.mapping(address).is_some() => {
                mapped_value(cuda, address, number).unwrap_or(0)
            }
            (None, attribute::RANGE_START | attribute::RANGE_SIZE) => continue,
            (None, attribute::HOST_POINTER) => address,
            (None, attribute::DEVICE_ORDINAL) => NO_DEVICE as u64,
            (None, _) => 0,
        };
        // SAFETY: the caller passed the two together.
        unsafe { store(out, number, value) };
    }
    Ok(())
}

fn set_attribute(cuda: &mut Session<'_>, from: In<u32>, number: u32, address: u64) -> Outcome {
    cuda.admit(calls::cuPointerSetAttribute(from.given(), number, address))?;
    let (allocation, is_set) = (cuda.machine.memory.find(address).ok_or(UNKNOWN)?, from.get() != Some(0));
    let flags = &mut cuda.machine.memory[allocation].flags;
    *flags = if is_set { *flags | super::SYNC_MEMOPS } else { *flags & !super::SYNC_MEMOPS };
    // Setting it waits for the synchronous calls that are still at work, which are those of default streams.
    let mut users = cuda.machine.users(allocation);
    users.retain(|(point, _)| is_set && cuda.contexts.values().any(|it| it.queues.is_default(point.queue)));
    users.into_iter().try_for_each(|(point, _)| callbacks::wait(cuda, point))
}

fn get_range(cuda: &mut Session<'_>, base: Out<u64>, size: Out<u64>, address: u64) -> Outcome {
    base.set(0);
    size.set(0);
    let memory = &cuda.machine.memory;
    let owner = memory.mapping(address).and_then(|it| memory[it.allocation].device);
    let gpu = cuda.contexts.get(cuda.threads.current()).map(|it| it.gpu);
    let lacks_access = memory.mapping(address).is_some()
        && [owner, gpu].into_iter().flatten().all(|it| cuda.access_flags(address, it) == 0);
    cuda.admit(calls::cuMemGetAddressRange(base.given() || size.given(), address, lacks_access))?;
    let range = cuda.machine.memory.at(address).map(|it| it.base..it.end());
    let range = range.or_else(|| Some(cuda.machine.memory.mapping(address)?.addresses.clone())).ok_or(UNKNOWN)?;
    base.set(range.start);
    size.set(range.end - range.start);
    Ok(())
}

fn get_device_pointer(cuda: &mut Session<'_>, out: Out<u64>, address: u64, flags: u32) -> Outcome {
    cuda.admit(calls::cuMemHostGetDevicePointer(out.given(), address, flags))?;
    out.set(cuda.machine.memory.both_addresses(address).1);
    Ok(())
}

fn get_host_flags(cuda: &mut Session<'_>, out: Out<u32>, address: u64) -> Outcome {
    cuda.admit(calls::cuMemHostGetFlags(out.given(), address))?;
    let flags = cuda.machine.memory.at(address).ok_or(UNKNOWN)?.flags;
    out.set((flags & (host_flags::PORTABLE | host_flags::WRITE_COMBINED) | host_flags::DEVICE_MAP) as u32);
    Ok(())
}

entries! {
    cuPointerGetAttribute => get_attribute,
    cuPointerGetAttributes => get_attributes,
    cuPointerSetAttribute => set_attribute,
    cuMemGetAddressRange_v2 => get_range,
    cuMemHostGetDevicePointer_v2 => get_device_pointer,
    cuMemHostGetFlags => get_host_flags,
}
