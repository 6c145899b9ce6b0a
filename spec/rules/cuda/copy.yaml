# A copy goes by what its pointers really are. Any allocation passes as device memory, and
# anything at all as host memory.
version: 1
checks:
  - check: copy_stream
    params: {stream: stream}
    rules:
      - use: any_context
      - {use: unusable_stream(stream), when: health(stream_context(stream)) != health.working}

  - check: some_bytes
    params: {size: size}
    source: &driver NVIDIA driver 580
    rules:
      - {id: cuda/copy/nothing, when: size == 0, then: success, basis: measured}

  - check: misfit
    params: {ptr: pointer, size: size, on_device: bool}
    source: *driver
    rules:
      - {id: cuda/copy/null, when: ptr == null, then: invalid_value, basis: measured}
      - id: cuda/copy/freed
        when: kind(ptr) == memory.freed
        then: invalid_value
        finding: use-after-free
        says: uses {ptr} after it was freed
        basis: measured
      - id: cuda/copy/no-allocation
        when: kind(ptr) == memory.unmapped or kind(ptr) == memory.pageable and on_device
        then: invalid_value
        finding: out-of-bounds
        says: needs device memory, and is given an address in no allocation
        basis: measured
      - id: cuda/copy/past-the-end
        when: kind(ptr) != memory.pageable
        then: invalid_value
        finding: out-of-bounds
        says: needs {size} bytes from {ptr} on, and there are {room(ptr)}
        basis: measured
      # Asking costs a system call, so only a large copy does.
      - id: cuda/copy/beyond-host-memory
        when: size >= 0x100_0000 and not ends_in_host_memory(ptr, size)
        then: undefined
        answer: invalid_value
        finding: out-of-bounds
        says: needs {size} bytes of ordinary memory, and the last of them is not mapped
        basis: assumed
        source: The driver reads and writes such memory as the program itself would.

  - check: source
    params: {ptr: pointer, size: size, on_device: bool}
    rules:
      - {use: "misfit(ptr, size, on_device)", when: size > room(ptr)}

  - check: writable
    params: {ptr: pointer}
    source: *driver
    rules:
      - id: cuda/copy/read-only-target
        when: read_only(ptr)
        then: invalid_value
        finding: read-only-write
        says: writes {ptr}, which is registered as read-only
        basis: measured

  - check: copy
    params: {dst: pointer, dst_on_device: bool, src: pointer, src_on_device: bool, size: size}
    rules:
      - use: some_bytes(size)
      - use: source(dst, size, dst_on_device)
      - use: writable(dst)
      - use: source(src, size, src_on_device)

  - check: peer_context
    params: {context: context}
    rules:
      - use: named_context(context)
      - id: cuda/copy/peer-is-inactive
        when: health(context) == health.inactive
        then: undefined
        answer: context_is_destroyed
        finding: use-after-free
        says: names {context}, which has been destroyed
        basis: assumed
        source: Driver 580 crashes.

  - check: peer_copy
    params: {dst: pointer, dst_context: context, src: pointer, src_context: context, size: size}
    rules:
      - {use: peer_context(dst_context), when: size != 0}
      - {use: peer_context(src_context), when: size != 0}
      - use: copy(dst, true, src, true, size)

  - check: array_run
    params: {array: array, offset: size, size: size}
    rules:
      - use: some_bytes(size)
      - use: argument(array != null)
      - use: array(array)
      - id: cuda/array/not-a-run-of-elements
        when: array_extent(array, 1) * array_extent(array, 2) != 1 or offset % element_size(array) + size % element_size(array) != 0
        then: unmodelled
        says: is modelled only for whole elements of an array with one dimension
        basis: assumed
        source: The documentation describes no other use.

  - check: to_array
    params: {array: array, offset: size, src: pointer, on_device: bool, size: size}
    rules:
      - use: array_run(array, offset, size)
      - use: source(src, size, on_device)

  - check: from_array
    params: {dst: pointer, on_device: bool, array: array, offset: size, size: size}
    rules:
      - use: array_run(array, offset, size)
      - use: source(dst, size, on_device)
      - use: writable(dst)

  - check: peer_shape
    params: {has_shape: bool}
    rules:
      - id: cuda/copy/peer-with-no-shape
        when: not has_shape
        then: undefined
        answer: invalid_value
        says: is given a null description of its copy
        basis: assumed
        source: cuMemcpy3DPeer of driver 580 crashes on it, so no recording shows it.

