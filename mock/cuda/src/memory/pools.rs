//! Memory pools and stream-ordered allocation. Pools belong to devices or to the host, not to contexts.
#![allow(unsafe_code)]

use std::ffi::c_void;

use drygpu_abi::cuda::*;
use drygpu_mock::driver::{Count, In, InArray, Out};
use drygpu_mock::machine::{AllocationId, Area, Kind, Point, Region, Request, Work};
use drygpu_mock::validation::{Cause, Face, Outcome, Stop};

use super::{POOLED, UNKNOWN};
use crate::spec::{Facts, calls, location, pool_access, pool_attribute as attribute};
use crate::streams::{Stream, named};
use crate::{Cuda, Session};

/// The step in which a pool takes memory from its device.
pub(crate) const CHUNK: u64 = 32 << 20;

#[derive(Debug)]
pub(crate) struct Pool {
    /// Zero for a pool of host memory.
    pub ordinal: i32,
    /// A value of the vocabulary's `location`.
    pub place: u64,
    pub is_managed: bool,
    /// Whether the program has made it the current one of its place. A device's pinned one is kept with the device.
    is_chosen: bool,
    pub is_default: bool,
    /// Other devices that may use its memory.
    pub guests: Vec<i32>,
    limit: u64,
    /// The bytes of its live allocations. The attribute also counts those that `cuMemFree` has freed.
    live: u64,
    /// Its last free in a stream. It gives memory back once the host has waited for that.
    freed_at: Option<Point>,
    /// By number.
    attributes: [u64; 9],
}

/// What a pool is for: its place, its device or else zero, and whether its memory is managed.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Site(u64, i32, bool);

impl Site {
    fn new(CUmemLocation { r#type: place, id }: CUmemLocation, allocation_type: u32) -> Self {
        let ordinal = if u64::from(place) == location::DEVICE { id } else { 0 };
        Self(place.into(), ordinal, allocation_type == CU_MEM_ALLOCATION_TYPE_MANAGED)
    }

    /// The device whose own pools are for it, if any.
    fn device(self) -> Option<i32> {
        (self.0 == location::DEVICE && !self.2).then_some(self.1)
    }
}

impl Pool {
    fn site(&self) -> Site {
        Site(self.place, self.ordinal, self.is_managed)
    }

    fn new(Site(place, ordinal, is_managed): Site, is_default: bool, limit: u64) -> Self {
        let limit = limit.checked_next_multiple_of(CHUNK).filter(|&limit| limit > 0).unwrap_or(u64::MAX);
        Self {
            ordinal,
            place,
            is_managed,
            is_chosen: false,
            is_default,
            guests: Vec::new(),
            limit,
            live: 0,
            freed_at: None,
            attributes: [0, 1, 1, 1, 0, 0, 0, 0, 0],
        }
    }

    pub(crate) fn is_on_host(&self) -> bool {
        self.place != location::DEVICE && !self.is_managed
    }

    fn at(&mut self, number: u64) -> &mut u64 {
        &mut self.attributes[(number as usize).min(8)]
    }

    /// Bytes that can still be allocated before its own limit is reached.
    pub(crate) fn room(&self) -> u64 {
        self.limit.saturating_sub(self.live)
    }

    fn account_at_threshold(&mut self) {
        let spare = *self.at(attribute::RELEASE_THRESHOLD);
        self.account(spare);
    }

    /// Keeps at most `spare` reserved beyond what its allocations need, and brings the peaks up to date.
    fn account(&mut self, spare: u64) {
        *self.at(attribute::RESERVED) = self.live.max(spare.min(*self.at(attribute::RESERVED))).next_multiple_of(CHUNK);
        for (now, high) in [(attribute::USED, attribute::USED_HIGH), (attribute::RESERVED, attribute::RESERVED_HIGH)] {
            *self.at(high) = (*self.at(now)).max(*self.at(high));
        }
    }
}

impl Cuda {
    fn default_pool(&mut self, ordinal: i32) -> Outcome<u64> {
        if self.device_mut(ordinal)?.default_pool == 0 {
            self.device_mut(ordinal)?.default_pool = self
                .pools
                .insert(Pool::new(Site(location::DEVICE, ordinal, false), true, 0), self.machine.journal.call);
        }
        Ok(self.device_mut(ordinal)?.default_pool)
    }

