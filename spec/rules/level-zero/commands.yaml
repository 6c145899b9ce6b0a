# Immediate command lists, and the commands that move bytes.
version: 1
checks:
  - check: list
    params: {list: command_list}
    rules:
      - use: live(list, object.command_list)
      - use: working(device_of(list))

  # `size` bytes from `ptr` on, which a command touches. A copy also works where a link allows no other access.
  - check: operand
    params: {list: command_list, ptr: pointer, size: size, writes: bool, copies: bool}
    source: &api Level Zero 1.17, ze_api.h
    rules:
      - use: not_freed(ptr)
      - id: level-zero/memory/wild-pointer
        when: >-
          kind(ptr) in [memory.nothing, memory.unmapped]
          or (kind(ptr) in [memory.pageable, memory.imported] and size > room(ptr)
              and (not copies or reserved(ptr, size) or not host_allows(ptr, size, writes)))
        then: undefined
        answer: invalid_argument
        finding: out-of-bounds
        says: touches {size} bytes from {ptr} on, which the device cannot reach
        basis: documented
      - id: level-zero/memory/out-of-bounds
        when: kind(ptr) in [memory.device, memory.host, memory.shared] and size > room(ptr)
        then: undefined
        answer: invalid_argument
        finding: out-of-bounds
        says: touches {size} bytes from {ptr} on, and there are {room(ptr)}
        basis: documented
      - use: owned(context_of(list), ptr)
      - id: level-zero/memory/read-only
        when: writes and read_only(ptr)
        then: undefined
        answer: invalid_argument
        finding: read-only-write
        says: writes {ptr}, which is read-only for devices
        basis: documented
      - id: level-zero/map/copy-on-another-device
        when: copies and kind(ptr) == memory.imported and not maps_for(context_of(list), device_of(list))
        then: out_of_device_memory
        says: is given {ptr}, which is mapped for the context's first device alone
        basis: documented
        source: Intel's compute-runtime, context.cpp and unified_memory_manager.cpp
      - id: level-zero/map/on-another-device
        when: kind(ptr) == memory.imported and not maps_for(context_of(list), device_of(list))
        then: undefined
        answer: invalid_argument
        says: uses {ptr} from {device_of(list)}, and it is mapped for the context's first device alone
        basis: documented
        source: Intel's compute-runtime, context.cpp and unified_memory_manager.cpp
      - id: level-zero/memory/no-link
        when: >-
          kind(ptr) == memory.device
          and not (linked(device_of(list), home(ptr)) if copies else can_access(device_of(list), home(ptr)))
        then: undefined
        answer: invalid_argument
        finding: peer-not-enabled
        says: uses {ptr} from {device_of(list)}, which cannot access {home(ptr)}
        basis: documented
      - {use: working(home(ptr)), when: kind(ptr) == memory.device}

  - check: engine
    params: {ordinal: size, index: size}
    rules:
      - id: level-zero/list/no-such-queue
        when: ordinal >= limit.queue_groups or index >= limit.queues
        then: invalid_argument
        basis: documented
        source: Intel's compute-runtime, device.cpp

  - check: queue_settings
    params: {context: context, device: device, out: bool, valid: bool, ordinal: size, index: size}
    rules:
      - use: place(context, device, out)
      - use: enumeration(valid)
      - use: engine(ordinal, index)

  - check: only_immediate
    params: {list: command_list}
    source: *api
    rules:
      - {id: level-zero/list/not-immediate, when: not immediate(list), then: invalid_argument, basis: documented}

