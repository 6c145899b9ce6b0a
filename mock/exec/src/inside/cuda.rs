//! What `libcuda.so.1` calls.

use std::ffi::c_void;

use drygpu_mock_cuda::{Cuda, symbols};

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
    match name {
        "drygpu_runtime_enter" => enter as _,
        "drygpu_runtime_refuse" => refuse as _,
        _ => super::kept::resolve::<Cuda>(name).unwrap_or_else(|| symbols::implementation(name)),
    }
}

/// A name that the simulated runtime library passes.
#[repr(C)]
struct Name(*const u8, usize);

impl Name {
    fn get(self) -> &'static str {
        // SAFETY: it is a constant of that library, which is never unloaded.
        unsafe { str::from_utf8_unchecked(std::slice::from_raw_parts(self.0, self.1)) }
    }
}

extern "C" fn enter(name: Name) -> u32 {
    drygpu_mock_cuda::enter_runtime(Some(name.get()).filter(|name| !name.is_empty())).into()
}

extern "C" fn refuse(name: Name) -> u32 {
    drygpu_mock_cuda::not_modelled(name.get())
}

/// The library's destructor.
#[inline(never)]
pub extern "C" fn unload() {
    super::finish_last::<Cuda>();
}
