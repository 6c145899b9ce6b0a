//! A block's shared memory.
//!
//! Between two barriers, a variable is mostly only read, or only updated atomically, or each word of it belongs to one
//! thread. Such accesses cannot race, so they are merely listed. They are entered in the shadow only if that changes.

use super::POISON;
use super::access::{Area, Together};
use super::copies::Signalled;
use super::owners::Owners;
use super::reads::is_clear;
use super::region::{Region, Tracking};
use crate::ir::address::{SHARED_OFFSET_BITS, SHARED_START};
use crate::ir::{PORTABLE, Simd, Words, each_lane, lanes};
use crate::run::Code;
use crate::run::race::{Cell, Observer, SECTOR, Shadow, Use};

/// After so many, an access is listed only if it gives a word its first or its second user.
const MAX_LISTED: usize = 4096;

/// Where a kernel has one of the module's shared variables.
#[derive(Clone, Debug)]
pub(in crate::run) struct SharedLayout {
    /// Its index in the module.
    pub variable: u32,
    pub offset: u32,
    /// `None` for the bytes that the launch asks for, which come last.
    pub size: Option<u32>,
}

struct Listed {
    cell: Cell,
    mask: u32,
    first: u32,
    size: u32,
    /// The index of its lanes' offsets, unless each comes right after the one before.
    scattered: Option<u32>,
}

