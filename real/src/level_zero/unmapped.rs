//! Registered memory that the driver is not told of.
//!
//! Intel's driver maps system memory for a context's first GPU alone, and then refuses copies on the others. So in a
//! context of several GPUs it stays plain memory, which copies take and fills and kernels do not.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use drygpu_spec::HostPages;

/// The sizes of such ranges, by their start and a number that tells apart those of different contexts.
#[derive(Default)]
pub(super) struct Unmapped(Mutex<BTreeMap<(u64, usize), u64>>);

/// One range, which is listed until this is dropped.
pub(super) struct Registration {
    all: Arc<Unmapped>,
    key: (u64, usize),
    _pages: HostPages,
}

impl Unmapped {
    fn ranges(&self) -> MutexGuard<'_, BTreeMap<(u64, usize), u64>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn add(self: &Arc<Self>, pages: &HostPages, context: usize) -> Registration {
        let key = (pages.ptr().raw(), context);
        self.ranges().insert(key, pages.size() as u64);
        Registration { all: self.clone(), key, _pages: pages.clone() }
    }

    pub(super) fn has(&self, address: u64) -> bool {
        self.ranges().range(..=(address, usize::MAX)).rev().any(|(&(start, _), &size)| address - start < size)
    }
}

impl Drop for Registration {
    fn drop(&mut self) {
        self.all.ranges().remove(&self.key);
    }
}
