//! A fork's child gets an answer, whatever the other threads were doing.
//!
//! This is the one test that uses the process's simulator.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use drygpu_abi::cuda::*;
use drygpu_mock_cuda::Simulator;

use crate::child::in_a_fork;
use crate::rig::{DRIVER, host_function, simulator, start};

#[test]
fn a_child_is_answered_while_its_parent_starts_calls_and_waits() {
    static STARTING: AtomicBool = AtomicBool::new(false);
    let _ = &*DRIVER;
    Simulator::install_with(|| {
        STARTING.store(true, Ordering::Release);
        thread::sleep(Duration::from_millis(100));
        simulator()
    });
    let ((end, ends), (begun, begins), done) = (mpsc::channel::<()>(), mpsc::channel(), AtomicBool::new(false));
    thread::scope(|scope| {
        scope.spawn(|| {
            start();
            let stream = get!(stream.cuStreamCreate(CU_STREAM_NON_BLOCKING));
            host_function(stream, move || _ = begun.send(()).map(|()| ends.recv()));
            ok!(stream.cuStreamSynchronize(stream));
        });
        while !STARTING.load(Ordering::Acquire) {
            thread::yield_now();
        }
        let end = end;
        assert_eq!(in_a_fork(|| status!(device.cuDriverGetVersion(&mut 0))), CUDA_SUCCESS);
        begins.recv().unwrap();
        scope.spawn(|| {
            for _ in (0..5000).take_while(|_| !done.load(Ordering::Relaxed)) {
                ok!(device.cuInit(0));
            }
        });
        for _ in 0..5 {
            assert_eq!(in_a_fork(|| status!(context.cuCtxSynchronize())), CUDA_ERROR_NOT_INITIALIZED);
        }
        done.store(true, Ordering::Relaxed);
        drop(end);
    });
}
