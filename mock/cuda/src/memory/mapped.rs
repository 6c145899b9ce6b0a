//! Virtual memory: reserved addresses, memory with no address, and the mappings between them.

use std::collections::BTreeMap;
use std::fs::File;
use std::os::fd::IntoRawFd;

use drygpu_abi::cuda::{CUmemAccessDesc, CUmemLocation};
use drygpu_mock::Finding;
use drygpu_mock::driver::{Count, In, InArray, Out};
use drygpu_mock::machine::{AllocationId, Failure, Handles, Kind, Request, Rights};
use drygpu_mock::validation::{Face, Outcome};
use drygpu_spec::FindingKind;

use crate::spec::{calls, pool_access};
use crate::{Cuda, Session};

pub(crate) const GRANULE: u64 = 2 << 20;
const NOT_MAPPED: Failure = Failure::Unsound("the address is not mapped");

/// `CUmemAllocationProp` as words: the type, the kinds of handle, the kind of location and its id come first.
type Properties = [u32; 8];

pub(crate) struct Physical {
    allocation: AllocationId,
    properties: Properties,
    /// The program's. The handle lasts while a mapping has it too.
    references: u64,
}

pub(crate) struct Virtual {
    pub handles: Handles<Physical>,
    /// The handle of each mapping, by its first address.
    mapped: BTreeMap<u64, u64>,
    /// The size of each reservation, by its first address.
    reserved: BTreeMap<u64, u64>,
}

impl Virtual {
    #[inline]
    pub(crate) fn has_mappings(&self) -> bool {
        !self.mapped.is_empty()
    }

    pub(crate) fn new() -> Self {
        Self { handles: Handles::new("memory handle", 14), mapped: BTreeMap::new(), reserved: BTreeMap::new() }
    }
}

impl Cuda {
    /// The bytes from `address` on that mappings cover with no hole.
    #[cold]
    pub(crate) fn mapped_room(&self, address: u64) -> u64 {
        let ends = std::iter::successors(Some(address), |&at| Some(self.machine.memory.mapping(at)?.addresses.end));
        ends.last().map_or(0, |end| end - address)
    }

    /// Whether a range is exactly some mappings that lie side by side.
    fn is_whole_mappings(&self, address: u64, size: u64) -> bool {
        let bounds = |at| self.machine.memory.mapping(at).map(|it| it.addresses.clone());
        (1..=self.mapped_room(address)).contains(&size)
            && bounds(address).is_some_and(|it| it.start == address)
            && bounds(address + size - 1).is_some_and(|it| it.end == address + size)
    }

    /// The handle that is mapped at an address.
    fn mapped_handle(&self, address: u64) -> Option<u64> {
        self.virtual_memory.mapped.get(&self.machine.memory.mapping(address)?.addresses.start).copied()
    }

    pub(super) fn mapped_handle_types(&self, address: u64) -> u64 {
        self.mapped_handle(address)
            .and_then(|it| self.virtual_memory.handles.get(it))
            .map_or(0, |it| it.properties[1].into())
    }

    fn physical(&mut self, handle: u64) -> Outcome<&mut Physical> {
        let is_live = self.virtual_memory.handles.get(handle).is_some_and(|it| it.references > 0);
        self.admit(calls::memory_handle(handle, is_live))?;
        Ok(self.virtual_memory.handles.need_mut(handle)?)
    }

    fn drop_if_unused(&mut self, handle: u64) -> Outcome {
        let Virtual { handles, mapped, .. } = &mut self.virtual_memory;
        if handles.need(handle)?.references == 0 && !mapped.values().any(|&other| other == handle) {
            let allocation = handles.remove(handle, self.machine.journal.call)?.allocation;
            self.machine.free(allocation);
        }
        Ok(())
    }

    pub(crate) fn virtual_leaks(&self) -> Vec<Finding> {
        let reserved =
            self.virtual_memory.reserved.keys().filter_map(|&address| self.machine.memory.reservation(address));
        let leaks = reserved.map(|it| {
            let note =
                format!("{}: {} bytes of addresses, from {}", it.label, it.addresses.end - it.addresses.start, it.made);
            Finding::new(FindingKind::Leak, format!("{} is never freed", it.label)).with_notes([note])
        });
        leaks.chain(self.virtual_memory.handles.leaks_where(|it| it.references > 0)).collect()
    }

    fn add_physical(&mut self, allocation: AllocationId, properties: Properties) -> u64 {
        self.virtual_memory
            .handles
            .insert(Physical { allocation, properties, references: 1 }, self.machine.journal.call)
    }
}

