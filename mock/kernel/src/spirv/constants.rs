//! Constants, and the first bytes of variables.

use spirv::Op;

use super::types::{MAX_DEPTH, Shape};
use super::unit::{Global, Unit};
use super::words::take;
use super::{Id, Result};
use crate::ops::image::Sampler;

/// The most bytes that the initial values of one module come to, and the most steps that they take.
pub(super) const MAX_INITIAL: u64 = 1 << 28;

#[derive(Clone, Debug)]
pub(super) enum Constant {
    Bits(u64),
    /// All zeros, of any type.
    Null,
    Composite(Vec<Id>),
    /// An operation on constants, with its operands.
    Expression(Op, Vec<u32>),
    Function(Id),
}

/// A number, to which the address of a variable or a function may have to be added.
pub(super) type Relative = (Option<Id>, u64);

/// The first bytes of a variable, and where they hold addresses.
#[derive(Default)]
pub(super) struct Initial {
    pub bytes: Vec<u8>,
    pub addresses: Vec<(u64, Id)>,
}

impl Unit {
    /// Adds the constant that an instruction declares. Says whether it is such an instruction.
    pub(super) fn declare_constant(
        &mut self,
        op: Op,
        operands: &[u32],
        given: &mut dyn FnMut(u32, usize) -> Option<u64>,
    ) -> Result<bool> {
        let rest = operands.get(2..).unwrap_or_default();
        let mut constant = match op {
            Op::ConstantTrue | Op::SpecConstantTrue => Constant::Bits(1),
            Op::ConstantFalse | Op::SpecConstantFalse => Constant::Bits(0),
            Op::Constant | Op::SpecConstant => {
                Constant::Bits(rest.iter().take(2).rev().fold(0, |high, &low| high << 32 | u64::from(low)))
            }
            Op::ConstantNull | Op::Undef => Constant::Null,
            Op::ConstantSampler => {
                let [addressing, normalized, filter] = take(rest)?;
                Constant::Bits(Sampler::new(addressing, normalized != 0, filter != 0).0)
            }
            Op::ConstantComposite | Op::SpecConstantComposite => Constant::Composite(rest.into()),
            Op::ConstantFunctionPointerINTEL => Constant::Function(take::<1>(rest)?[0]),
            Op::SpecConstantOp => Constant::Expression(
                Op::from_u32(take::<1>(rest)?[0]).ok_or("a constant of an unknown operation")?,
                rest[1..].into(),
            ),
            _ => return Ok(false),
        };
        let [ty, id] = take(operands)?;
        self.ty(ty)?;
        if let Constant::Bits(bits) = &mut constant {
            let (scalar, number) = (self.element(ty)?, self.notes(id).specialization);
            if let Some((number, value)) =
                number.and_then(|number| Some((number, given(number, scalar.size() as usize)?)))
            {
                self.specialized.push((number, value));
                *bits = if scalar.bits() == 1 { (value != 0).into() } else { value };
            }
            *bits &= scalar.mask();
        }
        self.globals.insert(id, (ty, Global::Constant(constant)));
        Ok(true)
    }

    /// The value of an integer constant.
    pub(super) fn number(&self, id: Id) -> Result<u64> {
        match self.evaluate(id, &mut { MAX_DEPTH })? {
            (None, number) => Ok(number),
            _ => Err("an address where a number must be".into()),
        }
    }

    /// The value of a scalar constant, within so many steps.
    fn evaluate(&self, id: Id, steps: &mut u32) -> Result<Relative> {
        let unknown = || format!("a constant, %{id}, that cannot be worked out");
        *steps = steps.checked_sub(1).ok_or_else(unknown)?;
        let (ty, global) = self.globals.get(&id).ok_or_else(unknown)?;
        let (op, operands) = match global {
            Global::Constant(Constant::Bits(bits)) => return Ok((None, *bits)),
            Global::Constant(Constant::Null) => return Ok((None, 0)),
            Global::Constant(Constant::Function(function)) => return Ok((Some(*function), 0)),
            Global::Constant(Constant::Expression(op, operands)) => (*op, operands),
            Global::Constant(Constant::Composite(_)) => return Err(unknown()),
            Global::Variable(_) => return Ok((Some(id), 0)),
        };
        let [first] = take(operands)?;
        let ((base, mut value), mut others) = (self.evaluate(first, steps)?, Vec::new());
        for &other in &operands[1..] {
            let number = self.evaluate(other, steps).ok().filter(|it| it.0.is_none()).ok_or_else(unknown)?.1;
            others.push(self.element(self.globals[&other].0)?.int(true).value(number) as u64);
        }
        match (op, &others[..]) {
            (
                Op::Bitcast
                | Op::PtrCastToGeneric
                | Op::GenericCastToPtr
                | Op::ConvertPtrToU
                | Op::ConvertUToPtr
                | Op::UConvert,
                [],
            ) => {}
            (Op::SConvert, []) => value = self.element(self.globals[&first].0)?.int(true).value(value) as u64,
            (Op::IAdd, &[other]) => value = value.wrapping_add(other),
            (Op::ISub, &[other]) => value = value.wrapping_sub(other),
            (Op::IMul, &[other]) if base.is_none() => value = value.wrapping_mul(other),
            (Op::PtrAccessChain | Op::InBoundsPtrAccessChain, &[element, ref indices @ ..]) => {
                let mut inside = self.pointee(self.globals[&first].0)?.1;
                value = value.wrapping_add(element.wrapping_mul(self.ty(inside)?.size));
                for &index in indices {
                    let (offset, _, member) = self.member(inside, index)?;
                    (value, inside) = (value.wrapping_add(offset), member);
                }
            }
            _ => return Err(unknown()),
        }
        Ok((base, value & self.element(*ty)?.mask()))
    }

    /// The bytes of a constant of type `ty`. `budget` is what is left of [`MAX_INITIAL`].
    pub(super) fn initial(&self, ty: Id, id: Id, budget: &mut u64) -> Result<Initial> {
        let (mut initial, mut left) = (Initial::default(), vec![(0, ty, id)]);
        while let Some((offset, ty, id)) = left.pop() {
            let (it, mut cost) = (self.ty(ty)?, 8);
            match (&it.shape, self.globals.get(&id).map(|it| &it.1)) {
                (_, Some(Global::Constant(Constant::Null))) => {}
                (Shape::Repeated(..) | Shape::Struct(_), Some(Global::Constant(Constant::Composite(parts)))) => {
                    let count = if let Shape::Repeated(_, count) = it.shape { count } else { u64::MAX };
                    for (index, &part) in (0..count).zip(parts) {
                        left.push(self.member(ty, index).map(|(at, _, member)| (offset + at, member, part))?);
                    }
                    cost += 8 * parts.len() as u64;
                }
                (Shape::Scalar(_) | Shape::Pointer(..), _) => {
                    let ((base, value), end) = (self.evaluate(id, &mut { MAX_DEPTH })?, offset + it.size);
                    cost += end.saturating_sub(initial.bytes.len() as u64);
                    if cost <= *budget {
                        initial.bytes.resize(initial.bytes.len().max(end as usize), 0);
                        initial.bytes[offset as usize..end as usize]
                            .copy_from_slice(&value.to_le_bytes()[..it.size as usize]);
                        initial.addresses.extend(base.filter(|_| it.size == 8).map(|base| (offset, base)));
                    }
                }
                _ => return Err(format!("an initial value, %{id}, that does not fit its type")),
            }
            *budget = budget.checked_sub(cost).ok_or("initial values of more than 256 MiB")?;
        }
        Ok(initial)
    }
}
