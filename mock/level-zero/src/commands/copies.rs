//! Copies and fills.
#![allow(unsafe_code, clippy::too_many_arguments)]

use drygpu_abi::level_zero::ze_copy_region_t;
use drygpu_mock::driver::{Count, In, InArray};
use drygpu_mock::machine::{Area, Operation, Place};
use drygpu_mock::validation::{Face, Outcome};

use super::Slot;
use crate::spec::calls;
use crate::{LevelZero, Session};

/// Validates and finds the memory at one end of a copy of rows.
///
/// # Safety
///
/// As for [`LevelZero::place`].
pub(crate) unsafe fn rows(ze: &mut LevelZero, list: u64, address: u64, area: Area, writes: bool) -> Outcome<Place> {
    ze.admit(calls::rows(list, address, area.end(), area.fits(u64::MAX), writes))?;
    // SAFETY: as this function requires.
    Ok(unsafe { ze.place(address, area, writes) }?)
}

fn from_context(
    ze: &mut Session<'_>,
    list: u64,
    dst: u64,
    context: u64,
    src: u64,
    size: u64,
    signal: u64,
    count: Count,
    waits: InArray<u64>,
) -> Outcome {
    let slot = Slot::new(list, signal, count, waits);
    ze.admit(calls::zeCommandListAppendMemoryCopyFromContext(list, dst, context, src, size, signal, slot.waits()))?;
    // SAFETY: the caller vouches for the ranges that it names.
    unsafe { copy(ze, &slot, dst, src, size) }
}

/// # Safety
///
/// As for [`LevelZero::place`].
unsafe fn copy(ze: &mut Session<'_>, slot: &Slot, dst: u64, src: u64, size: u64) -> Outcome {
    if size == 0 {
        return slot.append(ze, Operation::Nothing);
    }
    // SAFETY: as this function requires.
    let (dst, src) = unsafe { (ze.place(dst, Area::run(0, size), true)?, ze.place(src, Area::run(0, size), false)?) };
    slot.append(ze, Operation::Copy { dst, src })
}

fn linear(
    ze: &mut Session<'_>,
    list: u64,
    dst: u64,
    src: u64,
    size: u64,
    signal: u64,
    count: Count,
    waits: InArray<u64>,
) -> Outcome {
    let slot = Slot::new(list, signal, count, waits);
    if ze.admit(calls::zeCommandListAppendMemoryCopy(list, dst, src, size, signal, slot.waits()))?.is_some() {
        return slot.append(ze, Operation::Nothing);
    }
    // SAFETY: the caller vouches for the ranges that it names.
    unsafe { copy(ze, &slot, dst, src, size) }
}

/// A depth of zero makes a flat copy, for which the slice pitch is ignored.
fn area(region: In<ze_copy_region_t>, pitch: u32, slice_pitch: u32) -> Area {
    let it = region.get().unwrap_or_default();
    let (z, slice_pitch) = if it.depth == 0 { (0, 0) } else { (it.originZ, slice_pitch) };
    let (origin, extent) = ([it.originX, it.originY, z], [it.width, it.height, it.depth.max(1)]);
    Area::cuboid(origin.map(u64::from), extent.map(u64::from), pitch.into(), slice_pitch.into())
}

fn pitched(
    ze: &mut Session<'_>,
    list: u64,
    dst: u64,
    dst_region: In<ze_copy_region_t>,
    dst_pitch: u32,
    dst_slice_pitch: u32,
    src: u64,
    src_region: In<ze_copy_region_t>,
    src_pitch: u32,
    src_slice_pitch: u32,
    signal: u64,
    count: Count,
    waits: InArray<u64>,
) -> Outcome {
    let (slot, given) = (Slot::new(list, signal, count, waits), dst_region.given() && src_region.given());
    let (to, from) = (area(dst_region, dst_pitch, dst_slice_pitch), area(src_region, src_pitch, src_slice_pitch));
    let same = to.extent == from.extent;
    if ze
        .admit(calls::zeCommandListAppendMemoryCopyRegion(
            list,
            dst,
            src,
            given,
            same,
            from.size(),
            signal,
            slot.waits(),
        ))?
        .is_some()
    {
        return slot.append(ze, Operation::Nothing);
    }
    // SAFETY: the caller vouches for the ranges that it names.
    let (src, dst) = unsafe { (rows(ze, list, src, from, false)?, rows(ze, list, dst, to, true)?) };
    slot.append(ze, Operation::Copy { dst, src })
}

fn fill(
    ze: &mut Session<'_>,
    list: u64,
    address: u64,
    pattern: InArray<u8, usize>,
    length: Count<usize>,
    size: u64,
    signal: u64,
    count: Count,
    waits: InArray<u64>,
) -> Outcome {
    let slot = Slot::new(list, signal, count, waits);
    if ze
        .admit(calls::zeCommandListAppendMemoryFill(
            list,
            address,
            pattern.given(),
            length.get(),
            size,
            signal,
            slot.waits(),
        ))?
        .is_some()
    {
        return slot.append(ze, Operation::Nothing);
    }
    // SAFETY: the caller vouches for the ranges that it names.
    let dst = unsafe { ze.place(address, Area::run(0, size), true)? };
    slot.append(ze, Operation::Fill { dst, pattern: pattern.items(length).collect() })
}

entries! {
    zeCommandListAppendMemoryCopy => linear,
    zeCommandListAppendMemoryCopyFromContext => from_context,
    zeCommandListAppendMemoryCopyRegion => pitched,
    zeCommandListAppendMemoryFill => fill,
}
