//! Fuses products with the sums that use them, as NVIDIA's assembler does where neither names a rounding mode.
//!
//! A product is fused only within its basic block, and only if every use of it can be. Those with one use go first.

use rustc_hash::{FxHashMap, FxHashSet};

use super::body::Statement;
use super::scopes::Label;
use super::{Argument, Type};
use crate::ir::{Function, Register};

fn registers(argument: &Argument, visit: &mut dyn FnMut(Register)) {
    match argument {
        Argument::Register(register, _) => visit(*register),
        Argument::Vector(all) | Argument::List(all) | Argument::Sampled(all) => {
            all.iter().for_each(|it| registers(it, visit))
        }
        Argument::Pair(both) => both.iter().for_each(|it| registers(it, visit)),
        Argument::Sum(inner, _) | Argument::Address(inner, _) | Argument::Selected(inner, ..) => {
            registers(inner, visit)
        }
        _ => {}
    }
}

impl Statement<'_> {
    /// Its type and whether it flushes, if it is one of `mnemonics` in floating point with no rounding mode.
    fn loose(&self, mnemonics: &[&str]) -> Option<(Type, bool)> {
        let ty = self.modifiers.iter().find_map(|it| Type::named(it)).filter(|ty| ty.format().is_some())?;
        let is_loose = self
            .modifiers
            .iter()
            .all(|it| *it == "ftz" || (*it == "sat" && self.mnemonic != "mul") || Type::named(it).is_some());
        (is_loose && mnemonics.contains(&self.mnemonic) && self.arguments.len() == 3)
            .then(|| (ty, self.modifiers.contains(&"ftz")))
    }

    /// Visits the registers that it reads, with their operand's index.
    fn reads(&self, mut visit: impl FnMut(usize, Register)) {
        for (index, argument) in self.arguments.iter().enumerate() {
            if index > 0
                || self.guard.is_some()
                || self.mnemonic == "wgmma"
                || matches!(argument, Argument::Address(..))
            {
                registers(argument, &mut |register| visit(index, register));
            }
        }
    }

    fn writes(&self, mut visit: impl FnMut(Register)) {
        self.arguments
            .first()
            .filter(|it| !matches!(it, Argument::Address(..)))
            .inspect(|it| registers(it, &mut visit));
    }
}

/// A product, by the index of its statement.
#[derive(Default)]
struct Product {
    /// Each sum that uses it: the statement, the operand, and whether the product is negated on its way there.
    sums: Vec<(usize, usize, bool)>,
    /// The moves and negations on those ways.
    copies: Vec<usize>,
    /// Whether anything else uses it.
    is_needed: bool,
    /// Whether one of its factors is overwritten before a sum.
    is_stale: bool,
}

pub(super) fn contract(statements: &mut [Statement<'_>], labels: &[Label], function: &mut Function) {
    let targets: FxHashSet<usize> =
        labels.iter().filter_map(|it| if let Label::Statement(at) = it { Some(*at as usize) } else { None }).collect();
    let mut reads = vec![0u32; function.registers.len()];
    statements.iter().for_each(|it| it.reads(|_, register| reads[register.0 as usize] += 1));
    function.results.iter().for_each(|register| reads[register.0 as usize] += 1);
    let mut start = 0;
    for end in 1..=statements.len() {
        if end == statements.len()
            || targets.contains(&end)
            || ["bra", "brx", "call", "ret"].contains(&statements[end - 1].mnemonic)
        {
            let block = &mut statements[start..end];
            fuse(block, find(block, &reads), function);
            start = end;
        }
    }
}

/// `reads` counts the reads of each register in the whole function.
fn find(block: &[Statement<'_>], reads: &[u32]) -> FxHashMap<usize, Product> {
    // For each register that holds a product: which, whether it is negated, and its reads so far.
    let (mut products, mut held) =
        (FxHashMap::<usize, Product>::default(), FxHashMap::<Register, (usize, bool, u32)>::default());
    let mut written = FxHashMap::<Register, usize>::default();
    for (at, statement) in block.iter().enumerate() {
        let (sum, mut copied) = (statement.loose(&["add", "sub"]), None);
        let is_copy = ["mov", "neg"].contains(&statement.mnemonic) && statement.guard.is_none();
        statement.reads(|index, register| {
            let Some((source, is_negated, count)) = held.get_mut(&register) else { return };
            let product = products.entry(*source).or_default();
            *count += 1;
            if index > 0 && sum == block[*source].loose(&["mul"]) && product.sums.last().is_none_or(|last| last.0 != at)
            {
                product.sums.push((at, index, *is_negated));
                block[*source]
                    .reads(|_, factor| product.is_stale |= written.get(&factor).is_some_and(|when| when >= source));
            } else if is_copy && matches!(statement.arguments[..], [Argument::Register(..), Argument::Register(..)]) {
                product.copies.push(at);
                copied = Some((*source, *is_negated != (statement.mnemonic == "neg"), 0));
            } else {
                product.is_needed = true;
            }
        });
        let is_product = statement.guard.is_none() && statement.loose(&["mul"]).is_some();
        statement.writes(|register| {
            written.insert(register, at);
            held.remove(&register);
            held.extend(copied.or(is_product.then_some((at, false, 0))).map(|it| (register, it)));
        });
    }
    for (register, (source, _, count)) in held {
        products.entry(source).or_default().is_needed |= count < reads[register.0 as usize];
    }
    products
}

fn fuse(block: &mut [Statement<'_>], products: FxHashMap<usize, Product>, function: &mut Function) {
    let mut products: Vec<_> = products.into_iter().filter(|(_, it)| !it.is_needed && !it.sums.is_empty()).collect();
    products.sort_by_key(|(_, it)| (it.sums.len() > 1, it.sums[0]));
    for (at, Product { sums, copies, is_stale, .. }) in products {
        let Some((ty, _)) = block[at].loose(&["mul"]).filter(|_| sums.iter().all(|it| block[it.0].mnemonic != "fma"))
        else {
            continue;
        };
        let mut factors = block[at].arguments[1..].to_vec();
        if is_stale {
            let kept =
                factors.iter().map(|_| Argument::Register(function.register(ty.width()), ty)).collect::<Vec<_>>();
            block[at].arguments =
                vec![Argument::Vector(kept.clone()), Argument::Vector(std::mem::replace(&mut factors, kept))];
            (block[at].mnemonic, block[at].modifiers) =
                ("mov", vec!["v2", if ty == Type::F64 { "f64" } else { "f32" }]);
        }
        for unused in copies.into_iter().chain((!is_stale).then_some(at)) {
            block[unused].mnemonic = "";
        }
        for (sum, index, is_negated) in sums {
            let (statement, signed) = (&mut block[sum], |it: &Argument, negates| {
                if negates { Argument::Selected(it.clone().into(), "".into(), true) } else { it.clone() }
            });
            let subtracts = |index| statement.mnemonic == "sub" && index == 2;
            let (first, addend) = (
                signed(&factors[0], is_negated != subtracts(index)),
                signed(&statement.arguments[3 - index], subtracts(3 - index)),
            );
            statement.arguments = vec![statement.arguments[0].clone(), first, factors[1].clone(), addend];
            statement.mnemonic = "fma";
        }
    }
}
