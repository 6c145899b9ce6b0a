version: 1
checks:
  - check: registration
    params: {context: context}
    rules:
      - id: register/unsupported
        when: not has_registration(context)
        then: unsupported_feature
        says: finds a device in {context} that cannot use registered memory
        basis: documented
        source: sycl_ext_oneapi_register_host_memory

calls:
  - call: register_host_memory
    params: {context: context, ptr: pointer, size: size, writable: bool, flags: register_flags}
    fails: out_of_resources
    source: sycl_ext_oneapi_register_host_memory
    rules:
      - use: pointer(ptr)
      - use: context(context)
      - use: flags(known(flags))
      - id: register/zero-size
        when: size == 0
        then: invalid_value
        says: is given zero bytes
        basis: documented
        source: unified-runtime scripts/core/exp-usm-host-alloc-register.yml
      - use: registration(context)
      - id: register/wraps
        when: ptr + size > 0xffff_ffff_ffff_ffff
        then: invalid_value
        says: is given a range that wraps around the address space
        basis: documented
      - id: register/whole-pages
        when: ptr % host.page_size != 0 or size % host.page_size != 0
        then: invalid_value
        says: needs an address and a size that are multiples of {host.page_size}
        basis: documented
      - id: register/read-only-unsupported
        when: has(flags, register_flags.read_only) and not has_read_only_registration(context)
        then: unsupported_feature
        says: finds a device in {context} that cannot use read-only registered memory
        basis: assumed
        source: The CUDA driver has a device attribute for it, and refuses the flag without it.
      - id: register/overlap
        when: first_overlap(ptr, size) != null
        then: undefined
        says: registers a range that overlaps {first_overlap(ptr, size)}
        basis: documented
      - id: register/read-only-pages
        when: not writable and not has(flags, register_flags.read_only)
        then: undefined
        says: registers pages that the host cannot write, without the read-only flag
        basis: documented

  - call: unregister_host_memory
    params: {context: context, ptr: pointer}
    source: unified-runtime scripts/core/exp-usm-host-alloc-register.yml
    rules:
      - use: pointer(ptr)
      - use: context(context)
      - use: registration(context)
      - id: register/not-registered
        when: kind(ptr) != memory.registered
        then: invalid_value
        says: is given {ptr}, which is not registered
        basis: documented
      - id: register/not-the-base
        when: ptr != base(ptr)
        then: invalid_value
        says: is given {ptr}, which is not the start of the range
        basis: documented
        source: unified-runtime scripts/core/exp-usm-host-alloc-register.yml; sycl_ext_oneapi_register_host_memory
      - id: register/another-context
        when: home(ptr) != native(context)
        then: invalid_value
        says: is given {context}, but {ptr} belongs to {home(ptr)}
        basis: documented
        source: unified-runtime scripts/core/exp-usm-host-alloc-register.yml; sycl_ext_oneapi_register_host_memory
      - id: register/unregister-in-use
        when: in_use(ptr)
        then: proceed
        finding: free-in-use
        says: unregisters {ptr} while commands still use it
        basis: documented
        source: sycl_ext_oneapi_register_host_memory
