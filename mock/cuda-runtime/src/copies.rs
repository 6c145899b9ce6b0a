//! Copies and fills.

use drygpu_abi::cuda::{
    CU_MEMORYTYPE_ARRAY, CU_MEMORYTYPE_DEVICE, CU_MEMORYTYPE_HOST, CU_MEMORYTYPE_UNIFIED, CUDA_MEMCPY3D,
};

use crate::call::{Call, Status, load};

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

/// `cudaMemcpy3DPeerParms`.
#[repr(C)]
struct Peers {
    src: End,
    from: i32,
    dst: End,
    to: i32,
    extent: [u64; 3],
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
        self.in_bytes(call)?.lower_bytes(true)
    }

    /// The reverse.
    pub(crate) fn raise(it: CUDA_MEMCPY3D, call: &Call) -> Status<Self> {
        let mut width = it.WidthInBytes as u64;
        let mut end = |place, [array, host, device]: [u64; 3], sizes: [usize; 5]| {
            let [x, y, z, pitch, rows] = sizes.map(|it| it as u64);
            if place != CU_MEMORYTYPE_ARRAY {
                let address = if place == CU_MEMORYTYPE_HOST { host } else { device };
                return Ok(End { array: 0, origin: [x, y, z], memory: [address, pitch, 0, rows] });
            }
            let size = call.element_size(array)?.max(1);
            width = it.WidthInBytes as u64 / size;
            Status::Ok(End { array, origin: [x / size, y, z], ..End::default() })
        };
        let src = [it.srcArray.0 as u64, it.srcHost as u64, it.srcDevice];
        let src = end(it.srcMemoryType, src, [it.srcXInBytes, it.srcY, it.srcZ, it.srcPitch, it.srcHeight])?;
        let dst = [it.dstArray.0 as u64, it.dstHost as u64, it.dstDevice];
        let dst = end(it.dstMemoryType, dst, [it.dstXInBytes, it.dstY, it.dstZ, it.dstPitch, it.dstHeight])?;
        let kind = match [it.dstMemoryType, it.srcMemoryType] {
            places if places.contains(&CU_MEMORYTYPE_UNIFIED) => BY_ADDRESS,
            [dst, src] => u32::from(dst != CU_MEMORYTYPE_HOST) + 2 * u32::from(src != CU_MEMORYTYPE_HOST),
        };
        Ok(Self { src, dst, extent: [width, it.Height as u64, it.Depth as u64], kind })
    }

    /// `is_box` says whether the program gave it in three dimensions.
    fn lower_bytes(&self, is_box: bool) -> Status<CUDA_MEMCPY3D> {
        let Self { src, dst, extent: [width, height, depth], kind } = self;
        for End { array, memory: [address, pitch, _, rows], .. } in [src, dst] {
            admit!(runtime_end(*array != 0, *address != 0, *pitch, *rows, *width, *height, *depth, is_box))?;
        }
        admit!(runtime_direction(*kind, !is_box && dst.array != 0, !is_box && src.array != 0))?;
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
        self.need_size(size)?;
        admit!(runtime_direction(kind, false, false))?;
        // SAFETY: the caller vouches for both ends.
        unsafe {
            match (kind, stream) {
                (TO_DEVICE, None) => driver!(in self, cuMemcpyHtoD_v2(dst, src, size)),
                (TO_HOST, None) => driver!(in self, cuMemcpyDtoH_v2(dst, src, size)),
                (ON_DEVICE, None) => driver!(in self, cuMemcpyDtoD_v2(dst, src, size)),
                (_, None) => driver!(in self, cuMemcpy(dst, src, size)),
                (TO_DEVICE, Some(stream)) => driver!(in self, cuMemcpyHtoDAsync_v2(dst, src, size, stream)),
                (TO_HOST, Some(stream)) => driver!(in self, cuMemcpyDtoHAsync_v2(dst, src, size, stream)),
                (ON_DEVICE, Some(stream)) => driver!(in self, cuMemcpyDtoDAsync_v2(dst, src, size, stream)),
                (_, Some(stream)) => driver!(in self, cuMemcpyAsync(dst, src, size, stream)),
            }
        }
    }

    pub(crate) unsafe fn copy_bytes(&self, copy: &Copy3D, is_box: bool, stream: Option<u64>) -> Status {
        self.need_size(copy.extent.into_iter().fold(1, u64::min))?;
        let it = copy.lower_bytes(is_box)?;
        // SAFETY: the caller vouches for both ends.
        unsafe {
            match stream {
                None => driver!(in self, cuMemcpy3D_v2(&raw const it)),
                Some(stream) => driver!(in self, cuMemcpy3DAsync_v2(&raw const it, stream)),
            }
        }
    }

    /// `params` is null or a `cudaMemcpy3DPeerParms`. Addresses are unique among devices, so those need only exist.
    unsafe fn copy_between(&self, params: u64, stream: Option<u64>) -> Status {
        // SAFETY: the caller vouches for it, and for both ends.
        unsafe {
            let Peers { src, from, dst, to, extent } = load(params)?;
            self.primary(from).and(self.primary(to))?;
            self.copy_bytes(&Copy3D { src, dst, extent, kind: ON_DEVICE }.in_bytes(self)?, true, stream)
        }
    }

    unsafe fn fill_3d(
        &self,
        [address, pitch, _, rows]: Pitched,
        value: u64,
        [width, height, depth]: [u64; 3],
        stream: Option<u64>,
    ) -> Status {
        self.need_size(width.min(height).min(depth))?;
        admit!(runtime_slices(rows, height))?;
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
}

