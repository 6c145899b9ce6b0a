//! Owns one CUDA context, and makes it current for the length of a call.

use std::sync::{Arc, OnceLock};

use drygpu_abi::cuda::*;
use drygpu_spec::Result;

use super::driver::{Api, call, check, status};
use crate::backend::Health;

/// A device as the adapter presents it.
pub(super) struct Gpu {
    api: Arc<Api>,
    pub(super) device: CUdevice,
    pub(super) max_pitch: usize,
    pub(super) health: Health,
}

impl Gpu {
    pub(super) fn new(api: Arc<Api>, device: CUdevice, max_pitch: usize) -> Self {
        Self { api, device, max_pitch, health: Health::default() }
    }
}

/// A CUDA context. Everything made in it holds it.
pub(super) struct Context {
    pub(super) gpu: Arc<Gpu>,
    pub(super) raw: CUcontext,
    /// The built-in kernels, once a launch has needed them.
    pub(super) module: OnceLock<CUmodule>,
    primary: bool,
}

impl Context {
    pub(super) fn new(gpu: &Arc<Gpu>, primary: bool) -> Result<Arc<Self>> {
        let mut raw = CUcontext::default();
        // SAFETY: `raw` is valid for a write.
        gpu.health.watch(unsafe {
            if primary {
                call!(gpu.api, context.cuDevicePrimaryCtxRetain(&mut raw, gpu.device))
            } else {
                call!(gpu.api, context.cuCtxCreate_v2(&mut raw, 0, gpu.device))
            }
        })?;
        let context = Self { gpu: gpu.clone(), raw, module: OnceLock::new(), primary };
        if !primary {
            // Creating a context also pushes it.
            context.pop()?;
        }
        Ok(Arc::new(context))
    }

    fn push(&self) -> Result<()> {
        // SAFETY: the context is alive.
        unsafe { call!(self.gpu.api, context.cuCtxPushCurrent_v2(self.raw)) }
    }

    fn pop(&self) -> Result<()> {
        // SAFETY: the output is valid for a write.
        unsafe { call!(self.gpu.api, context.cuCtxPopCurrent_v2(&mut CUcontext::default())) }
    }

    /// Runs `work` with this context current, then puts the thread's own back.
    pub(super) fn enter<T>(&self, work: impl FnOnce(&Api) -> Result<T>) -> Result<T> {
        self.gpu.health.watch(self.push().and_then(|()| {
            let outcome = work(&self.gpu.api);
            let popped = self.pop();
            outcome.and_then(|value| popped.map(|()| value))
        }))
    }

    /// For destructors: runs `release` even if the context cannot be made current.
    pub(super) fn release(&self, release: impl FnOnce(&Api) -> CUresult) -> bool {
        let pushed = self.push();
        let released = release(&self.gpu.api) == CUDA_SUCCESS;
        let _ = pushed.and_then(|()| self.pop());
        released
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        if let Some(&module) = self.module.get() {
            // SAFETY: every stream holds the context, so no launch is pending.
            self.release(|api| unsafe { status!(api, kernel.cuModuleUnload(module)) });
        }
        // SAFETY: this value owns the context or one reference to it, and nothing made in it is left.
        unsafe {
            if self.primary {
                status!(self.gpu.api, context.cuDevicePrimaryCtxRelease_v2(self.gpu.device));
            } else {
                status!(self.gpu.api, context.cuCtxDestroy_v2(self.raw));
            }
        }
    }
}

/// One context's access to another's memory, which ends when this is dropped.
pub(super) struct PeerAccess {
    from: Arc<Context>,
    to: Arc<Context>,
}

impl PeerAccess {
    /// Gives `None` if other code has enabled it already, as can happen in primary contexts.
    pub(super) fn enable(from: &Arc<Context>, to: &Arc<Context>) -> Result<Option<Self>> {
        // SAFETY: both contexts are alive, and the flags must be zero.
        from.enter(|api| match unsafe { status!(api, context.cuCtxEnablePeerAccess(to.raw, 0)) } {
            CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED => Ok(None),
            result => {
                check("cuCtxEnablePeerAccess", result).map(|()| Some(Self { from: from.clone(), to: to.clone() }))
            }
        })
    }
}

impl Drop for PeerAccess {
    fn drop(&mut self) {
        // SAFETY: both contexts are alive. Outside `from` this would act on another context.
        let _ = self.from.enter(|api| unsafe { call!(api, context.cuCtxDisablePeerAccess(self.to.raw)) });
    }
}
