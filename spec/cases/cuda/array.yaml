# Arrays, and copies to and from them. The memory types are 1 host and 3 array.
version: 1
setups:
  rows:
    - shape = CUDA_ARRAY_DESCRIPTOR(Width=8, Format=CU_AD_FORMAT_UNSIGNED_INT32, NumChannels=1)
    - a, b, h, p = [cuArrayCreate(shape), cuArrayCreate(shape), cuMemAllocHost(32), cuMemAlloc(32)]
    - poke(h, iota(0, 8))
    - cuMemcpyHtoA(a, 0, h, 32)
  byte:
    - byte = CU_AD_FORMAT_UNSIGNED_INT8
cases:
  - id: cuda/array/descriptor
    needs: images
    for: {format: [1, 3, 9, 16, 32], channels: [1, 4]}
    steps:
      - wanted = CUDA_ARRAY_DESCRIPTOR(Width=8, Height=4, Format=format, NumChannels=channels)
      - a = cuArrayCreate(wanted)
      - assert cuArrayGetDescriptor(a) == wanted
      - assert cuArray3DGetDescriptor(a) == CUDA_ARRAY3D_DESCRIPTOR(Width=8, Height=4, Depth=0, Format=format,
        NumChannels=channels, Flags=0)
      - cuArrayDestroy(a)
  - id: cuda/array/refused
    with: byte
    needs: images
    steps:
      - cuArrayCreate(null) -> invalid_value
      - cuArrayCreate(CUDA_ARRAY_DESCRIPTOR(Width=8, Height=4, Format=byte, NumChannels=1), array=null) -> invalid_value
      - cuArrayCreate(CUDA_ARRAY_DESCRIPTOR(Width=0, Height=4, Format=byte, NumChannels=1)) -> invalid_value
      - cuArrayCreate(CUDA_ARRAY_DESCRIPTOR(Width=8, Height=4, Format=4, NumChannels=1)) -> invalid_value
      - cuArrayCreate(CUDA_ARRAY_DESCRIPTOR(Width=8, Height=4, Format=byte, NumChannels=3)) -> invalid_value
      - cuArrayCreate(CUDA_ARRAY_DESCRIPTOR(Width=131073, Height=4, Format=byte, NumChannels=1)) -> invalid_value
      - cuArrayCreate(CUDA_ARRAY_DESCRIPTOR(Width=8, Height=65537, Format=byte, NumChannels=1)) -> invalid_value
      - cuArrayCreate(CUDA_ARRAY_DESCRIPTOR(Width=8, Height=4, Format=byte, NumChannels=1))
  - id: cuda/array/refused-3d
    with: byte
    needs: images
    steps:
      - cuArray3DCreate(CUDA_ARRAY3D_DESCRIPTOR(Width=4, Height=0, Depth=4, Format=byte, NumChannels=1)) ->
        invalid_value
      - cuArray3DCreate(CUDA_ARRAY3D_DESCRIPTOR(Width=4, Height=4, Depth=32769, Format=byte, NumChannels=1)) ->
        invalid_value
      - cuArray3DCreate(CUDA_ARRAY3D_DESCRIPTOR(Width=4, Height=4, Depth=4, Format=byte, NumChannels=1))
  - id: cuda/array/null
    steps:
      - cuArrayDestroy(null) -> invalid_handle
      - cuArray3DGetDescriptor(null) -> invalid_handle
  - id: cuda/array/round-trip
    with: byte
    needs: images
    steps:
      - a, h = [cuArrayCreate(CUDA_ARRAY_DESCRIPTOR(Width=8, Height=4, Format=byte, NumChannels=1)), cell(noise(1, 32))]
      - cuMemcpy2D(CUDA_MEMCPY2D(srcMemoryType=1, srcHost=h, dstMemoryType=3, dstArray=a, WidthInBytes=8, Height=4))
      - cuMemcpy2D(CUDA_MEMCPY2D(srcMemoryType=3, srcArray=a, srcXInBytes=2, srcY=1, dstMemoryType=1, dstHost=h,
        WidthInBytes=3, Height=2))
      - assert peek(h, 6) == cut(noise(1, 32), rect(2, 1, 0, 8, 0), [3, 2, 1])
  - id: cuda/array/round-trip-3d
    with: byte
    needs: images
    steps:
      - a, h = [cuArray3DCreate(CUDA_ARRAY3D_DESCRIPTOR(Width=4, Height=4, Depth=4, Format=byte, NumChannels=1)),
        cell(noise(1, 64))]
      - cuMemcpy3D(CUDA_MEMCPY3D(srcMemoryType=1, srcHost=h, dstMemoryType=3, dstArray=a, WidthInBytes=4, Height=4,
        Depth=4))
      - cuMemcpy3D(CUDA_MEMCPY3D(srcMemoryType=3, srcArray=a, srcY=1, srcZ=2, dstMemoryType=1, dstHost=h,
        WidthInBytes=2, Height=2, Depth=2))
      - assert peek(h, 8) == cut(noise(1, 64), rect(0, 1, 2, 4, 16), [2, 2, 2])
  - id: cuda/array/overrun
    with: byte
    needs: images
    steps:
      - a, h = [cuArrayCreate(CUDA_ARRAY_DESCRIPTOR(Width=8, Height=4, Format=byte, NumChannels=1)), pages(64)]
      - cuMemcpy2D(CUDA_MEMCPY2D(srcMemoryType=1, srcHost=h, dstMemoryType=3, dstArray=a, WidthInBytes=8, Height=4,
        dstXInBytes=1)) -> invalid_value
      - expect_finding("out-of-bounds")
      - cuMemcpy2D(CUDA_MEMCPY2D(srcMemoryType=1, srcHost=h, dstMemoryType=3, dstArray=a, WidthInBytes=8, Height=4,
        dstY=1)) -> invalid_value
      - expect_finding("out-of-bounds")
      - cuMemcpy2D(CUDA_MEMCPY2D(srcMemoryType=1, srcHost=h, dstMemoryType=3, dstArray=a, WidthInBytes=8, Height=3,
        dstY=1))
  - id: cuda/array/run/each-way
    needs: images
    with: rows
    steps:
      - cuMemcpyAtoA(b, 4, a, 8, 24)
      - cuMemcpyAtoD(p, b, 8, 16)
      - cuMemcpyDtoA(a, 16, p, 16)
      - cuMemcpyAtoH(h, a, 4, 28)
      - assert peek(h, 28) == words(1, 2, 3, 3, 4, 5, 6)
  - id: cuda/array/run/in-a-stream
    needs: images
    with: rows
    steps:
      - s, held, out = [cuStreamCreate(1), task(5000), cuMemAllocHost(12)]
      - cuLaunchHostFunc(s, host_function, held)
      - cuMemcpyHtoAAsync(a, 4, h + 24, 4, s)
      - cuMemcpyAtoHAsync(out, a, 0, 12, s)
      - assert not done(held)
      - release(held)
      - cuStreamSynchronize(s)
      - assert peek(out, 12) == words(0, 6, 2)
  - id: cuda/array/run/refused
    needs: images
    with: rows
    steps:
      - cuMemcpyHtoA(a, 4, h, 32) -> invalid_value
      - expect_finding("out-of-bounds")
      - cuMemcpyAtoD(p + 4, a, 0, 32) -> invalid_value
      - expect_finding("out-of-bounds")
      - other = cuArrayCreate(CUDA_ARRAY_DESCRIPTOR(Width=8, Format=CU_AD_FORMAT_UNSIGNED_INT8, NumChannels=4))
      - cuMemcpyAtoA(other, 0, a, 0, 32)
  - id: cuda/array/run/elements-differ
    needs: images and findings
    with: rows
    steps:
      - narrow = cuArrayCreate(CUDA_ARRAY_DESCRIPTOR(Width=32, Format=CU_AD_FORMAT_UNSIGNED_INT8, NumChannels=1))
      - cuMemcpyAtoA(narrow, 0, a, 0, 32)
      - expect_finding("undefined-use")
  - id: cuda/array/run/unmodelled
    needs: images and findings
    with: rows
    steps:
      - cuMemcpyAtoH(h, a, 1, 4) -> not_supported
      - cuMemcpyAtoH(h, a, 0, 1) -> not_supported
      - cuMemcpyAtoH(h, cuArrayCreate(CUDA_ARRAY_DESCRIPTOR(8, 2, CU_AD_FORMAT_FLOAT, 1)), 0, 4) -> not_supported
  - id: cuda/array/unknown-flags
    needs: images
    with: byte
    steps:
      - cuArray3DCreate(CUDA_ARRAY3D_DESCRIPTOR(Width=8, Format=byte, NumChannels=1, Flags=0x8000_0000)) -> invalid_value
      - cuArray3DCreate(CUDA_ARRAY3D_DESCRIPTOR(Width=8, Format=byte, NumChannels=1, Flags=0))
  - id: cuda/array/descriptor-needs-a-place
    needs: images
    with: rows
    steps:
      - cuArrayGetDescriptor(a, descriptor=null) -> invalid_value
      - cuArray3DGetDescriptor(a, descriptor=null) -> invalid_value
  - id: cuda/array/run/null
    needs: images
    with: rows
    steps:
      - cuMemcpyHtoA(null, 0, h, 4) -> invalid_value
      - cuMemcpyDtoA(a, 0, null, 4) -> invalid_value
      - cuMemcpyHtoAAsync(null, 0, h, 4, null) -> invalid_value
      - cuMemcpyAtoHAsync(h, null, 0, 4, null) -> invalid_value
      - cuMemcpyAtoA(null, 0, a, 0, 4) -> invalid_value
      - cuMemcpyAtoA(b, 0, null, 0, 4) -> invalid_value
  - id: cuda/array/run/unmodelled-in-each-call
    needs: images and findings
    with: rows
    steps:
      - cuMemcpyHtoA(a, 1, h, 4) -> not_supported
      - cuMemcpyHtoAAsync(a, 1, h, 4, null) -> not_supported
      - cuMemcpyAtoHAsync(h, a, 1, 4, null) -> not_supported
  - id: cuda/array/run/empty
    about: As with other copies, an empty one is not looked at.
    needs: images
    with: rows
    steps:
      - cuMemcpyDtoA(a, 0, null, 0)

  - id: cuda/array/layers-and-cubes
    about: The flags are 1 for layers, 4 for a cube and 8 for gathers.
    needs: images
    for:
      shape: ["[4, 0, 2, 1]", "[1, 1, 2048, 1]", "[32768, 0, 1, 1]", "[4, 4, 6, 4]", "[4, 4, 12, 5]", "[32768, 1, 0, 8]"]
    steps:
      - a = cuArray3DCreate(CUDA_ARRAY3D_DESCRIPTOR(shape[0], shape[1], shape[2], CU_AD_FORMAT_FLOAT, 1, shape[3]))
      - assert cuArray3DGetDescriptor(a).Depth == shape[2] and cuArray3DGetDescriptor(a).Flags == shape[3]

  - id: cuda/array/bad-layers-and-cubes
    needs: images
    for:
      shape:
        ["[4, 4, 0, 1]", "[0, 0, 1, 1]", "[1, 1, 2049, 1]", "[32769, 0, 1, 1]", "[1, 32769, 1, 1]", "[4, 3, 6, 4]", "[4, 4, 12, 4]", "[4, 4, 7, 5]",
         "[4, 0, 0, 8]", "[4, 4, 2, 8]", "[32769, 1, 0, 8]"]
    steps:
      - cuArray3DCreate(CUDA_ARRAY3D_DESCRIPTOR(shape[0], shape[1], shape[2], CU_AD_FORMAT_FLOAT, 1, shape[3])) -> invalid_value

  - id: cuda/array/layers-of-a-bad-format
    needs: images
    steps:
      - cuArray3DCreate(CUDA_ARRAY3D_DESCRIPTOR(4, 4, 2, CU_AD_FORMAT_FLOAT, 3, 1)) -> invalid_value
      - cuArray3DCreate(CUDA_ARRAY3D_DESCRIPTOR(4, 4, 2, CU_AD_FORMAT_FLOAT, 1, 1), array=null) -> invalid_value