entries! { c;
    cudaMemcpy(dst, src, size, kind: u32) => c.copy(dst, src, size, kind, None),
    cudaMemcpyAsync(dst, src, size, kind: u32, stream) => c.copy(dst, src, size, kind, Some(stream)),
    cudaMemcpy2D(dst, dst_pitch, src, src_pitch, width, height, kind: u32) => c.copy_bytes(&Copy3D::rows([dst, dst_pitch, src, src_pitch], width, height, kind), false, None),
    cudaMemcpy2DAsync(dst, dst_pitch, src, src_pitch, width, height, kind: u32, stream) =>
        c.copy_bytes(&Copy3D::rows([dst, dst_pitch, src, src_pitch], width, height, kind), false, Some(stream)),
    cudaMemcpy3D(copy) => c.copy_bytes(&load::<Copy3D>(copy)?.in_bytes(c)?, true, None),
    cudaMemcpy3DAsync(copy, stream) => c.copy_bytes(&load::<Copy3D>(copy)?.in_bytes(c)?, true, Some(stream)),
    cudaMemcpyBatchAsync(dsts, srcs, sizes, count, attributes, firsts, kinds, stream) =>
        driver!(in c, cuMemcpyBatchAsync_v2(dsts, srcs, sizes, count, attributes, firsts, kinds, stream)),
    cudaMemcpyPeer(dst, to: i32, src, from: i32, size) =>
        c.need_size(size).and_then(|()| driver!(c, cuMemcpyPeer(dst, c.primary(to)?, src, c.primary(from)?, size))),
    cudaMemcpyPeerAsync(dst, to: i32, src, from: i32, size, stream) =>
        c.need_size(size).and_then(|()| driver!(c, cuMemcpyPeerAsync(dst, c.primary(to)?, src, c.primary(from)?, size, stream))),
    cudaMemcpy3DPeer(copy) => c.copy_between(copy, None),
    cudaMemcpy3DPeerAsync(copy, stream) => c.copy_between(copy, Some(stream)),
    cudaMemcpy3DBatchAsync(count, all, flags, stream) => driver!(in c, cuMemcpy3DBatchAsync_v2(count, all, flags, stream)),
    cudaMemset(address, value, size) => driver!(in c, cuMemsetD8_v2(address, value, size)),
    cudaMemsetAsync(address, value, size, stream) => driver!(in c, cuMemsetD8Async(address, value, size, stream)),
    cudaMemset2D(address, pitch, value, width, height) => c.fill_3d([address, pitch, 0, height], value, [width, height, 1], None),
    cudaMemset2DAsync(address, pitch, value, width, height, stream) => c.fill_3d([address, pitch, 0, height], value, [width, height, 1], Some(stream)),
    cudaMemset3D(memory: ByValue<4>, value, extent: ByValue<3>) => c.fill_3d(memory.0, value, extent.0, None),
    cudaMemset3DAsync(memory: ByValue<4>, value, extent: ByValue<3>, stream) => c.fill_3d(memory.0, value, extent.0, Some(stream)),
}
