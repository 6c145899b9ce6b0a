//! Operations across a sub-group or a work-group.

use std::sync::Arc;

use smallvec::smallvec;
use spirv::{GroupOperation, Op, Scope};

use super::builtins::SUB_GROUP_SIZE;
use super::link::SCRATCH;
use super::lower::{Expression, Lowering, Value};
use super::types::{Scalar, WIDE, WORD};
use super::words::take;
use super::{Id, Result};
use crate::ir::Operand::{self, Constant};
use crate::ir::{self, LANES, Lanes, Routine, Space, Special, lanes};
use crate::ops::collective::{self, Vote};
use crate::ops::compare::{EQUAL, LESS};
use crate::ops::float::{self, Mode, Operation};
use crate::ops::integer::Binary::{self, *};

/// How two values become one, and the value that changes no other.
#[derive(Clone)]
struct Fold(Arc<dyn Fn(u64, u64) -> u64 + Send + Sync>, u64);

/// The fold of a group instruction, and whether only the work items that are running take part.
fn fold(op: Op, of: Scalar) -> Option<(Fold, bool)> {
    let name = format!("{op:?}");
    let (name, is_loose) = name
        .strip_prefix("GroupNonUniform")
        .map(|it| (it, true))
        .or(name.strip_prefix("Group").map(|it| (it, false)))?;
    let integer = |operation: Binary, signed, identity| {
        Some(Fold(Arc::new(move |a, b| operation.exactly(of.int(signed), a, b) as u64), identity))
    };
    let float = |operation, identity: fn(crate::ops::Format) -> u64| {
        let mode = Mode::plain(of.format().ok()?);
        Some(Fold(
            Arc::new(move |a, b| float::evaluate(operation, mode, [a, b, 0].map(|it| mode.source(it)))),
            identity(mode.format),
        ))
    };
    let fold = match name.trim_end_matches("KHR") {
        "IAdd" => integer(Add, false, 0),
        "IMul" => integer(Multiply, false, 1),
        "UMin" => integer(Min, false, of.mask()),
        "UMax" => integer(Max, false, 0),
        "SMin" => integer(Min, true, of.mask() >> 1),
        "SMax" => integer(Max, true, (of.mask() >> 1) + 1),
        "BitwiseAnd" | "LogicalAnd" | "All" => integer(And, false, of.mask()),
        "BitwiseOr" | "LogicalOr" | "Any" => integer(Or, false, 0),
        "BitwiseXor" | "LogicalXor" => integer(Xor, false, 0),
        "FAdd" => float(Operation::Add, |_| 0),
        "FMul" => float(Operation::Multiply, |format| format.one()),
        "FMin" => float(Operation::Min, |format| format.infinity()),
        "FMax" => float(Operation::Max, |format| format.infinity() | format.sign()),
        _ => None,
    };
    Some((fold?, is_loose))
}

/// Gives each lane the fold of the members of its mask that a scan or a reduction covers.
fn scan(Fold(combine, identity): Fold, how: GroupOperation) -> Routine {
    if !matches!(how, GroupOperation::InclusiveScan | GroupOperation::ExclusiveScan) {
        return collective::reduce(move |a, b| combine(a, b));
    }
    Routine::warp(move |Lanes { active, sources, results, .. }| {
        // The members of a mask lie together, so one pass does for all.
        let mut so_far: Option<(u64, u64)> = None;
        for lane in lanes(*active) {
            let (mask, own) = (sources[0][lane], sources[1][lane]);
            let before = so_far.filter(|it| it.0 == mask).map(|it| it.1);
            let with_own = before.map_or(own, |before| combine(before, own));
            results[0][lane] = if how == GroupOperation::InclusiveScan { with_own } else { before.unwrap_or(identity) };
            so_far = Some((mask, with_own));
        }
    })
}

