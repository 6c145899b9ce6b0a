//! A set of cases, and the ways to run it.

use std::collections::BTreeSet;
use std::path::Path;

use drygpu_mock::Topology;
use drygpu_spec::cases::{self, Case};
use drygpu_spec::rules::Rules;
use drygpu_spec::text::{SpecFiles, suggest};
use drygpu_spec::{Adapter, Code, Diagnostic, Error, Layer};

use crate::report::{CaseReport, RanOn, Report};
use crate::run::guarded::AdapterRunner;
use crate::run::over_simulator::OverSimulator;
use crate::run::simulation::{self, RulesByApi, Simulation};
use crate::target::driver::{DriverApi, cuda, level_zero};
use crate::target::hardware::Devices;
use crate::target::portable::{API, blank_report};
use crate::target::ptx;

/// Conformance cases, with the rules that the mock obeys while it runs them.
///
/// ```
/// use drygpu::{MockAdapter, RanOn, Suite, Topology};
///
/// // Put your own `Adapter` here.
/// let mut adapter = MockAdapter::new(&Topology::open("h100")?);
/// let report = Suite::builtin().filter("usm/")?.run(&mut adapter, RanOn::Simulated)?;
/// assert_eq!(report.summary.failed, 0, "{report}");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Suite {
    pub(crate) cases: Vec<Case>,
    pub(crate) rules: RulesByApi,
}

impl Suite {
    /// The cases and rules that drygpu ships with.
    pub fn builtin() -> Self {
        let files = SpecFiles::builtin();
        let cases = SpecFiles::apis().flat_map(|api| cases::load(&files, api).expect("tests load the built-in cases"));
        Self { cases: cases.collect(), rules: RulesByApi::new() }
    }

