//! Streams and events, which are the driver's.

use std::mem;

use crate::call::{Call, Status, Symbol};

/// A handle for another process, which is passed by value.
#[repr(C)]
struct IpcHandle([u64; 8]);

impl Call {
    /// # Safety
    ///
    /// The function takes an output, such a handle, and perhaps flags.
    unsafe fn open(&self, symbol: &Symbol, out: u64, handle: IpcHandle, flags: u32) -> Status {
        self.need_context()?;
        // SAFETY: as this function requires. A driver that has started has these symbols.
        crate::call::check(unsafe {
            mem::transmute::<usize, unsafe extern "C" fn(u64, IpcHandle, u32) -> u32>(symbol.address(false))(
                out, handle, flags,
            )
        })
    }
}

static OPEN_MEMORY: Symbol = Symbol::new("cuIpcOpenMemHandle_v2");
static OPEN_EVENT: Symbol = Symbol::new("cuIpcOpenEventHandle");

entries! { c;
    cudaStreamCreate(out) => driver!(in c, cuStreamCreate(out, 0)),
    cudaStreamCreateWithFlags(out, flags) => driver!(in c, cuStreamCreate(out, flags)),
    cudaStreamCreateWithPriority(out, flags, priority) => driver!(in c, cuStreamCreateWithPriority(out, flags, priority)),
    cudaStreamDestroy(stream) => driver!(in c, cuStreamDestroy_v2(stream)),
    cudaStreamSynchronize(stream) => driver!(in c, cuStreamSynchronize(stream)),
    cudaStreamQuery(stream) => driver!(in c, cuStreamQuery(stream)),
    cudaStreamGetFlags(stream, out) => driver!(in c, cuStreamGetFlags(stream, out)),
    cudaStreamGetPriority(stream, out) => driver!(in c, cuStreamGetPriority(stream, out)),
    cudaStreamGetId(stream, out) => driver!(in c, cuStreamGetId(stream, out)),
    cudaStreamGetDevice(stream, out) => driver!(in c, cuStreamGetDevice(stream, out)),
    cudaStreamGetAttribute(stream, number, out) => driver!(in c, cuStreamGetAttribute(stream, number, out)),
    cudaStreamSetAttribute(stream, number, value) => driver!(in c, cuStreamSetAttribute(stream, number, value)),
    cudaStreamCopyAttributes(to, from) => driver!(in c, cuStreamCopyAttributes(to, from)),
    cudaStreamWaitEvent(stream, event, flags) => driver!(in c, cuStreamWaitEvent(stream, event, flags)),
    cudaStreamAddCallback(stream, function, data, flags) => driver!(in c, cuStreamAddCallback(stream, function, data, flags)),
    cudaLaunchHostFunc(stream, function, data) => driver!(in c, cuLaunchHostFunc(stream, function, data)),
    cudaStreamAttachMemAsync(stream, address, size, flags) => driver!(in c, cuStreamAttachMemAsync(stream, address, size, flags)),
    cudaEventCreate(out) => driver!(in c, cuEventCreate(out, 0)),
    cudaEventCreateWithFlags(out, flags) => driver!(in c, cuEventCreate(out, flags)),
    cudaEventDestroy(event) => driver!(in c, cuEventDestroy_v2(event)),
    cudaEventRecord(event, stream) => driver!(in c, cuEventRecord(event, stream)),
    cudaEventRecordWithFlags(event, stream, flags) => driver!(in c, cuEventRecordWithFlags(event, stream, flags)),
    cudaEventQuery(event) => driver!(in c, cuEventQuery(event)),
    cudaEventSynchronize(event) => driver!(in c, cuEventSynchronize(event)),
    cudaEventElapsedTime(out, start, end) => driver!(in c, cuEventElapsedTime_v2(out, start, end)),
    cudaIpcGetEventHandle(out, event) => driver!(in c, cuIpcGetEventHandle(out, event)),
    cudaIpcOpenEventHandle(out, handle: IpcHandle) => c.open(&OPEN_EVENT, out, handle, 0),
    cudaIpcGetMemHandle(out, address) => driver!(in c, cuIpcGetMemHandle(out, address)),
    cudaIpcOpenMemHandle(out, handle: IpcHandle, flags: u32) => c.open(&OPEN_MEMORY, out, handle, flags),
    cudaIpcCloseMemHandle(address) => driver!(in c, cuIpcCloseMemHandle(address)),
}
