//! Owns an immediate command list, which runs its commands in order.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use drygpu_abi::level_zero::*;
use drygpu_spec::{QueueFlags, Result};

use super::context::Context;
use super::driver::{call, status, tagged};
use super::event::Event;
use super::memory::Memory;
use super::topology::{Device, Gpu};

/// Appends a command that has no events of its own to a [`List`].
macro_rules! append {
    ($list:expr, $topic:ident.$function:ident($($arg:expr),* $(,)?)) => {
        $list.gpu.health.watch($crate::library::call!(
            $list.context.api,
            $topic.$function($list.for_command(), $($arg,)* Default::default(), 0, std::ptr::null_mut())
        ))
    };
}

pub(super) use append;

pub(super) struct List {
    pub(super) context: Arc<Context>,
    pub(super) gpu: Arc<Gpu>,
    raw: ze_command_list_handle_t,
    /// Whether it was given a command after the last [`finish`](Self::finish).
    busy: AtomicBool,
    /// Host memory for its own commands, with the sizes. Each is at least twice the one before, which may still be in use.
    scratch: Mutex<Vec<(Memory, usize)>>,
}

impl List {
    pub(super) fn new(context: &Arc<Context>, device: &Device, flags: QueueFlags) -> Result<Self> {
        let priority = if flags.contains(QueueFlags::PRIORITY_HIGH) {
            ZE_COMMAND_QUEUE_PRIORITY_PRIORITY_HIGH
        } else if flags.contains(QueueFlags::PRIORITY_LOW) {
            ZE_COMMAND_QUEUE_PRIORITY_PRIORITY_LOW
        } else {
            ZE_COMMAND_QUEUE_PRIORITY_NORMAL
        };
        let desc = tagged!(
            ze_command_queue_desc_t,
            ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC,
            ordinal: device.group,
            flags: ZE_COMMAND_QUEUE_FLAG_IN_ORDER,
            mode: ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS,
            priority,
        );
        let (api, mut raw) = (&context.api, Default::default());
        // SAFETY: the context sees the device, and the pointers are valid.
        device.gpu.health.watch(unsafe {
            call!(api, list.zeCommandListCreateImmediate(context.raw, device.raw, &desc, &mut raw))
        })?;
        Ok(Self {
            context: context.clone(),
            gpu: device.gpu.clone(),
            raw,
            busy: AtomicBool::new(false),
            scratch: Mutex::default(),
        })
    }

    /// The address of `size` bytes that the next commands may use.
    pub(super) fn scratch(&self, size: usize) -> Result<u64> {
        let (mut all, size) = (self.scratch.lock().unwrap_or_else(PoisonError::into_inner), size.next_power_of_two());
        if all.last().is_none_or(|it| it.1 < size) {
            all.push((Memory::host(&self.context, size, 16)?, size));
        }
        Ok(all[all.len() - 1].0.base)
    }

    /// The handle, to append one command.
    pub(super) fn for_command(&self) -> ze_command_list_handle_t {
        self.busy.store(true, Ordering::Relaxed);
        self.raw
    }

    pub(super) fn finish(&self) -> Result<()> {
        // SAFETY: the list is live and immediate.
        let result = unsafe { call!(self.context.api, list.zeCommandListHostSynchronize(self.raw, u64::MAX)) };
        self.gpu.health.watch(result)?;
        self.busy.store(false, Ordering::Relaxed);
        Ok(())
    }

    pub(super) fn signal(&self, event: &Event) -> Result<()> {
        // SAFETY: both are live and of one context. Dropping the event waits for the signal.
        let result =
            unsafe { call!(self.context.api, event.zeCommandListAppendSignalEvent(self.for_command(), event.raw)) };
        event.issue(self.gpu.health.watch(result))
    }

    pub(super) fn wait(&self, event: &Event) -> Result<()> {
        let (api, mut raw) = (&self.context.api, event.raw);
        // SAFETY: both are of one context, and the event stays alive; see `Backend`.
        self.gpu
            .health
            .watch(unsafe { call!(api, event.zeCommandListAppendWaitOnEvents(self.for_command(), 1, &mut raw)) })
    }
}

impl Drop for List {
    fn drop(&mut self) {
        // A signal may still follow the last command that the engine knows of.
        if *self.busy.get_mut() {
            let _ = self.finish();
        }
        // SAFETY: this value owns the list, which is idle or on a lost device.
        unsafe { status!(self.context.api, list.zeCommandListDestroy(self.raw)) };
    }
}
