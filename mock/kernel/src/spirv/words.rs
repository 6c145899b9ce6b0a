//! A module as words, and its instructions.

use spirv::{MAGIC_NUMBER, Op};

use super::Result;

const HEADER: usize = 5;
/// The latest version that is read.
const VERSION: u32 = 0x0001_0600;

/// One instruction.
#[derive(Clone, Copy)]
pub(super) struct Instruction<'a> {
    /// Its first word's index in the module.
    pub at: usize,
    pub opcode: u32,
    pub operands: &'a [u32],
}

/// The words of a module, in the host's order, once each instruction is known to fit.
pub(super) fn read(bytes: &[u8]) -> Result<Vec<u32>> {
    let (words, rest) = bytes.as_chunks::<4>();
    let order = [u32::from_le_bytes, u32::from_be_bytes].into_iter();
    let order = order.into_iter().find(|order| words.first().is_some_and(|&first| order(first) == MAGIC_NUMBER));
    let words: Vec<u32> = words.iter().copied().map(order.ok_or("bytes that do not start as SPIR-V does")?).collect();
    if !rest.is_empty() || words.len() < HEADER {
        return Err("a module that is cut short".into());
    } else if !(0x0001_0000..=VERSION).contains(&words[1]) {
        return Err(format!("SPIR-V {}.{}, which is not from 1.0 to 1.6", words[1] >> 16, words[1] >> 8 & 0xff));
    }
    match all(&words).last().map_or(HEADER, Instruction::end) {
        end if end == words.len() => Ok(words),
        end => Err(format!("an instruction at word {end} that has no length or runs past the end")),
    }
}

pub(super) fn all(words: &[u32]) -> impl Iterator<Item = Instruction<'_>> {
    from(words, HEADER)
}

/// The instructions from the one at a word on.
pub(super) fn from(words: &[u32], at: usize) -> impl Iterator<Item = Instruction<'_>> {
    let one = move |at: usize| {
        let first = *words.get(at)?;
        Some(Instruction { at, opcode: first & 0xffff, operands: words.get(at + 1..at + (first >> 16) as usize)? })
    };
    std::iter::successors(one(at), move |last| one(last.end()))
}

/// The first `N` of some operands.
pub(super) fn take<const N: usize>(operands: &[u32]) -> Result<[u32; N]> {
    operands.first_chunk().copied().ok_or_else(|| "an instruction with too few operands".into())
}

/// The string that some operands start with, and the operands after it.
pub(super) fn text(operands: &[u32]) -> (String, &[u32]) {
    let bytes: Vec<u8> = operands.iter().flat_map(|word| word.to_le_bytes()).take_while(|&byte| byte != 0).collect();
    (String::from_utf8_lossy(&bytes).into_owned(), operands.get(bytes.len() / 4 + 1..).unwrap_or_default())
}

impl<'a> Instruction<'a> {
    pub(super) fn end(self) -> usize {
        self.at + 1 + self.operands.len()
    }

    pub(super) fn op(self) -> Option<Op> {
        Op::from_u32(self.opcode)
    }

    /// The operands after the first so many.
    pub(super) fn after(self, count: usize) -> &'a [u32] {
        self.operands.get(count..).unwrap_or_default()
    }

    pub(super) fn name(self) -> String {
        self.op().map_or_else(|| format!("the opcode {}", self.opcode), |op| format!("the instruction `Op{op:?}`"))
    }
}
