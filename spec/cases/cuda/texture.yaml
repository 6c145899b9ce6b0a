# Texture and surface objects, and batches of copies.
version: 1
setups:
  resources:
    - a, p = [cuArrayCreate(CUDA_ARRAY_DESCRIPTOR(4, 4, CU_AD_FORMAT_FLOAT, 1)), cuMemAlloc(1 MiB)]
    - of_array, plain = [CUDA_RESOURCE_DESC(hArray=a), CUDA_TEXTURE_DESC()]
  batch:
    - s, p = [cuStreamCreate(1), cuMemAlloc(256)]
    - write(p, noise(1, 256))
    - in_order, to, from = [CUmemcpyAttributes(srcAccessOrder=1), [p, p + 64], [p + 128, p + 192]]
cases:
  - id: cuda/texture/settings
    needs: images
    with: resources
    steps:
      - cuTexObjectCreate(of_array, CUDA_TEXTURE_DESC(addressMode=words(4, 1, 1)), null) -> invalid_value
      - cuTexObjectCreate(of_array, CUDA_TEXTURE_DESC(filterMode=2), null) -> invalid_value
      - cuTexObjectCreate(of_array, CUDA_TEXTURE_DESC(flags=64), null) -> invalid_value
      - t = cuTexObjectCreate(of_array, CUDA_TEXTURE_DESC(addressMode=words(3, 1, 4), filterMode=1, flags=47), null)
      - assert cuTexObjectGetTextureDesc(t).filterMode == 1 and cuTexObjectGetResourceDesc(t).hArray == a
      - cuTexObjectGetTextureDesc(0) -> invalid_value
      - cuTexObjectGetResourceDesc(0) -> invalid_value
      - cuTexObjectDestroy(0)
      - cuTexObjectDestroy(t)

  - id: cuda/texture/resource
    needs: images
    with: resources
    steps:
      - cuTexObjectCreate(CUDA_RESOURCE_DESC(), plain, null) -> invalid_value
      - cuTexObjectCreate(CUDA_RESOURCE_DESC(resType=4, hArray=a), plain, null) -> invalid_value
      - cuTexObjectCreate(CUDA_RESOURCE_DESC(hArray=a, flags=1), plain, null) -> invalid_value
      - cuTexObjectCreate(CUDA_RESOURCE_DESC(resType=2, devPtr=p + 256, format=32, numChannels=1, sizeInBytes=64), plain, null) -> invalid_value
      - cuTexObjectCreate(CUDA_RESOURCE_DESC(resType=2, devPtr=p, format=5, numChannels=1, sizeInBytes=64), plain, null) -> invalid_value
      - cuTexObjectCreate(CUDA_RESOURCE_DESC(resType=2, devPtr=p, format=32, numChannels=3, sizeInBytes=48), plain, null) -> invalid_value
      - cuTexObjectCreate(CUDA_RESOURCE_DESC(resType=3, devPtr=p, format=32, numChannels=1, width=4, height=4, pitchInBytes=48), plain, null) -> invalid_value
      - cuTexObjectCreate(CUDA_RESOURCE_DESC(resType=2, devPtr=p + 512, format=32, numChannels=2, sizeInBytes=0), plain, null)
      - cuTexObjectCreate(CUDA_RESOURCE_DESC(resType=3, devPtr=p, format=32, numChannels=4, width=2, height=4, pitchInBytes=32), plain, null)

  - id: cuda/texture/largest
    about: No kernel reads these, so they need no memory behind them.
    needs: images
    with: resources
    steps:
      - longest, widest, tallest = [cuDeviceGetAttribute(69, 0), cuDeviceGetAttribute(70, 0), cuDeviceGetAttribute(71, 0)]
      - cuTexObjectCreate(CUDA_RESOURCE_DESC(resType=2, devPtr=p, format=1, numChannels=1, sizeInBytes=4 * longest + 1), plain, null) -> invalid_value
      - cuTexObjectCreate(CUDA_RESOURCE_DESC(resType=2, devPtr=p, format=32, numChannels=4, sizeInBytes=16 * longest + 16), plain, null) -> invalid_value
      - cuTexObjectCreate(CUDA_RESOURCE_DESC(resType=2, devPtr=p, format=32, numChannels=4, sizeInBytes=16 * longest), plain, null)
      - cuTexObjectCreate(CUDA_RESOURCE_DESC(resType=2, devPtr=p, format=1, numChannels=1, sizeInBytes=4 * longest), plain, null)
      - cuTexObjectCreate(CUDA_RESOURCE_DESC(resType=3, devPtr=p, format=1, numChannels=1, width=widest + 1, height=1, pitchInBytes=2 * widest), plain, null) -> invalid_value
      - cuTexObjectCreate(CUDA_RESOURCE_DESC(resType=3, devPtr=p, format=1, numChannels=1, width=1, height=tallest + 1, pitchInBytes=32), plain, null) -> invalid_value
      - cuTexObjectCreate(CUDA_RESOURCE_DESC(resType=3, devPtr=p, format=1, numChannels=1, width=widest, height=tallest, pitchInBytes=widest), plain, null)

  - id: cuda/texture/surface
    needs: images
    with: resources
    steps:
      - cuSurfObjectCreate(CUDA_RESOURCE_DESC(resType=2, devPtr=p, format=32, numChannels=1, sizeInBytes=64)) -> invalid_value
      - u = cuSurfObjectCreate(of_array)
      - assert cuSurfObjectGetResourceDesc(u).hArray == a
      - cuSurfObjectGetResourceDesc(0) -> invalid_value
      - cuSurfObjectDestroy(u)

  - id: cuda/texture/no-context
    needs: images
    with: resources
    steps:
      - t = cuTexObjectCreate(of_array, plain, null)
      - cuCtxSetCurrent(null)
      - cuTexObjectCreate(of_array, plain, null) -> invalid_context
      - cuSurfObjectCreate(of_array) -> invalid_context
      - cuTexObjectGetTextureDesc(t) -> invalid_context
      - cuTexObjectGetResourceDesc(t) -> invalid_context
      - cuSurfObjectGetResourceDesc(0) -> invalid_context
      - cuTexObjectDestroy(0) -> invalid_context
      - cuSurfObjectDestroy(0) -> invalid_context

  - id: cuda/texture/misuse
    needs: images and findings
    with: resources
    steps:
      - cuTexObjectCreate(of_array, plain, null, texture=null) -> invalid_value
      - cuSurfObjectCreate(of_array, surface=null) -> invalid_value
      - cuTexObjectCreate(of_array, plain, pages(64)) -> not_supported
      - cuTexObjectCreate(of_array, CUDA_TEXTURE_DESC(flags=63), null) -> not_supported
      - t = cuTexObjectCreate(of_array, plain, null)
      - cuTexObjectGetTextureDesc(t, how=null) -> invalid_value
      - cuTexObjectDestroy(t)
      - cuTexObjectDestroy(t) -> undefined
      - expect_finding("double-free")
      - cuTexObjectDestroy(12345) -> undefined
      - u = cuSurfObjectCreate(of_array)
      - cuSurfObjectDestroy(u)
      - cuSurfObjectDestroy(u) -> undefined
      - expect_finding("double-free")
      - cuArrayDestroy(a)
      - cuTexObjectCreate(of_array, plain, null) -> undefined
      - expect_finding("use-after-free")

  - id: cuda/batch/copies
    with: batch
    steps:
      - h = pages(8)
      - poke(h, words(7, 8))
      - cuMemcpyBatchAsync_v2(to, [p + 128, h], [8, 8], 2, [CUmemcpyAttributes(srcAccessOrder=3, flags=1), CUmemcpyAttributes(srcAccessOrder=2)], [0, 1], 2, s)
      - cuStreamSynchronize(s)
      - assert read(p, 8) == slice(noise(1, 256), 128, 8) and read(p + 64, 8) == words(7, 8)

  - id: cuda/batch/source-is-read-during-the-call
    about: CUDA documents this. An H200 gave the later bytes for one copy of a batch into managed memory.
    needs: findings
    with: batch
    for: {kind: [pageable, pinned]}
    steps:
      - h = allocate(kind, 8)
      - poke(h, words(7, 8))
      - cuMemcpyBatchAsync_v2(to, [h], [8], 1, [CUmemcpyAttributes(srcAccessOrder=2)], [0], 1, s)
      - poke(h, words(0, 0))
      - cuStreamSynchronize(s)
      - assert read(p, 8) == words(7, 8)

  - id: cuda/batch/arguments
    with: batch
    steps:
      - cuMemcpyBatchAsync_v2(to, from, [8, 8], 2, [in_order], [0], 1, null) -> invalid_value
      - cuMemcpyBatchAsync_v2(to, from, [8, 8], 0, [in_order], [0], 1, s) -> invalid_value
      - cuMemcpyBatchAsync_v2(to, from, [8, 8], 2, [in_order], [0], 0, s) -> invalid_value
      - cuMemcpyBatchAsync_v2(to, from, [0, 8], 2, [in_order], [0], 1, s) -> invalid_value
      - cuMemcpyBatchAsync_v2([null, p], from, [8, 8], 2, [in_order], [0], 1, s) -> invalid_value
      - cuMemcpyBatchAsync_v2(to, from, [8, 8], 2, [in_order], [1], 1, s) -> invalid_value
      - cuMemcpyBatchAsync_v2(to, from, [8, 8], 2, [in_order, in_order], [0, 0], 2, s) -> invalid_value
      - cuMemcpyBatchAsync_v2(to, from, [8, 8], 2, [CUmemcpyAttributes()], [0], 1, s) -> invalid_value
      - cuMemcpyBatchAsync_v2(to, from, [8, 8], 2, [CUmemcpyAttributes(srcAccessOrder=4)], [0], 1, s) -> invalid_value
      - cuMemcpyBatchAsync_v2(to, from, [8, 8], 2, [CUmemcpyAttributes(srcAccessOrder=1, flags=2)], [0], 1, s) -> invalid_value
      - assert read(p, 256) == noise(1, 256)
      - cuMemcpyBatchAsync_v2(to, from, [1, 8], 1, [in_order], [0], 1, s)

  - id: cuda/batch/misuse
    needs: findings
    with: batch
    steps:
      - cuMemcpyBatchAsync_v2(null, from, [8, 8], 2, [in_order], [0], 1, s) -> invalid_value
      - cuStreamDestroy(s)
      - cuMemcpyBatchAsync_v2(to, from, [8, 8], 2, [in_order], [0], 1, s) -> undefined
