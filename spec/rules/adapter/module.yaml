# Modules of the user's own PTX or SPIR-V. What a kernel does with memory is checked while it runs.
version: 1
calls:
  - call: module_load
    params: {context: context, valid: bool}
    fails: out_of_host_memory
    source: unified-runtime scripts/core/program.yml
    rules:
      - use: context(context)
      - id: module/invalid
        when: not valid
        then: invalid_binary
        says: is given code that cannot be built for the context's first device
        basis: documented

  - call: module_release
    params: {module: module}
    rules:
      - use: release(module, live_module(module))

  - call: module_launch
    params:
      {queue: queue, module: module, known: bool, x: size, y: size, z: size, width: size, height: size, depth: size,
       has_buffer: bool}
    accesses_memory: true
    fails: out_of_resources
    source: CUDA C++ Programming Guide, Technical Specifications per Compute Capability
    rules:
      - use: queue(queue)
      - use: handle(module, live_module(module))
      - use: same_context(queue, module)
      - id: module/grid
        when: x == 0 or y == 0 or z == 0 or x > 2147483647 or y > 65535 or z > 65535
        then: invalid_work_dimension
        says: is given {x} by {y} by {z} blocks, and takes from 1 to 2147483647 by 65535 by 65535
        basis: documented
      - id: module/block
        when: >-
          width == 0 or height == 0 or depth == 0 or width > 1024 or height > 1024 or depth > 64
          or width * height * depth > 1024
        then: invalid_work_dimension
        says: is given blocks of {width} by {height} by {depth} threads, and takes from 1 to 1024 with at most 64 in depth
        basis: documented
      - id: module/buffer-argument
        when: has_buffer
        then: unsupported_feature
        says: is given a buffer, which has no address; give a module's kernel an allocation
        basis: assumed
        source: A module does not say whether its kernel reads or writes an argument, which a buffer's migration needs.
      - id: module/unknown-kernel
        when: not known
        then: invalid_kernel_name
        says: finds no kernel of this name in {module}
        basis: documented
        source: unified-runtime scripts/core/kernel.yml

  - call: module_kernel
    part: true
    params: {arguments_fit: bool, shared: size, most_shared: size, takes_block: bool, runs: bool}
    source: unified-runtime scripts/core/enqueue.yml
    rules:
      - id: module/wrong-arguments
        when: not arguments_fit
        then: invalid_kernel_args
        says: is given arguments whose number or sizes are not those of the kernel's parameters
        basis: assumed
        source: Unified Runtime gives this code for missing arguments, and none for extra or mistyped ones.
      - id: module/shared-memory
        when: shared > most_shared
        then: out_of_resources
        says: needs {shared} bytes of shared memory in a block, which has {most_shared}
        basis: documented
      - id: module/launch-bounds
        when: not takes_block
        then: invalid_work_dimension
        says: is given a block that the kernel's own bounds do not allow
        basis: documented
        source: PTX ISA, Performance-Tuning Directives
      - id: module/not-modelled
        when: not runs
        then: unmodelled
        says: launches a kernel that the simulator cannot run
        basis: assumed
        source: docs/kernels.md lists what is not modelled.
