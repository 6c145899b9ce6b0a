//! Finds the driver's functions, and turns their results into errors.

use std::ffi::{CStr, c_void};
use std::fmt;

use drygpu_abi::cuda::*;
use drygpu_spec::{Code, Error, Layer, Result};

use crate::library::{self, missing};
pub(super) use crate::library::{call, status};
use crate::refusal::{refusal, require};

const LIBRARY: &str = "libcuda.so.1";

pub(super) type Api = library::Api<Functions>;

/// An initialised CUDA driver that has at least one device.
///
/// ```
/// match drygpu_real::cuda::Driver::load() {
///     Ok(driver) => assert!(driver.device_count() > 0),
///     Err(error) => assert_eq!(error.code, drygpu_spec::Code::Uninitialized),
/// }
/// ```
#[derive(Clone)]
pub struct Driver {
    functions: Functions,
    devices: usize,
    simulated: bool,
}

impl Driver {
    /// Loads `libcuda.so.1`, which then stays loaded. The error is [`Code::Uninitialized`], and
    /// says whether the library, a symbol or a device is missing.
    pub fn load() -> Result<Self> {
        // SAFETY: the library is a CUDA driver.
        unsafe { Self::from_lookup(Self::open()?) }
    }

    /// The functions of `libcuda.so.1`, none of which has been called.
    #[doc(hidden)]
    pub fn load_functions() -> Result<Functions> {
        // SAFETY: the library is a CUDA driver.
        Ok(unsafe { Functions::from_lookup(Self::open()?) })
    }

    fn open() -> Result<impl Fn(&CStr) -> *const c_void> {
        // SAFETY: this name is the CUDA driver's, whose initialisers are sound to run.
        unsafe { library::open(LIBRARY) }
            .map_err(|cause| refusal!(Uninitialized, "cannot load the CUDA driver library {LIBRARY}: {cause}"))
    }

    /// Takes the driver's functions from `lookup`, which gives a symbol's address or null.
    ///
    /// # Safety
    ///
    /// Each function must have the signature and behaviour that CUDA documents for its symbol,
    /// and stay callable from any thread while this value or an adapter made from it exists.
    pub unsafe fn from_lookup(lookup: impl Fn(&CStr) -> *const c_void) -> Result<Self> {
        // SAFETY: the caller vouches for the addresses.
        let functions = unsafe { Functions::from_lookup(&lookup) };
        let missing = missing_symbols(&functions);
        require!(missing.is_empty(), Uninitialized, "the CUDA driver lacks these symbols: {}", missing.join(", "));
        let (api, mut count) = (Api::over(functions), 0);
        // SAFETY: the flags must be zero, and `count` is valid for a write.
        let started =
            unsafe { call!(api, device.cuInit(0)).and_then(|()| call!(api, device.cuDeviceGetCount(&mut count))) };
        started.map_err(|error| {
            Error::new(Code::Uninitialized, Layer::Driver, format!("no usable CUDA device: {}", error.message))
        })?;
        require!(count > 0, Uninitialized, "the CUDA driver has no device");
        Ok(Self { functions, devices: count as usize, simulated: !lookup(c"drygpu_simulated").is_null() })
    }

    /// How many GPUs the driver has.
    pub fn device_count(&self) -> usize {
        self.devices
    }

    /// Whether the library is the simulated one of `drygpu exec`, however it was loaded.
    pub fn is_simulated(&self) -> bool {
        self.simulated
    }

    pub(super) fn api(&self) -> Api {
        Api::over(self.functions)
    }
}

impl fmt::Debug for Driver {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Driver").field("devices", &self.devices).finish_non_exhaustive()
    }
}

