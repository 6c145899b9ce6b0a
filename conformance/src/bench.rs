//! Runs cases on an adapter that is not the mock, and keeps undefined use away from it.

use drygpu_mock::Topology;
use drygpu_spec::cases::Case;
use drygpu_spec::{Adapter, Result};

use crate::failure::{Failure, Phase};
use crate::interpreter::{self, OnMismatch, Run};
use crate::portable::{AdapterTarget, Machine, Subject};
use crate::simulation::Simulation;
use crate::{Answerer, CaseReport, RanOn, Report};

/// The machine of an adapter under test, and a mock of it.
pub(crate) struct Bench {
    name: String,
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

impl Bench {
    pub(crate) fn new(adapter: &mut dyn Adapter) -> Result<Self> {
        let machine = Machine::query(adapter, false)?;
        let gate = Simulation::new(Topology::capture(adapter)?, Default::default())?;
        Ok(Self { name: gate.name().into(), machine, gate })
    }

    /// Gives the machine a name in reports.
    pub(crate) fn named(self, name: &str) -> Self {
        Self { name: name.into(), ..self }
    }

    pub(crate) fn topology(&self) -> &Topology {
        &self.gate.topology
    }

    /// A report with no cases yet.
    pub(crate) fn blank_report(&self, ran_on: RanOn) -> Report {
        Report::new(ran_on, &[(&self.name, &self.machine)])
    }

    pub(crate) fn run(&self, adapter: &mut dyn Adapter, case: &Case, progress: &mut dyn FnMut(Phase)) -> Trial {
        if self.machine.platform.adapter == drygpu_real::unified_runtime::NAME {
            return crate::pass_through::run(case, |case| self.run_whole(adapter, case, progress));
        }
        self.run_whole(adapter, case, progress)
    }

    fn run_whole(&self, adapter: &mut dyn Adapter, case: &Case, progress: &mut dyn FnMut(Phase)) -> Trial {
        let mut report = CaseReport::new(case);
        let mut spoiled = false;
        match self.machine.missing(case) {
            Err(failure) => report.fail(&self.name, *failure),
            Ok(Some(missing)) => report.missing = Some(missing.text),
            Ok(None) => match objection(self.gate.run(case, OnMismatch::GoOn, &mut report.rules)) {
                Some(objection) => report.fail(&self.name, objection),
                None => {
                    let mut target = AdapterTarget::new(Subject::Other(adapter), &self.machine);
                    let run = interpreter::run(case, &mut target, OnMismatch::Stop, progress);
                    let by_driver = run.refusals.iter().any(|refusal| refusal.by == Answerer::Driver);
                    spoiled = run.spoiled || (run.failure.is_some() && by_driver);
                    report.add(&self.name, run);
                }
            },
        }
        Trial { report, spoiled }
    }
}

/// Why a case must be held back from a driver, given its whole run on a simulation.
pub(crate) fn objection(run: Run) -> Option<Failure> {
    let (mut failure, reason) = match (run.undefined, run.cut_short) {
        (Some(failure), _) => (failure, "this is undefined on a mock of the machine"),
        (None, Some(failure)) => (failure, "a mock of the machine stops here, so the rest is not known to be safe"),
        (None, None) => return None,
    };
    failure.expected = "a case that is safe to send to a driver".into();
    failure.got = format!("held back, because {reason}\n{}", failure.got);
    Some(failure)
}
