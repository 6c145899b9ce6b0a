//! `cuGetErrorName` and `cuGetErrorString`.

use std::ffi::{CString, c_char};
use std::ptr;
use std::sync::LazyLock;

use drygpu_abi::cuda::{CUDA_ERROR_INVALID_VALUE, CUDA_SUCCESS, CUresult};
use drygpu_mock::driver::Out;

struct Known {
    code: CUresult,
    name: CString,
    /// The name in plain words. NVIDIA's sentences are not copied.
    description: CString,
}

static KNOWN: LazyLock<Vec<Known>> = LazyLock::new(|| {
    let known = |(name, code): (&str, _)| {
        let words = name.strip_prefix("CUDA_ERROR_").unwrap_or("no error").to_lowercase().replace('_', " ");
        Some(Known { code: code?, name: CString::new(name).ok()?, description: CString::new(words).ok()? })
    };
    super::rows(include_str!("results.txt")).filter_map(known).collect()
});

fn answer(code: CUresult, out: Out<*const c_char>, text: fn(&Known) -> &CString) -> CUresult {
    let known = KNOWN.iter().find(|known| known.code == code);
    out.set(known.map_or(ptr::null(), |known| text(known).as_ptr()));
    if known.is_some() && out.given() { CUDA_SUCCESS } else { CUDA_ERROR_INVALID_VALUE }
}

pub(super) extern "C" fn name(code: CUresult, out: Out<*const c_char>) -> CUresult {
    answer(code, out, |known| &known.name)
}

pub(super) extern "C" fn description(code: CUresult, out: Out<*const c_char>) -> CUresult {
    answer(code, out, |known| &known.description)
}
