# Immediate command lists, and their copies and fills.
version: 1
cases:
  - id: level-zero/list/create
    steps:
      - zeCommandListCreateImmediate(null, dev, ze_command_queue_desc_t()) -> invalid_null_handle
      - zeCommandListCreateImmediate(ctx, null, ze_command_queue_desc_t()) -> invalid_null_handle
      - zeCommandListCreateImmediate(ctx, dev, null) -> invalid_null_pointer
      - zeCommandListCreateImmediate(ctx, dev, ze_command_queue_desc_t(), list=null) -> invalid_null_pointer
      - zeCommandListCreateImmediate(ctx, dev, ze_command_queue_desc_t())
  - id: level-zero/list/enumerations
    steps:
      - zeCommandListCreateImmediate(ctx, dev, ze_command_queue_desc_t(flags=8)) -> invalid_enumeration
      - zeCommandListCreateImmediate(ctx, dev, ze_command_queue_desc_t(mode=3)) -> invalid_enumeration
      - zeCommandListCreateImmediate(ctx, dev, ze_command_queue_desc_t(priority=3)) -> invalid_enumeration
      - zeCommandListCreateImmediate(ctx, dev, ze_command_queue_desc_t(flags=2, mode=2, priority=2))
  - id: level-zero/list/no-such-group
    needs: findings
    steps:
      - n = zeDeviceGetCommandQueueGroupProperties(dev, 16)[0]
      - zeCommandListCreateImmediate(ctx, dev, ze_command_queue_desc_t(ordinal=n)) -> invalid_argument
      - zeCommandListCreateImmediate(ctx, dev, ze_command_queue_desc_t(ordinal=n - 1))
  - id: level-zero/list/describes-itself
    steps:
      - zeCommandListGetDeviceHandle(null) -> invalid_null_handle
      - zeCommandListIsImmediate(list, immediate=null) -> invalid_null_pointer
      - assert zeCommandListGetDeviceHandle(list) == dev and zeCommandListGetContextHandle(list) == ctx
      - assert zeCommandListIsImmediate(list) == 1
  - id: level-zero/list/destroy
    steps:
      - zeCommandListDestroy(null) -> invalid_null_handle
      - zeCommandListDestroy(new_list(dev))
  - id: level-zero/list/destroy-in-use
    needs: findings
    steps:
      - l = new_list(dev)
      - zeCommandListAppendBarrier(l)
      - zeCommandListDestroy(l)
      - expect_finding("free-in-use")
  - id: level-zero/list/idle
    steps:
      - zeCommandListHostSynchronize(null, 0) -> invalid_null_handle
      - zeCommandListHostSynchronize(list, 0)
  - id: level-zero/list/synchronous
    steps:
      - l = zeCommandListCreateImmediate(ctx, dev, ze_command_queue_desc_t(mode=ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS))
      - h = allocate(host, 64)
      - zeCommandListAppendMemoryFill(l, h, cell(bytes(1)), 1, 64)
      - assert peek(h, 64) == repeat(bytes(1), 64)
  - id: level-zero/list/in-order
    steps:
      - p = allocate(local, 8)
      - zeCommandListAppendMemoryFill(list, p, cell(bytes(1)), 1, 8)
      - zeCommandListAppendMemoryFill(list, p + 2, cell(bytes(2)), 1, 2)
      - assert read(p, 5) == bytes(1, 1, 2, 2, 1)
  - id: level-zero/list/barrier
    steps:
      - l = zeCommandListCreateImmediate(ctx, dev, ze_command_queue_desc_t(mode=ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS))
      - p = allocate(local, 64)
      - h = allocate(host, 64)
      - zeCommandListAppendMemoryFill(l, p, cell(bytes(1)), 1, 64)
      - zeCommandListAppendBarrier(null) -> invalid_null_handle
      - zeCommandListAppendBarrier(l, null, 1, null) -> invalid_size
      - zeCommandListAppendBarrier(l)
      - zeCommandListAppendMemoryCopy(l, h, p, 64)
      - finish(l)
      - assert peek(h, 64) == repeat(bytes(1), 64)
  - id: level-zero/list/race
    needs: findings
    steps:
      - p = allocate(local, 64)
      - other = new_list(dev)
      - zeCommandListAppendMemoryFill(list, p, cell(bytes(1)), 1, 64)
      - zeCommandListAppendMemoryFill(other, p, cell(bytes(1)), 1, 64)
      - finish(list)
      - finish(other)
      - expect_finding("race")
  - id: level-zero/copy/arguments
    steps:
      - p = allocate(local, 64)
      - h = pages(64)
      - zeCommandListAppendMemoryCopy(null, p, h, 64) -> invalid_null_handle
      - zeCommandListAppendMemoryCopy(list, null, h, 64) -> invalid_null_pointer
      - zeCommandListAppendMemoryCopy(list, p, null, 64) -> invalid_null_pointer
      - zeCommandListAppendMemoryCopy(list, p, h, 64, null, 1, null) -> invalid_size
      - zeCommandListAppendMemoryCopy(list, p, h, 64)
  - id: level-zero/copy/between
    for: {to: [local, host, shared, mapped, pageable], from: [local, host, shared, mapped, pageable]}
    needs: (shared_memory or shared not in [to, from]) and (host_registration or mapped not in [to, from])
    steps:
      - dst = allocate(to, 100)
      - src = allocate(from, 100)
      - write(dst, noise(1, 100))
      - write(src, noise(2, 100))
      - zeCommandListAppendMemoryCopy(list, dst + 3, src, 90)
      - assert read(dst, 100) == patch(noise(1, 100), 3, noise(2, 90))
  - id: level-zero/copy/empty
    needs: findings
    steps:
      - e = new_event()
      - zeCommandListAppendMemoryCopy(list, pages(1), pages(1), 0, e)
      - zeEventHostSynchronize(e, forever)
  - id: level-zero/copy/overrun
    needs: findings
    steps:
      - p = allocate(local, 64)
      - zeCommandListAppendMemoryCopy(list, p, pages(65), 65) -> undefined
      - zeCommandListAppendMemoryCopy(list, p, pages(64), 64)
  - id: level-zero/copy/wild-pointer
    needs: findings
    steps:
      - h = pages(page_size)
      - write(h, bytes(1))
      - unmap(h, page_size)
      - write(h, bytes(1)) -> undefined
  - id: level-zero/copy/overlap
    needs: findings
    steps:
      - p = allocate(host, 64)
      - poke(p, noise(1, 64))
      - zeCommandListAppendMemoryCopy(list, p + 31, p, 32) -> undefined
      - zeCommandListAppendMemoryCopy(list, p + 32, p, 32)
  - id: level-zero/region/arguments
    steps:
      - p = allocate(local, 64)
      - h = pages(64)
      - r = ze_copy_region_t(width=4, height=2)
      - zeCommandListAppendMemoryCopyRegion(null, p, r, 8, 0, h, r, 8, 0) -> invalid_null_handle
      - zeCommandListAppendMemoryCopyRegion(list, null, r, 8, 0, h, r, 8, 0) -> invalid_null_pointer
      - zeCommandListAppendMemoryCopyRegion(list, p, null, 8, 0, h, r, 8, 0) -> invalid_null_pointer
      - zeCommandListAppendMemoryCopyRegion(list, p, r, 8, 0, null, r, 8, 0) -> invalid_null_pointer
      - zeCommandListAppendMemoryCopyRegion(list, p, r, 8, 0, h, null, 8, 0) -> invalid_null_pointer
      - zeCommandListAppendMemoryCopyRegion(list, p, r, 8, 0, h, r, 8, 0)
  - id: level-zero/region/rows
    about: With a depth of zero, the slice pitches are ignored.
    steps:
      - p = allocate(local, 64)
      - write(p, noise(1, 64))
      - to = ze_copy_region_t(originX=1, originY=2, width=3, height=4)
      - zeCommandListAppendMemoryCopyRegion(list, p, to, 8, 1, cell(noise(2, 12)), ze_copy_region_t(width=3, height=4), 3, 1)
      - assert read(p, 64) == paste(noise(1, 64), rect(1, 2, 0, 8, 0), [3, 4, 1], noise(2, 12))
  - id: level-zero/region/slices
    steps:
      - p = allocate(local, 96)
      - h = pages(12)
      - write(p, noise(1, 96))
      - from = ze_copy_region_t(originX=2, originY=1, originZ=1, width=3, height=2, depth=2)
      - zeCommandListAppendMemoryCopyRegion(list, h, ze_copy_region_t(width=3, height=2, depth=2), 3, 6, p, from, 8, 32)
      - finish(list)
      - assert peek(h, 12) == cut(noise(1, 96), rect(2, 1, 1, 8, 32), [3, 2, 2])
  - id: level-zero/region/shapes
    needs: findings
    steps:
      - p = allocate(local, 64)
      - r = ze_copy_region_t(width=4, height=2)
      - zeCommandListAppendMemoryCopyRegion(list, p, r, 8, 0, pages(64), ze_copy_region_t(width=4, height=1), 8, 0) -> undefined
      - zeCommandListAppendMemoryCopyRegion(list, p, r, 3, 0, pages(64), r, 8, 0) -> undefined
      - zeCommandListAppendMemoryCopyRegion(list, p, ze_copy_region_t(), 8, 0, pages(64), ze_copy_region_t(), 8, 0)
      - zeCommandListAppendMemoryCopyRegion(list, p, r, 4, 0, pages(64), r, 8, 0)
  - id: level-zero/fill/arguments
    steps:
      - p = allocate(local, 64)
      - zeCommandListAppendMemoryFill(null, p, cell(bytes(1)), 1, 64) -> invalid_null_handle
      - zeCommandListAppendMemoryFill(list, null, cell(bytes(1)), 1, 64) -> invalid_null_pointer
      - zeCommandListAppendMemoryFill(list, p, null, 1, 64) -> invalid_null_pointer
      - zeCommandListAppendMemoryFill(list, p, cell(bytes(1)), 1, 64, null, 1, null) -> invalid_size
      - zeCommandListAppendMemoryFill(list, p, cell(bytes(1)), 1, 64)
  - id: level-zero/fill/patterns
    for: {kind: [local, host], size: [1, 2, 4, 16]}
    steps:
      - p = allocate(kind, 64)
      - write(p, noise(1, 64))
      - zeCommandListAppendMemoryFill(list, p + 16, cell(noise(2, size)), size, 32)
      - assert read(p, 64) == patch(noise(1, 64), 16, repeat(noise(2, size), 32))
  - id: level-zero/fill/whole-patterns
    steps:
      - p = allocate(local, 64)
      - zeCommandListAppendMemoryFill(list, p, cell(words(1)), 4, 6) -> invalid_size
      - zeCommandListAppendMemoryFill(list, p, cell(words(1)), 4, 8)
  - id: level-zero/fill/misaligned
    steps:
      - p = allocate(local, 64)
      - zeCommandListAppendMemoryFill(list, p + 2, cell(words(1)), 4, 8)
      - assert read(p + 2, 8) == words(1, 1)
  - id: level-zero/fill/odd-pattern
    steps:
      - p = allocate(local, 64)
      - zeCommandListAppendMemoryFill(list, p + 1, cell(bytes(1, 2, 3)), 3, 12)
      - assert read(p + 1, 12) == repeat(bytes(1, 2, 3), 12)
  - id: level-zero/fill/empty
    needs: findings
    steps:
      - p = allocate(local, 1)
      - write(p, bytes(7))
      - zeCommandListAppendMemoryFill(list, p, cell(bytes(1)), 1, 0)
      - assert read(p, 1) == bytes(7)
