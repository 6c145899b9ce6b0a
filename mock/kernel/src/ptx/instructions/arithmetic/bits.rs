//! Instructions that count, move or choose bits.

use crate::ir::{Op, Operand, Routine, Width, lanes};
use crate::ops::Int;
use crate::ops::integer::{self, Binary};
use crate::ptx::{Argument, Builder, Lowered, Refusal, Type, exactly};

#[inline(always)]
fn low_bits(count: u32) -> u64 {
    !u64::MAX.unbounded_shl(count)
}

#[inline(always)]
fn insert(new: u64, old: u64, start: u32, length: u32) -> u64 {
    let mask = low_bits(length).unbounded_shl(start);
    old & !mask | new.unbounded_shl(start) & mask
}

fn integer_type(b: &mut Builder<'_>) -> Lowered<Type> {
    Some(b.ty()?).filter(|ty| ty.bits() <= 64).ok_or(Refusal::Form)
}

pub(super) fn of_one(b: &mut Builder<'_>, arguments: &[Argument]) -> Lowered {
    let ty = integer_type(b)?;
    let (int, unused) = (ty.int(), 64 - ty.bits());
    let routine = match (b.mnemonic(), ty.width()) {
        ("not", Width::Flag) => Routine::vector(|flag: bool| !flag),
        ("not", Width::Word) => Routine::vector(|bits: u32| !bits),
        ("not", Width::Wide) => Routine::vector(|bits: u64| !bits),
        ("popc", Width::Word) => Routine::vector(u32::count_ones),
        ("popc", _) => Routine::vector(u64::count_ones),
        ("clz", Width::Word) => Routine::vector(u32::leading_zeros),
        ("clz", _) => Routine::vector(u64::leading_zeros),
        ("cnot", _) => Routine::scalar(move |bits: u64| int.value(bits) == 0),
        ("brev", _) => Routine::scalar(move |bits: u64| bits.reverse_bits() >> unused),
        _ => {
            let from_top = b.flag("shiftamt");
            Routine::scalar(move |bits: u64| {
                let highest = int.value(bits).max(!int.value(bits)).checked_ilog2();
                highest.map_or(u32::MAX, |at| if from_top { int.bits - 1 - at } else { at })
            })
        }
    };
    b.apply(routine, arguments, &[ty])
}

pub(super) fn field(b: &mut Builder<'_>, arguments: &[Argument]) -> Lowered {
    let ty = integer_type(b)?;
    let int = ty.int();
    // Hardware looks at only a byte of a position or a length, unless the value has 64 bits.
    let limit = move |count: u32| if int.bits == 64 { count.min(255) } else { count & 0xff };
    if b.mnemonic() == "bfi" {
        let routine = match int.bits {
            64 => Routine::scalar(move |new, old, start, length| insert(new, old, limit(start), limit(length))),
            _ => Routine::vector(|new: u32, old: u32, start: u8, length: u8| {
                insert(new.into(), old.into(), start.into(), length.into()) as u32
            }),
        };
        return b.apply(routine, arguments, &[ty, ty, Type::U32, Type::U32]);
    }
    let routine = Routine::scalar(move |bits: u64, start: u32, length: u32| match limit(length).min(64) {
        0 => 0,
        length => Int { bits: length, ..int }.value(int.value(bits).unbounded_shr(limit(start)) as u64) as u64,
    });
    b.apply(routine, arguments, &[ty, Type::U32, Type::U32])
}

pub(super) fn by_position(b: &mut Builder<'_>, arguments: &[Argument]) -> Lowered {
    let (ty, wraps) = (b.ty()?, b.one_of(&["clamp", "wrap"]) == Some("wrap"));
    let limit = move |count: u32| if wraps { count % 32 } else { count.min(32) };
    let routine = match b.mnemonic() {
        "bmsk" => Routine::scalar(move |start: u32, length: u32| low_bits(limit(length)) << limit(start)),
        "szext" => Routine::scalar(move |bits: u64, length: u32| match limit(length) {
            0 => 0,
            length => Int { bits: length, ..ty.int() }.value(bits) as u64,
        }),
        _ => return b.apply(Routine::scalar(nth_set_bit), arguments, &[ty; 3]),
    };
    b.apply(routine, arguments, &[ty; 2])
}

