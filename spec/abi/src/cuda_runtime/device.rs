//! Errors, devices and peers.

use std::ffi::{c_char, c_int, c_uint};

crate::declare::topic! {
    handles {}
    integers { cudaError_t = c_uint; }
    constants {
        // The others have the driver's numbers.
        cudaError_t {
            cudaErrorInvalidPitchValue = 12,
            cudaErrorInvalidSymbol = 13,
            cudaErrorInvalidChannelDescriptor = 20,
            cudaErrorInvalidMemcpyDirection = 21,
            cudaErrorInvalidFilterSetting = 26,
            cudaErrorInvalidNormSetting = 27,
            cudaErrorInvalidDeviceFunction = 98,
        }
    }
    structs {}
    /// Errors, devices and peers.
    functions DeviceFunctions -> cudaError_t {
        cudaGetLastError();
        cudaPeekAtLastError();
        cudaRuntimeGetVersion(version: *mut c_int);
        cudaDriverGetVersion(version: *mut c_int);
        cudaGetDeviceCount(devices: *mut c_int);
        cudaGetDevice(device: *mut c_int);
        cudaSetDevice(device: c_int);
        cudaInitDevice(device: c_int, settings: c_uint, flags: c_uint);
        cudaSetDeviceFlags(flags: c_uint);
        cudaGetDeviceFlags(flags: *mut c_uint);
        cudaDeviceReset();
        cudaDeviceSynchronize();
        cudaDeviceGetAttribute(value: *mut c_int, attribute: c_uint, device: c_int);
        cudaDeviceGetPCIBusId(id: *mut c_char, length: c_int, device: c_int);
        cudaDeviceGetLimit(value: *mut usize, limit: c_uint);
        cudaDeviceSetLimit(limit: c_uint, value: usize);
        cudaCtxResetPersistingL2Cache();
        cudaDeviceCanAccessPeer(can: *mut c_int, device: c_int, peer: c_int);
        cudaDeviceEnablePeerAccess(peer: c_int, flags: c_uint);
        cudaDeviceDisablePeerAccess(peer: c_int);
    }
}
