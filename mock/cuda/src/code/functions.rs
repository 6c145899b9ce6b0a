//! The calls that ask about a function or a library's kernel, or tune it.

use std::ffi::c_char;

use drygpu_abi::cuda::CU_FUNCTION_LOADING_STATE_LOADED;
use drygpu_mock::driver::Out;
use drygpu_mock::machine::Failure;
use drygpu_mock::validation::{Face, Outcome};

use super::attributes::{About, CACHE_CONFIG, Settings};
use crate::spec::{calls, function_attribute};
use crate::{Cuda, Session};

/// What the legacy calls have set for the next launch.
#[derive(Clone, Debug, Default)]
pub(super) struct Prepared {
    pub block: Option<[u32; 3]>,
    pub shared: u32,
    pub parameters: Vec<u8>,
}

#[derive(Debug)]
pub(crate) struct Function {
    pub context: u64,
    pub(super) module: u64,
    pub(super) index: usize,
    pub(super) settings: Settings,
    pub(super) prepared: Prepared,
}

impl Function {
    pub(super) fn new(context: u64, module: u64, index: usize) -> Self {
        Self { context, module, index, settings: Settings::new(), prepared: Prepared::default() }
    }
}

pub(super) fn about(cuda: &Cuda, handle: u64, device: i64) -> Outcome<About<'_>> {
    Ok(cuda.about(handle, device).ok_or(Failure::Unsound("there is no such kernel"))?)
}

fn get(cuda: &Cuda, out: Out<i32>, number: u32, handle: u64, device: i32) -> Outcome {
    about(cuda, handle, device.into()).map(|it| out.set(it.attribute(number.into()) as i32))
}

fn set(cuda: &mut Cuda, handle: u64, device: i32, number: u64, value: i32) -> Outcome {
    let settings = match cuda.kernels.need_mut(handle) {
        Ok(kernel) => kernel.settings.entry(device.into()).or_default(),
        Err(_) => &mut cuda.functions.need_mut(handle)?.settings,
    };
    settings.insert(number, if number == function_attribute::ANY_CLUSTER_SIZE { (value != 0).into() } else { value });
    Ok(())
}

fn name(cuda: &Cuda, out: Out<*const c_char>, handle: u64) -> Outcome {
    about(cuda, handle, 0).map(|it| out.set(it.image.kernels[it.index].0.as_ptr()))
}

fn parameter(cuda: &Cuda, handle: u64, index: usize, offset: Out<u64>, size: Out<u64>) -> Outcome {
    let parameter =
        about(cuda, handle, 0)?.kernel().parameters.get(index).ok_or(Failure::Unsound("there is no such parameter"))?;
    offset.set(parameter.offset.into());
    size.set(parameter.size.into());
    Ok(())
}

entries! {
    cuFuncGetAttribute => |cuda: &mut Session<'_>, out: Out<i32>, number: u32, function: u64| {
        cuda.admit(calls::cuFuncGetAttribute(out.given(), number, function))?;
        get(cuda, out, number, function, 0)
    },
    cuKernelGetAttribute => |cuda: &mut Session<'_>, out: Out<i32>, number: u32, kernel: u64, device: i32| {
        cuda.admit(calls::cuKernelGetAttribute(out.given(), number, kernel, device))?;
        get(cuda, out, number, kernel, device)
    },
    cuFuncSetAttribute => |cuda: &mut Session<'_>, function: u64, number: u32, value: i32| {
        cuda.admit(calls::cuFuncSetAttribute(function, number, value))?;
        set(cuda, function, 0, number.into(), value)
    },
    cuKernelSetAttribute => |cuda: &mut Session<'_>, number: u32, value: i32, kernel: u64, device: i32| {
        cuda.admit(calls::cuKernelSetAttribute(number, value, kernel, device))?;
        set(cuda, kernel, device, number.into(), value)
    },
    cuFuncSetCacheConfig => |cuda: &mut Session<'_>, function: u64, config: u32| {
        cuda.admit(calls::cuFuncSetCacheConfig(function, config))?;
        set(cuda, function, 0, CACHE_CONFIG, config as i32)
    },
    cuKernelSetCacheConfig => |cuda: &mut Session<'_>, kernel: u64, config: u32, device: i32| {
        cuda.admit(calls::cuKernelSetCacheConfig(kernel, config, device))?;
        set(cuda, kernel, device, CACHE_CONFIG, config as i32)
    },
    // The size of a bank is fixed on every GPU that this driver supports.
    cuFuncSetSharedMemConfig => |cuda: &mut Session<'_>, function: u64, config: u32| {
        cuda.admit(calls::cuFuncSetSharedMemConfig(function, config)).map(drop)
    },
    cuFuncGetName => |cuda: &mut Session<'_>, out: Out<*const c_char>, function: u64| {
        cuda.admit(calls::cuFuncGetName(out.given(), function))?;
        name(cuda, out, function)
    },
    cuKernelGetName => |cuda: &mut Session<'_>, out: Out<*const c_char>, kernel: u64| {
        cuda.admit(calls::cuKernelGetName(out.given(), kernel))?;
        name(cuda, out, kernel)
    },
    cuFuncGetParamInfo => |cuda: &mut Session<'_>, function: u64, index: usize, offset: Out<u64>, size: Out<u64>| {
        cuda.admit(calls::cuFuncGetParamInfo(function, index, offset.given()))?;
        parameter(cuda, function, index, offset, size)
    },
    cuKernelGetParamInfo => |cuda: &mut Session<'_>, kernel: u64, index: usize, offset: Out<u64>, size: Out<u64>| {
        cuda.admit(calls::cuKernelGetParamInfo(kernel, index, offset.given()))?;
        parameter(cuda, kernel, index, offset, size)
    },
    cuFuncGetModule => |cuda: &mut Session<'_>, out: Out<u64>, function: u64| {
        cuda.admit(calls::cuFuncGetModule(out.given(), function))?;
        Ok(cuda.functions.need(function).map(|it| out.set(it.module))?)
    },
    // A function is loaded by the time that it has a handle.
    cuFuncIsLoaded => |cuda: &mut Session<'_>, out: Out<u32>, function: u64| {
        cuda.admit(calls::cuFuncIsLoaded(out.given(), function)).map(|_| out.set(CU_FUNCTION_LOADING_STATE_LOADED))
    },
    cuFuncLoad => |cuda: &mut Session<'_>, function: u64| cuda.admit(calls::cuFuncLoad(function)).map(drop),
}
