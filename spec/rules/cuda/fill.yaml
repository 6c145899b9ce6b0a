version: 1
checks:
  - check: fill
    params: {dst: pointer, element: size, size: size}
    source: &driver NVIDIA driver 580
    rules:
      - use: some_bytes(size)
      - {id: cuda/fill/misaligned, when: dst % element != 0, then: invalid_value, basis: measured}
      - use: source(dst, size, true)
      - use: writable(dst)

  - check: fill_rows
    params: {dst: pointer, element: size, pitch: size, width: size, height: size}
    source: *driver
    rules:
      - use: some_bytes(width * height)
      - {id: cuda/fill/pitch-too-small, when: height > 1 and pitch < width * element, then: invalid_value, basis: measured}
      - {id: cuda/fill/misaligned-pitch, when: height > 1 and pitch % element != 0, then: invalid_value, basis: measured}
      - use: fill(dst, element, (height - 1) * pitch + width * element)

calls:
  - call: cuMemsetD8
    params: &run {dst: pointer, value: size, count: size}
    fails: launch_failed
    rules: [use: context, use: "fill(dst, 1, count * 1)"]
  - call: cuMemsetD16
    params: *run
    fails: launch_failed
    rules: [use: context, use: "fill(dst, 2, count * 2)"]
  - call: cuMemsetD32
    params: *run
    fails: launch_failed
    rules: [use: context, use: "fill(dst, 4, count * 4)"]

  - call: cuMemsetD2D8
    params: &rows {dst: pointer, pitch: size, value: size, width: size, height: size}
    fails: launch_failed
    rules: [use: context, use: "fill_rows(dst, 1, pitch, width, height)"]
  - call: cuMemsetD2D16
    params: *rows
    fails: launch_failed
    rules: [use: context, use: "fill_rows(dst, 2, pitch, width, height)"]
  - call: cuMemsetD2D32
    params: *rows
    fails: launch_failed
    rules: [use: context, use: "fill_rows(dst, 4, pitch, width, height)"]

  - call: cuMemsetD8Async
    params: &run_queued {dst: pointer, value: size, count: size, stream: stream}
    fails: launch_failed
    rules: [use: stream(stream), use: "fill(dst, 1, count * 1)"]
  - call: cuMemsetD16Async
    params: *run_queued
    fails: launch_failed
    rules: [use: stream(stream), use: "fill(dst, 2, count * 2)"]
  - call: cuMemsetD32Async
    params: *run_queued
    fails: launch_failed
    rules: [use: stream(stream), use: "fill(dst, 4, count * 4)"]

  - call: cuMemsetD2D8Async
    params: &rows_queued {dst: pointer, pitch: size, value: size, width: size, height: size, stream: stream}
    fails: launch_failed
    rules: [use: stream(stream), use: "fill_rows(dst, 1, pitch, width, height)"]
  - call: cuMemsetD2D16Async
    params: *rows_queued
    fails: launch_failed
    rules: [use: stream(stream), use: "fill_rows(dst, 2, pitch, width, height)"]
  - call: cuMemsetD2D32Async
    params: *rows_queued
    fails: launch_failed
    rules: [use: stream(stream), use: "fill_rows(dst, 4, pitch, width, height)"]
