//! Known failures, as data: a case that has one still runs, and must fail in just that way.

mod file;
mod range;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use drygpu_mock::Topology;
use drygpu_spec::Diagnostic;
use drygpu_spec::cases::{Case, Condition, Evaluator};
use drygpu_spec::text::{Position, Source};

use crate::report::{CaseReport, Failure, RanOn, Report, Status};
use crate::run::simulation::Simulation;
use crate::suite::Suite;
pub(crate) use file::schema;
use range::Range;

/// Each file of `fixtures/deviations/`, by name.
const BUILTIN: &[(&str, &str)] = &include!(concat!(env!("OUT_DIR"), "/deviations.rs"));

const MOCK: &str = "mock";

/// The answer that lets a listed case pass, for a failure that depends on the computer.
const NO_FAILURE: &str = "no failure";

/// One way in which some cases fail.
#[derive(Clone)]
struct Deviation {
    adapter: String,
    ran_on: Option<RanOn>,
    driver: Range,
    needs: Option<Arc<Condition>>,
    reason: Arc<str>,
    /// An id, a prefix that ends in `/`, or a pattern with `*`.
    cases: String,
    /// Part of the step that fails.
    step: Arc<str>,
    /// How the answer may start.
    got: Arc<[String]>,
    position: Position,
}

/// A list of deviations.
#[derive(Clone)]
pub(crate) struct Deviations(Vec<Deviation>);

impl Deviations {
    /// The built-in ones and those in `paths`, each of which must name a case of `suite`. A suite from
    /// `--spec` need not have the cases that the built-in ones name.
    pub(crate) fn load(paths: &[PathBuf], suite: &Suite) -> Result<Self, Diagnostic> {
        let mut all = Vec::new();
        builtin().try_for_each(|source| file::read(&source, None, &mut all))?;
        for path in paths {
            // The limit on ids is for the user's own.
            let mut own = Vec::new();
            file::sources(path)?.iter().try_for_each(|source| file::read(source, Some(suite), &mut own))?;
            all.extend(own);
        }
        Ok(Self(all))
    }

    /// Those about the adapter and driver of `report`, on `machine`.
    pub(crate) fn about(&self, report: &Report, machine: &Topology) -> Self {
        let ours = |it: &&Deviation| it.is_for(report) && it.driver.holds(&report.driver);
        let mut ours: Vec<_> = self.0.iter().filter(ours).cloned().collect();
        if ours.iter().any(|deviation| deviation.needs.is_some()) {
            // `needs` sees what it sees in a case of the contract.
            let mock = Simulation::new(machine.clone(), Default::default()).ok().map(|mock| mock.machine);
            let seen = mock.map(|mock| if report.adapter == MOCK { mock } else { mock.without_findings() });
            let met = |needs: &Condition| {
                let test = |machine| Evaluator::new(&file::language().needs, &[], machine).test(&needs.expr);
                matches!(seen.as_ref().map(test), Some(Ok(None)))
            };
            ours.retain(|it| it.needs.as_deref().is_none_or(met));
        }
        Self(ours)
    }

    /// Applies the deviations to the mock's `report` of `suite` on several machines. A report keeps only a case's first failure, so
    /// each listed case runs again on each machine alone, and the worst of its results stands.
    pub(crate) fn apply_per_machine(
        &self,
        suite: &Suite,
        report: &mut Report,
        machines: &[Topology],
    ) -> drygpu_spec::Result<()> {
        let ours = Self(self.0.iter().filter(|it| it.is_for(report)).cloned().collect());
        let listed = Suite {
            cases: suite.cases.iter().filter(|case| ours.lists(case)).cloned().collect(),
            rules: suite.rules.clone(),
        };
        let mut worst = BTreeMap::<String, CaseReport>::new();
        for machine in machines.iter().filter(|_| !listed.cases.is_empty()) {
            let alone = listed.run_on_mock(std::slice::from_ref(machine))?;
            let known = ours.about(&alone, machine);
            let results = listed.cases.iter().zip(alone.cases).map(|(case, result)| known.apply(case, result));
            for result in results.filter(|result| result.failure.is_some()) {
                if worst.get(&result.id).is_none_or(|it| it.status != Status::Failed && result.status == Status::Failed)
                {
                    worst.insert(result.id.clone(), result);
                }
            }
        }
        report.revise(|result| match worst.remove(&result.id) {
            Some(CaseReport { status, failure, deviation, .. }) => CaseReport { status, failure, deviation, ..result },
            None => result,
        });
        Ok(())
    }

