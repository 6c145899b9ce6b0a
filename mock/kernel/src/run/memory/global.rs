//! The windows of global memory that a launch has touched.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::reads::Reads;
use super::region::{Region, Tracking};
use super::roots::Roots;
use crate::run::race::{SECTOR, Shadow};
use crate::run::{Bitmap, CHUNK, Host, Key, Stray, Touched, Window};

/// A window meets at most two pages of this size.
const PAGE_BITS: u32 = CHUNK.ilog2();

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

/// A window, for one slice of the launch.
#[derive(Clone, Copy)]
pub(in crate::run) struct Open {
    pub address: u64,
    pub size: u64,
    pub writable: bool,
    pub allocation: u64,
    bytes: *mut u8,
    chunk: usize,
}

#[derive(Default)]
pub(in crate::run) struct Global {
    chunks: Vec<Chunk>,
    by_key: FxHashMap<Key, usize>,
    open: Vec<Open>,
    /// By page, the windows that meet it.
    by_page: FxHashMap<u64, SmallVec<[u32; 4]>>,
    pub roots: Roots,
}

// SAFETY: its pointers are dropped at the end of each slice, so one that moves has none.
unsafe impl Send for Global {}

impl Global {
    /// The index of the window that holds `address`.
    #[inline(always)]
    pub(super) fn find(&mut self, host: &mut dyn Host, address: u64) -> Result<u32, Stray> {
        match self.find_open(address) {
            Some(index) => Ok(index),
            None => host.open(address).map(|window| self.add(window, address)),
        }
    }

    #[inline(always)]
    pub(super) fn find_open(&self, address: u64) -> Option<u32> {
        let near = self.by_page.get(&(address >> PAGE_BITS))?;
        near.iter().copied().find(|&index| address.wrapping_sub(self[index].address) < self[index].size)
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
        self.open.push(Open { address, size: size as u64, writable, allocation: key.0, bytes, chunk });
        let index = self.open.len() as u32 - 1;
        (address >> PAGE_BITS..=(address + size as u64 - 1) >> PAGE_BITS)
            .for_each(|page| self.by_page.entry(page).or_default().push(index));
        index
    }

    #[inline(always)]
    pub(super) fn region(&mut self, index: u32) -> Region<'_> {
        let Open { bytes, size, writable, chunk, .. } = self[index];
        // SAFETY: the host vouches for a window until the slice ends or it frees memory, and `close` is called at both.
        unsafe { Region::new(bytes, size as usize, writable, &mut self.chunks[chunk].tracking) }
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

    pub(in crate::run) fn touched(&self) -> Vec<Touched> {
        let touched = |chunk: &Chunk| {
            let (mut bitmaps, mut runs) = (chunk.folded.clone(), [0..0, chunk.tracking.shadow.streamed()]);
            if let Some(reads) = &chunk.tracking.only_read {
                bitmaps[0].clone_from(&reads.bytes);
                runs[0] = reads.run.clone();
            }
            chunk.tracking.shadow.fold_into(&mut bitmaps);
            let [read, written, strongly_read, strongly_written] = bitmaps;
            let unwritten = chunk.tracking.unwritten.clone();
            Touched {
                key: chunk.key,
                size: chunk.size,
                read,
                written,
                runs,
                strongly_read,
                strongly_written,
                unwritten,
            }
        };
        self.chunks.iter().map(touched).collect()
    }
}

impl std::ops::Index<u32> for Global {
    type Output = Open;

    #[inline(always)]
    fn index(&self, index: u32) -> &Open {
        &self.open[index as usize]
    }
}
