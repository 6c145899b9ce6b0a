//! Graphs and capture, which are the driver's. Only the parameters of kernels and copies differ.

use drygpu_abi::cuda::{
    CU_GRAPH_NODE_TYPE_KERNEL, CU_GRAPH_NODE_TYPE_MEMCPY, CUDA_KERNEL_NODE_PARAMS_v1 as Kernel, CUDA_MEMCPY3D,
    CUfunction, CUgraphNodeParams,
};

use crate::call::{Call, Status, load, output, store};
use crate::code::host_function;
use crate::copies::{Copy3D, TO_DEVICE, TO_HOST};

impl Call {
    /// # Safety
    ///
    /// `params` is null or a `cudaKernelNodeParams`.
    unsafe fn kernel_node(&self, params: u64) -> Status<Kernel> {
        // SAFETY: it is laid out as the driver's.
        let it: Kernel = unsafe { load(params) }?;
        Ok(Kernel { func: CUfunction(self.kernel(it.func.0 as u64)? as _), ..it })
    }

    fn run_node(&self, dst: u64, src: u64, size: u64, kind: u32) -> Status<CUDA_MEMCPY3D> {
        Copy3D::rows([dst, 0, src, 0], size, 1, kind).lower(self)
    }

    /// A copy between a part of a variable and other memory, which goes this `way`.
    fn part_node(&self, [symbol, offset, other, size]: [u64; 4], kind: u32, way: u32) -> Status<CUDA_MEMCPY3D> {
        let own = self.part(symbol, offset, size, kind, way)?.0;
        if way == TO_DEVICE { self.run_node(own, other, size, kind) } else { self.run_node(other, own, size, kind) }
    }

    /// Gives `call` a node of any kind as the driver takes it, and passes back what the driver has filled in.
    ///
    /// # Safety
    ///
    /// `params` is null or a `cudaGraphNodeParams`, which is laid out as the driver's but for a copy.
    unsafe fn any_node(&self, params: u64, call: impl FnOnce(*mut CUgraphNodeParams) -> Status) -> Status {
        // SAFETY: as this function requires.
        unsafe {
            let mut it: CUgraphNodeParams = load(params)?;
            match *it.r#type() {
                CU_GRAPH_NODE_TYPE_KERNEL => store(&raw mut it as u64 + 16, self.kernel_node(params + 16)?)?,
                CU_GRAPH_NODE_TYPE_MEMCPY => *it.copyParams() = load::<Copy3D>(params + 32)?.lower(self)?,
                _ => return call(params as _),
            }
            call(&raw mut it)
        }
    }
}

/// The address of a value that lasts until the end of the statement.
fn at<T>(value: &T) -> *const T {
    value
}

