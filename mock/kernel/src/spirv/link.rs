//! Joins units into one module, and works out what each kernel takes.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use spirv::{LinkageType, Op, Scope, StorageClass};

use super::constants::{Constant, MAX_INITIAL};
use super::types::Shape;
use super::unit::{EntryPoint, Function, Global, Unit, Variable};
use super::{Id, Result, SUB_GROUP_SIZES, library, lines, lower};
use crate::ir::{self, Functions, Kernel, Parameter, SharedVariable, Unsupported, address};

/// The most bytes of a kernel's arguments.
const MAX_ARGUMENTS: u64 = 1 << 20;

/// How the host gives one of a kernel's arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Argument {
    /// As its bytes.
    Value,
    /// As an address.
    Pointer,
    /// As the size of the module's shared variable with this index.
    Local(u32),
    /// As the handle of an [`Image`](crate::ops::image::Image).
    Image,
    /// As the bits of a [`Sampler`](crate::ops::image::Sampler).
    Sampler,
}

/// What a kernel asks of a launch, beyond what [`Kernel`] says.
#[derive(Clone, Debug)]
pub struct Signature {
    /// One for each parameter.
    pub arguments: Vec<Argument>,
    /// The only size of sub-group that it takes.
    pub sub_group: Option<u32>,
}

impl Signature {
    /// The size of its sub-groups: the one that it asks for, or else the largest.
    pub fn sub_group_size(&self) -> u32 {
        self.sub_group.unwrap_or(super::SUB_GROUP_SIZES[super::SUB_GROUP_SIZES.len() - 1])
    }
}

/// What linking gives.
#[derive(Clone, Debug)]
pub struct Linked {
    /// The code. Each unit's kernels and variables follow those of the unit before.
    pub module: ir::Module,
    /// One for each kernel.
    pub signatures: Vec<Signature>,
    /// How many variables each unit has.
    pub variables: Vec<usize>,
    /// The names that some unit imports and none defines, each with that unit's index.
    pub missing: Vec<(usize, String)>,
    /// The address of each function that has a name for linking.
    pub functions: BTreeMap<String, u64>,
}

/// What an id of a unit stands for in the module.
#[derive(Clone, Copy, Debug)]
pub(super) enum Symbol {
    Variable(u32),
    Shared(u32),
    /// By its index in [`Program::functions`].
    Function(u32),
}

#[derive(Default)]
pub(super) struct Program {
    pub units: Vec<Arc<Unit>>,
    pub symbols: FxHashMap<(usize, Id), Symbol>,
    /// The unit of each function, and its index there. The kernels' own bodies are numbered after these.
    pub functions: Vec<(usize, usize)>,
    /// The function of each kernel, and its parameters.
    pub kernels: Vec<(u32, Vec<(Argument, Parameter)>)>,
    /// For each unit, the variable in which its barriers across work-groups count.
    pub grid_barriers: Vec<Option<u32>>,
    /// The functions whose addresses the host can ask for.
    exported: Vec<u32>,
}

/// The shared variable through which the warps of a group pass their sums.
pub(super) const SCRATCH: u32 = 0;

impl Program {
    pub(super) fn function(&self, index: u32) -> (usize, &Unit, &Function) {
        let (unit, at) = self.functions[index as usize];
        (unit, &self.units[unit], &self.units[unit].functions[at])
    }
}

impl Functions for Program {
    fn lower(&self, index: u32) -> std::result::Result<ir::Function, Unsupported> {
        lower::function(self, index)
    }

    fn address_taken(&self) -> Vec<u32> {
        let taken = |(at, unit): (usize, &Arc<Unit>)| {
            let ids = unit
                .globals
                .values()
                .filter_map(|it| if let Global::Constant(Constant::Function(id)) = it.1 { Some(id) } else { None });
            ids.filter_map(
                |id| if let Symbol::Function(index) = self.symbols.get(&(at, id))? { Some(*index) } else { None },
            )
            .collect::<Vec<_>>()
        };
        self.units.iter().enumerate().flat_map(taken).chain(self.exported.iter().copied()).collect()
    }
}

struct Linker {
    program: Program,
    variables: Vec<ir::Variable>,
    shared: Vec<SharedVariable>,
    exports: FxHashMap<String, Symbol>,
}

