//! Drops the arithmetic, and the parts of accesses, whose results nothing reads.

use super::rewrite::{Prepared, Rewritten, Source, retarget};
use crate::ir::{Access, Op};

/// How often each register is read.
pub(super) fn reads(function: &Prepared) -> Vec<u32> {
    let mut reads = vec![0; function.registers.len()];
    function.instructions.iter().flat_map(Rewritten::inputs).filter_map(Source::register).for_each(|it| reads[it] += 1);
    reads
}

pub(super) fn prune(function: &mut Prepared) {
    let (mut reads, mut kept) = (reads(function), Vec::new());
    // For each instruction, how many are kept from it on.
    let mut after = vec![0; function.instructions.len()];
    while let Some(mut it) = function.instructions.pop() {
        let is_read = |result: &Source| result.register().is_none_or(|register| reads[register] > 0);
        let (is_any_read, are_all_read) = (it.results.iter().any(is_read), it.results.iter().all(is_read));
        match it.op {
            Op::Compute(_) if !is_any_read => it.inputs().filter_map(Source::register).for_each(|it| reads[it] -= 1),
            // Compilers widen loads over bytes that the program never asked for, and that may not be its to read.
            Op::Load(access, signed) if is_any_read && !are_all_read && !it.results.contains(&it.sources[0]) => {
                for (index, &result) in it.results.iter().enumerate().rev().filter(|it| is_read(it.1)) {
                    let align = (index == 0).then(|| access.align.unwrap_or(access.size * it.results.len() as u8));
                    let offset = access.offset.wrapping_add(index as i64 * i64::from(access.size));
                    let op = Op::Load(Access { offset, align, ..access }, signed);
                    kept.push(Rewritten { op, results: vec![result], ..it.clone() });
                }
            }
            _ => {
                // An atomic whose result is not used is not waiting for anything, and acquires nothing.
                if matches!(it.op, Op::Atomic(..)) && !is_any_read {
                    it.results.clear();
                }
                kept.push(it);
            }
        }
        after[function.instructions.len()] = kept.len();
    }
    kept.reverse();
    let moved: Vec<u32> = after.into_iter().map(|count| (kept.len() - count) as u32).collect();
    retarget(&mut kept, &moved);
    (function.instructions, function.prologue) = (kept, moved[function.prologue] as usize);
}
