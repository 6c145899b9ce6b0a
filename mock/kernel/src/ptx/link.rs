//! Makes one module of units, by giving each symbol an address.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::declaration::Declaration;
use super::unit::{Linkage, Meaning, Symbol};
use super::{Error, ErrorKind, StateSpace, Unit, library, lower};
use crate::ir::{Function, Functions, Kernel, Module, Operand, SharedVariable, Unsupported, Variable, address};

/// A unit and one of its symbols, by their indices.
type Place = (usize, u32);

struct Linked {
    units: Vec<Unit>,
    /// For each symbol of each unit.
    addresses: Vec<Vec<Operand>>,
    functions: Vec<Place>,
    address_taken: Vec<u32>,
}

fn symbol_at(units: &[Unit], (unit, symbol): Place) -> &Symbol {
    &units[unit].0.symbols[symbol as usize]
}

/// The key among a module's files of a unit's file.
fn file_key(unit: usize, file: u32) -> u32 {
    file ^ (unit as u32).reverse_bits()
}

impl Functions for Linked {
    fn lower(&self, index: u32) -> Result<Function, Unsupported> {
        let place @ (unit, _) = self.functions[index as usize];
        match symbol_at(&self.units, place) {
            Symbol { meaning: Meaning::Function(signature), name, .. } if signature.body.is_some() => {
                let function =
                    lower::function(&self.units[unit].0, signature, &self.addresses[unit], |it| file_key(unit, it));
                Ok(Function { name: name.clone(), ..function? })
            }
            Symbol { name, line, .. } => library::function(name, *line),
        }
    }

    fn address_taken(&self) -> Vec<u32> {
        self.address_taken.clone()
    }
}

fn places(units: &[Unit]) -> impl Iterator<Item = (Place, &Symbol)> {
    let each = units.iter().enumerate();
    each.flat_map(|(unit, it)| (0..).zip(&it.0.symbols).map(move |(index, symbol)| ((unit, index), symbol)))
}

/// The definition of each name that other units can see.
fn exports(units: &[Unit]) -> Result<FxHashMap<&str, Place>, Error> {
    let mut exports = FxHashMap::default();
    for (place, symbol) in places(units).filter(|(_, it)| it.is_defined() && is_public(it)) {
        let chosen = exports.entry(symbol.name.as_str()).or_insert(place);
        match (symbol_at(units, *chosen).linkage, symbol.linkage) {
            (Linkage::Weak, Linkage::Visible) => *chosen = place,
            (Linkage::Visible, Linkage::Visible) if *chosen != place => {
                let message = format!("`{}` is defined in two units", symbol.name);
                return Err(Error { kind: ErrorKind::Duplicate, line: symbol.line, message });
            }
            _ => {}
        }
    }
    Ok(exports)
}

fn is_public(symbol: &Symbol) -> bool {
    symbol.linkage != Linkage::Internal || !symbol.is_defined()
}

/// Makes one module of one or more units.
pub fn link(units: &[Unit]) -> Result<Module, Error> {
    link_with(units, library::provides)
}

/// The same for units that have been linked with others which are not at hand. A kernel that needs those is refused.
pub fn link_partly(units: &[Unit]) -> Result<Module, Error> {
    link_with(units, |_| true)
}

/// `is_elsewhere` tells the functions that need no definition.
fn link_with(units: &[Unit], is_elsewhere: fn(&str) -> bool) -> Result<Module, Error> {
    let units = &units.iter().chain(library::runtime(units)).cloned().collect::<Vec<_>>()[..];
    let exports = exports(units)?;
    let definition = |place, symbol: &Symbol| {
        exports.get(symbol.name.as_str()).filter(|_| is_public(symbol)).map_or(place, |it| *it)
    };
    let (mut kernels, mut declarations, mut functions) = (Vec::new(), Vec::new(), Vec::new());
    let mut shared = vec![super::special::reserved_shared()];
    let mut addresses: Vec<_> = units.iter().map(|it| vec![Operand::Constant(0); it.0.symbols.len()]).collect();
    for (place @ (unit, index), symbol) in places(units).filter(|&(place, it)| definition(place, it) == place) {
        let is_provided = matches!(symbol.meaning, Meaning::Function(_)) && is_elsewhere(&symbol.name);
        if !symbol.is_defined() && !is_provided {
            if units[unit].0.used.contains(&index) {
                let message = format!("nothing defines `{}`", symbol.name);
                return Err(Error { kind: ErrorKind::Unresolved, line: symbol.line, message });
            }
            continue;
        }
        addresses[unit][index as usize] = match &symbol.meaning {
            Meaning::Function(signature) => {
                let (function, kernel) = (functions.len() as u32, signature.kernel.clone());
                kernels.extend(kernel.filter(|_| symbol.is_defined()).map(|it| Kernel { function, ..it }));
                functions.push(place);
                Operand::Constant(address::function(function))
            }
            Meaning::Variable(it @ Declaration { space: Some(StateSpace::Shared), .. }) => {
                let size = (it.size != 0).then(|| it.size.try_into().unwrap_or(u32::MAX));
                shared.push(SharedVariable { name: it.name.clone(), size, align: it.align as u32, is_reserved: false });
                Operand::Shared(shared.len() as u32 - 1)
            }
            Meaning::Variable(it) => {
                declarations.push((unit, symbol.line, it));
                Operand::Variable(declarations.len() as u32 - 1)
            }
        };
    }
    let mut address_taken = Vec::new();
    for (place @ (unit, index), symbol) in places(units) {
        let (home, own) = definition(place, symbol);
        let found = addresses[home][own as usize];
        addresses[unit][index as usize] = found;
        if let (Operand::Constant(found), Meaning::Function(it)) = (found, &symbol_at(units, (home, own)).meaning)
            && it.kernel.is_none()
            && units[unit].0.address_taken.contains(&index)
        {
            address_taken.extend(address::function_at(found));
        }
    }
    let variables = declarations
        .into_iter()
        .map(|(unit, line, it)| variable(it, |name| Ok(addresses[unit][units[unit].0.find(name, line)? as usize])));
    let variables = variables.collect::<Result<_, _>>()?;
    let mut files = BTreeMap::new();
    for (unit, it) in units.iter().enumerate() {
        files.extend(it.0.files.iter().map(|(&file, path)| (file_key(unit, file), path.clone())));
    }
    let functions = Arc::new(Linked { units: units.to_vec(), addresses, functions, address_taken });
    Ok(Module { kernels, variables, shared, files, unit: "PTX line", functions })
}

fn variable(it: &Declaration, address_of: impl Fn(&str) -> Result<Operand, Error>) -> Result<Variable, Error> {
    let (mut initial, mut pointers) = (it.initial.clone(), Vec::new());
    for pointer in &it.pointers {
        match (address_of(&pointer.symbol)?, initial[pointer.offset as usize..].first_chunk_mut()) {
            (Operand::Variable(target), _) => pointers.push((pointer.offset, target)),
            (Operand::Constant(function), Some(bytes)) => {
                *bytes = u64::from_le_bytes(*bytes).wrapping_add(function).to_le_bytes();
            }
            _ => {
                let message = format!("`{}` cannot start with the address of `{}`", it.name, pointer.symbol);
                return Err(Error { kind: ErrorKind::Invalid, line: 0, message });
            }
        }
    }
    let Declaration { size, align, managed, .. } = *it;
    let constant = it.space == Some(StateSpace::Const);
    Ok(Variable { name: it.name.clone(), size, align, constant, managed, initial, pointers })
}
