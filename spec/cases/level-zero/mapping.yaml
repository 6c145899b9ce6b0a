# Virtual and physical memory, and memory that other processes open. A case frees its own reservations.
version: 1
setups:
  virtual:
    - page = zeVirtualMemQueryPageSize(ctx, dev, 1)
    - v, m = [zeVirtualMemReserve(ctx, null, 4 * page), zePhysicalMemCreate(ctx, dev, ze_physical_mem_desc_t(size=2 * page))]
cases:
  # The loader's checks refuse this size before a driver sees it, so only the simulator is asked.
  - id: level-zero/virtual/page-for-no-bytes
    needs: findings
    steps:
      - assert zeVirtualMemQueryPageSize(ctx, dev, 0) > 0
  - id: level-zero/virtual/reserve
    with: virtual
    steps:
      - zeVirtualMemQueryPageSize(null, dev, 1) -> invalid_null_handle
      - zeVirtualMemReserve(null, null, page) -> invalid_null_handle
      - zeVirtualMemReserve(ctx, null, page, ptr=null) -> invalid_null_pointer
      - zeVirtualMemReserve(ctx, null, 0) -> unsupported_size
      - zeVirtualMemReserve(ctx, null, page + 1) -> unsupported_size
      - zeVirtualMemFree(null, v, 4 * page) -> invalid_null_handle
      - zeVirtualMemFree(ctx, null, 4 * page) -> invalid_null_pointer
      - zeVirtualMemFree(ctx, v, 0) -> unsupported_size
      - zeVirtualMemFree(ctx, v, page) -> invalid_argument
      - zeVirtualMemFree(ctx, v + page, 3 * page) -> invalid_argument
      - zeVirtualMemFree(ctx, v, 4 * page)
  - id: level-zero/physical/create
    steps:
      - page = zeVirtualMemQueryPageSize(ctx, dev, 1)
      - zePhysicalMemCreate(null, dev, ze_physical_mem_desc_t(size=page)) -> invalid_null_handle
      - zePhysicalMemCreate(ctx, dev, ze_physical_mem_desc_t(flags=4, size=page)) -> invalid_enumeration
      - zePhysicalMemCreate(ctx, dev, ze_physical_mem_desc_t(size=0)) -> unsupported_size
      - zePhysicalMemCreate(ctx, dev, ze_physical_mem_desc_t(size=page + 1)) -> unsupported_size
      - m = zePhysicalMemCreate(ctx, dev, ze_physical_mem_desc_t(flags=1, size=page))
      - zePhysicalMemDestroy(null, m) -> invalid_null_handle
      - zePhysicalMemDestroy(ctx, null) -> invalid_null_handle
      - zePhysicalMemDestroy(ctx, m)
  - id: level-zero/virtual/map
    with: virtual
    steps:
      - zeVirtualMemMap(null, v, page, m, 0, 1) -> invalid_null_handle
      - zeVirtualMemMap(ctx, v, page, null, 0, 1) -> invalid_null_handle
      - zeVirtualMemMap(ctx, null, page, m, 0, 1) -> invalid_null_pointer
      - zeVirtualMemMap(ctx, v, page, m, 0, 3) -> invalid_enumeration
      - zeVirtualMemMap(ctx, v, page + 1, m, 0, 1) -> unsupported_size
      - zeVirtualMemMap(ctx, v + 1, page, m, 0, 1) -> unsupported_alignment
      - zeVirtualMemMap(ctx, v, page, m, 1, 1) -> unsupported_alignment
      - zeVirtualMemMap(ctx, v + 3 * page, 2 * page, m, 0, 1) -> invalid_argument
      - zeVirtualMemMap(ctx, v, 2 * page, m, page, 1) -> invalid_argument
      - zeVirtualMemMap(ctx, v + 3 * page, page, m, page, 2)
      - zeVirtualMemMap(ctx, v + 3 * page, page, m, 0, 1) -> invalid_argument
      - zeVirtualMemUnmap(ctx, null, page) -> invalid_null_pointer
      - zeVirtualMemUnmap(ctx, v + 3 * page, page)
      - zeVirtualMemFree(ctx, v, 4 * page)
  - id: level-zero/virtual/unmap-with-holes
    with: virtual
    steps:
      - zeVirtualMemMap(ctx, v + page, page, m, 0, 1)
      - zeVirtualMemMap(ctx, v + 3 * page, page, m, page, 1)
      - zeVirtualMemUnmap(ctx, v, 4 * page)
      - zeVirtualMemUnmap(ctx, v + page, page)
      - zeVirtualMemMap(ctx, v, 2 * page, m, 0, 1)
      - zeVirtualMemMap(ctx, v + 2 * page, 2 * page, m, 0, 1)
      - zeVirtualMemUnmap(ctx, v, 4 * page)
      - zeVirtualMemFree(ctx, v, 4 * page)
  - id: level-zero/virtual/unmap-beside-work
    about: The fill goes through the other mapping of the same physical memory.
    with: virtual
    steps:
      - zeVirtualMemMap(ctx, v, page, m, 0, 1)
      - zeVirtualMemMap(ctx, v + page, page, m, page, 1)
      - zeCommandListAppendMemoryFill(list, v, cell(words(7)), 4, 4)
      - zeVirtualMemUnmap(ctx, v + page, page)
      - assert read(v, 4) == words(7)
      - zeVirtualMemUnmap(ctx, v, page)
      - zeVirtualMemFree(ctx, v, 4 * page)
  - id: level-zero/virtual/bytes-stay-with-the-physical-memory
    with: virtual
    steps:
      - zeVirtualMemMap(ctx, v, 2 * page, m, 0, 1)
      - write(v + page, noise(1, 64))
      - zeVirtualMemUnmap(ctx, v, 2 * page)
      - zeVirtualMemMap(ctx, v + 2 * page, 2 * page, m, 0, 1)
      - assert read(v + 3 * page, 64) == noise(1, 64)
      - zeVirtualMemUnmap(ctx, v + 2 * page, 2 * page)
      - zeVirtualMemFree(ctx, v, 4 * page)
  - id: level-zero/virtual/access
    with: virtual
    steps:
      - zeVirtualMemMap(ctx, v, page, m, 0, 1)
      - zeVirtualMemSetAccessAttribute(ctx, v, page, 3) -> invalid_enumeration
      - zeVirtualMemSetAccessAttribute(ctx, null, page, 2) -> invalid_null_pointer
      - zeVirtualMemSetAccessAttribute(ctx, v, page, 2)
      - zeVirtualMemGetAccessAttribute(ctx, v, page, access=null) -> invalid_null_pointer
      - zeVirtualMemGetAccessAttribute(null, v, page) -> invalid_null_handle
      - assert zeVirtualMemGetAccessAttribute(ctx, v, page) == [ZE_MEMORY_ACCESS_ATTRIBUTE_READONLY, page]
      - zeVirtualMemUnmap(ctx, v, page)
      - zeVirtualMemFree(ctx, v, 4 * page)
  - id: level-zero/virtual/misuse
    needs: findings
    with: virtual
    steps:
      - zePhysicalMemCreate(ctx, dev, ze_physical_mem_desc_t(flags=2, size=page)) -> unsupported_feature
      - zePhysicalMemCreate(ctx, dev, ze_physical_mem_desc_t(flags=3, size=page)) -> unsupported_feature
      - zeVirtualMemMap(ctx, v, 2 * page, m, 0, 2)
      - write(v, bytes(1)) -> undefined
      - zeVirtualMemSetAccessAttribute(ctx, v, 2 * page, 1)
      - zeMemGetIpcHandle(ctx, v) -> unsupported_feature
      - zeVirtualMemUnmap(ctx, v, page) -> unsupported_feature
      - zeVirtualMemUnmap(ctx, v + page, 3 * page) -> unsupported_feature
      - zeCommandListAppendMemoryFill(list, v, cell(words(7)), 4, 4)
      - zeVirtualMemUnmap(ctx, v, 2 * page)
      - expect_finding("free-in-use")
      - zeVirtualMemMap(ctx, v + 2 * page, page, m, 0, 1)
      - zeCommandListAppendMemoryFill(list, v + 2 * page, cell(words(7)), 4, 4)
      - zeVirtualMemUnmap(ctx, v, 4 * page)
      - expect_finding("free-in-use")
      - zeVirtualMemFree(ctx, v, 4 * page)
  - id: level-zero/ipc/handle
    steps:
      - p = allocate(local, 64)
      - zeDriverGetIpcProperties(null) -> invalid_null_handle
      - zeDriverGetIpcProperties(drv, properties=null) -> invalid_null_pointer
      - assert zeDriverGetIpcProperties(drv).flags & ZE_IPC_PROPERTY_FLAG_MEMORY != 0
      - zeMemGetIpcHandle(null, p) -> invalid_null_handle
      - zeMemGetIpcHandle(ctx, null) -> invalid_null_pointer
      - zeMemGetIpcHandle(ctx, p, handle=null) -> invalid_null_pointer
      - zeMemGetIpcHandle(ctx, pages(64)) -> invalid_argument
      - handle = zeMemGetIpcHandle(ctx, p)
      - zeMemPutIpcHandle(null, handle) -> invalid_null_handle
      - zeMemPutIpcHandle(ctx, handle)
  - id: level-zero/ipc/open
    about: Another process would open it. The bytes are shared either way.
    needs: findings
    steps:
      - p = allocate(local, 64)
      - write(p, noise(1, 64))
      - handle = zeMemGetIpcHandle(ctx, p)
      - zeMemGetIpcHandle(ctx, allocate(host, 64)) -> unsupported_feature
      - zeMemOpenIpcHandle(null, dev, handle, 0) -> invalid_null_handle
      - zeMemOpenIpcHandle(ctx, dev, handle, 4) -> invalid_enumeration
      - zeMemOpenIpcHandle(ctx, dev, ze_ipc_mem_handle_t(), 0) -> invalid_argument
      - q = zeMemOpenIpcHandle(ctx, dev, handle, 3)
      - assert read(q, 64) == noise(1, 64)
      - zeMemCloseIpcHandle(null, q) -> invalid_null_handle
      - zeMemCloseIpcHandle(ctx, null) -> invalid_null_pointer
      - zeMemCloseIpcHandle(ctx, allocate(local, 8)) -> undefined
      - zeMemCloseIpcHandle(ctx, q)
