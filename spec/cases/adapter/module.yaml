# Modules of the user's own PTX or SPIR-V.
version: 1
setups:
  module:
    - ctx = context_create(devices())
    - q = queue_create(ctx, device(0))
    - p = usm_device_alloc(ctx, device(0), 1024)
    # `mirror` reverses each block's words through shared memory. `count` adds to a variable, and stores what it held.
    - >-
      text = ".version 7.0 .target sm_52 .address_size 64 .extern .shared .align 4 .b8 tile[]; .global .u64 total = 5;
      .visible .entry mirror(.param .u64 data) { .reg .b32 t, n, i, s, v; .reg .b64 a; mov.u32 t, %tid.x;
      mov.u32 n, %ntid.x; mov.u32 i, %ctaid.y; mad.lo.u32 i, i, n, t; ld.param.u64 a, [data]; mad.wide.u32 a, i, 4, a;
      ld.global.u32 v, [a]; mov.u32 s, tile; mad.lo.u32 i, t, 4, s; st.shared.u32 [i], v; bar.sync 0; sub.u32 n, n, t;
      mad.lo.u32 i, n, 4, s; ld.shared.u32 v, [i + -4]; st.global.u32 [a], v; ret; }
      .visible .entry count(.param .u32 more, .param .u64 out) .maxntid 32, 1, 1 { .reg .b32 m; .reg .b64 a, w;
      ld.param.u32 m, [more]; cvt.u64.u32 w, m; atom.global.add.u64 w, [total], w; ld.param.u64 a, [out];
      st.global.u64 [a], w; ret; }"
    - m = module_load(ctx, text)
  spirv:
    - ctx = context_create(devices())
    - q = queue_create(ctx, device(0))
    - p = usm_device_alloc(ctx, device(0), 1024)
    - m = module_load(ctx, spirv_sample)
