//! Allocations, pools, copies and fills.

use drygpu_abi::cuda::{
    CU_MEMORYTYPE_ARRAY, CU_MEMORYTYPE_DEVICE, CU_MEMORYTYPE_HOST, CU_MEMORYTYPE_UNIFIED, CUDA_MEMCPY3D,
};

use crate::call::{Call, Status, load, require, store};
use crate::errors::{INVALID_DIRECTION, INVALID_PITCH};

/// The values of `cudaMemcpyKind` after host to host.
pub(crate) const TO_DEVICE: u32 = 1;
pub(crate) const TO_HOST: u32 = 2;
pub(crate) const ON_DEVICE: u32 = 3;
pub(crate) const BY_ADDRESS: u32 = 4;

/// `cudaPitchedPtr`: an address, a pitch, a width and a count of rows.
type Pitched = [u64; 4];

#[repr(C)]
pub(crate) struct ByValue<const N: usize>(pub [u64; N]);

/// `cudaMemcpy3DParms`.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub(crate) struct Copy3D {
    pub src: End,
    pub dst: End,
    pub extent: [u64; 3],
    pub kind: u32,
}

#[derive(Clone, Copy, Default)]
#[repr(C)]
pub(crate) struct End {
    pub array: u64,
    pub origin: [u64; 3],
    pub memory: Pitched,
}

impl Copy3D {
    pub(crate) fn rows([dst, dst_pitch, src, src_pitch]: [u64; 4], width: u64, height: u64, kind: u32) -> Self {
        let end = |address, pitch| End { memory: [address, pitch, width, height], ..End::default() };
        Self { src: end(src, src_pitch), dst: end(dst, dst_pitch), extent: [width, height, 1], kind }
    }

    /// With an array, the width and that array's first coordinate count elements. This has bytes for them.
    fn in_bytes(mut self, call: &Call) -> Status<Self> {
        let width = self.extent[0];
        for end in [&mut self.src, &mut self.dst].into_iter().filter(|end| end.array != 0) {
            let size = call.element_size(end.array)?;
            (end.origin[0], self.extent[0]) = (end.origin[0].saturating_mul(size), width.saturating_mul(size));
        }
        Ok(self)
    }

    /// As the driver takes it.
    pub(crate) fn lower(&self, call: &Call) -> Status<CUDA_MEMCPY3D> {
        self.in_bytes(call)?.lower_bytes()
    }

    fn lower_bytes(&self) -> Status<CUDA_MEMCPY3D> {
        let Self { src, dst, extent: [width, height, depth], kind } = self;
        require(*kind <= BY_ADDRESS, INVALID_DIRECTION)?;
        require(*height <= 1 || [src, dst].iter().all(|end| end.array != 0 || end.memory[1] >= *width), INVALID_PITCH)?;
        let place = |end: &End, on_device: [u32; 2]| match *kind {
            _ if end.array != 0 => CU_MEMORYTYPE_ARRAY,
            BY_ADDRESS => CU_MEMORYTYPE_UNIFIED,
            kind if on_device.contains(&kind) => CU_MEMORYTYPE_DEVICE,
            _ => CU_MEMORYTYPE_HOST,
        };
        let mut it = CUDA_MEMCPY3D {
            srcMemoryType: place(src, [TO_HOST, ON_DEVICE]),
            dstMemoryType: place(dst, [TO_DEVICE, ON_DEVICE]),
            ..Default::default()
        };
        (it.srcHost, it.srcDevice, it.dstHost, it.dstDevice) =
            (src.memory[0] as _, src.memory[0], dst.memory[0] as _, dst.memory[0]);
        (it.srcArray.0, it.dstArray.0) = (src.array as _, dst.array as _);
        let sizes = |end: &End| {
            [
                end.origin[0],
                end.origin[1],
                end.origin[2],
                end.memory[1],
                if *depth > 1 || end.origin[2] > 0 { end.memory[3] } else { 0 },
            ]
            .map(|it| it as usize)
        };
        [it.srcXInBytes, it.srcY, it.srcZ, it.srcPitch, it.srcHeight] = sizes(src);
        [it.dstXInBytes, it.dstY, it.dstZ, it.dstPitch, it.dstHeight] = sizes(dst);
        [it.WidthInBytes, it.Height, it.Depth] = [width, height, depth].map(|&it| it as usize);
        Ok(it)
    }
}

