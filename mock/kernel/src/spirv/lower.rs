//! The state of lowering one function, and the values that its instructions name.

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};
use spirv::Op;

use super::builder::{Builder, Label};
use super::constants::Constant;
use super::lines::Position;
use super::link::{Argument, Program, Symbol};
use super::types::{MAX_DEPTH, Scalar, WIDE};
use super::unit::{Global, Unit};
use super::{Id, Result, builtins};
use crate::ir::{self, Location, Operand, Register, Space, Unsupported, address};
use crate::ops::integer::Binary;

/// Registers, and the value that they get.
type Phi = (Vec<Register>, Id);

/// The most steps that lowering one function takes.
const MAX_STEPS: usize = 1 << 22;

/// The scalars of a value.
pub(super) type Value = SmallVec<[Operand; 4]>;

/// An instruction that gives a value.
#[derive(Clone, Copy)]
pub(super) struct Expression<'a> {
    pub op: Op,
    pub ty: Id,
    pub id: Id,
    pub operands: &'a [u32],
}

/// One function's body, where it is written out.
#[derive(Default)]
pub(super) struct Frame {
    pub unit: usize,
    /// Each with its type.
    pub values: FxHashMap<Id, (Id, Value)>,
    pub labels: FxHashMap<Id, Label>,
    /// By the block that is left and the one that is entered.
    pub phis: FxHashMap<(Id, Id), Vec<Phi>>,
    pub block: Id,
    /// The blocks that it branches to.
    pub targets: Vec<Id>,
    pub position: Position,
    /// Where the call is.
    pub caller: Location,
}

pub(super) struct Lowering<'a> {
    pub program: &'a Program,
    pub out: Builder,
    pub frame: Frame,
    /// The functions that are being written out, outermost first.
    pub inlined: Vec<u32>,
    steps: usize,
    depth: u32,
}

/// A function of the program, or after those the body of a kernel.
pub(super) fn function(program: &Program, index: u32) -> std::result::Result<ir::Function, Unsupported> {
    let mut lowering =
        Lowering { program, out: Builder::default(), frame: Frame::default(), inlined: Vec::new(), steps: 0, depth: 0 };
    let lowered = match (index as usize).checked_sub(program.functions.len()) {
        Some(kernel) => lowering.kernel(kernel),
        None => lowering.callee(index),
    };
    match lowered {
        Ok(()) => Ok(lowering.out.finish()),
        Err(what) => Err(Unsupported { what, location: lowering.out.location }),
    }
}

impl<'a> Lowering<'a> {
    fn kernel(&mut self, kernel: usize) -> Result<()> {
        let (index, parameters) = &self.program.kernels[kernel];
        let ((unit, declarations, function), mut arguments) = (self.program.function(*index), Vec::new());
        self.frame.unit = unit;
        for (&(argument, place), &(id, ty)) in parameters.iter().zip(&function.parameters) {
            let address = Operand::Constant(address::window(Space::Parameter) + u64::from(place.offset));
            arguments.push(match argument {
                Argument::Local(variable) => smallvec![self.shared(variable)],
                _ if declarations.notes(id).is_by_value => smallvec![address],
                _ => self.load(Space::Generic, address, ty, 1, false)?,
            });
        }
        self.inline(*index, arguments).map(drop)
    }

    fn callee(&mut self, index: u32) -> Result<()> {
        let ((unit, declarations, function), mut arguments) = (self.program.function(index), Vec::new());
        (self.frame.unit, self.out.function.name) = (unit, declarations.name(function.id));
        for &(_, ty) in &function.parameters {
            let registers = self.registers(ty)?;
            arguments.push(registers.iter().map(|&it| it.into()).collect());
            self.out.function.parameters.extend(registers);
        }
        self.out.function.results = self.inline(index, arguments)?;
        Ok(())
    }

