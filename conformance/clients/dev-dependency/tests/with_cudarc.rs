//! cudarc under `#[drygpu::test]`, with nothing installed.

use cudarc::driver::{CudaContext, DriverError, LaunchConfig, PushKernelArg};
use cudarc::nvrtc::Ptx;

/// Each thread stores its index.
const PTX: &str = ".version 7.0 .target sm_52 .address_size 64
.visible .entry number(.param .u64 out) {
    .reg .b32 i; .reg .b64 a;
    mov.u32 i, %tid.x; ld.param.u64 a, [out]; mad.wide.u32 a, i, 4, a; st.global.u32 [a], i; ret;
}";

fn number(threads: u32) -> Result<Vec<u32>, DriverError> {
    let context = CudaContext::new(0)?;
    let (stream, kernel) = (context.default_stream(), context.load_module(Ptx::from_src(PTX))?.load_function("number")?);
    let mut out = stream.alloc_zeros::<u32>(4)?;
    let shape = LaunchConfig { grid_dim: (1, 1, 1), block_dim: (threads, 1, 1), shared_mem_bytes: 0 };
    // SAFETY: the argument has the kernel's type, and the simulator checks its accesses.
    unsafe { stream.launch_builder(&kernel).arg(&mut out).launch(shape) }?;
    stream.clone_dtoh(&out)
}

#[drygpu::test]
fn a_correct_kernel_passes() {
    assert_eq!(number(4).unwrap(), [0, 1, 2, 3]);
}

#[drygpu::test]
#[ignore = "it fails, which .ci/test-install checks"]
fn one_thread_too_many() {
    assert_eq!(number(5).unwrap(), [0, 1, 2, 3]);
}

#[drygpu::test(machine = "8xh100")]
fn the_machine_is_the_tests_own() {
    assert_eq!(CudaContext::device_count().unwrap(), 8);
}
