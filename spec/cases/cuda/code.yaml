# The program's own device code: modules, libraries, links, functions and their launches.
version: 1
setups:
  code:
    - >-
      text = ".version 8.0 .target sm_80 .address_size 64
      .global .u32 counter = 41; .const .b8 table[24]; .global .attribute(.managed) .u32 common = 7;
      .entry add(.param .u64 p, .param .u32 v) { .reg .u64 a; .reg .u32 b; ld.param.u64 a, [p]; ld.param.u32 b, [v]; red.global.add.u32 [a], b; }
      .entry bump() { red.global.add.u32 [counter], 1; red.global.add.u32 [common], 1; }
      .entry bounded() .maxntid 64, 2, 1 { ret; }
      .entry fixed() .reqntid 32, 2 { red.global.add.u32 [counter], 1; }
      .entry sharing() { .shared .align 4 .b8 s[1000]; st.volatile.shared.u32 [s], 1; }
      .entry stop() { trap; } .visible .func helper() { ret; }"
  module:
    - m = cuModuleLoadData(cell(text))
    - f, add = [cuModuleGetFunction(m, "sharing"), cuModuleGetFunction(m, "add")]
  library:
    - l = cuLibraryLoadData(cell(text), null, null, 0, null, null, 0)
    - k = cuLibraryGetKernel(l, "sharing")
  link:
    - link = cuLinkCreate(0, null, null)
  word:
    - p = cuMemAlloc(4)
    - write(p, words(0))
