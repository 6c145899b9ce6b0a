//! Failures that a test asks for.

use std::fmt;
use std::str::FromStr;

use drygpu_spec::rules::{Call, Rules};
use drygpu_spec::text::{Size, parse_size, suggest};

use super::{Machine, Origin};
use crate::topology::{Vendor, driver_version};

const ANY: &str = "*";

/// A failure to inject. Its text form is what `--fault` takes.
///
/// ```
/// # use drygpu_mock::Fault;
/// assert_eq!("fail:usm_copy:2".parse(), Ok(Fault::fail("usm_copy", 2)));
/// assert_eq!("oom:1GiB".parse(), Ok(Fault::out_of_memory(1 << 30)));
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault(What);

#[derive(Clone, Debug, PartialEq, Eq)]
enum What {
    Fail { call: String, nth: u64, error: Option<String> },
    Lose { device: usize, call: String, nth: u64 },
    OutOfMemory(u64),
    OldDriver(Option<(u32, u32)>),
}

impl Fault {
    /// `fail:CALL:N`. The `nth` valid call of this name, counting from 1, fails as such a call
    /// can. The name `*` counts every call that can fail.
    pub fn fail(call: &str, nth: u64) -> Self {
        Self(What::Fail { call: call.into(), nth, error: None })
    }

    /// `fail:CALL:N:ERROR`. As [`fail`](Self::fail), with the error of this name.
    pub fn fail_with(call: &str, nth: u64, error: &str) -> Self {
        Self(What::Fail { call: call.into(), nth, error: Some(error.into()) })
    }

    /// `lose:DEVICE:CALL:N`. A root device is lost for good as the `nth` call of this name begins.
    /// The name `*` counts every call.
    pub fn lose_device(device: usize, call: &str, nth: u64) -> Self {
        Self(What::Lose { device, call: call.into(), nth })
    }

    /// `oom:SIZE`. Each device has only so many bytes free.
    pub fn out_of_memory(after_bytes: u64) -> Self {
        Self(What::OutOfMemory(after_bytes))
    }

    /// `old-driver`. The driver has no default context and cannot register host memory; on an
    /// NVIDIA machine it is version 12.0, and lacks only read-only registration.
    /// `old-driver:VERSION` picks the version.
    pub fn old_driver() -> Self {
        Self(What::OldDriver(None))
    }

    /// The name of the call that it waits for, if any.
    #[doc(hidden)]
    pub fn call(&self) -> Option<&str> {
        if let What::Fail { call, .. } | What::Lose { call, .. } = &self.0 { Some(call) } else { None }
    }

    /// Whether its names are those of `rules`.
    #[doc(hidden)]
    pub fn check(&self, rules: &Rules) -> Result<(), String> {
        self.arm(rules).map(drop)
    }

    /// Looks its names up, if it waits for a call.
    fn arm(&self, rules: &Rules) -> Result<Option<Armed>, String> {
        let (name, nth, error) = match &self.0 {
            What::OutOfMemory(_) | What::OldDriver(_) => return Ok(None),
            What::Lose { call, nth, .. } => (call, *nth, None),
            What::Fail { call, nth, error } => (call, *nth, error.as_ref()),
        };
        let names = || rules.calls.iter().filter(|call| !call.part).map(|call| call.name.as_str());
        let call = rules.calls.iter().position(|call| call.name == *name && !call.part);
        // The runtime library's calls fail by way of the driver's.
        let is_of_library = rules.vocabulary.api == "cuda" && name.starts_with("cuda");
        let errors = &rules.vocabulary.errors;
        // A driver's own spelling, as in `CUDA_ERROR_OUT_OF_MEMORY`, is understood too.
        let plain = error.map(|error| error.to_lowercase());
        let code =
            plain.and_then(|plain| errors.get(plain.rsplit_once("_error_").map_or(&*plain, |(_, name)| name)).copied());
        if call.is_none() && name != ANY && !is_of_library {
            Err(format!("unknown call `{name}`{}", suggest(name, names())))
        } else if let (Some(error), None) = (error, code) {
            Err(format!("unknown error `{error}`{}", suggest(error, errors.keys().map(String::as_str))))
        } else if matches!(self.0, What::Fail { .. }) && call.is_some_and(|at| code.or(rules.calls[at].fails).is_none())
        {
            Err(format!("`{name}` has no usual way to fail; name one, as in {self}:ERROR"))
        } else if nth == 0 {
            Err("calls count from 1".into())
        } else {
            Ok(Some(Armed { fault: self.clone(), call, counted: is_of_library.then_some(0), left: nth, code }))
        }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            What::Fail { call, nth, error: None } => write!(f, "fail:{call}:{nth}"),
            What::Fail { call, nth, error: Some(error) } => write!(f, "fail:{call}:{nth}:{error}"),
            What::Lose { device, call, nth } => write!(f, "lose:{device}:{call}:{nth}"),
            What::OutOfMemory(bytes) => write!(f, "oom:{}", Size(*bytes).to_string().replace(' ', "")),
            What::OldDriver(None) => f.write_str("old-driver"),
            What::OldDriver(Some((major, minor))) => write!(f, "old-driver:{major}.{minor}"),
        }
    }
}

