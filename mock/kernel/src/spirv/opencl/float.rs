//! The functions of floats. Those that are not exact are rounded from double precision, by a library whose results are
//! the same on every host.

use std::f64::consts::PI;

use libm::*;
use spirv::OpenclStd100Op as Std;

use crate::ir::Operand::Constant;
use crate::ir::Routine;
use crate::ops::approximate::rounded;
use crate::ops::float::{self, Mode, Operation};
use crate::ops::integer::Binary;
use crate::spirv::Result;
use crate::spirv::lower::{Expression, Lowering, Value};
use crate::spirv::types::Scalar;
use crate::spirv::words::take;

/// An integer among the operands or as the result is a number like any other.
type Function = fn([f64; 3]) -> f64;

/// The sine and the cosine of π times a number.
fn turned(x: f64) -> (f64, f64) {
    let (rest, halves) = remquo(fmod(x, 2.0), 0.5);
    let (sine, cosine) = sincos(PI * rest);
    let (sine, cosine) = [(sine, cosine), (cosine, -sine), (-sine, -cosine), (-cosine, sine)][(halves & 3) as usize];
    (if sine == 0.0 { copysign(0.0, x) } else { sine }, cosine + 0.0)
}

fn root(x: f64, n: f64) -> f64 {
    let is_odd = fmod(n, 2.0) != 0.0;
    if n == 0.0 || (x < 0.0 && !is_odd) {
        return f64::NAN;
    }
    // The reciprocal is not exact, which a step of Newton's method makes up for.
    let first = pow(fabs(x), 1.0 / n);
    let better = first - first * (pow(first, n) / fabs(x) - 1.0) / n;
    copysign(if better.is_normal() && x.is_normal() { better } else { first }, if is_odd { x } else { 1.0 })
}

fn positive_power(x: f64, y: f64) -> f64 {
    let has_none = x < 0.0
        || x.is_nan()
        || y.is_nan()
        || (y == 0.0 && (x == 0.0 || x.is_infinite()))
        || (x == 1.0 && y.is_infinite());
    if has_none { f64::NAN } else { pow(fabs(x), y) }
}

/// Each with its number of operands, but for a pointer.
fn function(name: &str) -> Option<(usize, Function)> {
    macro_rules! same {
        ($($one:ident)*; $($two:ident)*) => {
            match name {
                $(stringify!($one) => return Some((1, |[x, ..]| $one(x))),)*
                $(stringify!($two) => return Some((2, |[x, y, _]| $two(x, y))),)*
                _ => {}
            }
        };
    }
    same! {
        acos acosh asin asinh atan atanh cbrt ceil cos cosh erf erfc exp exp2 exp10 expm1 floor lgamma log log2 log10 log1p
        rint round sin sinh tan tanh tgamma trunc;
        atan2 fdim fmod hypot pow remainder
    }
    Some(match name {
        "acospi" => (1, |[x, ..]| acos(x) / PI),
        "asinpi" => (1, |[x, ..]| asin(x) / PI),
        "atanpi" => (1, |[x, ..]| atan(x) / PI),
        "sinpi" => (1, |[x, ..]| turned(x).0),
        "cospi" => (1, |[x, ..]| turned(x).1),
        "tanpi" => (1, |[x, ..]| turned(x).0 / turned(x).1),
        "rsqrt" => (1, |[x, ..]| 1.0 / sqrt(x)),
        "degrees" => (1, |[x, ..]| x.to_degrees()),
        "radians" => (1, |[x, ..]| x.to_radians()),
        "sign" => (1, |[x, ..]| {
            if x.is_nan() {
                0.0
            } else if x == 0.0 {
                x
            } else {
                x.signum()
            }
        }),
        "logb" => (1, |[x, ..]| if x == 0.0 || !x.is_finite() { log(fabs(x)) } else { ilogb(x).into() }),
        "ilogb" => (1, |[x, ..]| if x.is_nan() { i32::MAX } else { ilogb(x) }.into()),
        "sincos" => (1, |[x, ..]| sin(x)),
        "lgamma_r" => (1, |[x, ..]| lgamma(x)),
        "frexp" => (1, |[x, ..]| frexp(x).0),
        "modf" => (1, |[x, ..]| modf(x).0),
        "fract" => (1, |[x, ..]| if x.is_infinite() || x == 0.0 { copysign(0.0, x) } else { x - floor(x) }),
        "remquo" => (2, |[x, y, _]| remainder(x, y)),
        "atan2pi" => (2, |[y, x, _]| atan2(y, x) / PI),
        "ldexp" => (2, |[x, n, _]| ldexp(x, n as i32)),
        "pown" => (2, |[x, n, _]| pow(x, n)),
        "powr" => (2, |[x, y, _]| positive_power(x, y)),
        "rootn" => (2, |[x, n, _]| root(x, n)),
        "maxmag" => (2, |[x, y, _]| {
            if fabs(x) > fabs(y) {
                x
            } else if fabs(y) > fabs(x) {
                y
            } else {
                fmax(x, y)
            }
        }),
        "minmag" => (2, |[x, y, _]| {
            if fabs(x) < fabs(y) {
                x
            } else if fabs(y) < fabs(x) {
                y
            } else {
                fmin(x, y)
            }
        }),
        "step" => (2, |[edge, x, _]| if x < edge { 0.0 } else { 1.0 }),
        "fclamp" => (3, |[x, low, high]| fmin(fmax(x, low), high)),
        "mix" => (3, |[x, y, a]| x + (y - x) * a),
        "smoothstep" => (3, |[low, high, x]| {
            Some(fmin(fmax((x - low) / (high - low), 0.0), 1.0)).map_or(x, |t| t * t * (3.0 - 2.0 * t))
        }),
        _ => return None,
    })
}

