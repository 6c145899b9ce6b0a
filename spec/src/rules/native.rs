//! Writes the built-in rules as Rust, so that a call pays for its conditions and not for their
//! interpretation. The result means what [`Call::first_match`] does.

use std::fmt::{self, Write};

use super::{Call, Condition, Rules};
use crate::expr::Binary;

/// Writes `fn first_match(facts, call, args)`.
pub(super) fn write(out: &mut String, rules: &Rules) -> fmt::Result {
    writeln!(out, "#[allow(unused, clippy::all)] mod native {{")?;
    writeln!(
        out,
        "use drygpu_spec::expr::Binary::*; use drygpu_spec::rules::{{Args, distinct, narrow}}; use super::{{Facts, Word}};"
    )?;
    let mut arms = String::new();
    for (index, call) in rules.calls.iter().enumerate() {
        writeln!(out, "#[inline(never)] fn call_{index}(facts: &impl Facts, args: Args<'_>) -> Option<usize> {{")?;
        body(out, rules, call)?;
        writeln!(out, "None }}")?;
        writeln!(arms, "{index} => call_{index}(facts, args),")?;
    }
    writeln!(
        out,
        "#[inline] pub(crate) fn first_match(facts: &impl Facts, call: usize, args: Args<'_>) -> Option<usize> {{"
    )?;
    writeln!(out, "match call {{ {arms} _ => unreachable!(\"no such call\") }} }} }}")
}

fn body(out: &mut String, rules: &Rules, call: &Call) -> fmt::Result {
    // Where each guard that is open ends.
    let mut open: Vec<usize> = Vec::new();
    for (at, rule) in call.rules.iter().enumerate() {
        for guard in &rule.guards {
            writeln!(out, "if {} != 0 {{", value(rules, &guard.condition))?;
            open.push(at + guard.rules);
        }
        writeln!(out, "if {} != 0 {{ return Some({at}); }}", value(rules, &rule.condition))?;
        while open.pop_if(|end| *end == at + 1).is_some() {
            writeln!(out, "}}")?;
        }
    }
    Ok(())
}

/// An expression of type `i128`.
fn value(rules: &Rules, condition: &Condition) -> String {
    let of = |operand| value(rules, operand);
    let truth = |test: String| format!("i128::from({test})");
    match condition {
        Condition::Const(constant) => format!("({constant}i128)"),
        Condition::Scalar(slot) => format!("i128::from(args.scalars[{slot}])"),
        Condition::Item => "i128::from(item)".into(),
        Condition::Signed(a) => format!("i128::from({} as i64)", of(a)),
        Condition::Fact(index, operands) => {
            let fact = &rules.vocabulary.facts[usize::from(*index)];
            let args = fact
                .of
                .iter()
                .zip(operands)
                .map(|(ty, operand)| super::bindings::convert(ty, &format!("narrow({})", of(operand))));
            format!(
                "i128::from(facts.r#{}({}).word())",
                fact.name.replace('.', "_"),
                args.collect::<Vec<_>>().join(", ")
            )
        }
        Condition::Binary(Binary::And, parts) => truth(format!("{} != 0 && {} != 0", of(&parts[0]), of(&parts[1]))),
        Condition::Binary(Binary::Or, parts) => truth(format!("{} != 0 || {} != 0", of(&parts[0]), of(&parts[1]))),
        Condition::Binary(op, parts) => format!("{op:?}.apply({}, {})", of(&parts[0]), of(&parts[1])),
        Condition::Not(a) => truth(format!("{} == 0", of(a))),
        Condition::PowerOfTwo(a) => truth(format!("u128::try_from({}).is_ok_and(u128::is_power_of_two)", of(a))),
        Condition::OneOf(_, constants) if constants.is_empty() => "0i128".into(),
        Condition::OneOf(a, constants) => truth(format!(
            "matches!({}, {})",
            of(a),
            constants.iter().map(i128::to_string).collect::<Vec<_>>().join(" | ")
        )),
        Condition::If(parts) => {
            format!("(if {} != 0 {{ {} }} else {{ {} }})", of(&parts[0]), of(&parts[1]), of(&parts[2]))
        }
        Condition::Len(slot) => format!("(args.lists[{slot}].len() as i128)"),
        Condition::Distinct(slot) => format!("(distinct(args.lists[{slot}]) as i128)"),
        Condition::Any(slot, test) => truth(format!("args.lists[{slot}].iter().any(|&item| {} != 0)", of(test))),
    }
}
