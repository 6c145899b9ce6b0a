//! An instruction's operands as they are written, with their names looked up.

use super::Type;
use crate::ir::{Operand, Register, Space};

/// One operand of an instruction. [`Builder`](super::Builder) turns it into sources and results.
#[derive(Clone, Debug)]
pub(crate) enum Argument {
    /// A register and its declared type. A `b128` goes on in the next register.
    Register(Register, Type),
    /// `!p`
    Not(Register),
    /// An integer, or an expression of them.
    Integer(u64),
    /// A decimal number, or `0d` and the bits.
    Double(f64),
    /// `0f` and these bits.
    Single(u32),
    /// `_`
    Sink,
    /// `{a, b}`, or a register that is declared as a vector.
    Vector(Vec<Argument>),
    /// `a|p`
    Pair(Box<[Argument; 2]>),
    /// `a + 4`
    Sum(Box<Argument>, i64),
    /// `[base + offset]`
    Address(Box<Argument>, i64),
    /// `[texture, {x, y}]`
    Sampled(Vec<Argument>),
    /// `(a, b)` in a call.
    List(Vec<Argument>),
    /// An operand with a selector of the video instructions, such as `a.b0` or `-a.h1`, and whether it is negated.
    Selected(Box<Argument>, Box<str>, bool),
    /// A special register, such as `%tid.x`.
    Special(Box<str>),
    /// The address of a variable or a function in its space, plus an offset.
    Symbol(Operand, Space, i64),
    /// A `.param` of a function or of a call by its number, plus an offset.
    Parameter(u32, i64),
    /// A label, a list of labels or a prototype, by its number.
    Label(u32),
    /// Something that is valid and that no instruction here can use.
    Unsupported(Box<str>),
}
