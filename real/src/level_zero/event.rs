//! Owns an event from a context's pools, and gives it back once no command signals it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use drygpu_abi::level_zero::*;
use drygpu_spec::Result;

use super::context::Context;
use super::driver::{call, check, status};
use super::topology::Gpu;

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
        let (raw, [issued, seen_complete]) =
            (context.events().take(&context.api, context.raw, signaller.is_none())?, Default::default());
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
        // A counter-based event that no command is to signal counts as complete.
        if self.signaller.as_ref().is_some_and(|gpu| !gpu.health.is_lost()) && !self.is_issued() {
            return Ok(false);
        }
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
            self.context.events().put_back(self.raw, self.signaller.is_none());
        }
    }
}