/// What a function stores through its last operand.
fn stored(name: Std) -> Option<Function> {
    Some(match name {
        Std::sincos => |[x, ..]| cos(x),
        Std::lgamma_r => |[x, ..]| lgamma_r(x).1.into(),
        Std::frexp => |[x, ..]| frexp(x).1.into(),
        Std::modf => |[x, ..]| modf(x).1,
        Std::fract => |[x, ..]| floor(x),
        Std::remquo => |[x, y, _]| (remquo(x, y).1 % 128).into(),
        _ => return None,
    })
}

/// The operation that gives a function exactly.
fn exact(name: &str) -> Option<Operation> {
    Some(match name {
        "fma" | "mad" => Operation::MultiplyAdd,
        "fmin" | "fmin_common" => Operation::Min,
        "fmax" | "fmax_common" => Operation::Max,
        "sqrt" => Operation::Root,
        "recip" => Operation::Reciprocal,
        "divide" => Operation::Divide,
        _ => return None,
    })
}

impl Lowering<'_> {
    fn apply_to(&mut self, count: usize, it: Expression<'_>, routine: Routine) -> Result<Value> {
        [Self::apply::<1>, Self::apply::<2>, Self::apply::<3>][count - 1](self, it, routine)
    }

    /// Applies a function to so many operands. `most` bounds the bits of a result that is a number.
    fn approximate(
        &mut self,
        count: usize,
        it: Expression<'_>,
        function: Function,
        most: Option<u64>,
    ) -> Result<Value> {
        let types = it.operands.iter().take(count).map(|&id| self.element_of(id)).collect::<Result<Vec<_>>>()?;
        let result = self.unit().element(it.ty)?;
        let number = move |at: usize, bits: u64| match types.get(at) {
            Some(Scalar::Float(format)) => format.widen(bits),
            other => other.map_or(0.0, |of| of.int(true).value(bits) as f64),
        };
        let each = move |a: u64, b: u64, c: u64| match (function([number(0, a), number(1, b), number(2, c)]), result) {
            (wide, Scalar::Float(format)) => most.filter(|_| wide > 0.0).unwrap_or(u64::MAX).min(rounded(format, wide)),
            (wide, _) => wide as i64 as u64,
        };
        self.apply_to(count, it, Routine::scalar(each))
    }

    pub(super) fn of_floats(&mut self, name: Std, it: Expression<'_>) -> Result<Option<Value>> {
        let whole = format!("{name:?}");
        let plain = whole.trim_start_matches("native_").trim_start_matches("half_");
        if let Some((count, function)) = function(plain) {
            if let Some(function) = stored(name) {
                let (space, to, ty) =
                    self.address(*it.operands.get(count).ok_or("a function with no place for its second result")?)?;
                let value = self.approximate(count, Expression { ty, ..it }, function, None)?;
                self.store_scalars(
                    space,
                    to,
                    &self.unit().scalars(ty)?,
                    &value,
                    self.unit().element(ty)?.size(),
                    false,
                );
            }
            let below_one =
                (name == Std::fract).then(|| self.unit().element(it.ty)?.format().map(|format| format.one() - 1));
            return self.approximate(count, it, function, below_one.transpose()?).map(Some);
        }
        let of = self.unit().element(it.ty)?;
        let format = of.format()?;
        if let Some(operation) = exact(plain) {
            return self.apply_to(operation.sources(), it, float::arithmetic(operation, Mode::plain(format))).map(Some);
        }
        let next = move |x: u64, toward: u64| match format.widen(toward).partial_cmp(&format.widen(x)) {
            None => format.nan(),
            Some(order) if order.is_eq() => toward,
            _ if format.abs(x) == 0 => toward & format.sign() | 1,
            Some(order) if order.is_gt() == (x & format.sign() == 0) => x + 1,
            _ => x - 1,
        };
        Ok(Some(match name {
            Std::fabs => {
                self.map(it.operands, |out, [x]| out.unsigned(Binary::And, of, x, Constant(format.sign() - 1)))?
            }
            Std::copysign => {
                self.apply::<2>(it, Routine::scalar(move |x: u64, y: u64| format.abs(x) | y & format.sign()))?
            }
            Std::nextafter => self.apply::<2>(it, Routine::scalar(next))?,
            Std::nan => {
                let bits = self.element_of(take::<1>(it.operands)?[0])?.mask() & (format.quiet() - 1);
                self.apply::<1>(it, Routine::scalar(move |code: u64| format.infinity() | format.quiet() | code & bits))?
            }
            _ => return Ok(None),
        }))
    }
}