fn get_granularity(cuda: &mut Session<'_>, out: Out<u64>, properties: In<Properties>, option: u32) -> Outcome {
    cuda.admit(calls::cuMemGetAllocationGranularity(out.given() && properties.given(), option))?;
    out.set(GRANULE);
    Ok(())
}

/// The hint is never taken, which is allowed.
fn reserve(cuda: &mut Session<'_>, out: Out<u64>, size: u64, align: u64, hint: u64, flags: u64) -> Outcome {
    cuda.admit(calls::cuMemAddressReserve(out.given(), size, align == 0 || align.is_power_of_two(), hint, flags))?;
    let address = cuda.machine.reserve(size, align.max(GRANULE))?;
    cuda.virtual_memory.reserved.insert(address, size);
    out.set(address);
    Ok(())
}

fn unreserve(cuda: &mut Session<'_>, address: u64, size: u64) -> Outcome {
    let reserved = cuda.virtual_memory.reserved.get(&address).copied().unwrap_or(0);
    let mappings = cuda.virtual_memory.mapped.range(address..address + reserved).count();
    cuda.admit(calls::cuMemAddressFree(size, reserved, mappings))?;
    cuda.virtual_memory.reserved.remove(&address);
    Ok(cuda.machine.unreserve(address)?)
}

fn create(cuda: &mut Session<'_>, out: Out<u64>, size: u64, properties: In<Properties>, flags: u64) -> Outcome {
    let properties @ [kind, handles, place, device, ..] = properties.get().unwrap_or_default();
    cuda.admit(calls::cuMemCreate(out.given(), size, kind, handles, place, device as i32, flags))?;
    let request = Request::new(Kind::Device, Some(cuda.device(device.into())?.gpu), size);
    let allocation = cuda.machine.allocate(Request { addressed: false, ..request })?;
    out.set(cuda.add_physical(allocation, properties));
    Ok(())
}

fn release(cuda: &mut Session<'_>, handle: u64) -> Outcome {
    cuda.admit(calls::cuMemRelease(handle))?;
    cuda.physical(handle)?.references -= 1;
    cuda.drop_if_unused(handle)
}

fn map(cuda: &mut Session<'_>, address: u64, size: u64, offset: u64, handle: u64, flags: u64) -> Outcome {
    cuda.admit(calls::cuMemMap(address, handle))?;
    let allocation = cuda.physical(handle)?.allocation;
    let (memory, mapped) = (&cuda.machine.memory, &cuda.virtual_memory.mapped);
    let end = memory
        .reservation(address)
        .filter(|_| memory.mapping(address).is_none())
        .map_or(address, |it| it.addresses.end);
    let hole = mapped.range(address..end).next().map_or(end, |(&next, _)| next) - address;
    let call = calls::mapping(address % GRANULE, size, offset, flags, memory[allocation].size, hole);
    cuda.admit(call)?;
    cuda.machine.map(address, size, allocation, 0)?;
    cuda.virtual_memory.mapped.insert(address, handle);
    Ok(())
}

fn unmap(cuda: &mut Session<'_>, address: u64, size: u64) -> Outcome {
    let ending: Vec<_> =
        cuda.virtual_memory.mapped.range(address..address.saturating_add(size)).map(|(&at, &it)| (at, it)).collect();
    // The range may go on past its last mapping.
    let last = ending.last().and_then(|it| cuda.machine.memory.mapping(it.0));
    let size = last.map_or(size, |it| size.min(it.addresses.end - address));
    let is_whole = cuda.is_whole_mappings(address, size);
    let in_use = cuda.machine.is_mapped_in_use(address, size);
    cuda.admit(calls::cuMemUnmap(address, is_whole, in_use))?;
    cuda.machine.unmap(address, size)?;
    for (address, handle) in ending {
        cuda.virtual_memory.mapped.remove(&address);
        cuda.drop_if_unused(handle)?;
    }
    Ok(())
}

