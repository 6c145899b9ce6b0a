# The words that rules of the Level Zero API may use. The simulated driver implements each fact.
# A fact about an unknown handle or address is false, zero or null.
version: 1
errors:
  not_ready: 1
  device_lost: 0x70000001
  out_of_host_memory: 0x70000002
  out_of_device_memory: 0x70000003
  module_build_failure: 0x70000004
  module_link_failure: 0x70000005
  device_requires_reset: 0x70000006
  device_in_low_power_state: 0x70000007
  insufficient_permissions: 0x70010000
  not_available: 0x70010001
  dependency_unavailable: 0x70020000
  uninitialized: 0x78000001
  unsupported_version: 0x78000002
  unsupported_feature: 0x78000003
  invalid_argument: 0x78000004
  invalid_null_handle: 0x78000005
  handle_object_in_use: 0x78000006
  invalid_null_pointer: 0x78000007
  invalid_size: 0x78000008
  unsupported_size: 0x78000009
  unsupported_alignment: 0x7800000a
  invalid_synchronization_object: 0x7800000b
  invalid_enumeration: 0x7800000c
  unsupported_enumeration: 0x7800000d
  unsupported_image_format: 0x7800000e
  invalid_native_binary: 0x7800000f
  invalid_global_name: 0x78000010
  invalid_kernel_name: 0x78000011
  invalid_function_name: 0x78000012
  invalid_group_size_dimension: 0x78000013
  invalid_global_width_dimension: 0x78000014
  invalid_kernel_argument_index: 0x78000015
  invalid_kernel_argument_size: 0x78000016
  invalid_kernel_attribute_value: 0x78000017
  invalid_module_unlinked: 0x78000018
  invalid_command_list_type: 0x78000019
  overlapping_regions: 0x7800001a
  invalid_kernel_handle: 0x7800001c
  survivability_mode_detected: 0x78000020
  address_not_found: 0x78000021
  unknown: 0x7ffffffe
handles: [driver, device, context, command_list, pool, event, image, module, build_log, kernel, command_queue, fence,
          physical, sampler, vertex, edge]
flags:
  init_flags: {gpu: 1, npu: 2}
  context_flags: {reserved: 1}
  list_flags: {explicit_only: 1, in_order: 2, copy_offload: 4}
  pool_flags: {host_visible: 1, ipc: 2, timestamp: 4, mapped_timestamp: 8}
  scope: {sub_device: 1, device: 2, host: 4}
  device_flags: {cached: 1, uncached: 2, initial_placement: 4}
  host_flags: {cached: 1, uncached: 2, write_combined: 4, initial_placement: 8, read_only: 16}
  free_policy: {blocking: 1, deferred: 2}
  image_flags: {kernel_write: 1, uncached: 2}
  kernel_flags: {force_residency: 1, explicit_residency: 2}
  indirect_access: {host: 1, device: 2, shared: 4}
enums:
  # `released` was alive once.
  object:
    {none: 0, released: 1, driver: 2, device: 3, context: 4, command_list: 5, pool: 6, event: 7, image: 8, module: 9,
     build_log: 10, kernel: 11, command_queue: 12, fence: 13, physical: 14, sampler: 15, vertex: 16, edge: 17}
  # `unmapped` is a device address in no allocation. The last four are allocations.
  memory: {nothing: 0, pageable: 1, unmapped: 2, freed: 3, device: 4, host: 5, shared: 6, imported: 7}
  mode: {default: 0, synchronous: 1, asynchronous: 2}
  priority: {normal: 0, low: 1, high: 2}
  advice:
    {read_mostly: 0, not_read_mostly: 1, prefer: 2, no_preference: 3, non_atomic: 4, not_non_atomic: 5, cached: 6,
     uncached: 7, prefer_system: 8, no_system_preference: 9}
  image_type: {line: 0, line_array: 1, plane: 2, plane_array: 3, volume: 4, buffer: 5}
  channel_type: {uint: 0, sint: 1, unorm: 2, snorm: 3, float: 4}
  module_format: {spirv: 0, native: 1}
