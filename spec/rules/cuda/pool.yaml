version: 1
checks:
  - check: pool
    params: {pool: pool}
    rules:
      - use: started
      - use: argument(pool != null)
      - {use: dead(pool), when: pool_device(pool) < 0}

  - check: has_pools
    params: {device: int}
    rules:
      - id: cuda/pool/unsupported
        when: attribute(device, device_attribute.memory_pools) == 0
        then: not_supported
        basis: documented
        source: CUDA Driver API, stream ordered memory allocator

  - check: pool_device
    params: {device: int}
    source: &driver NVIDIA driver 580
    rules:
      - {id: cuda/pool/bad-device, when: device < 0 or device >= device_count, then: invalid_value, basis: measured}

  - check: pool_site
    params: {place: location, id: int}
    rules:
      - {use: pool_device(id), when: place == location.device}
      - id: cuda/pool/bad-numa-node
        when: place == location.numa_node and id != 0
        then: invalid_value
        basis: assumed
        source: A simulated host has one NUMA node.
      - {use: has_pools(id), when: place == location.device}

  # Allocation types: 1 is pinned, 2 is managed.
  - check: pool_query
    params: {out: bool, place: location, id: int, allocation_type: size}
    rules:
      - use: started
      - use: out(out)
      - {id: cuda/pool/of-the-current-node, when: place == location.current_numa_node, then: not_supported, basis: measured, source: *driver}
      - id: cuda/pool/bad-location
        when: >-
          allocation_type not in [1, 2] or not (place in [location.device, location.host, location.numa_node]
          or allocation_type == 2 and size(place) == 0)
        then: invalid_value
        basis: measured
        source: NVIDIA driver 580; CUDA Driver API, cuMemGetMemPool
      - use: pool_site(place, id)

