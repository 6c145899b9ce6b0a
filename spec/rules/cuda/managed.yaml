version: 1
checks:
  - check: managed
    params: {ptr: pointer, size: size}
    source: &driver NVIDIA driver 580
    rules:
      - {id: cuda/managed/not-managed, when: kind(ptr) != memory.managed, then: invalid_value, basis: measured}
      - {id: cuda/managed/past-the-end, when: size > room(ptr), then: invalid_value, basis: measured}

  # The simulated host has one NUMA node.
  - check: numa_node
    params: {place: location, id: int}
    rules:
      - use: argument(place != location.numa_node or id == 0)

calls:
  - call: cuMemPrefetchAsync
    params: {ptr: pointer, size: size, device: int, stream: stream}
    rules:
      - use: stream(stream)
      - use: argument(ptr != null and size != 0)
      - {use: device(device), when: device != -1}
      - use: managed(ptr, size)

  - call: cuMemPrefetchAsync_v2
    params: {ptr: pointer, size: size, place: location, id: int, flags: size, stream: stream}
    rules:
      - use: argument(known(place))
      - use: stream(stream)
      - use: argument(ptr != null and size != 0 and flags == 0)
      - {use: device(id), when: place == location.device}
      - use: numa_node(place, id)
      - use: managed(ptr, size)

  - call: cuMemAdvise
    params: {ptr: pointer, size: size, advice: advice, device: int}
    rules:
      - use: context
      - use: argument(ptr != null and size != 0 and known(advice))
      - {use: device(device), when: "device != -1 and advice in [advice.prefer, advice.accessed_by, advice.not_accessed_by]"}
      - use: managed(ptr, size)

  - call: cuMemAdvise_v2
    params: {ptr: pointer, size: size, advice: advice, place: location, id: int}
    source: *driver
    rules:
      - use: argument(known(place))
      - use: context
      - use: argument(ptr != null and size != 0 and known(advice))
      - use: argument(id >= 0 and id < device_count)
        when: place == location.device and advice in [advice.prefer, advice.accessed_by, advice.not_accessed_by]
      - {use: "numa_node(place, id)", when: advice == advice.prefer}
      - use: argument(place in [location.device, location.host])
        when: advice in [advice.accessed_by, advice.not_accessed_by]
      - use: managed(ptr, size)
