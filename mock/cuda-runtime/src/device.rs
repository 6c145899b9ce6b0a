//! Devices, their settings and their peers.

use crate::call::{Call, Status, given, load, output, store};

const VERSION: i32 = 13_000;
const MAP_HOST: u32 = 8;
/// The runtime accepts these flags, and drops them.
const CORE_DUMPS: u32 = 32 | 64;

/// The fields of `cudaDeviceProp` after its total memory, as attributes. One that is a `size_t` is negated.
const PROPERTIES: &[i32] = &[
    -8, 12, 10, -11, 1, 2, 3, 4, 5, 6, 7, -9, 75, 76, -14, -51, 16, 18, 19, 21, 77, 22, 23, 73, 74, 70, 71, 72, 45, 46,
    24, 25, 26, 47, 48, 49, 52, 42, 43, 27, 28, 29, 53, 54, 55, 56, 57, 58, 59, 60, 61, 62, 63, 64, 65, 66, 67, 68,
    -30, 31, 32, 33, 34, 50, 35, 40, 41, 37, 38, 108, 39, 78, 79, 80, -81, 82, 83, 84, 85, 86, 88, 89, 90, 91, 95, -97,
    100, 101, 106, 109, -111, 99, 112, 113, 114, 115, 116, 117, 118, 119, 121, 125, 120, 129, 130, 131, 133, 134, 139,
    140, 143,
];
const PROPERTY_BYTES: usize = 1008;
/// Where the compute capability is among those.
const CAPABILITY: u64 = 360;

impl Call {
    /// An attribute, which is an error for a device that does not exist.
    pub(crate) fn attribute(&self, number: i32, device: i32) -> Status<i32> {
        // SAFETY: it writes a number.
        output(|out| unsafe { driver!(self, cuDeviceGetAttribute(out, number, device)) })
    }

    fn properties(&self, device: i32) -> Status<[u8; PROPERTY_BYTES]> {
        let (mut bytes, mut end) = ([0; PROPERTY_BYTES], 296_usize);
        self.attribute(1, device)?;
        // SAFETY: each field has room for what its call writes.
        unsafe {
            driver!(self, cuDeviceGetName(bytes.as_mut_ptr(), 256, device))?;
            driver!(self, cuDeviceGetUuid_v2(bytes[256..].as_mut_ptr(), device))?;
            driver!(self, cuDeviceTotalMem_v2(bytes[288..].as_mut_ptr(), device))?;
        }
        for number in PROPERTIES.iter().copied() {
            let (size, value) = (if number < 0 { 8 } else { 4 }, i64::from(self.attribute(number.abs(), device)?));
            end = end.next_multiple_of(size) + size;
            bytes[end - size..end].copy_from_slice(&value.to_le_bytes()[..size]);
        }
        Ok(bytes)
    }

    /// Enables or disables the current context's access to a device's primary one.
    fn set_peer(&self, peer: i32, enables: bool, flags: u32) -> Status {
        admit!(runtime_peer(self.device()?, peer, enables, flags))?;
        let context = self.primary(peer)?;
        // SAFETY: the context is retained.
        unsafe {
            if enables {
                driver!(in self, cuCtxEnablePeerAccess(context, 0))
            } else {
                driver!(in self, cuCtxDisablePeerAccess(context))
            }
        }
    }

    fn set_flags(&self, device: i32, flags: u32) -> Status {
        admit!(runtime_flags(flags))?;
        // SAFETY: it takes numbers.
        unsafe { driver!(self, cuDevicePrimaryCtxSetFlags_v2(device, flags & 0xff & !(MAP_HOST | CORE_DUMPS))) }
    }

    /// The first device with at least this compute capability, or else the first of all.
    fn choose(&self, wanted: [i32; 2]) -> Status<i32> {
        // SAFETY: it writes a number.
        for device in 0..output(|out| unsafe { driver!(self, cuDeviceGetCount(out)) })? {
            if [self.attribute(75, device)?, self.attribute(76, device)?] >= wanted {
                return Ok(device);
            }
        }
        Ok(0)
    }

