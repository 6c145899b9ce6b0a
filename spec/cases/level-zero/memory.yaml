# Allocations, and questions about pointers.
version: 1
cases:
  - id: level-zero/alloc/host/arguments
    steps:
      - zeMemAllocHost(null, ze_host_mem_alloc_desc_t(), 64, 0) -> invalid_null_handle
      - zeMemAllocHost(ctx, null, 64, 0) -> invalid_null_pointer
      - zeMemAllocHost(ctx, ze_host_mem_alloc_desc_t(), 64, 0, ptr=null) -> invalid_null_pointer
      - zeMemAllocHost(ctx, ze_host_mem_alloc_desc_t(flags=32), 64, 0) -> invalid_enumeration
      - zeMemAllocHost(ctx, ze_host_mem_alloc_desc_t(), 0, 0) -> unsupported_size
      - zeMemAllocHost(ctx, ze_host_mem_alloc_desc_t(), 64, 0)
  - id: level-zero/alloc/device/arguments
    steps:
      - zeMemAllocDevice(null, ze_device_mem_alloc_desc_t(), 64, 0, dev) -> invalid_null_handle
      - zeMemAllocDevice(ctx, ze_device_mem_alloc_desc_t(), 64, 0, null) -> invalid_null_handle
      - zeMemAllocDevice(ctx, null, 64, 0, dev) -> invalid_null_pointer
      - zeMemAllocDevice(ctx, ze_device_mem_alloc_desc_t(), 64, 0, dev, ptr=null) -> invalid_null_pointer
      - zeMemAllocDevice(ctx, ze_device_mem_alloc_desc_t(flags=8), 64, 0, dev) -> invalid_enumeration
      - zeMemAllocDevice(ctx, ze_device_mem_alloc_desc_t(), 0, 0, dev) -> unsupported_size
      - zeMemAllocDevice(ctx, ze_device_mem_alloc_desc_t(), 64, 0, dev)
  - id: level-zero/alloc/shared/arguments
    needs: shared_memory
    steps:
      - d = ze_device_mem_alloc_desc_t()
      - h = ze_host_mem_alloc_desc_t()
      - zeMemAllocShared(null, d, h, 64, 0, dev) -> invalid_null_handle
      - zeMemAllocShared(ctx, null, h, 64, 0, dev) -> invalid_null_pointer
      - zeMemAllocShared(ctx, d, null, 64, 0, dev) -> invalid_null_pointer
      - zeMemAllocShared(ctx, d, ze_host_mem_alloc_desc_t(flags=32), 64, 0, dev) -> invalid_enumeration
      - zeMemAllocShared(ctx, d, h, 0, 0, dev) -> unsupported_size
      - zeMemAllocShared(ctx, d, h, 64, 3, dev) -> unsupported_alignment
      - zeMemAllocShared(ctx, d, h, 64, 0, dev)
  - id: level-zero/alloc/shared/without-a-device
    needs: shared_memory
    steps:
      - p = zeMemAllocShared(ctx, ze_device_mem_alloc_desc_t(), ze_host_mem_alloc_desc_t(), 64, 0, null)
      - poke(p, noise(1, 64))
      - assert read(p, 64) == noise(1, 64)
  - id: level-zero/alloc/shared/unsupported
    needs: findings and not shared_memory
    steps:
      - allocate(shared, 64) -> unsupported_feature
      - allocate(host, 64)
  - id: level-zero/alloc/alignment
    for: {align: [2, 64, 4 KiB, 64 KiB]}
    steps:
      - zeMemAllocHost(ctx, ze_host_mem_alloc_desc_t(), 1, align + 1) -> unsupported_alignment
      - zeMemAllocDevice(ctx, ze_device_mem_alloc_desc_t(), 1, align + 1, dev) -> unsupported_alignment
      - assert address(zeMemAllocHost(ctx, ze_host_mem_alloc_desc_t(), 1, align)) % align == 0
      - assert address(zeMemAllocDevice(ctx, ze_device_mem_alloc_desc_t(), 1, align, dev)) % align == 0
  - id: level-zero/alloc/biases
    for: {bias: [1, 2]}
    steps:
      - zeMemAllocHost(ctx, ze_host_mem_alloc_desc_t(flags=bias), 64, 0)
      - zeMemAllocDevice(ctx, ze_device_mem_alloc_desc_t(flags=bias), 64, 0, dev)
  - id: level-zero/alloc/above-the-limit
    needs: findings
    steps:
      - most = zeDeviceGetProperties(dev).maxMemAllocSize
      - allocate(local, most + 1) -> unsupported_size | out_of_device_memory
      - allocate(local, most)
  - id: level-zero/alloc/device-full
    needs: findings
    steps:
      - most = zeDeviceGetProperties(dev).maxMemAllocSize
      - total = zeDeviceGetMemoryProperties(dev, 1)[1][0].totalSize
      - assert total <= 2 * most
      - allocate(local, most)
      - allocate(local, total - most + 1) -> out_of_device_memory
  - id: level-zero/alloc/host-full
    needs: findings and host_memory > 2 * memory(0)
    steps:
      - relaxed = ze_host_mem_alloc_desc_t(pNext=cell(words(ZE_STRUCTURE_TYPE_RELAXED_ALLOCATION_LIMITS_EXP_DESC, 0, 0, 0, 1, 0)))
      - zeMemAllocHost(ctx, relaxed, 0x4000000000000000, 0) -> out_of_host_memory | unsupported_size
      - zeMemAllocHost(ctx, relaxed, zeDeviceGetProperties(dev).maxMemAllocSize + 1, 0)
  - id: level-zero/alloc/apart
    for: {kind: [local, host]}
    steps:
      - a = allocate(kind, 100)
      - b = allocate(kind, 100)
      - write(a, noise(1, 100))
      - write(b, noise(2, 100))
      - assert read(a, 100) == noise(1, 100)
  - id: level-zero/free/arguments
    steps:
      - p = allocate(local, 64)
      - zeMemFree(null, p) -> invalid_null_handle
      - zeMemFree(ctx, null) -> invalid_null_pointer
      - zeMemFree(ctx, p)
  - id: level-zero/free/policy/arguments
    steps:
      - p = allocate(local, 64)
      - zeMemFreeExt(ctx, null, p) -> invalid_null_pointer
      - zeMemFreeExt(ctx, ze_memory_free_ext_desc_t(freePolicy=4), p) -> invalid_enumeration
      - zeMemFreeExt(ctx, ze_memory_free_ext_desc_t(freePolicy=1), p)
  - id: level-zero/free/policy/spares-pending-work
    for: {policy: [1, 2]}
    steps:
      - p = allocate(local, 64)
      - h = allocate(host, 64)
      - write(p, noise(1, 64))
      - zeCommandListAppendMemoryCopy(list, h, p, 64)
      - zeMemFreeExt(ctx, ze_memory_free_ext_desc_t(freePolicy=policy), p)
      - finish(list)
      - assert peek(h, 64) == noise(1, 64)
  - id: level-zero/free/policy/blocking-waits
    steps:
      - p, h = [allocate(local, 64), allocate(host, 64)]
      - write(p, noise(1, 64))
      - zeCommandListAppendMemoryCopy(list, h, p, 64)
      - zeMemFreeExt(ctx, ze_memory_free_ext_desc_t(freePolicy=ZE_DRIVER_MEMORY_FREE_POLICY_EXT_FLAG_BLOCKING_FREE), p)
      - assert peek(h, 64) == noise(1, 64)
  - id: level-zero/free/twice
    needs: findings
    steps:
      - p = allocate(local, 64)
      - zeMemFree(ctx, p)
      - zeMemFree(ctx, p) -> undefined
  - id: level-zero/free/not-an-allocation
    needs: findings
    steps:
      - p = allocate(local, 64)
      - zeMemFree(ctx, p + 1) -> undefined
      - zeMemFree(ctx, pages(64)) -> undefined
      - zeMemFree(ctx, p)
  - id: level-zero/free/in-use
    needs: findings
    steps:
      - p = allocate(local, 64)
      - zeCommandListAppendMemoryFill(list, p, cell(bytes(1)), 1, 64)
      - zeMemFree(ctx, p)
      - expect_finding("free-in-use")
  - id: level-zero/free/then-use
    needs: findings
    steps:
      - p = allocate(local, 64)
      - write(p, bytes(1))
      - zeMemFree(ctx, p)
      - write(p, bytes(1)) -> undefined
  - id: level-zero/pointer/arguments
    steps:
      - p = allocate(host, 64)
      - zeMemGetAllocProperties(null, p) -> invalid_null_handle
      - zeMemGetAllocProperties(ctx, null) -> invalid_null_pointer
      - zeMemGetAllocProperties(ctx, p, properties=null) -> invalid_null_pointer
      - assert zeMemGetAllocProperties(ctx, p, device=null)[0].type == ZE_MEMORY_TYPE_HOST
  - id: level-zero/pointer/device
    for: {offset: [0, 99]}
    steps:
      - info, owner = zeMemGetAllocProperties(ctx, allocate(local, 100) + offset)
      - assert info.type == ZE_MEMORY_TYPE_DEVICE and owner == dev
  - id: level-zero/pointer/shared
    needs: shared_memory
    steps:
      - info, owner = zeMemGetAllocProperties(ctx, allocate(shared, 100))
      - assert info.type == ZE_MEMORY_TYPE_SHARED and owner == dev
  - id: level-zero/pointer/unknown
    steps:
      - assert zeMemGetAllocProperties(ctx, pages(64))[0].type == ZE_MEMORY_TYPE_UNKNOWN
  - id: level-zero/pointer/ids
    steps:
      - a = allocate(local, 64)
      - id = zeMemGetAllocProperties(ctx, a)[0].id
      - assert zeMemGetAllocProperties(ctx, a + 1)[0].id == id
      - assert zeMemGetAllocProperties(ctx, allocate(local, 64))[0].id != id
  - id: level-zero/pointer/range
    for: {kind: [local, host]}
    steps:
      - p = allocate(kind, 64 KiB)
      - zeMemGetAddressRange(null, p) -> invalid_null_handle
      - zeMemGetAddressRange(ctx, null) -> invalid_null_pointer
      - base, size = zeMemGetAddressRange(ctx, p + 100)
      - assert base == p and size == 64 KiB
      - assert zeMemGetAddressRange(ctx, p, base=null)[1] == size
  - id: level-zero/pointer/no-range
    steps:
      - zeMemGetAddressRange(ctx, pages(64)) -> address_not_found | unknown | invalid_argument
      - zeMemGetAddressRange(ctx, allocate(host, 64))
  - id: level-zero/hint/prefetch
    needs: shared_memory
    steps:
      - p = allocate(shared, 64)
      - poke(p, noise(1, 64))
      - zeCommandListAppendMemoryPrefetch(null, p, 64) -> invalid_null_handle
      - zeCommandListAppendMemoryPrefetch(list, null, 64) -> invalid_null_pointer
      - zeCommandListAppendMemoryPrefetch(list, p, 64)
      - assert read(p, 64) == noise(1, 64)
  - id: level-zero/hint/advice
    needs: shared_memory
    steps:
      - p = allocate(shared, 64)
      - zeCommandListAppendMemAdvise(list, null, p, 64, 0) -> invalid_null_handle
      - zeCommandListAppendMemAdvise(list, dev, null, 64, 0) -> invalid_null_pointer
      - zeCommandListAppendMemAdvise(list, dev, p, 64, ZE_MEMORY_ADVICE_SET_READ_MOSTLY)
  - id: level-zero/prefetch/system-memory
    needs: findings
    steps:
      - zeCommandListAppendMemoryPrefetch(list, pages(64), 64) -> invalid_argument
      - zeCommandListAppendMemoryPrefetch(list, allocate(host, 64), 64)
  - id: level-zero/copy/from-another-context
    steps:
      - other = zeContextCreate(drv, ze_context_desc_t())
      - h, p = [zeMemAllocHost(other, ze_host_mem_alloc_desc_t(), 8, 0), allocate(local, 8)]
      - poke(h, noise(1, 8))
      - zeCommandListAppendMemoryCopyFromContext(null, p, other, h, 8) -> invalid_null_handle
      - zeCommandListAppendMemoryCopyFromContext(list, p, null, h, 8) -> invalid_null_handle
      - zeCommandListAppendMemoryCopyFromContext(list, null, other, h, 8) -> invalid_null_pointer
      - zeCommandListAppendMemoryCopyFromContext(list, p, other, null, 8) -> invalid_null_pointer
      - zeCommandListAppendMemoryCopyFromContext(list, p, other, h, 8)
      - assert read(p, 8) == noise(1, 8)
  - id: level-zero/copy/not-of-that-context
    needs: findings
    steps:
      - other = zeContextCreate(drv, ze_context_desc_t())
      - h, p = [zeMemAllocHost(other, ze_host_mem_alloc_desc_t(), 8, 0), allocate(local, 16)]
      - zeCommandListAppendMemoryCopyFromContext(list, p, ctx, h, 8) -> undefined
      - zeCommandListAppendMemoryCopyFromContext(list, p, other, h, 9) -> undefined
      - zeCommandListAppendMemoryCopyFromContext(list, p + 9, other, h, 8) -> undefined
      - zeCommandListAppendMemoryCopyFromContext(list, p, other, h, 8)
  - id: level-zero/alloc/shared-full
    needs: findings and shared_memory
    steps:
      - relaxed = cell(words(ZE_STRUCTURE_TYPE_RELAXED_ALLOCATION_LIMITS_EXP_DESC, 0, 0, 0, 1, 0))
      - wide, wide_host = [ze_device_mem_alloc_desc_t(pNext=relaxed), ze_host_mem_alloc_desc_t(pNext=relaxed)]
      - zeMemAllocShared(ctx, wide, wide_host, 1 << 62, 0, null) -> out_of_device_memory
      - zeMemAllocShared(ctx, wide, wide_host, 8, 0, null)
