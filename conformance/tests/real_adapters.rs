//! The real adapters over the simulated drivers: each topic of the contract on each machine.

use std::collections::BTreeSet;

use drygpu::{Suite, Topology};
use drygpu_mock::topology::Vendor;
use libtest_mimic::{Arguments, Trial};

fn main() -> std::process::ExitCode {
    let suite = Suite::builtin();
    // A driver's own cases do not use the adapter, and `cases` runs them on every machine.
    let topics: BTreeSet<_> = suite
        .ids()
        .filter_map(|id| id.split('/').next())
        .filter(|&id| !["cuda", "cuda-runtime", "level-zero"].contains(&id))
        .collect();
    let machines = Topology::all_builtin_names().map(|name| Topology::open(name).unwrap());
    let mut trials = Vec::new();
    for machine in machines {
        let (adapter, run): (_, fn(&Suite, &Topology) -> _) = match machine.layout().vendor {
            Vendor::Nvidia => ("cuda", Suite::run_on_simulated_cuda),
            _ => ("level-zero", Suite::run_on_simulated_level_zero),
        };
        for topic in &topics {
            let (machine, cases) = (machine.clone(), suite.clone().filter(&format!("{topic}/")).unwrap());
            trials.push(Trial::test(format!("{adapter}/{}/{topic}", machine.name()), move || {
                let report = run(&cases, &machine)?;
                // A machine of one device has no case of some topics.
                let may_skip_all = !Topology::builtin_names().any(|name| name == machine.name());
                if report.summary.failed == 0 && (report.summary.passed > 0 || may_skip_all) {
                    Ok(())
                } else {
                    Err(report.into())
                }
            }));
        }
    }
    assert!(!trials.is_empty());
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}
