//! What `libcuda.so.1` calls.

use std::ffi::c_void;

use drygpu_mock_cuda::{Cuda, runtime, symbols};

use super::Exports;
pub use super::compilers::choose_dlsym;

/// The function behind an exported symbol, in the library that has this build stamp.
#[inline(never)]
pub fn resolve(name: &str, exports: Exports, stamp: &str) -> *const c_void {
    if let Some(compiler) = super::compilers::resolve(name) {
        return compiler;
    }
    super::start::<Cuda>(stamp);
    symbols::publish(exports);
    runtime::find(name).or_else(|| super::kept::resolve::<Cuda>(name)).unwrap_or_else(|| symbols::implementation(name))
}

/// The library's destructor.
#[inline(never)]
pub extern "C" fn unload() {
    super::finish_last::<Cuda>();
}
