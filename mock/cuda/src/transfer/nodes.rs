//! Copies and fills as nodes of graphs.

use drygpu_abi::cuda::*;
use drygpu_mock::machine::{Area, Operation, Place};
use drygpu_mock::validation::{Face, Outcome};
use smallvec::SmallVec;

use crate::graphs::{Action, Described};
use crate::spec::calls;
use crate::streams::Stream;
use crate::{Cuda, Session};

pub(crate) fn fill_of(it: &CUDA_MEMSET_NODE_PARAMS) -> Operation {
    let area =
        Area::rows(0, it.pitch as u64, (it.width as u64).saturating_mul(it.elementSize.into()), it.height as u64);
    let pattern = SmallVec::from_slice(&it.value.to_le_bytes()[..it.elementSize.clamp(1, 4) as usize]);
    Operation::Fill { dst: Place::Address(it.dst, area), pattern }
}

pub(crate) fn fill_node(cuda: &mut Cuda, it: Option<CUDA_MEMSET_NODE_PARAMS>) -> Outcome<Action> {
    let it = it.unwrap_or_default();
    cuda.admit(calls::fill_node(it.dst, it.pitch, it.elementSize, it.width, it.height))?;
    Ok(Action::Fill(it))
}

pub(crate) fn copy_node(cuda: &mut Cuda, it: Option<CUDA_MEMCPY3D>) -> Outcome<Action> {
    let it = it.unwrap_or_default();
    cuda.require(![it.WidthInBytes, it.Height, it.Depth].contains(&0))?;
    let (dst, src) = super::pitched::ends(cuda, it.into())?;
    Ok(Action::Copy(dst, src, Described(it)))
}

/// The action for a copy that is captured. Each end is described as unified memory or as an array.
pub(super) fn captured(dst: Place, src: Place) -> Action {
    let mut it = CUDA_MEMCPY3D::default();
    macro_rules! describe {
        ($place:ident: $type:ident, $device:ident, $array:ident, $x:ident, $y:ident, $z:ident, $pitch:ident, $rows:ident) => {
            let Area { offset, row_pitch, slice_pitch, extent } = $place.area();
            match $place {
                Place::Address(address, _) => (it.$type, it.$device) = (CU_MEMORYTYPE_UNIFIED, address + offset),
                Place::Image(array, _) => {
                    let (z, rest) = (
                        offset.checked_div(slice_pitch).unwrap_or(0),
                        offset.checked_rem(slice_pitch).unwrap_or(offset),
                    );
                    let (y, x) =
                        (rest.checked_div(row_pitch).unwrap_or(0), rest.checked_rem(row_pitch).unwrap_or(rest));
                    (it.$type, it.$array, [it.$x, it.$y, it.$z]) =
                        (CU_MEMORYTYPE_ARRAY, CUarray(array as _), [x, y, z].map(|it| it as usize));
                }
                Place::Pageable(_) => {}
            }
            if extent[1] * extent[2] > 1 {
                (it.$pitch, it.$rows) = (row_pitch as usize, slice_pitch.checked_div(row_pitch).unwrap_or(0) as usize);
            }
        };
    }
    describe!(dst: dstMemoryType, dstDevice, dstArray, dstXInBytes, dstY, dstZ, dstPitch, dstHeight);
    describe!(src: srcMemoryType, srcDevice, srcArray, srcXInBytes, srcY, srcZ, srcPitch, srcHeight);
    [it.WidthInBytes, it.Height, it.Depth] = dst.area().extent.map(|length| length as usize);
    Action::Copy(dst, src, Described(it))
}

/// A node's copy. Ordinary memory is read in its turn, since an earlier node may write it.
///
/// # Safety
///
/// As for [`super::copy`].
pub(crate) unsafe fn replay(cuda: &mut Session<'_>, dst: Place, src: Place, stream: Stream) -> Outcome {
    match (cuda.is_ordinary(dst), cuda.is_ordinary(src)) {
        (false, false) => crate::operations::issue(cuda, stream, &[], Operation::Copy { dst, src }),
        // SAFETY: as this function requires.
        _ => unsafe { super::copy_in_turn(cuda, dst, src, stream) },
    }
}
