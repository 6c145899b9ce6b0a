//! What an access of one lane, or of a whole warp, is made of.

use crate::ir::{Access, LANES, Simd, Words, lanes};
use crate::run::race::Use;

/// Memory that several threads can reach.
#[derive(Clone, Copy)]
pub(super) enum Area {
    /// An open window.
    Global(u32),
    /// A shared variable.
    Shared(usize),
}

/// One lane's use of up to 32 bytes at a generic address.
#[derive(Clone, Copy)]
pub(super) struct Touch {
    pub lane: usize,
    pub address: u64,
    pub align: u64,
    pub how: Use,
}

/// The access did not happen, and has been reported.
pub(super) struct Refused;

/// Where the lanes of an access land. All are in bounds and aligned, and may do what they do.
#[derive(Clone, Copy)]
pub(super) struct Together {
    /// In the area's region. A lane that is switched off has the offset of the first that is on.
    pub offsets: Words,
    pub area: Area,
    /// The offset of that first lane, and the generic address that offset 0 would have.
    pub first: u32,
    pub origin: u64,
    /// The bytes of each lane.
    pub size: usize,
    /// Whether all 32 lanes are on, and each one's bytes come right after those of the one before.
    pub is_contiguous: bool,
}

impl Together {
    /// The lanes whose offset is `distance` past that of the lane before.
    #[inline(always)]
    pub(super) fn following_by<const S: usize>(&self, simd: Simd<S>, distance: u32) -> u32 {
        let before = simd.previous(&self.offsets);
        simd.lanes_where(
            #[inline(always)]
            |lane| self.offsets[lane].wrapping_sub(before[lane]) == distance,
        ) & !1
    }

    /// The first and one past the last offset that it touches.
    #[inline(always)]
    pub(super) fn span(&self) -> (usize, usize) {
        if self.is_contiguous {
            return (self.first as usize, self.first as usize + LANES * self.size);
        }
        let (mut least, mut most) = (u32::MAX, 0);
        for &offset in &self.offsets {
            (least, most) = (least.min(offset), most.max(offset));
        }
        (least as usize, most as usize + self.size)
    }

    /// The offset and the size of each lane's bytes, or of them all at once.
    #[inline(always)]
    pub(super) fn ranges(&self, mask: u32) -> impl Iterator<Item = (usize, usize)> {
        let (mask, size) = if self.is_contiguous { (1, LANES * self.size) } else { (mask, self.size) };
        lanes(mask).map(move |lane| (self.offsets[lane] as usize, size))
    }

    #[inline(always)]
    pub(super) fn touch(&self, lane: usize, how: Use) -> Touch {
        Touch { lane, address: self.origin.wrapping_add(self.offsets[lane].into()), align: 1, how }
    }
}

/// What an access's address must be a multiple of, when it has `size` bytes.
#[inline(always)]
pub(super) fn alignment(access: &Access, size: usize) -> u64 {
    access.align.map_or(size as u64, u64::from)
}
