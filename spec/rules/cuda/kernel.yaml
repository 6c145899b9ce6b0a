# Launches.
version: 1
checks:
  - check: within
    params: {count: size, most: int}
    source: &driver NVIDIA driver 580
    rules:
      - {id: cuda/launch/bad-dimension, when: count == 0 or count > most, then: invalid_value, basis: measured}

  - check: block
    params: {device: int, width: size, height: size, depth: size}
    rules:
      - use: within(width, attribute(device, device_attribute.block_x))
      - use: within(height, attribute(device, device_attribute.block_y))
      - use: within(depth, attribute(device, device_attribute.block_z))
      - use: within(width * height * depth, attribute(device, device_attribute.threads_per_block))

  - check: dynamic_shared
    params: {function: function, device: int, shared: size}
    source: *driver
    rules:
      - id: cuda/launch/too-much-shared-memory
        when: shared > kernel_attribute(function, device, function_attribute.max_dynamic_shared)
        then: invalid_value
        basis: measured

  - check: dimensions
    params: {function: function, device: int, x: size, y: size, z: size, width: size, height: size, depth: size, shared: size}
    source: *driver
    rules:
      - use: within(x, attribute(device, device_attribute.grid_x))
      - use: within(y, attribute(device, device_attribute.grid_y))
      - use: within(z, attribute(device, device_attribute.grid_z))
      - use: block(device, width, height, depth)
      - id: cuda/launch/past-its-bounds
        when: width * height * depth > declared_threads(function)
        then: invalid_value
        says: has {width * height * depth} threads in a block, and the kernel's launch bounds allow {declared_threads(function)}
        basis: measured
      # A block of one thread stands for the one that the kernel requires.
      - id: cuda/launch/not-the-required-block
        when: >-
          required_block(function, 0) != 0 and width * height * depth > 1
          and (width != required_block(function, 0) or height != required_block(function, 1) or depth != required_block(function, 2))
        then: invalid_value
        says: has another block than the kernel requires
        basis: measured
      - use: dynamic_shared(function, device, shared)
      - id: cuda/launch/too-many-registers
        when: width * height * depth > kernel_attribute(function, device, function_attribute.max_threads)
        then: launch_out_of_resources
        says: has more threads in a block than there are registers for
        basis: documented
        source: CUDA Driver API, CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES

  - check: launch
    params: &launch
      {function: function, x: size, y: size, z: size, width: size, height: size, depth: size, shared: size,
       stream: stream, built_in: bool, has_params: bool, has_extra: bool}
    source: *driver
    rules:
      - use: stream(stream)
      - use: given(function)
      - {use: dead(function), when: function_context(function) == null and not is_kernel(function)}
      - id: cuda/launch/of-another-context
        when: function_context(function) != stream_context(stream) and not is_kernel(function)
        then: invalid_handle
        finding: wrong-context
        says: launches {function} of {function_context(function)} on {stream} of {stream_context(stream)}
        basis: measured
      - use: dimensions(function, device_of(stream_context(stream)), x, y, z, width, height, depth, shared)
      - use: argument(not (has_params and has_extra))
      - id: cuda/launch/skipped
        when: not built_in and skip_kernels
        then: skip_kernel
        basis: assumed
        source: The user has asked for it.

