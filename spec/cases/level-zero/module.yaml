# What modules say of their kernels, and how they are linked. Their text is in conformance/src/target/spirv.
version: 1
setups:
  sample:
    - m = zeModuleCreate(ctx, dev, ze_module_desc_t(inputSize=len(spirv_sample), pInputModule=cell(spirv_sample)), log=null)[0]
    - p, one = [allocate(local, 64), ze_group_count_t(1, 1, 1)]
cases:
  - id: level-zero/module/local-argument
    with: sample
    steps:
      - k = zeKernelCreate(m, ze_kernel_desc_t(pKernelName="mirror"))
      - most = zeDeviceGetComputeProperties(dev).maxSharedLocalMemory
      - write(p, iota(1, 6))
      - zeKernelSetGroupSize(k, 3, 1, 1)
      - zeKernelSetArgumentValue(k, 0, 8, cell(p))
      - zeKernelSetArgumentValue(k, 1, most + 1, null)
      - zeCommandListAppendLaunchKernel(list, k, one) -> out_of_device_memory
      - zeKernelSetArgumentValue(k, 1, most, null)
      - zeCommandListAppendLaunchKernel(list, k, ze_group_count_t(1, 2, 1))
      - assert read(p, 24) == words(3, 2, 1, 6, 5, 4)
  - id: level-zero/module/required-group
    with: sample
    steps:
      - k = zeKernelCreate(m, ze_kernel_desc_t(pKernelName="count"))
      - assert zeKernelGetProperties(k).requiredGroupSizeY == 1
      - zeKernelSetGroupSize(k, 2, 1, 1) -> invalid_group_size_dimension
      - zeKernelSetGroupSize(k, 1, 2, 1) -> invalid_group_size_dimension
      - zeKernelSetGroupSize(k, 1, 1, 2) -> invalid_group_size_dimension
      - zeKernelSetGroupSize(k, 1, 1, 1)
  - id: level-zero/module/variable
    with: sample
    steps:
      - zeModuleGetGlobalPointer(null, "total") -> invalid_null_handle
      - zeModuleGetGlobalPointer(m, null) -> invalid_null_pointer
      - zeModuleGetGlobalPointer(m, "totals") -> invalid_global_name
      - size, total = zeModuleGetGlobalPointer(m, "total")
      - assert size == 8 and read(total, 8) == words(5, 0)
  - id: level-zero/module/function
    needs: findings
    with: sample
    steps:
      - zeModuleGetFunctionPointer(null, "twice") -> invalid_null_handle
      - zeModuleGetFunctionPointer(m, null) -> invalid_null_pointer
      - zeModuleGetFunctionPointer(m, "thrice") -> invalid_function_name
      - assert zeModuleGetFunctionPointer(m, "twice") != null
  - id: level-zero/module/call-a-function-pointer
    needs: findings
    steps:
      - odd = zeModuleCreate(ctx, dev, ze_module_desc_t(inputSize=len(spirv_odd), pInputModule=cell(spirv_odd)), log=null)[0]
      - k, p = [zeKernelCreate(odd, ze_kernel_desc_t(pKernelName="through")), allocate(local, 4)]
      - zeKernelSetArgumentValue(k, 0, 8, cell(zeModuleGetFunctionPointer(odd, "twice")))
      - zeKernelSetArgumentValue(k, 1, 8, cell(p))
      - zeCommandListAppendLaunchKernel(list, k, ze_group_count_t(1, 1, 1))
      - assert read(p, 4) == words(131072)
  - id: level-zero/module/link
    with: sample
    steps:
      - needy = zeModuleCreate(ctx, dev, ze_module_desc_t(inputSize=len(spirv_importer), pInputModule=cell(spirv_importer)), log=null)[0]
      - zeKernelCreate(needy, ze_kernel_desc_t(pKernelName="doubled")) -> invalid_module_unlinked
      - zeModuleDynamicLink(1, null, log=null) -> invalid_null_pointer
      - zeModuleDynamicLink(1, [needy], log=null) -> module_link_failure
      - zeModuleDynamicLink(2, [needy, m], log=null)
      - k = zeKernelCreate(needy, ze_kernel_desc_t(pKernelName="doubled"))
      - write(zeModuleGetGlobalPointer(m, "total")[1], words(21, 0))
      - zeKernelSetArgumentValue(k, 0, 8, cell(p))
      - zeCommandListAppendLaunchKernel(list, k, one)
      - assert read(p, 8) == words(42, 0)
  - id: level-zero/module/link-to-nothing
    needs: findings
    with: sample
    steps:
      - zeModuleDynamicLink(2, [m, null], log=null) -> invalid_null_handle
      - zeModuleDynamicLink(1, [m], log=null)
  - id: level-zero/module/native-binary
    with: sample
    steps:
      - zeModuleGetNativeBinary(null, null) -> invalid_null_handle
      - zeModuleGetNativeBinary(m, null, size=null) -> invalid_null_pointer
      - assert zeModuleGetNativeBinary(m, null) > 0
      - zeModuleCreate(ctx, dev, ze_module_desc_t(format=ZE_MODULE_FORMAT_NATIVE, inputSize=64, pInputModule=cell(noise(1, 64))), log=null) -> invalid_native_binary
  - id: level-zero/module/machine-code
    about: The simulator takes any ELF file, and can neither give it back nor run it.
    needs: findings
    with: sample
    steps:
      - elf = zeModuleCreate(ctx, dev, ze_module_desc_t(format=ZE_MODULE_FORMAT_NATIVE, inputSize=64, pInputModule=cell(patch(noise(1, 64), 0, words(0x464c457f)))), log=null)[0]
      - zeModuleGetNativeBinary(elf, null) -> unsupported_feature
      - zeCommandListAppendLaunchKernel(list, zeKernelCreate(elf, ze_kernel_desc_t(pKernelName="any")), one) -> unsupported_feature
  - id: level-zero/module/beyond-the-device
    needs: findings
    with: sample
    steps:
      - odd = zeModuleCreate(ctx, dev, ze_module_desc_t(inputSize=len(spirv_odd), pInputModule=cell(spirv_odd)), log=null)[0]
      - zeKernelCreate(odd, ze_kernel_desc_t(pKernelName="huge")) -> out_of_device_memory
      - zeCommandListAppendLaunchKernel(list, zeKernelCreate(odd, ze_kernel_desc_t(pKernelName="enqueues")), one) -> unsupported_feature
