version: 1
checks:
  - check: not_empty
    params: {size: size}
    source: &driver NVIDIA driver 580
    rules:
      - {id: cuda/alloc/zero-size, when: size == 0, then: invalid_value, basis: measured}

  - check: may_be_empty
    params: {size: size}
    source: *driver
    rules:
      - {id: cuda/alloc/zero-size-gives-null, when: size == 0, then: success, basis: measured}

  - check: fits
    params: {size: size, room: size}
    source: *driver
    rules:
      - {id: cuda/alloc/too-large, when: size > room, then: out_of_memory, basis: measured}

  # `right_kind` says whether this call frees such memory.
  - check: freeable
    params: {ptr: pointer, right_kind: bool}
    source: *driver
    rules:
      - {id: cuda/free/null, when: ptr == null, then: success, basis: measured}
      - id: cuda/free/twice
        when: kind(ptr) == memory.freed
        then: invalid_value
        finding: double-free
        says: frees {ptr} a second time
        basis: measured
      - id: cuda/free/wrong-kind
        when: not right_kind
        then: invalid_value
        finding: undefined-use
        says: cannot free {ptr}, which is {kind(ptr)} memory
        basis: measured
      - id: cuda/free/interior
        when: ptr != base(ptr)
        then: invalid_value
        finding: undefined-use
        says: is given {ptr}, which is not its start
        basis: measured

  # It comes before the gate that gives the same answer, so that the finding names the allocation.
  - check: outlived_context
    params: {ptr: pointer}
    source: *driver
    rules:
      - id: cuda/free/after-its-context
        when: health(current) in [health.inactive, health.destroyed] and kind(ptr) == memory.freed
        then: context_is_destroyed
        finding: use-after-free
        says: frees {ptr} after the end of {current}
        basis: measured

calls:
  - call: cuMemAlloc
    params: {out: bool, size: size}
    fails: out_of_memory
    rules:
      - use: context
      - use: out(out)
      - use: not_empty(size)
      - use: fits(size, available(device_of(current)))

  - call: cuMemAllocPitch
    params: {out: bool, width: size, height: size, element: size}
    fails: out_of_memory
    source: *driver
    rules:
      - use: context
      - use: out(out)
      - {id: cuda/alloc/element-size, when: "element not in [4, 8, 16]", then: invalid_value, basis: measured}
      - use: not_empty(width * height)
      - id: cuda/alloc/pitched-size-overflows
        when: (width + 511) / 512 * 512 * height > 0xffff_ffff_ffff_ffff
        then: invalid_value
        basis: measured
      - use: fits((width + 511) / 512 * 512 * height, available(device_of(current)))

  - call: cuMemAllocHost
    params: {out: bool, size: size}
    fails: out_of_memory
    rules:
      - use: context
      - use: out(out)
      - use: may_be_empty(size)
      - use: fits(size, host.available)

  - call: cuMemHostAlloc
    params: {out: bool, size: size, flags: host_flags}
    fails: out_of_memory
    rules:
      - use: context
      - use: out(out)
      - use: argument(known(flags))
      - use: may_be_empty(size)
      - use: fits(size, host.available)

  - call: cuMemAllocManaged
    params: {out: bool, size: size, flags: attachment}
    fails: out_of_memory
    rules:
      - use: out(out)
      - use: not_empty(size)
      - use: argument(known(flags))
      - use: context
      - id: cuda/alloc/no-managed-memory
        when: attribute(device_of(current), device_attribute.managed_memory) == 0
        then: not_supported
        basis: documented
        source: CUDA Driver API, cuMemAllocManaged
      - use: fits(size, host.available)

  - call: cuMemFree
    params: {ptr: pointer}
    rules:
      - use: started
      - use: outlived_context(ptr)
      - use: healthy(current)
      - use: freeable(ptr, kind(ptr) in [memory.device, memory.pooled, memory.managed])
      - id: cuda/free/pooled-in-use
        when: is_pooled(ptr) and in_use(ptr)
        then: proceed
        finding: free-in-use
        says: frees {ptr} while streams still use it, and does not wait for memory of a pool
        basis: documented
        source: CUDA Driver API, cuMemFree

  - call: cuMemFreeHost
    params: {ptr: pointer}
    rules:
      - use: started
      - use: outlived_context(ptr)
      - use: healthy(current)
      - use: freeable(ptr, kind(ptr) == memory.pinned)

  - call: cuMemGetInfo
    rules:
      - use: context