facts:
  initialized: {gives: bool, means: A call to zeInit or zeInitDrivers has succeeded.}
  minor_version: {gives: size, means: The driver implements Level Zero 1.N.}
  has_default_context: {gives: bool, means: The driver has a default context.}
  maps_system_memory: {gives: bool, means: The driver has the extension that maps system memory.}
  maps_read_only: {gives: bool, means: It can map memory as read-only.}
  skip_kernels: {gives: bool, means: The user has asked for kernels to be skipped.}
  skip_unsupported_kernels: {gives: bool, means: The user has asked for those that cannot be run to be skipped.}
  device_count: {gives: size, means: The number of visible root devices.}
  host.page_size: {gives: size, means: The operating system's page size.}
  host.available: {gives: size, means: Bytes of host memory that can still be allocated.}
  host.largest: {gives: size, means: "The first device's maxMemAllocSize, which holds for memory of no device."}
  limit.queue_groups: {gives: size, means: The number of queue groups of a device.}
  limit.queues: {gives: size, means: The number of queues in a group.}
  limit.pattern: {gives: size, means: The bytes of the longest fill pattern of a list that only copies.}
  limit.page: {gives: size, means: The bytes of a page of virtual memory.}
  limit.local_memory: {gives: size, means: The bytes of local memory that a work-group can have.}
  limit.resident_groups: {gives: size, means: The work-groups that run at once.}
  limit.group: {gives: size, means: The work items of the largest group.}
  longest_side: {of: [image_type], gives: size, means: The most pixels along a side of such an image.}

  object: {of: [handle], gives: object, means: What the handle is.}
  context_of: {of: [handle], gives: context, means: The context that the object was made in.}
  device_of: {of: [handle], gives: device, means: "The object's device. For an event, the one that is to signal it."}
  outlives_context: {of: [handle], gives: bool, means: "The object has not been destroyed, and its context has."}
  is_forgiven: {of: [handle], gives: bool, means: "Its pool or module, or another such object, has been destroyed, or Intel's runtime is exiting."}
  copy_only: {of: [handle], gives: bool, means: The list or queue is of the group that only copies.}
  busy: {of: [handle], gives: bool, means: A command that the host has not waited for uses the object.}

  root: {of: [device], gives: device, means: "The device that it is part of, or itself."}
  lost: {of: [device], gives: bool, means: The device is lost.}
  linked: {of: [device, device], gives: bool, means: The first can copy to and from the second's memory.}
  can_access: {of: [device, device], gives: bool, means: The first's kernels can use the second's memory.}
  largest_allocation: {of: [device], gives: size, means: The device's maxMemAllocSize.}
  available: {of: [device], gives: size, means: Bytes of the device's memory that are free.}
  has_shared_memory: {of: [device], gives: bool, means: The device can use shared allocations.}
  has_images: {of: [device], gives: bool, means: The device can use images.}

  is_default: {of: [context], gives: bool, means: It is the driver's default context.}
  covers: {of: [context, device], gives: bool, means: The device can be used in the context.}
  maps_for: {of: [context, device], gives: bool, means: The context's mapped system memory is mapped for the device.}
  immediate: {of: [command_list], gives: bool, means: The list runs its own commands.}
  closed: {of: [command_list], gives: bool, means: The list is regular and closed.}
  queue_of: {of: [fence], gives: command_queue, means: The queue that the fence was made for.}
  in_order: {of: [command_list], gives: bool, means: The list runs its commands in order.}
  capacity: {of: [pool], gives: size, means: The number of places in the pool.}
  event_at: {of: [pool, size], gives: event, means: The live event at this index.}
  is_counter: {of: [event], gives: bool, means: The event is counter-based.}
  is_converted: {of: [event], gives: bool, means: The driver has made it counter-based unasked.}
  extent: {of: [image, size], gives: size, means: "The image's width, height or depth in pixels, for 0, 1 or 2."}
  same_format: {of: [image, image], gives: bool, means: The two have the same channels.}
  has_imports: {of: [module], gives: bool, means: The module imports something that it has not been linked to.}
  has_source: {of: [module], gives: bool, means: "The module came from SPIR-V, and is not machine code."}
  built_in: {of: [kernel], gives: bool, means: It is one of drygpu's own three kernels.}
  can_run: {of: [kernel], gives: bool, means: The simulator can run the kernel.}
  local_memory: {of: [kernel], gives: size, means: "The bytes of local memory that it declares, and that its arguments ask for."}
  largest_group: {of: [kernel], gives: size, means: The work items of its largest group.}
  required_side: {of: [kernel, size], gives: size, means: "The side that its groups must have along an axis, or 0."}
  arity: {of: [kernel], gives: size, means: "The kernel's number of parameters, or the largest size if that is unknown."}
  argument_size: {of: [kernel, size], gives: size, means: "The bytes of a parameter, or 0 for local memory."}
  physical_size: {of: [physical], gives: size, means: Its bytes.}

  kind: {of: [pointer], gives: memory, means: What is at the address.}
  base: {of: [pointer], gives: pointer, means: The first byte of the allocation that holds the address.}
  room: {of: [pointer], gives: size, means: Bytes from the address to the end of its allocation.}
  owner: {of: [pointer], gives: context, means: The allocation's context.}
  home: {of: [pointer], gives: device, means: The device that the allocation was made for.}
  read_only: {of: [pointer], gives: bool, means: The allocation is read-only for devices.}
  in_use: {of: [pointer], gives: bool, means: A command that the host has not waited for uses the allocation.}
  first_overlap: {of: [pointer, size], gives: pointer, means: The start of the lowest allocation that overlaps the range.}
  reserved: {of: [pointer, size], gives: bool, means: The range has an address that the driver has set aside.}
  reserved_room: {of: [pointer], gives: size, means: Bytes from the address to the end of its reservation.}
  starts_reservation: {of: [pointer], gives: bool, means: A reservation starts at the address.}
  has_mapping: {of: [pointer, size], gives: bool, means: Physical memory is mapped somewhere in the range.}
  cuts_mapping: {of: [pointer, size], gives: bool, means: The range holds only a part of some mapping.}
  mapping_in_use: {of: [pointer, size], gives: bool, means: A command that the host has not waited for uses memory that is mapped in the range and nowhere else.}
  is_opened: {of: [pointer], gives: bool, means: The address came from opening another process's handle.}
  host_allows: {of: [pointer, size, bool], gives: bool, means: "The host can read all of the range, and write it if the flag is set."}
