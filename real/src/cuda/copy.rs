//! Picks the driver call for a copy or a fill.

use drygpu_abi::cuda::*;
use drygpu_spec::Result;

use super::backend::Cuda;
use super::driver::{Api, call};
use super::stream::Stream;
use crate::backend::Place;
use crate::geometry::Region;

/// One end of a copy, in the driver's terms.
#[derive(Clone, Copy, Default)]
struct End {
    /// The one context that can address it.
    owner: Option<CUcontext>,
    array: Option<CUarray>,
    origin: [usize; 3],
    address: CUdeviceptr,
    row: usize,
    slice: usize,
}

impl End {
    fn new(place: Place<Cuda>) -> Self {
        match place {
            Place::Linear(memory, layout) => Self {
                owner: memory.owner(),
                address: layout.start as CUdeviceptr,
                row: layout.row,
                slice: layout.slice,
                ..Self::default()
            },
            Place::Array(array, origin) => {
                Self { owner: Some(array.context.raw), array: Some(array.raw), origin, ..Self::default() }
            }
        }
    }

    fn advanced(self, rows: usize, slices: usize) -> Self {
        let [x, y, z] = self.origin;
        match self.array {
            Some(_) => Self { origin: [x, y + rows, z + slices], ..self },
            None => Self { address: self.address + (rows * self.row + slices * self.slice) as u64, ..self },
        }
    }

    fn memory_type(&self, peer: bool) -> CUmemorytype {
        match self.array {
            Some(_) => CU_MEMORYTYPE_ARRAY,
            None if peer => CU_MEMORYTYPE_DEVICE,
            None => CU_MEMORYTYPE_UNIFIED,
        }
    }

    /// The driver's pitch and height. It checks them even for a dimension with one element.
    fn pitch_and_height(&self, [width, height, depth]: Region) -> (usize, usize) {
        match (self.array, height, depth) {
            (Some(_), ..) => (0, 0),
            (None, 1, 1) => (width, 1),
            (None, _, 1) => (self.row, height),
            (None, ..) => (self.row, self.slice / self.row),
        }
    }
}

/// Fills in the fields that `CUDA_MEMCPY3D` and `CUDA_MEMCPY3D_PEER` share.
macro_rules! parameters {
    ($record:ident, $dst:ident, $src:ident, $region:ident, $peer:expr) => {{
        let ((src_pitch, src_height), (dst_pitch, dst_height)) =
            ($src.pitch_and_height($region), $dst.pitch_and_height($region));
        $record {
            srcXInBytes: $src.origin[0],
            srcY: $src.origin[1],
            srcZ: $src.origin[2],
            srcMemoryType: $src.memory_type($peer),
            srcDevice: $src.address,
            srcArray: $src.array.unwrap_or_default(),
            srcPitch: src_pitch,
            srcHeight: src_height,
            dstXInBytes: $dst.origin[0],
            dstY: $dst.origin[1],
            dstZ: $dst.origin[2],
            dstMemoryType: $dst.memory_type($peer),
            dstDevice: $dst.address,
            dstArray: $dst.array.unwrap_or_default(),
            dstPitch: dst_pitch,
            dstHeight: dst_height,
            WidthInBytes: $region[0],
            Height: $region[1],
            Depth: $region[2],
            ..Default::default()
        }
    }};
}

impl Stream {
    pub(super) fn copy(&self, dst: Place<Cuda>, src: Place<Cuda>, region: Region) -> Result<()> {
        self.context.enter(|api| self.copy_parts(api, End::new(dst), End::new(src), region))
    }

    /// Splits a copy whose pitches are above the driver's limit.
    fn copy_parts(&self, api: &Api, dst: End, src: End, region: Region) -> Result<()> {
        let ([width, height, depth], limit) = (region, self.context.gpu.max_pitch);
        if depth > 1 && dst.slice.max(src.slice) > limit {
            (0..depth)
                .try_for_each(|z| self.copy_parts(api, dst.advanced(0, z), src.advanced(0, z), [width, height, 1]))
        } else if height > 1 && dst.row.max(src.row) > limit {
            (0..height).try_for_each(|y| self.copy_whole(api, dst.advanced(y, 0), src.advanced(y, 0), [width, 1, 1]))
        } else {
            self.copy_whole(api, dst, src, region)
        }
    }

    fn copy_whole(&self, api: &Api, dst: End, src: End, region: Region) -> Result<()> {
        let one_row = region[1..] == [1, 1] && dst.array.or(src.array).is_none();
        let peers = dst.owner.zip(src.owner).filter(|(to, from)| to != from);
        // SAFETY: both ends are in bounds and stay alive until the copy is complete; see `Backend`.
        unsafe {
            match (one_row, peers) {
                (true, None) => call!(api, copy.cuMemcpyAsync(dst.address, src.address, region[0], self.raw)),
                (true, Some((to, from))) => {
                    call!(api, copy.cuMemcpyPeerAsync(dst.address, to, src.address, from, region[0], self.raw))
                }
                (false, None) => {
                    call!(api, copy.cuMemcpy3DAsync_v2(&parameters!(CUDA_MEMCPY3D, dst, src, region, false), self.raw))
                }
                (false, Some(contexts)) => {
                    let mut copy = parameters!(CUDA_MEMCPY3D_PEER, dst, src, region, true);
                    (copy.dstContext, copy.srcContext) = contexts;
                    call!(api, copy.cuMemcpy3DPeerAsync(&copy, self.raw))
                }
            }
        }
    }

    pub(super) fn can_fill(address: u64, pattern_size: usize) -> bool {
        matches!(pattern_size, 1 | 2 | 4) && address.is_multiple_of(pattern_size as u64)
    }

    pub(super) fn fill(&self, address: u64, pattern: &[u8], size: usize) -> Result<()> {
        let count = size / pattern.len();
        // SAFETY: the range is in bounds and stays alive until the fill is complete; see `Backend`.
        self.context.enter(|api| unsafe {
            match *pattern {
                [a] => call!(api, copy.cuMemsetD8Async(address, a, count, self.raw)),
                [a, b] => call!(api, copy.cuMemsetD16Async(address, u16::from_le_bytes([a, b]), count, self.raw)),
                [a, b, c, d] => {
                    call!(api, copy.cuMemsetD32Async(address, u32::from_le_bytes([a, b, c, d]), count, self.raw))
                }
                _ => unreachable!("`can_fill` takes no other size"),
            }
        })
    }
}
