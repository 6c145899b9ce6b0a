//! Memory, copies, arrays and textures.

use std::ffi::{c_int, c_uint, c_ulonglong, c_void};

use super::cudaError_t;
use crate::cuda::{CUmemoryPool, CUstream};

crate::declare::topic! {
    handles { cudaArray_t }
    integers {}
    constants {
        c_uint {
            cudaMemcpyHostToHost = 0,
            cudaMemcpyHostToDevice = 1,
            cudaMemcpyDeviceToHost = 2,
            cudaMemcpyDeviceToDevice = 3,
            cudaMemcpyDefault = 4,
        }
    }
    structs {
        cudaExtent { width: usize, height: usize, depth: usize, }
        cudaPos { x: usize, y: usize, z: usize, }
        cudaPitchedPtr { ptr: *mut c_void, pitch: usize, xsize: usize, ysize: usize, }
        cudaChannelFormatDesc { x: c_int, y: c_int, z: c_int, w: c_int, f: c_uint, }
        cudaMemcpy3DParms {
            srcArray: cudaArray_t,
            srcPos: cudaPos,
            srcPtr: cudaPitchedPtr,
            dstArray: cudaArray_t,
            dstPos: cudaPos,
            dstPtr: cudaPitchedPtr,
            extent: cudaExtent,
            kind: c_uint,
        }
        cudaTextureDesc {
            addressMode: [c_uint; 3],
            filterMode: c_uint,
            readMode: c_uint,
            sRGB: c_int,
            borderColor: [f32; 4],
            normalizedCoords: c_int,
            maxAnisotropy: c_uint,
            mipmapFilterMode: c_uint,
            mipmapLevelBias: f32,
            minMipmapLevelClamp: f32,
            maxMipmapLevelClamp: f32,
            disableTrilinearOptimization: c_int,
            seamlessCubemap: c_int,
        }
    }
    unions {
        cudaPointerAttributes[11] {
            r#type @ 0: c_uint,
            device @ 4: c_int,
            devicePointer @ 8: *mut c_void,
            hostPointer @ 16: *mut c_void,
        }
        cudaResourceDesc[18] {
            resType @ 0: c_uint,
            array["res.array"] @ 8: cudaArray_t,
        }
    }
    opaque { cudaResourceViewDesc }
    /// Memory, copies, arrays and textures.
    functions MemoryFunctions -> cudaError_t {
        cudaMalloc(address: *mut *mut c_void, size: usize);
        cudaMallocHost(address: *mut *mut c_void, size: usize);
        cudaHostAlloc(address: *mut *mut c_void, size: usize, flags: c_uint);
        cudaMallocManaged(address: *mut *mut c_void, size: usize, flags: c_uint);
        cudaMallocPitch(address: *mut *mut c_void, pitch: *mut usize, width: usize, height: usize);
        cudaMalloc3D(memory: *mut cudaPitchedPtr, extent: cudaExtent);
        cudaMallocAsync(address: *mut *mut c_void, size: usize, stream: CUstream);
        cudaFree(address: *mut c_void);
        cudaFreeHost(address: *mut c_void);
        cudaFreeAsync(address: *mut c_void, stream: CUstream);
        cudaHostRegister(address: *mut c_void, size: usize, flags: c_uint);
        cudaHostUnregister(address: *mut c_void);
        cudaPointerGetAttributes(attributes: *mut cudaPointerAttributes, address: *const c_void);
        cudaDeviceGetDefaultMemPool(pool: *mut CUmemoryPool, device: c_int);
        cudaMemcpy(dst: *mut c_void, src: *const c_void, size: usize, kind: c_uint);
        cudaMemcpyAsync(dst: *mut c_void, src: *const c_void, size: usize, kind: c_uint, stream: CUstream);
        cudaMemcpy2D(dst: *mut c_void, dst_pitch: usize, src: *const c_void, src_pitch: usize, width: usize, height: usize, kind: c_uint);
        cudaMemcpy3D(copy: *const cudaMemcpy3DParms);
        cudaMemcpyPeer(dst: *mut c_void, to: c_int, src: *const c_void, from: c_int, size: usize);
        cudaMemcpyToSymbol(symbol: *const c_void, src: *const c_void, size: usize, offset: usize, kind: c_uint);
        cudaMemcpyFromSymbol(dst: *mut c_void, symbol: *const c_void, size: usize, offset: usize, kind: c_uint);
        cudaGetSymbolSize(size: *mut usize, symbol: *const c_void);
        cudaMemset(address: *mut c_void, value: c_int, size: usize);
        cudaMemsetAsync(address: *mut c_void, value: c_int, size: usize, stream: CUstream);
        cudaMemset2D(address: *mut c_void, pitch: usize, value: c_int, width: usize, height: usize);
        cudaMemset3D(memory: cudaPitchedPtr, value: c_int, extent: cudaExtent);
        cudaMallocArray(array: *mut cudaArray_t, channels: *const cudaChannelFormatDesc, width: usize, height: usize, flags: c_uint);
        cudaFreeArray(array: cudaArray_t);
        cudaMemcpy2DToArray(dst: cudaArray_t, x: usize, y: usize, src: *const c_void, pitch: usize, width: usize, height: usize, kind: c_uint);
        cudaMemcpy2DFromArray(dst: *mut c_void, pitch: usize, src: cudaArray_t, x: usize, y: usize, width: usize, height: usize, kind: c_uint);
        cudaMemcpyToArray(dst: cudaArray_t, x: usize, y: usize, src: *const c_void, size: usize, kind: c_uint);
        cudaDeviceGetTexture1DLinearMaxWidth(width: *mut usize, channels: *const cudaChannelFormatDesc, device: c_int);
        cudaCreateTextureObject(object: *mut c_ulonglong, resource: *const cudaResourceDesc, how: *const cudaTextureDesc, view: *const cudaResourceViewDesc);
        cudaDestroyTextureObject(object: c_ulonglong);
    }
}
