# Regular command lists, the queues that run them, fences and timestamps.
version: 1
calls:
  - call: zeCommandListCreate
    params: {context: context, device: device, out: bool, ordinal: size, flags: size}
    fails: out_of_device_memory
    rules:
      - use: place(context, device, out)
      - use: enumeration(flags <= 63)
      - use: engine(ordinal, 0)

  - {call: zeCommandListClose, params: &list {list: command_list}, rules: [use: "live(list, object.command_list)"]}
  - call: zeCommandListReset
    params: *list
    rules:
      - use: live(list, object.command_list)
      - id: level-zero/list/reset-in-use
        when: not immediate(list) and busy(list)
        then: proceed
        finding: free-in-use
        says: resets {list} before the host has waited for its commands
        basis: documented
        source: &api Level Zero 1.17, ze_api.h

  # Each command that a regular list is given.
  - call: recorded
    part: true
    params: *list
    source: *api
    rules:
      - id: level-zero/list/closed
        when: closed(list)
        then: undefined
        answer: invalid_argument
        says: appends to {list}, which is closed and has not been reset
        basis: documented

  - call: zeCommandQueueCreate
    params:
      {context: context, device: device, out: bool, ordinal: size, index: size, flags: list_flags, mode: mode,
       priority: priority}
    fails: out_of_device_memory
    rules:
      - use: queue_settings(context, device, out, known(flags) and known(mode) and known(priority), ordinal, index)

  - call: zeCommandQueueDestroy
    params: {queue: command_queue}
    rules:
      - use: destroyable(queue, object.command_queue)
      - use: idle(queue)

  - call: zeCommandQueueGetOrdinal
    params: &question {queue: command_queue, out: bool}
    rules: &answerable
      - use: live(queue, object.command_queue)
      - use: pointers(out)
  - {call: zeCommandQueueGetIndex, params: *question, rules: *answerable}

  - call: zeCommandQueueSynchronize
    params: {queue: command_queue, timeout: int}
    fails: device_lost
    rules:
      - use: live(queue, object.command_queue)

  - call: zeCommandQueueExecuteCommandLists
    params: {queue: command_queue, out: bool, lists: command_list list, fence: fence}
    fails: out_of_device_memory
    source: *api
    rules:
      - use: live(queue, object.command_queue)
      - use: pointers(out)
      - {id: level-zero/queue/no-lists, when: len(lists) == 0, then: invalid_size, basis: documented}
      - {use: "live(fence, object.fence)", when: fence != null}
      - id: level-zero/fence/of-another-queue
        when: fence != null and queue_of(fence) != queue
        then: undefined
        answer: invalid_synchronization_object
        says: is given {fence}, which was made for {queue_of(fence)}
        basis: documented
      - use: working(device_of(queue))

  - call: zeCommandListImmediateAppendCommandListsExp
    params: {list: command_list, out: bool, lists: command_list list, signal: event, waits: event list}
    fails: out_of_device_memory
    rules:
      - use: list(list)
      - use: pointers(out)
      - use: only_immediate(list)

  # Each list that a queue or an immediate list is to run.
  - call: executed
    part: true
    params: {runner: handle, list: command_list}
    source: *api
    rules:
      - use: live(list, object.command_list)
      - use: same_context(list, runner)
      - id: level-zero/queue/wrong-list
        when: immediate(list) or copy_only(runner) and not copy_only(list)
        then: undefined
        answer: invalid_command_list_type
        says: is given {list}, which is immediate or is for another queue group
        basis: documented
      - id: level-zero/queue/open-list
        when: not closed(list)
        then: undefined
        answer: invalid_argument
        says: is given {list}, which has not been closed
        basis: documented

  - call: zeFenceCreate
    params: {queue: command_queue, out: bool, flags: size}
    fails: out_of_host_memory
    rules:
      - use: live(queue, object.command_queue)
      - use: pointers(out)
      - use: enumeration(flags <= 1)

  - call: zeFenceDestroy
    params: &fence {fence: fence}
    rules:
      - use: destroyable(fence, object.fence)
      - use: idle(fence)

  - {call: zeFenceReset, params: *fence, rules: &of_fence [use: "live(fence, object.fence)"]}
  - {call: zeFenceQueryStatus, params: *fence, rules: *of_fence}
  - {call: zeFenceHostSynchronize, params: {fence: fence, timeout: int}, fails: device_lost, rules: *of_fence}

  - call: zeDeviceGetGlobalTimestamps
    params: {device: device, out: bool}
    rules:
      - use: live(device, object.device)
      - use: pointers(out)

  - call: zeEventQueryKernelTimestamp
    params: {event: event, out: bool}
    rules:
      - use: live(event, object.event)
      - use: pointers(out)

  - call: zeCommandListAppendWriteGlobalTimestamp
    params: {list: command_list, ptr: pointer, signal: event, waits: event list}
    fails: out_of_device_memory
    rules:
      - use: list(list)
      - use: pointers(ptr != null)

  - call: zeCommandListAppendQueryKernelTimestamps
    params: {list: command_list, out: bool, signal: event, waits: event list}
    fails: out_of_device_memory
    rules:
      - use: list(list)
      - use: pointers(out)
