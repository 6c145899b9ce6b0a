//! Conversions between types.

use std::hint::select_unpredictable;

use super::float::{Limit, Mode};
use super::{Format, Int, Number, Rounding};
use crate::ir::{Linear, Routine, Width};

/// Cuts or extends an integer, or with `saturates` gives the nearest one.
pub fn integer_to_integer(from: Int, to: Int, saturates: bool) -> Routine {
    match (from.bits, from.signed, to.bits, to.signed) {
        _ if saturates => Routine::scalar(move |bits: u64| to.clamp(from.value(bits))),
        (64, _, 64, _) => Routine::copy(Width::Wide),
        (32, false, 64, _) => Routine::vector(|value: u32| u64::from(value)).that_is(Linear::Extension(false)),
        (32, true, 64, _) => Routine::vector(|value: i32| i64::from(value)).that_is(Linear::Extension(true)),
        (64, _, 32, false) => Routine::vector(|value: u64| value as u32),
        (16, false, 32, _) | (16 | 32, _, 16, false) => Routine::vector(|value: u16| value),
        (16, true, 32, true) => Routine::vector(|value: i16| value),
        (8, true, 32, true) => Routine::vector(|value: i8| value),
        (8, false, 32, _) => Routine::vector(|value: u8| value),
        _ => Routine::scalar(move |bits: u64| to.value(from.value(bits) as u64) as u64),
    }
}

/// Rounds an integer to a format.
pub fn integer_to_float(from: Int, to: Mode) -> Routine {
    match (from.bits, from.signed, (to == Mode::plain(to.format)).then_some(to.format)) {
        (32, true, Some(Format::F32)) => Routine::vector(|value: i32| value as f32),
        (32, false, Some(Format::F32)) => Routine::vector(|value: u32| value as f32),
        (32, true, Some(Format::F64)) => Routine::vector(|value: i32| f64::from(value)),
        (64, true, Some(Format::F64)) => Routine::vector(|value: i64| value as f64),
        _ => Routine::scalar(move |bits: u64| to.result(from.value(bits).into())),
    }
}

/// The nearest integer that the type has to a value, after that is rounded as `from` says.
pub fn float_to_integer(from: Mode, to: Int) -> Routine {
    if from == (Mode { rounding: Rounding::Zero, ..Mode::plain(Format::F32) }) && to == (Int { bits: 32, signed: true })
    {
        return Routine::vector(truncate);
    }
    let for_nan = if from.format == Format::F64 || to.bits == 64 { to.value(1 << (to.bits - 1)) as u64 } else { 0 };
    Routine::scalar(move |bits: u64| {
        from.format.decode(from.source(bits)).integer(from.rounding).map_or(for_nan, |it| to.clamp(it))
    })
}

/// As `value as i32`, in steps that the compiler makes vector code of.
#[allow(unsafe_code)]
#[inline(always)]
fn truncate(value: f32) -> i32 {
    const END: f32 = 2147483648.0;
    // SAFETY: it is given only a number that fits.
    let whole = unsafe { select_unpredictable(value.abs() < END, value, 0.0).to_int_unchecked() };
    select_unpredictable(value >= END, i32::MAX, select_unpredictable(value <= -END, i32::MIN, whole))
}

/// How one format becomes another, or the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Conversion {
    /// Only its format and its flushing count.
    pub from: Mode,
    /// How the result is made.
    pub to: Mode,
    /// Whether the value is rounded to a whole number.
    pub is_whole: bool,
    /// Whether an infinite result becomes the largest number.
    pub is_finite: bool,
}

impl Conversion {
    /// With no rounding but the usual.
    pub const fn plain(from: Format, to: Format) -> Self {
        Self { from: Mode::plain(from), to: Mode::plain(to), is_whole: false, is_finite: false }
    }

    /// Converts one value.
    #[inline]
    pub fn apply(self, bits: u64) -> u64 {
        let (from, to, bits) = (self.from.format, self.to.format, self.from.source(bits));
        if from.is_nan(bits) {
            return self.to.finish(self.nan(bits));
        }
        let is_usual = !self.is_whole && self.to.rounding == Rounding::Nearest && to != Format::F64;
        let quick = to.narrow(from.widen(bits)).filter(|_| is_usual).map(|bits| self.to.finish(bits));
        let exactly =
            |number: Number| self.to.result(if self.is_whole { number.whole(self.to.rounding) } else { number });
        let result = quick.unwrap_or_else(|| match (from.decode(bits), self.to.limit) {
            // E4M3 has no infinity, and its NaN would not be limited.
            (number, Limit::Positive) if number.is_negative() => 0,
            (number, _) if to == Format::E4M3 => to.encode(number, self.to.rounding),
            (number, _) => exactly(number),
        });
        result - u64::from(self.is_finite && to.abs(result) == to.infinity())
    }

    /// Double precision keeps what it can of a NaN's bits, and so does a bfloat16 that is only shifted.
    fn nan(self, bits: u64) -> u64 {
        let (from, to) = (self.from.format, self.to.format);
        let fraction = (bits << (64 - from.fraction)) >> (64 - to.fraction);
        let kept = if bits & from.sign() == 0 { 0 } else { to.sign() } | to.infinity() | fraction;
        match (from, to) {
            (Format::BF16, Format::F32) if !self.to.flushes => kept,
            (Format::F32, Format::F64) if self.from.flushes => 0x7fff_ffff_e000_0000,
            (Format::F64, _) | (_, Format::F64) => kept | to.quiet(),
            _ => to.nan(),
        }
    }

    /// The routine that converts one value.
    pub fn routine(self) -> Routine {
        const WIDEN: Conversion = Conversion::plain(Format::F32, Format::F64);
        const NARROW: Conversion = Conversion::plain(Format::F64, Format::F32);
        match self {
            _ if self == Self::plain(Format::F64, Format::F64) => Routine::copy(Width::Wide),
            WIDEN => {
                Routine::vector(
                    |it: f32| if it.is_nan() { WIDEN.nan(it.to_bits().into()) } else { f64::from(it).to_bits() },
                )
            }
            NARROW => {
                Routine::vector(
                    |it: f64| if it.is_nan() { NARROW.nan(it.to_bits()) as u32 } else { (it as f32).to_bits() },
                )
            }
            _ => Routine::scalar(move |bits: u64| self.apply(bits)),
        }
    }
}
