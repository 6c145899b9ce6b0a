# Bugs that hardware hides or punishes at random, and calls that are not modelled. Only the simulator runs these.
version: 1
setups:
  add:
    - f = cuModuleGetFunction(cuModuleLoadData(ptx), "drygpu_add")
    - p = cuMemAlloc(64)
    - cuMemsetD8(p, 0, 64)
    - cuLaunchKernel(f, 1, 1, 1, 16, 1, 1, 0, null, [cell(p), cell(1), cell(16)], null)
    - cuCtxSynchronize()
cases:
  - id: cuda/misuse/copy-beyond-host-memory
    steps:
      - a, b = [pages(64), pages(64)]
      - cuMemcpy(a, b, 64)
      - cuMemcpy(a, b, 0x4_0000_0000_0000) -> undefined
      - expect_finding("out-of-bounds")
  - id: cuda/misuse/destroyed-handle
    steps:
      - s, e = [cuStreamCreate(0), cuEventCreate(0)]
      - cuStreamDestroy(s)
      - cuEventDestroy(e)
      - cuStreamSynchronize(s) -> undefined
      - expect_finding("use-after-free")
      - cuEventQuery(e) -> undefined
      - expect_finding("use-after-free")
      - cuEventDestroy(e) -> undefined
      - expect_finding("double-free")
  - id: cuda/misuse/destroyed-pool
    steps:
      - pool = cuMemPoolCreate(CUmemPoolProps(allocType=1, location=CUmemLocation(CU_MEM_LOCATION_TYPE_DEVICE)))
      - cuMemPoolDestroy(pool)
      - cuMemPoolTrimTo(pool, 0) -> undefined
      - expect_finding("use-after-free")
      - cuMemPoolDestroy(pool) -> undefined
      - expect_finding("double-free")
  - id: cuda/misuse/made-up-handle
    steps:
      - cuEventQuery(handle(0x1234)) -> undefined
      - cuEventQuery(cuEventCreate(0))
  - id: cuda/misuse/no-room-for-name
    steps:
      - cuDeviceGetName(0, 0) -> undefined
      - assert cuDeviceGetName(1, 0) == ""
  - id: cuda/misuse/null-pool-value
    steps:
      - cuMemPoolSetAttribute(cuDeviceGetDefaultMemPool(0), CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, null) -> undefined
      - cuMemPoolSetAttribute(cuDeviceGetDefaultMemPool(0), CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, cell(0))
  - id: cuda/misuse/inactive-peer-context
    steps:
      - cuDevicePrimaryCtxRelease(0)
      - c = cuCtxCreate(0, 0)
      - p, q = [cuMemAlloc(8), cuMemAlloc(8)]
      - cuMemsetD8(p, 0, 8)
      - cuMemcpyPeer(q, c, p, c, 8)
      - cuMemcpyPeer(q, c, p, ctx, 8) -> undefined
  - id: cuda/misuse/overlapping-copy
    needs: findings
    steps:
      - p = cuMemAlloc(64)
      - cuMemsetD8(p, 0, 64)
      - cuMemcpyDtoD(p + 16, p, 16)
      - cuMemcpyDtoD(p + 15, p, 16)
      - expect_finding("undefined-use")
  - id: cuda/misuse/missing-wait
    steps:
      - a, b, p, q = [cuStreamCreate(1), cuStreamCreate(1), cuMemAlloc(8), cuMemAlloc(8)]
      - write(p, noise(1, 8))
      - cuMemsetD8Async(p, 1, 8, a)
      - cuMemcpyDtoDAsync(q, p, 8, b)
      - cuCtxSynchronize()
      - expect_finding("race")
  - id: cuda/misuse/pool-memory-freed-in-use
    needs: findings
    steps:
      - s = cuStreamCreate(1)
      - p = cuMemAllocAsync(8, s)
      - cuMemsetD8Async(p, 1, 8, s)
      - cuMemFree(p)
      - expect_finding("free-in-use")
  - id: cuda/misuse/kernel/freed
    with: add
    steps:
      - cuMemFree(p)
      - cuLaunchKernel(f, 1, 1, 1, 16, 1, 1, 0, null, [cell(p), cell(1), cell(16)], null) -> undefined
      - expect_finding("use-after-free")
      - cuCtxSynchronize() -> illegal_address
      - cuMemAlloc(8) -> illegal_address
      - cuDevicePrimaryCtxReset(0)
  - id: cuda/misuse/kernel/overrun
    with: add
    steps:
      - cuLaunchKernel(f, 1, 1, 1, 17, 1, 1, 0, null, [cell(p), cell(1), cell(17)], null) -> undefined
      - expect_finding("out-of-bounds")
      - cuCtxSynchronize() -> illegal_address
      - cuMemAlloc(8) -> illegal_address
      - cuDevicePrimaryCtxReset(0)
  - id: cuda/misuse/kernel/misaligned
    with: add
    steps:
      - cuLaunchKernel(f, 1, 1, 1, 1, 1, 1, 0, null, [cell(p + 2), cell(1), cell(1)], null) -> undefined
      - cuCtxSynchronize() -> misaligned_address
      - cuMemAlloc(8) -> misaligned_address
      - cuDevicePrimaryCtxReset(0)
  - id: cuda/misuse/kernel/read-only
    needs: read_only_registration
    with: add
    steps:
      - h = pages(64)
      - cuMemHostRegister(h, 64, CU_MEMHOSTREGISTER_READ_ONLY)
      - cuLaunchKernel(f, 1, 1, 1, 1, 1, 1, 0, null, [cell(h), cell(1), cell(1)], null) -> undefined
      - expect_finding("read-only-write")
      - cuCtxSynchronize() -> illegal_address
      - cuMemAlloc(8) -> illegal_address
      - cuDevicePrimaryCtxReset(0)
  - id: cuda/misuse/kernel/peer-not-enabled
    needs: devices >= 2
    with: add
    steps:
      - cuCtxSetCurrent(cuDevicePrimaryCtxRetain(1))
      - f = cuModuleGetFunction(cuModuleLoadData(ptx), "drygpu_add")
      - cuLaunchKernel(f, 1, 1, 1, 1, 1, 1, 0, null, [cell(p), cell(1), cell(1)], null) -> undefined
      - expect_finding("peer-not-enabled")

  - id: cuda/unmodelled/launch
    needs: findings
    with: add
    steps:
      - module = cuModuleLoadData(cell(".version 7.0 .target sm_50 .visible .entry own() { .reg .b32 r; mov.b32 r, %pm0; }"))
      - cuLaunchKernel(cuModuleGetFunction(module, "own"), 1, 1, 1, 1, 1, 1, 0, null, null, null) -> not_supported
  - id: cuda/unmodelled/others
    needs: findings and images
    steps:
      - cuArrayCreate(CUDA_ARRAY_DESCRIPTOR(4, 4, 0xb0, 3)) -> not_supported
      - cuArray3DCreate(CUDA_ARRAY3D_DESCRIPTOR(4, 4, 4, CU_AD_FORMAT_FLOAT, 1, Flags=16)) -> not_supported
      - cuPointerGetAttribute(5, cuMemAlloc(8)) -> not_supported
  - id: cuda/unmodelled/context-affinity
    needs: findings
    steps:
      - cuCtxCreate_v4(cell(words(0, 0, 1, 0, 0, 0)), 0, 0) -> not_supported
      - cuCtxCreate_v4(null, 0, 0)