/// Those of the functions that the adapter calls which the driver lacks.
fn missing_symbols(functions: &Functions) -> Vec<&'static str> {
    missing! { functions;
        device: cuInit, cuDriverGetVersion, cuDeviceGetCount, cuDeviceGet, cuDeviceGetName, cuDeviceTotalMem_v2,
            cuDeviceGetAttribute, cuDeviceCanAccessPeer, cuDeviceGetP2PAttribute;
        context: cuDevicePrimaryCtxRetain, cuDevicePrimaryCtxRelease_v2, cuCtxCreate_v2, cuCtxDestroy_v2,
            cuCtxPushCurrent_v2, cuCtxPopCurrent_v2, cuCtxGetStreamPriorityRange, cuCtxEnablePeerAccess,
            cuCtxDisablePeerAccess;
        stream: cuStreamCreate, cuStreamCreateWithPriority, cuStreamDestroy_v2, cuStreamSynchronize, cuStreamWaitEvent,
            cuEventCreate, cuEventDestroy_v2, cuEventRecord, cuEventQuery, cuEventSynchronize;
        memory: cuMemAlloc_v2, cuMemAllocManaged, cuMemFree_v2, cuMemHostAlloc, cuMemFreeHost, cuMemHostRegister_v2,
            cuMemHostUnregister;
        array: cuArray3DCreate_v2, cuArrayDestroy;
        copy: cuMemcpyAsync, cuMemcpyPeerAsync, cuMemcpy3DAsync_v2, cuMemcpy3DPeerAsync, cuMemsetD8Async,
            cuMemsetD16Async, cuMemsetD32Async;
        kernel: cuModuleLoadData, cuModuleUnload, cuModuleGetFunction, cuLaunchKernel;
    }
}

pub(super) fn check(function: &str, result: CUresult) -> Result<()> {
    if result == CUDA_SUCCESS { Ok(()) } else { Err(failure(function, result)) }
}

#[cold]
fn failure(function: &str, result: CUresult) -> Error {
    let code = match result {
        CUDA_ERROR_INVALID_VALUE
        | CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED
        | CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED => Code::InvalidValue,
        CUDA_ERROR_OUT_OF_MEMORY if function.starts_with("cuMemHost") => Code::OutOfHostMemory,
        CUDA_ERROR_OUT_OF_MEMORY => Code::OutOfDeviceMemory,
        CUDA_ERROR_NOT_INITIALIZED | CUDA_ERROR_DEINITIALIZED | CUDA_ERROR_NO_DEVICE => Code::Uninitialized,
        CUDA_ERROR_INVALID_DEVICE => Code::InvalidDevice,
        CUDA_ERROR_INVALID_CONTEXT | CUDA_ERROR_CONTEXT_IS_DESTROYED => Code::InvalidContext,
        CUDA_ERROR_NOT_SUPPORTED | CUDA_ERROR_PEER_ACCESS_UNSUPPORTED => Code::UnsupportedFeature,
        CUDA_ERROR_TOO_MANY_PEERS | CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES | CUDA_ERROR_DEVICE_UNAVAILABLE => {
            Code::OutOfResources
        }
        CUDA_ERROR_NOT_PERMITTED => Code::InvalidOperation,
        // After any of these a context can never be used again.
        CUDA_ERROR_ECC_UNCORRECTABLE
        | CUDA_ERROR_NVLINK_UNCORRECTABLE
        | CUDA_ERROR_CONTAINED
        | CUDA_ERROR_ILLEGAL_ADDRESS
        | CUDA_ERROR_LAUNCH_TIMEOUT
        | CUDA_ERROR_ASSERT
        | CUDA_ERROR_HARDWARE_STACK_ERROR..=CUDA_ERROR_LAUNCH_FAILED
        | CUDA_ERROR_TENSOR_MEMORY_LEAK
        | CUDA_ERROR_MPS_CLIENT_TERMINATED
        | CUDA_ERROR_EXTERNAL_DEVICE => Code::DeviceLost,
        _ => Code::Unknown,
    };
    let name = result_name(result).unwrap_or("a CUDA error");
    Error::new(code, Layer::Driver, format!("{function} returned {name} ({result})"))
}

#[test]
fn each_error_after_which_the_header_says_to_relaunch_the_process_loses_the_device() {
    for result in [226, 700, 702, 714, 715, 716, 717, 718, 719, 721, 810, 911] {
        assert_eq!(failure("cuStreamSynchronize", result).code, Code::DeviceLost, "{result}");
    }
}
