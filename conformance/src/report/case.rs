//! The result of one case, on all the machines that it ran on.

use std::collections::BTreeSet;
use std::fmt;
use std::time::{Duration, Instant};

use drygpu_spec::cases::Case;
use serde::{Deserialize, Serialize};

use super::Failure;

/// How a case ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Status {
    /// It went as expected on every machine that meets its needs.
    Passed,
    /// It went otherwise on at least one.
    Failed,
    /// No machine meets its needs.
    Skipped,
    /// It failed in a way that is on record.
    ExpectedFailure,
}

/// The result of one case.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CaseReport {
    /// The case's id.
    pub id: String,
    /// How it ended.
    pub status: Status,
    /// Changes when the case's parameters or steps do.
    #[serde(default)]
    pub hash: String,
    /// For a skip, the part of its needs that is not met.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub missing: Option<String>,
    /// The first thing that went wrong.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failure: Option<Failure>,
    /// For an expected failure, the reason on record.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub deviation: Option<String>,
    /// The ids of the rules that its calls match on the mock.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub rules: BTreeSet<String>,
    /// Who answered each call on the first machine, as the first letter of an [`Answerer`].
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub answers: String,
    /// Each answer other than success.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub refusals: Vec<Refusal>,
    /// The machines that it was tried on.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub machines: Vec<String>,
    #[serde(skip)]
    pub(crate) took: Took,
}

/// How long a case took. It is no part of the result, so reports neither store nor compare it.
#[derive(Clone, Copy, Debug, Default, Eq)]
pub(crate) struct Took(pub Duration);

impl PartialEq for Took {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

/// An answer other than success, expected or not.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Refusal {
    /// The step, counted from 1 with those of the setups.
    pub step: usize,
    /// The call.
    pub call: String,
    /// The answer.
    pub code: String,
    /// Who gave it.
    pub by: Answerer,
    /// On the mock, the id of the rule that decided.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rule: Option<String>,
}

/// Who gave an answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Answerer {
    /// The mock.
    Mock,
    /// The adapter: by its own checks, or for a success with no call to the driver.
    Adapter,
    /// The driver.
    Driver,
    /// An adapter that does not count its calls to the driver, or its driver.
    Unknown,
}

impl Answerer {
    pub(crate) fn letter(self) -> char {
        match self {
            Self::Mock => 'm',
            Self::Adapter => 'a',
            Self::Driver => 'd',
            Self::Unknown => 'u',
        }
    }
}

impl fmt::Display for Answerer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Mock => "the mock",
            Self::Adapter => "the adapter",
            Self::Driver => "the driver",
            Self::Unknown => "the adapter or the driver",
        })
    }
}

impl CaseReport {
    /// A case that has not run anywhere.
    pub(crate) fn new(case: &Case) -> Self {
        Self {
            id: case.id.clone(),
            status: Status::Skipped,
            hash: case.hash.clone(),
            missing: None,
            failure: None,
            deviation: None,
            rules: BTreeSet::new(),
            answers: String::new(),
            refusals: Vec::new(),
            machines: Vec::new(),
            took: Took::default(),
        }
    }

    /// What `run` gives, with the time that it takes.
    pub(crate) fn timed(run: impl FnOnce() -> Self) -> Self {
        let start = Instant::now();
        let report = run();
        Self { took: Took(start.elapsed()), ..report }
    }

    pub(crate) fn fail(&mut self, machine: &str, failure: Failure) {
        self.status = Status::Failed;
        self.failure.get_or_insert(Failure { machine: machine.into(), ..failure });
        self.machines.push(machine.into());
    }
}

/// A failure with its details; a pass or a skip in one line.
impl fmt::Display for CaseReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.failure, &self.missing) {
            (Some(failure), _) if let Some(reason) = &self.deviation => {
                writeln!(f, "failed as expected {}\n{failure}{:>10}: {reason}", self.id, "reason")
            }
            (Some(failure), _) => writeln!(f, "FAILED {}\n{failure}", self.id),
            (_, Some(missing)) => writeln!(f, "skipped {}: needs {missing}", self.id),
            _ => writeln!(f, "passed {} on {}", self.id, self.machines.join(", ")),
        }
    }
}
