//! Device, pinned, managed and registered memory.

use std::ffi::{c_uint, c_ulonglong, c_void};

use super::CUresult;

crate::declare::topic! {
    handles {}
    integers {
        CUdeviceptr = c_ulonglong;
        CUmemorytype = c_uint;
    }
    constants {
        CUmemorytype {
            CU_MEMORYTYPE_HOST = 1,
            CU_MEMORYTYPE_DEVICE = 2,
            CU_MEMORYTYPE_ARRAY = 3,
            CU_MEMORYTYPE_UNIFIED = 4,
        }
        c_uint {
            CU_MEMHOSTALLOC_PORTABLE = 1,
            CU_MEMHOSTALLOC_DEVICEMAP = 2,
            CU_MEMHOSTREGISTER_PORTABLE = 1,
            CU_MEMHOSTREGISTER_DEVICEMAP = 2,
            CU_MEMHOSTREGISTER_READ_ONLY = 8,
            CU_MEM_ATTACH_GLOBAL = 1,
        }
    }
    structs {}
    /// Allocation and registration.
    functions MemoryFunctions -> CUresult {
        cuMemGetInfo_v2(free: *mut usize, total: *mut usize);
        cuMemAlloc_v2(address: *mut CUdeviceptr, size: usize);
        cuMemAllocManaged(address: *mut CUdeviceptr, size: usize, flags: c_uint);
        cuMemFree_v2(address: CUdeviceptr);
        cuMemHostAlloc(address: *mut *mut c_void, size: usize, flags: c_uint);
        cuMemFreeHost(address: *mut c_void);
        cuMemHostRegister_v2(address: *mut c_void, size: usize, flags: c_uint);
        cuMemHostUnregister(address: *mut c_void);
    }
}
