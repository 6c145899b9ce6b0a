# An image follows its last writer, as a buffer does.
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
  shaped:
    # An image of 48 pixels in `dims` dimensions, and a box inside it, in pixels and in bytes.
    - zero = [0, 0, 0]
    - shape = [[48], [8, 6], [4, 4, 3]][dims - 1]
    - whole = [[48, 1, 1], [8, 6, 1], [4, 4, 3]][dims - 1]
    - origin = [[5, 0, 0], [1, 2, 0], [1, 2, 1]][dims - 1]
    - region = [[12, 1, 1], [4, 3, 1], [3, 2, 2]][dims - 1]
    - pixel = 4 if format == rgba8 else 8 if format == rgba16 else 16
    - size = 48 * pixel
    - at = rect(origin[0] * pixel, origin[1], origin[2], whole[0] * pixel, whole[0] * whole[1] * pixel)
    - box = [region[0] * pixel, region[1], region[2]]
    - img = image_create(ctx, copy_data, format, shape, noise(1, size))
  on-0:
    - image_write(q0, img, zero, whole, noise(2, size))
    - queue_finish(q0)
cases:
  - id: image/migrate/read
    needs: &linked >-
      images and devices >= 2 and (link(0, 1) == way or link(0, devices - 1) == way)
      and link(devices - 1 if link(0, devices - 1) == way else 1, 0) == way
    with: [linked, shaped, on-0]
    for: {way: [none, migratable, unified], dims: [1, 2, 3], format: [rgba8, rgba16, rgba32f]}
    steps:
      - assert image_read(q1, img, zero, whole, size) == noise(2, size)
      - assert [direct(), staged()] == moves[1] and image_info(img).allocations == copies

  - id: image/migrate/up-to-date-device-gets-no-copy
    needs: *linked
    with: [linked, shaped, on-0]
    for: &shapes {way: [none, migratable, unified], dims: [1, 2, 3], format: [rgba16]}
    steps:
      - image_read(q1, img, origin, region, 12 * pixel)
      - assert image_read(q1, img, zero, whole, size) == noise(2, size)
      - assert image_read(q0, img, zero, whole, size) == noise(2, size)
      - assert [direct(), staged()] == moves[1]

  - id: image/migrate/partial-write-keeps-the-rest
    needs: *linked
    with: [linked, shaped, on-0]
    for: *shapes
    steps:
      - image_write(q1, img, origin, region, noise(3, 12 * pixel))
      - queue_wait(q0, [event_record(q1)])
      - assert image_read(q0, img, zero, whole, size) == paste(noise(2, size), at, box, noise(3, 12 * pixel))
      - assert [direct(), staged()] == moves[2]

  - id: image/migrate/whole-write-moves-nothing
    needs: *linked
    with: [linked, shaped, on-0]
    for: *shapes
    steps:
      - image_write(q1, img, zero, whole, noise(3, size))
      - queue_finish(q1)
      - assert [direct(), staged()] == [0, 0]
      - assert image_read(q0, img, zero, whole, size) == noise(3, size)
      - assert [direct(), staged()] == moves[1]

  - id: image/migrate/copy-fetches-its-source-and-is-a-write
    needs: *linked
    with: [linked, shaped, on-0]
    for: *shapes
    steps:
      - dst = image_create(ctx, 0, format, shape)
      - image_write(q0, dst, zero, whole, noise(3, size))
      - queue_finish(q0)
      - image_copy(q1, dst, zero, img, zero, whole)
      - queue_finish(q1)
      - assert [direct(), staged()] == moves[1]
      - assert image_read(q0, dst, zero, whole, size) == noise(2, size)
      - assert [direct(), staged()] == moves[2]

  - id: image/migrate/partial-copy-keeps-the-rest
    needs: *linked
    with: [linked, shaped, on-0]
    for: *shapes
    steps:
      - src = image_create(ctx, copy_data, format, shape, noise(3, size))
      - image_copy(q1, img, origin, src, origin, region)
      - assert image_read(q1, img, zero, whole, size) == paste(noise(2, size), at, box, cut(noise(3, size), at, box))
      - assert [direct(), staged()] == moves[1]

  - id: image/migrate/initial-data-goes-to-the-first-user
    needs: *linked
    with: [linked, shaped]
    for: *shapes
    steps:
      - assert image_read(q1, img, zero, whole, size) == noise(1, size)
      - assert [direct(), staged()] == [0, 0] and image_info(img).allocations == 1
      - assert image_read(q0, img, zero, whole, size) == noise(1, size)
      - assert [direct(), staged()] == moves[1]
