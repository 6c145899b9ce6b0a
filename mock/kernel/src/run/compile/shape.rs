//! The basic blocks and the loops of a function whose code has been arranged.

use super::rewrite::Rewritten;
use crate::ir::Op;

pub(super) struct Shape {
    /// The number of each instruction's basic block.
    pub blocks: Vec<u32>,
    /// The first and last instruction of each outermost loop.
    loops: Vec<(usize, usize)>,
}

impl Shape {
    pub(super) fn of(instructions: &[Rewritten]) -> Self {
        let (mut blocks, mut loops) = (vec![0; instructions.len() + 1], Vec::<(usize, usize)>::new());
        for (at, instruction) in instructions.iter().enumerate() {
            if let Op::Branch(target) = instruction.op {
                (blocks[target as usize], blocks[at + 1]) = (1, 1);
                let mut start = target as usize;
                if start <= at {
                    while let Some((earlier, _)) = loops.pop_if(|(_, end)| *end >= start) {
                        start = start.min(earlier);
                    }
                    loops.push((start, at));
                }
            }
        }
        (1..blocks.len()).for_each(|at| blocks[at] += blocks[at - 1]);
        Self { blocks, loops }
    }

    /// The first and last instruction of the outermost loop around an instruction.
    pub(super) fn around(&self, at: usize) -> Option<(usize, usize)> {
        self.loops.get(self.loops.partition_point(|&(_, end)| end < at)).copied().filter(|&(start, _)| start <= at)
    }
}
