//! Atomics, fences and barriers.

use std::sync::Arc;

use smallvec::smallvec;
use spirv::{MemorySemantics, Op, Scope};

use super::lower::{Expression, Lowering, Value};
use super::types::{Scalar, WIDE, WORD};
use super::words::take;
use super::{Id, Result};
use crate::ir::Operand::{self, Constant};
use crate::ir::{self, Access, Space, Special, Thread};
use crate::ops::atomic::{self, Float, Integer};
use crate::ops::compare::{EQUAL, GREATER, LESS};
use crate::ops::integer::Binary;

fn strong(space: Space, of: Scalar, offset: i64) -> Access {
    Access { space, offset, size: of.size() as u8, align: None, strong: true }
}

impl Lowering<'_> {
    /// Releases, if the semantics may say so. Every strong read acquires. What is not a constant counts as the strongest.
    fn release(&mut self, scope: Id, semantics: Id) -> Result<()> {
        let releases =
            MemorySemantics::RELEASE | MemorySemantics::ACQUIRE_RELEASE | MemorySemantics::SEQUENTIALLY_CONSISTENT;
        if self.constant(semantics)?.is_none_or(|it| it as u32 & releases.bits() != 0) {
            let is_near = self.constant(scope)?.is_some_and(|it| it >= Scope::Workgroup as u64);
            self.out.emit(ir::Op::Fence(if is_near { ir::Scope::Block } else { ir::Scope::Device }), &[], &[]);
        }
        Ok(())
    }

    pub(super) fn atomic(&mut self, it: Expression<'_>) -> Result<Option<Value>> {
        let (of, operands) = (self.unit().element(it.ty), it.operands);
        let integer = |operation, signed| of.clone().map(|of| atomic::integer(operation, of.bits(), signed));
        let float = |operation| Ok::<_, String>(atomic::float(operation, of.clone()?.format()?, 1));
        let update = match it.op {
            Op::AtomicLoad => None,
            Op::AtomicExchange => Some(integer(Integer::Exchange, false)?),
            Op::AtomicCompareExchange | Op::AtomicCompareExchangeWeak => Some(integer(Integer::CompareAndSwap, false)?),
            Op::AtomicIAdd | Op::AtomicIIncrement | Op::AtomicIDecrement => Some(integer(Integer::Add, false)?),
            Op::AtomicISub => Some(integer(Integer::Subtract, false)?),
            Op::AtomicSMin | Op::AtomicUMin => Some(integer(Integer::Min, it.op == Op::AtomicSMin)?),
            Op::AtomicSMax | Op::AtomicUMax => Some(integer(Integer::Max, it.op == Op::AtomicSMax)?),
            Op::AtomicAnd => Some(integer(Integer::And, false)?),
            Op::AtomicOr => Some(integer(Integer::Or, false)?),
            Op::AtomicXor => Some(integer(Integer::Xor, false)?),
            Op::AtomicFAddEXT => Some(float(Float::Add)?),
            Op::AtomicFMinEXT => Some(float(Float::Min)?),
            Op::AtomicFMaxEXT => Some(float(Float::Max)?),
            _ => return Ok(None),
        };
        let ([pointer, scope, semantics], of) = (take(operands)?, of?);
        let (space, address, _) = self.address(pointer)?;
        let Some(update) = update else {
            return Ok(Some(smallvec![self.out.value(ir::Op::Load(strong(space, of, 0), false), of, &[address])]));
        };
        let values = match it.op {
            Op::AtomicIIncrement => smallvec![Constant(1)],
            Op::AtomicIDecrement => smallvec![Constant(of.mask())],
            _ if update.compares => {
                take(operands).and_then(|[_, _, _, _, new, expected]| self.joined(&[expected, new]))?
            }
            _ => self.value(take::<4>(operands)?[3])?,
        };
        self.release(scope, semantics)?;
        let sources = [&[address], &values[..]].concat();
        Ok(Some(smallvec![self.out.value(ir::Op::Atomic(strong(space, of, 0), update), of, &sources)]))
    }

    /// Lowers an instruction that orders work items and gives nothing. Says whether it is one.
    pub(super) fn synchronization(&mut self, op: Op, operands: &[u32]) -> Result<bool> {
        match op {
            Op::AtomicStore => {
                let [pointer, scope, semantics, value] = take(operands)?;
                let ((space, address, _), of, value) =
                    (self.address(pointer)?, self.element_of(value)?, self.scalar(value)?);
                self.release(scope, semantics)?;
                self.out.emit(ir::Op::Store(strong(space, of, 0)), &[], &[address, value]);
            }
            Op::MemoryBarrier => take(operands).and_then(|[scope, semantics]| self.release(scope, semantics))?,
            Op::ControlBarrier => {
                let [who, scope, semantics] = take(operands)?;
                self.meet(who)?;
                if self.constant(scope)?.is_none_or(|it| it <= Scope::Device as u64) {
                    self.release(scope, semantics)?;
                }
            }
            Op::GroupWaitEvents => self.meet(take::<1>(operands)?[0])?,
            Op::SubgroupBlockWriteINTEL => self.block_write(operands)?,
            Op::SubgroupBlockPrefetchINTEL => {}
            _ => return Ok(false),
        }
        Ok(true)
    }

    pub(super) fn scope(&mut self, id: Id) -> Result<Scope> {
        self.constant(id)?
            .and_then(|it| Scope::from_u32(it as u32))
            .ok_or_else(|| "a group that is not known before the launch".into())
    }

    fn meet(&mut self, who: Id) -> Result<()> {
        match self.scope(who)? {
            Scope::Workgroup => self.barrier(),
            Scope::Subgroup => {
                let members = self.members(false);
                self.out.emit(ir::Op::Collective("barrier", None), &[], &[members]);
            }
            Scope::Invocation => {}
            _ => self.grid_barrier()?,
        }
        Ok(())
    }

    /// Unlike CUDA's, it must be reached by work items that would rather have ended.
    pub(super) fn barrier(&mut self) {
        let (op, all) = (ir::Op::Barrier { waits: true, aligned: true }, self.count(Special::BlockSize));
        let arrived = self.out.value(op, WORD, &[Constant(0), Constant(0), Constant(1)]);
        let report = |thread: &mut dyn Thread, counts: &[u64], _: &mut [u64]| {
            thread.report_divergence(format!(
                "passes a barrier that only {} of the group's {} work items reach",
                counts[0], counts[1]
            ));
            Ok(())
        };
        let is_short = self.out.compare(LESS, WORD, false, arrived, all);
        self.out.when(is_short, true, |out| out.emit(ir::Op::Service(Arc::new(report)), &[], &[arrived, all]));
    }

    /// Each group's first work item counts itself in. The last to do so starts the next round, for which the others wait.
    fn grid_barrier(&mut self) -> Result<()> {
        let counter = self.program.grid_barriers[self.frame.unit].ok_or("a barrier of all work-groups in this form")?;
        let (counter, [again, done]) = (Operand::Variable(counter), [(); 2].map(|()| self.out.label()));
        let [count, round] = [0, 4].map(|offset| strong(Space::Global, WORD, offset));
        self.barrier();
        let (own, groups, out) = (self.local_index(), self.count(Special::GridSize), &mut self.out);
        let is_other = out.compare(GREATER, WORD, false, own, Constant(0));
        out.when(is_other, true, |out| out.branch(done));
        let (before, last) = (
            out.value(ir::Op::Load(round, false), WORD, &[counter]),
            out.unsigned(Binary::Subtract, WIDE, groups, Constant(1)),
        );
        out.emit(ir::Op::Fence(ir::Scope::Device), &[], &[]);
        let ticket =
            out.value(ir::Op::Atomic(count, atomic::integer(Integer::Increment, 32, false)), WORD, &[counter, last]);
        let is_last = out.compare(EQUAL, WORD, false, ticket, last);
        out.when(is_last, true, |out| {
            out.emit(ir::Op::Fence(ir::Scope::Device), &[], &[]);
            out.emit(ir::Op::Atomic(round, atomic::integer(Integer::Add, 32, false)), &[], &[counter, Constant(1)]);
        });
        out.place(again);
        let now = out.value(ir::Op::Load(round, false), WORD, &[counter]);
        let waits = out.compare(EQUAL, WORD, false, now, before);
        out.when(waits, true, |out| out.branch(again));
        out.place(done);
        self.barrier();
        Ok(())
    }
}