cases:
  - id: module/launch/grid-and-shared-memory
    needs: ptx
    with: module
    for: {shared: [12, 49153]}
    steps:
      - usm_write(q, p, iota(1, 6))
      - module_launch(q, m, "mirror", [1, 2, 1], [3, 1, 1], shared, [p])
      - assert usm_read(q, p, 24) == words(3, 2, 1, 6, 5, 4)

  - id: module/variables-last-from-launch-to-launch
    needs: ptx
    with: module
    steps:
      - other = module_load(ctx, text)
      - module_launch(q, m, "count", [1, 1, 1], [1, 1, 1], 0, [2, p])
      - module_launch(q, m, "count", [1, 1, 1], [1, 1, 1], 0, [2, p + 8])
      - module_launch(q, other, "count", [1, 1, 1], [1, 1, 1], 0, [2, p + 16])
      - assert usm_read(q, p, 24) == words(5, 0, 7, 0, 5, 0)

  - id: module/each-device-has-its-own-variables
    needs: ptx and devices >= 2
    with: module
    steps:
      - r = queue_create(ctx, device(1))
      - far = usm_device_alloc(ctx, device(1), 8)
      - module_launch(q, m, "count", [1, 1, 1], [1, 1, 1], 0, [2, p])
      - module_launch(r, m, "count", [1, 1, 1], [1, 1, 1], 0, [2, far])
      - assert usm_read(r, far, 8) == words(5, 0)

  - id: module/release/a-queued-launch-still-runs
    needs: ptx
    with: module
    steps:
      - module_launch(q, m, "count", [1, 1, 1], [1, 1, 1], 0, [2, p])
      - module_release(m)
      - assert usm_read(q, p, 8) == words(5, 0)

  - id: module/null-handles
    needs: ptx
    with: module
    steps:
      - module_load(null, text) -> invalid_null_handle
      - module_release(null) -> invalid_null_handle
      - module_launch(null, m, "count", [1, 1, 1], [1, 1, 1], 0, [2, p]) -> invalid_null_handle
      - module_launch(q, null, "count", [1, 1, 1], [1, 1, 1], 0, [2, p]) -> invalid_null_handle

  - id: module/load/invalid
    needs: ptx
    with: module
    steps:
      - module_load(ctx, "") -> invalid_binary
      - module_load(ctx, "not PTX") -> invalid_binary
      - module_load(ctx, ".version 7.0 .target sm_52 .address_size 64 junk") -> invalid_binary
      - module_load(ctx, ".version 7.0 .target sm_999 .address_size 64") -> invalid_binary

  - id: module/launch/unknown-kernel
    needs: ptx
    with: module
    steps:
      - module_launch(q, m, "mirrors", [1, 1, 1], [1, 1, 1], 4, [p]) -> invalid_kernel_name

  - id: module/launch/bad-grid
    needs: ptx
    with: module
    for: {blocks: ["[0, 1, 1]", "[1, 0, 1]", "[1, 1, 0]", "[2147483648, 1, 1]", "[1, 65536, 1]", "[1, 1, 65536]"]}
    steps:
      - module_launch(q, m, "mirror", blocks, [1, 1, 1], 4, [p]) -> invalid_work_dimension

  - id: module/launch/bad-block
    needs: ptx
    with: module
    for: {threads: ["[0, 1, 1]", "[1, 0, 1]", "[1, 1, 0]", "[1025, 1, 1]", "[1, 1, 65]", "[41, 5, 5]"]}
    steps:
      - module_launch(q, m, "mirror", [1, 1, 1], threads, 4, [p]) -> invalid_work_dimension

  # With a wrong argument, which is noticed after the shape, so that nothing runs.
  - id: module/launch/largest-shapes
    needs: ptx
    with: module
    steps:
      - module_launch(q, m, "mirror", [2147483647, 65535, 65535], [1024, 1, 1], 4, []) -> invalid_kernel_args
      - module_launch(q, m, "mirror", [1, 1, 1], [1, 16, 64], 4, []) -> invalid_kernel_args

  - id: module/launch/past-the-kernels-own-bounds
    needs: ptx
    with: module
    steps:
      - module_launch(q, m, "count", [1, 1, 1], [33, 1, 1], 0, [2, p]) -> invalid_work_dimension

  - id: module/launch/too-much-shared-memory
    needs: ptx
    with: module
    steps:
      - module_launch(q, m, "mirror", [1, 1, 1], [1, 1, 1], 1048576, [p]) -> out_of_resources

  - id: module/launch/wrong-arguments
    needs: ptx
    with: module
    steps:
      - module_launch(q, m, "count", [1, 1, 1], [1, 1, 1], 0, [2]) -> invalid_kernel_args
      - module_launch(q, m, "count", [1, 1, 1], [1, 1, 1], 0, [p, 2]) -> invalid_kernel_args
      - module_launch(q, m, "count", [1, 1, 1], [1, 1, 1], 0, [2, p, 2]) -> invalid_kernel_args
      - b = buffer_create(ctx, read_write, 64)
      - module_launch(q, m, "count", [1, 1, 1], [1, 1, 1], 0, [2, b]) -> unsupported_feature

  - id: module/launch/not-modelled
    needs: ptx and findings
    with: module
    steps:
      - >-
        odd = module_load(ctx, ".version 7.0 .target sm_52 .address_size 64
        .visible .entry main() { .reg .b32 w; .reg .b64 t; mov.u64 t, 0; txq.width.b32 w, [t]; }")
      - module_launch(q, odd, "main", [1, 1, 1], [1, 1, 1], 0, []) -> unsupported_feature

  - id: module/misuse
    needs: ptx and findings
    with: module
    steps:
      - module_release(m)
      - module_launch(q, m, "count", [1, 1, 1], [1, 1, 1], 0, [2, p]) -> undefined
      - expect_finding("use-after-free")
      - module_release(m) -> undefined
      - expect_finding("double-free")

  - id: module/of-another-context
    needs: ptx and findings and devices >= 2
    with: module
    steps:
      - r = queue_create(context_create([device(0)]), device(0))
      - module_launch(r, m, "count", [1, 1, 1], [1, 1, 1], 0, [2, p]) -> undefined
      - expect_finding("wrong-context")

  # The modules of SPIR-V have the same kernels. Their text is in conformance/src/target/spirv.
  - id: module/spirv/grid-and-local-memory
    needs: spirv
    with: spirv
    for: {shared: [12, 32768]}
    steps:
      - usm_write(q, p, iota(1, 6))
      - module_launch(q, m, "mirror", [1, 2, 1], [3, 1, 1], shared, [p])
      - assert usm_read(q, p, 24) == words(3, 2, 1, 6, 5, 4)

  - id: module/spirv/variables-last-from-launch-to-launch
    needs: spirv
    with: spirv
    steps:
      - other = module_load(ctx, spirv_sample)
      - module_launch(q, m, "count", [1, 1, 1], [1, 1, 1], 0, [2, p])
      - module_launch(q, m, "count", [1, 1, 1], [1, 1, 1], 0, [2, p + 8])
      - module_launch(q, other, "count", [1, 1, 1], [1, 1, 1], 0, [2, p + 16])
      - module_release(other)
      - assert usm_read(q, p, 24) == words(5, 0, 7, 0, 5, 0)

  - id: module/spirv/each-device-has-its-own-variables
    needs: spirv and devices >= 2
    with: spirv
    steps:
      - r = queue_create(ctx, device(1))
      - far = usm_device_alloc(ctx, device(1), 8)
      - module_launch(q, m, "count", [1, 1, 1], [1, 1, 1], 0, [2, p])
      - module_launch(r, m, "count", [1, 1, 1], [1, 1, 1], 0, [2, far])
      - assert usm_read(r, far, 8) == words(5, 0)

  - id: module/spirv/invalid
    needs: spirv
    with: spirv
    steps:
      - module_load(ctx, noise(1, 64)) -> invalid_binary
      - module_load(ctx, spirv_importer) -> invalid_binary

  - id: module/spirv/refused-launches
    needs: spirv
    with: spirv
    steps:
      - module_launch(q, m, "mirrors", [1, 1, 1], [1, 1, 1], 4, [p]) -> invalid_kernel_name
      - module_launch(q, m, "mirror", [1, 1, 1], [1, 1, 1], 0, [p]) -> invalid_kernel_args
      - module_launch(q, m, "count", [1, 1, 1], [1, 1, 1], 4, [2, p]) -> invalid_kernel_args
      - module_launch(q, m, "count", [1, 1, 1], [2, 1, 1], 0, [2, p]) -> invalid_work_dimension
      - module_launch(q, m, "mirror", [1, 1, 1], [1, 1, 1], 1048576, [p]) -> out_of_resources

  - id: module/spirv/not-modelled
    needs: spirv and findings
    with: spirv
    steps:
      - module_launch(q, module_load(ctx, spirv_odd), "enqueues", [1, 1, 1], [1, 1, 1], 0, []) -> unsupported_feature
