# Allocating and freeing device, pinned and managed memory, and advice about it.
version: 1
cases:
  - id: cuda/alloc/aligned
    needs: shared_memory
    for: {kind: [device, pooled, managed, pinned], size: [1, 513, 3 MiB]}
    steps:
      - a, b = [allocate(kind, size), allocate(kind, size)]
      - assert a % 512 == 0 and b % 512 == 0
      - assert b - a >= size or a - b >= size
      - assert cuMemGetAddressRange(b + size - 1) == [b, size]
  - id: cuda/alloc/zero
    steps:
      - cuMemAlloc(0) -> invalid_value
      - assert outputs() == [null]
      - cuMemAllocManaged(0, CU_MEM_ATTACH_GLOBAL) -> invalid_value
      - assert [cuMemAllocHost(0), cuMemHostAlloc(0, 0), cuMemAllocAsync(0, null)] == [null, null, null]
  - id: cuda/alloc/null-output
    steps:
      - cuMemAlloc(16, address=null) -> invalid_value
      - cuMemAllocHost(16, address=null) -> invalid_value
      - cuMemHostAlloc(16, 0, address=null) -> invalid_value
      - cuMemAllocManaged(16, CU_MEM_ATTACH_GLOBAL, address=null) -> invalid_value
      - cuMemAllocAsync(16, null, address=null) -> invalid_value
      - cuMemAllocPitch(16, 2, 4, address=null) -> invalid_value
      - cuMemAllocPitch(16, 2, 4, pitch=null) -> invalid_value
      - cuMemAllocPitch(16, 2, 4)
  - id: cuda/alloc/too-large
    for: {size: [0x4000000000000, 0x8000000000000000, 0xffffffffffffffff]}
    steps:
      - cuMemAlloc(size) -> out_of_memory
      - assert outputs() == [null]
      - cuMemAllocHost(size) -> out_of_memory
      - cuMemAlloc(16)
  - id: cuda/alloc/more-than-the-device
    steps:
      - cuMemAlloc(cuDeviceTotalMem(0) + 1) -> out_of_memory
      - cuMemAllocPitch(1 GiB, 8192, 4) -> out_of_memory
      - cuMemAllocAsync(8 TiB, null) -> out_of_memory
      - cuMemAlloc(64 MiB)
  - id: cuda/alloc/host-flags
    for: {flags: [0, 1, 2, 3, 4, 7]}
    steps:
      - cuMemHostAlloc(64, flags | 8) -> invalid_value
      - cuMemHostAlloc(0, flags | 256) -> invalid_value
      - h = cuMemHostAlloc(4 MiB, flags)
      - assert cuMemHostGetFlags(h + 9) == flags | CU_MEMHOSTALLOC_DEVICEMAP
  - id: cuda/alloc/managed-flags
    needs: shared_memory
    for: {bad: [0, 3, 4], good: [CU_MEM_ATTACH_GLOBAL, CU_MEM_ATTACH_HOST]}
    steps:
      - cuMemAllocManaged(64, bad) -> invalid_value
      - cuMemAllocManaged(64, good)
  - id: cuda/alloc/no-managed-memory
    needs: not shared_memory
    steps:
      - cuMemAllocManaged(64, CU_MEM_ATTACH_GLOBAL) -> not_supported
      - cuMemAlloc(64)
  - id: cuda/alloc/pitch
    for: {width: [1, 512, 513], element: [4, 16]}
    steps:
      - p, pitch = cuMemAllocPitch(width, 3, element)
      - assert pitch == (width + 511) / 512 * 512
      - assert cuMemGetAddressRange(p) == [p, 3 * pitch]
  - id: cuda/alloc/pitch-refused
    steps:
      - cuMemAllocPitch(0, 4, 4) -> invalid_value
      - cuMemAllocPitch(16, 0, 4) -> invalid_value
      - cuMemAllocPitch(16, 4, 2) -> invalid_value
      - cuMemAllocPitch(16, 4, 32) -> invalid_value
      - cuMemAllocPitch(0xffffffffffffffff, 1, 4) -> invalid_value
      - cuMemAllocPitch(1 TiB, 1 TiB, 4) -> invalid_value
      - cuMemAllocPitch(16, 4, 8)
  - id: cuda/alloc/host-sees-the-device-write
    needs: shared_memory and host_registration
    for: {kind: [managed, pinned, registered]}
    steps:
      - p = allocate(kind, 8)
      - poke(p, repeat(bytes(1), 8))
      - cuMemsetD8Async(p + 2, 9, 2, null)
      - cuCtxSynchronize()
      - assert peek(p, 8) == hex("0101090901010101")

  - id: cuda/free/null
    steps:
      - cuMemFree(null)
      - cuMemFreeHost(null)
      - cuMemFreeAsync(null, null)
      - cuMemHostUnregister(null) -> invalid_value
  - id: cuda/free/device-kinds
    needs: shared_memory
    for: {kind: [device, pooled, managed]}
    steps:
      - p = allocate(kind, 1024)
      - cuMemFreeHost(p) -> invalid_value
      - expect_finding("undefined-use")
      - cuMemHostUnregister(p) -> invalid_value
      - cuMemFree(p + 512) -> invalid_value
      - expect_finding("undefined-use")
      - cuMemFreeAsync(p + 512, null) -> invalid_value
      - expect_finding("undefined-use")
      - cuMemFree(p)
      - cuMemGetAddressRange(p) -> not_found
  - id: cuda/free/pinned
    steps:
      - h = cuMemAllocHost(1024)
      - cuMemFree(h) -> invalid_value
      - expect_finding("undefined-use")
      - cuMemFreeAsync(h, null) -> invalid_value
      - expect_finding("undefined-use")
      - cuMemHostUnregister(h) -> invalid_value
      - cuMemFreeHost(h + 512) -> invalid_value
      - expect_finding("undefined-use")
      - cuMemFreeHost(h)
  - id: cuda/free/not-allocated
    needs: host_registration
    for: {kind: [registered, pageable]}
    steps:
      - h = allocate(kind, page_size)
      - cuMemFree(h) -> invalid_value
      - expect_finding("undefined-use")
      - cuMemFreeHost(h) -> invalid_value
      - expect_finding("undefined-use")
      - cuMemFreeAsync(h, null) -> invalid_value
      - expect_finding("undefined-use")
  - id: cuda/free/twice
    needs: shared_memory
    for: {kind: [device, pooled, managed]}
    steps:
      - keep, p = [allocate(kind, 64), allocate(kind, 64)]
      - cuMemFree(p)
      - cuMemFree(p) -> invalid_value
      - expect_finding("double-free")
  - id: cuda/free/twice-pinned
    steps:
      - keep, h = [cuMemAllocHost(64), cuMemAllocHost(64)]
      - cuMemFreeHost(h)
      - cuMemFreeHost(h) -> invalid_value
      - expect_finding("double-free")
  - id: cuda/free/async-of-other-kinds
    needs: shared_memory
    steps:
      - cuMemFreeAsync(allocate(managed, 64), null) -> not_supported
      - p = cuMemAlloc(64)
      - cuMemFreeAsync(p, null)
      - cuStreamSynchronize(null)
      - cuMemGetAddressRange(p) -> not_found

  - id: cuda/managed/prefetch
    needs: shared_memory
    for: {target: [0, CU_DEVICE_CPU]}
    steps:
      - m = allocate(managed, 8 KiB)
      - poke(m, noise(1, 8 KiB))
      - cuMemPrefetchAsync(null, 8, target, null) -> invalid_value
      - cuMemPrefetchAsync(m, 0, target, null) -> invalid_value
      - cuMemPrefetchAsync(m + 1, 8 KiB, target, null) -> invalid_value
      - cuMemPrefetchAsync(m, 8 KiB, 999, null) -> invalid_device
      - cuMemPrefetchAsync(m, 8 KiB, target, null)
      - assert read(m, 8 KiB) == noise(1, 8 KiB)
  - id: cuda/managed/other-kinds
    needs: shared_memory and host_registration
    for: {kind: [device, pooled, pinned, registered]}
    steps:
      - p = allocate(kind, 64)
      - cuMemPrefetchAsync(p, 64, 0, null) -> invalid_value
      - cuMemAdvise(p, 64, CU_MEM_ADVISE_SET_READ_MOSTLY, 0) -> invalid_value
      - cuMemAdvise(allocate(managed, 64), 64, CU_MEM_ADVISE_SET_READ_MOSTLY, 0)
  - id: cuda/managed/advice-names-a-device
    needs: shared_memory
    for: {advice: [3, 5, 6]}
    steps:
      - m = allocate(managed, 64)
      - cuMemAdvise(m, 64, advice, 999) -> invalid_device
      - cuMemAdvise_v2(m, 64, advice, CUmemLocation(CU_MEM_LOCATION_TYPE_DEVICE, 999)) -> invalid_value
      - cuMemAdvise(m, 64, advice, 0)
      - cuMemAdvise_v2(m, 64, advice, CUmemLocation(CU_MEM_LOCATION_TYPE_HOST))
  - id: cuda/managed/advice-ignores-the-device
    needs: shared_memory
    for: {advice: [1, 2, 4]}
    steps:
      - m = allocate(managed, 64)
      - cuMemAdvise(m, 64, advice, 99)
      - cuMemAdvise(m, 0, advice, 0) -> invalid_value
      - cuMemAdvise(m, 65, advice, 0) -> invalid_value
  - id: cuda/managed/bad-advice-or-location
    needs: shared_memory
    steps:
      - m = allocate(managed, 64)
      - gpu = CUmemLocation(CU_MEM_LOCATION_TYPE_DEVICE, 0)
      - cuMemAdvise(m, 64, 0, 0) -> invalid_value
      - cuMemAdvise(m, 64, 7, 0) -> invalid_value
      - cuMemAdvise_v2(m, 64, CU_MEM_ADVISE_SET_READ_MOSTLY, CUmemLocation(0)) -> invalid_value
      - cuMemAdvise_v2(m, 64, CU_MEM_ADVISE_SET_ACCESSED_BY, CUmemLocation(CU_MEM_LOCATION_TYPE_HOST_NUMA)) -> invalid_value
      - cuMemPrefetchAsync_v2(m, 64, CUmemLocation(5), 0, null) -> invalid_value
      - cuMemPrefetchAsync_v2(m, 64, CUmemLocation(CU_MEM_LOCATION_TYPE_DEVICE, 999), 0, null) -> invalid_device
      - cuMemPrefetchAsync_v2(m, 64, CUmemLocation(CU_MEM_LOCATION_TYPE_HOST_NUMA, 99), 0, null) -> invalid_value
      - cuMemPrefetchAsync_v2(m, 64, gpu, 1, null) -> invalid_value
      - cuMemPrefetchAsync_v2(m, 64, gpu, 0, null)
