//! A native context, its allocations, and its pool of pinned host memory for staging.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use drygpu_spec::Result;

use super::transfer::Side;
use crate::backend::{Backend, DeviceIndex, Place, Residence};
use crate::geometry::Layout;
use crate::refusal::require;

/// Pinning memory is slow, so this much idle staging memory is kept.
const POOL_BYTES: usize = 128 << 20;
const SMALLEST_BLOCK: usize = 4096;

/// Linear memory.
pub(crate) struct Block<B: Backend> {
    pub(crate) memory: B::Memory,
    pub(crate) address: usize,
    pub(crate) size: usize,
    /// The one device whose memory this is.
    pub(crate) device: Option<DeviceIndex>,
}

impl<B: Backend> Block<B> {
    /// `layout` counts from the block's first byte.
    pub(crate) fn side(&self, layout: Layout) -> Side<'_, B> {
        Side { place: Place::Linear(&self.memory, layout.shifted(self.address)), device: self.device }
    }

    /// For a region of one row.
    pub(crate) fn at(&self, offset: usize) -> Side<'_, B> {
        self.side(Layout::rows(offset, 0))
    }
}

/// The driver's context behind one or more of the contract's.
pub(crate) struct Native<B: Backend> {
    pool: Mutex<Vec<Block<B>>>,
    pub(crate) context: B::Context,
    pub(crate) id: u64,
}

impl<B: Backend> Native<B> {
    pub(crate) fn new(id: u64, context: B::Context) -> Arc<Self> {
        Arc::new(Self { pool: Mutex::default(), context, id })
    }

    pub(crate) fn allocate(&self, backend: &B, at: Residence, size: usize, align: usize) -> Result<Block<B>> {
        let device = match at {
            Residence::Device(device) => Some(device),
            // Shared memory is committed lazily, so a driver may promise what it cannot give.
            Residence::Host | Residence::Shared(_) => {
                require!(size <= host_memory(), OutOfHostMemory, "{size} bytes is more than the host has");
                None
            }
        };
        let (memory, address) = backend.allocate(&self.context, at, size, align)?;
        Ok(Block { memory, address: address as usize, size, device })
    }

    fn pool(&self) -> MutexGuard<'_, Vec<Block<B>>> {
        self.pool.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn pooled_staging(self: &Arc<Self>, size: usize) -> Option<Staging<B>> {
        let mut pool = self.pool();
        let index = pool.iter().rposition(|block| block.size == capacity(size))?;
        Some(Staging { block: Some(pool.swap_remove(index)), size, native: self.clone() })
    }

    pub(super) fn new_staging(self: &Arc<Self>, backend: &B, size: usize) -> Result<Staging<B>> {
        let block = self.allocate(backend, Residence::Host, capacity(size), 0)?;
        Ok(Staging { block: Some(block), size, native: self.clone() })
    }
}

fn capacity(size: usize) -> usize {
    if size > POOL_BYTES { size } else { size.next_power_of_two().max(SMALLEST_BLOCK) }
}

fn host_memory() -> usize {
    static BYTES: std::sync::OnceLock<usize> = std::sync::OnceLock::new();
    *BYTES.get_or_init(|| {
        // SAFETY: `sysconf` has no preconditions.
        let pages = unsafe { libc::sysconf(libc::_SC_PHYS_PAGES) };
        usize::try_from(pages).unwrap_or(usize::MAX).saturating_mul(drygpu_spec::page_size())
    })
}

/// Pinned host memory that goes back to its pool when dropped.
pub(crate) struct Staging<B: Backend> {
    block: Option<Block<B>>,
    size: usize,
    native: Arc<Native<B>>,
}

impl<B: Backend> Staging<B> {
    pub(crate) fn block(&self) -> &Block<B> {
        self.block.as_ref().expect("the block is taken only on drop")
    }

    /// Its bytes. A queued command shares ownership, so a caller with `&mut` has them to itself.
    pub(crate) fn bytes(&mut self) -> &mut [u8] {
        // SAFETY: the block is host memory of at least this size, and no command uses it.
        unsafe { std::slice::from_raw_parts_mut(self.block().address as *mut u8, self.size) }
    }
}

impl<B: Backend> Drop for Staging<B> {
    fn drop(&mut self) {
        let Some(block) = self.block.take().filter(|block| block.size <= POOL_BYTES) else { return };
        let mut pool = self.native.pool();
        let mut kept = block.size + pool.iter().map(|block| block.size).sum::<usize>();
        while kept > POOL_BYTES {
            kept -= pool.remove(0).size;
        }
        pool.push(block);
    }
}