calls:
  - call: zeCommandListCreateImmediate
    params:
      {context: context, device: device, out: bool, ordinal: size, index: size, flags: list_flags, mode: mode,
       priority: priority}
    fails: out_of_device_memory
    rules:
      - use: queue_settings(context, device, out, known(flags) and known(mode) and known(priority), ordinal, index)

  - call: zeCommandListDestroy
    params: {list: command_list}
    rules:
      - use: destroyable(list, object.command_list)
      - use: idle(list)

  - call: zeCommandListIsImmediate
    params: &question {list: command_list, out: bool}
    rules: &answerable
      - use: live(list, object.command_list)
      - use: pointers(out)
  - {call: zeCommandListGetDeviceHandle, params: *question, rules: *answerable}
  - {call: zeCommandListGetContextHandle, params: *question, rules: *answerable}
  - {call: zeCommandListGetOrdinal, params: *question, rules: *answerable}
  - call: zeCommandListImmediateGetIndex
    params: *question
    rules:
      - use: live(list, object.command_list)
      - use: pointers(out)
      - use: only_immediate(list)

  - call: zeCommandListHostSynchronize
    params: {list: command_list, timeout: int}
    fails: device_lost
    rules:
      - use: list(list)
      - use: only_immediate(list)

  - call: zeCommandListAppendBarrier
    params: {list: command_list, signal: event, waits: event list}
    fails: out_of_device_memory
    rules: [use: list(list)]

  - call: zeCommandListAppendMemoryRangesBarrier
    params: {list: command_list, out: bool, signal: event, waits: event list}
    fails: out_of_device_memory
    rules:
      - use: list(list)
      - use: pointers(out)

  - call: zeCommandListAppendMemoryCopyFromContext
    params: {list: command_list, dst: pointer, context: context, src: pointer, size: size, signal: event, waits: event list}
    fails: out_of_device_memory
    source: *api
    rules:
      - use: list(list)
      - use: live(context, object.context)
      - use: pointers(dst != null and src != null)
      - id: level-zero/copy/not-of-that-context
        when: owner(src) != context or size > room(src)
        then: undefined
        answer: invalid_argument
        says: reads {size} bytes from {src} on, which are no memory of {context}
        basis: documented
      - use: operand(list, dst, size, true, true)

  - call: zeCommandListAppendMemoryCopy
    params: {list: command_list, dst: pointer, src: pointer, size: size, signal: event, waits: event list}
    branches: [events_only]
    fails: out_of_device_memory
    rules:
      - use: list(list)
      - use: pointers(dst != null and src != null)
      - id: level-zero/copy/empty
        when: size == 0
        then: events_only
        basis: assumed
        source: The header assigns no code to a size of zero.
      - use: operand(list, src, size, false, true)
      - use: operand(list, dst, size, true, true)

  - call: zeCommandListAppendMemoryCopyRegion
    params:
      {list: command_list, dst: pointer, src: pointer, out: bool, same_extent: bool, size: size, signal: event,
       waits: event list}
    branches: [events_only]
    fails: out_of_device_memory
    rules:
      - use: list(list)
      - use: pointers(out and dst != null and src != null)
      - use: extents(same_extent)
      - id: level-zero/region/empty
        when: size == 0
        then: events_only
        basis: assumed
        source: The header assigns no code to an empty region.

  # The memory at one end of a copy of rows. `span` runs from the pointer to the last byte.
  - call: rows
    part: true
    params: {list: command_list, ptr: pointer, span: size, apart: bool, writes: bool}
    rules:
      - id: level-zero/region/short-pitch
        when: not apart
        then: undefined
        answer: invalid_argument
        says: is given a pitch for {ptr} that is shorter than a row or a slice
        basis: documented
        source: Intel's compute-runtime, cmdlist_hw.inl, which has no check
      - use: operand(list, ptr, span, writes, true)

  - call: ranges
    part: true
    params: {overlap: bool}
    source: *api
    rules:
      - id: level-zero/copy/overlap
        when: overlap
        then: undefined
        answer: overlapping_regions
        says: has a source and a target that overlap
        basis: documented

  - call: zeCommandListAppendMemoryFill
    params: {list: command_list, ptr: pointer, out: bool, pattern: size, size: size, signal: event, waits: event list}
    branches: [events_only]
    fails: out_of_device_memory
    source: *api
    rules:
      - use: list(list)
      - use: pointers(out and ptr != null)
      - id: level-zero/fill/bad-pattern
        when: pattern == 0 or copy_only(list) and (not power_of_two(pattern) or pattern > limit.pattern)
        then: undefined
        answer: invalid_size
        says: is given a pattern of {pattern} bytes, which {list} cannot take
        basis: documented
        source: Intel's compute-runtime, cmdlist_hw.inl, which has no check
      - {id: level-zero/fill/whole-patterns, when: size % pattern != 0, then: invalid_size, basis: documented}
      - id: level-zero/fill/empty
        when: size == 0
        then: events_only
        basis: assumed
        source: The header assigns no code to a size of zero.
      - use: operand(list, ptr, size, true, false)

  - call: zeCommandListAppendMemoryPrefetch
    params: {list: command_list, ptr: pointer, size: size}
    rules:
      - use: list(list)
      - use: pointers(ptr != null)
      - use: not_freed(ptr)
      - id: level-zero/prefetch/system-memory
        when: owner(ptr) == null
        then: invalid_argument
        basis: documented
        source: Intel's compute-runtime, cmdlist_hw.inl
      - use: owned(context_of(list), ptr)

  - call: zeCommandListAppendMemAdvise
    params: {list: command_list, device: device, ptr: pointer, size: size, advice: advice}
    rules:
      - use: list(list)
      - use: live(device, object.device)
      - use: pointers(ptr != null)
      # Intel's driver takes any advice, and Intel's runtime gives it values that the header lacks.
      - use: not_freed(ptr)
      - use: owned(context_of(list), ptr)
