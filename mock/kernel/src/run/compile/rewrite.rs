//! Rewrites functions into what the interpreter runs: each operand has the width that its instruction wants, calls pass
//! their values in fixed registers, and a register that only ever holds one fixed value is that value.

use rustc_hash::FxHashMap;

use super::layout::{arrange, plain};
use crate::ir::{
    Access, Body, Function, Instruction, Location, Module, Op, Operand, Register, Role, Routine, Space, Unsupported,
    Width,
};
use crate::ops::Int;
use crate::ops::convert::integer_to_integer;

/// A value that is set before a thread starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::run) enum Fixed {
    /// Not a register.
    Operand(Operand),
    Parameter {
        offset: u32,
        size: u8,
        signed: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Source {
    Register(Register),
    Fixed(Fixed, Width),
    /// The wide register in which all calls pass their parameter or result with this index.
    Passed(u32),
}

impl Source {
    /// `registers` are those of its function.
    pub(super) fn width(self, registers: &[Width]) -> Width {
        match self {
            Self::Register(register) => registers[register.0 as usize],
            Self::Fixed(_, width) => width,
            Self::Passed(_) => Width::Wide,
        }
    }

    /// Its index, if it is a register.
    pub(super) fn register(self) -> Option<usize> {
        if let Self::Register(register) = self { Some(register.0 as usize) } else { None }
    }

    pub(super) fn constant(self) -> Option<u64> {
        if let Self::Fixed(Fixed::Operand(Operand::Constant(bits)), _) = self { Some(bits) } else { None }
    }

    pub(super) const fn of_constant(bits: u64, width: Width) -> Self {
        Self::Fixed(Fixed::Operand(Operand::Constant(bits)), width)
    }
}

#[derive(Clone)]
pub(super) struct Rewritten {
    pub op: Op,
    pub results: Vec<Source>,
    pub sources: Vec<Source>,
    pub guard: Option<(Source, bool)>,
    pub location: Location,
    /// Whether it only makes the address of the next one, from an index, a power of two and a base that all lanes share.
    pub is_address: bool,
}

impl Rewritten {
    /// Its sources and its guard.
    pub(super) fn inputs(&self) -> impl Iterator<Item = Source> {
        self.sources.iter().copied().chain(self.guard.map(|guard| guard.0))
    }
}

pub(super) struct Prepared {
    /// In the module.
    pub index: u32,
    pub registers: Vec<Width>,
    pub instructions: Vec<Rewritten>,
    /// So many at the start give the same in every block, so a warp runs them only once.
    pub prologue: usize,
    /// The functions that it may call, by their index in the module.
    pub callees: Vec<u32>,
}

/// The functions that only a pointer reaches and that cannot run.
type Refused = Vec<(u32, Unsupported)>;

/// The kernel's body, and then each function that it may call.
pub(super) fn reachable(
    module: &Module,
    body: u32,
    parameter_bytes: u64,
) -> Result<(Vec<Prepared>, Refused), Unsupported> {
    let (mut functions, mut refused) = (Vec::new(), Refused::new());
    let (mut wanted, mut seen) = (vec![(body, true)], FxHashMap::default());
    while let Some((index, is_needed)) = wanted.pop() {
        if seen.insert(index, ()).is_some() {
            continue;
        }
        let function = module.functions.lower(index).and_then(|function| check(module, function));
        let function = match function {
            Ok(function) => function,
            Err(why) if is_needed => return Err(why),
            Err(why) => {
                refused.push((index, why));
                continue;
            }
        };
        let mut prepared = prepare(index, function, functions.is_empty().then_some(parameter_bytes));
        let is_indirect = prepared.instructions.iter().any(|it| matches!(it.op, Op::CallThrough));
        let through_pointers = if is_indirect { module.functions.address_taken() } else { Vec::new() };
        // They go to the bottom, so that a function which is also called by name is met as that first.
        wanted.splice(0..0, through_pointers.iter().map(|&callee| (callee, false)));
        wanted.extend(prepared.callees.iter().map(|&callee| (callee, is_needed)));
        prepared.callees.extend(through_pointers);
        functions.push(prepared);
    }
    Ok((functions, refused))
}

/// Refuses a function that the interpreter could not run safely, whatever a front end let through.
fn check(module: &Module, function: Function) -> Result<Function, Unsupported> {
    let is_register = |register: &Register| (register.0 as usize) < function.registers.len();
    let is_access = |access: &Access, values: usize| {
        let size = usize::from(access.size) * values;
        access.size <= 8 && size.is_power_of_two() && size <= 32 && access.align.is_none_or(u8::is_power_of_two)
    };
    let is_sound = |Instruction { op, results, sources, guard, .. }: &Instruction| {
        let shape = (results.len(), sources.len());
        let fits = match op {
            Op::Compute(Routine { body: Body::Vector { sources, .. }, .. }) => shape == (1, sources.len()),
            Op::Collective(_, routine) => shape.1 > 0 && routine.iter().all(|it| matches!(it.body, Body::Warp(_))),
            Op::Load(access, _) => shape.1 == 1 && is_access(access, shape.0),
            Op::Store(access) => shape.0 == 0 && is_access(access, shape.1.saturating_sub(1)),
            Op::Atomic(access, _) => matches!(shape, (0..=1, 1..=3)) && access.size > 1 && is_access(access, 1),
            Op::WideAtomic(access, _) => matches!(shape, (0 | 2, 3 | 5)) && access.size == 8 && is_access(access, 2),
            Op::Copy { align, .. } => shape == (0, 4) && align.is_power_of_two(),
            Op::Barrier { .. } => matches!(shape, (0, 2) | (1, 3)),
            Op::Branch(target) => *target as usize <= function.instructions.len(),
            Op::CallThrough | Op::Allocate { .. } | Op::RestoreStack => shape.1 > 0,
            Op::SignalCopies | Op::AwaitSignalledCopies => shape == (0, 1),
            _ => true,
        };
        let exists = |source: &Operand| match source {
            Operand::Register(register) => is_register(register),
            Operand::Shared(index) => (*index as usize) < module.shared.len(),
            _ => true,
        };
        fits && results.iter().all(is_register)
            && sources.iter().all(exists)
            && guard.is_none_or(|it| is_register(&it.0))
    };
    let location = match function.instructions.iter().find(|it| !is_sound(it)) {
        Some(instruction) => instruction.location,
        None if function.parameters.iter().chain(&function.results).all(is_register) => return Ok(function),
        None => Location::default(),
    };
    Err(Unsupported { what: "an instruction with these operands".into(), location })
}

/// Copies between registers of any widths.
pub(super) fn resize(from: Width, to: Width, signed: bool) -> Routine {
    let int = |bits, signed| Int { bits, signed };
    match (from, to) {
        _ if from == to => Routine::copy(to),
        (Width::Word, Width::Wide) => integer_to_integer(int(32, signed), int(64, signed), false),
        (Width::Wide, Width::Word) => integer_to_integer(int(64, false), int(32, false), false),
        _ => Routine::scalar(|value: u64| value),
    }
}

struct Rewriter {
    registers: Vec<Width>,
    /// The value of each register that has only one, once that is known.
    fixed: Vec<Option<Fixed>>,
    out: Vec<Rewritten>,
    guard: Option<(Source, bool)>,
    location: Location,
}

impl Rewriter {
    fn width(&self, source: Source) -> Width {
        source.width(&self.registers)
    }

    fn push(&mut self, op: Op, results: Vec<Source>, sources: Vec<Source>) {
        self.out.push(Rewritten {
            op,
            results,
            sources,
            guard: self.guard,
            location: self.location,
            is_address: false,
        });
    }

    fn temporary(&mut self, width: Width) -> Source {
        self.registers.push(width);
        Source::Register(Register(self.registers.len() as u32 - 1))
    }

    fn copy(&mut self, to: Source, from: Source, signed: bool) {
        self.push(Op::Compute(resize(self.width(from), self.width(to), signed)), vec![to], vec![from]);
    }

    /// An operand, at the width that is wanted or else at its own.
    fn source(&mut self, operand: Operand, wanted: Option<Width>) -> Source {
        let Operand::Register(register) = operand else {
            return Source::Fixed(Fixed::Operand(operand), wanted.unwrap_or(Width::Wide));
        };
        let own = self.registers[register.0 as usize];
        let fixed = self.fixed.get(register.0 as usize).copied().flatten();
        let source = fixed.map_or(Source::Register(register), |value| Source::Fixed(value, own));
        let Some(wanted) = wanted.filter(|&wanted| wanted != own) else { return source };
        let resized = self.temporary(wanted);
        self.copy(resized, source, false);
        resized
    }

    fn pass(&mut self, values: impl IntoIterator<Item = Operand>) {
        for (index, value) in (0..).zip(values) {
            let value = self.source(value, None);
            self.copy(Source::Passed(index), value, false);
        }
    }

    fn receive(&mut self, registers: &[Register]) {
        (0..).zip(registers).for_each(|(index, &it)| self.copy(Source::Register(it), Source::Passed(index), false));
    }

    /// The values of an instruction's results, if they are fixed. A kernel has `parameter_bytes`.
    fn values(&self, instruction: &Instruction, parameter_bytes: Option<u64>) -> Option<Vec<Fixed>> {
        let fixed = |operand| match operand {
            Operand::Register(register) => self.fixed[register.0 as usize],
            other => Some(Fixed::Operand(other)),
        };
        match (&instruction.op, &instruction.sources[..], &instruction.results[..]) {
            (
                Op::Compute(Routine { role: Role::Move, body: Body::Vector { result: width, .. }, .. }),
                &[from],
                &[to],
            ) => {
                let has_width = |register: Register| self.registers[register.0 as usize] == *width;
                let is_whole = has_width(to) && !matches!(from, Operand::Register(from) if !has_width(from));
                fixed(from).filter(|_| is_whole).map(|value| vec![value])
            }
            (&Op::Load(Access { space: Space::Parameter, offset, size, .. }, signed), &[address], results) => {
                let Fixed::Operand(Operand::Constant(base)) = fixed(address)? else { return None };
                let start = base.checked_add_signed(offset)?;
                let end = start.checked_add(results.len() as u64 * u64::from(size))?;
                let value = |offset| Fixed::Parameter { offset: offset as u32, size, signed };
                (end <= parameter_bytes?).then(|| (start..end).step_by(size.into()).map(value).collect())
            }
            _ => None,
        }
    }
}

/// A kernel's body has `parameter_bytes`.
fn prepare(index: u32, mut function: Function, parameter_bytes: Option<u64>) -> Prepared {
    let end = function.instructions.last().map(|last| last.location).unwrap_or_default();
    function.instructions.push(plain(Op::Return, end));
    let instructions = arrange(function.instructions);
    let mut writes = vec![0u32; function.registers.len()];
    let written = instructions.iter().flat_map(|it| &it.results).chain(&function.parameters);
    written.for_each(|register| writes[register.0 as usize] += 1);

    let (fixed, location) = (vec![None; function.registers.len()], instructions[0].location);
    let mut rewriter = Rewriter { registers: function.registers, fixed, out: Vec::new(), guard: None, location };
    let (mut moved, mut callees) = (Vec::new(), Vec::new());
    rewriter.receive(&function.parameters);
    for instruction in instructions {
        moved.push(rewriter.out.len() as u32);
        if instruction.guard.is_none()
            && instruction.results.iter().all(|register| writes[register.0 as usize] == 1)
            && let Some(values) = rewriter.values(&instruction, parameter_bytes)
        {
            instruction.results.iter().zip(values).for_each(|(it, value)| rewriter.fixed[it.0 as usize] = Some(value));
            continue;
        }
        let Instruction { op, results, sources, guard, location } = instruction;
        (rewriter.guard, rewriter.location) = (None, location);
        rewriter.guard = guard.map(|guard| (rewriter.source(guard.0.into(), Some(Width::Flag)), guard.1));
        match &op {
            Op::Compute(Routine { body: Body::Vector { sources: widths, result, signed, .. }, .. }) => {
                let sources =
                    sources.iter().zip(*widths).map(|(&it, &width)| rewriter.source(it, Some(width))).collect();
                let (to, signed) = (Source::Register(results[0]), *signed);
                let through = if rewriter.width(to) == *result { to } else { rewriter.temporary(*result) };
                rewriter.push(op, vec![through], sources);
                if through != to {
                    rewriter.copy(to, through, signed);
                }
            }
            Op::Call(_) | Op::CallThrough => {
                let (pointer, arguments) = sources.split_at(usize::from(matches!(op, Op::CallThrough)));
                callees.extend(if let Op::Call(callee) = op { Some(callee) } else { None });
                rewriter.pass(arguments.iter().copied());
                let pointer = pointer.iter().map(|&it| rewriter.source(it, None)).collect();
                rewriter.push(op, Vec::new(), pointer);
                rewriter.receive(&results);
            }
            Op::Return if parameter_bytes.is_some() => rewriter.push(Op::Exit, Vec::new(), Vec::new()),
            Op::Return => {
                rewriter.pass(function.results.iter().map(|&it| it.into()));
                rewriter.push(op, Vec::new(), Vec::new());
            }
            _ => {
                let wanted = |index| match op {
                    Op::Barrier { .. } if index == 2 => Some(Width::Flag),
                    Op::Collective(_, Some(Routine { role: Role::Shuffle, .. })) if index != 1 => Some(Width::Word),
                    _ => None,
                };
                let sources =
                    sources.iter().enumerate().map(|(index, &it)| rewriter.source(it, wanted(index))).collect();
                rewriter.push(op, results.into_iter().map(Source::Register).collect(), sources);
            }
        }
    }
    retarget(&mut rewriter.out, &moved);
    Prepared { index, registers: rewriter.registers, instructions: rewriter.out, prologue: 0, callees }
}

/// Makes each branch go to where its target has been moved.
pub(super) fn retarget(instructions: &mut [Rewritten], moved: &[u32]) {
    for instruction in instructions {
        if let Op::Branch(target) = &mut instruction.op {
            *target = moved[*target as usize];
        }
    }
}
