//! The one form in which every kind of device code is run.
//!
//! A function is a list of instructions over virtual registers, each of which holds a value for every lane of a
//! warp. An instruction is an [`Op`] with sources and results; each `Op` says what its operands are. Arithmetic is
//! not listed here: it is a [`Routine`], which a front end takes from the library of operations.

pub mod address;
mod module;
#[allow(unsafe_code)]
mod routine;
mod service;
#[allow(unsafe_code)]
mod simd;

use std::sync::Arc;

pub use module::{Functions, Kernel, Module, Parameter, SharedVariable, Unsupported, Variable};
pub(crate) use routine::{Body, Linear, MAX_SOURCES, VectorFn, lane_by_lane};
pub use routine::{Lanes, Role, Routine, Row, Scalar, Value};
pub use service::{Fault, Object, Service, Stream, Thread};
pub use simd::Vectors;
pub(crate) use simd::{PORTABLE, Simd, Words, each_lane, for_each_vectors, inlined};

/// The most lanes that a warp has.
pub const LANES: usize = 32;

/// As the number of an [`Op::Barrier`]: the one that each four warps have to themselves.
pub const WARP_GROUP_BARRIER: u32 = u32::MAX;

/// The lanes of a mask, lowest first.
#[inline(always)]
pub fn lanes(mut mask: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (mask != 0).then(|| mask.trailing_zeros() as usize % LANES);
        mask &= mask.wrapping_sub(1);
        lane
    })
}

/// How much a register holds for each lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Width {
    /// One bit.
    Flag,
    /// 32 bits. A narrower value is in the low bits, and its readers ignore the rest.
    Word,
    /// 64 bits.
    Wide,
}

/// An index into [`Function::registers`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Register(pub u32);

/// A value that depends only on the launch and on a thread's place in it. Axes count from 0 for x.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Special {
    /// The thread's index in its block.
    Thread(u8),
    /// The block's index in the grid.
    Block(u8),
    /// The threads of a block.
    BlockSize(u8),
    /// The blocks of the grid.
    GridSize(u8),
    /// The thread's index in its warp.
    Lane,
    /// The warp's index in its block.
    Warp,
    /// The lanes of a warp.
    WarpSize,
    /// The multiprocessor that has the block.
    Multiprocessor,
    /// The multiprocessors of the device.
    Multiprocessors,
    /// The bytes of shared memory that the launch asked for.
    DynamicShared,
    /// Those and the kernel's own.
    TotalShared,
    /// A number that the driver gives the launch, by its index. One that it does not give is 0.
    Environment(u8),
}

/// A source of an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    /// A register. Where the instruction wants another width, it is cut or extended with zeros.
    Register(Register),
    /// These bits, cut to the width that the instruction wants.
    Constant(u64),
    /// A special value.
    Special(Special),
    /// The address of one of [`Module::variables`].
    Variable(u32),
    /// The address, in [`Space::Shared`], of one of [`Module::shared`].
    Shared(u32),
}

impl From<Register> for Operand {
    fn from(register: Register) -> Self {
        Self::Register(register)
    }
}

/// Which memory an address is in. [`address`] turns one kind of address into another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Space {
    /// Any, as the address tells.
    Generic,
    /// Allocations, and the module's global and constant variables.
    Global,
    /// The block's.
    Shared,
    /// The thread's stack.
    Local,
    /// The kernel's parameters, by their offset. It is read-only.
    Parameter,
}

/// Which threads a fence reaches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// Those of the block.
    Block,
    /// All.
    Device,
}

/// What is common to the instructions that touch memory. Their first source is the address.
#[derive(Clone, Copy, Debug)]
pub struct Access {
    /// Where the address points.
    pub space: Space,
    /// It is added to the address.
    pub offset: i64,
    /// The bytes of each value: 1, 2, 4 or 8. Several values lie side by side, and come to a power of two up to 32.
    pub size: u8,
    /// What the address must be a multiple of, or `None` for the size of all the values together.
    pub align: Option<u8>,
    /// Whether it is volatile or atomic. Such accesses do not race with each other, and such a read acquires what
    /// was released to its address. To release, put a [`Op::Fence`] before such a write.
    pub strong: bool,
}

/// What an atomic instruction does.
#[derive(Clone)]
pub struct Update {
    /// The new value, from the old one and the operands.
    pub apply: Arc<dyn Fn(u128, [u128; 2]) -> u128 + Send + Sync>,
    /// Whether it is a compare-and-swap. A loop of those starts with a plain read, which is no race.
    pub compares: bool,
    /// Whether it is a sum of integers, which is common enough for a loop of its own.
    pub adds: bool,
}

