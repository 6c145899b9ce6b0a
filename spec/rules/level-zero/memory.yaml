# Allocations, mapped system memory, and questions about pointers.
version: 1
checks:
  - check: shape
    params: {size: size, align: size}
    source: &api Level Zero 1.17, ze_api.h
    rules:
      - {id: level-zero/alloc/zero-size, when: size == 0, then: unsupported_size, basis: documented}
      - id: level-zero/alloc/bad-alignment
        when: align != 0 and not power_of_two(align)
        then: unsupported_alignment
        basis: documented

  - check: host_room
    params: {size: size}
    source: *api
    rules:
      - {id: level-zero/alloc/host-full, when: size > host.available, then: [out_of_host_memory, unsupported_size], basis: documented}

  - check: within_host_limit
    params: {size: size, relaxed: bool}
    rules:
      - id: level-zero/alloc/above-host-limit
        when: size > host.largest and not relaxed
        then: unsupported_size
        basis: documented
        source: Level Zero 1.17, ze_api.h, for the limit; Intel's compute-runtime, context.cpp, for the code

  - check: within_limit
    params: {device: device, size: size}
    rules:
      # Relaxing the limit raises it to the device's memory, which it is here already.
      - id: level-zero/alloc/above-limit
        when: size > largest_allocation(device)
        then: unsupported_size
        basis: documented
        source: Intel's compute-runtime, context.cpp

  - check: allocator
    params: {context: context, device: device, out: bool}
    rules:
      - id: level-zero/alloc/foreign-device
        when: object(context) == object.context and object(device) == object.device and not covers(context, device)
        then: undefined
        answer: device_lost
        finding: wrong-context
        says: uses {device} in {context}, which was made without it
        basis: documented
        source: Intel's compute-runtime, context.cpp
      - use: place(context, device, out)

  - check: mappable
    params: {ptr: pointer, size: size, flags: host_flags}
    source: &map Level Zero specification, External Memory Mapping Extension
    rules:
      - {id: level-zero/map/no-extension, when: not maps_system_memory, then: unsupported_feature, basis: documented}
      - id: level-zero/map/no-read-only
        when: has(flags, host_flags.read_only) and not maps_read_only
        then: unsupported_feature
        basis: assumed
        source: The extension assigns no code to a device that cannot protect pages.
      - id: level-zero/map/whole-pages
        when: ptr == null or size == 0 or ptr % host.page_size != 0 or size % host.page_size != 0
        then: undefined
        answer: invalid_argument
        says: needs an address and a size that are multiples of {host.page_size}
        basis: documented
        source: Intel's compute-runtime, context.cpp, which has no check
      - id: level-zero/map/overlap
        when: kind(first_overlap(ptr, size)) == memory.imported
        then: undefined
        answer: invalid_argument
        says: maps a range that overlaps {first_overlap(ptr, size)}
        basis: documented
      - id: level-zero/map/not-system-memory
        when: reserved(ptr, size)
        then: undefined
        answer: out_of_host_memory
        says: maps a range that is the driver's own memory
        basis: documented
        source: Intel's compute-runtime, context.cpp, which has no check
      - id: level-zero/map/no-access
        when: not host_allows(ptr, size, not has(flags, host_flags.read_only))
        then: out_of_host_memory
        says: is given pages that are not mapped, or are read-only without the flag that says so
        basis: documented
        source: Intel's compute-runtime, context.cpp

  - check: not_freed
    params: {ptr: pointer}
    source: *api
    rules:
      - id: level-zero/memory/use-after-free
        when: kind(ptr) == memory.freed
        then: undefined
        answer: invalid_argument
        finding: use-after-free
        says: uses {ptr} after it was freed
        basis: documented

  - check: owned
    params: {context: context, ptr: pointer}
    source: *api
    rules:
      - id: level-zero/memory/of-another-context
        when: owner(ptr) != null and owner(ptr) != context
        then: undefined
        answer: invalid_argument
        finding: wrong-context
        says: uses {ptr}, which belongs to {owner(ptr)}, in {context}
        basis: documented

  - check: freeable
    params: {context: context, ptr: pointer}
    source: *api
    rules:
      - id: level-zero/free/twice
        when: kind(ptr) == memory.freed
        then: undefined
        answer: invalid_argument
        finding: double-free
        says: frees {ptr} a second time
        basis: documented
      - id: level-zero/free/not-an-allocation
        when: base(ptr) != ptr
        then: undefined
        answer: invalid_argument
        says: frees {ptr}, which is not the start of an allocation
        basis: documented
      - use: owned(context, ptr)

  - check: unused
    params: {ptr: pointer}
    source: *api
    rules:
      - id: level-zero/free/in-use
        when: in_use(ptr)
        then: proceed
        finding: free-in-use
        says: frees {ptr} while commands still use it
        basis: documented

