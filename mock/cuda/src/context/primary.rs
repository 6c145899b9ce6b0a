//! Each device's primary context.

use drygpu_mock::driver::Out;
use drygpu_mock::validation::{Face, Outcome};

use crate::spec::{calls, context_flags};
use crate::streams::{Queues, empty_context};
use crate::{Cuda, Session};

fn is_active(cuda: &Cuda, context: u64) -> bool {
    cuda.contexts.get(context).is_some_and(|context| context.ended.is_none())
}

fn retain(cuda: &mut Session<'_>, out: Out<u64>, ordinal: i32) -> Outcome {
    cuda.admit(calls::cuDevicePrimaryCtxRetain(out.given(), ordinal))?;
    let cuda = &mut **cuda;
    let mut handle = cuda.device(ordinal.into())?.primary;
    if !is_active(cuda, handle) {
        let context = cuda.start_context(ordinal, true, cuda.device(ordinal.into())?.primary_flags)?;
        match cuda.contexts.need_mut(handle) {
            Ok(ended) => *ended = context,
            Err(_) => handle = cuda.contexts.insert(context, cuda.machine.journal.call),
        }
        cuda.machine
            .journal
            .effect(|| format!("create {}, the primary context of device {ordinal}", cuda.contexts.label(handle)));
    }
    let is_for_runtime = cuda.machine.journal.is_in_library();
    let device = cuda.device_mut(ordinal)?;
    // The runtime library holds one reference, however often it asks for the handle.
    if !(is_for_runtime && device.has_runtime && device.retains > 0) {
        device.retains += 1;
    }
    (device.primary, device.has_runtime) = (handle, is_for_runtime || device.has_runtime && device.retains > 1);
    out.set(handle);
    Ok(())
}

fn end(cuda: &mut Session<'_>, ordinal: i32, reset: bool) -> Outcome {
    let handle = cuda.device_mut(ordinal)?.primary;
    empty_context(cuda, handle)?;
    let cuda = &mut **cuda;
    // Another thread may have retained it during the wait.
    if !is_active(cuda, handle) || !reset && cuda.device_mut(ordinal)?.retains > 0 {
        return Ok(());
    }
    cuda.clear_context(handle, reset);
    cuda.device_mut(ordinal)?.primary_flags = 0;
    let context = cuda.contexts.need_mut(handle)?;
    (context.ended, context.queues, context.sticky) = (Some(cuda.machine.journal.call), Queues::default(), 0);
    let gpu = context.gpu;
    cuda.set_overhead(gpu, 0);
    Ok(())
}

fn release(cuda: &mut Session<'_>, ordinal: i32) -> Outcome {
    cuda.admit(calls::cuDevicePrimaryCtxRelease(ordinal))?;
    let device = cuda.device_mut(ordinal)?;
    device.retains = device.retains.saturating_sub(1);
    if device.retains == 0 { end(cuda, ordinal, false) } else { Ok(()) }
}

fn reset(cuda: &mut Session<'_>, ordinal: i32) -> Outcome {
    cuda.admit(calls::cuDevicePrimaryCtxReset(ordinal))?;
    cuda.device_mut(ordinal)?.primary_flags = 0;
    end(cuda, ordinal, true)
}

fn get_state(cuda: &mut Session<'_>, ordinal: i32, flags: Out<u32>, active: Out<i32>) -> Outcome {
    cuda.admit(calls::cuDevicePrimaryCtxGetState(ordinal, flags.given() && active.given()))?;
    let device = cuda.device(ordinal.into())?;
    // Of what `cuCtxSetFlags` has set, only this shows here.
    flags.set(device.primary_flags | cuda.context_flags(device.primary) & context_flags::SYNC_MEMOPS as u32);
    active.set(is_active(cuda, device.primary).into());
    Ok(())
}

fn set_flags(cuda: &mut Session<'_>, ordinal: i32, flags: u32) -> Outcome {
    cuda.admit(calls::cuDevicePrimaryCtxSetFlags(ordinal, flags))?;
    let device = cuda.device_mut(ordinal)?;
    device.primary_flags = flags;
    let primary = device.primary;
    if let Ok(context) = cuda.contexts.need_mut(primary) {
        context.settings.flags = flags;
    }
    Ok(())
}

entries! {
    cuDevicePrimaryCtxRetain => retain,
    cuDevicePrimaryCtxRelease => release,
    cuDevicePrimaryCtxRelease_v2 => release,
    cuDevicePrimaryCtxReset => reset,
    cuDevicePrimaryCtxReset_v2 => reset,
    cuDevicePrimaryCtxGetState => get_state,
    cuDevicePrimaryCtxSetFlags_v2 => set_flags,
}
