//! A stream's writes of a value, and its waits for one. Both are kernels, so that a wait is ordered after the write it sees.

use std::sync::{Arc, LazyLock};

use drygpu_abi::cuda::*;
use drygpu_kernel::ptx;
use drygpu_mock::driver::{Count, InArray};
use drygpu_mock::machine::{DeviceLaunch, DeviceModule, Failure, Geometry, KernelLaunch, Operation};
use drygpu_mock::validation::{Face, Outcome};

use super::named;
use crate::Session;
use crate::graphs::Action;
use crate::operations::issue;
use crate::spec::calls;

/// A value of 32 bits is compared in the upper half of a word. The tests are those of `CUstreamWaitValue_flags`.
const KERNELS: &str = ".version 7.0 .target sm_70 .address_size 64
.entry wait_for_value(.param .u64 place, .param .u64 wanted, .param .u64 test, .param .u64 shift) {
    .reg .b64 a, w, v, t, x; .reg .b32 s; .reg .pred narrow, is, p, done;
    ld.param.u64 a, [place]; ld.param.u64 w, [wanted]; ld.param.u64 t, [test]; ld.param.u32 s, [shift];
    setp.ne.u32 narrow, s, 0; shl.b64 w, w, s;
AGAIN:
    @narrow ld.acquire.sys.u32 v, [a]; @!narrow ld.acquire.sys.u64 v, [a]; shl.b64 v, v, s;
    sub.s64 x, v, w; setp.eq.u64 is, t, 0; setp.ge.and.s64 done, x, 0, is;
    setp.eq.u64 is, t, 1; setp.eq.and.s64 p, x, 0, is; or.pred done, done, p;
    and.b64 x, v, w; setp.eq.u64 is, t, 2; setp.ne.and.s64 p, x, 0, is; or.pred done, done, p;
    or.b64 x, v, w; not.b64 x, x; shr.u64 x, x, s; setp.eq.u64 is, t, 3; setp.ne.and.s64 p, x, 0, is; or.pred done, done, p;
    @!done bra AGAIN;
}
.entry write_value(.param .u64 place, .param .u64 value, .param .u64 flags, .param .u64 shift) {
    .reg .b64 a, v; .reg .b32 s; .reg .pred narrow;
    ld.param.u64 a, [place]; ld.param.u64 v, [value]; ld.param.u32 s, [shift]; setp.ne.u32 narrow, s, 0;
    @narrow st.release.sys.u32 [a], v; @!narrow st.release.sys.u64 [a], v;
}";

static MODULE: LazyLock<Arc<DeviceModule>> =
    LazyLock::new(|| Arc::new(DeviceModule::new(ptx::load(KERNELS.as_bytes()).expect("a case runs it"))));

fn give(cuda: &mut Session<'_>, stream: u64, address: u64, value: u64, size: u64, flags: u32, waits: bool) -> Outcome {
    cuda.admit(calls::stream_value(stream, address, address % size, size, flags, waits))?;
    let stream = cuda.stream_or_capture(stream)?;
    let module = cuda.machine.load_module(Arc::clone(&MODULE), stream.gpu, stream.context, |_, _| None)?;
    let kernel = module.kernel(usize::from(!waits)).or(Err(Failure::Unsound("the kernel cannot run")))?;
    let params = [address, value, flags.into(), 64 - 8 * size].map(u64::to_le_bytes).concat();
    let geometry = Geometry { grid: [1; 3], block: [1; 3], shared: 0 };
    let operation = Operation::Launch(KernelLaunch::of_device(DeviceLaunch::new(kernel), geometry, params));
    if stream.is_captured {
        cuda.capture(stream, Action::Value(operation))
    } else {
        issue(cuda, stream, &[], operation)
    }
}

/// Those before one that is refused stay queued. In a capture, each becomes a node.
fn batch(
    cuda: &mut Session<'_>,
    stream: u64,
    count: Count,
    all: InArray<CUstreamBatchMemOpParams>,
    flags: u32,
) -> Outcome {
    let stream = named(cuda, stream);
    cuda.admit(calls::cuStreamBatchMemOp(stream, count.items(), all.given(), flags))?;
    for mut it in all.items(count) {
        cuda.admit(calls::batch_value(*it.operation()))?;
        let (size, waits) = match *it.operation() {
            CU_STREAM_MEM_OP_WAIT_VALUE_32 => (4, true),
            CU_STREAM_MEM_OP_WRITE_VALUE_32 => (4, false),
            CU_STREAM_MEM_OP_WAIT_VALUE_64 => (8, true),
            CU_STREAM_MEM_OP_WRITE_VALUE_64 => (8, false),
            // Each write has a barrier before it anyway.
            _ => continue,
        };
        give(cuda, stream, *it.address(), *it.value64(), size, *it.flags(), waits)?;
    }
    Ok(())
}

macro_rules! value {
    ($call:ident, $ty:ty, $waits:literal) => {
        |cuda: &mut Session<'_>, stream: u64, address: u64, value: $ty, flags: u32| {
            let stream = named(cuda, stream);
            cuda.admit(calls::$call(stream, address))?;
            give(cuda, stream, address, value.into(), size_of::<$ty>() as u64, flags, $waits)
        }
    };
}

entries! {
    cuStreamBatchMemOp_v2 + _ptsz => batch,
    cuStreamWriteValue32_v2 + _ptsz => value!(cuStreamWriteValue32, u32, false),
    cuStreamWriteValue64_v2 + _ptsz => value!(cuStreamWriteValue64, u64, false),
    cuStreamWaitValue32_v2 + _ptsz => value!(cuStreamWaitValue32, u32, true),
    cuStreamWaitValue64_v2 + _ptsz => value!(cuStreamWaitValue64, u64, true),
}
