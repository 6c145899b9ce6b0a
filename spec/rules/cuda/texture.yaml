# Texture and surface objects. What a kernel does with one is checked while it runs.
version: 1
calls:
  # Of the address modes, the driver checks only the first.
  - call: cuTexObjectCreate
    params: {out: bool, mode: size, filter: size, flags: size, has_view: bool}
    fails: out_of_memory
    rules:
      - use: context
      - use: out(out)
      - use: argument(mode <= 3 and filter <= 1 and flags <= 63)
      - id: cuda/texture/view
        when: has_view or flags & 16 != 0
        then: unmodelled
        says: asks for a view of its resource or for sRGB, which is not modelled
        basis: assumed
        source: Texels are read only as their own format has them.

  - call: cuSurfObjectCreate
    params: {out: bool, type: size}
    fails: out_of_memory
    rules:
      - use: context
      - use: out(out)
      - use: argument(type == 0)

  # The types are an array, a mipmapped one, linear memory and pitched memory.
  - call: resource
    part: true
    params: {type: size, given: bool, flags: size}
    rules:
      - use: argument(type in [0, 2, 3] and given and flags == 0)
  - {call: array_resource, part: true, params: {array: array}, rules: [use: array(array)]}
  - call: memory_resource
    part: true
    params: {misalignment: size, format: array_format, channels: size, is_linear: bool, width: size, height: size, pitch: size}
    rules:
      - use: argument(misalignment == 0 and known(format) and channels in [1, 2, 4] and pitch % 32 == 0)
      # The attribute is for texels of 16 bytes. Smaller ones count as 4 at least.
      - use: >-
          argument(width <= 4 * attribute(device_of(current), device_attribute.linear_width)
          and width * channels * (1 if size(format) in [1, 8] else 2 if size(format) in [2, 9, 16] else 4)
          <= 16 * attribute(device_of(current), device_attribute.linear_width))
      - use: argument(is_linear or width <= attribute(device_of(current), device_attribute.pitched_width))
      - use: argument(height <= attribute(device_of(current), device_attribute.pitched_height))

  - call: cuTexObjectDestroy
    params: &object {object: handle, is_live: bool}
    rules: &destroy
      - use: context
      - {use: dead_again(object), when: object != null and not is_live}
  - {call: cuSurfObjectDestroy, params: *object, rules: *destroy}

  - call: cuTexObjectGetResourceDesc
    params: &query {out: bool, is_live: bool}
    rules: &describe
      - use: context
      - use: argument(out and is_live)
  - {call: cuTexObjectGetTextureDesc, params: *query, rules: *describe}
  - {call: cuSurfObjectGetResourceDesc, params: *query, rules: *describe}
