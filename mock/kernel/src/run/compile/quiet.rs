//! Finds the accesses to shared memory that cannot race, whatever their addresses.
//!
//! Between two barriers of all threads, a block runs only the code that follows the first. If none of that code clashes with
//! an access, as where it only reads, nothing need be kept about the access.

use super::Instruction;
use crate::ir::{Op, Space};
use crate::run::race::Use;

/// Larger kernels with many barriers are not looked at.
const MAX_WORK: usize = 1 << 22;

/// The ways in which an instruction may use shared memory, as bits.
fn uses(op: &Op) -> u8 {
    let (access, how) = match op {
        Op::Load(access, _) => (access, if access.strong { Use::StrongRead } else { Use::Read }),
        Op::Store(access) => (access, Use::Write),
        Op::Atomic(access, update) if !update.compares => (access, Use::StrongWrite),
        Op::Atomic(access, _) | Op::WideAtomic(access, _) => (access, Use::Write),
        Op::Service(_) => return Use::Write.bit(),
        _ => return 0,
    };
    if matches!(access.space, Space::Shared | Space::Generic) { how.bit() } else { 0 }
}

/// For each instruction, all uses that can meet it between two barriers. The code is one function, whose barriers are of all threads.
pub(super) fn company(instructions: &[Instruction], is_guarded: impl Fn(usize) -> bool) -> Option<Vec<u8>> {
    let is_barrier = |at: &usize| matches!(instructions[*at].op, Op::Barrier { .. });
    let starts: Vec<usize> = (0..instructions.len()).filter(is_barrier).map(|at| at + 1).chain([0]).collect();
    let is_beyond = |it: &Instruction| matches!(it.op, Op::Call(_) | Op::CallThrough | Op::Copy { .. });
    if starts.len() * instructions.len() > MAX_WORK || instructions.iter().any(is_beyond) {
        return None;
    }
    let (mut company, mut seen) = (vec![0; instructions.len()], vec![usize::MAX; instructions.len()]);
    for start in starts {
        let (mut reached, mut next) = (Vec::new(), vec![start]);
        while let Some(at) = next.pop() {
            if seen.get_mut(at).is_none_or(|by| std::mem::replace(by, start) == start) {
                continue;
            }
            reached.push(at);
            let op = &instructions[at].op;
            next.extend(if let &Op::Branch(target) = op { Some(target as usize) } else { None });
            next.extend(
                (is_guarded(at) || !matches!(op, Op::Branch(_) | Op::Exit | Op::Barrier { .. })).then_some(at + 1),
            );
        }
        let all = reached.iter().fold(0, |all, &at| all | uses(&instructions[at].op));
        reached.into_iter().for_each(|at| company[at] |= all);
    }
    Some(company)
}
