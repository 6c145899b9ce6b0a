//! Makes a kernel ready to run: lowers it and all that it calls, and lays out its code, registers and shared memory.

mod graph;
mod layout;
mod pointers;
mod quiet;
mod rewrite;
mod slots;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxHashMap;

use super::Config;
use super::memory::SharedLayout;
use super::race::{Cell, Use};
use super::registers::{Registers, Slot};
use crate::ir::address::{SHARED_OFFSET_BITS, SHARED_START};
use crate::ir::{self, Body, Location, MAX_SOURCES, Module, Op, Operand, Space, Special, Unsupported, VectorFn, Width};
use pointers::Flow;
pub(super) use pointers::Reach;
use rewrite::{Fixed, Prepared, Source};
use slots::Slots;

/// More than any device has.
const MAX_SHARED: u64 = 1 << (SHARED_OFFSET_BITS - 1);
/// Of each warp.
const MAX_REGISTER_BYTES: u64 = 32 << 20;

/// The instructions for which the loop has a short way. Each access is a plain one of a word.
#[derive(Clone, Copy)]
#[repr(u8)]
pub(super) enum Kind {
    Vector([VectorFn; 3]),
    Branch(u32),
    LoadGlobal,
    LoadShared,
    StoreGlobal,
    StoreShared,
    AddShared,
    Other,
}

impl Kind {
    /// With its value's slot and its offset.
    fn of_access(op: &Op, results: &[Slot], sources: &[Slot]) -> Option<(Self, Slot, i32)> {
        let (access, [global, shared], value) = match (op, results, sources) {
            (Op::Load(it, _), &[value], _) if !it.strong => (it, [Self::LoadGlobal, Self::LoadShared], value),
            (Op::Store(it), _, &[_, value]) if !it.strong => (it, [Self::StoreGlobal, Self::StoreShared], value),
            (Op::Atomic(it, update), [], &[_, value]) if update.adds => (it, [Self::Other, Self::AddShared], value),
            _ => return None,
        };
        let kind = match (access.space, sources[0].width) {
            (Space::Global | Space::Generic, Width::Wide) => global,
            (Space::Shared, Width::Word | Width::Wide) => shared,
            _ => return None,
        };
        (access.size == 4 && value.width == Width::Word && access.align.is_none_or(|it| it <= 4)).then_some((
            kind,
            value,
            access.offset.try_into().ok()?,
        ))
    }
}

/// What the loop needs of an instruction, side by side with that of the next.
pub(super) struct Step {
    pub kind: Kind,
    /// For a routine, its result and sources. For an access, its value and its address.
    pub slots: [u32; 1 + MAX_SOURCES],
    /// For an access: what is added to its address, whether that has 64 bits, and whether it is to shared memory and cannot race.
    pub offset: i32,
    pub is_wide: bool,
    pub is_quiet: bool,
    /// The offset of the flags that choose its lanes, and the bits in them to invert.
    pub guard: u32,
    pub invert: u32,
}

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
    pub(super) entry: u32,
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
        let (functions, refused) = rewrite::reachable(module, kernel.function, parameter_bytes.unwrap_or(0))?;
        let mut slots = Slots::new(&functions);
        let mut code = Self {
            module: Arc::clone(module),
            steps: Vec::new(),
            instructions: Vec::new(),
            sites: Vec::new(),
            entry: 0,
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
                0 => code.entry = start,
                _ => _ = code.entries.insert(function.index, Ok(start)),
            }
            code.flow.add(function, start as usize);
            code.add(&functions, at, start, &mut slots);
        }
        let too_much =
            |what: &str| Unsupported { what: what.into(), location: code.instructions[code.entry as usize].location };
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
                step.is_quiet = uses & how.clashes() == 0;
            }
        }
        Ok(code)
    }

    fn add(&mut self, functions: &[Prepared], at: usize, start: u32, slots: &mut Slots) {
        for instruction in &functions[at].instructions {
            let mut op = instruction.op.clone();
            let results: Box<[Slot]> = instruction.results.iter().map(|&it| slots.of(at, it)).collect();
            let sources: Box<[Slot]> = instruction.sources.iter().map(|&it| slots.of(at, it)).collect();
            let (mut kind, mut offsets, mut offset, mut site) = (Kind::Other, [0; _], 0, Cell::UNKNOWN_SITE);
            match &mut op {
                Op::Branch(target) => {
                    *target += start;
                    kind = Kind::Branch(*target);
                }
                Op::Barrier { waits, aligned } => {
                    let is_zero = |it: &Source| matches!(it, Source::Fixed(Fixed::Operand(Operand::Constant(0)), _));
                    self.has_partial_barriers |= !(*waits && *aligned && instruction.sources[..2].iter().all(is_zero));
                    self.has_tallies |= !results.is_empty();
                }
                Op::Compute(ir::Routine { body: Body::Vector { code, sources: widths, result, .. }, .. }) => {
                    // The routine trusts this.
                    assert!(results.iter().map(|slot| slot.width).eq([*result]));
                    assert!(sources.iter().map(|slot| slot.width).eq(widths.iter().copied()));
                    // A source that it lacks is any that it has.
                    offsets
                        .iter_mut()
                        .zip(results.iter().chain(sources.iter().cycle()))
                        .for_each(|(to, slot)| *to = slot.offset);
                    kind = Kind::Vector(*code);
                }
                Op::Allocate { .. } => {
                    if let Source::Fixed(Fixed::Operand(Operand::Constant(size)), _) = instruction.sources[0] {
                        self.local_bytes = self.local_bytes.saturating_add(size);
                    }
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
            let always = (Source::Fixed(Fixed::Operand(Operand::Constant(1)), Width::Flag), true);
            let (guard, wanted) = instruction.guard.unwrap_or(always);
            let (guard, invert) = (slots.of(at, guard).offset, if wanted { 0 } else { u32::MAX });
            if let Some((of_access, value, added)) = Kind::of_access(&op, &results, &sources) {
                (kind, offsets[0], offsets[1], offset) = (of_access, value.offset, sources[0].offset, added);
            }
            let is_wide = sources.first().is_some_and(|it| it.width == Width::Wide);
            self.steps.push(Step { kind, slots: offsets, offset, is_wide, is_quiet: false, guard, invert });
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
        for (variable, ir::SharedVariable { size, align, .. }) in used {
            if size.is_some() || self.shared.last().is_none_or(|last| last.size.is_some()) {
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
