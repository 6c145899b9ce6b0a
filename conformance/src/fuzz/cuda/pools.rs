//! Pools of the program's own. The default one's figures depend on earlier programs.

use super::Generator;
use crate::fuzz::script::{bind, step};

const ATTRIBUTES: [&str; 8] = [
    "REUSE_FOLLOW_EVENT_DEPENDENCIES",
    "REUSE_ALLOW_OPPORTUNISTIC",
    "REUSE_ALLOW_INTERNAL_DEPENDENCIES",
    "RELEASE_THRESHOLD",
    "RESERVED_MEM_CURRENT",
    "RESERVED_MEM_HIGH",
    "USED_MEM_CURRENT",
    "USED_MEM_HIGH",
];

impl Generator<'_> {
    fn place(&self) -> String {
        format!("CUmemLocation({}, {})", self.s.or(1, &[0, 2, 3]), self.s.or(0, &[99]))
    }

    fn new_pool(&self) -> Option<(String, bool)> {
        let (kind, place, limit) = (self.s.or(1, &[0, 3]), self.place(), self.s.pick(&["0", "0", "64 MiB"]));
        bind!(self.s, 'l', "cuMemPoolCreate(CUmemPoolProps(allocType={kind}, location={place}, maxSize={limit}))")
            .map(|name| (name, limit != "0"))
    }

    pub(super) fn pools(&mut self) -> Option<()> {
        let (s, stream) = (self.s, self.s.pick(&self.streams));
        if self.pools.is_empty() || s.one_in(20) {
            self.pools.push(self.new_pool()?);
        }
        let ((pool, is_limited), attribute) = (s.pick(&self.pools), format!("CU_MEMPOOL_ATTR_{}", s.pick(&ATTRIBUTES)));
        match s.below(if self.lasting { 16 } else { 12 }) {
            0 | 1 => {
                // How much a pool reserves for a large allocation depends on the allocator, so that one must be refused.
                let (size, too_much) = (self.size(), if is_limited { 128 << 20 } else { 0 });
                let name = bind!(s, 'p', "cuMemAllocFromPoolAsync({}, {pool}, {stream})", s.or(size, &[0, too_much]))?;
                self.keep(name, "pooled", size);
            }
            2 | 3 => {
                let name = bind!(s, 'p', "cuMemAllocFromPoolAsync({}, {pool}, {stream})", self.size())?;
                step!(s, "cuMemFreeAsync({name}, {stream})");
            }
            4 => self.free()?,
            5 => _ = step!(s, "cuMemPoolGetAccess({pool}, {})", self.place()),
            6 if s.one_in(3) => {
                // Not one that has been used: driver 580 corrupts its heap if an allocation outlives its pool.
                let (spare, _) = self.new_pool()?;
                step!(s, "cuMemPoolDestroy({spare})");
            }
            6..=11 => {
                // When a pool takes memory and gives it back is certain only once the host has waited.
                step!(s, "cuCtxSynchronize()");
                step!(s, "cuMemPoolGetAttribute({pool}, {})", s.or(attribute, &[0, 9]));
            }
            12 | 13 => {
                _ = step!(s, "cuMemPoolSetAttribute({pool}, {attribute}, cell({}))", s.pick(&["0", "1", "1 GiB"]))
            }
            14 => {
                step!(s, "cuCtxSynchronize()");
                step!(s, "cuMemPoolTrimTo({pool}, {})", s.pick(&["0", "1", "1 GiB"]));
            }
            _ => {
                _ = step!(
                    s,
                    "cuMemPoolSetAccess({pool}, CUmemAccessDesc({}, {}), 1)",
                    self.place(),
                    s.or(3, &[0, 1, 2])
                )
            }
        }
        Some(())
    }
}