/// All of these are `unsafe` because the caller vouches for the memory that they name.
impl Call {
    pub(crate) unsafe fn copy(&self, dst: u64, src: u64, size: u64, kind: u32, stream: Option<u64>) -> Status {
        // SAFETY: the caller vouches for both ends.
        unsafe {
            match (kind, stream) {
                _ if size == 0 => self.need_context(),
                (TO_DEVICE, None) => driver!(in self, cuMemcpyHtoD_v2(dst, src, size)),
                (TO_HOST, None) => driver!(in self, cuMemcpyDtoH_v2(dst, src, size)),
                (ON_DEVICE, None) => driver!(in self, cuMemcpyDtoD_v2(dst, src, size)),
                (..=BY_ADDRESS, None) => driver!(in self, cuMemcpy(dst, src, size)),
                (TO_DEVICE, Some(stream)) => driver!(in self, cuMemcpyHtoDAsync_v2(dst, src, size, stream)),
                (TO_HOST, Some(stream)) => driver!(in self, cuMemcpyDtoHAsync_v2(dst, src, size, stream)),
                (ON_DEVICE, Some(stream)) => driver!(in self, cuMemcpyDtoDAsync_v2(dst, src, size, stream)),
                (..=BY_ADDRESS, Some(stream)) => driver!(in self, cuMemcpyAsync(dst, src, size, stream)),
                _ => Err(INVALID_DIRECTION),
            }
        }
    }

    pub(crate) unsafe fn copy_bytes(&self, copy: &Copy3D, stream: Option<u64>) -> Status {
        if copy.extent.contains(&0) {
            return self.need_context();
        }
        let it = copy.lower_bytes()?;
        // SAFETY: the caller vouches for both ends.
        unsafe {
            match stream {
                None => driver!(in self, cuMemcpy3D_v2(&raw const it)),
                Some(stream) => driver!(in self, cuMemcpy3DAsync_v2(&raw const it, stream)),
            }
        }
    }

    unsafe fn fill_3d(
        &self,
        [address, pitch, _, rows]: Pitched,
        value: u64,
        [width, height, depth]: [u64; 3],
        stream: Option<u64>,
    ) -> Status {
        // SAFETY: the caller vouches for the memory.
        (0..depth).map(|slice| address.wrapping_add(slice.wrapping_mul(pitch).wrapping_mul(rows))).try_for_each(
            |at| unsafe {
                match stream {
                    None => driver!(in self, cuMemsetD2D8_v2(at, pitch, value, width, height)),
                    Some(stream) => driver!(in self, cuMemsetD2D8Async(at, pitch, value, width, height, stream)),
                }
            },
        )
    }

