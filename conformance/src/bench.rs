//! Runs cases on an adapter that is not the mock, and keeps undefined use away from it.

use drygpu_mock::Topology;
use drygpu_spec::cases::Case;
use drygpu_spec::{Adapter, Result};

use crate::failure::{Failure, Phase};
use crate::interpreter::{self, OnMismatch};
use crate::portable::{AdapterTarget, Machine, Subject};
use crate::simulation::Simulation;
use crate::{Answerer, CaseReport, RanOn, Report};

/// An adapter under test, and a mock of its machine.
pub(crate) struct Bench<'a> {
    adapter: &'a mut dyn Adapter,
    machine: Machine,
    /// It has the built-in rules, so that no edit of a spec lets undefined use through.
    gate: Simulation,
}

/// What came of one case.
#[derive(serde::Serialize, serde::Deserialize)]
pub(crate) struct Trial {
    pub(crate) report: CaseReport,
    /// Whether the driver is in doubt, so that the next case is better off with a new one.
    pub(crate) spoiled: bool,
}

impl<'a> Bench<'a> {
    pub(crate) fn new(adapter: &'a mut dyn Adapter) -> Result<Self> {
        let machine = Machine::query(adapter, false)?;
        let gate = Simulation::new(Topology::capture(adapter)?, None)?;
        Ok(Self { adapter, machine, gate })
    }

    /// A report with no cases yet.
    pub(crate) fn blank_report(&self, ran_on: RanOn) -> Report {
        Report::new(ran_on, &[(self.gate.name(), &self.machine)])
    }

    pub(crate) fn run(&mut self, case: &Case, progress: &mut dyn FnMut(Phase)) -> Trial {
        let mut report = CaseReport::new(case);
        let mut spoiled = false;
        match self.machine.missing(case) {
            Err(failure) => report.fail(self.gate.name(), *failure),
            Ok(Some(missing)) => report.missing = Some(missing.text),
            Ok(None) => match self.vet(case, &mut report) {
                Some(objection) => report.fail(self.gate.name(), objection),
                None => {
                    let mut target = AdapterTarget::new(Subject::Other(self.adapter), &self.machine);
                    let run = interpreter::run(case, &mut target, OnMismatch::Stop, progress);
                    let by_driver = run.refusals.iter().any(|refusal| refusal.by == Answerer::Driver);
                    spoiled = run.spoiled || (run.failure.is_some() && by_driver);
                    report.add(self.gate.name(), run);
                }
            },
        }
        Trial { report, spoiled }
    }

    /// Tries all of `case` on the mock, and says why it must be held back, if it must.
    fn vet(&self, case: &Case, report: &mut CaseReport) -> Option<Failure> {
        let run = self.gate.run(case, OnMismatch::GoOn, &mut report.rules);
        let (mut failure, reason) = match (run.undefined, run.cut_short) {
            (Some(failure), _) => (failure, "this is undefined on a mock of the machine"),
            (None, Some(failure)) => (failure, "a mock of the machine stops here, so the rest is not known to be safe"),
            (None, None) => return None,
        };
        failure.expected = "a case that is safe to send to a driver".into();
        failure.got = format!("held back, because {reason}\n{}", failure.got);
        Some(failure)
    }
}
