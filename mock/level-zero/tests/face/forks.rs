//! A fork's child gets an answer, whatever the other threads were doing.
//!
//! This is the one test that uses the process's simulator.

use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use drygpu_abi::level_zero::*;
use drygpu_mock_level_zero::Simulator;

use crate::child::in_a_fork;
use crate::rig::*;

#[test]
fn a_child_is_answered_while_its_parent_calls_and_waits_and_changes_nothing_of_the_parents() {
    Simulator::install_with(crate::threads::simulator);
    let (rig, done) = (Rig::start(None), AtomicBool::new(false));
    let (list, go, simulator) = (rig.list(0), event(rig.pool(false), 0), Simulator::installed().unwrap());
    let host = make("zeMemAllocHost", &[rig.context, at(&ze_host_mem_alloc_desc_t::default()), SIZE, 0]);
    // SAFETY: the byte is allocated, and each read follows a wait or comes before the fill can run.
    let first_byte = || unsafe { (host as *const u8).read_volatile() };
    fill(list, host, 7, 0, &[go]);
    thread::scope(|scope| {
        scope.spawn(|| assert_eq!(finish(list), 0));
        while !simulator.trace().contains("zeCommandListHostSynchronize") {
            thread::yield_now();
        }
        scope.spawn(|| (0..2000).take_while(|_| !done.load(Ordering::Relaxed)).for_each(|_| ok("zeInit", &[0])));
        let children = [(); 5].map(|()| {
            in_a_fork(|| {
                ok("zeInit", &[0]);
                ok("zeEventHostSignal", &[go]);
                // What the parent has made is no leak of the child's.
                assert_eq!((finish(list), simulator.finish()), (0, vec![]));
                first_byte().into()
            })
        });
        let before = first_byte();
        done.store(true, Ordering::Relaxed);
        ok("zeEventHostSignal", &[go]);
        assert!(children == [7; 5] && before != 7, "{children:?}, {before}");
    });
    assert_eq!((first_byte(), show(&simulator.take_findings())), (7, String::new()));
}
