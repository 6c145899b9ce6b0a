//! Appends copies and fills.

use std::ffi::c_void;

use drygpu_abi::level_zero::*;
use drygpu_spec::Result;

use super::backend::LevelZero;
use super::list::{List, append};
use crate::backend::Place;
use crate::geometry::{Layout, Region, volume};
use crate::refusal::refusal;

fn pointer(layout: Layout) -> *mut c_void {
    layout.start as *mut c_void
}

/// The row and slice pitches as the driver takes them, if they fit.
fn pitches(layout: Layout, [_, _, depth]: Region) -> Option<[u32; 2]> {
    Some([layout.row.try_into().ok()?, if depth == 1 { 0 } else { layout.slice.try_into().ok()? }])
}

impl List {
    pub(super) fn copy(&self, dst: Place<LevelZero>, src: Place<LevelZero>, region: Region) -> Result<()> {
        // SAFETY: both ends are in bounds, apart, usable from this device and kept alive; see `Backend`.
        unsafe {
            match (dst, src) {
                (Place::Linear(_, dst), Place::Linear(_, src)) => self.copy_linear(dst, src, region),
                (Place::Array(dst, to), Place::Array(src, from)) => {
                    let (to, from) = (dst.region(to, region), src.region(from, region));
                    append!(self, copy.zeCommandListAppendImageCopyRegion(dst.raw, src.raw, &to, &from))
                }
                (Place::Array(dst, to), Place::Linear(_, src)) if src.is_packed(region) => {
                    let to = dst.region(to, region);
                    append!(self, copy.zeCommandListAppendImageCopyFromMemory(dst.raw, pointer(src), &to))
                }
                (Place::Linear(_, dst), Place::Array(src, from)) if dst.is_packed(region) => {
                    let from = src.region(from, region);
                    append!(self, copy.zeCommandListAppendImageCopyToMemory(pointer(dst), src.raw, &from))
                }
                _ => Err(refusal!(UnsupportedFeature, "an image is copied only to or from memory with no gaps")),
            }
        }
    }

    /// # Safety
    ///
    /// As for the ends of [`Backend::copy`](crate::backend::Backend::copy).
    unsafe fn copy_linear(&self, dst: Layout, src: Layout, region: Region) -> Result<()> {
        let ([width, height, depth], to, from) = (region, pointer(dst), pointer(src));
        // SAFETY: each command covers the region or a part of it, for which the caller vouches.
        unsafe {
            if dst.is_packed(region) && src.is_packed(region) {
                return append!(self, copy.zeCommandListAppendMemoryCopy(to, from, volume(region)));
            }
            if height == 1 {
                let [dst, src] = [dst, src].map(|layout| Layout::rows(layout.start, layout.slice));
                return self.copy_linear(dst, src, [width, depth, 1]);
            }
            match (pitches(dst, region), pitches(src, region), region.map(u32::try_from)) {
                (Some([to_row, to_slice]), Some([from_row, from_slice]), [Ok(width), Ok(height), Ok(depth)]) => {
                    // A depth of zero makes it a 2D copy.
                    let part = ze_copy_region_t {
                        width,
                        height,
                        depth: if depth == 1 { 0 } else { depth },
                        ..Default::default()
                    };
                    append!(
                        self,
                        copy.zeCommandListAppendMemoryCopyRegion(
                            to, &part, to_row, to_slice, from, &part, from_row, from_slice
                        )
                    )
                }
                // The driver's sizes have 32 bits, so this goes slice by slice, or row by row.
                _ if depth > 1 => (0..depth).try_for_each(|z| {
                    self.copy_linear(dst.shifted(z * dst.slice), src.shifted(z * src.slice), [width, height, 1])
                }),
                _ => (0..height).try_for_each(|y| {
                    self.copy_linear(dst.shifted(y * dst.row), src.shifted(y * src.row), [width, 1, 1])
                }),
            }
        }
    }

    pub(super) fn fill(&self, address: u64, pattern: &[u8], size: usize) -> Result<()> {
        let (to, from) = (address as *mut c_void, pattern.as_ptr().cast());
        // SAFETY: the driver copies the pattern during the call. The range is in bounds and stays alive; see `Backend`.
        unsafe { append!(self, copy.zeCommandListAppendMemoryFill(to, from, pattern.len(), size)) }
    }
}
