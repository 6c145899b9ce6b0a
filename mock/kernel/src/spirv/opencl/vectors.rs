//! The functions that take a vector as a whole: geometry, shuffles, loads and stores.

use spirv::OpenclStd100Op as Std;

use crate::ir::Operand::{self, Constant};
use crate::ir::{Lanes, Op, Routine, Space, lanes};
use crate::ops::Format;
use crate::ops::approximate::rounded;
use crate::ops::compare::{GREATER, LESS};
use crate::ops::convert::Conversion;
use crate::ops::integer::Binary;
use crate::spirv::lower::{Expression, Lowering, Value};
use crate::spirv::types::{Scalar, WIDE};
use crate::spirv::unit::rounding;
use crate::spirv::words::take;
use crate::spirv::{Id, Result};

const HALF: Scalar = Scalar::Float(Format::F16);

fn length(vector: &[f64]) -> f64 {
    vector.iter().copied().fold(0.0, libm::hypot)
}

/// Gives one element of the result, from the elements of both operands.
type Geometric = fn(&[f64], &[f64], usize) -> f64;
/// The offset and the type of each element of a vector in memory.
type Elements = Vec<(u64, Scalar)>;

fn geometric(name: Std) -> Option<Geometric> {
    Some(match name {
        Std::length | Std::fast_length => |a, _, _| length(a),
        Std::distance | Std::fast_distance => {
            |a, b, _| length(&a.iter().zip(b).map(|(a, b)| a - b).collect::<Vec<_>>())
        }
        Std::normalize | Std::fast_normalize => |a, _, at| {
            let is_long = a.iter().any(|it| it.is_infinite());
            let a: Vec<f64> = a
                .iter()
                .map(|&it| {
                    if !is_long {
                        it
                    } else if it.is_infinite() {
                        it.signum()
                    } else {
                        0.0 * it
                    }
                })
                .collect();
            a.get(at).map_or(0.0, |own| if length(&a) == 0.0 { *own } else { own / length(&a) })
        },
        Std::cross => |a, b, at| {
            let [next, last] = [1, 2].map(|step| (at + step) % 3);
            if at < 3 && a.len().min(b.len()) >= 3 { a[next] * b[last] - a[last] * b[next] } else { 0.0 }
        },
        _ => return None,
    })
}

impl Lowering<'_> {
    /// Where `count` scalars are that lie after `index` runs of so many, and each one's offset from there.
    fn run(
        &mut self,
        [index, pointer]: [Id; 2],
        of: Scalar,
        count: u64,
        is_padded: bool,
    ) -> Result<(Space, Operand, Elements)> {
        let ((space, first, _), index) = (self.address(pointer)?, self.integer(index, WIDE, false)?);
        let start = self.offset(first, index, of.size() * if is_padded { count.next_power_of_two() } else { count });
        Ok((space, start, (0..count).map(|at| (at * of.size(), of)).collect()))
    }

    fn converted(&mut self, value: Value, conversion: Conversion) -> Value {
        value
            .into_iter()
            .map(|it| self.out.compute(conversion.routine(), Scalar::Float(conversion.to.format), &[it]))
            .collect()
    }

    pub(super) fn of_vectors(&mut self, name: Std, it: Expression<'_>) -> Result<Option<Value>> {
        let (operands, unit, text) = (it.operands, self.unit(), format!("{name:?}"));
        let (has_halves, is_padded) = (text.contains("_half"), text.contains("a_half"));
        if text.starts_with("vload") {
            let (of, count) = (unit.element(it.ty)?, unit.scalars(it.ty)?.len() as u64);
            let held = if has_halves { HALF } else { of };
            let (space, from, scalars) = self.run(take(operands)?, held, count, is_padded)?;
            let value = self.load_scalars(space, from, &scalars, held.size(), false)?;
            return Ok(Some(if has_halves {
                self.converted(value, Conversion::plain(Format::F16, of.format()?))
            } else {
                value
            }));
        } else if text.starts_with("vstore") {
            let [id, index, pointer] = take(operands)?;
            let (mut of, mut value) = (self.element_of(id)?, self.value(id)?);
            if has_halves {
                let mut conversion = Conversion::plain(of.format()?, Format::F16);
                conversion.to.rounding = rounding(operands.get(3).copied().unwrap_or(0))?;
                (of, value) = (HALF, self.converted(value, conversion));
            }
            let (space, to, scalars) = self.run([index, pointer], of, value.len() as u64, is_padded)?;
            self.store_scalars(space, to, &scalars, &value, of.size(), false);
            return Ok(Some(Value::new()));
        } else if let Some(function) = geometric(name) {
            let (format, split) = (unit.element(it.ty)?.format()?, self.value(take::<1>(operands)?[0])?.len());
            let (sources, results) = (self.joined(operands)?, self.registers(it.ty)?);
            let routine = Routine::warp(move |Lanes { active, sources, results, .. }| {
                for lane in lanes(*active) {
                    let all: Vec<f64> = sources.iter().map(|row| format.widen(row[lane])).collect();
                    results
                        .iter_mut()
                        .enumerate()
                        .for_each(|(at, row)| row[lane] = rounded(format, function(&all[..split], &all[split..], at)));
                }
            });
            self.out.emit(Op::Compute(routine), &results, &sources);
            return Ok(Some(results.into_iter().map(Operand::from).collect()));
        }
        Ok(Some(match name {
            Std::shuffle | Std::shuffle2 => {
                let (&mask, vectors) = operands.split_last().ok_or("a shuffle with no mask")?;
                let (of, by, all, mask) =
                    (unit.element(it.ty)?, self.element_of(mask)?, self.joined(vectors)?, self.value(mask)?);
                self.spend(all.len() * mask.len())?;
                let each = |index| {
                    let index =
                        self.out.unsigned(Binary::And, by, index, Constant(all.len().next_power_of_two() as u64 - 1));
                    self.pick(of, &all, by, index)
                };
                mask.into_iter().map(each).collect()
            }
            Std::select => {
                let (of, by) = (unit.element(it.ty)?, self.element_of(take::<3>(operands)?[2])?);
                // A vector is chosen by the highest bit of each element, and a scalar by any bit.
                let outcomes = if unit.ty(it.ty)?.scalars > 1 { LESS } else { LESS | GREATER };
                self.map(operands, |out, [a, b, which]| {
                    let is_second = out.compare(outcomes, by, true, which, Constant(0));
                    out.select(of, is_second, b, a)
                })?
            }
            _ => return Ok(None),
        }))
    }
}
