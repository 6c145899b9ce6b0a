# Allocating, freeing and asking about pointers.
version: 1
setups:
  queue:
    - ctx = context_create(devices())
    - q = queue_create(ctx, device(0))
  context:
    - ctx = context_create(devices())
  elsewhere:
    - elsewhere = context_create([device(0)])
    - far = queue_create(elsewhere, device(0))
  allocation:
    - p = usm_device_alloc(ctx, device(0), 64)
    - usm_write(q, p, noise(1, 64))
  two-allocations:
    - src = usm_device_alloc(ctx, device(0), 64)
    - dst = usm_device_alloc(ctx, device(0), 64)
    - usm_write(q, src, noise(1, 64))
    - usm_write(q, dst, noise(2, 64))
  tiles:
    - t0 = sub_devices(device(0))[0]
    - t1 = sub_devices(device(0))[1]
cases:
  - id: usm/alloc/sizes
    needs: kind != shared or shared_memory
    with: queue
    for: {kind: [host, device, shared], size: [1, 4097, 2 MiB]}
    steps:
      - p = usm_alloc(kind, ctx, device(0), size)
      - assert pointer_info(ctx, p).size == size
      - usm_write(q, p + size - 1, bytes(7))
      - assert usm_read(q, p + size - 1, 1) == bytes(7)
      - usm_free(ctx, p)

  - id: usm/alloc/zero-size
    needs: kind != shared or shared_memory
    with: context
    for: {kind: [host, device, shared]}
    steps:
      - usm_alloc(kind, ctx, device(0), 0) -> invalid_usm_size
      - usm_alloc(kind, ctx, device(0), 1)

  - id: usm/alloc/alignment
    needs: kind != shared or shared_memory
    with: context
    for: {kind: [host, device, shared], align: [1, 64, 4 KiB, 64 KiB]}
    steps:
      - a = usm_alloc(kind, ctx, device(0), 3, align)
      - b = usm_alloc(kind, ctx, device(0), 3, align)
      - assert address(a) % align == 0 and address(b) % align == 0
      - info = pointer_info(ctx, b)
      - assert info.base == b and info.size == 3
      - usm_free(ctx, b)

  - id: usm/alloc/alignment-not-a-power-of-two
    needs: kind != shared or shared_memory
    with: context
    for: {kind: [host, device, shared], align: [3, 96]}
    steps:
      - usm_alloc(kind, ctx, device(0), 16, align) -> invalid_value
      - usm_alloc(kind, ctx, device(0), 16, align / 3 * 2)

  - id: usm/alloc/alignment-too-large
    needs: kind != shared or shared_memory
    with: context
    for: {kind: [host, device, shared]}
    steps:
      - usm_alloc(kind, ctx, device(0), 16, 128 KiB) -> invalid_value
      - usm_alloc(kind, ctx, device(0), 16, 1 << 63) -> invalid_value
      - usm_alloc(kind, ctx, device(0), 16, 64 KiB)

  - id: usm/alloc/null-context
    needs: kind != shared or shared_memory
    with: context
    for: {kind: [host, device, shared]}
    steps:
      - usm_alloc(kind, null, device(0), 16) -> invalid_null_handle
      - usm_alloc(kind, ctx, device(0), 16)

  - id: usm/alloc/null-device
    needs: kind != shared or shared_memory
    with: context
    for: {kind: [device, shared]}
    steps:
      - usm_alloc(kind, ctx, null, 16) -> invalid_null_handle
      - usm_alloc(kind, ctx, null, 0) -> invalid_null_handle
      - usm_alloc(kind, ctx, device(0), 16)

  - id: usm/alloc/order-of-checks
    needs: kind != shared or shared_memory
    with: context
    for: {kind: [host, device, shared]}
    steps:
      - usm_alloc(kind, null, device(0), 0, 3) -> invalid_null_handle
      - usm_alloc(kind, ctx, device(0), 0, 3) -> invalid_value
      - usm_alloc(kind, ctx, device(0), 0, 128 KiB) -> invalid_usm_size
      - usm_alloc(kind, ctx, device(0), 1 << 60, 128 KiB) -> invalid_value
      - usm_alloc(kind, ctx, device(0), 1, 4)

  - id: usm/alloc/device-full
    with: context
    steps:
      - usm_device_alloc(ctx, device(0), 1 << 60) -> out_of_device_memory | out_of_resources | invalid_usm_size
      - usm_device_alloc(ctx, device(0), 1 MiB)

  - id: usm/alloc/device-full-to-the-byte
    about: The mock gives out exactly the device's memory, and takes it back.
    needs: findings
    with: context
    steps:
      - whole = device_info(device(0)).memory
      - usm_device_alloc(ctx, device(0), whole + 1) -> out_of_device_memory | out_of_resources | invalid_usm_size
      - p = usm_device_alloc(ctx, device(0), whole)
      - usm_device_alloc(ctx, device(0), 1) -> out_of_device_memory | out_of_resources | invalid_usm_size
      - usm_free(ctx, p)
      - usm_device_alloc(ctx, device(0), 1)

  - id: usm/alloc/host-full
    needs: kind != shared or shared_memory
    with: context
    for: {kind: [host, shared]}
    steps:
      - huge = 1 << 60
      - d = device(0)
      - usm_alloc(kind, ctx, d, huge) -> out_of_host_memory | out_of_device_memory | out_of_resources | invalid_usm_size
      - usm_alloc(kind, ctx, d, 1 MiB)

  - id: usm/alloc/size-plus-alignment-overflows
    with: context
    steps:
      - n = (1 << 64) - 16
      - usm_device_alloc(ctx, device(0), n, 4 KiB) -> out_of_device_memory | out_of_resources | invalid_usm_size
      - usm_host_alloc(ctx, n, 4 KiB) -> out_of_host_memory | out_of_device_memory | out_of_resources | invalid_usm_size
      - usm_device_alloc(ctx, device(0), 16, 4 KiB)

  - id: usm/alloc/no-shared-memory
    needs: not shared_memory
    with: context
    steps:
      - usm_shared_alloc(ctx, device(0), 16) -> invalid_operation
      - usm_shared_alloc(ctx, device(0), 0) -> invalid_usm_size
      - usm_shared_alloc(ctx, device(0), 1 << 60) -> invalid_operation
      - usm_device_alloc(ctx, device(0), 16)

  - id: usm/alloc/no-shared-memory-outside-the-context
    needs: not shared_memory and devices >= 2
    steps:
      - ctx = context_create([device(0)])
      - usm_shared_alloc(ctx, device(1), 16) -> invalid_device
      - usm_shared_alloc(ctx, device(0), 16) -> invalid_operation

  - id: usm/alloc/do-not-overlap
    needs: kind != shared or shared_memory
    with: context
    for: {kind: [host, device, shared]}
    steps:
      - a = address(usm_alloc(kind, ctx, device(0), 1000))
      - b = address(usm_alloc(kind, ctx, device(0), 1000))
      - assert max(a, b) - min(a, b) >= 1000

  - id: usm/free/null
    with: context
    steps:
      - p = usm_host_alloc(ctx, 16)
      - usm_free(ctx, null) -> invalid_null_pointer
      - usm_free(null, p) -> invalid_null_handle
      - usm_free(null, null) -> invalid_null_pointer
      - usm_free(ctx, p)

  - id: usm/free/foreign-pointer
    with: context
    steps:
      - usm_free(ctx, pages(page_size)) -> invalid_mem_object | invalid_value
      - usm_free(null, pages(page_size)) -> invalid_null_handle
      - usm_free(ctx, usm_host_alloc(ctx, page_size))

  - id: usm/free/interior-pointer
    needs: kind != shared or shared_memory
    with: context
    for: {kind: [host, device, shared]}
    steps:
      - p = usm_alloc(kind, ctx, device(0), 64)
      - usm_free(ctx, p + 1) -> invalid_mem_object | invalid_value
      - usm_free(ctx, p)

  - id: usm/free/twice
    needs: kind != shared or shared_memory
    with: context
    for: {kind: [host, device, shared]}
    steps:
      - p = usm_alloc(kind, ctx, device(0), 64)
      - usm_free(ctx, p)
      - usm_free(ctx, p) -> undefined
      - expect_finding("double-free")

  - id: usm/free/in-another-context
    needs: devices >= 2
    with: [queue, elsewhere, allocation]
    steps:
      - usm_free(elsewhere, p + 1) -> invalid_mem_object | invalid_value
      - usm_free(elsewhere, p) -> undefined
      - expect_finding("wrong-context")
      - queue_finish(q)
      - usm_free(ctx, p)

  - id: usm/free/while-in-use
    with: [queue, two-allocations]
    steps:
      - queue_finish(q)
      - usm_fill(q, dst, bytes(1), 64)
      - usm_free(ctx, dst + 1) -> invalid_mem_object | invalid_value
      - usm_free(ctx, src)
      - usm_free(ctx, dst)
      - expect_finding("free-in-use")

  - id: usm/free/after-an-event
    about: Later commands on other memory do not hold a free back.
    with: [queue, two-allocations]
    steps:
      - usm_copy(q, dst, src, 64)
      - copied = event_record(q)
      - usm_fill(q, dst, bytes(0), 1)
      - event_wait([copied])
      - usm_free(ctx, src)
      - assert usm_read(q, dst, 64) == patch(noise(1, 64), 0, bytes(0))

  - id: usm/free/use-afterwards
    with: [queue, two-allocations]
    steps:
      - usm_copy(q, dst, src, 64)
      - queue_finish(q)
      - usm_free(ctx, src)
      - usm_copy(q, dst, src, 64) -> undefined
      - expect_finding("use-after-free")
      - usm_fill(q, src + 63, bytes(1), 1) -> undefined
      - expect_finding("use-after-free")
      - usm_read(q, src, 1) -> undefined
      - expect_finding("use-after-free")
      - kernel_launch(q, "iota", 1, [src, 0]) -> undefined
      - expect_finding("use-after-free")

  - id: usm/query/inside
    needs: kind != shared or shared_memory
    with: context
    for: {kind: [host, device, shared], offset: [0, 99]}
    steps:
      - p = usm_alloc(kind, ctx, device(0), 100)
      - info = pointer_info(ctx, p + offset)
      - assert info.kind == kind and info.base == p and info.size == 100
      - assert info.device == (null if kind == host else device(0))

  - id: usm/query/one-past-the-end
    needs: kind != shared or shared_memory
    with: context
    for: {kind: [host, device, shared]}
    steps:
      - p = usm_alloc(kind, ctx, device(0), 100)
      - assert pointer_info(ctx, p + 100).kind == unknown

  - id: usm/query/names-the-device
    needs: devices >= 2 and (kind != shared or shared_memory)
    with: context
    for: {kind: [device, shared]}
    steps:
      - assert pointer_info(ctx, usm_alloc(kind, ctx, device(1), 16)).device == device(1)

  - id: usm/query/names-the-sub-device
    needs: sub_devices(0) >= 2
    with: tiles
    steps:
      - ctx = context_create([t1])
      - assert pointer_info(ctx, usm_device_alloc(ctx, t1, 16)).device == t1

  - id: usm/query/unknown-pointer
    with: context
    steps:
      - info = pointer_info(ctx, pages(page_size))
      - assert info.kind == unknown and info.base == null and info.size == 0 and info.device == null
      - assert pointer_info(ctx, pointer(0xffff_ffff_ffff_ffff)).kind == unknown

  - id: usm/query/after-free
    needs: kind != shared or shared_memory
    with: context
    for: {kind: [host, device, shared]}
    steps:
      - p = usm_alloc(kind, ctx, device(0), 64)
      - usm_free(ctx, p)
      - assert pointer_info(ctx, p).kind == unknown

  - id: usm/query/in-another-context
    needs: devices >= 2
    with: context
    steps:
      - p = usm_host_alloc(ctx, 64)
      - assert pointer_info(context_create([device(0)]), p).kind == unknown
      - assert pointer_info(ctx, p).kind == host

  - id: usm/query/null
    with: context
    steps:
      - p = usm_host_alloc(ctx, 16)
      - pointer_info(ctx, null) -> invalid_null_pointer
      - pointer_info(null, p) -> invalid_null_handle
      - pointer_info(null, null) -> invalid_null_pointer
      - pointer_info(ctx, p)

  - id: usm/host/round-trip
    needs: kind != shared or shared_memory
    with: queue
    for: {kind: [host, shared]}
    steps:
      - p = usm_alloc(kind, ctx, device(0), 64)
      - host_write(p, iota(0, 16))
      - kernel_launch(q, "add", 16, [p, 5])
      - queue_finish(q)
      - assert host_read(p + 4, 60) == iota(6, 15)

  - id: usm/host/bounds
    needs: kind != shared or shared_memory
    with: context
    for: {kind: [host, shared]}
    steps:
      - p = usm_alloc(kind, ctx, device(0), 64)
      - host_write(p + 1, noise(1, 64)) -> invalid_size
      - host_write(p + 1, noise(1, 63))
      - host_read(p + 1, 64) -> invalid_size
      - assert host_read(p + 1, 63) == noise(1, 63)

  - id: usm/host/device-memory-is-refused
    with: context
    steps:
      - p = usm_device_alloc(ctx, device(0), 64)
      - host_write(p, bytes(1)) -> invalid_mem_object
      - host_read(p, 1) -> invalid_mem_object
      - host_read(p, 65) -> invalid_mem_object
      - host_write(usm_host_alloc(ctx, 64), bytes(1))

  - id: usm/host/null-and-unknown
    with: context
    steps:
      - host_write(null, bytes(1)) -> invalid_null_pointer
      - host_read(null, 1) -> invalid_null_pointer
      - host_write(pages(page_size), bytes(1)) -> invalid_mem_object
      - host_read(pages(page_size), 1) -> invalid_mem_object
      - host_write(usm_host_alloc(ctx, 1), bytes(1))

  - id: usm/host/after-free
    with: context
    steps:
      - p = usm_host_alloc(ctx, 64)
      - host_write(p, bytes(1))
      - usm_free(ctx, p)
      - host_write(p, bytes(1)) -> undefined
      - expect_finding("use-after-free")
      - host_read(p, 1) -> undefined
      - expect_finding("use-after-free")
