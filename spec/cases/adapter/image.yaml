# Images on one device.
version: 1
setups:
  queue:
    - ctx = context_create(devices())
    - q = queue_create(ctx, device(0))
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
  context:
    - ctx = context_create(devices())
  image:
    - zero = [0, 0, 0]
    - img = image_create(ctx, copy_data, rgba8, [4, 4], noise(1, 64))
  elsewhere:
    - elsewhere = context_create([device(0)])
    - far = queue_create(elsewhere, device(0))
cases:
  - id: image/create/initial-data
    needs: images
    with: [queue, shaped]
    for: &shapes {dims: [1, 2, 3], format: [rgba8, rgba16, rgba32f]}
    steps:
      - assert image_info(img).size == size and image_info(img).allocations == 0
      - assert image_read(q, img, zero, whole, size) == noise(1, size)
      - assert image_info(img).allocations == 1

  - id: image/read/box
    needs: images
    with: [queue, shaped]
    for: *shapes
    steps:
      - assert image_read(q, img, origin, region, 12 * pixel) == cut(noise(1, size), at, box)

  - id: image/write/box
    needs: images
    with: [queue, shaped]
    for: *shapes
    steps:
      - image_write(q, img, origin, region, noise(2, 12 * pixel))
      - assert image_read(q, img, zero, whole, size) == paste(noise(1, size), at, box, noise(2, 12 * pixel))

  - id: image/copy/box
    about: The destination changes and the source does not.
    needs: images
    with: [queue, shaped]
    for: *shapes
    steps:
      - dst = image_create(ctx, copy_data, format, shape, noise(2, size))
      - image_copy(q, dst, origin, img, zero, region)
      - corner = cut(noise(1, size), rect(0, 0, 0, whole[0] * pixel, whole[0] * whole[1] * pixel), box)
      - assert image_read(q, dst, zero, whole, size) == paste(noise(2, size), at, box, corner)
      - assert image_read(q, img, zero, whole, size) == noise(1, size)

  - id: image/create/unsupported
    needs: not images
    with: context
    steps:
      - image_create(ctx, 0, rgba8, [4]) -> unsupported_feature
      - image_create(ctx, 0, rgba8, [0]) -> unsupported_feature
      - image_create(ctx, 16, rgba8, [4]) -> invalid_enumeration

  - id: image/create/empty
    needs: images
    with: context
    for: {i: [0, 1, 2, 3, 4, 5]}
    steps:
      - image_create(ctx, 0, rgba8, [[0], [0, 1], [1, 0], [0, 1, 1], [1, 0, 1], [1, 1, 0]][i]) -> invalid_image_size
      - image_create(ctx, 0, rgba8, [[1], [1, 1], [1, 1], [1, 1, 1], [1, 1, 1], [1, 1, 1]][i])

  - id: image/create/largest
    about: Each axis of each shape works at its limit, and is refused one pixel beyond.
    needs: images
    with: queue
    for: {i: [0, 1, 2, 3, 4, 5]}
    steps:
      - n = 16384 if i < 3 else 2048
      - m = n + 1
      - image_create(ctx, 0, rgba8, [[m], [m, 1], [1, m], [m, 1, 1], [1, m, 1], [1, 1, m]][i]) -> invalid_image_size
      - img = image_create(ctx, copy_data, rgba8, [[n], [n, 1], [1, n], [n, 1, 1], [1, n, 1], [1, 1, n]][i], iota(0, n))
      - k = n - 1
      - corner = [[k, 0, 0], [k, 0, 0], [0, k, 0], [k, 0, 0], [0, k, 0], [0, 0, k]][i]
      - assert image_read(q, img, corner, [1, 1, 1], 4) == words(k)

  - id: image/create/size-overflows
    needs: images
    with: context
    steps:
      - image_create(ctx, 0, rgba32f, [1 << 32, 1 << 32]) -> invalid_image_size
      - most = 0xffff_ffff_ffff_ffff
      - image_create(ctx, 0, rgba32f, [most, most, most]) -> invalid_image_size
      - image_create(ctx, 0, rgba32f, [2, 2])

  - id: image/create/data-and-its-flag
    needs: images
    with: context
    steps:
      - image_create(ctx, copy_data, rgba8, [4]) -> invalid_host_ptr
      - image_create(ctx, 0, rgba8, [4], noise(1, 16)) -> invalid_host_ptr
      - image_create(ctx, copy_data, rgba8, [4], noise(1, 16))

  - id: image/create/data-of-another-size
    needs: images
    with: context
    for: {size: [63, 65]}
    steps:
      - image_create(ctx, copy_data, rgba16, [2, 2, 2], noise(1, size)) -> invalid_size
      - image_create(ctx, copy_data, rgba16, [2, 2, 2], noise(1, 64))

  - id: image/create/order-of-checks
    needs: images
    with: context
    steps:
      - image_create(null, 16, rgba8, [0]) -> invalid_null_handle
      - image_create(ctx, 16, rgba8, [0]) -> invalid_enumeration
      - image_create(ctx, copy_data, rgba8, [0]) -> invalid_image_size
      - image_create(ctx, copy_data, rgba8, [16385]) -> invalid_image_size
      - image_create(ctx, read_only, rgba8, [1])

  - id: image/release/null
    needs: images
    with: [context, image]
    steps:
      - image_info(null) -> invalid_null_handle
      - image_info(img)
      - image_release(null) -> invalid_null_handle
      - image_release(img)

  - id: image/release/queued-commands-keep-the-pixels
    needs: images
    with: [queue, image]
    steps:
      - dst = image_create(ctx, 0, rgba8, [4, 4])
      - image_copy(q, dst, zero, img, zero, [4, 4, 1])
      - image_release(img)
      - assert image_read(q, dst, zero, [4, 4, 1], 64) == noise(1, 64)

  - id: image/release/use-afterwards
    needs: images
    with: [queue, image]
    steps:
      - image_read(q, img, zero, [1, 1, 1], 4)
      - image_release(img)
      - image_read(q, img, zero, [1, 1, 1], 4) -> undefined
      - expect_finding("use-after-free")
      - image_release(img) -> undefined
      - expect_finding("double-free")

  - id: image/null
    needs: images
    with: [queue, image]
    steps:
      - image_write(null, img, zero, zero, words(1)) -> invalid_null_handle
      - image_write(q, null, zero, zero, words(1)) -> invalid_null_handle
      - image_read(null, img, zero, zero, 4) -> invalid_null_handle
      - image_read(q, null, zero, zero, 4) -> invalid_null_handle
      - image_copy(null, img, zero, img, zero, zero) -> invalid_null_handle
      - image_copy(q, null, zero, img, zero, zero) -> invalid_null_handle
      - image_copy(q, img, zero, null, zero, zero) -> invalid_null_handle
      - image_write(q, img, zero, [1, 1, 1], words(1))

  - id: image/empty-region
    needs: images
    with: [queue, image]
    for: {axis: [0, 1, 2]}
    steps:
      - region = [[0, 1, 1], [1, 0, 1], [1, 1, 0]][axis]
      - image_write(q, img, zero, region, bytes()) -> invalid_size
      - image_read(q, img, zero, region, 0) -> invalid_size
      - image_copy(q, img, [1, 0, 0], img, zero, region) -> invalid_size
      - image_copy(q, img, [1, 0, 0], img, zero, [1, 1, 1])

  - id: image/bounds
    needs: images
    with: queue
    for: {axis: [0, 1, 2]}
    steps:
      - img = image_create(ctx, 0, rgba8, [5, 4, 3])
      - dst = image_create(ctx, 0, rgba8, [5, 4, 3])
      - edge = [3, 2, 1]
      - over = [[4, 2, 1], [3, 3, 1], [3, 2, 2]][axis]
      - region = [2, 2, 2]
      - image_write(q, img, over, region, noise(1, 32)) -> invalid_size
      - image_write(q, img, edge, region, noise(1, 32))
      - image_copy(q, dst, over, img, edge, region) -> invalid_size
      - image_copy(q, dst, edge, img, over, region) -> invalid_size
      - image_copy(q, dst, edge, img, edge, region)
      - image_read(q, dst, over, region, 32) -> invalid_size
      - assert image_read(q, dst, edge, region, 32) == noise(1, 32)

  - id: image/unused-axes-have-one-pixel
    needs: images
    with: [queue, image]
    steps:
      - image_read(q, img, [0, 0, 1], [1, 1, 1], 4) -> invalid_size
      - line = image_create(ctx, copy_data, rgba8, [4], noise(1, 16))
      - image_read(q, line, zero, [1, 2, 1], 8) -> invalid_size
      - image_read(q, line, zero, [2, 1, 1], 8)

  - id: image/origin-overflows
    needs: images
    with: [queue, image]
    steps:
      - image_read(q, img, [0xffff_ffff_ffff_ffff, 0, 0], [2, 2, 1], 16) -> invalid_size
      - image_read(q, img, [0, 0xffff_ffff_ffff_ffff, 0], [2, 2, 1], 16) -> invalid_size
      - image_read(q, img, [0, 0, 0xffff_ffff_ffff_ffff], [2, 2, 1], 16) -> invalid_size
      - image_read(q, img, zero, [2, 2, 1], 16)

  - id: image/data-of-another-size
    needs: images
    with: [queue, image]
    for: {size: [15, 17]}
    steps:
      - image_write(q, img, zero, [2, 2, 1], noise(2, size)) -> invalid_size
      - image_write(q, img, zero, [2, 2, 1], noise(2, 16))
      - image_read(q, img, zero, [2, 2, 1], size) -> invalid_size
      - image_read(q, img, zero, [2, 2, 1], 16)

  - id: image/copy/formats-differ
    needs: images
    with: [queue, image]
    steps:
      - wide = image_create(ctx, copy_data, rgba16, [4, 4], noise(2, 128))
      - image_copy(q, wide, zero, img, zero, [4, 4, 1]) -> invalid_value
      - image_copy(q, img, zero, wide, zero, [4, 4, 1]) -> invalid_value
      - image_copy(q, wide, [1, 0, 0], img, zero, [4, 4, 1]) -> invalid_size
      - image_copy(q, image_create(ctx, 0, rgba8, [4, 4]), zero, img, zero, [4, 4, 1])

  - id: image/copy/between-dimensions
    needs: images
    with: [queue, image]
    steps:
      - cube = image_create(ctx, 0, rgba8, [4, 4, 2])
      - line = image_create(ctx, 0, rgba8, [4])
      - image_copy(q, cube, [0, 0, 1], img, zero, [4, 4, 1])
      - image_copy(q, line, zero, cube, [0, 2, 1], [4, 1, 1])
      - assert image_read(q, line, zero, [4, 1, 1], 16) == slice(noise(1, 64), 32, 16)

  - id: image/copy/within-one
    needs: images
    with: [queue, image]
    steps:
      - image_copy(q, img, [2, 0, 0], img, zero, [2, 4, 1])
      - assert image_read(q, img, [2, 0, 0], [2, 4, 1], 32) == cut(noise(1, 64), rect(0, 0, 0, 16, 0), [8, 4, 1])

  - id: image/copy/overlap
    needs: images
    with: [queue, image]
    steps:
      - image_copy(q, img, [1, 1, 0], img, zero, [2, 2, 1]) -> undefined
      - expect_finding("undefined-use")
      - image_copy(q, img, [2, 1, 0], img, zero, [2, 2, 1])

  - id: image/of-another-context
    needs: images and devices >= 2
    with: [queue, elsewhere, image]
    steps:
      - image_read(far, img, zero, [5, 1, 1], 20) -> invalid_size
      - image_read(far, img, zero, [1, 1, 1], 4) -> undefined
      - expect_finding("wrong-context")
      - image_write(far, img, zero, [1, 1, 1], bytes(1)) -> undefined
      - expect_finding("wrong-context")
      - image_copy(q, image_create(elsewhere, 0, rgba8, [4]), zero, img, zero, [1, 1, 1]) -> undefined
      - expect_finding("wrong-context")
      - image_read(q, img, zero, [1, 1, 1], 4)
