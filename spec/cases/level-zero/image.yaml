# Images, and copies of their pixels.
version: 1
setups:
  formats:
    - rgba = ze_image_format_t(ZE_IMAGE_FORMAT_LAYOUT_8_8_8_8, ZE_IMAGE_FORMAT_TYPE_UINT, 0, 1, 2, 3)
    - square = ze_image_desc_t(type=ZE_IMAGE_TYPE_2D, format=rgba, width=4, height=4, depth=1)
  # The kernel moves a row of two pixels one to the left, from channels of 16 bits to channels of 8.
  shift:
    - wide = ze_image_format_t(ZE_IMAGE_FORMAT_LAYOUT_16_16, ZE_IMAGE_FORMAT_TYPE_UINT, 0, 1, 2, 3)
    - bgra = ze_image_format_t(ZE_IMAGE_FORMAT_LAYOUT_8_8_8_8, ZE_IMAGE_FORMAT_TYPE_UINT, 2, 1, 0, 3)
    - source = zeImageCreate(ctx, dev, ze_image_desc_t(type=ZE_IMAGE_TYPE_2D, format=wide, width=2, height=1, depth=1))
    - target = zeImageCreate(ctx, dev, ze_image_desc_t(flags=1, type=ZE_IMAGE_TYPE_2D, format=bgra, width=2, height=1, depth=1))
    - h = allocate(host, 8)
    - poke(h, bytes(1, 0, 2, 0, 3, 0, 4, 1))
    - zeCommandListAppendImageCopyFromMemory(list, source, h, null)
    - finish(list)
    - m = zeModuleCreate(ctx, dev, ze_module_desc_t(inputSize=len(spirv_images), pInputModule=cell(spirv_images)), log=null)[0]
    - k = zeKernelCreate(m, ze_kernel_desc_t(pKernelName="shift"))
    - zeKernelSetArgumentValue(k, 0, 8, cell(source))
    - zeKernelSetArgumentValue(k, 1, 8, cell(target))
    - s = zeSamplerCreate(ctx, dev, ze_sampler_desc_t(addressMode=ZE_SAMPLER_ADDRESS_MODE_CLAMP))
    - zeKernelSetArgumentValue(k, 2, 8, cell(s))