impl FromStr for Fault {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let count = |nth: &str| nth.parse().ok().filter(|&nth| nth > 0).ok_or(format!("`{nth}` is not a count from 1"));
        let index = |device: &str| device.parse().map_err(|_| format!("`{device}` is not a device's number"));
        Ok(match text.split(':').collect::<Vec<_>>()[..] {
            ["fail", call, nth] => Self::fail(call, count(nth)?),
            ["fail", call, nth, error] => Self::fail_with(call, count(nth)?, error),
            ["lose", device, call, nth] => Self::lose_device(index(device)?, call, count(nth)?),
            ["oom", size] => Self::out_of_memory(parse_size(size)?),
            ["old-driver"] => Self::old_driver(),
            ["old-driver", version] => Self(What::OldDriver(Some(driver_version(version)?))),
            _ => {
                let forms = "fail:CALL:N[:ERROR], lose:DEVICE:CALL:N, oom:SIZE or old-driver[:VERSION]";
                return Err(format!("`{text}` is not a fault; expected {forms}"));
            }
        })
    }
}

#[derive(Debug)]
struct Armed {
    fault: Fault,
    /// The index of the call that it counts, or `None` for all.
    call: Option<usize>,
    /// If it counts the calls of a library instead, the number of the last one.
    counted: Option<u64>,
    left: u64,
    /// The error, where it is not the call's usual one.
    code: Option<i64>,
}

impl Armed {
    /// Whether it counts the driver's call `index`, which is part of the call `origin`.
    fn counts(&mut self, index: usize, origin: Origin) -> bool {
        match &mut self.counted {
            Some(last) => {
                self.fault.call() == Some(origin.name) && std::mem::replace(last, origin.number) != origin.number
            }
            None => self.call.is_none_or(|at| at == index),
        }
    }
}

/// The faults that have not happened yet.
#[derive(Debug, Default)]
pub struct Faults {
    armed: Vec<Armed>,
    /// How many valid calls could have failed so far.
    pub chances: u64,
    /// The latest call that a fault made fail.
    pub struck: Option<Origin>,
    /// Whether each such call gets a notice.
    pub are_named: bool,
}

impl Faults {
    /// The faults whose call has not come.
    pub fn unfired(&self) -> impl Iterator<Item = &Fault> {
        self.armed.iter().map(|armed| &armed.fault)
    }

    #[inline]
    pub(crate) fn is_idle(&self) -> bool {
        self.armed.is_empty()
    }

    /// Counts a call against the faults that `counts` picks, and takes out those whose turn it is.
    fn due(&mut self, counts: impl Fn(&mut Armed) -> bool) -> Vec<Armed> {
        let tick = |armed: &mut Armed| {
            armed.left -= u64::from(counts(armed));
            armed.left == 0
        };
        self.armed.extract_if(.., tick).collect()
    }
}

impl Machine {
    /// Arranges for `fault`, whose names are those of `rules`.
    pub fn inject(&mut self, fault: &Fault, rules: &Rules) -> Result<(), String> {
        match fault.0 {
            What::OutOfMemory(bytes) => self.memory.limit_devices(bytes),
            What::OldDriver(version) => self.age_driver(version),
            What::Lose { device, .. } if device >= self.lost.len() => {
                return Err(format!("there is no device {device}"));
            }
            What::Lose { .. } | What::Fail { .. } => self.faults.armed.extend(fault.arm(rules)?),
        }
        Ok(())
    }

    fn age_driver(&mut self, version: Option<(u32, u32)>) {
        let layout = self.topology.layout_mut();
        let nvidia = layout.vendor == Vendor::Nvidia;
        layout.driver_version = version.unwrap_or(if nvidia { (12, 0) } else { layout.driver_version.min((1, 13)) });
        layout.default_context = false;
        for gpu in &mut layout.devices {
            gpu.host_registration &= nvidia;
            gpu.read_only_registration = false;
        }
    }

    /// Loses the devices whose time has come as call `index` begins.
    pub(crate) fn lose_due_devices(&mut self, index: usize) {
        let origin = self.journal.call;
        let counts = |armed: &mut Armed| matches!(armed.fault.0, What::Lose { .. }) && armed.counts(index, origin);
        for armed in self.faults.due(counts) {
            if let What::Lose { device, .. } = armed.fault.0 {
                self.lose_device(device);
            }
        }
    }

    /// The error that a fault gives a valid call, and the fault.
    pub(crate) fn due_failure(&mut self, index: usize, call: &Call) -> Option<(i64, Fault)> {
        let origin = self.journal.call;
        let counts = |armed: &mut Armed| {
            let can_fail = call.fails.is_some() || armed.code.is_some() && armed.fault.call() != Some(ANY);
            matches!(armed.fault.0, What::Fail { .. }) && can_fail && armed.counts(index, origin)
        };
        let armed = self.faults.due(counts).into_iter().next()?;
        let struck = *self.faults.struck.insert(self.journal.call);
        if self.faults.are_named {
            self.journal.notice(&armed.fault.to_string(), || format!("{struck}, fails"));
        }
        Some((armed.code.or(call.fails)?, armed.fault))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::Fault;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn a_fault_is_refused_or_reads_back(text in "(fail|lose|oom|old-driver|é|)(:(\\*|a|0|7|-1|1\\.5|2 GiB|99999999999999999999|)){0,4}") {
            if let Ok(fault) = text.parse::<Fault>() {
                prop_assert_eq!(fault.to_string().parse(), Ok(fault));
            }
        }
    }
}
