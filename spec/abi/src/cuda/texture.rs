//! Texture and surface objects.

use std::ffi::{c_int, c_uint, c_ulonglong};

use super::{CUarray, CUarray_format, CUdeviceptr, CUresult};

crate::declare::topic! {
    handles {}
    integers {
        CUtexObject = c_ulonglong;
        CUsurfObject = c_ulonglong;
        CUresourcetype = c_uint;
        CUaddress_mode = c_uint;
        CUfilter_mode = c_uint;
    }
    constants {
        CUresourcetype {
            CU_RESOURCE_TYPE_ARRAY = 0,
            CU_RESOURCE_TYPE_MIPMAPPED_ARRAY = 1,
            CU_RESOURCE_TYPE_LINEAR = 2,
            CU_RESOURCE_TYPE_PITCH2D = 3,
        }
        c_uint {
            CU_TRSF_READ_AS_INTEGER = 1,
            CU_TRSF_NORMALIZED_COORDINATES = 2,
            CU_TRSF_SRGB = 0x10,
        }
    }
    structs {
        CUDA_TEXTURE_DESC {
            addressMode: [CUaddress_mode; 3],
            filterMode: CUfilter_mode,
            flags: c_uint,
            maxAnisotropy: c_uint,
            mipmapFilterMode: CUfilter_mode,
            mipmapLevelBias: f32,
            minMipmapLevelClamp: f32,
            maxMipmapLevelClamp: f32,
            borderColor: [f32; 4],
            reserved: [c_int; 12],
        }
    }
    unions {
        CUDA_RESOURCE_DESC[18] {
            resType @ 0: CUresourcetype,
            hArray["res.array"] @ 8: CUarray,
            devPtr["res.linear"] @ 8: CUdeviceptr,
            format["res.linear"] @ 16: CUarray_format,
            numChannels["res.linear"] @ 20: c_uint,
            sizeInBytes["res.linear"] @ 24: usize,
            width["res.pitch2D"] @ 24: usize,
            height["res.pitch2D"] @ 32: usize,
            pitchInBytes["res.pitch2D"] @ 40: usize,
            flags @ 136: c_uint,
        }
    }
    opaque { CUDA_RESOURCE_VIEW_DESC }
    /// Texture and surface objects.
    functions TextureFunctions -> CUresult {
        cuTexObjectCreate(
            texture: *mut CUtexObject,
            resource: *const CUDA_RESOURCE_DESC,
            how: *const CUDA_TEXTURE_DESC,
            #[address] view: *const CUDA_RESOURCE_VIEW_DESC,
        );
        cuTexObjectDestroy(texture: CUtexObject);
        cuTexObjectGetResourceDesc(resource: *mut CUDA_RESOURCE_DESC, texture: CUtexObject);
        cuTexObjectGetTextureDesc(how: *mut CUDA_TEXTURE_DESC, texture: CUtexObject);
        cuSurfObjectCreate(surface: *mut CUsurfObject, resource: *const CUDA_RESOURCE_DESC);
        cuSurfObjectDestroy(surface: CUsurfObject);
        cuSurfObjectGetResourceDesc(resource: *mut CUDA_RESOURCE_DESC, surface: CUsurfObject);
    }
}
