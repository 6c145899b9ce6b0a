//! Hands out real addresses that are not reused, so that a stale pointer is recognised.
#![allow(unsafe_code)]

use std::collections::{BTreeMap, VecDeque};
use std::ptr;
use std::sync::atomic::{AtomicU64, Ordering};

use super::host_limits::address_limit;

/// Past either limit, the host's dead arenas go back to the operating system, oldest first. Only then can an address
/// come back. A device's never do: it goes on with addresses that no process can map.
const MAX_DEAD_BYTES: u64 = 2 << 40;
const MAX_DEAD_ARENAS: usize = 4096;

#[derive(Debug)]
struct Arena {
    end: u64,
    next: u64,
    live: u64,
    is_mapped: bool,
}

/// Arenas of reserved memory, each filled from bottom to top once.
#[derive(Debug)]
pub(super) struct AddressSpace {
    accessible: bool,
    arena_size: u64,
    /// Every address is a multiple of this, and every allocation is followed by a gap.
    granule: u64,
    arenas: BTreeMap<u64, Arena>,
    current: u64,
    dead: VecDeque<u64>,
    dead_bytes: u64,
}

impl AddressSpace {
    /// Addresses that fault when the host touches them.
    pub(super) fn for_devices() -> Self {
        Self::new(false, 1 << 30, 512)
    }

    /// Zeroed pages that the host can use.
    pub(super) fn for_host() -> Self {
        Self::new(true, 64 << 20, drygpu_spec::page_size() as u64)
    }

    fn new(accessible: bool, arena_size: u64, granule: u64) -> Self {
        Self {
            accessible,
            arena_size,
            granule,
            arenas: BTreeMap::new(),
            current: 0,
            dead: VecDeque::new(),
            dead_bytes: 0,
        }
    }

    /// The bytes that an allocation takes, with the gap that keeps one past its end out of the next.
    pub(super) fn footprint(&self, size: u64) -> Option<u64> {
        Some(size.checked_add(self.granule)? & !(self.granule - 1))
    }

    pub(super) fn reserve(&mut self, size: u64, align: u64) -> Option<u64> {
        let (size, align) = (self.footprint(size)?, align.checked_next_power_of_two()?.max(self.granule));
        if let Some(address) = self.take(size, align) {
            return Some(address);
        }
        let length = size.checked_add(align)?.checked_next_multiple_of(self.arena_size)?;
        let mapped = self.map_arena(length);
        let start = mapped.or_else(|| beyond_the_host(length).filter(|_| !self.accessible))?;
        self.arenas.insert(start, Arena { end: start + length, next: start, live: 0, is_mapped: mapped.is_some() });
        let previous = std::mem::replace(&mut self.current, start);
        self.retire_if_dead(previous);
        self.take(size, align)
    }

    fn map_arena(&mut self, length: u64) -> Option<u64> {
        if !self.accessible {
            // Under a limit, the program needs all its address space for itself.
            return (address_limit().is_none() && !self.has_too_many_dead()).then(|| map(0, length, false))?;
        }
        map(0, length, true).or_else(|| {
            while self.drop_oldest_dead() {}
            map(0, length, true)
        })
    }

    fn has_too_many_dead(&self) -> bool {
        self.dead_bytes > address_limit().map_or(MAX_DEAD_BYTES, |limit| limit / 16)
            || self.dead.len() > MAX_DEAD_ARENAS
    }

    fn drop_oldest_dead(&mut self) -> bool {
        let oldest = self.dead.pop_front().and_then(|start| self.arenas.remove_entry(&start));
        oldest.map(|(start, arena)| (self.dead_bytes -= arena.end - start, unmap(start, &arena))).is_some()
    }

    fn take(&mut self, size: u64, align: u64) -> Option<u64> {
        let arena = self.arenas.get_mut(&self.current)?;
        let address = arena.next.checked_add(align - 1)? & !(align - 1);
        arena.next = address.checked_add(size).filter(|&end| end <= arena.end)?;
        arena.live += 1;
        Some(address)
    }

