//! The accesses to one region that a later access may race with.
//!
//! A byte keeps its latest plain write, one atomic write, one read, and one more read or atomic write of the same block.

use super::plane::{Plane, SECTOR, Sector};
use super::{Cell, Observer, Use};
use crate::ir::LANES;
use crate::run::Bitmap;

const WRITES: usize = 0;
const ATOMICS: usize = 1;
const READS: usize = 2;
const OTHERS: usize = 3;

/// The uses that each plane holds.
const HOLDS: [u8; 4] = {
    let (atomics, reads) =
        (Use::StrongWrite.bit() | Use::CompareAndSwap.bit(), Use::Read.bit() | Use::StrongRead.bit());
    [!(atomics | reads), atomics, reads, atomics | reads]
};

#[inline(always)]
fn home(how: Use) -> usize {
    match how {
        Use::Read | Use::StrongRead => READS,
        Use::StrongWrite | Use::CompareAndSwap => ATOMICS,
        Use::Write | Use::SameWrite | Use::InFlight => WRITES,
    }
}

#[derive(Default)]
pub(in crate::run) struct Shadow {
    sectors: usize,
    planes: [Plane; 4],
    /// While the planes are empty: an offset, and the warps that have written a word for each lane from there on.
    stream: (usize, Vec<Cell>),
}

/// The bytes of a word for each lane.
const ROW: usize = 4 * LANES;

/// Splits bytes into pieces that are each a power of two, aligned, and within a sector.
#[inline(always)]
fn pieces(mut offset: usize, size: usize) -> impl Iterator<Item = (usize, usize)> {
    let end = offset + size;
    std::iter::from_fn(move || {
        let size = 1 << (end - offset).checked_ilog2()?.min((offset | SECTOR).trailing_zeros());
        offset += size;
        Some((offset - size, size))
    })
}

impl Shadow {
    pub(in crate::run) fn new(size: usize) -> Self {
        Self { sectors: size.div_ceil(SECTOR), ..Self::default() }
    }

    #[inline(always)]
    pub(in crate::run) fn has_planes(&self) -> bool {
        !self.planes.iter().all(Plane::is_empty)
    }

    pub(in crate::run) fn forget(&mut self) {
        self.planes = Default::default();
    }

    /// Records that a whole warp writes words from `offset` on, if that goes on from such writes and there is no other access.
    #[inline(always)]
    pub(in crate::run) fn try_stream(&mut self, offset: usize, me: Cell) -> bool {
        if self.stream.1.is_empty() && offset.is_multiple_of(SECTOR) && !self.has_planes() {
            self.stream = (offset, Vec::with_capacity((self.sectors * SECTOR - offset) / ROW));
        } else if self.stream.1.is_empty() || offset != self.streamed().end {
            return false;
        }
        self.stream.1.push(me);
        true
    }

    /// The bytes of those writes.
    #[inline(always)]
    pub(in crate::run) fn streamed(&self) -> std::ops::Range<usize> {
        self.stream.0..self.stream.0 + ROW * self.stream.1.len()
    }

    /// Enters them in the planes. That must come before any other access.
    #[inline(always)]
    pub(in crate::run) fn end_stream(&mut self) {
        if !self.stream.1.is_empty() {
            self.enter_stream();
        }
    }

    #[inline(never)]
    fn enter_stream(&mut self) {
        let (offset, cells) = std::mem::take(&mut self.stream);
        for (sector, cell) in (offset / SECTOR..).step_by(ROW / SECTOR).zip(cells) {
            self.try_fresh(sector, cell, 2);
        }
    }

    /// Records that a whole warp touches sectors from this one on, if nothing has touched those yet.
    #[inline(always)]
    pub(in crate::run) fn try_fresh(&mut self, sector: usize, me: Cell, shift: u32) -> bool {
        let sectors = sector..sector + (1 << shift);
        for plane in &self.planes {
            if !plane.lacks(sectors.clone()) {
                return false;
            }
        }
        for (index, sector) in sectors.enumerate() {
            self.planes[home(me.how())].set_run(self.sectors, sector, me.plus(index * (SECTOR >> shift)), shift);
        }
        true
    }

    /// Records that neighbouring lanes, from `me` on, each touch `1 << shift` bytes of a sector. Does nothing and
    /// says no, unless it is plain to see that this is no race.
    #[inline(always)]
    pub(in crate::run) fn try_sector(&mut self, observer: Observer<'_>, sector: usize, me: Cell, shift: u32) -> bool {
        let (clashes, home) = (me.how().clashes(), home(me.how()));
        // Runs of pieces of another size pair other lanes with each other.
        let is_before = |cell: Cell, theirs| {
            observer.is_before(
                cell,
                if theirs == shift { me } else { Cell(me.0 & !(31 << 8)).plus(cell.lane() ^ 1) },
                false,
            )
        };
        for (plane, _) in self.planes.iter().zip(HOLDS).filter(|(_, holds)| holds & clashes != 0) {
            match plane.sector(sector) {
                Sector::Empty => {}
                Sector::Run(cell, theirs) if !cell.is_any_of(clashes) || is_before(cell, theirs) => {}
                _ => return false,
            }
        }
        let plane = match self.planes[home].sector(sector) {
            Sector::Split => return false,
            Sector::Empty => home,
            Sector::Run(cell, theirs) if home == WRITES || is_before(cell, theirs) => home,
            Sector::Run(cell, _) if !observer.is_own_block(cell) && cell.how() == me.how() => return true,
            Sector::Run(..) if matches!(self.planes[OTHERS].sector(sector), Sector::Split) => return false,
            Sector::Run(..) => OTHERS,
        };
        self.planes[plane].set_run(self.sectors, sector, me, shift);
        true
    }