/// Joins units. An import that none of them defines refuses only the kernels that use it.
pub fn link(units: &[Arc<Unit>]) -> std::result::Result<Linked, String> {
    let scratch = SharedVariable {
        name: "the group's sums".into(),
        size: Some(8 * ir::LANES as u32),
        align: 8,
        is_reserved: false,
    };
    let program = Program { units: units.into(), ..Program::default() };
    let mut linker = Linker { program, variables: Vec::new(), shared: vec![scratch], exports: FxHashMap::default() };
    let variables = units.iter().enumerate().map(|(at, unit)| linker.define(at, unit)).collect::<Result<_>>()?;
    let missing = units.iter().enumerate().flat_map(|(at, unit)| linker.import(at, unit)).collect();
    let (mut kernels, mut signatures, mut budget) = (Vec::new(), Vec::new(), MAX_INITIAL);
    for (at, unit) in units.iter().enumerate() {
        linker.initialize(at, unit, &mut budget)?;
        for entry in &unit.entry_points {
            let (kernel, signature) =
                linker.kernel(at, entry).map_err(|what| format!("{what} in the kernel `{}`", entry.name))?;
            kernels.push(kernel);
            signatures.push(signature);
        }
    }
    let function = |(name, symbol)| {
        if let Symbol::Function(index) = symbol { Some((name, index)) } else { None }
    };
    let Linker { mut program, variables: all, shared, exports } = linker;
    let exports: BTreeMap<_, _> = exports.into_iter().filter_map(function).collect();
    program.exported = exports.values().copied().collect();
    let module = ir::Module {
        kernels,
        variables: all,
        shared,
        files: lines::files(units),
        unit: "SPIR-V word",
        functions: Arc::new(program),
    };
    let functions = exports.into_iter().map(|(name, index)| (name, address::function(index))).collect();
    Ok(Linked { module, signatures, variables, missing, functions })
}

impl Linker {
    /// Numbers all that a unit defines, and gives the count of its variables.
    fn define(&mut self, at: usize, unit: &Unit) -> Result<usize> {
        let (before, mut defined) = (self.variables.len(), Vec::new());
        for &id in &unit.variables {
            let (notes, Some((_, Global::Variable(Variable { class, holds, .. })))) =
                (unit.notes(id), unit.globals.get(&id))
            else {
                continue;
            };
            let (name, ty) = (unit.name(id), unit.ty(*holds)?);
            let align = notes.align.map_or(ty.align, |align| ty.align.max(align.into()));
            if notes.builtin.is_some() || matches!(notes.linkage, Some((_, LinkageType::Import))) {
                continue;
            } else if *class == StorageClass::Workgroup {
                defined.push((id, Symbol::Shared(self.shared.len() as u32)));
                self.shared.push(SharedVariable {
                    name,
                    size: Some(ty.size.try_into().unwrap_or(u32::MAX)),
                    align: align as u32,
                    is_reserved: false,
                });
            } else {
                defined.push((id, Symbol::Variable(self.variables.len() as u32)));
                let constant = *class == StorageClass::UniformConstant;
                self.variables.push(ir::Variable { name, size: ty.size, align, constant, ..ir::Variable::default() });
            }
        }
        let spans_groups =
            unit.barrier_scopes.iter().any(|&id| unit.number(id).is_ok_and(|it| it <= Scope::Device as u64));
        self.program.grid_barriers.push(spans_groups.then_some(self.variables.len() as u32));
        let counter = ir::Variable {
            name: "the barrier of all work-groups".into(),
            size: 8,
            align: 8,
            ..ir::Variable::default()
        };
        self.variables.extend(spans_groups.then_some(counter));
        for (index, function) in unit.functions.iter().enumerate().filter(|(_, it)| it.body.is_some()) {
            defined.push((function.id, Symbol::Function(self.program.functions.len() as u32)));
            self.program.functions.push((at, index));
        }
        for (id, own) in defined {
            let symbol = match &unit.notes(id).linkage {
                Some((name, LinkageType::LinkOnceODR)) => *self.exports.entry(name.clone()).or_insert(own),
                Some((name, _)) => (own, self.exports.entry(name.clone()).or_insert(own)).0,
                None => own,
            };
            self.program.symbols.insert((at, id), symbol);
        }
        Ok(self.variables.len() - before)
    }

