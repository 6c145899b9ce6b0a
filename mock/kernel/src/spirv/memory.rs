//! Variables, pointers, loads and stores.

use rustc_hash::FxHashSet;
use smallvec::smallvec;
use spirv::{MemoryAccess, Op, StorageClass};

use super::lower::{Expression, Lowering, Value};
use super::types::{Scalar, Shape, WIDE};
use super::words::{Instruction, take};
use super::{Id, Result, builtins};
use crate::ir::{self, Access, Operand, Role, Routine, Space, address};
use crate::ops::compare::{EQUAL, GREATER, LESS};
use crate::ops::integer::Binary;

/// What the operands after a load or a store say: its alignment if they give one, and whether it is volatile.
fn manner(operands: &[u32]) -> (Option<u64>, bool) {
    let flags = MemoryAccess::from_bits_truncate(operands.first().copied().unwrap_or(0));
    let align = operands.get(1).filter(|align| flags.contains(MemoryAccess::ALIGNED) && align.is_power_of_two());
    (align.map(|&align| align.into()), flags.contains(MemoryAccess::VOLATILE))
}

/// The accesses that move some scalars, each with how many it moves. Their first byte is aligned to `align`.
fn accesses(space: Space, scalars: &[(u64, Scalar)], align: u64, strong: bool) -> Vec<(Access, usize)> {
    let runs = scalars.chunk_by(|a, b| a.1.size() == b.1.size() && a.0 + a.1.size() == b.0);
    let mut all = Vec::new();
    for mut run in runs {
        while let Some(&(offset, scalar)) = run.first() {
            let align = align.min(1 << (offset | 32).trailing_zeros());
            // Wider accesses are quicker, but only where they are aligned.
            let count = 1 << run.len().min((align / scalar.size()).max(1) as usize).ilog2();
            let align = Some(align as u8).filter(|_| align < scalar.size());
            all.push((Access { space, offset: offset as i64, size: scalar.size() as u8, align, strong }, count));
            run = &run[count..];
        }
    }
    all
}

