//! What a run of `exec` has found, as JSON and as JUnit XML.

use drygpu_exec::{Found, Outcome};
use drygpu_spec::text::VERSION;
use quick_junit::{NonSuccessKind, Property, TestCase, TestCaseStatus, TestSuite};
use serde_json::json;

use super::escape::{line, lines};

/// One run of a program.
pub(crate) struct Run<'a> {
    pub program: String,
    pub machine: String,
    pub outcome: &'a Outcome,
    /// Whether calls that are not modelled fail it.
    pub denies_unmodelled: bool,
    /// The places of the suppressions that matched nothing.
    pub unused: Vec<&'a str>,
}

impl Run<'_> {
    pub(crate) fn json(&self) -> String {
        let Self { program, machine, outcome, unused, .. } = self;
        let record = json!({
            "version": VERSION,
            "ran_on": "simulated",
            "machine": machine,
            "program": program,
            "exit_status": outcome.status.code(),
            "findings": outcome.found,
            "unlisted_findings": outcome.unlisted,
            "not_modelled": outcome.unmodelled,
            "calls_that_can_fail": outcome.chances,
            "unused_suppressions": unused,
        });
        format!("{record:#}\n")
    }

    pub(crate) fn junit(&self) -> String {
        let name = line(&format!("{} (simulated)", self.program));
        let mut suite = TestSuite::new(&name);
        suite.add_properties([Property::new("ran_on", "simulated"), Property::new("machine", line(&self.machine))]);
        let mut add = |id: &str, mut status: TestCaseStatus, message: &str, text: &str| {
            status.set_message(line(message)).set_description(lines(text));
            let mut case = TestCase::new(line(id), status);
            case.set_classname(&name);
            suite.add_test_case(case);
        };
        let failure = || TestCaseStatus::non_success(NonSuccessKind::Failure);
        let Outcome { status, found, unlisted, unmodelled, .. } = self.outcome;
        add("program", if status.success() { TestCaseStatus::success() } else { failure() }, &status.to_string(), "");
        for (number, found @ Found { kind, message, suppressed, .. }) in (1..).zip(found) {
            let (status, message) =
                suppressed.as_ref().map_or((failure(), message), |reason| (TestCaseStatus::skipped(), reason));
            add(&format!("finding {number}: {kind}"), status, message, &found.to_string());
        }
        if *unlisted > 0 {
            add("more findings", failure(), &format!("{unlisted} more were found"), "");
        }
        if *unmodelled > 0 {
            let status = if self.denies_unmodelled { failure() } else { TestCaseStatus::skipped() };
            add("not modelled", status, &format!("calls that were not modelled: {unmodelled}"), "");
        }
        let mut root = quick_junit::Report::new("drygpu");
        root.add_test_suite(suite);
        root.to_string().expect("XML is written to memory")
    }
}
