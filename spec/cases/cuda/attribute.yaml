# The attributes of streams and of kernel nodes, by number: 1 is an access window, 3 a policy for waits, 8 the priority,
# 9 a map of domains and 10 a domain.
version: 1
setups:
  stream:
    - s = cuStreamCreateWithPriority(0, -2)
    - p = cuMemAlloc(4096)
  node:
    - f = cuModuleGetFunction(cuModuleLoadData(ptx), "drygpu_iota")
    - g = cuGraphCreate(0)
    - launch = CUDA_KERNEL_NODE_PARAMS_v1(f, 1, 1, 1, 1, 1, 1, kernelParams=[cell(cuMemAlloc(4)), cell(0), cell(1)])
    - n = cuGraphAddKernelNode(g, null, 0, launch)
cases:
  - id: cuda/attribute/of-a-stream
    with: stream
    steps:
      - assert cuStreamGetAttribute(s, 8).priority == -2 and cuStreamGetAttribute(s, 3).priority == -1
      - assert cuStreamGetAttribute(s, 10).priority == 0 and cuStreamGetAttribute(s, 1).num_bytes == 0
      - assert cuStreamGetAttribute(s, 9).priority & 0xffff == 0x100
      - cuStreamGetAttribute(s, 2) -> invalid_value
      - cuStreamSetAttribute(s, 0, CUkernelNodeAttrValue()) -> invalid_value
      - cuStreamSetAttribute(s, 8, CUkernelNodeAttrValue(priority=-99))
      - assert cuStreamGetPriority(s) == -5
      - other = cuStreamCreate(0)
      - cuStreamCopyAttributes(other, s)
      - assert cuStreamGetPriority(other) == -5
      - cuCtxResetPersistingL2Cache()

  - id: cuda/attribute/values
    with: stream
    steps:
      - cuStreamSetAttribute(s, 3, CUkernelNodeAttrValue(priority=0)) -> invalid_value
      - cuStreamSetAttribute(s, 3, CUkernelNodeAttrValue(priority=5)) -> invalid_value
      - cuStreamSetAttribute(s, 3, CUkernelNodeAttrValue(priority=1))
      - cuStreamSetAttribute(s, 3, CUkernelNodeAttrValue(priority=4))
      - cuStreamSetAttribute(s, 10, CUkernelNodeAttrValue(priority=2)) -> invalid_value
      - cuStreamSetAttribute(s, 10, CUkernelNodeAttrValue(priority=1))
      - domains = cuDeviceGetAttribute(126, 0)
      - cuStreamSetAttribute(s, 9, CUkernelNodeAttrValue(priority=domains)) -> invalid_value
      - cuStreamSetAttribute(s, 9, CUkernelNodeAttrValue(priority=256 * domains)) -> invalid_value
      - cuStreamSetAttribute(s, 9, CUkernelNodeAttrValue(priority=257 * (domains - 1)))

  - id: cuda/attribute/access-window
    with: stream
    steps:
      - most = cuDeviceGetAttribute(109, 0)
      - cuStreamSetAttribute(s, 1, CUkernelNodeAttrValue(base_ptr=p, num_bytes=most + 1, hitRatio=500)) -> invalid_value
      - cuStreamSetAttribute(s, 1, CUkernelNodeAttrValue(base_ptr=p, num_bytes=min(most, 64), hitRatio=1500)) -> invalid_value
      - cuStreamSetAttribute(s, 1, CUkernelNodeAttrValue(base_ptr=p, num_bytes=min(most, 64), missProp=2)) -> invalid_value
      - cuStreamSetAttribute(s, 1, CUkernelNodeAttrValue(base_ptr=p, num_bytes=min(most, 64), hitRatio=1000, hitProp=2, missProp=1))
      - it = cuStreamGetAttribute(s, 1)
      - assert it.base_ptr == p and it.hitRatio == 1000 and it.missProp == 1

  - id: cuda/attribute/the-largest-window
    with: stream
    steps:
      - cuStreamSetAttribute(s, 1, CUkernelNodeAttrValue(base_ptr=p, num_bytes=cuDeviceGetAttribute(109, 0), hitRatio=0))
      - assert cuStreamGetAttribute(s, 1).num_bytes == cuDeviceGetAttribute(109, 0)

  - id: cuda/attribute/of-a-node
    with: node
    steps:
      - assert cuGraphKernelNodeGetAttribute(n, 8).priority == 0
      - cuGraphKernelNodeGetAttribute(n, 3) -> invalid_value
      - cuGraphKernelNodeSetAttribute(n, 6, CUkernelNodeAttrValue()) -> invalid_value
      - cuGraphKernelNodeSetAttribute(n, 8, CUkernelNodeAttrValue(priority=-1))
      - assert cuGraphKernelNodeGetAttribute(cuGraphNodeFindInClone(n, cuGraphClone(g)), 8).priority == -1
      - empty = cuGraphAddEmptyNode(g, null, 0)
      - cuGraphKernelNodeGetAttribute(empty, 8) -> invalid_value
      - cuGraphKernelNodeCopyAttributes(n, empty) -> invalid_value
      - cuGraphKernelNodeCopyAttributes(cuGraphAddKernelNode(g, null, 0, launch), n)

  - id: cuda/attribute/captured
    about: A captured launch has the priority of its stream.
    with: [stream, node]
    steps:
      - cuStreamBeginCapture(s, 0)
      - cuLaunchKernel(f, 1, 1, 1, 1, 1, 1, 0, s, [cell(p), cell(0), cell(1)], null)
      - nodes, count = cuGraphGetNodes(cuStreamEndCapture(s), [null], 1)
      - assert cuGraphKernelNodeGetAttribute(nodes[0], 8).priority == -2

  - id: cuda/attribute/no-context
    steps:
      - s = cuStreamCreate(0)
      - cuCtxSetCurrent(null)
      - cuCtxResetPersistingL2Cache() -> invalid_context
      - cuStreamGetAttribute(null, 8) -> invalid_context
      - cuStreamCopyAttributes(null, s) -> invalid_context
      - cuStreamCopyAttributes(s, null) -> invalid_context
      - cuStreamBatchMemOp_v2(null, 0, null, 0) -> invalid_context

  - id: cuda/attribute/cooperative-is-not-modelled
    needs: findings
    with: node
    steps:
      - cuGraphKernelNodeSetAttribute(n, 2, CUkernelNodeAttrValue(priority=1)) -> not_supported
