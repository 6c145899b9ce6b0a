//! The program's ordinary memory, during a call that names it. An area's offsets are addresses.
//!
//! As with the real driver, the caller vouches that the bytes are mapped.
#![allow(unsafe_code)]

use std::{ptr, slice};

use drygpu_mock::machine::{Area, Failure};

pub(super) fn read(area: Area) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(area.size() as usize);
    for run in area.runs() {
        // SAFETY: the caller of the entry point vouches for the range.
        bytes.extend_from_slice(unsafe {
            slice::from_raw_parts(run.start as *const u8, (run.end - run.start) as usize)
        });
    }
    bytes
}

pub(super) fn write(area: Area, mut bytes: &[u8]) {
    for run in area.runs() {
        let Some(part) = bytes.split_off(..(run.end - run.start) as usize) else { return };
        // SAFETY: the caller of the entry point vouches for the range.
        unsafe { ptr::copy(part.as_ptr(), run.start as *mut u8, part.len()) };
    }
}

/// Gives `consume` the bytes. They are copied first if it `may_alias` them or they have gaps.
#[inline(always)]
pub(super) fn reading(
    area: Area,
    may_alias: bool,
    consume: impl FnOnce(&[u8]) -> Result<(), Failure>,
) -> Result<(), Failure> {
    if may_alias || !area.is_dense() {
        return consume(&read(area));
    }
    // SAFETY: the caller of the entry point vouches for the range, and nothing writes it meanwhile.
    consume(unsafe { slice::from_raw_parts(area.offset as *const u8, area.size() as usize) })
}

/// Lets `produce` set the bytes, through a copy if it `may_alias` them or they have gaps.
#[inline]
pub(super) fn writing(
    area: Area,
    may_alias: bool,
    produce: impl FnOnce(&mut [u8]) -> Result<(), Failure>,
) -> Result<(), Failure> {
    if may_alias || !area.is_dense() {
        let mut bytes = vec![0; area.size() as usize];
        return produce(&mut bytes).map(|()| write(area, &bytes));
    }
    // SAFETY: the caller of the entry point vouches for the range, and nothing reads it meanwhile.
    produce(unsafe { slice::from_raw_parts_mut(area.offset as *mut u8, area.size() as usize) })
}
