//! The suite on an adapter that the runner does not know, which sometimes fails.

#[path = "support/folder.rs"]
#[allow(dead_code)]
mod folder;
#[path = "support/scripted.rs"]
mod scripted;

use drygpu::{Answerer, Code, Error, Layer, RanOn, Report, Status, Suite};
use scripted::{MockScript, Scripted};

/// A script in which `call` always fails.
fn failing(call: &'static str, code: Code) -> MockScript {
    let mut script = MockScript::new();
    let error = Error::new(code, Layer::Adapter, "scripted");
    script.expect_before().withf(move |name| name == call).times(1..).returning(move |_| Err(error.clone()));
    script.expect_before().returning(|_| Ok(()));
    script
}

fn run(script: MockScript) -> drygpu::Result<Report> {
    let case = "{id: context/t, steps: ['c = context_create(devices())', 'queue_create(c, device(0))']}";
    let folder = folder::with_cases(&format!("version: 1\ncases: [{case}]"));
    let mut adapter = Scripted::new("h100", script);
    let report = Suite::open(folder.path().join("spec")).unwrap().run(&mut adapter, RanOn::Simulated);
    drop(adapter.mock.finish());
    report
}

#[test]
fn one_adapter_serves_the_whole_suite_and_is_left_clean() {
    for machine in ["4xislands", "2xintel"] {
        let mut script = MockScript::new();
        script.expect_before().returning(|_| Ok(()));
        let mut adapter = Scripted::new(machine, script);
        let report = Suite::builtin().run(&mut adapter, RanOn::Simulated).unwrap();
        let findings: Vec<_> = adapter.mock.finish().iter().map(ToString::to_string).collect();
        assert!(report.summary.failed == 0 && report.summary.passed >= 150, "{report}");
        assert_eq!(findings, [""; 0]);
    }
}

#[test]
fn an_adapter_that_cannot_describe_itself_is_an_error() {
    assert_eq!(run(failing("devices", Code::Uninitialized)).unwrap_err().code, Code::Uninitialized);
}

#[test]
fn a_wrong_answer_names_the_layer() {
    let case = run(failing("queue_create", Code::InvalidValue)).unwrap().cases.remove(0);
    assert_eq!(case.failure.unwrap().got, "invalid_value from the adapter: scripted");
    assert_eq!((case.refusals[0].step, case.refusals[0].by), (2, Answerer::Adapter));
}

#[test]
fn a_failed_release_fails_the_case() {
    let failure = run(failing("queue_release", Code::InvalidQueue)).unwrap().cases.remove(0).failure.unwrap();
    assert_eq!((&*failure.step, &*failure.got), ("after the last step", "queue_release gave invalid_queue: scripted"));
}

#[test]
fn without_statistics_nobody_is_credited() {
    let case = run(failing("statistics", Code::UnsupportedFeature)).unwrap().cases.remove(0);
    assert_eq!((case.status, case.answers.as_str()), (Status::Passed, "uuuu"));
}
