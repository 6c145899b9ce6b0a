//! Copies of one run of bytes.

use drygpu_mock::judge::{Face, Outcome};
use drygpu_mock::machine::Area;

use super::End;
use crate::Session;
use crate::spec::calls;
use crate::streams::named;

fn copy(cuda: &mut Session<'_>, dst: u64, src: u64, size: u64, stream: u64, is_async: bool) -> Outcome {
    let area = Area::run(0, size);
    super::copy(cuda, End::Address(dst, area), End::Address(src, area), stream, is_async)
}

macro_rules! plain {
    ($call:ident) => {
        |cuda: &mut Session<'_>, dst: u64, src: u64, size: u64| {
            cuda.admit(calls::$call(dst, src, size))?;
            copy(cuda, dst, src, size, named(cuda, 0), false)
        }
    };
}

macro_rules! queued {
    ($call:ident) => {
        |cuda: &mut Session<'_>, dst: u64, src: u64, size: u64, stream: u64| {
            let stream = named(cuda, stream);
            cuda.admit(calls::$call(dst, src, size, stream))?;
            copy(cuda, dst, src, size, stream, true)
        }
    };
}

fn peer(cuda: &mut Session<'_>, dst: u64, dst_context: u64, src: u64, src_context: u64, size: u64) -> Outcome {
    cuda.admit(calls::cuMemcpyPeer(dst, dst_context, src, src_context, size))?;
    copy(cuda, dst, src, size, named(cuda, 0), false)
}

fn peer_queued(
    cuda: &mut Session<'_>,
    dst: u64,
    dst_context: u64,
    src: u64,
    src_context: u64,
    size: u64,
    stream: u64,
) -> Outcome {
    let stream = named(cuda, stream);
    cuda.admit(calls::cuMemcpyPeerAsync(dst, dst_context, src, src_context, size, stream))?;
    copy(cuda, dst, src, size, stream, true)
}

entries! {
    cuMemcpy + _ptds => plain!(cuMemcpy),
    cuMemcpyHtoD_v2 + _ptds => plain!(cuMemcpyHtoD),
    cuMemcpyDtoH_v2 + _ptds => plain!(cuMemcpyDtoH),
    cuMemcpyDtoD_v2 + _ptds => plain!(cuMemcpyDtoD),
    cuMemcpyPeer + _ptds => peer,
    cuMemcpyAsync + _ptsz => queued!(cuMemcpyAsync),
    cuMemcpyHtoDAsync_v2 + _ptsz => queued!(cuMemcpyHtoDAsync),
    cuMemcpyDtoHAsync_v2 + _ptsz => queued!(cuMemcpyDtoHAsync),
    cuMemcpyDtoDAsync_v2 + _ptsz => queued!(cuMemcpyDtoDAsync),
    cuMemcpyPeerAsync + _ptsz => peer_queued,
}
