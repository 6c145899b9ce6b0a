//! What a thread asks of the world outside it, such as printing or a texture.

use std::any::Any;
use std::sync::Arc;

/// What the host keeps under a handle, such as a texture.
pub type Object = Arc<dyn Any + Send + Sync>;

/// Why hardware would stop a launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// An access to memory that the kernel does not have.
    IllegalAddress,
    /// An address that is no multiple of the access's size.
    Misaligned,
    /// An instruction was used in a way that has no meaning.
    IllegalInstruction,
    /// A call to something that is no function.
    InvalidCall,
    /// Calls or local memory outgrew the stack.
    StackOverflow,
    /// An assertion failed.
    Assertion,
    /// The kernel trapped.
    Trap,
    /// Its threads wait for each other, so hardware would never stop.
    Deadlock,
    /// It reached something that is not implemented.
    Unsupported,
}

/// One of the program's outputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stream {
    /// Standard output.
    Out,
    /// Standard error.
    Error,
}

/// The thread that calls a service. Its accesses are checked as its instructions' are.
pub trait Thread {
    /// Reads at a generic address.
    fn read(&mut self, address: u64, bytes: &mut [u8]) -> Result<(), Fault>;

    /// Writes at a generic address.
    fn write(&mut self, address: u64, bytes: &[u8]) -> Result<(), Fault>;

    /// The index of its block, and its own there.
    fn place(&self) -> ([u32; 3], [u32; 3]);

    /// Adds to the program's output.
    fn print(&mut self, stream: Stream, text: &[u8]);

    /// The address of new bytes of the device's heap, or 0 if it is full.
    fn allocate(&mut self, size: u64) -> u64;

    /// Gives such bytes back.
    fn free(&mut self, address: u64) -> Result<(), Fault>;

    /// The object with this handle.
    fn object(&mut self, handle: u64) -> Option<Object>;

    /// Reports that the thread does something for which no answer is promised. `what` starts with a verb.
    fn report(&mut self, what: String);
    /// Reports that it has not met all the threads that it must.
    fn report_divergence(&mut self, what: String);
}

/// A function that is not device code.
pub trait Service: Send + Sync {
    /// Sets `results` from `sources`. A fault ends the thread, and the launch fails with it.
    fn call(&self, thread: &mut dyn Thread, sources: &[u64], results: &mut [u64]) -> Result<(), Fault>;
}

impl<F: Fn(&mut dyn Thread, &[u64], &mut [u64]) -> Result<(), Fault> + Send + Sync> Service for F {
    fn call(&self, thread: &mut dyn Thread, sources: &[u64], results: &mut [u64]) -> Result<(), Fault> {
        self(thread, sources, results)
    }
}
