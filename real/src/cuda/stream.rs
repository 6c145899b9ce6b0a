//! Owns CUDA streams and events.

use std::sync::Arc;

use drygpu_abi::cuda::*;
use drygpu_spec::{QueueFlags, Result};

use super::context::Context;
use super::driver::{call, check, status};

pub(super) struct Stream {
    pub(super) context: Arc<Context>,
    pub(super) raw: CUstream,
}

impl Stream {
    /// A stream that does not synchronise with the legacy default stream, which other code may use.
    pub(super) fn new(context: &Arc<Context>, flags: QueueFlags) -> Result<Self> {
        context.enter(|api| {
            let (mut raw, mut least, mut greatest) = (CUstream::default(), 0, 0);
            // SAFETY: the outputs are valid for writes.
            unsafe {
                if flags.intersects(QueueFlags::PRIORITY_LOW | QueueFlags::PRIORITY_HIGH) {
                    call!(api, context.cuCtxGetStreamPriorityRange(&mut least, &mut greatest))?;
                    let priority = if flags.contains(QueueFlags::PRIORITY_HIGH) { greatest } else { least };
                    call!(api, stream.cuStreamCreateWithPriority(&mut raw, CU_STREAM_NON_BLOCKING, priority))?;
                } else {
                    call!(api, stream.cuStreamCreate(&mut raw, CU_STREAM_NON_BLOCKING))?;
                }
            }
            Ok(Self { context: context.clone(), raw })
        })
    }

    pub(super) fn finish(&self) -> Result<()> {
        // SAFETY: the stream is alive.
        self.context.enter(|api| unsafe { call!(api, stream.cuStreamSynchronize(self.raw)) })
    }

    pub(super) fn wait(&self, event: &Event) -> Result<()> {
        // SAFETY: both are alive. The event may be of another context.
        self.context.enter(|api| unsafe { call!(api, stream.cuStreamWaitEvent(self.raw, event.raw, 0)) })
    }

    pub(super) fn record(&self) -> Result<Event> {
        self.context.enter(|api| {
            let mut raw = CUevent::default();
            // SAFETY: `raw` is valid for a write.
            unsafe { call!(api, stream.cuEventCreate(&mut raw, CU_EVENT_DISABLE_TIMING)) }?;
            let event = Event { context: self.context.clone(), raw };
            // SAFETY: both are alive, and of one context as recording requires.
            unsafe { call!(api, stream.cuEventRecord(event.raw, self.raw)) }?;
            Ok(event)
        })
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        // SAFETY: this value owns the stream.
        self.context.release(|api| unsafe { status!(api, stream.cuStreamDestroy_v2(self.raw)) });
    }
}

/// An event that has been recorded once.
pub(super) struct Event {
    context: Arc<Context>,
    raw: CUevent,
}

impl Event {
    pub(super) fn wait(&self) -> Result<()> {
        // SAFETY: the event is alive.
        self.context.enter(|api| unsafe { call!(api, stream.cuEventSynchronize(self.raw)) })
    }

    pub(super) fn is_complete(&self) -> Result<bool> {
        // SAFETY: the event is alive.
        self.context.enter(|api| match unsafe { status!(api, stream.cuEventQuery(self.raw)) } {
            CUDA_ERROR_NOT_READY => Ok(false),
            result => check("cuEventQuery", result).map(|()| true),
        })
    }
}

impl Drop for Event {
    fn drop(&mut self) {
        // SAFETY: this value owns the event.
        self.context.release(|api| unsafe { status!(api, stream.cuEventDestroy_v2(self.raw)) });
    }
}
