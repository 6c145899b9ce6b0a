//! What the CUDA driver's loader says is missing.

use std::ffi::{CStr, c_uint, c_void};

use drygpu_abi::cuda::{CUDA_ERROR_NO_DEVICE, CUresult};
use drygpu_spec::Code;

use crate::cuda::Driver;

extern "C" fn init_without_a_device(_: c_uint) -> CUresult {
    CUDA_ERROR_NO_DEVICE
}

fn complaint(lacks: &CStr) -> String {
    let init = init_without_a_device as *const c_void;
    // SAFETY: loading calls `cuInit` first, and nothing after it fails.
    let error = unsafe { Driver::from_lookup(|name| if name == lacks { std::ptr::null() } else { init }) }.unwrap_err();
    assert_eq!(error.code, Code::Uninitialized);
    error.message
}

#[test]
fn a_missing_symbol_is_named() {
    assert_eq!(complaint(c"cuMemAlloc_v2"), "the CUDA driver lacks these symbols: cuMemAlloc_v2");
}

#[test]
fn a_missing_device_comes_with_the_drivers_code() {
    assert_eq!(complaint(c""), "no usable CUDA device: cuInit returned CUDA_ERROR_NO_DEVICE (100)");
}
