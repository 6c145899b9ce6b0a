//! Allocations and pools.

use crate::call::{Call, Status, store};
use crate::copies::ByValue;

/// Those that are `unsafe` are so because the caller vouches for their outputs.
impl Call {
    /// The runtime gives null for no bytes, where the driver refuses.
    unsafe fn allocate(&self, out: u64, size: u64, allocate: impl FnOnce() -> Status) -> Status {
        // SAFETY: the caller vouches for the output.
        unsafe { store(out, 0_u64) }.and_then(|()| self.need_size(size)).and_then(|()| allocate())
    }

    unsafe fn allocate_rows(&self, out: u64, pitch: u64, width: u64, height: u64) -> Status {
        // SAFETY: the caller vouches for the outputs.
        unsafe {
            store(pitch, 0_u64).and_then(|()| {
                self.allocate(out, width.min(height), || {
                    driver!(self, cuMemAllocPitch_v2(out, pitch, width, height, 4))
                })
            })
        }
    }

    /// `cudaPointerAttributes`, as words.
    fn describe(&self, address: u64) -> Status<[u64; 11]> {
        // The memory type, whether it is managed, the device, and the addresses for devices and for the host.
        let (numbers, mut values) = ([2_u32, 8, 9, 3, 4], [0_u64; 5]);
        let outs = values.each_mut().map(std::ptr::from_mut);
        // SAFETY: no attribute is wider than a word.
        unsafe { driver!(self, cuPointerGetAttributes(5, numbers.as_ptr(), outs.as_ptr(), address)) }?;
        let [kind, is_managed, device, on_device, on_host] = values;
        let on_host = if kind == 0 { address } else { on_host };
        Ok([if is_managed != 0 { 3 } else { kind } | device << 32, on_device, on_host, 0, 0, 0, 0, 0, 0, 0, 0])
    }
}

entries! { c;
    cudaMalloc(out, size) => c.allocate(out, size, || driver!(c, cuMemAlloc_v2(out, size))),
    cudaMallocHost(out, size) => c.allocate(out, size, || driver!(c, cuMemHostAlloc(out, size, 0))),
    cudaHostAlloc(out, size, flags) => c.allocate(out, size, || driver!(c, cuMemHostAlloc(out, size, flags))),
    cudaMallocManaged(out, size, flags) => c.allocate(out, size, || driver!(c, cuMemAllocManaged(out, size, flags))),
    cudaMallocPitch(out, pitch, width, height) => c.allocate_rows(out, pitch, width, height),
    cudaMalloc3D(out, extent: ByValue<3>) => {
        let [width, height, depth] = extent.0;
        store(out, [0, 0, width, height]).and_then(|()| c.allocate_rows(out, out + 8, width, height.saturating_mul(depth)))
    },
    cudaMallocAsync(out, size, stream) => driver!(in c, cuMemAllocAsync(out, size, stream)),
    cudaMallocFromPoolAsync(out, size, pool, stream) => driver!(in c, cuMemAllocFromPoolAsync(out, size, pool, stream)),
    cudaFree(address) => driver!(in c, cuMemFree_v2(address)),
    cudaFreeHost(address) => driver!(in c, cuMemFreeHost(address)),
    cudaFreeAsync(address, stream) => driver!(in c, cuMemFreeAsync(address, stream)),
    cudaHostRegister(address, size, flags) => driver!(in c, cuMemHostRegister_v2(address, size, flags)),
    cudaHostUnregister(address) => driver!(in c, cuMemHostUnregister(address)),
    cudaHostGetDevicePointer(out, address, flags) => driver!(in c, cuMemHostGetDevicePointer_v2(out, address, flags)),
    cudaHostGetFlags(out, address) => driver!(in c, cuMemHostGetFlags(out, address)),
    cudaMemGetInfo(free, total) => driver!(in c, cuMemGetInfo_v2(free, total)),
    cudaPointerGetAttributes(out, address) => store(out, c.describe(address)?),
    cudaMemAdvise(address, size, advice, place) => driver!(in c, cuMemAdvise_v2(address, size, advice, place)),
    cudaMemPrefetchAsync(address, size, place, flags, stream) => driver!(in c, cuMemPrefetchAsync_v2(address, size, place, flags, stream)),
    cudaMemPrefetchBatchAsync(addresses, sizes, count, places, firsts, kinds, flags, stream) =>
        driver!(in c, cuMemPrefetchBatchAsync(addresses, sizes, count, places, firsts, kinds, flags, stream)),
    cudaMemRangeGetAttribute(out, room, number, address, size) => driver!(in c, cuMemRangeGetAttribute(out, room, number, address, size)),
    cudaMemRangeGetAttributes(outs, rooms, numbers, count, address, size) => driver!(in c, cuMemRangeGetAttributes(outs, rooms, numbers, count, address, size)),

    cudaDeviceGetDefaultMemPool(out, device) => driver!(c, cuDeviceGetDefaultMemPool(out, device)),
    cudaDeviceGetMemPool(out, device) => driver!(in c, cuDeviceGetMemPool(out, device)),
    cudaDeviceSetMemPool(device, pool) => driver!(in c, cuDeviceSetMemPool(device, pool)),
    cudaMemGetDefaultMemPool(out, place, kind) => driver!(in c, cuMemGetDefaultMemPool(out, place, kind)),
    cudaMemGetMemPool(out, place, kind) => driver!(in c, cuMemGetMemPool(out, place, kind)),
    cudaMemSetMemPool(place, kind, pool) => driver!(in c, cuMemSetMemPool(place, kind, pool)),
    cudaMemPoolCreate(out, properties) => driver!(in c, cuMemPoolCreate(out, properties)),
    cudaMemPoolDestroy(pool) => driver!(in c, cuMemPoolDestroy(pool)),
    cudaMemPoolTrimTo(pool, size) => driver!(in c, cuMemPoolTrimTo(pool, size)),
    cudaMemPoolGetAttribute(pool, number, out) => driver!(in c, cuMemPoolGetAttribute(pool, number, out)),
    cudaMemPoolSetAttribute(pool, number, value) => driver!(in c, cuMemPoolSetAttribute(pool, number, value)),
    cudaMemPoolGetAccess(out, pool, place) => driver!(in c, cuMemPoolGetAccess(out, pool, place)),
    cudaMemPoolSetAccess(pool, all, count) => driver!(in c, cuMemPoolSetAccess(pool, all, count)),
}
