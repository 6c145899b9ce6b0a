//! Virtual and physical memory.

use drygpu_abi::level_zero::*;
use drygpu_mock::driver::{In, Out};
use drygpu_mock::machine::{AllocationId, Kind, Request, Rights};
use drygpu_mock::validation::{Face, Outcome};

use super::DEVICE_PAGE;
use crate::spec::{Facts, calls};
use crate::{LevelZero, Session};

/// By `ze_memory_access_attribute_t`.
const RIGHTS: [Rights; 3] = [Rights::None, Rights::ReadWrite, Rights::Read];

#[derive(Debug)]
pub(crate) struct Physical {
    pub context: u64,
    pub allocation: AllocationId,
}

impl LevelZero {
    /// The bytes from an address on that are mapped with no hole.
    pub(crate) fn mapped_bytes(&self, address: u64) -> u64 {
        let ends = std::iter::successors(Some(address), |&end| Some(self.machine.memory.mapping(end)?.addresses.end));
        ends.last().unwrap_or(address) - address
    }

    fn unmap_all(&mut self, address: u64, size: u64) -> Outcome {
        let all: Vec<_> = self.machine.memory.mappings_in(address, size).map(|it| it.addresses.clone()).collect();
        Ok(all.into_iter().rev().try_for_each(|it| self.machine.unmap(it.start, it.end - it.start))?)
    }

    fn set_access(&mut self, address: u64, size: u64, access: u32) -> Outcome {
        let rights = RIGHTS.get(access as usize).copied().unwrap_or(Rights::None);
        Ok((0..self.machine.layout().devices.len())
            .try_for_each(|gpu| self.machine.set_rights(address, size, gpu, rights))?)
    }
}

fn query_page(ze: &mut Session<'_>, context: u64, device: u64, size: u64, out: Out<u64>) -> Outcome {
    ze.admit(calls::zeVirtualMemQueryPageSize(context, device, size, out.given()))?;
    out.set(DEVICE_PAGE);
    Ok(())
}

/// The address that is asked for is a hint.
fn reserve(ze: &mut Session<'_>, context: u64, _: u64, size: u64, out: Out<u64>) -> Outcome {
    ze.admit(calls::zeVirtualMemReserve(context, size, out.given()))?;
    let address = ze.machine.reserve(size, DEVICE_PAGE)?;
    ze.reservations.insert(address, context);
    out.set(address);
    Ok(())
}

fn free(ze: &mut Session<'_>, context: u64, address: u64, size: u64) -> Outcome {
    ze.admit(calls::zeVirtualMemFree(context, address, size))?;
    ze.unmap_all(address, size)?;
    ze.machine.unreserve(address)?;
    ze.reservations.remove(&address);
    Ok(())
}

fn create(ze: &mut Session<'_>, context: u64, device: u64, desc: In<ze_physical_mem_desc_t>, out: Out<u64>) -> Outcome {
    let (given, it) = (desc.given() && out.given(), desc.get().unwrap_or_default());
    ze.admit(calls::zePhysicalMemCreate(context, device, given, it.flags, it.size))?;
    let (label, request) = (
        Some(ze.physical.label(ze.physical.next_handle())),
        Request::new(Kind::Device, Some(ze.devices.need(device)?.gpu), it.size as u64),
    );
    let allocation =
        ze.machine.allocate(Request { owner: context, flags: device, addressed: false, label, ..request })?;
    ze.create(out, |ze| &mut ze.physical, Physical { context, allocation }).map(drop)
}

fn destroy(ze: &mut Session<'_>, context: u64, physical: u64) -> Outcome {
    ze.admit(calls::zePhysicalMemDestroy(context, physical))?;
    let LevelZero { physical: all, machine, .. } = &mut **ze;
    machine.free(all.remove(physical, machine.journal.call)?.allocation);
    Ok(())
}

fn map(
    ze: &mut Session<'_>,
    context: u64,
    address: u64,
    size: u64,
    physical: u64,
    offset: u64,
    access: u32,
) -> Outcome {
    ze.admit(calls::zeVirtualMemMap(context, address, size, physical, offset, access))?;
    let allocation = ze.physical.need(physical)?.allocation;
    ze.machine.map(address, size, allocation, offset)?;
    ze.set_access(address, size, access)
}

fn unmap(ze: &mut Session<'_>, context: u64, address: u64, size: u64) -> Outcome {
    ze.admit(calls::zeVirtualMemUnmap(context, address, size))?;
    ze.unmap_all(address, size)
}

fn set_access(ze: &mut Session<'_>, context: u64, address: u64, size: u64, access: u32) -> Outcome {
    ze.admit(calls::zeVirtualMemSetAccessAttribute(context, address, size, access))?;
    // A range that is not mapped has no access, and gets what its mapping says.
    let size = size.min(ze.mapped_bytes(address));
    if size > 0 { ze.set_access(address, size, access) } else { Ok(()) }
}

fn get_access(
    ze: &mut Session<'_>,
    context: u64,
    address: u64,
    size: u64,
    access: Out<u32>,
    same: Out<u64>,
) -> Outcome {
    ze.admit(calls::zeVirtualMemGetAccessAttribute(context, address, size, access.given() && same.given()))?;
    let rights = |address| ze.machine.memory.rights(address, 0);
    let mut pages = (0..size.min(ze.reserved_room(address))).step_by(DEVICE_PAGE as usize);
    access.set(RIGHTS.iter().position(|&it| it == rights(address)).unwrap_or(0) as u32);
    same.set(pages.find(|offset| rights(address + offset) != rights(address)).unwrap_or(size));
    Ok(())
}

entries! {
    zeVirtualMemQueryPageSize => query_page,
    zeVirtualMemReserve => reserve,
    zeVirtualMemFree => free,
    zePhysicalMemCreate => create,
    zePhysicalMemDestroy => destroy,
    zeVirtualMemMap => map,
    zeVirtualMemUnmap => unmap,
    zeVirtualMemSetAccessAttribute => set_access,
    zeVirtualMemGetAccessAttribute => get_access,
}