fn set_access(
    cuda: &mut Session<'_>,
    address: u64,
    size: u64,
    all: InArray<CUmemAccessDesc, usize>,
    count: Count<usize>,
) -> Outcome {
    let is_whole = cuda.is_whole_mappings(address, size);
    cuda.admit(calls::cuMemSetAccess(address, is_whole, all.items(count).count()))?;
    for CUmemAccessDesc { location, flags } in all.items(count) {
        let memory = &cuda.machine.memory;
        let owner = memory.mapping(address).map(|it| cuda.ordinal_of(&memory[it.allocation])).ok_or(NOT_MAPPED)?;
        cuda.admit(calls::mapping_access(location.r#type, location.id, flags, owner))?;
        let rights = match flags.into() {
            pool_access::NONE => Rights::None,
            pool_access::READ => Rights::Read,
            _ => Rights::ReadWrite,
        };
        let gpu = cuda.device(location.id.into())?.gpu;
        cuda.machine.set_rights(address, size, gpu, rights)?;
    }
    Ok(())
}

impl Cuda {
    /// What a device may do at an address, as CUDA's flags.
    pub(super) fn access_flags(&self, address: u64, gpu: usize) -> u64 {
        match self.machine.memory.window(address, gpu).map(|it| it.rights) {
            None | Some(Rights::None) => pool_access::NONE,
            Some(Rights::Read) => pool_access::READ,
            Some(Rights::ReadWrite) => pool_access::READ_WRITE,
        }
    }
}

fn get_access(cuda: &mut Session<'_>, out: Out<u64>, location: In<CUmemLocation>, address: u64) -> Outcome {
    let CUmemLocation { r#type, id } = location.get().unwrap_or_default();
    cuda.admit(calls::cuMemGetAccess(out.given(), r#type, id, address))?;
    out.set(cuda.access_flags(address, cuda.device(id.into())?.gpu));
    Ok(())
}

fn get_properties(cuda: &mut Session<'_>, out: Out<Properties>, handle: u64) -> Outcome {
    cuda.admit(calls::cuMemGetAllocationPropertiesFromHandle(handle))?;
    cuda.require(out.given())?;
    out.set(cuda.physical(handle)?.properties);
    Ok(())
}

fn retain(cuda: &mut Session<'_>, out: Out<u64>, address: u64) -> Outcome {
    cuda.admit(calls::cuMemRetainAllocationHandle(address))?;
    let handle = cuda.mapped_handle(address);
    cuda.require(out.given() && handle.is_some())?;
    cuda.virtual_memory.handles.need_mut(handle.ok_or(NOT_MAPPED)?)?.references += 1;
    out.set(handle.unwrap_or(0));
    Ok(())
}

fn export(cuda: &mut Session<'_>, out: Out<i32>, handle: u64, kind: u32, flags: u64) -> Outcome {
    cuda.admit(calls::cuMemExportToShareableHandle(handle))?;
    let &mut Physical { allocation, properties, .. } = cuda.physical(handle)?;
    cuda.require(out.given() && kind == 1 && properties[1] == 1 && flags == 0)?;
    out.set(cuda.machine.export(allocation)?.into_raw_fd());
    Ok(())
}

/// The file does not say whose memory it is, so that is taken to be the current context's device.
fn import(cuda: &mut Session<'_>, out: Out<u64>, descriptor: u64, kind: u32) -> Outcome {
    cuda.admit(calls::cuMemImportFromShareableHandle(kind))?;
    let path = format!("/proc/self/fd/{descriptor}");
    let is_ours = std::fs::read_link(&path).is_ok_and(|target| target.to_string_lossy().starts_with("/memfd:drygpu"));
    let file = is_ours.then(|| File::options().read(true).write(true).open(path).ok()).flatten();
    cuda.require(out.given() && kind == 1 && file.is_some())?;
    let file = file.ok_or(Failure::Unsound("the file is not exported memory"))?;
    let (size, ordinal) = (
        file.metadata().map_or(0, |it| it.len()),
        cuda.contexts.get(cuda.threads.current()).map_or(0, |it| it.ordinal),
    );
    let request = Request::new(Kind::Device, Some(cuda.device(ordinal.into())?.gpu), size);
    let allocation = cuda.machine.import(file, Request { addressed: false, ..request })?;
    out.set(cuda.add_physical(allocation, [1, 1, 1, ordinal as u32, 0, 0, 0, 0]));
    Ok(())
}

entries! {
    cuMemGetAllocationGranularity => get_granularity,
    cuMemAddressReserve => reserve,
    cuMemAddressFree => unreserve,
    cuMemCreate => create,
    cuMemRelease => release,
    cuMemMap => map,
    cuMemUnmap => unmap,
    cuMemSetAccess => set_access,
    cuMemGetAccess => get_access,
    cuMemGetAllocationPropertiesFromHandle => get_properties,
    cuMemRetainAllocationHandle => retain,
    cuMemExportToShareableHandle => export,
    cuMemImportFromShareableHandle => import,
}
