# Devices, sub-devices and links.
version: 1
cases:
  - id: level-zero/device/list/arguments
    steps:
      - zeDeviceGet(null, 1) -> invalid_null_handle
      - zeDeviceGet(drv, null) -> invalid_null_pointer
      - zeDeviceGet(drv, 1)
  - id: level-zero/device/list/count
    steps:
      - n, found = zeDeviceGet(drv, 200)
      - assert n == len(found) and n < 200 and found[0] == dev
      - assert zeDeviceGet(drv, 0, devices=null)[0] == n
  - id: level-zero/device/list/fewer
    needs: devices >= 2
    steps:
      - n, found = zeDeviceGet(drv, 1)
      - assert n == 1 and found[0] == dev and device(1) != dev
  - id: level-zero/device/properties
    steps:
      - zeDeviceGetProperties(null) -> invalid_null_handle
      - zeDeviceGetProperties(dev, properties=null) -> invalid_null_pointer
      - p = zeDeviceGetProperties(dev)
      - assert p.type == ZE_DEVICE_TYPE_GPU and p.maxMemAllocSize > 0
      - assert p.stype == ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES and p.pNext == null
  - id: level-zero/device/uuids-differ
    needs: devices >= 2
    steps:
      - assert zeDeviceGetProperties(dev).uuid.id != zeDeviceGetProperties(device(1)).uuid.id
  - id: level-zero/device/compute
    steps:
      - zeDeviceGetComputeProperties(null) -> invalid_null_handle
      - zeDeviceGetComputeProperties(dev, properties=null) -> invalid_null_pointer
      - p = zeDeviceGetComputeProperties(dev)
      - assert p.maxGroupSizeX >= 1 and p.maxGroupSizeX <= p.maxTotalGroupSize and p.numSubGroupSizes <= 8
  - id: level-zero/device/modules
    steps:
      - zeDeviceGetModuleProperties(null) -> invalid_null_handle
      - assert zeDeviceGetModuleProperties(dev).spirvVersionSupported >= 0x10000
  - id: level-zero/device/queue-groups
    steps:
      - zeDeviceGetCommandQueueGroupProperties(dev, null) -> invalid_null_pointer
      - n, groups = zeDeviceGetCommandQueueGroupProperties(dev, 16)
      - assert any(g.flags & ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE != 0 for g in groups)
      - assert all(g.numQueues >= 1 for g in groups)
  - id: level-zero/device/memories
    steps:
      - zeDeviceGetMemoryProperties(dev, null) -> invalid_null_pointer
      - n, memories = zeDeviceGetMemoryProperties(dev, 16)
      - assert n >= 1 and all(m.totalSize > 0 for m in memories)
  - id: level-zero/device/memory-access
    steps:
      - zeDeviceGetMemoryAccessProperties(dev, properties=null) -> invalid_null_pointer
      - p = zeDeviceGetMemoryAccessProperties(dev)
      - assert p.hostAllocCapabilities & p.deviceAllocCapabilities & ZE_MEMORY_ACCESS_CAP_FLAG_RW != 0
  - id: level-zero/device/caches
    steps:
      - zeDeviceGetCacheProperties(null, 4) -> invalid_null_handle
      - zeDeviceGetCacheProperties(dev, null) -> invalid_null_pointer
      - zeDeviceGetCacheProperties(dev, 4)
  - id: level-zero/device/image-limits
    needs: images
    steps:
      - zeDeviceGetImageProperties(dev, properties=null) -> invalid_null_pointer
      - assert zeDeviceGetImageProperties(dev).maxImageDims2D > 0
  - id: level-zero/device/status
    steps:
      - zeDeviceGetStatus(null) -> invalid_null_handle
      - zeDeviceGetStatus(dev)
  - id: level-zero/device/synchronize
    needs: default_context
    steps:
      - zeDeviceSynchronize(null) -> invalid_null_handle
      - zeDeviceSynchronize(dev)
  - id: level-zero/device/synchronize-on-an-old-driver
    simulate: {faults: ["old-driver:1.13"]}
    steps:
      - zeDeviceSynchronize(dev) -> unsupported_feature | unsupported_version
      - finish(list)
  - id: level-zero/device/parts/none
    needs: sub_devices(0) == 0
    steps:
      - zeDeviceGetSubDevices(null, 4) -> invalid_null_handle
      - zeDeviceGetSubDevices(dev, null) -> invalid_null_pointer
      - assert zeDeviceGetSubDevices(dev, 4)[0] == 0
  - id: level-zero/device/parts/know-their-root
    needs: sub_devices(0) >= 2
    steps:
      - n, parts = zeDeviceGetSubDevices(dev, 16)
      - assert n >= 2 and all(zeDeviceGetRootDevice(p) == dev for p in parts)
      - assert all(zeDeviceGetProperties(p).flags & ZE_DEVICE_PROPERTY_FLAG_SUBDEVICE != 0 for p in parts)
      - assert zeDeviceGetProperties(parts[0]).subdeviceId != zeDeviceGetProperties(parts[1]).subdeviceId
  - id: level-zero/device/parts/are-peers
    needs: sub_devices(0) >= 2
    steps:
      - n, parts = zeDeviceGetSubDevices(dev, 2)
      - assert zeDeviceCanAccessPeer(parts[0], parts[1]) == 1
  - id: level-zero/device/parts/use-root-memory
    needs: sub_devices(0) >= 2
    steps:
      - part = new_list(zeDeviceGetSubDevices(dev, 2)[1][1])
      - p = allocate(local, 64)
      - zeCommandListAppendMemoryFill(part, p, cell(bytes(1)), 1, 64)
      - finish(part)
      - assert read(p, 64) == repeat(bytes(1), 64)
  - id: level-zero/device/root-has-no-root
    needs: findings
    steps:
      - zeDeviceGetRootDevice(null) -> invalid_null_handle
      - assert zeDeviceGetRootDevice(dev) == null
  - id: level-zero/peer/arguments
    steps:
      - zeDeviceCanAccessPeer(null, dev) -> invalid_null_handle
      - zeDeviceCanAccessPeer(dev, null) -> invalid_null_handle
      - zeDeviceCanAccessPeer(dev, dev, can=null) -> invalid_null_pointer
      - assert zeDeviceCanAccessPeer(dev, dev) == 1
  - id: level-zero/peer/properties/arguments
    steps:
      - zeDeviceGetP2PProperties(dev, null) -> invalid_null_handle
      - zeDeviceGetP2PProperties(dev, dev, properties=null) -> invalid_null_pointer
      - zeDeviceGetP2PProperties(dev, dev)
  - id: level-zero/peer/linked
    needs: access(0, 1)
    steps:
      - assert zeDeviceCanAccessPeer(dev, device(1)) == 1
      - assert zeDeviceGetP2PProperties(dev, device(1)).flags & ZE_DEVICE_P2P_PROPERTY_FLAG_ACCESS != 0
  - id: level-zero/peer/atomics
    needs: atomics(0, 1)
    steps:
      - assert zeDeviceGetP2PProperties(dev, device(1)).flags & ZE_DEVICE_P2P_PROPERTY_FLAG_ATOMICS != 0
  - id: level-zero/peer/unlinked
    needs: findings and devices >= 2 and not access(1, 0)
    steps:
      - assert zeDeviceCanAccessPeer(device(1), dev) == 0 and zeDeviceGetP2PProperties(device(1), dev).flags == 0
  - id: level-zero/peer/copy
    needs: access(0, 1)
    steps:
      - far = zeMemAllocDevice(ctx, ze_device_mem_alloc_desc_t(), 64, 0, device(1))
      - near = allocate(local, 64)
      - write(far, noise(1, 64))
      - zeCommandListAppendMemoryCopy(list, near, far, 64)
      - assert read(near, 64) == noise(1, 64)
  - id: level-zero/peer/copy-without-a-link
    needs: findings and devices >= 2 and link(0, 1) == none and link(1, 0) == none
    steps:
      - far = zeMemAllocDevice(ctx, ze_device_mem_alloc_desc_t(), 64, 0, device(1))
      - zeCommandListAppendMemoryCopy(list, far, pages(64), 64) -> undefined
      - zeCommandListAppendMemoryCopy(new_list(device(1)), far, pages(64), 64)
  - id: level-zero/peer/residency-without-a-link
    needs: findings and devices >= 2 and link(0, 1) == none and link(1, 0) == none
    steps:
      - p = allocate(local, 64)
      - zeContextMakeMemoryResident(ctx, device(1), p, 64) -> invalid_argument
      - zeContextMakeMemoryResident(ctx, dev, p, 64)
