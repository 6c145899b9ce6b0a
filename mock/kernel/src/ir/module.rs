//! A loaded module. Its functions are lowered only when a kernel that needs them is first used.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use super::{Function, Location};

/// Why a kernel cannot run, although its module is valid.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unsupported {
    /// What is not implemented, such as "the instruction `multimem.st`".
    pub what: String,
    /// Where it is.
    pub location: Location,
}

/// A front end's hold on the functions of a module.
pub trait Functions: Send + Sync {
    /// The function with this index.
    fn lower(&self, index: u32) -> Result<Function, Unsupported>;

    /// The functions that a call through a pointer may reach.
    fn address_taken(&self) -> Vec<u32>;
}

/// Where one of a kernel's parameters is among their bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Parameter {
    /// Its first byte.
    pub offset: u32,
    /// Its bytes.
    pub size: u32,
}

/// A function that the host can launch.
#[derive(Clone, Debug, Default)]
pub struct Kernel {
    /// Its symbol.
    pub name: String,
    /// The index of its body.
    pub function: u32,
    /// Its parameters.
    pub parameters: Vec<Parameter>,
    /// The only size of block that it takes.
    pub required_block: Option<[u32; 3]>,
    /// The most threads that it takes in a block.
    pub max_threads: Option<u32>,
    /// The most registers that it may use.
    pub max_registers: Option<u32>,
    /// The registers that its machine code uses, if it came with any.
    pub registers: Option<u32>,
    /// What it has that is not implemented, if that is known before it is lowered.
    pub refusal: Option<String>,
}

/// A variable in global or constant memory. Whoever loads the module allocates it.
#[derive(Clone, Debug, Default)]
pub struct Variable {
    /// Its symbol.
    pub name: String,
    /// Its bytes.
    pub size: u64,
    /// A power of two.
    pub align: u64,
    /// Whether kernels can only read it.
    pub constant: bool,
    /// Whether the host can use it in place.
    pub managed: bool,
    /// Its first bytes. The rest start as zeros.
    pub initial: Vec<u8>,
    /// The addresses in it: the offset of 8 bytes, and the variable whose address is added to them.
    pub pointers: Vec<(u64, u32)>,
}

/// A variable that each block has for itself.
#[derive(Clone, Debug)]
pub struct SharedVariable {
    /// Its symbol.
    pub name: String,
    /// Its bytes. All variables with `None` are the same bytes: those that the launch asks for.
    pub size: Option<u32>,
    /// A power of two.
    pub align: u32,
    /// Whether it is among the bytes that hardware keeps for itself, which do not count. Only a module's first can be.
    pub is_reserved: bool,
}

/// Device code, whatever it was made from.
#[derive(Clone)]
pub struct Module {
    /// Its kernels.
    pub kernels: Vec<Kernel>,
    /// Its global and constant variables.
    pub variables: Vec<Variable>,
    /// Its shared variables, those inside functions too.
    pub shared: Vec<SharedVariable>,
    /// The names of its source files.
    pub files: BTreeMap<u32, String>,
    /// What a [`Location::position`] counts, such as "PTX line".
    pub unit: &'static str,
    /// Its functions.
    pub functions: Arc<dyn Functions>,
}

impl Module {
    /// What is not implemented, and where if that is known.
    pub fn explain(&self, Unsupported { what, location }: &Unsupported) -> String {
        if *location == Location::default() { what.clone() } else { format!("{what} at {}", self.describe(*location)) }
    }

    /// The source file and line if they are known, and else the place in the module.
    pub fn describe(&self, location: Location) -> String {
        match self.files.get(&location.file).filter(|_| location.line != 0) {
            Some(file) => format!("{file}:{}", location.line),
            None => format!("{} {}", self.unit, location.position),
        }
    }
}

impl fmt::Debug for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.kernels.iter().map(|kernel| &kernel.name)).finish()
    }
}