/// Counts from `base` up, or down if `n` is negative. Zero asks for `base` itself.
fn nth_set_bit(mask: u32, base: u32, n: i32) -> u32 {
    let (base, skipped) = (base % 32, n.unsigned_abs().saturating_sub(1) as usize);
    let found = match n {
        0 => lanes(mask & 1 << base).next(),
        1.. => lanes(mask >> base << base).nth(skipped),
        _ => lanes(mask.reverse_bits() >> (31 - base)).nth(skipped).map(|down| base as usize - down),
    };
    found.map_or(u32::MAX, |at| at as u32)
}

pub(super) fn funnel(b: &mut Builder<'_>, arguments: &[Argument]) -> Lowered {
    let both = |low: u32, high: u32| u64::from(high) << 32 | u64::from(low);
    let routine = match (b.one_of(&["l", "r"]), b.one_of(&["clamp", "wrap"])) {
        (Some("l"), Some("wrap")) => {
            Routine::vector(move |a: u32, b: u32, by: u32| (both(a, b) << (by % 32) >> 32) as u32)
        }
        (Some("r"), Some("wrap")) => Routine::vector(move |a: u32, b: u32, by: u32| (both(a, b) >> (by % 32)) as u32),
        (Some("l"), Some(_)) => Routine::scalar(move |a: u32, b: u32, by: u32| both(a, b) << by.min(32) >> 32),
        (Some(_), Some(_)) => Routine::scalar(move |a: u32, b: u32, by: u32| both(a, b) >> by.min(32)),
        _ => return Err(Refusal::Form),
    };
    let ty = b.ty()?;
    b.apply(routine, arguments, &[ty; 3])
}

/// Each digit of `digits` chooses a byte, or with its top bit that byte's sign.
#[inline(always)]
fn choose_bytes(low: u32, high: u32, digits: u32) -> u32 {
    let byte = |index: u32| {
        let digit = digits >> (4 * index);
        let byte = (if digit & 4 == 0 { low } else { high }) >> (8 * (digit & 3)) & 0xff;
        (if digit & 8 == 0 { byte } else { (byte >> 7) * 0xff }) << (8 * index)
    };
    byte(0) | byte(1) | byte(2) | byte(3)
}

pub(super) fn permute(b: &mut Builder<'_>, arguments: &[Argument]) -> Lowered {
    const MODES: &[(&str, [u32; 4])] = &[
        ("f4e", [0x3210, 0x4321, 0x5432, 0x6543]),
        ("b4e", [0x5670, 0x6701, 0x7012, 0x0123]),
        ("rc8", [0x0000, 0x1111, 0x2222, 0x3333]),
        ("ecl", [0x3210, 0x3211, 0x3222, 0x3333]),
        ("ecr", [0x0000, 0x1110, 0x2210, 0x3210]),
        ("rc16", [0x1010, 0x3232, 0x1010, 0x3232]),
    ];
    let (ty, routine) = match (b.ty()?, b.choice(MODES)) {
        (ty, None) => (ty, Routine::vector(choose_bytes)),
        (ty, Some(digits)) => {
            (ty, Routine::scalar(move |a: u32, b: u32, c: u32| choose_bytes(a, b, digits[c as usize % 4])))
        }
    };
    b.apply(routine, arguments, &[ty; 3])
}

/// `lop3`, which looks up each three bits in a table.
pub(super) fn by_table(b: &mut Builder<'_>, arguments: &[Argument]) -> Lowered {
    let look_up = Routine::vector(|a: u32, b: u32, c: u32, table: u32| {
        let choose = |by: u32, set: u32, clear: u32| by & set | !by & clear;
        let pair = |row: u32| choose(c, (table >> (row + 1) & 1).wrapping_neg(), (table >> row & 1).wrapping_neg());
        choose(a, choose(b, pair(6), pair(4)), choose(b, pair(2), pair(0)))
    });
    let (ty, Some(combine)) = (b.ty()?, b.choice(&[("and", Binary::And), ("or", Binary::Or)])) else {
        return b.apply(look_up, arguments, &[Type::B32; 4]);
    };
    let [results, values @ .., other] = exactly::<6>(arguments)?;
    let sources = values.iter().map(|it| b.source(it, ty)).collect::<Lowered<Vec<_>>>()?;
    let (bits, other) = (Operand::from(b.value(look_up, Width::Word, &sources)), b.source(other, Type::Pred)?);
    let [result, flag] = b.results(results)?[..] else { return Err(Refusal::Form) };
    let is_set = b.value(Routine::scalar(|bits: u32| bits != 0), Width::Flag, &[bits]);
    b.copy(result, bits);
    b.emit(Op::Compute(integer::binary(combine, Type::Pred.int())), &[flag], &[is_set.into(), other]);
    Ok(())
}
