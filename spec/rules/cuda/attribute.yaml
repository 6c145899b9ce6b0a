# The attributes of streams and of kernel nodes.
version: 1
checks:
  - check: stream_attribute
    params: {stream: stream, which: launch_attribute, given: bool}
    rules:
      - use: stream(stream)
      - use: >-
          argument(given and which in [launch_attribute.access_window, launch_attribute.sync_policy,
          launch_attribute.priority, launch_attribute.domain_map, launch_attribute.domain])

  - check: node_attribute
    params: {which: launch_attribute, given: bool}
    rules:
      - id: cuda/graph/special-attribute
        when: which in [launch_attribute.cooperative, launch_attribute.cluster, launch_attribute.device_updatable, launch_attribute.link_use]
        then: unmodelled
        says: is modelled only for attributes that are hints
        basis: assumed
        source: A node's launch is fixed when the node is made.
      - use: >-
          argument(given and which in [launch_attribute.access_window, launch_attribute.cluster_policy,
          launch_attribute.priority, launch_attribute.domain_map, launch_attribute.domain, launch_attribute.carveout])

calls:
  - call: cuStreamGetAttribute
    params: &stream {stream: stream, which: launch_attribute, given: bool}
    rules: &of_stream [use: "stream_attribute(stream, which, given)"]
  - {call: cuStreamSetAttribute, params: *stream, rules: *of_stream}
  - {call: cuStreamCopyAttributes, params: {to: stream, from: stream}, rules: [use: stream(to), use: stream(from)]}

  - call: cuGraphKernelNodeGetAttribute
    params: &node {node: node, which: launch_attribute, given: bool}
    rules: &of_node [use: "node_attribute(which, given)"]
  - {call: cuGraphKernelNodeSetAttribute, params: *node, rules: *of_node}
  - {call: cuGraphKernelNodeCopyAttributes, params: {to: node, from: node}, rules: []}

  - {call: cuCtxResetPersistingL2Cache, rules: [use: context]}

  # `first` is the value's first word. The others are of an access window, whose ratio is in millionths.
  - call: attribute_value
    part: true
    params: {which: launch_attribute, first: int, size: size, ratio: int, on_miss: size}
    rules:
      - use: argument(size <= attribute(device_of(current), device_attribute.window_size) and ratio >= 0 and ratio <= 1_000_000 and on_miss != 2)
        when: which == launch_attribute.access_window
      - {use: argument(first >= 1 and first <= 4), when: which == launch_attribute.sync_policy}
      - {use: "argument(first in [0, 1])", when: which == launch_attribute.domain}
      - use: argument(max(size(first) % 256, size(first) / 256 % 256) < attribute(device_of(current), device_attribute.sync_domains))
        when: which == launch_attribute.domain_map
