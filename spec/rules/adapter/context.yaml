version: 1
calls:
  - call: context_create
    params: {devices: device list, flags: context_flags}
    branches: [reuse_default_context]
    fails: out_of_resources
    source: unified-runtime scripts/core/context.yml
    rules:
      - use: flags(known(flags))
      - id: context/no-devices
        when: len(devices) == 0
        then: invalid_size
        says: is given no devices
        basis: documented
      - id: context/null-device
        when: any(d == null for d in devices)
        then: invalid_null_handle
        says: is given {devices}, with a null device
        basis: documented
      - id: context/foreign-device
        when: any(not live_device(d) for d in devices)
        then: undefined
        says: is given a handle that is no device of this machine
        basis: assumed
        source: >-
          unified-runtime scripts/core/context.yml gives invalid_null_handle, but its layer and adapters test only for
          null.
      - id: context/default/all-root-devices
        when: driver.default_context and all(root(d) == d for d in devices) and distinct(devices) == root_devices
        then: reuse_default_context
        basis: documented
        source: unified-runtime source/adapters/level_zero/v2/context.cpp

  - call: context_retain
    params: {context: context}
    rules:
      - use: context(context)

  - call: context_release
    params: {context: context}
    rules:
      - use: release(context, live_context(context))

  - call: context_info
    params: {context: context}
    rules:
      - use: context(context)

  - call: connection
    params: {from_context: context, from_device: device, to_context: context, to_device: device}
    rules:
      - use: context(from_context)
      - use: device(from_device)
      - use: context(to_context)
      - use: device(to_device)
      - use: member(from_context, from_device)
      - use: member(to_context, to_device)
