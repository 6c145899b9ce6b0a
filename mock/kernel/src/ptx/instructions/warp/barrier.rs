//! Barriers, fences and sleep.

use crate::ir::{Op, Operand, Routine, Scope, Width};
use crate::ptx::{Argument, Builder, Lowered, Refusal, Type, exactly};

impl Builder<'_> {
    /// Takes the scope. A block is a cluster of its own.
    pub(in crate::ptx) fn reach(&mut self) -> Option<Scope> {
        use Scope::{Block, Device};
        self.choice(&[("cta", Block), ("cluster", Block), ("gpu", Device), ("gl", Device), ("sys", Device)])
    }

    /// Takes the order and the scope of an instruction that writes, and adds the fence that they ask for.
    pub(super) fn release_before(&mut self, by_default: bool, default_scope: Scope) {
        let releases = self.choice(&[("relaxed", false), ("acquire", false), ("release", true), ("acq_rel", true)]);
        let scope = self.reach().unwrap_or(default_scope);
        if releases.unwrap_or(by_default) {
            self.emit(Op::Fence(scope), &[], &[]);
        }
    }
}

pub(super) fn barrier(b: &mut Builder<'_>, arguments: &[Argument]) -> Lowered {
    if b.flag("cluster") {
        return of_cluster(b);
    }
    let action = b.one_of(&["sync", "arrive", "red"]).ok_or(Refusal::Form)?;
    if b.flag("warp") {
        let mask = b.source(&exactly::<1>(arguments)?[0], Type::B32)?;
        b.emit(Op::Collective("bar.warp.sync", None), &[], &[mask]);
        return Ok(());
    }
    b.flag("cta");
    let op = Op::Barrier { waits: action != "arrive", aligned: b.flag("aligned") || b.mnemonic() == "bar" };
    if action != "red" {
        let sources = which(b, arguments)?;
        b.emit(op, &[], &sources);
        return Ok(());
    }
    let [result, middle @ .., flag] = arguments else { return Err(Refusal::Form) };
    let (how, _) = (b.one_of(&["popc", "and", "or"]).ok_or(Refusal::Form)?, b.ty()?);
    let ([id, threads], mut flag) = (which(b, middle)?, b.source(flag, Type::Pred)?);
    if how == "and" {
        flag = b.value(Routine::vector(|flag: bool| !flag), Width::Flag, &[flag]).into();
    }
    let (count, result) = (b.temporary(Width::Word), b.result(result)?);
    b.emit(op, &[count], &[id, threads, flag]);
    let routine = match how {
        "popc" => Routine::copy(Width::Word),
        "and" => Routine::vector(|unset: u32| unset == 0),
        _ => Routine::vector(|set: u32| set != 0),
    };
    b.compute(routine, result, &[count.into()]);
    Ok(())
}

/// A block is a cluster of its own. Its threads count as arriving when they wait.
fn of_cluster(b: &mut Builder<'_>) -> Lowered {
    let waits = b.choice(&[("arrive", false), ("wait", true)]).ok_or(Refusal::Form)?;
    b.one_of(&["release", "relaxed", "acquire"]);
    let aligned = b.flag("aligned");
    if waits {
        b.emit(Op::Barrier { waits, aligned }, &[], &[Operand::Constant(0); 2]);
    }
    Ok(())
}

/// The barrier's number, and the threads that it expects.
fn which(b: &mut Builder<'_>, arguments: &[Argument]) -> Lowered<[Operand; 2]> {
    match arguments {
        [id] => Ok([b.source(id, Type::U32)?, Operand::Constant(0)]),
        [id, threads] => Ok([b.source(id, Type::U32)?, b.source(threads, Type::U32)?]),
        _ => Err(Refusal::Form),
    }
}

pub(super) fn fence(b: &mut Builder<'_>, _: &[Argument]) -> Lowered {
    let (order, scope) = (b.one_of(&["sc", "acq_rel", "acquire", "release"]), b.reach());
    b.take(|it| it.starts_with("sync_restrict::").then_some(()));
    if b.flag("proxy") {
        // Memory is the same here whichever way it is reached.
        b.one_of(&["alias", "async", "async::generic"]).ok_or(Refusal::Form)?;
        b.state_space();
    } else if !b.flag("mbarrier_init") && order != Some("acquire") {
        b.emit(Op::Fence(scope.ok_or(Refusal::Form)?), &[], &[]);
    }
    Ok(())
}

pub(super) fn sleep(b: &mut Builder<'_>, _: &[Argument]) -> Lowered {
    b.ty()?;
    b.emit(Op::Yield, &[], &[]);
    Ok(())
}