    /// Records one lane's access to `address`, and gives an earlier one that it races with.
    /// `is_same` says whether a write leaves the bytes as they are. With `may_rewrite`, that is no access if they are its own.
    #[inline(always)]
    pub(in crate::run) fn access(
        &mut self,
        observer: Observer<'_>,
        (address, offset): (u64, usize),
        size: usize,
        me: Cell,
        is_same: bool,
        may_rewrite: bool,
    ) -> Option<Cell> {
        let mut race = None;
        for (offset, size) in pieces(offset, size) {
            let clashes = me.how().clashes();
            let races = |cell: Cell| {
                cell.is_any_of(clashes) && !observer.is_before(cell, me, true) && !observer.has_seen(cell, address, me)
            };
            let mut planes = self.planes.iter().zip(HOLDS).filter(|(_, holds)| holds & clashes != 0);
            let found = planes.find_map(|(plane, _)| plane.find(offset, size, races));
            let repeats = |cell: &Cell| matches!((cell.how(), me.how()), (Use::Write | Use::SameWrite, Use::Write));
            if let Some(other) = found.filter(repeats).filter(|_| is_same) {
                let in_warp = other.how() == Use::Write && other.warp() == me.warp() && observer.is_own_block(other);
                let cell = if in_warp { other.by_several() } else { me.with_use(Use::SameWrite) };
                self.planes[WRITES].cells(self.sectors, offset, size).fill(cell);
                continue;
            }
            // Cooperative groups have the threads that are left over copy the last element again.
            let is_twin = |it: Cell| it.site() == me.site() && it.is_any_of(Use::Write.bit() | Use::InFlight.bit());
            let found = found.filter(|&it| !(is_same && me.how() == Use::InFlight && is_twin(it)));
            let is_own = |it: Cell| {
                it.is_any_of(Use::Write.bit())
                    && (it.warp(), it.lane()) == (me.warp(), me.lane())
                    && observer.is_own_block(it)
            };
            let rewrites =
                is_same && may_rewrite && me.how() == Use::Write && found.is_some_and(|it| it.how() == Use::Read);
            if rewrites && self.planes[WRITES].find(offset, size, is_own).is_some() {
                continue;
            }
            race = race.or(found);
            self.remember(observer, offset, size, me);
        }
        race
    }

    /// Whether anything has written any of these bytes.
    pub(in crate::run) fn has_write(&self, offset: usize, size: usize) -> bool {
        let (streamed, is_write) = (self.streamed(), |cell: Cell| cell.is_any_of(!HOLDS[READS]));
        let has =
            |plane: &Plane| pieces(offset, size).any(|(offset, size)| plane.find(offset, size, is_write).is_some());
        let planes = [WRITES, ATOMICS, OTHERS].map(|index| &self.planes[index]);
        streamed.start.max(offset) < streamed.end.min(offset + size)
            || planes.into_iter().any(|it| !it.is_empty() && has(it))
    }

    /// Records an access with no check.
    #[inline(always)]
    pub(in crate::run) fn record(&mut self, observer: Observer<'_>, offset: usize, size: usize, me: Cell) {
        pieces(offset, size).for_each(|(offset, size)| self.remember(observer, offset, size, me));
    }

    #[inline(always)]
    fn remember(&mut self, observer: Observer<'_>, offset: usize, size: usize, me: Cell) {
        let home = home(me.how());
        if home == WRITES {
            return self.planes[WRITES].cells(self.sectors, offset, size).fill(me);
        }
        // Whatever races with this access most likely races with another block's that is like it.
        let stands_in = |cell: Cell| {
            cell.is_any_of(me.how().bit()) && !observer.is_own_block(cell) && !observer.is_before(cell, me, true)
        };
        if matches!(self.planes[home].sector(offset / SECTOR), Sector::Run(cell, _) if stands_in(cell)) {
            return;
        }
        let mut is_second = false;
        for cell in self.planes[home].cells(self.sectors, offset, size) {
            if *cell == Cell(0) || observer.is_before(*cell, me, true) {
                *cell = me;
            } else {
                is_second |= !stands_in(*cell);
            }
        }
        if is_second {
            self.planes[OTHERS].cells(self.sectors, offset, size).fill(me);
        }
    }

    /// Visits the plain writes that it keeps.
    pub(in crate::run) fn each_write(&self, mut visit: impl FnMut(Cell)) {
        self.planes[WRITES].each(|_, cell, _| visit(cell));
    }

    /// Adds its accesses to the bytes that were read, written, strongly read and strongly written.
    pub(in crate::run) fn fold_into(&self, bitmaps: &mut [Bitmap; 4]) {
        for plane in self.planes.iter().filter(|plane| !plane.is_empty()) {
            plane.each(|sector, cell, bytes| {
                let bitmap = &mut bitmaps[usize::from(cell.how().writes()) + 2 * usize::from(cell.how().is_strong())];
                if bitmap.is_empty() {
                    *bitmap = vec![0; self.sectors];
                }
                bitmap[sector] |= bytes;
            });
        }
    }
}
