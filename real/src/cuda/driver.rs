//! Finds the driver's functions, counts calls to them, and turns their results into errors.

use std::ffi::{CStr, c_void};
use std::sync::atomic::{AtomicU64, Ordering};
use std::{fmt, ptr};

use drygpu_abi::cuda::*;
use drygpu_spec::{Code, Error, Layer, Result};

use crate::refusal::{refusal, require};

const LIBRARY: &str = "libcuda.so.1";

/// Calls a driver function through an [`Api`], and gives its `CUresult`.
macro_rules! status {
    ($api:expr, $topic:ident.$function:ident($($arg:expr),* $(,)?)) => {
        $api.counted().$topic.$function.expect("`Driver::from_lookup` requires this symbol")($($arg),*)
    };
}

/// As [`status!`], but gives a `Result`.
macro_rules! call {
    ($api:expr, $topic:ident.$function:ident($($arg:expr),* $(,)?)) => {
        $crate::cuda::driver::check(stringify!($function), $crate::cuda::driver::status!($api, $topic.$function($($arg),*)))
    };
}

pub(super) use {call, status};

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
        let library = unsafe { libloading::Library::new(LIBRARY) }.map_err(|error| {
            let cause = std::error::Error::source(&error).unwrap_or(&error);
            refusal!(Uninitialized, "cannot load the CUDA driver library {LIBRARY}: {cause}")
        })?;
        // The driver starts threads of its own, so it can never be unloaded.
        let library = std::mem::ManuallyDrop::new(library);
        // SAFETY: a symbol is read only as an address.
        Ok(move |name: &CStr| unsafe {
            library.get::<*const c_void>(name.to_bytes_with_nul()).map_or(ptr::null(), |symbol| *symbol)
        })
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
    macro_rules! missing {
        ($($topic:ident: $($function:ident),*;)*) => {
            [$($(functions.$topic.$function.is_none().then_some(stringify!($function)),)*)*]
        };
    }
    let missing = missing! {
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
    };
    missing.into_iter().flatten().collect()
}

/// One adapter's way to the driver.
pub(super) struct Api {
    functions: Functions,
    calls: AtomicU64,
}

impl Api {
    fn over(functions: Functions) -> Self {
        Self { functions, calls: AtomicU64::new(0) }
    }

    /// The table, for one call.
    pub(super) fn counted(&self) -> &Functions {
        self.calls.fetch_add(1, Ordering::Relaxed);
        &self.functions
    }

    pub(super) fn calls(&self) -> u64 {
        self.calls.load(Ordering::Relaxed)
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
        | CUDA_ERROR_ILLEGAL_ADDRESS
        | CUDA_ERROR_LAUNCH_TIMEOUT
        | CUDA_ERROR_ASSERT
        | CUDA_ERROR_HARDWARE_STACK_ERROR..=CUDA_ERROR_LAUNCH_FAILED => Code::DeviceLost,
        _ => Code::Unknown,
    };
    let name = result_name(result).unwrap_or("a CUDA error");
    Error::new(code, Layer::Driver, format!("{function} returned {name} ({result})"))
}
