# Sub-buffers are views of their parent.
version: 1
setups:
  queue:
    - ctx = context_create(devices())
    - q = queue_create(ctx, device(0))
  buffer:
    - b = buffer_create(ctx, copy_data, 64, noise(1, 64))
  context:
    - ctx = context_create(devices())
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
  - id: buffer/partition/views-the-parent
    with: [queue, buffer]
    for: {offset: [0, 1, 48]}
    steps:
      - part = buffer_partition(b, 0, offset, 16)
      - assert buffer_info(part).size == 16
      - assert buffer_read(q, part, 0, 16) == slice(noise(1, 64), offset, 16)
      - buffer_write(q, part, 1, noise(2, 15))
      - assert buffer_read(q, b, 0, 64) == patch(noise(1, 64), offset + 1, noise(2, 15))

  - id: buffer/partition/zero-size
    with: [context, buffer]
    steps:
      - buffer_partition(b, 0, 0, 0) -> invalid_buffer_size
      - buffer_partition(b, 0, 0, 1)

  - id: buffer/partition/sum-past-the-end
    about: The offset and the size each fit, and their sum does not.
    with: [context, buffer]
    steps:
      - buffer_partition(b, 0, 32, 33) -> invalid_buffer_size
      - buffer_partition(b, 0, 32, 0xffff_ffff_ffff_ffff - 15) -> invalid_buffer_size
      - buffer_partition(b, 0, 32, 32)

  - id: buffer/partition/nested
    with: [context, buffer]
    steps:
      - buffer_partition(buffer_partition(b, 0, 0, 32), 0, 0, 16) -> invalid_mem_object
      - buffer_partition(b, 0, 0, 16)

  - id: buffer/partition/copy-data-flag
    with: [context, buffer]
    steps:
      - buffer_partition(b, copy_data, 0, 16) -> invalid_value
      - buffer_partition(b, read_write, 0, 16)

  - id: buffer/partition/wider-access
    with: context
    for: {parent: [read_only, write_only], child: [read_write, read_only, write_only]}
    where: parent != child
    steps:
      - b = buffer_create(ctx, parent, 64)
      - buffer_partition(b, child, 0, 16) -> invalid_value
      - buffer_partition(b, parent, 0, 16)
      - buffer_partition(b, 0, 0, 16)

  - id: buffer/partition/narrower-access
    with: context
    for: {parent: [0, read_write], child: [read_only, write_only]}
    steps:
      - assert buffer_info(buffer_partition(buffer_create(ctx, parent, 64), child, 0, 16)).size == 16

  - id: buffer/partition/order-of-checks
    with: [context, buffer]
    steps:
      - part = buffer_partition(b, read_only, 0, 32)
      - buffer_partition(null, 16, 0, 0) -> invalid_null_handle
      - buffer_partition(part, 16, 0, 0) -> invalid_enumeration
      - buffer_partition(part, 0, 0, 0) -> invalid_buffer_size
      - buffer_partition(part, 0, 0, 33) -> invalid_buffer_size
      - buffer_partition(part, copy_data, 0, 32) -> invalid_mem_object
      - buffer_partition(part, read_write, 0, 32) -> invalid_mem_object

  - id: buffer/partition/has-its-own-bounds
    with: [queue, buffer]
    steps:
      - part = buffer_partition(b, 0, 16, 16)
      - buffer_read(q, part, 1, 16) -> invalid_size
      - buffer_fill(q, part, 0, bytes(7), 17) -> invalid_size
      - buffer_fill(q, part, 0, bytes(7), 16)
      - assert buffer_read(q, b, 0, 64) == patch(noise(1, 64), 16, repeat(bytes(7), 16))

  - id: buffer/partition/fill-counts-from-its-start
    with: [queue, buffer]
    steps:
      - buffer_fill(q, buffer_partition(b, 0, 3, 16), 4, words(7), 8)
      - assert buffer_read(q, b, 0, 64) == patch(noise(1, 64), 7, words(7, 7))

  - id: buffer/partition/outlives-the-parent
    with: [queue, buffer]
    steps:
      - part = buffer_partition(b, 0, 16, 16)
      - buffer_release(b)
      - assert buffer_read(q, part, 0, 16) == slice(noise(1, 64), 16, 16)

  - id: buffer/partition/release-leaves-the-parent
    with: [queue, buffer]
    steps:
      - part = buffer_partition(b, 0, 0, 16)
      - buffer_write(q, part, 0, noise(2, 16))
      - buffer_release(part)
      - assert buffer_read(q, b, 0, 64) == patch(noise(1, 64), 0, noise(2, 16))

  - id: buffer/partition/allocates-with-the-parent
    with: [queue, buffer]
    steps:
      - part = buffer_partition(b, 0, 16, 16)
      - assert buffer_info(part).allocations == 0
      - buffer_read(q, b, 0, 1)
      - assert buffer_info(part).allocations == 1

  - id: buffer/partition/kernel-between-siblings
    with: [queue, buffer]
    steps:
      - kernel_launch(q, "copy", 8, [buffer_partition(b, write_only, 32, 32), buffer_partition(b, read_only, 0, 32)])
      - assert buffer_read(q, b, 0, 64) == repeat(noise(1, 32), 64)

  - id: buffer/partition/siblings-overlap
    with: [queue, buffer]
    steps:
      - low = buffer_partition(b, 0, 0, 32)
      - buffer_copy(q, buffer_partition(b, 0, 31, 32), 0, low, 0, 32) -> undefined
      - expect_finding("undefined-use")
      - buffer_copy(q, buffer_partition(b, 0, 32, 32), 0, low, 0, 32)

  - id: buffer/partition/inherits-read-only
    with: queue
    steps:
      - b = buffer_create(ctx, read_only, 64)
      - kernel_launch(q, "iota", 4, [buffer_partition(b, 0, 0, 16), 0]) -> undefined
      - expect_finding("read-only-write")
      - kernel_launch(q, "iota", 4, [buffer_partition(buffer_create(ctx, 0, 64), 0, 0, 16), 0])

  - id: buffer/partition/misaligned-for-a-kernel
    with: [queue, buffer]
    steps:
      - kernel_launch(q, "iota", 4, [buffer_partition(b, 0, 2, 16), 0]) -> undefined
      - expect_finding("undefined-use")
      - kernel_launch(q, "iota", 4, [buffer_partition(b, 0, 4, 16), 0])

  - id: buffer/partition/migrates-with-the-parent
    needs: &linked >-
      devices >= 2 and (link(0, 1) == way or link(0, devices - 1) == way)
      and link(devices - 1 if link(0, devices - 1) == way else 1, 0) == way
    with: [linked, written-on-0]
    for: {way: [none, migratable, unified]}
    steps:
      - assert buffer_read(q1, buffer_partition(b, 0, 48, 16), 0, 16) == slice(noise(1, 64), 48, 16)
      - assert buffer_read(q1, b, 0, 64) == noise(1, 64)
      - assert [direct(), staged()] == moves[1] and buffer_info(b).allocations == copies

  - id: buffer/partition/sees-a-later-write-to-the-parent
    needs: *linked
    with: [linked, written-on-0]
    for: {way: [none, migratable, unified]}
    steps:
      - part = buffer_partition(b, 0, 16, 16)
      - buffer_read(q1, part, 0, 16)
      - buffer_write(q0, b, 16, noise(2, 16))
      - queue_finish(q0)
      - assert buffer_read(q1, part, 0, 16) == noise(2, 16)
      - assert [direct(), staged()] == moves[2]

  - id: buffer/partition/whole-write-is-part-of-the-parent
    needs: *linked
    with: [linked, written-on-0]
    for: {way: [none, migratable, unified]}
    steps:
      - buffer_write(q1, buffer_partition(b, 0, 0, 16), 0, noise(2, 16))
      - queue_finish(q1)
      - assert buffer_read(q0, b, 0, 64) == patch(noise(1, 64), 0, noise(2, 16))
      - assert [direct(), staged()] == moves[2]

  - id: buffer/partition/a-half-on-each-device
    needs: *linked
    with: [linked, buffer]
    for: {way: [none, migratable, unified]}
    steps:
      - kernel_launch(q0, "iota", 8, [buffer_partition(b, 0, 0, 32), 0])
      - queue_wait(q1, [event_record(q0)])
      - kernel_launch(q1, "iota", 8, [buffer_partition(b, 0, 32, 32), 8])
      - assert buffer_read(q1, b, 0, 64) == iota(0, 16)
      - assert [direct(), staged()] == moves[1]
