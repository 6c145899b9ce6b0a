//! `drygpu check --adapter ur`: Intel's runtime in a worker, on hardware or over the simulated driver.

use std::env;

use drygpu_mock::Topology;
use drygpu_real::level_zero::Driver;
use drygpu_real::unified_runtime::UrAdapter;
use drygpu_spec::{Adapter, Result};

use super::{Exit, Options, Output, applying, header, show, worker_command};
use crate::deviations::Deviations;
use crate::worker::Supervisor;
use crate::{RanOn, Report, Suite};

/// What a worker's environment has, unless the user's says otherwise.
const DEFAULTS: [(&str, &str); 2] = [
    // Without this, older GPUs get the v1 adapter, which is another program.
    ("UR_LOADER_USE_LEVEL_ZERO_V2", "1"),
    // Freed memory is overwritten, so that a use after free in the runtime shows every time.
    ("GLIBC_TUNABLES", "glibc.malloc.perturb=165:glibc.malloc.tcache_count=0"),
];

pub(super) fn run(options: &Options, suite: &Suite, known: &Deviations, output: &mut Output) -> Result<Report, Exit> {
    let machine = options.machine.as_deref().map(Topology::open).transpose()?;
    if machine.is_some() {
        return Err(super::bad_input("this release has no simulated Level Zero driver"));
    }
    let launcher = || {
        let mut command = worker_command(&options.worker, None)?;
        command.args(options.worker.no_validation.then_some("--no-validation"));
        command.args(machine.as_ref().map(|machine| format!("--named={}", machine.name())));
        command.envs(DEFAULTS.into_iter().filter(|(name, _)| env::var_os(name).is_none()));
        Ok(command)
    };
    let (mut supervisor, greeting) = Supervisor::start(&launcher, options.timeout).map_err(Exit::NoDevice)?;
    let known = applying(known, &greeting)?;
    let mut report = greeting.report;
    output.print(header(&report))?;
    output.print(format_args!("Unified Runtime of intel-sycl-rt {}\n", report.driver))?;
    for case in &suite.cases {
        if output.closed && !options.results.has_files() {
            return Err(Exit::Failed);
        }
        let Some(result) = supervisor.run_unless_interrupted(case) else { break };
        let result = known.judge(case, result);
        show(options, &result, output)?;
        report.push(result);
    }
    Ok(report)
}

/// For a worker only.
#[allow(unsafe_code)]
pub(super) fn open(validate: bool) -> Result<(Box<dyn Adapter>, RanOn)> {
    // SAFETY: a worker can be lost, and sends only what a mock of the machine finds defined.
    let adapter = unsafe { UrAdapter::open(validate) }?;
    let ran_on = if Driver::load()?.is_simulated() { RanOn::Simulated } else { RanOn::Hardware };
    Ok((Box::new(adapter), ran_on))
}
