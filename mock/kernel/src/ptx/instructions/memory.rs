//! Moves, loads and stores, and the instructions that work on addresses.

use super::{Lower, control};
use crate::ir::address::{space_of, window};
use crate::ir::{Linear, Op, Operand, Role, Routine, Scope, Space, Width};
use crate::ptx::{Argument, Builder, Lowered, Refusal, StateSpace, Type, exactly};

pub(super) fn find(mnemonic: &str) -> Option<Lower> {
    Some(match mnemonic {
        "mov" => move_value,
        "ld" | "ldu" => load,
        "st" => store,
        "cvta" => convert_address,
        "isspacep" => is_in_space,
        "alloca" | "stacksave" | "stackrestore" => stack,
        "createpolicy" => create_policy,
        "prefetch" | "prefetchu" | "applypriority" | "discard" => control::ignore,
        _ => return None,
    })
}

fn move_value(b: &mut Builder<'_>, arguments: &[Argument]) -> Lowered {
    let ([to, from], count, ty) = (exactly(arguments)?, b.vector_length(), b.ty()?);
    if matches!(from, Argument::Symbol(Operand::Variable(_), ..)) && ty.bits() < 64 {
        return Err(Refusal::Other("an address of 32 bits in global or constant memory".into()));
    }
    let (results, mut sources) = (b.results(to)?, b.sources(from, ty)?);
    if sources.len() > 1 {
        // The type is that of the whole, and a literal is one element.
        let each =
            if count > 1 { ty } else { [Type::B64, Type::B32][usize::from(ty.bits() / sources.len() as u32 != 64)] };
        sources = b.sources(from, each)?;
    }
    let piece_bits = ty.bits() / results.len().max(sources.len()).max(1) as u32;
    match (results.len(), sources.len()) {
        (1, 1) => b.copy(results[0], sources[0]),
        (to, from) if to == from => {
            // A result may be the source of a later element.
            let kept: Vec<_> =
                results.iter().zip(sources).map(|(&to, from)| (to, b.snapshot(from, b.width(to)))).collect();
            kept.into_iter().for_each(|(to, from)| b.copy(to, from));
        }
        (to @ 1..=2, from @ (2 | 4)) => {
            for (&result, pieces) in results.iter().zip(sources.chunks(from / to)) {
                let pack = match (piece_bits, pieces.len()) {
                    (32, 2) => Routine::vector(|low: u32, high: u32| u64::from(high) << 32 | u64::from(low)),
                    (16, 2) => Routine::vector(|low: u16, high: u16| u32::from(high) << 16 | u32::from(low)),
                    _ => Routine::scalar(move |a: u64, b: u64, c: u64, d: u64| {
                        [d, c, b, a]
                            .into_iter()
                            .fold(0, |all: u64, it| all << piece_bits | it & !(u64::MAX << piece_bits))
                    }),
                };
                b.compute(pack, result, pieces);
            }
        }
        (to @ (2 | 4), from @ 1..=2) => {
            for (pieces, whole) in results.chunks(to / from).zip(sources) {
                let whole = b.snapshot(whole, ty.width());
                for (index, &result) in (0..).zip(pieces) {
                    let shift = match ty.width() {
                        Width::Wide => Routine::vector(|whole: u64, by: u32| whole.wrapping_shr(by) as u32),
                        _ => Routine::vector(u32::wrapping_shr),
                    };
                    b.compute(shift, result, &[whole, Operand::Constant(index * u64::from(piece_bits))]);
                }
            }
        }
        _ => return Err(Refusal::Form),
    }
    Ok(())
}

/// Takes the modifiers that a load and a store share. Gives the state space, each value's type, and whether it is strong.
fn modifiers(b: &mut Builder<'_>) -> Lowered<(StateSpace, Type, bool)> {
    let order = b.one_of(&["volatile", "relaxed", "acquire", "release", "weak"]);
    let scope = b.reach();
    if order == Some("release") {
        b.emit(Op::Fence(scope.unwrap_or(Scope::Device)), &[], &[]);
    }
    // These loads bypass the multiprocessor's cache, which is how older code reads what other blocks write.
    let is_uncached = b.flag("cv");
    let (_, _, _, _) = (b.cache_hints(), b.flag("mmio"), b.flag("nc"), b.vector_length());
    let (space, ty) = (b.state_space(), b.ty()?);
    Ok((space, if ty == Type::B128 { Type::B64 } else { ty }, is_uncached || order.is_some_and(|it| it != "weak")))
}

