# Mapping a buffer into host memory.
version: 1
setups:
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
  linked:
    # q0 and q1 feed two devices whose connection is `way`. moves[n] is the transfers that n moves between them take.
    - ctx = context_create(devices())
    - last = reverse(devices())[0]
    - other = last if connection(ctx, device(0), ctx, last) == way else device(1)
    - q0 = queue_create(ctx, device(0))
    - q1 = queue_create(ctx, other)
    - d = 1 if way == migratable else 0
    - s = 1 if way == none else 0
    - moves = [[0, 0], [d, s], [2 * d, 2 * s], [3 * d, 3 * s]]
    - copies = 1 if way == unified else 2
  written-on-0:
    - b = buffer_create(ctx, 0, 64)
    - buffer_write(q0, b, 0, noise(1, 64))
    - queue_finish(q0)
cases:
  - id: buffer/map/read
    with: [queue, buffer]
    for: {offset: [0, 1, 48]}
    steps:
      - m = buffer_map(q, b, map_read, offset, 16)
      - assert host_read(m, 16) == slice(noise(1, 64), offset, 16)
      - buffer_unmap(q, b, m)

  - id: buffer/map/sees-earlier-commands
    with: [queue, buffer]
    steps:
      - kernel_launch(q, "iota", 16, [b, 0])
      - m = buffer_map(q, b, map_read, 0, 64)
      - assert host_read(m, 64) == iota(0, 16)
      - buffer_unmap(q, b, m)

  - id: buffer/map/write-keeps-untouched-bytes
    with: [queue, buffer]
    for: {also: [0, map_read]}
    steps:
      - m = buffer_map(q, b, map_write | also, 8, 32)
      - host_write(m + 4, words(7))
      - buffer_unmap(q, b, m)
      - assert buffer_read(q, b, 0, 64) == patch(noise(1, 64), 12, words(7))

  - id: buffer/map/invalidate-before-first-use
    with: queue
    steps:
      - b = buffer_create(ctx, 0, 64)
      - m = buffer_map(q, b, map_invalidate, 0, 64)
      - host_write(m, noise(2, 64))
      - buffer_unmap(q, b, m)
      - assert buffer_read(q, b, 0, 64) == noise(2, 64)

  - id: buffer/map/invalidate-part
    with: [queue, buffer]
    steps:
      - m = buffer_map(q, b, map_invalidate, 8, 16)
      - host_write(m, noise(2, 16))
      - buffer_unmap(q, b, m)
      - assert buffer_read(q, b, 0, 64) == patch(noise(1, 64), 8, noise(2, 16))

  - id: buffer/map/two-ranges-do-not-collide
    with: [queue, buffer]
    steps:
      - low = buffer_map(q, b, map_write, 0, 32)
      - high = buffer_map(q, b, map_write, 32, 32)
      - assert low != high
      - host_write(low, noise(2, 32))
      - host_write(high, noise(3, 32))
      - buffer_unmap(q, b, high)
      - buffer_unmap(q, b, low)
      - assert buffer_read(q, b, 0, 64) == noise(2, 32) + noise(3, 32)

  - id: buffer/map/one-range-twice
    with: [queue, buffer]
    steps:
      - first = buffer_map(q, b, map_read, 0, 64)
      - second = buffer_map(q, b, map_read, 0, 64)
      - assert first != second
      - buffer_unmap(q, b, first)
      - assert host_read(second, 64) == noise(1, 64)
      - buffer_unmap(q, b, second)

  - id: buffer/map/memory-outlives-the-unmap
    about: The copy back keeps its bytes while a new mapping is written.
    with: queue
    steps:
      - b = buffer_create(ctx, 0, 1 MiB)
      - c = buffer_create(ctx, 0, 1 MiB)
      - m = buffer_map(q, b, map_invalidate, 0, 1 MiB)
      - host_write(m, noise(1, 1 MiB))
      - buffer_unmap(q, b, m)
      - r = queue_create(ctx, device(0))
      - n = buffer_map(r, c, map_invalidate, 0, 1 MiB)
      - host_write(n, noise(2, 1 MiB))
      - buffer_unmap(r, c, n)
      - assert buffer_read(q, b, 0, 1 MiB) == noise(1, 1 MiB)

  - id: buffer/map/sub-buffer
    with: [queue, buffer]
    steps:
      - part = buffer_partition(b, 0, 16, 32)
      - m = buffer_map(q, part, map_read | map_write, 4, 8)
      - assert host_read(m, 8) == slice(noise(1, 64), 20, 8)
      - host_write(m, words(1, 2))
      - buffer_unmap(q, b, m) -> invalid_mem_object
      - buffer_unmap(q, part, m)
      - assert buffer_read(q, b, 0, 64) == patch(noise(1, 64), 20, words(1, 2))

  - id: buffer/map/bounds
    with: [queue, buffer]
    steps:
      - buffer_map(q, b, map_read, 1, 64) -> invalid_size
      - buffer_map(q, b, map_read, 1, 0xffff_ffff_ffff_ffff) -> invalid_size
      - m = buffer_map(q, b, map_read, 1, 63)
      - host_read(m, 64) -> invalid_size
      - host_read(m, 63)
      - buffer_unmap(q, b, m)

  - id: buffer/map/nothing
    with: [queue, buffer]
    steps:
      - buffer_map(q, b, map_read, 0, 0) -> invalid_size
      - buffer_unmap(q, b, buffer_map(q, b, map_read, 0, 1))

  - id: buffer/map/without-a-purpose
    with: [queue, buffer]
    steps:
      - buffer_map(q, b, 0, 0, 8) -> invalid_value
      - buffer_map(q, b, map_read | map_invalidate, 0, 8) -> invalid_value
      - buffer_map(q, b, map_write | map_invalidate, 0, 8) -> invalid_value
      - buffer_unmap(q, b, buffer_map(q, b, map_read | map_write, 0, 8))

  - id: buffer/map/order-of-checks
    with: [queue, buffer]
    steps:
      - buffer_map(null, b, 8, 0, 65) -> invalid_null_handle
      - buffer_map(q, null, 8, 0, 65) -> invalid_null_handle
      - buffer_map(q, b, 8, 0, 65) -> invalid_enumeration
      - buffer_map(q, b, 0, 0, 65) -> invalid_size
      - buffer_map(q, b, 0, 0, 0) -> invalid_size
      - buffer_unmap(q, b, buffer_map(q, b, map_read, 0, 64))

  - id: buffer/map/for-reading-is-not-writable
    with: [queue, buffer]
    steps:
      - m = buffer_map(q, b, map_read, 0, 8)
      - host_write(m, bytes(1)) -> invalid_operation
      - host_write(m, noise(1, 9)) -> invalid_size
      - buffer_unmap(q, b, m)
      - n = buffer_map(q, b, map_write, 0, 8)
      - host_write(n, bytes(1))
      - buffer_unmap(q, b, n)

  - id: buffer/map/is-no-allocation
    with: [queue, buffer]
    steps:
      - m = buffer_map(q, b, map_write, 0, 8)
      - assert pointer_info(ctx, m).kind == unknown
      - usm_fill(q, m, bytes(1), 8) -> invalid_mem_object
      - usm_free(ctx, m) -> invalid_mem_object | invalid_value
      - buffer_unmap(q, b, m)

  - id: buffer/map/is-no-kernel-argument
    with: [queue, buffer]
    steps:
      - m = buffer_map(q, b, map_write, 0, 8)
      - kernel_launch(q, "iota", 1, [m, 0]) -> undefined
      - expect_finding("out-of-bounds")
      - buffer_unmap(q, b, m)
      - kernel_launch(q, "iota", 1, [b, 0])

  - id: buffer/map/released-while-mapped
    with: [queue, buffer, second-buffer]
    steps:
      - buffer_unmap(q, c, buffer_map(q, c, map_read, 0, 8))
      - buffer_release(c)
      - buffer_map(q, b, map_read, 0, 8)
      - buffer_release(b)
      - expect_finding("free-in-use")

  - id: buffer/unmap/null
    with: [queue, buffer]
    steps:
      - m = buffer_map(q, b, map_read, 0, 8)
      - buffer_unmap(null, null, null) -> invalid_null_pointer
      - buffer_unmap(null, b, m + 1) -> invalid_null_handle
      - buffer_unmap(q, null, m) -> invalid_null_handle
      - buffer_unmap(q, b, m)

  - id: buffer/unmap/wrong-pointer
    with: [queue, buffer, second-buffer]
    steps:
      - m = buffer_map(q, b, map_read, 0, 8)
      - buffer_unmap(q, b, m + 1) -> invalid_mem_object
      - buffer_unmap(q, b, usm_host_alloc(ctx, 8)) -> invalid_mem_object
      - buffer_unmap(q, c, m) -> invalid_mem_object
      - buffer_unmap(q, b, m)

  - id: buffer/unmap/twice
    with: [queue, buffer]
    steps:
      - m = buffer_map(q, b, map_read, 0, 8)
      - buffer_unmap(q, b, m)
      - buffer_unmap(q, b, m) -> invalid_mem_object

  - id: buffer/unmap/use-afterwards
    with: [queue, buffer]
    steps:
      - m = buffer_map(q, b, map_read, 0, 8)
      - host_read(m, 8)
      - buffer_unmap(q, b, m)
      - host_read(m, 8) -> undefined
      - expect_finding("use-after-free")

  - id: buffer/unmap/in-another-context
    needs: devices >= 2
    with: [queue, elsewhere, buffer]
    steps:
      - m = buffer_map(q, b, map_read, 0, 8)
      - buffer_unmap(far, b, m + 1) -> invalid_mem_object
      - buffer_unmap(far, b, m) -> undefined
      - expect_finding("wrong-context")
      - buffer_unmap(q, b, m)

  - id: buffer/map/read-on-a-stale-device
    needs: &linked >-
      devices >= 2 and (link(0, 1) == way or link(0, devices - 1) == way)
      and link(devices - 1 if link(0, devices - 1) == way else 1, 0) == way
    with: [linked, written-on-0]
    for: {way: [none, migratable, unified]}
    steps:
      - m = buffer_map(q1, b, map_read, 0, 64)
      - assert host_read(m, 64) == noise(1, 64)
      - buffer_unmap(q1, b, m)
      - queue_finish(q1)
      - assert buffer_read(q0, b, 0, 64) == noise(1, 64)
      - assert [direct(), staged()] == moves[1]

  - id: buffer/map/write-on-a-stale-device
    needs: *linked
    with: [linked, written-on-0]
    for: {way: [none, migratable, unified]}
    steps:
      - m = buffer_map(q1, b, map_write, 8, 16)
      - host_write(m, words(7))
      - buffer_unmap(q1, b, m)
      - queue_finish(q1)
      - assert buffer_read(q0, b, 0, 64) == patch(noise(1, 64), 8, words(7))
      - assert [direct(), staged()] == moves[2]

  - id: buffer/map/invalidate-on-a-stale-device
    about: Only a mapping of the whole buffer saves the move.
    needs: *linked
    with: [linked, written-on-0]
    for: {way: [none, migratable, unified], size: [63, 64]}
    steps:
      - m = buffer_map(q1, b, map_invalidate, 0, size)
      - host_write(m, noise(2, size))
      - buffer_unmap(q1, b, m)
      - assert buffer_read(q1, b, 0, 64) == patch(noise(1, 64), 0, noise(2, size))
      - assert [direct(), staged()] == moves[64 - size]

  - id: buffer/unmap/on-another-device
    needs: *linked
    with: [linked, written-on-0]
    for: {way: [none, migratable, unified]}
    steps:
      - m = buffer_map(q0, b, map_write, 8, 16)
      - host_write(m, words(7))
      - buffer_unmap(q1, b, m)
      - assert buffer_read(q1, b, 0, 64) == patch(noise(1, 64), 8, words(7))
      - assert [direct(), staged()] == moves[1]

  - id: buffer/map/an-allocation-goes-where-a-mapping-cannot
    with: queue
    steps:
      - p = usm_host_alloc(ctx, 8)
      - usm_fill(q, p, bytes(1), 8)
      - kernel_launch(q, "iota", 1, [p, 0])
      - queue_finish(q)
      - usm_free(ctx, p)
