# What the driver remembers of hints about managed memory, and its attachment to streams.
version: 1
setups:
  three-pages:
    - size = 3 * page_size
    - m, out = [cuMemAllocManaged(size, CU_MEM_ATTACH_GLOBAL), pages(16)]
    - cpu, nowhere = [0xffff_ffff, 0xffff_fffe]
cases:
  - id: cuda/managed/range/holds-only-for-all-its-pages
    needs: shared_memory
    with: three-pages
    steps:
      - cuMemAdvise(m + page_size - 1, 2, CU_MEM_ADVISE_SET_READ_MOSTLY, 0)
      - cuMemRangeGetAttribute(out, 4, CU_MEM_RANGE_ATTRIBUTE_READ_MOSTLY, m, 2 * page_size)
      - cuMemRangeGetAttribute(out + 4, 4, CU_MEM_RANGE_ATTRIBUTE_READ_MOSTLY, m, 2 * page_size + 1)
      - cuMemAdvise(m, 1, CU_MEM_ADVISE_UNSET_READ_MOSTLY, 0)
      - cuMemRangeGetAttribute(out + 8, 4, CU_MEM_RANGE_ATTRIBUTE_READ_MOSTLY, m + page_size, 1)
      - cuMemRangeGetAttribute(out + 12, 4, CU_MEM_RANGE_ATTRIBUTE_READ_MOSTLY, m + 8, 1)
      - assert peek(out, 16) == words(1, 0, 1, 0)
  - id: cuda/managed/range/places
    needs: shared_memory
    with: three-pages
    steps:
      - outs, lengths = [[out, out + 4, out + 8, out + 12], [4, 4, 4, 4]]
      - asked = [CU_MEM_RANGE_ATTRIBUTE_PREFERRED_LOCATION, CU_MEM_RANGE_ATTRIBUTE_PREFERRED_LOCATION_TYPE,
        CU_MEM_RANGE_ATTRIBUTE_LAST_PREFETCH_LOCATION, CU_MEM_RANGE_ATTRIBUTE_LAST_PREFETCH_LOCATION_TYPE]
      - cuMemRangeGetAttributes(outs, lengths, asked, 4, m, size)
      - assert peek(out, 16) == words(nowhere, 0, nowhere, 0)
      - cuMemAdvise(m, size, CU_MEM_ADVISE_SET_PREFERRED_LOCATION, CU_DEVICE_CPU)
      - cuMemPrefetchAsync_v2(m, size, CUmemLocation(CU_MEM_LOCATION_TYPE_DEVICE, 0), 0, null)
      - cuMemRangeGetAttributes(outs, lengths, asked, 4, m, size)
      - assert peek(out, 16) == words(cpu, CU_MEM_LOCATION_TYPE_HOST, 0, CU_MEM_LOCATION_TYPE_DEVICE)
      - cuMemAdvise(m, 1, CU_MEM_ADVISE_UNSET_PREFERRED_LOCATION, 0)
      - cuMemPrefetchAsync(m, 1, CU_DEVICE_CPU, null)
      - cuMemRangeGetAttributes(outs, lengths, asked, 4, m, size)
      - assert peek(out, 16) == words(nowhere, 0, nowhere, 0)
  - id: cuda/managed/range/ids
    needs: shared_memory and devices >= 2
    with: three-pages
    steps:
      - cuMemAdvise(m, size, CU_MEM_ADVISE_SET_PREFERRED_LOCATION, 1)
      - cuMemPrefetchAsync(m, size, 0, null)
      - cuMemRangeGetAttribute(out, 4, CU_MEM_RANGE_ATTRIBUTE_PREFERRED_LOCATION_ID, m, size)
      - cuMemRangeGetAttribute(out + 4, 4, CU_MEM_RANGE_ATTRIBUTE_LAST_PREFETCH_LOCATION_ID, m, size)
      - assert peek(out, 8) == words(1, 0)
  - id: cuda/managed/range/id-of-no-device
    about: It is -2 for no place, and -1 for the host.
    needs: shared_memory
    with: three-pages
    for: {attribute: [CU_MEM_RANGE_ATTRIBUTE_PREFERRED_LOCATION_ID, CU_MEM_RANGE_ATTRIBUTE_LAST_PREFETCH_LOCATION_ID]}
    steps:
      - cuMemRangeGetAttribute(out, 4, attribute, m, size)
      - cuMemAdvise_v2(m, size, CU_MEM_ADVISE_SET_PREFERRED_LOCATION, CUmemLocation(CU_MEM_LOCATION_TYPE_HOST, 5))
      - cuMemPrefetchAsync(m, size, CU_DEVICE_CPU, null)
      - cuMemRangeGetAttribute(out + 4, 4, attribute, m, size)
      - assert peek(out, 8) == words(nowhere, cpu)
  - id: cuda/managed/range/numa-node
    about: A prefetch to a node is remembered. Advice that names one is neither checked nor kept.
    needs: shared_memory
    with: three-pages
    for: {type: [CU_MEM_LOCATION_TYPE_HOST_NUMA, CU_MEM_LOCATION_TYPE_HOST_NUMA_CURRENT]}
    steps:
      - cuMemAdvise_v2(m, 0, CU_MEM_ADVISE_SET_READ_MOSTLY, CUmemLocation(CU_MEM_LOCATION_TYPE_HOST)) -> invalid_value
      - cuMemAdvise_v2(m, 0, CU_MEM_ADVISE_SET_READ_MOSTLY, CUmemLocation(type))
      - cuMemAdvise_v2(m, size, CU_MEM_ADVISE_SET_PREFERRED_LOCATION, CUmemLocation(type))
      - cuMemPrefetchAsync_v2(m, size, CUmemLocation(type), 0, null)
      - cuMemRangeGetAttribute(out, 4, CU_MEM_RANGE_ATTRIBUTE_PREFERRED_LOCATION, m, size)
      - cuMemRangeGetAttribute(out + 4, 4, CU_MEM_RANGE_ATTRIBUTE_LAST_PREFETCH_LOCATION_TYPE, m, size)
      - assert peek(out, 8) == words(nowhere, type)
  - id: cuda/managed/range/accessed-by
    needs: shared_memory
    with: three-pages
    steps:
      - cuMemAdvise(m, size, CU_MEM_ADVISE_SET_ACCESSED_BY, 0)
      - cuMemRangeGetAttribute(out, 8, CU_MEM_RANGE_ATTRIBUTE_ACCESSED_BY, m, size)
      - cuMemAdvise(m, 1, CU_MEM_ADVISE_UNSET_ACCESSED_BY, 0)
      - cuMemRangeGetAttribute(out + 8, 4, CU_MEM_RANGE_ATTRIBUTE_ACCESSED_BY, m, size)
      - assert peek(out, 16) == words(0, nowhere, nowhere, 0)
  - id: cuda/managed/range/host-is-listed-last
    needs: shared_memory
    with: three-pages
    steps:
      - cuMemAdvise(m, size, CU_MEM_ADVISE_SET_ACCESSED_BY, CU_DEVICE_CPU)
      - cuMemAdvise(m, size, CU_MEM_ADVISE_SET_ACCESSED_BY, 0)
      - cuMemRangeGetAttribute(out, 12, CU_MEM_RANGE_ATTRIBUTE_ACCESSED_BY, m, size)
      - assert peek(out, 12) == words(0, cpu, nowhere)
  - id: cuda/managed/range/refused
    needs: shared_memory
    with: three-pages
    steps:
      - cuMemRangeGetAttribute(out, 8, CU_MEM_RANGE_ATTRIBUTE_READ_MOSTLY, m, size) -> invalid_value
      - cuMemRangeGetAttribute(out, 0, CU_MEM_RANGE_ATTRIBUTE_ACCESSED_BY, m, size) -> invalid_value
      - cuMemRangeGetAttribute(out, 6, CU_MEM_RANGE_ATTRIBUTE_ACCESSED_BY, m, size) -> invalid_value
      - cuMemRangeGetAttribute(out, 4, 0, m, size) -> invalid_value
      - cuMemRangeGetAttribute(out, 4, CU_MEM_RANGE_ATTRIBUTE_READ_MOSTLY, cuMemAlloc(8), 8) -> invalid_value
      - cuMemRangeGetAttribute(out, 4, CU_MEM_RANGE_ATTRIBUTE_READ_MOSTLY, m, size)
  - id: cuda/managed/attach/any-way
    needs: shared_memory
    with: three-pages
    for: {flags: [CU_MEM_ATTACH_GLOBAL, CU_MEM_ATTACH_HOST, CU_MEM_ATTACH_SINGLE]}
    steps:
      - s = cuStreamCreate(CU_STREAM_NON_BLOCKING)
      - cuStreamAttachMemAsync(s, m, 0, flags)
      - cuStreamAttachMemAsync(s, m, size, flags)
      - cuMemsetD32Async(m, 7, 1, s)
      - cuStreamSynchronize(s)
      - assert peek(m, 4) == words(7)
  - id: cuda/managed/attach/refused
    needs: shared_memory
    with: three-pages
    steps:
      - cuStreamAttachMemAsync(null, m, size - 1, CU_MEM_ATTACH_GLOBAL) -> invalid_value
      - cuStreamAttachMemAsync(null, cuMemAlloc(8), 0, CU_MEM_ATTACH_GLOBAL) -> invalid_value
      - cuStreamAttachMemAsync(null, m, 0, CU_MEM_ATTACH_SINGLE) -> invalid_value
      - cuStreamAttachMemAsync(CU_STREAM_LEGACY, m, 0, CU_MEM_ATTACH_SINGLE)
      - cuStreamAttachMemAsync(CU_STREAM_PER_THREAD, m, 0, CU_MEM_ATTACH_SINGLE)
      - cuStreamAttachMemAsync(null, m, size, CU_MEM_ATTACH_GLOBAL)
  - id: cuda/managed/attach/not-one-flag
    needs: shared_memory
    with: three-pages
    for: {flags: [0, 3, 8]}
    steps:
      - cuStreamAttachMemAsync(null, m, 0, flags) -> undefined
  - id: cuda/managed/attach/unmodelled
    about: Attribute 89 says whether a device can use managed memory beside the host.
    needs: shared_memory
    simulate: {cuda_attributes: {89: 0}}
    with: three-pages
    steps:
      - cuStreamAttachMemAsync(null, m, 0, CU_MEM_ATTACH_HOST) -> not_supported
  - id: cuda/managed/advice/refused-by-location
    needs: shared_memory
    with: three-pages
    steps:
      - there = CUmemLocation(CU_MEM_LOCATION_TYPE_HOST)
      - cuMemAdvise_v2(m, size, 0, there) -> invalid_value
      - cuMemAdvise_v2(m, size, CU_MEM_ADVISE_SET_PREFERRED_LOCATION, CUmemLocation(CU_MEM_LOCATION_TYPE_HOST_NUMA, 99)) -> invalid_value
      - cuMemAdvise_v2(cuMemAlloc(8), 8, CU_MEM_ADVISE_SET_READ_MOSTLY, there) -> invalid_value
      - cuMemPrefetchAsync_v2(cuMemAlloc(8), 8, there, 0, null) -> invalid_value
      - cuMemAdvise_v2(m, size, CU_MEM_ADVISE_SET_READ_MOSTLY, there)
  - id: cuda/managed/range/nothing-asked
    needs: shared_memory
    with: three-pages
    steps:
      - asked = CU_MEM_RANGE_ATTRIBUTE_READ_MOSTLY
      - cuMemRangeGetAttribute(out, 4, asked, m, 0) -> invalid_value
      - cuMemRangeGetAttribute(null, 4, asked, m, size) -> invalid_value
      - cuMemRangeGetAttributes([out], [4], [asked], 1, m, 0) -> invalid_value
      - cuMemRangeGetAttributes([out], [4], [asked], 1, cuMemAlloc(8), 8) -> invalid_value
      - cuMemRangeGetAttributes([out], [4], [asked], 1, m, size)

  - id: cuda/managed/no-concurrent-access
    needs: shared_memory
    simulate: {cuda_attributes: {89: 0}}
    steps:
      - m = cuMemAllocManaged(page_size, CU_MEM_ATTACH_GLOBAL)
      - own, host = [CUmemLocation(CU_MEM_LOCATION_TYPE_DEVICE, 0), CUmemLocation(CU_MEM_LOCATION_TYPE_HOST)]
      - cuMemPrefetchAsync(m, 1, 0, null) -> invalid_device | invalid_value
      - cuMemPrefetchAsync(m, 1, CU_DEVICE_CPU, null) -> invalid_device | invalid_value
      - cuMemPrefetchAsync_v2(m, 1, own, 0, null) -> invalid_device | invalid_value
      - cuMemPrefetchAsync_v2(m, 1, host, 0, null) -> invalid_device | invalid_value
      - cuMemAdvise(m, 1, CU_MEM_ADVISE_SET_PREFERRED_LOCATION, 0) -> invalid_device | invalid_value
      - cuMemAdvise_v2(m, 1, CU_MEM_ADVISE_SET_ACCESSED_BY, own) -> invalid_device | invalid_value
      - cuMemAdvise(m, 1, CU_MEM_ADVISE_SET_PREFERRED_LOCATION, CU_DEVICE_CPU)
      - cuMemAdvise(m, 1, CU_MEM_ADVISE_SET_READ_MOSTLY, 0)
      - cuMemAdvise_v2(m, 1, CU_MEM_ADVISE_SET_ACCESSED_BY, host)
      - cuMemAdvise_v2(m, 1, CU_MEM_ADVISE_SET_READ_MOSTLY, own)
