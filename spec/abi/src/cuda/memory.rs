//! Device, pinned, managed and registered memory.

use std::ffi::{c_int, c_uint, c_ulonglong, c_void};

use super::{CUdevice, CUresult, CUstream};

crate::declare::topic! {
    handles {}
    integers {
        CUdeviceptr = c_ulonglong;
        CUmemorytype = c_uint;
        CUpointer_attribute = c_uint;
        CUmem_advise = c_uint;
        CUmem_range_attribute = c_uint;
        CUmemLocationType = c_uint;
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
            CU_MEMHOSTALLOC_WRITECOMBINED = 4,
            CU_MEMHOSTREGISTER_PORTABLE = 1,
            CU_MEMHOSTREGISTER_DEVICEMAP = 2,
            CU_MEMHOSTREGISTER_IOMEMORY = 4,
            CU_MEMHOSTREGISTER_READ_ONLY = 8,
            CU_MEM_ATTACH_GLOBAL = 1,
            CU_MEM_ATTACH_HOST = 2,
            CU_MEM_ATTACH_SINGLE = 4,
        }
        CUpointer_attribute {
            CU_POINTER_ATTRIBUTE_CONTEXT = 1,
            CU_POINTER_ATTRIBUTE_MEMORY_TYPE = 2,
            CU_POINTER_ATTRIBUTE_DEVICE_POINTER = 3,
            CU_POINTER_ATTRIBUTE_HOST_POINTER = 4,
            CU_POINTER_ATTRIBUTE_SYNC_MEMOPS = 6,
            CU_POINTER_ATTRIBUTE_BUFFER_ID = 7,
            CU_POINTER_ATTRIBUTE_IS_MANAGED = 8,
            CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL = 9,
            CU_POINTER_ATTRIBUTE_IS_LEGACY_CUDA_IPC_CAPABLE = 10,
            CU_POINTER_ATTRIBUTE_RANGE_START_ADDR = 11,
            CU_POINTER_ATTRIBUTE_RANGE_SIZE = 12,
            CU_POINTER_ATTRIBUTE_MAPPED = 13,
            CU_POINTER_ATTRIBUTE_ALLOWED_HANDLE_TYPES = 14,
            CU_POINTER_ATTRIBUTE_IS_GPU_DIRECT_RDMA_CAPABLE = 15,
            CU_POINTER_ATTRIBUTE_ACCESS_FLAGS = 16,
            CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE = 17,
        }
        CUmem_advise {
            CU_MEM_ADVISE_SET_READ_MOSTLY = 1,
            CU_MEM_ADVISE_UNSET_READ_MOSTLY = 2,
            CU_MEM_ADVISE_SET_PREFERRED_LOCATION = 3,
            CU_MEM_ADVISE_UNSET_PREFERRED_LOCATION = 4,
            CU_MEM_ADVISE_SET_ACCESSED_BY = 5,
            CU_MEM_ADVISE_UNSET_ACCESSED_BY = 6,
        }
        CUmem_range_attribute {
            CU_MEM_RANGE_ATTRIBUTE_READ_MOSTLY = 1,
            CU_MEM_RANGE_ATTRIBUTE_PREFERRED_LOCATION = 2,
            CU_MEM_RANGE_ATTRIBUTE_ACCESSED_BY = 3,
            CU_MEM_RANGE_ATTRIBUTE_LAST_PREFETCH_LOCATION = 4,
            CU_MEM_RANGE_ATTRIBUTE_PREFERRED_LOCATION_TYPE = 5,
            CU_MEM_RANGE_ATTRIBUTE_PREFERRED_LOCATION_ID = 6,
            CU_MEM_RANGE_ATTRIBUTE_LAST_PREFETCH_LOCATION_TYPE = 7,
            CU_MEM_RANGE_ATTRIBUTE_LAST_PREFETCH_LOCATION_ID = 8,
        }
        CUmemLocationType {
            CU_MEM_LOCATION_TYPE_INVALID = 0,
            CU_MEM_LOCATION_TYPE_DEVICE = 1,
            CU_MEM_LOCATION_TYPE_HOST = 2,
            CU_MEM_LOCATION_TYPE_HOST_NUMA = 3,
            CU_MEM_LOCATION_TYPE_HOST_NUMA_CURRENT = 4,
        }
        CUdevice {
            CU_DEVICE_CPU = -1,
            CU_DEVICE_INVALID = -2,
        }
    }
    structs {
        CUmemLocation {
            r#type: CUmemLocationType,
            id: c_int,
        }
    }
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
        cuMemAllocHost_v2(address: *mut *mut c_void, size: usize);
        cuMemAllocPitch_v2(address: *mut CUdeviceptr, pitch: *mut usize, width: usize, height: usize, element: c_uint);
        cuMemGetAddressRange_v2(base: *mut CUdeviceptr, size: *mut usize, address: CUdeviceptr);
        cuMemHostGetDevicePointer_v2(mapped: *mut CUdeviceptr, address: *mut c_void, flags: c_uint);
        cuMemHostGetFlags(flags: *mut c_uint, address: *mut c_void);
        cuPointerGetAttribute(#[output] value: *mut c_void, attribute: CUpointer_attribute, address: CUdeviceptr);
        cuPointerGetAttributes(
            count: c_uint,
            #[input] attributes: *mut CUpointer_attribute,
            #[input] values: *mut *mut c_void,
            address: CUdeviceptr,
        );
        cuPointerSetAttribute(value: *const c_void, attribute: CUpointer_attribute, address: CUdeviceptr);
        cuStreamAttachMemAsync(stream: CUstream, address: CUdeviceptr, size: usize, flags: c_uint);
        cuMemRangeGetAttribute(
            #[input] data: *mut c_void,
            length: usize,
            attribute: CUmem_range_attribute,
            address: CUdeviceptr,
            size: usize,
        );
        cuMemRangeGetAttributes(
            #[input] data: *mut *mut c_void,
            #[input] lengths: *mut usize,
            #[input] attributes: *mut CUmem_range_attribute,
            count: usize,
            address: CUdeviceptr,
            size: usize,
        );
        cuMemPrefetchAsync(address: CUdeviceptr, size: usize, device: CUdevice, stream: CUstream);
        cuMemPrefetchAsync_v2(address: CUdeviceptr, size: usize, location: CUmemLocation, flags: c_uint, stream: CUstream);
        cuMemAdvise(address: CUdeviceptr, size: usize, advice: CUmem_advise, device: CUdevice);
        cuMemAdvise_v2(address: CUdeviceptr, size: usize, advice: CUmem_advise, location: CUmemLocation);
    }
}
