version: 1
checks:
  - check: module_image
    params: {out: bool, image: image}
    source: &driver NVIDIA driver 580
    rules:
      - use: context
      - use: out(out)
      - use: argument(image != image.none)
      - {id: cuda/module/no-file, when: image == image.missing, then: file_not_found, basis: measured, source: "NVIDIA driver 580; CUDA Driver API, cuModuleLoad"}
      - {id: cuda/module/not-an-image, when: image == image.unknown, then: invalid_image, basis: measured}
      - {id: cuda/module/no-target, when: image == image.broken_ptx, then: invalid_ptx, basis: measured, source: "NVIDIA driver 580; PTX ISA, the .target directive"}

  - check: within
    params: {count: size, most: int}
    source: *driver
    rules:
      - {id: cuda/launch/bad-dimension, when: count == 0 or count > most, then: invalid_value, basis: measured}

  - check: dimensions
    params: {device: int, x: size, y: size, z: size, width: size, height: size, depth: size, shared: size}
    source: *driver
    rules:
      - use: within(x, attribute(device, device_attribute.grid_x))
      - use: within(y, attribute(device, device_attribute.grid_y))
      - use: within(z, attribute(device, device_attribute.grid_z))
      - use: within(width, attribute(device, device_attribute.block_x))
      - use: within(height, attribute(device, device_attribute.block_y))
      - use: within(depth, attribute(device, device_attribute.block_z))
      - use: within(width * height * depth, attribute(device, device_attribute.threads_per_block))
      - id: cuda/launch/too-much-shared-memory
        when: shared > attribute(device, device_attribute.shared_per_block)
        then: invalid_value
        basis: measured

  - check: launch
    params: &launch
      {function: function, x: size, y: size, z: size, width: size, height: size, depth: size, shared: size,
       stream: stream, built_in: bool, has_params: bool, has_extra: bool}
    source: *driver
    rules:
      - use: stream(stream)
      - use: given(function)
      - {use: dead(function), when: function_context(function) == null}
      - id: cuda/launch/of-another-context
        when: function_context(function) != stream_context(stream)
        then: invalid_handle
        finding: wrong-context
        says: launches {function} of {function_context(function)} on {stream} of {stream_context(stream)}
        basis: measured
      - use: dimensions(device_of(stream_context(stream)), x, y, z, width, height, depth, shared)
      - use: argument(not (has_params and has_extra))
      - id: cuda/launch/skipped
        when: not built_in and skip_kernels
        then: skip_kernel
        basis: assumed
        source: The user has asked for it.
      - id: cuda/launch/not-built-in
        when: not built_in
        then: unmodelled
        says: cannot run a kernel that is not built in; to go on without it, pass --skip-kernels
        basis: assumed
        source: The simulator runs no PTX.
      - use: argument(has_params or has_extra)
      - id: cuda/launch/unusual
        when: has_extra or y * z * height * depth > 1
        then: unmodelled
        says: is not modelled for a built-in kernel with packed parameters or more than one dimension
        basis: assumed
        source: The built-in kernels have one dimension.

calls:
  - {call: cuModuleLoad, params: &load {out: bool, image: image}, fails: out_of_memory, rules: &rules [use: "module_image(out, image)"]}
  - {call: cuModuleLoadData, params: *load, fails: out_of_memory, rules: *rules}
  - {call: cuModuleLoadDataEx, params: *load, fails: out_of_memory, rules: *rules}

  - call: cuModuleUnload
    params: {module: module}
    rules:
      - use: started
      - use: given(module)
      - {use: dead_again(module), when: module_context(module) == null}

  - call: cuModuleGetFunction
    params: {out: bool, module: module, has_name: bool, found: bool}
    source: *driver
    rules:
      - use: started
      - use: given(module)
      - {use: dead(module), when: module_context(module) == null}
      - use: out(out)
      - use: argument(has_name)
      - {id: cuda/module/no-such-function, when: not found, then: not_found, basis: measured}

  - call: cuLaunchKernel
    params: *launch
    branches: [skip_kernel]
    fails: launch_failed
    rules:
      - use: launch(function, x, y, z, width, height, depth, shared, stream, built_in, has_params, has_extra)

  - call: cuLaunchKernelEx
    params:
      {function: function, x: size, y: size, z: size, width: size, height: size, depth: size, shared: size,
       stream: stream, built_in: bool, has_params: bool, has_extra: bool, attributes: size}
    branches: [skip_kernel]
    fails: launch_failed
    rules:
      - id: cuda/launch/attributes
        when: attributes != 0
        then: unmodelled
        says: is given launch attributes, which are not modelled
        basis: assumed
        source: The simulator has no clusters, and keeps each stream's launches in order.
      - use: launch(function, x, y, z, width, height, depth, shared, stream, built_in, has_params, has_extra)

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
