//! Batches of copies. CUDA promises no order among them; here they are queued in the order given.

use drygpu_abi::cuda::*;
use drygpu_mock::driver::{Count, In, InArray, Out};
use drygpu_mock::machine::{Area, Place};
use drygpu_mock::validation::{Face, Outcome};

use super::pitched::{Shape, Side};
use crate::Session;
use crate::spec::{Facts, calls};
use crate::streams::named;

/// # Safety
///
/// `first` must be null or have `count` items.
pub(crate) unsafe fn items<T: Copy>(first: In<T>, count: u64) -> Vec<T> {
    // SAFETY: as this function requires.
    (0..count as usize).map_while(|index| unsafe { first.at(index) }.get()).collect()
}

/// Values that each hold for the items of a batch from some index on.
pub(crate) struct Runs<T>(Vec<T>, Vec<u64>);

impl<T: Copy> Runs<T> {
    /// # Safety
    ///
    /// As for [`items`], of both.
    pub(crate) unsafe fn new(values: In<T>, firsts: In<u64>, count: u64) -> Self {
        // SAFETY: as this function requires.
        unsafe { Self(items(values, count), items(firsts, count)) }
    }

    /// Whether they give each of `count` items a value, and none is left over.
    pub(crate) fn cover(&self, count: u64) -> bool {
        self.1.first() == Some(&0) && self.1.is_sorted_by(|a, b| a < b) && self.1.last() < Some(&count)
    }

    /// The value of each item in turn.
    pub(crate) fn each(&self) -> impl Iterator<Item = T> {
        (0..).map_while(|index| self.0.get(self.1.partition_point(|&first| first <= index).wrapping_sub(1)).copied())
    }
}

/// # Safety
///
/// As for [`super::copy`].
unsafe fn one(cuda: &mut Session<'_>, dst: Place, src: Place, order: u32, stream: u64) -> Outcome {
    // A source that may change once the call returns is copied at once, as a pageable one is anyway.
    let is_async = order != CU_MEMCPY_SRC_ACCESS_ORDER_DURING_API_CALL || cuda.is_ordinary(src);
    // SAFETY: as this function requires.
    unsafe { super::copy(cuda, dst, src, stream, is_async) }
}

#[expect(clippy::too_many_arguments, reason = "they are CUDA's")]
fn copy(
    cuda: &mut Session<'_>,
    dsts: In<u64>,
    srcs: In<u64>,
    sizes: In<u64>,
    count: u64,
    attributes: In<CUmemcpyAttributes>,
    firsts: In<u64>,
    kinds: u64,
    stream: u64,
) -> Outcome {
    let (stream, given) =
        (named(cuda, stream), [dsts, srcs, sizes, firsts].iter().all(|it| it.given()) && attributes.given());
    cuda.admit(calls::cuMemcpyBatchAsync(given, count, kinds, stream, stream <= 1))?;
    // SAFETY: the caller vouches for both counts.
    let ([dsts, srcs, sizes], attributes) =
        unsafe { ([dsts, srcs, sizes].map(|it| items(it, count)), Runs::new(attributes, firsts, kinds)) };
    for it in &attributes.0 {
        cuda.admit(calls::batch_attributes(attributes.cover(count), it.srcAccessOrder, it.flags))?;
    }
    let copies = || dsts.iter().zip(&srcs).zip(&sizes).map(|((&dst, &src), &size)| (dst, src, size));
    copies().try_for_each(|(dst, src, size)| cuda.admit(calls::batch_copy(dst, src, size)).map(drop))?;
    copies().zip(attributes.each()).try_for_each(|((dst, src, size), it)| {
        let [dst, src] = [dst, src].map(|address| Place::Address(address, Area::run(0, size)));
        // SAFETY: the caller vouches for the ranges that it names.
        unsafe { one(cuda, dst, src, it.srcAccessOrder, stream) }
    })
}

/// The ends of a copy whose lengths count elements. Where there is no array, those are bytes.
fn ends(cuda: &mut Session<'_>, it: CUDA_MEMCPY3D_BATCH_OP) -> Outcome<(Place, Place)> {
    let (mut ends, CUextent3D { width, height, depth }) = ([it.dst, it.src], it.extent);
    let [dst, src] = ends.each_mut().map(|end| match *end.r#type() {
        CU_MEMCPY_OPERAND_TYPE_ARRAY => cuda.element_size(end.array().0 as u64),
        _ => 0,
    });
    let [dst_type, src_type] = ends.each_mut().map(|end| *end.r#type());
    cuda.admit(calls::batch_attributes(true, it.srcAccessOrder, it.flags))?;
    cuda.admit(calls::batch_box(width.min(height).min(depth), dst_type, src_type, dst, src))?;
    let bytes = |elements: usize| (elements as u64).saturating_mul(dst.max(src).max(1));
    let [dst, src] = ends.map(|mut end| {
        let (address, CUoffset3D { x, y, z }) = (*end.ptr(), *end.offset());
        let side =
            Side { memory_type: CU_MEMORYTYPE_UNIFIED, address, array: address, origin: [0; 3], pitch: 0, rows: 0 };
        match *end.r#type() {
            CU_MEMCPY_OPERAND_TYPE_ARRAY => {
                Side { memory_type: CU_MEMORYTYPE_ARRAY, origin: [bytes(x), y as u64, z as u64], ..side }
            }
            _ => Side { pitch: bytes(*end.rowLength()), rows: *end.layerHeight() as u64, ..side },
        }
    });
    super::pitched::ends(cuda, Shape { dst, src, extent: [bytes(width), height as u64, depth as u64] })
}

fn copy_boxes(
    cuda: &mut Session<'_>,
    count: Count<usize>,
    all: InArray<CUDA_MEMCPY3D_BATCH_OP, usize>,
    flags: u64,
    stream: u64,
) -> Outcome {
    let (stream, all): (_, Vec<_>) = (named(cuda, stream), all.items(count).collect());
    cuda.admit(calls::cuMemcpy3DBatchAsync(all.len(), flags, stream, stream <= 1))?;
    let places = all.iter().map(|&it| ends(cuda, it)).collect::<Outcome<Vec<_>>>()?;
    // SAFETY: the caller vouches for the ranges that it names.
    all.iter().zip(places).try_for_each(|(it, (dst, src))| unsafe { one(cuda, dst, src, it.srcAccessOrder, stream) })
}

entries! {
    cuMemcpy3DBatchAsync_v2 + _ptsz => copy_boxes,
    cuMemcpyBatchAsync_v2 + _ptsz => copy,
    cuMemcpyBatchAsync + _ptsz => |cuda: &mut Session<'_>, dsts, srcs, sizes, count, attributes, firsts, kinds, failed: Out<u64>, stream| {
        // The error is not said to be that of any one copy.
        copy(cuda, dsts, srcs, sizes, count, attributes, firsts, kinds, stream).inspect_err(|_| failed.set(u64::MAX))
    },
}
