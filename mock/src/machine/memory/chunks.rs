//! An allocation's bytes as programs use them: a chunk at a time.

use super::allocation::Backing;
use super::{Allocation, Memory};
use crate::machine::bitmap::within;
use crate::machine::{Bitmap, CHUNK, Chunk, Footprint};

impl Allocation {
    pub(in crate::machine) fn chunk(&mut self, chunk: u64) -> Chunk {
        assert!(chunk < self.size.div_ceil(CHUNK), "{} has no chunk {chunk}", self.label);
        let (address, size) = (self.host_address(chunk * CHUNK), within(chunk, &(0..self.size)).end as usize);
        let (bytes, unwritten) = match &mut self.backing {
            Backing::Store(store) => store.flatten(chunk),
            Backing::Host(_) | Backing::File(_) => (address as *mut u8, Bitmap::default()),
        };
        Chunk { bytes, size, unwritten }
    }

    /// Notes that a program has stored `bytes` of a chunk, and that those in `initialized` count as written.
    pub(in crate::machine) fn set_written(&mut self, chunk: u64, bytes: &Bitmap, initialized: &Bitmap) {
        if let Backing::Store(store) = &mut self.backing {
            store.set_written(chunk, bytes, initialized);
        }
        // A later command's source has changed, but not by the host.
        let meets = |run| bytes.first_shared(&Bitmap::run(within(chunk, &run))).is_some();
        self.watches.retain(|watch| !watch.area.runs().any(meets));
    }
}

impl Memory {
    pub(in crate::machine) fn absorb(&mut self, footprint: &Footprint) {
        for bytes in [&footprint.written, &footprint.atomic_written].into_iter().filter(|bytes| !bytes.is_empty()) {
            self[footprint.allocation].set_written(footprint.chunk, bytes, &footprint.initialized);
        }
    }
}
