//! Loads and launches the built-in kernels.

use std::ffi::c_void;
use std::ptr;

use drygpu_abi::cuda::*;
use drygpu_spec::Result;
use smallvec::SmallVec;

use super::context::Context;
use super::driver::{Api, call};
use super::stream::Stream;
use crate::backend::Value;
use crate::refusal::{refusal, require};

/// The built-in kernels, ending with a zero byte.
#[doc(hidden)]
pub const PTX: &str = drygpu_spec::PTX;
const BLOCK: usize = 256;
const MAX_BLOCKS: usize = i32::MAX as usize;

/// Finds a kernel in a context that is current.
fn function(api: &Api, context: &Context, name: &str) -> Result<CUfunction> {
    let symbol = match name {
        "iota" => c"drygpu_iota",
        "add" => c"drygpu_add",
        "copy" => c"drygpu_copy",
        _ => return Err(refusal!(UnsupportedFeature, "the CUDA adapter has no code for the kernel {name:?}")),
    };
    let module = match context.module.get() {
        Some(&module) => module,
        None => {
            let mut module = CUmodule::default();
            // SAFETY: `module` is valid for a write, and the text ends with a zero byte.
            unsafe { call!(api, kernel.cuModuleLoadData(&mut module, PTX.as_ptr().cast())) }?;
            *context.module.get_or_init(|| module)
        }
    };
    let mut function = CUfunction::default();
    // SAFETY: `function` is valid for a write, and the module is loaded.
    unsafe { call!(api, kernel.cuModuleGetFunction(&mut function, module, symbol.as_ptr())) }?;
    Ok(function)
}

impl Stream {
    pub(super) fn launch(&self, name: &str, items: usize, args: &[Value]) -> Result<()> {
        let (blocks, count) = (items.div_ceil(BLOCK), Value::Address(items as u64));
        require!(blocks <= MAX_BLOCKS, OutOfResources, "{items} work items do not fit in one grid");
        let pointer = |value: &Value| match value {
            Value::Address(wide) => ptr::from_ref(wide).cast::<c_void>().cast_mut(),
            Value::Word(word) => ptr::from_ref(word).cast::<c_void>().cast_mut(),
        };
        let mut params: SmallVec<[_; 4]> = args.iter().chain([&count]).map(pointer).collect();
        self.context.enter(|api| {
            let function = function(api, &self.context, name)?;
            let (grid, block, params) = (blocks as u32, BLOCK as u32, params.as_mut_ptr());
            // SAFETY: the driver only reads the parameters, which match the kernel's. The memory
            // that they name is in bounds and stays alive; see `Backend`.
            unsafe {
                call!(
                    api,
                    kernel.cuLaunchKernel(function, grid, 1, 1, block, 1, 1, 0, self.raw, params, ptr::null_mut())
                )
            }
        })
    }
}
