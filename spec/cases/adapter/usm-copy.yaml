# Copies, reads and writes through pointers.
version: 1
setups:
  queue:
    - ctx = context_create(devices())
    - q = queue_create(ctx, device(0))
  two-allocations:
    - src = usm_device_alloc(ctx, device(0), 64)
    - dst = usm_device_alloc(ctx, device(0), 64)
    - usm_write(q, src, noise(1, 64))
    - usm_write(q, dst, noise(2, 64))
  allocation:
    - p = usm_device_alloc(ctx, device(0), 64)
    - usm_write(q, p, noise(1, 64))
  elsewhere:
    - elsewhere = context_create([device(0)])
    - far = queue_create(elsewhere, device(0))
cases:
  - id: usm/copy/between-kinds
    needs: shared_memory or from != shared and to != shared
    with: queue
    for: {from: [host, device, shared], to: [host, device, shared], size: [1, 4099]}
    steps:
      - src = usm_alloc(from, ctx, device(0), size)
      - dst = usm_alloc(to, ctx, device(0), size)
      - usm_write(q, src, noise(1, size))
      - usm_copy(q, dst, src, size)
      - assert usm_read(q, dst, size) == noise(1, size)
      - assert [direct(), staged()] == [0, 0]

  - id: usm/copy/offsets
    with: [queue, two-allocations]
    for: {from: [0, 1, 33], to: [0, 3, 33]}
    steps:
      - usm_copy(q, dst + to, src + from, 31)
      - assert usm_read(q, dst, 64) == patch(noise(2, 64), to, slice(noise(1, 64), from, 31))
      - assert usm_read(q, src, 64) == noise(1, 64)

  - id: usm/copy/zero-size
    with: [queue, two-allocations]
    steps:
      - usm_copy(q, dst, src, 0) -> invalid_size
      - usm_copy(q, dst, src, 1)

  - id: usm/copy/null
    with: [queue, two-allocations]
    steps:
      - usm_copy(q, null, src, 1) -> invalid_null_pointer
      - usm_copy(q, dst, null, 1) -> invalid_null_pointer
      - usm_copy(null, dst, src, 1) -> invalid_null_handle
      - usm_copy(q, dst, src, 1)

  - id: usm/copy/past-the-destination
    with: [queue, two-allocations]
    steps:
      - usm_copy(q, dst + 8, src, 57) -> invalid_size
      - assert usm_read(q, dst, 64) == noise(2, 64)
      - usm_copy(q, dst + 8, src, 56)

  - id: usm/copy/past-the-source
    with: [queue, two-allocations]
    steps:
      - usm_copy(q, dst, src + 8, 57) -> invalid_size
      - usm_copy(q, dst, src + 8, 56)

  - id: usm/copy/end-overflows
    with: [queue, two-allocations]
    steps:
      - usm_copy(q, dst + 8, src + 8, 0xffff_ffff_ffff_ffff - 3) -> invalid_size
      - usm_copy(q, dst + 8, src + 8, 4)

  - id: usm/copy/unknown-pointer
    with: [queue, two-allocations]
    steps:
      - plain = pages(page_size)
      - usm_copy(q, plain, src, 8) -> invalid_mem_object
      - usm_copy(q, dst, plain, 8) -> invalid_mem_object
      - usm_copy(q, dst, src, 8)

  - id: usm/copy/order-of-checks
    with: [queue, two-allocations]
    steps:
      - plain = pages(page_size)
      - usm_copy(null, null, src, 0) -> invalid_null_pointer
      - usm_copy(null, dst, null, 0) -> invalid_null_pointer
      - usm_copy(null, dst, src, 0) -> invalid_null_handle
      - usm_copy(q, plain, src, 0) -> invalid_size
      - usm_copy(q, plain, src, 65) -> invalid_mem_object
      - usm_copy(q, dst, plain, 65) -> invalid_size
      - usm_copy(q, dst, src, 64)

  - id: usm/copy/adjacent-ranges
    with: [queue, allocation]
    steps:
      - usm_copy(q, p + 32, p, 32)
      - assert usm_read(q, p, 64) == repeat(noise(1, 32), 64)

  - id: usm/copy/overlap
    with: [queue, allocation]
    steps:
      - usm_copy(q, p + 31, p, 32) -> undefined
      - expect_finding("undefined-use")
      - usm_copy(q, p, p + 31, 32) -> undefined
      - expect_finding("undefined-use")
      - usm_copy(q, p, p + 32, 32)

  - id: usm/copy/memory-of-another-context
    needs: devices >= 2
    with: [queue, elsewhere, two-allocations]
    steps:
      - usm_copy(far, dst, src, 64) -> undefined
      - expect_finding("wrong-context")
      - usm_copy(q, dst, usm_host_alloc(elsewhere, 8), 64) -> undefined
      - expect_finding("wrong-context")
      - usm_fill(far, dst, bytes(1), 64) -> undefined
      - expect_finding("wrong-context")
      - kernel_launch(far, "iota", 16, [dst, 0]) -> undefined
      - expect_finding("wrong-context")
      - usm_copy(q, dst, src, 64)

  - id: usm/write/bounds
    with: [queue, allocation]
    steps:
      - usm_write(q, p + 60, noise(2, 5)) -> invalid_size
      - usm_write(q, p + 60, noise(2, 4))
      - assert usm_read(q, p, 64) == noise(1, 60) + noise(2, 4)

  - id: usm/write/bad-arguments
    with: [queue, allocation]
    steps:
      - plain = pages(page_size)
      - usm_write(null, null, bytes()) -> invalid_null_pointer
      - usm_write(null, p, bytes()) -> invalid_null_handle
      - usm_write(q, p, bytes()) -> invalid_size
      - usm_write(q, plain, bytes()) -> invalid_size
      - usm_write(q, plain, bytes(1)) -> invalid_mem_object
      - usm_write(q, p, bytes(1))

  - id: usm/write/data-is-copied-at-once
    about: Each write keeps its own bytes until it runs.
    with: queue
    steps:
      - p = usm_device_alloc(ctx, device(0), 192 KiB)
      - usm_write(q, p, noise(1, 64 KiB))
      - usm_write(q, p + 64 KiB, noise(2, 64 KiB))
      - usm_write(q, p + 128 KiB, noise(3, 64 KiB))
      - assert usm_read(q, p, 192 KiB) == noise(1, 64 KiB) + noise(2, 64 KiB) + noise(3, 64 KiB)

  - id: usm/read/bounds
    with: [queue, allocation]
    steps:
      - usm_read(q, p + 60, 5) -> invalid_size
      - assert usm_read(q, p + 60, 4) == slice(noise(1, 64), 60, 4)

  - id: usm/read/bad-arguments
    with: [queue, allocation]
    steps:
      - plain = pages(page_size)
      - usm_read(null, null, 0) -> invalid_null_pointer
      - usm_read(null, p, 0) -> invalid_null_handle
      - usm_read(q, p, 0) -> invalid_size
      - usm_read(q, plain, 0) -> invalid_size
      - usm_read(q, plain, 1) -> invalid_mem_object
      - usm_read(q, p, 1)

  - id: usm/copy-2d/between-kinds
    needs: shared_memory or from != shared and to != shared
    with: queue
    for: {from: [host, device, shared], to: [host, device, shared]}
    steps:
      - src = usm_alloc(from, ctx, device(0), 64)
      - dst = usm_alloc(to, ctx, device(0), 64)
      - usm_write(q, src, noise(1, 64))
      - usm_write(q, dst, noise(2, 64))
      - usm_copy_2d(q, dst + 1, 13, src + 2, 7, 5, 4)
      - rows = cut(noise(1, 64), rect(2, 0, 0, 7, 0), [5, 4, 1])
      - assert usm_read(q, dst, 64) == paste(noise(2, 64), rect(1, 0, 0, 13, 0), [5, 4, 1], rows)

  - id: usm/copy-2d/pitch-below-width
    with: [queue, two-allocations]
    steps:
      - usm_copy_2d(q, dst, 15, src, 16, 16, 4) -> invalid_size
      - usm_copy_2d(q, dst, 16, src, 15, 16, 4) -> invalid_size
      - usm_copy_2d(q, dst, 16, src, 16, 16, 4)
      - assert usm_read(q, dst, 64) == noise(1, 64)

  - id: usm/copy-2d/zero-width
    about: No width copies nothing, but a pitch of zero is still refused.
    with: [queue, two-allocations]
    steps:
      - usm_copy_2d(q, dst, 0, src, 1, 0, 4) -> invalid_size
      - usm_copy_2d(q, dst, 1, src, 0, 0, 4) -> invalid_size
      - usm_copy_2d(q, dst, 1, src, 1, 0, 0) -> invalid_size
      - usm_copy_2d(q, dst, 1, src, 17, 0, 4) -> invalid_size
      - usm_copy_2d(q, dst, 1, src, 1, 0, 4)
      - assert usm_read(q, dst, 64) == noise(2, 64)

  - id: usm/copy-2d/zero-height
    with: [queue, two-allocations]
    steps:
      - usm_copy_2d(q, dst, 8, src, 8, 8, 0) -> invalid_size
      - usm_copy_2d(q, dst, 8, src, 8, 8, 1)

  - id: usm/copy-2d/last-row-past-the-end
    with: [queue, two-allocations]
    steps:
      - usm_copy_2d(q, dst + 9, 16, src, 16, 8, 4) -> invalid_size
      - usm_copy_2d(q, dst, 16, src + 9, 16, 8, 4) -> invalid_size
      - usm_copy_2d(q, dst + 8, 16, src + 8, 16, 8, 4)

  - id: usm/copy-2d/last-pitch-past-the-end
    about: The allocation must hold the last row's whole pitch.
    with: [queue, two-allocations]
    steps:
      - usm_copy_2d(q, dst, 13, src, 8, 1, 5) -> invalid_size
      - usm_copy_2d(q, dst, 8, src, 13, 1, 5) -> invalid_size
      - usm_copy_2d(q, dst, 16, src, 16, 1, 4)

  - id: usm/copy-2d/pitch-times-height-overflows
    with: [queue, two-allocations]
    steps:
      - usm_copy_2d(q, dst, 1 << 63, src, 8, 8, 3) -> invalid_size
      - usm_copy_2d(q, dst, 8, src, 8, 8, (1 << 61) + 1) -> invalid_size
      - usm_copy_2d(q, dst, 8, src, 8, 8, 3)

  - id: usm/copy-2d/order-of-checks
    with: [queue, two-allocations]
    steps:
      - plain = pages(page_size)
      - usm_copy_2d(null, null, 8, src, 8, 8, 1) -> invalid_null_pointer
      - usm_copy_2d(null, dst, 8, null, 8, 8, 1) -> invalid_null_pointer
      - usm_copy_2d(null, dst, 0, src, 8, 8, 1) -> invalid_null_handle
      - usm_copy_2d(q, plain, 8, src, 8, 8, 0) -> invalid_size
      - usm_copy_2d(q, plain, 8, src, 8, 8, 9) -> invalid_mem_object
      - usm_copy_2d(q, dst, 8, plain, 8, 8, 9) -> invalid_size
      - usm_copy_2d(q, dst, 8, src, 8, 8, 8)

  - id: usm/copy-2d/interleaved-rows
    about: Rows that alternate in one allocation do not overlap.
    with: [queue, allocation]
    steps:
      - usm_copy_2d(q, p + 8, 16, p, 16, 8, 4)
      - left = cut(noise(1, 64), rect(0, 0, 0, 16, 0), [8, 4, 1])
      - assert usm_read(q, p, 64) == paste(noise(1, 64), rect(8, 0, 0, 16, 0), [8, 4, 1], left)

  - id: usm/copy-2d/overlap
    with: [queue, allocation]
    steps:
      - usm_copy_2d(q, p + 7, 16, p, 16, 8, 4) -> undefined
      - expect_finding("undefined-use")
      - usm_copy_2d(q, p + 8, 16, p, 16, 8, 4)
