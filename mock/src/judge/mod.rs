//! Puts a call before its rules. This is all the validation that any API of the mock has.

mod call;
mod render;

use std::sync::Arc;

pub use call::{Branch, Call, NoBranch, Word};
use drygpu_spec::rules::{Args, FactArgs, Rules, Then};

use crate::Finding;
use crate::machine::{Description, Machine};

/// One API over the machine.
pub trait Face {
    /// The machine.
    fn machine(&self) -> &Machine;

    /// The machine.
    fn machine_mut(&mut self) -> &mut Machine;

    /// The API's rules.
    fn rules(&self) -> &Arc<Rules>;

    /// A fact of the API's vocabulary, by its index.
    fn fact(&self, fact: u16, args: FactArgs) -> u64;

    /// The name and history of a handle that was passed as a `kind` of the vocabulary.
    fn describe(&self, kind: &str, handle: u64) -> Description;
}

/// What the rules decided.
#[derive(Debug)]
#[must_use]
pub enum Verdict<B> {
    /// Carry the call out.
    Proceed,
    /// Carry out this variant of it.
    Branch(B),
    /// Succeed, and do nothing.
    Skip,
    /// Fail.
    Refuse(Box<Refusal>),
}

/// Why a call fails.
#[derive(Debug)]
pub struct Refusal {
    /// The reason.
    pub cause: Cause,
    /// For a person.
    pub message: String,
}

/// The reasons for which a call fails.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// A rule gives this error.
    Rule(i64),
    /// An injected fault gives this error.
    Fault(i64),
    /// No answer is promised. A finding has been reported, and the rule may name an error to give.
    Undefined(Option<i64>),
    /// The mock cannot do what the real system does.
    Unmodelled,
}

/// Starts a call, unless it is part of one, and decides it.
#[inline]
pub fn judge<B: Branch, const N: usize, const L: usize>(face: &mut impl Face, call: Call<'_, B, N, L>) -> Verdict<B> {
    match decide(face, call.index, call.name, Args { scalars: &call.scalars, lists: &call.lists }) {
        Verdict::Proceed => Verdict::Proceed,
        Verdict::Branch(index) => Verdict::Branch(B::ALL[index]),
        Verdict::Skip => Verdict::Skip,
        Verdict::Refuse(refusal) => Verdict::Refuse(refusal),
    }
}

fn decide(face: &mut impl Face, index: usize, name: &'static str, args: Args<'_>) -> Verdict<usize> {
    let call = &face.rules().calls[index];
    let (part, can_fail) = (call.part, call.fails.is_some());
    if !part {
        let machine = face.machine_mut();
        machine.journal.begin(name);
        if !machine.faults.is_idle() {
            machine.lose_due_devices(index);
        }
    }
    let matched = face.rules().calls[index].first_match(args, &|fact, args| face.fact(fact, args));
    if !part && face.machine().journal.is_tracing() {
        let line = render::call(face, &face.rules().calls[index], args);
        face.machine_mut().journal.line(&line);
    }
    let verdict = matched.map_or(Verdict::Proceed, |rule| apply(face, index, rule, args));
    if part || !matches!(verdict, Verdict::Proceed | Verdict::Branch(_)) {
        return verdict;
    }
    let faults = &mut face.machine_mut().faults;
    faults.chances += u64::from(can_fail);
    if faults.is_idle() { verdict } else { strike(face, index).unwrap_or(verdict) }
}

fn apply(face: &mut impl Face, index: usize, at: usize, args: Args<'_>) -> Verdict<usize> {
    face.machine_mut().journal.matched((index, at));
    let rule = &face.rules().calls[index].rules[at];
    let (verdict, cause) = match rule.then {
        Then::Proceed => (Verdict::Proceed, None),
        Then::Success => (Verdict::Skip, None),
        Then::Branch(branch) => (Verdict::Branch(branch), None),
        Then::Error(code) => (Verdict::Skip, Some(Cause::Rule(code))),
        Then::Undefined(code) => (Verdict::Skip, Some(Cause::Undefined(code))),
        Then::Unmodelled => (Verdict::Skip, Some(Cause::Unmodelled)),
    };
    if cause.is_none() && rule.finding.is_none() && !face.machine().journal.is_tracing() {
        return verdict;
    }
    let Description { name: says, notes } = render::message(face, rule, args);
    let call = face.machine().journal.call;
    let finding = rule.finding.map(|kind| {
        let finding =
            Finding::new(kind, format!("{call}, {says}")).with_notes(notes).with_notes([format!("rule: {}", rule.id)]);
        Finding { undefined: finding.undefined && !matches!(rule.then, Then::Error(_)), ..finding }
    });
    let (outcome, message) =
        (format!("-> {} ({})", rule.allowed[0], rule.id), format!("{} {says} ({})", call.name, rule.id));
    let journal = &mut face.machine_mut().journal;
    journal.effect(|| outcome);
    if let Some(finding) = finding {
        journal.report(finding);
    }
    cause.map_or(verdict, |cause| Verdict::Refuse(Box::new(Refusal { cause, message })))
}

#[cold]
fn strike(face: &mut impl Face, index: usize) -> Option<Verdict<usize>> {
    let rules = Arc::clone(face.rules());
    let machine = face.machine_mut();
    let (code, fault) = machine.due_failure(index, &rules.calls[index])?;
    machine.journal.effect(|| format!("-> {} (fault {fault})", rules.vocabulary.error_name(code).unwrap_or_default()));
    let message = format!("{} fails by the fault {fault}", machine.journal.call.name);
    Some(Verdict::Refuse(Box::new(Refusal { cause: Cause::Fault(code), message })))
}