    /// Gives back what [`reserve`](Self::reserve) gave for `size`.
    pub(super) fn release(&mut self, address: u64, size: u64) {
        if let Some(length) = self.footprint(size).filter(|_| self.accessible) {
            // SAFETY: these pages are the allocation's own, and the machine is done with them.
            unsafe { libc::madvise(address as *mut _, length as usize, libc::MADV_DONTNEED) };
        }
        if let Some((&start, arena)) = self.arenas.range_mut(..=address).next_back() {
            arena.live -= 1;
            if start != self.current {
                self.retire_if_dead(start);
            }
        }
    }

    fn retire_if_dead(&mut self, start: u64) {
        let Some(arena) = self.arenas.get(&start).filter(|arena| arena.live == 0 && arena.is_mapped) else { return };
        if self.accessible {
            // Mapping over the arena frees its page tables and keeps its addresses.
            map(start, arena.end - start, false);
        }
        self.dead.push_back(start);
        self.dead_bytes += arena.end - start;
        while self.accessible && self.has_too_many_dead() && self.drop_oldest_dead() {}
    }

    /// Whether `address` lies in a part that has been handed out.
    pub(super) fn has_issued(&self, address: u64) -> bool {
        self.arenas.range(..=address).next_back().is_some_and(|(_, arena)| address < arena.next)
    }

    /// Whether any of `start..end` is in an arena.
    pub(super) fn overlaps(&self, start: u64, end: u64) -> bool {
        self.arenas.range(..end).next_back().is_some_and(|(_, arena)| start < arena.end)
    }
}

/// New addresses above all of a process's, and clear of those that kernels use for their other spaces.
fn beyond_the_host(length: u64) -> Option<u64> {
    const WIDE: std::ops::Range<u64> = 8 << 48..1 << 56;
    // Programs may count on 48 bits, so such addresses go first where there are any.
    const NARROW_END: u64 = (1 << 48) - (1 << 40);
    static NEXT: AtomicU64 = AtomicU64::new(if cfg!(target_arch = "x86_64") { 1 << 47 } else { WIDE.start });
    let end = |next: u64| {
        let end = next.checked_add(length).filter(|&end| end <= NARROW_END);
        end.or(next.max(WIDE.start).checked_add(length)).filter(|&end| end <= WIDE.end)
    };
    let before = NEXT.fetch_update(Ordering::Relaxed, Ordering::Relaxed, end).ok()?;
    Some(end(before)? - length)
}

/// Maps `length` bytes anywhere if `over` is zero, and otherwise over the arena that starts there.
fn map(over: u64, length: u64, accessible: bool) -> Option<u64> {
    let access = if accessible { libc::PROT_READ | libc::PROT_WRITE } else { libc::PROT_NONE };
    let kind =
        libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE | if over == 0 { 0 } else { libc::MAP_FIXED };
    // SAFETY: the mapping is new, or replaces one of our arenas in which nothing is alive.
    let start = unsafe { libc::mmap(ptr::without_provenance_mut(over as usize), length as usize, access, kind, -1, 0) };
    (start != libc::MAP_FAILED).then_some(start as u64)
}

fn unmap(start: u64, arena: &Arena) {
    if arena.is_mapped {
        // SAFETY: the arena is ours, and no allocation that the machine can still reach is in it.
        unsafe { libc::munmap(start as *mut _, (arena.end - start) as usize) };
    }
}

impl Drop for AddressSpace {
    fn drop(&mut self) {
        self.arenas.iter().for_each(|(&start, arena)| unmap(start, arena));
    }
}

#[test]
fn a_device_never_gets_an_address_twice() {
    let (mut space, size) = (AddressSpace::for_devices(), 64 << 30);
    let mut all: Vec<u64> =
        (0..100).map(|_| space.reserve(size, 0).inspect(|&it| space.release(it, size)).unwrap()).collect();
    all.sort_unstable();
    assert!(all.windows(2).all(|pair| pair[1] - pair[0] >= size));
    assert!(all.iter().all(|&address| space.has_issued(address)));
}