cases:
  - id: level-zero/image/create
    needs: images
    with: formats
    steps:
      - zeImageCreate(null, dev, square) -> invalid_null_handle
      - zeImageCreate(ctx, null, square) -> invalid_null_handle
      - zeImageCreate(ctx, dev, null) -> invalid_null_pointer
      - zeImageCreate(ctx, dev, ze_image_desc_t(flags=4, format=rgba, width=4)) -> invalid_enumeration
      - zeImageCreate(ctx, dev, ze_image_desc_t(type=6, format=rgba, width=4)) -> invalid_enumeration
      - zeImageCreate(ctx, dev, ze_image_desc_t(format=rgba, width=4))
  - id: level-zero/image/destroy
    needs: images
    with: formats
    steps:
      - zeImageDestroy(null) -> invalid_null_handle
      - zeImageDestroy(zeImageCreate(ctx, dev, square))
  - id: level-zero/image/unsupported
    needs: findings and not images
    with: formats
    steps:
      - zeImageCreate(ctx, dev, square) -> unsupported_feature
  - id: level-zero/image/format
    needs: findings and images
    with: formats
    steps:
      - floats = ze_image_format_t(layout=ZE_IMAGE_FORMAT_LAYOUT_8, type=ZE_IMAGE_FORMAT_TYPE_FLOAT)
      - zeImageCreate(ctx, dev, ze_image_desc_t(format=floats, width=4)) -> unsupported_image_format
      - zeImageCreate(ctx, dev, ze_image_desc_t(format=rgba, width=4))
  - id: level-zero/image/size
    needs: findings and images
    with: formats
    steps:
      - most = zeDeviceGetImageProperties(dev).maxImageDims2D
      - zeImageCreate(ctx, dev, ze_image_desc_t(type=ZE_IMAGE_TYPE_2D, format=rgba, width=most + 1, height=1, depth=1)) -> undefined
      - zeImageCreate(ctx, dev, ze_image_desc_t(type=ZE_IMAGE_TYPE_2D, format=rgba, width=most, height=1, depth=1))
  - id: level-zero/image/copy/arguments
    needs: images
    with: formats
    steps:
      - i = zeImageCreate(ctx, dev, square)
      - h = allocate(host, 64)
      - poke(h, noise(1, 64))
      - zeCommandListAppendImageCopyFromMemory(list, null, h, null) -> invalid_null_handle
      - zeCommandListAppendImageCopyFromMemory(list, i, null, null) -> invalid_null_pointer
      - zeCommandListAppendImageCopyToMemory(list, null, i, null) -> invalid_null_pointer
      - zeCommandListAppendImageCopyRegion(list, i, null, null, null) -> invalid_null_handle
      - zeCommandListAppendImageCopyFromMemory(list, i, h, null)
  - id: level-zero/image/copy/whole
    needs: images
    with: formats
    steps:
      - a = zeImageCreate(ctx, dev, square)
      - b = zeImageCreate(ctx, dev, square)
      - p = allocate(local, 64)
      - q = allocate(local, 64)
      - write(p, noise(1, 64))
      - zeCommandListAppendImageCopyFromMemory(list, a, p, null)
      - zeCommandListAppendImageCopy(list, b, a)
      - zeCommandListAppendImageCopyToMemory(list, q, b, null)
      - assert read(q, 64) == noise(1, 64)
  - id: level-zero/image/copy/region
    needs: images
    with: formats
    steps:
      - a = zeImageCreate(ctx, dev, square)
      - b = zeImageCreate(ctx, dev, square)
      - p = allocate(local, 64)
      - write(p, noise(1, 64))
      - corner = ze_image_region_t(width=2, height=2, depth=1)
      - zeCommandListAppendImageCopyFromMemory(list, a, p, null)
      - zeCommandListAppendImageCopyRegion(list, b, a, corner, ze_image_region_t(originX=1, originY=2, width=2, height=2, depth=1))
      - zeCommandListAppendImageCopyToMemory(list, p, b, corner)
      - assert read(p, 16) == cut(noise(1, 64), rect(4, 2, 0, 16, 0), [8, 2, 1])
  - id: level-zero/image/copy/slice
    needs: images
    with: formats
    steps:
      - i = zeImageCreate(ctx, dev, ze_image_desc_t(type=ZE_IMAGE_TYPE_3D, format=rgba, width=2, height=2, depth=4))
      - p = allocate(local, 64)
      - write(p, noise(1, 64))
      - zeCommandListAppendImageCopyFromMemory(list, i, p, null)
      - zeCommandListAppendImageCopyToMemory(list, p, i, ze_image_region_t(originZ=3, width=2, height=2, depth=1))
      - assert read(p, 16) == slice(noise(1, 64), 48, 16)
  - id: level-zero/image/copy/bounds
    needs: findings and images
    with: formats
    steps:
      - i = zeImageCreate(ctx, dev, square)
      - zeCommandListAppendImageCopyFromMemory(list, i, pages(64), ze_image_region_t(width=5, height=1, depth=1)) -> undefined
      - zeCommandListAppendImageCopyFromMemory(list, i, pages(64), ze_image_region_t(width=4, height=1)) -> undefined
      - zeCommandListAppendImageCopyFromMemory(list, i, pages(64), ze_image_region_t(width=4, height=1, depth=1))
  - id: level-zero/image/copy/formats-differ
    needs: findings and images
    with: formats
    steps:
      - grey = zeImageCreate(ctx, dev, ze_image_desc_t(type=ZE_IMAGE_TYPE_2D, width=4, height=4, depth=1))
      - zeCommandListAppendImageCopy(list, grey, zeImageCreate(ctx, dev, square)) -> undefined
  - id: level-zero/image/copy/without-a-link
    needs: findings and images and devices >= 2 and link(0, 1) == none and link(1, 0) == none
    with: formats
    steps:
      - i = zeImageCreate(ctx, dev, square)
      - zeCommandListAppendImageCopyFromMemory(new_list(device(1)), i, pages(64), null) -> undefined
      - zeCommandListAppendImageCopyFromMemory(list, i, pages(64), null)
  - id: level-zero/image/arrays-are-not-modelled
    needs: findings and images
    with: formats
    steps:
      - layers = ze_image_desc_t(type=ZE_IMAGE_TYPE_1DARRAY, format=rgba, width=4, arraylevels=2)
      - zeImageCreate(ctx, dev, layers) -> unsupported_feature
      - zeImageCreate(ctx, dev, square)
  - id: level-zero/image/allocation-and-layout
    needs: images
    with: formats
    steps:
      - i = zeImageCreate(ctx, dev, square)
      - zeImageGetAllocPropertiesExt(null, i) -> invalid_null_handle
      - zeImageGetAllocPropertiesExt(ctx, null) -> invalid_null_handle
      - zeImageGetAllocPropertiesExt(ctx, i, properties=null) -> invalid_null_pointer
      - zeImageGetAllocPropertiesExt(ctx, i)
      - zeImageGetMemoryPropertiesExp(null) -> invalid_null_handle
      - zeImageGetMemoryPropertiesExp(i, properties=null) -> invalid_null_pointer
      - it = zeImageGetMemoryPropertiesExp(i)
      - assert it.rowPitch >= 16 and it.slicePitch >= 4 * it.rowPitch and it.size >= it.slicePitch
  - id: level-zero/sampler/create
    needs: images
    steps:
      - zeSamplerCreate(null, dev, ze_sampler_desc_t()) -> invalid_null_handle
      - zeSamplerCreate(ctx, dev, null) -> invalid_null_pointer
      - zeSamplerCreate(ctx, dev, ze_sampler_desc_t(addressMode=5)) -> invalid_enumeration
      - zeSamplerCreate(ctx, dev, ze_sampler_desc_t(filterMode=2)) -> invalid_enumeration
      - zeSamplerDestroy(null) -> invalid_null_handle
      - zeSamplerDestroy(zeSamplerCreate(ctx, dev, ze_sampler_desc_t(addressMode=4, filterMode=1)))
  - id: level-zero/sampler/unsupported
    needs: findings and not images
    steps:
      - zeSamplerCreate(ctx, dev, ze_sampler_desc_t()) -> unsupported_feature
  - id: level-zero/image/kernel/edge
    needs: images
    with: shift
    steps:
      - zeCommandListAppendLaunchKernel(list, k, ze_group_count_t(2, 1, 1))
      - finish(list)
      - zeCommandListAppendImageCopyToMemory(list, h, target, null)
      - finish(list)
      - assert peek(h, 8) == bytes(0, 255, 3, 1, 0, 255, 3, 1)
  - id: level-zero/image/kernel/border
    needs: images
    with: shift
    steps:
      - zeKernelSetArgumentValue(k, 2, 8, cell(zeSamplerCreate(ctx, dev, ze_sampler_desc_t(addressMode=ZE_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER))))
      - zeCommandListAppendLaunchKernel(list, k, ze_group_count_t(2, 1, 1))
      - finish(list)
      - zeCommandListAppendImageCopyToMemory(list, h, target, null)
      - finish(list)
      - assert peek(h, 8) == bytes(0, 255, 3, 1, 0, 0, 0, 1)
  - id: level-zero/image/kernel/write-outside
    needs: findings and images
    with: shift
    steps:
      - zeCommandListAppendLaunchKernel(list, k, ze_group_count_t(3, 1, 1))
      - finish(list)
      - expect_finding("undefined-use")
  - id: level-zero/image/kernel/destroyed-sampler
    needs: findings and images
    with: shift
    steps:
      - zeSamplerDestroy(s)
      - zeCommandListAppendLaunchKernel(list, k, ze_group_count_t(2, 1, 1)) -> undefined
  - id: level-zero/image/kernel/destroyed-image
    needs: findings and images
    with: shift
    steps:
      - zeImageDestroy(source)
      - zeCommandListAppendLaunchKernel(list, k, ze_group_count_t(2, 1, 1)) -> undefined
  - id: level-zero/image/kernel/sampler-of-another-context
    needs: findings and images
    with: shift
    steps:
      - zeKernelSetArgumentValue(k, 2, 8, cell(zeSamplerCreate(zeContextCreate(drv, ze_context_desc_t()), dev, ze_sampler_desc_t())))
      - zeCommandListAppendLaunchKernel(list, k, ze_group_count_t(2, 1, 1)) -> undefined