calls:
  - call: cuLaunchKernel
    params: *launch
    branches: [skip_kernel]
    fails: launch_failed
    rules: &rules
      - use: launch(function, x, y, z, width, height, depth, shared, stream, built_in, has_params, has_extra)
  - {call: cuLaunchCooperativeKernel, params: *launch, branches: [skip_kernel], fails: launch_failed, rules: *rules}
  # What cuLaunch, cuLaunchGrid and cuLaunchGridAsync make of a function's settings.
  - {call: prepared_launch, part: true, params: *launch, branches: [skip_kernel], rules: *rules}

  - call: cuLaunchKernelEx
    params:
      {function: function, x: size, y: size, z: size, width: size, height: size, depth: size, shared: size,
       stream: stream, built_in: bool, has_params: bool, has_extra: bool, attributes: size, whole: bool}
    branches: [skip_kernel]
    fails: launch_failed
    rules:
      - {use: argument(whole), when: initialized}
      - use: launch(function, x, y, z, width, height, depth, shared, stream, built_in, has_params, has_extra)

  # One attribute of a launch, and the first words of its value. Those that pass are hints, or let work start sooner.
  - call: launch_option
    part: true
    params: {id: launch_attribute, a: size, b: size, c: size}
    rules:
      - use: argument(known(id) and id != launch_attribute.sync_policy)
      - {use: no_clusters(a * b * c > 1), when: id == launch_attribute.cluster}
      - id: cuda/launch/attributes
        when: id in [launch_attribute.event, launch_attribute.completion_event, launch_attribute.device_updatable]
        then: unmodelled
        says: is given the launch attribute {id}, which is not modelled
        basis: assumed
        source: The simulator signals no event while a kernel runs.

  # `packed` is the size of parameters that come in one buffer, and `stray` a key of that list that has no meaning.
  - call: launch_of
    part: true
    params:
      {function: function, device: int, blocks: size, threads: size, shared: size, cooperative: bool,
       has_params: bool, packed: size, stray: size, can_run: bool}
    branches: [skip_kernel]
    source: *driver
    rules:
      - use: argument(stray == 0 and packed <= 32764)
      - use: argument(has_params or packed > 0 or parameters(function) == 0)
      - id: cuda/launch/too-many-bytes
        when: packed > parameter_bytes(function)
        then: launch_out_of_resources
        says: packs {packed} bytes of parameters, and the kernel takes {parameter_bytes(function)}
        basis: measured
      - id: cuda/launch/too-few-bytes
        when: not has_params and packed < parameter_bytes(function)
        then: undefined
        answer: invalid_value
        says: packs {packed} bytes of parameters, and the kernel takes {parameter_bytes(function)}
        basis: documented
        source: CUDA Driver API, cuLaunchKernel
      - id: cuda/launch/not-all-resident
        when: cooperative and blocks > resident(function, threads, shared) * attribute(device, device_attribute.multiprocessors)
        then: cooperative_launch_too_large
        basis: measured
      - id: cuda/launch/skipped-unsupported
        when: not can_run and skip_unsupported_kernels
        then: skip_kernel
        basis: assumed
        source: The user has asked for it.
      - id: cuda/launch/unsupported
        when: not can_run
        then: unmodelled
        says: cannot run this kernel; to go on without it, pass --skip-unsupported-kernels
        basis: assumed
        source: The simulator runs only the PTX that it implements.

  # Hardware reports these at a later call. The simulator fails the launch, with the same sticky code.
  - call: kernel_pointer
    part: true
    params: {stream: stream, ptr: pointer, size: size, align: size, writes: bool}
    source: CUDA Driver API, CUDA_ERROR_ILLEGAL_ADDRESS and CUDA_ERROR_MISALIGNED_ADDRESS
    rules:
      - id: cuda/launch/freed
        when: kind(ptr) == memory.freed
        then: undefined
        answer: illegal_address
        finding: use-after-free
        says: uses {ptr} after it was freed
        basis: documented
      - id: cuda/launch/out-of-bounds
        when: size > room(ptr)
        then: undefined
        answer: illegal_address
        finding: out-of-bounds
        says: touches {size} bytes from {ptr} on, and there are {room(ptr)}
        basis: documented
      - id: cuda/launch/misaligned
        when: ptr % align != 0
        then: undefined
        answer: misaligned_address
        says: is given {ptr}, which is not aligned to {align} bytes
        basis: documented
      - id: cuda/launch/read-only
        when: writes and read_only(ptr)
        then: undefined
        answer: illegal_address
        finding: read-only-write
        says: writes {ptr}, which is registered as read-only
        basis: documented
      - id: cuda/launch/peer-not-enabled
        when: not reachable(stream_context(stream), ptr)
        then: undefined
        answer: illegal_address
        finding: peer-not-enabled
        says: uses {ptr} from {stream_context(stream)}, which has not been given access to it
        basis: documented
