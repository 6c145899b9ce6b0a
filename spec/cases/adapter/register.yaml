# Making ordinary host pages act as a host allocation.
version: 1
setups:
  context:
    - ctx = context_create(devices())
  page:
    - p = pages(page_size)
  queue:
    - ctx = context_create(devices())
    - q = queue_create(ctx, device(0))
cases:
  - id: register/null
    needs: host_registration
    with: [context, page]
    steps:
      - register_host_memory(ctx, null, page_size) -> invalid_null_pointer
      - register_host_memory(null, p, page_size) -> invalid_null_handle
      - register_host_memory(ctx, p, page_size)

  - id: register/zero-size
    needs: host_registration
    with: [context, page]
    steps:
      - register_host_memory(ctx, p, 0) -> invalid_value
      - register_host_memory(ctx, p, page_size)

  - id: register/address-off-a-page
    needs: host_registration
    with: context
    for: {offset: [1, 64, 2048]}
    steps:
      - p = pages(2 * page_size)
      - register_host_memory(ctx, p + offset, page_size) -> invalid_value
      - register_host_memory(ctx, p + page_size, page_size)

  - id: register/size-off-a-page
    needs: host_registration
    with: context
    steps:
      - p = pages(2 * page_size)
      - register_host_memory(ctx, p, 1) -> invalid_value
      - register_host_memory(ctx, p, page_size - 1) -> invalid_value
      - register_host_memory(ctx, p, page_size + 1) -> invalid_value
      - register_host_memory(ctx, p, page_size)

  - id: register/only-the-end-on-a-page
    needs: host_registration
    with: [context, page]
    steps:
      - register_host_memory(ctx, p + 64, page_size - 64) -> invalid_value
      - register_host_memory(ctx, p, page_size)

  - id: register/wraps
    needs: host_registration
    with: [context, page]
    steps:
      - top = (1 << 64) - page_size
      - register_host_memory(ctx, pointer(top), page_size) -> invalid_value
      - register_host_memory(ctx, p, top) -> invalid_value
      - register_host_memory(ctx, p, page_size)

  - id: register/unknown-flag
    needs: host_registration
    with: [context, page]
    for: {bit: [1, 31]}
    steps:
      - register_host_memory(ctx, p, page_size, 1 << bit) -> invalid_enumeration
      - register_host_memory(ctx, p, page_size, 0)

  - id: register/order-of-checks
    needs: host_registration
    with: [context, page]
    steps:
      - register_host_memory(null, null, 0, 2) -> invalid_null_pointer
      - register_host_memory(null, p, 0, 2) -> invalid_null_handle
      - register_host_memory(ctx, p, 0, 2) -> invalid_enumeration
      - register_host_memory(ctx, p, page_size, 0)

  - id: register/unsupported
    about: Only a zero size is refused before the missing capability.
    needs: not host_registration
    with: [context, page]
    steps:
      - register_host_memory(ctx, p, page_size) -> unsupported_feature
      - register_host_memory(ctx, p, 1) -> unsupported_feature
      - register_host_memory(ctx, pointer((1 << 64) - page_size), page_size) -> unsupported_feature
      - register_host_memory(ctx, p, 0) -> invalid_value
      - unregister_host_memory(ctx, p) -> unsupported_feature
      - unregister_host_memory(null, p) -> invalid_null_handle
      - assert pointer_info(ctx, p).kind == unknown

  - id: register/overlap
    needs: host_registration
    with: context
    for: {first: [0, 1, 2]}
    steps:
      - p = pages(5 * page_size)
      - register_host_memory(ctx, p + page_size, 2 * page_size)
      - register_host_memory(ctx, p + page_size, 1) -> invalid_value
      - register_host_memory(ctx, p + first * page_size, 2 * page_size) -> undefined
      - expect_finding("undefined-use")
      - register_host_memory(ctx, p + 3 * page_size, 2 * page_size)

  - id: register/overlap-in-another-context
    needs: host_registration and devices >= 2
    with: [context, page]
    steps:
      - own = context_create([device(0)])
      - register_host_memory(ctx, p, page_size)
      - register_host_memory(own, p, page_size) -> undefined
      - expect_finding("undefined-use")
      - unregister_host_memory(ctx, p)
      - register_host_memory(own, p, page_size)

  - id: register/neighbours-stay-apart
    needs: host_registration
    with: queue
    steps:
      - p = pages(3 * page_size)
      - register_host_memory(ctx, p + page_size, page_size)
      - register_host_memory(ctx, p, page_size)
      - register_host_memory(ctx, p + 2 * page_size, page_size)
      - assert pointer_info(ctx, p + page_size).base == p + page_size
      - usm_fill(q, p, bytes(1), page_size + 1) -> invalid_size
      - unregister_host_memory(ctx, p + page_size)
      - usm_fill(q, p, bytes(1), page_size)
      - queue_finish(q)
      - assert peek(p + page_size - 1, 2) == bytes(1, 0)

  - id: register/answers-as-host-memory
    needs: host_registration
    with: context
    steps:
      - size = 2 * page_size
      - p = pages(size + page_size)
      - register_host_memory(ctx, p, size)
      - info = pointer_info(ctx, p + size - 1)
      - assert info.kind == host and info.base == p and info.size == size and info.device == null
      - assert pointer_info(ctx, p + size).kind == unknown

  - id: register/host-sees-the-same-bytes
    needs: host_registration
    with: [context, page]
    steps:
      - poke(p, noise(1, 64))
      - register_host_memory(ctx, p, page_size)
      - assert host_read(p, 64) == noise(1, 64)
      - host_write(p + 64, noise(2, 64))
      - assert peek(p, 128) == noise(1, 64) + noise(2, 64)

  - id: register/copy-from
    needs: host_registration and (kind != shared or shared_memory)
    with: [queue, page]
    for: {kind: [host, device, shared]}
    steps:
      - register_host_memory(ctx, p, page_size)
      - poke(p, noise(1, page_size))
      - dst = usm_alloc(kind, ctx, device(0), 100)
      - usm_copy(q, dst, p + 3, 100)
      - assert usm_read(q, dst, 100) == slice(noise(1, page_size), 3, 100)

  - id: register/copy-to
    needs: host_registration
    with: [queue, page]
    steps:
      - register_host_memory(ctx, p, page_size)
      - src = usm_device_alloc(ctx, device(0), 64)
      - usm_write(q, src, noise(1, 64))
      - usm_copy(q, p + 1, src, 64)
      - queue_finish(q)
      - assert peek(p, 66) == bytes(0) + noise(1, 64) + bytes(0)

  - id: register/fill-2d
    needs: host_registration
    with: [queue, page]
    steps:
      - register_host_memory(ctx, p, page_size)
      - usm_fill_2d(q, p, 4, bytes(1, 2), 2, 2)
      - queue_finish(q)
      - assert peek(p, 8) == bytes(1, 2, 0, 0, 1, 2, 0, 0)

  - id: register/kernel-on-each-device
    needs: host_registration and devices > i
    with: [context, page]
    for: {i: [0, 1, 2]}
    steps:
      - q = queue_create(ctx, device(i))
      - poke(p, iota(0, 16))
      - register_host_memory(ctx, p, page_size)
      - kernel_launch(q, "add", 15, [p + 4, 10])
      - queue_finish(q)
      - assert peek(p, 64) == words(0) + iota(11, 15)

  - id: register/huge-pages
    needs: host_registration
    with: queue
    steps:
      - p = huge_pages(4 MiB)
      - register_host_memory(ctx, p, 4 MiB)
      - assert pointer_info(ctx, p + 3 MiB).size == 4 MiB
      - kernel_launch(q, "iota", 16, [p + 2 MiB - 32, 1])
      - queue_finish(q)
      - unregister_host_memory(ctx, p)
      - assert peek(p + 2 MiB - 32, 64) == iota(1, 16)

  - id: register/part-of-a-huge-page
    about: Ranges are measured in ordinary pages, whatever backs them.
    needs: host_registration
    with: queue
    steps:
      - p = huge_pages(2 MiB) + page_size
      - register_host_memory(ctx, p, page_size)
      - usm_write(q, p, noise(1, 64))
      - queue_finish(q)
      - assert peek(p, 64) == noise(1, 64)

  - id: register/cannot-be-freed
    needs: host_registration
    with: [context, page]
    steps:
      - register_host_memory(ctx, p, page_size)
      - usm_free(ctx, p) -> undefined
      - expect_finding("undefined-use")
      - usm_free(ctx, p + 1) -> undefined
      - expect_finding("undefined-use")
      - unregister_host_memory(ctx, p)

  - id: register/read-only/pages-feed-a-copy
    needs: read_only_registration
    with: queue
    steps:
      - p = read_only_pages(noise(1, page_size))
      - register_host_memory(ctx, p, page_size, register_read_only)
      - dst = usm_device_alloc(ctx, device(0), page_size)
      - usm_copy(q, dst, p, page_size)
      - assert usm_read(q, dst, page_size) == noise(1, page_size)

  - id: register/read-only/pages-feed-a-kernel
    needs: read_only_registration
    with: queue
    steps:
      - p = read_only_pages(noise(1, page_size))
      - register_host_memory(ctx, p, page_size, register_read_only)
      - dst = usm_device_alloc(ctx, device(0), 64)
      - kernel_launch(q, "copy", 16, [dst, p])
      - assert usm_read(q, dst, 64) == noise(1, 64)

  - id: register/read-only/host-writes-only-writable-pages
    needs: read_only_registration
    with: [queue, page]
    steps:
      - fixed = read_only_pages(noise(1, page_size))
      - register_host_memory(ctx, fixed, page_size, register_read_only)
      - register_host_memory(ctx, p, page_size, register_read_only)
      - host_write(fixed, bytes(1)) -> invalid_operation
      - host_write(p, bytes(1))
      - assert usm_read(q, p, 2) == bytes(1, 0)

  - id: register/read-only/pages-need-the-flag
    needs: read_only_registration
    with: context
    steps:
      - p = read_only_pages(noise(1, page_size))
      - register_host_memory(ctx, p, page_size) -> undefined
      - expect_finding("undefined-use")
      - register_host_memory(ctx, p, page_size, register_read_only)

  - id: register/read-only/device-writes
    needs: read_only_registration
    with: [queue, page]
    steps:
      - src = usm_host_alloc(ctx, 64)
      - host_write(src, noise(1, 64))
      - register_host_memory(ctx, p, page_size, register_read_only)
      - usm_copy(q, p, src, 64) -> undefined
      - expect_finding("read-only-write")
      - usm_copy_2d(q, p, 8, src, 8, 8, 8) -> undefined
      - expect_finding("read-only-write")
      - usm_write(q, p, bytes(1)) -> undefined
      - expect_finding("read-only-write")
      - usm_fill(q, p, bytes(1), 1) -> undefined
      - expect_finding("read-only-write")
      - usm_fill_2d(q, p, 8, bytes(1), 8, 8) -> undefined
      - expect_finding("read-only-write")
      - kernel_launch(q, "add", 1, [p, 1]) -> undefined
      - expect_finding("read-only-write")
      - usm_copy(q, p, src, 65) -> invalid_size
      - usm_fill(q, p, bytes(1), page_size + 1) -> invalid_size
      - usm_copy_2d(q, p, 8, src, 8, 0, 8)
      - usm_copy(q, src, p, 64)

  - id: register/read-only/unsupported
    needs: host_registration and not read_only_registration
    with: [context, page]
    steps:
      - register_host_memory(ctx, p, page_size, register_read_only) -> unsupported_feature
      - register_host_memory(ctx, p, 1, register_read_only) -> invalid_value
      - register_host_memory(ctx, p, page_size, 0)
      - register_host_memory(ctx, p, page_size, register_read_only) -> unsupported_feature

  - id: register/unregister/null
    needs: host_registration
    with: [context, page]
    steps:
      - register_host_memory(ctx, p, page_size)
      - unregister_host_memory(ctx, null) -> invalid_null_pointer
      - unregister_host_memory(null, p) -> invalid_null_handle
      - unregister_host_memory(null, null) -> invalid_null_pointer
      - unregister_host_memory(ctx, p)

  - id: register/unregister/only-while-registered
    needs: host_registration
    with: [context, page]
    steps:
      - unregister_host_memory(ctx, p) -> invalid_value
      - register_host_memory(ctx, p, page_size)
      - unregister_host_memory(ctx, p)
      - unregister_host_memory(ctx, p) -> invalid_value

  - id: register/unregister/not-the-base
    needs: host_registration
    with: context
    steps:
      - p = pages(2 * page_size)
      - register_host_memory(ctx, p, 2 * page_size)
      - unregister_host_memory(ctx, p + 1) -> invalid_value
      - unregister_host_memory(ctx, p + page_size) -> invalid_value
      - unregister_host_memory(ctx, p)

  - id: register/unregister/does-not-free-an-allocation
    needs: host_registration and (kind != shared or shared_memory)
    with: context
    for: {kind: [host, device, shared]}
    steps:
      - p = usm_alloc(kind, ctx, device(0), page_size)
      - unregister_host_memory(ctx, p) -> invalid_value
      - assert pointer_info(ctx, p).kind == kind
      - usm_free(ctx, p)

  - id: register/unregister/in-another-context
    needs: host_registration and devices >= 2
    with: [context, page]
    steps:
      - register_host_memory(ctx, p, page_size)
      - unregister_host_memory(context_create([device(0)]), p) -> invalid_value
      - unregister_host_memory(ctx, p)

  - id: register/unregister/keeps-the-bytes
    needs: host_registration
    with: [queue, page]
    steps:
      - register_host_memory(ctx, p, page_size)
      - usm_write(q, p, noise(1, page_size))
      - queue_finish(q)
      - unregister_host_memory(ctx, p)
      - assert peek(p, page_size) == noise(1, page_size)
      - assert pointer_info(ctx, p).kind == unknown

  - id: register/unregister/then-register-more
    needs: host_registration
    with: queue
    steps:
      - p = pages(2 * page_size)
      - register_host_memory(ctx, p, page_size)
      - unregister_host_memory(ctx, p)
      - poke(p, noise(1, 2 * page_size))
      - register_host_memory(ctx, p, 2 * page_size)
      - assert usm_read(q, p, 2 * page_size) == noise(1, 2 * page_size)

  - id: register/unregister/while-in-use
    needs: host_registration
    with: [queue, page]
    steps:
      - register_host_memory(ctx, p, page_size)
      - usm_fill(q, p, bytes(1), 64)
      - unregister_host_memory(ctx, p + 1) -> invalid_value
      - unregister_host_memory(ctx, p)
      - expect_finding("free-in-use")