impl Lowering<'_> {
    /// The lanes of the sub-group, or with `is_loose` those of them that are running.
    pub(super) fn members(&mut self, is_loose: bool) -> Operand {
        self.cluster(SUB_GROUP_SIZE, is_loose)
    }

    /// The same for the lanes that are in one cluster of this size.
    fn cluster(&mut self, size: Operand, is_loose: bool) -> Operand {
        let (ones, out) = (self.ones(size), &mut self.out);
        let whole = out.unsigned(Subtract, WORD, Constant(0), size);
        let first = out.unsigned(And, WORD, Operand::Special(Special::Lane), whole);
        let all = out.unsigned(ShiftLeft, WORD, ones, first);
        let running = if is_loose { out.compute(collective::active_lanes(), WORD, &[]) } else { return all };
        out.unsigned(And, WORD, all, running)
    }

    fn collective(&mut self, routine: Routine, of: Scalar, sources: &[Operand]) -> Operand {
        self.out.value(ir::Op::Collective("group", Some(routine)), of, sources)
    }

    /// A value as the work item with this index in the sub-group has it.
    fn shuffle(&mut self, id: Id, index: Operand, is_loose: bool) -> Result<Value> {
        let (members, first) = (self.members(is_loose), self.first_lane());
        let (scalars, value) = (self.unit().scalars(self.type_of(id)?)?, self.value(id)?);
        let index = self.out.unsigned(Min, WORD, index, Constant(LANES as u64));
        let from = self.out.unsigned(Add, WORD, first, index);
        let each = |((_, of), scalar)| self.collective(collective::shuffle(), of, &[members, scalar, from]);
        Ok(scalars.into_iter().zip(value).map(each).collect())
    }

    /// The shuffles of `SPV_INTEL_subgroups` that run on from one value into another.
    fn shuffle_pair(&mut self, [low, high]: [Id; 2], index: Operand, ty: Id) -> Result<Value> {
        let (last, of) = (self.out.unsigned(Subtract, WORD, SUB_GROUP_SIZE, Constant(1)), self.unit().element(ty)?);
        let (is_low, index) =
            (self.out.compare(LESS, WORD, false, index, SUB_GROUP_SIZE), self.out.unsigned(And, WORD, index, last));
        let (low, high) = (self.shuffle(low, index, true)?, self.shuffle(high, index, true)?);
        Ok(low.into_iter().zip(high).map(|(low, high)| self.out.select(of, is_low, low, high)).collect())
    }

    fn scratch(&mut self, index: Operand) -> Operand {
        self.offset(Operand::Shared(SCRATCH), index, 8)
    }

    /// Each warp folds its own values, and then those that the others have left in shared memory.
    fn fold_group(&mut self, fold: &Fold, how: GroupOperation, of: Scalar, value: Operand) -> Operand {
        let (all, warp) = (Constant(u32::MAX.into()), Operand::Special(Special::Warp));
        let access = ir::Access { space: Space::Shared, offset: 0, size: of.size() as u8, align: None, strong: false };
        let (own, place) =
            (self.collective(scan(fold.clone(), GroupOperation::Reduce), of, &[all, value]), self.scratch(warp));
        self.out.emit(ir::Op::Store(access), &[], &[place, own]);
        self.barrier();
        let (threads, is_scan) = (self.count(Special::BlockSize), how != GroupOperation::Reduce);
        let end = if is_scan { self.out.unsigned(Multiply, WORD, warp, Constant(LANES as u64)) } else { threads };
        let (sum, combine) = (self.out.copy(of.width(), Constant(fold.1)), Arc::clone(&fold.0));
        let combine = Routine::scalar(move |a: u64, b: u64| combine(a, b));
        self.out.repeat(WORD, [Constant(0), end, Constant(LANES as u64)], |out, thread| {
            let offset = out.unsigned(ShiftRight, WORD, thread, Constant(2));
            let place = out.unsigned(Add, WORD, offset, Operand::Shared(SCRATCH));
            let theirs = out.value(ir::Op::Load(access, false), of, &[place]);
            out.emit(ir::Op::Compute(combine.clone()), &[sum], &[sum.into(), theirs]);
        });
        self.barrier();
        let within =
            if is_scan { self.collective(scan(fold.clone(), how), of, &[all, value]) } else { return sum.into() };
        self.out.compute(combine, of, &[sum.into(), within])
    }

    fn broadcast_group(&mut self, id: Id, from: Id) -> Result<Value> {
        let (by, mut is_source) = (self.element_of(from)?, Constant(1));
        let from = self.value(from)?;
        for (axis, &index) in (0..).zip(&from) {
            let own = if from.len() == 1 { self.local_index() } else { Operand::Special(Special::Thread(axis)) };
            let is_same = self.out.compare(EQUAL, by, false, own, index);
            is_source = self.out.unsigned(And, Scalar::Bool, is_same, is_source);
        }
        let (of, place) = (self.element_of(id)?, Operand::Shared(SCRATCH));
        let access = ir::Access { space: Space::Shared, offset: 0, size: of.size() as u8, align: None, strong: false };
        let value = self.value(id)?;
        let each = |scalar| {
            self.out.when(is_source, true, |out| out.emit(ir::Op::Store(access), &[], &[place, scalar]));
            self.barrier();
            (self.out.value(ir::Op::Load(access, false), of, &[place]), self.barrier()).0
        };
        Ok(value.into_iter().map(each).collect())
    }

    /// The address of each element of a block's value for this work item.
    fn block(&mut self, pointer: Id, ty: Id) -> Result<(Space, Scalar, Vec<Operand>)> {
        let ((space, first, _), of, own) = (self.address(pointer)?, self.unit().element(ty)?, self.sub_group_index());
        let count = self.unit().scalars(ty)?.len() as u64;
        let address = |at: u64| {
            let index = self.out.multiply_add(WIDE, SUB_GROUP_SIZE, Constant(at), own);
            self.offset(first, index, of.size())
        };
        Ok((space, of, (0..count).map(address).collect()))
    }

    pub(super) fn block_write(&mut self, operands: &[u32]) -> Result<()> {
        let [pointer, id] = take(operands)?;
        let (space, of, addresses) = self.block(pointer, self.type_of(id)?)?;
        let value = self.value(id)?;
        addresses
            .into_iter()
            .zip(value)
            .for_each(|(to, scalar)| self.store_scalars(space, to, &[(0, of)], &[scalar], of.size(), false));
        Ok(())
    }

    /// Each work item copies its share of the elements, and the wait is a barrier.
    fn copy_together(&mut self, operands: &[u32]) -> Result<Value> {
        let [scope, to, from, count, stride, event] = take(operands)?;
        let ((space, to, element), from) = (self.address(to)?, self.scalar(from)?);
        let (count, stride, size) = (
            self.integer(count, WIDE, false)?,
            self.integer(stride, WIDE, false)?,
            Constant(self.unit().ty(element)?.size),
        );
        let (own, all) = match self.scope(scope)? {
            Scope::Workgroup => (self.local_index(), self.count(Special::BlockSize)),
            _ => (self.sub_group_index(), self.sub_group_count()),
        };
        let pitch = self.out.unsigned(Multiply, WIDE, stride, size);
        let pitches = if space == Space::Shared { [size, pitch] } else { [pitch, size] };
        self.out.repeat(WIDE, [own, count, all], |out, index| {
            let [to, from] = [(to, pitches[0]), (from, pitches[1])]
                .map(|(first, pitch)| out.multiply_add(WIDE, index, pitch, first));
            out.emit(
                ir::Op::Copy { to: Space::Generic, from: Space::Generic, align: 1, deferred: false },
                &[],
                &[to, from, size, size],
            );
        });
        self.value(event)
    }

    fn fold_of(&mut self, it: Expression<'_>, fold: &Fold, is_loose: bool) -> Result<Value> {
        let is_vote = matches!(it.op, Op::GroupAll | Op::GroupAny | Op::GroupNonUniformAll | Op::GroupNonUniformAny);
        let [scope, how, id] = if is_vote {
            take(it.operands).map(|[scope, id]| [scope, GroupOperation::Reduce as u32, id])?
        } else {
            take(it.operands)?
        };
        let (how, of) =
            (GroupOperation::from_u32(how).ok_or("an unknown group operation")?, self.unit().element(it.ty)?);
        let size = it.operands.get(3).map_or(Ok(SUB_GROUP_SIZE), |&size| self.integer(size, WORD, false))?;
        let members = (self.scope(scope)? != Scope::Workgroup).then(|| self.cluster(size, is_loose));
        let value = self.value(id)?;
        let each = |scalar| match members {
            Some(members) => self.collective(scan(fold.clone(), how), of, &[members, scalar]),
            None => self.fold_group(fold, how, of, scalar),
        };
        Ok(value.into_iter().map(each).collect())
    }

    /// What is asked of the first word of a ballot.
    fn of_ballot(&mut self, id: Id, bits: Operand, ask: fn(u32) -> u32) -> Result<Value> {
        let (ballot, bits) = (*self.value(id)?.first().ok_or("an empty ballot")?, self.ones(bits));
        let counted = self.out.unsigned(And, WORD, ballot, bits);
        Ok(smallvec![self.out.compute(Routine::scalar(ask), WORD, &[counted])])
    }

    pub(super) fn group(&mut self, it: Expression<'_>) -> Result<Option<Value>> {
        let Expression { op, ty, operands, .. } = it;
        if let Some((fold, is_loose)) = self.unit().element(ty).ok().and_then(|of| fold(op, of)) {
            return self.fold_of(it, &fold, is_loose).map(Some);
        }
        // The value and the number that a shuffle takes. Intel's have no scope before them.
        let pair = take::<2>(operands.get(usize::from(!format!("{op:?}").ends_with("INTEL"))..).unwrap_or_default());
        let relative = |this: &mut Self, operation: Binary, by: Id| {
            let (own, by) = (this.sub_group_index(), this.integer(by, WORD, false)?);
            Ok::<_, String>(this.out.unsigned(operation, WORD, own, by))
        };
        Ok(Some(match op {
            Op::GroupAsyncCopy => self.copy_together(operands)?,
            Op::GroupBroadcast if self.scope(take::<1>(operands)?[0])? == Scope::Workgroup => {
                pair.and_then(|[id, from]| self.broadcast_group(id, from))?
            }
            Op::GroupBroadcast
            | Op::GroupNonUniformBroadcast
            | Op::GroupNonUniformShuffle
            | Op::SubgroupShuffleINTEL => {
                let [id, index] = pair?;
                let (by, index) = (self.element_of(index)?, *self.value(index)?.first().ok_or("an empty index")?);
                let index = self.out.resize(by, WORD, false, index);
                self.shuffle(id, index, op != Op::GroupBroadcast)?
            }
            Op::GroupNonUniformShuffleXor
            | Op::SubgroupShuffleXorINTEL
            | Op::GroupNonUniformShuffleUp
            | Op::GroupNonUniformShuffleDown => {
                let [id, by] = pair?;
                let index = relative(
                    self,
                    match op {
                        Op::GroupNonUniformShuffleUp => Subtract,
                        Op::GroupNonUniformShuffleDown => Add,
                        _ => Xor,
                    },
                    by,
                )?;
                self.shuffle(id, index, true)?
            }
            Op::SubgroupShuffleDownINTEL | Op::SubgroupShuffleUpINTEL => {
                let ([low, high, by], is_up) = (take(operands)?, op == Op::SubgroupShuffleUpINTEL);
                let index = relative(self, if is_up { Subtract } else { Add }, by)?;
                let index = if is_up { self.out.unsigned(Add, WORD, index, SUB_GROUP_SIZE) } else { index };
                self.shuffle_pair([low, high], index, ty)?
            }
            Op::GroupNonUniformElect | Op::GroupNonUniformBroadcastFirst => {
                let (members, first) = (self.members(true), self.first_lane());
                let leader = self.out.compute(Routine::scalar(u32::trailing_zeros), WORD, &[members]);
                let index = self.out.unsigned(Subtract, WORD, leader, first);
                match operands.get(1) {
                    Some(&id) => self.shuffle(id, index, true)?,
                    None => smallvec![self.out.compare(EQUAL, WORD, false, leader, Operand::Special(Special::Lane))],
                }
            }
            Op::GroupNonUniformBallot => {
                let (members, first, flag) =
                    (self.members(true), self.first_lane(), self.scalar(take::<2>(operands)?[1])?);
                let ballot = self.collective(collective::vote(Vote::Ballot), WORD, &[members, flag]);
                smallvec![self.out.unsigned(ShiftRight, WORD, ballot, first), Constant(0), Constant(0), Constant(0)]
            }
            Op::GroupNonUniformBallotBitCount => {
                let ([_, how, id], own) = (take(operands)?, self.sub_group_index());
                let next = self.out.unsigned(Add, WORD, own, Constant(1));
                self.of_ballot(
                    id,
                    *[SUB_GROUP_SIZE, next, own].get(how as usize).ok_or("an unknown group operation")?,
                    u32::count_ones,
                )?
            }
            Op::GroupNonUniformBallotFindLSB => {
                self.of_ballot(take::<2>(operands)?[1], SUB_GROUP_SIZE, u32::trailing_zeros)?
            }
            Op::GroupNonUniformBallotFindMSB => {
                self.of_ballot(take::<2>(operands)?[1], SUB_GROUP_SIZE, |bits| bits.checked_ilog2().unwrap_or(0))?
            }
            Op::SubgroupBlockReadINTEL => {
                let (space, of, addresses) = self.block(take::<1>(operands)?[0], ty)?;
                addresses
                    .into_iter()
                    .map(|from| Ok(self.load_scalars(space, from, &[(0, of)], of.size(), false)?[0]))
                    .collect::<Result<_>>()?
            }
            _ => return Ok(None),
        }))
    }
}
