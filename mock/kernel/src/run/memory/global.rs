//! The windows of global memory that a launch has touched.

use std::thread;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::padding::padding;
use super::reads::Reads;
use super::region::{Region, Tracking};
use super::roots::Roots;
use crate::ir::Space;
use crate::ir::address::space_of;
use crate::run::race::{SECTOR, Shadow};
use crate::run::{Bitmap, CHUNK, Code, Host, Key, Stray, Touched, Window};

/// A window meets at most two pages of this size.
const PAGE_BITS: u32 = CHUNK.ilog2();
const HINTS: usize = 1024;
/// Fewer shadows than this do not repay a thread.
const FOLDED_BY_ONE: usize = 32;

/// What is kept about a window for the whole launch.
struct Chunk {
    key: Key,
    size: usize,
    tracking: Tracking,
    /// The bytes that were unwritten when the host was last asked.
    inherited: Bitmap,
    /// Its accesses from before time started anew.
    folded: [Bitmap; 4],
}

impl Chunk {
    fn touched(&self, code: &Code) -> Touched {
        let Tracking { unwritten, shadow, only_read } = &self.tracking;
        let (mut bitmaps, mut runs) = (self.folded.clone(), [0..0, shadow.streamed()]);
        if let Some(reads) = only_read {
            bitmaps[0].clone_from(&reads.bytes);
            runs[0] = reads.run.clone();
        }
        shadow.fold_into(&mut bitmaps);
        let (&Self { key, size, .. }, [read, written, strongly_read, strongly_written]) = (self, bitmaps);
        let (padding, mut unwritten) = (padding(code, shadow, &written, unwritten), unwritten.clone());
        unwritten.iter_mut().zip(&padding).for_each(|(bytes, padding)| *bytes &= !padding);
        Touched { key, size, read, written, runs, strongly_read, strongly_written, unwritten, padding }
    }
}

/// A window, for one slice of the launch.
#[derive(Clone, Copy)]
pub(in crate::run) struct Open {
    pub address: u64,
    pub size: u64,
    pub writable: bool,
    /// Whether a block that runs ahead, for which nothing is writable, may leave a write to it for later.
    pub is_deferrable: bool,
    pub allocation: u64,
    bytes: *mut u8,
    chunk: usize,
}

impl Open {
    #[inline(always)]
    fn holds(&self, address: u64) -> bool {
        address.wrapping_sub(self.address) < self.size
    }
}

#[derive(Default)]
pub(in crate::run) struct Global {
    chunks: Vec<Chunk>,
    by_key: FxHashMap<Key, usize>,
    open: Vec<Open>,
    /// By page, the windows that meet it.
    by_page: FxHashMap<u64, SmallVec<[u32; 4]>>,
    /// By a hash of a page and an instruction, the window that it last used there.
    hints: Vec<u32>,
    pub roots: Roots,
    /// Whether it is that of blocks which run ahead of their turn.
    is_ahead: bool,
}

// SAFETY: its pointers are dropped at the end of each slice, so one that moves has none.
unsafe impl Send for Global {}

impl Global {
    /// One for blocks of the same launch that run ahead of their turn.
    pub(in crate::run) fn ahead(&self) -> Self {
        Self { roots: self.roots.clone(), is_ahead: true, ..Self::default() }
    }

    /// Takes what has been read of the windows that nothing writes, each with its address.
    pub(super) fn take_reads(&mut self) -> Vec<(u64, Reads)> {
        let take = |it: &Open| Some((it.address, self.chunks[it.chunk].tracking.only_read.as_mut()?.take()?));
        self.open.iter().filter_map(take).collect()
    }

    /// The index of the window that holds `address`, for the instruction `pc`.
    #[inline(always)]
    pub(super) fn find(&mut self, host: &mut dyn Host, pc: u32, address: u64) -> Result<u32, Stray> {
        let hint = ((address >> PAGE_BITS) as usize).wrapping_add(67 * pc as usize) % HINTS;
        match self.hints.get(hint) {
            Some(&index) if self.open.get(index as usize).is_some_and(|it| it.holds(address)) => Ok(index),
            _ => self.search(host, hint, address),
        }
    }

    #[inline(never)]
    fn search(&mut self, host: &mut dyn Host, hint: usize, address: u64) -> Result<u32, Stray> {
        let near = self.by_page.get(&(address >> PAGE_BITS)).map_or(&[][..], |it| it);
        let known = near.iter().copied().find(|&index| self[index].holds(address));
        let index = known.map_or_else(|| host.open(address).map(|window| self.add(window, address)), Ok)?;
        self.hints.resize(HINTS, 0);
        self.hints[hint] = index;
        Ok(index)
    }

