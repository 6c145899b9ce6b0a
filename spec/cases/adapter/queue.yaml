# Queues, and the order of their commands.
version: 1
setups:
  context:
    - ctx = context_create(devices())
  queue:
    - ctx = context_create(devices())
    - q = queue_create(ctx, device(0))
  second-queue:
    - r = queue_create(ctx, device(0))
  elsewhere:
    - elsewhere = context_create([device(0)])
    - far = queue_create(elsewhere, device(0))
cases:
  - id: queue/create/null-handles
    with: context
    steps:
      - queue_create(null, device(0)) -> invalid_null_handle
      - queue_create(ctx, null) -> invalid_null_handle
      - queue_create(ctx, device(0))

  - id: queue/create/flags-change-no-result
    with: context
    for: {priority: [0, priority_low, priority_high], submission: [0, batched, immediate]}
    steps:
      - q = queue_create(ctx, device(0), priority | submission)
      - p = usm_device_alloc(ctx, device(0), 64)
      - kernel_launch(q, "iota", 16, [p, 1])
      - kernel_launch(q, "add", 16, [p, 2])
      - assert usm_read(q, p, 64) == iota(3, 16)

  - id: queue/create/both-priorities
    with: context
    steps:
      - queue_create(ctx, device(0), priority_low | priority_high) -> invalid_queue_properties
      - queue_create(ctx, device(0), priority_low | priority_high | batched) -> invalid_queue_properties
      - queue_create(ctx, device(0), priority_low | batched)

  - id: queue/create/batched-and-immediate
    with: context
    steps:
      - queue_create(ctx, device(0), batched | immediate) -> invalid_queue_properties
      - queue_create(ctx, device(0), immediate)

  - id: queue/create/unknown-flag
    with: context
    for: {bit: [4, 31]}
    steps:
      - queue_create(ctx, device(0), 1 << bit) -> invalid_enumeration
      - queue_create(ctx, device(0), 1 << 3)

  - id: queue/create/order-of-checks
    with: context
    steps:
      - queue_create(null, device(0), 16) -> invalid_null_handle
      - queue_create(ctx, null, 16) -> invalid_null_handle
      - queue_create(ctx, device(0), 16 | priority_low | priority_high) -> invalid_enumeration
      - queue_create(ctx, device(0), 16 | batched | immediate) -> invalid_enumeration
      - queue_create(ctx, device(0), batched)

  - id: queue/info/context-and-device
    with: context
    steps:
      - last = reverse(devices())[0]
      - info = queue_info(queue_create(ctx, last))
      - assert info.context == ctx and info.device == last
      - queue_info(null) -> invalid_null_handle

  - id: queue/finish/empty
    with: queue
    steps:
      - queue_finish(null) -> invalid_null_handle
      - queue_finish(q)
      - queue_finish(q)

  - id: queue/finish/covers-every-command
    with: queue
    steps:
      - p = usm_host_alloc(ctx, 64)
      - usm_fill(q, p, words(1), 64)
      - kernel_launch(q, "add", 8, [p, 1])
      - usm_write(q, p + 60, words(9))
      - queue_finish(q)
      - assert host_read(p, 64) == repeat(words(2), 32) + repeat(words(1), 28) + words(9)

  - id: queue/order/last-write-wins
    with: queue
    steps:
      - p = usm_device_alloc(ctx, device(0), 1 MiB)
      - usm_write(q, p, noise(1, 1 MiB))
      - usm_fill(q, p, bytes(2), 8)
      - usm_write(q, p, bytes(3))
      - assert usm_read(q, p, 9) == bytes(3) + repeat(bytes(2), 7) + slice(noise(1, 9), 8, 1)

  - id: queue/order/read-covers-earlier-commands
    with: queue
    steps:
      - h = usm_host_alloc(ctx, 64)
      - p = usm_device_alloc(ctx, device(0), 4)
      - kernel_launch(q, "iota", 16, [h, 0])
      - usm_write(q, p, words(1))
      - usm_read(q, p, 4)
      - assert host_read(h, 64) == iota(0, 16)

  - id: queue/order/finish-orders-two-queues
    with: [queue, second-queue]
    steps:
      - p = usm_device_alloc(ctx, device(0), 64)
      - kernel_launch(q, "iota", 16, [p, 0])
      - queue_finish(q)
      - kernel_launch(r, "add", 16, [p, 4])
      - assert usm_read(r, p, 64) == iota(4, 16)

  - id: queue/order/disjoint-bytes-need-none
    with: [queue, second-queue]
    steps:
      - p = usm_device_alloc(ctx, device(0), 64)
      - usm_write(q, p, noise(1, 32))
      - usm_write(r, p + 32, noise(2, 32))
      - queue_finish(r)
      - assert usm_read(q, p, 64) == noise(1, 32) + noise(2, 32)

  - id: queue/order/two-readers-need-none
    with: [queue, second-queue]
    steps:
      - p = usm_device_alloc(ctx, device(0), 192)
      - usm_write(q, p, noise(1, 64))
      - queue_finish(q)
      - usm_copy(q, p + 64, p, 64)
      - usm_copy(r, p + 128, p, 64)
      - queue_finish(r)
      - assert usm_read(q, p, 192) == repeat(noise(1, 64), 192)

  - id: queue/order/missing-wait
    with: [queue, second-queue]
    steps:
      - p = usm_device_alloc(ctx, device(0), 64)
      - usm_fill(q, p, bytes(1), 32)
      - usm_fill(r, p + 31, bytes(2), 32)
      - queue_finish(q)
      - queue_finish(r)
      - expect_finding("race")

  - id: queue/release/null
    with: queue
    steps:
      - queue_release(null) -> invalid_null_handle
      - queue_release(q)

  - id: queue/release/commands-still-run
    with: queue
    steps:
      - p = usm_host_alloc(ctx, 64)
      - kernel_launch(q, "iota", 16, [p, 7])
      - done = event_record(q)
      - queue_release(q)
      - event_wait([done])
      - assert host_read(p, 64) == iota(7, 16)

  - id: queue/release/use-afterwards
    with: queue
    steps:
      - queue_finish(q)
      - queue_release(q)
      - queue_finish(q) -> undefined
      - expect_finding("use-after-free")
      - queue_info(q) -> undefined
      - expect_finding("use-after-free")
      - queue_release(q) -> undefined
      - expect_finding("double-free")

  - id: queue/wait/empty-list
    with: queue
    steps:
      - queue_wait(null, []) -> invalid_null_handle
      - queue_wait(q, [])
      - queue_finish(q)

  - id: queue/wait/null-event
    with: queue
    steps:
      - e = event_record(q)
      - queue_wait(q, [null, e]) -> invalid_event_wait_list
      - queue_wait(q, [e, null]) -> invalid_event_wait_list
      - queue_wait(null, [null]) -> invalid_null_handle
      - queue_wait(q, [e, e])
      - queue_finish(q)

  - id: queue/wait/released-event
    with: queue
    steps:
      - e = event_record(q)
      - kept = event_record(q)
      - queue_wait(q, [kept, e])
      - event_release(e)
      - queue_wait(q, [e, null]) -> invalid_event_wait_list
      - queue_wait(q, [kept, e]) -> undefined
      - expect_finding("use-after-free")

  - id: queue/wait/event-of-another-context
    needs: devices >= 2
    with: [queue, elsewhere]
    steps:
      - theirs = event_record(far)
      - ours = event_record(q)
      - queue_wait(q, [ours, theirs]) -> invalid_context
      - queue_wait(q, [theirs, null]) -> invalid_event_wait_list
      - queue_wait(q, [ours, ours])