/// What an instruction does.
#[derive(Clone)]
pub enum Op {
    /// Computes the results from the sources.
    Compute(Routine),
    /// Waits until all live lanes in the first source's mask are at a collective of this name with that mask. Then
    /// runs the routine for them, if there is one; it gets the mask as its first source too.
    Collective(&'static str, Option<Routine>),
    /// Reads one value for each result, and extends its sign if the flag says so.
    Load(Access, bool),
    /// Writes the sources after the address.
    Store(Access),
    /// Changes one value in place. The sources after the address are its operands, and the result, if any, is the old value.
    Atomic(Access, Update),
    /// As `Atomic` on 16 bytes, where each operand and the result are two values of 8 bytes, low first.
    WideAtomic(Access, Update),
    /// Copies bytes. The sources are the target, the source, the bytes to write, and how many of those to read: the rest are zeros.
    Copy {
        /// Where the target is.
        to: Space,
        /// Where the source is.
        from: Space,
        /// What both addresses must be a multiple of.
        align: u8,
        /// Whether a target in shared memory is in flight until [`Op::AwaitCopies`].
        deferred: bool,
    },
    /// Makes a group of the thread's deferred copies that are in none.
    CommitCopies,
    /// Completes all but so many of the thread's latest groups of copies.
    AwaitCopies(u32),
    /// Ties the thread's deferred copies to the barrier in shared memory whose generic address is the source.
    SignalCopies,
    /// Completes the copies that any thread has tied to such a barrier.
    AwaitSignalledCopies,
    /// Lets the thread's later strong writes release all that came before.
    Fence(Scope),
    /// Arrives at one of the block's 16 barriers. The sources are its number, the threads that it expects (0 for all),
    /// and perhaps a flag; the result is then the number of threads whose flag was set.
    Barrier {
        /// Whether the thread waits for the others.
        waits: bool,
        /// Whether all threads that meet there must be at this very instruction.
        aligned: bool,
    },
    /// Goes to the instruction with this index.
    Branch(u32),
    /// Calls the function with this index. Sources and results are its parameters and results.
    Call(u32),
    /// Calls the function whose [`address::function`] is the first source. Its parameters are the other sources.
    CallThrough,
    /// Leaves the function, and frees its local memory. In a kernel it ends the thread. One is implied at the end.
    Return,
    /// Ends the thread.
    Exit,
    /// Gives the address, in [`Space::Local`], of as many new bytes as the source says. They last until the function returns.
    Allocate {
        /// A power of two.
        align: u32,
        /// For messages.
        name: Arc<str>,
    },
    /// Gives the top of the thread's stack.
    SaveStack,
    /// Frees the local memory above such a top.
    RestoreStack,
    /// Gives a count that grows as the launch runs.
    Clock,
    /// Says that the thread is waiting for another.
    Yield,
    /// Calls a service, for one thread at a time.
    Service(Arc<dyn Service>),
}

/// Where an instruction came from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Location {
    /// Its place in the module, in the [`Module::unit`].
    pub position: u32,
    /// The key of its source file in [`Module::files`].
    pub file: u32,
    /// Its line there, or 0 if that is not known.
    pub line: u32,
}

/// Which lanes run an instruction: those whose flag has this value.
#[derive(Clone, Copy, Debug)]
pub struct Guard(pub Register, pub bool);

/// One instruction.
#[derive(Clone)]
pub struct Instruction {
    /// What it does.
    pub op: Op,
    /// What it writes. A value is cut to its register's width, or extended as its type says.
    pub results: Vec<Register>,
    /// What it reads.
    pub sources: Vec<Operand>,
    /// The lanes that run it, if not all.
    pub guard: Option<Guard>,
    /// For messages.
    pub location: Location,
}

/// A kernel's body, or a function that it calls.
#[derive(Clone, Default)]
pub struct Function {
    /// For messages.
    pub name: String,
    /// The width of each register.
    pub registers: Vec<Width>,
    /// The registers that a call sets. A kernel has none: it reads [`Space::Parameter`].
    pub parameters: Vec<Register>,
    /// The registers that a return passes back.
    pub results: Vec<Register>,
    /// A branch may also go to one past the last.
    pub instructions: Vec<Instruction>,
}

impl Function {
    /// A new register.
    pub fn register(&mut self, width: Width) -> Register {
        self.registers.push(width);
        Register(self.registers.len() as u32 - 1)
    }
}
