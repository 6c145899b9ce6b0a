//! The CUDA runtime library, whose calls a case can mix with the driver's.
#![allow(unsafe_code)]

use std::ffi::{CStr, c_void};
use std::ptr;
use std::sync::{Arc, LazyLock};

use drygpu_abi::cuda_runtime::Functions;
use drygpu_spec::cases::{Case, Step};

use super::Library;

const NAME: &CStr = c"libcudart.so.13";

pub(super) static SIMULATED: LazyLock<Functions> = LazyLock::new(|| {
    fn of_driver(symbol: &CStr) -> *const c_void {
        let symbol = symbol.to_string_lossy();
        drygpu_mock_cuda::runtime::find(&symbol).unwrap_or_else(|| drygpu_mock_cuda::symbols::implementation(&symbol))
    }
    // SAFETY: both give each symbol the signature that CUDA documents for it.
    unsafe {
        drygpu_mock_cuda_runtime::connect(of_driver);
        Functions::from_lookup(|it| drygpu_mock_cuda_runtime::modelled(&it.to_string_lossy()).unwrap_or(ptr::null()))
    }
});

/// It has no functions if the library is not there.
pub(super) static INSTALLED: LazyLock<Functions> = LazyLock::new(|| {
    // SAFETY: the library of this name is CUDA's runtime, and it is never closed.
    unsafe {
        let library = libc::dlopen(NAME.as_ptr(), libc::RTLD_NOW);
        Functions::from_lookup(|symbol| if library.is_null() { library } else { libc::dlsym(library, symbol.as_ptr()) })
    }
});

pub(super) fn has(symbol: &str) -> bool {
    symbol.starts_with("cuda")
}

/// A driver's functions with those of a runtime, which is loaded when it is first called.
pub(super) fn beside(driver: Library, runtime: &'static LazyLock<Functions>) -> Library {
    Arc::new(move |symbol, arguments| match has(symbol) {
        // SAFETY: as for the driver's functions.
        true => unsafe { runtime.call(symbol, arguments) }.map(u64::from),
        false => driver(symbol, arguments),
    })
}

/// What `case` needs on hardware, if the runtime library is not installed.
pub(crate) fn missing(case: &Case) -> Option<String> {
    let calls_it = |step: &Step| step.text.split(|it: char| !it.is_alphanumeric()).any(has);
    (case.steps.iter().any(calls_it) && INSTALLED.device.cudaGetLastError.is_none())
        .then(|| NAME.to_string_lossy().into_owned())
}

/// Registers a variable of `size` bytes with the simulated runtime, as nvcc's code does, and gives its symbol.
pub(super) fn register_variable(size: u32) -> u64 {
    // The runtime keeps this address for as long as the process lasts.
    let module =
        format!(".version 7.0 .target sm_70 .address_size 64 .global .b8 it[{size}];\0").leak().as_ptr() as u64;
    let register = drygpu_mock_cuda_runtime::modelled("__cudaRegisterVar").expect("nvcc's code calls it");
    // SAFETY: it takes the code, the symbol, an address that is not used, and the name.
    let register = unsafe { std::mem::transmute::<*const c_void, extern "C" fn(u64, u64, u64, u64)>(register) };
    register(module, module, 0, c"it".as_ptr() as u64);
    module
}
