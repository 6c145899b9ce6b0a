//! Makes a context's events, and lends them out.

use std::ptr;

use drygpu_abi::level_zero::*;
use drygpu_spec::Result;

use super::driver::{Api, call, status, tagged};

const POOL_SIZE: usize = 64;

/// The events of one context. They are not counter-based, because a device can wait for such an
/// event only over a link to the device that signals it, and the host cannot signal one.
#[derive(Default)]
pub(super) struct EventPools {
    flags: ze_event_pool_flags_t,
    pools: Vec<ze_event_pool_handle_t>,
    all: Vec<ze_event_handle_t>,
    /// Those that a list has signalled, and those that the host has. An in-order list can make an event counter-based,
    /// and before release 26.31 Intel's driver leaves it so after a reset. The host could then not signal it.
    idle: [Vec<ze_event_handle_t>; 2],
}

impl EventPools {
    /// `linked` says whether every GPU can access every other.
    pub(super) fn new(linked: bool) -> Self {
        // On some GPUs Intel's driver makes an event of an in-order list counter-based, unless its pool is for IPC.
        let stays_regular = if linked { 0 } else { ZE_EVENT_POOL_FLAG_IPC };
        Self { flags: ZE_EVENT_POOL_FLAG_HOST_VISIBLE | stays_regular, ..Self::default() }
    }

    /// An event that has been reset.
    pub(super) fn take(
        &mut self,
        api: &Api,
        context: ze_context_handle_t,
        for_host: bool,
    ) -> Result<ze_event_handle_t> {
        if let Some(event) = self.idle[usize::from(for_host)].pop() {
            // SAFETY: no command refers to an idle event.
            return unsafe { call!(api, event.zeEventHostReset(event)) }.map(|()| event);
        }
        if self.all.len() == self.pools.len() * POOL_SIZE {
            let (stype, flags) = (ZE_STRUCTURE_TYPE_EVENT_POOL_DESC, self.flags);
            let desc = tagged!(ze_event_pool_desc_t, stype, flags, count: POOL_SIZE as u32);
            let mut pool = Default::default();
            // SAFETY: the pointers are valid, and no list of devices means all.
            unsafe { call!(api, event.zeEventPoolCreate(context, &desc, 0, ptr::null_mut(), &mut pool)) }?;
            self.pools.push(pool);
        }
        let (pool, index) = (self.pools[self.all.len() / POOL_SIZE], (self.all.len() % POOL_SIZE) as u32);
        // One scope makes writes visible to the host, and the other to peers.
        let scope = ZE_EVENT_SCOPE_FLAG_HOST | ZE_EVENT_SCOPE_FLAG_DEVICE;
        let desc = tagged!(ze_event_desc_t, ZE_STRUCTURE_TYPE_EVENT_DESC, index, signal: scope, wait: scope);
        let mut event = Default::default();
        // SAFETY: the pointers are valid, and no other event has this place in the pool.
        unsafe { call!(api, event.zeEventCreate(pool, &desc, &mut event)) }?;
        self.all.push(event);
        Ok(event)
    }

    /// No command may refer to `event` any more.
    pub(super) fn put_back(&mut self, event: ze_event_handle_t, for_host: bool) {
        self.idle[usize::from(for_host)].push(event);
    }

    /// # Safety
    ///
    /// None may be lent out.
    pub(super) unsafe fn destroy(&mut self, api: &Api) {
        // SAFETY: this value owns them, and the caller vouches that nothing uses them.
        unsafe {
            self.all.drain(..).for_each(|event| _ = status!(api, event.zeEventDestroy(event)));
            self.pools.drain(..).for_each(|pool| _ = status!(api, event.zeEventPoolDestroy(pool)));
        }
    }
}
