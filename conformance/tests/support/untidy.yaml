# Each case leaves something behind that takes care to release.
version: 1
setups:
  queue:
    - c = context_create(devices())
    - q = queue_create(c, device(0))
cases:
  - id: queue/released-with-work
    with: queue
    steps:
      - usm_fill(q, usm_device_alloc(c, device(0), 4), bytes(1), 4)
      - queue_release(q)
  - id: context/default/memory-outlives-handles
    needs: default_context
    steps:
      - c = context_create(devices())
      - usm_host_alloc(c, 4)
      - register_host_memory(c, pages(page_size), page_size)
      - context_release(c)
  - id: buffer/mapped-by-a-released-queue
    with: queue
    steps:
      - buffer_map(q, buffer_create(c, copy_data, 4, words(1)), map_write, 0, 4)
      - queue_release(q)
  - id: event/never-signalled
    needs: host_events
    with: queue
    steps:
      - queue_wait(q, [host_event_create(c)])
      - context_retain(c)
  - id: context/leak-beyond-repair
    steps:
      - c = context_create([device(0)])
      - q = queue_create(c, device(0))
      - buffer_map(q, buffer_create(c, copy_data, 4, words(1)), map_read, 0, 4)
      - queue_release(q)
      - context_release(c)
  - id: usm/orphan
    needs: devices > 1
    steps:
      - c = context_create([device(0)])
      - usm_host_alloc(c, 4)
      - q = queue_create(c, device(0))
      - context_release(c)