    /// Whether any of them is about `case`.
    pub(crate) fn lists(&self, case: &Case) -> bool {
        self.0.iter().any(|deviation| selects(&deviation.cases, &case.id))
    }

    /// Makes a failure that is on record an expected one, and fails any other result of a listed case.
    pub(crate) fn apply(&self, case: &Case, mut result: CaseReport) -> CaseReport {
        let listed: Vec<_> = self.0.iter().filter(|deviation| selects(&deviation.cases, &case.id)).collect();
        let (Some(first), Some(machine)) = (listed.first(), result.machines.first()) else { return result };
        match &mut result.failure {
            Some(failure) => match listed.iter().find(|deviation| deviation.explains(failure)) {
                Some(known) => {
                    (result.status, result.deviation) = (Status::ExpectedFailure, Some(known.reason.to_string()))
                }
                None => failure.expected += &format!("\nor {}", first.describe()),
            },
            None if listed.iter().any(|deviation| deviation.got.iter().any(|answer| answer == NO_FAILURE)) => {}
            None => {
                let got = format!("{NO_FAILURE}; if the cause is gone, remove the deviation or narrow its `driver`");
                let failure = Failure::new(case, crate::report::Phase::CleanUp, first.describe(), got);
                (result.status, result.missing) = (Status::Failed, None);
                result.failure = Some(Failure { machine: machine.clone(), ..failure });
            }
        }
        result
    }
}

impl Deviation {
    fn is_for(&self, report: &Report) -> bool {
        self.adapter == report.adapter && self.ran_on.is_none_or(|ran_on| ran_on == report.ran_on)
    }

    fn explains(&self, failure: &Failure) -> bool {
        // The place that follows a step is no part of it.
        let step = failure.step.rsplit_once(" (").map_or(&*failure.step, |(step, _)| step);
        step.contains(&*self.step) && self.got.iter().any(|answer| starts_with_words(&failure.got, answer))
    }

    fn describe(&self) -> String {
        let at = if self.step.is_empty() { String::new() } else { format!(" at `{}`", self.step) };
        let Position { file, line, .. } = &self.position;
        format!("the deviation on record: `{}`{at} ({file}:{line})", self.got.join("` or `"))
    }
}

fn builtin() -> impl Iterator<Item = Source> {
    BUILTIN.iter().map(|&(name, text)| Source::new(format!("fixtures/deviations/{name}"), text))
}

/// Whether `text` starts with `start` and no word is cut, however the words are spaced.
fn starts_with_words(text: &str, start: &str) -> bool {
    let [text, start] = [text, start].map(|it| it.split_whitespace().collect::<Vec<_>>().join(" "));
    text.strip_prefix(&start).is_some_and(|rest| !rest.starts_with(|c: char| c.is_alphanumeric() || c == '_'))
}

pub(crate) fn selects(pattern: &str, id: &str) -> bool {
    let mut parts = pattern.split('*');
    let (first, last) = (parts.next().unwrap_or_default(), parts.next_back());
    let rest =
        id.strip_prefix(first).and_then(|rest| parts.try_fold(rest, |rest, part| Some(rest.split_once(part)?.1)));
    rest.is_some_and(|rest| match last {
        None => rest.is_empty() || first.ends_with('/'),
        Some(last) => rest.ends_with(last) || (last.ends_with('/') && rest.contains(last)),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_builtin_deviation_names_a_case() {
        let (suite, mut all) = (Suite::builtin(), Vec::new());
        builtin().for_each(|source| file::read(&source, Some(&suite), &mut all).unwrap_or_else(|it| panic!("{it}")));
        assert!(!all.is_empty());
    }

    #[test]
    fn a_pattern_is_an_id_a_folder_or_has_stars() {
        let id = "usm/fill/overrun/kind=host,size=1";
        for pattern in [id, "usm/", "usm/fill/overrun/", "usm/*kind=host,*", "*size=1", "usm/*/overrun/", "*"] {
            assert!(selects(pattern, id), "{pattern}");
        }
        for pattern in ["", "usm", "usm/fill/over", "usm/*kind=host", "*size=1*size=1", "fill/"] {
            assert!(!selects(pattern, id), "{pattern}");
        }
    }

    #[test]
    fn an_answer_is_matched_by_whole_words() {
        assert!(starts_with_words("invalid_queue from the driver", "invalid_queue"));
        assert!(starts_with_words("left  1\nright 2", "left 1 right 2"));
        assert!(!starts_with_words("invalid_queue_properties from the driver", "invalid_queue"));
    }
}