    /// Reads a folder that holds `cases/` and perhaps `rules/`, and checks all that is in them. A call
    /// that it lacks keeps its built-in rules, and [`notes`](Self::notes) says so.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self, Diagnostic> {
        let files = SpecFiles::read(folder.as_ref())?;
        let mut suite = Self { cases: Vec::new(), rules: RulesByApi::new() };
        for api in SpecFiles::apis() {
            if api == API || files.rules(api).chain(files.cases(api)).next().is_some() {
                suite.rules.insert(api, Rules::load(&files, api)?.into());
            }
            suite.cases.extend(cases::load(&files, api)?);
        }
        suite.cases.iter().try_for_each(|case| simulation::check_faults(case, &suite.rules[case.language.api]))?;
        if suite.cases.is_empty() {
            return Err(Diagnostic::new(format!("{} has no cases", folder.as_ref().join("cases").display())));
        }
        Ok(suite)
    }

    /// A line for each API that the suite uses, and of which its folder lacks some calls.
    pub fn notes(&self) -> Vec<String> {
        self.rules.values().filter_map(|rules| rules.note()).collect()
    }

    /// Keeps the cases whose id starts with `prefix`. It is an error if there are none.
    ///
    /// The cases of PTX instructions are many, so a suite has them only after a prefix that starts with `ptx/`.
    pub fn filter(mut self, prefix: &str) -> Result<Self, Diagnostic> {
        if (prefix.starts_with(ptx::PREFIX) || prefix == "ptx") && !self.ids().any(|id| id.starts_with(ptx::PREFIX)) {
            ptx::Recording::current().map_err(Diagnostic::new)?;
            self.cases = ptx::cases();
        }
        if !self.ids().any(|id| id.starts_with(prefix)) {
            let depth = prefix.trim_end_matches('/').split('/').count();
            let end = |id: &str| id.match_indices('/').nth(depth - 1).map_or(id.len(), |(at, _)| at + 1);
            let hint = suggest(prefix, self.ids().map(|id| &id[..end(id)]).collect::<BTreeSet<_>>());
            return Err(Diagnostic::new(format!("no case has an id that starts with `{prefix}`{hint}")));
        }
        self.cases.retain(|case| case.id.starts_with(prefix));
        Ok(self)
    }

    /// Keeps the portable contract's cases, and those of one driver API.
    pub(crate) fn without_other_drivers(mut self, api: &str) -> Self {
        self.cases.retain(|case| [API, api].contains(&case.language.api));
        self
    }

    /// The ids of the cases, in the order in which they run.
    pub fn ids(&self) -> impl Iterator<Item = &str> {
        self.cases.iter().map(|case| case.id.as_str())
    }

    /// Each case's id with a suite of that case alone, for a test harness.
    pub fn split(self) -> impl Iterator<Item = (String, Self)> {
        self.cases.into_iter().map(move |case| (case.id.clone(), Self { cases: vec![case], rules: self.rules.clone() }))
    }

    /// Runs each case on a new mock of every one of `machines` that meets its needs. An empty
    /// list means all built-in machines. A driver API's own cases run on its simulated driver.
    pub fn run_on_mock(&self, machines: &[Topology]) -> drygpu_spec::Result<Report> {
        let mut machines = machines.to_vec();
        if machines.is_empty() {
            let builtin: Result<_, _> = Topology::builtin_names().map(Topology::open).collect();
            machines =
                builtin.map_err(|broken: Diagnostic| Error::new(Code::Unknown, Layer::Mock, broken.message()))?;
        }
        let simulations = machines.into_iter().map(|topology| Simulation::new(topology, self.rules.clone()));
        let simulations = simulations.collect::<Result<Vec<_>, _>>()?;
        let named: Vec<_> = simulations.iter().map(|simulation| (simulation.name(), &simulation.machine)).collect();
        let mut report = blank_report(RanOn::Simulated, &named);
        let cases =
            simulation::run_all(&self.cases, |case| CaseReport::timed(|| simulation::run_one(case, &simulations)));
        cases.into_iter().for_each(|case| report.push(case));
        Ok(report)
    }

    /// Runs the real CUDA adapter over a simulated driver of `machine`, and the `cuda/` cases straight
    /// against that driver. Under the adapter, any finding of the driver fails the case.
    ///
    /// A machine with one GPU is presented as three logical devices.
    #[doc(hidden)]
    pub fn run_on_simulated_cuda(&self, machine: &Topology) -> drygpu_spec::Result<Report> {
        self.run_over_simulator(&cuda::API, machine, Devices::Several)
    }

    /// As [`run_on_simulated_cuda`](Self::run_on_simulated_cuda), with the Level Zero adapter, driver and cases.
    #[doc(hidden)]
    pub fn run_on_simulated_level_zero(&self, machine: &Topology) -> drygpu_spec::Result<Report> {
        self.run_over_simulator(&level_zero::API, machine, Devices::Physical)
    }

    pub(crate) fn run_over_simulator(
        &self,
        api: &'static DriverApi,
        machine: &Topology,
        devices: Devices,
    ) -> drygpu_spec::Result<Report> {
        let rules = self.rules.get(api.name).cloned();
        let adapter = OverSimulator { api, topology: machine.clone(), rules, devices };
        let (runner, direct) = (adapter.runner()?, [Simulation::new(machine.clone(), self.rules.clone())?]);
        let mut report = runner.blank_report(RanOn::Simulated);
        let cases = simulation::run_all(&self.clone().without_other_drivers(api.name).cases, |case| {
            CaseReport::timed(|| match DriverApi::of(case) {
                Some(_) => simulation::run_one(case, &direct),
                None => adapter.run(&runner, case),
            })
        });
        cases.into_iter().for_each(|case| report.push(case));
        Ok(report)
    }

    /// Runs the portable contract's cases on `adapter`, in this thread. It is an error if the
    /// adapter cannot describe its machine. `ran_on` goes into the report.
    ///
    /// Each case first runs on a mock of that machine, and never reaches the adapter if it does
    /// anything undefined there. Whatever a case leaves alive is released before the next.
    pub fn run(&self, adapter: &mut dyn Adapter, ran_on: RanOn) -> drygpu_spec::Result<Report> {
        let runner = AdapterRunner::new(adapter)?;
        let mut report = runner.blank_report(ran_on);
        let portable = self.cases.iter().filter(|case| DriverApi::of(case).is_none());
        portable.for_each(|case| report.push(runner.run(adapter, case, &mut |_| ()).report));
        Ok(report)
    }
}
