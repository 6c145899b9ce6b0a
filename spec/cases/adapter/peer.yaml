# Queries, enabling and use of one device's memory from another.
version: 1
setups:
  tiles:
    - t0 = sub_devices(device(0))[0]
    - t1 = sub_devices(device(0))[1]
  queue:
    - ctx = context_create(devices())
    - q = queue_create(ctx, device(0))
cases:
  - id: peer/info/null-device
    steps:
      - peer_info(null, device(0)) -> invalid_null_handle
      - peer_info(device(0), null) -> invalid_null_handle
      - peer_info(device(0), device(0))

  - id: peer/info/not-its-own-peer
    steps:
      - info = peer_info(device(0), device(0))
      - assert not info.access and not info.atomics

  - id: peer/info/no-atomics-without-access
    needs: devices > i and devices > j and not access(i, j)
    for: {i: [0, 1, 2], j: [0, 1, 2]}
    where: i != j
    steps:
      - assert not peer_info(device(i), device(j)).atomics

  - id: peer/info/enabling-changes-nothing
    needs: access(0, 1)
    steps:
      - before = peer_info(device(0), device(1))
      - back = peer_info(device(1), device(0))
      - peer_enable(device(0), device(1))
      - assert peer_info(device(0), device(1)) == before and peer_info(device(1), device(0)) == back
      - peer_disable(device(0), device(1))

  - id: peer/info/sub-device-stands-for-its-root
    needs: sub_devices(0) >= 2 and devices >= 2
    with: tiles
    steps:
      - assert peer_info(t1, device(1)) == peer_info(device(0), device(1))
      - assert peer_info(device(1), t1) == peer_info(device(1), device(0))
      - assert not peer_info(t0, t1).access

  - id: peer/speed/to-itself
    steps:
      - peer_speed(null, device(0)) -> invalid_null_handle
      - peer_speed(device(0), null) -> invalid_null_handle
      - assert peer_speed(device(0), device(0)) == 1000

  - id: peer/speed/without-a-link
    about: With no direct way the speed is that of staging.
    needs: devices > i and devices > j and link(j, i) == none
    for: {i: [0, 1, 2], j: [0, 1, 2]}
    where: i != j
    steps:
      - assert peer_speed(device(i), device(j)) == 1000

  - id: peer/speed/is-stable
    needs: link(1, 0) == migratable
    steps:
      - first = peer_speed(device(0), device(1))
      - assert first > 0 and peer_speed(device(0), device(1)) == first

  - id: peer/speed/fast-link
    needs: findings and speed(0, 1) > 1000
    steps:
      - assert peer_speed(device(0), device(1)) > 1000

  - id: peer/speed/counts-no-transfer
    needs: devices >= 2
    steps:
      - peer_speed(device(0), device(1))
      - assert [direct(), staged()] == [0, 0]

  - id: peer/enable/null-device
    steps:
      - peer_enable(null, device(0)) -> invalid_null_handle
      - peer_enable(device(0), null) -> invalid_null_handle
      - peer_disable(null, device(0)) -> invalid_null_handle
      - peer_disable(device(0), null) -> invalid_null_handle

  - id: peer/enable/itself
    steps:
      - peer_enable(device(0), device(0)) -> unsupported_feature | invalid_operation
      - peer_disable(device(0), device(0)) -> invalid_operation

  - id: peer/enable/no-link
    needs: devices > j and not access(0, j)
    for: {j: [1, 2]}
    steps:
      - peer_enable(device(0), device(j)) -> unsupported_feature | invalid_operation
      - peer_disable(device(0), device(j)) -> invalid_operation

  - id: peer/enable/one-way-link
    about: A link is not reported or enabled backwards.
    needs: access(0, 1) and not access(1, 0)
    steps:
      - peer_enable(device(1), device(0)) -> unsupported_feature | invalid_operation
      - peer_enable(device(0), device(1))
      - peer_disable(device(0), device(1))

  - id: peer/enable/twice
    needs: access(0, 1)
    steps:
      - peer_enable(device(0), device(1))
      - peer_enable(device(0), device(1)) -> invalid_operation
      - peer_disable(device(0), device(1))
      - peer_enable(device(0), device(1))
      - peer_disable(device(0), device(1))

  - id: peer/enable/one-direction
    needs: access(0, 1) and access(1, 0)
    steps:
      - peer_enable(device(0), device(1))
      - peer_disable(device(1), device(0)) -> invalid_operation
      - peer_enable(device(1), device(0))
      - peer_disable(device(0), device(1))
      - peer_disable(device(1), device(0))

  - id: peer/enable/through-a-sub-device
    needs: sub_devices(0) >= 2 and access(0, 1)
    with: tiles
    steps:
      - peer_enable(t0, t1) -> unsupported_feature | invalid_operation
      - peer_enable(t0, device(1))
      - peer_enable(t1, device(1)) -> invalid_operation
      - peer_disable(device(0), device(1))

  - id: peer/enable/limit
    about: The limit counts each device's own peers, and disabling one makes room.
    needs: peer_limit == 8 and access(0, 9)
    steps:
      - peer_enable(device(0), device(1))
      - peer_enable(device(0), device(2))
      - peer_enable(device(0), device(3))
      - peer_enable(device(0), device(4))
      - peer_enable(device(0), device(5))
      - peer_enable(device(0), device(6))
      - peer_enable(device(0), device(7))
      - peer_enable(device(0), device(8))
      - peer_enable(device(0), device(9)) -> out_of_resources
      - peer_enable(device(0), device(8)) -> invalid_operation
      - peer_enable(device(0), device(0)) -> unsupported_feature | invalid_operation
      - peer_enable(device(1), device(9))
      - peer_disable(device(0), device(3))
      - peer_enable(device(0), device(9))

  - id: peer/disable/not-enabled
    needs: access(0, 1)
    steps:
      - peer_disable(device(0), device(1)) -> invalid_operation
      - peer_enable(device(0), device(1))
      - peer_disable(device(0), device(1))
      - peer_disable(device(0), device(1)) -> invalid_operation

  - id: peer/access/kernel
    needs: access(0, 1)
    with: queue
    steps:
      - p = usm_device_alloc(ctx, device(1), 64)
      - peer_enable(device(0), device(1))
      - kernel_launch(q, "iota", 16, [p, 3])
      - queue_finish(q)
      - assert usm_read(queue_create(ctx, device(1)), p, 64) == iota(3, 16)
      - assert [direct(), staged()] == [0, 0]
      - peer_disable(device(0), device(1))

  - id: peer/access/in-a-later-context
    needs: access(0, 1)
    steps:
      - peer_enable(device(0), device(1))
      - ctx = context_create([device(1), device(0)])
      - q = queue_create(ctx, device(0))
      - p = usm_device_alloc(ctx, device(1), 64)
      - usm_fill(q, p, bytes(9), 64)
      - assert usm_read(q, p, 64) == repeat(bytes(9), 64)
      - peer_disable(device(0), device(1))

  - id: peer/access/not-enabled
    needs: access(0, 1)
    with: queue
    steps:
      - p = usm_device_alloc(ctx, device(1), 64)
      - kernel_launch(q, "iota", 16, [p, 0]) -> undefined
      - expect_finding("peer-not-enabled")
      - usm_fill(q, p, bytes(1), 64) -> undefined
      - expect_finding("peer-not-enabled")
      - usm_fill_2d(q, p, 16, bytes(1), 16, 4) -> undefined
      - expect_finding("peer-not-enabled")
      - usm_fill(q, p, bytes(1), 65) -> invalid_size
      - usm_fill_2d(q, p, 16, bytes(1), 16, 5) -> invalid_size
      - peer_enable(device(0), device(1))
      - kernel_launch(q, "iota", 16, [p, 0])
      - usm_fill(q, p, bytes(1), 64)
      - usm_fill_2d(q, p, 16, bytes(1), 16, 4)
      - queue_finish(q)
      - peer_disable(device(0), device(1))
      - usm_fill(q, p, bytes(1), 64) -> undefined
      - expect_finding("peer-not-enabled")

  - id: peer/access/enabled-the-wrong-way
    needs: access(1, 0)
    with: queue
    steps:
      - p = usm_device_alloc(ctx, device(1), 64)
      - peer_enable(device(1), device(0))
      - kernel_launch(q, "iota", 16, [p, 0]) -> undefined
      - expect_finding("peer-not-enabled")
      - kernel_launch(queue_create(ctx, device(1)), "iota", 16, [p, 0])

  - id: peer/access/host-and-shared-need-none
    needs: devices >= 2 and (kind != shared or shared_memory)
    with: queue
    for: {kind: [host, shared]}
    steps:
      - p = usm_alloc(kind, ctx, device(1), 64)
      - kernel_launch(q, "iota", 16, [p, 3])
      - queue_finish(q)
      - assert host_read(p, 64) == iota(3, 16)

  - id: peer/access/sibling-needs-none
    needs: sub_devices(0) >= 2
    with: tiles
    steps:
      - ctx = context_create([t0, t1])
      - p = usm_device_alloc(ctx, t0, 64)
      - q = queue_create(ctx, t1)
      - kernel_launch(q, "iota", 16, [p, 3])
      - assert usm_read(q, p, 64) == iota(3, 16)
