//! Arrays: memory with an opaque layout, for images.

use std::ffi::c_uint;

use super::CUresult;

crate::declare::topic! {
    handles { CUarray }
    integers { CUarray_format = c_uint; }
    constants {
        CUarray_format {
            CU_AD_FORMAT_UNSIGNED_INT8 = 0x01,
            CU_AD_FORMAT_UNSIGNED_INT16 = 0x02,
            CU_AD_FORMAT_UNSIGNED_INT32 = 3,
            CU_AD_FORMAT_SIGNED_INT8 = 8,
            CU_AD_FORMAT_SIGNED_INT16 = 9,
            CU_AD_FORMAT_SIGNED_INT32 = 10,
            CU_AD_FORMAT_HALF = 16,
            CU_AD_FORMAT_FLOAT = 0x20,
        }
    }
    structs {
        CUDA_ARRAY_DESCRIPTOR {
            Width: usize,
            Height: usize,
            Format: CUarray_format,
            NumChannels: c_uint,
        }
        CUDA_ARRAY3D_DESCRIPTOR {
            Width: usize,
            Height: usize,
            Depth: usize,
            Format: CUarray_format,
            NumChannels: c_uint,
            Flags: c_uint,
        }
    }
    /// Arrays.
    functions ArrayFunctions -> CUresult {
        cuArray3DCreate_v2(array: *mut CUarray, descriptor: *const CUDA_ARRAY3D_DESCRIPTOR);
        cuArrayDestroy(array: CUarray);
        cuArrayCreate_v2(array: *mut CUarray, descriptor: *const CUDA_ARRAY_DESCRIPTOR);
        cuArrayGetDescriptor_v2(descriptor: *mut CUDA_ARRAY_DESCRIPTOR, array: CUarray);
        cuArray3DGetDescriptor_v2(descriptor: *mut CUDA_ARRAY3D_DESCRIPTOR, array: CUarray);
    }
}
