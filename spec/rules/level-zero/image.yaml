version: 1
checks:
  - check: extents
    params: {same: bool}
    rules:
      - id: level-zero/region/extents-differ
        when: not same
        then: undefined
        answer: invalid_argument
        says: is given regions of different sizes
        basis: documented
        source: Intel's compute-runtime, cmdlist_hw.inl, which has no check

  - check: image_on
    params: {list: command_list, image: image}
    source: &api Level Zero 1.17, ze_api.h
    rules:
      - use: live(image, object.image)
      - use: same_context(list, image)
      - id: level-zero/image/no-link
        when: not linked(device_of(list), device_of(image))
        then: undefined
        answer: invalid_argument
        finding: peer-not-enabled
        says: uses {image} from {device_of(list)}, which cannot access {device_of(image)}
        basis: documented
      - use: working(device_of(image))

  - check: with_images
    params: {device: device}
    source: *api
    rules:
      - {id: level-zero/image/unsupported, when: not has_images(device), then: unsupported_feature, basis: documented}

  - check: side
    params: {type: image_type, pixels: size}
    rules:
      - id: level-zero/image/bad-size
        when: pixels == 0 or pixels > longest_side(type)
        then: undefined
        answer: invalid_size
        says: is given a side of {pixels} pixels, and takes from 1 to {longest_side(type)}
        basis: documented
        source: Intel's compute-runtime, image_hw.inl, which has no check

  - check: between
    params: {list: command_list, dst: image, src: image, same_extent: bool}
    rules:
      - use: list(list)
      - use: image_on(list, dst)
      - use: image_on(list, src)
      - id: level-zero/image/formats-differ
        when: not same_format(dst, src)
        then: undefined
        answer: invalid_argument
        says: copies between {src} and {dst}, whose formats differ
        basis: documented
        source: *api
      - use: extents(same_extent)

calls:
  # `channel_bits` is zero for a packed or planar layout.
  - call: zeImageCreate
    params:
      {context: context, device: device, out: bool, flags: image_flags, type: image_type, layout: size,
       channel: channel_type, channel_bits: size, width: size, height: size, depth: size, mip_levels: size}
    fails: out_of_device_memory
    source: *api
    rules:
      - use: place(context, device, out)
      - use: enumeration(known(flags) and known(type))
      - use: with_images(device)
      - id: level-zero/image/bad-format
        when: layout > 45 or not known(channel) or (channel == channel_type.float and channel_bits == 8)
        then: unsupported_image_format
        basis: documented
      - id: level-zero/image/unusual
        when: channel_bits == 0 or mip_levels > 1 or type not in [image_type.line, image_type.plane, image_type.volume]
        then: unmodelled
        says: is not modelled for arrays, buffers, mipmaps, and packed or planar layouts
        basis: assumed
        source: The simulator stores plain pixels.
      - use: side(type, width)
      - {use: "side(type, height)", when: type != image_type.line}
      - {use: "side(type, depth)", when: type == image_type.volume}

  - call: zeImageDestroy
    params: {image: image}
    rules:
      - use: destroyable(image, object.image)
      - use: idle(image)

  - call: zeImageGetAllocPropertiesExt
    params: {context: context, image: image, out: bool}
    rules:
      - use: live(context, object.context)
      - use: live(image, object.image)
      - use: pointers(out)

  - call: zeImageGetMemoryPropertiesExp
    params: {image: image, out: bool}
    rules:
      - use: live(image, object.image)
      - use: pointers(out)

  - call: zeSamplerCreate
    params: {context: context, device: device, out: bool, addressing: size, filter: size}
    fails: out_of_host_memory
    rules:
      - use: place(context, device, out)
      - use: enumeration(addressing <= 4 and filter <= 1)
      - use: with_images(device)

  - {call: zeSamplerDestroy, params: {sampler: sampler}, rules: [use: "destroyable(sampler, object.sampler)"]}

  # An argument of a launch.
  - {call: kernel_image, part: true, params: {list: command_list, image: image}, rules: [use: "image_on(list, image)"]}
  - call: kernel_sampler
    part: true
    params: {list: command_list, sampler: sampler}
    rules:
      - use: live(sampler, object.sampler)
      - use: same_context(list, sampler)

  - call: zeContextMakeImageResident
    params: &residency {context: context, device: device, image: image}
    rules: &resident
      - use: place(context, device, true)
      - use: live(image, object.image)
  - {call: zeContextEvictImage, params: *residency, rules: *resident}

  - call: zeCommandListAppendImageCopyFromMemory
    params: &with_memory {list: command_list, image: image, ptr: pointer, signal: event, waits: event list}
    fails: out_of_device_memory
    rules: &transfer
      - use: list(list)
      - use: image_on(list, image)
      - use: pointers(ptr != null)
  - {call: zeCommandListAppendImageCopyFromMemoryExt, params: *with_memory, fails: out_of_device_memory, rules: *transfer}
  - {call: zeCommandListAppendImageCopyToMemory, params: *with_memory, fails: out_of_device_memory, rules: *transfer}
  - {call: zeCommandListAppendImageCopyToMemoryExt, params: *with_memory, fails: out_of_device_memory, rules: *transfer}

  - call: zeCommandListAppendImageCopyRegion
    params: &with_image {list: command_list, dst: image, src: image, same_extent: bool, signal: event, waits: event list}
    fails: out_of_device_memory
    rules: &between
      - use: between(list, dst, src, same_extent)
  - {call: zeCommandListAppendImageCopy, params: *with_image, fails: out_of_device_memory, rules: *between}

  - call: image_region
    part: true
    params: {image: image, x: size, y: size, z: size, width: size, height: size, depth: size}
    rules:
      - id: level-zero/image/empty-region
        when: width * height * depth == 0
        then: undefined
        answer: invalid_argument
        says: copies nothing of {image}; a side that is not used must be 1, in a region and in the description of an image
        basis: documented
        source: Intel's compute-runtime, cmdlist_hw.inl, which has no check
      - id: level-zero/image/out-of-bounds
        when: x + width > extent(image, 0) or y + height > extent(image, 1) or z + depth > extent(image, 2)
        then: undefined
        answer: invalid_argument
        finding: out-of-bounds
        says: is given a region that reaches outside {image}
        basis: documented
        source: *api
