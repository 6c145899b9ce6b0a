//! How a mock behaves inside a test: failing it, standing in for kernels, and sharing a process.

use std::os::unix::process::ExitStatusExt;
use std::thread;

use drygpu_mock::MockAdapter;
use drygpu_spec::{Adapter, Arg, Code, FindingKind, Param, Reach, Result};
use insta::assert_snapshot;

use crate::rig::{Rig, SIZE, is_child, panic_message, refusal, rerun};

#[test]
fn dropping_a_mock_with_findings_fails_the_test() {
    assert_snapshot!(panic_message(|| drop(Rig::on("h100"))));
    drop(Rig::new(MockAdapter::on("h100").allowing(FindingKind::Leak)));
}

#[test]
fn an_early_return_shows_its_error_beside_its_leaks() {
    let leave = |go_on: bool| {
        let mut rig = Rig::on("h100");
        if rig.gpu.usm_host_alloc(rig.context, 0, 0).is_err() && go_on {
            rig.gpu.queue_finish(rig.a).unwrap();
        }
    };
    assert!(panic_message(|| leave(false)).contains("usm_host_alloc, and failed with invalid_usm_size"));
    assert!(!panic_message(|| leave(true)).contains("invalid_usm_size"));
}

#[test]
fn a_failing_test_keeps_its_own_message() {
    let message = panic_message(|| {
        let rig = Rig::on("h100");
        panic!("{} device", rig.devices.len());
    });
    assert_eq!(message, "1 device");
}

#[test]
fn an_unknown_machine_is_explained() {
    assert!(panic_message(|| drop(MockAdapter::on("2xintl"))).contains("2xintel"));
}

#[test]
fn a_closure_stands_in_for_a_kernel() -> Result<()> {
    let signature = [Param::Out(Reach::Bytes(4)), Param::In(Reach::PerItem(1)), Param::F32];
    let mut rig = Rig::new(MockAdapter::on("h100").with_kernel("scaled_sum", &signature, |launch| {
        let sum: f32 = launch.read::<u8>(1).into_iter().map(f32::from).sum();
        launch.write(0, &[sum * launch.scalar::<f32>(2)]);
    }));
    let (sum, terms, mut bytes) = (rig.buffer()?, rig.device_memory(0)?, [0; 4]);
    let args = [Arg::Buffer(sum), Arg::Ptr(terms), Arg::F32(0.5)];
    rig.gpu.usm_write(rig.a, terms, &[1, 2, 4])?;
    rig.gpu.kernel_launch(rig.a, "scaled_sum", 3, &args)?;
    rig.gpu.buffer_read(rig.a, sum, 0, &mut bytes)?;
    assert_eq!(f32::from_ne_bytes(bytes), 3.5);
    refusal(rig.gpu.kernel_launch(rig.a, "scaled_sum", 3, &args[..2]), Code::InvalidKernelArgs);
    assert_snapshot!(refusal(rig.gpu.kernel_launch(rig.a, "gemm", 3, &args), Code::InvalidKernelName));
    rig.assert_clean();
    Ok(())
}

#[test]
fn mocks_in_parallel_threads_do_not_affect_each_other() {
    let run = |value: u8| {
        let mut rig = Rig::new(MockAdapter::on("8xh100").with_trace());
        for _ in 0..50 {
            let (data, mut bytes) = (rig.device_memory(0)?, [0; SIZE]);
            rig.gpu.usm_fill(rig.a, data, &[value], SIZE)?;
            rig.gpu.usm_read(rig.a, data, &mut bytes)?;
            assert_eq!(bytes, [value; SIZE]);
        }
        let lines = rig.gpu.trace().lines().count();
        rig.assert_clean();
        Result::<_>::Ok(lines)
    };
    let alone = run(0).unwrap();
    thread::scope(|scope| {
        for value in 1..=8 {
            scope.spawn(move || assert_eq!(run(value), Ok(alone)));
        }
    });
}

#[test]
fn the_host_faults_on_device_memory() {
    if is_child() {
        let mut rig = Rig::on("h100");
        for ptr in [rig.host_memory().unwrap(), rig.device_memory(0).unwrap()] {
            // SAFETY: the mock has mapped both addresses. The second read traps, which ends this child process.
            unsafe { (ptr.raw() as *const u8).read_volatile() };
            println!("one read");
        }
        return;
    }
    let output = rerun("harness::the_host_faults_on_device_memory", &[]);
    assert_eq!(String::from_utf8_lossy(&output.stdout).matches("one read").count(), 1);
    assert!(matches!(output.status.signal(), Some(libc::SIGSEGV | libc::SIGBUS)), "{output:?}");
}

/// Stored densely, this would take 512 GiB.
#[test]
fn huge_fills_and_copies_stay_sparse() -> Result<()> {
    const HUGE: usize = 64 << 30;
    let mut rig = Rig::on("8xh100");
    let allocate = |&device| rig.gpu.usm_device_alloc(rig.context, device, HUGE, 0);
    let all = rig.devices.iter().map(allocate).collect::<Result<Vec<_>>>()?;
    rig.gpu.usm_fill(rig.a, all[0], &[1, 2, 3, 4], HUGE)?;
    rig.gpu.usm_write(rig.a, all[0] + (HUGE - 3), &[9])?;
    all.windows(2).try_for_each(|pair| rig.gpu.usm_copy(rig.a, pair[1], pair[0], HUGE))?;
    let mut bytes = [0; 5];
    rig.gpu.usm_read(rig.a, all[7] + (HUGE - 5), &mut bytes)?;
    assert_eq!(bytes, [4, 1, 9, 3, 4]);
    all.into_iter().try_for_each(|ptr| rig.gpu.usm_free(rig.context, ptr))?;
    rig.assert_clean();
    Ok(())
}
