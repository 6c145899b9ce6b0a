//! For each rule, a case that triggers it, a control that does not, and what hardware says.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use drygpu_spec::rules::{Basis, Rule};

use super::replay::Confirmed;
use super::{Audit, written};

/// The witnesses of every rule. It displays as a table with totals.
pub(crate) struct Coverage<'a> {
    audit: &'a Audit,
    pub(super) rows: Vec<Row<'a>>,
}

pub(super) struct Row<'a> {
    pub(super) api: &'static str,
    pub(super) rule: &'a Rule,
    /// The id of a case in which it decides a call.
    pub(super) case: Option<&'a str>,
    /// The id of a case in which that call gets past it.
    pub(super) control: Option<&'a str>,
    pub(super) hardware: Option<Confirmed>,
}

impl<'a> Coverage<'a> {
    pub(crate) fn of(audit: &'a Audit) -> Self {
        let mut rows = Vec::new();
        for (&api, rules) in &audit.rules {
            let mut cases = BTreeMap::<_, BTreeSet<usize>>::new();
            for trial in audit.passing(api) {
                for &decision in &trial.run.decisions {
                    cases.entry(decision).or_default().insert(trial.case);
                }
            }
            let with = |decision| cases.get(&decision).into_iter().flatten().copied();
            for (id, rule) in written(rules) {
                let triggers =
                    rule.places.iter().flat_map(|&(call, at)| with((call, Some(at))).map(move |case| (case, call, at)));
                // The best control is carried out, and stands in the same case or next to it.
                let pairs = triggers.map(|(case, call, at)| {
                    let later = (at + 1..rules.calls[call].rules.len()).map(Some);
                    let nearest = |rule| with((call, rule)).min_by_key(|other| other.abs_diff(case));
                    (case, std::iter::once(None).chain(later).find_map(nearest))
                });
                let best =
                    pairs.min_by_key(|&(case, control)| control.map_or(usize::MAX, |other| other.abs_diff(case)));
                let name = |case: usize| audit.cases[case].id.as_str();
                let (case, control) = (best.map(|best| name(best.0)), best.and_then(|best| best.1).map(name));
                rows.push(Row { api, rule: rule.rule, case, control, hardware: audit.replay.confirmed(api, id) });
            }
        }
        Self { audit, rows }
    }

    /// Whether every rule has a case and a control, and every case passes, here and in the recordings.
    pub(crate) fn is_complete(&self) -> bool {
        self.rows.iter().all(|row| row.control.is_some())
            && self.audit.failing().next().is_none()
            && self.audit.replay.drifted.is_empty()
    }

    fn totals(&self, f: &mut fmt::Formatter<'_>, api: &str) -> fmt::Result {
        let count =
            |test: &dyn Fn(&Row<'_>) -> bool| self.rows.iter().filter(|row| row.api == api && test(row)).count();
        let [measured, documented, assumed] =
            [Basis::Measured, Basis::Documented, Basis::Assumed].map(|basis| count(&|row| row.rule.basis == basis));
        let [driver, adapter] =
            [Confirmed::Driver, Confirmed::Adapter].map(|by| count(&|row| row.hardware == Some(by)));
        let (rules, witnessed) = (count(&|_| true), count(&|row| row.case.is_some()));
        let indices = self.audit.cases.iter().enumerate().filter(|(_, case)| case.language.api == api);
        let (cases, absent) =
            (indices.clone().count(), indices.filter(|(at, _)| !self.audit.replay.offered.contains(at)).count());
        writeln!(f, "{api}: {rules} rules, {measured} measured, {documented} documented, {assumed} assumed")?;
        writeln!(f, "  {witnessed} triggered by its {cases} cases, of which {absent} are in no recording")?;
        writeln!(f, "  on hardware, {driver} answered by the driver and {adapter} by the adapter alone")
    }
}

impl Row<'_> {
    pub(super) fn on_hardware(&self) -> &'static str {
        match self.hardware {
            Some(Confirmed::Driver) => "driver",
            Some(Confirmed::Adapter) => "adapter",
            None => "-",
        }
    }
}

pub(super) fn basis(rule: &Rule) -> &'static str {
    match rule.basis {
        Basis::Measured => "measured",
        Basis::Documented => "documented",
        Basis::Assumed => "assumed",
    }
}

impl fmt::Display for Coverage<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = self.rows.iter().map(|row| row.rule.id.chars().count()).max().unwrap_or(0);
        writeln!(f, "{:width$}  basis       hardware  case; control", "rule")?;
        for row in &self.rows {
            let control = if row.control == row.case { "the same" } else { row.control.unwrap_or("NO CONTROL") };
            let cases = row.case.map_or("NO CASE".into(), |case| format!("{case}; {control}"));
            writeln!(f, "{:width$}  {:10}  {:8}  {cases}", row.rule.id, basis(row.rule), row.on_hardware())?;
        }
        writeln!(f)?;
        self.audit.rules.keys().try_for_each(|api| self.totals(f, api))?;
        let replay = &self.audit.replay;
        let (agreed, drifted, stale) = (replay.agreed, replay.drifted.len(), replay.stale.values().flatten().count());
        writeln!(f, "recorded cases: {agreed} replay, {drifted} differ, {stale} stale")?;
        replay.stale_lines().try_for_each(|line| writeln!(f, "warning: {line}"))?;
        for (case, how) in &replay.drifted {
            writeln!(f, "error: {}: {}: {how}", self.audit.cases[*case].position, self.audit.cases[*case].id)?;
        }
        for (case, machine) in self.audit.failing() {
            writeln!(f, "error: {}: the case {} fails on {machine}, so it is no witness", case.position, case.id)?;
        }
        for Row { rule, case, .. } in self.rows.iter().filter(|row| row.control.is_none()) {
            let lack = if case.is_some() { "has no control" } else { "has no case" };
            writeln!(f, "error: {}: the rule {} {lack}", rule.position, rule.id)?;
        }
        Ok(())
    }
}
