//! The command line over a driver that crashes, hangs and fails.
//!
//! With [`ROLE`] set, this binary is `drygpu` itself with a scripted adapter in place of CUDA's.
//! The workers that it starts are this binary too.

#[path = "support/folder.rs"]
mod folder;
#[path = "support/scripted.rs"]
#[allow(dead_code)]
mod scripted;

use std::io::{BufRead, BufReader};
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitCode, Stdio};
use std::{env, fs};

use drygpu::cli::Devices;
use drygpu::{Adapter, Answerer, Code, Error, Layer, RanOn, Report, Status, Topology};
use libtest_mimic::{Arguments, Trial};
use scripted::{MockScript, Scripted};

const ROLE: &str = "DRYGPU_TEST_AS_COMMAND";

fn open(devices: Devices) -> drygpu::Result<(Box<dyn Adapter>, RanOn)> {
    // Drivers print, and that must not disturb the worker's messages.
    println!("opened {devices:?}");
    let mut script = MockScript::new();
    script.expect_before().returning(|call| {
        eprintln!("called {call}");
        match call {
            "context_retain" | "buffer_release" => std::process::abort(),
            "queue_info" => loop {
                std::thread::park();
            },
            "usm_shared_alloc" => Err(Error::new(Code::OutOfResources, Layer::Driver, "error 701")),
            _ => Ok(()),
        }
    });
    Ok((Box::new(Scripted::new("4xislands", script)), RanOn::Simulated))
}

fn command() -> Command {
    let mut command = Command::new(env::current_exe().unwrap());
    command.env(ROLE, "1");
    command
}

/// Runs `steps` between two good cases. Gives the status, the report, and the driver's log.
fn check(steps: &[&str], args: &str) -> (i32, Report, String) {
    let good = |id| format!("  - {{id: context/{id}, steps: [context_create(devices())]}}\n");
    let steps: String = steps.iter().map(|step| format!("      - {step}\n")).collect();
    let middle = format!("  - id: usm/middle\n    steps:\n      - c = context_create(devices())\n{steps}");
    let folder = folder::with_cases(&format!("version: 1\ncases:\n{}{middle}{}", good("first"), good("last")));
    // With these rules a freed pointer is an ordinary error, and the gate must not believe them.
    let rules = folder.path().join("spec/rules/adapter/usm-alloc.yaml");
    let text = fs::read_to_string(&rules).unwrap();
    assert!(text.contains("when: freed(ptr)"));
    fs::write(&rules, text.replace("when: freed(ptr)", "when: false and freed(ptr)")).unwrap();
    let args = format!("check --adapter cuda --spec spec --report r.json {args}");
    let (status, _, log) = folder::run(command(), &folder, &args);
    let report = Report::read(folder.path().join("r.json")).expect(&log);
    assert_eq!([report.cases[0].status, report.cases[2].status], [Status::Passed; 2], "{report}");
    (status, report, log)
}

/// The middle case fails in `step` with `got`, and `workers` were needed.
fn fails(steps: &[&str], args: &str, step: &str, got: &str, workers: usize) -> (Report, String) {
    let (status, report, log) = check(steps, args);
    let failure = report.cases[1].failure.as_ref().unwrap();
    assert!(status == 1 && failure.step.starts_with(step) && failure.got.contains(got), "{report}");
    assert_eq!(log.matches("opened Several").count(), workers);
    (report, log)
}

fn one_worker_serves_many_cases() {
    let (status, report, log) = check(&["usm_host_alloc(c, 0) -> invalid_usm_size"], "--logical-devices 2");
    assert_eq!((status, report.summary.passed, log.matches("opened Logical(2)").count()), (0, 3, 1));
}

fn a_crash_costs_one_case() {
    let step = "context_retain(c) (spec/cases/adapter/test.yaml:7)";
    fails(&["context_retain(c)", "devices()"], "", step, "SIGABRT", 2);
}

fn a_crash_in_the_clean_up_costs_one_case() {
    fails(&["buffer_create(c, 0, 4)"], "", "after the last step", "SIGABRT", 2);
}

