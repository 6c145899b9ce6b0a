//! A report as JUnit XML, for CI dashboards.

use quick_junit::{NonSuccessKind, Property, TestCase, TestCaseStatus, TestSuite};

use super::escape::{line, lines};
use super::{partial, ran_on};
use crate::report::{CaseReport, Failure, Report, Status};

pub(crate) fn render(report: &Report) -> String {
    let name = line(&format!("{} ({})", report.adapter, ran_on(report)));
    let mut suite = TestSuite::new(&name);
    let properties = [
        ("adapter", Some(report.adapter.clone())),
        ("ran_on", Some(ran_on(report).into())),
        ("driver", Some(report.driver.clone())),
        ("machines", Some(report.machines.join(", "))),
        ("part", partial(report)),
    ];
    suite.add_properties(properties.into_iter().filter_map(|(key, value)| Some(Property::new(key, line(&value?)))));
    let mut add = |id: &str, status, time| {
        let mut case = TestCase::new(line(id), status);
        case.set_classname(&name).set_time(time);
        suite.add_test_case(case);
    };
    report.cases.iter().for_each(|case| add(&case.id, status(case), case.took.0));
    if report.incomplete {
        // Or a dashboard would show a run that was cut short as a good one.
        let mut status = TestCaseStatus::non_success(NonSuccessKind::Error);
        status.set_message("the run is incomplete: it stopped before its last case");
        add("incomplete run", status, Default::default());
    }
    suite.set_time(report.cases.iter().map(|case| case.took.0).sum());
    let mut root = quick_junit::Report::new("drygpu");
    root.add_test_suite(suite);
    root.to_string().expect("XML is written to memory")
}

fn status(case: &CaseReport) -> TestCaseStatus {
    let cause = case.failure.as_ref().map(Failure::in_brief);
    let cause = cause.unwrap_or_default();
    let (mut status, message) = match case.status {
        Status::Passed => return TestCaseStatus::success(),
        Status::Failed => (TestCaseStatus::non_success(NonSuccessKind::Failure), cause),
        Status::Skipped => (TestCaseStatus::skipped(), format!("needs {}", case.missing.as_deref().unwrap_or("more"))),
        Status::ExpectedFailure => (TestCaseStatus::skipped(), format!("expected failure: {cause}")),
    };
    status.set_message(line(&message));
    if case.failure.is_some() {
        status.set_description(lines(&case.to_string()));
    }
    status
}
