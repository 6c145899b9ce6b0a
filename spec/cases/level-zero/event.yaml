# Events and their pools.
version: 1
setups:
  counters:
    - desc = ze_event_pool_desc_t(pNext=counter_based(), flags=ZE_EVENT_POOL_FLAG_HOST_VISIBLE, count=1)
    - counters = zeEventPoolCreate(ctx, desc, 0, null)
cases:
  - id: level-zero/pool/arguments
    steps:
      - zeEventPoolCreate(null, ze_event_pool_desc_t(flags=1, count=2), 0, null) -> invalid_null_handle
      - zeEventPoolCreate(ctx, null, 0, null) -> invalid_null_pointer
      - zeEventPoolCreate(ctx, ze_event_pool_desc_t(flags=1, count=2), 0, null, pool=null) -> invalid_null_pointer
      - zeEventPoolCreate(ctx, ze_event_pool_desc_t(flags=16, count=2), 0, null) -> invalid_enumeration
      - zeEventPoolCreate(ctx, ze_event_pool_desc_t(flags=1, count=0), 0, null) -> invalid_size
      - zeEventPoolCreate(ctx, ze_event_pool_desc_t(flags=1, count=2), 1, null) -> invalid_size
      - zeEventPoolCreate(ctx, ze_event_pool_desc_t(flags=1, count=2), 1, [dev])
  - id: level-zero/pool/destroy
    steps:
      - zeEventPoolDestroy(null) -> invalid_null_handle
      - zeEventPoolDestroy(zeEventPoolCreate(ctx, ze_event_pool_desc_t(flags=1, count=2), 0, null))
  - id: level-zero/pool/destroy-before-its-events
    needs: findings
    steps:
      - pool = zeEventPoolCreate(ctx, ze_event_pool_desc_t(flags=1, count=2), 0, null)
      - e = zeEventCreate(pool, ze_event_desc_t())
      - zeEventPoolDestroy(pool)
      - expect_finding("free-in-use")
      - zeEventDestroy(e)
      - zeEventDestroy(e) -> undefined
  - id: level-zero/event/create
    steps:
      - pool = zeEventPoolCreate(ctx, ze_event_pool_desc_t(flags=1, count=2), 0, null)
      - zeEventCreate(null, ze_event_desc_t()) -> invalid_null_handle
      - zeEventCreate(pool, null) -> invalid_null_pointer
      - zeEventCreate(pool, ze_event_desc_t(signal=8)) -> invalid_enumeration
      - zeEventCreate(pool, ze_event_desc_t(wait=8)) -> invalid_enumeration
      - zeEventCreate(pool, ze_event_desc_t(signal=4, wait=4))
  - id: level-zero/event/index/beyond
    needs: findings
    steps:
      - pool = zeEventPoolCreate(ctx, ze_event_pool_desc_t(flags=1, count=2), 0, null)
      - zeEventCreate(pool, ze_event_desc_t(index=2)) -> invalid_argument
      - zeEventCreate(pool, ze_event_desc_t(index=1))
  - id: level-zero/event/index/taken
    needs: findings
    steps:
      - pool = zeEventPoolCreate(ctx, ze_event_pool_desc_t(flags=1, count=2), 0, null)
      - e = zeEventCreate(pool, ze_event_desc_t())
      - zeEventCreate(pool, ze_event_desc_t()) -> undefined
      - zeEventDestroy(e)
      - zeEventCreate(pool, ze_event_desc_t())
  - id: level-zero/event/null
    steps:
      - zeEventHostSignal(null) -> invalid_null_handle
      - zeEventHostReset(null) -> invalid_null_handle
      - zeEventQueryStatus(null) -> invalid_null_handle
      - zeEventHostSynchronize(null, 0) -> invalid_null_handle
      - zeEventDestroy(null) -> invalid_null_handle
      - zeEventDestroy(new_event())
  - id: level-zero/event/host/signal-and-reset
    steps:
      - e = new_event()
      - zeEventQueryStatus(e) -> not_ready
      - zeEventHostSignal(e)
      - zeEventQueryStatus(e)
      - zeEventQueryStatus(e)
      - zeEventHostReset(e)
      - zeEventQueryStatus(e) -> not_ready
  - id: level-zero/event/host/timeout
    for: {nanoseconds: [0, 1000]}
    steps:
      - e = new_event()
      - zeEventHostSynchronize(e, nanoseconds) -> not_ready
      - zeEventHostSignal(e)
      - zeEventHostSynchronize(e, nanoseconds)
  - id: level-zero/event/host/holds-a-list-up
    steps:
      - e = new_event()
      - h = allocate(host, 4)
      - zeCommandListAppendMemoryFill(list, h, cell(bytes(1)), 1, 4, null, 1, [e])
      - zeCommandListHostSynchronize(list, 0) -> not_ready
      - zeEventHostSignal(e)
      - finish(list)
      - assert peek(h, 4) == bytes(1, 1, 1, 1)
  - id: level-zero/event/host/holds-up-lists-of-the-same-queue
    about: Lists with one index start their commands in turn. Some hardware lets the second pass, so this is not asked of it.
    needs: findings
    steps:
      - e, same = [new_event(), new_list(dev)]
      - apart = zeCommandListCreateImmediate(ctx, dev, ze_command_queue_desc_t(index=1))
      - zeCommandListAppendWaitOnEvents(list, 1, [e])
      - zeCommandListAppendBarrier(same)
      - zeCommandListAppendBarrier(apart)
      - finish(apart)
      - zeCommandListHostSynchronize(same, 1000) -> not_ready
      - zeEventHostSignal(e)
      - finish(same)
  - id: level-zero/event/signal
    steps:
      - e = new_event()
      - zeCommandListAppendSignalEvent(null, e) -> invalid_null_handle
      - zeCommandListAppendSignalEvent(list, null) -> invalid_null_handle
      - zeCommandListAppendSignalEvent(list, e)
      - zeEventHostSynchronize(e, forever)
  - id: level-zero/event/signal-of-a-command
    steps:
      - e = new_event()
      - h = allocate(host, 4)
      - zeCommandListAppendMemoryFill(list, h, cell(bytes(1)), 1, 4, e)
      - zeEventHostSynchronize(e, forever)
      - assert peek(h, 4) == bytes(1, 1, 1, 1)
  - id: level-zero/event/reset-by-a-list
    steps:
      - e = new_event()
      - zeEventHostSignal(e)
      - zeCommandListAppendEventReset(list, null) -> invalid_null_handle
      - zeCommandListAppendEventReset(list, e)
      - finish(list)
      - zeEventQueryStatus(e) -> not_ready
  - id: level-zero/event/wait/arguments
    steps:
      - e = new_event()
      - zeEventHostSignal(e)
      - zeCommandListAppendWaitOnEvents(null, 1, [e]) -> invalid_null_handle
      - zeCommandListAppendWaitOnEvents(list, 1, null) -> invalid_null_pointer
      - zeCommandListAppendWaitOnEvents(list, 1, [e])
  - id: level-zero/event/wait/orders-lists
    for: {index: [0, 1]}
    needs: devices > index
    steps:
      - e = new_event()
      - h = allocate(host, 4)
      - other = new_list(device(index))
      - zeCommandListAppendMemoryFill(other, h, cell(bytes(1)), 1, 4, e)
      - zeCommandListAppendWaitOnEvents(list, 1, [e])
      - assert read(h, 4) == bytes(1, 1, 1, 1)
  - id: level-zero/event/wait/for-all
    steps:
      - a = new_event()
      - b = new_event()
      - zeCommandListAppendWaitOnEvents(list, 2, [a, b])
      - zeEventHostSignal(a)
      - zeCommandListHostSynchronize(list, 0) -> not_ready
      - zeEventHostSignal(b)
      - finish(list)
  - id: level-zero/event/destroy-in-use
    needs: findings
    steps:
      - e = new_event()
      - zeCommandListAppendSignalEvent(list, e)
      - zeEventDestroy(e)
      - expect_finding("free-in-use")
  - id: level-zero/event/counter/needs-no-reset
    with: counters
    steps:
      - e = zeEventCreate(counters, ze_event_desc_t(signal=ZE_EVENT_SCOPE_FLAG_HOST))
      - h = allocate(host, 1)
      - zeCommandListAppendMemoryFill(list, h, cell(bytes(1)), 1, 1, e)
      - zeEventHostSynchronize(e, forever)
      - zeCommandListAppendMemoryFill(list, h, cell(bytes(2)), 1, 1, e)
      - zeEventHostSynchronize(e, forever)
      - assert peek(h, 1) == bytes(2)
  - id: level-zero/event/counter/has-no-state
    needs: findings
    with: counters
    steps:
      - e = zeEventCreate(counters, ze_event_desc_t(signal=ZE_EVENT_SCOPE_FLAG_HOST))
      - zeEventHostSignal(e) -> undefined
      - zeEventHostReset(e) -> undefined
      - zeCommandListAppendSignalEvent(list, e)
  - id: level-zero/event/counter/needs-order
    needs: findings
    with: counters
    steps:
      - e = zeEventCreate(counters, ze_event_desc_t(signal=ZE_EVENT_SCOPE_FLAG_HOST))
      - zeCommandListAppendBarrier(zeCommandListCreateImmediate(ctx, dev, ze_command_queue_desc_t()), e) -> undefined
      - zeCommandListAppendBarrier(list, e)
  - id: level-zero/event/counter/with-no-pool
    needs: findings and default_context
    steps:
      - zeEventCounterBasedCreate(null, dev, ze_event_counter_based_desc_t()) -> invalid_null_handle
      - zeEventCounterBasedCreate(ctx, dev, null) -> invalid_null_pointer
      - zeEventCounterBasedCreate(ctx, dev, ze_event_counter_based_desc_t(flags=128)) -> invalid_enumeration
      - zeEventCounterBasedCreate(ctx, dev, ze_event_counter_based_desc_t(signal=8)) -> invalid_enumeration
      - zeEventCounterBasedCreate(ctx, dev, ze_event_counter_based_desc_t(wait=8)) -> invalid_enumeration
      - zeEventCounterBasedCreate(ctx, dev, ze_event_counter_based_desc_t(flags=24)) -> invalid_argument
      - zeEventCounterBasedCreate(ctx, dev, ze_event_counter_based_desc_t(flags=40)) -> invalid_argument
      - zeEventCounterBasedCreate(ctx, dev, ze_event_counter_based_desc_t(flags=48)) -> invalid_argument
      - zeEventCounterBasedCreate(ctx, dev, ze_event_counter_based_desc_t(flags=64)) -> unsupported_feature
      - zeEventCounterBasedCreate(ctx, dev, ze_event_counter_based_desc_t(pNext=counter_based())) -> unsupported_feature
      - zeEventDestroy(zeEventCounterBasedCreate(ctx, dev, ze_event_counter_based_desc_t(flags=8)))
      - zeEventDestroy(zeEventCounterBasedCreate(ctx, dev, ze_event_counter_based_desc_t(flags=23)))
      - zeEventDestroy(zeEventCounterBasedCreate(ctx, dev, ze_event_counter_based_desc_t(flags=32)))
      - zeEventCounterBasedCreate(ctx, dev, ze_event_counter_based_desc_t(flags=31)) -> invalid_argument
      - zeEventCounterBasedCreate(ctx, dev, ze_event_counter_based_desc_t(flags=127)) -> invalid_argument
      - e = zeEventCounterBasedCreate(ctx, dev, ze_event_counter_based_desc_t(flags=39))
      - h = allocate(host, 1)
      - zeCommandListAppendMemoryFill(list, h, cell(bytes(1)), 1, 1, e)
      - zeEventHostSynchronize(e, forever)
      - assert peek(h, 1) == bytes(1)
      - zeEventHostReset(e) -> undefined
      - zeEventDestroy(e)
  - id: level-zero/event/two-rounds-ahead
    needs: findings
    steps:
      - e = new_event()
      - zeCommandListAppendWaitOnEvents(list, 1, [e])
      - zeCommandListAppendWaitOnEvents(list, 1, [e])
      - zeCommandListAppendEventReset(list, e)
      - zeCommandListAppendWaitOnEvents(list, 1, [e]) -> unsupported_feature
      - zeEventHostSignal(e)
      - finish(list)
  - id: level-zero/pool/counters-for-ipc
    steps:
      - zeEventPoolCreate(ctx, ze_event_pool_desc_t(pNext=counter_based(), flags=ZE_EVENT_POOL_FLAG_IPC, count=1), 0, null) -> unsupported_feature
      - zeEventPoolCreate(ctx, ze_event_pool_desc_t(pNext=counter_based(), count=1), 0, null)
  - id: level-zero/event/made-counter-based
    needs: findings
    steps:
      - e = new_event()
      - zeCommandListAppendSignalEvent(list, e)
      - finish(list)
      - zeEventHostSignal(e) -> unsupported_feature
      - zeEventHostSignal(new_event())
