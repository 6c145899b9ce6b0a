//! The parameters and results of functions, which PTX reads and writes as memory.

use crate::ir::{Access, Op, Operand, Register, Routine, Space};
use crate::ptx::scopes::Passed;
use crate::ptx::{Argument, Builder, Lowered, Refusal, Type};

impl Builder<'_> {
    pub(in crate::ptx) fn allocate_local(&mut self, address: Register, name: &str, size: u64, align: u32) {
        self.emit(Op::Allocate { align, name: name.into() }, &[address], &[Operand::Constant(size)]);
    }

    /// The registers that hold some parameters or results.
    pub(super) fn holders(&mut self, arguments: &[Argument]) -> Lowered<Vec<Register>> {
        let mut all = Vec::new();
        for argument in arguments {
            match *argument {
                Argument::Parameter(number, _) => all.extend(&self.passed[number as usize].registers),
                _ => all.extend(self.results(argument)?),
            }
        }
        Ok(all)
    }

    /// What a call passes for one argument.
    pub(super) fn passed_values(&mut self, argument: &Argument) -> Lowered<Vec<Operand>> {
        let &Argument::Parameter(number, _) = argument else { return self.sources(argument, Type::B64) };
        self.move_whole(argument, false);
        Ok(self.passed[number as usize].registers.iter().map(|&it| it.into()).collect())
    }

    /// Starts a function that has these parameters.
    pub(in crate::ptx) fn enter(&mut self, inputs: &[Argument]) -> Lowered {
        self.function.parameters = self.holders(inputs)?;
        self.function.results = self.holders(&self.outputs.clone())?;
        for Passed { name, size, align, address, .. } in self.passed.clone() {
            if let Some(address) = address {
                self.allocate_local(address, &name, size.next_multiple_of(8).into(), align.max(8));
            }
        }
        inputs.iter().for_each(|input| self.move_whole(input, true));
        Ok(())
    }

    pub(in crate::ptx) fn leave(&mut self) {
        self.outputs.clone().iter().for_each(|output| self.move_whole(output, false));
        self.emit(Op::Return, &[], &[]);
    }

    /// Moves a parameter that is in local memory there from its registers, or back.
    fn move_whole(&mut self, argument: &Argument, to_memory: bool) {
        let &Argument::Parameter(number, _) = argument else { return };
        let Passed { registers, address: Some(address), .. } = self.passed[number as usize].clone() else { return };
        for (offset, register) in (0..).step_by(8).zip(registers) {
            let access = Access { space: Space::Local, offset, size: 8, align: None, strong: false };
            match to_memory {
                true => self.emit(Op::Store(access), &[], &[address.into(), register.into()]),
                false => self.emit(Op::Load(access, false), &[register], &[address.into()]),
            }
        }
    }

    /// The parameter and the offset in it, if an address is in one that registers hold.
    pub(super) fn in_registers(&self, address: &Argument) -> Option<(usize, i64)> {
        let &Argument::Address(ref base, more) = address else { return None };
        let Argument::Parameter(number, offset) = **base else { return None };
        self.passed[number as usize].address.is_none().then_some((number as usize, offset.wrapping_add(more)))
    }

    /// The register that has value number `index` from a place on, the bits below that value, and whether it has no other.
    fn piece(&self, (number, offset): (usize, i64), index: usize, ty: Type) -> Lowered<(Register, u64, bool)> {
        let (passed, size) = (&self.passed[number], u64::from(ty.bytes()));
        let offset = (offset as u64).saturating_add(index as u64 * size);
        let register = passed.registers.get((offset / 8) as usize).filter(|_| offset % 8 + size <= 8);
        let register = *register.ok_or_else(|| Refusal::Other(format!("an access outside `{}`", passed.name)))?;
        Ok((register, offset % 8 * 8, offset.is_multiple_of(8) && (size == 8 || offset + size >= passed.size.into())))
    }

    pub(super) fn load_passed(&mut self, place: (usize, i64), ty: Type, results: &[Register]) -> Lowered {
        for (index, &result) in results.iter().enumerate() {
            let (register, shift, _) = self.piece(place, index, ty)?;
            if shift == 0 && ty.bits() >= 32 && self.width(result) == ty.width() {
                self.copy(result, register.into());
                continue;
            }
            let field = match ty.is_signed() {
                true => Routine::vector(|all: i64, up: u32, down: u32| all.wrapping_shl(up).wrapping_shr(down)),
                false => Routine::vector(|all: u64, up: u32, down: u32| all.wrapping_shl(up).wrapping_shr(down)),
            };
            let down = 64 - u64::from(ty.bits());
            self.compute(field, result, &[register.into(), Operand::Constant(down - shift), Operand::Constant(down)]);
        }
        Ok(())
    }

    pub(super) fn store_passed(&mut self, place: (usize, i64), ty: Type, values: &[Operand]) -> Lowered {
        for (index, &value) in values.iter().enumerate() {
            let (register, shift, is_whole) = self.piece(place, index, ty)?;
            if is_whole && ty.bits() >= 32 {
                self.copy(register, value);
                continue;
            }
            let insert =
                Routine::vector(|all: u64, new: u64, up: u32, mask: u64| all & !mask | new.wrapping_shl(up) & mask);
            let (mask, others) = (u64::MAX >> (64 - ty.bits()) << shift, Some(register.into()).filter(|_| !is_whole));
            let sources =
                [others.unwrap_or(Operand::Constant(0)), value, Operand::Constant(shift), Operand::Constant(mask)];
            self.compute(insert, register, &sources);
        }
        Ok(())
    }

    /// The address in local memory of a parameter whose address is taken.
    pub(in crate::ptx) fn address_of_passed(&self, number: u32) -> Lowered<Operand> {
        self.passed[number as usize].address.map(Operand::from).ok_or(Refusal::Form)
    }
}
