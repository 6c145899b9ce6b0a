//! The functions of integers and of bits.

use spirv::OpenclStd100Op as Std;

use crate::ir::Routine;
use crate::ops::Int;
use crate::ops::integer::{self, Binary};
use crate::spirv::Result;
use crate::spirv::lower::{Expression, Lowering, Value};
use crate::spirv::words::take;

/// A function of the numbers that its operands stand for. Its result is cut to its type.
type Function = fn(Int, [i128; 3]) -> i128;

/// Each with its number of operands.
fn function(name: &str) -> Option<(usize, Function)> {
    Some(match name {
        "abs" => (1, |_, [a, ..]| a.abs()),
        "clz" => (1, |int, [a, ..]| ((a as u64).leading_zeros() - (64 - int.bits)).into()),
        "ctz" => (1, |int, [a, ..]| a.trailing_zeros().min(int.bits).into()),
        "popcount" => (1, |_, [a, ..]| a.count_ones().into()),
        "abs_diff" => (2, |_, [a, b, _]| (a - b).abs()),
        "add_sat" => (2, |int, [a, b, _]| int.clamp(a + b).into()),
        "sub_sat" => (2, |int, [a, b, _]| int.clamp(a - b).into()),
        "hadd" => (2, |_, [a, b, _]| (a + b) >> 1),
        "rhadd" => (2, |_, [a, b, _]| (a + b + 1) >> 1),
        "mul24" => (2, |_, [a, b, _]| a.wrapping_mul(b)),
        "upsample" => (2, |int, [high, low, _]| high << int.bits | low & ((1 << int.bits) - 1)),
        "rotate" => (2, |int, [a, by, _]| Some(by as u32 % int.bits).map_or(a, |by| a << by | a >> (int.bits - by))),
        "clamp" => (3, |_, [a, low, high]| a.max(low).min(high)),
        "mad24" => (3, |_, [a, b, c]| a.wrapping_mul(b).wrapping_add(c)),
        "mad_hi" => (3, |int, [a, b, c]| (a.wrapping_mul(b) >> int.bits) + c),
        "mad_sat" => (3, |int, [a, b, c]| int.clamp(a.saturating_mul(b).saturating_add(c)).into()),
        "bitselect" => (3, |_, [a, b, which]| a & !which | b & which),
        _ => return None,
    })
}

impl Lowering<'_> {
    pub(super) fn of_integers(&mut self, name: Std, it: Expression<'_>) -> Result<Option<Value>> {
        let whole = format!("{name:?}");
        let (name, signed) = (whole.trim_start_matches("s_").trim_start_matches("u_"), whole.starts_with("s_"));
        let int = self.element_of(take::<1>(it.operands)?[0])?.int(signed);
        let common = [("min", Binary::Min), ("max", Binary::Max), ("mul_hi", Binary::MultiplyHigh)];
        if let Some(&(_, operation)) = common.iter().find(|known| known.0 == name) {
            return self.apply::<2>(it, integer::binary(operation, int)).map(Some);
        }
        let Some((count, function)) = function(name) else { return Ok(None) };
        let routine =
            Routine::scalar(move |a: u64, b: u64, c: u64| function(int, [a, b, c].map(|bits| int.value(bits))) as u64);
        [Self::apply::<1>, Self::apply::<2>, Self::apply::<3>][count - 1](self, it, routine).map(Some)
    }
}
