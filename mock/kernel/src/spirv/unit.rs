//! One module's declarations. The bodies of its functions are only found here.

use rustc_hash::FxHashMap;
use spirv::{
    AddressingModel, BuiltIn, Decoration, ExecutionMode, ExecutionModel, FunctionParameterAttribute, LinkageType, Op,
    StorageClass,
};

use super::constants::Constant;
use super::types::Type;
use super::words::{self, Instruction, take, text};
use super::{Id, Result};
use crate::ops::Rounding;

/// The largest module that is read.
pub const MAX_BYTES: usize = 256 << 20;

/// An earlier number of `HostAccessINTEL`, which compilers still use.
const HOST_ACCESS: u32 = 6147;

/// What the decorations of an id say.
#[derive(Clone, Debug, Default)]
pub(super) struct Notes {
    pub name: Option<String>,
    pub linkage: Option<(String, LinkageType)>,
    /// The name by which the host asks for a variable.
    pub host_name: Option<String>,
    pub builtin: Option<BuiltIn>,
    pub specialization: Option<u32>,
    pub align: Option<u32>,
    pub rounding: Option<Rounding>,
    pub saturates: bool,
    pub is_packed: bool,
    pub is_by_value: bool,
}

#[derive(Clone, Debug)]
pub(super) struct Variable {
    pub class: StorageClass,
    pub holds: Id,
    pub initializer: Option<Id>,
}

#[derive(Clone, Debug)]
pub(super) enum Global {
    Constant(Constant),
    Variable(Variable),
}

#[derive(Clone, Debug, Default)]
pub(super) struct Function {
    pub id: Id,
    pub result: Id,
    /// Each with its type.
    pub parameters: Vec<(Id, Id)>,
    /// The word at which its first block starts, unless it is only declared.
    pub body: Option<usize>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct EntryPoint {
    pub name: String,
    pub function: Id,
    pub group: Option<[u32; 3]>,
    pub max_group: Option<u32>,
    pub sub_group: Option<u32>,
}

/// A SPIR-V module that has been read.
#[derive(Default)]
pub struct Unit {
    pub(super) words: Vec<u32>,
    pub(super) types: FxHashMap<Id, Type>,
    /// Each with its type.
    pub(super) globals: FxHashMap<Id, (Id, Global)>,
    /// In the order of the module, as the next two are.
    pub(super) variables: Vec<Id>,
    pub(super) functions: Vec<Function>,
    pub(super) entry_points: Vec<EntryPoint>,
    /// Strings, and the names of sets of extended instructions.
    pub(super) strings: FxHashMap<Id, String>,
    /// Where each extended instruction outside a function is.
    pub(super) debug: FxHashMap<Id, usize>,
    pub(super) specialized: Vec<(u32, u64)>,
    /// The ids that its barriers have as their scope.
    pub(super) barrier_scopes: Vec<Id>,
    notes: FxHashMap<Id, Notes>,
}

impl Unit {
    /// Reads a module. `given` is asked for each specialisation constant, by its number and its size in bytes.
    pub fn parse(bytes: &[u8], mut given: impl FnMut(u32, usize) -> Option<u64>) -> std::result::Result<Self, String> {
        if bytes.len() > MAX_BYTES {
            return Err(format!("a module of more than {} MiB", MAX_BYTES >> 20));
        }
        let (words, mut unit, mut open) = (words::read(bytes)?, Self::default(), None::<Function>);
        let (mut modes, mut has_model) = (Vec::new(), false);
        for it in words::all(&words) {
            let mut read = || match (it.op(), &mut open) {
                (Some(Op::Function), None) => {
                    take(it.operands).map(|[result, id]| open = Some(Function { id, result, ..Function::default() }))
                }
                (Some(Op::Function), Some(_)) => Err("a function inside another".into()),
                (Some(Op::FunctionEnd), Some(_)) => {
                    unit.functions.extend(open.take());
                    Ok(())
                }
                (Some(Op::FunctionParameter), Some(function)) => {
                    take(it.operands).map(|[ty, id]| function.parameters.push((id, ty)))
                }
                (Some(Op::Label), Some(function)) => Ok(_ = function.body.get_or_insert(it.at)),
                (Some(Op::ControlBarrier), Some(_)) => take(it.operands).map(|[scope]| unit.barrier_scopes.push(scope)),
                (_, Some(_)) => Ok(()),
                (Some(Op::ExecutionMode | Op::ExecutionModeId), _) => {
                    modes.push(it);
                    Ok(())
                }
                (Some(Op::MemoryModel), _) if it.operands.first() == Some(&(AddressingModel::Physical64 as u32)) => {
                    has_model = true;
                    Ok(())
                }
                (Some(Op::MemoryModel), _) => Err("addresses that are not `Physical64`".into()),
                _ => unit.declare(it, &mut given),
            };
            read().map_err(|what| format!("{what} at word {}", it.at))?;
        }
        if open.is_some() || !has_model {
            return Err("a module that is cut short, or has no memory model".into());
        }
        modes
            .into_iter()
            .try_for_each(|it| unit.set_mode(it.operands).map_err(|what| format!("{what} at word {}", it.at)))?;
        Ok(Self { words, ..unit })
    }

    /// Its words, and the value of each specialisation constant that was given. They are all that reading it again takes.
    pub fn source(&self) -> (&[u32], &[(u32, u64)]) {
        (&self.words, &self.specialized)
    }

