//! The real CUDA adapter over the simulated driver: each topic of the contract on each NVIDIA machine.

use std::collections::BTreeSet;

use drygpu::{Suite, Topology};
use drygpu_mock::topology::Vendor;
use libtest_mimic::{Arguments, Trial};

fn main() -> std::process::ExitCode {
    let suite = Suite::builtin();
    // The `cuda/` cases do not use the adapter, and `cases` runs them on every machine.
    let topics: BTreeSet<_> = suite.ids().filter_map(|id| id.split('/').next()).filter(|&id| id != "cuda").collect();
    let machines = Topology::builtin_names().map(|name| Topology::open(name).unwrap());
    let mut trials = Vec::new();
    for machine in machines.filter(|machine| machine.layout().vendor == Vendor::Nvidia) {
        for topic in &topics {
            let (machine, cases) = (machine.clone(), suite.clone().filter(&format!("{topic}/")).unwrap());
            trials.push(Trial::test(format!("{}/{topic}", machine.name()), move || {
                let report = cases.run_on_simulated_cuda(&machine)?;
                if report.summary.failed == 0 && report.summary.passed > 0 { Ok(()) } else { Err(report.into()) }
            }));
        }
    }
    assert!(!trials.is_empty());
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}
