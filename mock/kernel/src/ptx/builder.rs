//! What the lowering of one instruction works with: its modifiers, its operands, and the function that it adds to.

use rustc_hash::FxHashMap;

use super::scopes::{Label, Passed};
use super::{Argument, StateSpace, Type};
use crate::ir::{
    Access, Function, Guard, Instruction, Location, Op, Operand, Register, Role, Routine, Space, Width, address,
};

use crate::ops::integer::{self, Binary};

/// Why an instruction cannot be lowered. It refuses the kernels that reach the instruction, and no others.
#[derive(Debug)]
pub(crate) enum Refusal {
    /// This form of it is not implemented. The message quotes its mnemonic and modifiers.
    Form,
    /// Something else is not, such as "the special register `%pm0`".
    Other(String),
}

/// What lowering gives.
pub(crate) type Lowered<T = ()> = Result<T, Refusal>;

/// The operands of an instruction that takes just so many: `let [d, a, b] = exactly(arguments)?`.
pub(crate) fn exactly<const N: usize>(arguments: &[Argument]) -> Lowered<&[Argument; N]> {
    arguments.try_into().map_err(|_| Refusal::Form)
}

/// Where an instruction touches memory.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Address {
    /// The first source of the [`Op`].
    pub base: Operand,
    pub offset: i64,
    pub space: Space,
}

impl Address {
    /// An access there to values of `size` bytes, aligned to all of them together.
    pub(crate) fn access(&self, size: u8, strong: bool) -> Access {
        Access { space: self.space, offset: self.offset, size, align: None, strong }
    }
}

/// Lowers the instructions of one function, one at a time.
///
/// A lowering takes each modifier that it understands. If any is left, the instruction is refused.
pub(crate) struct Builder<'a> {
    pub(super) function: Function,
    pub(super) mnemonic: &'a str,
    /// Those not taken yet, in order and without their dots.
    pub(super) modifiers: Vec<&'a str>,
    pub(super) guard: Option<Guard>,
    pub(super) location: Location,
    pub(super) carry: Option<Register>,
    pub(super) passed: Vec<Passed>,
    pub(super) labels: Vec<Label>,
    /// What the function returns.
    pub(super) outputs: Vec<Argument>,
    /// By address, the functions of the driver's that it calls, and their numbers of parameters.
    pub(super) services: FxHashMap<Operand, (Op, usize)>,
    /// The branches whose target is still the index of a statement.
    pub(super) jumps: Vec<usize>,
}

/// Modifiers.
impl<'a> Builder<'a> {
    /// What comes before the first dot.
    pub(crate) fn mnemonic(&self) -> &'a str {
        self.mnemonic
    }

    /// Takes the first modifier that `parse` knows.
    pub(crate) fn take<T>(&mut self, parse: impl Fn(&'a str) -> Option<T>) -> Option<T> {
        let (at, value) = self.modifiers.iter().enumerate().find_map(|(at, name)| Some((at, parse(name)?)))?;
        self.modifiers.remove(at);
        Some(value)
    }

    /// Takes this modifier, such as `"ftz"` or `"L2::128B"`, if the instruction has it.
    pub(crate) fn flag(&mut self, name: &str) -> bool {
        self.take(|it| (it == name).then_some(())).is_some()
    }

    /// Takes the first modifier that is among `names`.
    pub(crate) fn one_of(&mut self, names: &[&str]) -> Option<&'a str> {
        self.take(|it| names.contains(&it).then_some(it))
    }

    /// Takes the first modifier that is in `table`, and gives its value there.
    pub(crate) fn choice<T: Copy>(&mut self, table: &[(&str, T)]) -> Option<T> {
        self.take(|it| table.iter().find(|(name, _)| *name == it).map(|&(_, value)| value))
    }

    /// Takes the next type. So `cvt.f32.s8` gives `F32` and then `S8`.
    pub(crate) fn ty(&mut self) -> Lowered<Type> {
        self.take(Type::named).ok_or(Refusal::Form)
    }

    /// Takes the next state space.
    pub(crate) fn state_space(&mut self) -> StateSpace {
        self.choice(StateSpace::NAMES).unwrap_or(StateSpace::Generic)
    }

    /// Takes `.v2`, `.v4` or `.v8`, and gives the count, or 1.
    pub(crate) fn vector_length(&mut self) -> usize {
        self.choice(&[("v2", 2), ("v4", 4), ("v8", 8)]).unwrap_or(1)
    }

    /// Takes every hint about caches, such as `.cg` or `.L1::evict_last`. True if one was `.L2::cache_hint`, which
    /// comes with one more operand.
    pub(crate) fn cache_hints(&mut self) -> bool {
        let has_policy = self.flag("L2::cache_hint");
        let is_hint = |it: &str| {
            ["ca", "cg", "cs", "lu", "wb", "wt"].contains(&it) || it.starts_with("L1::") || it.starts_with("L2::")
        };
        self.modifiers.retain(|it| !is_hint(it));
        has_policy
    }
}

