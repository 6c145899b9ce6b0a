//! Cubins: what their symbols and attributes say, and the PTX that they may carry. Their machine code is not read.

use std::sync::Arc;

use object::read::elf::ElfSection64;
use object::{LittleEndian, Object, ObjectSection, ObjectSymbol, SymbolKind};

use super::lines::{self, Elf};
use super::{Error, number, part};
use crate::ir::{Function, Functions, Kernel, Module, Parameter, Unsupported, Variable};
use crate::ptx::{self, Target, Unit};

const MACHINE: u64 = 190;
const TEXT_SECTION: &str = ".nv_debug_ptx_txt";
/// In a symbol's `st_other`.
const IS_KERNEL: u8 = 0x10;
const IS_MANAGED: u8 = 0x04;
/// Attributes in `.nv.info` and `.nv.compat`.
const PARAMETER: u8 = 0x17;
const LARGE_PARAMETER: u8 = 0x45;
const MAX_THREADS: u8 = 0x05;
const REQUIRED_THREADS: u8 = 0x10;
const REGISTERS: u8 = 0x2f;
const ONE_ARCHITECTURE: u8 = 0x09;

const NO_PTX: &str = "machine code alone, since it came with no PTX (build it under `drygpu exec`, or with `-lineinfo` \
    or `-gencode arch=compute_XX,code=compute_XX`, and clear any cache of compiled kernels)";

/// What a cubin tells without its machine code being read.
#[derive(Clone, Debug)]
pub struct Cubin {
    /// What it was built for.
    pub target: Target,
    /// Whether it has yet to be linked.
    pub is_relocatable: bool,
    /// The PTX that it was made from, if it was built with `-lineinfo` or `-G`: one text for each linked unit.
    pub ptx: Vec<Vec<u8>>,
    kernels: Vec<Kernel>,
    variables: Vec<Variable>,
}

/// The bytes of an ELF file, given a way to see its first so many.
pub(super) fn size<'a>(first: impl Fn(u64) -> Result<&'a [u8], Error>) -> Result<u64, Error> {
    let header = first(64)?;
    let table =
        |start, count, each: u64| Ok(number(header, start, 8)?.saturating_add(number(header, count, 2)? * each));
    let (programs, sections) = (table(32, 56, 56)?, table(40, 60, 64)?);
    let mut end = programs.max(sections).max(64);
    for section in first(sections)?[number(header, 40, 8)? as usize..].chunks(64) {
        if number(section, 4, 4)? == object::elf::SHT_PROGBITS.0.into() {
            end = end.max(number(section, 24, 8)?.saturating_add(number(section, 32, 8)?));
        }
    }
    Ok(end)
}

/// Each attribute of a section, and its value.
fn attributes<'a>(section: Option<ElfSection64<'a, '_, LittleEndian>>) -> impl Iterator<Item = (u8, &'a [u8])> {
    let mut rest = section.and_then(|it| it.data().ok()).unwrap_or_default();
    std::iter::from_fn(move || {
        let (&[format, attribute, ..], is_long) = (rest, rest.first() == Some(&4)) else { return None };
        let value = if is_long { part(rest, 4, number(rest, 2, 2).ok()?) } else { part(rest, 2, 2) }.ok()?;
        rest = &rest[4 + if format == 4 { value.len() } else { 0 }..];
        Some((attribute, value))
    })
}

fn kernel(elf: &Elf<'_>, name: &str, registers: Option<u32>) -> Result<Kernel, Error> {
    let mut kernel = Kernel { name: name.into(), registers, refusal: Some(NO_PTX.into()), ..Kernel::default() };
    for (attribute, value) in attributes(elf.section_by_name(&format!(".nv.info.{name}"))) {
        let extents =
            || Ok::<_, Error>([number(value, 0, 4)?, number(value, 4, 4)?, number(value, 8, 4)?].map(|it| it as u32));
        match attribute {
            PARAMETER | LARGE_PARAMETER => {
                let size = if attribute == PARAMETER { number(value, 10, 2)? >> 2 } else { number(value, 8, 2)? };
                kernel.parameters.push(Parameter { offset: number(value, 6, 2)? as u32, size: size as u32 });
            }
            MAX_THREADS => kernel.max_threads = extents()?.into_iter().reduce(u32::saturating_mul),
            REQUIRED_THREADS => kernel.required_block = Some(extents()?),
            _ => {}
        }
    }
    kernel.parameters.sort_by_key(|it| it.offset);
    Ok(kernel)
}