    /// The current pool of a site, or its default one.
    fn pool_at(&mut self, site: Site, is_current: bool) -> Outcome<u64> {
        if let Some(ordinal) = site.device() {
            return if is_current { self.current_pool(ordinal) } else { self.default_pool(ordinal) };
        }
        let find = |test: fn(&Pool) -> bool| self.pools.handles_where(|it| it.site() == site && test(it)).pop();
        let known = find(|it| it.is_chosen).filter(|_| is_current).or_else(|| find(|it| it.is_default));
        Ok(known.unwrap_or_else(|| self.pools.insert(Pool::new(site, true, 0), self.machine.journal.call)))
    }

    fn current_pool(&mut self, ordinal: i32) -> Outcome<u64> {
        let chosen = self.device_mut(ordinal)?.pool;
        if self.pools.is_live(chosen) { Ok(chosen) } else { self.default_pool(ordinal) }
    }

    /// A pool whose figures are up to date.
    fn settled_pool(&mut self, pool: u64) -> Outcome<&mut Pool> {
        let pool = self.pools.need_mut(pool)?;
        if pool.freed_at.take_if(|point| self.machine.is_awaited(*point)).is_some() {
            pool.account_at_threshold();
        }
        Ok(pool)
    }

    /// Frees an allocation, now or `at` a point, and tells its pool if it has one that is still alive.
    pub(super) fn return_to_pool(&mut self, allocation: AllocationId, at: Option<Point>) {
        if let Ok(pool) = self.pools.need_mut(self.machine.memory[allocation].owner) {
            let size = self.machine.memory[allocation].size;
            pool.live -= size;
            *pool.at(attribute::USED) -= if at.is_some() { size } else { 0 };
            pool.freed_at = at.or(pool.freed_at);
            if pool.freed_at.is_none() {
                pool.account_at_threshold();
            }
        }
        self.hints.forget(self.machine.memory[allocation].base);
        if at.is_some() { self.machine.free_in_order(allocation) } else { self.machine.free(allocation) }
    }

    /// An empty pool grows to its limit before it finds that an allocation does not fit, and then shrinks again.
    #[cold]
    fn note_refusal(&mut self, pool: u64, size: u64, stop: &Stop) {
        let is_full = matches!(stop, Stop::Refused(it) if it.cause == Cause::Rule(CUDA_ERROR_OUT_OF_MEMORY.into()));
        if let Ok(pool) = self.pools.need_mut(pool)
            && is_full
            && pool.limit < u64::MAX
            && pool.live == 0
            && size > pool.room()
        {
            *pool.at(attribute::RESERVED_HIGH) = pool.limit;
        }
    }

    /// Makes the allocation the stream's alone at this point, so that a use which is not ordered with it races.
    pub(crate) fn claim(&mut self, stream: Stream, allocation: AllocationId) -> Outcome<Point> {
        let area = Area::run(0, self.machine.memory[allocation].size);
        self.enqueue(stream, None, Work::Claim(Region { allocation, area }))
    }

