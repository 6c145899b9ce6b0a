//! Moves bytes, with no regard to order. Every region here has passed [`Memory::checked`], and
//! every one that is written is writable.
#![allow(unsafe_code)]

use std::hash::Hasher;
use std::ops::Range;
use std::sync::MutexGuard;
use std::{mem, ptr, slice};

use rustc_hash::FxHasher;

use super::allocation::{Backing, Watch};
use super::{Allocation, Memory};
use crate::machine::store::tile;
use crate::machine::{Area, Point, Region};

/// The first run of bytes that a read met and nothing had written.
type Unwritten = Option<Range<u64>>;

fn length(range: &Range<u64>) -> usize {
    (range.end - range.start) as usize
}

impl Allocation {
    /// To hold while touching the bytes: safe code may share the pages of a registration among threads.
    #[inline]
    pub(in crate::machine) fn lock(&self) -> Option<MutexGuard<'static, ()>> {
        if let Backing::Host(Some(pages)) = &self.backing { pages.lock() } else { None }
    }

    /// Where the host finds byte `offset`, unless the bytes are in a store.
    #[inline]
    pub(super) fn host_address(&self, offset: u64) -> u64 {
        offset
            + match &self.backing {
                Backing::File(shared) => shared.view.as_mut_ptr() as u64,
                Backing::Host(Some(pages)) => pages.ptr().raw(),
                Backing::Host(None) | Backing::Store(_) => self.base,
            }
    }

    fn read(&self, offset: u64, out: &mut [u8]) -> Unwritten {
        if let Backing::Store(store) = &self.backing {
            return store.read(offset, out);
        }
        // SAFETY: the range is inside the allocation, whose pages stay mapped while it has this backing.
        unsafe { ptr::copy(self.host_address(offset) as *const u8, out.as_mut_ptr(), out.len()) };
        None
    }

    /// Gives `set` each part of `range` to overwrite, with the number of bytes before it.
    #[inline(always)]
    fn overwrite(&mut self, range: Range<u64>, mut set: impl FnMut(u64, &mut [u8])) {
        let address = self.host_address(range.start);
        match &mut self.backing {
            Backing::Store(store) => store.overwrite(range, set),
            // SAFETY: as in `read`; the pages are writable, and no reference of the caller's is in use.
            _ => set(0, unsafe { slice::from_raw_parts_mut(address as *mut u8, length(&range)) }),
        }
    }

    /// Makes ready for the machine itself to change `area`, which is then no longer watched.
    #[inline(always)]
    fn prepare(&mut self, area: Area) {
        if let Backing::Store(store) = &mut self.backing {
            store.expect_rows(area);
        }
        if !self.watches.is_empty() {
            self.unwatch(area);
        }
    }

    #[inline(never)]
    fn unwatch(&mut self, area: Area) {
        self.watches.retain(|watch| !watch.area.overlaps(area));
    }

    fn digest(&self, area: Area) -> u64 {
        let (mut hasher, _lock) = (FxHasher::default(), self.lock());
        for run in area.runs() {
            // SAFETY: only an allocation with host backing is watched, so this is as in `read`.
            hasher.write(unsafe { slice::from_raw_parts(self.host_address(run.start) as *const u8, length(&run)) });
        }
        hasher.finish()
    }

    /// Remembers what `area` holds now, if the host can change it unseen.
    pub(in crate::machine) fn watch(&mut self, reader: Point, area: Area) {
        if let Backing::Host(_) = self.backing {
            self.watches.push_back(Watch { reader, area, digest: self.digest(area) });
        }
    }

    /// Ends `reader`'s watch of `area`, and says whether the bytes changed during it.
    pub(in crate::machine) fn end_watch(&mut self, reader: Point, area: Area) -> bool {
        let found = self.watches.iter().position(|watch| watch.reader == reader && watch.area == area);
        found.and_then(|at| self.watches.remove(at)).is_some_and(|watch| watch.digest != self.digest(area))
    }
}

