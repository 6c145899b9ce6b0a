//! Copies and fills.

use std::ffi::{c_uchar, c_uint, c_ushort, c_void};

use super::{CUarray, CUcontext, CUdeviceptr, CUmemorytype, CUresult, CUstream};

crate::declare::topic! {
    handles {}
    integers {}
    constants {}
    structs {
        CUDA_MEMCPY2D {
            srcXInBytes: usize,
            srcY: usize,
            srcMemoryType: CUmemorytype,
            srcHost: *const c_void,
            srcDevice: CUdeviceptr,
            srcArray: CUarray,
            srcPitch: usize,
            dstXInBytes: usize,
            dstY: usize,
            dstMemoryType: CUmemorytype,
            dstHost: *mut c_void,
            dstDevice: CUdeviceptr,
            dstArray: CUarray,
            dstPitch: usize,
            WidthInBytes: usize,
            Height: usize,
        }
        CUDA_MEMCPY3D {
            srcXInBytes: usize,
            srcY: usize,
            srcZ: usize,
            srcLOD: usize,
            srcMemoryType: CUmemorytype,
            srcHost: *const c_void,
            srcDevice: CUdeviceptr,
            srcArray: CUarray,
            reserved0: *mut c_void,
            srcPitch: usize,
            srcHeight: usize,
            dstXInBytes: usize,
            dstY: usize,
            dstZ: usize,
            dstLOD: usize,
            dstMemoryType: CUmemorytype,
            dstHost: *mut c_void,
            dstDevice: CUdeviceptr,
            dstArray: CUarray,
            reserved1: *mut c_void,
            dstPitch: usize,
            dstHeight: usize,
            WidthInBytes: usize,
            Height: usize,
            Depth: usize,
        }
        CUDA_MEMCPY3D_PEER {
            srcXInBytes: usize,
            srcY: usize,
            srcZ: usize,
            srcLOD: usize,
            srcMemoryType: CUmemorytype,
            srcHost: *const c_void,
            srcDevice: CUdeviceptr,
            srcArray: CUarray,
            srcContext: CUcontext,
            srcPitch: usize,
            srcHeight: usize,
            dstXInBytes: usize,
            dstY: usize,
            dstZ: usize,
            dstLOD: usize,
            dstMemoryType: CUmemorytype,
            dstHost: *mut c_void,
            dstDevice: CUdeviceptr,
            dstArray: CUarray,
            dstContext: CUcontext,
            dstPitch: usize,
            dstHeight: usize,
            WidthInBytes: usize,
            Height: usize,
            Depth: usize,
        }
    }
    /// Copies and fills.
    functions CopyFunctions -> CUresult {
        cuMemcpyAsync(dst: CUdeviceptr, src: CUdeviceptr, size: usize, stream: CUstream);
        cuMemcpyPeerAsync(
            dst: CUdeviceptr,
            dst_context: CUcontext,
            src: CUdeviceptr,
            src_context: CUcontext,
            size: usize,
            stream: CUstream,
        );
        cuMemcpy3DAsync_v2(copy: *const CUDA_MEMCPY3D, stream: CUstream);
        cuMemcpy3DPeerAsync(copy: *const CUDA_MEMCPY3D_PEER, stream: CUstream);
        cuMemsetD8Async(dst: CUdeviceptr, value: c_uchar, count: usize, stream: CUstream);
        cuMemsetD16Async(dst: CUdeviceptr, value: c_ushort, count: usize, stream: CUstream);
        cuMemsetD32Async(dst: CUdeviceptr, value: c_uint, count: usize, stream: CUstream);
        cuMemcpy(dst: CUdeviceptr, src: CUdeviceptr, size: usize);
        cuMemcpyHtoD_v2(dst: CUdeviceptr, src: *const c_void, size: usize);
        cuMemcpyDtoH_v2(dst: *mut c_void, src: CUdeviceptr, size: usize);
        cuMemcpyDtoD_v2(dst: CUdeviceptr, src: CUdeviceptr, size: usize);
        cuMemcpyHtoDAsync_v2(dst: CUdeviceptr, src: *const c_void, size: usize, stream: CUstream);
        cuMemcpyDtoHAsync_v2(dst: *mut c_void, src: CUdeviceptr, size: usize, stream: CUstream);
        cuMemcpyDtoDAsync_v2(dst: CUdeviceptr, src: CUdeviceptr, size: usize, stream: CUstream);
        cuMemcpyPeer(dst: CUdeviceptr, dst_context: CUcontext, src: CUdeviceptr, src_context: CUcontext, size: usize);
        cuMemcpy2D_v2(copy: *const CUDA_MEMCPY2D);
        cuMemcpy2DUnaligned_v2(copy: *const CUDA_MEMCPY2D);
        cuMemcpy2DAsync_v2(copy: *const CUDA_MEMCPY2D, stream: CUstream);
        cuMemcpy3D_v2(copy: *const CUDA_MEMCPY3D);
        cuMemcpy3DPeer(copy: *const CUDA_MEMCPY3D_PEER);
        cuMemcpyHtoA_v2(dst: CUarray, offset: usize, src: *const c_void, size: usize);
        cuMemcpyAtoH_v2(dst: *mut c_void, src: CUarray, offset: usize, size: usize);
        cuMemcpyDtoA_v2(dst: CUarray, offset: usize, src: CUdeviceptr, size: usize);
        cuMemcpyAtoD_v2(dst: CUdeviceptr, src: CUarray, offset: usize, size: usize);
        cuMemcpyAtoA_v2(dst: CUarray, dst_offset: usize, src: CUarray, src_offset: usize, size: usize);
        cuMemcpyHtoAAsync_v2(dst: CUarray, offset: usize, src: *const c_void, size: usize, stream: CUstream);
        cuMemcpyAtoHAsync_v2(dst: *mut c_void, src: CUarray, offset: usize, size: usize, stream: CUstream);
        cuMemsetD8_v2(dst: CUdeviceptr, value: c_uchar, count: usize);
        cuMemsetD16_v2(dst: CUdeviceptr, value: c_ushort, count: usize);
        cuMemsetD32_v2(dst: CUdeviceptr, value: c_uint, count: usize);
        cuMemsetD2D8_v2(dst: CUdeviceptr, pitch: usize, value: c_uchar, width: usize, height: usize);
        cuMemsetD2D16_v2(dst: CUdeviceptr, pitch: usize, value: c_ushort, width: usize, height: usize);
        cuMemsetD2D32_v2(dst: CUdeviceptr, pitch: usize, value: c_uint, width: usize, height: usize);
        cuMemsetD2D8Async(dst: CUdeviceptr, pitch: usize, value: c_uchar, width: usize, height: usize, stream: CUstream);
        cuMemsetD2D16Async(dst: CUdeviceptr, pitch: usize, value: c_ushort, width: usize, height: usize, stream: CUstream);
        cuMemsetD2D32Async(dst: CUdeviceptr, pitch: usize, value: c_uint, width: usize, height: usize, stream: CUstream);
    }
}
