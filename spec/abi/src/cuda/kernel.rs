//! Modules and launches.

use std::ffi::{c_char, c_uint, c_void};

use super::{CUresult, CUstream};

crate::declare::topic! {
    handles { CUmodule, CUfunction }
    integers {}
    constants {}
    structs {}
    /// Modules and launches.
    functions KernelFunctions -> CUresult {
        cuModuleLoadData(module: *mut CUmodule, image: *const c_void);
        cuModuleUnload(module: CUmodule);
        cuModuleGetFunction(function: *mut CUfunction, module: CUmodule, name: *const c_char);
        cuLaunchKernel(
            function: CUfunction,
            grid_x: c_uint,
            grid_y: c_uint,
            grid_z: c_uint,
            block_x: c_uint,
            block_y: c_uint,
            block_z: c_uint,
            shared_bytes: c_uint,
            stream: CUstream,
            params: *mut *mut c_void,
            extra: *mut *mut c_void,
        );
    }
}
