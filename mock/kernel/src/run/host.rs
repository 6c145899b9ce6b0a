//! What a launch needs from whoever runs it.

use std::ops::Range;

use super::Kind;
use super::race::SECTOR;
use crate::ir::{Object, Stream};

/// The most bytes that a window has.
pub const CHUNK: usize = 64 << 10;

/// One bit for each byte of a window, lowest first.
pub type Bitmap = Vec<u32>;

/// Names the bytes of a window, whatever address they have: the allocation, and their offset in it.
pub type Key = (u64, u64);

/// Part of an allocation.
#[derive(Debug)]
pub struct Window {
    /// Which bytes these are. One key always has one size.
    pub key: Key,
    /// The address of the first.
    pub address: u64,
    /// How many there are, up to [`CHUNK`].
    pub size: usize,
    /// The bytes.
    pub bytes: *mut u8,
    /// Whether the kernel may write them.
    pub writable: bool,
    /// Those that nothing has written, if any.
    pub unwritten: Option<Bitmap>,
}

/// Some bytes, for a person.
#[derive(Clone, Debug, Default)]
pub struct Place {
    /// Such as "bytes 400..404 of allocation 1".
    pub name: String,
    /// Where the allocation came from, and the like.
    pub notes: Vec<String>,
}

/// Why a kernel cannot touch an address.
#[derive(Clone, Copy, Debug)]
pub struct Stray {
    /// The kind of bug.
    pub kind: Kind,
    /// The allocation that was meant, as in a [`Key`], or any one number if that is not known.
    pub allocation: u64,
    /// Whether hardware would fault. If not, the thread goes on: a read gives zeros, and a write is lost.
    pub fatal: bool,
}

/// What a launch did to the bytes of one window. A bitmap with no bit set may be empty.
#[derive(Debug)]
pub struct Touched {
    /// The window.
    pub key: Key,
    /// Its bytes.
    pub size: usize,
    /// The bytes that plain loads read.
    pub read: Bitmap,
    /// The bytes that plain stores wrote.
    pub written: Bitmap,
    /// More bytes that plain loads read, and more that plain stores wrote.
    pub runs: [Range<usize>; 2],
    /// The bytes that volatile or atomic loads read.
    pub strongly_read: Bitmap,
    /// The bytes that volatile or atomic instructions wrote.
    pub strongly_written: Bitmap,
    /// The bytes that count as unwritten now. A kernel that copies such bytes leaves the copy unwritten.
    pub unwritten: Bitmap,
    /// The bytes that count as written because they are the padding of structures that it stored.
    pub padding: Bitmap,
}

impl Touched {
    /// Whether any of the bytes that were stored count as unwritten.
    pub(super) fn stores_unwritten(&self) -> bool {
        let stored = [&self.written, &self.strongly_written].into_iter();
        let run = self.unwritten.get(self.runs[1].start / SECTOR..self.runs[1].end / SECTOR).unwrap_or_default();
        stored.flat_map(|bytes| bytes.iter().zip(&self.unwritten)).any(|(stored, unwritten)| stored & unwritten != 0)
            || run.iter().any(|&unwritten| unwritten != 0)
    }
}

/// The memory and the outputs of the machine that runs a launch.
///
/// # Safety
///
/// A window's `bytes` are valid for reading `size` bytes, and for writing them if it is `writable`, until the
/// [`Launch::step`](super::Launch::step) that opened it returns.
/// [`peek`](Self::peek) can be called on any thread, while no other method is running.
pub unsafe trait Host {
    /// The window that holds `address`.
    fn open(&mut self, address: u64) -> Result<Window, Stray>;

    /// What `open` would give, if asking has no effect that the program could see. A launch needs it to use several cores.
    fn peek(&mut self, _address: u64) -> Option<Window> {
        None
    }

    /// The number and the addresses of the allocation that holds `address`, if no index into it may lead out of them.
    fn extent(&mut self, _address: u64) -> Option<(u64, Range<u64>)> {
        None
    }

    /// Names `size` bytes at `address`, which may be outside every allocation.
    /// `meant` is an address in the allocation for which they were meant, if that is known.
    fn describe(&self, address: u64, size: u64, meant: Option<u64>) -> Place;

    /// Adds to the program's output.
    fn print(&mut self, stream: Stream, text: &[u8]);

    /// The address of new bytes of the device's heap, or 0 if it is full.
    fn allocate(&mut self, size: u64) -> u64;

    /// Gives such bytes back.
    fn free(&mut self, address: u64) -> Result<(), Stray>;

    /// What it keeps under a handle, such as a texture.
    fn object(&mut self, _handle: u64) -> Option<Object> {
        None
    }
}