fn load(b: &mut Builder<'_>, arguments: &[Argument]) -> Lowered {
    let ([to, from, ..], (space, ty, strong)) = (arguments, modifiers(b)?) else { return Err(Refusal::Form) };
    let results = b.results(to)?;
    if let Some(place) = b.in_registers(from) {
        return b.load_passed(place, ty, &results);
    }
    let address = b.address(from, space)?;
    b.emit(Op::Load(address.access(ty.bytes(), strong), ty.is_signed()), &results, &[address.base]);
    Ok(())
}

fn store(b: &mut Builder<'_>, arguments: &[Argument]) -> Lowered {
    let ([to, from, ..], (space, ty, strong)) = (arguments, modifiers(b)?) else { return Err(Refusal::Form) };
    let mut sources = b.sources(from, ty)?;
    if let Some(place) = b.in_registers(to) {
        return b.store_passed(place, ty, &sources);
    }
    let address = b.address(to, space)?;
    sources.insert(0, address.base);
    b.emit(Op::Store(address.access(ty.bytes(), strong)), &[], &sources);
    Ok(())
}

fn convert_address(b: &mut Builder<'_>, arguments: &[Argument]) -> Lowered {
    let ([to, from], is_from_generic, space, ty) =
        (exactly(arguments)?, b.flag("to"), b.state_space().space(), b.ty()?);
    let (result, address) = (b.result(to)?, b.source(from, ty)?);
    match if is_from_generic { window(space).wrapping_neg() } else { window(space) } {
        _ if ty.bits() != 64 => return Err(Refusal::Form),
        0 => b.copy(result, address),
        distance => {
            let add = Routine::vector(u64::wrapping_add).with_role(Role::Carries(1)).that_is(Linear::Sum);
            b.compute(add, result, &[address, Operand::Constant(distance)]);
        }
    }
    Ok(())
}

fn is_in_space(b: &mut Builder<'_>, arguments: &[Argument]) -> Lowered {
    let space = match b.state_space() {
        StateSpace::Const | StateSpace::Generic => return Err(Refusal::Form),
        space => space.space(),
    };
    // A kernel's parameters are within global memory too.
    let is_in = move |found| found == space || (found, space) == (Space::Parameter, Space::Global);
    b.apply(Routine::scalar(move |address: u64| is_in(space_of(address))), arguments, &[Type::U64])
}

fn stack(b: &mut Builder<'_>, arguments: &[Argument]) -> Lowered {
    let (ty, _) = (b.ty()?, b.flag("local"));
    let (op, result, source) = match (b.mnemonic(), arguments) {
        ("alloca", [result, size, align @ ..]) => {
            let align = align.first().map_or(Ok(8), |it| b.integer(it))?.max(8) as u32;
            (Op::Allocate { align, name: "alloca".into() }, Some(result), Some(size))
        }
        ("stacksave", [result]) => (Op::SaveStack, Some(result), None),
        ("stackrestore", [top]) => (Op::RestoreStack, None, Some(top)),
        _ => return Err(Refusal::Form),
    };
    let (result, source) = (result.map(|it| b.result(it)).transpose()?, source.map(|it| b.source(it, ty)).transpose()?);
    b.emit(op, result.as_slice(), source.as_slice());
    Ok(())
}

/// A policy is opaque, and only ever a hint for caches.
fn create_policy(b: &mut Builder<'_>, arguments: &[Argument]) -> Lowered {
    let result = b.result(arguments.first().ok_or(Refusal::Form)?)?;
    b.copy(result, Operand::Constant(0));
    control::ignore(b, arguments)
}
