//! Contexts, the thread's stack of them, and peer access between them.

use std::ffi::{c_int, c_uint};

use super::{CUdevice, CUresult};

crate::declare::topic! {
    handles { CUcontext }
    integers {}
    constants {}
    structs {}
    /// Contexts.
    functions ContextFunctions -> CUresult {
        cuDevicePrimaryCtxRetain(context: *mut CUcontext, device: CUdevice);
        cuDevicePrimaryCtxRelease_v2(device: CUdevice);
        cuCtxCreate_v2(context: *mut CUcontext, flags: c_uint, device: CUdevice);
        cuCtxDestroy_v2(context: CUcontext);
        cuCtxPushCurrent_v2(context: CUcontext);
        cuCtxPopCurrent_v2(context: *mut CUcontext);
        cuCtxGetCurrent(context: *mut CUcontext);
        cuCtxSetCurrent(context: CUcontext);
        cuCtxSynchronize();
        cuCtxGetStreamPriorityRange(least: *mut c_int, greatest: *mut c_int);
        cuCtxEnablePeerAccess(peer: CUcontext, flags: c_uint);
        cuCtxDisablePeerAccess(peer: CUcontext);
    }
}
