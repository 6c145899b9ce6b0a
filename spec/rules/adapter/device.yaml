version: 1
checks:
  - check: pair
    params: {device: device, peer: device}
    rules:
      - use: device(device)
      - use: device(peer)

calls:
  - call: sub_devices
    params: {device: device}
    rules:
      - use: device(device)

  - call: device_info
    params: {device: device}
    rules:
      - use: device(device)

  - call: peer_info
    params: {device: device, peer: device}
    rules:
      - use: pair(device, peer)

  - call: peer_speed
    params: {device: device, peer: device}
    rules:
      - use: pair(device, peer)

  - call: peer_enable
    params: {device: device, peer: device}
    fails: out_of_resources
    source: sycl_ext_oneapi_peer_access
    rules:
      - use: pair(device, peer)
      - id: peer/no-link
        when: not can_access(device, peer)
        then: [unsupported_feature, invalid_operation]
        says: finds no link by which {device} can access {peer}; peer_info tells which pairs have one
        basis: documented
        source: sycl_ext_oneapi_peer_access; unified-runtime source/adapters/level_zero/v2/usm_p2p.cpp
      - id: peer/already-enabled
        when: enabled(device, peer)
        then: invalid_operation
        says: finds that {device} has already enabled access to {peer}
        basis: documented
        source: sycl_ext_oneapi_peer_access; unified-runtime source/adapters/level_zero/v2/usm_p2p.cpp
      - id: peer/too-many
        when: peers(device) >= peer_limit
        then: out_of_resources
        says: finds that {device} has enabled {peer_limit} peers, which is the limit
        basis: assumed
        source: The CUDA driver has such a limit, and Unified Runtime has no code for it.

  - call: peer_disable
    params: {device: device, peer: device}
    source: sycl_ext_oneapi_peer_access
    rules:
      - use: pair(device, peer)
      - id: peer/not-enabled
        when: not enabled(device, peer)
        then: invalid_operation
        says: finds that {device} has not enabled access to {peer}
        basis: documented
        source: sycl_ext_oneapi_peer_access; unified-runtime source/adapters/level_zero/v2/usm_p2p.cpp