calls:
  - call: cuMemAllocAsync
    params: {out: bool, size: size, stream: stream}
    fails: out_of_memory
    rules:
      - use: stream(stream)
      - use: out(out)
      - use: has_pools(device_of(stream_context(stream)))
      - use: may_be_empty(size)
      - use: fits(size, available(device_of(stream_context(stream))))
      - use: fits(size, pool_room(chosen_pool(device_of(stream_context(stream)))))

  - call: cuMemAllocFromPoolAsync
    params: {out: bool, size: size, pool: pool, stream: stream}
    fails: out_of_memory
    rules:
      - use: stream(stream)
      - use: out(out)
      - use: pool(pool)
      - use: may_be_empty(size)
      - use: fits(size, pool_room(pool))
      - {use: "fits(size, host.available)", when: is_host_pool(pool) or is_managed_pool(pool)}
      - {use: "fits(size, available(pool_device(pool)))", when: not is_host_pool(pool) and not is_managed_pool(pool)}

  - call: cuMemFreeAsync
    params: {ptr: pointer, stream: stream}
    source: *driver
    rules:
      - use: stream(stream)
      - use: freeable(ptr, kind(ptr) in [memory.device, memory.pooled, memory.managed])
      - {id: cuda/pool/free-managed, when: kind(ptr) == memory.managed and not is_pooled(ptr), then: not_supported, basis: measured}

  - call: cuDeviceGetDefaultMemPool
    params: {out: bool, device: int}
    rules:
      - use: device_query(out, device)
      - use: has_pools(device)

  - call: cuDeviceGetMemPool
    params: {out: bool, device: int}
    rules:
      - use: started
      - use: out(out)
      - use: pool_device(device)
      - use: has_pools(device)

  - call: cuMemGetDefaultMemPool
    params: {out: bool, place: location, id: int, allocation_type: size}
    rules:
      - use: pool_query(out, place, id, allocation_type)

  - call: cuMemGetMemPool
    params: {out: bool, place: location, id: int, allocation_type: size}
    rules:
      - use: pool_query(out, place, id, allocation_type)

  - call: cuDeviceSetMemPool
    params: {device: int, pool: pool}
    rules:
      - use: pool(pool)
      - use: pool_device(device)
      - id: cuda/pool/of-another-device
        when: pool_device(pool) != device or pool_place(pool) != location.device
        then: invalid_value
        basis: documented
        source: CUDA Driver API, cuDeviceSetMemPool

  - call: cuMemSetMemPool
    params: {place: location, id: int, allocation_type: size, pool: pool}
    rules:
      - use: pool_query(true, place, id, allocation_type)
      - use: pool(pool)
      - use: argument(pool_place(pool) == place and is_managed_pool(pool) == (allocation_type == 2))
      - {use: argument(pool_device(pool) == id), when: place == location.device}

  - call: cuMemPoolCreate
    params: {out: bool, allocation_type: size, handle_types: size, place: location, id: int, limit: size}
    fails: out_of_memory
    rules:
      - use: started
      - use: out(out)
      - use: argument(allocation_type == 1 and handle_types in [0, 1, 8] and place in [location.device, location.host, location.numa_node])
        when: allocation_type != 2
      - {use: argument(handle_types == 0 and limit == 0 and size(place) <= 4), when: allocation_type == 2}
      - use: argument(place != location.host or handle_types == 0)
      - use: pool_site(place, id)

  - call: cuMemPoolDestroy
    params: {pool: pool}
    source: *driver
    rules:
      - {use: dead_again(pool), when: pool_device(pool) < 0}
      - use: pool(pool)
      - {id: cuda/pool/destroy-default, when: is_default_pool(pool), then: invalid_value, basis: measured}

  - call: cuMemPoolGetAttribute
    params: {pool: pool, attribute: pool_attribute, out: bool}
    rules:
      - use: pool(pool)
      - use: out(out)
      - use: argument(known(attribute))

  - call: cuMemPoolSetAttribute
    params: {pool: pool, attribute: pool_attribute, has_value: bool, value: size}
    source: *driver
    rules:
      - use: pool(pool)
      - use: argument(known(attribute))
      - id: cuda/pool/null-value
        when: not has_value
        then: undefined
        answer: invalid_value
        says: is given no value to set
        basis: assumed
        source: Driver 580 crashes.
      - id: cuda/pool/read-only-attribute
        when: >-
          attribute in [pool_attribute.reserved, pool_attribute.used]
          or attribute in [pool_attribute.reserved_high, pool_attribute.used_high] and value != 0
        then: invalid_value
        basis: measured

  - call: cuMemPoolTrimTo
    params: {pool: pool, keep: size}
    rules:
      - use: pool(pool)

  - call: cuMemPoolSetAccess
    params: {pool: pool, count: size}
    rules:
      - use: pool(pool)
      - use: argument(count > 0)

  - call: pool_guest
    part: true
    params: {pool: pool, place: location, id: int, access: pool_access}
    source: *driver
    rules:
      - use: argument(known(access))
      - {id: cuda/pool/guest-is-no-device, when: place != location.device, then: not_supported, basis: measured}
      - use: device(id)
      - {id: cuda/pool/read-only-access, when: access == pool_access.read, then: not_supported, basis: measured}
      - {id: cuda/pool/guest-of-the-host, when: is_host_pool(pool), then: proceed, basis: assumed, source: Every device can reach pinned memory.}
      - {id: cuda/pool/own-device-shut-out, when: id == pool_device(pool) and access == pool_access.none, then: invalid_device, basis: measured}
      - id: cuda/pool/guest-has-no-link
        when: id != pool_device(pool) and access != pool_access.none and not can_access(id, pool_device(pool))
        then: invalid_device
        basis: assumed
        source: The CUDA Programming Guide requires a link, and names no code.

  - call: cuMemPoolGetAccess
    params: {out: bool, pool: pool, place: location, id: int}
    rules:
      - use: pool(pool)
      - use: out(out)
      - use: argument(known(place))
      - {use: pool_device(id), when: place == location.device}
