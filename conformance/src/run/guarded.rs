//! Runs cases on an adapter or a driver that is not simulated, and keeps undefined use away from it.

use drygpu_mock::Topology;
use drygpu_spec::cases::Case;
use drygpu_spec::{Adapter, Result};

use super::Outcome;
use crate::report::{Answerer, CaseReport, Failure, Phase, RanOn, Report};
use crate::run::simulation::Simulation;
use crate::target::driver::{DriverApi, Library, runtime};
use crate::target::interpreter::{self, OnMismatch, Run};
use crate::target::portable::{AdapterTarget, Machine, Subject, blank_report};
use crate::target::ptx;

/// The machine of an adapter under test, and a mock of it.
pub(crate) struct AdapterRunner {
    name: String,
    machine: Machine,
    /// It has the built-in rules, so that no edit of a spec lets undefined use through.
    guard: Simulation,
}

impl AdapterRunner {
    pub(crate) fn new(adapter: &mut dyn Adapter) -> Result<Self> {
        let machine = Machine::query(adapter, false)?;
        let guard = Simulation::new(Topology::capture(adapter)?, Default::default())?;
        Ok(Self { name: guard.name().into(), machine, guard })
    }

    /// Gives the machine a name in reports.
    pub(crate) fn named(self, name: &str) -> Self {
        Self { name: name.into(), ..self }
    }

    pub(crate) fn topology(&self) -> &Topology {
        &self.guard.topology
    }

    /// A report with no cases yet.
    pub(crate) fn blank_report(&self, ran_on: RanOn) -> Report {
        blank_report(ran_on, &[(&self.name, &self.machine)])
    }

    pub(crate) fn run(&self, adapter: &mut dyn Adapter, case: &Case, progress: &mut dyn FnMut(Phase)) -> Outcome {
        if self.machine.platform.adapter == drygpu_real::unified_runtime::NAME {
            return super::pass_through::run(case, |case| self.run_whole(adapter, case, progress));
        }
        self.run_whole(adapter, case, progress)
    }

    fn run_whole(&self, adapter: &mut dyn Adapter, case: &Case, progress: &mut dyn FnMut(Phase)) -> Outcome {
        let mut report = CaseReport::new(case);
        let mut spoiled = false;
        match self.machine.missing(case) {
            Err(failure) => report.fail(&self.name, *failure),
            Ok(Some(missing)) => report.missing = Some(missing.text),
            Ok(None) => match objection(self.guard.run(case, OnMismatch::GoOn, &mut report.rules)) {
                Some(objection) => report.fail(&self.name, objection),
                None => {
                    let mut target = AdapterTarget::new(Subject::Other(adapter), &self.machine);
                    let run = interpreter::run(case, &mut target, OnMismatch::Stop, progress);
                    let by_driver = run.refusals.iter().any(|refusal| refusal.by == Answerer::Driver);
                    spoiled = run.spoiled || (run.failure.is_some() && by_driver);
                    run.add_to(&mut report, &self.name);
                }
            },
        }
        Outcome { report, spoiled }
    }
}

/// A vendor's driver under test, and a simulation of its machine.
pub(crate) struct DriverRunner {
    api: &'static DriverApi,
    library: Library,
    /// It has the built-in rules, so that no edit of a spec lets undefined use through.
    guard: Simulation,
    machine: Machine,
}

impl DriverRunner {
    pub(crate) fn load(api: &'static DriverApi, topology: Topology) -> Result<Self, String> {
        let guard = Simulation::new(topology, Default::default()).map_err(|error| error.message)?;
        Ok(Self { api, library: (api.load)()?, machine: guard.machine.without_findings(), guard })
    }

    pub(crate) fn topology(&self) -> &Topology {
        &self.guard.topology
    }

    /// A report with no cases yet.
    pub(crate) fn blank_report(&self) -> Report {
        blank_report(RanOn::Hardware, &[(self.guard.name(), &self.machine)])
    }

    /// A bare case must be the first, and none may follow one whose outcome is spoiled.
    pub(crate) fn run(&self, case: &Case, progress: &mut dyn FnMut(Phase)) -> Outcome {
        let (mut report, name) = (CaseReport::new(case), self.guard.name());
        let mut spoiled = false;
        match self.machine.missing(case) {
            Err(failure) => report.fail(name, *failure),
            Ok(Some(missing)) => report.missing = Some(missing.text),
            Ok(None) if let Some(text) = ptx::missing(case, self.topology()) => report.missing = Some(text),
            Ok(None) if let Some(text) = runtime::missing(case) => report.missing = Some(text),
            Ok(None) => {
                let vetting = self.guard.run(case, OnMismatch::GoOn, &mut report.rules);
                if vetting.undefined.is_some() && vetting.failure.is_none() {
                    report.missing = Some("findings".into());
                } else if let Some(objection) = objection(vetting) {
                    report.fail(name, objection);
                } else {
                    let run = self.api.run_on(&self.library, case, progress);
                    spoiled = run.spoiled;
                    run.add_to(&mut report, name);
                }
            }
        }
        Outcome { report, spoiled }
    }
}

/// Why a case must be held back from a driver, given its whole run on a simulation.
fn objection(run: Run) -> Option<Failure> {
    let (mut failure, reason) = match (run.undefined, run.cut_short) {
        (Some(failure), _) => (failure, "this is undefined on a mock of the machine"),
        (None, Some(failure)) => (failure, "a mock of the machine stops here, so the rest is not known to be safe"),
        (None, None) => return None,
    };
    failure.expected = "a case that is safe to send to a driver".into();
    failure.got = format!("held back, because {reason}\n{}", failure.got);
    Some(failure)
}
