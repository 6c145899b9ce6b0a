//! Types, and how their values lie in memory.

use spirv::{Op, StorageClass};

use super::unit::Unit;
use super::words::take;
use super::{Id, Result};
use crate::ir::Width;
use crate::ops::{Format, Int};

/// How deep types and constants nest at most.
pub(super) const MAX_DEPTH: u32 = 64;
/// The most scalars of a value that is kept in registers.
const MAX_SCALARS: u64 = 4096;
const MAX_SIZE: u64 = 1 << 40;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Scalar {
    Bool,
    /// Of so many bits. A pointer has 64.
    Int(u32),
    Float(Format),
}

pub(super) const WIDE: Scalar = Scalar::Int(64);
pub(super) const WORD: Scalar = Scalar::Int(32);

impl Scalar {
    pub(super) fn bits(self) -> u32 {
        match self {
            Self::Bool => 1,
            Self::Int(bits) => bits,
            Self::Float(format) => format.bits(),
        }
    }

    pub(super) fn size(self) -> u64 {
        self.bits().div_ceil(8).next_power_of_two().into()
    }

    pub(super) fn mask(self) -> u64 {
        u64::MAX >> (64 - self.bits())
    }

    pub(super) fn width(self) -> Width {
        match self {
            Self::Bool => Width::Flag,
            _ if self.bits() <= 32 => Width::Word,
            _ => Width::Wide,
        }
    }

    pub(super) fn int(self, signed: bool) -> Int {
        Int { bits: self.bits(), signed }
    }

    pub(super) fn format(self) -> Result<Format> {
        if let Self::Float(format) = self { Ok(format) } else { Err("arithmetic of floats on another type".into()) }
    }
}

#[derive(Clone, Debug)]
pub(super) enum Shape {
    /// `void`, or a function.
    Nothing,
    Scalar(Scalar),
    Pointer(StorageClass, Id),
    /// An array or a vector: the element, and how many.
    Repeated(Id, u64),
    /// Each member's offset, the scalars before it, and its type.
    Struct(Vec<(u64, u64, Id)>),
}

#[derive(Clone, Debug)]
pub(super) struct Type {
    pub shape: Shape,
    pub size: u64,
    pub align: u64,
    pub scalars: u64,
    /// The instruction that declares it, if it is a handle.
    pub opaque: Option<Op>,
    depth: u32,
}

impl Type {
    fn flat(shape: Shape, size: u64) -> Self {
        Self { shape, size, align: size.max(1), scalars: size.min(1), opaque: None, depth: 0 }
    }
}

impl Unit {
    /// Adds the type that an instruction declares. Says whether it is such an instruction.
    pub(super) fn declare_type(&mut self, op: Op, operands: &[u32]) -> Result<bool> {
        let scalar = |scalar: Scalar| Type::flat(Shape::Scalar(scalar), scalar.size());
        let class = |number| StorageClass::from_u32(number).ok_or_else(|| format!("the storage class {number}"));
        let declared = match (op, operands.get(1..).unwrap_or_default()) {
            (Op::TypeVoid | Op::TypeFunction | Op::TypeOpaque, _) => Type::flat(Shape::Nothing, 0),
            (Op::TypeBool, _) => scalar(Scalar::Bool),
            (Op::TypeInt, &[bits @ 2..=64, ..]) => scalar(Scalar::Int(bits)),
            (Op::TypeFloat, &[16]) => scalar(Scalar::Float(Format::F16)),
            (Op::TypeFloat, &[16, 0]) => scalar(Scalar::Float(Format::BF16)),
            (Op::TypeFloat, &[32]) => scalar(Scalar::Float(Format::F32)),
            (Op::TypeFloat, &[64]) => scalar(Scalar::Float(Format::F64)),
            (Op::TypePointer, &[number, to]) => Type::flat(Shape::Pointer(class(number)?, to), 8),
            (Op::TypeForwardPointer, &[number]) => Type::flat(Shape::Pointer(class(number)?, 0), 8),
            (Op::TypeVector, &[element, count @ 1..=1024])
                if matches!(self.ty(element)?.shape, Shape::Scalar(_) | Shape::Pointer(..)) =>
            {
                let size = self.ty(element)?.size * u64::from(count.next_power_of_two());
                Type { size, align: size, ..self.repeated(element, count.into())? }
            }
            (Op::TypeArray, &[element, length]) => self.repeated(element, self.number(length)?)?,
            (Op::TypeRuntimeArray, &[element]) => self.repeated(element, 0)?,
            (Op::TypeStruct, members) => self.structure(members, self.notes(take::<1>(operands)?[0]).is_packed)?,
            (Op::TypeInt | Op::TypeFloat | Op::TypePointer | Op::TypeVector | Op::TypeArray, _) => {
                return Err(format!("an `Op{op:?}` that is malformed or of an unusual size"));
            }
            // Events, images and the like are handles. What uses them may not be implemented.
            _ if format!("{op:?}").starts_with("Type") => Type { opaque: Some(op), ..scalar(WIDE) },
            _ => return Ok(false),
        };
        if declared.depth > MAX_DEPTH || declared.size > MAX_SIZE {
            return Err(format!("a type of more than {MAX_DEPTH} levels or 1 TiB"));
        }
        // Only a pointer that was declared ahead may be declared again, so no type can hold itself.
        let is_pointer = matches!(declared.shape, Shape::Pointer(..));
        match self.types.insert(take::<1>(operands)?[0], declared) {
            Some(old) if !(is_pointer && matches!(old.shape, Shape::Pointer(_, 0))) => {
                Err("a type that is declared twice".into())
            }
            _ => Ok(true),
        }
    }

