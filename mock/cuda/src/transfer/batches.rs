//! Batches of copies. CUDA promises no order among them; here they are queued in the order given.

use drygpu_abi::cuda::{CU_MEMCPY_SRC_ACCESS_ORDER_DURING_API_CALL, CUmemcpyAttributes};
use drygpu_mock::driver::{In, Out};
use drygpu_mock::machine::{Area, Place};
use drygpu_mock::validation::{Face, Outcome};

use crate::Session;
use crate::spec::calls;
use crate::streams::named;

/// # Safety
///
/// `first` must be null or have `count` items.
unsafe fn items<T: Copy>(first: In<T>, count: u64) -> Vec<T> {
    // SAFETY: as this function requires.
    (0..count as usize).map_while(|index| unsafe { first.at(index) }.get()).collect()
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
    let ([dsts, srcs, sizes], attributes, firsts) =
        unsafe { ([dsts, srcs, sizes].map(|it| items(it, count)), items(attributes, kinds), items(firsts, kinds)) };
    let are_in_order = firsts.first() == Some(&0) && firsts.is_sorted_by(|a, b| a < b) && firsts.last() < Some(&count);
    for it in &attributes {
        cuda.admit(calls::batch_attributes(are_in_order, it.srcAccessOrder, it.flags))?;
    }
    let copies = || dsts.iter().zip(&srcs).zip(&sizes).map(|((&dst, &src), &size)| (dst, src, size));
    copies().try_for_each(|(dst, src, size)| cuda.admit(calls::batch_copy(dst, src, size)).map(drop))?;
    for (index, (dst, src, size)) in (0..).zip(copies()) {
        let own = attributes.get(firsts.partition_point(|&first| first <= index).wrapping_sub(1));
        let order = own.map_or(0, |it| it.srcAccessOrder);
        let [dst, src] = [dst, src].map(|address| Place::Address(address, Area::run(0, size)));
        // A source that may change once the call returns is copied at once, as a pageable one is anyway.
        let is_async = order != CU_MEMCPY_SRC_ACCESS_ORDER_DURING_API_CALL || cuda.is_ordinary(src);
        // SAFETY: the caller vouches for the ranges that it names.
        unsafe { super::copy(cuda, dst, src, stream, is_async) }?;
    }
    Ok(())
}

entries! {
    cuMemcpyBatchAsync_v2 + _ptsz => copy,
    cuMemcpyBatchAsync + _ptsz => |cuda: &mut Session<'_>, dsts, srcs, sizes, count, attributes, firsts, kinds, failed: Out<u64>, stream| {
        // The error is not said to be that of any one copy.
        copy(cuda, dsts, srcs, sizes, count, attributes, firsts, kinds, stream).inspect_err(|_| failed.set(u64::MAX))
    },
}
