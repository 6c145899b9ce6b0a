//! Calls, and each thread's stack.
//!
//! Every function has registers of its own, so a call only notes where to return. A function that may be entered
//! again before it returns also saves its registers.

use std::ops::Range;

use super::Kind;
use super::compile::Instruction;
use super::state::Core;
use super::warp::Next;
use super::warp::State;
use crate::ir::{Fault, LANES, Op, address, lanes};

/// The most local memory that hardware gives a thread, and as much again for the gaps and for arguments.
const MAX_BYTES: u64 = 1 << 20;
const MAX_DEPTH: usize = 4096;
/// The unused bytes before each variable, in which an index that is a little out of bounds lands.
const GAP: u64 = 128;

#[derive(Hash)]
struct Frame {
    /// The call.
    pc: u32,
    /// The top of the stack then.
    top: usize,
}

#[derive(Default, Hash)]
pub(super) struct Stack {
    pub bytes: Vec<u8>,
    /// For each of the bytes.
    pub unwritten: Vec<bool>,
    /// The bytes of each variable, in order, and the instruction that allocated it.
    pub variables: Vec<(Range<u32>, u32)>,
    frames: Vec<Frame>,
    saved: Vec<u64>,
}

impl Stack {
    pub(super) fn clear(&mut self) {
        self.cut(0);
        self.frames.clear();
        self.saved.clear();
    }

    fn cut(&mut self, top: usize) {
        self.bytes.truncate(top);
        self.unwritten.truncate(top);
        while self.variables.pop_if(|(bytes, _)| bytes.end as usize > top).is_some() {}
    }
}

impl Core<'_> {
    pub(super) fn stack(&mut self, lane: usize) -> &mut Stack {
        self.warp.stacks.resize_with(LANES, Stack::default);
        &mut self.warp.stacks[lane]
    }

    pub(super) fn call(&mut self, instruction: &Instruction, mask: u32) -> Next {
        let (code, pc) = (self.code, self.pc);
        for lane in lanes(mask) {
            let function = match instruction.op {
                Op::Call(function) => Some(function),
                _ => address::function_at(self.warp.registers.get(instruction.sources[0], lane)),
            };
            let entry = match function.and_then(|function| code.entries.get(&function)) {
                Some(Ok(entry)) => *entry,
                Some(Err(unsupported)) => {
                    self.launch.unsupported.get_or_insert_with(|| unsupported.clone());
                    self.fault(Fault::Unsupported, 1 << lane);
                    continue;
                }
                None => {
                    self.report_here(Kind::Undefined, lane, "calls through a pointer that is not to a function".into());
                    self.fault(Fault::InvalidCall, 1 << lane);
                    continue;
                }
            };
            if self.stack(lane).frames.len() == MAX_DEPTH {
                self.overflow(lane, format!("is more than {MAX_DEPTH} calls deep"));
                continue;
            }
            let stack = &mut self.warp.stacks[lane];
            stack.frames.push(Frame { pc, top: stack.bytes.len() });
            stack.saved.extend(instruction.saves.iter().map(|&slot| self.warp.registers.get(slot, lane)));
            self.warp.put(entry, 1 << lane, State::Ready);
        }
        Next::Placed
    }

    pub(super) fn leave(&mut self, mask: u32) -> Next {
        for lane in lanes(mask) {
            let stack = &mut self.warp.stacks[lane];
            let Frame { pc, top } = stack.frames.pop().expect("a kernel's own returns are exits");
            stack.cut(top);
            let saves = &self.code.instructions[pc as usize].saves;
            for (&slot, value) in saves.iter().zip(stack.saved.drain(stack.saved.len() - saves.len()..)) {
                self.warp.registers.set(slot, lane, value);
                self.warp.garbage.remove(slot, 1 << lane);
            }
            self.warp.put(pc + 1, 1 << lane, State::Ready);
        }
        Next::Placed
    }

    pub(super) fn change_stack(&mut self, instruction: &Instruction, mask: u32) {
        for lane in lanes(mask) {
            let value = instruction.sources.first().map_or(0, |&slot| self.warp.registers.get(slot, lane));
            let (pc, stack) = (self.pc, self.stack(lane));
            let top = stack.bytes.len() as u64;
            match instruction.op {
                Op::Allocate { align, .. } => {
                    let start = (top + GAP).next_multiple_of(align.max(1).into());
                    let Some(end) = start.checked_add(value).filter(|&end| end <= MAX_BYTES) else {
                        self.overflow(lane, format!("needs more than {} KiB of local memory", MAX_BYTES >> 10));
                        continue;
                    };
                    stack.bytes.resize(end as usize, super::memory::POISON);
                    stack.unwritten.resize(end as usize, true);
                    stack.variables.push((start as u32..end as u32, pc));
                    self.set_results(instruction, lane, &[start]);
                }
                Op::SaveStack => self.set_results(instruction, lane, &[top]),
                _ => stack.cut(value as u32 as usize),
            }
        }
    }

    fn overflow(&mut self, lane: usize, what: String) {
        self.report_here(Kind::OutOfBounds, lane, what);
        self.fault(Fault::StackOverflow, 1 << lane);
    }
}