    fn repeated(&self, element: Id, count: u64) -> Result<Type> {
        let Type { size, align, scalars, depth, .. } = *self.ty(element)?;
        let (size, scalars) = (size.saturating_mul(count), scalars.saturating_mul(count));
        Ok(Type { shape: Shape::Repeated(element, count), size, align, scalars, opaque: None, depth: depth + 1 })
    }

    fn structure(&self, members: &[Id], is_packed: bool) -> Result<Type> {
        let (mut whole, mut places) = (Type::flat(Shape::Nothing, 0), Vec::new());
        for &id in members {
            let member = self.ty(id)?;
            let align = if is_packed { 1 } else { member.align };
            let offset = whole.size.next_multiple_of(align);
            places.push((offset, whole.scalars, id));
            (whole.size, whole.align) = (offset + member.size, whole.align.max(align));
            (whole.scalars, whole.depth) = (whole.scalars + member.scalars, whole.depth.max(member.depth + 1));
        }
        Ok(Type { shape: Shape::Struct(places), size: whole.size.next_multiple_of(whole.align), ..whole })
    }

    pub(super) fn ty(&self, id: Id) -> Result<&Type> {
        self.types.get(&id).ok_or_else(|| format!("a use of %{id} as a type, which it is not"))
    }

    /// The scalar that a type is, or is a vector of.
    pub(super) fn element(&self, id: Id) -> Result<Scalar> {
        match self.ty(id)?.shape {
            Shape::Scalar(scalar) => Ok(scalar),
            Shape::Pointer(..) => Ok(WIDE),
            Shape::Repeated(element, 1..) => self.element(element),
            _ => Err("an operation of scalars on another type".into()),
        }
    }

    pub(super) fn pointee(&self, id: Id) -> Result<(StorageClass, Id)> {
        match self.ty(id)?.shape {
            Shape::Pointer(class, to) => Ok((class, to)),
            _ => Err("a use of another type as a pointer".into()),
        }
    }

    /// The offset of a member or an element, the scalars before it, and its type. An array's index is not checked.
    pub(super) fn member(&self, id: Id, index: u64) -> Result<(u64, u64, Id)> {
        match &self.ty(id)?.shape {
            &Shape::Repeated(element, _) => {
                self.ty(element).map(|it| (it.size.wrapping_mul(index), it.scalars.saturating_mul(index), element))
            }
            Shape::Struct(members) if index < members.len() as u64 => Ok(members[index as usize]),
            _ => Err("an index that its type does not have".into()),
        }
    }

    /// Each scalar of a value, with its offset.
    pub(super) fn scalars(&self, id: Id) -> Result<Vec<(u64, Scalar)>> {
        let (mut all, mut left) = (Vec::new(), vec![(0, id)]);
        while let Some((start, id)) = left.pop() {
            let it = self.ty(id)?;
            let count = match &it.shape {
                _ if it.scalars > MAX_SCALARS => return Err(format!("a value of more than {MAX_SCALARS} scalars")),
                _ if it.scalars == 0 => 0,
                Shape::Repeated(_, count) => *count,
                Shape::Struct(members) => members.len() as u64,
                _ => (0, all.push((start, self.element(id)?))).0,
            };
            for index in (0..count).rev() {
                left.push(self.member(id, index).map(|(offset, _, member)| (start + offset, member))?);
            }
        }
        Ok(all)
    }
}
