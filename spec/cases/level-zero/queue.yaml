# Regular command lists, queues, fences and timestamps.
version: 1
setups:
  regular:
    - p, seven = [allocate(local, 64), cell(words(7))]
    - q, r = [zeCommandQueueCreate(ctx, dev, ze_command_queue_desc_t()), zeCommandListCreate(ctx, dev, ze_command_list_desc_t())]
    - write(p, words(1, 1))
    - zeCommandListAppendMemoryFill(r, p, seven, 4, 4)
cases:
  - id: level-zero/regular/create
    steps:
      - groups = zeDeviceGetCommandQueueGroupProperties(dev, 16)[0]
      - zeCommandListCreate(null, dev, ze_command_list_desc_t()) -> invalid_null_handle
      - zeCommandListCreate(ctx, dev, ze_command_list_desc_t(flags=64)) -> invalid_enumeration
      - zeCommandListCreate(ctx, dev, ze_command_list_desc_t(commandQueueGroupOrdinal=groups)) -> invalid_argument
      - r = zeCommandListCreate(ctx, dev, ze_command_list_desc_t(commandQueueGroupOrdinal=groups - 1, flags=ZE_COMMAND_LIST_FLAG_IN_ORDER))
      - assert zeCommandListGetOrdinal(r) == groups - 1 and zeCommandListIsImmediate(r) == 0
  - id: level-zero/regular/every-flag
    needs: findings
    steps:
      - zeCommandListCreate(ctx, dev, ze_command_list_desc_t(flags=63))
  - id: level-zero/regular/null-in-each-call
    with: regular
    steps:
      - zeCommandListClose(null) -> invalid_null_handle
      - zeCommandListReset(null) -> invalid_null_handle
      - zeCommandListGetOrdinal(null) -> invalid_null_handle
      - zeCommandListGetOrdinal(r, ordinal=null) -> invalid_null_pointer
      - zeCommandListImmediateGetIndex(null) -> invalid_null_handle
      - zeCommandListImmediateGetIndex(list, index=null) -> invalid_null_pointer
      - zeCommandListAppendMemoryRangesBarrier(null, 1, [4], [p]) -> invalid_null_handle
      - zeCommandListAppendMemoryRangesBarrier(r, 1, null, [p]) -> invalid_null_pointer
      - zeCommandListAppendMemoryRangesBarrier(r, 1, [4], [p])
      - zeCommandListClose(r)
      - zeCommandListReset(r)
      - assert zeCommandListImmediateGetIndex(list) == 0
  - id: level-zero/regular/is-not-immediate
    with: regular
    steps:
      - zeCommandListImmediateGetIndex(r) -> invalid_argument
      - zeCommandListHostSynchronize(r, 0) -> invalid_argument
      - zeCommandListImmediateAppendCommandListsExp(r, 1, [r]) -> invalid_argument
  - id: level-zero/regular/runs-each-time-that-it-is-given
    with: regular
    steps:
      - zeCommandListClose(r)
      - assert read(p, 8) == words(1, 1)
      - zeCommandQueueExecuteCommandLists(q, 1, [r], null)
      - zeCommandQueueSynchronize(q, forever)
      - assert read(p, 8) == words(7, 1)
      - write(p, words(2, 2))
      - zeCommandListImmediateAppendCommandListsExp(null, 1, [r]) -> invalid_null_handle
      - zeCommandListImmediateAppendCommandListsExp(list, 1, null) -> invalid_null_pointer
      - zeCommandListImmediateAppendCommandListsExp(list, 1, [r])
      - assert read(p, 8) == words(7, 2)
  - id: level-zero/regular/reset-empties-it
    with: regular
    steps:
      - zeCommandListReset(r)
      - zeCommandListAppendMemoryFill(r, p + 4, seven, 4, 4)
      - zeCommandListClose(r)
      - zeCommandQueueExecuteCommandLists(q, 1, [r], null)
      - zeCommandQueueSynchronize(q, forever)
      - assert read(p, 8) == words(1, 7)
  - id: level-zero/regular/open-or-closed
    needs: findings
    with: regular
    steps:
      - zeCommandQueueExecuteCommandLists(q, 1, [r], null) -> undefined
      - zeCommandListClose(r)
      - zeCommandListAppendBarrier(r) -> undefined
      - zeCommandQueueExecuteCommandLists(q, 1, [r], null)
  - id: level-zero/regular/ended-in-use
    needs: findings
    with: regular
    steps:
      - f = zeFenceCreate(q, ze_fence_desc_t())
      - zeCommandListClose(r)
      - zeCommandQueueExecuteCommandLists(q, 1, [r], f)
      - zeCommandListReset(r)
      - expect_finding("free-in-use")
      - zeFenceDestroy(f)
      - expect_finding("free-in-use")
      - zeCommandQueueDestroy(q)
      - expect_finding("free-in-use")
      - zeMemFree(ctx, p)
      - expect_finding("free-in-use")
  - id: level-zero/regular/commands-race-without-a-barrier
    needs: findings
    with: regular
    steps:
      - zeCommandListAppendMemoryFill(r, p, cell(words(8)), 4, 4)
      - zeCommandListClose(r)
      - zeCommandQueueExecuteCommandLists(q, 1, [r], null)
      - zeCommandQueueSynchronize(q, forever)
      - expect_finding("race")
  - id: level-zero/queue/create
    steps:
      - zeCommandQueueCreate(ctx, dev, ze_command_queue_desc_t(flags=64)) -> invalid_enumeration
      - zeCommandQueueCreate(ctx, dev, ze_command_queue_desc_t(mode=3)) -> invalid_enumeration
      - zeCommandQueueCreate(ctx, dev, ze_command_queue_desc_t(priority=3)) -> invalid_enumeration
      - q = zeCommandQueueCreate(ctx, dev, ze_command_queue_desc_t())
      - zeCommandQueueGetOrdinal(null) -> invalid_null_handle
      - zeCommandQueueGetIndex(null) -> invalid_null_handle
      - zeCommandQueueGetOrdinal(q, ordinal=null) -> invalid_null_pointer
      - zeCommandQueueGetIndex(q, index=null) -> invalid_null_pointer
      - assert zeCommandQueueGetOrdinal(q) == 0 and zeCommandQueueGetIndex(q) == 0
      - zeCommandQueueSynchronize(null, 0) -> invalid_null_handle
      - zeCommandQueueDestroy(null) -> invalid_null_handle
      - zeCommandQueueDestroy(q)
  - id: level-zero/queue/execute
    with: regular
    steps:
      - zeCommandListClose(r)
      - zeCommandQueueExecuteCommandLists(null, 1, [r], null) -> invalid_null_handle
      - zeCommandQueueExecuteCommandLists(q, 1, null, null) -> invalid_null_pointer
      - zeCommandQueueExecuteCommandLists(q, 0, [r], null) -> invalid_size
      - zeCommandQueueExecuteCommandLists(q, 1, [r], null)
  - id: level-zero/queue/what-it-cannot-run
    needs: findings
    with: regular
    steps:
      - zeCommandListClose(r)
      - copies, gone = [zeCommandQueueCreate(ctx, dev, ze_command_queue_desc_t(ordinal=1)), zeFenceCreate(q, ze_fence_desc_t())]
      - zeCommandQueueExecuteCommandLists(q, 1, [null], null) -> invalid_null_handle
      - zeCommandQueueExecuteCommandLists(q, 1, [list], null) -> undefined
      - zeCommandQueueExecuteCommandLists(copies, 1, [r], null) -> undefined
      - zeCommandQueueExecuteCommandLists(q, 1, [r], zeFenceCreate(copies, ze_fence_desc_t())) -> undefined
      - zeCommandQueueExecuteCommandLists(zeCommandQueueCreate(zeContextCreate(drv, ze_context_desc_t()), dev, ze_command_queue_desc_t()), 1, [r], null) -> undefined
      - zeFenceDestroy(gone)
      - zeCommandQueueExecuteCommandLists(q, 1, [r], gone) -> undefined
      - expect_finding("use-after-free")
      - few = zeCommandListCreate(ctx, dev, ze_command_list_desc_t(commandQueueGroupOrdinal=1))
      - zeCommandListClose(few)
      - zeCommandQueueExecuteCommandLists(copies, 1, [few], null)
  - id: level-zero/queue/on-a-lost-device
    simulate: {faults: ["lose:0:zeDeviceGetStatus:1"]}
    with: regular
    steps:
      - zeCommandListClose(r)
      - zeDeviceGetStatus(dev) -> device_lost
      - zeCommandQueueExecuteCommandLists(q, 1, [r], null) -> device_lost
  - id: level-zero/fence/arguments
    with: regular
    steps:
      - zeFenceCreate(null, ze_fence_desc_t()) -> invalid_null_handle
      - zeFenceCreate(q, null) -> invalid_null_pointer
      - zeFenceCreate(q, ze_fence_desc_t(flags=2)) -> invalid_enumeration
      - zeFenceQueryStatus(null) -> invalid_null_handle
      - zeFenceHostSynchronize(null, 0) -> invalid_null_handle
      - zeFenceReset(null) -> invalid_null_handle
      - zeFenceDestroy(null) -> invalid_null_handle
      - f = zeFenceCreate(q, ze_fence_desc_t(flags=1))
      - zeFenceQueryStatus(f)
      - zeFenceDestroy(f)
  - id: level-zero/fence/follows-the-lists
    with: regular
    steps:
      - f = zeFenceCreate(q, ze_fence_desc_t())
      - zeFenceQueryStatus(f) -> not_ready
      - zeCommandListClose(r)
      - zeCommandQueueExecuteCommandLists(q, 1, [r], f)
      - zeFenceHostSynchronize(f, forever)
      - assert read(p, 8) == words(7, 1)
      - zeFenceReset(f)
      - zeFenceQueryStatus(f) -> not_ready
  - id: level-zero/timestamp/of-the-device
    steps:
      - zeDeviceGetGlobalTimestamps(null) -> invalid_null_handle
      - zeDeviceGetGlobalTimestamps(dev, host_time=null) -> invalid_null_pointer
      - before, h = [zeDeviceGetGlobalTimestamps(dev), allocate(host, 8)]
      - poke(h, words(0, 0))
      - zeCommandListAppendWriteGlobalTimestamp(null, h) -> invalid_null_handle
      - zeCommandListAppendWriteGlobalTimestamp(list, null) -> invalid_null_pointer
      - zeCommandListAppendWriteGlobalTimestamp(list, h)
      - assert read(h, 8) != words(0, 0)
      - assert zeDeviceGetGlobalTimestamps(dev)[0] > before[0]
  - id: level-zero/timestamp/of-a-command
    steps:
      - pool = zeEventPoolCreate(ctx, ze_event_pool_desc_t(flags=5, count=1), 0, null)
      - e, h = [zeEventCreate(pool, ze_event_desc_t()), allocate(host, 32)]
      - zeEventQueryKernelTimestamp(e) -> not_ready
      - zeCommandListAppendMemoryFill(list, h, cell(words(0)), 4, 32, e, 0, null)
      - zeCommandListAppendQueryKernelTimestamps(null, 1, [e], h, null) -> invalid_null_handle
      - zeCommandListAppendQueryKernelTimestamps(list, 1, [e], null, null) -> invalid_null_pointer
      - zeCommandListAppendQueryKernelTimestamps(list, 1, [e], h, null)
      - assert read(h, 8) != words(0, 0)
      - zeEventQueryKernelTimestamp(null) -> invalid_null_handle
      - zeEventQueryKernelTimestamp(e, times=null) -> invalid_null_pointer
      - times = zeEventQueryKernelTimestamp(e).global
      - assert times.kernelEnd > times.kernelStart
