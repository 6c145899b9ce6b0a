//! Correct programs with several threads get right answers and no finding.

use std::thread;

use drygpu_abi::level_zero::*;
use drygpu_mock::Topology;
use drygpu_mock::driver::Settings;
use drygpu_mock_level_zero::Simulator;

use crate::rig::*;

/// A driver that waits for other threads as a process's own does.
pub(crate) fn simulator() -> Simulator {
    let settings = Settings::new(&Topology::open("2xintel").unwrap());
    Simulator::new(Settings { trace: true, reads_environment: true, ..settings }).unwrap()
}

fn patient_rig() -> Rig {
    Rig::start(Some(simulator().bind()))
}

/// What `wait` gives on another thread, if this one runs `meanwhile` once that has made `call`.
fn during_a_wait(rig: &Rig, call: &str, wait: impl FnOnce() -> u32 + Send, meanwhile: impl FnOnce()) -> u32 {
    let simulator = rig.simulator();
    thread::scope(|scope| {
        let waiter = scope.spawn(|| {
            let _binding = simulator.bind();
            wait()
        });
        while !simulator.trace().contains(call) {
            thread::yield_now();
        }
        meanwhile();
        waiter.join().unwrap()
    })
}

#[test]
fn another_thread_ends_a_wait_from_the_host_or_from_a_list() {
    for by_host in [true, false] {
        let rig = patient_rig();
        let (list, other, go) = (rig.list(0), rig.list(1), event(rig.pool(false), 0));
        fill(list, rig.memory(0), 1, 0, &[go]);
        let signal = || {
            if by_host { ok("zeEventHostSignal", &[go]) } else { ok("zeCommandListAppendSignalEvent", &[other, go]) }
        };
        assert_eq!(during_a_wait(&rig, "zeCommandListHostSynchronize", || finish(list), signal), 0);
        assert_eq!(rig.findings(), "");
    }
}

#[test]
fn a_wait_ends_with_a_finding_when_another_thread_destroys_its_event() {
    let rig = patient_rig();
    let go = event(rig.pool(false), 0);
    let wait = || call("zeEventHostSynchronize", &[go, FOREVER]);
    assert_ne!(during_a_wait(&rig, "zeEventHostSynchronize", wait, || ok("zeEventDestroy", &[go])), 0);
    assert!(rig.findings().starts_with("error[use-after-free]"));
}

#[test]
fn a_blocking_free_waits_for_a_command_that_another_thread_lets_go() {
    let rig = patient_rig();
    let (list, memory, go, context) = (rig.list(0), rig.memory(0), event(rig.pool(false), 0), rig.context);
    fill(list, memory, 1, 0, &[go]);
    let blocking = || ze_memory_free_ext_desc_t { freePolicy: 1, ..Default::default() };
    let free = || call("zeMemFreeExt", &[context, at(&blocking()), memory]);
    assert_eq!(during_a_wait(&rig, "zeMemFreeExt", free, || ok("zeEventHostSignal", &[go])), 0);
    assert_eq!(rig.findings(), "");
}

#[test]
fn many_threads_pass_bytes_along_a_chain_of_events() {
    const THREADS: usize = 8;
    let rig = patient_rig();
    let (simulator, context) = (rig.simulator(), rig.context);
    let stages = [(); THREADS + 1].map(|()| (rig.list(0), rig.memory(0), event(rig.pool(false), 0)));
    thread::scope(|scope| {
        for pair in stages.windows(2).rev() {
            scope.spawn(move || {
                let (_binding, mut seen) = (simulator.bind(), [0_u8; SIZE as usize]);
                let ((_, src, ready), (list, dst, copied)) = (pair[0], pair[1]);
                ok(
                    "zeMemFree",
                    &[context, make("zeMemAllocHost", &[context, at(&ze_host_mem_alloc_desc_t::default()), 1, 0])],
                );
                ok("zeEventHostSynchronize", &[ready, FOREVER]);
                assert_eq!(
                    [copy(list, dst, src, copied, &[]), copy(list, at_mut(&mut seen), dst, 0, &[]), finish(list)],
                    [0; 3]
                );
                assert_eq!(seen, [9; _]);
            });
        }
        let (list, memory, filled) = stages[0];
        fill(list, memory, 9, filled, &[]);
    });
    assert_eq!(rig.findings(), "");
}
