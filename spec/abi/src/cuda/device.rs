//! Starting the driver, and asking about devices and the links between them.

use std::ffi::{c_char, c_int, c_uint, c_void};

use super::CUresult;

crate::declare::topic! {
    handles {}
    integers {
        CUdevice = c_int;
        CUdevice_attribute = c_uint;
        CUdevice_P2PAttribute = c_uint;
        CUdriverProcAddressQueryResult = c_uint;
        cuuint64_t = u64;
    }
    constants {
        CUdevice_attribute {
            CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK = 1,
            CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X = 2,
            CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y = 3,
            CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z = 4,
            CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X = 5,
            CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y = 6,
            CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z = 7,
            CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK = 8,
            CU_DEVICE_ATTRIBUTE_WARP_SIZE = 10,
            CU_DEVICE_ATTRIBUTE_MAX_PITCH = 11,
            CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT = 14,
            CU_DEVICE_ATTRIBUTE_CAN_MAP_HOST_MEMORY = 19,
            CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_WIDTH = 21,
            CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_WIDTH = 22,
            CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_HEIGHT = 23,
            CU_DEVICE_ATTRIBUTE_PCI_BUS_ID = 33,
            CU_DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING = 41,
            CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR = 75,
            CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR = 76,
            CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY = 83,
            CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS = 89,
            CU_DEVICE_ATTRIBUTE_CAN_USE_HOST_POINTER_FOR_REGISTERED_MEM = 91,
            CU_DEVICE_ATTRIBUTE_HOST_REGISTER_SUPPORTED = 99,
            CU_DEVICE_ATTRIBUTE_READ_ONLY_HOST_REGISTER_SUPPORTED = 113,
            CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED = 115,
        }
        CUdevice_P2PAttribute {
            CU_DEVICE_P2P_ATTRIBUTE_PERFORMANCE_RANK = 1,
            CU_DEVICE_P2P_ATTRIBUTE_ACCESS_SUPPORTED = 2,
            CU_DEVICE_P2P_ATTRIBUTE_NATIVE_ATOMIC_SUPPORTED = 3,
            CU_DEVICE_P2P_ATTRIBUTE_CUDA_ARRAY_ACCESS_SUPPORTED = 4,
        }
        cuuint64_t {
            CU_GET_PROC_ADDRESS_DEFAULT = 0,
            CU_GET_PROC_ADDRESS_LEGACY_STREAM = 1,
            CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM = 2,
        }
        CUdriverProcAddressQueryResult {
            CU_GET_PROC_ADDRESS_SUCCESS = 0,
            CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND = 1,
            CU_GET_PROC_ADDRESS_VERSION_NOT_SUFFICIENT = 2,
        }
    }
    structs {
        CUuuid {
            bytes: [c_char; 16],
        }
    }
    /// The driver and its devices.
    functions DeviceFunctions -> CUresult {
        cuInit(flags: c_uint);
        cuDriverGetVersion(version: *mut c_int);
        cuDeviceGetCount(count: *mut c_int);
        cuDeviceGet(device: *mut CUdevice, ordinal: c_int);
        cuDeviceGetName(name: *mut c_char, capacity: c_int, device: CUdevice);
        cuDeviceTotalMem_v2(bytes: *mut usize, device: CUdevice);
        cuDeviceGetAttribute(value: *mut c_int, attribute: CUdevice_attribute, device: CUdevice);
        cuDeviceCanAccessPeer(can: *mut c_int, device: CUdevice, peer: CUdevice);
        cuDeviceGetP2PAttribute(value: *mut c_int, attribute: CUdevice_P2PAttribute, src: CUdevice, dst: CUdevice);
        cuDeviceGetUuid_v2(uuid: *mut CUuuid, device: CUdevice);
        cuDeviceGetPCIBusId(id: *mut c_char, capacity: c_int, device: CUdevice);
        cuDeviceGetByPCIBusId(device: *mut CUdevice, id: *const c_char);
        cuDeviceComputeCapability(major: *mut c_int, minor: *mut c_int, device: CUdevice);
        cuGetProcAddress_v2(
            symbol: *const c_char,
            function: *mut *mut c_void,
            version: c_int,
            flags: cuuint64_t,
            status: *mut CUdriverProcAddressQueryResult,
        );
    }
}
