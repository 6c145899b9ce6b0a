version: 1
calls:
  - call: queue_create
    params: {context: context, device: device, flags: queue_flags}
    fails: out_of_resources
    source: unified-runtime scripts/core/queue.yml
    rules:
      - use: context(context)
      - use: device(device)
      - use: flags(known(flags))
      - id: queue/both-priorities
        when: has(flags, queue_flags.priority_low | queue_flags.priority_high)
        then: invalid_queue_properties
        says: asks for both low and high priority
        basis: documented
      - id: queue/batched-and-immediate
        when: has(flags, queue_flags.batched | queue_flags.immediate)
        then: invalid_queue_properties
        says: asks for both batched and immediate submission
        basis: documented
      - use: member(context, device)
      - use: not_lost(device)

  - call: queue_release
    params: {queue: queue}
    rules:
      - use: release(queue, live_queue(queue))

  - call: queue_info
    params: {queue: queue}
    rules:
      - use: handle(queue, live_queue(queue))

  - call: queue_finish
    params: {queue: queue}
    fails: device_lost
    rules:
      - use: queue(queue)

  - call: queue_wait
    params: {queue: queue, events: event list}
    fails: out_of_resources
    source: unified-runtime scripts/core/enqueue.yml
    rules:
      - use: queue(queue)
      - id: queue/null-event
        when: any(e == null for e in events)
        then: invalid_event_wait_list
        says: is given {events}, with a null event
        basis: documented
      - id: queue/released-event
        when: any(not live_event(e) for e in events)
        then: undefined
        finding: use-after-free
        says: waits for {events}, and not all of them are alive
        basis: assumed
        source: >-
          unified-runtime scripts/core/enqueue.yml gives invalid_event_wait_list, but its layer tests only for null.
      - id: queue/event-of-another-context
        when: any(native(e) != native(queue) for e in events)
        then: invalid_context
        says: waits for {events} on {queue}, and not all of them belong to {native(queue)}
        basis: assumed
        source: unified-runtime scripts/core/enqueue.yml lists this code with no condition.
