//! A driver's own cases: how they fail on the simulator, and what a worker sends to a driver library.

#[path = "support/folder.rs"]
mod folder;

use std::fs;
use std::process::Command;

use drygpu::{Answerer, RanOn, Report, Status};
use tempfile::TempDir;

const DRYGPU: &str = env!("CARGO_BIN_EXE_drygpu");

/// A spec with one case for each list of steps. A first step `bare` stands for that key.
fn spec(programs: &[&[&str]]) -> TempDir {
    let folder = folder::with_cases("version: 1\ncases: []\n");
    let mut text = String::from("version: 1\ncases:\n");
    for (index, steps) in programs.iter().enumerate() {
        text += &format!("  - id: cuda/{index}\n    bare: {}\n    steps:\n", steps[0] == "bare");
        text.extend(steps.iter().filter(|&&step| step != "bare").map(|step| format!("      - {step}\n")));
    }
    fs::create_dir(folder.path().join("spec/cases/cuda")).unwrap();
    fs::write(folder.path().join("spec/cases/cuda/test.yaml"), text).unwrap();
    folder
}

fn check(command: Command, folder: &TempDir, args: &str) -> Report {
    let (_, _, log) = folder::run(command, folder, &format!("check --spec spec --report r.json {args}"));
    Report::read(folder.path().join("r.json")).expect(&log)
}

#[test]
fn a_wrong_case_fails_with_its_cause() {
    let wrong: [(&[&str], &str); 10] = [
        (&["cuMemAlloc(0)"], "invalid_value from the mock: cuMemAlloc returned 1"),
        (&["cuMemAlloc(1) -> invalid_value"], "success"),
        (&["cuInit(-1)"], "`flags` of `cuInit`: -1 does not fit in 32 unsigned bits"),
        (&["peek(cuMemAlloc(8), 8)"], "not known to be host memory"),
        (&["peek(cuMemAllocHost(8), 9)"], "not known to be host memory"),
        (&["h = pages(1)", "unmap(h, page_size)", "peek(h, 1)"], "not known to be host memory"),
        (&["poke(read_only_pages(bytes(1)), bytes(2))"], "cannot write read-only pages"),
        (&["p = cuMemAlloc(8)", "cuMemFree(p)", "cuMemFree(p) -> invalid_value"], "error[double-free]"),
        (&["cuMemAlloc(8)", "expect_finding('race')"], "no finding"),
        (&["bare", "cuCtxSetCurrent(ctx)"], "a bare case has no `ctx`"),
    ];
    let report = check(Command::new(DRYGPU), &spec(&wrong.map(|(steps, _)| steps)), "--machine h100");
    for (case, (_, cause)) in report.cases.iter().zip(wrong) {
        assert!(case.failure.as_ref().is_some_and(|failure| failure.got.contains(cause)), "{case}");
    }
    assert_eq!(report.summary.failed, wrong.len());
}

#[test]
fn an_intel_machine_skips_them() {
    let report = check(Command::new(DRYGPU), &spec(&[&["cuInit(0)"]]), "--machine 2xintel");
    assert_eq!(report.cases[0].missing.as_deref(), Some("a machine with a cuda driver"));
}

#[test]
fn edited_rules_reach_the_cases_and_the_real_adapter() {
    let folder = spec(&[&["cuMemAlloc(12345)"]]);
    let case = "{id: usm/t, steps: ['usm_device_alloc(context_create(devices()), device(0), 12345)']}";
    fs::write(folder.path().join("spec/cases/adapter/test.yaml"), format!("version: 1\ncases: [{case}]")).unwrap();
    let run = || check(Command::new(DRYGPU), &folder, "--adapter cuda --machine h100");
    let report = run();
    assert_eq!((report.summary.passed, report.ran_on, report.logical_devices), (2, RanOn::Simulated, true));

    fs::create_dir(folder.path().join("spec/rules/cuda")).unwrap();
    for file in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../spec/rules/cuda")).unwrap().map(Result::unwrap) {
        let text = fs::read_to_string(file.path()).unwrap().replace("use: not_empty(size)", "use: not_empty(0)");
        fs::write(folder.path().join("spec/rules/cuda").join(file.file_name()), text).unwrap();
    }
    assert_eq!(run().summary.failed, 2);
}

/// The workers load the drop-in library as they would NVIDIA's.
#[test]
fn workers_keep_cases_apart_and_hold_undefined_use_back() {
    let stale = ["e = cuEventCreate(0)", "cuEventDestroy(e)"];
    let folder = spec(&[
        &["cuCtxSetCacheConfig(1)"],
        &["assert cuCtxGetCacheConfig() == 0", "cuMemAlloc(1 GiB)", "cuCtxPushCurrent(ctx)"],
        &[
            "free, total = cuMemGetInfo()",
            "assert total - free < 1 GiB",
            "cuCtxPopCurrent()",
            "cuCtxGetDevice() -> invalid_context",
        ],
        &["bare", "cuDeviceGetCount() -> not_initialized"],
        &["p = cuMemAlloc(8)", "cuMemFree(p)", "cuMemFree(p) -> invalid_value", "expect_finding('double-free')"],
        &[stale[0], stale[1], "cuEventQuery(e) -> undefined"],
        &[stale[0], stale[1], "cuEventQuery(e)"],
        &["cuEventQuery(cuEventCreate(0))", "cuPointerGetAttribute(5, cuMemAlloc(8))"],
    ]);
    let mut command = Command::new(DRYGPU);
    command.args(["exec", "--trace", "trace.txt", "--", DRYGPU]);
    let report = check(command, &folder, "--adapter cuda");
    assert!(report.cases[..5].iter().all(|case| case.status == Status::Passed), "{report}");
    assert_eq!(report.cases[4].refusals[0].by, Answerer::Driver);
    assert_eq!(report.cases[5].missing.as_deref(), Some("findings"));
    assert!(
        report.cases[6..].iter().all(|case| case.failure.as_ref().unwrap().got.starts_with("held back")),
        "{report}"
    );
    let trace = fs::read_to_string(folder.path().join("trace.txt")).unwrap();
    assert!(trace.contains("cuCtxSetCacheConfig") && !trace.contains("cuEventQuery"), "{trace}");
    assert_eq!(report.ran_on, RanOn::Simulated);
}

#[test]
fn a_simulated_library_is_recognised_when_only_the_search_path_leads_to_it() {
    let mut command = Command::new(DRYGPU);
    command.args(["exec", "--", "env", "-u", "LD_PRELOAD", DRYGPU]);
    let report = check(command, &spec(&[&["cuInit(0)"]]), "--adapter cuda");
    assert_eq!((report.summary.passed, report.ran_on), (1, RanOn::Simulated));
}
