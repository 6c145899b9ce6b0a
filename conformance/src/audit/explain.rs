//! Prints calls and rules for a person.

use std::fmt::Write;

use drygpu_spec::Diagnostic;
use drygpu_spec::rules::{Call, Condition, Rule, Rules, Then};
use drygpu_spec::text::suggest;

use super::coverage::basis;
use super::written;

/// The call or rule with this name in each of `apis`, or with no name a list of all calls.
pub(crate) fn explain(apis: &[Rules], name: Option<&str>) -> Result<String, Diagnostic> {
    let Some(name) = name else {
        let calls = apis.iter().flat_map(|rules| rules.calls.iter().map(move |call| (&rules.vocabulary.api, call)));
        return Ok(calls.map(|(api, call)| format!("{api}: {}\n", signature(call))).collect());
    };
    // A driver's header adds a version to some names, and the rules do not always.
    let plain = name.rsplit_once("_v").filter(|(_, version)| version.parse::<u8>().is_ok()).map(|(plain, _)| plain);
    let mut found = Vec::new();
    for rules in apis {
        found.extend(rules.call(name).or_else(|| rules.call(plain?)).map(|call| explain_call(rules, call)));
        if let Some(rule) = written(rules).get(name) {
            let mut calls: Vec<_> = rule.places.iter().map(|&(call, _)| rules.calls[call].name.as_str()).collect();
            calls.dedup();
            let facts = glossary(rules, [&rule.rule.condition]);
            found.push(format!("{}    in:    {}\n{facts}", explain_rule(rules, rule.rule, &[]), calls.join(", ")));
        }
    }
    if found.is_empty() {
        let calls = apis.iter().flat_map(|rules| &rules.calls);
        let names = calls.flat_map(|call| call.rules.iter().map(|rule| rule.id.as_str()).chain([call.name.as_str()]));
        return Err(Diagnostic::new(format!("there is no call or rule `{name}`{}", suggest(name, names))));
    }
    Ok(found.join("\n"))
}

fn signature(call: &Call) -> String {
    let params = call.params.iter().map(|it| format!("{}: {}{}", it.name, it.ty, if it.list { " list" } else { "" }));
    format!("{}({})", call.name, params.collect::<Vec<_>>().join(", "))
}

fn explain_call(rules: &Rules, call: &Call) -> String {
    let mut text = signature(call) + "\nThe first rule that matches decides. If none does, the call is carried out.\n";
    for (number, rule) in (1..).zip(&call.rules) {
        let _ = write!(text, "\n{number:2}. {}", explain_rule(rules, rule, &rule.via));
    }
    let guards = call.rules.iter().flat_map(|rule| &rule.guards).map(|guard| &guard.condition);
    text + &glossary(rules, call.rules.iter().map(|rule| &rule.condition).chain(guards))
}

fn explain_rule(rules: &Rules, rule: &Rule, via: &[String]) -> String {
    let error = |code| rules.vocabulary.error_name(code).unwrap_or_default();
    let mut then = match rule.then {
        Then::Error(code) => format!("fails with {}", error(code)),
        Then::Success => "succeeds and does nothing".into(),
        Then::Proceed => "is carried out".into(),
        Then::Branch(_) => format!("is carried out as {}", rule.allowed[0]),
        Then::Undefined(None) => "is undefined".into(),
        Then::Undefined(Some(code)) => format!("is undefined, and the simulator gives {}", error(code)),
        Then::Unmodelled => "is not modelled".into(),
    };
    then.extend(rule.allowed[1..].iter().map(|other| format!(", or {other}")));
    then.extend(rule.finding.map(|kind| format!("; reports {kind}")));
    let via: String = via.iter().map(|line| format!("    use:   {line}\n")).collect();
    let Rule { id, position, when, source, .. } = rule;
    format!("{id} ({position})\n{via}    when:  {when}\n    then:  {then}\n    basis: {}; {source}\n", basis(rule))
}

/// What each fact that the conditions read means.
fn glossary<'a>(rules: &Rules, conditions: impl IntoIterator<Item = &'a Condition>) -> String {
    let mut read = std::collections::BTreeSet::new();
    let mut parts: Vec<Condition> = conditions.into_iter().cloned().collect();
    while let Some(mut part) = parts.pop() {
        if let Condition::Fact(index, _) = part {
            read.insert(usize::from(index));
        }
        parts.extend_from_slice(super::mutants::operands(&mut part));
    }
    let facts = read.into_iter().map(|index| &rules.vocabulary.facts[index]);
    let lines: String = facts.map(|fact| format!("  {}: {}\n", fact.name, fact.means)).collect();
    if lines.is_empty() { lines } else { format!("\nFacts:\n{lines}") }
}
