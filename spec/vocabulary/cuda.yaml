# The words that rules of the CUDA driver API may use. The simulated driver implements each fact.
# A fact about an unknown handle or address is false, zero or null, and a device is -1.
version: 1
errors:
  invalid_value: 1
  out_of_memory: 2
  not_initialized: 3
  deinitialized: 4
  profiler_disabled: 5
  profiler_not_initialized: 6
  profiler_already_started: 7
  profiler_already_stopped: 8
  # These are the runtime library's alone.
  invalid_pitch_value: 12
  invalid_symbol: 13
  invalid_channel_descriptor: 20
  invalid_memcpy_direction: 21
  invalid_filter_setting: 26
  invalid_norm_setting: 27
  invalid_device_function: 98
  stub_library: 34
  call_requires_newer_driver: 36
  device_unavailable: 46
  no_device: 100
  invalid_device: 101
  device_not_licensed: 102
  invalid_image: 200
  invalid_context: 201
  context_already_current: 202
  map_failed: 205
  unmap_failed: 206
  array_is_mapped: 207
  already_mapped: 208
  no_binary_for_gpu: 209
  already_acquired: 210
  not_mapped: 211
  not_mapped_as_array: 212
  not_mapped_as_pointer: 213
  ecc_uncorrectable: 214
  unsupported_limit: 215
  context_already_in_use: 216
  peer_access_unsupported: 217
  invalid_ptx: 218
  invalid_graphics_context: 219
  nvlink_uncorrectable: 220
  jit_compiler_not_found: 221
  unsupported_ptx_version: 222
  jit_compilation_disabled: 223
  unsupported_exec_affinity: 224
  unsupported_devside_sync: 225
  contained: 226
  invalid_source: 300
  file_not_found: 301
  shared_object_symbol_not_found: 302
  shared_object_init_failed: 303
  operating_system: 304
  invalid_handle: 400
  illegal_state: 401
  lossy_query: 402
  not_found: 500
  not_ready: 600
  illegal_address: 700
  launch_out_of_resources: 701
  launch_timeout: 702
  launch_incompatible_texturing: 703
  peer_access_already_enabled: 704
  peer_access_not_enabled: 705
  primary_context_active: 708
  context_is_destroyed: 709
  assert: 710
  too_many_peers: 711
  host_memory_already_registered: 712
  host_memory_not_registered: 713
  hardware_stack_error: 714
  illegal_instruction: 715
  misaligned_address: 716
  invalid_address_space: 717
  invalid_pc: 718
  launch_failed: 719
  cooperative_launch_too_large: 720
  tensor_memory_leak: 721
  not_permitted: 800
  not_supported: 801
  system_not_ready: 802
  system_driver_mismatch: 803
  compat_not_supported_on_device: 804
  mps_connection_failed: 805
  mps_rpc_failure: 806
  mps_server_not_ready: 807
  mps_max_clients_reached: 808
  mps_max_connections_reached: 809
  mps_client_terminated: 810
  cdp_not_supported: 811
  cdp_version_mismatch: 812
  stream_capture_unsupported: 900
  stream_capture_invalidated: 901
  stream_capture_merge: 902
  stream_capture_unmatched: 903
  stream_capture_unjoined: 904
  stream_capture_isolation: 905
  stream_capture_implicit: 906
  captured_event: 907
  stream_capture_wrong_thread: 908
  timeout: 909
  graph_exec_update_failure: 910
  external_device: 911
  invalid_cluster_size: 912
  function_not_loaded: 913
  invalid_resource_type: 914
  invalid_resource_configuration: 915
  key_rotation: 916
  unknown: 999
handles: [context, stream, event, pool, array, module, function, library, kernel, link, graph, node, executable, memory_handle]
flags:
  context_flags: {spin: 1, yield: 2, blocking_sync: 4, map_host: 8, resize_to_max: 16, core_dump: 32, user_core_dump: 64, sync_memops: 128}
  stream_flags: {non_blocking: 1}
  event_flags: {blocking_sync: 1, disable_timing: 2, interprocess: 4}
  host_flags: {portable: 1, device_map: 2, write_combined: 4}
  register_flags: {portable: 1, device_map: 2, io_memory: 4, read_only: 8}
  array_flags: {layered: 1, surface: 2, cubemap: 4, gather: 8, depth_texture: 16, color_attachment: 32, sparse: 64, deferred_mapping: 128, video: 256}
