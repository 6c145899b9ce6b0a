# The runtime library, alone and mixed with the driver's calls. Its errors go by the driver's names where it shares their numbers.
version: 1
setups:
  memory:
    - p = cudaMalloc(4096)
    - h = allocate(pinned, 4096)
    - poke(h, iota(0, 1024))
    - cudaMemset(p, 0, 4096)
    - cudaDeviceSynchronize()
  array:
    - floats = cudaChannelFormatDesc(32, 0, 0, 0, 2)
    - a = cudaMallocArray(floats, 4, 4, 0)
cases:
  - id: cuda-runtime/start/is-lazy
    about: Questions about devices and pointers start the driver, and only work makes the primary context.
    bare: true
    steps:
      - assert cudaRuntimeGetVersion() == 13000
      - cuDevicePrimaryCtxGetState(0) -> not_initialized
      - assert cudaGetDeviceCount() >= 1 and cudaGetDevice() == 0 and cudaGetDeviceFlags() == 8
      - cudaPointerGetAttributes(pages(8))
      - cudaDeviceGetDefaultMemPool(0)
      - assert cuDevicePrimaryCtxGetState(0)[1] == 0 and cuCtxGetCurrent() == null
      - cudaFree(null)
      - assert cuDevicePrimaryCtxGetState(0)[1] == 1 and cuCtxGetCurrent() == cuDevicePrimaryCtxRetain(0)

  - id: cuda-runtime/start/holds-one-reference
    bare: true
    steps:
      - cudaSetDevice(0)
      - cudaSetDevice(0)
      - cuDevicePrimaryCtxRelease(0)
      - assert cuDevicePrimaryCtxGetState(0)[1] == 0
      - cudaFree(cudaMalloc(4))
      - assert cuDevicePrimaryCtxGetState(0)[1] == 1

  - id: cuda-runtime/start/uses-the-current-context
    about: A reset leaves both that context and the primary one alone.
    steps:
      - cudaSetDevice(0)
      - own = cuCtxCreate(0, 0)
      - p = cudaMalloc(4)
      - assert cuPointerGetAttribute(1, p) == cuPointerGetAttribute(1, cuMemAlloc(4)) and cuCtxGetCurrent() == own
      - cudaDeviceReset()
      - assert cuDevicePrimaryCtxGetState(0)[1] == 1
      - cudaFree(p)
      - cudaSetDevice(0)
      - assert cuCtxGetCurrent() == ctx
      - cudaDeviceReset()
      - assert cuDevicePrimaryCtxGetState(0)[1] == 0

  - id: cuda-runtime/error/last
    about: It outlives calls that succeed, and each thread has its own.
    steps:
      - cudaMalloc(1 << 50) -> out_of_memory
      - cudaFree(cudaMalloc(4))
      - cudaPeekAtLastError() -> out_of_memory
      - on_thread(1)
      - cudaGetLastError()
      - on_thread(0)
      - cudaGetLastError() -> out_of_memory
      - cudaGetLastError()
      - cudaSetDevice(99) -> invalid_device
      - cudaMemcpy(cudaMalloc(4), pages(4), 4, 5) -> invalid_memcpy_direction
      - cudaGetLastError() -> invalid_memcpy_direction

  - id: cuda-runtime/device/queries
    steps:
      - cudaGetDeviceCount(devices=null) -> invalid_value
      - cudaGetDevice(device=null) -> invalid_value
      - cudaRuntimeGetVersion(version=null) -> invalid_value
      - cudaDriverGetVersion(version=null) -> invalid_value
      - assert cudaDeviceGetAttribute(10, 0) == 32
      - cudaDeviceGetAttribute(0, 0) -> invalid_value
      - cudaDeviceGetAttribute(10, 99) -> invalid_device
      - assert cudaDeviceGetPCIBusId(32, 0) == cuDeviceGetPCIBusId(32, 0)
      - cudaDeviceGetLimit(99) -> invalid_value
      - cudaDeviceSetLimit(2, 16 MiB)
      - assert cudaDeviceGetLimit(2) == 16 MiB
      - cudaCtxResetPersistingL2Cache()
      - cudaSetDevice(-1) -> invalid_device

  - id: cuda-runtime/device/flags
    about: Mapping host memory is always on, and the two flags for core dumps are dropped.
    steps:
      - cudaSetDeviceFlags(3) -> invalid_value
      - cudaSetDeviceFlags(256) -> invalid_value
      - cudaSetDeviceFlags(4 | 32 | 64)
      - assert cudaGetDeviceFlags() == 12
      - cudaSetDeviceFlags(0xfc)
      - cudaInitDevice(99, 0, 0) -> invalid_device
      - cudaInitDevice(0, 3, 1) -> invalid_value
      - cudaInitDevice(0, 3, 0)
      - cudaInitDevice(0, 0, 2)

  - id: cuda-runtime/peer/itself
    steps:
      - assert cudaDeviceCanAccessPeer(0, 0) == 0
      - cudaDeviceEnablePeerAccess(0, 0) -> peer_access_unsupported
      - cudaDeviceEnablePeerAccess(0, 1) -> invalid_value
      - cudaDeviceEnablePeerAccess(99, 1) -> invalid_device
      - cudaDeviceDisablePeerAccess(0) -> peer_access_not_enabled
      - cudaDeviceDisablePeerAccess(99) -> invalid_device

  - id: cuda-runtime/peer/another
    needs: findings and access(0, 1)
    steps:
      - cudaDeviceEnablePeerAccess(1, 0)
      - cudaDeviceEnablePeerAccess(1, 0) -> peer_access_already_enabled
      - cudaDeviceDisablePeerAccess(1)
      - cudaSetDevice(1)
      - far = cudaMalloc(4)
      - assert cudaGetDevice() == 1 and cudaPointerGetAttributes(far).device == 1

  - id: cuda-runtime/alloc/empty
    about: No bytes give a null pointer, where the driver refuses, and the flags are then not looked at.
    steps:
      - assert cudaMalloc(0) == null and cudaMallocHost(0) == null and cudaMallocManaged(0, 9) == null and cudaHostAlloc(0, 99) == null
      - assert cudaMallocPitch(0, 4) == [null, 0] and cudaMallocPitch(4, 0) == [null, 0]
      - assert cudaMalloc3D(cudaExtent(4, 0, 2)).ptr == null
      - cudaMalloc(0, address=null) -> invalid_value
      - cudaMallocPitch(4, 4, pitch=null) -> invalid_value
      - cudaHostAlloc(4, 99) -> invalid_value
      - assert cudaMallocPitch(100, 3)[1] == 512 and cudaMalloc3D(cudaExtent(4, 3, 2)).ysize == 3
      - cudaFreeHost(null)
      - cudaFreeAsync(null, null)

  - id: cuda-runtime/alloc/kinds
    needs: host_registration
    with: memory
    steps:
      - plain = pages(4096)
      - it = cudaPointerGetAttributes(plain)
      - assert it.type == 0 and it.device == -2 and it.devicePointer == null and it.hostPointer == plain
      - it = cudaPointerGetAttributes(p + 4)
      - assert it.type == 2 and it.device == 0 and it.devicePointer == p + 4 and it.hostPointer == null
      - assert cudaPointerGetAttributes(h).type == 1 and cudaPointerGetAttributes(h).hostPointer == h
      - cudaHostRegister(plain, 0, 0) -> invalid_value
      - cudaHostRegister(plain, 4096, 0)
      - assert cudaPointerGetAttributes(plain).type == 1
      - cudaHostUnregister(plain)
      - cudaFreeAsync(cudaMallocAsync(64, null), null)

  - id: cuda-runtime/copy/linear
    with: memory
    steps:
      - cudaMemcpy(null, null, 0, 5)
      - cudaMemcpyPeer(p, 99, p, 0, 0)
      - cudaMemcpyPeer(p, 99, p + 8, 0, 4) -> invalid_device
      - cudaMemcpyAsync(p, h, 4, 5, null) -> invalid_memcpy_direction
      - cudaMemcpy(p, h + 4, 8, cudaMemcpyHostToDevice)
      - cudaMemcpy(p + 8, p, 1, cudaMemcpyDeviceToDevice)
      - cudaMemcpy(h, p, 12, cudaMemcpyDefault)
      - cudaMemcpy(h + 12, h + 4, 4, cudaMemcpyHostToHost)
      - assert peek(h, 16) == words(1, 2, 1, 2)
      - cudaMemset(p, 0x1ff, 1)
      - assert read(p, 2) == bytes(255, 0)

  - id: cuda-runtime/copy/rows
    with: memory
    steps:
      - cudaMemcpy2D(p, 4, h, 4, 8, 0, 5)
      - cudaMemcpy2D(p, 8, h, 7, 8, 2, cudaMemcpyDefault) -> invalid_pitch_value
      - cudaMemcpy2D(p, 0, h, 8, 8, 2, 5) -> invalid_pitch_value
      - cudaMemcpy2D(p, 4, h, 8, 8, 1, cudaMemcpyDefault) -> invalid_value
      - cudaMemcpy2D(p, 8, h, 8, 8, 2, 5) -> invalid_memcpy_direction
      - cudaMemcpy2D(p, 4, h + 4, 8, 4, 2, cudaMemcpyHostToDevice)
      - assert read(p, 8) == words(1, 3)

  - id: cuda-runtime/copy/box
    needs: images
    with: [memory, array]
    steps:
      - src, dst = [cudaPitchedPtr(h, 8, 8, 2), cudaPitchedPtr(p, 8, 8, 2)]
      - cudaMemcpy3D(null) -> invalid_value
      - cudaMemcpy3D(cudaMemcpy3DParms())
      - cudaMemcpy3D(cudaMemcpy3DParms(srcPtr=src, dstPtr=dst, extent=cudaExtent(9, 1, 2), kind=4)) -> invalid_pitch_value
      - cudaMemcpy3D(cudaMemcpy3DParms(srcPtr=src, dstPtr=dst, extent=cudaExtent(8, 3, 2), kind=4)) -> invalid_pitch_value
      - cudaMemcpy3D(cudaMemcpy3DParms(srcPtr=src, dstPtr=dst, extent=cudaExtent(8, 3, 1), kind=4)) -> invalid_value
      - cudaMemcpy3D(cudaMemcpy3DParms(srcPtr=src, dstPtr=dst, dstArray=a, extent=cudaExtent(2, 2, 1), kind=4)) -> invalid_value
      - cudaMemcpy3D(cudaMemcpy3DParms(srcPtr=src, dstArray=a, extent=cudaExtent(2, 2, 1), kind=cudaMemcpyHostToHost))
      - cudaMemcpy3D(cudaMemcpy3DParms(srcPtr=src, dstPtr=dst, extent=cudaExtent(8, 2, 2), kind=4))
      - assert read(p, 36) == iota(0, 8) + words(0)

  - id: cuda-runtime/fill/box
    with: memory
    steps:
      - cudaMemset2D(null, 0, 0, 0, 2)
      - cudaMemset2D(p, 4, 0, 8, 2) -> invalid_value
      - cudaMemset3D(cudaPitchedPtr(p, 8, 8, 2), 0, cudaExtent(8, 3, 1)) -> invalid_value
      - cudaMemset3D(cudaPitchedPtr(p, 2, 2, 2), 7, cudaExtent(1, 2, 2))
      - assert read(p, 9) == bytes(7, 0, 7, 0, 7, 0, 7, 0, 0)

  - id: cuda-runtime/symbol/unknown
    with: memory
    steps:
      - cudaMemcpyToSymbol(h, h, 0, 0, cudaMemcpyHostToDevice)
      - cudaMemcpyToSymbol(h, h, 4, 0, cudaMemcpyHostToDevice) -> invalid_symbol
      - cudaGetSymbolSize(null) -> invalid_symbol

  - id: cuda-runtime/symbol/copies
    needs: findings
    with: memory
    steps:
      - it = symbol(16)
      - assert cudaGetSymbolSize(it) == 16
      - cudaMemcpyToSymbol(it, h, 4, 13, cudaMemcpyHostToDevice) -> invalid_value
      - cudaMemcpyToSymbol(it, h, 4, 0, cudaMemcpyDeviceToHost) -> invalid_memcpy_direction
      - cudaMemcpyToSymbol(it, h + 8, 4, 12, cudaMemcpyHostToDevice)
      - cudaMemcpyToSymbol(it, p, 4, 8, cudaMemcpyDeviceToDevice)
      - cudaMemcpyFromSymbol(h, it, 8, 8, cudaMemcpyDefault)
      - assert peek(h, 8) == words(0, 2)
      - cudaLaunchKernel(it, dim3(1, 1, 1), dim3(1, 1, 1), null, 0, null) -> invalid_device_function

  - id: cuda-runtime/array/channels
    needs: images
    steps:
      - cudaMallocArray(null, 4, 4, 0) -> invalid_value
      - cudaMallocArray(cudaChannelFormatDesc(8, 8, 8, 0, 1), 4, 4, 0) -> invalid_channel_descriptor
      - cudaMallocArray(cudaChannelFormatDesc(8, 16, 0, 0, 1), 4, 4, 0) -> invalid_channel_descriptor
      - cudaMallocArray(cudaChannelFormatDesc(8, 0, 8, 8, 1), 4, 4, 0) -> invalid_channel_descriptor
      - cudaMallocArray(cudaChannelFormatDesc(24, 0, 0, 0, 1), 4, 4, 0) -> invalid_channel_descriptor
      - cudaMallocArray(cudaChannelFormatDesc(8, 0, 0, 0, 2), 4, 4, 0) -> invalid_channel_descriptor
      - cudaMallocArray(cudaChannelFormatDesc(8, 0, 0, 0, 3), 4, 4, 0) -> invalid_channel_descriptor
      - cudaFreeArray(cudaMallocArray(cudaChannelFormatDesc(16, 16, 16, 16, 2), 4, 4, 0))
      - cudaFreeArray(cudaMallocArray(cudaChannelFormatDesc(8, 8, 0, 0, 0), 4, 0, 0))
      - cudaFreeArray(null)
      - widest = cudaDeviceGetTexture1DLinearMaxWidth(cudaChannelFormatDesc(32, 32, 32, 32, 2), 0)
      - assert cudaDeviceGetTexture1DLinearMaxWidth(cudaChannelFormatDesc(8, 0, 0, 0, 1), 0) == 4 * widest

  - id: cuda-runtime/array/packed-is-not-modelled
    needs: findings
    steps:
      - cudaMallocArray(cudaChannelFormatDesc(8, 8, 8, 0, 4), 4, 4, 0) -> not_supported

  - id: cuda-runtime/array/copies
    needs: images
    with: [memory, array]
    steps:
      - cudaMemcpy2DToArray(a, 0, 0, h, 16, 16, 4, cudaMemcpyDeviceToHost) -> invalid_memcpy_direction
      - cudaMemcpy2DToArray(a, 0, 0, h, 8, 16, 4, cudaMemcpyHostToDevice) -> invalid_pitch_value
      - cudaMemcpy2DFromArray(h, 16, a, 0, 0, 16, 4, cudaMemcpyHostToDevice) -> invalid_memcpy_direction
      - cudaMemcpy2DToArray(a, 0, 0, p, 16, 16, 4, cudaMemcpyDeviceToDevice)
      - cudaMemcpyToArray(a, 4, 0, h + 4, 40, cudaMemcpyHostToDevice)
      - cudaMemcpy2DFromArray(h, 16, a, 0, 0, 16, 3, cudaMemcpyDeviceToHost)
      - assert peek(h, 48) == iota(0, 11) + words(0)

  - id: cuda-runtime/texture/sampling
    needs: images
    with: array
    steps:
      - of_floats = cudaResourceDesc(array=a)
      - of_words = cudaResourceDesc(array=cudaMallocArray(cudaChannelFormatDesc(32, 0, 0, 0, 0), 4, 4, 0))
      - of_shorts = cudaResourceDesc(array=cudaMallocArray(cudaChannelFormatDesc(16, 0, 0, 0, 0), 4, 4, 0))
      - cudaCreateTextureObject(null, cudaTextureDesc(), null) -> invalid_value
      - cudaCreateTextureObject(of_floats, null, null) -> invalid_handle
      - cudaCreateTextureObject(of_floats, cudaTextureDesc(readMode=1), null) -> invalid_norm_setting
      - cudaCreateTextureObject(of_words, cudaTextureDesc(readMode=1), null) -> invalid_norm_setting
      - cudaCreateTextureObject(of_shorts, cudaTextureDesc(filterMode=1), null) -> invalid_filter_setting
      - cudaDestroyTextureObject(cudaCreateTextureObject(of_shorts, cudaTextureDesc(filterMode=1, readMode=1), null))
      - cudaDestroyTextureObject(cudaCreateTextureObject(of_floats, cudaTextureDesc(filterMode=1), null))
      - cudaDestroyTextureObject(cudaCreateTextureObject(of_words, cudaTextureDesc(), null))

  - id: cuda-runtime/launch/shapes
    about: A library's kernel can stand where nvcc's code passes the address of a function.
    with: memory
    steps:
      - k = as_pointer(cuLibraryGetKernel(cuLibraryLoadData(ptx, null, null, 0, null, null, 0), "drygpu_iota"))
      - one, args = [dim3(1, 1, 1), [cell(p), cell(5), cell(2)]]
      - cudaLaunchKernel(null, one, one, args, 0, null) -> invalid_device_function
      - cudaOccupancyMaxActiveBlocksPerMultiprocessor(null, 1, 0) -> invalid_device_function
      - cudaLaunchKernel(k, dim3(0, 1, 1), one, args, 0, null) -> invalid_value
      - cudaLaunchKernel(k, one, dim3(1025, 1, 1), args, 0, null) -> invalid_value
      - cudaLaunchKernel(k, one, one, args, 49153, null) -> invalid_value
      - cudaFuncSetAttribute(k, 8, 1 MiB) -> invalid_value
      - cudaLaunchKernel(k, one, dim3(4, 1, 1), args, 0, null)
      - assert read(p, 12) == words(5, 6, 0)

  - id: cuda-runtime/stream/order
    with: memory
    steps:
      - cudaStreamCreateWithFlags(2) -> invalid_value
      - s, t = [cudaStreamCreateWithFlags(1), cudaStreamCreateWithFlags(1)]
      - e = cudaEventCreateWithFlags(0)
      - cudaEventElapsedTime(e, e) -> invalid_handle
      - cudaMemsetAsync(p, 3, 4, s)
      - cudaEventRecord(e, s)
      - cudaStreamWaitEvent(t, e, 0)
      - cudaMemcpyAsync(h, p, 4, cudaMemcpyDeviceToHost, t)
      - cudaStreamSynchronize(t)
      - cudaStreamQuery(s)
      - assert peek(h, 4) == bytes(3, 3, 3, 3)
      - cudaEventDestroy(e)
      - cudaStreamDestroy(s)
      - cudaStreamDestroy(null) -> invalid_handle

  - id: cuda-runtime/graph/copy-node
    with: memory
    steps:
      - g = cudaGraphCreate(0)
      - cudaGraphAddMemcpyNode1D(g, null, 0, p, h, 0, cudaMemcpyHostToDevice) -> invalid_value
      - cudaGraphAddMemcpyNode1D(g, null, 0, p, h, 8, 5) -> invalid_memcpy_direction
      - it = cudaGraphMemcpyNodeGetParams(cudaGraphAddMemcpyNode1D(g, null, 0, p, h, 8, cudaMemcpyHostToDevice))
      - assert it.kind == cudaMemcpyHostToDevice and it.srcPtr.ptr == h and it.srcPtr.pitch == 0 and it.extent.width == 8
      - x = cudaGraphInstantiate(g, 0)
      - cudaGraphDestroy(g)
      - cudaGraphLaunch(x, null)
      - cudaGraphExecDestroy(x)
      - assert read(p, 12) == words(0, 1, 0)

  - id: cuda-runtime/capture/forbids-an-allocation
    steps:
      - s = cudaStreamCreateWithFlags(0)
      - cudaStreamBeginCapture(s, 0)
      - cudaMalloc(4) -> stream_capture_unsupported
      - cudaStreamEndCapture(s) -> stream_capture_invalidated
      - cudaStreamBeginCapture(s, 2)
      - p = cudaMalloc(4)
      - cudaGraphDestroy(cudaStreamEndCapture(s))
      - cudaFree(p)

  - id: cuda-runtime/fault/by-its-own-name
    simulate: {faults: ["fail:cudaMalloc:2", "fail:cudaStreamSynchronize:1:unknown"]}
    steps:
      - cuMemAlloc(4)
      - cudaMalloc(4)
      - cudaMallocHost(4)
      - cudaMalloc(4) -> out_of_memory
      - cudaMalloc(4)
      - cudaStreamSynchronize(null) -> unknown
