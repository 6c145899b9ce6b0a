//! The core instructions that compute: arithmetic, comparisons and conversions.

use smallvec::smallvec;
use spirv::Op;

use super::Result;
use super::lower::{Expression, Lowering, Value};
use super::types::{Scalar, WORD};
use super::words::take;
use crate::ir::Operand::Constant;
use crate::ir::Routine;
use crate::ops::compare::{self, EQUAL, GREATER, LESS, UNORDERED};
use crate::ops::convert::{self, Conversion};
use crate::ops::float::{self, Mode, Operation};
use crate::ops::integer::Binary::{self, *};
use crate::ops::{Format, Rounding, approximate};

/// The operation on two integers, and whether they have signs.
fn integer(op: Op) -> Option<(Binary, bool)> {
    Some(match op {
        Op::IAdd => (Add, false),
        Op::ISub => (Subtract, false),
        Op::IMul => (Multiply, false),
        Op::UDiv | Op::SDiv => (Divide, op == Op::SDiv),
        Op::UMod | Op::SRem => (Remainder, op == Op::SRem),
        Op::BitwiseAnd | Op::LogicalAnd => (And, false),
        Op::BitwiseOr | Op::LogicalOr => (Or, false),
        Op::BitwiseXor | Op::LogicalNotEqual => (Xor, false),
        Op::ShiftLeftLogical => (ShiftLeft, false),
        Op::ShiftRightLogical | Op::ShiftRightArithmetic => (ShiftRight, op == Op::ShiftRightArithmetic),
        _ => return None,
    })
}

/// The outcomes for which a comparison holds, and whether integers have signs.
fn comparison(op: Op) -> Option<(u8, bool)> {
    let outcomes = match op {
        Op::IEqual | Op::LogicalEqual | Op::FOrdEqual | Op::FUnordEqual => EQUAL,
        Op::INotEqual | Op::FOrdNotEqual | Op::FUnordNotEqual | Op::LessOrGreater => LESS | GREATER,
        Op::ULessThan | Op::SLessThan | Op::FOrdLessThan | Op::FUnordLessThan => LESS,
        Op::UGreaterThan | Op::SGreaterThan | Op::FOrdGreaterThan | Op::FUnordGreaterThan => GREATER,
        Op::ULessThanEqual | Op::SLessThanEqual | Op::FOrdLessThanEqual | Op::FUnordLessThanEqual => LESS | EQUAL,
        Op::UGreaterThanEqual | Op::SGreaterThanEqual | Op::FOrdGreaterThanEqual | Op::FUnordGreaterThanEqual => {
            GREATER | EQUAL
        }
        Op::Ordered => LESS | EQUAL | GREATER,
        Op::Unordered => UNORDERED,
        _ => return None,
    };
    let name = format!("{op:?}");
    Some((outcomes | if name.starts_with("FUnord") { UNORDERED } else { 0 }, name.starts_with('S')))
}

