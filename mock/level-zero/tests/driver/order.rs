//! What orders commands, and what does not.

use drygpu_abi::level_zero::*;
use insta::assert_snapshot;

use crate::bugs::twins;
use crate::rig::*;

type Bytes = [u8; SIZE as usize];

#[test]
fn a_list_that_is_not_in_order_needs_a_barrier() {
    assert_snapshot!(twins("2xintel", &[], |rig, corrected| {
        let (list, [a, b]) = (rig.list_with(0, 0), [0, 0].map(|device| rig.memory(device)));
        fill(list, a, 1, 0, &[]);
        if corrected {
            barrier(list, &[]);
        }
        copy(list, b, a, 0, &[]);
    }));
}

#[test]
fn a_barrier_with_events_waits_for_those_alone() {
    assert_snapshot!(twins("2xintel", &[], |rig, corrected| {
        let (list, [a, b], pool) = (rig.list_with(0, 0), [0, 0].map(|device| rig.memory(device)), rig.pool(false));
        let events = [0, 1].map(|index| event(pool, index));
        fill(list, a, 1, events[0], &[]);
        fill(list, b, 2, events[1], &[]);
        barrier(list, &events[..if corrected { 2 } else { 1 }]);
        copy(list, b, a, 0, &[]);
    }));
}

#[test]
fn a_held_command_does_not_hold_the_next_unless_the_list_is_in_order() {
    for (flags, expected) in [(0, 0), (ZE_COMMAND_QUEUE_FLAG_IN_ORDER, ZE_RESULT_NOT_READY)] {
        let rig = Rig::new();
        let (list, pool) = (rig.list_with(0, flags), rig.pool(false));
        let [go, done] = [0, 1].map(|index| event(pool, index));
        fill(list, rig.memory(0), 1, 0, &[go]);
        fill(list, rig.memory(0), 2, done, &[]);
        assert_eq!(call("zeEventHostSynchronize", &[done, 1000]), expected);
    }
}

/// Two rounds of a fill on one list that a copy on another waits for.
fn two_rounds(rig: &Rig, counter_based: bool, reset: bool) -> u8 {
    let (writer, reader, memory, filled) = (rig.list(0), rig.list(1), rig.memory(0), event(rig.pool(counter_based), 0));
    let mut out: Bytes = [0; _];
    for round in [1, 2] {
        fill(writer, memory, round, filled, &[]);
        copy(reader, at_mut(&mut out), memory, 0, &[filled]);
        finish(reader);
        if reset {
            ok("zeEventHostReset", &[filled]);
        }
    }
    out[0]
}

#[test]
fn an_event_is_reused_without_a_reset() {
    assert_snapshot!(twins("2xintel", &[], |rig, corrected| {
        assert_eq!(two_rounds(rig, false, corrected), if corrected { 2 } else { 1 });
    }));
}

#[test]
fn a_counter_based_event_needs_no_reset() {
    let rig = Rig::new();
    assert_eq!((two_rounds(&rig, true, false), rig.findings()), (2, String::new()));
}

#[test]
fn a_wait_may_be_appended_before_its_signal_and_sees_the_source_as_it_is_then() {
    let rig = Rig::new();
    let (first, second, memory, pool) = (rig.list(0), rig.list(1), rig.memory(0), rig.pool(false));
    let ([go, uploaded], mut source, mut out): (_, Bytes, Bytes) =
        ([0, 1].map(|index| event(pool, index)), [0; _], [0; _]);
    copy(second, at_mut(&mut out), memory, 0, &[uploaded]);
    copy(first, memory, at_mut(&mut source), uploaded, &[go]);
    std::hint::black_box(&mut source).fill(9);
    assert_eq!(call("zeCommandListHostSynchronize", &[second, 0]), ZE_RESULT_NOT_READY);
    ok("zeEventHostSignal", &[go]);
    assert_eq!((finish(second), out, rig.findings()), (0, [9; _], String::new()));
}

#[test]
fn two_copies_race_in_pageable_memory() {
    assert_snapshot!(twins("2xintel", &[], |rig, corrected| {
        let (first, second, memory, done) = (rig.list(0), rig.list(1), rig.memory(0), event(rig.pool(false), 0));
        let mut staging: Bytes = [0; _];
        fill(first, memory, 1, 0, &[]);
        copy(first, at_mut(&mut staging), memory, done, &[]);
        copy(second, rig.memory(1), at(&staging), 0, &[done][..corrected.into()]);
        assert_eq!([finish(second), finish(first)], [0; 2]);
    }));
}

#[test]
fn a_reset_that_cannot_run_yet_leaves_the_event_signalled() {
    let rig = Rig::new();
    let (list, pool) = (rig.list(0), rig.pool(false));
    let [go, flag] = [0, 1].map(|index| event(pool, index));
    ok("zeEventHostSignal", &[flag]);
    barrier(list, &[go]);
    ok("zeCommandListAppendEventReset", &[list, flag]);
    ok("zeEventQueryStatus", &[flag]);
    ok("zeEventHostSignal", &[go]);
    assert_eq!([finish(list), call("zeEventQueryStatus", &[flag])], [0, ZE_RESULT_NOT_READY]);
}

#[test]
fn a_signal_cannot_pass_its_wait_on_one_queue_index() {
    assert_snapshot!(twins("2xintel", &[], |rig, corrected| {
        let desc = ze_command_queue_desc_t { index: corrected.into(), ..Default::default() };
        let signaller = make("zeCommandListCreateImmediate", &[rig.context, rig.devices[0], at(&desc)]);
        let (waiter, filled) = (rig.list(0), event(rig.pool(false), 0));
        barrier(waiter, &[filled]);
        fill(signaller, rig.memory(0), 1, filled, &[]);
        assert_eq!(finish(waiter) == 0, corrected);
    }));
}
