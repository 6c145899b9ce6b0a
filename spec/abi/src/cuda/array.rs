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
            CU_AD_FORMAT_FLOAT = 0x20,
        }
    }
    structs {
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
    }
}