fn a_hang_costs_one_case() {
    fails(&["q = queue_create(c, device(0))", "queue_info(q)"], "--timeout 3", "queue_info(q)", "a hang", 2);
}

fn a_driver_failure_gets_a_new_worker() {
    let (report, _) = fails(&["usm_shared_alloc(c, device(0), 4)"], "", "usm_shared", "from the driver: error 701", 2);
    assert_eq!(report.cases[1].refusals[0].by, Answerer::Driver);
}

fn undefined_use_is_held_back_even_after_a_failed_expectation() {
    let steps = ["p = usm_host_alloc(c, 4)", "assert false", "usm_free(c, p)", "usm_free(c, p) -> invalid_value"];
    let (_, log) = fails(&steps, "", "usm_free(c, p) -> ", "held back, because this is undefined", 1);
    assert!(log.contains("called context_create") && !log.contains("called usm_"), "{log}");
}

fn steps_that_the_mock_cannot_reach_are_held_back() {
    let (_, log) = fails(&["p = usm_host_alloc(c, 0)", "usm_free(c, p)"], "", "p = ", "not known to be safe", 1);
    assert!(!log.contains("called usm_"), "{log}");
}

fn a_case_that_expects_findings_is_skipped() {
    let (status, report, _) = check(&["context_release(c)", "context_retain(c) -> undefined"], "");
    assert_eq!((status, report.cases[1].missing.as_deref()), (0, Some("findings")));
}

fn an_interrupt_keeps_the_results_before_a_hang() {
    let cases = "version: 1
cases:
  - {id: context/first, steps: [context_create(devices())]}
  - {id: queue/hangs, steps: ['queue_info(queue_create(context_create(devices()), device(0)))']}
";
    // A terminal signals the worker too, and a CI runner does not.
    for (kill, status) in [("kill -INT -", 130), ("kill -TERM ", 143)] {
        let (folder, mut command) = (folder::with_cases(cases), command());
        command.args("check --adapter cuda --spec spec --report r.json --timeout 3600".split(' ')).current_dir(&folder);
        let mut child = command.process_group(0).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
        let mut log = BufReader::new(child.stderr.take().unwrap()).lines();
        assert!(log.any(|line| line.unwrap() == "called queue_info"));
        Command::new("sh").args(["-c", &format!("{kill}{}", child.id())]).status().unwrap();
        assert_eq!(child.wait().unwrap().code(), Some(status));
        let report = Report::read(folder.path().join("r.json")).unwrap();
        assert_eq!((report.incomplete, report.summary.passed, report.cases.len()), (true, 1, 1));
    }
}

fn devices_lists_and_captures() {
    let folder = tempfile::TempDir::new().unwrap();
    let (status, out, _) = folder::run(command(), &folder, "devices --capture m.yaml");
    assert!(status == 0 && out.starts_with("opened Physical") && out.contains("can access 3\n"), "{out}");
    let captured = Topology::open(folder.path().join("m.yaml").to_str().unwrap()).unwrap();
    assert_eq!(drygpu::MockAdapter::new(&captured).devices().unwrap().len(), 4);
}

fn main() -> ExitCode {
    if env::var_os(ROLE).is_some() {
        return drygpu::cli::main(open);
    }
    macro_rules! trials {
        ($($test:ident,)*) => { vec![$(Trial::test(stringify!($test), || Ok($test()))),*] };
    }
    let trials = trials![
        one_worker_serves_many_cases,
        a_crash_costs_one_case,
        a_crash_in_the_clean_up_costs_one_case,
        a_hang_costs_one_case,
        a_driver_failure_gets_a_new_worker,
        undefined_use_is_held_back_even_after_a_failed_expectation,
        steps_that_the_mock_cannot_reach_are_held_back,
        a_case_that_expects_findings_is_skipped,
        an_interrupt_keeps_the_results_before_a_hang,
        devices_lists_and_captures,
    ];
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}