enums:
  # A primary context is inactive after its last release or a reset. Those after `destroyed` are sticky errors.
  health:
    {unknown: 0, working: 1, inactive: 2, destroyed: 3, illegal_address: 4, misaligned_address: 5, launch_failed: 6, lost: 7,
     assert: 8, illegal_instruction: 9, invalid_pc: 10, not_modelled: 11}
  # `unmapped` is a device address in no allocation. From `device` on they are allocations, or a mapping of one.
  memory: {nothing: 0, pageable: 1, unmapped: 2, freed: 3, device: 4, pooled: 5, pinned: 6, managed: 7, registered: 8, mapped: 9}
  # `ended` is of an event that was recorded in a capture which is over.
  capture: {none: 0, active: 1, invalidated: 2, ended: 3}
  access: {none: 0, read: 1, write: 2}
  memory_type: {host: 1, device: 2, array: 3, unified: 4}
  attachment: {global: 1, host: 2}
  location: {device: 1, host: 2, numa_node: 3, current_numa_node: 4}
  advice: {read_mostly: 1, not_read_mostly: 2, prefer: 3, no_preference: 4, accessed_by: 5, not_accessed_by: 6}
  range_attribute:
    {read_mostly: 1, preferred: 2, accessed_by: 3, prefetched: 4, preferred_type: 5, preferred_id: 6, prefetched_type: 7,
     prefetched_id: 8}
  link_attribute: {rank: 1, access: 2, atomics: 3, array_access: 4, partial_atomics: 5}
  limit:
    {stack: 0, printf_fifo: 1, malloc_heap: 2, sync_depth: 3, pending_launches: 4, l2_fetch: 5, persisting_l2: 6,
     shared_memory: 7, graphics: 8, graphics_fallback: 9}
  pointer_attribute:
    {context: 1, memory_type: 2, device_pointer: 3, host_pointer: 4, p2p_tokens: 5, sync_memops: 6, buffer_id: 7,
     is_managed: 8, device_ordinal: 9, is_ipc_capable: 10, range_start: 11, range_size: 12, mapped: 13,
     handle_types: 14, is_rdma_capable: 15, access_flags: 16, pool: 17, mapping_size: 18, mapping_base: 19,
     block_id: 20, is_decompress_capable: 21}
  pool_attribute:
    {follow_events: 1, opportunistic: 2, internal_dependencies: 3, release_threshold: 4, reserved: 5,
     reserved_high: 6, used: 7, used_high: 8}
  pool_access: {none: 0, read: 1, read_write: 3}
  array_format: {u8: 1, u16: 2, u32: 3, i8: 8, i16: 9, i32: 10, f16: 16, f32: 32}
  image: {none: 0, missing: 1, unknown: 2, broken_ptx: 3, ptx: 4, compiled: 5}
  # What is wrong with an image. In a `link`, a symbol has no definition or two.
  flaw: {none: 0, no_image: 1, no_code: 2, syntax: 3, unresolved: 4, link: 5, too_large: 6}
  jit_option: {wall_time: 2, info_log: 3, info_log_size: 4, error_log: 5, error_log_size: 6, target: 9, symbol_count: 19, last: 34}
  link_input: {cubin: 0, ptx: 1, fatbin: 2, object: 3, library: 4, nvvm: 5}
  function_attribute:
    {max_threads: 0, shared: 1, constant: 2, local: 3, registers: 4, ptx_version: 5, binary_version: 6, caches_all: 7,
     max_dynamic_shared: 8, carveout: 9, needs_cluster: 10, cluster_x: 11, cluster_y: 12, cluster_z: 13, any_cluster_size: 14,
     cluster_policy: 15}
  # The runtime library's `cudaMemcpyKind`.
  direction: {on_host: 0, to_device: 1, to_host: 2, on_device: 3, by_address: 4}
  launch_parameter: {end: 0, buffer: 1, size: 2}
  launch_attribute:
    {ignore: 0, access_window: 1, cooperative: 2, sync_policy: 3, cluster: 4, cluster_policy: 5, overlap: 6, event: 7, priority: 8,
     domain_map: 9, domain: 10, preferred_cluster: 11, completion_event: 12, device_updatable: 13, carveout: 14, link_use: 16}
  device_attribute:
    {threads_per_block: 1, block_x: 2, block_y: 3, block_z: 4, grid_x: 5, grid_y: 6, grid_z: 7, shared_per_block: 8,
     width_1d: 21, width_2d: 22, height_2d: 23, width_3d: 24, height_3d: 25, depth_3d: 26, alternate_width_3d: 47,
     alternate_height_3d: 48, alternate_depth_3d: 49, managed_memory: 83, concurrent_managed: 89, host_register: 99,
     layered_width: 27, layers: 29, gather_width: 45, window_size: 109, sync_domains: 126, linear_width: 69, pitched_width: 70, pitched_height: 71,
     read_only_register: 113, memory_pools: 115, l2_size: 38, most_persisting_l2: 108, multiprocessors: 16,
     threads_per_multiprocessor: 39, major: 75, minor: 76, shared_per_multiprocessor: 81, registers_per_multiprocessor: 82,
     most_shared_per_block: 97, blocks_per_multiprocessor: 106, reserved_shared: 111}