impl Lowering<'_> {
    /// Applies a routine to every element of `N` operands.
    pub(super) fn apply<const N: usize>(&mut self, it: Expression<'_>, routine: Routine) -> Result<Value> {
        let of = self.unit().element(it.ty)?;
        self.map::<N>(it.operands, |out, sources| out.compute(routine.clone(), of, &sources))
    }

    /// The sum of the products of two vectors' elements.
    fn dot(&mut self, it: Expression<'_>) -> Result<Value> {
        let of = self.unit().element(it.ty)?;
        let [times, plus] = [Operation::Multiply, Operation::Add]
            .map(|it| of.format().map(|format| float::arithmetic(it, Mode::plain(format))));
        let (products, plus) = (self.apply::<2>(it, times?)?, plus?);
        Ok(products.into_iter().reduce(|a, b| self.out.compute(plus.clone(), of, &[a, b])).into_iter().collect())
    }

    pub(super) fn arithmetic(&mut self, it: Expression<'_>) -> Result<Option<Value>> {
        let Expression { op, operands, .. } = it;
        // The type of the first operand. Only some instructions have one.
        let of = take::<1>(operands).and_then(|[first]| self.element_of(first));
        if let Some((operation, signed)) = integer(op) {
            let (of, second) = (of?, self.element_of(take::<2>(operands)?[1])?);
            let is_shift = matches!(operation, ShiftLeft | ShiftRight);
            let each = |out: &mut super::builder::Builder, [a, b]: [_; 2]| {
                let b = if is_shift { out.resize(second, WORD, false, b) } else { b };
                out.integer(operation, of, signed, a, b)
            };
            return self.map(operands, each).map(Some);
        } else if let Some((outcomes, signed)) = comparison(op) {
            let routine = match of? {
                Scalar::Float(format) => compare::floats(outcomes, format, false, 0),
                other => compare::integers(outcomes, other.int(signed)),
            };
            return self.apply::<2>(it, routine).map(Some);
        }
        let mode = of.clone().and_then(Scalar::format).map(Mode::plain);
        let rounding = self.unit().notes(it.id).rounding.unwrap_or_default();
        let exact = |operation| mode.clone().map(|mode| float::arithmetic(operation, Mode { rounding, ..mode }));
        let test = |test: fn(Format, u64) -> bool| {
            mode.clone().map(|mode| Routine::scalar(move |bits: u64| test(mode.format, bits)))
        };
        Ok(Some(match op {
            Op::FAdd => self.apply::<2>(it, exact(Operation::Add)?)?,
            Op::FSub => self.apply::<2>(it, exact(Operation::Subtract)?)?,
            Op::FMul | Op::VectorTimesScalar => self.apply::<2>(it, exact(Operation::Multiply)?)?,
            Op::FDiv => self.apply::<2>(it, exact(Operation::Divide)?)?,
            Op::FRem => self.apply::<2>(it, approximate::function(mode?, libm::fmod))?,
            Op::FMod => {
                let modulo = |a: f64, b: f64| {
                    Some(libm::fmod(a, b)).map_or(a, |rest| if rest * b < 0.0 { rest + b } else { rest.copysign(b) })
                };
                self.apply::<2>(it, approximate::function(mode?, modulo))?
            }
            Op::Dot => self.dot(it)?,
            Op::FNegate | Op::Not | Op::LogicalNot => {
                let of = of?;
                let bits = Constant(if op == Op::FNegate { mode?.format.sign() } else { of.mask() });
                self.map(operands, |out, [a]| out.unsigned(Xor, of, a, bits))?
            }
            Op::SNegate => {
                of.and_then(|of| self.map(operands, |out, [a]| out.unsigned(Subtract, of, Constant(0), a)))?
            }
            Op::SMod => {
                let int = of?.int(true);
                let modulo = move |a: u64, b: u64| {
                    let (rest, b) = (Remainder.exactly(int, a, b), int.value(b));
                    (if rest * b < 0 { rest + b } else { rest }) as u64
                };
                self.apply::<2>(it, Routine::scalar(modulo))?
            }
            Op::IAddCarry | Op::ISubBorrow | Op::UMulExtended | Op::SMulExtended => {
                let (of, signed) = (of?, op == Op::SMulExtended);
                let operation = match op {
                    Op::IAddCarry => Add,
                    Op::ISubBorrow => Subtract,
                    _ => Multiply,
                };
                let high = Routine::scalar(move |a: u64, b: u64| {
                    let high = (operation.exactly(of.int(signed), a, b) >> of.bits()) as u64;
                    if operation == Subtract { high & 1 } else { high }
                });
                let low = self.map(operands, |out, [a, b]| out.unsigned(operation, of, a, b))?;
                low.into_iter()
                    .chain(self.map::<2>(operands, |out, both| out.compute(high.clone(), of, &both))?)
                    .collect()
            }
            Op::BitCount => {
                of.and_then(|of| self.apply::<1>(it, Routine::scalar(move |a: u64| (a & of.mask()).count_ones())))?
            }
            Op::BitReverse => of.and_then(|of| {
                self.apply::<1>(it, Routine::scalar(move |a: u64| a.reverse_bits() >> (64 - of.bits())))
            })?,
            Op::Any | Op::All => {
                let (flags, operation) = (self.joined(operands)?, if op == Op::Any { Or } else { And });
                smallvec![flags.into_iter().fold(Constant((op == Op::All).into()), |all, flag| self.out.unsigned(
                    operation,
                    Scalar::Bool,
                    flag,
                    all
                ))]
            }
            Op::IsNan => self.apply::<1>(it, test(Format::is_nan)?)?,
            Op::IsInf => self.apply::<1>(it, test(|format, bits| format.abs(bits) == format.infinity())?)?,
            Op::IsFinite => self.apply::<1>(it, test(|format, bits| format.abs(bits) < format.infinity())?)?,
            Op::IsNormal => self.apply::<1>(
                it,
                test(|format, bits| (1 << format.fraction..format.infinity()).contains(&format.abs(bits)))?,
            )?,
            Op::SignBitSet => self.apply::<1>(it, test(|format, bits| bits & format.sign() != 0)?)?,
            _ => return Ok(None),
        }))
    }

    pub(super) fn conversion(&mut self, it: Expression<'_>) -> Result<Option<Value>> {
        let (op, notes) = (it.op, self.unit().notes(it.id));
        let types =
            take::<1>(it.operands).and_then(|[first]| Ok((self.element_of(first)?, self.unit().element(it.ty)?)));
        let mode = |of: Scalar, usual| {
            of.format().map(|format| Mode { rounding: notes.rounding.unwrap_or(usual), ..Mode::plain(format) })
        };
        let between = |from, to| {
            Ok::<_, String>(
                Conversion { to: mode(Scalar::Float(to), Rounding::Nearest)?, ..Conversion::plain(from, to) }.routine(),
            )
        };
        let routine = match (op, types) {
            (Op::UConvert | Op::SConvert | Op::ConvertPtrToU | Op::ConvertUToPtr, Ok((from, to)))
                if !notes.saturates =>
            {
                return self.map(it.operands, |out, [a]| out.resize(from, to, op == Op::SConvert, a)).map(Some);
            }
            (Op::UConvert | Op::SConvert | Op::SatConvertSToU | Op::SatConvertUToS, Ok((from, to))) => {
                let [had, has] =
                    [Op::SatConvertSToU, Op::SatConvertUToS].map(|signed| op == signed || op == Op::SConvert);
                convert::integer_to_integer(from.int(had), to.int(has), true)
            }
            (Op::ConvertUToF | Op::ConvertSToF, Ok((from, to))) => {
                convert::integer_to_float(from.int(op == Op::ConvertSToF), mode(to, Rounding::Nearest)?)
            }
            (Op::ConvertFToU | Op::ConvertFToS, Ok((from, to))) => {
                let (from, to) = (mode(from, Rounding::Zero)?, to.int(op == Op::ConvertFToS));
                let saturated =
                    move |bits: u64| from.format.decode(bits).integer(from.rounding).map_or(0, |it| to.clamp(it));
                if notes.saturates { Routine::scalar(saturated) } else { convert::float_to_integer(from, to) }
            }
            (Op::FConvert, Ok((from, to))) => between(from.format()?, to.format()?)?,
            (Op::ConvertFToBF16INTEL, _) => between(Format::F32, Format::BF16)?,
            (Op::ConvertBF16ToFINTEL, _) => between(Format::BF16, Format::F32)?,
            _ => return Ok(None),
        };
        self.apply::<1>(it, routine).map(Some)
    }
}
