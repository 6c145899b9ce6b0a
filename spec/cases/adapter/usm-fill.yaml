# Fills and kernels through pointers.
version: 1
setups:
  queue:
    - ctx = context_create(devices())
    - q = queue_create(ctx, device(0))
  allocation:
    - p = usm_device_alloc(ctx, device(0), 64)
    - usm_write(q, p, noise(1, 64))
  two-allocations:
    - src = usm_device_alloc(ctx, device(0), 64)
    - dst = usm_device_alloc(ctx, device(0), 64)
    - usm_write(q, src, noise(1, 64))
    - usm_write(q, dst, noise(2, 64))
cases:
  - id: usm/fill/patterns
    about: A pattern may have any size, and the bytes around the fill stay.
    needs: kind != shared or shared_memory
    with: queue
    for: {kind: [host, device, shared], width: [1, 2, 3, 4, 8, 12, 128]}
    steps:
      - size = 5 * width
      - p = usm_alloc(kind, ctx, device(0), size + 32)
      - usm_write(q, p, noise(1, size + 32))
      - usm_fill(q, p + 16, noise(2, width), size)
      - assert usm_read(q, p, size + 32) == patch(noise(1, size + 32), 16, repeat(noise(2, width), size))

  - id: usm/fill/unaligned
    with: [queue, allocation]
    for: {offset: [1, 2], width: [2, 4, 16]}
    steps:
      - usm_fill(q, p + offset, noise(2, width), 32)
      - assert usm_read(q, p, 64) == patch(noise(1, 64), offset, repeat(noise(2, width), 32))

  - id: usm/fill/large
    with: queue
    steps:
      - p = usm_device_alloc(ctx, device(0), 3 MiB)
      - usm_fill(q, p, bytes(1, 2, 3), 3 MiB)
      - assert usm_read(q, p, 3 MiB) == repeat(bytes(1, 2, 3), 3 MiB)

  - id: usm/fill/empty-pattern
    with: [queue, allocation]
    steps:
      - usm_fill(q, p, bytes(), 8) -> invalid_size
      - usm_fill(q, p, bytes(1), 8)

  - id: usm/fill/zero-size
    with: [queue, allocation]
    steps:
      - usm_fill(q, p, bytes(1), 0) -> invalid_size
      - usm_fill(q, p, bytes(1), 1)

  - id: usm/fill/whole-patterns
    with: [queue, allocation]
    for: {size: [3, 5, 7]}
    steps:
      - usm_fill(q, p, words(1), size) -> invalid_size
      - usm_fill(q, p, words(1), 4)

  - id: usm/fill/bounds
    with: [queue, allocation]
    steps:
      - usm_fill(q, p + 1, bytes(7), 64) -> invalid_size
      - usm_fill(q, p + 1, bytes(7), 0xffff_ffff_ffff_ffff) -> invalid_size
      - usm_fill(q, p + 1, bytes(7), 63)
      - assert usm_read(q, p, 64) == noise(1, 1) + repeat(bytes(7), 63)

  - id: usm/fill/order-of-checks
    with: [queue, allocation]
    steps:
      - plain = pages(page_size)
      - usm_fill(null, null, bytes(1), 1) -> invalid_null_pointer
      - usm_fill(null, p, bytes(), 1) -> invalid_null_handle
      - usm_fill(q, plain, bytes(), 1) -> invalid_size
      - usm_fill(q, plain, bytes(1), 1) -> invalid_mem_object
      - usm_fill(q, p, bytes(1), 1)

  - id: usm/fill-2d/patterns
    about: The pattern runs on from row to row, and the gaps stay.
    needs: kind != shared or shared_memory
    with: queue
    for: {kind: [host, device, shared], width: [1, 2, 4, 8]}
    steps:
      - p = usm_alloc(kind, ctx, device(0), 64)
      - usm_write(q, p, noise(1, 64))
      - usm_fill_2d(q, p + 1, 11, noise(2, width), 6, 4)
      - assert usm_read(q, p, 64) == paste(noise(1, 64), rect(1, 0, 0, 11, 0), [6, 4, 1], repeat(noise(2, width), 24))

  - id: usm/fill-2d/pitch-below-width
    with: [queue, allocation]
    steps:
      - usm_fill_2d(q, p, 0, bytes(1), 8, 2) -> invalid_size
      - usm_fill_2d(q, p, 7, bytes(1), 8, 2) -> invalid_size
      - usm_fill_2d(q, p, 8, bytes(1), 8, 2)

  - id: usm/fill-2d/empty
    with: [queue, allocation]
    steps:
      - usm_fill_2d(q, p, 1, bytes(1), 0, 1) -> invalid_size
      - usm_fill_2d(q, p, 1, bytes(1), 1, 0) -> invalid_size
      - usm_fill_2d(q, p, 1, bytes(), 1, 1) -> invalid_size
      - usm_fill_2d(q, p, 1, bytes(1), 1, 1)

  - id: usm/fill-2d/pattern-size
    about: Unlike a plain fill, the pattern's size is a power of two.
    with: [queue, allocation]
    steps:
      - usm_fill_2d(q, p, 8, noise(1, 3), 6, 2) -> invalid_size
      - usm_fill_2d(q, p, 8, noise(1, 8), 6, 2) -> invalid_size
      - usm_fill_2d(q, p, 8, noise(1, 4), 6, 2)

  - id: usm/fill-2d/bounds
    with: [queue, allocation]
    steps:
      - usm_fill_2d(q, p + 9, 16, bytes(1), 8, 4) -> invalid_size
      - usm_fill_2d(q, p, 13, bytes(1), 1, 5) -> invalid_size
      - usm_fill_2d(q, p, 1 << 32, bytes(1), 1 << 32, 1 << 32) -> invalid_size
      - usm_fill_2d(q, p + 8, 16, bytes(1), 8, 4)

  - id: usm/fill-2d/order-of-checks
    with: [queue, allocation]
    steps:
      - plain = pages(page_size)
      - usm_fill_2d(null, null, 8, bytes(1), 8, 1) -> invalid_null_pointer
      - usm_fill_2d(null, p, 0, bytes(1), 8, 1) -> invalid_null_handle
      - usm_fill_2d(q, plain, 8, noise(1, 3), 6, 1) -> invalid_size
      - usm_fill_2d(q, plain, 8, bytes(1), 8, 1) -> invalid_mem_object
      - usm_fill_2d(q, p, 8, bytes(1), 8, 1)

  - id: usm/kernel/touches-only-its-items
    needs: kind != shared or shared_memory
    with: queue
    for: {kind: [host, device, shared], items: [1, 255, 257, 70000]}
    steps:
      - size = 4 * items + 8
      - p = usm_alloc(kind, ctx, device(0), size)
      - usm_fill(q, p, words(9), size)
      - kernel_launch(q, "iota", items, [p + 4, 100])
      - assert usm_read(q, p, size) == words(9) + iota(100, items) + words(9)

  - id: usm/kernel/add-wraps
    with: [queue, allocation]
    steps:
      - usm_write(q, p, words(0xffff_ffff, 1))
      - kernel_launch(q, "add", 2, [p, 2])
      - assert usm_read(q, p, 8) == words(1, 3)

  - id: usm/kernel/copy
    with: [queue, two-allocations]
    steps:
      - kernel_launch(q, "copy", 15, [dst + 4, src])
      - assert usm_read(q, dst, 64) == noise(2, 4) + noise(1, 60)

  - id: usm/kernel/unknown-name
    with: [queue, allocation]
    steps:
      - kernel_launch(q, "iotas", 1, [p, 0]) -> invalid_kernel_name
      - kernel_launch(q, "", 1, [p, 0]) -> invalid_kernel_name
      - kernel_launch(q, "iota", 1, [p, 0])

  - id: usm/kernel/no-items
    with: [queue, allocation]
    steps:
      - kernel_launch(q, "iota", 0, [p, 0]) -> invalid_work_dimension
      - kernel_launch(q, "iota", 1, [p, 0])

  - id: usm/kernel/wrong-arguments
    with: [queue, allocation]
    steps:
      - kernel_launch(q, "iota", 1, [p]) -> invalid_kernel_args
      - kernel_launch(q, "iota", 1, [p, 0, 0]) -> invalid_kernel_args
      - kernel_launch(q, "iota", 1, [p, p]) -> invalid_kernel_args
      - kernel_launch(q, "iota", 1, [0, 0]) -> invalid_kernel_args
      - kernel_launch(q, "iota", 1, [p, 0])

  - id: usm/kernel/order-of-checks
    with: [queue, allocation]
    steps:
      - kernel_launch(null, "iotas", 0, []) -> invalid_null_handle
      - kernel_launch(q, "iotas", 0, []) -> invalid_kernel_name
      - kernel_launch(q, "iota", 0, []) -> invalid_work_dimension
      - kernel_launch(q, "iota", 1, [p, 0])

  - id: usm/kernel/out-of-bounds
    with: queue
    steps:
      - p = usm_device_alloc(ctx, device(0), 63)
      - kernel_launch(q, "iota", 16, [p, 0]) -> undefined
      - expect_finding("out-of-bounds")
      - kernel_launch(q, "iota", 1 << 62, [p, 0]) -> undefined
      - expect_finding("out-of-bounds")
      - kernel_launch(q, "iota", 16, [p + 1, 0]) -> undefined
      - expect_finding("out-of-bounds")
      - kernel_launch(q, "iota", 16, [usm_device_alloc(ctx, device(0), 64), 0])

  - id: usm/kernel/misaligned
    with: [queue, allocation]
    for: {offset: [1, 2]}
    steps:
      - kernel_launch(q, "iota", 1, [p + offset, 0]) -> undefined
      - expect_finding("undefined-use")
      - kernel_launch(q, "iota", 1, [p + 4, 0])

  - id: usm/kernel/wild-pointer
    with: [queue, allocation]
    steps:
      - kernel_launch(q, "iota", 1, [pages(page_size), 0]) -> undefined
      - expect_finding("out-of-bounds")
      - kernel_launch(q, "iota", 1, [p, 0])

  - id: usm/kernel/arguments-overlap
    with: [queue, allocation]
    steps:
      - kernel_launch(q, "copy", 8, [p + 28, p]) -> undefined
      - expect_finding("undefined-use")
      - kernel_launch(q, "copy", 8, [p + 32, p])
