//! Integer arithmetic.

use crate::ir::{Linear, Role, Routine};

/// An integer type of up to 64 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Int {
    /// Its width.
    pub bits: u32,
    /// Whether it has a sign.
    pub signed: bool,
}

impl Int {
    /// The number in the low bits.
    #[inline]
    pub fn value(self, bits: u64) -> i128 {
        let (top, unused) = (bits << (64 - self.bits), 64 - self.bits);
        if self.signed { (top as i64 >> unused).into() } else { (top >> unused).into() }
    }

    /// The nearest number that it has, extended to 64 bits.
    #[inline]
    pub fn clamp(self, value: i128) -> u64 {
        let end = 1i128 << (self.bits - u32::from(self.signed));
        value.clamp(if self.signed { -end } else { 0 }, end - 1) as u64
    }
}

/// An operation on two integers. A shift takes a count of 32 bits, and one past the width shifts all out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the plain ones say what they do")]
pub enum Binary {
    Add,
    Subtract,
    Multiply,
    /// The upper half of the whole product.
    MultiplyHigh,
    /// The whole product.
    MultiplyWide,
    /// Rounds towards zero. A divisor of zero gives all ones.
    Divide,
    /// Has the sign of the dividend. A divisor of zero gives all ones.
    Remainder,
    Min,
    Max,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
}

use Binary::*;

impl Binary {
    /// The result before it is cut to the type.
    pub fn exactly(self, int: Int, a: u64, b: u64) -> i128 {
        let (x, y, count) = (int.value(a), int.value(b), (b as u32).min(int.bits));
        match self {
            Add => x + y,
            Subtract => x - y,
            Multiply | MultiplyWide => x.wrapping_mul(y),
            MultiplyHigh => x.wrapping_mul(y) >> int.bits,
            Divide => x.checked_div(y).unwrap_or(-1),
            Remainder => x.checked_rem(y).unwrap_or(-1),
            Min => x.min(y),
            Max => x.max(y),
            And => x & y,
            Or => x | y,
            Xor => x ^ y,
            ShiftLeft => x << count,
            ShiftRight => x >> count,
        }
    }
}

/// Returns the vector routine of an operation whose result has only bits that do not depend on the sign.
macro_rules! modular {
    ($operation:expr, $type:ty) => {
        match $operation {
            Add => return Routine::vector(<$type>::wrapping_add).with_role(Role::Carries(0b11)).that_is(Linear::Sum),
            Subtract => return Routine::vector(<$type>::wrapping_sub).with_role(Role::Carries(0b01)),
            Multiply => return Routine::vector(<$type>::wrapping_mul).that_is(Linear::Product(false)),
            And => return Routine::vector(|a: $type, b: $type| a & b),
            Or => return Routine::vector(|a: $type, b: $type| a | b),
            Xor => return Routine::vector(|a: $type, b: $type| a ^ b),
            ShiftLeft => return Routine::vector(<$type>::unbounded_shl).that_is(Linear::ShiftLeft),
            _ => {}
        }
    };
}

/// Returns that of any other common operation.
macro_rules! ordered {
    ($operation:expr, $type:ty, $double:ty) => {
        match $operation {
            MultiplyHigh => {
                return Routine::vector(|a: $type, b: $type| ((a as $double * b as $double) >> <$type>::BITS) as $type);
            }
            Divide => return Routine::vector(|a: $type, b: $type| if b == 0 { !0 } else { a.wrapping_div(b) }),
            Remainder => return Routine::vector(|a: $type, b: $type| if b == 0 { !0 } else { a.wrapping_rem(b) }),
            Min => return Routine::vector(<$type>::min),
            Max => return Routine::vector(<$type>::max),
            ShiftRight => return Routine::vector(<$type>::unbounded_shr),
            _ => {}
        }
    };
}

/// The low bits of the quotient of two integers of 32 bits. A double has it exactly, and processors divide those in vectors.
#[inline(always)]
fn quotient(a: f64, b: f64) -> u32 {
    // With this added, the last bits of a double are those of an integer.
    const SHIFT: f64 = (3_u64 << 51) as f64;
    ((a / b).trunc() + SHIFT).to_bits() as u32
}

/// The routine for an operation on a type. Flags are integers of one bit.
pub fn binary(operation: Binary, int: Int) -> Routine {
    macro_rules! divide {
        ($type:ty) => {
            match operation {
                Divide => Routine::vector(
                    |a: $type, b: $type| if b == 0 { !0 } else { quotient(a.into(), b.into()) as $type },
                ),
                _ => Routine::vector(|a: $type, b: $type| {
                    if b == 0 { !0 } else { a.wrapping_sub(b.wrapping_mul(quotient(a.into(), b.into()) as $type)) }
                }),
            }
        };
    }
    match (operation, int.bits) {
        (Divide | Remainder, 32) if int.signed => return divide!(i32),
        (Divide | Remainder, 32) => return divide!(u32),
        (And, 1) => return Routine::vector(|a: bool, b: bool| a & b),
        (Or, 1) => return Routine::vector(|a: bool, b: bool| a | b),
        (Xor, 1) => return Routine::vector(|a: bool, b: bool| a ^ b),
        (_, 64) => modular!(operation, u64),
        _ => modular!(operation, u32),
    }
    match (operation, int.bits, int.signed) {
        (MultiplyWide, 32, false) => {
            return Routine::vector(|a: u32, b: u32| u64::from(a) * u64::from(b)).that_is(Linear::Product(false));
        }
        (MultiplyWide, 32, true) => {
            return Routine::vector(|a: i32, b: i32| i64::from(a) * i64::from(b)).that_is(Linear::Product(true));
        }
        (_, 32, false) => ordered!(operation, u32, u64),
        (_, 32, true) => ordered!(operation, i32, i64),
        (_, 64, false) => ordered!(operation, u64, u128),
        (_, 64, true) => ordered!(operation, i64, i128),
        _ => {}
    }
    Routine::scalar(move |a: u64, b: u64| operation.exactly(int, a, b) as u64)
}

/// A product of two sources, plus a third that is as wide as that product.
pub fn multiply_add(product: Binary, int: Int) -> Routine {
    let carries = Role::Carries(0b100);
    match (product, int.bits, int.signed) {
        (Multiply, 64, _) => Routine::vector(|a: u64, b: u64, c: u64| a.wrapping_mul(b).wrapping_add(c)),
        (Multiply, ..) => Routine::vector(|a: u32, b: u32, c: u32| a.wrapping_mul(b).wrapping_add(c)),
        (MultiplyWide, 32, false) => {
            Routine::vector(|a: u32, b: u32, c: u64| c.wrapping_add(u64::from(a) * u64::from(b)))
        }
        (MultiplyWide, 32, true) => {
            Routine::vector(|a: i32, b: i32, c: i64| c.wrapping_add(i64::from(a) * i64::from(b)))
        }
        _ => {
            let each = move |a: u64, b: u64, c: u64| c.wrapping_add(product.exactly(int, a, b) as u64);
            return Routine::scalar(each).with_role(carries);
        }
    }
    .with_role(carries)
    .that_is(Linear::ProductSum(int.signed))
}

/// The first source if the third is set, and else the second.
pub fn select(bits: u32) -> Routine {
    match bits {
        1 => Routine::vector(|a: bool, b: bool, is_first: bool| a & is_first | b & !is_first),
        64 => Routine::vector(|a: u64, b: u64, is_first: bool| std::hint::select_unpredictable(is_first, a, b)),
        _ => Routine::vector(|a: u32, b: u32, is_first: bool| std::hint::select_unpredictable(is_first, a, b)),
    }
    .with_role(Role::Select)
}
