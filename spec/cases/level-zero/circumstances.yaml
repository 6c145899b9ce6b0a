# Faults, unusual machines and misuse. Only the simulator runs these.
version: 1
cases:
  - id: level-zero/init/no-visible-device
    bare: true
    simulate: {visible_devices: "999"}
    steps:
      - zeInit(0) -> uninitialized
  - id: level-zero/init/one-visible-device
    bare: true
    simulate: {visible_devices: "0"}
    steps:
      - zeInit(0)
  - id: level-zero/device/lost
    simulate: {faults: ["lose:0:zeDeviceGetStatus:2"]}
    steps:
      - zeDeviceGetStatus(dev)
      - zeContextGetStatus(ctx)
      - zeDeviceGetStatus(dev) -> device_lost
      - zeContextGetStatus(ctx) -> device_lost
      - zeCommandListAppendBarrier(list) -> device_lost
  - id: level-zero/map/read-only-unsupported
    needs: host_registration
    simulate: {read_only_registration: false}
    steps:
      - h = pages(page_size)
      - map_pages(h, page_size, ZE_HOST_MEM_ALLOC_FLAG_MEM_READ_ONLY) -> unsupported_feature
      - map_pages(h, page_size, 0)
  - id: level-zero/launch/skipped
    simulate: {skip_kernels: true}
    steps:
      - m = zeModuleCreate(ctx, dev, ze_module_desc_t(inputSize=len(spirv_sample), pInputModule=cell(spirv_sample)), log=null)[0]
      - k, p = [zeKernelCreate(m, ze_kernel_desc_t(pKernelName="count")), allocate(host, 8)]
      - poke(p, words(1, 1))
      - zeKernelSetArgumentValue(k, 0, 4, cell(2))
      - zeKernelSetArgumentValue(k, 1, 8, cell(p))
      - zeCommandListAppendLaunchKernel(list, k, ze_group_count_t(1, 1, 1))
      - assert read(p, 8) == words(1, 1)
  - id: level-zero/launch/unsupported-skipped
    simulate: {skip_unsupported_kernels: true}
    steps:
      - m = zeModuleCreate(ctx, dev, ze_module_desc_t(inputSize=len(spirv_odd), pInputModule=cell(spirv_odd)), log=null)[0]
      - zeCommandListAppendLaunchKernel(list, zeKernelCreate(m, ze_kernel_desc_t(pKernelName="enqueues")), ze_group_count_t(1, 1, 1))
      - finish(list)
  - id: level-zero/misuse/each-has-its-own-finding
    needs: findings
    steps:
      - p, e, other = [allocate(local, 8), new_event(), new_list(dev)]
      - zeMemFree(ctx, p)
      - zeMemFree(ctx, p) -> undefined
      - expect_finding("double-free")
      - zeEventHostSignal(e)
      - zeEventDestroy(e)
      - zeEventHostSignal(e) -> undefined
      - expect_finding("use-after-free")
      - zeCommandListDestroy(other)
      - zeCommandListDestroy(other) -> undefined
      - expect_finding("double-free")
