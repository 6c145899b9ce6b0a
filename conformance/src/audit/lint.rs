//! Finds what is wrong with a spec that loads.

use std::collections::BTreeSet;
use std::fmt;

use drygpu_spec::Diagnostic;
use drygpu_spec::rules::{Basis, Call, Condition, Rules, Then};
use drygpu_spec::text::Position;

use super::coverage::Coverage;
use super::logic::may_hold;
use super::replay::Confirmed;
use super::{Audit, premises, written};

/// The problems of a spec. It displays as a line for each, and a count.
#[derive(Default)]
pub(crate) struct Lint {
    errors: Vec<String>,
    warnings: Vec<String>,
}

impl Lint {
    pub(crate) fn of(audit: &Audit) -> Result<Self, Diagnostic> {
        let mut lint = Self::default();
        for (api, rules) in &audit.rules {
            lint.unreachable(rules);
            for check in rules.unused_checks(&audit.files)? {
                check.position().iter().for_each(|position| lint.error("unused-check", position, check.message()));
            }
            lint.uncontrolled(audit, api, rules);
        }
        for (case, machine) in audit.failing() {
            lint.error("failing-case", &case.position, format!("{} fails on {machine}", case.id));
        }
        for (case, _) in audit.cases.iter().zip(&audit.trials).filter(|(_, trials)| trials.is_empty()) {
            lint.warnings
                .push(format!("warning[never-runs]: {}: no built-in machine can run {}", case.position, case.id));
        }
        for (case, how) in &audit.replay.drifted {
            lint.error("drift", &audit.cases[*case].position, format!("{}: {how}", audit.cases[*case].id));
        }
        for row in Coverage::of(audit).rows {
            if row.rule.basis == Basis::Measured && row.hardware != Some(Confirmed::Driver) {
                let message =
                    format!("{} is `measured`, and no current recording shows a driver giving its answer", row.rule.id);
                lint.error("unrecorded", &row.rule.position, message);
            }
        }
        lint.warnings.extend(audit.replay.stale_lines().map(|line| format!("warning[stale]: {line}")));
        Ok(lint)
    }

    pub(crate) fn is_clean(&self) -> bool {
        self.errors.is_empty()
    }

    fn error(&mut self, kind: &str, position: &Position, message: impl fmt::Display) {
        self.errors.push(format!("error[{kind}]: {position}: {message}"));
    }

    /// A rule of a shared check is reachable if it is so in any call.
    fn unreachable(&mut self, rules: &Rules) {
        for (id, rule) in written(rules) {
            let reasons: Option<Vec<_>> =
                rule.places.iter().map(|&(call, at)| obstacle(&rules.calls[call], at)).collect();
            if let Some(reason) = reasons.as_ref().and_then(|reasons| reasons.first()) {
                self.error("unreachable", &rule.rule.position, format!("{id} can never match: {reason}"));
            }
        }
    }

    /// A case in which a rule refuses a call needs one in its file in which that call is not refused.
    fn uncontrolled(&mut self, audit: &Audit, api: &str, rules: &Rules) {
        let (mut refused, mut accepted) = (BTreeSet::new(), BTreeSet::new());
        for trial in audit.passing(api) {
            for &(call, rule) in &trial.run.decisions {
                match rule.map(|rule| rules.calls[call].rules[rule].then) {
                    Some(Then::Error(_) | Then::Undefined(_)) => refused.insert((trial.case, call)),
                    Some(Then::Unmodelled) => continue,
                    _ => accepted.insert((&audit.cases[trial.case].position.file, call)),
                };
            }
        }
        let mut told = BTreeSet::new();
        for (case, call) in refused.into_iter().map(|(case, call)| (&audit.cases[case], call)) {
            let Position { file, line, .. } = &case.position;
            if !accepted.contains(&(file, call)) && told.insert((file, line, call)) {
                let name = &rules.calls[call].name;
                let message =
                    format!("{} expects an error of {name}, and no case in its file has that call succeed", case.id);
                self.error("no-control", &case.position, message);
            }
        }
    }
}

/// Why the rule `at` cannot decide `call`, if that can be proved.
fn obstacle(call: &Call, at: usize) -> Option<String> {
    let whole: Vec<Condition> = (0..=at).map(|at| super::conjunction(premises(call, at))).collect();
    let after =
        |earlier: &[Condition]| may_hold(earlier.iter().map(|it| (it, false)).chain([(&whole[at], true)]).collect());
    if !after(&[]) {
        return Some("its condition is never true".into());
    } else if let Some(earlier) = (0..at).find(|&earlier| !after(&whole[earlier..=earlier])) {
        return Some(format!("in {}, {} always matches first", call.name, call.rules[earlier].id));
    }
    (!after(&whole[..at])).then(|| format!("in {}, one of the rules before it always matches", call.name))
}

impl fmt::Display for Lint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.warnings.iter().chain(&self.errors).try_for_each(|line| writeln!(f, "{line}"))?;
        writeln!(f, "errors: {}, warnings: {}", self.errors.len(), self.warnings.len())
    }
}
