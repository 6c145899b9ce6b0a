version: 1
checks:
  - check: group
    params: {kernel: kernel, width: size, height: size, depth: size}
    source: &api Level Zero 1.17, ze_api.h
    rules:
      - id: level-zero/kernel/bad-group
        when: width * height * depth == 0 or width * height * depth > largest_group(kernel)
        then: [invalid_group_size_dimension, invalid_argument]
        basis: documented
      - id: level-zero/kernel/not-the-required-group
        when: >-
          required_side(kernel, 0) != 0
          and (width != required_side(kernel, 0) or height != required_side(kernel, 1) or depth != required_side(kernel, 2))
        then: invalid_group_size_dimension
        basis: documented
        source: Intel's compute-runtime, kernel_imp.cpp

  - check: local
    params: {bytes: size}
    rules:
      - id: level-zero/kernel/too-much-local-memory
        when: bytes > limit.local_memory
        then: out_of_device_memory
        says: needs {bytes} bytes of local memory, and a work-group has {limit.local_memory}
        basis: documented
        source: Intel's compute-runtime, module_imp.cpp and cmdlist_hw_xehp_and_later.inl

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
        says: cannot build the module
        basis: documented
      - id: level-zero/module/not-native
        when: not is_spirv
        then: invalid_native_binary
        says: cannot load the module
        basis: documented

  - call: zeModuleDynamicLink
    params: {out: bool, modules: module list}
    fails: module_link_failure
    rules: [use: pointers(out)]
  - {call: listed_module, part: true, params: {module: module}, rules: [use: "live(module, object.module)"]}
  - call: linking
    part: true
    params: {is_whole: bool}
    source: *api
    rules:
      - {id: level-zero/module/unresolved, when: not is_whole, then: module_link_failure, says: cannot link the modules, basis: documented}

  - call: zeModuleGetNativeBinary
    params: {module: module, out: bool}
    rules:
      - use: live(module, object.module)
      - use: pointers(out)
      - id: level-zero/module/machine-code
        when: not has_source(module)
        then: unmodelled
        says: is not modelled for a module of machine code
        basis: assumed
        source: The simulator does not keep machine code.

  - call: zeModuleGetGlobalPointer
    params: &symbol {module: module, out: bool, found: bool}
    source: *api
    rules:
      - use: live(module, object.module)
      - use: pointers(out)
      - {id: level-zero/module/no-such-variable, when: not found, then: invalid_global_name, basis: documented}

  - call: zeModuleGetFunctionPointer
    params: *symbol
    source: *api
    rules:
      - use: live(module, object.module)
      - use: pointers(out)
      - {id: level-zero/module/no-such-function, when: not found, then: invalid_function_name, basis: documented}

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
    params: {module: module, out: bool, flags: kernel_flags, found: bool, local: size}
    fails: out_of_host_memory
    source: *api
    rules:
      - use: live(module, object.module)
      - use: pointers(out)
      - use: enumeration(known(flags))
      - {id: level-zero/kernel/not-linked, when: has_imports(module), then: invalid_module_unlinked, basis: documented}
      - {id: level-zero/kernel/no-such-name, when: not found, then: invalid_kernel_name, basis: documented}
      - use: local(local)

  - {call: zeKernelDestroy, params: {kernel: kernel}, rules: [use: "destroyable(kernel, object.kernel)"]}

  - call: zeKernelGetProperties
    params: &kernel {kernel: kernel, out: bool}
    rules: &of_kernel
      - use: live(kernel, object.kernel)
      - use: pointers(out)
  - {call: zeKernelGetName, params: *kernel, rules: *of_kernel}
  - {call: zeKernelGetSourceAttributes, params: *kernel, rules: *of_kernel}
  - {call: zeKernelGetIndirectAccess, params: *kernel, rules: *of_kernel}
  - {call: zeKernelSuggestMaxCooperativeGroupCount, params: *kernel, rules: *of_kernel}

  - {call: zeKernelSetGlobalOffsetExp, params: {kernel: kernel}, rules: [use: "live(kernel, object.kernel)"]}
  - call: zeKernelSetCacheConfig
    params: {kernel: kernel, flags: size}
    rules:
      - use: live(kernel, object.kernel)
      - use: enumeration(flags <= 3)

  - call: zeKernelSuggestGroupSize
    params: {kernel: kernel, out: bool, x: size, y: size, z: size}
    rules:
      - use: live(kernel, object.kernel)
      - use: pointers(out)

  - call: zeKernelSetGroupSize
    params: {kernel: kernel, width: size, height: size, depth: size}
    rules:
      - use: live(kernel, object.kernel)
      - use: group(kernel, width, height, depth)

  - call: zeKernelSetIndirectAccess
    params: {kernel: kernel, flags: indirect_access}
    rules:
      - use: live(kernel, object.kernel)
      - use: enumeration(known(flags))

  - call: zeKernelSetArgumentValue
    params: {kernel: kernel, index: size, size: size}
    source: Intel's compute-runtime, kernel_imp.cpp
    rules:
      - use: live(kernel, object.kernel)
      - {id: level-zero/kernel/bad-index, when: index >= arity(kernel), then: invalid_argument, basis: documented}
      # A value that is too long is cut.
      - id: level-zero/kernel/bad-argument-size
        when: size < argument_size(kernel, index)
        then: undefined
        answer: invalid_argument
        says: gives {size} bytes for argument {index} of {kernel}, which has {argument_size(kernel, index)}
        basis: documented

  - call: zeCommandListAppendLaunchKernel
    params: &launch {list: command_list, kernel: kernel, out: bool, signal: event, waits: event list}
    fails: out_of_device_memory
    rules: &launch_rules
      - use: kernel_on(list, kernel)
      - use: pointers(out)
  - {call: zeCommandListAppendLaunchCooperativeKernel, params: *launch, fails: out_of_device_memory, rules: *launch_rules}
  - {call: zeCommandListAppendLaunchKernelWithParameters, params: *launch, fails: out_of_device_memory, rules: *launch_rules}

  - call: zeCommandListAppendLaunchKernelWithArguments
    params: {list: command_list, kernel: kernel, width: size, height: size, depth: size, signal: event, waits: event list}
    fails: out_of_device_memory
    rules:
      - use: since(14)
      - use: kernel_on(list, kernel)
      - use: group(kernel, width, height, depth)

  # `at_once` is the number of work-groups of a cooperative launch.
  - call: launch
    part: true
    params: {list: command_list, kernel: kernel, has_arguments: bool, rows: size, at_once: size}
    branches: [skip_kernel]
    rules:
      - id: level-zero/launch/skipped
        when: not built_in(kernel) and skip_kernels or not can_run(kernel) and skip_unsupported_kernels
        then: skip_kernel
        basis: assumed
        source: The user has asked for it.
      - id: level-zero/launch/cannot-run
        when: not can_run(kernel)
        then: unmodelled
        says: cannot run the kernel; to go on without it, pass --skip-unsupported-kernels
        basis: assumed
        source: The simulator runs only SPIR-V, and not all of that.
      - id: level-zero/launch/on-a-copy-engine
        when: copy_only(list)
        then: undefined
        answer: invalid_argument
        says: launches {kernel} on {list}, whose queue group only copies
        basis: documented
        source: *api
      - use: local(local_memory(kernel))
      - id: level-zero/launch/too-many-to-cooperate
        when: at_once > limit.resident_groups
        then: invalid_argument
        says: is given {at_once} work-groups, and {limit.resident_groups} run at once
        basis: documented
        source: Intel's compute-runtime, cmdlist_hw.inl
      - id: level-zero/launch/missing-argument
        when: not has_arguments
        then: undefined
        answer: invalid_argument
        says: launches {kernel} before all its arguments are set
        basis: assumed
        source: The header gives an argument no default.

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
