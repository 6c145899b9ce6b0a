version: 1
checks:
  - check: device_query
    params: {out: bool, device: int}
    rules:
      - use: started
      - use: out(out)
      - use: device(device)

calls:
  - call: cuInit
    params: {flags: size, visible: size list}
    fails: no_device
    source: &driver NVIDIA driver 580
    rules:
      - use: argument(flags == 0)
      - {use: alive, when: forked}
      - {id: cuda/init/no-device, when: len(visible) == 0, then: no_device, says: finds no visible NVIDIA device, basis: documented, source: "CUDA Driver API, CUDA_ERROR_NO_DEVICE"}
      - id: cuda/init/device-listed-twice
        when: distinct(visible) < len(visible)
        then: invalid_device
        says: finds a device twice in CUDA_VISIBLE_DEVICES
        basis: assumed
        source: Driver 580 answers so, but no case can set the variable.

  - call: cuDriverGetVersion
    params: {out: bool}
    rules:
      - use: out(out)

  - call: cuDeviceGetCount
    params: {out: bool}
    rules:
      - use: started
      - use: out(out)

  - {call: cuDeviceGet, params: &query {out: bool, device: int}, rules: &rules [use: "device_query(out, device)"]}
  - {call: cuDeviceGetUuid, params: *query, rules: *rules}
  - {call: cuDeviceTotalMem, params: *query, rules: *rules}
  - {call: cuDeviceComputeCapability, params: *query, rules: *rules}

  - call: cuDeviceGetName
    params: {out: bool, capacity: int, device: int}
    rules:
      - use: device_query(out, device)
      - id: cuda/device/no-room-for-name
        when: capacity < 1
        then: undefined
        answer: invalid_value
        says: has no room for the name's final zero
        basis: assumed
        source: Driver 580 crashes.

  - call: cuDeviceGetAttribute
    params: {out: bool, number: size, device: int}
    source: *driver
    rules:
      - use: out(out)
      - use: started
      - use: device(device)
      - {id: cuda/device/unknown-attribute, when: "not has_attribute(device, number)", then: invalid_value, basis: measured}

  - call: cuDeviceGetPCIBusId
    params: {out: bool, capacity: int, device: int}
    branches: [cut_short_and_fail]
    source: *driver
    rules:
      - use: device_query(out, device)
      - {id: cuda/device/bus-id-does-not-fit, when: capacity < 13, then: cut_short_and_fail, basis: measured}

  - call: cuDeviceGetByPCIBusId
    params: {out: bool, well_formed: bool, device: int}
    rules:
      - use: started
      - use: out(out)
      - use: argument(well_formed)
      - use: device(device)

  - call: cuDeviceCanAccessPeer
    params: {out: bool, device: int, peer: int}
    rules:
      - use: device_query(out, device)
      - use: device(peer)

  - call: cuDeviceGetP2PAttribute
    params: {out: bool, attribute: link_attribute, device: int, peer: int}
    source: *driver
    rules:
      - use: device_query(out, device)
      - use: device(peer)
      - {id: cuda/peer/link-to-itself, when: device == peer, then: invalid_device, basis: measured}
      - id: cuda/peer/unknown-attribute
        when: not known(attribute)
        then: invalid_value
        basis: documented
        source: CUDA Driver API, cuDeviceGetP2PAttribute
