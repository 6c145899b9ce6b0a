//! Runs a real adapter over its simulated driver, with a new one of each for every case.

use std::sync::Arc;

use drygpu_mock::driver::Settings;
use drygpu_mock::{Finding, Topology};
use drygpu_spec::cases::Case;
use drygpu_spec::rules::Rules;
use drygpu_spec::{Adapter, Code, Error, Layer, Result};

use crate::bench::Bench;
use crate::cli::Devices;
use crate::driver::Dialect;
use crate::failure::{Failure, Phase};
use crate::{CaseReport, Status};

/// A simulated machine as the real adapter presents it.
pub(crate) struct OverSimulator {
    pub(crate) dialect: &'static Dialect,
    pub(crate) topology: Topology,
    /// The simulated driver's. With none, the built-in ones.
    pub(crate) rules: Option<Arc<Rules>>,
    pub(crate) devices: Devices,
}

impl OverSimulator {
    /// Gives what `work` gives, and the driver's findings once the adapter has gone.
    fn with_adapter<T>(&self, work: impl FnOnce(&mut dyn Adapter) -> T) -> Result<(T, Vec<Finding>)> {
        let settings = Settings { rules: self.rules.clone(), ..Settings::new(&self.topology) };
        let simulator =
            (self.dialect.simulate)(settings).map_err(|cause| Error::new(Code::InvalidValue, Layer::Mock, cause))?;
        let _binding = simulator.bind();
        let value = work(&mut *(self.dialect.adapter)(self.devices)?);
        Ok((value, simulator.finish()))
    }

    pub(crate) fn bench(&self) -> Result<Bench> {
        Ok(self.with_adapter(Bench::new)?.0?.named(self.topology.name()))
    }

    pub(crate) fn run(&self, bench: &Bench, case: &Case) -> CaseReport {
        let (mut report, failure) = match self.with_adapter(|adapter| bench.run(adapter, case, &mut |_| ()).report) {
            Ok((report, findings)) => {
                let failure = |finding: &Finding| {
                    Failure::new(case, Phase::CleanUp, "no finding of the simulated driver", finding.to_string())
                };
                (report, findings.first().map(failure))
            }
            Err(error) => {
                (CaseReport::new(case), Some(Failure::new(case, Phase::Start, "an adapter that opens", error.message)))
            }
        };
        match (&mut report.failure, failure) {
            // The finding is likely the reason for wrong bytes.
            (Some(first), Some(failure)) => first.got += &format!("\nafter {}", failure.got),
            (first @ None, Some(failure)) => {
                *first = Some(Failure { machine: self.topology.name().into(), ..failure });
                (report.status, report.missing) = (Status::Failed, None);
            }
            (_, None) => {}
        }
        report
    }
}
