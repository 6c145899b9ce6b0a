//! Built-in variables. Each has an address that no memory has, so a pointer to one is worked out like any other.

use spirv::BuiltIn;

use super::lower::Lowering;
use super::types::{Scalar, WIDE, WORD};
use super::{Result, SUB_GROUP};
use crate::ir::Operand::{self, Constant};
use crate::ir::{Special, address};
use crate::ops::compare::GREATER;
use crate::ops::integer::Binary::{self, *};

const FIRST: u64 = address::function(u32::MAX) + (1 << 40);

pub(super) fn address(builtin: BuiltIn) -> u64 {
    FIRST + ((builtin as u64) << 8)
}

/// The variable at an address, and the offset in it.
pub(super) fn at(address: u64) -> Option<(BuiltIn, u64)> {
    let offset = address.checked_sub(FIRST)?;
    Some((BuiltIn::from_u32((offset >> 8).try_into().ok()?)?, offset & 0xff))
}

const fn special(special: Special) -> Operand {
    Operand::Special(special)
}

pub(super) const SUB_GROUP_SIZE: Operand = special(Special::Environment(SUB_GROUP));

impl Lowering<'_> {
    fn word(&mut self, operation: Binary, a: Operand, b: Operand) -> Operand {
        self.out.unsigned(operation, WORD, a, b)
    }

    /// The work items of a group, or the groups of the launch.
    pub(super) fn count(&mut self, side: fn(u8) -> Special) -> Operand {
        [1, 2].into_iter().fold(special(side(0)), |all, axis| self.word(Multiply, all, special(side(axis))))
    }

    /// The work item's index in its group.
    pub(super) fn local_index(&mut self) -> Operand {
        self.out.multiply_add(WORD, special(Special::Warp), special(Special::WarpSize), special(Special::Lane))
    }

    /// Its index in its sub-group.
    pub(super) fn sub_group_index(&mut self) -> Operand {
        let last = self.word(Subtract, SUB_GROUP_SIZE, Constant(1));
        self.word(And, special(Special::Lane), last)
    }

    /// The lane at which its sub-group starts.
    pub(super) fn first_lane(&mut self) -> Operand {
        let index = self.sub_group_index();
        self.word(Subtract, special(Special::Lane), index)
    }

    /// A word with its lowest so many bits set.
    pub(super) fn ones(&mut self, count: Operand) -> Operand {
        let next = self.word(ShiftLeft, Constant(1), count);
        self.word(Subtract, next, Constant(1))
    }

    /// The work items of its sub-group. The last of a group may have fewer than the others.
    pub(super) fn sub_group_count(&mut self) -> Operand {
        let (all, own, index) = (self.count(Special::BlockSize), self.local_index(), self.sub_group_index());
        let first = self.word(Subtract, own, index);
        let left = self.word(Subtract, all, first);
        self.word(Min, left, SUB_GROUP_SIZE)
    }

    /// Element `index` of a variable.
    pub(super) fn builtin(&mut self, builtin: BuiltIn, index: u64, of: Scalar) -> Result<Operand> {
        use Special::{Block, BlockSize, Environment, GridSize, Thread};
        let axis = index.min(2) as u8;
        let within = |this: &mut Self, axis| {
            this.out.multiply_add(WIDE, special(Block(axis)), special(BlockSize(axis)), special(Thread(axis)))
        };
        let size = |this: &mut Self, axis| {
            this.out.unsigned(Multiply, WIDE, special(GridSize(axis)), special(BlockSize(axis)))
        };
        let value = match builtin {
            BuiltIn::LocalInvocationId => special(Thread(axis)),
            BuiltIn::WorkgroupId => special(Block(axis)),
            BuiltIn::WorkgroupSize | BuiltIn::EnqueuedWorkgroupSize => special(BlockSize(axis)),
            BuiltIn::NumWorkgroups => special(GridSize(axis)),
            BuiltIn::GlobalOffset => special(Environment(axis)),
            BuiltIn::GlobalSize => size(self, axis),
            BuiltIn::GlobalInvocationId => {
                let within = within(self, axis);
                self.out.unsigned(Add, WIDE, within, special(Environment(axis)))
            }
            BuiltIn::GlobalLinearId => [1, 0].into_iter().fold(within(self, 2), |higher, axis| {
                let (size, within) = (size(self, axis), within(self, axis));
                self.out.multiply_add(WIDE, higher, size, within)
            }),
            BuiltIn::LocalInvocationIndex => self.local_index(),
            BuiltIn::WorkDim => [1, 2].into_iter().fold(Constant(1), |lower, axis| {
                let size = size(self, axis);
                let is_used = self.out.compare(GREATER, WIDE, false, size, Constant(1));
                self.out.select(WORD, is_used, Constant(u64::from(axis) + 1), lower)
            }),
            BuiltIn::SubgroupMaxSize => SUB_GROUP_SIZE,
            BuiltIn::SubgroupSize => self.sub_group_count(),
            BuiltIn::SubgroupLocalInvocationId => self.sub_group_index(),
            BuiltIn::SubgroupId => {
                let own = self.local_index();
                self.word(Divide, own, SUB_GROUP_SIZE)
            }
            BuiltIn::NumSubgroups | BuiltIn::NumEnqueuedSubgroups => {
                let all = self.count(BlockSize);
                let last = self.word(Subtract, all, Constant(1));
                let last = self.word(Divide, last, SUB_GROUP_SIZE);
                self.word(Add, last, Constant(1))
            }
            BuiltIn::SubgroupEqMask
            | BuiltIn::SubgroupGeMask
            | BuiltIn::SubgroupGtMask
            | BuiltIn::SubgroupLeMask
            | BuiltIn::SubgroupLtMask => {
                let (own, count) = (self.sub_group_index(), self.sub_group_count());
                let next = self.word(Add, own, Constant(1));
                let [from, to] = match builtin {
                    _ if index > 0 => [own, own],
                    BuiltIn::SubgroupEqMask => [own, next],
                    BuiltIn::SubgroupGeMask => [own, count],
                    BuiltIn::SubgroupGtMask => [next, count],
                    BuiltIn::SubgroupLeMask => [Constant(0), next],
                    _ => [Constant(0), own],
                }
                .map(|count| self.ones(count));
                self.word(Xor, from, to)
            }
            other => return Err(format!("the built-in variable `{other:?}`")),
        };
        Ok(match value {
            Operand::Register(register) if self.out.width(register) != of.width() => {
                self.out.copy(of.width(), value).into()
            }
            _ => value,
        })
    }
}
