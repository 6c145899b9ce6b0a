# Rectangular reads, writes and copies.
version: 1
setups:
  queue:
    - ctx = context_create(devices())
    - q = queue_create(ctx, device(0))
  buffer:
    - b = buffer_create(ctx, copy_data, 64, noise(1, 64))
  second-buffer:
    - c = buffer_create(ctx, copy_data, 64, noise(2, 64))
  tight:
    - tight = rect(0, 0, 0, 0, 0)
  elsewhere:
    - elsewhere = context_create([device(0)])
    - far = queue_create(elsewhere, device(0))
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
  written-on-0:
    - b = buffer_create(ctx, 0, 64)
    - buffer_write(q0, b, 0, noise(1, 64))
    - queue_finish(q0)
cases:
  - id: buffer/rect/write
    with: [queue, buffer]
    for: {height: [1, 3], depth: [1, 2]}
    steps:
      - at = rect(2, 1, 0, 8, 32)
      - source = rect(1, 0, 1, 5, 20)
      - region = [3, height, depth]
      - buffer_write_rect(q, b, at, noise(2, 60), source, region)
      - assert buffer_read(q, b, 0, 64) == paste(noise(1, 64), at, region, cut(noise(2, 60), source, region))

  - id: buffer/rect/read
    with: [queue, buffer]
    for: {height: [1, 3], depth: [1, 2]}
    steps:
      - at = rect(2, 1, 0, 8, 32)
      - target = rect(1, 0, 1, 5, 20)
      - region = [3, height, depth]
      - got = buffer_read_rect(q, b, at, noise(2, 60), target, region)
      - assert got == paste(noise(2, 60), target, region, cut(noise(1, 64), at, region))

  - id: buffer/rect/copy
    with: [queue, buffer, second-buffer]
    for: {height: [1, 3], depth: [1, 2]}
    steps:
      - at = rect(2, 1, 0, 8, 32)
      - target = rect(1, 0, 1, 5, 20)
      - region = [3, height, depth]
      - buffer_copy_rect(q, c, target, b, at, region)
      - assert buffer_read(q, c, 0, 64) == paste(noise(2, 64), target, region, cut(noise(1, 64), at, region))

  - id: buffer/rect/zero-row-pitch-is-the-width
    about: The origin does not widen the row.
    with: [queue, buffer, tight]
    steps:
      - assert buffer_read_rect(q, b, rect(2, 1, 0, 0, 0), noise(2, 8), tight, [4, 2, 1]) == slice(noise(1, 64), 6, 8)

  - id: buffer/rect/zero-slice-pitch-is-the-rows
    with: [queue, buffer, tight]
    steps:
      - data = noise(1, 64)
      - got = buffer_read_rect(q, b, rect(0, 0, 1, 8, 0), bytes(0, 0, 0, 0), tight, [1, 2, 2])
      - assert got == bytes(data[16], data[24], data[32], data[40])

  - id: buffer/rect/empty-region
    with: [queue, buffer, second-buffer, tight]
    for: {axis: [0, 1, 2]}
    steps:
      - region = [[0, 1, 1], [1, 0, 1], [1, 1, 0]][axis]
      - buffer_write_rect(q, b, tight, bytes(1), tight, region) -> invalid_size
      - buffer_read_rect(q, b, tight, bytes(1), tight, region) -> invalid_size
      - buffer_copy_rect(q, c, tight, b, tight, region) -> invalid_size
      - buffer_write_rect(q, b, tight, bytes(1), tight, [1, 1, 1])
      - buffer_read_rect(q, b, tight, bytes(1), tight, [1, 1, 1])
      - buffer_copy_rect(q, c, tight, b, tight, [1, 1, 1])

  - id: buffer/rect/pitches
    about: A row below the width, a slice below the rows and a slice of broken rows, on each side.
    with: [queue, buffer, second-buffer, tight]
    for: {fault: [0, 1, 2]}
    steps:
      - bad = [rect(0, 0, 0, 3, 0), rect(0, 0, 0, 4, 4), rect(0, 0, 0, 4, 9)][fault]
      - good = rect(0, 0, 0, 4, 8)
      - region = [4, 2, 2]
      - data = noise(3, 64)
      - buffer_write_rect(q, b, bad, data, good, region) -> invalid_size
      - buffer_write_rect(q, b, good, data, bad, region) -> invalid_size
      - buffer_write_rect(q, b, good, data, good, region)
      - buffer_read_rect(q, b, bad, data, good, region) -> invalid_size
      - buffer_read_rect(q, b, good, data, bad, region) -> invalid_size
      - buffer_read_rect(q, b, good, data, good, region)
      - buffer_copy_rect(q, c, bad, b, good, region) -> invalid_size
      - buffer_copy_rect(q, c, good, b, bad, region) -> invalid_size
      - buffer_copy_rect(q, c, good, b, good, region)

  - id: buffer/rect/slice-one-byte-short
    with: [queue, buffer, tight]
    steps:
      - buffer_read_rect(q, b, rect(0, 0, 0, 0, 3), noise(2, 8), tight, [1, 4, 2]) -> invalid_size
      - assert buffer_read_rect(q, b, rect(0, 0, 0, 0, 4), noise(2, 8), tight, [1, 4, 2]) == noise(1, 8)

  - id: buffer/rect/past-the-buffer
    with: [queue, buffer, second-buffer, tight]
    steps:
      - over = rect(5, 2, 1, 8, 32)
      - edge = rect(4, 2, 1, 8, 32)
      - region = [4, 2, 1]
      - buffer_write_rect(q, b, over, noise(3, 8), tight, region) -> invalid_size
      - buffer_write_rect(q, b, edge, noise(3, 8), tight, region)
      - buffer_read_rect(q, b, over, noise(4, 8), tight, region) -> invalid_size
      - assert buffer_read_rect(q, b, edge, noise(4, 8), tight, region) == noise(3, 8)
      - buffer_copy_rect(q, c, over, b, edge, region) -> invalid_size
      - buffer_copy_rect(q, c, edge, b, over, region) -> invalid_size
      - buffer_copy_rect(q, c, edge, b, edge, region)

  - id: buffer/rect/past-the-data
    about: The last row needs its width, not its pitch.
    with: [queue, buffer, tight]
    steps:
      - rows = rect(0, 0, 0, 8, 16)
      - buffer_write_rect(q, b, tight, noise(2, 27), rows, [4, 2, 2]) -> invalid_size
      - buffer_write_rect(q, b, tight, noise(2, 28), rows, [4, 2, 2])
      - buffer_read_rect(q, b, tight, noise(2, 27), rows, [4, 2, 2]) -> invalid_size
      - assert buffer_read_rect(q, b, tight, noise(2, 28), rows, [4, 2, 2]) == noise(2, 28)

  - id: buffer/rect/origin-overflows
    with: [queue, buffer, second-buffer, tight]
    for: {axis: [0, 1, 2]}
    steps:
      - at = [rect(0xffff_ffff_ffff_ffff, 0, 0, 16, 32), rect(0, 1 << 60, 0, 16, 32), rect(0, 0, 1 << 59, 16, 32)][axis]
      - buffer_write_rect(q, b, at, words(1), tight, [4, 1, 1]) -> invalid_size
      - buffer_copy_rect(q, c, tight, b, at, [4, 1, 1]) -> invalid_size
      - buffer_copy_rect(q, c, tight, b, rect(0, 0, 0, 16, 32), [4, 1, 1])

  - id: buffer/rect/region-overflows
    with: [queue, buffer, second-buffer, tight]
    steps:
      - buffer_copy_rect(q, c, tight, b, tight, [1 << 32, 1 << 32, 1]) -> invalid_size
      - most = 0xffff_ffff_ffff_ffff
      - buffer_copy_rect(q, c, tight, b, tight, [most, most, most]) -> invalid_size
      - buffer_copy_rect(q, c, tight, b, tight, [4, 4, 4])

  - id: buffer/rect/null
    with: [queue, buffer, second-buffer, tight]
    steps:
      - empty = [0, 0, 0]
      - buffer_write_rect(null, b, tight, bytes(1), tight, empty) -> invalid_null_handle
      - buffer_write_rect(q, null, tight, bytes(1), tight, empty) -> invalid_null_handle
      - buffer_read_rect(null, b, tight, bytes(1), tight, empty) -> invalid_null_handle
      - buffer_read_rect(q, null, tight, bytes(1), tight, empty) -> invalid_null_handle
      - buffer_copy_rect(null, c, tight, b, tight, empty) -> invalid_null_handle
      - buffer_copy_rect(q, null, tight, b, tight, empty) -> invalid_null_handle
      - buffer_copy_rect(q, c, tight, null, tight, empty) -> invalid_null_handle
      - buffer_copy_rect(q, c, tight, b, tight, [1, 1, 1])

  - id: buffer/rect/interleaved-in-one-buffer
    with: [queue, buffer]
    steps:
      - left = rect(0, 0, 0, 8, 0)
      - right = rect(4, 0, 0, 8, 0)
      - buffer_copy_rect(q, b, right, b, left, [4, 8, 1])
      - assert buffer_read(q, b, 0, 64) == paste(noise(1, 64), right, [4, 8, 1], cut(noise(1, 64), left, [4, 8, 1]))

  - id: buffer/rect/overlap
    with: [queue, buffer]
    steps:
      - buffer_copy_rect(q, b, rect(3, 0, 0, 8, 0), b, rect(0, 0, 0, 8, 0), [4, 8, 1]) -> undefined
      - expect_finding("undefined-use")
      - buffer_copy_rect(q, b, rect(4, 0, 0, 8, 0), b, rect(0, 0, 0, 8, 0), [4, 8, 1])

  - id: buffer/rect/sub-buffer
    with: [queue, buffer, tight]
    steps:
      - buffer_write_rect(q, buffer_partition(b, 0, 16, 32), rect(1, 1, 0, 8, 0), words(7), tight, [2, 2, 1])
      - assert buffer_read(q, b, 0, 64) == paste(noise(1, 64), rect(1, 3, 0, 8, 0), [2, 2, 1], words(7))

  - id: buffer/rect/of-another-context
    needs: devices >= 2
    with: [queue, elsewhere, buffer, tight]
    steps:
      - theirs = buffer_create(elsewhere, copy_data, 64, noise(2, 64))
      - buffer_write_rect(far, b, tight, bytes(1), tight, [1, 1, 1]) -> undefined
      - expect_finding("wrong-context")
      - buffer_read_rect(far, b, tight, bytes(1), tight, [1, 1, 1]) -> undefined
      - expect_finding("wrong-context")
      - buffer_copy_rect(q, b, tight, theirs, tight, [1, 1, 1]) -> undefined
      - expect_finding("wrong-context")
      - buffer_copy_rect(q, theirs, tight, b, tight, [1, 1, 1]) -> undefined
      - expect_finding("wrong-context")
      - buffer_write_rect(q, b, tight, bytes(1), tight, [1, 1, 1])

  - id: buffer/rect/read-on-a-stale-device
    needs: &linked >-
      devices >= 2 and (link(0, 1) == way or link(0, devices - 1) == way)
      and link(devices - 1 if link(0, devices - 1) == way else 1, 0) == way
    with: [linked, written-on-0, tight]
    for: {way: [none, migratable, unified]}
    steps:
      - at = rect(1, 1, 0, 8, 0)
      - assert buffer_read_rect(q1, b, at, noise(2, 6), tight, [2, 3, 1]) == cut(noise(1, 64), at, [2, 3, 1])
      - assert [direct(), staged()] == moves[1]

  - id: buffer/rect/write-with-gaps-keeps-them
    about: The rows reach from the first byte to the last without covering the buffer.
    needs: *linked
    with: [linked, written-on-0, tight]
    for: {way: [none, migratable, unified]}
    steps:
      - at = rect(0, 0, 0, 20, 0)
      - buffer_write_rect(q1, b, at, noise(2, 16), tight, [4, 4, 1])
      - queue_finish(q1)
      - assert buffer_read(q0, b, 0, 64) == paste(noise(1, 64), at, [4, 4, 1], noise(2, 16))
      - assert [direct(), staged()] == moves[2]

  - id: buffer/rect/whole-write-moves-nothing
    needs: *linked
    with: [linked, written-on-0, tight]
    for: {way: [none, migratable, unified]}
    steps:
      - buffer_write_rect(q1, b, tight, noise(2, 64), tight, [4, 4, 4])
      - assert buffer_read(q1, b, 0, 64) == noise(2, 64)
      - assert [direct(), staged()] == [0, 0]

  - id: buffer/rect/copy-migrates-both-sides
    needs: *linked
    with: [linked, written-on-0, second-buffer, tight]
    for: {way: [none, migratable, unified]}
    steps:
      - buffer_read(q0, c, 0, 1)
      - at = rect(1, 1, 0, 8, 0)
      - buffer_copy_rect(q1, c, at, b, tight, [2, 3, 1])
      - queue_finish(q1)
      - assert [direct(), staged()] == moves[2]
      - assert buffer_read(q0, c, 0, 64) == paste(noise(2, 64), at, [2, 3, 1], noise(1, 6))
      - assert [direct(), staged()] == moves[3]
