# Copies between two devices' allocations go direct where they can, and through the host otherwise.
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
  both-ends:
    - src = usm_device_alloc(ctx, device(0), 256)
    - dst = usm_device_alloc(ctx, other, 256)
    - usm_write(q0, src, noise(1, 256))
    - usm_write(q1, dst, noise(2, 256))
    - queue_finish(q0)
    - queue_finish(q1)
  context:
    - ctx = context_create(devices())
  queue:
    - ctx = context_create(devices())
    - q = queue_create(ctx, device(0))
cases:
  - id: peer/copy/pushed
    needs: &linked >-
      devices >= 2 and (link(0, 1) == way or link(0, devices - 1) == way)
      and link(devices - 1 if link(0, devices - 1) == way else 1, 0) == way
    with: [linked, both-ends]
    for: {way: [none, migratable, unified]}
    steps:
      - usm_copy(q0, dst, src, 256)
      - queue_finish(q0)
      - assert usm_read(q1, dst, 256) == noise(1, 256)
      - assert [direct(), staged()] == moves[1]

  - id: peer/copy/pulled
    needs: *linked
    with: [linked, both-ends]
    for: {way: [none, migratable, unified]}
    steps:
      - usm_copy(q1, dst, src, 256)
      - assert usm_read(q1, dst, 256) == noise(1, 256)
      - assert [direct(), staged()] == moves[1]

  - id: peer/copy/part
    needs: *linked
    with: [linked, both-ends]
    for: {way: [none, migratable, unified]}
    steps:
      - usm_copy(q1, dst + 7, src + 3, 101)
      - assert usm_read(q1, dst, 256) == patch(noise(2, 256), 7, slice(noise(1, 256), 3, 101))
      - assert [direct(), staged()] == moves[1]

  - id: peer/copy/there-and-back
    needs: *linked
    with: [linked, both-ends]
    for: {way: [none, migratable, unified]}
    steps:
      - usm_copy(q1, dst, src, 256)
      - usm_copy(q1, src, dst + 128, 128)
      - queue_finish(q1)
      - assert usm_read(q0, src, 128) == slice(noise(1, 256), 128, 128)
      - assert [direct(), staged()] == moves[2]

  - id: peer/copy/keeps-queue-order
    about: A staged copy reads after the command before it, and ends before the next.
    needs: *linked
    with: [linked, both-ends]
    for: {way: [none, migratable, unified]}
    steps:
      - usm_write(q0, src, noise(3, 256))
      - usm_copy(q0, dst, src, 256)
      - usm_write(q0, src, noise(4, 256))
      - queue_wait(q1, [event_record(q0)])
      - assert usm_read(q1, dst, 256) == noise(3, 256)

  - id: peer/copy/2d
    needs: *linked
    with: [linked, both-ends]
    for: {way: [none, migratable, unified]}
    steps:
      - usm_copy_2d(q1, dst, 32, src, 16, 5, 8)
      - rows = cut(noise(1, 256), rect(0, 0, 0, 16, 0), [5, 8, 1])
      - assert usm_read(q1, dst, 256) == paste(noise(2, 256), rect(0, 0, 0, 32, 0), [5, 8, 1], rows)
      - assert [direct(), staged()] == moves[1]

  - id: peer/copy/refused-moves-nothing
    needs: *linked
    with: [linked, both-ends]
    for: {way: [none, migratable, unified]}
    steps:
      - usm_copy(q1, dst + 1, src, 256) -> invalid_size
      - assert usm_read(q1, dst, 256) == noise(2, 256)
      - assert [direct(), staged()] == [0, 0]
      - usm_copy(q1, dst, src, 256)

  - id: peer/copy/large
    needs: *linked
    with: linked
    for: {way: [none, migratable, unified]}
    steps:
      - size = 3 MiB + 5
      - src = usm_device_alloc(ctx, device(0), size)
      - dst = usm_device_alloc(ctx, other, size)
      - usm_write(q0, src, noise(1, size))
      - usm_copy(q0, dst, src, size)
      - queue_finish(q0)
      - assert usm_read(q1, dst, size) == noise(1, size)
      - assert [direct(), staged()] == moves[1]

  - id: peer/copy/through-host-memory
    about: Copies to and from a host allocation are no transfers between devices.
    needs: *linked
    with: [linked, both-ends]
    for: {way: [none, migratable, unified]}
    steps:
      - h = usm_host_alloc(ctx, 256)
      - usm_copy(q0, h, src, 256)
      - queue_wait(q1, [event_record(q0)])
      - usm_copy(q1, dst, h, 256)
      - assert usm_read(q1, dst, 256) == noise(1, 256)
      - assert [direct(), staged()] == [0, 0]

  - id: peer/copy/any-pair-any-queue
    about: The way depends on the two allocations, whichever device the queue feeds.
    needs: devices >= 3
    with: context
    for: {from: [0, 1, 2], to: [0, 1, 2], runner: [0, 1, 2]}
    steps:
      - q = queue_create(ctx, device(runner))
      - src = usm_device_alloc(ctx, device(from), 64)
      - dst = usm_device_alloc(ctx, device(to), 64)
      - usm_write(q, src, noise(1, 64))
      - usm_copy(q, dst, src, 64)
      - assert usm_read(q, dst, 64) == noise(1, 64)
      - way = connection(ctx, device(from), ctx, device(to))
      - assert [direct(), staged()] == [1 if way == migratable else 0, 1 if way == none else 0]

  - id: peer/copy/one-way-link
    needs: link(1, 0) == migratable and link(0, 1) == none
    with: queue
    steps:
      - p0 = usm_device_alloc(ctx, device(0), 64)
      - p1 = usm_device_alloc(ctx, device(1), 64)
      - usm_write(q, p0, noise(1, 64))
      - usm_copy(q, p1, p0, 64)
      - queue_finish(q)
      - assert [direct(), staged()] == [0, 1]
      - usm_copy(q, p0, p1 + 32, 32)
      - assert usm_read(q, p0, 32) == slice(noise(1, 64), 32, 32)
      - assert [direct(), staged()] == [1, 1]