facts:
  initialized: {gives: bool, means: A call to cuInit has succeeded.}
  forked: {gives: bool, means: This process is a fork of one in which it had.}
  in_callback: {gives: bool, means: The caller is a host function in a stream.}
  skip_kernels: {gives: bool, means: The user has asked for kernels to be skipped.}
  skip_unsupported_kernels: {gives: bool, means: The user has asked for kernels that cannot run to be skipped.}
  newest_ptx: {gives: size, means: "The newest version of PTX that the driver compiles, as 90 for 9.0."}
  ended_with_context: {of: [handle], gives: bool, means: The end of its context released the handle.}
  released: {of: [handle], gives: bool, means: The handle was alive once.}
  host.available: {gives: size, means: Bytes of host memory that can still be allocated.}

  device_count: {gives: size, means: The number of visible devices.}
  has_attribute: {of: [int, size], gives: bool, means: The device has an attribute of this number.}
  attribute: {of: [int, device_attribute], gives: int, means: The value of a device's attribute.}
  capability: {of: [int], gives: size, means: "The device's compute capability, as 90 for 9.0."}
  available: {of: [int], gives: size, means: Bytes of the device's memory that are free.}
  retains: {of: [int], gives: size, means: How often the device's primary context is retained.}
  lost: {of: [int], gives: bool, means: The device is lost.}
  can_access: {of: [int, int], gives: bool, means: The first device can enable access to the second.}
  peer_limit: {gives: size, means: How many other devices one may enable.}

  current: {gives: context, means: The top of the calling thread's stack of contexts.}
  health: {of: [context], gives: health, means: Whether the context can be used.}
  is_primary: {of: [context], gives: bool, means: It is a device's primary context.}
  device_of: {of: [context], gives: int, means: The context's device.}
  enabled: {of: [context, context], gives: bool, means: The first has enabled access to the second.}
  other_peers: {of: [context, context], gives: size, means: How many devices besides the second's the first's device has enabled.}

  stream_context: {of: [stream], gives: context, means: "The stream's context, or the current one for a default stream."}
  event_context: {of: [event], gives: context, means: The event's context.}
  flags_of: {of: [event], gives: event_flags, means: The event's flags.}
  is_capturing: {of: [stream], gives: bool, means: The stream is being captured.}
  recorded: {of: [event], gives: bool, means: The event has been recorded.}
  module_context: {of: [module], gives: context, means: The module's context.}
  function_context: {of: [function], gives: context, means: The function's context.}
  is_of_library: {of: [module], gives: bool, means: The module stands for a library in its context.}
  is_library: {of: [handle], gives: bool, means: It is a live library.}
  is_kernel: {of: [handle], gives: bool, means: It is a live kernel of a library.}
  is_link: {of: [handle], gives: bool, means: It is a live link.}
  is_complete: {of: [link], gives: bool, means: The link has made its cubin.}
  kernel_attribute: {of: [handle, int, function_attribute], gives: int, means: "An attribute of a function, or of a kernel on a device."}
  parameters: {of: [handle], gives: size, means: How many parameters a function or a kernel has.}
  parameter_bytes: {of: [handle], gives: size, means: The bytes up to the end of its last parameter.}
  declared_threads: {of: [handle], gives: size, means: The most threads that its launch bounds allow in a block.}
  required_block: {of: [handle, size], gives: size, means: "The threads that it requires along an axis, or 0."}
  resident: {of: [handle, size, size], gives: size, means: Its blocks of so many threads and dynamic bytes that a multiprocessor holds.}
  array_extent: {of: [array, size], gives: size, means: "The array's bytes per row, rows or slices, for 0, 1 or 2."}
  element_size: {of: [array], gives: size, means: The bytes of one element of the array.}
  pool_device: {of: [pool], gives: int, means: The pool's device.}
  is_default_pool: {of: [pool], gives: bool, means: It is a device's default pool.}
  is_host_pool: {of: [pool], gives: bool, means: It holds pinned host memory.}
  is_managed_pool: {of: [pool], gives: bool, means: It holds managed memory.}
  pool_place: {of: [pool], gives: location, means: The kind of place that it was made for.}
  pool_room: {of: [pool], gives: size, means: Bytes left below the pool's own limit.}
  chosen_pool: {of: [int], gives: pool, means: The pool that the program has set for the device.}

  kind: {of: [pointer], gives: memory, means: What is at the address.}
  is_pooled: {of: [pointer], gives: bool, means: "The address is in an allocation from a pool, of any kind."}
  base: {of: [pointer], gives: pointer, means: The first byte of the allocation that holds the address.}
  room: {of: [pointer], gives: size, means: Bytes from the address to the end of its allocation.}
  read_only: {of: [pointer], gives: bool, means: The address is registered as read-only.}
  host_pointer: {of: [pointer], gives: pointer, means: "The address itself, or the host's if it is a device's alias of registered memory."}
  in_use: {of: [pointer], gives: bool, means: A command that the host has not waited for uses the allocation.}
  reachable: {of: [context, pointer], gives: bool, means: The context's kernels can use the allocation.}
  first_overlap: {of: [pointer, size], gives: pointer, means: The start of the lowest allocation that overlaps the range.}
  reserved: {of: [pointer, size], gives: bool, means: The range has an address that the driver has set aside.}
  ends_in_host_memory: {of: [pointer, size], gives: bool, means: The host can read the last byte of the range.}
  host_access: {of: [pointer, size], gives: access, means: What the host can do with all of the range.}
