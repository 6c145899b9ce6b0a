# Contexts, residency, and handles that are not alive.
version: 1
cases:
  - id: level-zero/context/create
    steps:
      - zeContextCreate(null, ze_context_desc_t()) -> invalid_null_handle
      - zeContextCreate(drv, null) -> invalid_null_pointer
      - zeContextCreate(drv, ze_context_desc_t(), context=null) -> invalid_null_pointer
      - zeContextCreate(drv, ze_context_desc_t(flags=2)) -> invalid_enumeration
      - assert zeContextCreate(drv, ze_context_desc_t()) != ctx
  - id: level-zero/context/create-with-devices
    steps:
      - zeContextCreateEx(drv, ze_context_desc_t(), 1, null) -> invalid_size
      - zeContextCreateEx(drv, ze_context_desc_t(flags=2), 1, [dev]) -> invalid_enumeration
      - zeContextCreateEx(drv, ze_context_desc_t(), 0, null)
      - zeContextCreateEx(drv, ze_context_desc_t(), 1, [dev])
  - id: level-zero/context/destroy
    steps:
      - zeContextDestroy(null) -> invalid_null_handle
      - zeContextDestroy(zeContextCreate(drv, ze_context_desc_t()))
  - id: level-zero/context/status
    steps:
      - zeContextGetStatus(null) -> invalid_null_handle
      - zeContextGetStatus(ctx)
  - id: level-zero/context/sees-sub-devices
    needs: sub_devices(0) >= 1
    steps:
      - zeMemAllocDevice(zeContextCreateEx(drv, ze_context_desc_t(), 1, [dev]), ze_device_mem_alloc_desc_t(), 64, 0, zeDeviceGetSubDevices(dev, 1)[1][0])
  - id: level-zero/context/foreign-device
    needs: findings and devices >= 2
    steps:
      - one = zeContextCreateEx(drv, ze_context_desc_t(), 1, [dev])
      - zeMemAllocDevice(one, ze_device_mem_alloc_desc_t(), 64, 0, device(1)) -> undefined
      - zeMemAllocDevice(one, ze_device_mem_alloc_desc_t(), 64, 0, dev)
  - id: level-zero/context/foreign-event
    needs: findings
    steps:
      - other = zeCommandListCreateImmediate(zeContextCreate(drv, ze_context_desc_t()), dev, ze_command_queue_desc_t())
      - e = new_event()
      - zeCommandListAppendSignalEvent(other, e) -> undefined
      - zeCommandListAppendSignalEvent(list, e)
  - id: level-zero/context/foreign-memory
    needs: findings
    steps:
      - p = zeMemAllocHost(zeContextCreate(drv, ze_context_desc_t()), ze_host_mem_alloc_desc_t(), 64, 0)
      - zeCommandListAppendMemoryFill(list, p, cell(bytes(1)), 1, 64) -> undefined
      - zeMemFree(ctx, p) -> undefined
      - zeCommandListAppendMemoryFill(list, allocate(host, 64), cell(bytes(1)), 1, 64)
  - id: level-zero/context/default/is-one
    needs: default_context
    steps:
      - d = zeDriverGetDefaultContext(drv)
      - assert d != null and d != ctx and zeDriverGetDefaultContext(drv) == d
  - id: level-zero/context/default/sees-every-device
    needs: default_context and devices >= 2
    steps:
      - zeMemAllocDevice(zeDriverGetDefaultContext(drv), ze_device_mem_alloc_desc_t(), 64, 0, dev)
      - zeMemAllocDevice(zeDriverGetDefaultContext(drv), ze_device_mem_alloc_desc_t(), 64, 0, device(1))
  - id: level-zero/context/default/old-driver
    needs: not default_context
    steps:
      - assert zeDriverGetDefaultContext(drv) == null
  - id: level-zero/context/default/is-not-destroyed
    needs: findings and default_context
    steps:
      - zeContextDestroy(zeDriverGetDefaultContext(drv)) -> undefined
      - zeContextGetStatus(zeDriverGetDefaultContext(drv))
  - id: level-zero/resident/arguments
    steps:
      - p = allocate(local, 64)
      - zeContextMakeMemoryResident(null, dev, p, 64) -> invalid_null_handle
      - zeContextMakeMemoryResident(ctx, null, p, 64) -> invalid_null_handle
      - zeContextMakeMemoryResident(ctx, dev, null, 64) -> invalid_null_pointer
      - zeContextMakeMemoryResident(ctx, dev, pages(64), 64) -> invalid_argument
      - zeContextMakeMemoryResident(ctx, dev, p, 64)
  - id: level-zero/resident/eviction-keeps-bytes
    for: {kind: [local, host]}
    steps:
      - p = allocate(kind, 64)
      - write(p, noise(1, 64))
      - zeContextEvictMemory(ctx, dev, null, 64) -> invalid_null_pointer
      - zeContextEvictMemory(ctx, dev, p, 64)
      - zeContextMakeMemoryResident(ctx, dev, p, 64)
      - assert read(p, 64) == noise(1, 64)
  - id: level-zero/resident/evict-unknown
    needs: findings
    steps:
      - zeContextEvictMemory(ctx, dev, pages(64), 64) -> invalid_argument
      - zeContextEvictMemory(ctx, dev, allocate(local, 64), 64)
  - id: level-zero/handle/destroyed
    needs: findings
    steps:
      - e = new_event()
      - zeEventHostSignal(e)
      - zeEventDestroy(e)
      - zeEventHostSignal(e) -> undefined
  - id: level-zero/handle/destroyed-twice
    needs: findings
    steps:
      - l = new_list(dev)
      - zeCommandListDestroy(l)
      - zeCommandListDestroy(l) -> undefined
  - id: level-zero/handle/made-up
    needs: findings
    steps:
      - zeContextGetStatus(handle(4096)) -> undefined
      - zeContextGetStatus(ctx)
  - id: level-zero/context/children-destroyed-after-it
    about: The first one is a finding, and the others are not.
    needs: findings
    steps:
      - other = zeContextCreate(drv, ze_context_desc_t())
      - first, second = [zeCommandListCreateImmediate(other, dev, ze_command_queue_desc_t()), zeCommandListCreateImmediate(other, dev, ze_command_queue_desc_t())]
      - zeCommandListAppendBarrier(list)
      - zeContextDestroy(other)
      - zeCommandListAppendBarrier(first) -> undefined
      - expect_finding("use-after-free")
      - zeCommandListDestroy(first)
      - expect_finding("use-after-free")
      - zeCommandListDestroy(second)
  - id: level-zero/context/list-on-a-foreign-device
    needs: findings and devices >= 2
    steps:
      - other = zeContextCreateEx(drv, ze_context_desc_t(), 1, [dev])
      - zeCommandListCreateImmediate(other, device(1), ze_command_queue_desc_t()) -> undefined
      - zeCommandListCreateImmediate(other, dev, ze_command_queue_desc_t())
