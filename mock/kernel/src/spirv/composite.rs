//! Values that are made of the scalars or the bits of others.

use std::ops::Range;

use smallvec::smallvec;
use spirv::Op;

use super::lower::{Expression, Lowering, Value};
use super::types::{Scalar, WIDE};
use super::words::take;
use super::{Id, Result};
use crate::ir::Operand::{self, Constant};
use crate::ops::compare::EQUAL;
use crate::ops::integer::Binary;

impl Lowering<'_> {
    /// The scalars of a part of a value.
    fn part(&self, id: Id, indices: &[u32]) -> Result<Range<usize>> {
        let (unit, whole, mut first) = (self.unit(), self.type_of(id)?, 0_u64);
        let inner = indices.iter().try_fold(whole, |ty, &index| {
            unit.member(ty, index.into()).map(|it| (first = first.saturating_add(it.1), it.2).1)
        })?;
        let end = first.saturating_add(unit.ty(inner)?.scalars);
        if end <= unit.ty(whole)?.scalars {
            Ok(first as usize..end as usize)
        } else {
            Err("an index that its type does not have".into())
        }
    }

    /// The one of some scalars that an index names.
    pub(super) fn pick(&mut self, of: Scalar, all: &[Operand], by: Scalar, index: Operand) -> Operand {
        (0..).zip(all).fold(Constant(0), |others, (at, &scalar)| {
            let is_it = self.out.compare(EQUAL, by, false, index, Constant(at));
            self.out.select(of, is_it, scalar, others)
        })
    }

    fn bitcast(&mut self, id: Id, to: Scalar) -> Result<Value> {
        let (from, value, out) = (self.element_of(id)?, self.value(id)?, &mut self.out);
        let shifts = |narrow: Scalar, wide: Scalar| {
            (0..wide.bits()).step_by(narrow.bits() as usize).map(|shift| Constant(shift.into()))
        };
        if from.bits() >= to.bits() {
            let pieces = value.into_iter().flat_map(|whole| shifts(to, from).map(move |shift| (whole, shift)));
            let piece = |(whole, shift)| {
                let moved =
                    if shift == Constant(0) { whole } else { out.unsigned(Binary::ShiftRight, from, whole, shift) };
                out.resize(from, to, false, moved)
            };
            return Ok(pieces.map(piece).collect());
        }
        let whole = |pieces: &[Operand]| {
            pieces.iter().zip(shifts(from, to)).fold(Constant(0), |lower, (&piece, shift)| {
                let piece = out.resize(from, to, false, piece);
                let moved = out.unsigned(Binary::ShiftLeft, to, piece, shift);
                out.unsigned(Binary::Or, to, moved, lower)
            })
        };
        Ok(value.chunks((to.bits() / from.bits()) as usize).map(whole).collect())
    }

    pub(super) fn composite(&mut self, Expression { op, ty, operands, .. }: Expression<'_>) -> Result<Option<Value>> {
        let (unit, first) = (self.unit(), take::<1>(operands).map(|[first]| first));
        Ok(Some(match op {
            Op::Undef => unit.scalars(ty)?.iter().map(|_| Constant(0)).collect(),
            Op::CopyObject | Op::CopyLogical | Op::ExpectKHR | Op::ArithmeticFenceEXT => self.value(first?)?,
            Op::Bitcast => self.bitcast(first?, unit.element(ty)?)?,
            Op::CompositeConstruct => self.joined(operands)?,
            Op::CompositeExtract => self.value(first.clone()?)?[self.part(first?, &operands[1..])?].into(),
            Op::CompositeInsert => {
                let [object, whole] = take(operands)?;
                let (part, value) = (self.part(whole, &operands[2..])?, self.value(whole)?);
                [&value[..part.start], &self.value(object)?, &value[part.end..]].concat().into()
            }
            Op::VectorShuffle => {
                let all = self.joined(&take::<2>(operands)?)?;
                operands[2..].iter().map(|&index| all.get(index as usize).copied().unwrap_or(Constant(0))).collect()
            }
            Op::VectorExtractDynamic => {
                let [vector, index] = take(operands)?;
                let (all, index) = (self.value(vector)?, self.integer(index, WIDE, false)?);
                smallvec![self.pick(unit.element(ty)?, &all, WIDE, index)]
            }
            Op::VectorInsertDynamic => {
                let [vector, object, index] = take(operands)?;
                let (all, object, index, of) =
                    (self.value(vector)?, self.scalar(object)?, self.integer(index, WIDE, false)?, unit.element(ty)?);
                let each = |(at, old)| {
                    let is_it = self.out.compare(EQUAL, WIDE, false, index, Constant(at));
                    self.out.select(of, is_it, object, old)
                };
                (0..).zip(all).map(each).collect()
            }
            Op::Select => {
                let mut scalars = unit.scalars(ty)?.into_iter();
                self.map(operands, |out, [flag, a, b]| out.select(scalars.next().map_or(WIDE, |it| it.1), flag, a, b))?
            }
            _ => return Ok(None),
        }))
    }
}
