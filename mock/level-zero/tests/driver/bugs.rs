//! Bugs that people report. Each program runs with the bug, and then corrected, when it must get no finding.

use drygpu_abi::level_zero::*;
use insta::assert_snapshot;

use crate::rig::*;

/// The findings of the buggy version.
pub(crate) fn twins(machine: &str, faults: &[&str], program: impl Fn(&Rig, bool)) -> String {
    let run = |corrected| {
        let rig = Rig::on(machine, faults);
        program(&rig, corrected);
        rig.findings()
    };
    assert_eq!(run(true), "", "the corrected program has findings");
    run(false)
}

#[test]
fn a_pool_is_destroyed_before_its_events() {
    assert_snapshot!(twins("2xintel", &[], |rig, corrected| {
        let pool = rig.pool(false);
        let events = [0, 1, 2].map(|index| event(pool, index));
        events[..if corrected { 3 } else { 1 }].iter().for_each(|&event| ok("zeEventDestroy", &[event]));
        ok("zeEventPoolDestroy", &[pool]);
    }));
}

#[test]
fn a_wait_on_a_lost_device_ends_and_the_program_can_clean_up() {
    let lost = ZE_RESULT_ERROR_DEVICE_LOST;
    for (faults, expected) in [(&["lose:0:zeEventHostSynchronize:1"][..], lost), (&["lose:1:*:1"], 0), (&[], 0)] {
        let rig = Rig::on("2xintel", faults);
        let (list, memory, pool) = (rig.list(0), rig.memory(0), rig.pool(false));
        let done = event(pool, 0);
        assert_eq!(fill(list, memory, 1, done, &[]), 0);
        assert_eq!([call("zeEventHostSynchronize", &[done, FOREVER]), finish(list)], [expected; 2]);
        ok("zeMemFree", &[rig.context, memory]);
        ok("zeEventDestroy", &[done]);
        ok("zeEventPoolDestroy", &[pool]);
        ok("zeCommandListDestroy", &[list]);
        ok("zeContextDestroy", &[rig.context]);
        assert_eq!(show(&rig.simulator().finish()), "");
    }
}

#[test]
fn an_event_that_a_lost_device_was_to_signal_gives_its_loss() {
    let rig = Rig::on("2xintel", &["lose:0:zeCommandListAppendMemoryFill:1"]);
    let done = event(rig.pool(false), 0);
    assert_eq!(fill(rig.list(0), rig.memory(0), 1, done, &[]), ZE_RESULT_ERROR_DEVICE_LOST);
    assert_eq!(call("zeEventHostSynchronize", &[done, FOREVER]), ZE_RESULT_ERROR_DEVICE_LOST);
    assert_eq!(rig.findings(), "");
}

#[test]
fn a_wait_that_nothing_ends() {
    assert_snapshot!(twins("2xintel", &[], |rig, corrected| {
        let (list, go) = (rig.list(0), event(rig.pool(false), 0));
        fill(list, rig.memory(0), 1, 0, &[go]);
        if corrected {
            ok("zeEventHostSignal", &[go]);
        }
        assert_eq!(finish(list) == 0, corrected);
    }));
}

#[test]
fn memory_of_another_context() {
    assert_snapshot!(twins("2xintel", &[], |rig, corrected| {
        let other = make("zeContextCreate", &[rig.driver, at(&ze_context_desc_t::default())]);
        let owner = if corrected { rig.context } else { other };
        let host = make("zeMemAllocHost", &[owner, at(&ze_host_mem_alloc_desc_t::default()), SIZE, 0]);
        assert_eq!(copy(rig.list(0), rig.memory(0), host, 0, &[]) == 0, corrected);
    }));
}

#[test]
fn every_pair_is_assumed_to_be_linked() {
    assert_snapshot!(twins("2xintel-no-peer", &[], |rig, corrected| {
        let (lists, memory) = ([rig.list(0), rig.list(1)], [rig.memory(0), rig.memory(1)]);
        let mut staging = [0_u8; SIZE as usize];
        fill(lists[0], memory[0], 7, 0, &[]);
        copy(lists[0], at_mut(&mut staging), memory[0], 0, &[]);
        finish(lists[0]);
        assert_eq!(copy(lists[1], memory[1], if corrected { at(&staging) } else { memory[0] }, 0, &[]) == 0, corrected);
        finish(lists[1]);
    }));
}

#[test]
fn a_staging_buffer_is_reused() {
    assert_snapshot!(twins("2xintel", &[], |rig, corrected| {
        let (list, mut staging) = (rig.list(0), [1_u8; SIZE as usize]);
        copy(list, rig.memory(0), at_mut(&mut staging), 0, &[]);
        if corrected {
            finish(list);
        }
        std::hint::black_box(&mut staging).fill(2);
        finish(list);
    }));
}

#[test]
fn memory_is_freed_with_work_pending() {
    assert_snapshot!(twins("2xintel", &[], |rig, corrected| {
        let (list, memory, done) = (rig.list(0), rig.memory(0), event(rig.pool(false), 0));
        fill(list, memory, 1, done, &[]);
        let blocking = ze_memory_free_ext_desc_t { freePolicy: corrected.into(), ..Default::default() };
        ok("zeMemFreeExt", &[rig.context, at(&blocking), memory]);
        assert_eq!(call("zeEventQueryStatus", &[done]) == 0, corrected);
    }));
}

#[test]
fn an_error_path_leaks() {
    assert_snapshot!(twins("2xintel", &["fail:zeCommandListAppendMemoryFill:1"], |rig, corrected| {
        let (list, memory) = (rig.list(0), rig.memory(0));
        assert_eq!(fill(list, memory, 1, 0, &[]), ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY);
        if corrected {
            ok("zeMemFree", &[rig.context, memory]);
        }
        ok("zeCommandListDestroy", &[list]);
        ok("zeContextDestroy", &[rig.context]);
    }));
}

#[test]
fn stale_and_foreign_handles_are_not_followed() {
    let rig = Rig::new();
    let (list, pool) = (rig.list(0), rig.pool(false));
    ok("zeCommandListDestroy", &[list]);
    let fresh = rig.list(0);
    for handle in [list, pool, fresh + 8, 0xdead_0000] {
        assert_eq!(finish(handle), ZE_RESULT_ERROR_INVALID_ARGUMENT);
    }
    assert_eq!(finish(fresh), 0);
    assert_snapshot!(rig.findings());
}

#[test]
fn a_failed_submission_is_not_cleaned_up() {
    let leaks = |corrected| {
        let rig = Rig::on("2xintel", &["fail:zeCommandQueueExecuteCommandLists:1"]);
        let make = |name, desc| {
            let mut handle = 0_u64;
            ok(name, &[rig.context, rig.devices[0], desc, &raw mut handle as u64]);
            handle
        };
        let queue = make("zeCommandQueueCreate", at(&ze_command_queue_desc_t::default()));
        let list = make("zeCommandListCreate", at(&ze_command_list_desc_t::default()));
        ok("zeCommandListClose", &[list]);
        assert_ne!(call("zeCommandQueueExecuteCommandLists", &[queue, 1, at(&list), 0]), 0);
        if corrected {
            ok("zeCommandListDestroy", &[list]);
            ok("zeCommandQueueDestroy", &[queue]);
        }
        ok("zeContextDestroy", &[rig.context]);
        show(&rig.simulator().finish())
    };
    assert_eq!(leaks(true), "");
    assert_snapshot!(leaks(false));
}
