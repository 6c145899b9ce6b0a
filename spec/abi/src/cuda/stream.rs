//! Streams and events.

use std::ffi::{c_int, c_uint};

use super::CUresult;

crate::declare::topic! {
    handles { CUstream, CUevent }
    integers {}
    constants {
        c_uint {
            CU_STREAM_NON_BLOCKING = 1,
            CU_EVENT_BLOCKING_SYNC = 1,
            CU_EVENT_DISABLE_TIMING = 2,
        }
    }
    structs {}
    /// Streams and events.
    functions StreamFunctions -> CUresult {
        cuStreamCreate(stream: *mut CUstream, flags: c_uint);
        cuStreamCreateWithPriority(stream: *mut CUstream, flags: c_uint, priority: c_int);
        cuStreamDestroy_v2(stream: CUstream);
        cuStreamQuery(stream: CUstream);
        cuStreamSynchronize(stream: CUstream);
        cuStreamWaitEvent(stream: CUstream, event: CUevent, flags: c_uint);
        cuEventCreate(event: *mut CUevent, flags: c_uint);
        cuEventDestroy_v2(event: CUevent);
        cuEventRecord(event: CUevent, stream: CUstream);
        cuEventQuery(event: CUevent);
        cuEventSynchronize(event: CUevent);
    }
}