    pub(super) fn unit(&self) -> &'a Unit {
        &self.program.units[self.frame.unit]
    }

    /// Counts some work, so that a small module cannot take long.
    pub(super) fn spend(&mut self, steps: usize) -> Result<()> {
        self.steps += steps;
        if self.steps + self.out.function.instructions.len() > MAX_STEPS {
            Err("so many instructions".into())
        } else {
            Ok(())
        }
    }

    /// New ones for a value of a type.
    pub(super) fn registers(&mut self, ty: Id) -> Result<Vec<Register>> {
        let scalars = self.unit().scalars(ty)?;
        self.spend(scalars.len())?;
        Ok(scalars.into_iter().map(|(_, scalar)| self.out.function.register(scalar.width())).collect())
    }

    /// The generic address of a shared variable.
    pub(super) fn shared(&mut self, variable: u32) -> Operand {
        self.out.unsigned(
            Binary::Add,
            WIDE,
            Operand::Shared(variable),
            Operand::Constant(address::window(Space::Shared)),
        )
    }

    pub(super) fn type_of(&self, id: Id) -> Result<Id> {
        let own = self.frame.values.get(&id).map(|it| it.0);
        own.or_else(|| self.unit().globals.get(&id).map(|it| it.0))
            .ok_or_else(|| format!("a use of %{id}, which has no value there"))
    }

    /// The scalar that a value is, or is a vector of.
    pub(super) fn element_of(&self, id: Id) -> Result<Scalar> {
        self.unit().element(self.type_of(id)?)
    }

    /// The scalars of a value, as many as its type has.
    pub(super) fn value(&mut self, id: Id) -> Result<Value> {
        let (unit, ty) = (self.unit(), self.type_of(id)?);
        self.spend(unit.ty(ty)?.scalars.clamp(1, MAX_STEPS as u64) as usize)?;
        if let Some((_, value)) = self.frame.values.get(&id) {
            return Ok(value.clone());
        } else if self.depth > MAX_DEPTH {
            return Err("a constant that holds itself".into());
        }
        self.depth += 1;
        let value = match &unit.globals[&id].1 {
            Global::Constant(Constant::Bits(bits)) => smallvec![Operand::Constant(*bits)],
            Global::Constant(Constant::Null) => unit.scalars(ty)?.iter().map(|_| Operand::Constant(0)).collect(),
            Global::Constant(Constant::Composite(parts)) => self.joined(parts)?,
            Global::Constant(Constant::Expression(op, operands)) => {
                self.expression(Expression { op: *op, ty, id, operands })?.ok_or("an unusual constant")?
            }
            Global::Constant(Constant::Function(function)) => smallvec![self.address_of(*function)?],
            Global::Variable(_) => smallvec![self.address_of(id)?],
        };
        self.depth -= 1;
        self.fitted(ty, value)
    }

    /// The value, once it is known to have as many scalars as the type.
    pub(super) fn fitted(&self, ty: Id, value: Value) -> Result<Value> {
        if self.unit().ty(ty)?.scalars == value.len() as u64 {
            Ok(value)
        } else {
            Err("a value that does not fit its type".into())
        }
    }

    /// The scalars of some values, one after the other.
    pub(super) fn joined(&mut self, ids: &[Id]) -> Result<Value> {
        ids.iter().try_fold(Value::new(), |all, &id| Ok(all.into_iter().chain(self.value(id)?).collect()))
    }

    pub(super) fn scalar(&mut self, id: Id) -> Result<Operand> {
        if let [only] = self.value(id)?[..] { Ok(only) } else { Err("a composite where a scalar must be".into()) }
    }

    /// An integer, as one of another type.
    pub(super) fn integer(&mut self, id: Id, to: Scalar, signed: bool) -> Result<Operand> {
        let (from, value) = (self.element_of(id)?, self.scalar(id)?);
        Ok(self.out.resize(from, to, signed, value))
    }

    pub(super) fn constant(&mut self, id: Id) -> Result<Option<u64>> {
        Ok(if let Operand::Constant(bits) = self.scalar(id)? { Some(bits) } else { None })
    }

    fn address_of(&mut self, id: Id) -> Result<Operand> {
        Ok(match (self.program.symbols.get(&(self.frame.unit, id)), self.unit().notes(id).builtin) {
            (_, Some(builtin)) => Operand::Constant(builtins::address(builtin)),
            (Some(&Symbol::Variable(index)), _) => Operand::Variable(index),
            (Some(&Symbol::Shared(index)), _) => self.shared(index),
            (Some(&Symbol::Function(index)), _) => Operand::Constant(address::function(index)),
            (None, _) => return Err(format!("a use of `{}`, which is not linked", self.unit().name(id))),
        })
    }

    /// Applies `each` to every element of some vectors. A scalar among them goes with every element.
    pub(super) fn map<const N: usize>(
        &mut self,
        operands: &[u32],
        mut each: impl FnMut(&mut Builder, [Operand; N]) -> Operand,
    ) -> Result<Value> {
        let values =
            super::words::take::<N>(operands)?.into_iter().map(|id| self.value(id)).collect::<Result<Vec<_>>>()?;
        let count = values.iter().map(Value::len).max().unwrap_or(0);
        if values.iter().any(|it| it.len() != 1 && it.len() != count) {
            return Err("an operation on vectors of different lengths".into());
        }
        Ok((0..count)
            .map(|at| each(&mut self.out, std::array::from_fn(|which| values[which][at % values[which].len()])))
            .collect())
    }

    /// What an instruction gives, unless it is not implemented.
    pub(super) fn expression(&mut self, it: Expression<'_>) -> Result<Option<Value>> {
        let families = [
            Self::arithmetic,
            Self::conversion,
            Self::composite,
            Self::pointer,
            Self::atomic,
            Self::group,
            Self::image,
        ];
        families.into_iter().find_map(|family| family(self, it).transpose()).transpose()
    }
}
