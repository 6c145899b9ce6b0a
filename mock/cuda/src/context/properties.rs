//! A context's flags, limits and other settings. Only `SYNC_MEMOPS` changes what other calls do.

use drygpu_abi::cuda::CU_SHARED_MEM_CONFIG_FOUR_BYTE_BANK_SIZE;
use drygpu_mock::driver::Out;
use drygpu_mock::machine::Failure;
use drygpu_mock::validation::{Face, Outcome};

use super::{Context, or_current};
use crate::spec::{calls, context_flags, limit};
use crate::streams::PRIORITIES;
use crate::{Cuda, Session};

/// What `cuCtxGetApiVersion` gives for any context made through a `_v2` or later call.
const API_VERSION: u32 = 3020;

#[derive(Debug)]
pub(super) struct Settings {
    pub(super) flags: u32,
    /// By number. They start as on an H100 or an H200.
    limits: [u64; 9],
    cache_config: u32,
    /// The step in which L2 cache is set aside.
    l2_step: u64,
}

impl Settings {
    pub(super) fn new(flags: u32, l2_size: u64) -> Self {
        let l2_step = l2_size / 16;
        let limits = [1024, 8_650_752, 8 << 20, 0, 2048, 64, 3 * l2_step, 232_448, 0];
        Self { flags, limits, cache_config: 0, l2_step }
    }
}

impl Cuda {
    /// NVIDIA's driver sets this flag when a graph with a kernel is instantiated.
    pub(crate) fn keep_local_memory(&mut self) {
        current(self).into_iter().for_each(|it| it.settings.flags |= context_flags::RESIZE_TO_MAX as u32);
    }

    pub(crate) fn context_limit(&self, context: u64, number: u64) -> u64 {
        self.contexts.get(context).map_or(0, |it| it.settings.limits[number as usize])
    }

    pub(crate) fn context_flags(&self, context: u64) -> u32 {
        match self.contexts.get(context).filter(|context| context.ended.is_none()) {
            Some(it) if it.primary => it.settings.flags | context_flags::MAP_HOST as u32,
            Some(it) => it.settings.flags,
            None => 0,
        }
    }
}

fn current(cuda: &mut Cuda) -> Result<&mut Context, Failure> {
    cuda.contexts.need_mut(cuda.threads.current())
}

fn limit_of(cuda: &mut Cuda, number: u32) -> Result<&mut u64, Failure> {
    current(cuda)?.settings.limits.get_mut(number as usize).ok_or(Failure::Unsound("there is no such limit"))
}

fn get_device(cuda: &mut Session<'_>, out: Out<i32>, context: u64) -> Outcome {
    cuda.admit(calls::cuCtxGetDevice(out.given(), context))?;
    out.set(
        cuda.threads
            .device_of_destroyed(or_current(cuda, context))
            .map_or_else(|| cuda.contexts.need(or_current(cuda, context)).map(|it| it.ordinal), Ok)?,
    );
    Ok(())
}

fn get_flags(cuda: &mut Session<'_>, out: Out<u32>) -> Outcome {
    cuda.admit(calls::cuCtxGetFlags(out.given()))?;
    out.set(cuda.context_flags(cuda.threads.current()));
    Ok(())
}

fn set_flags(cuda: &mut Session<'_>, flags: u32) -> Outcome {
    cuda.admit(calls::cuCtxSetFlags(flags))?;
    let own = &mut current(cuda)?.settings.flags;
    *own = flags | *own & crate::spec::context_flags::MAP_HOST as u32;
    Ok(())
}

fn get_api_version(cuda: &mut Session<'_>, context: u64, out: Out<u32>) -> Outcome {
    cuda.admit(calls::cuCtxGetApiVersion(context, out.given()))?;
    out.set(API_VERSION);
    Ok(())
}

fn get_id(cuda: &mut Session<'_>, context: u64, out: Out<u64>) -> Outcome {
    cuda.admit(calls::cuCtxGetId(context, out.given()))?;
    out.set(cuda.contexts.need(or_current(cuda, context))?.started.number);
    Ok(())
}

fn get_priority_range(cuda: &mut Session<'_>, least: Out<i32>, greatest: Out<i32>) -> Outcome {
    cuda.admit(calls::cuCtxGetStreamPriorityRange())?;
    least.set(PRIORITIES.0);
    greatest.set(PRIORITIES.1);
    Ok(())
}

fn get_limit(cuda: &mut Session<'_>, out: Out<u64>, number: u32) -> Outcome {
    cuda.admit(calls::cuCtxGetLimit(out.given(), number))?;
    out.set(*limit_of(cuda, number)?);
    Ok(())
}

fn set_limit(cuda: &mut Session<'_>, number: u32, value: u64) -> Outcome {
    cuda.admit(calls::cuCtxSetLimit(number, value))?;
    cuda.admit_beside_captures()?;
    let round = |value: u64, step| value.checked_next_multiple_of(step).unwrap_or(value);
    let l2_step = current(cuda)?.settings.l2_step;
    let limit = limit_of(cuda, number)?;
    *limit = match number.into() {
        // Only a stack that has to change its size is rounded.
        limit::STACK if round(value, 16) != round(*limit, 16) => round(value, 16),
        limit::PRINTF_FIFO => round(value, 256).max(512 << 10),
        limit::MALLOC_HEAP => round(value, 64 << 10).max(4 << 20),
        limit::PENDING_LAUNCHES => value.max(32),
        limit::PERSISTING_L2 => round(value, l2_step),
        _ => value,
    };
    Ok(())
}

fn get_cache_config(cuda: &mut Session<'_>, out: Out<u32>) -> Outcome {
    cuda.admit(calls::cuCtxGetCacheConfig(out.given()))?;
    out.set(current(cuda)?.settings.cache_config);
    Ok(())
}

fn set_cache_config(cuda: &mut Session<'_>, config: u32) -> Outcome {
    cuda.admit(calls::cuCtxSetCacheConfig(config))?;
    current(cuda)?.settings.cache_config = config;
    Ok(())
}

/// The size is fixed on every GPU that this driver supports, so setting it does nothing.
fn get_bank_size(cuda: &mut Session<'_>, out: Out<u32>) -> Outcome {
    cuda.admit(calls::cuCtxGetSharedMemConfig(out.given()))?;
    out.set(CU_SHARED_MEM_CONFIG_FOUR_BYTE_BANK_SIZE);
    Ok(())
}

entries! {
    cuCtxGetDevice => |cuda: &mut Session<'_>, out| get_device(cuda, out, 0),
    cuCtxGetDevice_v2 => get_device,
    cuCtxGetFlags => get_flags,
    cuCtxSetFlags => set_flags,
    cuCtxGetApiVersion => get_api_version,
    cuCtxGetId => get_id,
    cuCtxGetStreamPriorityRange => get_priority_range,
    cuCtxGetLimit => get_limit,
    cuCtxSetLimit => set_limit,
    cuCtxGetCacheConfig => get_cache_config,
    cuCtxSetCacheConfig => set_cache_config,
    cuCtxGetSharedMemConfig => get_bank_size,
    cuCtxSetSharedMemConfig => |cuda: &mut Session<'_>, config: u32| cuda.admit(calls::cuCtxSetSharedMemConfig(config)).map(drop),
    // There is no profiling tool for these to tell.
    cuProfilerStart => |cuda: &mut Session<'_>| cuda.admit(calls::cuProfilerStart()).map(drop),
    cuProfilerStop => |cuda: &mut Session<'_>| cuda.admit(calls::cuProfilerStop()).map(drop),
}
