//! Finds the loader's functions and a driver with GPUs, and turns results into errors.

use std::ffi::{CStr, c_char, c_void};
use std::{fmt, ptr};

use drygpu_abi::level_zero::*;
use drygpu_spec::{Code, Error, Layer, Result};

use crate::library::{self, missing};
pub(super) use crate::library::{call, status};
use crate::refusal::{refusal, require};

const LIBRARY: &str = "libze_loader.so.1";

pub(super) type Api = library::Api<Functions>;

/// A struct with its `stype` and the given fields set, and all others zero.
macro_rules! tagged {
    ($record:ident, $stype:expr $(, $field:ident $(: $value:expr)?)* $(,)?) => {
        $record { stype: $stype, $($field $(: $value)?,)* ..Default::default() }
    };
}

pub(super) use tagged;

/// An initialised Level Zero driver that has at least one GPU.
///
/// ```
/// match drygpu_real::level_zero::Driver::load() {
///     Ok(driver) => assert!(driver.device_count() > 0),
///     Err(error) => assert_eq!(error.code, drygpu_spec::Code::Uninitialized),
/// }
/// ```
#[derive(Clone)]
pub struct Driver {
    functions: Functions,
    pub(super) raw: ze_driver_handle_t,
    pub(super) devices: Vec<ze_device_handle_t>,
    extensions: Vec<String>,
}

impl Driver {
    /// Loads `libze_loader.so.1`, which then stays loaded, and takes its first driver that has a GPU.
    /// The error is [`Code::Uninitialized`], and says whether the loader, a symbol or a device is missing.
    pub fn load() -> Result<Self> {
        Self::start(Self::load_functions()?)
    }

    /// Loads the loader as [`load`](Self::load) does, and calls none of its functions.
    #[doc(hidden)]
    pub fn load_functions() -> Result<Functions> {
        // SAFETY: this name is the Level Zero loader's, whose initialisers are sound to run.
        let lookup = unsafe { library::open(LIBRARY) }
            .map_err(|cause| refusal!(Uninitialized, "cannot load the Level Zero loader {LIBRARY}: {cause}"))?;
        // SAFETY: the library is the loader.
        Ok(unsafe { Functions::from_lookup(lookup) })
    }

    /// Takes the functions from `lookup`, which gives a symbol's address or null.
    ///
    /// # Safety
    ///
    /// Each function must have the signature and behaviour that Level Zero documents for its symbol,
    /// and stay callable from any thread while this value or an adapter made from it exists.
    pub unsafe fn from_lookup(lookup: impl Fn(&CStr) -> *const c_void) -> Result<Self> {
        // SAFETY: the caller vouches for the addresses.
        Self::start(unsafe { Functions::from_lookup(lookup) })
    }

    fn start(functions: Functions) -> Result<Self> {
        let missing = missing_symbols(&functions);
        require!(
            missing.is_empty(),
            Uninitialized,
            "the Level Zero loader is too old; version 1.16 or later is needed. It lacks these symbols: {}",
            missing.join(", ")
        );
        let found = Self::first_with_gpus(functions).map_err(|error| {
            let message = format!("no usable Level Zero GPU driver: {}", error.message);
            Error::new(Code::Uninitialized, Layer::Driver, message)
        })?;
        found.ok_or_else(|| refusal!(Uninitialized, "no Level Zero driver has a GPU"))
    }

    fn first_with_gpus(functions: Functions) -> Result<Option<Self>> {
        let api = Api::over(functions);
        for raw in drivers(&api)? {
            // SAFETY: `enumerate` passes a count and room for that many.
            let all =
                enumerate(Default::default(), |count, out| unsafe { call!(api, device.zeDeviceGet(raw, count, out)) })?;
            let mut devices = Vec::new();
            for device in all {
                if api.properties(device)?.r#type == ZE_DEVICE_TYPE_GPU {
                    devices.push(device);
                }
            }
            if !devices.is_empty() {
                // SAFETY: as above.
                let listed = enumerate(Default::default(), |count, out| unsafe {
                    call!(api, driver.zeDriverGetExtensionProperties(raw, count, out))
                })?;
                let extensions = listed.iter().map(|extension| text(&extension.name)).collect();
                return Ok(Some(Self { functions, raw, devices, extensions }));
            }
        }
        Ok(None)
    }

    /// How many GPUs the driver has, not counting sub-devices.
    pub fn device_count(&self) -> usize {
        self.devices.len()
    }

    /// Whether this is drygpu's simulated driver, however it was loaded.
    pub fn is_simulated(&self) -> bool {
        self.has_extension(extensions::SIMULATED)
    }

    pub(super) fn has_extension(&self, name: &str) -> bool {
        self.extensions.iter().any(|listed| listed == name)
    }

    pub(super) fn api(&self) -> Api {
        Api::over(self.functions)
    }
}

impl fmt::Debug for Driver {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Driver").field("devices", &self.devices.len()).finish_non_exhaustive()
    }
}

/// Starts the API. A loader or a driver from before version 1.10 has only the older way.
fn drivers(api: &Api) -> Result<Vec<ze_driver_handle_t>> {
    if api.functions.driver.zeInitDrivers.is_some() {
        let stype = ZE_STRUCTURE_TYPE_INIT_DRIVER_TYPE_DESC;
        let mut gpus = tagged!(ze_init_driver_type_desc_t, stype, flags: ZE_INIT_DRIVER_TYPE_FLAG_GPU);
        // SAFETY: `enumerate` passes a count and room for that many.
        let found = enumerate(Default::default(), |count, out| unsafe {
            call!(api, driver.zeInitDrivers(count, out, &mut gpus))
        });
        if found.as_ref().is_ok_and(|found| !found.is_empty()) {
            return found;
        }
    }
    // SAFETY: the flag is valid.
    unsafe { call!(api, driver.zeInit(ZE_INIT_FLAG_GPU_ONLY)) }?;
    // SAFETY: `enumerate` passes a count and room for that many.
    enumerate(Default::default(), |count, out| unsafe { call!(api, driver.zeDriverGet(count, out)) })
}

