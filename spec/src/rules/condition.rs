//! Compiled conditions and their evaluation.

use serde::{Deserialize, Serialize};

use crate::expr::Binary;

pub(super) const MAX_FACT_ARGS: usize = 3;

/// A fact's arguments, padded with zeros.
pub type FactArgs = [u64; MAX_FACT_ARGS];

/// A call's arguments, by slot.
#[derive(Clone, Copy, Debug)]
pub struct Args<'a> {
    /// Everything but lists. A signed number is in two's complement.
    pub scalars: &'a [u64],
    /// The lists.
    pub lists: &'a [&'a [u64]],
}

/// A type-checked expression. Every value is an integer, and truth is 1.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Condition {
    /// A constant.
    Const(i128),
    /// A scalar argument, by slot.
    Scalar(usize),
    /// The item that the enclosing [`Any`](Self::Any) is looking at.
    Item,
    /// The operand, read as a signed 64-bit number.
    Signed(Box<Condition>),
    /// A fact, by its index in the vocabulary.
    Fact(u16, Vec<Condition>),
    /// An operator. `and` and `or` stop early.
    Binary(Binary, Box<[Condition; 2]>),
    /// Whether the operand is zero.
    Not(Box<Condition>),
    /// Whether the operand is a power of two.
    PowerOfTwo(Box<Condition>),
    /// Whether the operand is one of the constants.
    OneOf(Box<Condition>, Vec<i128>),
    /// Condition, then, otherwise.
    If(Box<[Condition; 3]>),
    /// The length of a list argument.
    Len(usize),
    /// How many different items a list argument has.
    Distinct(usize),
    /// Whether the operand is true for some item of a list argument.
    Any(usize, Box<Condition>),
}

struct Scope<'a, F> {
    args: Args<'a>,
    facts: &'a F,
    item: u64,
}

impl Condition {
    /// The value for these arguments. `facts` answers a fact by its index.
    #[inline]
    pub fn value(&self, args: Args<'_>, facts: &impl Fn(u16, FactArgs) -> u64) -> i128 {
        Scope { args, facts, item: 0 }.compound(self)
    }

    /// An operator over two operands, worked out now if both are constant.
    pub(super) fn binary(op: Binary, a: Self, b: Self) -> Self {
        match (a, b) {
            (Self::Const(a), Self::Const(b)) => Self::Const(op.apply(a, b)),
            (a, b) => Self::Binary(op, Box::new([a, b])),
        }
    }

    /// The number of nodes.
    pub(super) fn size(&self) -> usize {
        let sum = |parts: &[Self]| parts.iter().map(Self::size).sum::<usize>();
        1 + match self {
            Self::Const(_) | Self::Scalar(_) | Self::Item | Self::Len(_) | Self::Distinct(_) => 0,
            Self::Signed(a) | Self::Not(a) | Self::PowerOfTwo(a) | Self::OneOf(a, _) | Self::Any(_, a) => a.size(),
            Self::Fact(_, parts) => sum(parts),
            Self::Binary(_, parts) => sum(&parts[..]),
            Self::If(parts) => sum(&parts[..]),
        }
    }
}

impl<F: Fn(u16, FactArgs) -> u64> Scope<'_, F> {
    // Most operands are leaves, which are not worth a call.
    #[inline(always)]
    fn value(&self, condition: &Condition) -> i128 {
        match condition {
            Condition::Const(value) => *value,
            Condition::Scalar(slot) => self.args.scalars[*slot].into(),
            _ => self.compound(condition),
        }
    }

    fn compound(&self, condition: &Condition) -> i128 {
        match condition {
            Condition::Const(_) | Condition::Scalar(_) => self.value(condition),
            Condition::Item => self.item.into(),
            Condition::Signed(a) => (self.value(a) as i64).into(),
            Condition::Fact(index, operands) => {
                let mut args = FactArgs::default();
                for (arg, operand) in args.iter_mut().zip(operands) {
                    *arg = narrow(self.value(operand));
                }
                (self.facts)(*index, args).into()
            }
            Condition::Binary(op, operands) => match (op, self.value(&operands[0])) {
                (Binary::And, 0) => 0,
                (Binary::Or, 1) => 1,
                (_, a) => op.apply(a, self.value(&operands[1])),
            },
            Condition::Not(a) => (self.value(a) == 0).into(),
            Condition::PowerOfTwo(a) => u128::try_from(self.value(a)).is_ok_and(u128::is_power_of_two).into(),
            Condition::OneOf(a, constants) => constants.contains(&self.value(a)).into(),
            Condition::If(parts) => self.value(&parts[if self.value(&parts[0]) != 0 { 1 } else { 2 }]),
            Condition::Len(slot) => self.args.lists[*slot].len() as i128,
            Condition::Distinct(slot) => distinct(self.args.lists[*slot]) as i128,
            Condition::Any(slot, body) => {
                self.args.lists[*slot].iter().any(|&item| Scope { item, ..*self }.value(body) != 0).into()
            }
        }
    }
}

/// A value as a fact takes it: the nearest that fits in 64 bits, signed or not.
#[inline(always)]
pub fn narrow(value: i128) -> u64 {
    value.clamp(i64::MIN.into(), u64::MAX.into()) as u64
}

/// How many different items there are.
#[inline(never)]
pub fn distinct(items: &[u64]) -> usize {
    items.iter().collect::<std::collections::BTreeSet<_>>().len()
}
