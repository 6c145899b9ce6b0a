//! Makes a kernel ready to run: lowers it and all that it calls, and lays out its code, registers and shared memory.

mod graph;
mod layout;
mod pointers;
mod prune;
mod quiet;
mod rewrite;
mod shape;
mod simplify;
mod slots;
mod step;

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxHashMap;

use super::Config;
use super::memory::SharedLayout;
use super::race::{Cell, Use};
use super::registers::{Registers, Slot};
use crate::ir::address::{SHARED_OFFSET_BITS, SHARED_START};
use crate::ir::{self, Location, Module, Op, Operand, Special, Unsupported};
use pointers::Flow;
pub(super) use pointers::Reach;
use rewrite::{Fixed, Prepared};
use slots::Slots;
pub(super) use step::{Index, Kind, Step, WordAccess};

/// More than any device has.
const MAX_SHARED: u64 = 1 << (SHARED_OFFSET_BITS - 1);
/// Of each warp.
const MAX_REGISTER_BYTES: u64 = 32 << 20;

pub(super) struct Instruction {
    /// A branch's target is an index into the whole code.
    pub op: Op,
    pub results: Box<[Slot]>,
    pub sources: Box<[Slot]>,
    /// The registers that a call must keep.
    pub saves: Box<[Slot]>,
    /// Its number among the instructions that touch memory.
    pub site: u16,
    pub location: Location,
}

/// A kernel that is ready to run.
pub struct Code {
    pub(super) module: Arc<Module>,
    pub(super) steps: Vec<Step>,
    pub(super) instructions: Vec<Instruction>,
    /// The instruction that has each site.
    pub(super) sites: Vec<u32>,
    /// The instructions that a warp runs only once, for all blocks. Threads start after them.
    pub(super) prologue: Range<u32>,
    /// Where each function that it may call starts.
    pub(super) entries: FxHashMap<u32, Result<u32, Unsupported>>,
    pub(super) register_bytes: u32,
    /// The registers that never change during a launch.
    fixed: Vec<(Slot, Fixed)>,
    /// The registers that never change during a block.
    pub(super) specials: Vec<(Slot, Special)>,
    /// In the order of their offsets.
    pub(super) shared: Vec<SharedLayout>,
    /// For each shared variable of the module that it uses, the index in `shared`.
    shared_index: BTreeMap<u32, usize>,
    shared_bytes: u32,
    local_bytes: u64,
    may_poll: bool,
    /// Whether any barrier may be other than one of all threads, at one instruction.
    has_partial_barriers: bool,
    /// Whether any has a result.
    pub(super) has_tallies: bool,
    pub(super) flow: Flow,
    /// What followed from the flow for the roots that were last addresses.
    reach: Mutex<Option<(u64, Arc<Reach>)>>,
}

impl Code {
    /// The kernel with this index in the module.
    pub fn new(module: &Arc<Module>, kernel: usize) -> Result<Self, Unsupported> {
        Self::with_sizes(module, kernel, &[])
    }