impl Listed {
    /// Only its offsets and size mean anything.
    fn together(&self, scattered: &[Words]) -> Together {
        let Self { first, size, .. } = *self;
        let offsets =
            self.scattered.map_or_else(|| each_lane(|lane| first + size * lane as u32), |at| scattered[at as usize]);
        Together {
            offsets,
            area: Area::Shared(0),
            first,
            origin: 0,
            size: size as usize,
            is_contiguous: self.scattered.is_none(),
        }
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Extent {
    pub offset: u32,
    pub size: u32,
    /// Its uses since the last barrier, as bits.
    uses: u8,
    /// Whether the owners have all of those, and whether the shadow has any.
    has_owners: bool,
    has_shadow: bool,
    /// Whether it is known to have no unwritten byte.
    pub is_written: bool,
}

#[derive(Default)]
pub(in crate::run) struct Shared {
    bytes: Vec<u8>,
    tracking: Tracking,
    pub(super) variables: Vec<Extent>,
    listed: Vec<Listed>,
    scattered: Vec<Words>,
    owners: Owners,
    /// The copies that wait for a barrier in memory.
    pub(super) signalled: Vec<Signalled>,
}

impl Shared {
    pub(in crate::run) fn start(&mut self, code: &Code, dynamic: u32) {
        if self.variables.is_empty() {
            let extent =
                |it: &SharedLayout| Extent { offset: it.offset, size: it.size.unwrap_or(dynamic), ..Extent::default() };
            self.variables = code.shared.iter().map(extent).collect();
            let Some(last) = self.variables.last() else { return };
            let size = (last.offset + last.size) as usize;
            // A load may look at 32 words from any offset on.
            (self.bytes, self.owners) = (vec![0; size + 128], Owners::new(size));
            self.tracking =
                Tracking { unwritten: vec![0; size.div_ceil(SECTOR)], shadow: Shadow::new(size), only_read: None };
        }
        self.signalled.clear();
        self.bytes.fill(POISON);
        self.tracking.unwritten.fill(u32::MAX);
        self.variables.iter_mut().for_each(|variable| (variable.is_written, variable.uses) = (false, 0));
        self.synchronize(false);
    }

    /// The variable that an address is meant for, and the address of its first byte.
    #[inline(always)]
    pub(super) fn find(&self, address: u32) -> Option<(usize, u32)> {
        match address.wrapping_add(1 << (SHARED_OFFSET_BITS - 1)) >> SHARED_OFFSET_BITS {
            0 => {
                let index = self.variables.iter().rposition(|it| it.offset <= address.max(SHARED_START))?;
                Some((index, self.variables[index].offset))
            }
            number => {
                let variable = self.variables.get(number as usize - 1)?;
                Some((number as usize - 1, (number << SHARED_OFFSET_BITS) + variable.offset))
            }
        }
    }

    #[inline(always)]
    pub(super) fn region(&mut self) -> Region<'_> {
        // SAFETY: the bytes are its own, and it is borrowed.
        unsafe { Region::new(self.bytes.as_mut_ptr(), self.bytes.len(), true, &mut self.tracking) }
    }

    /// Notes a barrier of all threads. Copies that are in flight stay so.
    #[inline]
    pub(in crate::run) fn synchronize(&mut self, has_copies: bool) {
        let kept = if has_copies || !self.signalled.is_empty() { Use::InFlight.bit() } else { 0 };
        for variable in &mut self.variables {
            if !variable.is_written && variable.size > 0 && variable.uses & !Use::Read.bit() != 0 {
                variable.is_written =
                    is_clear(&self.tracking.unwritten, variable.offset as usize, variable.size as usize);
            }
            variable.uses &= kept;
            (variable.has_owners, variable.has_shadow) = (false, variable.uses != 0);
        }
        self.owners.forget();
        self.listed.clear();
        self.scattered.clear();
    }

    /// Lists a warp's access, if it cannot race with any since the last barrier.
    #[inline(always)]
    pub(super) fn try_list<const S: usize>(
        &mut self,
        simd: Simd<S>,
        variable: usize,
        cell: Cell,
        at: &Together,
        mask: u32,
    ) -> bool {
        let (how, extent) = (cell.how(), &mut self.variables[variable]);
        let (uses, is_long) = (extent.uses | how.bit(), self.listed.len() >= MAX_LISTED);
        let is_harmless = uses & how.clashes() == 0;
        if !is_harmless || is_long || extent.has_owners {
            let is_plain = uses & !(Use::Read.bit() | Use::Write.bit()) == 0 && !extent.has_shadow;
            if !is_harmless && !is_plain {
                return false;
            }
            let noted = simd.apart(
                #[inline(always)]
                || {
                    if !std::mem::replace(&mut extent.has_owners, true) && extent.uses != 0 {
                        for earlier in
                            self.listed.iter().filter(|it| it.first.wrapping_sub(extent.offset) < extent.size)
                        {
                            self.owners.note(
                                PORTABLE,
                                &earlier.together(&self.scattered),
                                earlier.mask,
                                earlier.cell.warp(),
                                false,
                            );
                        }
                    }
                    self.owners.note(simd, at, mask, cell.warp(), how == Use::Write)
                },
            );
            if noted.clashes {
                return false;
            } else if is_long && !noted.is_new {
                extent.uses = uses;
                return true;
            }
        }
        extent.uses = uses;
        let scattered = (!at.is_contiguous).then_some(self.scattered.len() as u32);
        if !at.is_contiguous {
            self.scattered.push(at.offsets);
        }
        self.listed.push(Listed { cell, mask, first: at.first, size: at.size as u32, scattered });
        true
    }

    /// Makes the shadow ready to check such a use of a variable.
    #[inline(always)]
    pub(super) fn prepare(&mut self, observer: Observer<'_>, variable: usize, how: Use) {
        let extent = &mut self.variables[variable];
        (extent.uses, extent.has_shadow) = (extent.uses | how.bit(), true);
        if !self.listed.is_empty() {
            self.enter_listed(observer, variable, how);
        }
    }

    #[inline(never)]
    fn enter_listed(&mut self, observer: Observer<'_>, variable: usize, how: Use) {
        let Extent { offset, size, .. } = self.variables[variable];
        let warp = Default::default();
        let observer = Observer { warp: &warp, ..observer };
        // A list that is not short is entered whole, so that it is not searched again and again.
        let is_long = self.listed.len() > 64;
        self.listed.retain(|it @ Listed { cell, mask, first, .. }| {
            let matters = first.wrapping_sub(offset) < size && how.clashes() & cell.how().bit() != 0;
            if matters || is_long {
                let Together { offsets, size, .. } = it.together(&self.scattered);
                lanes(*mask).for_each(|lane| {
                    self.tracking.shadow.record(observer, offsets[lane] as usize, size, cell.plus(lane))
                });
            }
            !(matters || is_long)
        });
    }

    pub(in crate::run) fn forget(&mut self) {
        self.tracking.shadow.forget();
        self.signalled.clear();
        self.synchronize(false);
    }
}
