//! Deviations on the command line, with the mock and cases that are wrong on purpose.

#[allow(dead_code)]
#[path = "support/folder.rs"]
mod folder;

use std::fs;
use std::process::Command;

use drygpu::{Report, Status};

const CASES: &str = "version: 1
cases:
  - {id: context/wrong, for: {n: [1, 2]}, steps: ['context_create([])']}
  - {id: context/right, steps: ['context_create(devices())']}
  - {id: context/skipped, needs: devices > 9, steps: ['context_create(devices())']}
";

const WRONG: &str = "{id: context/wrong/, step: context_create, got: invalid_size}";

/// Checks the cases on the mock of a machine with driver 1.17, given one deviation with these keys.
fn check(keys: &str, cases: &str) -> (i32, String, Option<Report>) {
    check_with(CASES, "--machine 2xintel", keys, cases)
}

fn check_with(spec: &str, options: &str, keys: &str, cases: &str) -> (i32, String, Option<Report>) {
    let folder = folder::with_cases(spec);
    let text = format!("version: 1\ndeviations:\n  - {{{keys}, reason: On purpose., cases: [{cases}]}}\n");
    fs::create_dir_all(folder.path().join("known/mock")).unwrap();
    fs::write(folder.path().join("known/mock/test.yaml"), text).unwrap();
    let args = &format!("check --spec spec --deviations known --report report.json {options}");
    let (status, out, err) = folder::run(Command::new(env!("CARGO_BIN_EXE_drygpu")), &folder, args);
    (status, out + &err, Report::read(folder.path().join("report.json")).ok())
}

#[test]
fn a_listed_case_runs_and_fails_as_expected() {
    let keys = "adapter: mock, ran_on: simulated, driver: 1.14..1.17, needs: 'access(0, 1)'";
    let (status, out, report) = check(keys, &format!("{WRONG}, {{id: context/skipped, got: success}}"));
    assert_eq!(status, 0, "{out}");
    assert!(out.ends_with("1 passed, 0 failed, 1 skipped, 2 failed as expected\n"), "{out}");
    let case = &report.unwrap().cases[0];
    assert_eq!((case.status, case.deviation.as_deref()), (Status::ExpectedFailure, Some("On purpose.")));
    assert!(case.failure.as_ref().unwrap().got.starts_with("invalid_size"));
}

#[test]
fn a_deviation_about_something_else_excuses_nothing() {
    for keys in [
        "adapter: cuda",
        "adapter: mock, ran_on: hardware",
        "adapter: mock, driver: ..1.16",
        "adapter: mock, needs: devices == 1",
    ] {
        let (status, out, _) = check(keys, WRONG);
        assert!(status == 1 && out.ends_with("1 passed, 2 failed, 1 skipped\n"), "{keys}: {out}");
    }
}

#[test]
fn another_answer_or_another_step_fails() {
    for other in [WRONG.replace("invalid_size", "invalid_value"), WRONG.replace("context_create", "queue_create")] {
        let (status, out, _) = check("adapter: mock", &other);
        assert!(
            status == 1 && out.contains("the deviation on record") && out.contains("known/mock/test.yaml:3"),
            "{out}"
        );
    }
}

#[test]
fn an_unexpected_pass_fails() {
    let (status, out, _) = check("adapter: mock", &format!("{WRONG}, {{id: context/right, got: a crash}}"));
    assert!(status == 1 && out.contains("FAILED context/right") && out.contains("got: no failure"), "{out}");
    let (status, out, _) =
        check("adapter: mock", &format!("{WRONG}, {{id: context/right, got: [a hang, no failure]}}"));
    assert_eq!(status, 0, "{out}");
}

#[test]
fn a_wrong_entry_is_bad_input_with_its_place() {
    for (keys, cases, message) in [
        ("adapter: ur", "{id: context/rihgt, got: success}", "names no case"),
        ("adapter: mock", "{id: context/wrong, got: success}", "a prefix ends in a slash"),
        ("adapter: mock", "{id: context/right, got: ''}", "must give the answer"),
        ("adapter: mock", "", "must name a case"),
        ("adapter: mock", &format!("{{id: [{}], got: x}}", "context/,".repeat(10_001)), "limit of 10000"),
        ("adapter: mok", WRONG, "unknown adapter"),
        ("adapter: mock, driver: new", WRONG, "not a range of versions"),
        ("adapter: mock, needs: gpus > 1", WRONG, "gpus"),
        ("adapter: mock, ran_on: gpu", WRONG, "hardware"),
        ("adapter: mock, machine: h100", WRONG, "unknown key"),
    ] {
        let (status, out, report) = check(keys, cases);
        assert!(status == 2 && out.contains(message) && out.contains("test.yaml:3") && report.is_none(), "{out}");
    }
}

#[test]
fn deviations_apply_to_each_machine_alone() {
    let spec = "version: 1\ncases: [{id: usm/count, steps: [assert len(devices()) != 10, assert len(devices()) != 8]}]";
    let both = "{id: usm/count, got: [left 10, left 8]}";
    for (needs, cases, failing) in [
        ("devices >= 8", both, None),
        ("devices >= 8", "{id: usm/count, got: left 10}", Some("machine: 8xh100")),
        ("devices == 8", both, Some("machine: 10xpcie")),
        ("devices >= 4", both, Some("got: no failure")),
    ] {
        let (status, out, report) = check_with(spec, "", &format!("adapter: mock, needs: {needs}"), cases);
        assert!(
            status == i32::from(failing.is_some()) && out.contains(failing.unwrap_or("1 failed as expected")),
            "{out}"
        );
        assert_eq!(report.unwrap().cases[0].machines.len(), drygpu::Topology::builtin_names().count());
    }
}

#[test]
fn needs_mean_what_they_mean_in_a_case() {
    for (needs, status) in [("not findings and host_memory == 0", 0), ("findings", 1)] {
        let keys = format!("adapter: cuda, needs: {needs}");
        let (got, out, _) = check_with(CASES, "--adapter cuda --machine h100", &keys, WRONG);
        assert_eq!(got, status, "{out}");
    }
}
