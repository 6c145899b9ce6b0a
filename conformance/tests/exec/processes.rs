//! Statuses, signals and findings, however the program lives and ends.

use std::io::{BufRead, BufReader};
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::Stdio;

use crate::harness::{Named, exec, finish, run, script};

pub(crate) const TESTS: Named = named![
    the_status_is_passed_on,
    a_finding_fails_only_a_strict_run,
    findings_survive_any_ending,
    findings_of_descendants_count,
    a_fork_does_not_leak_its_parents_memory,
    exit_handlers_and_destructors_may_free,
    memory_left_to_a_context_is_a_leak,
    a_program_may_wait_by_watching_host_memory,
    threads_share_the_driver,
    signals_are_forwarded_and_the_folder_goes,
    an_inner_exec_has_its_own_machine,
];

fn the_status_is_passed_on() {
    let outcome = finish(&mut script("--strict", "echo out; echo err >&2; exit 42"));
    assert_eq!(outcome.to_string(), "out\nerr\nexit status: 42\n");
    assert_eq!(finish(&mut script("--strict", "kill -KILL $$")).status.signal(), Some(libc::SIGKILL));
}

fn a_finding_fails_only_a_strict_run() {
    let lenient = run("", "double_free buggy");
    assert!(lenient.status.success() && lenient.err.starts_with("error[double-free]"), "{lenient}");
    assert_eq!(run("--strict --allow leak", "double_free buggy").status.code(), Some(1));
    assert_eq!(run("--strict --allow leak,double-free", "double_free buggy").to_string(), "exit status: 0\n");
}

fn findings_survive_any_ending() {
    for program in ["quick_exit", "crash", "no_descriptors", "descriptor_limit"] {
        let outcome = run("--strict", program);
        assert_eq!(outcome.err.matches("error[double-free]").count(), 1, "{program}: {outcome}");
        assert_eq!(outcome.status.code(), Some(1), "{program}: {outcome}");
    }
    assert_eq!(run("", "crash").status.signal(), Some(libc::SIGSEGV));
}

fn findings_of_descendants_count() {
    let silenced = finish(&mut script("--strict", r#"cd /; ("$@" double_free buggy >/dev/null 2>&1); echo later >&2"#));
    for outcome in [&silenced, &run("--strict", "bug_in_a_fork")] {
        assert!(
            outcome.err.starts_with("error[double-free]") && outcome.err.contains("in: process 1, exec"),
            "{outcome}"
        );
        assert_eq!(outcome.status.code(), Some(1));
    }
    assert!(silenced.err.ends_with("later\ndrygpu: 1 finding; the program exited with status 0\n"), "{silenced}");
}

fn a_fork_does_not_leak_its_parents_memory() {
    let expected = "cuMemFree_v2: CUDA_ERROR_NOT_INITIALIZED\ncuMemFree_v2: CUDA_SUCCESS\n";
    let outcome = run("--strict", "fork_with_live_memory");
    assert!(outcome.status.success() && outcome.out == expected, "{outcome}");
}

fn exit_handlers_and_destructors_may_free() {
    assert_eq!(
        run("--strict", "late_frees").to_string(),
        "cuMemFree_v2: CUDA_SUCCESS\n".repeat(2) + "exit status: 0\n"
    );
}

fn a_program_may_wait_by_watching_host_memory() {
    let outcome = finish(&mut script("--strict", r#"timeout 60 "$@" watch_host_memory"#));
    assert_eq!(outcome.to_string(), "exit status: 0\n");
}

fn memory_left_to_a_context_is_a_leak() {
    assert!(run("--strict", "early_release").err.starts_with("error[leak]"));
}

fn threads_share_the_driver() {
    for program in ["threads", "exit_beside_busy_threads"] {
        assert_eq!(run("--strict", program).to_string(), "exit status: 0\n");
    }
}

fn signals_are_forwarded_and_the_folder_goes() {
    for (signal, handler) in [(libc::SIGTERM, ""), (libc::SIGUSR1, ""), (libc::SIGTERM, "trap 'exit 7' TERM;")] {
        let text = format!(r#"{handler} echo "${{LD_LIBRARY_PATH%%:*}}"; while :; do sleep 0.01; done"#);
        let mut child = script("", &text).stdout(Stdio::piped()).spawn().unwrap();
        let folder = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        assert!(Path::new(&folder).join("libcuda.so").exists());
        // SAFETY: the child has not been waited for, so the id is its own.
        unsafe { libc::kill(child.id().cast_signed(), signal) };
        let status = child.wait().unwrap();
        let expected = if handler.is_empty() { (None, Some(signal)) } else { (Some(7), None) };
        assert_eq!((status.code(), status.signal()), expected);
        assert!(!Path::new(&folder).exists());
    }
}

fn an_inner_exec_has_its_own_machine() {
    let inner = crate::harness::command("--machine h100", "describe");
    let outcome = finish(exec("--machine 8xh100").arg(inner.get_program()).args(inner.get_args()));
    assert!(outcome.out.starts_with("1 x NVIDIA H100"), "{outcome}");
}