    #[inline(never)]
    fn add(&mut self, window: Window, wanted: u64) -> u32 {
        let Window { key, address, size, bytes, writable, unwritten } = window;
        assert!(
            size <= CHUNK && wanted.wrapping_sub(address) < size as u64,
            "a window holds the address that opened it"
        );
        let mut unwritten = unwritten.unwrap_or_default();
        if !unwritten.is_empty() {
            unwritten.resize(size.div_ceil(SECTOR), 0);
        }
        let chunk = *self.by_key.entry(key).or_insert_with(|| {
            let only_read = (!self.roots.may_write(key.0)).then(|| Reads::new(size));
            let tracking = Tracking { unwritten: unwritten.clone(), shadow: Shadow::new(size), only_read };
            self.chunks.push(Chunk { key, size, tracking, inherited: Bitmap::new(), folded: Default::default() });
            self.chunks.len() - 1
        });
        let Chunk { tracking, inherited, .. } = &mut self.chunks[chunk];
        // Other commands may have written some since the last slice.
        for (at, (word, before)) in tracking.unwritten.iter_mut().zip(&*inherited).enumerate() {
            *word &= !before | unwritten.get(at).copied().unwrap_or(0);
        }
        *inherited = unwritten;
        let (is_deferrable, writable) =
            (writable && self.is_ahead && tracking.only_read.is_none(), writable && !self.is_ahead);
        self.open.push(Open { address, size: size as u64, writable, is_deferrable, allocation: key.0, bytes, chunk });
        let index = self.open.len() as u32 - 1;
        (address >> PAGE_BITS..=(address + size as u64 - 1) >> PAGE_BITS)
            .for_each(|page| self.by_page.entry(page).or_default().push(index));
        index
    }

    #[inline(always)]
    pub(super) fn region(&mut self, index: u32) -> Region<'_> {
        let Open { bytes, size, writable, chunk, .. } = self[index];
        // SAFETY: the host vouches for a window until the slice ends, and `close` is called then.
        unsafe { Region::new(bytes, size as usize, writable, &mut self.chunks[chunk].tracking) }
    }

    /// Notes a read of `size` bytes and gives where they are, if all is well with it and nothing writes them.
    #[inline(always)]
    pub(super) fn read_unwatched(
        &mut self,
        host: &mut dyn Host,
        pc: u32,
        address: u64,
        [size, align]: [usize; 2],
        meant: Option<u64>,
    ) -> Option<(Region<'_>, usize)> {
        (space_of(address) == Space::Global && address & (align as u64 - 1) == 0).then_some(())?;
        let index = self.find(host, pc, address).ok()?;
        let (open, region) = (self[index], self.region(index));
        let offset = (address - open.address) as usize;
        let is_allowed = offset + size <= open.size as usize && meant.is_none_or(|it| it == open.allocation);
        let Tracking { only_read, unwritten, .. } = &mut *region.tracking;
        only_read.as_mut().filter(|_| is_allowed && unwritten.is_empty())?.add_apart(offset, size);
        Some((region, offset))
    }

    /// Drops every pointer to the host's bytes.
    pub(in crate::run) fn close(&mut self) {
        self.open.clear();
        self.by_page.clear();
    }

    pub(in crate::run) fn forget(&mut self) {
        for Chunk { tracking, folded, .. } in &mut self.chunks {
            tracking.shadow.end_stream();
            tracking.shadow.fold_into(folded);
            tracking.shadow.forget();
        }
    }

    /// Folds the shadows on up to so many cores.
    pub(in crate::run) fn touched(&self, code: &Code, cores: usize) -> Vec<Touched> {
        let fold = |chunks: &[Chunk]| chunks.iter().map(|it| it.touched(code)).collect::<Vec<_>>();
        let mut shadowed = (0..self.chunks.len()).filter(|&index| self.chunks[index].tracking.shadow.has_planes());
        let share = shadowed.clone().count().div_ceil(cores.max(1)).max(FOLDED_BY_ONE);
        thread::scope(|scope| {
            let (mut own, mut parts) = (&self.chunks[..], Vec::new());
            while let Some(start) = shadowed.nth_back(share - 1).filter(|_| shadowed.clone().next().is_some()) {
                let part;
                (own, part) = own.split_at(start);
                parts.push((part, thread::Builder::new().spawn_scoped(scope, move || fold(part))));
            }
            let mut all = fold(own);
            for (part, helper) in parts.into_iter().rev() {
                all.extend(helper.ok().and_then(|it| it.join().ok()).unwrap_or_else(|| fold(part)));
            }
            all
        })
    }
}

impl std::ops::Index<u32> for Global {
    type Output = Open;

    #[inline(always)]
    fn index(&self, index: u32) -> &Open {
        &self.open[index as usize]
    }
}