    /// The runtime gives null for no bytes, where the driver refuses.
    unsafe fn allocate(&self, out: u64, size: u64, allocate: impl FnOnce() -> Status) -> Status {
        // SAFETY: the caller vouches for the output.
        self.need_context().and_then(|()| if size == 0 { unsafe { store(out, 0_u64) } } else { allocate() })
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
        unsafe { driver!(in self, cuPointerGetAttributes(5, numbers.as_ptr(), outs.as_ptr(), address)) }?;
        let [kind, is_managed, device, on_device, on_host] = values;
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
    cudaMemRangeGetAttribute(out, room, number, address, size) => driver!(in c, cuMemRangeGetAttribute(out, room, number, address, size)),
    cudaMemRangeGetAttributes(outs, rooms, numbers, count, address, size) => driver!(in c, cuMemRangeGetAttributes(outs, rooms, numbers, count, address, size)),

    cudaDeviceGetDefaultMemPool(out, device) => driver!(in c, cuDeviceGetDefaultMemPool(out, device)),
    cudaDeviceGetMemPool(out, device) => driver!(in c, cuDeviceGetMemPool(out, device)),
    cudaDeviceSetMemPool(device, pool) => driver!(in c, cuDeviceSetMemPool(device, pool)),
    cudaMemGetDefaultMemPool(out, place, kind) => driver!(in c, cuMemGetDefaultMemPool(out, place, kind)),
    cudaMemGetMemPool(out, place, kind) => driver!(in c, cuMemGetMemPool(out, place, kind)),
    cudaMemPoolCreate(out, properties) => driver!(in c, cuMemPoolCreate(out, properties)),
    cudaMemPoolDestroy(pool) => driver!(in c, cuMemPoolDestroy(pool)),
    cudaMemPoolTrimTo(pool, size) => driver!(in c, cuMemPoolTrimTo(pool, size)),
    cudaMemPoolGetAttribute(pool, number, out) => driver!(in c, cuMemPoolGetAttribute(pool, number, out)),
    cudaMemPoolSetAttribute(pool, number, value) => driver!(in c, cuMemPoolSetAttribute(pool, number, value)),
    cudaMemPoolGetAccess(out, pool, place) => driver!(in c, cuMemPoolGetAccess(out, pool, place)),
    cudaMemPoolSetAccess(pool, all, count) => driver!(in c, cuMemPoolSetAccess(pool, all, count)),

    cudaMemcpy(dst, src, size, kind: u32) => c.copy(dst, src, size, kind, None),
    cudaMemcpyAsync(dst, src, size, kind: u32, stream) => c.copy(dst, src, size, kind, Some(stream)),
    cudaMemcpy2D(dst, dst_pitch, src, src_pitch, width, height, kind: u32) => c.copy_bytes(&Copy3D::rows([dst, dst_pitch, src, src_pitch], width, height, kind), None),
    cudaMemcpy2DAsync(dst, dst_pitch, src, src_pitch, width, height, kind: u32, stream) =>
        c.copy_bytes(&Copy3D::rows([dst, dst_pitch, src, src_pitch], width, height, kind), Some(stream)),
    cudaMemcpy3D(copy) => c.copy_bytes(&load::<Copy3D>(copy)?.in_bytes(c)?, None),
    cudaMemcpy3DAsync(copy, stream) => c.copy_bytes(&load::<Copy3D>(copy)?.in_bytes(c)?, Some(stream)),
    cudaMemcpyBatchAsync(dsts, srcs, sizes, count, attributes, firsts, kinds, stream) =>
        driver!(in c, cuMemcpyBatchAsync_v2(dsts, srcs, sizes, count, attributes, firsts, kinds, stream)),
    cudaMemcpyPeer(dst, to: i32, src, from: i32, size) => driver!(in c, cuMemcpyPeer(dst, c.primary(to)?, src, c.primary(from)?, size)),
    cudaMemcpyPeerAsync(dst, to: i32, src, from: i32, size, stream) =>
        driver!(in c, cuMemcpyPeerAsync(dst, c.primary(to)?, src, c.primary(from)?, size, stream)),
    cudaMemset(address, value, size) => driver!(in c, cuMemsetD8_v2(address, value, size)),
    cudaMemsetAsync(address, value, size, stream) => driver!(in c, cuMemsetD8Async(address, value, size, stream)),
    cudaMemset2D(address, pitch, value, width, height) => c.fill_3d([address, pitch, 0, 0], value, [width, height, 1], None),
    cudaMemset2DAsync(address, pitch, value, width, height, stream) => c.fill_3d([address, pitch, 0, 0], value, [width, height, 1], Some(stream)),
    cudaMemset3D(memory: ByValue<4>, value, extent: ByValue<3>) => c.fill_3d(memory.0, value, extent.0, None),
    cudaMemset3DAsync(memory: ByValue<4>, value, extent: ByValue<3>, stream) => c.fill_3d(memory.0, value, extent.0, Some(stream)),
}
