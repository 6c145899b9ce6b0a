# Primary and created contexts, and each thread's stack of them.
version: 1
setups:
  objects:
    - p = cuMemAlloc(64)
    - write(p, noise(1, 64))
    - h = pages(page_size)
    - s = cuStreamCreate(0)
    - e = cuEventCreate(0)
    - cuEventRecord(e, s)
cases:
  - id: cuda/context/none/refused
    steps:
      - h = pages(page_size)
      - assert cuCtxPopCurrent() == ctx
      - cuCtxPopCurrent() -> invalid_context
      - cuCtxGetDevice() -> invalid_context
      - cuCtxGetFlags() -> invalid_context
      - cuCtxSynchronize() -> invalid_context
      - cuCtxGetId(null) -> invalid_context
      - cuCtxGetLimit(CU_LIMIT_STACK_SIZE) -> invalid_context
      - cuCtxGetStreamPriorityRange() -> invalid_context
      - cuCtxEnablePeerAccess(ctx, 1) -> invalid_context
      - cuMemAlloc(0) -> invalid_context
      - cuMemAllocHost(16) -> invalid_context
      - cuMemAllocManaged(16, CU_MEM_ATTACH_GLOBAL) -> invalid_context
      - cuMemAllocAsync(16, null) -> invalid_context
      - cuMemGetInfo() -> invalid_context
      - cuMemHostRegister(h, page_size, 0) -> invalid_context
      - cuMemcpyHtoD(null, null, 0) -> invalid_context
      - cuMemsetD8(null, 0, 0) -> invalid_context
      - cuStreamCreate(0) -> invalid_context
      - cuEventCreate(0) -> invalid_context
      - cuModuleLoadData(ptx) -> invalid_context
      - cuCtxPushCurrent(ctx)
      - cuMemAlloc(16)
  - id: cuda/context/none/default-streams
    for: {s: ["null", CU_STREAM_LEGACY, CU_STREAM_PER_THREAD]}
    steps:
      - cuStreamSynchronize(s)
      - cuCtxPopCurrent()
      - cuStreamSynchronize(s) -> invalid_context
      - cuStreamQuery(s) -> invalid_context
      - cuStreamGetFlags(s) -> invalid_context
  - id: cuda/context/none/objects-know-their-own
    with: objects
    steps:
      - cuCtxPopCurrent()
      - cuMemsetD8Async(p, 7, 64, s)
      - cuMemcpyDtoHAsync(h, p, 64, s)
      - cuStreamSynchronize(s)
      - assert peek(h, 64) == repeat(bytes(7), 64)
      - assert cuStreamGetCtx(s) == ctx and cuCtxGetDevice_v2(ctx) == 0
      - cuCtxSynchronize_v2(ctx)
      - cuEventSynchronize(e)
      - cuEventDestroy(e)
      - cuStreamDestroy(s)
      - cuMemFree(p)
  - id: cuda/context/none/pointer-queries
    with: objects
    steps:
      - assert pointer(cuPointerGetAttribute(CU_POINTER_ATTRIBUTE_DEVICE_POINTER, p)) == p
      - cuCtxPopCurrent()
      - assert cuPointerGetAttribute(CU_POINTER_ATTRIBUTE_RANGE_SIZE, p) == 64
      - cuPointerGetAttribute(CU_POINTER_ATTRIBUTE_DEVICE_POINTER, p) -> invalid_context
      - cuPointerGetAttribute(CU_POINTER_ATTRIBUTE_DEVICE_POINTER, h) -> invalid_value
      - cuMemGetAddressRange(p) -> invalid_context

  - id: cuda/context/stack/null-pops
    steps:
      - cuCtxPushCurrent(null) -> invalid_value
      - cuCtxPushCurrent(ctx)
      - cuCtxSetCurrent(null)
      - assert cuCtxGetCurrent() == ctx
      - cuCtxSetCurrent(null)
      - assert cuCtxGetCurrent() == null
      - cuCtxSetCurrent(null)
  - id: cuda/context/stack/pop-needs-no-output
    steps:
      - cuCtxGetCurrent(context=null) -> invalid_value
      - cuCtxPopCurrent(context=null)
      - assert cuCtxGetCurrent() == null
  - id: cuda/context/stack/one-for-each-thread
    steps:
      - on_thread(1)
      - assert cuCtxGetCurrent() == null
      - cuMemAlloc(16) -> invalid_context
      - cuCtxPushCurrent(ctx)
      - p = cuMemAlloc(16)
      - cuCtxPopCurrent()
      - on_thread(0)
      - assert cuCtxGetCurrent() == ctx
      - cuMemFree(p)
  - id: cuda/context/stack/create-pushes-and-set-replaces
    steps:
      - c = cuCtxCreate(0, 0)
      - assert c != ctx and cuCtxGetCurrent() == c and cuCtxGetId(null) != cuCtxGetId(ctx)
      - cuCtxSetCurrent(ctx)
      - assert cuCtxPopCurrent() == ctx and cuCtxPopCurrent() == ctx
      - assert cuCtxGetCurrent() == null

  - id: cuda/context/create/versions
    steps:
      - c = cuCtxCreate_v3(null, 0, CU_CTX_SCHED_YIELD, 0)
      - assert cuCtxGetFlags() == CU_CTX_SCHED_YIELD
      - cuCtxDestroy(c)
      - c = cuCtxCreate_v4(null, CU_CTX_SCHED_BLOCKING_SYNC | CU_CTX_MAP_HOST, 0)
      - assert cuCtxGetFlags() == 12
      - cuCtxDestroy(c)
      - assert cuCtxGetCurrent() == ctx
  - id: cuda/context/create/bad-flags
    for: {flags: [3, 5, 7, 256]}
    steps:
      - cuCtxCreate(flags, 0) -> invalid_value
      - cuDevicePrimaryCtxSetFlags(0, flags) -> invalid_value
      - assert cuCtxGetCurrent() == ctx
  - id: cuda/context/null-output
    steps:
      - cuCtxCreate(0, 0, context=null) -> invalid_value
      - cuDevicePrimaryCtxRetain(0, context=null) -> invalid_value
      - cuDevicePrimaryCtxGetState(0, active=null) -> invalid_value
      - cuCtxGetFlags(flags=null) -> invalid_value
      - cuCtxGetId(ctx, id=null) -> invalid_value
      - cuCtxGetApiVersion(ctx, version=null) -> invalid_value
      - cuCtxGetLimit(CU_LIMIT_STACK_SIZE, value=null) -> invalid_value
      - cuCtxGetCacheConfig(config=null) -> invalid_value
      - cuCtxGetStreamPriorityRange(least=null, greatest=null)
  - id: cuda/context/queries
    for: {which: [ctx, "null"]}
    steps:
      - assert cuCtxGetApiVersion(which) == 3020 and cuCtxGetDevice_v2(which) == 0
      - assert cuCtxGetId(which) == cuCtxGetId(ctx)
      - cuCtxSynchronize_v2(which)
  - id: cuda/context/destroy/refused
    steps:
      - cuCtxDestroy(null) -> invalid_value
      - cuCtxDestroy(ctx) -> invalid_context
      - cuMemAlloc(16)
  - id: cuda/context/destroy/takes-all-but-pool-memory
    needs: host_registration
    steps:
      - c = cuCtxCreate(0, 0)
      - a, b, r, pool = [allocate(device, 64), allocate(pinned, 64), allocate(registered, 64), allocate(pooled, 64)]
      - cuCtxDestroy(c)
      - cuPointerGetAttribute(CU_POINTER_ATTRIBUTE_RANGE_SIZE, a) -> invalid_value
      - cuPointerGetAttribute(CU_POINTER_ATTRIBUTE_RANGE_SIZE, b) -> invalid_value
      - cuPointerGetAttribute(CU_POINTER_ATTRIBUTE_RANGE_SIZE, r) -> invalid_value
      - assert cuPointerGetAttribute(CU_POINTER_ATTRIBUTE_RANGE_SIZE, pool) == 64
      - cuMemFree(pool)
      - cuMemFree(a) -> invalid_value
      - expect_finding("double-free")
  - id: cuda/context/destroy/stays-on-another-stack
    steps:
      - c = cuCtxCreate(0, 0)
      - on_thread(1)
      - cuCtxDestroy(c)
      - on_thread(0)
      - assert cuCtxGetCurrent() == c and cuCtxGetDevice() == 0
      - cuMemAlloc(16) -> context_is_destroyed
      - expect_finding("use-after-free")
      - assert cuCtxPopCurrent() == c
      - cuMemAlloc(16)
  - id: cuda/context/another/uses-and-frees
    with: objects
    steps:
      - c = cuCtxCreate(0, 0)
      - q = cuMemAlloc(64)
      - assert handle(cuPointerGetAttribute(CU_POINTER_ATTRIBUTE_CONTEXT, p)) == ctx
      - assert handle(cuPointerGetAttribute(CU_POINTER_ATTRIBUTE_CONTEXT, q)) == c
      - cuMemcpyDtoD(q, p, 64)
      - assert read(q, 64) == noise(1, 64)
      - cuMemsetD8Async(p, 1, 64, s)
      - cuStreamSynchronize(s)
      - cuStreamWaitEvent(cuStreamCreate(0), e, 0)
      - cuMemFree(p)
  - id: cuda/context/another/events-and-kernels-stay
    with: objects
    steps:
      - f = cuModuleGetFunction(cuModuleLoadData(ptx), "drygpu_iota")
      - cuCtxCreate(0, 0)
      - own = cuEventCreate(0)
      - cuEventRecord(e, null) -> invalid_handle
      - expect_finding("wrong-context")
      - cuEventRecord(own, s) -> invalid_handle
      - expect_finding("wrong-context")
      - cuEventRecord(own, null)
      - cuEventElapsedTime(e, own) -> invalid_handle
      - cuLaunchKernel(f, 1, 1, 1, 1, 1, 1, 0, null, [cell(p), cell(0), cell(1)], null) -> invalid_handle
      - expect_finding("wrong-context")
      - cuLaunchKernel(f, 1, 1, 1, 1, 1, 1, 0, s, [cell(p), cell(0), cell(1)], null)

  - id: cuda/context/primary/counted
    steps:
      - assert cuDevicePrimaryCtxRetain(0) == ctx
      - p = cuMemAlloc(64)
      - cuDevicePrimaryCtxRelease(0)
      - assert cuDevicePrimaryCtxGetState(0) == [0, 1]
      - cuMemFree(p)
  - id: cuda/context/primary/last-release
    needs: host_registration
    steps:
      - h = allocate(registered, page_size)
      - id, p = [cuCtxGetId(ctx), cuMemAlloc(8)]
      - cuDevicePrimaryCtxRelease(0)
      - assert cuDevicePrimaryCtxGetState(0) == [0, 0]
      - cuDevicePrimaryCtxRelease(0) -> invalid_context
      - expect_finding("double-free")
      - assert cuCtxGetCurrent() == ctx and cuCtxGetDevice() == 0 and cuCtxGetFlags() == 0
      - cuMemAlloc(16) -> context_is_destroyed
      - expect_finding("use-after-free")
      - cuMemFree(p) -> context_is_destroyed
      - expect_finding("use-after-free")
      - cuMemFree(null) -> context_is_destroyed
      - expect_finding("use-after-free")
      - cuStreamQuery(null) -> context_is_destroyed
      - expect_finding("use-after-free")
      - cuCtxGetId(ctx) -> context_is_destroyed
      - expect_finding("use-after-free")
      - cuCtxSynchronize_v2(ctx) -> context_is_destroyed
      - expect_finding("use-after-free")
      - cuCtxGetApiVersion(ctx) -> invalid_context
      - assert cuDevicePrimaryCtxRetain(0) == ctx and cuCtxGetId(ctx) != id
      - cuMemHostUnregister(h) -> host_memory_not_registered
      - cuMemHostRegister(h, page_size, 0)
  - id: cuda/context/primary/reset-keeps-the-count
    steps:
      - cuDevicePrimaryCtxRetain(0)
      - cuDevicePrimaryCtxSetFlags(0, CU_CTX_SCHED_YIELD)
      - cuDevicePrimaryCtxReset(0)
      - assert cuDevicePrimaryCtxGetState(0) == [0, 0]
      - cuCtxSetCurrent(ctx)
      - cuCtxSynchronize() -> context_is_destroyed
      - expect_finding("use-after-free")
      - cuDevicePrimaryCtxRetain(0)
      - cuCtxSynchronize()
      - cuDevicePrimaryCtxRelease(0)
      - cuDevicePrimaryCtxRelease(0)
      - cuDevicePrimaryCtxRelease(0)
      - cuDevicePrimaryCtxRelease(0) -> invalid_context
      - expect_finding("double-free")
  - id: cuda/context/primary/inactive-peer
    steps:
      - cuDevicePrimaryCtxRelease(0)
      - cuCtxCreate(0, 0)
      - cuCtxEnablePeerAccess(ctx, 1) -> invalid_value
      - cuCtxEnablePeerAccess(ctx, 0) -> context_is_destroyed
      - expect_finding("use-after-free")
      - cuCtxDisablePeerAccess(ctx) -> context_is_destroyed
      - expect_finding("use-after-free")
  - id: cuda/context/primary/flags
    steps:
      - cuDevicePrimaryCtxSetFlags(0, CU_CTX_MAP_HOST) -> invalid_value
      - cuDevicePrimaryCtxSetFlags(0, CU_CTX_SCHED_BLOCKING_SYNC)
      - assert cuDevicePrimaryCtxGetState(0) == [CU_CTX_SCHED_BLOCKING_SYNC, 1]
      - assert cuCtxGetFlags() == CU_CTX_SCHED_BLOCKING_SYNC | CU_CTX_MAP_HOST

  - id: cuda/context/limit/defaults
    steps:
      - assert cuCtxGetLimit(CU_LIMIT_STACK_SIZE) == 1 KiB and cuCtxGetLimit(CU_LIMIT_MALLOC_HEAP_SIZE) == 8 MiB
      - assert cuCtxGetCacheConfig() == CU_FUNC_CACHE_PREFER_NONE
  - id: cuda/context/limit/refused
    steps:
      - cuCtxGetLimit(CU_LIMIT_DEV_RUNTIME_SYNC_DEPTH) -> unsupported_limit
      - cuCtxGetLimit(99) -> invalid_value
      - cuCtxSetLimit(99, 1) -> invalid_value
      - cuCtxSetLimit(CU_LIMIT_STACK_SIZE, 1 GiB) -> invalid_value
      - cuCtxSetLimit(CU_LIMIT_MAX_L2_FETCH_GRANULARITY, 256) -> invalid_value
      - cuCtxSetCacheConfig(4) -> invalid_value
      - assert cuCtxGetLimit(CU_LIMIT_MAX_L2_FETCH_GRANULARITY) == 64
  - id: cuda/context/limit/stored
    steps:
      - cuCtxSetLimit(CU_LIMIT_STACK_SIZE, 2048)
      - cuCtxSetLimit(CU_LIMIT_PRINTF_FIFO_SIZE, 2000000)
      - cuCtxSetCacheConfig(CU_FUNC_CACHE_PREFER_L1)
      - assert cuCtxGetLimit(CU_LIMIT_STACK_SIZE) == 2048 and cuCtxGetLimit(CU_LIMIT_PRINTF_FIFO_SIZE) == 2000128
      - assert cuCtxGetCacheConfig() == CU_FUNC_CACHE_PREFER_L1
  - id: cuda/context/limit/least
    steps:
      - cuCtxSetLimit(CU_LIMIT_PRINTF_FIFO_SIZE, 1)
      - cuCtxSetLimit(CU_LIMIT_MALLOC_HEAP_SIZE, 1)
      - cuCtxSetLimit(CU_LIMIT_DEV_RUNTIME_PENDING_LAUNCH_COUNT, 1)
      - assert cuCtxGetLimit(CU_LIMIT_PRINTF_FIFO_SIZE) == 512 KiB and cuCtxGetLimit(CU_LIMIT_MALLOC_HEAP_SIZE) == 4 MiB
      - assert cuCtxGetLimit(CU_LIMIT_DEV_RUNTIME_PENDING_LAUNCH_COUNT) == 32
  - id: cuda/context/limit/stack-is-rounded-when-it-changes
    steps:
      - cuCtxSetLimit(CU_LIMIT_STACK_SIZE, 100)
      - assert cuCtxGetLimit(CU_LIMIT_STACK_SIZE) == 112
      - cuCtxSetLimit(CU_LIMIT_STACK_SIZE, 99)
      - assert cuCtxGetLimit(CU_LIMIT_STACK_SIZE) == 99
  - id: cuda/context/limit/persisting-l2
    about: It goes in sixteenths of the cache, whose size is attribute 38, up to attribute 108.
    steps:
      - limit, step, most = [CU_LIMIT_PERSISTING_L2_CACHE_SIZE, cuDeviceGetAttribute(38, 0) / 16, cuDeviceGetAttribute(108, 0)]
      - assert cuCtxGetLimit(limit) == 3 * step
      - cuCtxSetLimit(limit, step + 1)
      - assert cuCtxGetLimit(limit) == 2 * step
      - cuCtxSetLimit(limit, most + 1) -> invalid_value
      - cuCtxSetLimit(limit, most)
      - cuCtxSetLimit(limit, 3 * step)
  - id: cuda/context/primary/active-peer
    needs: access(0, 1)
    steps:
      - peer = cuDevicePrimaryCtxRetain(1)
      - cuCtxEnablePeerAccess(peer, 0)
      - cuCtxDisablePeerAccess(peer)
  - id: cuda/context/set-flags
    for: {primary: [0, 1]}
    steps:
      - cuCtxSetCurrent([cuCtxCreate(CU_CTX_SCHED_SPIN, 0), ctx][primary])
      - cuCtxSetFlags(CU_CTX_SCHED_BLOCKING_SYNC)
      - cuCtxSetFlags(CU_CTX_SCHED_SPIN | CU_CTX_SCHED_YIELD) -> invalid_value
      - cuCtxSetFlags(0x100) -> invalid_value
      - assert cuCtxGetFlags() & 7 == CU_CTX_SCHED_BLOCKING_SYNC
  - id: cuda/context/primary/state-ignores-set-flags
    steps:
      - cuDevicePrimaryCtxSetFlags(0, CU_CTX_SCHED_SPIN)
      - cuCtxSetFlags(CU_CTX_SCHED_YIELD)
      - assert cuDevicePrimaryCtxGetState(0) == [CU_CTX_SCHED_SPIN, 1]
      - assert cuCtxGetFlags() == CU_CTX_SCHED_YIELD | CU_CTX_MAP_HOST
  - id: cuda/context/primary/state-shows-sync-memops
    steps:
      - cuCtxSetFlags(CU_CTX_SCHED_YIELD | CU_CTX_SYNC_MEMOPS)
      - assert cuDevicePrimaryCtxGetState(0) == [CU_CTX_SYNC_MEMOPS, 1]
      - cuCtxSetFlags(0)
      - assert cuDevicePrimaryCtxGetState(0) == [0, 1]
      - cuDevicePrimaryCtxSetFlags(0, CU_CTX_SYNC_MEMOPS)
      - cuCtxSetFlags(0)
      - assert cuDevicePrimaryCtxGetState(0) == [CU_CTX_SYNC_MEMOPS, 1]
  - id: cuda/context/bank-size-is-fixed
    steps:
      - cuCtxSetSharedMemConfig(3) -> invalid_value
      - cuCtxSetSharedMemConfig(CU_SHARED_MEM_CONFIG_EIGHT_BYTE_BANK_SIZE)
      - assert cuCtxGetSharedMemConfig() == CU_SHARED_MEM_CONFIG_FOUR_BYTE_BANK_SIZE
  - id: cuda/context/detach
    steps:
      - first, second = [cuCtxCreate(0, 0), cuCtxCreate(0, 0)]
      - cuCtxDetach(first) -> invalid_context
      - cuCtxDetach(second)
      - assert cuCtxGetCurrent() == first
      - cuCtxDetach(first)
      - assert cuCtxGetCurrent() == ctx

  - id: cuda/context/stream-destroyed-after-it
    needs: findings
    steps:
      - c = cuCtxCreate(0, 0)
      - s = cuStreamCreate(0)
      - cuCtxDestroy(c)
      - cuStreamDestroy(s) -> undefined
      - expect_finding("use-after-free")
      - cuStreamDestroy(cuStreamCreate(0))