    /// The same, where some shared variables, by their index, have these sizes.
    pub fn with_sizes(module: &Arc<Module>, kernel: usize, sizes: &[(u32, u32)]) -> Result<Self, Unsupported> {
        let kernel = &module.kernels[kernel];
        if let Some(what) = kernel.refusal.clone() {
            return Err(Unsupported { what, location: Location::default() });
        }
        let parameter_bytes = kernel.parameters.iter().map(|it| u64::from(it.offset) + u64::from(it.size)).max();
        let (mut functions, refused) = rewrite::reachable(module, kernel.function, parameter_bytes.unwrap_or(0))?;
        functions.iter_mut().enumerate().for_each(|(at, function)| simplify::simplify(function, at == 0));
        let mut slots = Slots::new(&functions);
        let mut code = Self {
            module: Arc::clone(module),
            steps: Vec::new(),
            instructions: Vec::new(),
            sites: Vec::new(),
            prologue: 0..0,
            entries: refused.into_iter().map(|(index, why)| (index, Err(why))).collect(),
            register_bytes: 0,
            fixed: Vec::new(),
            specials: Vec::new(),
            shared: Vec::new(),
            shared_index: BTreeMap::new(),
            shared_bytes: 0,
            local_bytes: 0,
            may_poll: false,
            has_partial_barriers: false,
            has_tallies: false,
            flow: Flow::default(),
            reach: Mutex::new(None),
        };
        // Callees come first, so lanes that are in a call run before those that wait after it.
        for at in slots.order.clone() {
            let (function, start) = (&functions[at], code.steps.len() as u32);
            match at {
                0 => code.prologue = start..start + function.prologue as u32,
                _ => _ = code.entries.insert(function.index, Ok(start)),
            }
            code.flow.add(function, start as usize);
            code.add(&functions, at, start, &mut slots);
        }
        let too_much = |what: &str| Unsupported {
            what: what.into(),
            location: code.instructions[code.prologue.end as usize].location,
        };
        let (too_many_registers, too_much_shared) = (too_much("so many registers"), too_much("so much shared memory"));
        let (bytes, fixed) = slots.finish();
        code.register_bytes = if bytes <= MAX_REGISTER_BYTES { bytes as u32 } else { return Err(too_many_registers) };
        for (slot, value) in fixed {
            if let Fixed::Operand(Operand::Special(special)) = value {
                code.specials.push((slot, special));
            }
            code.fixed.push((slot, value));
        }
        code.may_poll = code.instructions.iter().any(|it| match &it.op {
            ir::Op::Load(access, _) => access.strong,
            op => matches!(op, ir::Op::Atomic(..) | ir::Op::WideAtomic(..)) && !it.results.is_empty(),
        });
        code.lay_out_shared(sizes).ok_or(too_much_shared)?;
        if !code.shared.is_empty() && !code.has_partial_barriers && functions.len() == 1 {
            let is_guarded = |at: usize| functions[0].instructions[at].guard.is_some();
            for (step, uses) in
                code.steps.iter_mut().zip(quiet::company(&code.instructions, is_guarded).unwrap_or_default())
            {
                let how = if let Kind::AddShared = step.kind { Use::StrongWrite } else { Use::Read };
                step.access.is_quiet = uses & how.clashes() == 0;
            }
        }
        Ok(code)
    }

    fn add(&mut self, functions: &[Prepared], at: usize, start: u32, slots: &mut Slots) {
        let Prepared { instructions, registers, .. } = &functions[at];
        for (index, instruction) in instructions.iter().enumerate() {
            let (mut op, mut site) = (instruction.op.clone(), Cell::UNKNOWN_SITE);
            let results: Box<[Slot]> = instruction.results.iter().map(|&it| slots.of(at, it)).collect();
            let sources: Box<[Slot]> = instruction.sources.iter().map(|&it| slots.of(at, it)).collect();
            match &mut op {
                Op::Branch(target) => *target += start,
                Op::Barrier { .. } => {
                    self.has_partial_barriers |= !step::is_for_all(instruction);
                    self.has_tallies |= !results.is_empty();
                }
                Op::Allocate { .. } => {
                    self.local_bytes = self.local_bytes.saturating_add(instruction.sources[0].constant().unwrap_or(0));
                }
                Op::Load(..)
                | Op::Store(_)
                | Op::Atomic(..)
                | Op::WideAtomic(..)
                | Op::Copy { .. }
                | Op::Service(_)
                    if self.sites.len() < usize::from(Cell::UNKNOWN_SITE) =>
                {
                    site = self.sites.len() as u16;
                    self.sites.push(self.steps.len() as u32);
                }
                _ => {}
            }
            self.steps.push(Step::new((instructions, index), start, registers, |it| slots.of(at, it).offset));
            let saves = slots.saved_by(at, &op);
            self.instructions.push(Instruction { op, results, sources, saves, site, location: instruction.location });
        }
    }