impl Lowering<'_> {
    /// A pointer's memory, its value and what it points to.
    pub(super) fn address(&mut self, id: Id) -> Result<(Space, Operand, Id)> {
        let (class, to) = self.unit().pointee(self.type_of(id)?)?;
        let space = match class {
            StorageClass::Workgroup => Space::Shared,
            StorageClass::CrossWorkgroup | StorageClass::UniformConstant => Space::Global,
            _ => Space::Generic,
        };
        Ok((space, self.scalar(id)?, to))
    }

    pub(super) fn load(&mut self, space: Space, from: Operand, ty: Id, align: u64, strong: bool) -> Result<Value> {
        self.load_scalars(space, from, &self.unit().scalars(ty)?, align, strong)
    }

    pub(super) fn load_scalars(
        &mut self,
        mut space: Space,
        mut from: Operand,
        scalars: &[(u64, Scalar)],
        align: u64,
        strong: bool,
    ) -> Result<Value> {
        if let Operand::Constant(known) = from {
            if let Some((builtin, start)) = builtins::at(known) {
                return scalars
                    .iter()
                    .map(|&(offset, of)| self.builtin(builtin, (start + offset) / of.size(), of))
                    .collect();
            } else if address::space_of(known) == Space::Parameter {
                (space, from) =
                    (Space::Parameter, Operand::Constant(known.wrapping_sub(address::window(Space::Parameter))));
            }
        }
        let registers: Vec<_> = scalars.iter().map(|it| self.out.function.register(it.1.width())).collect();
        let mut left = &registers[..];
        for (access, count) in accesses(space, scalars, align, strong && space != Space::Parameter) {
            self.out.emit(ir::Op::Load(access, false), left.split_off(..count).unwrap_or_default(), &[from]);
        }
        Ok(registers.into_iter().map(Operand::from).collect())
    }

    pub(super) fn store_scalars(
        &mut self,
        space: Space,
        to: Operand,
        scalars: &[(u64, Scalar)],
        mut value: &[Operand],
        align: u64,
        strong: bool,
    ) {
        for (access, count) in accesses(space, scalars, align, strong) {
            self.out.emit(ir::Op::Store(access), &[], &[&[to], value.split_off(..count).unwrap_or_default()].concat());
        }
    }

    fn store(&mut self, space: Space, to: Operand, id: Id, operands: &[u32]) -> Result<()> {
        let ((align, strong), ty, value) = (manner(operands), self.type_of(id)?, self.value(id)?);
        let align = align.unwrap_or(self.unit().ty(ty)?.align);
        self.store_scalars(space, to, &self.unit().scalars(ty)?, &value, align, strong);
        Ok(())
    }

    pub(super) fn copy_bytes(&mut self, to: Operand, from: Operand, size: Operand) {
        let op = ir::Op::Copy { to: Space::Generic, from: Space::Generic, align: 1, deferred: false };
        self.out.emit(op, &[], &[to, from, size, size]);
    }

    /// The address of so many new values of a type on the stack.
    fn allocate(&mut self, id: Id, ty: Id, count: Operand) -> Result<Operand> {
        let (unit, it) = (self.unit(), self.unit().ty(ty)?);
        let (align, name) = (unit.notes(id).align.unwrap_or(1).max(it.align as u32), unit.name(id).into());
        let size = self.out.unsigned(Binary::Multiply, WIDE, count, Operand::Constant(it.size));
        let local = self.out.value(ir::Op::Allocate { align, name }, WIDE, &[size]);
        Ok(self.out.unsigned(Binary::Add, WIDE, local, Operand::Constant(address::window(Space::Local))))
    }

    /// A pointer to a function's own copy of what it is passed by value.
    pub(super) fn private_copy(&mut self, id: Id, ty: Id, given: Value) -> Result<Value> {
        let holds = self.unit().pointee(ty)?.1;
        let own = self.allocate(id, holds, Operand::Constant(1))?;
        self.copy_bytes(own, given[0], Operand::Constant(self.unit().ty(holds)?.size));
        Ok(smallvec![own])
    }

    /// Whether a body only reads through a pointer, so that it needs no copy of what is there.
    pub(super) fn only_reads(&self, body: &[Instruction<'_>], pointer: Id) -> bool {
        let (mut derived, unit) = (FxHashSet::from_iter([pointer]), self.unit());
        let mut is_harmless = |it: &Instruction<'_>| {
            let has = |ids: &[u32]| ids.iter().any(|id| derived.contains(id));
            match (it.op(), it.operands) {
                (
                    Some(
                        Op::Bitcast
                        | Op::PtrCastToGeneric
                        | Op::PtrAccessChain
                        | Op::InBoundsPtrAccessChain
                        | Op::AccessChain
                        | Op::InBoundsAccessChain,
                    ),
                    &[_, id, from, ..],
                ) => {
                    derived.extend(has(&[from]).then_some(id));
                    true
                }
                (
                    Some(
                        Op::Load
                        | Op::Line
                        | Op::LifetimeStart
                        | Op::LifetimeStop
                        | Op::Phi
                        | Op::CompositeExtract
                        | Op::Switch,
                    ),
                    _,
                ) => true,
                (Some(Op::CopyMemory | Op::CopyMemorySized), &[to, ..]) => !has(&[to]),
                (Some(Op::Store), &[to, value, ..]) => !has(&[to, value]),
                (Some(Op::ExtInst), &[_, _, set, ..])
                    if unit.strings.get(&set).is_some_and(|set| set != "OpenCL.std") =>
                {
                    true
                }
                (Some(Op::FunctionCall), &[_, _, callee, ref arguments @ ..]) if has(arguments) => {
                    let callee = unit
                        .functions
                        .iter()
                        .find(|it| it.id == callee)
                        .filter(|it| it.parameters.len() == arguments.len());
                    callee.is_some_and(|it| {
                        it.parameters
                            .iter()
                            .zip(arguments)
                            .all(|(own, &given)| unit.notes(own.0).is_by_value || !has(&[given]))
                    })
                }
                _ => !has(it.operands),
            }
        };
        // A phi may come before the value that it takes.
        body.iter().all(&mut is_harmless)
            && !body.iter().any(|it| it.op() == Some(Op::Phi) && it.operands.iter().any(|id| derived.contains(id)))
    }

    /// Lowers an instruction that writes memory and gives nothing. Says whether it is one.
    pub(super) fn effect(&mut self, op: Op, operands: &[u32]) -> Result<bool> {
        match op {
            Op::Store => {
                let [pointer, value] = take(operands)?;
                let (space, to, _) = self.address(pointer)?;
                self.store(space, to, value, &operands[2..])?;
            }
            Op::CopyMemory | Op::CopyMemorySized => {
                let [to, from] = take(operands)?;
                let ((_, to, holds), from) = (self.address(to)?, self.scalar(from)?);
                let size = if op == Op::CopyMemory {
                    Operand::Constant(self.unit().ty(holds)?.size)
                } else {
                    self.integer(take::<3>(operands)?[2], WIDE, false)?
                };
                self.copy_bytes(to, from, size);
            }
            Op::ImageWrite => self.write_image(take(operands)?)?,
            Op::RestoreMemoryINTEL => {
                let top = self.joined(operands)?;
                self.out.emit(ir::Op::RestoreStack, &[], &top);
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn chain(&mut self, base: Id, indices: &[Id], starts_outside: bool) -> Result<Operand> {
        let ((_, mut address, mut inside), mut fixed, unit) = (self.address(base)?, 0_u64, self.unit());
        for (at, &index) in indices.iter().enumerate() {
            let index = self.integer(index, WIDE, true)?;
            match (&unit.ty(inside)?.shape, index) {
                _ if at == 0 && starts_outside => {}
                (&Shape::Repeated(element, _), _) => inside = element,
                (_, Operand::Constant(index)) => {
                    let (offset, _, member) = unit.member(inside, index)?;
                    (fixed, inside) = (fixed.wrapping_add(offset), member);
                    continue;
                }
                _ => return Err("a member's index that is not constant".into()),
            }
            match (index, unit.ty(inside)?.size) {
                (Operand::Constant(index), size) => fixed = fixed.wrapping_add(index.wrapping_mul(size)),
                (_, size) => address = self.offset(address, index, size),
            }
        }
        Ok(self.offset(address, Operand::Constant(fixed), 1))
    }

    /// An address so many things of a size further on.
    pub(super) fn offset(&mut self, address: Operand, count: Operand, size: u64) -> Operand {
        self.out.multiply_add(WIDE, count, Operand::Constant(size), address)
    }

    pub(super) fn pointer(&mut self, it: Expression<'_>) -> Result<Option<Value>> {
        let (unit, Expression { op, ty, id, operands }) = (self.unit(), it);
        let first = take::<1>(operands).map(|[first]| first);
        Ok(Some(match op {
            Op::Variable => {
                let own = self.allocate(id, unit.pointee(ty)?.1, Operand::Constant(1))?;
                operands.get(1).map_or(Ok(()), |&initial| self.store(Space::Generic, own, initial, &[]))?;
                smallvec![own]
            }
            Op::VariableLengthArrayINTEL => {
                let count = self.integer(first?, WIDE, false)?;
                smallvec![self.allocate(id, unit.pointee(ty)?.1, count)?]
            }
            Op::SaveMemoryINTEL => smallvec![self.out.value(ir::Op::SaveStack, WIDE, &[])],
            Op::Load => {
                let ((space, from, _), (align, strong)) = (self.address(first?)?, manner(&operands[1..]));
                self.load(space, from, ty, align.unwrap_or(unit.ty(ty)?.align), strong)?
            }
            Op::AccessChain | Op::InBoundsAccessChain => smallvec![self.chain(first?, &operands[1..], false)?],
            Op::PtrAccessChain | Op::InBoundsPtrAccessChain => smallvec![self.chain(first?, &operands[1..], true)?],
            Op::PtrCastToGeneric
            | Op::GenericCastToPtr
            | Op::PtrCastToCrossWorkgroupINTEL
            | Op::CrossWorkgroupCastToPtrINTEL => self.value(first?)?,
            Op::GenericCastToPtrExplicit => {
                let wanted = unit.pointee(ty)?.0;
                let cast = move |generic: u64| {
                    let class = match address::space_of(generic) {
                        Space::Shared => StorageClass::Workgroup,
                        Space::Local | Space::Parameter => StorageClass::Function,
                        Space::Generic | Space::Global => StorageClass::CrossWorkgroup,
                    };
                    if class == wanted { generic } else { 0 }
                };
                self.map::<1>(operands, |out, from| {
                    out.compute(Routine::scalar(cast).with_role(Role::Carries(1)), WIDE, &from)
                })?
            }
            Op::PtrEqual => self.map(operands, |out, [a, b]| out.compare(EQUAL, WIDE, false, a, b))?,
            Op::PtrNotEqual => self.map(operands, |out, [a, b]| out.compare(LESS | GREATER, WIDE, false, a, b))?,
            Op::PtrDiff => {
                let (size, of) =
                    (Operand::Constant(unit.ty(unit.pointee(self.type_of(first?)?)?.1)?.size), unit.element(ty)?);
                self.map(operands, |out, [a, b]| {
                    let bytes = out.unsigned(Binary::Subtract, WIDE, a, b);
                    let count = out.integer(Binary::Divide, WIDE, true, bytes, size);
                    out.resize(WIDE, of, true, count)
                })?
            }
            Op::SizeOf => smallvec![Operand::Constant(unit.ty(unit.pointee(self.type_of(first?)?)?.1)?.size)],
            _ => return Ok(None),
        }))
    }
}
