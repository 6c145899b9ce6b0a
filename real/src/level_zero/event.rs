//! Lends out events from a context's pools, and takes them back once no command signals them.

use std::ptr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use drygpu_abi::level_zero::*;
use drygpu_spec::Result;

use super::context::Context;
use super::driver::{Api, call, check, status, tagged};
use super::topology::Gpu;

const POOL_SIZE: usize = 64;

/// The events of one context. They are not counter-based, because a device can wait for such an
/// event only over a link to the device that signals it, and the host cannot signal one.
#[derive(Default)]
pub(super) struct Events {
    flags: ze_event_pool_flags_t,
    pools: Vec<ze_event_pool_handle_t>,
    all: Vec<ze_event_handle_t>,
    idle: Vec<ze_event_handle_t>,
}

impl Events {
    /// `linked` says whether every GPU can access every other.
    pub(super) fn new(linked: bool) -> Self {
        // On some GPUs Intel's driver makes an event of an in-order list counter-based, unless its pool is for IPC.
        let stays_regular = if linked { 0 } else { ZE_EVENT_POOL_FLAG_IPC };
        Self { flags: ZE_EVENT_POOL_FLAG_HOST_VISIBLE | stays_regular, ..Self::default() }
    }

    /// An event that is not signalled.
    fn take(&mut self, api: &Api, context: ze_context_handle_t) -> Result<ze_event_handle_t> {
        if let Some(event) = self.idle.pop() {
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

pub(super) struct Event {
    context: Arc<Context>,
    pub(super) raw: ze_event_handle_t,
    /// The GPU that is to signal it. A host event has none.
    signaller: Option<Arc<Gpu>>,
    issued: AtomicBool,
    seen_complete: AtomicBool,
}

impl Event {
    pub(super) fn new(context: &Arc<Context>, signaller: Option<Arc<Gpu>>) -> Result<Arc<Self>> {
        let (raw, [issued, seen_complete]) = (context.events().take(&context.api, context.raw)?, Default::default());
        Ok(Arc::new(Self { context: context.clone(), raw, signaller, issued, seen_complete }))
    }

    /// Whether the driver has been given its signal.
    pub(super) fn is_issued(&self) -> bool {
        self.issued.load(Ordering::Relaxed)
    }

    /// Passes on the result of giving the driver its signal.
    pub(super) fn issue(&self, result: Result<()>) -> Result<()> {
        result.map(|()| self.issued.store(true, Ordering::Relaxed))
    }

    pub(super) fn signal(&self) -> Result<()> {
        // SAFETY: the event is live and visible to the host.
        self.issue(unsafe { call!(self.context.api, event.zeEventHostSignal(self.raw)) })
    }

    pub(super) fn wait(&self) -> Result<()> {
        // SAFETY: the event is live and visible to the host.
        self.completed(unsafe { call!(self.context.api, event.zeEventHostSynchronize(self.raw, u64::MAX)) })
    }

    pub(super) fn is_complete(&self) -> Result<bool> {
        // SAFETY: the event is live and visible to the host.
        match unsafe { status!(self.context.api, event.zeEventQueryStatus(self.raw)) } {
            ZE_RESULT_NOT_READY => Ok(false),
            result => self.completed(check("zeEventQueryStatus", result)).map(|()| true),
        }
    }

    fn completed(&self, result: Result<()>) -> Result<()> {
        self.seen_complete.fetch_or(result.is_ok(), Ordering::Relaxed);
        match &self.signaller {
            Some(gpu) => gpu.health.watch(result),
            None => result,
        }
    }
}

impl Drop for Event {
    fn drop(&mut self) {
        // The commands in front of the signal are complete, but the signal itself may not be.
        if self.signaller.is_none() || !self.is_issued() || *self.seen_complete.get_mut() || self.wait().is_ok() {
            self.context.events().idle.push(self.raw);
        }
    }
}