    /// Puts the variables that it uses in the order of the module, and the dynamic bytes after them.
    fn lay_out_shared(&mut self, sizes: &[(u32, u32)]) -> Option<()> {
        let used = self.fixed.iter().filter_map(|(_, value)| match value {
            Fixed::Operand(Operand::Shared(index)) => {
                let (own, given) = (&self.module.shared[*index as usize], sizes.iter().find(|it| it.0 == *index));
                Some((
                    *index,
                    ir::SharedVariable { size: given.map(|it| it.1).or(own.size), name: String::new(), ..*own },
                ))
            }
            _ => None,
        });
        let mut used: Vec<_> = used.collect();
        used.sort_by_key(|(index, variable)| (variable.size.is_none(), *index));
        used.dedup_by_key(|(index, _)| *index);
        let dynamic_align = used.iter().filter(|(_, it)| it.size.is_none()).map(|(_, it)| it.align).fold(16, u32::max);
        let mut end = u64::from(SHARED_START);
        for (variable, ir::SharedVariable { size, align, is_reserved, .. }) in used {
            if is_reserved {
                self.shared.push(SharedLayout { variable, offset: SHARED_START.checked_sub(size?)?, size });
            } else if size.is_some() || self.shared.last().is_none_or(|last| last.size.is_some()) {
                let offset = end.next_multiple_of(if size.is_some() { align } else { dynamic_align }.max(1).into());
                end = Some(offset + u64::from(size.unwrap_or(0))).filter(|&end| end < MAX_SHARED)?;
                self.shared.push(SharedLayout { variable, offset: offset as u32, size });
            }
            self.shared_index.insert(variable, self.shared.len() - 1);
        }
        self.shared_bytes = end as u32 - SHARED_START;
        (self.shared.len() < 1 << (31 - SHARED_OFFSET_BITS)).then_some(())
    }

    /// The bytes of shared memory that a block has without asking for any.
    pub fn shared_bytes(&self) -> u32 {
        self.shared_bytes
    }

    /// Whether it has a volatile or atomic read.
    pub fn may_poll(&self) -> bool {
        self.may_poll
    }

    /// The bytes of local memory that it and its callees declare.
    pub fn local_bytes(&self) -> u64 {
        self.local_bytes
    }

    pub(super) fn has_room_for(&self, dynamic: u32) -> bool {
        u64::from(SHARED_START + self.shared_bytes) + u64::from(dynamic) < MAX_SHARED
    }

    pub(super) fn name_shared(&self, index: usize) -> String {
        let SharedLayout { variable, size, .. } = self.shared[index];
        let name = super::demangle(&self.module.shared[variable as usize].name);
        if size.is_some() { format!("shared variable `{name}`") } else { "dynamic shared memory".into() }
    }

    /// `pointers` has a bit for each root of its flow that is an address.
    pub(super) fn reach(&self, pointers: u64) -> Arc<Reach> {
        let mut known = self.reach.lock().unwrap_or_else(PoisonError::into_inner);
        known.take_if(|(known, _)| *known != pointers);
        Arc::clone(&known.get_or_insert_with(|| (pointers, Arc::new(self.flow.reach(pointers, self.steps.len())))).1)
    }

    /// A warp's registers, with the values that are the same for the whole launch.
    pub(super) fn registers(&self, config: &Config) -> Registers {
        let mut registers = Registers::new(self.register_bytes);
        self.fixed.iter().for_each(|&(slot, value)| registers.broadcast(slot, self.value_of(value, config)));
        registers
    }

    pub(super) fn value_of(&self, value: Fixed, config: &Config) -> u64 {
        match value {
            Fixed::Operand(Operand::Constant(bits)) => bits,
            Fixed::Operand(Operand::Special(special)) => match special {
                Special::BlockSize(axis) => config.block[usize::from(axis) % 3].into(),
                Special::GridSize(axis) => config.grid[usize::from(axis) % 3].into(),
                Special::WarpSize => config.lanes.into(),
                Special::Multiprocessors => config.multiprocessors.into(),
                Special::DynamicShared => config.shared.into(),
                Special::TotalShared => u64::from(self.shared_bytes + config.shared),
                Special::Environment(index) => config.environment.get(usize::from(index)).copied().unwrap_or(0),
                Special::Thread(_) | Special::Block(_) | Special::Lane | Special::Warp | Special::Multiprocessor => 0,
            },
            Fixed::Operand(Operand::Variable(index)) => config.variables.get(index as usize).copied().unwrap_or(0),
            Fixed::Operand(Operand::Shared(index)) => {
                let at = self.shared_index[&index];
                ((at as u64 + 1) << SHARED_OFFSET_BITS) + u64::from(self.shared[at].offset)
            }
            Fixed::Operand(Operand::Register(_)) => unreachable!("a register is not fixed"),
            Fixed::Parameter { offset, size, signed } => {
                let bytes = config.parameters.iter().skip(offset as usize).take(size.into());
                super::memory::extend(
                    bytes.rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte)),
                    size.into(),
                    signed,
                )
            }
        }
    }
}

impl std::fmt::Debug for Code {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Code({} instructions)", self.steps.len())
    }
}