    fn allocate_from(&mut self, out: Out<u64>, size: u64, owner: u64, stream: u64) -> Outcome {
        let stream = self.look_up(stream, true)?;
        if stream.is_captured {
            let (action, address) = self.allocation_node(stream.gpu, size)?;
            out.set(address);
            return self.capture(stream, action);
        }
        self.admit_beside_captures()?;
        let pool = self.pools.need(owner)?;
        let (site, gpu) = (pool.site(), self.device(pool.ordinal.into())?.gpu);
        let kind = if pool.is_managed { Kind::Shared } else { site.device().map_or(Kind::Host, |_| Kind::Device) };
        let allocation =
            self.machine.allocate(Request { owner, flags: POOLED, ..Request::new(kind, Some(gpu), size) })?;
        let pool = self.pools.need_mut(owner)?;
        pool.live += size;
        *pool.at(attribute::USED) += size;
        pool.account(u64::MAX);
        let address = self.machine.memory[allocation].base;
        if kind == Kind::Shared {
            self.prefer(address, size, site.0, site.1)?;
        }
        out.set(address);
        self.claim(stream, allocation).map(drop)
    }
}

fn alloc(cuda: &mut Session<'_>, out: Out<u64>, size: u64, stream: u64) -> Outcome {
    let stream = named(cuda, stream);
    out.set(0);
    cuda.admit(calls::cuMemAllocAsync(out.given(), size, stream)).inspect_err(|stop| {
        let pool = cuda.chosen_pool(cuda.device_of(cuda.stream_context(stream)));
        cuda.note_refusal(pool, size, stop);
    })?;
    let context = cuda.any_stream(stream)?.context;
    let ordinal = cuda.contexts.need(context)?.ordinal;
    let pool = cuda.current_pool(ordinal)?;
    cuda.allocate_from(out, size, pool, stream)
}

fn alloc_from(cuda: &mut Session<'_>, out: Out<u64>, size: u64, pool: u64, stream: u64) -> Outcome {
    let stream = named(cuda, stream);
    out.set(0);
    cuda.admit(calls::cuMemAllocFromPoolAsync(out.given(), size, pool, stream))
        .inspect_err(|stop| cuda.note_refusal(pool, size, stop))?;
    cuda.allocate_from(out, size, pool, stream)
}

fn free(cuda: &mut Session<'_>, address: u64, stream: u64) -> Outcome {
    let stream = named(cuda, stream);
    cuda.admit(calls::cuMemFreeAsync(address, stream)).inspect_err(|_| cuda.give_up(address))?;
    let allocation = cuda.machine.memory.find(address).ok_or(UNKNOWN)?;
    let stream = cuda.stream_or_capture(stream)?;
    if stream.is_captured {
        return cuda.free_node(address).and_then(|action| cuda.capture(stream, action));
    }
    cuda.admit_beside_captures()?;
    if cuda.free_graph_memory(address, Some(stream))? {
        return Ok(());
    }
    let point = cuda.claim(stream, allocation)?;
    cuda.return_to_pool(allocation, Some(point));
    Ok(())
}

fn get_default(cuda: &mut Session<'_>, out: Out<u64>, device: i32) -> Outcome {
    cuda.admit(calls::cuDeviceGetDefaultMemPool(out.given(), device))?;
    out.set(cuda.default_pool(device)?);
    Ok(())
}

fn get_current(cuda: &mut Session<'_>, out: Out<u64>, device: i32) -> Outcome {
    cuda.admit(calls::cuDeviceGetMemPool(out.given(), device))?;
    out.set(cuda.current_pool(device)?);
    Ok(())
}

macro_rules! get_at {
    ($call:ident, $is_current:literal) => {
        |cuda: &mut Session<'_>, out: Out<u64>, place: In<CUmemLocation>, allocation_type: u32| -> Outcome {
            let place = place.get().unwrap_or_default();
            cuda.admit(calls::$call(out.given(), place.r#type, place.id, allocation_type))?;
            cuda.pool_at(Site::new(place, allocation_type), $is_current).map(|pool| out.set(pool))
        }
    };
}

fn set_current_at(cuda: &mut Session<'_>, place: In<CUmemLocation>, allocation_type: u32, pool: u64) -> Outcome {
    let place = place.get().unwrap_or_default();
    cuda.admit(calls::cuMemSetMemPool(place.r#type, place.id, allocation_type, pool))?;
    let site = Site::new(place, allocation_type);
    if let Some(ordinal) = site.device() {
        cuda.device_mut(ordinal)?.pool = pool;
    }
    for other in cuda.pools.handles_where(|it| it.site() == site) {
        cuda.pools.need_mut(other)?.is_chosen = other == pool;
    }
    Ok(())
}

fn set_current(cuda: &mut Session<'_>, device: i32, pool: u64) -> Outcome {
    cuda.admit(calls::cuDeviceSetMemPool(device, pool))?;
    cuda.device_mut(device)?.pool = pool;
    Ok(())
}

fn create(cuda: &mut Session<'_>, out: Out<u64>, properties: In<CUmemPoolProps>) -> Outcome {
    let CUmemPoolProps { allocType, handleTypes, location, maxSize, .. } = properties.get().unwrap_or_default();
    cuda.admit(calls::cuMemPoolCreate(out.given(), allocType, handleTypes, location.r#type, location.id, maxSize))?;
    let call = cuda.machine.journal.call;
    out.set(cuda.pools.insert(Pool::new(Site::new(location, allocType), false, maxSize as u64), call));
    Ok(())
}

fn destroy(cuda: &mut Session<'_>, pool: u64) -> Outcome {
    cuda.admit(calls::cuMemPoolDestroy(pool))?;
    let call = cuda.machine.journal.call;
    cuda.pools.remove(pool, call)?;
    Ok(())
}

/// The first three attributes are `int`s.
fn is_narrow(number: u32) -> bool {
    u64::from(number) < attribute::RELEASE_THRESHOLD
}

fn get_attribute(cuda: &mut Session<'_>, pool: u64, number: u32, out: Out<c_void>) -> Outcome {
    cuda.admit(calls::cuMemPoolGetAttribute(pool, number, out.given()))?;
    let value = *cuda.settled_pool(pool)?.at(number.into());
    // SAFETY: these are the types that CUDA gives the attributes.
    unsafe { if is_narrow(number) { out.cast().set(value as u32) } else { out.cast().set(value) } };
    Ok(())
}

fn set_attribute(cuda: &mut Session<'_>, pool: u64, number: u32, from: In<c_void>) -> Outcome {
    // SAFETY: these are the types that CUDA gives the attributes.
    let value: Option<u64> = unsafe {
        if is_narrow(number) { from.cast::<u32>().get().map(|flag| (flag != 0).into()) } else { from.cast().get() }
    };
    cuda.admit(calls::cuMemPoolSetAttribute(pool, number, value.is_some(), value.unwrap_or(0)))?;
    let pool = cuda.settled_pool(pool)?;
    *pool.at(number.into()) = value.unwrap_or(0);
    pool.account(u64::MAX);
    Ok(())
}

fn trim(cuda: &mut Session<'_>, pool: u64, keep: u64) -> Outcome {
    cuda.admit(calls::cuMemPoolTrimTo(pool, keep))?;
    cuda.pools.need_mut(pool)?.account(keep);
    Ok(())
}

fn set_access(
    cuda: &mut Session<'_>,
    pool: u64,
    list: InArray<CUmemAccessDesc, usize>,
    count: Count<usize>,
) -> Outcome {
    let entries: Vec<CUmemAccessDesc> = list.items(count).collect();
    cuda.admit(calls::cuMemPoolSetAccess(pool, entries.len()))?;
    for entry in &entries {
        cuda.admit(calls::pool_guest(pool, entry.location.r#type, entry.location.id, entry.flags))?;
    }
    let guests = &mut cuda.pools.need_mut(pool)?.guests;
    for entry in entries {
        guests.retain(|&guest| guest != entry.location.id);
        guests.extend((entry.flags != 0).then_some(entry.location.id));
    }
    Ok(())
}

fn get_access(cuda: &mut Session<'_>, out: Out<u32>, pool: u64, place: In<CUmemLocation>) -> Outcome {
    let place = place.get().unwrap_or_default();
    cuda.admit(calls::cuMemPoolGetAccess(out.given(), pool, place.r#type, place.id))?;
    let pool = cuda.pools.need(pool)?;
    let allowed = if u64::from(place.r#type) == location::DEVICE {
        pool.site().device() == Some(place.id) || pool.guests.contains(&place.id)
    } else {
        pool.is_on_host()
    };
    out.set((if allowed { pool_access::READ_WRITE } else { pool_access::NONE }) as u32);
    Ok(())
}

entries! {
    cuMemAllocAsync + _ptsz => alloc,
    cuMemAllocFromPoolAsync + _ptsz => alloc_from,
    cuMemFreeAsync + _ptsz => free,
    cuDeviceGetDefaultMemPool => get_default,
    cuDeviceGetMemPool => get_current,
    cuDeviceSetMemPool => set_current,
    cuMemGetDefaultMemPool => get_at!(cuMemGetDefaultMemPool, false),
    cuMemGetMemPool => get_at!(cuMemGetMemPool, true),
    cuMemSetMemPool => set_current_at,
    cuMemPoolCreate => create,
    cuMemPoolDestroy => destroy,
    cuMemPoolGetAttribute => get_attribute,
    cuMemPoolSetAttribute => set_attribute,
    cuMemPoolTrimTo => trim,
    cuMemPoolSetAccess => set_access,
    cuMemPoolGetAccess => get_access,
}
