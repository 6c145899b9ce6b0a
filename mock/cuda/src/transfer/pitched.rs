//! Copies of rows and of slices of rows.

use drygpu_abi::cuda::{CU_MEMORYTYPE_ARRAY, CU_MEMORYTYPE_HOST, CUDA_MEMCPY2D, CUDA_MEMCPY3D};
use drygpu_mock::driver::In;
use drygpu_mock::machine::{Area, Place};
use drygpu_mock::validation::{Face, Outcome};

use crate::spec::calls;
use crate::streams::named;
use crate::{Cuda, Session};

/// One end, as a `CUDA_MEMCPY*` gives it.
#[derive(Clone, Copy)]
pub(super) struct Side {
    pub memory_type: u32,
    pub address: u64,
    pub array: u64,
    pub origin: [u64; 3],
    pub pitch: u64,
    pub rows: u64,
}

/// A whole `CUDA_MEMCPY*`.
#[derive(Clone, Copy)]
pub(super) struct Shape {
    pub dst: Side,
    pub src: Side,
    pub extent: [u64; 3],
}

macro_rules! side {
    ($it:ident: $type:ident, $host:ident, $device:ident, $array:ident, $x:ident, $y:ident, $z:ident, $pitch:ident, $rows:ident) => {
        Side {
            memory_type: $it.$type,
            address: if $it.$type == CU_MEMORYTYPE_HOST { $it.$host as u64 } else { $it.$device },
            array: $it.$array.0 as u64,
            origin: [$it.$x, $it.$y, $it.$z].map(|offset| offset as u64),
            pitch: $it.$pitch as u64,
            rows: $it.$rows as u64,
        }
    };
}

impl From<CUDA_MEMCPY3D> for Shape {
    fn from(it: CUDA_MEMCPY3D) -> Self {
        Self {
            dst: side!(it: dstMemoryType, dstHost, dstDevice, dstArray, dstXInBytes, dstY, dstZ, dstPitch, dstHeight),
            src: side!(it: srcMemoryType, srcHost, srcDevice, srcArray, srcXInBytes, srcY, srcZ, srcPitch, srcHeight),
            extent: [it.WidthInBytes, it.Height, it.Depth].map(|length| length as u64),
        }
    }
}

impl From<CUDA_MEMCPY2D> for Shape {
    fn from(it: CUDA_MEMCPY2D) -> Self {
        macro_rules! with_depth {
            ($($field:ident),*) => { CUDA_MEMCPY3D { $($field: it.$field,)* Depth: 1, ..Default::default() } };
        }
        Self::from(with_depth!(
            srcXInBytes,
            srcY,
            srcMemoryType,
            srcHost,
            srcDevice,
            srcArray,
            srcPitch,
            dstXInBytes,
            dstY,
            dstMemoryType,
            dstHost,
            dstDevice,
            dstArray,
            dstPitch,
            WidthInBytes,
            Height
        ))
    }
}

impl Side {
    fn end(self, cuda: &mut Cuda, extent: [u64; 3], writes: bool) -> Outcome<Place> {
        let (Self { memory_type, address, array, origin, pitch, rows }, [x, y, z], [width, height, depth]) =
            (self, self.origin, extent);
        if memory_type == CU_MEMORYTYPE_ARRAY {
            cuda.admit(calls::array_side(array, x, y, z, width, height, depth))?;
            let whole = cuda.arrays.need(array)?.whole;
            return Ok(Place::Image(array, Area::cuboid(origin, extent, whole.row_pitch, whole.slice_pitch)));
        }
        // Zero stands for the least that fits.
        let row_pitch = if pitch == 0 { x.saturating_add(width) } else { pitch };
        let slice_pitch = row_pitch.saturating_mul(if rows == 0 { y.saturating_add(height) } else { rows });
        let area = Area::cuboid(origin, extent, row_pitch, slice_pitch);
        cuda.admit(calls::linear_side(memory_type, address, area.end(), pitch, rows, x, y, width, height, writes))?;
        Ok(Place::Address(address, area))
    }
}

/// The target and the source.
pub(super) fn ends(cuda: &mut Cuda, shape: Shape) -> Outcome<(Place, Place)> {
    let src = shape.src.end(cuda, shape.extent, false)?;
    Ok((shape.dst.end(cuda, shape.extent, true)?, src))
}

/// # Safety
///
/// As for [`super::copy`], of the ends that `shape` describes.
unsafe fn copy(cuda: &mut Session<'_>, shape: Shape, stream: u64, is_async: bool) -> Outcome {
    let (dst, src) = ends(cuda, shape)?;
    // SAFETY: as this function requires.
    unsafe { super::copy(cuda, dst, src, stream, is_async) }
}

macro_rules! pitched {
    ($call:ident, $ty:ty $(, $stream:ident)?) => {
        |cuda: &mut Session<'_>, it: In<$ty> $(, $stream: u64)?| {
            $(let $stream = named(cuda, $stream);)?
            let shape = Shape::from(it.get().unwrap_or_default());
            let [width, height, depth] = shape.extent;
            cuda.admit(calls::$call(it.given(), width, height, depth $(, $stream)?))?;
            let given: Option<u64> = None$(.or(Some($stream)))?;
            // SAFETY: the caller vouches for the ranges that it names.
            unsafe { copy(cuda, shape, given.unwrap_or_else(|| named(cuda, 0)), given.is_some()) }
        }
    };
}

// `CUDA_MEMCPY3D_PEER` is `CUDA_MEMCPY3D` with contexts in the reserved fields. Addresses are
// unique among contexts, so the driver needs neither.
entries! {
    cuMemcpy2D_v2 + _ptds => pitched!(cuMemcpy2D, CUDA_MEMCPY2D),
    cuMemcpy2DUnaligned_v2 + _ptds => pitched!(cuMemcpy2DUnaligned, CUDA_MEMCPY2D),
    cuMemcpy2DAsync_v2 + _ptsz => pitched!(cuMemcpy2DAsync, CUDA_MEMCPY2D, stream),
    cuMemcpy3D_v2 + _ptds => pitched!(cuMemcpy3D, CUDA_MEMCPY3D),
    cuMemcpy3DAsync_v2 + _ptsz => pitched!(cuMemcpy3DAsync, CUDA_MEMCPY3D, stream),
    cuMemcpy3DPeer + _ptds => pitched!(cuMemcpy3DPeer, CUDA_MEMCPY3D),
    cuMemcpy3DPeerAsync + _ptsz => pitched!(cuMemcpy3DPeerAsync, CUDA_MEMCPY3D, stream),
}