cases:
  - id: cuda/module/variables
    with: [code, module]
    steps:
      - address, size = cuModuleGetGlobal(m, "counter")
      - assert size == 4 and read(address, 4) == words(41)
      - cuLaunchKernel(cuModuleGetFunction(m, "bump"), 1, 1, 1, 3, 1, 1, 0, null, null, null)
      - assert read(address, 4) == words(44)
      - assert read(cuModuleGetGlobal(cuModuleLoadData(cell(text)), "counter")[0], 4) == words(41)
      - assert read(cuModuleGetGlobal(m, "table")[0], 24) == repeat(bytes(0), 24)
      - assert cuModuleGetGlobal(m, "table", address=null)[1] == 24
      - cuModuleGetGlobal(m, "absent") -> not_found
      - cuModuleGetGlobal(m, "add") -> invalid_value
      - cuModuleGetGlobal(m, "") -> invalid_value
      - cuModuleGetGlobal(m, "table", address=null, size=null) -> invalid_value
      - cuModuleGetFunction(m, "helper") -> not_found
  - id: cuda/module/lists-its-kernels
    with: [code, module]
    steps:
      - assert cuModuleGetFunctionCount(m) == 6
      - found = cuModuleEnumerateFunctions([null, null], 2, m)
      - assert found[0] == add and cuFuncGetName(found[1]) == "bump"
      - assert cuModuleGetLoadingMode() == CU_MODULE_LAZY_LOADING
      - cuModuleGetFunctionCount(m, functions=null) -> invalid_value
      - cuModuleEnumerateFunctions(null, 2, m) -> invalid_value
      - cuModuleLoadFatBinary(cell(text))
      - cuModuleLoadFatBinary(null) -> invalid_value
  - id: cuda/module/mode-needs-a-place
    needs: findings
    steps:
      - cuModuleGetLoadingMode(mode=null) -> undefined
      - expect_finding("undefined-use")
  - id: cuda/module/version-and-target
    steps:
      - cuModuleLoadData(cell(".version 9.1 .target sm_75")) -> unsupported_ptx_version
      - cuModuleLoadData(cell(".version 8.9 .target sm_75")) -> unsupported_ptx_version
      - cuModuleLoadData(cell(".version 9.0 .target sm_75"))
      - cuModuleLoadData(cell(".version 8.8 .target sm_121")) -> invalid_ptx
      - cuModuleLoadData(cell(".version 8.8 .target sm_100a")) -> invalid_ptx
      - cuModuleLoadData(cell(".version 6.2 .target sm_75 .address_size 64 .entry k() { ret; }")) -> invalid_ptx
      - cuModuleLoadData(cell(".version 6.3 .target sm_75"))
      - cuModuleLoadData(cell(".version 6.5 .target sm_80 .address_size 64 .entry k() { ret; }")) -> invalid_ptx
      - cuModuleLoadData(cell(".version 7.0 .target sm_80"))
      - cuModuleLoadData(cell(".version 7.0 .target sm_86 .address_size 64 .entry k() { ret; }")) -> invalid_ptx
      - cuModuleLoadData(cell(".version 7.1 .target sm_86"))
      - cuModuleLoadData(cell(".version 7.7 .target sm_89 .address_size 64 .entry k() { ret; }")) -> invalid_ptx
      - cuModuleLoadData(cell(".version 7.8 .target sm_89"))
      - cuModuleLoadData(cell(".version 7.8 .target sm_90a .address_size 64 .entry k() { ret; }")) -> invalid_ptx
      - cuModuleLoadData(cell(".version 8.0 .target sm_90a"))
      - cuModuleLoadData(cell(".version 4.0 .target sm_50"))
      - cuModuleLoadData(cell(".version 7.7 .target sm_87"))
  - id: cuda/module/invalid-ptx
    steps:
      - cuModuleLoadData(cell(".version 8.0 .target sm_80 .address_size 64 .entry k() { frobnicate; }")) -> invalid_ptx
      - cuModuleLoadData(cell(".version 8.0 .target sm_80 .address_size 64 .entry k() { mov.b32 r, 1; }")) -> invalid_ptx
      - cuModuleLoadData(cell(".version 8.0 .target sm_80 .address_size 64 .entry k() { bra NOWHERE; }")) -> invalid_ptx
      - cuModuleLoadData(cell(".version 8.0 .target sm_80 .address_size 64 .entry k() { ret;")) -> invalid_ptx
      - cuModuleLoadData(cell(".version 8.0 .target sm_80 .address_size 64 .entry k() { ret; } .entry k() { ret; }")) -> invalid_ptx
      - cuModuleLoadData(cell(".version 8.0 .target sm_80 .address_size 64 .extern .func g(); .entry k() { call g; }")) -> invalid_ptx
      - cuModuleLoadData(cell(".version 8.0 .target sm_80 .address_size 64 .global .b8 a[2] = {1, 2, 3};")) -> invalid_ptx
      - cuModuleLoadData(cell(".version 8.0 .target sm_80 .address_size 32")) -> invalid_ptx
      - cuModuleLoadData(cell(".version 8.0 .target sm_80 .address_size 64 .entry k() { .reg .b32 r; mov.b32 r, 1; }"))
  - id: cuda/module/no-code-for-the-device
    about: The fatbin has only PTX for sm_120.
    with: [link]
    steps:
      - fatbin = hex("50ed55ba01001000800000000000000001000101500000003000000000000000000000004000000007000800780000000000000000000000110000000000000000000000000000000000000000000000480000000000000000000000000000002e76657273696f6e20382e370a2e74617267657420736d5f3132300a2e616464726573735f73697a652036340a000000")
      - cuModuleLoadData(cell(fatbin)) -> no_binary_for_gpu
      - cuLinkAddData(link, CU_JIT_INPUT_FATBINARY, cell(fatbin), len(fatbin), null, 0, null, null)
      - cuModuleLoadData(ptx)
  - id: cuda/module/error-log
    with: [code]
    steps:
      - log = pages(100)
      - cuModuleLoadDataEx(cell(text), 2, [5, 6], [log, pointer(100)])
      - assert peek(log, 1) == bytes(0)
      - cuModuleLoadDataEx(cell(".version 8.0 .target sm_80 .address_size 64 junk"), 2, [5, 6], [log, pointer(20)]) -> invalid_ptx
      - assert peek(log, 1) != bytes(0) and peek(log + 19, 2) == bytes(0, 0)
      - cuModuleLoadDataEx(cell(text), 1, [99], [null]) -> invalid_value
      - cuModuleLoadDataEx(cell(text), 1, null, null) -> invalid_value
      - cuModuleLoadDataEx(cell(text), 1, [34], [pointer(1)])
  - id: cuda/unmodelled/code
    needs: findings
    with: [code, module, link]
    steps:
      - cuModuleLoadDataEx(cell(text), 1, [19], [pointer(1)]) -> not_supported
      - cuModuleLoadDataEx(cell(text), 1, [9], [pointer(52)]) -> not_supported
      - cuModuleLoadData(cell(".version 8.0 .target sm_80 .address_size 64 .global .b32 deep = ~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~0;")) -> not_supported
      - cuLinkAddData(link, CU_JIT_INPUT_OBJECT, cell(text), len(text) + 1, null, 0, null, null) -> not_supported
      - none = cuModuleGetFunction(m, "bounded")
      - cuLaunchKernelEx(CUlaunchConfig(2, 1, 1, 1, 1, 1, attrs=cell(words(4, 0, 2, 1, 1)), numAttrs=1), none, null, null) -> not_supported
      - cuLaunchKernelEx(CUlaunchConfig(2, 1, 1, 1, 1, 1, attrs=cell(words(4, 0, 1, 1, 1)), numAttrs=1), none, null, null)
      - cuFuncSetAttribute(f, 11, 2) -> not_supported
      - cuFuncSetAttribute(f, 13, 2) -> not_supported
      - cuFuncSetAttribute(f, 11, 1)
  - id: cuda/library/is-read-when-first-used
    with: [code, library]
    steps:
      - junk = cuLibraryLoadData(cell("junk"), null, null, 0, null, null, 0)
      - cuLibraryGetKernel(junk, "k") -> invalid_image
      - cuLibraryGetModule(cuLibraryLoadData(cell(".version 8.0 .target sm_80 .address_size 64 junk"), null, null, 0, null, null, 0)) -> invalid_ptx
      - cuLibraryGetKernel(l, "absent") -> not_found
      - cuLibraryGetKernel(l, null) -> invalid_value
      - cuLibraryLoadData(null, null, null, 0, null, null, 0) -> invalid_value
      - cuLibraryLoadData(cell(text), null, null, 0, null, null, 0, library=null) -> invalid_value
      - cuLibraryLoadFromFile("/no/such/file", null, null, 0, null, null, 0) -> file_not_found
      - cuLibraryLoadFromFile(file(text), null, null, 0, null, null, 0, library=null) -> invalid_value
      - cuLibraryGetKernel(cuLibraryLoadFromFile(file(text), null, null, 0, null, null, 0), "add")
  - id: cuda/library/kernels
    with: [code, library]
    steps:
      - assert cuLibraryGetKernelCount(l) == 6 and cuLibraryGetKernel(l, "sharing") == k
      - assert cuLibraryEnumerateKernels([null], 1, l)[0] != null
      - assert cuKernelGetName(k) == "sharing" and cuKernelGetLibrary(k) == l
      - f, m = [cuKernelGetFunction(k), cuLibraryGetModule(l)]
      - assert f == cuModuleGetFunction(m, "sharing") and cuFuncGetModule(f) == m
      - assert cuKernelGetParamInfo(cuLibraryGetKernel(l, "add"), 1) == [8, 4]
      - cuKernelGetParamInfo(k, 0) -> invalid_value
      - cuModuleUnload(m) -> not_permitted
      - cuModuleUnload(cuModuleLoadData(ptx))
  - id: cuda/library/variables
    needs: shared_memory
    about: Each context has its own variables, but for those that are managed.
    with: [code, library]
    steps:
      - bump = cuLibraryGetKernel(l, "bump")
      - launch = CUlaunchConfig(1, 1, 1, 2, 1, 1)
      - cuLaunchKernelEx(launch, as_function(bump), null, null)
      - assert read(cuLibraryGetGlobal(l, "counter")[0], 4) == words(43)
      - common = cuLibraryGetManaged(l, "common")[0]
      - cuLibraryGetManaged(l, "counter") -> not_found
      - cuLibraryGetGlobal(l, "absent") -> not_found
      - cuLibraryGetGlobal(l, null) -> invalid_value
      - cuLibraryGetManaged(l, null) -> invalid_value
      - cuCtxCreate(0, 0)
      - assert read(cuLibraryGetGlobal(l, "counter")[0], 4) == words(41)
      - assert cuLibraryGetGlobal(l, "common")[0] == common and read(common, 4) == words(9)
  - id: cuda/library/settings
    about: A function's own setting comes before its kernel's.
    with: [code, library]
    steps:
      - cuKernelSetAttribute(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 100, k, 0)
      - f = cuKernelGetFunction(k)
      - assert cuFuncGetAttribute(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, f) == 100
      - cuFuncSetAttribute(f, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 200)
      - cuKernelSetAttribute(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 300, k, 0)
      - assert cuFuncGetAttribute(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, f) == 200 and cuKernelGetAttribute(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, k, 0) == 300
      - cuFuncGetAttribute(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, as_function(k)) -> invalid_handle
      - assert cuOccupancyMaxActiveBlocksPerMultiprocessor(as_function(k), 32, 0) > 0
      - cuKernelSetCacheConfig(k, 3, 0)
      - cuKernelSetCacheConfig(k, 4, 0) -> invalid_value
      - cuKernelSetCacheConfig(k, 0, 999) -> invalid_device
      - cuKernelGetAttribute(16, k, 0) -> invalid_value
      - cuKernelGetAttribute(1, k, 999) -> invalid_device
      - cuKernelSetAttribute(0, 1, k, 0) -> invalid_value
      - cuKernelSetAttribute(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 1, k, 999) -> invalid_device
  - id: cuda/library/bounds-of-settings
    with: [code, library]
    steps:
      - most = cuDeviceGetAttribute(97, 0) - cuKernelGetAttribute(1, k, 0)
      - cuKernelSetAttribute(8, most, k, 0)
      - cuKernelSetAttribute(8, most + 1, k, 0) -> invalid_value
      - cuKernelSetAttribute(8, 0, k, 0)
      - cuKernelSetAttribute(8, -1, k, 0) -> invalid_value
      - cuKernelSetAttribute(9, 100, k, 0)
      - cuKernelSetAttribute(9, 101, k, 0) -> invalid_value
      - cuKernelSetAttribute(10, 0, k, 0) -> invalid_value
      - cuKernelSetAttribute(15, 2, k, 0)
      - cuKernelSetAttribute(15, 3, k, 0) -> invalid_value
  - id: cuda/unmodelled/clusters-of-a-kernel
    needs: findings
    with: [code, library]
    steps:
      - cuKernelSetAttribute(11, 2, k, 0) -> not_supported
      - cuKernelSetAttribute(11, 1, k, 0)
  - id: cuda/link/two-units
    with: [link, word]
    steps:
      - caller = ".version 8.0 .target sm_80 .address_size 64 .extern .func (.param .b32 r) answer(); .visible .entry main(.param .u64 p) { .reg .b64 a; .reg .b32 v; .param .b32 r; call (r), answer; ld.param.b32 v, [r]; ld.param.u64 a, [p]; st.b32 [a], v; }"
      - callee = ".version 8.0 .target sm_80 .address_size 64 .visible .func (.param .b32 r) answer() { st.param.b32 [r], 42; ret; }"
      - cuLinkAddData(link, CU_JIT_INPUT_PTX, cell(caller), len(caller) + 1, null, 0, null, null)
      - cuLinkAddFile(link, CU_JIT_INPUT_PTX, file(callee), 0, null, null)
      - cubin, size = cuLinkComplete(link)
      - cuLaunchKernel(cuModuleGetFunction(cuModuleLoadData(cubin), "main"), 1, 1, 1, 1, 1, 1, 0, null, [cell(p)], null)
      - assert read(p, 4) == words(42)
      - cuLinkComplete(link) -> invalid_handle
      - cuLinkAddData(link, CU_JIT_INPUT_PTX, cell(callee), len(callee) + 1, null, 0, null, null) -> invalid_value
      - alone = cuLinkCreate(0, null, null)
      - cuLinkAddData(alone, CU_JIT_INPUT_PTX, cell(caller), len(caller) + 1, null, 0, null, null)
      - cuLinkComplete(alone) -> invalid_source
      - twice = cuLinkCreate(0, null, null)
      - cuLinkAddData(twice, CU_JIT_INPUT_PTX, cell(callee), len(callee) + 1, null, 0, null, null)
      - cuLinkAddData(twice, CU_JIT_INPUT_PTX, cell(callee), len(callee) + 1, null, 0, null, null) -> invalid_source
      - cuLinkComplete(twice) -> invalid_source
  - id: cuda/link/bad-input
    with: [code, link]
    steps:
      - spoilt = cuLinkCreate(0, null, null)
      - cuLinkAddData(spoilt, CU_JIT_INPUT_CUBIN, cell(text), len(text) + 1, null, 0, null, null) -> invalid_image
      - cuLinkAddData(spoilt, CU_JIT_INPUT_PTX, cell(text), len(text) + 1, null, 0, null, null) -> invalid_image
      - cuLinkAddData(link, 9, cell(text), len(text) + 1, null, 0, null, null) -> invalid_value
      - cuLinkAddData(link, CU_JIT_INPUT_PTX, null, 4, null, 0, null, null) -> invalid_value
      - cuLinkAddFile(link, CU_JIT_INPUT_PTX, "/no/such/file", 0, null, null) -> file_not_found
      - cuLinkCreate(0, null, null, link=null) -> invalid_value
      - cuLinkAddData(link, CU_JIT_INPUT_PTX, cell(text), len(text) + 1, null, 0, null, null)
      - cuLinkAddFile(cuLinkCreate(0, null, null), CU_JIT_INPUT_PTX, file(text), 0, null, null)
      - cuLinkComplete(link, cubin=null) -> invalid_value
      - cuLinkComplete(cuLinkCreate(0, null, null))
  - id: cuda/function/attributes
    with: [code, module]
    steps:
      - assert cuFuncGetAttribute(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, f) == 1000 and cuFuncGetAttribute(CU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES, f) == 24
      - assert cuFuncGetAttribute(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, cuModuleGetFunction(m, "bounded")) == 128
      - assert cuFuncGetAttribute(CU_FUNC_ATTRIBUTE_PTX_VERSION, f) == 80 and cuFuncGetAttribute(CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT, f) == -1
      - assert cuFuncGetAttribute(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, f) == 48 KiB - 1000
      - cuFuncGetAttribute(16, f) -> invalid_value
      - assert cuFuncGetParamInfo(add, 1) == [8, 4] and cuFuncGetName(add) == "add" and cuFuncGetModule(add) == m
      - cuFuncGetParamInfo(add, 2) -> invalid_value
      - cuFuncLoad(f)
      - assert cuFuncIsLoaded(f) == CU_FUNCTION_LOADING_STATE_LOADED
  - id: cuda/function/settings
    with: [code, module]
    steps:
      - most = cuDeviceGetAttribute(97, 0) - 1000
      - cuLaunchKernel(f, 1, 1, 1, 1, 1, 1, 48 KiB - 999, null, null, null) -> invalid_value
      - cuFuncSetAttribute(f, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, most + 1) -> invalid_value
      - cuFuncSetAttribute(f, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, -1) -> invalid_value
      - cuFuncSetAttribute(f, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 0)
      - cuFuncSetAttribute(f, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, most)
      - cuLaunchKernel(f, 1, 1, 1, 1, 1, 1, most, null, null, null)
      - cuFuncSetAttribute(f, CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT, -2) -> invalid_value
      - cuFuncSetAttribute(f, CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT, 101) -> invalid_value
      - cuFuncSetAttribute(f, CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT, -1)
      - cuFuncSetAttribute(f, CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT, 100)
      - cuFuncSetAttribute(f, 0, 32) -> invalid_value
      - cuFuncSetAttribute(f, 10, 1) -> invalid_value
      - cuFuncSetAttribute(f, 16, 0) -> invalid_value
      - cuFuncSetAttribute(f, 15, 3) -> invalid_value
      - cuFuncSetAttribute(f, 15, 2)
      - cuFuncSetAttribute(f, 14, 2)
      - assert cuFuncGetAttribute(14, f) == 1
      - cuFuncSetCacheConfig(f, 4) -> invalid_value
      - cuFuncSetCacheConfig(f, 3)
      - cuFuncSetSharedMemConfig(f, 3) -> invalid_value
      - cuFuncSetSharedMemConfig(f, 2)
  - id: cuda/function/occupancy
    with: [code, module]
    steps:
      - assert [cuOccupancyMaxActiveBlocksPerMultiprocessor(add, 1, 0), cuOccupancyMaxActiveBlocksPerMultiprocessor(add, 96, 0), cuOccupancyMaxActiveBlocksPerMultiprocessor(add, 1025, 0)] == [32, 21, 0]
      - assert [cuOccupancyMaxActiveBlocksPerMultiprocessor(add, 32, 6272), cuOccupancyMaxActiveBlocksPerMultiprocessor(add, 32, 6273), cuOccupancyMaxActiveBlocksPerMultiprocessor(add, 32, 48 KiB + 1)] == [32, 31, 0]
      - assert cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(f, 32, 20000, 1) == 10 and cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(f, 1, 0, 0) == 32
      - assert cuOccupancyMaxPotentialBlockSize(add, null, 0, 0)[1] == 1024 and cuOccupancyMaxPotentialBlockSize(add, null, 0, 700)[1] == 512
      - assert cuOccupancyMaxPotentialBlockSizeWithFlags(cuModuleGetFunction(m, "bounded"), null, 0, 0, 1)[1] == 128
      - assert cuOccupancyAvailableDynamicSMemPerBlock(f, 8, 32) == 28184 and cuOccupancyAvailableDynamicSMemPerBlock(add, 32, 32) == 7296 and cuOccupancyAvailableDynamicSMemPerBlock(add, 1, 1) == 48 KiB
      - cuFuncSetAttribute(add, CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT, 50)
      - assert cuOccupancyMaxActiveBlocksPerMultiprocessor(add, 32, 4000) == 26
      - cuOccupancyMaxActiveBlocksPerMultiprocessor(f, 0, 0) -> invalid_value
      - cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(f, 0, 0, 0) -> invalid_value
      - cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(f, 32, 0, 2) -> invalid_value
      - cuOccupancyMaxPotentialBlockSize(f, null, 0, -1) -> invalid_value
      - cuOccupancyMaxPotentialBlockSizeWithFlags(f, null, 0, -1, 0) -> invalid_value
      - cuOccupancyMaxPotentialBlockSizeWithFlags(f, null, 0, 0, 2) -> invalid_value
      - cuOccupancyAvailableDynamicSMemPerBlock(f, 0, 32) -> invalid_value
      - cuOccupancyAvailableDynamicSMemPerBlock(f, 33, 32) -> invalid_value
      - cuOccupancyAvailableDynamicSMemPerBlock(f, 1, 0) -> invalid_value
  - id: cuda/launch/own-kernel
    with: [code, module, word]
    steps:
      - cuLaunchKernel(add, 3, 2, 2, 5, 3, 2, 0, null, [cell(p), cell(2)], null)
      - assert read(p, 4) == words(720)
  - id: cuda/launch/bounds
    about: A block of one thread stands for the block that the kernel requires.
    with: [code, module]
    steps:
      - cuLaunchKernel(cuModuleGetFunction(m, "bounded"), 1, 1, 1, 129, 1, 1, 0, null, null, null) -> invalid_value
      - cuLaunchKernel(cuModuleGetFunction(m, "bounded"), 1, 1, 1, 1, 128, 1, 0, null, null, null)
      - fixed = cuModuleGetFunction(m, "fixed")
      - cuLaunchKernel(fixed, 1, 1, 1, 2, 1, 1, 0, null, null, null) -> invalid_value
      - cuLaunchKernel(fixed, 1, 1, 1, 32, 1, 1, 0, null, null, null) -> invalid_value
      - cuLaunchKernel(fixed, 1, 1, 1, 16, 2, 1, 0, null, null, null) -> invalid_value
      - cuLaunchKernel(fixed, 1, 1, 1, 32, 2, 2, 0, null, null, null) -> invalid_value
      - cuLaunchKernel(fixed, 1, 1, 1, 32, 2, 1, 0, null, null, null)
      - cuLaunchKernel(fixed, 1, 1, 1, 1, 1, 1, 0, null, null, null)
      - assert read(cuModuleGetGlobal(m, "counter")[0], 4) == words(41 + 128)
  - id: cuda/launch/few-registers
    simulate: {cuda_attributes: {82: 16384}}
    with: [code, module, word]
    steps:
      - cuLaunchKernel(f, 1, 1, 1, 513, 1, 1, 0, null, null, null) -> launch_out_of_resources
      - cuLaunchKernel(add, 1, 1, 1, 512, 1, 1, 0, null, [cell(p), cell(1)], null)
  - id: cuda/launch/packed
    with: [code, module, word]
    steps:
      - buffer = pages(40000)
      - poke(buffer, words(address(p) % (1 << 32), address(p) >> 32, 5))
      - cuLaunchKernel(add, 1, 1, 1, 1, 1, 1, 0, null, null, [pointer(1), buffer, pointer(2), cell(12), null])
      - cuLaunchKernel(add, 1, 1, 1, 1, 1, 1, 0, null, null, [pointer(1), buffer, pointer(2), cell(13), null]) -> launch_out_of_resources
      - cuLaunchKernel(add, 1, 1, 1, 1, 1, 1, 0, null, null, [pointer(1), buffer, pointer(2), cell(32764), null]) -> launch_out_of_resources
      - cuLaunchKernel(add, 1, 1, 1, 1, 1, 1, 0, null, null, [pointer(1), buffer, pointer(2), cell(32765), null]) -> invalid_value
      - cuLaunchKernel(add, 1, 1, 1, 1, 1, 1, 0, null, null, [pointer(1), buffer, pointer(2), cell(0), null]) -> invalid_value
      - cuLaunchKernel(add, 1, 1, 1, 1, 1, 1, 0, null, null, [pointer(3), null, null]) -> invalid_value
      - cuLaunchKernel(add, 1, 1, 1, 1, 1, 1, 0, null, [cell(p), cell(1)], [null])
      - assert read(p, 4) == words(6)
  - id: cuda/launch/packed-short
    needs: findings
    with: [code, module]
    steps:
      - cuLaunchKernel(add, 1, 1, 1, 1, 1, 1, 0, null, null, [pointer(1), pages(12), pointer(2), cell(1), null]) -> undefined
      - cuLaunchKernel(add, 1, 1, 1, 1, 1, 1, 0, null, null, [pointer(1), pages(12), pointer(2), cell(11), null]) -> undefined
      - expect_finding("undefined-use")
  - id: cuda/launch/attributes
    with: [code, module]
    steps:
      - none = cuModuleGetFunction(m, "bounded")
      - cuLaunchKernelEx(CUlaunchConfig(2, 1, 1, 1, 1, 1, attrs=cell(words(0, 0)), numAttrs=1), none, null, null)
      - cuLaunchKernelEx(CUlaunchConfig(2, 1, 1, 1, 1, 1, attrs=cell(words(2, 0, 1)), numAttrs=1), none, null, null)
      - cuLaunchKernelEx(CUlaunchConfig(2, 1, 1, 1, 1, 1, attrs=cell(words(8, 0, 1)), numAttrs=1), none, null, null)
      - cuLaunchKernelEx(CUlaunchConfig(2, 1, 1, 1, 1, 1, attrs=cell(words(3, 0, 1)), numAttrs=1), none, null, null) -> invalid_value
      - cuLaunchKernelEx(CUlaunchConfig(2, 1, 1, 1, 1, 1, attrs=cell(words(99, 0)), numAttrs=1), none, null, null) -> invalid_value
      - cuLaunchKernelEx(CUlaunchConfig(99999, 1, 1, 1, 1, 1, attrs=cell(words(2, 0, 1)), numAttrs=1), none, null, null) -> cooperative_launch_too_large
      - cuLaunchKernelEx(CUlaunchConfig(1, 1, 1, 1, 1, 1, numAttrs=1), none, null, null) -> invalid_value
  - id: cuda/launch/cooperative
    with: [code, module]
    steps:
      - none = cuModuleGetFunction(m, "bounded")
      - most = cuOccupancyMaxActiveBlocksPerMultiprocessor(none, 32, 0) * cuDeviceGetAttribute(16, 0)
      - cuLaunchCooperativeKernel(none, most + 1, 1, 1, 32, 1, 1, 0, null, null) -> cooperative_launch_too_large
      - cuLaunchCooperativeKernel(none, 0, 1, 1, 32, 1, 1, 0, null, null) -> invalid_value
      - cuLaunchCooperativeKernel(none, most, 1, 1, 32, 1, 1, 0, null, null)
  - id: cuda/launch/older-calls
    with: [code, module, word]
    steps:
      - cuFuncSetBlockShape(add, 1025, 1, 1) -> invalid_value
      - cuFuncSetBlockShape(add, 3, 1, 1)
      - cuFuncSetSharedSize(add, 1 MiB) -> invalid_value
      - cuFuncSetSharedSize(add, 0)
      - cuParamSetSize(add, 12)
      - cuParamSetv(add, 0, cell(p), 8)
      - cuParamSetf(add, 8, 0)
      - cuParamSeti(add, 8, 2)
      - cuLaunch(add)
      - cuLaunchGrid(add, 0, 2) -> invalid_value
      - cuLaunchGrid(add, 2, 2)
      - cuLaunchGridAsync(add, 2, 1, null)
      - assert read(p, 4) == words(42)
  - id: cuda/launch/trap
    with: [code, module]
    steps:
      - cuLaunchKernel(cuModuleGetFunction(m, "stop"), 1, 1, 1, 1, 1, 1, 0, null, null, null)
      - cuCtxSynchronize() -> launch_failed
      - cuModuleGetFunction(m, "add") -> launch_failed
      - cuFuncGetAttribute(0, f) -> launch_failed
      - cuModuleUnload(m) -> launch_failed
  - id: cuda/launch/assertion
    steps:
      - m = cuModuleLoadData(cell(".version 8.0 .target sm_80 .address_size 64 .extern .func __assertfail(.param .b64 a, .param .b64 b, .param .b32 c, .param .b64 d, .param .b64 e); .global .b8 empty[1]; .entry k() { .reg .b64 t; cvta.global.u64 t, empty; .param .b64 a, b, d, e; .param .b32 c; st.param.b64 [a], t; st.param.b64 [b], t; st.param.b32 [c], 1; st.param.b64 [d], t; st.param.b64 [e], 1; call __assertfail, (a, b, c, d, e); }"))
      - cuLaunchKernel(cuModuleGetFunction(m, "k"), 1, 1, 1, 1, 1, 1, 0, null, null, null)
      - cuCtxSynchronize() -> assert
      - cuMemAlloc(4) -> assert
  - id: cuda/misuse/kernel/no-such-barrier
    needs: findings
    steps:
      - m = cuModuleLoadData(cell(".version 8.0 .target sm_80 .address_size 64 .entry k() { bar.sync 16; }"))
      - cuLaunchKernel(cuModuleGetFunction(m, "k"), 1, 1, 1, 1, 1, 1, 0, null, null, null)
      - cuCtxSynchronize() -> illegal_instruction
      - expect_finding("undefined-use")
      - cuMemAlloc(4) -> illegal_instruction
  - id: cuda/misuse/kernel/no-such-function
    needs: findings
    steps:
      - >-
        m = cuModuleLoadData(cell(".version 8.0 .target sm_80 .address_size 64 .entry k() { .reg .b64 to; mov.b64 to, 8; any: .callprototype _(); call to, any; }"))
      - cuLaunchKernel(cuModuleGetFunction(m, "k"), 1, 1, 1, 1, 1, 1, 0, null, null, null)
      - cuCtxSynchronize() -> invalid_pc
      - expect_finding("undefined-use")
      - cuMemAlloc(4) -> invalid_pc
  - id: cuda/unmodelled/through-a-pointer
    needs: findings
    steps:
      - >-
        m = cuModuleLoadData(cell(".version 8.0 .target sm_80 .address_size 64 .func g() { .reg .b32 r; mov.b32 r, %pm0; } .entry k() { .reg .b64 to; mov.b64 to, g; any: .callprototype _(); call to, any; }"))
      - cuLaunchKernel(cuModuleGetFunction(m, "k"), 1, 1, 1, 1, 1, 1, 0, null, null, null)
      - cuCtxSynchronize() -> not_supported
      - cuMemAlloc(4) -> not_supported
  - id: cuda/launch/skips-only-what-cannot-run
    simulate: {skip_unsupported_kernels: true}
    with: [code, module, word]
    steps:
      - other = cuModuleLoadData(cell(".version 8.0 .target sm_80 .address_size 64 .entry k() { .reg .b32 r; mov.b32 r, %pm0; }"))
      - cuLaunchKernel(cuModuleGetFunction(other, "k"), 1, 1, 1, 1, 1, 1, 0, null, null, null)
      - cuLaunchKernel(add, 1, 1, 1, 1, 1, 1, 0, null, [cell(p), cell(1)], null)
      - assert read(p, 4) == words(1)
  - id: cuda/code/null-handles
    with: [code, module]
    steps:
      - cuFuncGetAttribute(0, null) -> invalid_handle
      - cuFuncSetAttribute(null, 8, 0) -> invalid_handle
      - cuFuncSetCacheConfig(null, 0) -> invalid_handle
      - cuFuncSetSharedMemConfig(null, 0) -> invalid_handle
      - cuFuncIsLoaded(null) -> invalid_handle
      - cuFuncLoad(null) -> invalid_handle
      - cuFuncSetBlockShape(null, 1, 1, 1) -> invalid_handle
      - cuFuncSetSharedSize(null, 0) -> invalid_handle
      - cuParamSetSize(null, 0) -> invalid_handle
      - cuParamSeti(null, 0, 0) -> invalid_handle
      - cuParamSetf(null, 0, 0) -> invalid_handle
      - cuParamSetv(null, 0, cell(0), 4) -> invalid_handle
      - cuLaunch(null) -> invalid_handle
      - cuLaunchGrid(null, 1, 1) -> invalid_handle
      - cuLaunchGridAsync(null, 1, 1, null) -> invalid_handle
      - cuOccupancyMaxActiveBlocksPerMultiprocessor(null, 32, 0) -> invalid_handle
      - cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(null, 32, 0, 0) -> invalid_handle
      - cuOccupancyMaxPotentialBlockSize(null, null, 0, 0) -> invalid_handle
      - cuOccupancyMaxPotentialBlockSizeWithFlags(null, null, 0, 0, 0) -> invalid_handle
      - cuOccupancyAvailableDynamicSMemPerBlock(null, 1, 32) -> invalid_handle
      - cuKernelGetAttribute(0, null, 0) -> invalid_handle
      - cuKernelSetAttribute(8, 0, null, 0) -> invalid_handle
      - cuKernelSetCacheConfig(null, 0, 0) -> invalid_handle
      - cuKernelGetLibrary(null) -> invalid_handle
      - cuKernelGetFunction(null) -> invalid_handle
      - cuModuleGetGlobal(null, "counter") -> invalid_handle
      - cuModuleGetFunctionCount(null) -> invalid_handle
      - cuModuleEnumerateFunctions([null], 1, null) -> invalid_handle
      - cuLibraryGetKernel(null, "add") -> invalid_handle
      - cuLibraryGetManaged(null, "common") -> invalid_handle
      - cuLibraryGetGlobal(null, "counter") -> invalid_handle
      - cuLibraryGetKernelCount(null) -> invalid_handle
      - cuLibraryEnumerateKernels([null], 1, null) -> invalid_handle
      - cuLibraryGetModule(null) -> invalid_handle
      - cuLibraryUnload(null) -> invalid_handle
      - cuLinkAddData(null, CU_JIT_INPUT_PTX, ptx, 9, null, 0, null, null) -> invalid_handle
      - cuLinkComplete(null) -> invalid_handle
      - cuLinkDestroy(null) -> invalid_handle
      - cuFuncGetName(null) -> invalid_value
      - cuFuncGetModule(null) -> invalid_value
      - cuFuncGetParamInfo(null, 0) -> invalid_value
      - cuKernelGetName(null) -> invalid_value
      - cuKernelGetParamInfo(null, 0) -> invalid_value
      - cuFuncLoad(f)
  - id: cuda/code/results-need-a-place
    with: [code, module, library]
    steps:
      - cuFuncGetAttribute(0, f, value=null) -> invalid_value
      - cuKernelGetAttribute(0, k, 0, value=null) -> invalid_value
      - cuFuncIsLoaded(f, state=null) -> invalid_value
      - cuKernelGetLibrary(k, library=null) -> invalid_value
      - cuKernelGetFunction(k, function=null) -> invalid_value
      - cuLibraryGetKernel(l, "add", kernel=null) -> invalid_value
      - cuOccupancyMaxActiveBlocksPerMultiprocessor(f, 32, 0, blocks=null) -> invalid_value
      - cuKernelGetLibrary(k)
  - id: cuda/code/before-init
    bare: true
    steps:
      - cuFuncLoad(null) -> invalid_handle
      - cuKernelGetLibrary(null) -> invalid_handle
      - cuLibraryUnload(null) -> invalid_handle
      - cuModuleGetLoadingMode() -> not_initialized
      - cuLibraryLoadData(ptx, null, null, 0, null, null, 0) -> not_initialized
      - cuLibraryLoadFromFile("/no/such/file", null, null, 0, null, null, 0) -> not_initialized
      - cuInit(0)
      - cuLibraryLoadData(ptx, null, null, 0, null, null, 0)
  - id: cuda/code/after-a-fork
    needs: findings
    with: [code, module, library, link]
    steps:
      - forked()
      - cuFuncLoad(f) -> not_initialized
      - cuKernelGetLibrary(k) -> not_initialized
      - cuLibraryGetKernelCount(l) -> not_initialized
      - cuLibraryUnload(l) -> not_initialized
      - cuLinkComplete(link) -> not_initialized
      - cuLinkDestroy(link) -> not_initialized
  - id: cuda/code/no-context
    with: [code, module, library]
    steps:
      - cuCtxSetCurrent(null)
      - cuKernelGetFunction(k) -> invalid_context
      - cuKernelGetParamInfo(k, 0) -> invalid_context
      - cuLibraryGetModule(l) -> invalid_context
      - cuLibraryGetGlobal(l, "counter") -> invalid_context
      - cuLinkCreate(0, null, null) -> invalid_context
      - cuOccupancyMaxActiveBlocksPerMultiprocessor(f, 32, 0) -> invalid_context
      - assert cuKernelGetAttribute(1, k, 0) == 1000 and cuFuncGetAttribute(1, f) == 1000
      - cuModuleGetGlobal(m, "counter")
  - id: cuda/misuse/code-after-its-end
    needs: findings
    with: [code, module, library, link]
    steps:
      - cuModuleUnload(m)
      - cuLibraryUnload(l)
      - cuLinkDestroy(link)
      - cuFuncLoad(f) -> undefined
      - cuOccupancyMaxActiveBlocksPerMultiprocessor(f, 32, 0) -> undefined
      - cuFuncGetName(f) -> undefined
      - cuFuncGetModule(f) -> undefined
      - cuFuncGetParamInfo(f, 0) -> undefined
      - cuKernelGetLibrary(k) -> undefined
      - cuKernelGetName(k) -> undefined
      - cuKernelGetParamInfo(k, 0) -> undefined
      - cuLibraryGetModule(l) -> undefined
      - cuLibraryUnload(l) -> undefined
      - cuLinkComplete(link) -> undefined
      - cuLinkDestroy(link) -> undefined
      - expect_finding("use-after-free")