/// Asks first for a count and then for the items, each of which starts as `blank`.
pub(super) fn enumerate<T: Clone>(blank: T, mut ask: impl FnMut(&mut u32, *mut T) -> Result<()>) -> Result<Vec<T>> {
    let mut count = 0;
    ask(&mut count, ptr::null_mut())?;
    let mut items = vec![blank; count as usize];
    if count > 0 {
        ask(&mut count, items.as_mut_ptr())?;
    }
    items.truncate(count as usize);
    Ok(items)
}

pub(super) fn text(characters: &[c_char]) -> String {
    let bytes: Vec<_> = characters.iter().map(|c| c.to_ne_bytes()[0]).take_while(|&byte| byte != 0).collect();
    String::from_utf8_lossy(&bytes).into_owned()
}

/// Those of the functions that the adapter needs which the loader lacks.
fn missing_symbols(functions: &Functions) -> Vec<&'static str> {
    missing! { functions;
        driver: zeInit, zeDriverGet, zeDriverGetApiVersion, zeDriverGetProperties, zeDriverGetExtensionProperties;
        device: zeDeviceGet, zeDeviceGetSubDevices, zeDeviceGetProperties, zeDeviceGetComputeProperties,
            zeDeviceGetCommandQueueGroupProperties, zeDeviceGetMemoryProperties, zeDeviceGetMemoryAccessProperties,
            zeDeviceGetImageProperties, zeDeviceGetP2PProperties, zeDeviceCanAccessPeer;
        context: zeContextCreateEx, zeContextDestroy, zeContextMakeMemoryResident;
        list: zeCommandListCreateImmediate, zeCommandListDestroy, zeCommandListHostSynchronize;
        event: zeEventPoolCreate, zeEventPoolDestroy, zeEventCreate, zeEventDestroy, zeEventHostSignal,
            zeEventHostSynchronize, zeEventQueryStatus, zeEventHostReset, zeCommandListAppendSignalEvent,
            zeCommandListAppendWaitOnEvents;
        memory: zeMemAllocHost, zeMemAllocDevice, zeMemAllocShared, zeMemFree;
        image: zeImageCreate, zeImageDestroy;
        copy: zeCommandListAppendMemoryCopy, zeCommandListAppendMemoryFill, zeCommandListAppendMemoryCopyRegion,
            zeCommandListAppendImageCopyRegion, zeCommandListAppendImageCopyToMemory,
            zeCommandListAppendImageCopyFromMemory;
        kernel: zeModuleCreate, zeModuleDestroy, zeKernelCreate, zeKernelDestroy, zeKernelSetGroupSize,
            zeKernelSetArgumentValue, zeCommandListAppendLaunchKernel, zeKernelGetProperties, zeModuleGetProperties,
            zeKernelSetIndirectAccess, zeModuleBuildLogGetString, zeModuleBuildLogDestroy;
    }
}

impl Api {
    pub(super) fn properties(&self, device: ze_device_handle_t) -> Result<ze_device_properties_t> {
        let mut properties = tagged!(ze_device_properties_t, ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES);
        // SAFETY: `properties` is valid for a write.
        unsafe { call!(self, device.zeDeviceGetProperties(device, &mut properties)) }.map(|()| properties)
    }
}

pub(super) fn check(function: &str, result: ze_result_t) -> Result<()> {
    if result == ZE_RESULT_SUCCESS { Ok(()) } else { Err(failure(function, result)) }
}

#[cold]
fn failure(function: &str, result: ze_result_t) -> Error {
    let code = match result {
        ZE_RESULT_ERROR_DEVICE_LOST | ZE_RESULT_ERROR_DEVICE_REQUIRES_RESET => Code::DeviceLost,
        ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY => Code::OutOfHostMemory,
        ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY => Code::OutOfDeviceMemory,
        // The size is never zero, so it is too large.
        ZE_RESULT_ERROR_UNSUPPORTED_SIZE if function == "zeMemAllocHost" => Code::OutOfHostMemory,
        ZE_RESULT_ERROR_UNSUPPORTED_SIZE => Code::OutOfDeviceMemory,
        ZE_RESULT_ERROR_UNINITIALIZED => Code::Uninitialized,
        ZE_RESULT_ERROR_INVALID_ARGUMENT | ZE_RESULT_ERROR_UNSUPPORTED_ALIGNMENT => Code::InvalidValue,
        ZE_RESULT_ERROR_INSUFFICIENT_PERMISSIONS => Code::InvalidOperation,
        ZE_RESULT_ERROR_UNSUPPORTED_FEATURE
        | ZE_RESULT_ERROR_UNSUPPORTED_VERSION
        | ZE_RESULT_ERROR_UNSUPPORTED_ENUMERATION
        | ZE_RESULT_ERROR_UNSUPPORTED_IMAGE_FORMAT => Code::UnsupportedFeature,
        _ => Code::Unknown,
    };
    let name = result_name(result).unwrap_or("a Level Zero error");
    Error::new(code, Layer::Driver, format!("{function} returned {name} ({result:#x})"))
}