calls:
  - call: cuMemcpy
    params: &plain {dst: pointer, src: pointer, size: size}
    fails: launch_failed
    rules: [use: context, use: "copy(dst, false, src, false, size)"]
  - {call: cuMemcpyHtoD, params: *plain, fails: launch_failed, rules: [use: context, use: "copy(dst, true, src, false, size)"]}
  - {call: cuMemcpyDtoH, params: *plain, fails: launch_failed, rules: [use: context, use: "copy(dst, false, src, true, size)"]}
  - {call: cuMemcpyDtoD, params: *plain, fails: launch_failed, rules: [use: context, use: "copy(dst, true, src, true, size)"]}

  - call: cuMemcpyBatchAsync
    params: {out: bool, count: size, attributes: size, stream: stream, is_legacy: bool}
    fails: launch_failed
    rules:
      - use: copy_stream(stream)
      - use: argument(out and count != 0 and attributes != 0 and not is_legacy)
  - call: cuMemcpy3DBatchAsync
    params: {count: size, flags: size, stream: stream, is_legacy: bool}
    fails: launch_failed
    rules:
      - use: copy_stream(stream)
      - use: argument(count != 0 and flags == 0 and not is_legacy)
  # An end of type 1 is a pointer, whose element has no size. One of type 2 is an array.
  - call: batch_box
    part: true
    params: {least_length: size, dst_type: size, src_type: size, dst_element: size, src_element: size}
    rules:
      - use: argument(least_length != 0 and dst_type in [1, 2] and src_type in [1, 2])
      - use: argument(dst_element == src_element or min(dst_element, src_element) == 0)
  - call: batch_attributes
    part: true
    params: {are_in_order: bool, order: size, flags: size}
    rules:
      - use: argument(are_in_order and order in [1, 2, 3] and flags <= 1)
  - call: batch_copy
    part: true
    params: {dst: pointer, src: pointer, size: size}
    rules:
      - use: argument(size != 0)
      - use: copy(dst, false, src, false, size)

  - call: cuMemcpyAsync
    params: &queued {dst: pointer, src: pointer, size: size, stream: stream}
    fails: launch_failed
    rules: [use: copy_stream(stream), use: "copy(dst, false, src, false, size)"]
  - call: cuMemcpyHtoDAsync
    params: *queued
    fails: launch_failed
    rules: [use: copy_stream(stream), use: "copy(dst, true, src, false, size)"]
  - call: cuMemcpyDtoHAsync
    params: *queued
    fails: launch_failed
    rules: [use: copy_stream(stream), use: "copy(dst, false, src, true, size)"]
  - call: cuMemcpyDtoDAsync
    params: *queued
    fails: launch_failed
    rules: [use: copy_stream(stream), use: "copy(dst, true, src, true, size)"]

  - call: cuMemcpyPeer
    params: {dst: pointer, dst_context: context, src: pointer, src_context: context, size: size}
    fails: launch_failed
    rules: [use: context, use: "peer_copy(dst, dst_context, src, src_context, size)"]
  - call: cuMemcpyPeerAsync
    params: {dst: pointer, dst_context: context, src: pointer, src_context: context, size: size, stream: stream}
    fails: launch_failed
    rules: [use: copy_stream(stream), use: "peer_copy(dst, dst_context, src, src_context, size)"]

  - call: cuMemcpyHtoA
    params: &in {dst: array, offset: size, src: pointer, size: size}
    fails: launch_failed
    rules: [use: context, use: "to_array(dst, offset, src, false, size)"]
  - {call: cuMemcpyDtoA, params: *in, fails: launch_failed, rules: [use: context, use: "to_array(dst, offset, src, true, size)"]}
  - call: cuMemcpyHtoAAsync
    params: {dst: array, offset: size, src: pointer, size: size, stream: stream}
    fails: launch_failed
    rules: [use: copy_stream(stream), use: "to_array(dst, offset, src, false, size)"]
  - call: cuMemcpyAtoH
    params: &out {dst: pointer, src: array, offset: size, size: size}
    fails: launch_failed
    rules: [use: context, use: "from_array(dst, false, src, offset, size)"]
  - {call: cuMemcpyAtoD, params: *out, fails: launch_failed, rules: [use: context, use: "from_array(dst, true, src, offset, size)"]}
  - call: cuMemcpyAtoHAsync
    params: {dst: pointer, src: array, offset: size, size: size, stream: stream}
    fails: launch_failed
    rules: [use: copy_stream(stream), use: "from_array(dst, false, src, offset, size)"]
  - call: cuMemcpyAtoA
    params: {dst: array, dst_offset: size, src: array, src_offset: size, size: size}
    fails: launch_failed
    rules:
      - use: context
      - use: array_run(dst, dst_offset, size)
      - use: array_run(src, src_offset, size)
      - id: cuda/array/elements-differ
        when: element_size(dst) != element_size(src)
        then: proceed
        finding: undefined-use
        says: copies between {src} and {dst}, whose elements must be of one size and are not
        basis: documented
        source: CUDA Driver API, cuMemcpyAtoA. Driver 580 does not check it, and answers success.

  - call: ranges
    part: true
    params: {overlap: bool}
    rules:
      - id: cuda/copy/overlap
        when: overlap
        then: proceed
        finding: undefined-use
        says: writes bytes that it also reads at another position
        basis: assumed
        source: The driver accepts it and promises no order of bytes. The simulator copies as memmove does.

  - call: cuMemcpy2D
    params: &shape {has_shape: bool, width: size, height: size, depth: size}
    fails: launch_failed
    rules: &shape_rules [use: context, use: argument(has_shape), use: some_bytes(width * height * depth)]
  - {call: cuMemcpy2DUnaligned, params: *shape, fails: launch_failed, rules: *shape_rules}
  - {call: cuMemcpy3D, params: *shape, fails: launch_failed, rules: *shape_rules}
  - {call: cuMemcpy3DPeer, params: *shape, fails: launch_failed, rules: [use: context, use: peer_shape(has_shape), use: some_bytes(width * height * depth)]}

  - call: cuMemcpy2DAsync
    params: &queued_shape {has_shape: bool, width: size, height: size, depth: size, stream: stream}
    fails: launch_failed
    rules: &queued_shape_rules [use: copy_stream(stream), use: argument(has_shape), use: some_bytes(width * height * depth)]
  - {call: cuMemcpy3DAsync, params: *queued_shape, fails: launch_failed, rules: *queued_shape_rules}
  - call: cuMemcpy3DPeerAsync
    params: *queued_shape
    fails: launch_failed
    rules: [use: copy_stream(stream), use: peer_shape(has_shape), use: some_bytes(width * height * depth)]

  # `size` counts from `ptr` to the last byte that is copied.
  - call: linear_side
    part: true
    params: {type: memory_type, ptr: pointer, size: size, pitch: size, rows: size, x: size, y: size, width: size, height: size, writes: bool}
    source: *driver
    rules:
      - use: argument(known(type))
      - {id: cuda/copy/pitch-too-small, when: pitch != 0 and pitch < x + width, then: invalid_value, basis: measured}
      - {id: cuda/copy/slice-too-small, when: rows != 0 and rows < y + height, then: invalid_value, basis: measured}
      - use: source(ptr, size, type == memory_type.device)
      - {use: writable(ptr), when: writes}

  - call: array_side
    part: true
    params: {array: array, x: size, y: size, z: size, width: size, height: size, depth: size}
    source: *driver
    rules:
      - use: argument(array != null)
      - use: array(array)
      - id: cuda/array/out-of-bounds
        when: x + width > array_extent(array, 0) or y + height > array_extent(array, 1) or z + depth > array_extent(array, 2)
        then: invalid_value
        finding: out-of-bounds
        says: reaches outside {array}
        basis: measured
