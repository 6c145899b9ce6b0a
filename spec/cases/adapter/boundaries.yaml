# The same bytes arrive whatever their size, offset and kind of memory, and the bytes around them stay.
# The sizes lie around a word, a page and 64 KiB, where drivers change how they stage and split a transfer.
version: 1
setups:
  queue:
    - ctx = context_create(devices())
    - q = queue_create(ctx, device(0))
  # `dst` has room on both sides of `size` bytes at `offset`.
  target:
    - room = offset + size + 8
    - before = noise(1, room)
    - dst = usm_alloc(to, ctx, device(0), room)
    - usm_write(q, dst, before)
  buffer:
    - room = offset + size + 8
    - before = noise(1, room)
    - b = buffer_create(ctx, copy_data, room, before)
cases:
  - id: usm/copy/boundaries
    needs: shared_memory or from != shared and to != shared
    with: [queue, target]
    for:
      from: &kinds [host, device, shared]
      to: *kinds
      size: &sizes [3, 8, 4 KiB - 1, 4 KiB, 4 KiB + 1, 64 KiB - 1, 64 KiB, 64 KiB + 1]
      offset: [0, 1]
    steps:
      - src = usm_alloc(from, ctx, device(0), size)
      - usm_write(q, src, noise(2, size))
      - usm_copy(q, dst + offset, src, size)
      - assert usm_read(q, dst, room) == patch(before, offset, noise(2, size))

  - id: usm/write/boundaries
    needs: &has_kind shared_memory or to != shared
    with: [queue, target]
    for: {to: *kinds, size: *sizes, offset: [0, 4 KiB - 1]}
    steps:
      - usm_write(q, dst + offset, noise(2, size))
      - assert usm_read(q, dst + offset, size) == noise(2, size)
      - assert usm_read(q, dst, room) == patch(before, offset, noise(2, size))

  - id: usm/fill/boundaries
    about: Drivers fill with 1, 2 or 4 aligned bytes. Anything else the adapter must put together.
    needs: *has_kind
    with: queue
    for: {to: *kinds, width: [1, 2, 3, 4, 8, 24], offset: [0, 1, 2], past: [0, 4 KiB]}
    steps:
      - size = (past / width + 1) * width
      - before = noise(1, offset + size + 8)
      - dst = usm_alloc(to, ctx, device(0), len(before))
      - usm_write(q, dst, before)
      - usm_fill(q, dst + offset, noise(2, width), size)
      - assert usm_read(q, dst, len(before)) == patch(before, offset, repeat(noise(2, width), size))

  - id: usm/copy-2d/pitches
    about: Rows that touch, rows with an odd gap, and rows on the pitch that drivers prefer.
    needs: shared_memory or from != shared and to != shared
    with: queue
    for: {from: *kinds, to: *kinds, from_pitch: &pitches [12, 13, 512], to_pitch: *pitches}
    steps:
      - src, dst = [usm_alloc(from, ctx, device(0), 3 * from_pitch), usm_alloc(to, ctx, device(0), 3 * to_pitch)]
      - data, before = [noise(2, 3 * from_pitch), noise(1, 3 * to_pitch)]
      - usm_write(q, src, data)
      - usm_write(q, dst, before)
      - usm_copy_2d(q, dst, to_pitch, src, from_pitch, 12, 3)
      - rows = cut(data, rect(0, 0, 0, from_pitch, 0), [12, 3, 1])
      - assert usm_read(q, dst, len(before)) == paste(before, rect(0, 0, 0, to_pitch, 0), [12, 3, 1], rows)

  - id: usm/fill-2d/pitches
    needs: *has_kind
    with: queue
    for: {to: *kinds, width: [1, 2, 4, 16], pitch: [16, 17, 512]}
    steps:
      - before = noise(1, 3 * pitch)
      - dst = usm_alloc(to, ctx, device(0), len(before))
      - usm_write(q, dst, before)
      - usm_fill_2d(q, dst, pitch, noise(2, width), 16, 3)
      - assert usm_read(q, dst, len(before)) == paste(before, rect(0, 0, 0, pitch, 0), [16, 3, 1], repeat(noise(2, width), 48))

  - id: usm/alloc/aligned-to-its-end
    about: An alignment that the driver does not give must not cost the allocation any of its bytes, or add some.
    needs: *has_kind
    with: queue
    for: {to: *kinds, align: [2, 256, 512, 8 KiB, 64 KiB], size: [1, 4 KiB + 1, 64 KiB]}
    steps:
      - p = usm_alloc(to, ctx, device(0), size, align)
      - assert address(p) % align == 0 and pointer_info(ctx, p + size - 1).base == p
      - usm_write(q, p + size - 1, bytes(7, 8)) -> invalid_size
      - usm_write(q, p + size - 1, bytes(7))
      - assert usm_read(q, p + size - 1, 1) == bytes(7)

  - id: buffer/write/boundaries
    with: [queue, buffer]
    for: {size: *sizes, offset: &offsets [0, 1, 4 KiB - 1]}
    steps:
      - buffer_write(q, b, offset, noise(2, size))
      - assert buffer_read(q, b, offset, size) == noise(2, size)
      - assert buffer_read(q, b, 0, room) == patch(before, offset, noise(2, size))

  - id: buffer/copy/boundaries
    with: [queue, buffer]
    for: {size: *sizes, offset: *offsets}
    steps:
      - buffer_copy(q, b, offset, buffer_create(ctx, copy_data, size + 1, noise(2, size + 1)), 1, size)
      - assert buffer_read(q, b, 0, room) == patch(before, offset, slice(noise(2, size + 1), 1, size))

  - id: buffer/map/boundaries
    with: [queue, buffer]
    for: {flags: [map_write, map_read | map_write, map_invalidate], size: [3, 4 KiB, 4 KiB + 1, 64 KiB + 1], offset: *offsets}
    steps:
      - m = buffer_map(q, b, flags, offset, size)
      - host_write(m, noise(2, size))
      - buffer_unmap(q, b, m)
      - assert buffer_read(q, b, 0, room) == patch(before, offset, noise(2, size))

  - id: buffer/migrate/any-pair
    about: A part that one device writes reaches any other, with the bytes around it.
    needs: devices > max(writer, reader)
    with: [queue, buffer]
    for: {writer: [0, 1, 2], reader: [0, 1, 2], size: [3, 4 KiB + 1, 64 KiB + 1], offset: [0, 4 KiB - 1]}
    where: writer != reader
    steps:
      - first, second = [queue_create(ctx, device(writer)), queue_create(ctx, device(reader))]
      - assert buffer_read(second, b, 0, room) == before
      - buffer_write(first, b, offset, noise(2, size))
      - queue_wait(second, [event_record(first)])
      - assert buffer_read(second, b, 0, room) == patch(before, offset, noise(2, size))

  - id: peer/copy/boundaries
    needs: devices > max(from, to)
    for: {from: [0, 1, 2], to: [0, 1, 2], size: [3, 4 KiB + 1, 64 KiB, 64 KiB + 1]}
    where: from != to
    steps:
      - ctx = context_create(devices())
      - q = queue_create(ctx, device(from))
      - src, dst = [usm_device_alloc(ctx, device(from), size), usm_device_alloc(ctx, device(to), size + 2)]
      - usm_write(q, src, noise(2, size))
      - usm_write(q, dst, noise(1, size + 2))
      - usm_copy(q, dst + 1, src, size)
      - assert usm_read(q, dst, size + 2) == patch(noise(1, size + 2), 1, noise(2, size))

  - id: register/copy/across-pages
    needs: host_registration and (shared_memory or kind != shared)
    with: queue
    for: {kind: *kinds, offset: [0, 1, page_size - 1], size: [2, page_size, 2 * page_size + 1]}
    steps:
      - h, p = [pages(3 * page_size), usm_alloc(kind, ctx, device(0), size)]
      - poke(h, noise(1, 3 * page_size))
      - register_host_memory(ctx, h, 3 * page_size)
      - usm_copy(q, p, h + offset, size)
      - assert usm_read(q, p, size) == slice(noise(1, 3 * page_size), offset, size)
      - usm_write(q, p, noise(2, size))
      - usm_copy(q, h + offset, p, size)
      - queue_finish(q)
      - assert peek(h, 3 * page_size) == patch(noise(1, 3 * page_size), offset, noise(2, size))
