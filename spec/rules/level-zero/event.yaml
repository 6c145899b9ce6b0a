version: 1
checks:
  - check: event_on
    params: {list: command_list, event: event}
    rules:
      - use: live(event, object.event)
      - use: same_context(list, event)

  - check: two_state
    params: {event: event}
    source: &counters Level Zero specification, Counter-Based Event Pools Extension
    rules:
      - id: level-zero/event/counter-has-no-state
        when: is_counter(event)
        then: undefined
        answer: unsupported_feature
        says: is not allowed for {event}, which is counter-based
        basis: documented

calls:
  - call: zeEventPoolCreate
    params: {context: context, out: bool, flags: pool_flags, count: size, counter_based: bool, devices: device list}
    fails: out_of_device_memory
    source: &api Level Zero 1.17, ze_api.h
    rules:
      - use: live(context, object.context)
      - use: pointers(out)
      - use: enumeration(known(flags))
      - {id: level-zero/pool/empty, when: count == 0, then: invalid_size, basis: documented}
      - id: level-zero/pool/counters-for-ipc
        when: counter_based and has(flags, pool_flags.ipc)
        then: unsupported_feature
        basis: documented
        source: Intel's compute-runtime, event.cpp

  - call: zeEventPoolDestroy
    params: {pool: pool, events: event list}
    source: *api
    rules:
      - use: destroyable(pool, object.pool)
      - id: level-zero/pool/live-events
        when: len(events) > 0
        then: proceed
        finding: free-in-use
        says: destroys {pool} before its events {events}
        basis: documented

  - call: zeEventCreate
    params: {pool: pool, out: bool, index: size, signal: scope, wait: scope}
    fails: out_of_host_memory
    source: *api
    rules:
      - use: live(pool, object.pool)
      - use: pointers(out)
      - use: enumeration(known(signal) and known(wait))
      - id: level-zero/event/bad-index
        when: index >= capacity(pool)
        then: invalid_argument
        basis: documented
        source: Intel's compute-runtime, event.cpp
      - id: level-zero/event/index-taken
        when: event_at(pool, index) != null
        then: undefined
        answer: invalid_argument
        says: takes place {index} of {pool}, where {event_at(pool, index)} is
        basis: documented

  # Flag 8 is for other processes, and 16 and 32 are for the times of the device and of the host. No two of these go together.
  - call: zeEventCounterBasedCreate
    params: {context: context, device: device, out: bool, flags: size, signal: scope, wait: scope, is_extended: bool}
    fails: out_of_device_memory
    source: Intel's compute-runtime, event.cpp
    rules:
      - use: place(context, device, out)
      - use: enumeration(flags < 128 and known(signal) and known(wait))
      - id: level-zero/event/counter-flags-clash
        when: flags % 64 >= 24 and (flags % 64 < 32 or flags % 64 >= 40)
        then: invalid_argument
        basis: documented
      - id: level-zero/event/counter-outside
        when: is_extended or flags >= 64
        then: unmodelled
        says: is not modelled for a graph's event, or with a chained descriptor
        basis: assumed
        source: The simulator keeps each event's count itself.

  - call: zeEventDestroy
    params: &event {event: event}
    rules:
      - use: destroyable(event, object.event)
      - use: idle(event)

  - call: zeEventHostSignal
    params: *event
    rules:
      - use: live(event, object.event)
      - use: two_state(event)
      - id: level-zero/event/made-counter-based
        when: is_converted(event)
        then: unsupported_feature
        says: is given {event}, which an in-order immediate list has signalled and so made counter-based
        basis: documented
        source: Intel's compute-runtime, cmdlist_hw.inl and event_impl.inl

  - call: zeEventHostReset
    params: *event
    rules:
      - use: live(event, object.event)
      - use: two_state(event)

  - call: zeEventQueryStatus
    params: *event
    rules: &watched
      - use: live(event, object.event)
      - use: working(device_of(event))
  - {call: zeEventHostSynchronize, params: {event: event, timeout: int}, fails: device_lost, rules: *watched}
  - {call: still_waiting, part: true, params: *event, rules: [use: "live(event, object.event)"]}

  - call: zeCommandListAppendSignalEvent
    params: &on_list {list: command_list, event: event}
    fails: out_of_device_memory
    rules:
      - use: list(list)
      - use: event_on(list, event)

  - call: zeCommandListAppendEventReset
    params: *on_list
    fails: out_of_device_memory
    rules:
      - use: list(list)
      - use: event_on(list, event)
      - id: level-zero/event/counter-reset-by-a-list
        when: is_counter(event)
        then: invalid_argument
        basis: documented
        source: Intel's compute-runtime, cmdlist_hw.inl

  - call: zeCommandListAppendWaitOnEvents
    params: {list: command_list, out: bool, waits: event list}
    fails: out_of_device_memory
    rules:
      - use: list(list)
      - use: pointers(out)

  # Each event that a command waits for, and the one that it signals.
  - {call: wait_event, part: true, params: *on_list, rules: [use: "event_on(list, event)"]}
  - call: missing_signal
    part: true
    params: {event: event, is_later: bool}
    rules:
      - id: level-zero/event/two-rounds-ahead
        when: is_later
        then: unmodelled
        says: is not modelled for a wait for {event} after a wait and a reset that are both still held back
        basis: assumed
        source: The simulator gives an event's next signal to all the waits that are queued.
  - call: signal_event
    part: true
    params: *on_list
    source: *counters
    rules:
      - use: event_on(list, event)
      - id: level-zero/event/counter-needs-order
        when: is_counter(event) and not in_order(list)
        then: undefined
        answer: invalid_argument
        says: signals {event}, which is counter-based, from {list}, which is not in order
        basis: documented
