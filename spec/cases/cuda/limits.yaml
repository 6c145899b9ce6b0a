# The last value that a call takes, and the first that it does not.
# Limits that depend on the hardware, or that are too costly to reach there, are tried on the simulator alone.
version: 1
setups:
  byte:
    - byte = CU_AD_FORMAT_UNSIGNED_INT8
cases:
  - id: cuda/limits/cache-config
    steps:
      - cuCtxSetCacheConfig(4) -> invalid_value
      - cuCtxSetCacheConfig(3)
  - id: cuda/limits/pool-device
    steps:
      - cuDeviceGetMemPool(-1) -> invalid_value
      - cuDeviceGetMemPool(cuDeviceGetCount()) -> invalid_value
      - cuDeviceGetMemPool(cuDeviceGetCount() - 1)
  - id: cuda/limits/advised-device
    needs: shared_memory
    steps:
      - p, prefer = [allocate(managed, 8), CU_MEM_ADVISE_SET_PREFERRED_LOCATION]
      - cuMemAdvise_v2(p, 8, prefer, CUmemLocation(CU_MEM_LOCATION_TYPE_DEVICE, -1)) -> invalid_value
      - cuMemAdvise_v2(p, 8, prefer, CUmemLocation(CU_MEM_LOCATION_TYPE_DEVICE, cuDeviceGetCount())) -> invalid_value
      - cuMemAdvise_v2(p, 8, prefer, CUmemLocation(CU_MEM_LOCATION_TYPE_DEVICE, 0))
      - cuMemAdvise_v2(p, 8, prefer, CUmemLocation(CU_MEM_LOCATION_TYPE_DEVICE, cuDeviceGetCount() - 1))
  - id: cuda/limits/fill-pitch
    steps:
      - p = cuMemAlloc(64)
      - cuMemsetD2D8(p, 7, 1, 8, 2) -> invalid_value
      - cuMemsetD2D8(p, 8, 1, 8, 2)
  - id: cuda/limits/array-2d
    with: byte
    needs: images
    steps:
      - width, height = [cuDeviceGetAttribute(22, 0), cuDeviceGetAttribute(23, 0)]
      - cuArrayCreate(CUDA_ARRAY_DESCRIPTOR(width + 1, 1, byte, 1)) -> invalid_value
      - cuArrayCreate(CUDA_ARRAY_DESCRIPTOR(width, 1, byte, 1))
      - cuArrayCreate(CUDA_ARRAY_DESCRIPTOR(1, height + 1, byte, 1)) -> invalid_value
      - cuArrayCreate(CUDA_ARRAY_DESCRIPTOR(1, height, byte, 1))
  - id: cuda/limits/array-depth
    with: byte
    needs: images
    steps:
      - a, h = [cuArray3DCreate(CUDA_ARRAY3D_DESCRIPTOR(4, 4, 4, byte, 1)), pages(64)]
      - cuMemcpy3D(CUDA_MEMCPY3D(srcMemoryType=1, srcHost=h, dstMemoryType=3, dstArray=a, dstZ=1, WidthInBytes=4, Height=4,
        Depth=4)) -> invalid_value
      - expect_finding("out-of-bounds")
      - cuMemcpy3D(CUDA_MEMCPY3D(srcMemoryType=1, srcHost=h, dstMemoryType=3, dstArray=a, dstZ=1, WidthInBytes=4, Height=4,
        Depth=3))
  - id: cuda/limits/array-3d
    about: An array fits within the usual extents, attributes 24 to 26, or within the alternate ones, 47 to 49.
    with: byte
    needs: images
    simulate: {cuda_attributes: {24: 8, 25: 8, 26: 8, 47: 4, 48: 4, 49: 16}}
    for: {over: [[9, 1, 1], [1, 9, 1], [5, 1, 9], [1, 5, 9], [1, 1, 17]]}
    steps:
      - cuArray3DCreate(CUDA_ARRAY3D_DESCRIPTOR(over[0], over[1], over[2], byte, 1)) -> invalid_value
      - cuArray3DCreate(CUDA_ARRAY3D_DESCRIPTOR(8, 8, 8, byte, 1))
      - cuArray3DCreate(CUDA_ARRAY3D_DESCRIPTOR(4, 4, 16, byte, 1))
  - id: cuda/limits/packed-formats
    needs: findings and images
    steps:
      - cuArrayCreate(CUDA_ARRAY_DESCRIPTOR(4, 4, 0x4f, 1)) -> invalid_value
      - cuArrayCreate(CUDA_ARRAY_DESCRIPTOR(4, 4, 0x50, 1)) -> not_supported
      - cuArrayCreate(CUDA_ARRAY_DESCRIPTOR(4, 4, 0xd0, 1)) -> not_supported
      - cuArrayCreate(CUDA_ARRAY_DESCRIPTOR(4, 4, 0xd1, 1)) -> invalid_value
  - id: cuda/limits/context
    about: Limit 0 is a thread's stack, and 5 the size of a fetch into the L2 cache.
    needs: findings
    steps:
      - cuCtxSetLimit(0, 512 KiB + 1) -> invalid_value
      - cuCtxSetLimit(0, 512 KiB)
      - cuCtxSetLimit(5, 129) -> invalid_value
      - cuCtxSetLimit(5, 128)
  - id: cuda/limits/last-byte-of-the-device
    needs: findings
    steps:
      - free, _ = cuMemGetInfo()
      - cuMemAlloc(free + 1) -> out_of_memory
      - cuMemAlloc(free)
  - id: cuda/limits/registered-size
    needs: findings and host_registration
    steps:
      - h = pages(page_size)
      - cuMemHostRegister(h, (1 << 62) - 1, 0) -> out_of_memory
      - cuMemHostRegister(h, 1 << 62, 0) -> not_supported
      - cuMemHostRegister(h, 0xffff_ffff_ffff_ffff - address(h), 0) -> not_supported
      - cuMemHostRegister(h, 0xffff_ffff_ffff_ffff - address(h) + 1, 0) -> invalid_value
      - cuMemHostRegister(h, page_size, 0)
  - id: cuda/limits/kernel-overrun-by-a-byte
    steps:
      - f = cuModuleGetFunction(cuModuleLoadData(ptx), "drygpu_iota")
      - cuLaunchKernel(f, 1, 1, 1, 1, 1, 1, 0, null, [cell(cuMemAlloc(4)), cell(1), cell(1)], null)
      - cuLaunchKernel(f, 1, 1, 1, 1, 1, 1, 0, null, [cell(cuMemAlloc(3)), cell(1), cell(1)], null) -> undefined
      - expect_finding("out-of-bounds")
      - cuDevicePrimaryCtxReset(0)
  - id: cuda/limits/default-stream-handles
    about: The handles up to 2 stand for default streams, and 3 for nothing.
    steps:
      - cuStreamSynchronize(CU_STREAM_PER_THREAD)
      - cuCtxSetCurrent(null)
      - cuStreamSynchronize(handle(3)) -> undefined
      - cuStreamDestroy(handle(3)) -> undefined
      - cuStreamDestroy(CU_STREAM_PER_THREAD) -> invalid_context
  - id: cuda/limits/checked-host-copy
    about: From 16 MiB on, a copy is checked against the end of the program's memory.
    steps:
      - h = pages(16 MiB)
      - cuMemcpy(h, h, 8)
      - unmap(h + 16 MiB - page_size, page_size)
      - cuMemcpy(h, h, 16 MiB) -> undefined
      - expect_finding("out-of-bounds")
