# The last value that a call takes on the simulated driver, and the first that it does not.
version: 1
cases:
  - id: level-zero/limits/queue-index
    needs: findings
    steps:
      - queues = zeDeviceGetCommandQueueGroupProperties(dev, 16)[1][0].numQueues
      - zeCommandListCreateImmediate(ctx, dev, ze_command_queue_desc_t(index=queues)) -> invalid_argument
      - zeCommandListCreateImmediate(ctx, dev, ze_command_queue_desc_t(index=queues - 1))
  - id: level-zero/limits/group-size
    needs: findings
    steps:
      - k, most = [new_kernel("drygpu_iota"), zeDeviceGetComputeProperties(dev).maxTotalGroupSize]
      - zeKernelSetGroupSize(k, most + 1, 1, 1) -> invalid_group_size_dimension | invalid_argument
      - zeKernelSetGroupSize(k, most, 1, 1)
  - id: level-zero/limits/pattern
    needs: findings
    steps:
      - most = zeDeviceGetCommandQueueGroupProperties(dev, 16)[1][1].maxMemoryFillPatternSize
      - copies = zeCommandListCreateImmediate(ctx, dev, ze_command_queue_desc_t(ordinal=1))
      - p = zeMemAllocDevice(ctx, ze_device_mem_alloc_desc_t(), 6 * most, 0, dev)
      - zeCommandListAppendMemoryFill(copies, p, pages(2 * most), 2 * most, 2 * most) -> undefined
      - zeCommandListAppendMemoryFill(copies, p, pages(3), 3, 6) -> undefined
      - zeCommandListAppendMemoryFill(list, p, pages(1), 0, 6) -> undefined
      - zeCommandListAppendMemoryFill(copies, p, pages(most), most, most)
      - finish(copies)
      - zeCommandListAppendMemoryFill(list, p, pages(2 * most), 2 * most, 2 * most)
  - id: level-zero/limits/allocation
    needs: findings
    steps:
      - most = zeDeviceGetProperties(dev).maxMemAllocSize
      - zeMemAllocDevice(ctx, ze_device_mem_alloc_desc_t(), most + 1, 0, dev) -> unsupported_size
      - zeMemAllocDevice(ctx, ze_device_mem_alloc_desc_t(), most, 0, dev)
  - id: level-zero/limits/allocation-of-no-device
    needs: findings and host_memory > 2 * memory(0)
    steps:
      - most = zeDeviceGetProperties(dev).maxMemAllocSize
      - zeMemAllocHost(ctx, ze_host_mem_alloc_desc_t(), most + 1, 0) -> unsupported_size
      - zeMemAllocHost(ctx, ze_host_mem_alloc_desc_t(), most, 0)
      - zeMemAllocShared(ctx, ze_device_mem_alloc_desc_t(), ze_host_mem_alloc_desc_t(), most + 1, 0, null) -> unsupported_size
      - zeMemAllocShared(ctx, ze_device_mem_alloc_desc_t(), ze_host_mem_alloc_desc_t(), most, 0, null)
  - id: level-zero/limits/image-description
    needs: findings and images
    steps:
      - rgba = ze_image_format_t(ZE_IMAGE_FORMAT_LAYOUT_8_8_8_8, ZE_IMAGE_FORMAT_TYPE_UINT, 0, 1, 2, 3)
      - zeImageCreate(ctx, dev, ze_image_desc_t(format=ze_image_format_t(46), width=4)) -> unsupported_image_format
      - zeImageCreate(ctx, dev, ze_image_desc_t(format=ze_image_format_t(45), width=4)) -> success | unsupported_feature
      - zeImageCreate(ctx, dev, ze_image_desc_t(format=rgba, width=4, miplevels=2)) -> unsupported_feature
      - zeImageCreate(ctx, dev, ze_image_desc_t(format=rgba, width=4, miplevels=1))
  - id: level-zero/limits/image-region
    needs: findings and images
    for: {past: [[1, 0, 0], [0, 1, 0], [0, 0, 1]]}
    steps:
      - rgba = ze_image_format_t(ZE_IMAGE_FORMAT_LAYOUT_8_8_8_8, ZE_IMAGE_FORMAT_TYPE_UINT, 0, 1, 2, 3)
      - image = zeImageCreate(ctx, dev, ze_image_desc_t(type=ZE_IMAGE_TYPE_3D, format=rgba, width=2, height=2, depth=2))
      - zeCommandListAppendImageCopyFromMemory(list, image, pages(32), ze_image_region_t(past[0], past[1], past[2], 2, 2, 2))
        -> undefined
      - expect_finding("out-of-bounds")
      - zeCommandListAppendImageCopyFromMemory(list, image, pages(32), ze_image_region_t(0, 0, 0, 2, 2, 2))
  - id: level-zero/limits/oldest-driver-that-synchronizes-a-device
    simulate: {faults: ["old-driver:1.14"]}
    steps:
      - zeDeviceSynchronize(dev)
  - id: level-zero/limits/no-bytes
    about: A command of no bytes touches no memory, so it does not matter that the memory is gone.
    needs: findings
    steps:
      - p = allocate(local, 8)
      - zeMemFree(ctx, p)
      - zeCommandListAppendMemoryCopy(list, p, p, 0)
      - zeCommandListAppendMemoryFill(list, p, cell(words(1)), 4, 0)
  - id: level-zero/limits/no-rows
    about: Nor does a region of no rows.
    needs: findings
    steps:
      - p, empty = [allocate(local, 8), ze_copy_region_t(width=8, height=0, depth=1)]
      - zeMemFree(ctx, p)
      - zeCommandListAppendMemoryCopyRegion(list, p, empty, 1, 0, p, empty, 1, 0)
