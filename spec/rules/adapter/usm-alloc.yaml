version: 1
checks:
  - check: allocation
    params: {size: size, align: size}
    source: unified-runtime scripts/core/usm.yml
    rules:
      - id: usm/alignment-power-of-two
        when: align != 0 and not power_of_two(align)
        then: invalid_value
        says: asks for an alignment of {align}, which is not a power of two
        basis: documented
      - id: usm/zero-size
        when: size == 0
        then: invalid_usm_size
        says: asks for zero bytes
        basis: documented
      - id: usm/alignment-too-large
        when: align > 64 KiB
        then: invalid_value
        says: asks for an alignment of {align}, which is over the limit
        basis: assumed
        source: unified-runtime scripts/core/usm.yml gives the code and leaves the limit to the device.

  - check: host_room
    params: {size: size}
    rules:
      - id: usm/host-full
        when: size > host.available
        then: [out_of_host_memory, out_of_device_memory, out_of_resources, invalid_usm_size]
        says: asks for {size} bytes, and the host has {host.available} free
        basis: assumed
        source: >-
          unified-runtime scripts/core/usm.yml gives invalid_usm_size above the largest allocation, and lists
          out-of-memory codes with no condition.

calls:
  - call: usm_host_alloc
    params: {context: context, size: size, align: size}
    fails: out_of_host_memory
    rules:
      - use: context(context)
      - use: allocation(size, align)
      - use: host_room(size)

  - call: usm_device_alloc
    params: {context: context, device: device, size: size, align: size}
    fails: out_of_device_memory
    rules:
      - use: context(context)
      - use: device(device)
      - use: allocation(size, align)
      - use: member(context, device)
      - use: not_lost(device)
      - id: usm/device-full
        when: size > available(device)
        then: [out_of_device_memory, out_of_resources, invalid_usm_size]
        says: asks for {size} bytes, and {device} has {available(device)} free
        basis: assumed
        source: >-
          unified-runtime scripts/core/usm.yml gives invalid_usm_size above the largest allocation, and lists
          out-of-memory codes with no condition.

  - call: usm_shared_alloc
    params: {context: context, device: device, size: size, align: size}
    fails: out_of_host_memory
    rules:
      - use: context(context)
      - use: device(device)
      - use: allocation(size, align)
      - use: member(context, device)
      - id: usm/no-shared-memory
        when: not has_shared_memory(device)
        then: invalid_operation
        says: finds that {device} has no shared memory
        basis: documented
        source: unified-runtime scripts/core/usm.yml
      - use: not_lost(device)
      - use: host_room(size)

  - call: usm_free
    params: {context: context, ptr: pointer}
    source: SYCL 2020, section 4.8.3.6, memory deallocation functions
    rules:
      - use: pointer(ptr)
      - use: context(context)
      - id: usm/freed-twice
        when: freed(ptr)
        then: undefined
        finding: double-free
        says: frees {ptr} a second time
        basis: documented
      - id: usm/free-foreign
        when: kind(ptr) in [memory.unknown, memory.mapped]
        then: [invalid_mem_object, invalid_value]
        says: is given {ptr}, which no usm call allocated
        basis: documented
        source: unified-runtime source/adapters/level_zero/v2/usm.cpp; source/adapters/cuda/usm.cpp
      - id: usm/free-registered
        when: kind(ptr) == memory.registered
        then: undefined
        says: frees {ptr}, which must be unregistered instead
        basis: documented
        source: sycl_ext_oneapi_register_host_memory
      - id: usm/free-interior
        when: ptr != base(ptr)
        then: [invalid_mem_object, invalid_value]
        says: is given {ptr}, which is not the start of the allocation
        basis: assumed
        source: The answer for a foreign pointer, and the CUDA driver's for an interior one.
      - id: usm/free-in-another-context
        when: home(ptr) != native(context)
        then: undefined
        finding: wrong-context
        says: frees {ptr} through {context}, but it belongs to {home(ptr)}
        basis: documented
      - id: usm/free-in-use
        when: in_use(ptr)
        then: proceed
        finding: free-in-use
        says: frees {ptr} while commands still use it
        basis: documented
        source: SYCL 2020, section 4.8.3.6; Unified Runtime waits instead, so it is not portable

  - call: pointer_info
    params: {context: context, ptr: pointer}
    branches: [unknown_pointer]
    rules:
      - use: pointer(ptr)
      - use: context(context)
      - id: usm/query-unknown
        when: kind(ptr) in [memory.unknown, memory.mapped] or home(ptr) != native(context)
        then: unknown_pointer
        basis: documented
        source: SYCL 2020, section 4.8.4, unified shared memory pointer queries
