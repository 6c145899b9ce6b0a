# Graphs that are built node by node, and their launches.
version: 1
setups:
  graph:
    - g = cuGraphCreate(0)
    - p = cuMemAlloc(16)
    - write(p, words(0, 0, 0, 0))
  nodes:
    - a, b, c = [cuGraphAddEmptyNode(g, null, 0), cuGraphAddEmptyNode(g, null, 0), cuGraphAddEmptyNode(g, null, 0)]
  fill:
    - ones = CUDA_MEMSET_NODE_PARAMS(dst=p, value=1, elementSize=4, width=1, height=1)
    - twos = CUDA_MEMSET_NODE_PARAMS(dst=p, value=2, elementSize=4, width=1, height=1)
    - fill = cuGraphAddMemsetNode(g, null, 0, ones, ctx)
cases:
  - id: cuda/graph/create-and-destroy
    with: graph
    steps:
      - cuGraphCreate(1) -> invalid_value
      - cuGraphCreate(0, graph=null) -> invalid_value
      - x = cuGraphInstantiateWithFlags(g, 9)
      - assert cuGraphExecGetFlags(x) == 1
      - cuGraphUpload(x, null)
      - cuGraphLaunch(x, null)
      - cuGraphLaunch(null, null) -> invalid_value
      - cuGraphInstantiateWithFlags(g, 16) -> invalid_value
      - cuGraphInstantiateWithFlags(g, 2) -> invalid_value
      - cuGraphExecDestroy(null) -> invalid_value
      - cuGraphDestroy(null) -> invalid_value
      - cuGraphExecDestroy(x)
      - cuGraphDestroy(g)

  - id: cuda/graph/before-init
    bare: true
    steps:
      - cuGraphCreate(0) -> not_initialized
      - cuMemAddressReserve(2 MiB, 0, null, 0) -> not_initialized
      - cuMemCreate(2 MiB, CUmemAllocationProp(type=1, location=CUmemLocation(1, 0)), 0) -> not_initialized
      - cuMemImportFromShareableHandle(null, 1) -> not_initialized
      - cuInit(0)
      - cuGraphDestroy(cuGraphCreate(0))

  - id: cuda/graph/no-context
    with: graph
    steps:
      - x = cuGraphInstantiateWithFlags(g, 0)
      - cuCtxSetCurrent(null)
      - cuGraphAddEmptyNode(g, null, 0)
      - cuGraphInstantiateWithFlags(g, 0) -> invalid_context
      - cuGraphLaunch(x, null) -> invalid_context
      - cuGraphUpload(x, null) -> invalid_context

  - id: cuda/graph/edges
    with: [graph, nodes]
    steps:
      - cuGraphAddDependencies(g, [a, b], [b, c], 2)
      - cuGraphAddDependencies(g, [a], [b], 1) -> invalid_value
      - cuGraphAddDependencies(g, [a], [a], 1) -> invalid_value
      - cuGraphAddEmptyNode(g, [a, a], 2) -> invalid_value
      - cuGraphAddEmptyNode(g, null, 1) -> invalid_value
      - cuGraphAddEmptyNode(cuGraphCreate(0), [a], 1) -> invalid_value
      - assert cuGraphGetNodes(g, [null, null, null], 3) == [[a, b, c], 3]
      - assert cuGraphGetRootNodes(g, [null], 1) == [[a], 1]
      - assert cuGraphGetEdges(g, [null, null], [null, null], 2) == [[a, b], [b, c], 2]
      - assert cuGraphNodeGetDependencies(b, [null, null], 2) == [[a, null], 1]
      - assert cuGraphNodeGetDependentNodes(b, [null], 1) == [[c], 1]
      - cuGraphAddDependencies(g, [c], [a], 1)
      - cuGraphInstantiateWithFlags(g, 0) -> invalid_value
      - cuGraphRemoveDependencies(g, [a], [c], 1) -> invalid_value
      - cuGraphRemoveDependencies(g, [c], [a], 1)
      - cuGraphDestroyNode(b)
      - assert cuGraphGetRootNodes(g, [null, null], 2)[1] == 2

  - id: cuda/graph/runs-in-the-order-of-its-edges
    with: [graph, fill]
    steps:
      - row = CUDA_MEMCPY3D(srcMemoryType=2, srcDevice=p, dstMemoryType=2, dstDevice=p + 4, WidthInBytes=4, Height=1, Depth=1)
      - again = cuGraphAddMemsetNode(g, null, 0, twos, ctx)
      - copy = cuGraphAddMemcpyNode(g, [fill], 1, row, ctx)
      - cuGraphAddDependencies(g, [copy], [again], 1)
      - t = task(0)
      - cuGraphAddHostNode(g, [fill], 1, CUDA_HOST_NODE_PARAMS(fn=host_function, userData=t))
      - cuGraphLaunch(cuGraphInstantiateWithFlags(g, 0), null)
      - assert read(p, 8) == words(2, 1) and done(t)
      - assert cuGraphNodeGetType(copy) == CU_GRAPH_NODE_TYPE_MEMCPY and cuGraphMemcpyNodeGetParams(copy).dstDevice == p + 4

  - id: cuda/graph/bad-nodes
    with: [graph, fill]
    steps:
      - cuGraphAddMemsetNode(g, null, 0, CUDA_MEMSET_NODE_PARAMS(dst=p, elementSize=3, width=1, height=1), ctx) -> invalid_value
      - cuGraphAddMemsetNode(g, null, 0, CUDA_MEMSET_NODE_PARAMS(dst=p, elementSize=4, height=1), ctx) -> invalid_value
      - cuGraphAddMemsetNode(g, null, 0, CUDA_MEMSET_NODE_PARAMS(dst=p + 1, elementSize=4, width=1, height=1), ctx) -> invalid_value
      - cuGraphMemcpyNodeGetParams(fill) -> invalid_value
      - cuGraphMemcpyNodeGetParams(cuGraphAddMemcpyNode(g, null, 0, CUDA_MEMCPY3D(srcMemoryType=2, srcDevice=p, dstMemoryType=2, dstDevice=p + 4, WidthInBytes=4, Height=1, Depth=1), ctx))

  - id: cuda/graph/an-executable-is-a-copy
    with: [graph, fill]
    steps:
      - x = cuGraphInstantiateWithFlags(g, 0)
      - cuGraphMemsetNodeSetParams(fill, twos)
      - assert cuGraphMemsetNodeGetParams(fill).value == 2
      - cuGraphLaunch(x, null)
      - assert read(p, 4) == words(1)
      - assert cuGraphExecUpdate_v2(x, g).result == CU_GRAPH_EXEC_UPDATE_SUCCESS
      - cuGraphLaunch(x, null)
      - assert read(p, 4) == words(2)
      - cuGraphExecMemsetNodeSetParams(x, fill, ones, ctx)
      - cuGraphNodeSetEnabled(x, fill, 0)
      - cuGraphLaunch(x, null)
      - assert read(p, 4) == words(2) and cuGraphNodeGetEnabled(x, fill) == 0
      - cuGraphNodeSetEnabled(x, fill, 1)
      - cuGraphLaunch(x, null)
      - assert read(p, 4) == words(1)
      - cuGraphAddEmptyNode(g, null, 0)
      - cuGraphExecUpdate_v2(x, g) -> graph_exec_update_failure
      - assert outputs()[0].result == CU_GRAPH_EXEC_UPDATE_ERROR_TOPOLOGY_CHANGED

  - id: cuda/graph/a-child-is-a-copy
    with: [graph, fill]
    steps:
      - clone, parent = [cuGraphClone(g), cuGraphCreate(0)]
      - cuGraphMemsetNodeSetParams(cuGraphNodeFindInClone(fill, clone), twos)
      - child = cuGraphChildGraphNodeGetGraph(cuGraphAddChildGraphNode(parent, null, 0, clone))
      - cuGraphDestroy(clone)
      - cuGraphDestroy(child) -> invalid_value
      - cuGraphInstantiateWithFlags(child, 0) -> not_supported
      - cuGraphLaunch(cuGraphInstantiateWithFlags(parent, 0), null)
      - assert read(p, 4) == words(2) and cuGraphMemsetNodeGetParams(fill).value == 1

  - id: cuda/graph/events
    with: [graph, fill]
    steps:
      - e, s, t = [cuEventCreate(0), cuStreamCreate(1), cuStreamCreate(1)]
      - assert cuGraphEventRecordNodeGetEvent(cuGraphAddEventRecordNode(g, [fill], 1, e)) == e
      - later = cuGraphCreate(0)
      - cuGraphAddMemsetNode(later, [cuGraphAddEventWaitNode(later, null, 0, e)], 1, twos, ctx)
      - cuGraphLaunch(cuGraphInstantiateWithFlags(g, 0), s)
      - cuGraphLaunch(cuGraphInstantiateWithFlags(later, 0), t)
      - assert read(p, 4) == words(2)

  - id: cuda/graph/memory-of-which-device
    with: graph
    steps:
      - last = cuDeviceGetCount() - 1
      - cuGraphAddMemAllocNode(g, null, 0, CUDA_MEM_ALLOC_NODE_PARAMS(CUmemPoolProps(allocType=1, location=CUmemLocation(1, -1)), bytesize=4)) -> invalid_value
      - cuGraphAddMemAllocNode(g, null, 0, CUDA_MEM_ALLOC_NODE_PARAMS(CUmemPoolProps(allocType=1, location=CUmemLocation(1, last + 1)), bytesize=4)) -> invalid_value
      - cuGraphAddMemAllocNode(g, null, 0, CUDA_MEM_ALLOC_NODE_PARAMS(CUmemPoolProps(allocType=1, location=CUmemLocation(1, last)), bytesize=4))

  - id: cuda/graph/memory
    with: graph
    steps:
      - props = CUmemPoolProps(allocType=1, location=CUmemLocation(1, 0))
      - cuGraphAddMemAllocNode(g, null, 0, CUDA_MEM_ALLOC_NODE_PARAMS(poolProps=props)) -> invalid_value
      - node, made = cuGraphAddMemAllocNode(g, null, 0, CUDA_MEM_ALLOC_NODE_PARAMS(poolProps=props, bytesize=4))
      - cuGraphClone(g) -> not_supported
      - x = cuGraphInstantiateWithFlags(g, 0)
      - cuGraphInstantiateWithFlags(g, 0) -> not_supported
      - cuGraphLaunch(x, null)
      - write(made.dptr, words(5))
      - cuGraphLaunch(x, null) -> invalid_value
      - freeing = cuGraphCreate(0)
      - cuGraphAddMemFreeNode(freeing, null, 0, made.dptr)
      - y = cuGraphInstantiateWithFlags(freeing, 0)
      - cuGraphLaunch(y, null)
      - cuGraphLaunch(y, null) -> invalid_value
      - cuGraphLaunch(x, null)
      - cuCtxSynchronize()
      - cuMemFree(made.dptr)

  - id: cuda/graph/misuse/nodes-that-no-edge-orders
    needs: findings
    with: [graph, fill]
    steps:
      - cuGraphAddMemsetNode(g, null, 0, twos, ctx)
      - cuGraphLaunch(cuGraphInstantiateWithFlags(g, 0), null)
      - expect_finding("race")

  - id: cuda/graph/misuse/freed-memory
    needs: findings
    with: [graph, fill]
    steps:
      - x = cuGraphInstantiateWithFlags(g, 0)
      - cuMemFree(p)
      - cuGraphLaunch(x, null) -> invalid_value
      - expect_finding("use-after-free")

  - id: cuda/graph/misuse/after-its-end
    needs: findings
    with: [graph, fill]
    steps:
      - x = cuGraphInstantiateWithFlags(g, 0)
      - cuGraphExecDestroy(x)
      - cuGraphDestroy(g)
      - cuGraphExecDestroy(x) -> undefined
      - expect_finding("double-free")
      - cuGraphDestroy(g) -> undefined
      - expect_finding("double-free")
      - cuGraphNodeGetType(fill) -> undefined
      - expect_finding("use-after-free")

  - id: cuda/graph/not-modelled
    needs: findings
    with: [graph, nodes]
    steps:
      - cuGraphAddDependencies_v2(g, [a], [b], [CUgraphEdgeData(from_port=1)], 1) -> not_supported
      - cuGraphAddDependencies_v2(g, [a], [b], [CUgraphEdgeData()], 1)
      - cuGraphInstantiateWithFlags(g, 4) -> not_supported
      - cuGraphAddNode(g, null, 0, CUgraphNodeParams(14)) -> invalid_value
      - cuGraphInstantiateWithFlags(g, 1)

  - id: cuda/graph/node-of-any-kind
    with: graph
    steps:
      - cuGraphAddNode(g, null, 0, CUgraphNodeParams(99)) -> invalid_value
      - cuGraphAddNode(g, null, 0, null) -> invalid_value
      - empty, params = cuGraphAddNode(g, null, 0, CUgraphNodeParams(CU_GRAPH_NODE_TYPE_EMPTY))
      - ones = CUgraphNodeParams(CU_GRAPH_NODE_TYPE_MEMSET, dst=p, value=1, elementSize=4, width=1, height=1, ctx=ctx)
      - fill, params = cuGraphAddNode_v2(g, [empty], null, 1, ones)
      - cuGraphNodeSetParams(empty, ones) -> invalid_value
      - cuGraphNodeSetParams(fill, CUgraphNodeParams(CU_GRAPH_NODE_TYPE_MEMSET, dst=p + 4, value=2, elementSize=4, width=1, height=1, ctx=ctx))
      - x = cuGraphInstantiateWithFlags(g, 0)
      - cuGraphLaunch(x, null)
      - cuGraphExecNodeSetParams(x, fill, ones)
      - cuGraphLaunch(x, null)
      - assert read(p, 12) == words(1, 2, 0)
      - cuGraphDebugDotPrint(g, file(""), 0)
      - cuGraphDebugDotPrint(g, "/no/such/folder/graph.dot", 0) -> operating_system

  - id: cuda/graph/conditional-is-not-modelled
    needs: findings
    with: graph
    steps:
      - cuGraphAddNode(g, null, 0, CUgraphNodeParams(CU_GRAPH_NODE_TYPE_CONDITIONAL)) -> not_supported
      - cuGraphAddNode(g, null, 0, CUgraphNodeParams(CU_GRAPH_NODE_TYPE_GRAPH, graph=cuGraphCreate(0), ownership=1)) -> not_supported

  - id: cuda/graph/memory-figures
    about: Graphs reserve memory in steps of 32 MiB when they are launched, and keep it until it is trimmed.
    with: graph
    steps:
      - cuDeviceGraphMemTrim(0)
      - cuDeviceSetGraphMemAttribute(0, CU_GRAPH_MEM_ATTR_USED_MEM_HIGH, cell(0))
      - pool = CUmemPoolProps(allocType=1, location=CUmemLocation(1, 0))
      - n, it = cuGraphAddMemAllocNode(g, null, 0, CUDA_MEM_ALLOC_NODE_PARAMS(pool, bytesize=40 MiB))
      - assert cuGraphMemAllocNodeGetParams(n).dptr == it.dptr and cuGraphMemAllocNodeGetParams(n).bytesize == 40 MiB
      - cuGraphAddMemFreeNode(g, [n], 1, it.dptr)
      - x = cuGraphInstantiateWithFlags(g, 0)
      - assert cuDeviceGetGraphMemAttribute(0, CU_GRAPH_MEM_ATTR_USED_MEM_CURRENT) == 0
      - cuGraphLaunch(x, null)
      - cuCtxSynchronize()
      - assert cuDeviceGetGraphMemAttribute(0, CU_GRAPH_MEM_ATTR_RESERVED_MEM_CURRENT) == 64 MiB
      - cuDeviceGraphMemTrim(0)
      - assert cuDeviceGetGraphMemAttribute(0, 2) == 0 and cuDeviceGetGraphMemAttribute(0, 1) == 64 MiB
      - cuDeviceSetGraphMemAttribute(0, 0, cell(0)) -> invalid_value
      - cuDeviceSetGraphMemAttribute(0, 1, cell(1)) -> invalid_value
      - cuDeviceSetGraphMemAttribute(0, 3, cell(0))
      - assert cuDeviceGetGraphMemAttribute(0, 3) == 0
      - cuDeviceGetGraphMemAttribute(0, 4) -> invalid_value
      - cuDeviceGetGraphMemAttribute(99, 0) -> invalid_device
      - cuDeviceSetGraphMemAttribute(99, 1, cell(0)) -> invalid_device
      - cuDeviceGraphMemTrim(99) -> invalid_device

  - id: cuda/graph/memory-after-its-free-node
    needs: findings
    with: graph
    steps:
      - f = cuModuleGetFunction(cuModuleLoadData(cell(".version 7.0 .target sm_70 .address_size 64 .entry put(.param .u64 p) { .reg .b64 a; ld.param.u64 a, [p]; st.global.u32 [a], 1; }")), "put")
      - n, it = cuGraphAddMemAllocNode(g, null, 0, CUDA_MEM_ALLOC_NODE_PARAMS(CUmemPoolProps(allocType=1, location=CUmemLocation(1, 0)), bytesize=64))
      - use = cuGraphAddKernelNode(g, [n], 1, CUDA_KERNEL_NODE_PARAMS_v1(f, 1, 1, 1, 1, 1, 1, kernelParams=[cell(it.dptr)]))
      - cuGraphAddMemFreeNode(g, [use], 1, it.dptr)
      - cuGraphLaunch(cuGraphInstantiateWithFlags(g, 0), null)
      - cuMemcpyDtoD(p, it.dptr, 4)
      - expect_finding("use-after-free")
      - cuLaunchKernel(f, 1, 1, 1, 1, 1, 1, 0, null, [cell(it.dptr)], null)
      - cuCtxSynchronize()
      - expect_finding("use-after-free")

  - id: cuda/graph/user-object
    about: It ends when the program, every graph and every executable graph have let go of it.
    with: graph
    steps:
      - t = task(0)
      - cuUserObjectCreate(t, host_function, 1, 0) -> invalid_value
      - cuUserObjectCreate(t, host_function, 0, 1) -> invalid_value
      - cuUserObjectCreate(t, null, 1, 1) -> invalid_value
      - u = cuUserObjectCreate(t, host_function, 1, 1)
      - cuUserObjectRetain(u, 0) -> invalid_value
      - cuUserObjectRetain(u, 0x8000_0000) -> invalid_value
      - cuUserObjectRetain(null, 1) -> invalid_value
      - cuUserObjectRetain(u, 0x7fff_ffff)
      - cuUserObjectRelease(u, 0x7fff_ffff)
      - cuUserObjectRetain(u, 2)
      - cuUserObjectRelease(u, 2)
      - cuGraphRetainUserObject(g, u, 1, 2) -> invalid_value
      - cuGraphRetainUserObject(g, u, 2, 0)
      - cuGraphReleaseUserObject(g, u, 2)
      - cuGraphRetainUserObject(g, u, 1, CU_GRAPH_USER_OBJECT_MOVE)
      - parent = cuGraphCreate(0)
      - cuGraphAddChildGraphNode(parent, null, 0, g)
      - x = cuGraphInstantiateWithFlags(parent, 0)
      - cuGraphDestroy(g)
      - cuGraphDestroy(parent)
      - assert not done(t)
      - cuGraphExecDestroy(x)

  - id: cuda/graph/user-object-ends
    needs: findings
    with: graph
    steps:
      - t = task(0)
      - u = cuUserObjectCreate(t, host_function, 1, 1)
      - cuUserObjectRelease(u, 2) -> undefined
      - cuGraphRetainUserObject(g, u, 1, CU_GRAPH_USER_OBJECT_MOVE)
      - x = cuGraphInstantiateWithFlags(g, 0)
      - cuGraphDestroy(g)
      - cuGraphLaunch(x, null)
      - cuGraphExecDestroy(x)
      - cuCtxSynchronize()
      - assert done(t)
      - cuUserObjectRetain(u, 1) -> undefined
