//! Votes, shuffles, matches and reductions.

use crate::ir::{Op, Operand, Register, Routine, Special, Width};
use crate::ops::collective::{self, Vote};
use crate::ptx::{Argument, Builder, Lowered, Refusal, Type};

/// The results of `op d, a, b..., mask`, and its sources with the mask first. Those before the mask have `types`.
/// Old code has no `.sync` and no mask, and means the lanes that are running.
fn operands(b: &mut Builder<'_>, arguments: &[Argument], types: &[Type]) -> Lowered<(Vec<Register>, Vec<Operand>)> {
    let (mask, arguments) = match arguments.split_last() {
        Some((mask, rest)) if b.flag("sync") => (b.source(mask, Type::B32)?, rest),
        _ => (b.value(collective::active_lanes(), Width::Word, &[]).into(), arguments),
    };
    let (result, values) = arguments.split_first().filter(|it| it.1.len() == types.len()).ok_or(Refusal::Form)?;
    let mut sources: Vec<Operand> = vec![mask];
    for (value, &ty) in values.iter().zip(types) {
        sources.push(b.source(value, ty)?);
    }
    Ok((Some(b.results(result)?).filter(|it| !it.is_empty()).ok_or(Refusal::Form)?, sources))
}

fn lower(b: &mut Builder<'_>, name: &'static str, routine: Routine, arguments: &[Argument], types: &[Type]) -> Lowered {
    let (results, sources) = operands(b, arguments, types)?;
    if name == "elect" && results.len() != 2 {
        return Err(Refusal::Form);
    }
    b.emit(Op::Collective(name, Some(routine)), &results, &sources);
    Ok(())
}

pub(super) fn active_mask(b: &mut Builder<'_>, arguments: &[Argument]) -> Lowered {
    let ([result], _) = (crate::ptx::exactly(arguments)?, b.ty()?);
    let result = b.result(result)?;
    b.compute(collective::active_lanes(), result, &[]);
    Ok(())
}

pub(super) fn elect(b: &mut Builder<'_>, arguments: &[Argument]) -> Lowered {
    lower(b, "elect", collective::elect(), arguments, &[])
}

pub(super) fn vote(b: &mut Builder<'_>, arguments: &[Argument]) -> Lowered {
    let questions = [
        ("all", ("vote.all", Vote::All)),
        ("any", ("vote.any", Vote::Any)),
        ("uni", ("vote.uni", Vote::Uniform)),
        ("ballot", ("vote.ballot", Vote::Ballot)),
    ];
    let ((name, question), _) = (b.choice(&questions).ok_or(Refusal::Form)?, b.ty()?);
    lower(b, name, collective::vote(question), arguments, &[Type::Pred])
}

pub(super) fn matching(b: &mut Builder<'_>, arguments: &[Argument]) -> Lowered {
    let ty = b.ty()?;
    let kept = if ty == Type::B64 { u64::MAX } else { u32::MAX.into() };
    match b.one_of(&["any", "all"]).ok_or(Refusal::Form)? {
        "any" => lower(b, "match.any", collective::match_any(kept), arguments, &[ty]),
        _ => lower(b, "match.all", collective::match_all(kept), arguments, &[ty]),
    }
}

pub(super) fn reduce(b: &mut Builder<'_>, arguments: &[Argument]) -> Lowered {
    let (how, ty) = (b.one_of(&["add", "min", "max", "and", "or", "xor"]).ok_or(Refusal::Form)?, b.ty()?);
    let combine: fn(u64, u64) -> u64 = match (how, ty) {
        ("add", Type::U32 | Type::S32) => u64::wrapping_add,
        ("min", Type::U32) => |a, b| (a as u32).min(b as u32).into(),
        ("max", Type::U32) => |a, b| (a as u32).max(b as u32).into(),
        ("min", Type::S32) => |a, b| (a as i32).min(b as i32) as u64,
        ("max", Type::S32) => |a, b| (a as i32).max(b as i32) as u64,
        ("and", Type::B32) => |a, b| a & b,
        ("or", Type::B32) => |a, b| a | b,
        ("xor", Type::B32) => |a, b| a ^ b,
        _ => return Err(Refusal::Form),
    };
    lower(b, "redux", collective::reduce(combine), arguments, &[ty])
}

/// The routine that gives the lane which a shuffle reads, or -1 if that is too far. `choose` gets the lane, the offset,
/// the bits that number a segment, and the furthest lane to read.
fn within_segments(choose: impl Fn(i32, i32, i32, i32) -> (i32, bool) + Copy + Send + Sync + 'static) -> Routine {
    Routine::vector(move |lane: i32, offset: i32, control: i32| {
        let (lane, segments) = (lane & 31, control >> 8 & 31);
        let (from, is_near) = choose(lane, offset & 31, segments, (lane & segments) | (control & 31 & !segments));
        if is_near { from } else { -1 }
    })
}

pub(super) fn shuffle(b: &mut Builder<'_>, arguments: &[Argument]) -> Lowered {
    let (mode, ty) = (b.one_of(&["up", "down", "bfly", "idx"]).ok_or(Refusal::Form)?, b.ty()?);
    let until = |from: i32, limit: i32| (from, from <= limit);
    let (name, choose) = match mode {
        "up" => ("shfl.up", within_segments(|lane, by, _, limit| (lane - by, lane - by >= limit))),
        "down" => ("shfl.down", within_segments(move |lane, by, _, limit| until(lane + by, limit))),
        "bfly" => ("shfl.bfly", within_segments(move |lane, by, _, limit| until(lane ^ by, limit))),
        _ => ("shfl.idx", within_segments(move |lane, at, fixed, limit| until((lane & fixed) | (at & !fixed), limit))),
    };
    let ((results, sources), own) =
        (operands(b, arguments, &[ty, Type::B32, Type::B32])?, Operand::Special(Special::Lane));
    let chosen = b.value(choose, Width::Word, &[own, sources[2], sources[3]]).into();
    let from = b.value(
        Routine::vector(|chosen: i32, own: i32| if chosen < 0 { own } else { chosen }),
        Width::Word,
        &[chosen, own],
    );
    b.emit(Op::Collective(name, Some(collective::shuffle())), &results[..1], &[sources[0], sources[1], from.into()]);
    if let Some(&flag) = results.get(1) {
        b.compute(Routine::vector(|chosen: i32| chosen >= 0), flag, &[chosen]);
    }
    Ok(())
}
