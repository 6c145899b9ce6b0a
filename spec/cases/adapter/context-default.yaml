# Contexts over all root devices share the driver's default native context.
version: 1
setups:
  twins:
    - a = context_create(devices())
    - b = context_create(reverse(devices()))
    - qa = queue_create(a, device(0))
    - qb = queue_create(b, device(0))
  context:
    - ctx = context_create(devices())
  tiles:
    - t0 = sub_devices(device(0))[0]
    - t1 = sub_devices(device(0))[1]
  queue:
    - ctx = context_create(devices())
    - q = queue_create(ctx, device(0))
cases:
  - id: context/default/shared
    needs: default_context
    steps:
      - a = context_create(devices())
      - b = context_create(devices())
      - assert a != b
      - assert native(a) == native(b)

  - id: context/default/order-does-not-matter
    needs: default_context and devices >= 2
    with: twins
    steps:
      - assert native(a) == native(b)

  - id: context/default/duplicates-do-not-matter
    needs: default_context
    with: context
    steps:
      - assert native(context_create([device(0)] + devices())) == native(ctx)
      - assert native(context_create(devices() + devices())) == native(ctx)

  - id: context/default/flags-do-not-matter
    needs: default_context
    with: context
    steps:
      - assert native(context_create(devices(), reserved)) == native(ctx)

  - id: context/default/the-only-device
    needs: default_context and devices == 1
    steps:
      - assert native(context_create([device(0)])) == native(context_create([device(0)]))

  - id: context/default/subset-gets-its-own
    about: All root devices but one are not enough.
    needs: default_context and devices >= 2
    with: context
    for: {first: [0, 1]}
    steps:
      - assert native(context_create(slice(devices(), first, len(devices()) - 1))) != native(ctx)

  - id: context/default/equal-subsets-do-not-share
    needs: devices >= 2
    steps:
      - assert native(context_create([device(0)])) != native(context_create([device(0)]))

  - id: context/default/duplicates-do-not-complete-a-subset
    about: The list has the right length and lacks a device.
    needs: default_context and devices >= 2
    with: context
    steps:
      - padded = slice(devices(), 1, len(devices()) - 1) + [device(1)]
      - assert native(context_create(padded)) != native(ctx)

  - id: context/default/sub-device-beside-all-roots
    needs: default_context and sub_devices(0) >= 2
    with: [context, tiles]
    steps:
      - assert native(context_create(devices() + [t0])) != native(ctx)

  - id: context/default/sub-device-in-place-of-its-root
    needs: default_context and sub_devices(0) >= 2
    with: [context, tiles]
    steps:
      - rest = slice(devices(), 1, len(devices()) - 1)
      - assert native(context_create([t0] + rest)) != native(ctx)
      - assert native(context_create([t0, t1] + rest)) != native(ctx)

  - id: context/default/null-device-first
    steps:
      - context_create([null] + devices()) -> invalid_null_handle
      - context_create([device(0)] + devices())

  - id: context/default/null-device-last
    steps:
      - context_create(devices() + [null]) -> invalid_null_handle
      - context_create(devices() + [device(0)])

  - id: context/default/null-device-between
    steps:
      - context_create(devices() + [null] + devices()) -> invalid_null_handle
      - context_create(devices() + [device(0)] + devices())

  - id: context/default/old-driver-falls-back
    about: With no default context each call makes a native context that works.
    needs: not default_context
    with: twins
    steps:
      - assert native(a) != native(b)
      - p = usm_device_alloc(a, device(0), 16)
      - assert pointer_info(b, p).kind == unknown
      - usm_write(qa, p, noise(1, 16))
      - assert usm_read(qa, p, 16) == noise(1, 16)

  - id: context/default/references-are-separate
    needs: default_context
    with: twins
    steps:
      - context_retain(a)
      - assert context_info(a).references == 2 and context_info(b).references == 1
      - context_release(a)

  - id: context/default/outlives-its-handles
    needs: default_context
    steps:
      - a = context_create(devices())
      - before = native(a)
      - context_release(a)
      - assert native(context_create(devices())) == before

  - id: context/default/memory-outlives-its-handle
    needs: default_context
    with: queue
    steps:
      - p = usm_device_alloc(ctx, device(0), 64)
      - usm_write(q, p, noise(1, 64))
      - queue_finish(q)
      - queue_release(q)
      - context_release(ctx)
      - again = context_create(devices())
      - assert usm_read(queue_create(again, device(0)), p, 64) == noise(1, 64)
      - usm_free(again, p)

  - id: context/default/shares-allocations
    needs: default_context and (kind != shared or shared_memory)
    with: twins
    for: {kind: [host, device, shared]}
    steps:
      - p = usm_alloc(kind, a, device(0), 64)
      - assert pointer_info(b, p).kind == kind
      - kernel_launch(qb, "iota", 16, [p, 5])
      - queue_finish(qb)
      - assert usm_read(qa, p, 64) == iota(5, 16)
      - usm_free(b, p)

  - id: context/default/shares-buffers
    needs: default_context
    with: twins
    steps:
      - buf = buffer_create(a, 0, 64)
      - buffer_write(qa, buf, 0, noise(1, 64))
      - queue_finish(qa)
      - assert buffer_read(qb, buf, 0, 64) == noise(1, 64)
      - assert [direct(), staged()] == [0, 0] and buffer_info(buf).allocations == 1

  - id: context/default/shares-images
    needs: default_context and images
    with: twins
    steps:
      - img = image_create(a, copy_data, rgba8, [4, 4], noise(1, 64))
      - assert image_read(qb, img, [0, 0, 0], [4, 4, 1], 64) == noise(1, 64)

  - id: context/default/shares-events
    needs: default_context
    with: twins
    steps:
      - p = usm_device_alloc(a, device(0), 64)
      - usm_write(qa, p, noise(1, 64))
      - queue_wait(qb, [event_record(qa)])
      - assert usm_read(qb, p, 64) == noise(1, 64)

  - id: context/default/shares-registrations
    needs: default_context and host_registration
    with: twins
    steps:
      - p = pages(page_size)
      - register_host_memory(a, p, page_size)
      - assert pointer_info(b, p).kind == host
      - unregister_host_memory(b, p)
      - assert pointer_info(a, p).kind == unknown

  - id: context/default/connection-across-handles
    needs: default_context
    with: twins
    steps:
      - last = reverse(devices())[0]
      - assert connection(a, device(0), b, device(0)) == unified
      - assert connection(a, device(0), b, last) == connection(a, device(0), a, last)

  - id: context/default/survives-an-own-context
    needs: default_context and devices >= 2
    with: queue
    steps:
      - p = usm_device_alloc(ctx, device(0), 64)
      - usm_write(q, p, noise(1, 64))
      - context_release(context_create([device(0)]))
      - assert usm_read(q, p, 64) == noise(1, 64)
