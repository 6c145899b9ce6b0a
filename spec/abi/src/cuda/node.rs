//! The nodes of graphs, and their parameters.

use std::ffi::{c_int, c_uint, c_void};

use super::{CUDA_MEMCPY3D, CUcontext, CUdeviceptr, CUevent, CUfunction, CUgraph, CUgraphEdgeData, CUgraphExec, CUgraphNode, CUgraphNodeType, CUhostFn, CUkernel, CUmemAccessDesc, CUmemPoolProps, CUresult, CUstream, CUstreamBatchMemOpParams};

crate::declare::topic! {
    handles {}
    integers {
        CUkernelNodeAttrID = c_uint;
        CUgraphChildGraphNodeOwnership = c_uint;
    }
    constants {
        CUkernelNodeAttrID {
            CU_KERNEL_NODE_ATTRIBUTE_COOPERATIVE = 2,
            CU_KERNEL_NODE_ATTRIBUTE_PRIORITY = 8,
        }
        CUgraphChildGraphNodeOwnership {
            CU_GRAPH_CHILD_GRAPH_OWNERSHIP_CLONE = 0,
            CU_GRAPH_CHILD_GRAPH_OWNERSHIP_MOVE = 1,
        }
    }
    structs {
        CUDA_KERNEL_NODE_PARAMS_v1 {
            func: CUfunction,
            gridDimX: c_uint,
            gridDimY: c_uint,
            gridDimZ: c_uint,
            blockDimX: c_uint,
            blockDimY: c_uint,
            blockDimZ: c_uint,
            sharedMemBytes: c_uint,
            kernelParams: *mut *mut c_void,
            extra: *mut *mut c_void,
        }
        CUDA_KERNEL_NODE_PARAMS {
            func: CUfunction,
            gridDimX: c_uint,
            gridDimY: c_uint,
            gridDimZ: c_uint,
            blockDimX: c_uint,
            blockDimY: c_uint,
            blockDimZ: c_uint,
            sharedMemBytes: c_uint,
            kernelParams: *mut *mut c_void,
            extra: *mut *mut c_void,
            kern: CUkernel,
            ctx: CUcontext,
        }
        CUDA_MEMSET_NODE_PARAMS {
            dst: CUdeviceptr,
            pitch: usize,
            value: c_uint,
            elementSize: c_uint,
            width: usize,
            height: usize,
        }
        CUDA_HOST_NODE_PARAMS {
            r#fn: CUhostFn,
            userData: *mut c_void,
        }
        CUDA_MEM_ALLOC_NODE_PARAMS {
            poolProps: CUmemPoolProps,
            accessDescs: *const CUmemAccessDesc,
            accessDescCount: usize,
            bytesize: usize,
            dptr: CUdeviceptr,
        }
        CUDA_BATCH_MEM_OP_NODE_PARAMS {
            ctx: CUcontext,
            count: c_uint,
            paramArray: *mut CUstreamBatchMemOpParams,
            flags: c_uint,
        }
    }
    unions {
        CUkernelNodeAttrValue[8] {
            priority @ 0: c_int,
            base_ptr["accessPolicyWindow"] @ 0: *mut c_void,
            num_bytes["accessPolicyWindow"] @ 8: usize,
            hitRatio["accessPolicyWindow"] @ 16: f32,
            hitProp["accessPolicyWindow"] @ 20: c_uint,
            missProp["accessPolicyWindow"] @ 24: c_uint,
        }
        // From offset 16 on, a node that has no fields here has the struct that its own calls take.
        CUgraphNodeParams[32] {
            r#type @ 0: CUgraphNodeType,
            copyCtx["memcpy"] @ 24: CUcontext,
            copyParams["memcpy"] @ 32: CUDA_MEMCPY3D,
            dst["memset"] @ 16: CUdeviceptr,
            value["memset"] @ 32: c_uint,
            elementSize["memset"] @ 36: c_uint,
            width["memset"] @ 40: usize,
            height["memset"] @ 48: usize,
            ctx["memset"] @ 56: CUcontext,
            graph["graph"] @ 16: CUgraph,
            ownership["graph"] @ 24: CUgraphChildGraphNodeOwnership,
            event["eventWait"] @ 16: CUevent,
            dptr["free"] @ 16: CUdeviceptr,
        }
    }
    /// Nodes, and the attributes that streams share with them.
    functions NodeFunctions -> CUresult {
        cuGraphAddEmptyNode(node: *mut CUgraphNode, graph: CUgraph, after: *const CUgraphNode, count: usize);
        cuGraphAddKernelNode(
            node: *mut CUgraphNode,
            graph: CUgraph,
            after: *const CUgraphNode,
            count: usize,
            params: *const CUDA_KERNEL_NODE_PARAMS_v1,
        );
        cuGraphKernelNodeGetParams(node: CUgraphNode, params: *mut CUDA_KERNEL_NODE_PARAMS_v1);
        cuGraphKernelNodeSetParams(node: CUgraphNode, params: *const CUDA_KERNEL_NODE_PARAMS_v1);
        cuGraphExecKernelNodeSetParams(exec: CUgraphExec, node: CUgraphNode, params: *const CUDA_KERNEL_NODE_PARAMS_v1);
        cuGraphAddKernelNode_v2(
            node: *mut CUgraphNode,
            graph: CUgraph,
            after: *const CUgraphNode,
            count: usize,
            params: *const CUDA_KERNEL_NODE_PARAMS,
        );
        cuGraphKernelNodeGetParams_v2(node: CUgraphNode, params: *mut CUDA_KERNEL_NODE_PARAMS);
        cuGraphKernelNodeSetParams_v2(node: CUgraphNode, params: *const CUDA_KERNEL_NODE_PARAMS);
        cuGraphExecKernelNodeSetParams_v2(exec: CUgraphExec, node: CUgraphNode, params: *const CUDA_KERNEL_NODE_PARAMS);
        cuGraphKernelNodeGetAttribute(
            node: CUgraphNode,
            attribute: CUkernelNodeAttrID,
            value: *mut CUkernelNodeAttrValue,
        );
        cuGraphKernelNodeSetAttribute(
            node: CUgraphNode,
            attribute: CUkernelNodeAttrID,
            value: *const CUkernelNodeAttrValue,
        );
        cuGraphKernelNodeCopyAttributes(to: CUgraphNode, from: CUgraphNode);
        cuStreamGetAttribute(stream: CUstream, attribute: CUkernelNodeAttrID, value: *mut CUkernelNodeAttrValue);
        cuStreamSetAttribute(stream: CUstream, attribute: CUkernelNodeAttrID, value: *const CUkernelNodeAttrValue);
        cuStreamCopyAttributes(to: CUstream, from: CUstream);
        cuCtxResetPersistingL2Cache();
        cuGraphAddMemcpyNode(
            node: *mut CUgraphNode,
            graph: CUgraph,
            after: *const CUgraphNode,
            count: usize,
            params: *const CUDA_MEMCPY3D,
            context: CUcontext,
        );
        cuGraphMemcpyNodeGetParams(node: CUgraphNode, params: *mut CUDA_MEMCPY3D);
        cuGraphMemcpyNodeSetParams(node: CUgraphNode, params: *const CUDA_MEMCPY3D);
        cuGraphExecMemcpyNodeSetParams(
            exec: CUgraphExec,
            node: CUgraphNode,
            params: *const CUDA_MEMCPY3D,
            context: CUcontext,
        );
        cuGraphAddMemsetNode(
            node: *mut CUgraphNode,
            graph: CUgraph,
            after: *const CUgraphNode,
            count: usize,
            params: *const CUDA_MEMSET_NODE_PARAMS,
            context: CUcontext,
        );
        cuGraphMemsetNodeGetParams(node: CUgraphNode, params: *mut CUDA_MEMSET_NODE_PARAMS);
        cuGraphMemsetNodeSetParams(node: CUgraphNode, params: *const CUDA_MEMSET_NODE_PARAMS);
        cuGraphExecMemsetNodeSetParams(
            exec: CUgraphExec,
            node: CUgraphNode,
            params: *const CUDA_MEMSET_NODE_PARAMS,
            context: CUcontext,
        );
        cuGraphAddHostNode(
            node: *mut CUgraphNode,
            graph: CUgraph,
            after: *const CUgraphNode,
            count: usize,
            params: *const CUDA_HOST_NODE_PARAMS,
        );
        cuGraphHostNodeGetParams(node: CUgraphNode, params: *mut CUDA_HOST_NODE_PARAMS);
        cuGraphHostNodeSetParams(node: CUgraphNode, params: *const CUDA_HOST_NODE_PARAMS);
        cuGraphExecHostNodeSetParams(exec: CUgraphExec, node: CUgraphNode, params: *const CUDA_HOST_NODE_PARAMS);
        cuGraphAddBatchMemOpNode(
            node: *mut CUgraphNode,
            graph: CUgraph,
            after: *const CUgraphNode,
            count: usize,
            params: *const CUDA_BATCH_MEM_OP_NODE_PARAMS,
        );
        cuGraphBatchMemOpNodeGetParams(node: CUgraphNode, params: *mut CUDA_BATCH_MEM_OP_NODE_PARAMS);
        cuGraphBatchMemOpNodeSetParams(node: CUgraphNode, params: *const CUDA_BATCH_MEM_OP_NODE_PARAMS);
        cuGraphExecBatchMemOpNodeSetParams(
            exec: CUgraphExec,
            node: CUgraphNode,
            params: *const CUDA_BATCH_MEM_OP_NODE_PARAMS,
        );
        cuGraphAddEventRecordNode(
            node: *mut CUgraphNode,
            graph: CUgraph,
            after: *const CUgraphNode,
            count: usize,
            event: CUevent,
        );
        cuGraphEventRecordNodeGetEvent(node: CUgraphNode, event: *mut CUevent);
        cuGraphEventRecordNodeSetEvent(node: CUgraphNode, event: CUevent);
        cuGraphExecEventRecordNodeSetEvent(exec: CUgraphExec, node: CUgraphNode, event: CUevent);
        cuGraphAddEventWaitNode(
            node: *mut CUgraphNode,
            graph: CUgraph,
            after: *const CUgraphNode,
            count: usize,
            event: CUevent,
        );
        cuGraphEventWaitNodeGetEvent(node: CUgraphNode, event: *mut CUevent);
        cuGraphEventWaitNodeSetEvent(node: CUgraphNode, event: CUevent);
        cuGraphExecEventWaitNodeSetEvent(exec: CUgraphExec, node: CUgraphNode, event: CUevent);
        cuGraphAddChildGraphNode(
            node: *mut CUgraphNode,
            graph: CUgraph,
            after: *const CUgraphNode,
            count: usize,
            child: CUgraph,
        );
        cuGraphChildGraphNodeGetGraph(node: CUgraphNode, child: *mut CUgraph);
        cuGraphExecChildGraphNodeSetParams(exec: CUgraphExec, node: CUgraphNode, child: CUgraph);
        cuGraphAddMemAllocNode(
            node: *mut CUgraphNode,
            graph: CUgraph,
            after: *const CUgraphNode,
            count: usize,
            #[updated] params: *mut CUDA_MEM_ALLOC_NODE_PARAMS,
        );
        cuGraphMemAllocNodeGetParams(node: CUgraphNode, params: *mut CUDA_MEM_ALLOC_NODE_PARAMS);
        cuGraphAddMemFreeNode(
            node: *mut CUgraphNode,
            graph: CUgraph,
            after: *const CUgraphNode,
            count: usize,
            address: CUdeviceptr,
        );
        cuGraphMemFreeNodeGetParams(node: CUgraphNode, address: *mut CUdeviceptr);
        cuGraphAddNode(
            node: *mut CUgraphNode,
            graph: CUgraph,
            after: *const CUgraphNode,
            count: usize,
            #[updated] params: *mut CUgraphNodeParams,
        );
        cuGraphAddNode_v2(
            node: *mut CUgraphNode,
            graph: CUgraph,
            after: *const CUgraphNode,
            data: *const CUgraphEdgeData,
            count: usize,
            #[updated] params: *mut CUgraphNodeParams,
        );
        cuGraphNodeSetParams(node: CUgraphNode, #[input] params: *mut CUgraphNodeParams);
        cuGraphExecNodeSetParams(exec: CUgraphExec, node: CUgraphNode, #[input] params: *mut CUgraphNodeParams);
    }
}
