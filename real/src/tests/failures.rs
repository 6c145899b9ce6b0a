//! Driver calls that fail.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use drygpu_spec::{Adapter, Code, Error, Layer, MemoryFlags, Result};
use mockall::predicate::eq;

use super::fake::{MockScript, scripted};
use super::model::Program;
use super::{Rig, order};

fn failure() -> Result<()> {
    Err(Error::new(Code::OutOfResources, Layer::Driver, "scripted"))
}

/// Fails the first call of one name.
fn failing_once(call: &'static str) -> MockScript {
    let (mut script, seen) = (MockScript::new(), AtomicUsize::new(0));
    let first_fails = move |_| if seen.fetch_add(1, SeqCst) == 0 { failure() } else { Ok(()) };
    script.expect_answer().with(eq(call)).times(1..).returning(first_fails);
    script.expect_answer().returning(|_| Ok(()));
    script
}

/// The fake panics if memory is freed under a command, so this checks that as well.
#[test]
fn no_failing_call_leaks() {
    let mut failed = 0;
    for nth in 0.. {
        let (mut script, calls) = (MockScript::new(), Arc::new(AtomicUsize::new(0)));
        let counter = calls.clone();
        script.expect_answer().returning(move |_| if counter.fetch_add(1, SeqCst) == nth { failure() } else { Ok(()) });
        let (mut gpu, census) = scripted(script);
        let outcome = Program::run(&mut gpu, 1, 8);
        let reached = calls.load(SeqCst) > nth;
        if !reached {
            outcome.unwrap();
            // Keeps the calls of the destructor from failing.
            calls.store(nth + 1, SeqCst);
            break;
        }
        failed += usize::from(outcome.is_err_and(|error| Err(error) == failure()));
        drop(gpu);
        assert_eq!(census.alive(), 0, "after failing call {nth}");
    }
    assert!(failed > 100, "only {failed} calls failed");
}

#[test]
fn a_failed_move_can_be_tried_again() -> Result<()> {
    let (mut gpu, _) = scripted(failing_once("copy"));
    let Rig { context, queues, .. } = Rig::new(&mut gpu)?;
    let (buffer, mut data) = (gpu.buffer_create(context, MemoryFlags::empty(), 4, None)?, [0; 4]);
    gpu.buffer_fill(queues[0], buffer, 0, &[7], 4)?;
    order(&mut gpu, queues[0], queues[2])?;
    assert_eq!(gpu.buffer_read(queues[2], buffer, 0, &mut data), failure());
    gpu.buffer_read(queues[2], buffer, 0, &mut data)?;
    assert_eq!((data, gpu.statistics()?.staged_transfers), ([7; 4], 1));
    Ok(())
}

#[test]
fn a_failed_overwrite_keeps_the_old_contents() -> Result<()> {
    let (mut gpu, _) = scripted(failing_once("fill"));
    let Rig { context, queues, .. } = Rig::new(&mut gpu)?;
    let (buffer, mut data) = (gpu.buffer_create(context, MemoryFlags::COPY_DATA, 2, Some(&[1, 2]))?, [0; 2]);
    assert_eq!(gpu.buffer_fill(queues[1], buffer, 0, &[7], 2), failure());
    gpu.buffer_read(queues[1], buffer, 0, &mut data)?;
    assert_eq!(data, [1, 2]);
    Ok(())
}

#[test]
fn memory_stays_if_the_wait_before_its_free_fails() -> Result<()> {
    let (mut gpu, _) = scripted(failing_once("finish"));
    let Rig { context, queues, .. } = Rig::new(&mut gpu)?;
    let ptr = gpu.usm_host_alloc(context, 4, 0)?;
    gpu.usm_fill(queues[0], ptr, &[7], 4)?;
    assert_eq!(gpu.usm_free(context, ptr), failure());
    gpu.usm_free(context, ptr)
}

#[test]
fn plain_copies_make_no_other_driver_call() -> Result<()> {
    let mut script = MockScript::new();
    for (call, times) in [("default_context", 1), ("create_stream", 3), ("allocate", 1), ("copy", 200), ("finish", 1)] {
        script.expect_answer().with(eq(call)).times(times).returning(|_| Ok(()));
    }
    let (mut gpu, _) = scripted(script);
    let Rig { context, queues, devices } = Rig::new(&mut gpu)?;
    let ptr = gpu.usm_device_alloc(context, devices[0], 8, 0)?;
    (0..200).try_for_each(|_| gpu.usm_copy(queues[0], ptr, ptr + 4, 4))
}
