# Faults, unusual machines and misuse. Only the simulator runs these.
version: 1
cases:
  - id: level-zero/init/no-visible-device
    bare: true
    simulate: {visible_devices: "99"}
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
    about: The module has only a header and the entry point of a kernel named `abc`.
    simulate: {skip_kernels: true}
    steps:
      - code = words(0x07230203, 0x10000, 0, 2, 0, 0x4000f, 6, 1, 0x636261)
      - m = zeModuleCreate(ctx, dev, ze_module_desc_t(inputSize=len(code), pInputModule=cell(code)), log=null)[0]
      - zeCommandListAppendLaunchKernel(list, zeKernelCreate(m, ze_kernel_desc_t(pKernelName="abc")), ze_group_count_t(1, 1, 1))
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
