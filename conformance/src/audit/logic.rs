//! Decides whether conditions can hold together, knowing only logic and the order of numbers.
//!
//! Facts are taken to be free and independent. So "cannot" is proof, and "can" is not.

use drygpu_spec::expr::Binary;
use drygpu_spec::rules::Condition;

/// After this many steps the conditions are taken to be able to hold.
const MAX_STEPS: u32 = 200_000;

/// A condition, and whether it is to be true.
pub(super) type Claim<'a> = (&'a Condition, bool);

/// `left - right`, where no right side is zero, lies inside `low..=high`, or outside it.
#[derive(Clone, Copy)]
struct Limit<'a> {
    left: &'a Condition,
    right: Option<&'a Condition>,
    low: i128,
    high: i128,
    inside: bool,
}

/// Whether the claims may all be right. The last is tried first.
pub(super) fn may_hold(claims: Vec<Claim<'_>>) -> bool {
    search(claims, Vec::new(), &mut 0)
}

fn search<'a>(mut claims: Vec<Claim<'a>>, mut limits: Vec<Limit<'a>>, steps: &mut u32) -> bool {
    while let Some((condition, truth)) = claims.pop() {
        *steps += 1;
        if *steps > MAX_STEPS {
            return true;
        }
        let between = |left, low, high| Limit { left, right: None, low, high, inside: truth };
        let mut narrow = |limit| {
            limits.push(limit);
            fits(&limits, limit)
        };
        let possible = match condition {
            Condition::Const(value) => (*value != 0) == truth,
            Condition::Not(inner) => {
                claims.push((inner, !truth));
                true
            }
            Condition::Binary(op @ (Binary::And | Binary::Or), parts) if (*op == Binary::And) == truth => {
                claims.extend(parts.iter().map(|part| (part, truth)));
                true
            }
            Condition::Binary(Binary::And | Binary::Or, parts) => {
                let with = |part| claims.iter().copied().chain([(part, truth)]).collect();
                return parts.iter().any(|part| search(with(part), limits.clone(), steps));
            }
            Condition::OneOf(left, values) if truth => {
                return values.iter().map(|&value| between(left, value, value)).any(|limit| {
                    let limits = [&limits[..], &[limit]].concat();
                    fits(&limits, limit) && search(claims.clone(), limits, steps)
                });
            }
            Condition::OneOf(left, values) => values.iter().all(|&value| narrow(between(left, value, value))),
            _ => narrow(comparison(condition, truth).unwrap_or(Limit { inside: !truth, ..between(condition, 0, 0) })),
        };
        if !possible {
            return false;
        }
    }
    true
}

fn comparison(condition: &Condition, truth: bool) -> Option<Limit<'_>> {
    let Condition::Binary(op, parts) = condition else { return None };
    let [mut left, mut right] = parts.each_ref();
    // One order for each pair of sides, so that `a < b` and `b > a` limit the same thing.
    let turned = match (left, right) {
        (_, Condition::Const(_)) => false,
        (Condition::Const(_), _) => true,
        _ => format!("{left:?}") > format!("{right:?}"),
    };
    if turned {
        (left, right) = (right, left);
    }
    let (right, value) = if let Condition::Const(value) = right { (None, *value) } else { (Some(right), 0) };
    let (low, high, inside) = match (op, turned) {
        (Binary::Eq | Binary::In, _) => (value, value, truth),
        (Binary::Ne, _) => (value, value, !truth),
        (Binary::Le, false) | (Binary::Ge, true) => (i128::MIN, value, truth),
        (Binary::Gt, false) | (Binary::Lt, true) => (i128::MIN, value, !truth),
        (Binary::Ge, false) | (Binary::Le, true) => (value, i128::MAX, truth),
        (Binary::Lt, false) | (Binary::Gt, true) => (value, i128::MAX, !truth),
        _ => return None,
    };
    Some(Limit { left, right, low, high, inside })
}

/// Whether the thing that `latest` limits has a value left.
fn fits(limits: &[Limit<'_>], latest: Limit<'_>) -> bool {
    use Condition::{Distinct, Fact, Len, Scalar};
    let (mut low, mut high) = match (latest.left, latest.right) {
        (left, Some(right)) if left == right => (0, 0),
        (Scalar(_) | Fact(..) | Len(_) | Distinct(_), None) => (0, u64::MAX.into()),
        _ => (i128::MIN, i128::MAX),
    };
    let mut gaps = Vec::new();
    for limit in limits.iter().filter(|limit| (limit.left, limit.right) == (latest.left, latest.right)) {
        if limit.inside {
            (low, high) = (low.max(limit.low), high.min(limit.high));
        } else {
            gaps.push(limit.low..=limit.high);
        }
    }
    while let Some(gap) = gaps.iter().find(|gap| gap.contains(&low)) {
        let Some(next) = gap.end().checked_add(1) else { return false };
        low = next;
    }
    low <= high
}

#[cfg(test)]
mod tests {
    use drygpu_spec::rules::Args;

    use super::*;

    /// Comparisons of two arguments with each other and with small constants are decided exactly.
    #[test]
    fn it_agrees_with_trying_every_value() {
        use Binary::{Eq, Ge, Gt, Le, Lt, Ne};
        let sides = [Condition::Scalar(0), Condition::Scalar(1), Condition::Const(0), Condition::Const(2)];
        let mut atoms = vec![Condition::OneOf(Box::new(Condition::Scalar(0)), vec![0, 1])];
        for op in [Eq, Ne, Lt, Le, Gt, Ge] {
            for (a, b) in [(0, 0), (0, 1), (1, 0), (0, 2), (0, 3), (3, 0)] {
                atoms.push(Condition::Binary(op, Box::new([sides[a].clone(), sides[b].clone()])));
            }
        }
        let reads_second = |condition: &Condition| format!("{condition:?}").contains("Scalar(1)");
        for (a, b) in atoms.iter().flat_map(|a| atoms.iter().map(move |b| (a, b))) {
            for (op, truth) in [(Binary::And, true), (Binary::And, false), (Binary::Or, true), (Binary::Or, false)] {
                let both = Condition::Binary(op, Box::new([a.clone(), Condition::Not(Box::new(b.clone()))]));
                let value = |n: u64| both.value(Args { scalars: &[n / 5, n % 5], lists: &[] }, &|_, _| 0);
                let (can, said) = ((0..25).any(|n| (value(n) != 0) == truth), may_hold(vec![(&both, truth)]));
                assert!(said || !can, "unsound: {both:?} can be {truth}");
                assert!(said == can || reads_second(a) != reads_second(b), "{both:?} cannot be {truth}");
            }
        }
    }
}