calls:
  - call: zeMemAllocHost
    params:
      {context: context, out: bool, flags: host_flags, size: size, align: size, relaxed: bool, maps: bool, ptr: pointer,
       length: size}
    branches: [map]
    fails: out_of_host_memory
    source: *map
    rules:
      - use: live(context, object.context)
      - use: pointers(out)
      - use: enumeration(known(flags))
      - use: shape(size, align)
      - use: within_host_limit(size, relaxed)
      - {use: "mappable(ptr, length, flags)", when: maps}
      - {id: level-zero/map/system-memory, when: maps, then: map, basis: documented}
      - use: host_room(size)

  - call: zeMemAllocDevice
    params: {context: context, device: device, out: bool, flags: device_flags, size: size, align: size, relaxed: bool}
    fails: out_of_device_memory
    source: *api
    rules:
      - use: allocator(context, device, out)
      - use: enumeration(known(flags))
      - use: shape(size, align)
      - use: within_limit(device, size)
      - {id: level-zero/alloc/device-full, when: size > available(device), then: out_of_device_memory, basis: documented}

  - call: zeMemAllocShared
    params:
      {context: context, device: device, out: bool, flags: device_flags, host_side: host_flags, size: size, align: size,
       relaxed: bool}
    fails: out_of_device_memory
    rules:
      - use: live(context, object.context)
      - {use: "allocator(context, device, out)", when: device != null}
      - use: pointers(out)
      - use: enumeration(known(flags) and known(host_side))
      - use: shape(size, align)
      - id: level-zero/alloc/no-shared-memory
        when: device != null and not has_shared_memory(device)
        then: unsupported_feature
        basis: assumed
        source: The device reports no capabilities for shared allocations.
      - {use: "within_limit(device, size)", when: device != null}
      - {use: "within_host_limit(size, relaxed)", when: device == null}
      - id: level-zero/alloc/shared-full
        when: size > host.available
        then: out_of_device_memory
        basis: documented
        source: Intel's compute-runtime, context.cpp

  - call: zeMemFree
    params: {context: context, ptr: pointer}
    rules:
      - use: live(context, object.context)
      - use: pointers(ptr != null)
      - use: freeable(context, ptr)
      - use: unused(ptr)

  - call: zeMemFreeExt
    params: {context: context, out: bool, policy: free_policy, ptr: pointer}
    branches: [wait_first]
    source: *api
    rules:
      - use: live(context, object.context)
      - use: pointers(out and ptr != null)
      - use: enumeration(known(policy))
      - use: freeable(context, ptr)
      - {id: level-zero/free/blocking, when: "has(policy, free_policy.blocking)", then: wait_first, basis: documented}
      - {use: unused(ptr), when: size(policy) == 0}

  - call: zeMemGetAllocProperties
    params: {context: context, ptr: pointer, out: bool}
    branches: [unknown_pointer]
    source: *api
    rules:
      - use: live(context, object.context)
      - use: pointers(out and ptr != null)
      - {id: level-zero/pointer/unknown, when: owner(ptr) == null, then: unknown_pointer, basis: documented}

  - call: zeMemGetAddressRange
    params: {context: context, ptr: pointer}
    rules:
      - use: live(context, object.context)
      - use: pointers(ptr != null)
      - id: level-zero/pointer/no-range
        when: owner(ptr) == null
        then: [address_not_found, unknown, invalid_argument]
        basis: documented
        source: Intel's compute-runtime, context.cpp

  - call: zeContextMakeMemoryResident
    params: &residency {context: context, device: device, ptr: pointer, size: size}
    fails: out_of_device_memory
    source: *api
    rules:
      - use: place(context, device, ptr != null)
      - use: not_freed(ptr)
      - {id: level-zero/resident/unknown-pointer, when: owner(ptr) == null, then: invalid_argument, basis: documented}
      - use: owned(context, ptr)
      - id: level-zero/resident/no-link
        when: kind(ptr) == memory.device and not linked(device, home(ptr))
        then: invalid_argument
        says: is given {ptr}, which {device} has no link to
        basis: documented
        source: Intel's compute-runtime, context.cpp

  - call: zeContextEvictMemory
    params: *residency
    rules:
      - use: place(context, device, ptr != null)
      - use: not_freed(ptr)
      - id: level-zero/evict/unknown-pointer
        when: owner(ptr) == null
        then: invalid_argument
        basis: documented
        source: Intel's compute-runtime, context.cpp
      - use: owned(context, ptr)
