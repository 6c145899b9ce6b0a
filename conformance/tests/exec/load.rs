//! Programs that lean on the host's limits or on time, and sweeps.

use std::ffi::c_void;
use std::process::Command;
use std::time::Duration;
use std::{env, ptr, thread};

use crate::driver::{SIZE, allocate, pinned, start, stream, write};
use crate::harness::{Named, PROGRAM, finish, run};

pub(crate) const TESTS: Named = named![
    it_works_within_an_address_limit_or_names_it,
    a_race_behind_a_host_function_has_one_verdict,
    a_source_is_watched_behind_a_long_queue,
    events_keep_the_hosts_time,
    a_sweep_lists_the_paths_that_leak_or_crash,
];

pub(crate) const PROGRAMS: Named =
    named![churn, pin_too_much, race_at_once, race_later, source_behind_queue, elapsed, careless, careful];

fn it_works_within_an_address_limit_or_names_it() {
    let limited = |program| {
        let mut shell = Command::new("sh");
        shell.args(["-c", "ulimit -v 4000000 && exec \"$@\"", "sh", env!("CARGO_BIN_EXE_drygpu"), "exec", "--"]);
        finish(shell.arg(env::current_exe().unwrap()).args([PROGRAM, program]))
    };
    let outcome = limited("churn");
    assert!(outcome.status.success(), "{outcome}");
    let outcome = limited("pin_too_much");
    assert!(outcome.status.code() == Some(3) && outcome.err.matches("`ulimit -v` allows").count() == 1, "{outcome}");
}

fn churn() {
    start(0);
    for _ in 0..1000 {
        let memory = get!(memory.cuMemAlloc_v2(1 << 30));
        ok!(memory.cuMemFree_v2(memory));
    }
}

fn pin_too_much() {
    start(0);
    let _: *mut c_void = get!(memory.cuMemAllocHost_v2(8 << 30));
}

fn a_race_behind_a_host_function_has_one_verdict() {
    let [early, late] = ["race_at_once", "race_later"].map(|program| run("--allow leak", program).err);
    assert!(early == late && early.contains("warning[race]"), "{early}\n{late}");
}

fn race_after(delay: Duration) {
    unsafe extern "C" fn nothing(_: *mut c_void) {}
    start(0);
    let (memory, first, second) = (allocate(), stream(), stream());
    ok!(copy.cuMemsetD8Async(memory, 1, SIZE, first));
    ok!(stream.cuLaunchHostFunc(first, Some(nothing), ptr::null_mut()));
    thread::sleep(delay);
    ok!(copy.cuMemsetD8Async(memory, 2, SIZE, second));
}

fn race_at_once() {
    race_after(Duration::ZERO);
}

fn race_later() {
    race_after(Duration::from_millis(100));
}

fn a_source_is_watched_behind_a_long_queue() {
    let outcome = run("--allow leak", "source_behind_queue");
    assert!(outcome.err.contains("error[source-changed]"), "{outcome}");
}

fn source_behind_queue() {
    start(0);
    let (host, uploaded, filled, queue) = (pinned(0), allocate(), allocate(), stream());
    ok!(copy.cuMemcpyHtoDAsync_v2(uploaded, host, SIZE, queue));
    (0..3000).for_each(|_| ok!(copy.cuMemsetD8Async(filled, 1, SIZE, queue)));
    write(host, 5);
}

fn events_keep_the_hosts_time() {
    assert_eq!(run("--allow leak", "elapsed").out, "true\n");
}

fn elapsed() {
    start(0);
    let [before, after] = [0, 50].map(|delay| {
        let event = get!(stream.cuEventCreate(0));
        thread::sleep(Duration::from_millis(delay));
        ok!(stream.cuEventRecord(event, Default::default()));
        ok!(stream.cuEventSynchronize(event));
        event
    });
    let milliseconds: f32 = get!(stream.cuEventElapsedTime(before, after));
    println!("{}", milliseconds >= 50.0);
}

fn a_sweep_lists_the_paths_that_leak_or_crash() {
    let outcome = run("--sweep", "careful");
    assert!(outcome.status.success() && outcome.out.starts_with("0 of "), "{outcome}");
    let outcome = run("--sweep --strict", "careless");
    let wanted = ["cuMemAlloc, fails", "it does not end by itself", "error[leak]", "\n2 of "];
    assert!(outcome.status.code() == Some(1) && wanted.iter().all(|it| outcome.out.contains(it)), "{outcome}");
    let fault = outcome.out.rsplit("with the fault ").next().and_then(|rest| rest.split_once(":\n")).unwrap().0;
    assert!(run(&format!("--fault {fault}"), "careless").err.contains("error[leak]"));
    assert_eq!(run("--sweep", "many_bugs").status.code(), Some(2));
}

/// Gives each of two allocations to `after` with its result, until that gives false.
fn two_allocations(mut after: impl FnMut(usize, u32, u64) -> bool) {
    let mut context = Default::default();
    let started = call!(device.cuInit(0)) == 0 && call!(context.cuDevicePrimaryCtxRetain(&mut context, 0)) == 0;
    if started && call!(context.cuCtxSetCurrent(context)) == 0 {
        let _ = (0..2).all(|index| {
            let mut memory = 0;
            after(index, call!(memory.cuMemAlloc_v2(&mut memory, SIZE)), memory)
        });
    }
}

fn careful() {
    two_allocations(|_, result, memory| result == 0 && call!(memory.cuMemFree_v2(memory)) == 0);
}

fn careless() {
    let mut held = Vec::new();
    two_allocations(|index, result, memory| {
        if index == 0 && result != 0 {
            // SAFETY: it only ends the process, and leaves no core.
            unsafe { libc::raise(libc::SIGKILL) };
        }
        held.push(memory);
        if index == 1 && result == 0 {
            held.iter().for_each(|&memory| _ = call!(memory.cuMemFree_v2(memory)));
        }
        true
    });
}
