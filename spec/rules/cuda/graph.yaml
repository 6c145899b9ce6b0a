# Graphs. A call that has no rules of its own goes through the parts at the end.
version: 1
calls:
  - call: cuGraphCreate
    params: {out: bool, flags: size}
    fails: out_of_memory
    rules: [use: started, use: argument(out and flags == 0)]

  - call: cuGraphDestroy
    params: {graph: graph, alive: bool, is_child: bool, is_captured: bool}
    source: &driver NVIDIA driver 580
    rules:
      - use: argument(graph != null and not is_child)
      - {use: dead_again(graph), when: not alive}
      - {id: cuda/graph/destroyed-in-its-capture, when: is_captured, then: illegal_state, basis: measured}

  - call: cuGraphExecDestroy
    params: {executable: executable, alive: bool}
    rules:
      - use: argument(executable != null)
      - {use: dead_again(executable), when: not alive}

  - call: cuGraphLaunch
    params: &launch {executable: executable, stream: stream}
    fails: launch_failed
    rules: [use: stream(stream)]
  - {call: cuGraphUpload, params: *launch, rules: [use: stream(stream)]}

  - {call: cuGraphClone, params: &graph {graph: graph}, rules: []}
  - {call: cuGraphGetNodes, params: *graph, rules: []}
  - {call: cuGraphGetRootNodes, params: *graph, rules: []}
  - {call: cuGraphGetEdges, params: *graph, rules: []}
  - {call: cuGraphAddDependencies, params: *graph, rules: []}
  - {call: cuGraphRemoveDependencies, params: *graph, rules: []}
  - {call: cuGraphInstantiate, params: *graph, rules: []}
  - {call: cuGraphInstantiateWithFlags, params: *graph, rules: []}
  - {call: cuGraphInstantiateWithParams, params: *graph, rules: []}
  - {call: cuGraphDebugDotPrint, params: *graph, rules: []}
  - {call: cuGraphAddNode, params: *graph, rules: []}
  - {call: cuGraphAddKernelNode, params: *graph, rules: []}
  - {call: cuGraphAddMemcpyNode, params: *graph, rules: []}
  - {call: cuGraphAddMemsetNode, params: *graph, rules: []}
  - {call: cuGraphAddHostNode, params: *graph, rules: []}
  - {call: cuGraphAddEmptyNode, params: *graph, rules: []}
  - {call: cuGraphAddEventRecordNode, params: *graph, rules: []}
  - {call: cuGraphAddEventWaitNode, params: *graph, rules: []}
  - {call: cuGraphAddChildGraphNode, params: *graph, rules: []}
  - {call: cuGraphAddMemAllocNode, params: *graph, rules: []}
  - {call: cuGraphAddMemFreeNode, params: *graph, rules: []}
  - {call: cuGraphNodeGetType, params: &node {node: node}, rules: []}
  - {call: cuGraphDestroyNode, params: *node, rules: []}
  - {call: cuGraphNodeGetDependencies, params: *node, rules: []}
  - {call: cuGraphNodeGetDependentNodes, params: *node, rules: []}
  - {call: cuGraphChildGraphNodeGetGraph, params: *node, rules: []}
  - {call: cuGraphNodeSetParams, params: *node, rules: []}
  - {call: cuGraphMemAllocNodeGetParams, params: *node, rules: []}
  - {call: cuGraphMemFreeNodeGetParams, params: *node, rules: []}
  - {call: cuGraphKernelNodeGetParams, params: *node, rules: []}
  - {call: cuGraphKernelNodeSetParams, params: *node, rules: []}
  - {call: cuGraphMemcpyNodeGetParams, params: *node, rules: []}
  - {call: cuGraphMemcpyNodeSetParams, params: *node, rules: []}
  - {call: cuGraphMemsetNodeGetParams, params: *node, rules: []}
  - {call: cuGraphMemsetNodeSetParams, params: *node, rules: []}
  - {call: cuGraphHostNodeGetParams, params: *node, rules: []}
  - {call: cuGraphHostNodeSetParams, params: *node, rules: []}
  - {call: cuGraphEventRecordNodeGetEvent, params: *node, rules: []}
  - {call: cuGraphEventRecordNodeSetEvent, params: *node, rules: []}
  - {call: cuGraphEventWaitNodeGetEvent, params: *node, rules: []}
  - {call: cuGraphEventWaitNodeSetEvent, params: *node, rules: []}
  - {call: cuGraphNodeSetEnabled, params: &step {executable: executable, node: node}, rules: []}
  - {call: cuGraphExecNodeSetParams, params: *step, rules: []}
  - {call: cuGraphNodeGetEnabled, params: *step, rules: []}
  - {call: cuGraphExecEventRecordNodeSetEvent, params: *step, rules: []}
  - {call: cuGraphExecEventWaitNodeSetEvent, params: *step, rules: []}
  - {call: cuGraphExecKernelNodeSetParams, params: *step, rules: []}
  - {call: cuGraphExecMemcpyNodeSetParams, params: *step, rules: []}
  - {call: cuGraphExecMemsetNodeSetParams, params: *step, rules: []}
  - {call: cuGraphExecHostNodeSetParams, params: *step, rules: []}
  - {call: cuGraphExecChildGraphNodeSetParams, params: *step, rules: []}
  - {call: cuGraphNodeFindInClone, params: {node: node, clone: graph}, rules: []}
  - {call: cuGraphExecUpdate, params: {executable: executable, graph: graph}, rules: []}
  - {call: cuGraphExecGetFlags, params: {executable: executable}, rules: []}

  - call: cuDeviceGetGraphMemAttribute
    params: {device: int, attribute: size, out: bool}
    rules: [use: device(device), use: argument(attribute < 4 and out)]
  # Only a peak can be set, and only to zero.
  - call: cuDeviceSetGraphMemAttribute
    params: {device: int, attribute: size, value: size}
    rules: [use: device(device), use: "argument(attribute in [1, 3] and value == 0)"]
  - {call: cuDeviceGraphMemTrim, params: {device: int}, rules: [use: device(device)]}

  - call: cuUserObjectCreate
    params: {given: bool, count: size, flags: size}
    fails: out_of_memory
    rules: [use: argument(given and count != 0 and flags == 1)]
  - {call: cuUserObjectRetain, params: &references {object: handle, count: size}, rules: []}
  - {call: cuUserObjectRelease, params: *references, rules: []}
  - {call: cuGraphRetainUserObject, params: {graph: graph, object: handle, count: size, flags: size}, rules: [use: argument(flags <= 1)]}
  - {call: cuGraphReleaseUserObject, params: {graph: graph, object: handle, count: size}, rules: []}

  - call: references
    part: true
    params: {object: handle, alive: bool, count: size, released: size, held: size}
    source: CUDA C++ Programming Guide, CUDA user objects
    rules:
      - use: argument(object != null and count != 0 and count < 0x8000_0000)
      - id: cuda/user-object/ended
        when: not alive
        then: undefined
        answer: invalid_value
        finding: use-after-free
        says: uses {object} after its last reference has gone
        basis: documented
      - id: cuda/user-object/not-its-own
        when: released > held
        then: undefined
        answer: invalid_value
        finding: double-free
        says: gives up {released} references to {object}, where their owner has {held}
        basis: documented

  - call: any_node
    part: true
    params: {type: size, reserved: size, ownership: size}
    rules:
      - use: argument(type <= 13 and reserved == 0)
      - id: cuda/graph/special-node
        when: type in [8, 9, 12, 13] or ownership != 0
        then: unmodelled
        says: is not modelled for conditional nodes, semaphores, batches of values and graphs that are moved
        basis: assumed
        source: Only the other kinds of node are simulated.

  - {call: valid_argument, part: true, params: {valid: bool}, rules: [use: argument(valid)]}

  - call: graph_object
    part: true
    params: {it: handle, alive: bool}
    rules:
      - use: argument(it != null)
      - {use: dead(it), when: not alive}

  - call: plain_graph
    part: true
    params: {has_memory: bool}
    source: *driver
    rules:
      - id: cuda/graph/has-memory
        when: has_memory
        then: not_supported
        says: cannot copy a graph that allocates or frees, or take a part out of it
        basis: measured

  - call: edge_data
    part: true
    params: {data: size}
    rules:
      - id: cuda/graph/special-edge
        when: data != 0
        then: unmodelled
        says: is modelled only for edges with the default data
        basis: assumed
        source: Other edges let a kernel start before the one that it depends on has ended.

  - call: fill_node
    part: true
    params: {dst: pointer, pitch: size, element: size, width: size, height: size}
    rules:
      - use: argument(element in [1, 2, 4] and width != 0 and height != 0)
      - use: fill_rows(dst, element, pitch, width, height)

  - call: allocation_node
    part: true
    params: {size: size, allocation_type: size, place: location, id: int}
    rules:
      - use: argument(size != 0 and allocation_type == 1 and place == location.device and id >= 0 and id < device_count)

  - call: instantiation
    part: true
    params: {out: bool, flags: size}
    rules:
      - use: context
      - use: argument(out and flags < 16)
      - id: cuda/graph/launched-by-the-device
        when: flags % 8 >= 4
        then: unmodelled
        says: is modelled only for graphs that the host launches
        basis: assumed
        source: Kernels cannot launch anything here.

  - call: instantiable
    part: true
    params: {is_child: bool, memory_is_taken: bool, has_cycle: bool}
    source: *driver
    rules:
      - {id: cuda/graph/not-on-its-own, when: is_child or memory_is_taken, then: not_supported, basis: measured}
      - {id: cuda/graph/cycle, when: has_cycle, then: invalid_value, says: is given a graph with a cycle, basis: measured}

  - call: graph_update
    part: true
    params: {result: size}
    source: *driver
    rules:
      - {id: cuda/graph/other-shape, when: result != 0, then: graph_exec_update_failure, basis: measured}

  - call: graph_memory
    part: true
    params: {allocates_twice: bool, frees_twice: bool}
    source: *driver
    rules:
      - id: cuda/graph/memory-out-of-turn
        when: allocates_twice or frees_twice
        then: invalid_value
        says: would allocate memory that an earlier launch has left allocated, or free some that is not allocated
        basis: measured
