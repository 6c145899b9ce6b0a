# Memory pools and stream-ordered allocation.
version: 1
setups:
  pool:
    - gpu = CUmemLocation(CU_MEM_LOCATION_TYPE_DEVICE, 0)
    - pool = cuMemPoolCreate(CUmemPoolProps(allocType=CU_MEM_ALLOCATION_TYPE_PINNED, location=gpu))
cases:
  - id: cuda/pool/round-trip
    steps:
      - s, h = [cuStreamCreate(1), cuMemAllocHost(8)]
      - p = cuMemAllocAsync(8, s)
      - cuMemsetD8Async(p, 3, 8, s)
      - cuMemcpyDtoHAsync(h, p, 8, s)
      - cuMemFreeAsync(p, s)
      - cuMemGetAddressRange(p) -> not_found
      - cuStreamSynchronize(s)
      - assert peek(h, 8) == repeat(bytes(3), 8)
  - id: cuda/pool/freed-from-the-call-on
    steps:
      - p = cuMemAllocAsync(64, null)
      - cuMemFreeAsync(p, null)
      - cuMemsetD8Async(p, 1, 64, null) -> invalid_value
      - expect_finding("use-after-free")
      - cuMemFreeAsync(p, null) -> invalid_value
      - expect_finding("double-free")
  - id: cuda/pool/default
    steps:
      - pool = cuDeviceGetDefaultMemPool(0)
      - assert cuDeviceGetMemPool(0) == pool
      - assert handle(cuPointerGetAttribute(CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE, cuMemAllocAsync(8, null))) == pool
      - cuMemPoolDestroy(pool) -> invalid_value
      - cuDeviceGetDefaultMemPool(999) -> invalid_device
      - cuDeviceGetMemPool(999) -> invalid_value
      - cuDeviceSetMemPool(999, pool) -> invalid_value
  - id: cuda/pool/null
    with: pool
    steps:
      - cuMemPoolDestroy(null) -> invalid_value
      - cuMemPoolTrimTo(null, 0) -> invalid_value
      - cuMemPoolGetAttribute(null, CU_MEMPOOL_ATTR_USED_MEM_CURRENT) -> invalid_value
      - cuDeviceSetMemPool(0, null) -> invalid_value
      - cuMemAllocFromPoolAsync(8, null, null) -> invalid_value
      - cuMemAllocFromPoolAsync(8, pool, null, address=null) -> invalid_value
      - assert cuMemAllocFromPoolAsync(0, pool, null) == null
  - id: cuda/pool/create-refused
    with: pool
    steps:
      - cuMemPoolCreate(CUmemPoolProps(allocType=0, location=gpu)) -> invalid_value
      - cuMemPoolCreate(CUmemPoolProps(allocType=1, handleTypes=2, location=gpu)) -> invalid_value
      - cuMemPoolCreate(CUmemPoolProps(allocType=1)) -> invalid_value
      - cuMemPoolCreate(CUmemPoolProps(allocType=1, location=CUmemLocation(1, 999))) -> invalid_value
  - id: cuda/pool/of-host-memory
    steps:
      - cuMemPoolCreate(CUmemPoolProps(allocType=1, location=CUmemLocation(CU_MEM_LOCATION_TYPE_HOST_NUMA, 99))) -> invalid_value
      - cuMemPoolCreate(CUmemPoolProps(allocType=1, handleTypes=1, location=CUmemLocation(CU_MEM_LOCATION_TYPE_HOST))) -> invalid_value
      - pool = cuMemPoolCreate(CUmemPoolProps(allocType=1, location=CUmemLocation(CU_MEM_LOCATION_TYPE_HOST)))
      - cuMemPoolSetAccess(pool, CUmemAccessDesc(CUmemLocation(CU_MEM_LOCATION_TYPE_DEVICE, 0), 3), 1)
  - id: cuda/pool/by-location
    steps:
      - gpu = CUmemLocation(CU_MEM_LOCATION_TYPE_DEVICE, 0)
      - assert cuMemGetDefaultMemPool(gpu, CU_MEM_ALLOCATION_TYPE_PINNED) == cuDeviceGetDefaultMemPool(0)
      - assert cuMemGetMemPool(gpu, CU_MEM_ALLOCATION_TYPE_PINNED) == cuDeviceGetMemPool(0)
      - cuMemGetMemPool(gpu, CU_MEM_ALLOCATION_TYPE_INVALID) -> invalid_value
  - id: cuda/pool/counts-bytes
    with: pool
    steps:
      - p = cuMemAllocFromPoolAsync(1000, pool, null)
      - assert cuMemPoolGetAttribute(pool, CU_MEMPOOL_ATTR_USED_MEM_CURRENT) == 1000
      - assert cuMemPoolGetAttribute(pool, CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT) == 32 MiB
      - cuMemFreeAsync(p, null)
      - assert cuMemPoolGetAttribute(pool, CU_MEMPOOL_ATTR_USED_MEM_CURRENT) == 0
      - assert cuMemPoolGetAttribute(pool, CU_MEMPOOL_ATTR_USED_MEM_HIGH) == 1000
      - cuStreamSynchronize(null)
      - assert cuMemPoolGetAttribute(pool, CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT) == 0
  - id: cuda/pool/size-limit
    steps:
      - pool = cuMemPoolCreate(CUmemPoolProps(allocType=1, location=CUmemLocation(1, 0), maxSize=32 MiB))
      - cuMemAllocFromPoolAsync(64 MiB, pool, null) -> out_of_memory
      - cuMemAllocFromPoolAsync(5 MiB, pool, null)
  - id: cuda/pool/attributes
    with: pool
    steps:
      - assert cuMemPoolGetAttribute(pool, CU_MEMPOOL_ATTR_REUSE_ALLOW_OPPORTUNISTIC) == 1
      - cuMemPoolGetAttribute(pool, 0) -> invalid_value
      - cuMemPoolSetAttribute(pool, CU_MEMPOOL_ATTR_USED_MEM_CURRENT, cell(0)) -> invalid_value
      - cuMemPoolSetAttribute(pool, CU_MEMPOOL_ATTR_USED_MEM_HIGH, cell(1)) -> invalid_value
      - cuMemPoolSetAttribute(pool, CU_MEMPOOL_ATTR_USED_MEM_HIGH, cell(0))
      - cuMemPoolSetAttribute(pool, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, cell(1 TiB))
      - assert cuMemPoolGetAttribute(pool, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD) == 1 TiB
      - cuMemPoolTrimTo(pool, 0)
  - id: cuda/pool/current
    with: pool
    steps:
      - cuDeviceSetMemPool(0, pool)
      - p = allocate(pooled, 64)
      - assert handle(cuPointerGetAttribute(CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE, p)) == pool
      - cuMemPoolDestroy(pool)
      - assert cuDeviceGetMemPool(0) == cuDeviceGetDefaultMemPool(0)
      - write(p, noise(1, 64))
      - assert read(p, 64) == noise(1, 64)
  - id: cuda/pool/access
    with: pool
    steps:
      - assert cuMemPoolGetAccess(pool, gpu) == CU_MEM_ACCESS_FLAGS_PROT_READWRITE
      - cuMemPoolGetAccess(pool, CUmemLocation(1, 999)) -> invalid_value
      - cuMemPoolSetAccess(pool, null, 1) -> invalid_value
      - cuMemPoolSetAccess(pool, CUmemAccessDesc(gpu, 0), 1) -> invalid_device
      - cuMemPoolSetAccess(pool, CUmemAccessDesc(gpu, 1), 1) -> not_supported
      - cuMemPoolSetAccess(pool, CUmemAccessDesc(gpu, 2), 1) -> invalid_value
      - cuMemPoolSetAccess(pool, CUmemAccessDesc(CUmemLocation(1, 999), 3), 1) -> invalid_device
      - cuMemPoolSetAccess(pool, CUmemAccessDesc(CUmemLocation(0), 3), 1) -> not_supported
      - cuMemPoolSetAccess(pool, CUmemAccessDesc(gpu, 3), 1)
  - id: cuda/pool/host-pool-has-no-own-device
    needs: findings
    steps:
      - pool = cuMemPoolCreate(CUmemPoolProps(allocType=1, location=CUmemLocation(CU_MEM_LOCATION_TYPE_HOST)))
      - cuMemPoolSetAccess(pool, CUmemAccessDesc(CUmemLocation(CU_MEM_LOCATION_TYPE_DEVICE, 0), 0), 1)
  - id: cuda/pool/has-a-range-until-freed
    steps:
      - p = cuMemAllocAsync(512, null)
      - cuStreamSynchronize(null)
      - assert cuMemGetAddressRange(p)[0] == p
  - id: cuda/pool/gives-memory-back-at-the-next-wait
    with: pool
    steps:
      - cuMemFreeAsync(cuMemAllocFromPoolAsync(1000, pool, null), null)
      - assert cuMemPoolGetAttribute(pool, CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT) == 32 MiB
      - cuStreamSynchronize(null)
      - assert cuMemPoolGetAttribute(pool, CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT) == 0
  - id: cuda/pool/plain-free-stays-counted
    about: The memory goes back, but only `cuMemFreeAsync` lowers the figure of used bytes.
    with: pool
    steps:
      - a, b = [cuMemAllocFromPoolAsync(100, pool, null), cuMemAllocFromPoolAsync(1000, pool, null)]
      - cuMemFreeAsync(b, null)
      - cuStreamSynchronize(null)
      - cuMemFree(a)
      - assert cuMemPoolGetAttribute(pool, CU_MEMPOOL_ATTR_USED_MEM_CURRENT) == 100
      - assert cuMemPoolGetAttribute(pool, CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT) == 0
  - id: cuda/pool/grows-to-its-limit-before-it-refuses
    steps:
      - pool = cuMemPoolCreate(CUmemPoolProps(allocType=1, location=CUmemLocation(1, 0), maxSize=64 MiB))
      - cuMemAllocFromPoolAsync(128 MiB, pool, null) -> out_of_memory
      - assert cuMemPoolGetAttribute(pool, CU_MEMPOOL_ATTR_RESERVED_MEM_HIGH) == 64 MiB
      - assert cuMemPoolGetAttribute(pool, CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT) == 0
  - id: cuda/pool/in-use-refuses-without-growing
    steps:
      - pool = cuMemPoolCreate(CUmemPoolProps(allocType=1, location=CUmemLocation(1, 0), maxSize=64 MiB))
      - write(cuMemAllocFromPoolAsync(16, pool, null), noise(1, 16))
      - cuMemAllocFromPoolAsync(128 MiB, pool, null) -> out_of_memory
      - assert cuMemPoolGetAttribute(pool, CU_MEMPOOL_ATTR_RESERVED_MEM_HIGH) == 32 MiB
  - id: cuda/pool/unknown-attribute-and-place
    with: pool
    steps:
      - cuMemPoolSetAttribute(pool, 0, cell(0)) -> invalid_value
      - cuMemPoolGetAccess(pool, CUmemLocation(0)) -> invalid_value
      - cuMemGetDefaultMemPool(CUmemLocation(1, 999), CU_MEM_ALLOCATION_TYPE_PINNED) -> invalid_value
  - id: cuda/pool/null-in-each-call
    with: pool
    steps:
      - cuMemPoolSetAttribute(null, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, cell(0)) -> invalid_value
      - cuMemPoolSetAccess(null, CUmemAccessDesc(gpu, 3), 1) -> invalid_value
      - cuMemPoolGetAccess(null, gpu) -> invalid_value
  - id: cuda/pool/results-need-a-place
    with: pool
    steps:
      - cuDeviceGetMemPool(0, pool=null) -> invalid_value
      - cuMemGetMemPool(gpu, CU_MEM_ALLOCATION_TYPE_PINNED, pool=null) -> invalid_value
      - cuMemPoolCreate(CUmemPoolProps(allocType=1, location=gpu), pool=null) -> invalid_value
      - cuMemPoolGetAttribute(pool, CU_MEMPOOL_ATTR_USED_MEM_CURRENT, value=null) -> invalid_value
      - cuMemPoolGetAccess(pool, gpu, flags=null) -> invalid_value
  - id: cuda/pool/size-limit-of-the-current-pool
    steps:
      - cuDeviceSetMemPool(0, cuMemPoolCreate(CUmemPoolProps(allocType=1, location=CUmemLocation(1, 0), maxSize=32 MiB)))
      - cuMemAllocAsync(64 MiB, null) -> out_of_memory
      - cuMemAllocAsync(5 MiB, null)
  - id: cuda/pool/larger-than-the-machine
    about: A real pool takes all that there is before it refuses, so only the simulator runs this.
    needs: findings
    for: {place: [CU_MEM_LOCATION_TYPE_DEVICE, CU_MEM_LOCATION_TYPE_HOST]}
    steps:
      - pool = cuMemPoolCreate(CUmemPoolProps(allocType=1, location=CUmemLocation(place)))
      - cuMemAllocFromPoolAsync(1 << 50, pool, null) -> out_of_memory
      - cuMemAllocFromPoolAsync(8, pool, null)

  - id: cuda/pool/managed
    about: Its memory is managed, and prefers the pool's place.
    needs: shared_memory
    for: {place: [0, 1, 2]}
    steps:
      - at = CUmemLocation(place, 0)
      - cuMemPoolCreate(CUmemPoolProps(allocType=2, location=at, maxSize=64 MiB)) -> invalid_value
      - cuMemPoolCreate(CUmemPoolProps(allocType=2, location=at, handleTypes=1)) -> invalid_value
      - pool = cuMemPoolCreate(CUmemPoolProps(allocType=2, location=at))
      - p = cuMemAllocFromPoolAsync(4096, pool, null)
      - cuMemsetD8Async(p, 7, 4096, null)
      - cuStreamSynchronize(null)
      - assert cuPointerGetAttribute(8, p) == 1 and read(p, 2) == bytes(7, 7)
      - out = cell(0)
      - cuMemRangeGetAttribute(out, 4, 2, p, 4096)
      - assert peek(out, 4) == words([0xffff_fffe, 0, 0xffff_ffff][place])
      - assert cuMemPoolGetAttribute(pool, CU_MEMPOOL_ATTR_USED_MEM_CURRENT) == 4096
      - assert cuMemPoolGetAccess(pool, CUmemLocation(1, 0)) == 0 and cuMemPoolGetAccess(pool, CUmemLocation(2, 0)) == 0
      - cuMemAdvise(p, 4096, 1, 0) -> not_supported
      - cuMemAdvise_v2(p, 4096, 3, CUmemLocation(1, 0)) -> not_supported
      - cuMemPrefetchAsync(p, 4096, 0, null)
      - cuMemFreeAsync(p, null)

  - id: cuda/pool/current-of-a-place
    needs: shared_memory
    steps:
      - host, gpu = [CUmemLocation(2, 0), CUmemLocation(1, 0)]
      - pinned_pool, managed_pool = [cuMemPoolCreate(CUmemPoolProps(allocType=1, location=host)), cuMemPoolCreate(CUmemPoolProps(allocType=2, location=host))]
      - cuMemSetMemPool(gpu, 1, pinned_pool) -> invalid_value
      - cuMemSetMemPool(host, 1, managed_pool) -> invalid_value
      - cuMemSetMemPool(host, 1, null) -> invalid_value
      - cuMemSetMemPool(CUmemLocation(4, 0), 2, managed_pool) -> not_supported
      - cuDeviceSetMemPool(0, managed_pool) -> invalid_value
      - cuMemSetMemPool(host, 2, managed_pool)
      - assert cuMemGetMemPool(host, 2) == managed_pool and cuMemGetMemPool(host, 1) == cuMemGetDefaultMemPool(host, 1)
      - cuMemPoolDestroy(managed_pool)
      - assert cuMemGetMemPool(host, 2) == cuMemGetDefaultMemPool(host, 2)
      - own = cuMemPoolCreate(CUmemPoolProps(allocType=1, location=gpu))
      - cuMemSetMemPool(gpu, 1, own)
      - assert cuDeviceGetMemPool(0) == own

  - id: cuda/pool/current-of-another-device
    needs: findings and devices >= 2
    steps:
      - cuMemSetMemPool(CUmemLocation(1, 1), 1, cuDeviceGetDefaultMemPool(0)) -> invalid_value
