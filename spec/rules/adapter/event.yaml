version: 1
calls:
  - call: event_record
    params: {queue: queue}
    fails: out_of_resources
    rules:
      - use: queue(queue)

  - call: event_wait
    params: {events: event list}
    fails: device_lost
    source: unified-runtime scripts/core/event.yml
    rules:
      - id: event/empty-list
        when: len(events) == 0
        then: invalid_value
        says: is given no events
        basis: documented
      - id: event/null-in-list
        when: any(e == null for e in events)
        then: invalid_event
        says: is given {events}, with a null event
        basis: assumed
        source: unified-runtime scripts/core/event.yml lists this code with no condition.
      - id: event/released-in-list
        when: any(not live_event(e) for e in events)
        then: undefined
        finding: use-after-free
        says: waits for {events}, and not all of them are alive
        basis: documented
      - id: event/lost-in-list
        when: any(lost(device_of(e)) for e in events)
        then: device_lost
        says: waits for {events}, and the device of one is lost
        basis: documented
        source: unified-runtime scripts/core/common.yml

  - call: event_complete
    params: {event: event}
    rules:
      - use: handle(event, live_event(event))
      - use: not_lost(device_of(event))

  - call: event_release
    params: {event: event}
    rules:
      - use: release(event, live_event(event))

  - call: host_event_create
    params: {context: context}
    fails: out_of_resources
    rules:
      - use: context(context)
      - id: event/no-host-events
        when: not driver.host_events
        then: unsupported_feature
        says: needs a driver that has host events
        basis: assumed
        source: Level Zero has events that the host signals; Unified Runtime has no call for them.

  - call: host_event_signal
    params: {event: event}
    source: Level Zero has events that the host signals; Unified Runtime has no call for them.
    rules:
      - use: handle(event, live_event(event))
      - id: event/not-a-host-event
        when: not is_host_event(event)
        then: invalid_event
        says: is given {event}, which a queue completes
        basis: assumed
      - id: event/signalled-twice
        when: signalled(event)
        then: invalid_operation
        says: signals {event} a second time
        basis: assumed
