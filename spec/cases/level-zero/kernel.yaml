# Modules, kernels and launches.
version: 1
setups:
  iota:
    - p = allocate(local, 80)
    - k = new_kernel("drygpu_iota")
    - groups = ze_group_count_t(2, 1, 1)
    - zeKernelSetGroupSize(k, 16, 1, 1)
    - zeKernelSetArgumentValue(k, 0, 8, cell(p))
    - zeKernelSetArgumentValue(k, 1, 4, cell(5))
    - zeKernelSetArgumentValue(k, 2, 8, cell(20))
cases:
  - id: level-zero/module/create
    steps:
      - zeModuleCreate(null, dev, ze_module_desc_t(inputSize=spirv_size, pInputModule=spirv), log=null) -> invalid_null_handle
      - zeModuleCreate(ctx, null, ze_module_desc_t(inputSize=spirv_size, pInputModule=spirv), log=null) -> invalid_null_handle
      - zeModuleCreate(ctx, dev, null, log=null) -> invalid_null_pointer
      - zeModuleCreate(ctx, dev, ze_module_desc_t(inputSize=spirv_size), log=null) -> invalid_null_pointer
      - zeModuleCreate(ctx, dev, ze_module_desc_t(pInputModule=spirv), log=null) -> invalid_size
      - zeModuleCreate(ctx, dev, ze_module_desc_t(format=2, inputSize=spirv_size, pInputModule=spirv), log=null) -> invalid_enumeration
      - zeModuleCreate(ctx, dev, ze_module_desc_t(inputSize=spirv_size, pInputModule=spirv), log=null)
  - id: level-zero/module/not-spirv
    steps:
      - junk = ze_module_desc_t(inputSize=64, pInputModule=cell(noise(1, 64)))
      - zeModuleCreate(ctx, dev, junk, log=null) -> module_build_failure | invalid_argument
      - zeModuleCreate(ctx, dev, ze_module_desc_t(inputSize=spirv_size, pInputModule=spirv), log=null)
  - id: level-zero/module/log
    steps:
      - m, log = zeModuleCreate(ctx, dev, ze_module_desc_t(inputSize=spirv_size, pInputModule=spirv))
      - zeModuleBuildLogDestroy(null) -> invalid_null_handle
      - zeModuleBuildLogDestroy(log)
  - id: level-zero/module/names
    steps:
      - zeModuleGetKernelNames(null, 8) -> invalid_null_handle
      - n, names = zeModuleGetKernelNames(zeModuleCreate(ctx, dev, ze_module_desc_t(inputSize=spirv_size, pInputModule=spirv), log=null)[0], 8)
      - assert n == 3 and any(name == "drygpu_add" for name in names)
  - id: level-zero/module/destroy
    steps:
      - zeModuleDestroy(null) -> invalid_null_handle
      - zeModuleDestroy(zeModuleCreate(ctx, dev, ze_module_desc_t(inputSize=spirv_size, pInputModule=spirv), log=null)[0])
  - id: level-zero/module/destroy-before-its-kernels
    needs: findings
    steps:
      - m = zeModuleCreate(ctx, dev, ze_module_desc_t(inputSize=spirv_size, pInputModule=spirv), log=null)[0]
      - k = zeKernelCreate(m, ze_kernel_desc_t(pKernelName="drygpu_add"))
      - zeModuleDestroy(m)
      - expect_finding("free-in-use")
      - zeKernelDestroy(k)
      - zeKernelDestroy(k) -> undefined
  - id: level-zero/kernel/create
    steps:
      - m = zeModuleCreate(ctx, dev, ze_module_desc_t(inputSize=spirv_size, pInputModule=spirv), log=null)[0]
      - zeKernelCreate(null, ze_kernel_desc_t(pKernelName="drygpu_add")) -> invalid_null_handle
      - zeKernelCreate(m, ze_kernel_desc_t()) -> invalid_null_pointer
      - zeKernelCreate(m, ze_kernel_desc_t(flags=4, pKernelName="drygpu_add")) -> invalid_enumeration
      - zeKernelCreate(m, ze_kernel_desc_t(pKernelName="drygpu_sub")) -> invalid_kernel_name
      - zeKernelCreate(m, ze_kernel_desc_t(pKernelName="drygpu_add"))
  - id: level-zero/kernel/properties
    steps:
      - zeKernelGetProperties(null) -> invalid_null_handle
      - assert zeKernelGetProperties(new_kernel("drygpu_iota")).numKernelArgs == 3
  - id: level-zero/kernel/group-size
    steps:
      - k = new_kernel("drygpu_iota")
      - most = zeDeviceGetComputeProperties(dev).maxTotalGroupSize
      - zeKernelSetGroupSize(k, 0, 1, 1) -> invalid_group_size_dimension | invalid_argument
      - zeKernelSetGroupSize(k, most, 2, 1) -> invalid_group_size_dimension
      - zeKernelSetGroupSize(k, 16, 1, 1)
  - id: level-zero/kernel/suggested-group-size
    steps:
      - x, y, z = zeKernelSuggestGroupSize(new_kernel("drygpu_iota"), 1000, 1, 1)
      - assert 1000 % x == 0 and y == 1 and z == 1
  - id: level-zero/kernel/argument/index
    steps:
      - k = new_kernel("drygpu_iota")
      - zeKernelSetArgumentValue(k, 3, 8, cell(1)) -> invalid_kernel_argument_index | invalid_argument
      - zeKernelSetArgumentValue(k, 2, 8, cell(1))
  - id: level-zero/kernel/argument/size
    needs: findings
    steps:
      - k = new_kernel("drygpu_iota")
      - zeKernelSetArgumentValue(k, 1, 3, cell(1)) -> undefined
      - zeKernelSetArgumentValue(k, 1, 8, cell(1))
      - zeKernelSetArgumentValue(k, 1, 4, cell(1))
  - id: level-zero/kernel/indirect-access
    steps:
      - k = new_kernel("drygpu_iota")
      - zeKernelSetIndirectAccess(k, 8) -> invalid_enumeration
      - zeKernelSetIndirectAccess(k, 7)
  - id: level-zero/launch/arguments
    with: iota
    steps:
      - zeCommandListAppendLaunchKernel(null, k, groups) -> invalid_null_handle
      - zeCommandListAppendLaunchKernel(list, null, groups) -> invalid_null_handle
      - zeCommandListAppendLaunchKernel(list, k, null) -> invalid_null_pointer
      - zeCommandListAppendLaunchKernel(list, k, groups, null, 1, null) -> invalid_size
      - zeCommandListAppendLaunchKernel(list, k, groups)
  - id: level-zero/launch/iota
    with: iota
    for: {kind: [local, host, shared, mapped]}
    needs: (shared_memory or kind != shared) and (host_registration or kind != mapped)
    steps:
      - q = allocate(kind, 128)
      - write(q, noise(1, 128))
      - zeKernelSetArgumentValue(k, 0, 8, cell(q))
      - zeCommandListAppendLaunchKernel(list, k, groups)
      - assert read(q, 128) == patch(noise(1, 128), 0, iota(5, 20))
  - id: level-zero/launch/fewer-groups
    with: iota
    steps:
      - write(p, noise(1, 80))
      - zeCommandListAppendLaunchKernel(list, k, ze_group_count_t(1, 1, 1))
      - assert read(p, 80) == patch(noise(1, 80), 0, iota(5, 16))
  - id: level-zero/launch/takes-the-arguments-of-the-moment
    with: iota
    steps:
      - zeCommandListAppendLaunchKernel(list, k, groups)
      - zeKernelSetArgumentValue(k, 1, 4, cell(9))
      - assert read(p, 80) == iota(5, 20)
  - id: level-zero/launch/add
    with: iota
    steps:
      - add = new_kernel("drygpu_add")
      - zeKernelSetGroupSize(add, 16, 1, 1)
      - zeKernelSetArgumentValue(add, 0, 8, cell(p))
      - zeKernelSetArgumentValue(add, 1, 4, cell(100))
      - zeKernelSetArgumentValue(add, 2, 8, cell(20))
      - zeCommandListAppendLaunchKernel(list, k, groups)
      - zeCommandListAppendLaunchKernel(list, add, groups)
      - assert read(p, 80) == iota(105, 20)
  - id: level-zero/launch/copy
    with: iota
    steps:
      - q = allocate(host, 80)
      - copy = new_kernel("drygpu_copy")
      - zeKernelSetGroupSize(copy, 16, 1, 1)
      - zeKernelSetArgumentValue(copy, 0, 8, cell(q))
      - zeKernelSetArgumentValue(copy, 1, 8, cell(p))
      - zeKernelSetArgumentValue(copy, 2, 8, cell(20))
      - zeCommandListAppendLaunchKernel(list, k, groups)
      - zeCommandListAppendLaunchKernel(list, copy, groups)
      - assert read(q, 80) == iota(5, 20)
  - id: level-zero/launch/missing-argument
    with: iota
    needs: findings
    steps:
      - zeCommandListAppendLaunchKernel(list, new_kernel("drygpu_iota"), groups) -> undefined
      - zeCommandListAppendLaunchKernel(list, k, groups)
  - id: level-zero/launch/misaligned
    with: iota
    needs: findings
    steps:
      - zeCommandListAppendLaunchKernel(list, k, groups)
      - zeKernelSetArgumentValue(k, 0, 8, cell(allocate(local, 128) + 2))
      - zeCommandListAppendLaunchKernel(list, k, groups) -> undefined
  - id: level-zero/launch/on-another-device
    with: iota
    needs: findings and devices >= 2
    steps:
      - zeCommandListAppendLaunchKernel(new_list(device(1)), k, groups) -> undefined
      - zeCommandListAppendLaunchKernel(list, k, groups)
  - id: level-zero/launch/global-offset
    with: iota
    steps:
      - write(p, noise(1, 80))
      - zeKernelSetGlobalOffsetExp(null, 4, 0, 0) -> invalid_null_handle
      - zeKernelSetGlobalOffsetExp(k, 4, 0, 0)
      - zeCommandListAppendLaunchKernel(list, k, ze_group_count_t(1, 1, 1))
      - assert read(p, 80) == patch(noise(1, 80), 16, iota(9, 16))
  - id: level-zero/launch/with-parameters
    with: iota
    steps:
      - zeCommandListAppendLaunchKernelWithParameters(list, null, groups, null) -> invalid_null_handle
      - zeCommandListAppendLaunchKernelWithParameters(list, k, null, null) -> invalid_null_pointer
      - zeCommandListAppendLaunchKernelWithParameters(list, k, groups, null)
      - assert read(p, 80) == iota(5, 20)
  - id: level-zero/launch/cooperative
    with: iota
    steps:
      - zeKernelSuggestMaxCooperativeGroupCount(null) -> invalid_null_handle
      - zeKernelSuggestMaxCooperativeGroupCount(k, groups=null) -> invalid_null_pointer
      - zeCommandListAppendLaunchCooperativeKernel(list, null, groups) -> invalid_null_handle
      - zeCommandListAppendLaunchCooperativeKernel(list, k, null) -> invalid_null_pointer
      - most = zeKernelSuggestMaxCooperativeGroupCount(k)
      - zeCommandListAppendLaunchCooperativeKernel(list, k, ze_group_count_t(most + 1, 1, 1)) -> invalid_argument
      - zeCommandListAppendLaunchCooperativeKernel(list, k, ze_group_count_t(most, 1, 1))
      - assert read(p, 80) == iota(5, 20)
  - id: level-zero/launch/on-a-copy-engine
    needs: findings
    with: iota
    steps:
      - copies = zeCommandListCreateImmediate(ctx, dev, ze_command_queue_desc_t(ordinal=1))
      - zeCommandListAppendLaunchKernel(copies, k, groups) -> undefined
      - zeCommandListAppendLaunchKernel(list, k, groups)
  - id: level-zero/kernel/settings
    with: iota
    steps:
      - zeKernelSetCacheConfig(null, 1) -> invalid_null_handle
      - zeKernelSetCacheConfig(k, 4) -> invalid_enumeration
      - zeKernelSetCacheConfig(k, 3)
      - zeKernelSetIndirectAccess(k, 5)
      - assert zeKernelGetIndirectAccess(k) == 5
      - zeKernelGetIndirectAccess(null) -> invalid_null_handle
      - zeKernelGetIndirectAccess(k, flags=null) -> invalid_null_pointer
      - zeKernelGetSourceAttributes(null, null) -> invalid_null_handle
      - zeKernelGetSourceAttributes(k, null, size=null) -> invalid_null_pointer
      - zeKernelGetSourceAttributes(k, null)