    pub(super) fn notes(&self, id: Id) -> &Notes {
        static NONE: std::sync::LazyLock<Notes> = std::sync::LazyLock::new(Notes::default);
        self.notes.get(&id).unwrap_or(&NONE)
    }

    /// What a variable or a function is called.
    pub(super) fn name(&self, id: Id) -> String {
        let Notes { name, linkage, host_name, .. } = self.notes(id);
        let name = host_name.as_ref().or(linkage.as_ref().map(|it| &it.0)).or(name.as_ref());
        name.cloned().unwrap_or_else(|| format!("%{id}"))
    }

    fn declare(&mut self, it: Instruction<'_>, given: &mut dyn FnMut(u32, usize) -> Option<u64>) -> Result<()> {
        let (Some(op), first) = (it.op(), take::<1>(it.operands).map(|[first]| first)) else { return Ok(()) };
        match op {
            Op::String | Op::ExtInstImport => _ = self.strings.insert(first?, text(it.after(1)).0),
            Op::Name => self.notes.entry(first?).or_default().name = Some(text(it.after(1)).0),
            Op::Decorate => self.decorate(first?, take::<2>(it.operands)?[1], it.after(2))?,
            Op::GroupDecorate => {
                let Notes { align, rounding, saturates, is_packed, is_by_value, .. } = *self.notes(first?);
                for &target in it.after(1) {
                    let own = self.notes.entry(target).or_default();
                    (own.align, own.rounding) = (own.align.or(align), own.rounding.or(rounding));
                    (own.saturates, own.is_packed) = (own.saturates | saturates, own.is_packed | is_packed);
                    own.is_by_value |= is_by_value;
                }
            }
            Op::EntryPoint if first? != ExecutionModel::Kernel as u32 => {
                return Err("a shader, and not a kernel,".into());
            }
            Op::EntryPoint => {
                let [_, function] = take(it.operands)?;
                self.entry_points.push(EntryPoint { name: text(it.after(2)).0, function, ..EntryPoint::default() });
            }
            Op::ExtInst | Op::ExtInstWithForwardRefsKHR => _ = self.debug.insert(take::<2>(it.operands)?[1], it.at),
            Op::Variable => {
                let [ty, id] = take(it.operands)?;
                let ((class, holds), initializer) = (self.pointee(ty)?, it.operands.get(3).copied());
                self.ty(holds)?;
                self.globals.insert(id, (ty, Global::Variable(Variable { class, holds, initializer })));
                self.variables.push(id);
            }
            _ => _ = self.declare_type(op, it.operands)? || self.declare_constant(op, it.operands, given)?,
        }
        Ok(())
    }

    fn decorate(&mut self, id: Id, number: u32, operands: &[u32]) -> Result<()> {
        let (notes, first) = (self.notes.entry(id).or_default(), take::<1>(operands).map(|[first]| first));
        match Decoration::from_u32(number) {
            Some(Decoration::BuiltIn) => {
                notes.builtin = Some(BuiltIn::from_u32(first?).ok_or("an unknown built-in variable")?)
            }
            Some(Decoration::SpecId) => notes.specialization = Some(first?),
            Some(Decoration::Alignment) => {
                notes.align = Some(first?).filter(|it| it.is_power_of_two() && *it <= 1 << 16)
            }
            Some(Decoration::FPRoundingMode) => notes.rounding = Some(rounding(first?)?),
            Some(Decoration::SaturatedConversion) => notes.saturates = true,
            Some(Decoration::CPacked) => notes.is_packed = true,
            Some(Decoration::FuncParamAttr) => notes.is_by_value |= first? == FunctionParameterAttribute::ByVal as u32,
            Some(Decoration::LinkageAttributes) => {
                let (name, rest) = text(operands);
                notes.linkage =
                    Some((name, LinkageType::from_u32(take::<1>(rest)?[0]).unwrap_or(LinkageType::LinkOnceODR)));
            }
            known if known == Some(Decoration::HostAccessINTEL) || number == HOST_ACCESS => {
                notes.host_name = Some(text(operands.get(1..).unwrap_or_default()).0);
            }
            _ => {}
        }
        Ok(())
    }

    fn set_mode(&mut self, operands: &[u32]) -> Result<()> {
        let ([function, mode], values) = (take(operands)?, &operands[2..]);
        let mode = ExecutionMode::from_u32(mode);
        let by_id = |id| self.number(id).map(|number| number as u32);
        let values = if mode == Some(ExecutionMode::LocalSizeId) {
            values.iter().copied().map(by_id).collect::<Result<_>>()?
        } else {
            values.to_vec()
        };
        for entry in self.entry_points.iter_mut().filter(|entry| entry.function == function) {
            match mode {
                Some(ExecutionMode::LocalSize | ExecutionMode::LocalSizeId) => entry.group = Some(take(&values)?),
                Some(ExecutionMode::MaxWorkgroupSizeINTEL) => {
                    entry.max_group = Some(take::<3>(&values)?.into_iter().fold(1, u32::saturating_mul))
                }
                Some(ExecutionMode::SubgroupSize) => entry.sub_group = Some(take::<1>(&values)?[0]),
                _ => {}
            }
        }
        Ok(())
    }
}

/// What an `FPRoundingMode` stands for.
pub(super) fn rounding(mode: u32) -> Result<Rounding> {
    let all = [Rounding::Nearest, Rounding::Zero, Rounding::Up, Rounding::Down];
    all.get(mode as usize).copied().ok_or_else(|| "an unknown rounding mode".into())
}
