# Events order queues, devices and the host.
version: 1
setups:
  queue:
    - ctx = context_create(devices())
    - q = queue_create(ctx, device(0))
  second-queue:
    - r = queue_create(ctx, device(0))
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
  context:
    - ctx = context_create(devices())
cases:
  - id: event/record/null-queue
    with: queue
    steps:
      - event_record(null) -> invalid_null_handle
      - assert event_record(q) != event_record(q)

  - id: event/wait/empty-list
    with: queue
    steps:
      - event_wait([]) -> invalid_value
      - event_wait([event_record(q)])

  - id: event/wait/null-event
    with: queue
    steps:
      - e = event_record(q)
      - event_wait([null, e]) -> invalid_event
      - event_wait([e, null]) -> invalid_event
      - event_wait([e, e])

  - id: event/wait/released-event
    with: queue
    steps:
      - e = event_record(q)
      - kept = event_record(q)
      - event_wait([kept, e])
      - event_release(e)
      - event_wait([e, null]) -> invalid_event
      - event_wait([kept, e]) -> undefined
      - expect_finding("use-after-free")

  - id: event/wait/shows-the-host-the-result
    with: queue
    steps:
      - p = usm_host_alloc(ctx, 1 MiB)
      - usm_fill(q, p, words(5), 1 MiB)
      - event_wait([event_record(q)])
      - assert host_read(p + 1 MiB - 4, 4) == words(5)

  - id: event/wait/for-several-queues
    with: [queue, second-queue]
    steps:
      - p = usm_host_alloc(ctx, 64)
      - kernel_launch(q, "iota", 8, [p, 0])
      - kernel_launch(r, "iota", 8, [p + 32, 8])
      - event_wait([event_record(q), event_record(r)])
      - assert host_read(p, 64) == iota(0, 16)

  - id: event/wait/for-several-contexts
    needs: devices >= 2
    with: [queue, elsewhere]
    steps:
      - a = event_record(q)
      - b = event_record(far)
      - event_wait([a, b])
      - assert event_complete(a) and event_complete(b)

  - id: event/complete/after-a-wait
    with: queue
    steps:
      - e = event_record(q)
      - event_wait([e])
      - assert event_complete(e)
      - event_complete(null) -> invalid_null_handle

  - id: event/complete/after-finish
    with: queue
    steps:
      - usm_fill(q, usm_device_alloc(ctx, device(0), 64), bytes(1), 64)
      - e = event_record(q)
      - queue_finish(q)
      - assert event_complete(e)

  - id: event/complete/earlier-events-too
    with: queue
    steps:
      - p = usm_device_alloc(ctx, device(0), 64)
      - usm_fill(q, p, bytes(1), 64)
      - first = event_record(q)
      - usm_fill(q, p, bytes(2), 64)
      - event_wait([event_record(q)])
      - assert event_complete(first)

  - id: event/complete/through-another-queue
    with: [queue, second-queue]
    steps:
      - usm_fill(q, usm_device_alloc(ctx, device(0), 64), bytes(1), 64)
      - e = event_record(q)
      - queue_wait(r, [e])
      - queue_finish(r)
      - assert event_complete(e)

  - id: event/release/null
    with: queue
    steps:
      - event_release(null) -> invalid_null_handle
      - event_release(event_record(q))

  - id: event/release/use-afterwards
    with: queue
    steps:
      - e = event_record(q)
      - event_complete(e)
      - event_release(e)
      - event_complete(e) -> undefined
      - expect_finding("use-after-free")
      - event_release(e) -> undefined
      - expect_finding("double-free")

  - id: event/release/waiting-queue-still-waits
    with: [queue, second-queue]
    steps:
      - p = usm_device_alloc(ctx, device(0), 1 MiB)
      - usm_fill(q, p, words(5), 1 MiB)
      - e = event_record(q)
      - queue_wait(r, [e])
      - event_release(e)
      - assert usm_read(r, p + 1 MiB - 4, 4) == words(5)

  - id: event/order/read-after-write
    with: [queue, second-queue]
    steps:
      - p = usm_device_alloc(ctx, device(0), 64)
      - kernel_launch(q, "iota", 16, [p, 1])
      - queue_wait(r, [event_record(q)])
      - assert usm_read(r, p, 64) == iota(1, 16)

  - id: event/order/write-after-read
    with: [queue, second-queue]
    steps:
      - p = usm_device_alloc(ctx, device(0), 128)
      - usm_write(q, p, noise(1, 64))
      - usm_copy(q, p + 64, p, 64)
      - queue_wait(r, [event_record(q)])
      - usm_write(r, p, noise(2, 64))
      - assert usm_read(r, p, 128) == noise(2, 64) + noise(1, 64)

  - id: event/order/write-after-write
    with: [queue, second-queue]
    steps:
      - p = usm_device_alloc(ctx, device(0), 1 MiB)
      - usm_fill(q, p, bytes(1), 1 MiB)
      - queue_wait(r, [event_record(q)])
      - usm_write(r, p + 1 MiB - 1, bytes(2))
      - assert usm_read(r, p + 1 MiB - 2, 2) == bytes(1, 2)

  - id: event/order/is-transitive
    with: [queue, second-queue]
    steps:
      - third = queue_create(ctx, device(0))
      - p = usm_device_alloc(ctx, device(0), 64)
      - kernel_launch(q, "iota", 16, [p, 1])
      - queue_wait(r, [event_record(q)])
      - queue_wait(third, [event_record(r)])
      - assert usm_read(third, p, 64) == iota(1, 16)

  - id: event/order/diamond
    with: [queue, second-queue]
    steps:
      - third = queue_create(ctx, device(0))
      - p = usm_device_alloc(ctx, device(0), 64)
      - kernel_launch(q, "iota", 16, [p, 0])
      - fork = event_record(q)
      - queue_wait(r, [fork])
      - queue_wait(third, [fork])
      - kernel_launch(r, "add", 8, [p, 100])
      - kernel_launch(third, "add", 8, [p + 32, 200])
      - queue_wait(q, [event_record(r), event_record(third)])
      - assert usm_read(q, p, 64) == iota(100, 8) + iota(208, 8)

  - id: event/order/later-commands-are-not-covered
    with: [queue, second-queue]
    steps:
      - p = usm_device_alloc(ctx, device(0), 64)
      - early = event_record(q)
      - usm_fill(q, p, bytes(1), 64)
      - queue_wait(r, [early])
      - usm_fill(r, p, bytes(2), 64)
      - queue_finish(r)
      - queue_finish(q)
      - expect_finding("race")

  - id: event/order/across-devices
    needs: &linked >-
      devices >= 2 and (link(0, 1) == way or link(0, devices - 1) == way)
      and link(devices - 1 if link(0, devices - 1) == way else 1, 0) == way
    with: linked
    for: {way: [none, migratable, unified]}
    steps:
      - p = usm_host_alloc(ctx, 64)
      - kernel_launch(q0, "iota", 16, [p, 0])
      - queue_wait(q1, [event_record(q0)])
      - kernel_launch(q1, "add", 16, [p, 10])
      - queue_wait(q0, [event_record(q1)])
      - kernel_launch(q0, "add", 16, [p, 100])
      - event_wait([event_record(q0)])
      - assert host_read(p, 64) == iota(110, 16)

  - id: event/host/unsupported
    needs: not host_events
    with: context
    steps:
      - host_event_create(null) -> invalid_null_handle
      - host_event_create(ctx) -> unsupported_feature

  - id: event/host/complete-once-signalled
    needs: host_events
    with: context
    steps:
      - host_event_create(null) -> invalid_null_handle
      - e = host_event_create(ctx)
      - assert not event_complete(e)
      - host_event_signal(e)
      - assert event_complete(e)
      - event_wait([e])

  - id: event/host/holds-a-queue-back
    about: The copy sees what the host wrote after queuing it and before the signal.
    needs: host_events
    with: queue
    steps:
      - h = usm_host_alloc(ctx, 64)
      - p = usm_device_alloc(ctx, device(0), 64)
      - gate = host_event_create(ctx)
      - queue_wait(q, [gate])
      - usm_copy(q, p, h, 64)
      - done = event_record(q)
      - assert not event_complete(done)
      - host_write(h, noise(1, 64))
      - host_event_signal(gate)
      - assert usm_read(q, p, 64) == noise(1, 64)

  - id: event/host/after-a-queues-events
    about: An adapter may use its driver's events again, and a driver may have changed their kind.
    needs: host_events
    with: queue
    steps:
      - first = event_record(q)
      - event_wait([first])
      - event_release(first)
      - queue_finish(q)
      - gate = host_event_create(ctx)
      - assert not event_complete(gate)
      - queue_wait(q, [gate])
      - done = event_record(q)
      - assert not event_complete(done)
      - host_event_signal(gate)
      - event_wait([done])

  - id: event/host/other-queues-go-on
    needs: host_events
    with: [queue, second-queue]
    steps:
      - p = usm_device_alloc(ctx, device(0), 64)
      - gate = host_event_create(ctx)
      - queue_wait(q, [gate])
      - usm_write(r, p, noise(1, 64))
      - assert usm_read(r, p, 64) == noise(1, 64)
      - host_event_signal(gate)
      - queue_finish(q)

  - id: event/host/signalled-twice
    needs: host_events
    with: context
    steps:
      - e = host_event_create(ctx)
      - host_event_signal(e)
      - host_event_signal(e) -> invalid_operation

  - id: event/host/signal-needs-a-host-event
    needs: host_events
    with: queue
    steps:
      - host_event_signal(null) -> invalid_null_handle
      - e = event_record(q)
      - host_event_signal(e) -> invalid_event
      - event_wait([e])
      - host_event_signal(e) -> invalid_event
      - host_event_signal(host_event_create(ctx))
