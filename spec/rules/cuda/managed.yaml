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

  - check: concurrent
    params: {device: int}
    rules:
      - id: cuda/managed/no-concurrent-access
        when: attribute(device, device_attribute.concurrent_managed) == 0
        then: [invalid_device, invalid_value]
        says: needs device {device} to use managed memory beside the host, which it cannot
        basis: assumed
        source: CUDA Driver API, cuMemPrefetchAsync and cuMemAdvise, which require the attribute and assign no code.

  - check: prefetch
    params: {ptr: pointer, size: size, place: location, id: int, flags: size, stream: stream}
    rules:
      - use: argument(known(place))
      - use: stream(stream)
      - use: argument(ptr != null and size != 0 and flags == 0)
      - {use: device(id), when: place == location.device}
      - use: numa_node(place, id)
      - use: managed(ptr, size)
      - {use: concurrent(id), when: place == location.device}
      - use: concurrent(device_of(stream_context(stream)))

  - check: advisable
    params: {ptr: pointer, size: size}
    rules:
      - use: managed(ptr, size)
      - {id: cuda/managed/advice-for-a-pool, when: is_pooled(ptr), then: not_supported, basis: measured, source: *driver}

calls:
  - call: cuMemPrefetchAsync
    params: {ptr: pointer, size: size, device: int, stream: stream}
    rules:
      - use: stream(stream)
      - use: argument(ptr != null and size != 0)
      - {use: device(device), when: device != -1}
      - use: managed(ptr, size)
      - {use: concurrent(device), when: device != -1}
      - use: concurrent(device_of(stream_context(stream)))

  - call: cuMemPrefetchAsync_v2
    params: {ptr: pointer, size: size, place: location, id: int, flags: size, stream: stream}
    rules:
      - use: prefetch(ptr, size, place, id, flags, stream)

  - call: cuMemPrefetchBatchAsync
    params: {is_whole: bool, flags: size, stream: stream, is_legacy: bool}
    rules:
      - use: stream(stream)
      - use: argument(is_whole and flags == 0 and not is_legacy)
  - call: batch_prefetch
    part: true
    params: {ptr: pointer, size: size, place: location, id: int, stream: stream}
    rules:
      - use: prefetch(ptr, size, place, id, 0, stream)

  - call: cuMemAdvise
    params: {ptr: pointer, size: size, advice: advice, device: int}
    rules:
      - use: context
      - use: argument(ptr != null and size != 0 and known(advice))
      - {use: device(device), when: "device != -1 and advice in [advice.prefer, advice.accessed_by, advice.not_accessed_by]"}
      - use: advisable(ptr, size)
      - {use: concurrent(device), when: "device != -1 and advice in [advice.prefer, advice.accessed_by]"}

  - call: cuMemAdvise_v2
    params: {ptr: pointer, size: size, advice: advice, place: location, id: int}
    source: *driver
    rules:
      - use: argument(known(place))
      - use: context
      - use: argument(ptr != null and known(advice))
      - use: argument(id >= 0 and id < device_count)
        when: place == location.device and advice in [advice.prefer, advice.accessed_by, advice.not_accessed_by]
      - {use: "numa_node(place, id)", when: advice == advice.prefer}
      - use: argument(place in [location.device, location.host])
        when: advice in [advice.accessed_by, advice.not_accessed_by]
      - id: cuda/managed/advice-for-a-numa-node
        when: place in [location.numa_node, location.current_numa_node]
        then: success
        basis: measured
        source: NVIDIA driver 580. The documentation says that the advice is kept.
      - use: argument(size != 0)
      - use: advisable(ptr, size)
      - {use: concurrent(id), when: "place == location.device and advice in [advice.prefer, advice.accessed_by]"}

  - call: cuStreamAttachMemAsync
    params: {stream: stream, ptr: pointer, size: size, flags: size}
    source: *driver
    rules:
      - use: stream(stream)
      - id: cuda/managed/attach-flags
        when: flags not in [1, 2, 4]
        then: undefined
        answer: invalid_value
        says: is given the flags {flags}, and needs just one of the CU_MEM_ATTACH flags
        basis: assumed
        source: Driver 580 crashes when it is given no flag on the legacy stream.
      - use: managed(ptr, size)
      - id: cuda/managed/attach-without-concurrent-access
        when: attribute(device_of(stream_context(stream)), device_attribute.concurrent_managed) == 0
        then: unmodelled
        says: is not modelled for a device that cannot use managed memory beside the host
        basis: assumed
        source: Only there does an attachment restrict who may use the memory.
      - {id: cuda/managed/attach-a-part, when: size != 0 and size != room(base(ptr)), then: invalid_value, basis: measured}
      # It is accepted for the same stream under the name CU_STREAM_LEGACY.
      - {id: cuda/managed/attach-to-the-null-stream, when: flags == 4 and stream == null, then: invalid_value, basis: measured}

  - call: cuMemRangeGetAttribute
    params: &range {ptr: pointer, size: size, count: size}
    rules: &range_rules
      - use: started
      - use: argument(size != 0 and count != 0)
      - use: managed(ptr, size)
  - {call: cuMemRangeGetAttributes, params: *range, rules: *range_rules}

  - call: range_attribute
    part: true
    params: {attribute: range_attribute, out: bool, length: size}
    rules:
      - use: out(out)
      - use: argument(known(attribute))
      - id: cuda/managed/wrong-room-for-attribute
        when: length == 0 or length % 4 != 0 or length != 4 and attribute != range_attribute.accessed_by
        then: invalid_value
        basis: measured
        source: NVIDIA driver 580; CUDA Driver API, cuMemRangeGetAttribute
