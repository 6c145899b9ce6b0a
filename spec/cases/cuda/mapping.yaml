# Virtual memory, values in streams, and handles for other processes.
version: 1
setups:
  memory:
    - n, here = [2 MiB, CUmemLocation(1, 0)]
    - props = CUmemAllocationProp(type=1, location=here)
    - a = cuMemAddressReserve(2 * n, 0, null, 0)
    - h = cuMemCreate(n, props, 0)
  mapped:
    - cuMemMap(a, n, 0, h, 0)
    - cuMemSetAccess(a, n, [CUmemAccessDesc(here, 3)], 1)
cases:
  - id: cuda/mapping/reserve
    with: [memory, mapped]
    steps:
      - assert cuMemGetAllocationGranularity(props, 1) == n
      - cuMemGetAllocationGranularity(props, 2) -> invalid_value
      - cuMemAddressReserve(4096, 0, null, 0) -> invalid_value
      - cuMemAddressReserve(n, 3, null, 0) -> invalid_value
      - cuMemAddressFree(a, 2 * n) -> invalid_value
      - cuMemUnmap(a, 4096) -> invalid_value
      - cuMemUnmap(a, 2 * n)
      - cuMemAddressFree(a, n) -> invalid_value
      - cuMemAddressFree(a, 2 * n)

  - id: cuda/mapping/create
    with: memory
    steps:
      - assert cuMemGetAllocationPropertiesFromHandle(h).location == here
      - cuMemCreate(4096, props, 0) -> invalid_value
      - cuMemCreate(n, CUmemAllocationProp(type=1, location=CUmemLocation(1, 999)), 0) -> invalid_device
      - cuMemCreate(0x1000_0000_0000, props, 0) -> out_of_memory
      - cuMemRelease(0) -> invalid_value
      - cuMemRelease(h)
      - cuMemAddressFree(a, 2 * n)

  - id: cuda/mapping/map
    with: memory
    steps:
      - cuMemMap(a, 2 * n, 0, h, 0) -> not_supported
      - cuMemMap(a + 4096, n, 0, h, 0) -> invalid_value
      - cuMemMap(a + n, n, 0, h, 0)
      - cuMemMap(a + n, n, 0, h, 0) -> invalid_value
      - assert cuMemGetAccess(here, a + n) == 0
      - cuMemGetAddressRange(a + n + 5) -> not_found
      - cuMemGetAccess(here, a) -> invalid_value
      - cuMemGetAccess(CUmemLocation(1, 999), a + n) -> invalid_device
      - cuMemSetAccess(a, 2 * n, [CUmemAccessDesc(here, 3)], 1) -> invalid_value
      - cuMemSetAccess(a + n, n, [CUmemAccessDesc(here, 2)], 1) -> invalid_value
      - cuMemSetAccess(a + n, n, [CUmemAccessDesc(CUmemLocation(2, 0), 3)], 1) -> not_supported
      - cuMemSetAccess(a + n, n, [CUmemAccessDesc(here, 1)], 1)
      - assert cuMemGetAccess(here, a + n) == 1 and cuMemGetAddressRange(a + n + 5) == [a + n, n]
      - assert cuPointerGetAttribute(CU_POINTER_ATTRIBUTE_RANGE_SIZE, a + n) == 2 * n
      - cuMemUnmap(a + n, n)
      - cuMemAddressFree(a, 2 * n)

  - id: cuda/mapping/aliases-and-neighbours
    with: [memory, mapped]
    steps:
      - cuMemMap(a + n, n, 0, h, 0)
      - cuMemSetAccess(a + n, n, [CUmemAccessDesc(here, 3)], 1)
      - cuMemRelease(h)
      - write(a + n - 4, words(1, 2))
      - cuMemsetD32(a + 4, 3, 1)
      - assert read(a, 4) == words(2) and read(a + n - 4, 12) == words(1, 2, 3)
      - assert cuMemRetainAllocationHandle(a + 5) == h
      - cuMemUnmap(a, 2 * n)
      - cuMemAddressFree(a, 2 * n)

  - id: cuda/mapping/export
    with: memory
    steps:
      - cuMemExportToShareableHandle(h, 1, 0) -> invalid_value
      - shareable = cuMemCreate(n, CUmemAllocationProp(type=1, requestedHandleTypes=1, location=here), 0)
      - imported = cuMemImportFromShareableHandle(pointer(cuMemExportToShareableHandle(shareable, 1, 0) % 0x1_0000_0000), 1)
      - cuMemMap(a, n, 0, shareable, 0)
      - cuMemMap(a + n, n, 0, imported, 0)
      - cuMemSetAccess(a, 2 * n, [CUmemAccessDesc(here, 3)], 1)
      - write(a, words(4))
      - assert read(a + n, 4) == words(4)
      - cuMemRelease(imported)
      - cuMemUnmap(a, 2 * n)
      - cuMemAddressFree(a, 2 * n)

  - id: cuda/mapping/misuse
    needs: findings
    with: [memory, mapped]
    steps:
      - cuMemsetD32(a, 1, 1)
      - cuMemUnmap(a, n)
      - expect_finding("free-in-use")
      - cuMemMap(a, n, 0, h, 0)
      - cuMemsetD32(a, 1, 1) -> invalid_value
      - expect_finding("out-of-bounds")
      - cuCtxSynchronize()
      - cuMemUnmap(a, n)
      - cuMemRelease(h)
      - cuMemRelease(h) -> undefined
      - expect_finding("use-after-free")
      - cuMemCreate(n, CUmemAllocationProp(type=1, location=CUmemLocation(2, 0)), 0) -> not_supported
      - cuMemAddressFree(a, 2 * n)

  - id: cuda/mapping/no-link
    needs: findings and devices >= 2 and not access(1, 0)
    with: [memory, mapped]
    steps:
      - cuMemSetAccess(a, n, [CUmemAccessDesc(CUmemLocation(1, 1), 3)], 1) -> invalid_device
      - cuMemUnmap(a, n)
      - cuMemAddressFree(a, 2 * n)

  - id: cuda/stream/values
    steps:
      - s, p = [cuStreamCreate(1), cuMemAlloc(16)]
      - write(p, words(0, 0, 0, 0))
      - cuStreamWriteValue32_v2(s, p, 6, 0)
      - cuStreamWriteValue64_v2(s, p + 8, 0x1_0000_0002, 0)
      - cuStreamWaitValue32_v2(s, p, 0xffff_ffff, CU_STREAM_WAIT_VALUE_GEQ)
      - cuStreamWaitValue32_v2(s, p, 3, CU_STREAM_WAIT_VALUE_AND)
      - cuStreamWaitValue32_v2(s, p, 0xffff_fffe, CU_STREAM_WAIT_VALUE_NOR)
      - cuStreamWaitValue64_v2(s, p + 8, 0x1_0000_0002, CU_STREAM_WAIT_VALUE_EQ)
      - assert read(p, 16) == words(6, 0, 2, 1)
      - cuStreamWriteValue32_v2(s, p + 2, 6, 0) -> invalid_value
      - cuStreamWriteValue32_v2(s, null, 6, 0) -> invalid_value
      - cuStreamWaitValue32_v2(s, p, 6, 4) -> invalid_value
      - cuStreamWaitValue32_v2(s, p, 6, CU_STREAM_WAIT_VALUE_FLUSH) -> not_supported
      - cuCtxSetCurrent(null)
      - cuStreamWriteValue32_v2(null, p, 6, 0) -> invalid_context

  - id: cuda/stream/values/order-two-streams
    needs: findings
    steps:
      - s, t, p = [cuStreamCreate(1), cuStreamCreate(1), cuMemAlloc(12)]
      - write(p, words(0, 0, 0))
      - cuStreamWaitValue32_v2(s, p, 1, CU_STREAM_WAIT_VALUE_EQ)
      - cuMemsetD32Async(p + 4, 5, 1, t)
      - cuStreamWriteValue32_v2(t, p, 1, 0)
      - cuMemcpyDtoDAsync(p + 8, p + 4, 4, s)
      - assert read(p, 12) == words(1, 5, 5)

  - id: cuda/stream/values/order-no-more-than-they-wait-for
    needs: findings
    steps:
      - s, t, p = [cuStreamCreate(1), cuStreamCreate(1), cuMemAlloc(12)]
      - write(p, words(0, 0, 0))
      - cuStreamWriteValue32_v2(t, p, 1, 0)
      - cuStreamWaitValue32_v2(s, p, 1, 0)
      - cuStreamSynchronize(s)
      - cuMemsetD32Async(p + 4, 5, 1, t)
      - cuMemcpyDtoDAsync(p + 8, p + 4, 4, s)
      - expect_finding("race")

  - id: cuda/stream/values/a-race-beside-a-wait-is-found-when-it-ends
    needs: findings
    steps:
      - s, t, p = [cuStreamCreate(1), cuStreamCreate(1), cuMemAlloc(12)]
      - write(p, words(1, 0, 0))
      - cuStreamWaitValue32_v2(s, p, 1, 0)
      - cuMemcpyDtoDAsync(p + 8, p + 4, 4, s)
      - cuMemsetD32Async(p + 4, 5, 1, t)
      - cuStreamSynchronize(s)
      - expect_finding("race")

  - id: cuda/stream/values/the-host-fills-a-source-and-then-sets-the-flag
    needs: findings
    steps:
      - s, h, flag, p = [cuStreamCreate(1), cuMemAllocHost(4), cuMemAllocHost(4), cuMemAlloc(4)]
      - poke(flag, words(0))
      - cuStreamWaitValue32_v2(s, flag, 1, 0)
      - cuMemcpyHtoDAsync(p, h, 4, s)
      - poke(h, words(7))
      - poke(flag, words(1))
      - cuStreamSynchronize(s)
      - assert read(p, 4) == words(7)

  - id: cuda/ipc/memory
    steps:
      - p = cuMemAlloc(64)
      - handle = cuIpcGetMemHandle(p + 4)
      - cuIpcGetMemHandle(cuMemAllocHost(4)) -> invalid_value
      - cuIpcOpenMemHandle_v2(handle, 1) -> invalid_context
      - cuIpcOpenMemHandle_v2(handle, 2) -> invalid_value
      - cuIpcOpenMemHandle_v2(CUipcMemHandle(), 1) -> invalid_value
      - cuIpcCloseMemHandle(p) -> invalid_value
      - cuCtxSetCurrent(null)
      - cuIpcGetMemHandle(p) -> invalid_context
      - cuIpcOpenMemHandle_v2(handle, 1) -> invalid_context

  - id: cuda/ipc/events
    steps:
      - e = cuEventCreate(6)
      - handle = cuIpcGetEventHandle(e)
      - cuIpcGetEventHandle(cuEventCreate(0)) -> invalid_handle
      - cuIpcGetEventHandle(null) -> invalid_value
      - cuIpcOpenEventHandle(handle) -> invalid_context
      - cuIpcOpenEventHandle(CUipcEventHandle()) -> map_failed
      - cuIpcOpenEventHandle(handle, event=null) -> invalid_value
      - cuCtxSetCurrent(null)
      - cuIpcOpenEventHandle(handle) -> invalid_context

  - id: cuda/ipc/destroyed-event
    needs: findings
    steps:
      - e = cuEventCreate(6)
      - cuEventDestroy(e)
      - cuIpcGetEventHandle(e) -> undefined
      - expect_finding("use-after-free")

  - id: cuda/mapping/access-of-which-device
    with: [memory, mapped]
    steps:
      - cuMemSetAccess(a, n, [CUmemAccessDesc(CUmemLocation(1, -1), 3)], 1) -> invalid_value
      - cuMemSetAccess(a, n, [CUmemAccessDesc(CUmemLocation(1, cuDeviceGetCount()), 3)], 1) -> invalid_value
      - cuMemSetAccess(a, n, [CUmemAccessDesc(here, 1)], 1)
      - cuMemUnmap(a, n)
      - cuMemRelease(h)
      - cuMemAddressFree(a, 2 * n)
