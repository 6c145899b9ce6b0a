# Virtual and physical memory, and memory that other processes open.
version: 1
checks:
  - check: pages
    params: {size: size}
    source: &driver Intel's compute-runtime, context.cpp
    rules:
      - {id: level-zero/virtual/whole-pages, when: size == 0 or size % limit.page != 0, then: unsupported_size, basis: documented}

  - check: range
    params: {context: context, ptr: pointer, size: size}
    source: *driver
    rules:
      - use: live(context, object.context)
      - use: pointers(ptr != null)
      - use: pages(size)
      - {id: level-zero/virtual/misaligned, when: ptr % limit.page != 0, then: unsupported_alignment, basis: documented}
      - {id: level-zero/virtual/not-reserved, when: size > reserved_room(ptr), then: invalid_argument, basis: documented}

calls:
  - call: zeVirtualMemQueryPageSize
    params: {context: context, device: device, size: size, out: bool}
    rules:
      # The API has an error for a size of zero, which Intel's driver takes and its tests pass.
      - use: place(context, device, out)

  - call: zeVirtualMemReserve
    params: {context: context, size: size, out: bool}
    fails: out_of_host_memory
    source: *driver
    rules:
      - use: live(context, object.context)
      - use: pointers(out)
      - {id: level-zero/virtual/odd-reservation, when: size == 0 or size % host.page_size != 0, then: unsupported_size, basis: documented}

  - call: zeVirtualMemFree
    params: &range {context: context, ptr: pointer, size: size}
    source: *driver
    rules:
      - use: live(context, object.context)
      - use: pointers(ptr != null)
      - use: shape(size, 0)
      - id: level-zero/virtual/not-a-reservation
        when: not starts_reservation(ptr) or size != reserved_room(ptr)
        then: invalid_argument
        basis: documented

  - call: zePhysicalMemCreate
    params: {context: context, device: device, out: bool, flags: size, size: size}
    fails: out_of_device_memory
    rules:
      - use: place(context, device, out)
      - use: enumeration(flags <= 3)
      - use: pages(size)
      - id: level-zero/physical/on-the-host
        when: flags >= 2
        then: unmodelled
        says: is not modelled for physical memory of the host
        basis: assumed
        source: Only a device's memory can be mapped here.

  - call: zePhysicalMemDestroy
    params: {context: context, physical: physical}
    rules:
      - use: live(context, object.context)
      - use: destroyable(physical, object.physical)

  - call: zeVirtualMemMap
    params: {context: context, ptr: pointer, size: size, physical: physical, offset: size, access: size}
    fails: out_of_device_memory
    source: *driver
    rules:
      - use: live(physical, object.physical)
      - use: enumeration(access <= 2)
      - use: range(context, ptr, size)
      - {id: level-zero/virtual/misaligned-offset, when: offset % limit.page != 0, then: unsupported_alignment, basis: documented}
      - id: level-zero/virtual/no-room
        when: offset + size > physical_size(physical) or has_mapping(ptr, size)
        then: invalid_argument
        says: is given a range that is mapped already, or that runs past the end of {physical}
        basis: documented

  - call: zeVirtualMemUnmap
    params: *range
    rules:
      - use: range(context, ptr, size)
      # Intel's driver passes over the holes of the range.
      - id: level-zero/virtual/unmap-a-part
        when: cuts_mapping(ptr, size)
        then: unmodelled
        says: is not modelled for a part of a mapping
        basis: assumed
        source: A mapping ends as a whole here.
      - id: level-zero/virtual/unmap-in-use
        when: mapping_in_use(ptr, size)
        then: proceed
        finding: free-in-use
        says: unmaps {ptr} while commands still use it
        basis: documented
        source: &api Level Zero 1.17, ze_api.h

  - call: zeVirtualMemSetAccessAttribute
    params: {context: context, ptr: pointer, size: size, access: size}
    rules:
      - use: enumeration(access <= 2)
      - use: range(context, ptr, size)

  - call: zeVirtualMemGetAccessAttribute
    params: {context: context, ptr: pointer, size: size, out: bool}
    rules:
      - use: pointers(out)
      - use: range(context, ptr, size)

  - call: zeMemGetIpcHandle
    params: {context: context, ptr: pointer, out: bool}
    source: *driver
    rules:
      - use: live(context, object.context)
      - use: pointers(out and ptr != null)
      - {id: level-zero/ipc/unknown-pointer, when: owner(ptr) == null, then: invalid_argument, basis: documented}
      - id: level-zero/ipc/other-memory
        when: kind(ptr) != memory.device or has_mapping(ptr, 1)
        then: unmodelled
        says: is not modelled for anything but an allocation of device memory
        basis: assumed
        source: Only that can be shared here.

  - call: zeMemOpenIpcHandle
    params: {context: context, device: device, out: bool, flags: size, is_there: bool}
    fails: out_of_device_memory
    source: *driver
    rules:
      - use: place(context, device, out)
      - use: enumeration(flags <= 3)
      - {id: level-zero/ipc/bad-handle, when: not is_there, then: invalid_argument, basis: documented}

  - call: zeMemCloseIpcHandle
    params: {context: context, ptr: pointer}
    source: *api
    rules:
      - use: live(context, object.context)
      - use: pointers(ptr != null)
      - id: level-zero/ipc/not-open
        when: not is_opened(ptr)
        then: undefined
        answer: invalid_argument
        says: closes {ptr}, which no handle has opened
        basis: documented

  - {call: zeMemPutIpcHandle, params: {context: context}, rules: [use: "live(context, object.context)"]}
