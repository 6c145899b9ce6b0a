//! The current context's settings, and the stack of contexts.

use super::Generator;
use crate::fuzz::script::{bind, step};

/// Not the persisting L2 cache, which depends on attributes that a captured machine lacks.
const LIMITS: [&str; 6] = [
    "STACK_SIZE",
    "PRINTF_FIFO_SIZE",
    "MALLOC_HEAP_SIZE",
    "DEV_RUNTIME_SYNC_DEPTH",
    "DEV_RUNTIME_PENDING_LAUNCH_COUNT",
    "MAX_L2_FETCH_GRANULARITY",
];

impl Generator<'_> {
    pub(super) fn context(&mut self) -> Option<()> {
        let s = self.s;
        let limit = s.or(format!("CU_LIMIT_{}", s.pick(&LIMITS)), &[99]);
        let flags = || s.or(s.pick(&[0, 1, 2, 4]) | s.pick(&[0, 0, 8, 16, 128]), &[3, 5, 256]);
        match s.below(if self.lasting { 14 } else { 6 }) {
            0 | 1 => step!(s, "cuCtxGetLimit({limit})"),
            2 => step!(s, "cuCtxGet{}()", s.pick(&["Flags", "CacheConfig", "SharedMemConfig", "Device"])),
            3 => step!(s, "cuDevicePrimaryCtxGetState(0)[{}]", s.below(2)),
            4 => step!(s, "cuCtxPushCurrent(ctx)") && step!(s, "cuCtxPopCurrent() == ctx"),
            5 => {
                // Some calls need no current context. A wait may be one that does, so none is left to be done.
                step!(s, "cuCtxSynchronize()");
                step!(s, "cuCtxSetCurrent(null)");
                s.pick(&[Self::query, Self::fill, Self::copy, Self::events])(self);
                step!(s, "cuCtxSetCurrent(ctx)")
            }
            6..=8 => {
                let value = s.pick(&[0, 1, 32, 33, 100, 128, 129, 1000, 2049, 4096]);
                step!(s, "cuCtxSetLimit({limit}, {value})") && step!(s, "cuCtxGetLimit({limit})")
            }
            9 => step!(s, "cuCtxSetFlags({})", flags()) && step!(s, "cuCtxGetFlags()"),
            10 => step!(s, "cuDevicePrimaryCtxSetFlags(0, {})", flags()) && step!(s, "cuCtxGetFlags()"),
            11 => step!(s, "cuCtxSetCacheConfig({})", s.or(s.below(4), &[4])),
            12 => step!(s, "cuCtxSetSharedMemConfig({})", s.or(s.below(3), &[3])),
            _ => {
                let other = bind!(s, 'c', "cuCtxCreate({}, 0)", flags())?;
                step!(s, "cuCtxGetFlags()");
                (0..3).for_each(|_| _ = self.query());
                step!(s, "cuCtx{}({other})", s.pick(&["Destroy", "Detach"]))
            }
        };
        Some(())
    }
}
