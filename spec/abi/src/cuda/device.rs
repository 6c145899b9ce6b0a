//! Starting the driver, and asking about devices and the links between them.

use std::ffi::{c_char, c_int, c_uint};

use super::CUresult;

crate::declare::topic! {
    handles {}
    integers {
        CUdevice = c_int;
        CUdevice_attribute = c_uint;
        CUdevice_P2PAttribute = c_uint;
    }
    constants {
        CUdevice_attribute {
            CU_DEVICE_ATTRIBUTE_MAX_PITCH = 11,
            CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_WIDTH = 21,
            CU_DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING = 41,
            CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR = 75,
            CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR = 76,
            CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY = 83,
            CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS = 89,
            CU_DEVICE_ATTRIBUTE_CAN_USE_HOST_POINTER_FOR_REGISTERED_MEM = 91,
            CU_DEVICE_ATTRIBUTE_HOST_REGISTER_SUPPORTED = 99,
            CU_DEVICE_ATTRIBUTE_READ_ONLY_HOST_REGISTER_SUPPORTED = 113,
        }
        CUdevice_P2PAttribute {
            CU_DEVICE_P2P_ATTRIBUTE_PERFORMANCE_RANK = 1,
            CU_DEVICE_P2P_ATTRIBUTE_ACCESS_SUPPORTED = 2,
            CU_DEVICE_P2P_ATTRIBUTE_NATIVE_ATOMIC_SUPPORTED = 3,
        }
    }
    structs {}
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
    }
}
