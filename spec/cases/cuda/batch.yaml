# Batches of prefetches, of copies in three dimensions, and of a stream's writes and waits.
version: 1
setups:
  stream:
    - s = cuStreamCreate(0)
    - p = cuMemAlloc(64)
    - write(p, repeat(bytes(0), 64))
cases:
  - id: cuda/batch/prefetches
    needs: shared_memory
    with: stream
    steps:
      - m = cuMemAllocManaged(2 * page_size, 1)
      - parts, sizes, places = [[m, m + page_size], [page_size, page_size], [CUmemLocation(1, 0), CUmemLocation(2, 0)]]
      - cuMemPrefetchBatchAsync(parts, sizes, 2, places, [0, 1], 2, 0, null) -> invalid_value
      - cuMemPrefetchBatchAsync(parts, sizes, 2, places, [0, 1], 2, 1, s) -> invalid_value
      - cuMemPrefetchBatchAsync(parts, sizes, 2, places, [1], 1, 0, s) -> invalid_value
      - cuMemPrefetchBatchAsync([p], [64], 1, places, [0], 1, 0, s) -> invalid_value
      - cuMemPrefetchBatchAsync(parts, sizes, 2, places, [0, 1], 2, 0, s)
      - cuStreamSynchronize(s)

  - id: cuda/batch/boxes
    with: stream
    steps:
      - h = allocate(pinned, 64)
      - poke(h, iota(0, 16))
      - src, dst = [CUmemcpy3DOperand(1, h, 8, 2), CUmemcpy3DOperand(1, p)]
      - copy = CUDA_MEMCPY3D_BATCH_OP(src, dst, CUextent3D(4, 2, 2), 1)
      - cuMemcpy3DBatchAsync_v2(1, copy, 0, null) -> invalid_value
      - cuMemcpy3DBatchAsync_v2(1, copy, 1, s) -> invalid_value
      - cuMemcpy3DBatchAsync_v2(0, copy, 0, s) -> invalid_value
      - cuMemcpy3DBatchAsync_v2(1, CUDA_MEMCPY3D_BATCH_OP(src, dst, CUextent3D(4, 2, 0), 1), 0, s) -> invalid_value
      - cuMemcpy3DBatchAsync_v2(1, CUDA_MEMCPY3D_BATCH_OP(src, dst, CUextent3D(12, 2, 1), 1), 0, s) -> invalid_value
      - cuMemcpy3DBatchAsync_v2(1, CUDA_MEMCPY3D_BATCH_OP(CUmemcpy3DOperand(0, h), dst, CUextent3D(4, 1, 1), 1), 0, s) -> invalid_value
      - cuMemcpy3DBatchAsync_v2(1, copy, 0, s)
      - assert read(p, 20) == words(0, 2, 4, 6, 0)

  - id: cuda/batch/boxes-of-arrays
    about: With an array, lengths count its elements.
    needs: images
    with: stream
    steps:
      - h = allocate(pinned, 64)
      - poke(h, iota(0, 16))
      - a = cuArrayCreate(CUDA_ARRAY_DESCRIPTOR(4, 4, CU_AD_FORMAT_FLOAT, 1))
      - narrow = CUmemcpy3DOperand(2, array=cuArrayCreate(CUDA_ARRAY_DESCRIPTOR(4, 4, CU_AD_FORMAT_HALF, 1)))
      - whole, part = [CUmemcpy3DOperand(2, array=a), CUmemcpy3DOperand(2, array=a, offset=CUoffset3D(1, 2, 0))]
      - cuMemcpy3DBatchAsync_v2(1, CUDA_MEMCPY3D_BATCH_OP(CUmemcpy3DOperand(1, h), whole, CUextent3D(4, 4, 1), 1), 0, s)
      - cuMemcpy3DBatchAsync_v2(1, CUDA_MEMCPY3D_BATCH_OP(whole, narrow, CUextent3D(1, 1, 1), 1), 0, s) -> invalid_value
      - cuMemcpy3DBatchAsync_v2(1, CUDA_MEMCPY3D_BATCH_OP(part, CUmemcpy3DOperand(1, p), CUextent3D(2, 2, 1), 1), 0, s)
      - assert read(p, 20) == words(9, 10, 13, 14, 0)

  - id: cuda/batch/values
    with: stream
    steps:
      - put = CUstreamBatchMemOpParams(CU_STREAM_MEM_OP_WRITE_VALUE_32, p, 5)
      - cuStreamBatchMemOp_v2(s, 1, put, 1) -> invalid_value
      - cuStreamBatchMemOp_v2(s, 1, CUstreamBatchMemOpParams(0), 0) -> invalid_value
      - cuStreamBatchMemOp_v2(s, 1, CUstreamBatchMemOpParams(7), 0) -> invalid_value
      - cuStreamBatchMemOp_v2(s, 1, CUstreamBatchMemOpParams(CU_STREAM_MEM_OP_FLUSH_REMOTE_WRITES), 0) -> not_supported
      - cuStreamBatchMemOp_v2(s, 0, put, 0)
      - wait, wide = [CUstreamBatchMemOpParams(CU_STREAM_MEM_OP_WAIT_VALUE_32, p, 5), CUstreamBatchMemOpParams(CU_STREAM_MEM_OP_WRITE_VALUE_64, p + 8, 1 << 32)]
      - cuStreamBatchMemOp_v2(s, 4, [put, wait, CUstreamBatchMemOpParams(CU_STREAM_MEM_OP_BARRIER), wide], 0)
      - assert read(p, 16) == words(5, 0, 0, 1)

  - id: cuda/batch/on-a-destroyed-stream
    needs: findings
    with: stream
    steps:
      - copy = CUDA_MEMCPY3D_BATCH_OP(CUmemcpy3DOperand(1, p), CUmemcpy3DOperand(1, p + 32), CUextent3D(4, 1, 1), 1)
      - cuMemcpy3DBatchAsync_v2(1, copy, 0, s)
      - cuStreamDestroy(s)
      - cuMemcpy3DBatchAsync_v2(1, copy, 0, s) -> undefined
      - cuMemPrefetchBatchAsync([p], [64], 1, [CUmemLocation(1, 0)], [0], 1, 0, s) -> undefined
