//! Contexts, the thread's stack of them, and peer access between them.

use std::ffi::{c_int, c_uint, c_ulonglong};

use super::{CUdevice, CUevent, CUresult};

crate::declare::topic! {
    handles { CUcontext }
    integers {
        CUlimit = c_uint;
        CUfunc_cache = c_uint;
        CUsharedconfig = c_uint;
    }
    constants {
        c_uint {
            CU_CTX_SCHED_AUTO = 0,
            CU_CTX_SCHED_SPIN = 1,
            CU_CTX_SCHED_YIELD = 2,
            CU_CTX_SCHED_BLOCKING_SYNC = 4,
            CU_CTX_MAP_HOST = 8,
            CU_CTX_LMEM_RESIZE_TO_MAX = 16,
            CU_CTX_SYNC_MEMOPS = 128,
        }
        CUlimit {
            CU_LIMIT_STACK_SIZE = 0,
            CU_LIMIT_PRINTF_FIFO_SIZE = 1,
            CU_LIMIT_MALLOC_HEAP_SIZE = 2,
            CU_LIMIT_DEV_RUNTIME_SYNC_DEPTH = 3,
            CU_LIMIT_DEV_RUNTIME_PENDING_LAUNCH_COUNT = 4,
            CU_LIMIT_MAX_L2_FETCH_GRANULARITY = 5,
            CU_LIMIT_PERSISTING_L2_CACHE_SIZE = 6,
        }
        CUfunc_cache {
            CU_FUNC_CACHE_PREFER_NONE = 0,
            CU_FUNC_CACHE_PREFER_SHARED = 1,
            CU_FUNC_CACHE_PREFER_L1 = 2,
            CU_FUNC_CACHE_PREFER_EQUAL = 3,
        }
        CUsharedconfig {
            CU_SHARED_MEM_CONFIG_FOUR_BYTE_BANK_SIZE = 1,
            CU_SHARED_MEM_CONFIG_EIGHT_BYTE_BANK_SIZE = 2,
        }
    }
    structs {}
    opaque { CUexecAffinityParam, CUctxCreateParams }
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
        cuDevicePrimaryCtxReset_v2(device: CUdevice);
        cuDevicePrimaryCtxGetState(device: CUdevice, flags: *mut c_uint, active: *mut c_int);
        cuDevicePrimaryCtxSetFlags_v2(device: CUdevice, flags: c_uint);
        cuCtxCreate_v3(
            context: *mut CUcontext,
            #[input] affinity: *mut CUexecAffinityParam,
            count: c_int,
            flags: c_uint,
            device: CUdevice,
        );
        cuCtxCreate_v4(context: *mut CUcontext, #[input] params: *mut CUctxCreateParams, flags: c_uint, device: CUdevice);
        cuCtxGetDevice(device: *mut CUdevice);
        cuCtxGetDevice_v2(device: *mut CUdevice, context: CUcontext);
        cuCtxSynchronize_v2(context: CUcontext);
        cuCtxGetFlags(flags: *mut c_uint);
        cuCtxGetApiVersion(context: CUcontext, version: *mut c_uint);
        cuCtxGetId(context: CUcontext, id: *mut c_ulonglong);
        cuCtxGetLimit(value: *mut usize, limit: CUlimit);
        cuCtxSetLimit(limit: CUlimit, value: usize);
        cuCtxGetCacheConfig(config: *mut CUfunc_cache);
        cuCtxSetCacheConfig(config: CUfunc_cache);
        cuCtxSetFlags(flags: c_uint);
        cuCtxGetSharedMemConfig(config: *mut CUsharedconfig);
        cuCtxSetSharedMemConfig(config: CUsharedconfig);
        cuCtxDetach(context: CUcontext);
        cuCtxRecordEvent(context: CUcontext, event: CUevent);
        cuCtxWaitEvent(context: CUcontext, event: CUevent);
    }
}
