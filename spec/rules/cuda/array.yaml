version: 1
checks:
  - check: array
    params: {array: array}
    rules:
      - use: given(array)
      - {use: dead(array), when: "array_extent(array, 0) == 0"}

  - check: array_format
    params: {format: array_format, channels: size}
    source: &driver NVIDIA driver 580
    rules:
      - id: cuda/array/packed-format
        when: size(format) >= 0x50 and size(format) <= 0xd0
        then: unmodelled
        says: asks for a packed, compressed or normalised format, which is not modelled
        basis: assumed
        source: Only formats with whole channels are simulated.
      - {id: cuda/array/format, when: "not known(format) or channels not in [1, 2, 4]", then: invalid_value, basis: measured}

  # The depth counts layers, or faces.
  - check: layers
    params: {width: size, height: size, depth: size, flags: array_flags, device: int}
    source: *driver
    rules:
      - {id: cuda/array/no-layers, when: width == 0 or depth == 0, then: invalid_value, basis: measured}
      - id: cuda/array/no-cube
        when: has(flags, array_flags.cubemap) and (width != height or depth % 6 != 0 or depth != 6 and not has(flags, array_flags.layered))
        then: invalid_value
        basis: measured
      - id: cuda/array/too-many-layers
        when: >-
          max(width, height) > attribute(device, device_attribute.layered_width) or depth > attribute(device, device_attribute.layers)
        then: invalid_value
        basis: measured

  - check: new_array
    params: {out: bool, width: size, height: size, depth: size, format: array_format, channels: size, device: int}
    source: *driver
    rules:
      - use: context
      - use: out(out)
      - use: array_format(format, channels)
      - {id: cuda/array/empty, when: width == 0 or height == 0 and depth != 0, then: invalid_value, basis: measured}
      - id: cuda/array/too-large
        when: >-
          width > attribute(device, device_attribute.width_1d if height == 0 else device_attribute.width_2d)
          or height > attribute(device, device_attribute.height_2d)
        then: invalid_value
        basis: measured
      - id: cuda/array/too-large-in-3d
        when: >-
          depth != 0
          and (width > attribute(device, device_attribute.width_3d) or height > attribute(device, device_attribute.height_3d)
          or depth > attribute(device, device_attribute.depth_3d))
          and (width > attribute(device, device_attribute.alternate_width_3d)
          or height > attribute(device, device_attribute.alternate_height_3d)
          or depth > attribute(device, device_attribute.alternate_depth_3d))
        then: invalid_value
        basis: measured

calls:
  - call: cuArrayCreate
    params: {out: bool, width: size, height: size, format: array_format, channels: size}
    fails: out_of_memory
    rules:
      - use: new_array(out, width, height, 0, format, channels, device_of(current))

  - call: cuArray3DCreate
    params: {out: bool, width: size, height: size, depth: size, format: array_format, channels: size, flags: array_flags}
    fails: out_of_memory
    rules:
      - use: context
      - use: argument(known(flags))
      - id: cuda/array/special
        when: size(flags) >= 16
        then: unmodelled
        says: asks for a sparse or graphics array, which is not modelled
        basis: assumed
        source: No graphics API is simulated.
      - use: argument(height != 0 and depth == 0 and max(width, height) <= attribute(device_of(current), device_attribute.gather_width))
        when: has(flags, array_flags.gather)
      - use: new_array(out, width, height, depth, format, channels, device_of(current))
        when: flags & (array_flags.layered | array_flags.cubemap) == 0
      - use: out(out)
      - use: array_format(format, channels)
      - use: layers(width, height, depth, flags, device_of(current))
        when: flags & (array_flags.layered | array_flags.cubemap) != 0

  - call: cuArrayDestroy
    params: {array: array}
    rules:
      - use: started
      - {use: dead_again(array), when: "array_extent(array, 0) == 0"}
      - use: array(array)

  - call: cuArrayGetDescriptor
    params: &query {out: bool, array: array}
    rules: &rules
      - use: array(array)
      - use: out(out)
  - {call: cuArray3DGetDescriptor, params: *query, rules: *rules}
