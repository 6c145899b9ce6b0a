# Memory and events of other processes. No case can open a handle, since that takes a second process.
version: 1
calls:
  - call: foreign_handle
    part: true
    params: {is_own: bool}
    source: &driver NVIDIA driver 580
    rules:
      - id: cuda/ipc/own-handle
        when: is_own
        then: invalid_context
        says: is given a handle that this process made
        basis: measured

  - call: event_handle
    part: true
    params: {is_handle: bool}
    source: *driver
    rules:
      - {id: cuda/ipc/no-event-handle, when: not is_handle, then: map_failed, basis: measured}

  - call: cuIpcGetMemHandle
    params: {out: bool, ptr: pointer}
    rules: [use: context, use: argument(out and kind(ptr) == memory.device)]

  - call: cuIpcOpenMemHandle
    params: {out: bool, flags: size}
    fails: out_of_memory
    rules:
      - use: context
      - use: argument(out and flags <= 1)

  - call: cuIpcGetEventHandle
    params: {out: bool, event: event}
    source: *driver
    rules:
      - use: argument(out and event != null)
      - use: event(event)
      - {id: cuda/ipc/private-event, when: "not has(flags_of(event), event_flags.interprocess)", then: invalid_handle, basis: measured}

  - call: cuIpcOpenEventHandle
    params: {out: bool}
    rules:
      - use: context
      - use: argument(out)