entries! { c;
    cudaStreamBeginCapture(stream, mode) => driver!(in c, cuStreamBeginCapture_v2(stream, mode)),
    cudaStreamBeginCaptureToGraph(stream, graph, after, data, count, mode) => driver!(in c, cuStreamBeginCaptureToGraph(stream, graph, after, data, count, mode)),
    cudaStreamEndCapture(stream, out) => driver!(in c, cuStreamEndCapture(stream, out)),
    cudaStreamIsCapturing(stream, out) => driver!(in c, cuStreamIsCapturing(stream, out)),
    cudaStreamGetCaptureInfo(stream, status, id, graph, after, data, count) => driver!(in c, cuStreamGetCaptureInfo_v3(stream, status, id, graph, after, data, count)),
    cudaStreamUpdateCaptureDependencies(stream, after, data, count, flags) => driver!(in c, cuStreamUpdateCaptureDependencies_v2(stream, after, data, count, flags)),
    cudaThreadExchangeStreamCaptureMode(mode) => driver!(c, cuThreadExchangeStreamCaptureMode(mode)),

    cudaGraphCreate(out, flags) => driver!(in c, cuGraphCreate(out, flags)),
    cudaGraphDestroy(graph) => driver!(in c, cuGraphDestroy(graph)),
    cudaGraphClone(out, graph) => driver!(in c, cuGraphClone(out, graph)),
    cudaGraphNodeFindInClone(out, node, clone) => driver!(in c, cuGraphNodeFindInClone(out, node, clone)),
    cudaGraphNodeGetType(node, out) => driver!(in c, cuGraphNodeGetType(node, out)),
    cudaGraphDestroyNode(node) => driver!(in c, cuGraphDestroyNode(node)),
    cudaGraphGetNodes(graph, out, count) => driver!(in c, cuGraphGetNodes(graph, out, count)),
    cudaGraphGetRootNodes(graph, out, count) => driver!(in c, cuGraphGetRootNodes(graph, out, count)),
    cudaGraphGetEdges(graph, from, to, data, count) => driver!(in c, cuGraphGetEdges_v2(graph, from, to, data, count)),
    cudaGraphNodeGetDependencies(node, out, data, count) => driver!(in c, cuGraphNodeGetDependencies_v2(node, out, data, count)),
    cudaGraphNodeGetDependentNodes(node, out, data, count) => driver!(in c, cuGraphNodeGetDependentNodes_v2(node, out, data, count)),
    cudaGraphAddDependencies(graph, from, to, data, count) => driver!(in c, cuGraphAddDependencies_v2(graph, from, to, data, count)),
    cudaGraphRemoveDependencies(graph, from, to, data, count) => driver!(in c, cuGraphRemoveDependencies_v2(graph, from, to, data, count)),

    cudaGraphInstantiate(out, graph, flags) => driver!(in c, cuGraphInstantiateWithFlags(out, graph, flags)),
    cudaGraphInstantiateWithFlags(out, graph, flags) => driver!(in c, cuGraphInstantiateWithFlags(out, graph, flags)),
    cudaGraphInstantiateWithParams(out, graph, params) => driver!(in c, cuGraphInstantiateWithParams(out, graph, params)),
    cudaGraphExecGetFlags(exec, out) => driver!(in c, cuGraphExecGetFlags(exec, out)),
    cudaGraphExecUpdate(exec, graph, out) => driver!(in c, cuGraphExecUpdate_v2(exec, graph, out)),
    cudaGraphExecDestroy(exec) => driver!(in c, cuGraphExecDestroy(exec)),
    cudaGraphNodeSetEnabled(exec, node, is_enabled) => driver!(in c, cuGraphNodeSetEnabled(exec, node, is_enabled)),
    cudaGraphNodeGetEnabled(exec, node, out) => driver!(in c, cuGraphNodeGetEnabled(exec, node, out)),
    cudaGraphUpload(exec, stream) => driver!(in c, cuGraphUpload(exec, stream)),
    cudaGraphLaunch(exec, stream) => driver!(in c, cuGraphLaunch(exec, stream)),

    cudaGraphAddEmptyNode(out, graph, after, count) => driver!(in c, cuGraphAddEmptyNode(out, graph, after, count)),
    cudaGraphAddKernelNode(out, graph, after, count, it) => driver!(c, cuGraphAddKernelNode(out, graph, after, count, at(&c.kernel_node(it)?))),
    cudaGraphKernelNodeSetParams(node, it) => driver!(c, cuGraphKernelNodeSetParams(node, at(&c.kernel_node(it)?))),
    cudaGraphExecKernelNodeSetParams(exec, node, it) => driver!(c, cuGraphExecKernelNodeSetParams(exec, node, at(&c.kernel_node(it)?))),
    cudaGraphKernelNodeGetParams(node, out) => {
        let it: Kernel = output(|out| driver!(in c, cuGraphKernelNodeGetParams(node, out)))?;
        store(out, Kernel { func: CUfunction(host_function(it.func.0 as u64) as _), ..it })
    },
    cudaGraphAddMemcpyNode(out, graph, after, count, it) => driver!(in c, cuGraphAddMemcpyNode(out, graph, after, count, at(&load::<Copy3D>(it)?.lower(c)?), 0)),
    cudaGraphMemcpyNodeSetParams(node, it) => driver!(in c, cuGraphMemcpyNodeSetParams(node, at(&load::<Copy3D>(it)?.lower(c)?))),
    cudaGraphExecMemcpyNodeSetParams(exec, node, it) => driver!(in c, cuGraphExecMemcpyNodeSetParams(exec, node, at(&load::<Copy3D>(it)?.lower(c)?), 0)),
    cudaGraphAddMemcpyNode1D(out, graph, after, count, dst, src, size, kind: u32) =>
        driver!(in c, cuGraphAddMemcpyNode(out, graph, after, count, at(&c.run_node(dst, src, size, kind)?), 0)),
    cudaGraphMemcpyNodeSetParams1D(node, dst, src, size, kind: u32) => driver!(in c, cuGraphMemcpyNodeSetParams(node, at(&c.run_node(dst, src, size, kind)?))),
    cudaGraphExecMemcpyNodeSetParams1D(exec, node, dst, src, size, kind: u32) =>
        driver!(in c, cuGraphExecMemcpyNodeSetParams(exec, node, at(&c.run_node(dst, src, size, kind)?), 0)),
    cudaGraphMemcpyNodeGetParams(node, out) => store(out, Copy3D::raise(output(|out| driver!(in c, cuGraphMemcpyNodeGetParams(node, out)))?, c)?),
    cudaGraphAddMemcpyNodeToSymbol(out, graph, after, count, symbol, other, size, offset, kind: u32) =>
        driver!(in c, cuGraphAddMemcpyNode(out, graph, after, count, at(&c.part_node([symbol, offset, other, size], kind, TO_DEVICE)?), 0)),
    cudaGraphMemcpyNodeSetParamsToSymbol(node, symbol, other, size, offset, kind: u32) =>
        driver!(in c, cuGraphMemcpyNodeSetParams(node, at(&c.part_node([symbol, offset, other, size], kind, TO_DEVICE)?))),
    cudaGraphExecMemcpyNodeSetParamsToSymbol(exec, node, symbol, other, size, offset, kind: u32) =>
        driver!(in c, cuGraphExecMemcpyNodeSetParams(exec, node, at(&c.part_node([symbol, offset, other, size], kind, TO_DEVICE)?), 0)),
    cudaGraphAddMemcpyNodeFromSymbol(out, graph, after, count, other, symbol, size, offset, kind: u32) =>
        driver!(in c, cuGraphAddMemcpyNode(out, graph, after, count, at(&c.part_node([symbol, offset, other, size], kind, TO_HOST)?), 0)),
    cudaGraphMemcpyNodeSetParamsFromSymbol(node, other, symbol, size, offset, kind: u32) =>
        driver!(in c, cuGraphMemcpyNodeSetParams(node, at(&c.part_node([symbol, offset, other, size], kind, TO_HOST)?))),
    cudaGraphExecMemcpyNodeSetParamsFromSymbol(exec, node, other, symbol, size, offset, kind: u32) =>
        driver!(in c, cuGraphExecMemcpyNodeSetParams(exec, node, at(&c.part_node([symbol, offset, other, size], kind, TO_HOST)?), 0)),
    cudaGraphAddMemsetNode(out, graph, after, count, it) => driver!(in c, cuGraphAddMemsetNode(out, graph, after, count, it, 0)),
    cudaGraphMemsetNodeGetParams(node, out) => driver!(in c, cuGraphMemsetNodeGetParams(node, out)),
    cudaGraphMemsetNodeSetParams(node, it) => driver!(in c, cuGraphMemsetNodeSetParams(node, it)),
    cudaGraphExecMemsetNodeSetParams(exec, node, it) => driver!(in c, cuGraphExecMemsetNodeSetParams(exec, node, it, 0)),
    cudaGraphAddHostNode(out, graph, after, count, it) => driver!(in c, cuGraphAddHostNode(out, graph, after, count, it)),
    cudaGraphHostNodeGetParams(node, out) => driver!(in c, cuGraphHostNodeGetParams(node, out)),
    cudaGraphHostNodeSetParams(node, it) => driver!(in c, cuGraphHostNodeSetParams(node, it)),
    cudaGraphExecHostNodeSetParams(exec, node, it) => driver!(in c, cuGraphExecHostNodeSetParams(exec, node, it)),
    cudaGraphAddEventRecordNode(out, graph, after, count, event) => driver!(in c, cuGraphAddEventRecordNode(out, graph, after, count, event)),
    cudaGraphEventRecordNodeGetEvent(node, out) => driver!(in c, cuGraphEventRecordNodeGetEvent(node, out)),
    cudaGraphEventRecordNodeSetEvent(node, event) => driver!(in c, cuGraphEventRecordNodeSetEvent(node, event)),
    cudaGraphExecEventRecordNodeSetEvent(exec, node, event) => driver!(in c, cuGraphExecEventRecordNodeSetEvent(exec, node, event)),
    cudaGraphAddEventWaitNode(out, graph, after, count, event) => driver!(in c, cuGraphAddEventWaitNode(out, graph, after, count, event)),
    cudaGraphEventWaitNodeGetEvent(node, out) => driver!(in c, cuGraphEventWaitNodeGetEvent(node, out)),
    cudaGraphEventWaitNodeSetEvent(node, event) => driver!(in c, cuGraphEventWaitNodeSetEvent(node, event)),
    cudaGraphExecEventWaitNodeSetEvent(exec, node, event) => driver!(in c, cuGraphExecEventWaitNodeSetEvent(exec, node, event)),
    cudaGraphAddChildGraphNode(out, graph, after, count, child) => driver!(in c, cuGraphAddChildGraphNode(out, graph, after, count, child)),
    cudaGraphChildGraphNodeGetGraph(node, out) => driver!(in c, cuGraphChildGraphNodeGetGraph(node, out)),
    cudaGraphExecChildGraphNodeSetParams(exec, node, child) => driver!(in c, cuGraphExecChildGraphNodeSetParams(exec, node, child)),
    cudaGraphAddMemAllocNode(out, graph, after, count, it) => driver!(in c, cuGraphAddMemAllocNode(out, graph, after, count, it)),
    cudaGraphAddMemFreeNode(out, graph, after, count, address) => driver!(in c, cuGraphAddMemFreeNode(out, graph, after, count, address)),
    cudaGraphMemFreeNodeGetParams(node, out) => driver!(in c, cuGraphMemFreeNodeGetParams(node, out)),
    cudaGraphMemAllocNodeGetParams(node, out) => driver!(in c, cuGraphMemAllocNodeGetParams(node, out)),
    cudaGraphKernelNodeGetAttribute(node, number, out) => driver!(in c, cuGraphKernelNodeGetAttribute(node, number, out)),
    cudaGraphKernelNodeSetAttribute(node, number, value) => driver!(in c, cuGraphKernelNodeSetAttribute(node, number, value)),
    cudaGraphKernelNodeCopyAttributes(to, from) => driver!(in c, cuGraphKernelNodeCopyAttributes(to, from)),
    cudaGraphDebugDotPrint(graph, path, flags) => driver!(in c, cuGraphDebugDotPrint(graph, path, flags)),
    cudaGraphAddNode(out, graph, after, data, count, it) => c.any_node(it, |it| driver!(in c, cuGraphAddNode_v2(out, graph, after, data, count, it))),
    cudaGraphNodeSetParams(node, it) => c.any_node(it, |it| driver!(in c, cuGraphNodeSetParams(node, it))),
    cudaGraphExecNodeSetParams(exec, node, it) => c.any_node(it, |it| driver!(in c, cuGraphExecNodeSetParams(exec, node, it))),

    cudaDeviceGetGraphMemAttribute(device, number, out) => driver!(c, cuDeviceGetGraphMemAttribute(device, number, out)),
    cudaDeviceSetGraphMemAttribute(device, number, value) => driver!(c, cuDeviceSetGraphMemAttribute(device, number, value)),
    cudaDeviceGraphMemTrim(device) => driver!(c, cuDeviceGraphMemTrim(device)),
    cudaUserObjectCreate(out, data, destroy, count, flags) => driver!(in c, cuUserObjectCreate(out, data, destroy, count, flags)),
    cudaUserObjectRetain(object, count) => driver!(in c, cuUserObjectRetain(object, count)),
    cudaUserObjectRelease(object, count) => driver!(in c, cuUserObjectRelease(object, count)),
    cudaGraphRetainUserObject(graph, object, count, flags) => driver!(in c, cuGraphRetainUserObject(graph, object, count, flags)),
    cudaGraphReleaseUserObject(graph, object, count) => driver!(in c, cuGraphReleaseUserObject(graph, object, count)),
}