impl Memory {
    /// Copies a region's bytes to `out`, which has exactly as many.
    pub(in crate::machine) fn gather(&self, from: Region, mut out: &mut [u8]) -> Unwritten {
        let _lock = self[from.allocation].lock();
        from.area.runs().fold(None, |unwritten, run| {
            let part = out.split_off_mut(..length(&run)).expect("the sizes were compared");
            let found = self[from.allocation].read(run.start, part);
            unwritten.or(found)
        })
    }

    /// Copies `data` to a region that has exactly as many bytes.
    pub(in crate::machine) fn scatter(&mut self, to: Region, mut data: &[u8]) {
        let allocation = &mut self[to.allocation];
        let _lock = allocation.lock();
        allocation.prepare(to.area);
        to.area.each_run(
            #[inline(always)]
            |run| {
                let part = data.split_off(..length(&run)).expect("the sizes were compared");
                allocation.overwrite(run, |done, to| to.copy_from_slice(&part[done as usize..][..to.len()]));
            },
        );
    }

    /// Repeats `pattern`, running on from row to row.
    pub(in crate::machine) fn fill(&mut self, to: Region, pattern: &[u8]) {
        let (allocation, mut phase) = (&mut self[to.allocation], 0);
        let _lock = allocation.lock();
        allocation.prepare(to.area);
        to.area.each_run(
            #[inline(always)]
            |run| {
                let size = run.end - run.start;
                match &mut allocation.backing {
                    Backing::Store(store) => store.fill(run, pattern, phase),
                    Backing::Host(_) | Backing::File(_) => allocation.overwrite(run, |_, to| tile(to, pattern, phase)),
                }
                phase += size;
            },
        );
    }

    /// Copies between regions of one extent, and gives the first unwritten bytes that reach the host.
    pub(in crate::machine) fn copy(&mut self, to: Region, from: Region) -> Unwritten {
        let _lock = self[to.allocation].lock().or_else(|| self[from.allocation].lock());
        if to == from {
            return None;
        }
        self[to.allocation].prepare(to.area);
        let mut copy = |(into, run): (Range<u64>, Range<u64>)| self.copy_run(to, into, from, run);
        if to.area.is_dense() && from.area.is_dense() {
            return to.area.runs().zip(from.area.runs()).next().and_then(copy);
        }
        to.area.each_row().zip(from.area.each_row()).fold(None, |unwritten, rows| unwritten.or(copy(rows)))
    }

    fn copy_run(&mut self, to: Region, into: Range<u64>, from: Region, run: Range<u64>) -> Unwritten {
        let (target, source) =
            (self[to.allocation].host_address(into.start), self[from.allocation].host_address(run.start));
        let Backing::Store(store) = &mut self[to.allocation].backing else {
            if let Backing::Host(_) | Backing::File(_) = self[from.allocation].backing {
                // SAFETY: both ranges are inside mapped allocations, the target is writable, and `copy` allows overlap.
                unsafe { ptr::copy(source as *const u8, target as *mut u8, length(&run)) };
                return None;
            }
            // SAFETY: as in `Allocation::overwrite`. The source is a store, so it is other memory.
            let out = unsafe { slice::from_raw_parts_mut(target as *mut u8, length(&into)) };
            return self[from.allocation].read(run.start, out);
        };
        // The target's store is taken out for the moment, so that the source can be borrowed beside it.
        let mut store = mem::take(store);
        match &self[from.allocation].backing {
            _ if to.allocation == from.allocation => store.copy_within(into.start, run),
            Backing::Store(source) => store.copy_from(into.start, source, run),
            Backing::Host(_) | Backing::File(_) => {
                store.overwrite(into, |done, to| _ = self[from.allocation].read(run.start + done, to))
            }
        }
        self[to.allocation].backing = Backing::Store(store);
        None
    }
}
