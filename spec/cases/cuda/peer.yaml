# Access and copies between devices. What needs two devices follows NVIDIA's documentation.
version: 1
setups:
  two:
    - p = cuMemAlloc(64)
    - write(p, iota(1, 16))
    - peer = cuDevicePrimaryCtxRetain(1)
    - cuCtxPushCurrent(peer)
    - q = cuMemAlloc(64)
    - write(q, iota(100, 16))
    - cuCtxPopCurrent()
  copy-kernel:
    - f = cuModuleGetFunction(cuModuleLoadData(ptx), "drygpu_copy")
    - args = [cell(p), cell(q), cell(16)]
cases:
  - id: cuda/peer/query-itself
    steps:
      - assert cuDeviceCanAccessPeer(0, 0) == 0
      - cuDeviceCanAccessPeer(0, 999) -> invalid_device
      - cuDeviceCanAccessPeer(-1, 0) -> invalid_device
      - cuDeviceGetP2PAttribute(CU_DEVICE_P2P_ATTRIBUTE_ACCESS_SUPPORTED, 0, 0) -> invalid_device
      - cuDeviceGetP2PAttribute(CU_DEVICE_P2P_ATTRIBUTE_ACCESS_SUPPORTED, 0, 999) -> invalid_device
  - id: cuda/peer/enable-itself
    steps:
      - cuCtxEnablePeerAccess(null, 0) -> invalid_context
      - cuCtxDisablePeerAccess(null) -> invalid_context
      - cuCtxEnablePeerAccess(ctx, 1) -> invalid_value
      - cuCtxEnablePeerAccess(ctx, 0) -> peer_access_unsupported
      - cuCtxDisablePeerAccess(ctx) -> peer_access_not_enabled
  - id: cuda/peer/same-device
    about: Two contexts of one device cannot be peers. A peer copy works, and ignores the contexts it is given.
    steps:
      - p = cuMemAlloc(64)
      - write(p, noise(1, 64))
      - c = cuCtxCreate(0, 0)
      - q = cuMemAlloc(64)
      - cuCtxEnablePeerAccess(ctx, 0) -> peer_access_unsupported
      - cuMemcpyPeer(q, c, p, ctx, 16)
      - cuMemcpyPeer(q + 16, ctx, p + 16, c, 16)
      - cuMemcpyPeerAsync(q + 32, null, p + 32, null, 32, null)
      - assert read(q, 64) == noise(1, 64)

  - id: cuda/peer/query-linked
    for: {a: [0, 1]}
    needs: access(a, 1 - a)
    steps:
      - assert cuDeviceCanAccessPeer(a, 1 - a) == 1
      - assert cuDeviceGetP2PAttribute(CU_DEVICE_P2P_ATTRIBUTE_ACCESS_SUPPORTED, a, 1 - a) == 1
      - cuDeviceGetP2PAttribute(99, a, 1 - a) -> invalid_value
  - id: cuda/peer/query-atomics
    needs: atomics(0, 1)
    steps:
      - assert cuDeviceGetP2PAttribute(CU_DEVICE_P2P_ATTRIBUTE_NATIVE_ATOMIC_SUPPORTED, 0, 1) == 1
  - id: cuda/peer/no-link
    needs: devices >= 2 and not access(0, 1)
    with: two
    steps:
      - assert cuDeviceCanAccessPeer(0, 1) == 0
      - assert cuDeviceGetP2PAttribute(CU_DEVICE_P2P_ATTRIBUTE_NATIVE_ATOMIC_SUPPORTED, 0, 1) == 0
      - cuCtxEnablePeerAccess(peer, 0) -> peer_access_unsupported
  - id: cuda/peer/enable-once
    needs: access(0, 1)
    with: two
    steps:
      - cuCtxDisablePeerAccess(peer) -> peer_access_not_enabled
      - cuCtxEnablePeerAccess(peer, 0)
      - cuCtxEnablePeerAccess(peer, 0) -> peer_access_already_enabled
      - cuCtxDisablePeerAccess(peer)
      - cuCtxEnablePeerAccess(peer, 0)
  - id: cuda/peer/enable-is-one-way
    needs: access(0, 1) and access(1, 0)
    with: two
    steps:
      - cuCtxEnablePeerAccess(peer, 0)
      - cuCtxSetCurrent(peer)
      - cuCtxDisablePeerAccess(ctx) -> peer_access_not_enabled
      - cuCtxEnablePeerAccess(ctx, 0)
  - id: cuda/peer/too-many
    needs: peer_limit == 8 and access(0, 9) and findings
    steps:
      - cuCtxEnablePeerAccess(cuDevicePrimaryCtxRetain(1), 0)
      - cuCtxEnablePeerAccess(cuDevicePrimaryCtxRetain(2), 0)
      - cuCtxEnablePeerAccess(cuDevicePrimaryCtxRetain(3), 0)
      - cuCtxEnablePeerAccess(cuDevicePrimaryCtxRetain(4), 0)
      - cuCtxEnablePeerAccess(cuDevicePrimaryCtxRetain(5), 0)
      - cuCtxEnablePeerAccess(cuDevicePrimaryCtxRetain(6), 0)
      - cuCtxEnablePeerAccess(cuDevicePrimaryCtxRetain(7), 0)
      - cuCtxEnablePeerAccess(cuDevicePrimaryCtxRetain(8), 0)
      - cuCtxEnablePeerAccess(cuDevicePrimaryCtxRetain(9), 0) -> too_many_peers
  - id: cuda/peer/copy-needs-no-access
    needs: devices >= 2
    with: two
    steps:
      - assert cuPointerGetAttribute(CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, q) == 1 and cuCtxGetDevice_v2(peer) == 1
      - cuMemcpyPeer(p, ctx, q, peer, 16)
      - cuMemcpyPeerAsync(p + 16, ctx, q + 16, peer, 16, null)
      - cuMemcpy(p + 32, q + 32, 32)
      - assert read(p, 64) == iota(100, 16)
  - id: cuda/peer/event-orders-two-devices
    needs: devices >= 2
    with: two
    steps:
      - s, e = [cuStreamCreate(1), cuEventCreate(0)]
      - cuMemsetD32Async(p, 7, 16, s)
      - cuEventRecord(e, s)
      - cuCtxSetCurrent(peer)
      - t = cuStreamCreate(1)
      - cuStreamWaitEvent(t, e, 0)
      - cuMemcpyPeerAsync(q, peer, p, ctx, 64, t)
      - assert cuStreamGetDevice(t) == 1 and read(q, 64) == repeat(words(7), 64)
  - id: cuda/peer/kernel-with-access
    needs: access(0, 1)
    with: [two, copy-kernel]
    steps:
      - cuCtxEnablePeerAccess(peer, 0)
      - cuLaunchKernel(f, 1, 1, 1, 16, 1, 1, 0, null, args, null)
      - assert read(p, 64) == iota(100, 16)
  - id: cuda/peer/pool-belongs-to-one-device
    needs: devices >= 2
    steps:
      - cuDeviceSetMemPool(0, cuDeviceGetDefaultMemPool(1)) -> invalid_value
      - cuDeviceSetMemPool(1, cuDeviceGetDefaultMemPool(1))
  - id: cuda/peer/pool-access
    needs: access(1, 0)
    steps:
      - pool, guest = [cuDeviceGetDefaultMemPool(0), CUmemLocation(CU_MEM_LOCATION_TYPE_DEVICE, 1)]
      - assert cuMemPoolGetAccess(pool, guest) == CU_MEM_ACCESS_FLAGS_PROT_NONE
      - cuMemPoolSetAccess(pool, CUmemAccessDesc(guest, CU_MEM_ACCESS_FLAGS_PROT_READWRITE), 1)
      - assert cuMemPoolGetAccess(pool, guest) == CU_MEM_ACCESS_FLAGS_PROT_READWRITE
  - id: cuda/peer/pool-access-needs-a-link
    needs: devices >= 2 and not access(1, 0)
    steps:
      - pool, guest = [cuDeviceGetDefaultMemPool(0), CUmemLocation(CU_MEM_LOCATION_TYPE_DEVICE, 1)]
      - cuMemPoolSetAccess(pool, CUmemAccessDesc(guest, CU_MEM_ACCESS_FLAGS_PROT_READWRITE), 1) -> invalid_device
      - cuMemPoolSetAccess(pool, CUmemAccessDesc(guest, CU_MEM_ACCESS_FLAGS_PROT_NONE), 1)
  - id: cuda/peer/copy-of-pool-memory-is-in-order-with-its-device
    needs: devices >= 2
    with: two
    steps:
      - cuCtxSetCurrent(peer)
      - pooled = cuMemAllocAsync(64, null)
      - cuMemsetD8(pooled, 3, 64)
      - cuCtxSetCurrent(ctx)
      - cuMemcpyPeer(p, ctx, pooled, peer, 64)
      - assert read(p, 64) == repeat(bytes(3), 64)
  - id: cuda/peer/device-pointer-needs-access
    needs: access(0, 1)
    with: two
    steps:
      - cuPointerGetAttribute(CU_POINTER_ATTRIBUTE_DEVICE_POINTER, q) -> invalid_value
      - cuCtxEnablePeerAccess(peer, 0)
      - assert cuPointerGetAttribute(CU_POINTER_ATTRIBUTE_DEVICE_POINTER, q) == address(q)