/// Operands.
impl Builder<'_> {
    /// One value to read as `ty`, which says what a literal means. A narrow value's upper bits are not defined.
    pub(crate) fn source(&mut self, argument: &Argument, ty: Type) -> Lowered<Operand> {
        Ok(match *argument {
            Argument::Register(register, own) if own != Type::B128 => register.into(),
            Argument::Not(flag) => self.value(Routine::vector(|p: bool| !p), Width::Flag, &[flag.into()]).into(),
            Argument::Integer(bits) if ty == Type::Pred => Operand::Constant((bits != 0).into()),
            Argument::Integer(bits) => Operand::Constant(bits),
            Argument::Single(bits) if ty == Type::F64 => Operand::Constant(f64::from(f32::from_bits(bits)).to_bits()),
            Argument::Single(bits) => Operand::Constant(bits.into()),
            Argument::Double(value) if ty.bits() == 64 => Operand::Constant(value.to_bits()),
            Argument::Double(value) if ty.bits() == 32 => Operand::Constant((value as f32).to_bits().into()),
            Argument::Symbol(base, _, offset) => self.add(base, offset),
            Argument::Parameter(number, offset) => self.add(self.address_of_passed(number)?, offset),
            Argument::Sum(ref base, offset) => self.source(base, ty).map(|base| self.add(base, offset))?,
            Argument::Selected(ref negated, ref selector, true)
                if let (Some(format), "") = (ty.format(), &**selector) =>
            {
                let signs = format.sign() * if ty.is_pair() { 0x1_0001 } else { 1 };
                let sources = [self.source(negated, ty)?, Operand::Constant(signs)];
                self.value(integer::binary(Binary::Xor, ty.int()), ty.width(), &sources).into()
            }
            Argument::Special(ref name) => self.special(name)?,
            Argument::Vector(ref one) if one.len() == 1 => self.source(&one[0], ty)?,
            Argument::Sampled(_) => {
                return Err(Refusal::Other("an operand of a texture, a surface or a tensor map".into()));
            }
            Argument::Unsupported(ref what) => return Err(Refusal::Other(what.to_string())),
            _ => return Err(Refusal::Form),
        })
    }

    /// The values of `{a, b}`, or the one of any other operand. A `b128` gives two, low first.
    pub(crate) fn sources(&mut self, argument: &Argument, ty: Type) -> Lowered<Vec<Operand>> {
        match *argument {
            Argument::Vector(ref elements) => elements.iter().map(|it| self.source(it, ty)).collect(),
            Argument::Register(low, Type::B128) => Ok(vec![low.into(), Register(low.0 + 1).into()]),
            _ => Ok(vec![self.source(argument, ty)?]),
        }
    }

    /// The number that an operand must be.
    pub(crate) fn integer(&self, argument: &Argument) -> Lowered<u64> {
        if let Argument::Integer(value) = *argument { Ok(value) } else { Err(Refusal::Form) }
    }

    /// One register to write. It may be wider than the instruction's type.
    pub(crate) fn result(&mut self, argument: &Argument) -> Lowered<Register> {
        match *argument {
            Argument::Register(register, own) if own != Type::B128 => Ok(register),
            Argument::Sink => Ok(self.temporary(Width::Wide)),
            Argument::Vector(ref one) if one.len() == 1 => self.result(&one[0]),
            _ => Err(Refusal::Form),
        }
    }

    /// The registers of `{a, b}` or `a|p`, or the one of any other operand. A `b128` gives two, low first.
    pub(crate) fn results(&mut self, argument: &Argument) -> Lowered<Vec<Register>> {
        match *argument {
            Argument::Vector(ref elements) => elements.iter().map(|it| self.result(it)).collect(),
            Argument::Pair(ref pair) => Ok([self.results(&pair[0])?, self.results(&pair[1])?].concat()),
            Argument::Register(low, Type::B128) => Ok(vec![low, Register(low.0 + 1)]),
            _ => Ok(vec![self.result(argument)?]),
        }
    }

    /// `[base + offset]`, in the instruction's state space.
    pub(crate) fn address(&mut self, argument: &Argument, space: StateSpace) -> Lowered<Address> {
        let &Argument::Address(ref base, offset) = argument else { return Err(Refusal::Form) };
        Ok(match **base {
            Argument::Symbol(base, space, more) => Address { base, offset: offset.wrapping_add(more), space },
            Argument::Parameter(..) => Address { base: self.source(base, Type::U64)?, offset, space: Space::Local },
            _ => Address { base: self.source(base, Type::U64)?, offset, space: space.space() },
        })
    }

    /// An address with its offset added, for an [`Op`] that takes none.
    pub(crate) fn pointer(&mut self, address: Address) -> Operand {
        self.add(address.base, address.offset)
    }

    /// The same as a generic address, as a service takes.
    pub(crate) fn generic_pointer(&mut self, address: Address) -> Operand {
        self.add(address.base, address.offset.wrapping_add_unsigned(address::window(address.space)))
    }
}

