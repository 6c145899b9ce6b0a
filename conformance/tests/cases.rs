//! Each built-in case as a test of its own, on every built-in machine that meets its needs.

use drygpu::{Suite, Topology};
use libtest_mimic::{Arguments, Trial};

fn main() -> std::process::ExitCode {
    let machines: Vec<_> = Topology::builtin_names().map(|name| Topology::open(name).unwrap()).collect();
    let trials = Suite::builtin().split().map(|(id, case)| {
        let machines = machines.clone();
        Trial::test(id, move || {
            let report = case.run_on_mock(&machines)?;
            // A skip fails too: a case that no built-in machine can run is never tested.
            if report.summary.passed == 1 { Ok(()) } else { Err(report.cases[0].to_string().into()) }
        })
    });
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit_code()
}
