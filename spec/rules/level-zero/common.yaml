# What many calls check: pointers to results, handles, and the device behind them.
version: 1
checks:
  # `given` stands for every descriptor and every place for a result that the call must have.
  - check: pointers
    params: {given: bool}
    source: &api Level Zero 1.17, ze_api.h
    rules:
      - {id: level-zero/null-pointer, when: not given, then: invalid_null_pointer, basis: documented}

  - check: enumeration
    params: {valid: bool}
    source: *api
    rules:
      - {id: level-zero/bad-enumeration, when: not valid, then: invalid_enumeration, basis: documented}

  - check: list_given
    params: {given: bool}
    source: *api
    rules:
      - {id: level-zero/count-without-list, when: not given, then: invalid_size, basis: documented}

  - check: since
    params: {minor: size}
    source: *api
    rules:
      - id: level-zero/too-new
        when: minor_version < minor
        then: unsupported_feature
        says: needs Level Zero 1.{minor}, and the driver has 1.{minor_version}
        basis: documented

  # A driver follows a handle without a check, so nothing is promised for one that is not alive.
  - check: not_alive
    params: {it: handle}
    source: *api
    rules:
      - {id: level-zero/handle/null, when: it == null, then: invalid_null_handle, basis: documented}
      - id: level-zero/handle/context-destroyed
        when: outlives_context(it)
        then: undefined
        answer: invalid_argument
        finding: use-after-free
        says: uses {it} after the destruction of {context_of(it)}, which it belongs to
        basis: documented
      - id: level-zero/handle/destroyed
        when: object(it) == object.released
        then: undefined
        answer: invalid_argument
        finding: use-after-free
        says: uses {it} after its destruction
        basis: documented
      - id: level-zero/handle/foreign
        when: it != null
        then: undefined
        answer: invalid_argument
        says: is given {it} where it needs a live handle of the right kind
        basis: documented

  - check: live
    params: {it: handle, wanted: object}
    rules:
      - {use: not_alive(it), when: object(it) != wanted}

  - check: destroyable
    params: {it: handle, wanted: object}
    source: *api
    rules:
      - id: level-zero/handle/destroyed-late-again
        when: is_forgiven(it)
        then: proceed
        basis: assumed
        source: One mistake in the order is one finding, and a user cannot change that of Intel's runtime.
      - id: level-zero/handle/destroyed-after-its-context
        when: outlives_context(it)
        then: proceed
        finding: use-after-free
        says: destroys {it} after {context_of(it)}, which it belongs to; a context must be destroyed last
        basis: documented
      - id: level-zero/handle/destroyed-twice
        when: object(it) == object.released
        then: undefined
        answer: invalid_argument
        finding: double-free
        says: destroys {it} a second time
        basis: documented
      - use: live(it, wanted)

  - check: idle
    params: {it: handle}
    source: *api
    rules:
      - id: level-zero/handle/destroyed-in-use
        when: busy(it)
        then: proceed
        finding: free-in-use
        says: destroys {it} before the host has waited for the commands that use it
        basis: documented

  - check: working
    params: {device: device}
    source: *api
    rules:
      - {id: level-zero/device/lost, when: lost(device), then: device_lost, basis: documented}

  - check: member
    params: {context: context, device: device}
    source: *api
    rules:
      - id: level-zero/context/foreign-device
        when: not covers(context, device)
        then: undefined
        answer: invalid_argument
        finding: wrong-context
        says: uses {device} in {context}, which was made without it
        basis: documented
      - use: working(device)

  # What a call that makes something on a device starts with.
  - check: place
    params: {context: context, device: device, out: bool}
    rules:
      - use: live(context, object.context)
      - use: live(device, object.device)
      - use: pointers(out)
      - use: member(context, device)

  - check: same_context
    params: {list: command_list, it: handle}
    source: *api
    rules:
      - id: level-zero/context/foreign-object
        when: context_of(it) != context_of(list)
        then: undefined
        answer: invalid_argument
        finding: wrong-context
        says: uses {it} of {context_of(it)} on {list} of {context_of(list)}
        basis: documented