/// Code.
impl Builder<'_> {
    /// A new register.
    pub(crate) fn temporary(&mut self, width: Width) -> Register {
        self.function.register(width)
    }

    /// The flag that `.cc` sets, and that `addc` and the like read.
    pub(crate) fn carry(&mut self) -> Register {
        *self.carry.get_or_insert_with(|| self.function.register(Width::Flag))
    }

    /// Adds an instruction, for the lanes that the PTX instruction's guard lets through.
    pub(crate) fn emit(&mut self, op: Op, results: &[Register], sources: &[Operand]) {
        let (results, sources) = (results.to_vec(), sources.to_vec());
        self.function.instructions.push(Instruction {
            op,
            results,
            sources,
            guard: self.guard,
            location: self.location,
        });
    }

    /// Adds what `emit` does, for only those of the lanes whose `flag` is `wanted`.
    pub(crate) fn when<T>(&mut self, flag: Operand, wanted: bool, emit: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.guard.take();
        let (other, other_wanted) = outer.map_or((Operand::Constant(1), true), |it| (it.0.into(), it.1));
        let both =
            Routine::vector(|a: bool, a_wanted: bool, b: bool, b_wanted: bool| (a == a_wanted) & (b == b_wanted));
        let [wanted, other_wanted] = [wanted, other_wanted].map(|it| Operand::Constant(it.into()));
        self.guard = Some(Guard(self.value(both, Width::Flag, &[flag, wanted, other, other_wanted]), true));
        let result = emit(self);
        self.guard = outer;
        result
    }

    /// Adds a routine with one result.
    pub(crate) fn compute(&mut self, routine: Routine, result: Register, sources: &[Operand]) {
        self.emit(Op::Compute(routine), &[result], sources);
    }

    /// Adds a routine whose result is a new register.
    pub(crate) fn value(&mut self, routine: Routine, width: Width, sources: &[Operand]) -> Register {
        let result = self.temporary(width);
        self.compute(routine, result, sources);
        result
    }

    /// Lowers the whole of `op d, a, b...` to a routine, where `types` are those of the sources.
    pub(crate) fn apply(&mut self, routine: Routine, arguments: &[Argument], types: &[Type]) -> Lowered {
        let (result, sources) = arguments.split_first().filter(|it| it.1.len() == types.len()).ok_or(Refusal::Form)?;
        let sources = sources.iter().zip(types).map(|(it, &ty)| self.source(it, ty)).collect::<Lowered<Vec<_>>>()?;
        let results = self.results(result)?;
        self.emit(Op::Compute(routine), &results, &sources);
        Ok(())
    }

    /// Adds a copy, cut or extended with zeros to the register's width.
    pub(crate) fn copy(&mut self, to: Register, from: Operand) {
        self.compute(Routine::copy(self.width(to)), to, &[from]);
    }

    /// A copy of a value that later instructions cannot change.
    pub(crate) fn snapshot(&mut self, value: Operand, width: Width) -> Operand {
        self.value(Routine::copy(width), width, &[value]).into()
    }

    /// The width of a register.
    pub(crate) fn width(&self, register: Register) -> Width {
        self.function.registers[register.0 as usize]
    }

    /// The sum, in 64 bits.
    pub(crate) fn add(&mut self, base: Operand, offset: i64) -> Operand {
        match base {
            _ if offset == 0 => base,
            Operand::Constant(base) => Operand::Constant(base.wrapping_add_signed(offset)),
            _ => {
                let sources = [base, Operand::Constant(offset as u64)];
                self.value(Routine::vector(u64::wrapping_add).with_role(Role::Carries(1)), Width::Wide, &sources).into()
            }
        }
    }
}
