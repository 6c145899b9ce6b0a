//! The memory that handles point at. The loader finds a driver's tables through it.
//!
//! Each kind of object has a section of address space, and each handle a `ze_handle_t` there, which
//! is never taken back. All have the same contents, so the simulators of a process share them.
#![allow(unsafe_code)]

use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use drygpu_mock::machine::{Failure, Handles, writable_limit};
use memmap2::{MmapOptions, MmapRaw};

/// `pCore`, `pTools`, `pSysman` and `pRuntime`.
type Cell = [AtomicUsize; 4];

const STRIDE: u64 = size_of::<Cell>() as u64;
const SECTIONS: u64 = 16;

/// The bytes of a section. All of them take a sixteenth of a limited address space at most.
fn section() -> u64 {
    1 << writable_limit().map_or(u64::MAX, |limit| limit / SECTIONS / 16).clamp(STRIDE, STRIDE << 26).ilog2()
}

/// What the loader finds for the APIs that this driver lacks: a table whose `isValidFlag` is zero.
static INVALID: [usize; 2] = [0; 2];

static SPACE: LazyLock<Result<MmapRaw, String>> = LazyLock::new(|| {
    let mapped = MmapOptions::new().len((section() * SECTIONS) as usize).no_reserve_swap().map_anon();
    mapped.map(MmapRaw::from).map_err(|error| format!("cannot reserve address space for handles: {error}"))
});

/// An empty table whose handles are in section `number`.
pub(crate) fn table<T>(noun: &'static str, number: u64) -> Result<Handles<T>, String> {
    Ok(Handles::spaced(noun, SPACE.as_ref()?.as_ptr() as u64 + number * section(), STRIDE))
}

/// Makes a handle that is about to be issued point at the tables. It fails at the end of a section.
pub(crate) fn prepare(handle: u64) -> Result<(), Failure> {
    let space = SPACE.as_ref().map_err(|_| Failure::OutOfHostMemory)?;
    let offset = handle.wrapping_sub(space.as_ptr() as u64);
    if offset >= section() * SECTIONS || offset.is_multiple_of(section()) || !offset.is_multiple_of(STRIDE) {
        return Err(Failure::OutOfHostMemory);
    }
    // SAFETY: the cell is aligned and inside a mapping that lasts for good, and Rust touches it only through atomics.
    let cell = unsafe { &*space.as_mut_ptr().add(offset as usize).cast::<Cell>() };
    if cell[0].load(Ordering::Acquire) == 0 {
        cell[1..].iter().for_each(|pointer| pointer.store(INVALID.as_ptr() as usize, Ordering::Relaxed));
        cell[0].store(super::core(), Ordering::Release);
    }
    Ok(())
}
