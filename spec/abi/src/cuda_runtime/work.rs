//! Streams, events, launches and graphs.

use std::ffi::{c_int, c_uint, c_ulonglong, c_void};

use super::{cudaError_t, cudaMemcpy3DParms};
use crate::cuda::{CUevent, CUgraph, CUgraphExec, CUgraphNode, CUstream};

crate::declare::topic! {
    handles {}
    integers {}
    constants {}
    structs {
        dim3 { x: c_uint, y: c_uint, z: c_uint, }
    }
    /// Streams, events, launches and graphs.
    functions WorkFunctions -> cudaError_t {
        cudaStreamCreateWithFlags(stream: *mut CUstream, flags: c_uint);
        cudaStreamDestroy(stream: CUstream);
        cudaStreamQuery(stream: CUstream);
        cudaStreamSynchronize(stream: CUstream);
        cudaStreamWaitEvent(stream: CUstream, event: CUevent, flags: c_uint);
        cudaEventCreateWithFlags(event: *mut CUevent, flags: c_uint);
        cudaEventDestroy(event: CUevent);
        cudaEventRecord(event: CUevent, stream: CUstream);
        cudaEventElapsedTime(milliseconds: *mut f32, start: CUevent, end: CUevent);
        cudaLaunchKernel(kernel: *const c_void, grid: dim3, block: dim3, #[input] arguments: *mut *mut c_void, shared: usize, stream: CUstream);
        cudaFuncSetAttribute(kernel: *const c_void, attribute: c_uint, value: c_int);
        cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks: *mut c_int, kernel: *const c_void, threads: c_int, shared: usize);
        cudaStreamBeginCapture(stream: CUstream, mode: c_uint);
        cudaStreamEndCapture(stream: CUstream, graph: *mut CUgraph);
        cudaGraphCreate(graph: *mut CUgraph, flags: c_uint);
        cudaGraphDestroy(graph: CUgraph);
        cudaGraphAddMemcpyNode1D(node: *mut CUgraphNode, graph: CUgraph, after: *const CUgraphNode, count: usize, dst: *mut c_void, src: *const c_void, size: usize, kind: c_uint);
        cudaGraphMemcpyNodeGetParams(node: CUgraphNode, params: *mut cudaMemcpy3DParms);
        cudaGraphInstantiate(exec: *mut CUgraphExec, graph: CUgraph, flags: c_ulonglong);
        cudaGraphLaunch(exec: CUgraphExec, stream: CUstream);
        cudaGraphExecDestroy(exec: CUgraphExec);
    }
}