    fn flags(&self) -> Status<u32> {
        let device = self.device()?;
        // SAFETY: they write numbers and a handle.
        unsafe {
            if output::<u64>(|out| driver!(self, cuCtxGetCurrent(out)))? == 0 {
                return output::<u32>(|out| {
                    driver!(self, cuDevicePrimaryCtxGetState(device, out, &mut 0_i32 as *mut _))
                })
                .map(|it| it | MAP_HOST);
            }
            output::<u32>(|out| driver!(self, cuCtxGetFlags(out)))
                .map(|it| if self.has_context() { it | MAP_HOST } else { it })
        }
    }
}

entries! { c;
    cudaRuntimeGetVersion(out) => store(out, VERSION),
    cudaDriverGetVersion(out) => driver!(c, cuDriverGetVersion(out)),
    cudaGetDeviceCount(out) => store(out, 0).and_then(|()| driver!(c, cuDeviceGetCount(out))),
    cudaGetDevice(out) => store(out, c.device()?),
    cudaSetDevice(device: i32) => c.set_device(device),
    cudaInitDevice(device: i32, settings: u32, flags: u32) => {
        if flags & 1 != 0 { c.set_flags(device, settings) } else { Ok(()) }.and_then(|()| c.primary(device)).map(drop)
    },
    cudaSetDeviceFlags(flags: u32) => c.set_flags(c.device()?, flags).and_then(|()| c.need_context()),
    cudaGetDeviceFlags(out) => store(out, c.flags()?),
    cudaDeviceReset() => admit!(runtime_reset()).and_then(|()| driver!(c, cuDevicePrimaryCtxReset_v2(c.device()?))),
    cudaChooseDevice(out, wanted) => given(wanted).and_then(|()| store(out, c.choose(load(wanted + CAPABILITY)?)?)),
    cudaCtxResetPersistingL2Cache() => driver!(c, cuCtxResetPersistingL2Cache()),
    cudaDeviceSynchronize() => driver!(in c, cuCtxSynchronize()),
    cudaDeviceGetAttribute(out, number, device) => driver!(c, cuDeviceGetAttribute(out, number, device)),
    cudaGetDeviceProperties(out, device: i32) => given(out).and_then(|()| store(out, c.properties(device)?)),
    cudaDeviceGetByPCIBusId(out, id) => driver!(c, cuDeviceGetByPCIBusId(out, id)),
    cudaDeviceGetPCIBusId(out, size, device) => driver!(c, cuDeviceGetPCIBusId(out, size, device)),
    cudaDeviceGetLimit(out, limit) => driver!(in c, cuCtxGetLimit(out, limit)),
    cudaDeviceSetLimit(limit, value) => driver!(in c, cuCtxSetLimit(limit, value)),
    cudaDeviceGetCacheConfig(out) => driver!(in c, cuCtxGetCacheConfig(out)),
    cudaDeviceSetCacheConfig(config) => driver!(in c, cuCtxSetCacheConfig(config)),
    cudaDeviceGetSharedMemConfig(out) => driver!(in c, cuCtxGetSharedMemConfig(out)),
    cudaDeviceSetSharedMemConfig(config) => driver!(in c, cuCtxSetSharedMemConfig(config)),
    cudaDeviceGetStreamPriorityRange(least, greatest) => driver!(in c, cuCtxGetStreamPriorityRange(least, greatest)),
    cudaDeviceCanAccessPeer(out, device, peer) => driver!(c, cuDeviceCanAccessPeer(out, device, peer)),
    cudaDeviceGetP2PAttribute(out, number, from, to) => driver!(c, cuDeviceGetP2PAttribute(out, number, from, to)),
    cudaDeviceEnablePeerAccess(peer: i32, flags: u32) => c.set_peer(peer, true, flags),
    cudaDeviceDisablePeerAccess(peer: i32) => c.set_peer(peer, false, 0),
    cudaProfilerStart() => driver!(in c, cuProfilerStart()),
    cudaProfilerStop() => driver!(in c, cuProfilerStop()),
    cudaGetDriverEntryPointByVersion(name, out, version, flags, status) => driver!(c, cuGetProcAddress_v2(name, out, version, flags, status)),
    cudaGetDriverEntryPoint(name, out, flags, status) => driver!(c, cuGetProcAddress_v2(name, out, VERSION, flags, status)),
}
