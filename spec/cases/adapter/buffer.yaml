# Buffers on one device.
version: 1
setups:
  context:
    - ctx = context_create(devices())
  queue:
    - ctx = context_create(devices())
    - q = queue_create(ctx, device(0))
  buffer:
    - b = buffer_create(ctx, copy_data, 64, noise(1, 64))
  second-buffer:
    - c = buffer_create(ctx, copy_data, 64, noise(2, 64))
  elsewhere:
    - elsewhere = context_create([device(0)])
    - far = queue_create(elsewhere, device(0))
cases:
  - id: buffer/create/zero-size
    with: context
    steps:
      - buffer_create(ctx, 0, 0) -> invalid_buffer_size
      - assert buffer_info(buffer_create(ctx, 0, 1)).size == 1

  - id: buffer/create/unknown-flag
    with: context
    for: {bit: [4, 31]}
    steps:
      - buffer_create(ctx, 1 << bit, 16) -> invalid_enumeration
      - buffer_create(ctx, 1 << 2, 16)

  - id: buffer/create/data-without-its-flag
    with: context
    steps:
      - buffer_create(ctx, read_write, 16, noise(1, 16)) -> invalid_host_ptr
      - buffer_create(ctx, read_write | copy_data, 16, noise(1, 16))

  - id: buffer/create/flag-without-data
    with: context
    steps:
      - buffer_create(ctx, copy_data, 16) -> invalid_host_ptr
      - buffer_create(ctx, copy_data, 16, noise(1, 16))

  - id: buffer/create/data-of-another-size
    with: context
    for: {size: [15, 17]}
    steps:
      - buffer_create(ctx, copy_data, 16, noise(1, size)) -> invalid_size
      - buffer_create(ctx, copy_data, 16, noise(1, 16))

  - id: buffer/create/order-of-checks
    with: context
    steps:
      - buffer_create(null, 16, 0) -> invalid_null_handle
      - buffer_create(ctx, 16, 0) -> invalid_enumeration
      - buffer_create(ctx, copy_data, 0) -> invalid_buffer_size
      - buffer_create(ctx, 0, 16, bytes(1)) -> invalid_host_ptr
      - buffer_create(ctx, 0, 16)

  - id: buffer/create/initial-data
    with: queue
    for: {size: [1, 4097, 2 MiB]}
    steps:
      - b = buffer_create(ctx, copy_data, size, noise(1, size))
      - assert buffer_read(q, b, 0, size) == noise(1, size)
      - assert [direct(), staged()] == [0, 0]

  - id: buffer/create/allocates-on-first-use
    with: [queue, buffer]
    steps:
      - assert buffer_info(b).allocations == 0
      - buffer_read(q, b, 0, 1)
      - assert buffer_info(b).allocations == 1

  - id: buffer/create/access-flags-bind-only-kernels
    with: queue
    for: {flag: [read_write, read_only, write_only]}
    steps:
      - b = buffer_create(ctx, flag, 64)
      - buffer_fill(q, b, 0, bytes(1), 64)
      - buffer_write(q, b, 0, noise(1, 32))
      - assert buffer_read(q, b, 0, 64) == noise(1, 32) + repeat(bytes(1), 32)

  - id: buffer/release/null
    with: [context, buffer]
    steps:
      - buffer_info(null) -> invalid_null_handle
      - buffer_info(b)
      - buffer_release(null) -> invalid_null_handle
      - buffer_release(b)

  - id: buffer/release/queued-commands-keep-the-bytes
    with: [queue, buffer, second-buffer]
    steps:
      - buffer_copy(q, c, 0, b, 0, 64)
      - buffer_release(b)
      - assert buffer_read(q, c, 0, 64) == noise(1, 64)

  - id: buffer/release/use-afterwards
    with: [queue, buffer]
    steps:
      - buffer_read(q, b, 0, 1)
      - buffer_release(b)
      - buffer_read(q, b, 0, 1) -> undefined
      - expect_finding("use-after-free")
      - kernel_launch(q, "iota", 1, [b, 0]) -> undefined
      - expect_finding("use-after-free")
      - buffer_release(b) -> undefined
      - expect_finding("double-free")

  - id: buffer/of-another-context
    needs: devices >= 2
    with: [queue, elsewhere, buffer]
    steps:
      - theirs = buffer_create(elsewhere, copy_data, 64, noise(2, 64))
      - buffer_read(far, b, 0, 65) -> invalid_size
      - buffer_read(far, b, 0, 0) -> undefined
      - expect_finding("wrong-context")
      - buffer_write(far, b, 0, bytes(1)) -> undefined
      - expect_finding("wrong-context")
      - buffer_fill(far, b, 0, bytes(1), 1) -> undefined
      - expect_finding("wrong-context")
      - buffer_copy(q, b, 0, theirs, 0, 1) -> undefined
      - expect_finding("wrong-context")
      - buffer_copy(q, theirs, 0, b, 0, 1) -> undefined
      - expect_finding("wrong-context")
      - buffer_map(far, b, map_read, 0, 1) -> undefined
      - expect_finding("wrong-context")
      - kernel_launch(far, "iota", 1, [b, 0]) -> undefined
      - expect_finding("wrong-context")
      - buffer_read(q, b, 0, 1)

  - id: buffer/write/part
    with: [queue, buffer]
    for: {offset: [0, 1, 47]}
    steps:
      - buffer_write(q, b, offset, noise(2, 17))
      - assert buffer_read(q, b, 0, 64) == patch(noise(1, 64), offset, noise(2, 17))

  - id: buffer/write/bounds
    with: [queue, buffer]
    steps:
      - buffer_write(q, b, 61, words(1)) -> invalid_size
      - buffer_write(q, b, 0xffff_ffff_ffff_ffff - 1, words(1)) -> invalid_size
      - assert buffer_read(q, b, 0, 64) == noise(1, 64)
      - buffer_write(q, b, 60, words(1))

  - id: buffer/write/nothing
    with: [queue, buffer]
    steps:
      - buffer_write(q, b, 65, bytes()) -> invalid_size
      - buffer_write(q, b, 64, bytes())
      - assert buffer_info(b).allocations == 0

  - id: buffer/write/null
    with: [queue, buffer]
    steps:
      - buffer_write(null, b, 64, bytes(1)) -> invalid_null_handle
      - buffer_write(q, null, 0, bytes(1)) -> invalid_null_handle
      - buffer_write(q, b, 0, bytes(1))

  - id: buffer/read/bounds
    with: [queue, buffer]
    steps:
      - buffer_read(q, b, 61, 4) -> invalid_size
      - buffer_read(q, b, 0xffff_ffff_ffff_ffff - 1, 4) -> invalid_size
      - assert buffer_read(q, b, 60, 4) == slice(noise(1, 64), 60, 4)

  - id: buffer/read/nothing
    with: [queue, buffer]
    steps:
      - buffer_read(q, b, 65, 0) -> invalid_size
      - assert buffer_read(q, b, 64, 0) == bytes()
      - assert buffer_info(b).allocations == 0

  - id: buffer/read/null
    with: [queue, buffer]
    steps:
      - buffer_read(null, b, 64, 1) -> invalid_null_handle
      - buffer_read(q, null, 0, 1) -> invalid_null_handle
      - buffer_read(q, b, 0, 1)

  - id: buffer/copy/offsets
    with: [queue, buffer, second-buffer]
    for: {from: [0, 33], to: [0, 3, 33]}
    steps:
      - buffer_copy(q, c, to, b, from, 31)
      - assert buffer_read(q, c, 0, 64) == patch(noise(2, 64), to, slice(noise(1, 64), from, 31))
      - assert buffer_read(q, b, 0, 64) == noise(1, 64)

  - id: buffer/copy/bounds
    with: [queue, buffer, second-buffer]
    steps:
      - buffer_copy(q, c, 33, b, 32, 32) -> invalid_size
      - buffer_copy(q, c, 32, b, 33, 32) -> invalid_size
      - buffer_copy(q, c, 32, b, 32, 0xffff_ffff_ffff_ffff - 15) -> invalid_size
      - buffer_copy(q, c, 32, b, 32, 32)

  - id: buffer/copy/nothing
    with: [queue, buffer, second-buffer]
    steps:
      - buffer_copy(q, c, 65, b, 64, 0) -> invalid_size
      - buffer_copy(q, c, 64, b, 64, 0)
      - assert buffer_info(b).allocations == 0 and buffer_info(c).allocations == 0

  - id: buffer/copy/null
    with: [queue, buffer, second-buffer]
    steps:
      - buffer_copy(null, c, 0, b, 0, 1) -> invalid_null_handle
      - buffer_copy(q, null, 0, b, 64, 1) -> invalid_null_handle
      - buffer_copy(q, c, 64, null, 0, 1) -> invalid_null_handle
      - buffer_copy(q, c, 0, b, 0, 1)

  - id: buffer/copy/within-one
    with: [queue, buffer]
    steps:
      - buffer_copy(q, b, 32, b, 0, 32)
      - assert buffer_read(q, b, 0, 64) == repeat(noise(1, 32), 64)

  - id: buffer/copy/overlap
    with: [queue, buffer]
    steps:
      - buffer_copy(q, b, 31, b, 0, 32) -> undefined
      - expect_finding("undefined-use")
      - buffer_copy(q, b, 32, b, 0, 32)

  - id: buffer/fill/patterns
    with: queue
    for: {width: [1, 2, 4, 8, 128]}
    steps:
      - b = buffer_create(ctx, copy_data, 5 * width, noise(1, 5 * width))
      - buffer_fill(q, b, width, noise(2, width), 3 * width)
      - assert buffer_read(q, b, 0, 5 * width) == patch(noise(1, 5 * width), width, repeat(noise(2, width), 3 * width))

  - id: buffer/fill/pattern-not-a-power-of-two
    with: [queue, buffer]
    for: {width: [0, 3, 12]}
    steps:
      - buffer_fill(q, b, 0, noise(1, width), 24) -> invalid_size
      - buffer_fill(q, b, 0, noise(1, 4), 24)

  - id: buffer/fill/whole-patterns
    with: [queue, buffer]
    for: {size: [0, 2, 5]}
    steps:
      - buffer_fill(q, b, 0, words(1), size) -> invalid_size
      - buffer_fill(q, b, 0, words(1), 4)

  - id: buffer/fill/offset-off-the-pattern
    with: [queue, buffer]
    for: {offset: [1, 2]}
    steps:
      - buffer_fill(q, b, offset, words(1), 4) -> invalid_size
      - buffer_fill(q, b, 4, words(1), 4)

  - id: buffer/fill/bounds
    with: [queue, buffer]
    steps:
      - buffer_fill(q, b, 1, bytes(1), 64) -> invalid_size
      - buffer_fill(q, b, 1, bytes(1), 0xffff_ffff_ffff_ffff) -> invalid_size
      - buffer_fill(q, b, 1, bytes(1), 63)

  - id: buffer/fill/null
    with: [queue, buffer]
    steps:
      - buffer_fill(null, b, 0, bytes(), 1) -> invalid_null_handle
      - buffer_fill(q, null, 0, bytes(), 1) -> invalid_null_handle
      - buffer_fill(q, b, 0, bytes(1), 1)

  - id: buffer/kernel/part
    with: [queue, buffer]
    steps:
      - kernel_launch(q, "iota", 8, [b, 1])
      - kernel_launch(q, "add", 4, [b, 10])
      - assert buffer_read(q, b, 0, 64) == patch(noise(1, 64), 0, iota(11, 4) + iota(5, 4))

  - id: buffer/kernel/with-a-pointer
    with: [queue, buffer]
    steps:
      - p = usm_host_alloc(ctx, 64)
      - kernel_launch(q, "copy", 16, [p, b])
      - queue_finish(q)
      - assert host_read(p, 64) == noise(1, 64)

  - id: buffer/kernel/read-only-to-write-only
    with: queue
    steps:
      - src = buffer_create(ctx, read_only | copy_data, 64, noise(1, 64))
      - dst = buffer_create(ctx, write_only, 64)
      - kernel_launch(q, "copy", 16, [dst, src])
      - assert buffer_read(q, dst, 0, 64) == noise(1, 64)

  - id: buffer/kernel/writes-read-only
    with: [queue, buffer]
    steps:
      - fixed = buffer_create(ctx, read_only | copy_data, 64, noise(1, 64))
      - kernel_launch(q, "iota", 16, [fixed, 0]) -> undefined
      - expect_finding("read-only-write")
      - kernel_launch(q, "iota", 17, [fixed, 0]) -> undefined
      - expect_finding("out-of-bounds")
      - kernel_launch(q, "iota", 16, [b, 0])

  - id: buffer/kernel/reads-write-only
    with: queue
    steps:
      - b = buffer_create(ctx, write_only, 64)
      - kernel_launch(q, "iota", 16, [b, 0])
      - kernel_launch(q, "add", 16, [b, 0]) -> undefined
      - expect_finding("undefined-use")

  - id: buffer/kernel/out-of-bounds
    with: [queue, buffer]
    steps:
      - kernel_launch(q, "iota", 17, [b, 0]) -> undefined
      - expect_finding("out-of-bounds")
      - kernel_launch(q, "iota", 16, [b, 0])
