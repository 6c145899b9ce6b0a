//! The worker's side: opens the adapter and runs the cases that it is asked for.

use std::io::{self, BufRead, BufReader};
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;

use drygpu_spec::{Adapter, Result};

use super::{Reply, Request, send};
use crate::bench::Bench;
use crate::{RanOn, Suite};

/// Serves until the supervisor hangs up.
pub(crate) fn serve(suite: &Suite, opened: Result<(Box<dyn Adapter>, RanOn)>) -> io::Result<()> {
    let socket = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    let (mut adapter, ran_on) = match opened {
        Ok(opened) => opened,
        Err(error) => return send(&socket, &Reply::Unable(error.message)),
    };
    let mut bench = match Bench::new(&mut *adapter) {
        Ok(bench) => bench,
        Err(error) => {
            return send(&socket, &Reply::Unable(format!("the adapter cannot describe its devices: {error}")));
        }
    };
    send(&socket, &Reply::Ready(bench.blank_report(ran_on).into()))?;
    for line in BufReader::new(&socket).lines() {
        let Request { id, hash } = serde_json::from_str(&line?)?;
        let Some(case) = suite.cases.iter().find(|case| case.id == id && case.hash == hash) else {
            return send(&socket, &Reply::Unable("the case has changed since the run began".into()));
        };
        // If the supervisor is gone, sending the result says so.
        let trial = bench.run(case, &mut |phase| drop(send(&socket, &Reply::Entering(phase))));
        send(&socket, &Reply::Done(trial.into()))?;
    }
    Ok(())
}
