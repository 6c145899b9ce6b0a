//! Owns a Level Zero context, with the events and kernels that live as long as it does.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use drygpu_abi::level_zero::*;
use drygpu_spec::Result;

use super::driver::{Api, call, status, tagged};
use super::event_pools::EventPools;
use super::programs::Programs;

pub(super) struct Context {
    pub(super) api: Arc<Api>,
    pub(super) raw: ze_context_handle_t,
    /// Whether it sees more than one GPU.
    pub(super) has_several: bool,
    /// The default context is the driver's, and is never destroyed.
    owned: bool,
    events: Mutex<EventPools>,
    programs: Mutex<Programs>,
}

impl Context {
    pub(super) fn borrowed(api: &Arc<Api>, raw: ze_context_handle_t, gpus: usize, events: EventPools) -> Arc<Self> {
        Self::over(api, raw, gpus, false, events)
    }

    pub(super) fn create(
        api: &Arc<Api>,
        driver: ze_driver_handle_t,
        devices: &mut [ze_device_handle_t],
        events: EventPools,
    ) -> Result<Arc<Self>> {
        let (desc, mut raw) = (tagged!(ze_context_desc_t, ZE_STRUCTURE_TYPE_CONTEXT_DESC), Default::default());
        let count = devices.len() as u32;
        // SAFETY: the devices are the driver's, and the pointers are valid.
        unsafe { call!(api, context.zeContextCreateEx(driver, &desc, count, devices.as_mut_ptr(), &mut raw)) }?;
        Ok(Self::over(api, raw, devices.len(), true, events))
    }

    fn over(api: &Arc<Api>, raw: ze_context_handle_t, gpus: usize, owned: bool, events: EventPools) -> Arc<Self> {
        Arc::new(Self {
            api: api.clone(),
            raw,
            has_several: gpus > 1,
            owned,
            events: events.into(),
            programs: Mutex::default(),
        })
    }

    pub(super) fn events(&self) -> MutexGuard<'_, EventPools> {
        self.events.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn programs(&self) -> MutexGuard<'_, Programs> {
        self.programs.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        // SAFETY: each list, event and allocation shares ownership of its context, so none is left.
        unsafe {
            self.programs().destroy(&self.api);
            self.events().destroy(&self.api);
            if self.owned {
                status!(self.api, context.zeContextDestroy(self.raw));
            }
        }
    }
}
