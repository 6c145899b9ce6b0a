# What each call needs before its own arguments count: handles that are alive and of its context, places for its
# results, and a device that works. The codes for null are those that the specification lists for each call.
version: 1
setups:
  images:
    - square = ze_image_desc_t(type=ZE_IMAGE_TYPE_2D, width=4, height=4, depth=1)
    - i, j, h = [zeImageCreate(ctx, dev, square), zeImageCreate(ctx, dev, square), allocate(host, 64)]
  other-context:
    - other = zeContextCreate(drv, ze_context_desc_t())
    - foreign = zeCommandListCreateImmediate(other, dev, ze_command_queue_desc_t())
cases:
  - id: level-zero/driver/null-in-each-call
    steps:
      - zeDriverGetExtensionFunctionAddress(null, "zeInit") -> invalid_null_handle
      - zeContextCreateEx(null, ze_context_desc_t(), 0, null) -> invalid_null_handle
      - zeDriverGet(null, drivers=null) -> invalid_null_pointer
      - zeContextCreateEx(drv, null, 0, null) -> invalid_null_pointer
      - zeContextCreateEx(drv, ze_context_desc_t(), 1, [dev])
  - id: level-zero/driver/null-that-the-loader-lets-by
    needs: findings
    steps:
      - zeContextCreateEx(drv, ze_context_desc_t(), 1, [null]) -> invalid_null_handle
      - assert zeDriverGetDefaultContext(null) == null
      - zeContextCreateEx(drv, ze_context_desc_t(), 1, [dev])
  - id: level-zero/device/null-in-each-call
    steps:
      - zeDeviceGetCommandQueueGroupProperties(null, 1) -> invalid_null_handle
      - zeDeviceGetExternalMemoryProperties(null) -> invalid_null_handle
      - zeDeviceGetImageProperties(null) -> invalid_null_handle
      - zeDeviceGetMemoryAccessProperties(null) -> invalid_null_handle
      - zeDeviceGetMemoryProperties(null, 1) -> invalid_null_handle
      - zeDeviceGetP2PProperties(null, dev) -> invalid_null_handle
      - zeDeviceGetExternalMemoryProperties(dev, properties=null) -> invalid_null_pointer
      - zeDeviceGetModuleProperties(dev, properties=null) -> invalid_null_pointer
      - zeDeviceGetRootDevice(dev, root=null) -> invalid_null_pointer
      - zeDeviceGetExternalMemoryProperties(dev)
  - id: level-zero/list/null-in-each-call
    steps:
      - zeCommandListGetContextHandle(null) -> invalid_null_handle
      - zeCommandListIsImmediate(null) -> invalid_null_handle
      - zeCommandListAppendMemAdvise(null, dev, allocate(local, 8), 8, 0) -> invalid_null_handle
      - zeCommandListAppendEventReset(null, new_event()) -> invalid_null_handle
      - zeCommandListGetContextHandle(list, context=null) -> invalid_null_pointer
      - zeCommandListGetDeviceHandle(list, device=null) -> invalid_null_pointer
      - assert zeCommandListGetContextHandle(list) == ctx
  - id: level-zero/memory/null-in-each-call
    steps:
      - p = allocate(local, 8)
      - zeMemAllocShared(ctx, null, null, 8, 0, null) -> invalid_null_pointer
      - zeMemAllocShared(null, ze_device_mem_alloc_desc_t(), ze_host_mem_alloc_desc_t(), 8, 0, null) -> invalid_null_handle
      - zeMemFreeExt(null, ze_memory_free_ext_desc_t(), p) -> invalid_null_handle
      - zeMemFreeExt(ctx, ze_memory_free_ext_desc_t(), p)
  - id: level-zero/image/null-in-each-call
    needs: images
    with: images
    steps:
      - zeCommandListAppendImageCopy(null, j, i) -> invalid_null_handle
      - zeCommandListAppendImageCopy(list, null, i) -> invalid_null_handle
      - zeContextMakeImageResident(null, dev, i) -> invalid_null_handle
      - zeContextMakeImageResident(ctx, dev, null) -> invalid_null_handle
      - zeCommandListAppendImageCopyFromMemory(null, i, h, null) -> invalid_null_handle
      - zeCommandListAppendImageCopyFromMemoryExt(null, i, h, null, 4, 16) -> invalid_null_handle
      - zeCommandListAppendImageCopyFromMemoryExt(list, null, h, null, 4, 16) -> invalid_null_handle
      - zeCommandListAppendImageCopyToMemory(null, h, i, null) -> invalid_null_handle
      - zeCommandListAppendImageCopyToMemory(list, h, null, null) -> invalid_null_handle
      - zeCommandListAppendImageCopyToMemoryExt(null, h, i, null, 4, 16) -> invalid_null_handle
      - zeCommandListAppendImageCopyToMemoryExt(list, h, null, null, 4, 16) -> invalid_null_handle
      - zeCommandListAppendImageCopyFromMemoryExt(list, i, null, null, 4, 16) -> invalid_null_pointer
      - zeCommandListAppendImageCopyToMemoryExt(list, null, i, null, 4, 16) -> invalid_null_pointer
      - zeContextMakeImageResident(ctx, dev, i)
      - zeContextEvictImage(null, dev, i) -> invalid_null_handle
      - zeContextEvictImage(ctx, dev, null) -> invalid_null_handle
      - zeContextEvictImage(ctx, dev, i)
      - zeCommandListAppendImageCopyFromMemoryExt(list, i, h, null, 4, 16)
      - zeCommandListAppendImageCopyToMemoryExt(list, h, i, null, 4, 16)
      - finish(list)
  - id: level-zero/kernel/null-in-each-call
    steps:
      - m, log = zeModuleCreate(ctx, dev, ze_module_desc_t(inputSize=spirv_size, pInputModule=spirv))
      - k = zeKernelCreate(m, ze_kernel_desc_t(pKernelName="drygpu_iota"))
      - zeModuleGetProperties(null) -> invalid_null_handle
      - zeModuleBuildLogGetString(null, text=null) -> invalid_null_handle
      - zeKernelDestroy(null) -> invalid_null_handle
      - zeKernelGetName(null, name=null) -> invalid_null_handle
      - zeKernelSuggestGroupSize(null, 1, 1, 1) -> invalid_null_handle
      - zeKernelSetGroupSize(null, 1, 1, 1) -> invalid_null_handle
      - zeKernelSetIndirectAccess(null, 0) -> invalid_null_handle
      - zeKernelSetArgumentValue(null, 1, 4, cell(1)) -> invalid_null_handle
      - zeModuleGetProperties(m, properties=null) -> invalid_null_pointer
      - zeModuleGetKernelNames(m, null) -> invalid_null_pointer
      - zeModuleBuildLogGetString(log, size=null, text=null) -> invalid_null_pointer
      - zeKernelGetName(k, size=null, name=null) -> invalid_null_pointer
      - zeKernelGetProperties(k, properties=null) -> invalid_null_pointer
      - zeKernelSuggestGroupSize(k, 1, 1, 1, x=null) -> invalid_null_pointer
      - zeModuleGetProperties(m)
      - zeModuleBuildLogGetString(log, text=null)
      - zeKernelGetName(k, name=null)
      - zeKernelDestroy(k)
      - zeModuleBuildLogDestroy(log)

  - id: level-zero/misuse/freed-in-each-call
    needs: findings
    steps:
      - p, q, k = [allocate(local, 64), allocate(local, 64), new_kernel("drygpu_iota")]
      - row = ze_copy_region_t(width=8, height=1, depth=1)
      - zeKernelSetArgumentValue(k, 0, 8, cell(p))
      - zeKernelSetArgumentValue(k, 1, 4, cell(5))
      - zeKernelSetArgumentValue(k, 2, 8, cell(1))
      - zeContextEvictMemory(ctx, dev, p, 8)
      - zeMemFree(ctx, p)
      - zeCommandListAppendMemoryCopy(list, q, p, 8) -> undefined
      - expect_finding("use-after-free")
      - zeCommandListAppendMemoryCopyRegion(list, q, row, 8, 8, p, row, 8, 8) -> undefined
      - expect_finding("use-after-free")
      - zeCommandListAppendMemoryPrefetch(list, p, 8) -> undefined
      - expect_finding("use-after-free")
      - zeCommandListAppendMemAdvise(list, dev, p, 8, 0) -> undefined
      - expect_finding("use-after-free")
      - zeCommandListAppendLaunchKernel(list, k, ze_group_count_t(1, 1, 1)) -> undefined
      - expect_finding("use-after-free")
      - zeContextMakeMemoryResident(ctx, dev, p, 8) -> undefined
      - expect_finding("use-after-free")
      - zeContextEvictMemory(ctx, dev, p, 8) -> undefined
      - expect_finding("use-after-free")
      - zeMemFreeExt(ctx, ze_memory_free_ext_desc_t(), p) -> undefined
      - expect_finding("double-free")
  - id: level-zero/misuse/another-context-in-each-call
    needs: findings and images
    with: [images, other-context]
    steps:
      - p, e = [allocate(local, 8), new_event()]
      - zeCommandListAppendMemoryPrefetch(foreign, p, 8) -> undefined
      - expect_finding("wrong-context")
      - zeCommandListAppendMemAdvise(foreign, dev, p, 8, 0) -> undefined
      - expect_finding("wrong-context")
      - zeCommandListAppendBarrier(foreign, e, 0, null) -> undefined
      - expect_finding("wrong-context")
      - zeCommandListAppendBarrier(foreign, null, 1, [e]) -> undefined
      - expect_finding("wrong-context")
      - zeCommandListAppendImageCopy(foreign, j, i) -> undefined
      - expect_finding("wrong-context")
      - zeCommandListAppendLaunchKernel(foreign, new_kernel("drygpu_iota"), ze_group_count_t(1, 1, 1)) -> undefined
      - expect_finding("wrong-context")
      - zeContextMakeMemoryResident(other, dev, p, 8) -> undefined
      - expect_finding("wrong-context")
      - zeContextEvictMemory(other, dev, p, 8) -> undefined
      - expect_finding("wrong-context")
  - id: level-zero/misuse/dead-handle-in-each-call
    needs: findings
    steps:
      - e = new_event()
      - zeEventDestroy(e)
      - zeEventQueryStatus(e) -> undefined
      - expect_finding("use-after-free")
      - zeEventHostSynchronize(e, 0) -> undefined
      - expect_finding("use-after-free")
      - zeMemAllocShared(ctx, ze_device_mem_alloc_desc_t(), ze_host_mem_alloc_desc_t(), 8, 0, handle(0x1230)) -> undefined
      - zeEventQueryStatus(new_event()) -> not_ready
  - id: level-zero/misuse/in-use-in-each-call
    needs: findings and images
    with: images
    steps:
      - p = allocate(local, 64)
      - zeCommandListAppendImageCopyFromMemory(list, i, p, null)
      - zeMemFreeExt(ctx, ze_memory_free_ext_desc_t(), p)
      - expect_finding("free-in-use")
      - zeCommandListAppendImageCopyFromMemory(list, j, h, null)
      - zeImageDestroy(j)
      - expect_finding("free-in-use")
  - id: level-zero/event/reset-of-a-counter
    needs: findings
    steps:
      - pool = zeEventPoolCreate(ctx, ze_event_pool_desc_t(pNext=counter_based(), count=1), 0, null)
      - zeCommandListAppendEventReset(list, zeEventCreate(pool, ze_event_desc_t())) -> invalid_argument
      - zeCommandListAppendEventReset(list, new_event())
  - id: level-zero/image/each-side
    needs: findings and images
    with: images
    steps:
      - zeImageCreate(ctx, dev, ze_image_desc_t(type=ZE_IMAGE_TYPE_2D, width=4, height=0)) -> undefined
      - zeImageCreate(ctx, dev, ze_image_desc_t(type=ZE_IMAGE_TYPE_3D, width=4, height=4, depth=0)) -> undefined
      - one, two = [ze_image_region_t(width=1, height=1, depth=1), ze_image_region_t(width=2, height=1, depth=1)]
      - zeCommandListAppendImageCopyRegion(list, j, i, one, two) -> undefined
  - id: level-zero/alloc/shared-too-large
    needs: findings and shared_memory
    steps:
      - on_device, on_host = [ze_device_mem_alloc_desc_t(), ze_host_mem_alloc_desc_t()]
      - zeMemAllocShared(ctx, on_device, on_host, zeDeviceGetProperties(dev).maxMemAllocSize + 1, 0, dev) -> unsupported_size
      - relaxed = cell(words(ZE_STRUCTURE_TYPE_RELAXED_ALLOCATION_LIMITS_EXP_DESC, 0, 0, 0, 1, 0))
      - wide, wide_host = [ze_device_mem_alloc_desc_t(pNext=relaxed), ze_host_mem_alloc_desc_t(pNext=relaxed)]
      - zeMemAllocShared(ctx, wide, wide_host, 1 << 62, 0, dev) -> out_of_host_memory | unsupported_size
      - zeMemAllocShared(ctx, wide, wide_host, 8, 0, dev)
  - id: level-zero/launch/with-arguments-refused
    needs: findings and default_context
    steps:
      - k, args = [new_kernel("drygpu_iota"), [cell(allocate(local, 8)), cell(5), cell(1)]]
      - groups, one = [ze_group_count_t(1, 1, 1), ze_group_size_t(1, 1, 1)]
      - zeCommandListAppendLaunchKernelWithArguments(list, null, groups, one, args, null) -> invalid_null_handle
      - zeCommandListAppendLaunchKernelWithArguments(list, k, groups, ze_group_size_t(), args, null) -> invalid_group_size_dimension
      - zeCommandListAppendLaunchKernelWithArguments(list, k, groups, one, args, null)
  - id: level-zero/launch/with-arguments-is-new
    simulate: {faults: ["old-driver:1.13"]}
    steps:
      - k, groups = [new_kernel("drygpu_iota"), ze_group_count_t(1, 1, 1)]
      - zeCommandListAppendLaunchKernelWithArguments(list, k, groups, ze_group_size_t(1, 1, 1), null, null) -> unsupported_feature

  - id: level-zero/device/lost-in-each-call
    needs: default_context
    simulate: {faults: ["lose:0:zeDeviceGetStatus:1"]}
    steps:
      - e = new_event()
      - zeCommandListAppendSignalEvent(list, e)
      - zeEventHostSynchronize(e, forever)
      - zeDeviceGetStatus(dev) -> device_lost
      - zeEventQueryStatus(e) -> device_lost
      - zeEventHostSynchronize(e, 0) -> device_lost
      - zeDeviceSynchronize(dev) -> device_lost
      - zeMemAllocDevice(ctx, ze_device_mem_alloc_desc_t(), 8, 0, dev) -> device_lost
  - id: level-zero/device/lost-peer
    needs: images and devices >= 2 and link(0, 1) != none
    simulate: {faults: ["lose:0:zeDeviceGetStatus:1"]}
    with: images
    steps:
      - p, peer = [allocate(local, 8), new_list(device(1))]
      - zeCommandListAppendMemoryCopy(peer, p, h, 8)
      - finish(peer)
      - zeDeviceGetStatus(dev) -> device_lost
      - zeCommandListAppendMemoryCopy(peer, h, p, 8) -> device_lost
      - zeCommandListAppendImageCopyToMemory(peer, h, i, null) -> device_lost
  - id: level-zero/init/no-visible-device-for-drivers
    bare: true
    simulate: {visible_devices: "999"}
    steps:
      - zeInitDrivers(1, ze_init_driver_type_desc_t(flags=1)) -> uninitialized
