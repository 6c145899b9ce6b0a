//! Writes a function of the IR.

use super::types::{Scalar, WIDE};
use crate::ir::{Function, Guard, Instruction, Location, Op, Operand, Register, Routine, Width};
use crate::ops::integer::{self, Binary};
use crate::ops::{compare, convert};

/// A place that a branch can go to.
#[derive(Clone, Copy)]
pub(super) struct Label(u32);

#[derive(Default)]
pub(super) struct Builder {
    pub function: Function,
    /// Of the instructions that are written next, as the guard is.
    pub location: Location,
    guard: Option<Guard>,
    labels: Vec<u32>,
}

impl Builder {
    pub(super) fn emit(&mut self, op: Op, results: &[Register], sources: &[Operand]) {
        let (results, sources) = (results.into(), sources.into());
        self.function.instructions.push(Instruction {
            op,
            results,
            sources,
            guard: self.guard,
            location: self.location,
        });
    }

    /// An instruction with one new result.
    pub(super) fn value(&mut self, op: Op, of: Scalar, sources: &[Operand]) -> Operand {
        let result = self.function.register(of.width());
        self.emit(op, &[result], sources);
        result.into()
    }

    pub(super) fn compute(&mut self, routine: Routine, of: Scalar, sources: &[Operand]) -> Operand {
        self.value(Op::Compute(routine), of, sources)
    }

    pub(super) fn width(&self, register: Register) -> Width {
        self.function.registers[register.0 as usize]
    }

    pub(super) fn assign(&mut self, to: Register, from: Operand) {
        self.emit(Op::Compute(Routine::copy(self.width(to))), &[to], &[from]);
    }

    /// A new register that holds a value.
    pub(super) fn copy(&mut self, width: Width, from: Operand) -> Register {
        let to = self.function.register(width);
        self.assign(to, from);
        to
    }

    /// Works the result out now if it can.
    pub(super) fn integer(&mut self, operation: Binary, of: Scalar, signed: bool, a: Operand, b: Operand) -> Operand {
        match (operation, a, b) {
            (_, Operand::Constant(a), Operand::Constant(b)) => {
                Operand::Constant(operation.exactly(of.int(signed), a, b) as u64 & of.mask())
            }
            (Binary::Add | Binary::Or, same, Operand::Constant(0)) | (Binary::Multiply, same, Operand::Constant(1)) => {
                same
            }
            _ => self.compute(integer::binary(operation, of.int(signed)), of, &[a, b]),
        }
    }

    pub(super) fn unsigned(&mut self, operation: Binary, of: Scalar, a: Operand, b: Operand) -> Operand {
        self.integer(operation, of, false, a, b)
    }

    /// `a * b + c`
    pub(super) fn multiply_add(&mut self, of: Scalar, a: Operand, b: Operand, c: Operand) -> Operand {
        match (a, b) {
            (Operand::Constant(_), Operand::Constant(_)) | (_, Operand::Constant(1)) => {
                let product = self.unsigned(Binary::Multiply, of, a, b);
                self.unsigned(Binary::Add, of, c, product)
            }
            _ => self.compute(integer::multiply_add(Binary::Multiply, of.int(false)), of, &[a, b, c]),
        }
    }

    pub(super) fn compare(&mut self, outcomes: u8, of: Scalar, signed: bool, a: Operand, b: Operand) -> Operand {
        self.compute(compare::integers(outcomes, of.int(signed)), Scalar::Bool, &[a, b])
    }

    pub(super) fn select(&mut self, of: Scalar, flag: Operand, if_set: Operand, if_not: Operand) -> Operand {
        if let Operand::Constant(flag) = flag {
            return if flag & 1 != 0 { if_set } else { if_not };
        }
        let bits = if of.width() == Width::Wide { 64 } else { of.bits() };
        self.compute(integer::select(bits), of, &[if_set, if_not, flag])
    }

    /// Cuts or extends an integer.
    pub(super) fn resize(&mut self, from: Scalar, to: Scalar, signed: bool, value: Operand) -> Operand {
        match value {
            Operand::Constant(bits) => Operand::Constant(from.int(signed).value(bits) as u64 & to.mask()),
            _ if to.bits() <= from.bits() && to.width() == from.width() => value,
            _ if to.bits() <= from.bits() => self.copy(to.width(), value).into(),
            _ if from.bits() < 32 && !signed => self.unsigned(
                Binary::And,
                if to.bits() > 32 { WIDE } else { to },
                value,
                Operand::Constant(from.mask()),
            ),
            _ => self.compute(convert::integer_to_integer(from.int(signed), to.int(signed), false), to, &[value]),
        }
    }

    pub(super) fn label(&mut self) -> Label {
        self.labels.push(u32::MAX);
        Label(self.labels.len() as u32 - 1)
    }

    pub(super) fn place(&mut self, label: Label) {
        self.labels[label.0 as usize] = self.function.instructions.len() as u32;
    }

    pub(super) fn branch(&mut self, to: Label) {
        self.emit(Op::Branch(to.0), &[], &[]);
    }

    /// Writes instructions for the lanes whose flag has this value.
    pub(super) fn when<T>(&mut self, flag: Operand, value: bool, write: impl FnOnce(&mut Self) -> T) -> T {
        let flag = match flag {
            Operand::Register(register) if self.width(register) == Width::Flag => register,
            other => self.copy(Width::Flag, other),
        };
        self.guard = Some(Guard(flag, value));
        let written = write(self);
        self.guard = None;
        written
    }

    /// Writes a loop that goes on while `index` is below `end`, and adds `step` to it after each round.
    pub(super) fn repeat(
        &mut self,
        of: Scalar,
        [start, end, step]: [Operand; 3],
        body: impl FnOnce(&mut Self, Operand),
    ) {
        let (index, again, done) = (self.copy(of.width(), start), self.label(), self.label());
        self.place(again);
        let goes_on = self.compare(compare::LESS, of, false, index.into(), end);
        self.when(goes_on, false, |out| out.branch(done));
        body(self, index.into());
        self.emit(Op::Compute(integer::binary(Binary::Add, of.int(false))), &[index], &[index.into(), step]);
        self.branch(again);
        self.place(done);
    }

    /// The function. A branch to a label with no place is unsound.
    pub(super) fn finish(mut self) -> Function {
        for instruction in &mut self.function.instructions {
            if let Op::Branch(target) = &mut instruction.op {
                *target = self.labels[*target as usize];
            }
        }
        self.function
    }
}
