//! What the machine has to say: the call in progress, findings and the trace.

use std::collections::{BTreeMap, BTreeSet};
use std::mem;

use drygpu_spec::FindingKind;

use super::Origin;
use crate::Finding;

/// A bug in a loop would otherwise fill memory with the same message.
pub const MAX_PER_KIND: u64 = 100;

/// The index of a call, and that of the rule which decided it, if one did.
pub(crate) type Decision = (usize, Option<usize>);

/// The record of one run.
#[derive(Debug, Default)]
pub struct Journal {
    /// The call in progress.
    pub call: Origin,
    /// The rule that decided it, as indices of a call and of one of its rules.
    pub rule: Option<(usize, usize)>,
    /// The call of a library's that makes the calls.
    pub(crate) caller: Option<Origin>,
    /// How many calls have begun. One that has waited for other threads is not the latest.
    begun: u64,
    findings: Vec<Finding>,
    counts: BTreeMap<FindingKind, u64>,
    /// The kind, kernel and line of each bug in a kernel, so that launching it again makes no new finding.
    kernel_bugs: BTreeSet<(FindingKind, String, String)>,
    allowed: Vec<FindingKind>,
    notices: Vec<String>,
    topics: BTreeSet<String>,
    trace: Option<String>,
    decisions: Option<BTreeSet<Decision>>,
    /// Whether all findings are kept, for a reader that has a limit of its own.
    pub(crate) is_unlimited: bool,
    /// Whether each call is news.
    pub(crate) announces_calls: bool,
    /// The calls and kernels that were not modelled, since that count was last taken.
    pub(crate) unmodelled: u64,
}

impl Journal {
    /// Starts the next call.
    #[inline]
    pub fn begin(&mut self, name: &'static str) {
        self.begun += u64::from(self.caller.is_none());
        self.call = self.caller.unwrap_or(Origin { number: self.begun, name });
        self.rule = None;
    }

    /// The same for a call of a library's. The trace has the driver's calls that it makes below it.
    pub fn begin_call_of_library(&mut self, name: &'static str) {
        self.caller = None;
        self.begin(name);
        self.line(name);
    }

    /// Whether a library makes the call in progress.
    pub fn is_in_library(&self) -> bool {
        self.caller.is_some()
    }

    /// Drops findings of this kind from now on.
    pub fn allow(&mut self, kind: FindingKind) {
        self.allowed.push(kind);
    }

    /// Records a finding.
    pub fn report(&mut self, mut finding: Finding) {
        if self.allowed.contains(&finding.kind) {
            return;
        }
        if let (Some(kernel), Some(line)) = (&finding.kernel, finding.notes.first().filter(|it| it.starts_with("at: ")))
            && !self.kernel_bugs.insert((finding.kind, kernel.clone(), line.clone()))
        {
            return;
        }
        self.effect(|| format!("finding: {}", finding.kind));
        let count = self.counts.entry(finding.kind).or_default();
        *count += u64::from(!self.is_unlimited);
        if *count == MAX_PER_KIND {
            finding.notes.push(format!("note: that makes {MAX_PER_KIND} of this kind, so later ones are not shown"));
        }
        if *count <= MAX_PER_KIND {
            self.findings.push(finding);
        }
    }

    /// Says something that is no bug, unless something on `topic` has been said.
    pub fn notice(&mut self, topic: &str, text: impl FnOnce() -> String) {
        if !self.topics.contains(topic) {
            self.topics.insert(topic.to_owned());
            self.notices.push(text());
        }
    }

    /// Counts and traces a call that is not modelled, and says the first time that it gives `answer`.
    pub fn refuse_unmodelled(&mut self, symbol: &'static str, answer: &str) {
        self.begin(symbol);
        self.unmodelled += 1;
        self.line(&format!("{symbol}(...)"));
        self.effect(|| "-> unmodelled".into());
        self.notice(symbol, || format!("{symbol} is not modelled, and answers {answer}"));
    }

    /// The notices since they were last taken.
    pub fn take_notices(&mut self) -> Vec<String> {
        mem::take(&mut self.notices)
    }

    /// Whether there may be findings, notices or trace to take.
    #[inline]
    pub fn has_news(&self) -> bool {
        !self.findings.is_empty()
            || !self.notices.is_empty()
            || self.trace.is_some()
            || self.announces_calls
            || self.unmodelled > 0
    }

    /// The findings that have not been taken, oldest first.
    pub(crate) fn findings_mut(&mut self) -> &mut [Finding] {
        &mut self.findings
    }

    /// The findings since they were last taken.
    pub fn take_findings(&mut self) -> Vec<Finding> {
        mem::take(&mut self.findings)
    }

    /// Starts the count towards the limit on findings of one kind afresh, and lets a kernel's bugs be found again.
    pub fn reset_limit(&mut self) {
        self.counts.clear();
        self.kernel_bugs.clear();
    }

    /// Turns the trace on.
    pub fn start_trace(&mut self) {
        self.trace.get_or_insert_default();
        self.keep_decisions();
    }

    /// Turns it off, and drops what has not been taken.
    pub fn stop_trace(&mut self) {
        (self.trace, self.decisions) = (None, None);
    }

    /// Keeps the [`decisions`](Self::decisions) from now on, which costs far less than a trace.
    pub fn keep_decisions(&mut self) {
        self.decisions.get_or_insert_default();
    }

    /// Whether a call that matches no rule leaves a record.
    #[inline]
    pub(crate) fn notes_every_call(&self) -> bool {
        self.decisions.is_some()
    }

    /// Whether the trace is on.
    #[inline]
    pub fn is_tracing(&self) -> bool {
        self.trace.is_some()
    }

    /// The trace so far: a line for each call, and an indented one for each thing that it caused.
    pub fn trace(&self) -> &str {
        self.trace.as_deref().unwrap_or_default()
    }

    /// Takes the trace so far, for a caller that streams it.
    pub fn take_trace(&mut self) -> String {
        self.trace.as_mut().map(mem::take).unwrap_or_default()
    }

    /// How calls have been decided since decisions have been kept.
    pub fn decisions(&self) -> BTreeSet<Decision> {
        self.decisions.clone().unwrap_or_default()
    }

    #[inline]
    pub(crate) fn decided(&mut self, decision: Decision) {
        if let Some(decisions) = &mut self.decisions {
            decisions.insert(decision);
        }
    }

    /// Adds a line for a call.
    pub fn line(&mut self, line: &str) {
        if let Some(trace) = &mut self.trace {
            trace.extend([self.caller.map_or("", |_| "  "), line, "\n"]);
        }
    }

    /// Adds a line for something that the call in progress causes.
    #[inline]
    pub fn effect(&mut self, line: impl FnOnce() -> String) {
        if let Some(trace) = &mut self.trace {
            trace.extend([self.caller.map_or("  ", |_| "    "), &line(), "\n"]);
        }
    }
}
