version: 1
checks:
  - check: group
    params: {width: size, height: size, depth: size}
    source: &api Level Zero 1.17, ze_api.h
    rules:
      - id: level-zero/kernel/bad-group
        when: width * height * depth == 0 or width * height * depth > limit.group
        then: [invalid_group_size_dimension, invalid_argument]
        basis: documented

  - check: kernel_on
    params: {list: command_list, kernel: kernel}
    source: *api
    rules:
      - use: list(list)
      - use: live(kernel, object.kernel)
      - use: same_context(list, kernel)
      - id: level-zero/launch/of-another-device
        when: root(device_of(kernel)) != root(device_of(list))
        then: undefined
        answer: invalid_argument
        says: launches {kernel}, which was built for {device_of(kernel)}, on {device_of(list)}
        basis: documented

calls:
  - call: zeModuleCreate
    params: {context: context, device: device, out: bool, format: module_format, size: size, is_spirv: bool}
    fails: module_build_failure
    source: *api
    rules:
      - use: place(context, device, out)
      - use: enumeration(known(format))
      - {id: level-zero/module/empty, when: size == 0, then: invalid_size, basis: documented}
      - id: level-zero/module/not-spirv
        when: format == module_format.spirv and not is_spirv
        then: module_build_failure
        says: is given bytes that are not a SPIR-V module
        basis: documented

  - call: zeModuleDestroy
    params: {module: module, kernels: kernel list}
    source: *api
    rules:
      - use: destroyable(module, object.module)
      - id: level-zero/module/live-kernels
        when: len(kernels) > 0
        then: proceed
        finding: free-in-use
        says: destroys {module} before its kernels {kernels}
        basis: documented

  - call: zeModuleGetProperties
    params: &module {module: module, out: bool}
    rules: &of_module
      - use: live(module, object.module)
      - use: pointers(out)
  - {call: zeModuleGetKernelNames, params: *module, rules: *of_module}

  - {call: zeModuleBuildLogDestroy, params: {log: build_log}, rules: [use: "destroyable(log, object.build_log)"]}
  - call: zeModuleBuildLogGetString
    params: {log: build_log, out: bool}
    rules:
      - use: live(log, object.build_log)
      - use: pointers(out)

  - call: zeKernelCreate
    params: {module: module, out: bool, flags: kernel_flags, found: bool}
    fails: out_of_host_memory
    source: *api
    rules:
      - use: live(module, object.module)
      - use: pointers(out)
      - use: enumeration(known(flags))
      - {id: level-zero/kernel/no-such-name, when: not found, then: invalid_kernel_name, basis: documented}

  - {call: zeKernelDestroy, params: {kernel: kernel}, rules: [use: "destroyable(kernel, object.kernel)"]}

  - call: zeKernelGetProperties
    params: &kernel {kernel: kernel, out: bool}
    rules: &of_kernel
      - use: live(kernel, object.kernel)
      - use: pointers(out)
  - {call: zeKernelGetName, params: *kernel, rules: *of_kernel}

  - call: zeKernelSuggestGroupSize
    params: {kernel: kernel, out: bool, x: size, y: size, z: size}
    source: *api
    rules:
      - use: live(kernel, object.kernel)
      - use: pointers(out)
      - {id: level-zero/kernel/no-items, when: x * y * z == 0, then: invalid_global_width_dimension, basis: documented}

  - call: zeKernelSetGroupSize
    params: {kernel: kernel, width: size, height: size, depth: size}
    rules:
      - use: live(kernel, object.kernel)
      - use: group(width, height, depth)

  - call: zeKernelSetIndirectAccess
    params: {kernel: kernel, flags: indirect_access}
    rules:
      - use: live(kernel, object.kernel)
      - use: enumeration(known(flags))

  - call: zeKernelSetArgumentValue
    params: {kernel: kernel, index: size, size: size}
    source: *api
    rules:
      - use: live(kernel, object.kernel)
      - {id: level-zero/kernel/bad-index, when: index >= arity(kernel), then: invalid_kernel_argument_index, basis: documented}
      - id: level-zero/kernel/bad-argument-size
        when: built_in(kernel) and size != argument_size(kernel, index)
        then: invalid_kernel_argument_size
        basis: documented

  - call: zeCommandListAppendLaunchKernel
    params: {list: command_list, kernel: kernel, out: bool, signal: event, waits: event list}
    fails: out_of_device_memory
    rules:
      - use: kernel_on(list, kernel)
      - use: pointers(out)

  - call: zeCommandListAppendLaunchKernelWithArguments
    params: {list: command_list, kernel: kernel, width: size, height: size, depth: size, signal: event, waits: event list}
    fails: out_of_device_memory
    rules:
      - use: since(14)
      - use: kernel_on(list, kernel)
      - use: group(width, height, depth)

  - call: launch
    part: true
    params: {kernel: kernel, has_arguments: bool, rows: size}
    branches: [skip_kernel]
    rules:
      - id: level-zero/launch/skipped
        when: not built_in(kernel) and skip_kernels
        then: skip_kernel
        basis: assumed
        source: The user has asked for it.
      - id: level-zero/launch/not-built-in
        when: not built_in(kernel)
        then: unmodelled
        says: cannot run a kernel that is not built in; to go on without it, pass --skip-kernels
        basis: assumed
        source: The simulator runs no SPIR-V.
      - id: level-zero/launch/missing-argument
        when: not has_arguments
        then: undefined
        answer: invalid_argument
        says: launches {kernel} before all its arguments are set
        basis: assumed
        source: The header gives an argument no default.
      - id: level-zero/launch/unusual
        when: rows > 1
        then: unmodelled
        says: is not modelled for a built-in kernel with more than one dimension
        basis: assumed
        source: The built-in kernels have one dimension.

  - call: kernel_pointer
    part: true
    params: {list: command_list, ptr: pointer, size: size, align: size, writes: bool}
    rules:
      - use: operand(list, ptr, size, writes, false)
      - id: level-zero/launch/misaligned
        when: ptr % align != 0
        then: undefined
        answer: invalid_argument
        says: is given {ptr}, which is not aligned to {align} bytes
        basis: assumed
        source: SPIR-V leaves an access that is less aligned than its type undefined.
