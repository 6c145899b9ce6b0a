# What the runtime library checks itself. It passes all else on to the driver, whose rules then decide.
version: 1
calls:
  # Of an output, or of a struct that the runtime reads.
  - call: runtime_pointer
    part: true
    params: {given: bool}
    source: &runtime NVIDIA's libcudart 13.0
    rules:
      - {id: cuda-runtime/null-pointer, when: not given, then: invalid_value, basis: measured}

  - call: runtime_flags
    part: true
    params: {flags: size}
    source: *runtime
    rules:
      - {id: cuda-runtime/device/unknown-flags, when: flags >= 256, then: invalid_value, basis: measured}

  - call: runtime_reset
    part: true
    source: *runtime
    rules:
      - id: cuda-runtime/device/reset-under-another-context
        when: health(current) == health.working and not is_primary(current)
        then: success
        basis: measured

  - call: runtime_peer
    part: true
    params: {device: int, peer: int, enables: bool, flags: size}
    source: *runtime
    rules:
      - use: device(peer)
      - {id: cuda-runtime/peer/flags, when: flags != 0, then: invalid_value, basis: measured}
      - {id: cuda-runtime/peer/enables-itself, when: peer == device and enables, then: peer_access_unsupported, basis: measured}
      - {id: cuda-runtime/peer/disables-itself, when: peer == device, then: peer_access_not_enabled, basis: measured}

  # The least length of an allocation, a copy or a fill. The driver refuses some of these.
  - call: runtime_size
    part: true
    params: {size: size}
    source: *runtime
    rules:
      - {id: cuda-runtime/empty, when: size == 0, then: success, basis: measured}

  # The last two say which end of a copy in two dimensions is an array.
  - call: runtime_direction
    part: true
    params: {kind: direction, to_array: bool, from_array: bool}
    source: *runtime
    rules:
      - {id: cuda-runtime/copy/unknown-direction, when: not known(kind), then: invalid_memcpy_direction, basis: measured}
      - id: cuda-runtime/copy/array-on-the-host
        when: to_array and kind in [direction.on_host, direction.to_host] or from_array and kind in [direction.on_host, direction.to_device]
        then: invalid_memcpy_direction
        basis: measured

  # One end of a copy of rows.
  - call: runtime_end
    part: true
    params: {is_array: bool, is_address: bool, pitch: size, rows: size, width: size, height: size, depth: size, is_box: bool}
    source: *runtime
    rules:
      - {id: cuda-runtime/copy/two-kinds-of-end, when: is_array and is_address, then: invalid_value, basis: measured}
      - id: cuda-runtime/copy/short-pitch
        when: not is_array and (pitch < width and max(height, depth) > 1 or rows < height and depth > 1)
        then: invalid_pitch_value
        basis: measured
      - {id: cuda-runtime/copy/too-few-rows, when: is_box and not is_array and rows != 0 and rows < height, then: invalid_value, basis: measured}

  - call: runtime_slices
    part: true
    params: {rows: size, height: size}
    source: *runtime
    rules:
      - {id: cuda-runtime/fill/too-few-rows, when: rows < height, then: invalid_value, basis: measured}

  # `way` is the direction that the call's name gives.
  - call: runtime_symbol
    part: true
    params: {is_known: bool, offset: size, size: size, room: size, kind: direction, way: direction}
    source: *runtime
    rules:
      - {id: cuda-runtime/symbol/unknown, when: not is_known, then: invalid_symbol, basis: measured}
      - {id: cuda-runtime/symbol/past-the-end, when: offset + size > room, then: invalid_value, basis: documented, source: &symbol "CUDA Runtime API, cudaMemcpyToSymbol"}
      - id: cuda-runtime/symbol/wrong-direction
        when: kind != way and kind not in [direction.on_device, direction.by_address]
        then: invalid_memcpy_direction
        basis: documented
        source: *symbol

  - call: runtime_function
    part: true
    params: {given: bool, is_variable: bool}
    source: *runtime
    rules:
      - {id: cuda-runtime/function/none, when: not given or is_variable, then: invalid_device_function, basis: measured}

  # The bits of each channel. The kinds are signed, unsigned, float and none, and then packed or compressed ones.
  - call: runtime_channels
    part: true
    params: {x: int, y: int, z: int, w: int, kind: int}
    source: *runtime
    rules:
      - id: cuda-runtime/array/packed-format
        when: kind > 3
        then: unmodelled
        says: asks for a packed, compressed or normalised format, which is not modelled
        basis: assumed
        source: Only formats with whole channels are simulated.
      - id: cuda-runtime/array/channels
        when: kind not in [0, 1, 2] or x not in [8, 16, 32] or kind == 2 and x == 8 or y != 0 and y != x or z != 0 and z != y or w != z
        then: invalid_channel_descriptor
        basis: measured

  - call: runtime_sampling
    part: true
    params: {given: bool, is_filtered: bool, normalizes: bool, is_float: bool, bits: int}
    source: *runtime
    rules:
      - {id: cuda-runtime/texture/no-description, when: not given, then: invalid_handle, basis: measured}
      - id: cuda-runtime/texture/filtered-integers
        when: is_filtered and not is_float and not (normalizes and bits < 32)
        then: invalid_filter_setting
        basis: measured
      - {id: cuda-runtime/texture/nothing-to-normalize, when: normalizes and (is_float or bits == 32), then: invalid_norm_setting, basis: measured}
