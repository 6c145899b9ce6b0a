//! Hints about managed memory. They change no byte, so only their rules and their order matter.

use drygpu_abi::cuda::CUmemLocation;
use drygpu_mock::judge::{Face, Outcome};
use drygpu_mock::machine::Work;

use crate::Session;
use crate::spec::calls;
use crate::streams::named;

fn take_turn(cuda: &mut Session<'_>, stream: u64) -> Outcome {
    let stream = cuda.stream(stream)?;
    cuda.enqueue(stream, None, Work::Nothing).map(drop)
}

fn prefetch(cuda: &mut Session<'_>, address: u64, size: u64, device: i32, stream: u64) -> Outcome {
    let stream = named(cuda, stream);
    cuda.admit(calls::cuMemPrefetchAsync(address, size, device, stream))?;
    take_turn(cuda, stream)
}

fn prefetch_to(
    cuda: &mut Session<'_>,
    address: u64,
    size: u64,
    place: CUmemLocation,
    flags: u32,
    stream: u64,
) -> Outcome {
    let stream = named(cuda, stream);
    cuda.admit(calls::cuMemPrefetchAsync_v2(address, size, place.r#type, place.id, flags, stream))?;
    take_turn(cuda, stream)
}

fn advise(cuda: &mut Session<'_>, address: u64, size: u64, advice: u32, device: i32) -> Outcome {
    cuda.admit(calls::cuMemAdvise(address, size, advice, device)).map(drop)
}

fn advise_for(cuda: &mut Session<'_>, address: u64, size: u64, advice: u32, place: CUmemLocation) -> Outcome {
    cuda.admit(calls::cuMemAdvise_v2(address, size, advice, place.r#type, place.id)).map(drop)
}

entries! {
    cuMemPrefetchAsync + _ptsz => prefetch,
    cuMemPrefetchAsync_v2 + _ptsz => prefetch_to,
    cuMemAdvise => advise,
    cuMemAdvise_v2 => advise_for,
}
