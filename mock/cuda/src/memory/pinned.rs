//! The driver packs pinned allocations into 2 MiB chunks. That shows in one place: each reports
//! the flags of the allocation that opened its chunk.

use rustc_hash::FxHashSet;

use crate::spec::host_flags;

pub(super) const CHUNK: u64 = 2 << 20;
const GRANULE: u64 = 512;

#[derive(Debug)]
struct Chunk {
    flags: u64,
    free: u64,
    members: FxHashSet<u64>,
}

/// The chunks of one context.
#[derive(Debug, Default)]
pub(crate) struct Chunks(Vec<Chunk>);

impl Chunks {
    /// Places an allocation, and gives the flags that it reports.
    pub(super) fn add(&mut self, address: u64, size: u64, flags: u64) -> u64 {
        let size = size.next_multiple_of(GRANULE);
        let fits = |chunk: &Chunk| chunk.free >= size && (chunk.flags ^ flags) & host_flags::WRITE_COMBINED == 0;
        let at = self.0.iter().position(fits).unwrap_or_else(|| {
            self.0.push(Chunk { flags, free: size.next_multiple_of(CHUNK), members: FxHashSet::default() });
            self.0.len() - 1
        });
        let chunk = &mut self.0[at];
        chunk.free -= size;
        chunk.members.insert(address);
        chunk.flags
    }

    pub(super) fn remove(&mut self, address: u64, size: u64) {
        let Some(at) = self.0.iter_mut().position(|chunk| chunk.members.remove(&address)) else { return };
        self.0[at].free += size.next_multiple_of(GRANULE);
        if self.0[at].members.is_empty() {
            self.0.remove(at);
        }
    }
}
