# Devices, and the life of a context.
version: 1
setups:
  tiles:
    - t0 = sub_devices(device(0))[0]
    - t1 = sub_devices(device(0))[1]
  context:
    - ctx = context_create(devices())
cases:
  - id: context/device/list-is-stable
    steps:
      - assert len(devices()) >= 1
      - assert devices() == devices()

  - id: context/device/roots-differ
    needs: devices >= 2
    steps:
      - assert device(0) != device(1)
      - assert reverse(devices())[0] != device(0)

  - id: context/device/info
    steps:
      - info = device_info(device(0))
      - assert info.memory > 0 and info.name != "" and info.parent == null
      - device_info(null) -> invalid_null_handle

  - id: context/device/made-up-handle
    steps:
      - device_info(handle(0xdead0000)) -> undefined
      - expect_finding("undefined-use")
      - sub_devices(handle(0xdead0000)) -> undefined
      - expect_finding("undefined-use")
      - device_info(device(0))

  - id: context/device/no-sub-devices
    needs: sub_devices(0) == 0
    steps:
      - sub_devices(null) -> invalid_null_handle
      - assert len(sub_devices(device(0))) == 0

  - id: context/device/sub-devices
    about: A sub-device names its root, shares its memory and is not listed as a root.
    needs: sub_devices(0) >= 2
    with: tiles
    steps:
      - assert t0 != t1 and t0 not in devices()
      - assert device_info(t1).parent == device(0)
      - assert device_info(t0).memory == device_info(device(0)).memory
      - assert len(sub_devices(t0)) == 0

  - id: context/platform/page-size
    steps:
      - assert platform().page_size == page_size

  - id: context/create/empty-list
    steps:
      - context_create([]) -> invalid_size
      - context_create([device(0)])

  - id: context/create/only-a-null-device
    steps:
      - context_create([null]) -> invalid_null_handle
      - context_create([device(0)])

  - id: context/create/unknown-flag
    for: {bit: [1, 31]}
    steps:
      - context_create(devices(), 1 << bit) -> invalid_enumeration
      - context_create(devices(), reserved)

  - id: context/create/order-of-checks
    steps:
      - context_create([], 2) -> invalid_enumeration
      - context_create([null], 2) -> invalid_enumeration
      - context_create([null], 1) -> invalid_null_handle
      - context_create(devices(), 1)

  - id: context/create/made-up-device
    steps:
      - context_create([handle(0xdead0000), null]) -> invalid_null_handle
      - context_create([device(0), handle(0xdead0000)]) -> undefined
      - expect_finding("undefined-use")
      - context_create([device(0), device(0)])

  - id: context/create/made-up-device-in-place-of-a-root
    needs: devices == 2
    steps:
      - context_create([device(0), handle(0xdead0000)]) -> undefined
      - expect_finding("undefined-use")
      - context_create([device(0), device(1)])

  - id: context/info/new
    with: context
    steps:
      - info = context_info(ctx)
      - assert info.devices == devices() and info.references == 1 and info.native != 0
      - context_info(null) -> invalid_null_handle

  - id: context/info/keeps-the-order-given
    needs: devices >= 2
    steps:
      - assert context_info(context_create(reverse(devices()))).devices == reverse(devices())

  - id: context/info/lists-a-device-once
    steps:
      - assert context_info(context_create(devices() + reverse(devices()))).devices == devices()

  - id: context/references/count
    with: context
    steps:
      - context_retain(ctx)
      - context_retain(ctx)
      - assert context_info(ctx).references == 3
      - context_release(ctx)
      - assert context_info(ctx).references == 2
      - context_release(ctx)
      - assert context_info(ctx).references == 1

  - id: context/references/null
    with: context
    steps:
      - context_retain(null) -> invalid_null_handle
      - context_retain(ctx)
      - context_release(null) -> invalid_null_handle
      - context_release(ctx)

  - id: context/references/retained-context-works
    with: context
    steps:
      - context_retain(ctx)
      - context_release(ctx)
      - q = queue_create(ctx, device(0))
      - p = usm_device_alloc(ctx, device(0), 16)
      - usm_write(q, p, noise(1, 16))
      - assert usm_read(q, p, 16) == noise(1, 16)

  - id: context/release/use-afterwards
    with: context
    steps:
      - context_info(ctx)
      - context_release(ctx)
      - context_info(ctx) -> undefined
      - expect_finding("use-after-free")
      - context_retain(ctx) -> undefined
      - expect_finding("use-after-free")
      - queue_create(ctx, device(0)) -> undefined
      - expect_finding("use-after-free")

  - id: context/release/twice
    with: context
    steps:
      - context_release(ctx)
      - context_release(ctx) -> undefined
      - expect_finding("double-free")

  - id: context/release/made-up-handle
    with: context
    steps:
      - context_release(handle(0xdead0000)) -> undefined
      - expect_finding("undefined-use")
      - context_release(ctx)

  - id: context/release/queue-and-buffer-keep-working
    steps:
      - ctx = context_create([device(0)])
      - q = queue_create(ctx, device(0))
      - b = buffer_create(ctx, 0, 64)
      - context_release(ctx)
      - buffer_write(q, b, 0, noise(1, 64))
      - event_wait([event_record(q)])
      - assert buffer_read(q, b, 0, 64) == noise(1, 64)

  - id: context/member/queue
    needs: devices >= 2
    steps:
      - ctx = context_create([device(1)])
      - queue_create(ctx, device(0)) -> invalid_device
      - queue_create(ctx, device(0), batched | immediate) -> invalid_queue_properties
      - queue_create(ctx, device(0), priority_low | priority_high) -> invalid_queue_properties
      - queue_create(ctx, device(1))

  - id: context/member/allocation
    needs: devices >= 2 and (kind != shared or shared_memory)
    for: {kind: [device, shared]}
    steps:
      - ctx = context_create([device(1)])
      - usm_alloc(kind, ctx, device(0), 0) -> invalid_usm_size
      - usm_alloc(kind, ctx, device(0), 1 << 60) -> invalid_device
      - usm_alloc(kind, ctx, device(0), 16) -> invalid_device
      - usm_alloc(kind, ctx, device(1), 16)

  - id: context/member/sub-device-is-not-its-root
    needs: sub_devices(0) >= 2
    with: tiles
    steps:
      - ctx = context_create([t0])
      - queue_create(ctx, device(0)) -> invalid_device
      - queue_create(ctx, t1) -> invalid_device
      - queue_create(ctx, t0)
      - queue_create(context_create([device(0)]), t0) -> invalid_device

  - id: context/connection/to-itself
    with: context
    steps:
      - assert connection(ctx, device(0), ctx, device(0)) == unified

  - id: context/connection/null-handles
    with: context
    steps:
      - connection(null, device(0), ctx, device(0)) -> invalid_null_handle
      - connection(ctx, null, ctx, device(0)) -> invalid_null_handle
      - connection(ctx, device(0), null, device(0)) -> invalid_null_handle
      - connection(ctx, device(0), ctx, null) -> invalid_null_handle
      - connection(ctx, device(0), ctx, device(0))

  - id: context/connection/device-outside-the-context
    needs: devices >= 2
    steps:
      - ctx = context_create([device(0)])
      - connection(ctx, device(1), ctx, device(0)) -> invalid_device
      - connection(ctx, device(0), ctx, device(1)) -> invalid_device
      - connection(ctx, device(1), ctx, null) -> invalid_null_handle
      - connection(ctx, device(0), ctx, device(0))

  - id: context/connection/between-native-contexts
    about: Even one device has no connection to itself across native contexts.
    needs: devices >= 2
    with: context
    steps:
      - own = context_create([device(0)])
      - assert connection(ctx, device(0), own, device(0)) == none
      - assert connection(own, device(0), ctx, device(1)) == none

  - id: context/connection/follows-the-reader
    about: Data moves directly to a device that can access its source.
    needs: access(reader, 1 - reader)
    with: context
    for: {reader: [0, 1]}
    steps:
      - assert connection(ctx, device(1 - reader), ctx, device(reader)) in [migratable, unified]

  - id: context/connection/same-in-a-smaller-context
    needs: devices >= 3
    with: context
    steps:
      - pair = context_create([device(0), device(1)])
      - assert connection(pair, device(0), pair, device(1)) == connection(ctx, device(0), ctx, device(1))

  - id: context/connection/sub-devices-are-unified
    needs: sub_devices(0) >= 2
    with: tiles
    steps:
      - ctx = context_create([t0, t1, device(0)])
      - assert connection(ctx, t0, ctx, t1) == unified
      - assert connection(ctx, t1, ctx, device(0)) == unified
      - assert connection(ctx, device(0), ctx, t0) == unified

  - id: context/connection/sub-device-is-linked-as-its-root
    needs: sub_devices(0) >= 2 and devices >= 2
    with: tiles
    steps:
      - ctx = context_create(devices() + [t1])
      - assert connection(ctx, t1, ctx, device(1)) == connection(ctx, device(0), ctx, device(1))
