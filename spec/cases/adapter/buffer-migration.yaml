# A buffer follows its last writer among the devices of a context.
version: 1
setups:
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
  second-buffer:
    - c = buffer_create(ctx, copy_data, 64, noise(2, 64))
  buffer:
    - b = buffer_create(ctx, copy_data, 64, noise(1, 64))
  queue:
    - ctx = context_create(devices())
    - q = queue_create(ctx, device(0))
  context:
    - ctx = context_create(devices())
  tiles:
    - t0 = sub_devices(device(0))[0]
    - t1 = sub_devices(device(0))[1]
cases:
  - id: buffer/migrate/read
    needs: &linked >-
      devices >= 2 and (link(0, 1) == way or link(0, devices - 1) == way)
      and link(devices - 1 if link(0, devices - 1) == way else 1, 0) == way
    with: [linked, written-on-0]
    for: {way: [none, migratable, unified]}
    steps:
      - assert buffer_info(b).allocations == 1
      - assert buffer_read(q1, b, 0, 64) == noise(1, 64)
      - assert [direct(), staged()] == moves[1] and buffer_info(b).allocations == copies

  - id: buffer/migrate/only-the-user-allocates
    needs: *linked
    with: linked
    for: {way: [none, migratable, unified]}
    steps:
      - b = buffer_create(ctx, 0, 64)
      - buffer_write(q1, b, 0, noise(1, 64))
      - assert buffer_read(q1, b, 0, 64) == noise(1, 64)
      - assert [direct(), staged()] == [0, 0] and buffer_info(b).allocations == 1

  - id: buffer/migrate/up-to-date-device-gets-no-copy
    about: The first read moves the whole buffer, and leaves the source up to date.
    needs: *linked
    with: [linked, written-on-0]
    for: {way: [none, migratable, unified]}
    steps:
      - buffer_read(q1, b, 0, 1)
      - assert buffer_read(q1, b, 0, 64) == noise(1, 64)
      - assert buffer_read(q0, b, 0, 64) == noise(1, 64)
      - assert [direct(), staged()] == moves[1]

  - id: buffer/migrate/write-outdates-readers
    needs: *linked
    with: [linked, written-on-0]
    for: {way: [none, migratable, unified]}
    steps:
      - buffer_read(q1, b, 0, 64)
      - buffer_write(q0, b, 63, bytes(7))
      - queue_finish(q0)
      - assert buffer_read(q1, b, 0, 64) == noise(1, 63) + bytes(7)
      - assert [direct(), staged()] == moves[2] and buffer_info(b).allocations == copies

  - id: buffer/migrate/partial-write-keeps-the-rest
    needs: *linked
    with: [linked, written-on-0]
    for: {way: [none, migratable, unified], offset: [0, 1]}
    steps:
      - buffer_write(q1, b, offset, noise(2, 63))
      - expected = patch(noise(1, 64), offset, noise(2, 63))
      - assert buffer_read(q1, b, 0, 64) == expected
      - assert [direct(), staged()] == moves[1]
      - assert buffer_read(q0, b, 0, 64) == expected
      - assert [direct(), staged()] == moves[2]

  - id: buffer/migrate/partial-fill-keeps-the-rest
    needs: *linked
    with: [linked, written-on-0]
    for: {way: [none, migratable, unified]}
    steps:
      - buffer_fill(q1, b, 8, words(7), 8)
      - queue_finish(q1)
      - assert buffer_read(q0, b, 0, 64) == patch(noise(1, 64), 8, words(7, 7))
      - assert [direct(), staged()] == moves[2]

  - id: buffer/migrate/partial-kernel-keeps-the-rest
    needs: *linked
    with: [linked, written-on-0]
    for: {way: [none, migratable, unified]}
    steps:
      - kernel_launch(q1, "iota", 15, [b, 0])
      - assert buffer_read(q1, b, 0, 64) == patch(noise(1, 64), 0, iota(0, 15))
      - assert [direct(), staged()] == moves[1]

  - id: buffer/migrate/whole-write-moves-nothing
    needs: *linked
    with: [linked, written-on-0]
    for: {way: [none, migratable, unified]}
    steps:
      - buffer_write(q1, b, 0, noise(2, 64))
      - queue_finish(q1)
      - assert [direct(), staged()] == [0, 0]
      - assert buffer_read(q0, b, 0, 64) == noise(2, 64)
      - assert [direct(), staged()] == moves[1]

  - id: buffer/migrate/whole-fill-moves-nothing
    needs: *linked
    with: [linked, written-on-0]
    for: {way: [none, migratable, unified]}
    steps:
      - buffer_fill(q1, b, 0, bytes(7), 64)
      - assert buffer_read(q1, b, 0, 64) == repeat(bytes(7), 64)
      - assert [direct(), staged()] == [0, 0]

  - id: buffer/migrate/whole-kernel-output-moves-nothing
    needs: *linked
    with: [linked, written-on-0]
    for: {way: [none, migratable, unified]}
    steps:
      - kernel_launch(q1, "iota", 16, [b, 0])
      - assert buffer_read(q1, b, 0, 64) == iota(0, 16)
      - assert [direct(), staged()] == [0, 0]

  - id: buffer/migrate/kernel-input-stays-up-to-date
    needs: *linked
    with: [linked, written-on-0]
    for: {way: [none, migratable, unified]}
    steps:
      - c = buffer_create(ctx, 0, 64)
      - kernel_launch(q1, "copy", 16, [c, b])
      - assert buffer_read(q1, c, 0, 64) == noise(1, 64)
      - assert buffer_read(q0, b, 0, 64) == noise(1, 64)
      - assert [direct(), staged()] == moves[1]

  - id: buffer/migrate/back-and-forth-by-events
    needs: *linked
    with: linked
    for: {way: [none, migratable, unified]}
    steps:
      - b = buffer_create(ctx, 0, 64)
      - kernel_launch(q0, "iota", 16, [b, 0])
      - queue_wait(q1, [event_record(q0)])
      - kernel_launch(q1, "add", 16, [b, 10])
      - queue_wait(q0, [event_record(q1)])
      - kernel_launch(q0, "add", 16, [b, 100])
      - queue_wait(q1, [event_record(q0)])
      - assert buffer_read(q1, b, 0, 64) == iota(110, 16)
      - assert [direct(), staged()] == moves[3] and buffer_info(b).allocations == copies

  - id: buffer/migrate/copy-fetches-its-source
    needs: *linked
    with: [linked, written-on-0]
    for: {way: [none, migratable, unified]}
    steps:
      - c = buffer_create(ctx, 0, 64)
      - buffer_copy(q1, c, 0, b, 0, 64)
      - assert buffer_read(q1, c, 0, 64) == noise(1, 64)
      - assert [direct(), staged()] == moves[1] and buffer_info(c).allocations == 1

  - id: buffer/migrate/copy-is-a-write
    needs: *linked
    with: [linked, written-on-0, second-buffer]
    for: {way: [none, migratable, unified]}
    steps:
      - buffer_copy(q1, b, 0, c, 0, 64)
      - queue_finish(q1)
      - assert [direct(), staged()] == [0, 0]
      - assert buffer_read(q0, b, 0, 64) == noise(2, 64)
      - assert [direct(), staged()] == moves[1]

  - id: buffer/migrate/partial-copy-keeps-the-rest
    needs: *linked
    with: [linked, written-on-0, second-buffer]
    for: {way: [none, migratable, unified]}
    steps:
      - buffer_copy(q1, b, 8, c, 0, 8)
      - assert buffer_read(q1, b, 0, 64) == patch(noise(1, 64), 8, noise(2, 8))
      - assert [direct(), staged()] == moves[1]

  - id: buffer/migrate/copy-within-one-moves-once
    needs: *linked
    with: [linked, written-on-0]
    for: {way: [none, migratable, unified]}
    steps:
      - buffer_copy(q1, b, 32, b, 0, 32)
      - assert buffer_read(q1, b, 0, 64) == repeat(noise(1, 32), 64)
      - assert [direct(), staged()] == moves[1]

  - id: buffer/migrate/read-stays-in-its-queue
    about: A read covers its own queue's earlier commands, wherever the bytes were.
    needs: *linked
    with: [linked, written-on-0]
    for: {way: [none, migratable, unified]}
    steps:
      - h = usm_host_alloc(ctx, 64)
      - kernel_launch(q1, "iota", 16, [h, 0])
      - assert buffer_read(q1, b, 0, 64) == noise(1, 64)
      - assert host_read(h, 64) == iota(0, 16)

  - id: buffer/migrate/initial-data-goes-to-the-first-user
    needs: *linked
    with: [linked, buffer]
    for: {way: [none, migratable, unified]}
    steps:
      - assert buffer_read(q1, b, 0, 64) == noise(1, 64)
      - assert [direct(), staged()] == [0, 0] and buffer_info(b).allocations == 1
      - assert buffer_read(q0, b, 0, 64) == noise(1, 64)
      - assert [direct(), staged()] == moves[1]

  - id: buffer/migrate/initial-data-does-not-come-back
    needs: *linked
    with: [linked, buffer]
    for: {way: [none, migratable, unified]}
    steps:
      - buffer_write(q0, b, 0, noise(2, 8))
      - queue_finish(q0)
      - assert buffer_read(q1, b, 0, 64) == patch(noise(1, 64), 0, noise(2, 8))

  - id: buffer/migrate/refused-or-empty-commands-move-nothing
    needs: *linked
    with: [linked, written-on-0]
    for: {way: [none, migratable, unified]}
    steps:
      - buffer_write(q1, b, 64, bytes(1)) -> invalid_size
      - buffer_write(q1, b, 64, bytes())
      - buffer_read(q1, b, 0, 0)
      - assert buffer_read(q0, b, 0, 64) == noise(1, 64)
      - assert [direct(), staged()] == [0, 0] and buffer_info(b).allocations == 1

  - id: buffer/migrate/queues-of-one-device-share-a-copy
    needs: *linked
    with: [linked, written-on-0]
    for: {way: [none, migratable, unified]}
    steps:
      - buffer_read(q1, b, 0, 64)
      - assert buffer_read(queue_create(ctx, other), b, 0, 64) == noise(1, 64)
      - assert [direct(), staged()] == moves[1] and buffer_info(b).allocations == copies

  - id: buffer/migrate/unordered-readers
    about: A reader waits for a move that another queue of its device began.
    needs: *linked
    with: [linked, written-on-0]
    for: {way: [none, migratable, unified]}
    steps:
      - h = usm_host_alloc(ctx, 64)
      - kernel_launch(q1, "copy", 16, [h, b])
      - assert buffer_read(queue_create(ctx, other), b, 0, 64) == noise(1, 64)
      - queue_finish(q1)
      - assert host_read(h, 64) == noise(1, 64)
      - assert [direct(), staged()] == moves[1]

  - id: buffer/migrate/released-during-the-move
    needs: *linked
    with: [linked, written-on-0]
    for: {way: [none, migratable, unified]}
    steps:
      - c = buffer_create(ctx, 0, 64)
      - buffer_copy(q1, c, 0, b, 0, 64)
      - buffer_release(b)
      - assert buffer_read(q1, c, 0, 64) == noise(1, 64)

  - id: buffer/migrate/writing-queue-is-gone
    needs: *linked
    with: [linked, written-on-0]
    for: {way: [none, migratable, unified]}
    steps:
      - queue_release(q0)
      - assert buffer_read(q1, b, 0, 64) == noise(1, 64)
      - assert [direct(), staged()] == moves[1]

  - id: buffer/migrate/large
    needs: *linked
    with: linked
    for: {way: [none, migratable, unified]}
    steps:
      - size = 3 MiB + 5
      - b = buffer_create(ctx, 0, size)
      - buffer_write(q0, b, 0, noise(1, size))
      - queue_wait(q1, [event_record(q0)])
      - assert buffer_read(q1, b, 0, size) == noise(1, size)
      - assert [direct(), staged()] == moves[1]

  - id: buffer/migrate/one-way-link
    needs: link(1, 0) == migratable and link(0, 1) == none
    with: queue
    steps:
      - q1 = queue_create(ctx, device(1))
      - b = buffer_create(ctx, 0, 64)
      - kernel_launch(q, "iota", 16, [b, 0])
      - queue_finish(q)
      - kernel_launch(q1, "add", 16, [b, 1])
      - queue_finish(q1)
      - assert [direct(), staged()] == [0, 1]
      - assert buffer_read(q, b, 0, 64) == iota(1, 16)
      - assert [direct(), staged()] == [1, 1]

  - id: buffer/migrate/prefers-a-linked-source
    about: Device 0 fetches from its neighbour, not from the last writer.
    needs: devices >= 3 and link(1, 0) == migratable and link(2, 0) == none and link(2, 1) == none
    with: context
    steps:
      - b = buffer_create(ctx, 0, 64)
      - q2 = queue_create(ctx, device(2))
      - buffer_write(q2, b, 0, noise(1, 64))
      - queue_finish(q2)
      - buffer_read(queue_create(ctx, device(1)), b, 0, 64)
      - assert [direct(), staged()] == [0, 1]
      - assert buffer_read(queue_create(ctx, device(0)), b, 0, 64) == noise(1, 64)
      - assert [direct(), staged()] == [1, 1] and buffer_info(b).allocations == 3

  - id: buffer/migrate/ignores-a-stale-linked-source
    needs: devices >= 3 and link(1, 0) == migratable and link(2, 0) == none
    with: [queue, buffer]
    steps:
      - buffer_read(queue_create(ctx, device(1)), b, 0, 64)
      - q2 = queue_create(ctx, device(2))
      - buffer_write(q2, b, 0, noise(2, 64))
      - queue_finish(q2)
      - assert buffer_read(q, b, 0, 64) == noise(2, 64)
      - assert [direct(), staged()] == [0, 1]

  - id: buffer/migrate/three-writers
    needs: devices >= 3
    with: [context, buffer]
    for: {first: [0, 1, 2], step: [1, 2]}
    steps:
      - qa = queue_create(ctx, device(first))
      - qb = queue_create(ctx, device((first + step) % 3))
      - qc = queue_create(ctx, device((first + 2 * step) % 3))
      - buffer_write(qa, b, 0, bytes(1))
      - queue_wait(qb, [event_record(qa)])
      - buffer_write(qb, b, 1, bytes(2))
      - queue_wait(qc, [event_record(qb)])
      - buffer_write(qc, b, 2, bytes(3))
      - queue_wait(qa, [event_record(qc)])
      - assert buffer_read(qa, b, 0, 64) == patch(noise(1, 64), 0, bytes(1, 2, 3))
      - assert direct() + staged() == 3 and buffer_info(b).allocations == 3

  - id: buffer/migrate/sub-devices-share-one-allocation
    needs: sub_devices(0) >= 2
    with: tiles
    steps:
      - ctx = context_create([t0, t1, device(0)])
      - q0 = queue_create(ctx, t0)
      - q1 = queue_create(ctx, t1)
      - b = buffer_create(ctx, 0, 64)
      - kernel_launch(q0, "iota", 16, [b, 0])
      - queue_finish(q0)
      - kernel_launch(q1, "add", 16, [b, 1])
      - queue_finish(q1)
      - assert buffer_read(queue_create(ctx, device(0)), b, 0, 64) == iota(1, 16)
      - assert [direct(), staged()] == [0, 0] and buffer_info(b).allocations == 1

  - id: buffer/migrate/in-a-context-of-its-own
    needs: devices >= 3 and link(1, 0) == migratable
    steps:
      - ctx = context_create([device(1), device(0)])
      - b = buffer_create(ctx, copy_data, 64, noise(1, 64))
      - buffer_read(queue_create(ctx, device(1)), b, 0, 64)
      - assert buffer_read(queue_create(ctx, device(0)), b, 0, 64) == noise(1, 64)
      - assert [direct(), staged()] == [1, 0]
