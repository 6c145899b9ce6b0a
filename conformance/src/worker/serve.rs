//! The worker's side: opens the adapter or the driver, and runs the cases that it is asked for.

use std::io::{self, BufRead, BufReader};
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;

use drygpu_mock::Topology;
use drygpu_spec::cases::Case;
use drygpu_spec::{Adapter, Result};

use super::{Greeting, Reply, Request, send};
use crate::bench::{Bench, Trial};
use crate::driver::{Dialect, DriverBench};
use crate::failure::Phase;
use crate::{RanOn, Suite};

/// Runs cases of the portable contract until the supervisor hangs up.
pub(crate) fn serve_adapter(suite: &Suite, opened: Result<(Box<dyn Adapter>, RanOn)>, machine: &str) -> io::Result<()> {
    let (mut adapter, ran_on) = match opened {
        Ok(opened) => opened,
        Err(error) => return give_up(error.message),
    };
    match Bench::new(&mut *adapter).map(|bench| bench.named(machine)) {
        Ok(bench) => {
            let greeting = Greeting { report: bench.blank_report(ran_on), machine: bench.topology().to_yaml() };
            serve(suite, greeting, |case, progress| bench.run(&mut *adapter, case, progress))
        }
        Err(error) => give_up(format!("the adapter cannot describe its devices: {error}")),
    }
}

/// Runs a driver's own cases until the supervisor hangs up. Asking the driver for `machine` would start it.
pub(crate) fn serve_driver(suite: &Suite, dialect: &'static Dialect, machine: Topology) -> io::Result<()> {
    match DriverBench::load(dialect, machine) {
        Ok(bench) => serve(suite, bench.greeting(), |case, progress| bench.run(case, progress)),
        Err(cause) => give_up(cause),
    }
}

fn socket() -> io::Result<UnixStream> {
    Ok(UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?))
}

fn give_up(cause: String) -> io::Result<()> {
    send(&socket()?, &Reply::Unable(cause))
}

fn serve(
    suite: &Suite,
    greeting: Greeting,
    mut run: impl FnMut(&Case, &mut dyn FnMut(Phase)) -> Trial,
) -> io::Result<()> {
    let socket = socket()?;
    send(&socket, &Reply::Ready(greeting.into()))?;
    for line in BufReader::new(&socket).lines() {
        let Request { id, hash } = serde_json::from_str(&line?)?;
        let Some(case) = suite.cases.iter().find(|case| case.id == id && case.hash == hash) else {
            return give_up("the case has changed since the run began".into());
        };
        // If the supervisor is gone, sending the result says so.
        let trial = run(case, &mut |phase| drop(send(&socket, &Reply::Entering(phase))));
        send(&socket, &Reply::Done(trial.into()))?;
    }
    Ok(())
}
