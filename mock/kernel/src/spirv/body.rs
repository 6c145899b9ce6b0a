//! A function's blocks, branches and calls.

use std::collections::BTreeSet;
use std::mem;

use rustc_hash::FxHashMap;
use spirv::Op;

use super::builder::Label;
use super::lines::file_key;
use super::link::Symbol;
use super::lower::{Expression, Frame, Lowering, Value};
use super::types::WIDE;
use super::words::{self, Instruction, take};
use super::{Id, Result};
use crate::ir::{self, Location, Operand, Register, Width};
use crate::ops::compare::EQUAL;

/// Calls are inlined until a function has so many instructions, or is so many calls deep.
const MAX_INLINED: usize = 30_000;
const MAX_NESTING: usize = 48;

/// Where a function's returns go.
struct Exit {
    label: Label,
    results: Vec<Register>,
}

impl Lowering<'_> {
    /// Writes out a function's body, and gives the registers of its result.
    pub(super) fn inline(&mut self, index: u32, arguments: Vec<Value>) -> Result<Vec<Register>> {
        let (at, unit, function) = self.program.function(index);
        let body = words::from(&unit.words, function.body.unwrap_or(usize::MAX));
        let body: Vec<_> = body.take_while(|it| it.op() != Some(Op::FunctionEnd)).collect();
        self.spend(body.len())?;
        if arguments.len() != function.parameters.len() {
            return Err("a call with the wrong number of arguments".into());
        }
        let outer = mem::replace(&mut self.frame, Frame { unit: at, caller: self.out.location, ..Frame::default() });
        let allocates = body.iter().any(|it| it.op() == Some(Op::Variable))
            || function.parameters.iter().any(|it| unit.notes(it.0).is_by_value);
        let top = (allocates && !self.inlined.is_empty()).then(|| self.out.value(ir::Op::SaveStack, WIDE, &[]));
        let start = self.out.function.instructions.len();
        for (&(id, ty), argument) in function.parameters.iter().zip(arguments) {
            let mut argument = self.fitted(ty, argument)?;
            if unit.notes(id).is_by_value && !self.only_reads(&body, id) {
                argument = self.private_copy(id, ty, argument)?;
            }
            self.frame.values.insert(id, (ty, argument));
        }
        self.find_phis(&body)?;
        let exit = Exit { label: self.out.label(), results: self.registers(function.result)? };
        self.inlined.push(index);
        self.blocks(&body, &exit)?;
        self.inlined.pop();
        self.out.place(exit.label);
        if self.out.function.instructions[start..].iter().any(|it| matches!(it.op, ir::Op::Allocate { .. })) {
            top.into_iter().for_each(|top| self.out.emit(ir::Op::RestoreStack, &[], &[top]));
        } else if top.is_some() {
            // Nothing needs the top of the stack, so this becomes arithmetic that is dropped.
            let unused = &mut self.out.function.instructions[start - 1];
            (unused.op, unused.sources) = (ir::Op::Compute(ir::Routine::copy(Width::Wide)), vec![Operand::Constant(0)]);
        }
        self.out.location = mem::replace(&mut self.frame, outer).caller;
        Ok(exit.results)
    }

    /// Writes each block once a branch to it has been written, and so after those whose values it uses. Older translators put
    /// them in any order.
    fn blocks(&mut self, body: &[Instruction<'_>], exit: &Exit) -> Result<()> {
        let blocks: Vec<_> = body.chunk_by(|_, next| next.op() != Some(Op::Label)).collect();
        let label =
            |at: usize| blocks[at][0].operands.first().copied().filter(|_| blocks[at][0].op() == Some(Op::Label));
        let first = (0..blocks.len()).find(|&at| label(at).is_some()).map_or(blocks.len(), |at| at + 1);
        let mut waiting: FxHashMap<Id, usize> = (first..blocks.len()).filter_map(|at| Some((label(at)?, at))).collect();
        let mut ready: BTreeSet<usize> = (0..first).collect();
        while let Some(at) = ready.pop_first() {
            blocks[at].iter().try_for_each(|&it| self.statement(it, exit))?;
            ready.extend(self.frame.targets.drain(..).filter_map(|id| waiting.remove(&id)));
        }
        Ok(())
    }

    fn find_phis(&mut self, body: &[Instruction<'_>]) -> Result<()> {
        let mut block = 0;
        for it in body {
            if it.op() == Some(Op::Label) {
                [block] = take(it.operands)?;
                self.frame.labels.insert(block, self.out.label());
            } else if it.op() == Some(Op::Phi) {
                let [ty, id] = take(it.operands)?;
                let registers = self.registers(ty)?;
                self.spend(registers.len() * it.operands.len())?;
                for &[value, from] in it.after(2).as_chunks().0 {
                    self.frame.phis.entry((from, block)).or_default().push((registers.clone(), value));
                }
                self.frame.values.insert(id, (ty, registers.into_iter().map(Operand::from).collect()));
            }
        }
        Ok(())
    }

    /// Goes to a block, if a flag is set or there is none.
    fn go(&mut self, to: Id, flag: Option<Operand>) -> Result<()> {
        let label = *self.frame.labels.get(&to).ok_or("a branch to something that is no block")?;
        self.frame.targets.push(to);
        let mut moves = Vec::new();
        for (registers, value) in self.frame.phis.get(&(self.frame.block, to)).cloned().unwrap_or_default() {
            moves.extend(registers.into_iter().zip(self.value(value)?).filter(|&(to, from)| from != to.into()));
        }
        // The moves happen all at once, so what one of them overwrites is kept first.
        let targets: rustc_hash::FxHashSet<Operand> = moves.iter().map(|it| it.0.into()).collect();
        let mut kept = |value: Operand| match value {
            Operand::Register(register) if targets.contains(&value) => {
                self.out.copy(self.out.width(register), value).into()
            }
            _ => value,
        };
        let (flag, moves): (_, Vec<_>) =
            (flag.map(&mut kept), moves.iter().map(|&(to, from)| (to, kept(from))).collect());
        let write = |out: &mut super::builder::Builder| {
            moves.iter().for_each(|&(to, from)| out.assign(to, from));
            out.branch(label);
        };
        match flag {
            Some(flag) => self.out.when(flag, true, write),
            None => write(&mut self.out),
        }
        Ok(())
    }

    fn statement(&mut self, it: Instruction<'_>, exit: &Exit) -> Result<()> {
        let (unit, operands) = (self.unit(), it.operands);
        let own = unit.users_line(self.frame.position).map(|(file, line)| (file_key(self.frame.unit, file), line));
        let (file, line) = own.unwrap_or((self.frame.caller.file, self.frame.caller.line));
        self.out.location = Location { position: it.at as u32, file, line };
        match it.op().ok_or_else(|| it.name())? {
            Op::Label => {
                [self.frame.block] = take(operands)?;
                self.out.place(self.frame.labels[&self.frame.block]);
            }
            Op::Line => self.frame.position.line = take(operands).map(|[file, line]| (file, line))?,
            Op::NoLine => self.frame.position.line = Default::default(),
            Op::Phi
            | Op::Nop
            | Op::LoopMerge
            | Op::SelectionMerge
            | Op::LoopControlINTEL
            | Op::LifetimeStart
            | Op::LifetimeStop => {}
            Op::AssumeTrueKHR | Op::AliasDomainDeclINTEL | Op::AliasScopeDeclINTEL | Op::AliasScopeListDeclINTEL => {}
            Op::Branch => self.go(take::<1>(operands)?[0], None)?,
            Op::BranchConditional => {
                let [flag, yes, no] = take(operands)?;
                let flag = self.scalar(flag)?;
                self.go(yes, Some(flag)).and_then(|()| self.go(no, None))?;
            }
            Op::Switch => {
                let [selector, default] = take(operands)?;
                let (of, selector) = (self.element_of(selector)?, self.scalar(selector)?);
                for case in it.after(2).chunks_exact(if of.bits() > 32 { 3 } else { 2 }) {
                    let literal = case.iter().rev().skip(1).fold(0, |high, &low| high << 32 | u64::from(low));
                    let is_it = self.out.compare(EQUAL, of, false, selector, Operand::Constant(literal & of.mask()));
                    self.go(case[case.len() - 1], Some(is_it))?;
                }
                self.go(default, None)?;
            }
            Op::Return | Op::ReturnValue => {
                exit.results.iter().zip(self.joined(operands)?).for_each(|(&to, from)| self.out.assign(to, from));
                self.out.branch(exit.label);
            }
            Op::Unreachable => self.unreachable(),
            op if self.effect(op, operands)? || self.synchronization(op, operands)? => {}
            op => {
                let [ty, id] = take(operands).map_err(|_| it.name())?;
                let expression = Expression { op, ty, id, operands: it.after(2) };
                let value = match op {
                    Op::FunctionCall | Op::FunctionPointerCallINTEL => self.call(expression)?,
                    Op::ExtInst | Op::ExtInstWithForwardRefsKHR => self.extended(expression)?,
                    _ => self.expression(expression)?.ok_or_else(|| it.name())?,
                };
                self.frame.values.insert(id, (ty, self.fitted(ty, value)?));
            }
        }
        Ok(())
    }

    fn extended(&mut self, it: Expression<'_>) -> Result<Value> {
        let ([set, number], unit) = (take(it.operands)?, self.unit());
        let (set, operands) = (unit.strings.get(&set).map_or("", String::as_str), &it.operands[2..]);
        if set == "OpenCL.std" {
            return self.opencl(number, Expression { operands, ..it });
        } else if set.contains("DebugInfo") || set == "SPIRV.debug" {
            unit.advance(&mut self.frame.position, number, operands);
        } else if !set.starts_with("NonSemantic.") {
            return Err(format!("an instruction of the set `{set}`"));
        }
        Ok(Value::new())
    }

    fn call(&mut self, it: Expression<'_>) -> Result<Value> {
        let ([callee], ids) = (take(it.operands)?, &it.operands[1..]);
        let (op, sources) = match self.program.symbols.get(&(self.frame.unit, callee)) {
            _ if it.op == Op::FunctionPointerCallINTEL => (ir::Op::CallThrough, self.joined(it.operands)?),
            Some(&Symbol::Function(index)) if !super::library::is_replaced(&self.unit().name(callee)) => {
                let is_small = self.out.function.instructions.len() < MAX_INLINED && self.inlined.len() < MAX_NESTING;
                if is_small && !self.inlined.contains(&index) {
                    let arguments = ids.iter().map(|&id| self.value(id)).collect::<Result<_>>()?;
                    return Ok(self.inline(index, arguments)?.into_iter().map(Operand::from).collect());
                }
                (ir::Op::Call(index), self.joined(ids)?)
            }
            _ => return self.call_the_driver(&self.unit().name(callee), Expression { operands: ids, ..it }),
        };
        let results = self.registers(it.ty)?;
        self.out.emit(op, &results, &sources);
        Ok(results.into_iter().map(Operand::from).collect())
    }
}