impl Cubin {
    /// Reads one.
    pub fn parse(image: &[u8]) -> Result<Self, Error> {
        let damaged = |why: object::Error| Error(format!("the cubin is damaged: {why}"));
        let elf = Elf::parse(image).map_err(damaged)?;
        if number(image, 18, 2)? != MACHINE {
            return Err(Error("the ELF file is not for NVIDIA's GPUs".into()));
        }
        let (flags, is_old) = (number(image, 48, 4)? as u32, number(image, 8, 1)? < 8);
        let mut compatibility = attributes(elf.section_by_name(".nv.compat"));
        let is_specific = (is_old && flags & 0x800 != 0) || compatibility.any(|it| it == (ONE_ARCHITECTURE, &[1, 0]));
        let target =
            Target { sm: if is_old { flags & 0xff } else { flags >> 8 & 0xff }, suffix: is_specific.then_some('a') };
        let counts = attributes(elf.section_by_name(".nv.info")).filter(|it| it.0 == REGISTERS);
        let counts: rustc_hash::FxHashMap<u64, u64> =
            counts.map(|(_, it)| Ok((number(it, 0, 4)?, number(it, 4, 4)?))).collect::<Result<_, Error>>()?;
        let (mut kernels, mut variables) = (Vec::new(), Vec::new());
        for symbol in elf.symbols().filter(|it| it.kind() != SymbolKind::Section && it.size() != 0) {
            let Some(section) = symbol.section_index().and_then(|index| elf.section_by_index(index).ok()) else {
                continue;
            };
            let (name, other, home) =
                (symbol.name().map_err(damaged)?, symbol.elf_symbol().st_other.0, section.name().map_err(damaged)?);
            if symbol.kind() == SymbolKind::Text && other & IS_KERNEL != 0 {
                kernels.push(kernel(&elf, name, counts.get(&(symbol.index().0 as u64)).map(|&it| it as u32))?);
            } else if home.starts_with(".nv.global") || home == ".nv.constant3" {
                let initial = part(section.data().unwrap_or_default(), symbol.address(), symbol.size())
                    .unwrap_or_default()
                    .into();
                let (constant, managed) = (home == ".nv.constant3", other & IS_MANAGED != 0);
                let (name, size, pointers) = (name.into(), symbol.size(), Vec::new());
                variables.push(Variable { name, size, align: 256, constant, managed, initial, pointers });
            }
        }
        let texts = elf.sections().filter(|it| it.name().is_ok_and(|name| name.starts_with(TEXT_SECTION)));
        let texts: Vec<_> = texts.map(|it| Ok((it.name()?, it.data()?))).collect::<Result<_, _>>().map_err(damaged)?;
        let ptx = lines::texts(&elf, &texts);
        Ok(Self { target, is_relocatable: number(image, 16, 2)? == 1, ptx, kernels, variables })
    }

    /// Its module, which runs the PTX of `units` in place of its machine code. A kernel that they lack is refused.
    pub fn module(&self, units: Result<Vec<Unit>, ptx::Error>) -> Module {
        let mut module = units.and_then(|units| ptx::link_partly(&units)).unwrap_or_else(|error| {
            let refusal = Some(format!("PTX that cannot be read here ({error})"));
            let kernels = self.kernels.iter().map(|it| Kernel { refusal: refusal.clone(), ..it.clone() }).collect();
            let (variables, shared, files) = Default::default();
            Module { kernels, variables, shared, files, unit: "PTX line", functions: Arc::new(NoFunctions) }
        });
        let known: rustc_hash::FxHashMap<String, usize> =
            module.kernels.iter().map(|it| it.name.clone()).zip(0..).collect();
        for kernel in &self.kernels {
            match known.get(&kernel.name) {
                Some(&index) => module.kernels[index].registers = kernel.registers,
                None => module.kernels.push(kernel.clone()),
            }
        }
        if module.variables.is_empty() {
            module.variables.clone_from(&self.variables);
        }
        module
    }
}

struct NoFunctions;

impl Functions for NoFunctions {
    fn lower(&self, _: u32) -> Result<Function, Unsupported> {
        Err(Unsupported { what: NO_PTX.into(), location: Default::default() })
    }

    fn address_taken(&self) -> Vec<u32> {
        Vec::new()
    }
}

/// A cubin that has nothing but these texts of PTX, for [`Cubin::parse`] to read again.
pub fn write_cubin(sm: u32, texts: &[Vec<u8>]) -> Vec<u8> {
    let (names, text) = (format!("\0.shstrtab\0{TEXT_SECTION}\0"), texts.join(&0));
    let (names_at, mut image) = (64 * 4, b"\x7fELF\x02\x01\x01\x41\x08\0\0\0\0\0\0\0".to_vec());
    let mut put =
        |fields: &[(u64, usize)]| fields.iter().for_each(|&(value, size)| image.extend(&value.to_le_bytes()[..size]));
    put(&[(2, 2), (MACHINE, 2), (1, 4), (0, 8), (0, 8), (64, 8), (u64::from(sm) << 8, 4)]);
    put(&[(64, 2), (56, 2), (0, 2), (64, 2), (3, 2), (1, 2)]);
    // The name, type, offset and size of each section.
    for [name, kind, offset, size] in
        [[0; 4], [1, 3, names_at, names.len()], [11, 1, names_at + names.len(), text.len()]]
    {
        put(&[
            (name as u64, 4),
            (kind as u64, 4),
            (0, 8),
            (0, 8),
            (offset as u64, 8),
            (size as u64, 8),
            (0, 8),
            (1, 8),
            (0, 8),
        ]);
    }
    [image, names.into(), text].concat()
}
