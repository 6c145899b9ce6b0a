# Mapping the program's own memory.
version: 1
cases:
  - id: level-zero/map/keeps-the-address
    needs: host_registration
    steps:
      - h = pages(2 * page_size)
      - assert map_pages(h, 2 * page_size, 0) == h
      - assert zeMemGetAllocProperties(ctx, h + page_size)[0].type == ZE_MEMORY_TYPE_HOST
  - id: level-zero/map/keeps-the-bytes
    needs: host_registration
    steps:
      - h = pages(page_size)
      - poke(h, noise(1, 64))
      - assert read(map_pages(h, page_size, 0), 64) == noise(1, 64)
  - id: level-zero/map/free-leaves-the-memory
    needs: host_registration
    steps:
      - h = allocate(mapped, page_size)
      - write(h, noise(1, 64))
      - zeMemFree(ctx, h)
      - assert peek(h, 64) == noise(1, 64)
      - assert zeMemGetAllocProperties(ctx, h)[0].type == ZE_MEMORY_TYPE_UNKNOWN
      - map_pages(h, page_size, 0)
  - id: level-zero/map/neighbours
    needs: host_registration
    steps:
      - h = pages(2 * page_size)
      - map_pages(h, page_size, 0)
      - assert map_pages(h + page_size, page_size, 0) == h + page_size
  - id: level-zero/map/huge-pages
    needs: host_registration
    steps:
      - h = huge_pages(2 MiB)
      - assert map_pages(h, 2 MiB, 0) == h
  - id: level-zero/map/fill-to-the-last-byte
    needs: host_registration
    steps:
      - h = allocate(mapped, page_size)
      - zeCommandListAppendMemoryFill(list, h + page_size - 4, cell(words(7)), 4, 4)
      - assert read(h + page_size - 8, 8) == words(0, 7)
  - id: level-zero/map/host-allocation
    about: The host can use its pages, but they are the driver's.
    needs: findings and host_registration
    steps:
      - map_pages(zeMemAllocHost(ctx, ze_host_mem_alloc_desc_t(), page_size, page_size), page_size, 0) -> undefined
      - map_pages(pages(page_size), page_size, 0)
  - id: level-zero/map/whole-pages
    needs: findings and host_registration
    steps:
      - h = pages(2 * page_size)
      - map_pages(h + 1, page_size, 0) -> undefined
      - map_pages(h, page_size + 1, 0) -> undefined
      - map_pages(h, page_size, 0)
  - id: level-zero/map/overlap
    needs: findings and host_registration
    steps:
      - h = pages(2 * page_size)
      - map_pages(h + page_size, page_size, 0)
      - map_pages(h, 2 * page_size, 0) -> undefined
      - map_pages(h, page_size, 0)
  - id: level-zero/map/device-memory
    needs: findings and host_registration
    steps:
      - map_pages(allocate(local, 64 KiB), page_size, 0) -> undefined
      - map_pages(pages(page_size), page_size, 0)
  - id: level-zero/map/read-only/needs-the-flag
    about: Intel's driver answers as the operating system does, which may map the pages all the same.
    needs: findings and host_registration and read_only_registration
    steps:
      - h = read_only_pages(noise(1, page_size))
      - map_pages(h, page_size, 0) -> out_of_host_memory
      - map_pages(h, page_size, ZE_HOST_MEM_ALLOC_FLAG_MEM_READ_ONLY)
      - assert read(h, 64) == noise(1, 64)
  - id: level-zero/map/read-only/is-not-written
    needs: findings and host_registration and read_only_registration
    steps:
      - h = pages(page_size)
      - map_pages(h, page_size, ZE_HOST_MEM_ALLOC_FLAG_MEM_READ_ONLY)
      - write(h, bytes(1)) -> undefined
      - assert read(h, 1) == bytes(0)
  - id: level-zero/map/unsupported
    needs: findings and not host_registration
    steps:
      - allocate(mapped, page_size) -> unsupported_feature
      - allocate(host, page_size)
  - id: level-zero/map/first-device-alone
    needs: findings and host_registration and devices >= 2
    steps:
      - h, far = [allocate(mapped, page_size), new_list(device(1))]
      - zeCommandListAppendMemoryCopy(far, h, pages(8), 8) -> out_of_device_memory
      - m = zeModuleCreate(ctx, device(1), ze_module_desc_t(inputSize=spirv_size, pInputModule=spirv), log=null)[0]
      - k = zeKernelCreate(m, ze_kernel_desc_t(pKernelName="drygpu_iota"))
      - zeKernelSetArgumentValue(k, 0, 8, cell(h))
      - zeKernelSetArgumentValue(k, 1, 4, cell(5))
      - zeKernelSetArgumentValue(k, 2, 8, cell(1))
      - zeCommandListAppendLaunchKernel(far, k, ze_group_count_t(1, 1, 1)) -> undefined
      - zeCommandListAppendMemoryCopy(list, h, pages(8), 8)