    /// Resolves a unit's imports, and gives those that nothing defines.
    fn import(&mut self, at: usize, unit: &Unit) -> Vec<(usize, String)> {
        let mut missing = Vec::new();
        for id in unit.variables.iter().copied().chain(unit.functions.iter().map(|it| it.id)) {
            let Some((name, LinkageType::Import)) = &unit.notes(id).linkage else { continue };
            match self.exports.get(name) {
                Some(&symbol) => _ = self.program.symbols.insert((at, id), symbol),
                None if unit.notes(id).builtin.is_some() || library::is_the_drivers(name) => {}
                None => missing.push((at, name.clone())),
            }
        }
        missing
    }

    fn initialize(&mut self, at: usize, unit: &Unit, budget: &mut u64) -> Result<()> {
        for id in &unit.variables {
            let (
                Some((_, Global::Variable(Variable { holds, initializer: Some(value), .. }))),
                Some(&Symbol::Variable(index)),
            ) = (unit.globals.get(id), self.program.symbols.get(&(at, *id)))
            else {
                continue;
            };
            let (mut initial, mut pointers) = (unit.initial(*holds, *value, budget)?, Vec::new());
            for (offset, target) in initial.addresses {
                match self.program.symbols.get(&(at, target)) {
                    Some(&Symbol::Variable(target)) => pointers.push((offset, target)),
                    Some(&Symbol::Function(target)) => {
                        initial.bytes[offset as usize..][..8].copy_from_slice(&address::function(target).to_le_bytes())
                    }
                    // It is an import, and the unit is linked again once that is there.
                    _ => {}
                }
            }
            let variable = &mut self.variables[index as usize];
            (variable.initial, variable.pointers) = (initial.bytes, pointers);
        }
        Ok(())
    }

    fn kernel(&mut self, at: usize, entry: &EntryPoint) -> Result<(Kernel, Signature)> {
        let Some(&Symbol::Function(function)) = self.program.symbols.get(&(at, entry.function)) else {
            return Err("no body".into());
        };
        if let Some(size) = entry.sub_group.filter(|size| !SUB_GROUP_SIZES.contains(size)) {
            return Err(format!("a sub-group of {size}, where the device has {SUB_GROUP_SIZES:?},"));
        }
        let ((_, unit, body), mut all, mut end) = (self.program.function(function), Vec::new(), 0_u64);
        for (number, &(id, ty)) in body.parameters.iter().enumerate() {
            let (argument, passed) = match unit.ty(ty)?.shape {
                Shape::Pointer(_, to) if unit.notes(id).is_by_value => (Argument::Value, unit.ty(to)?),
                Shape::Pointer(StorageClass::Workgroup, _) => {
                    self.shared.push(SharedVariable {
                        name: format!("argument {number}"),
                        size: None,
                        align: 128,
                        is_reserved: false,
                    });
                    (Argument::Local(self.shared.len() as u32 - 1), unit.ty(ty)?)
                }
                Shape::Pointer(..) => (Argument::Pointer, unit.ty(ty)?),
                _ => match unit.ty(ty)? {
                    it if it.opaque == Some(Op::TypeImage) => (Argument::Image, it),
                    it if it.opaque == Some(Op::TypeSampler) => (Argument::Sampler, it),
                    it => (Argument::Value, it),
                },
            };
            let offset = end.next_multiple_of(passed.align.max(unit.notes(id).align.unwrap_or(8).min(128).into()));
            end =
                Some(offset + passed.size).filter(|&end| end <= MAX_ARGUMENTS).ok_or("more than 1 MiB of arguments")?;
            all.push((argument, Parameter { offset: offset as u32, size: passed.size as u32 }));
        }
        let (arguments, parameters) = all.iter().copied().unzip();
        let own = (self.program.functions.len() + self.program.kernels.len()) as u32;
        self.program.kernels.push((function, all));
        let (name, required_block, max_threads) = (entry.name.clone(), entry.group, entry.max_group);
        Ok((
            Kernel { name, function: own, parameters, required_block, max_threads, ..Kernel::default() },
            Signature { arguments, sub_group: entry.sub_group },
        ))
    }
}
