# What every call checks about its handles.
version: 1
checks:
  - check: handle
    params: {it: handle, alive: bool}
    source: unified-runtime source/loader/layers/validation/ur_valddi.cpp
    rules:
      - id: handle/null
        when: it == null
        then: invalid_null_handle
        says: is given a null handle
        basis: documented
      - id: handle/released
        when: not alive and released(it)
        then: undefined
        finding: use-after-free
        says: uses {it} after its release
        basis: documented
        source: unified-runtime scripts/core/context.yml, queue.yml, event.yml and memory.yml
      - id: handle/foreign
        when: not alive
        then: undefined
        says: is given {it} where it needs a live handle of this machine
        basis: assumed
        source: No source gives a meaning to a handle that the adapter never made.

  - check: release
    params: {it: handle, alive: bool}
    rules:
      - id: handle/released-twice
        when: not alive and released(it)
        then: undefined
        finding: double-free
        says: releases {it} a second time
        basis: documented
        source: unified-runtime scripts/core/context.yml, queue.yml, event.yml and memory.yml
      - use: handle(it, alive)

  - check: device
    params: {device: device}
    rules:
      - use: handle(device, live_device(device))

  - check: context
    params: {context: context}
    rules:
      - use: handle(context, live_context(context))

  - check: not_lost
    params: {device: device}
    rules:
      - id: device/lost
        when: lost(device)
        then: device_lost
        says: needs {device}, which is lost
        basis: documented
        source: unified-runtime scripts/core/common.yml

  - check: queue
    params: {queue: queue}
    rules:
      - use: handle(queue, live_queue(queue))
      - use: not_lost(device_of(queue))

  - check: member
    params: {context: context, device: device}
    rules:
      - id: context/device-is-a-member
        when: not in_context(context, device)
        then: invalid_device
        says: is given {device}, which is not in {context}
        basis: assumed
        source: unified-runtime scripts/core/queue.yml lists this code with no condition.

  - check: flags
    params: {known: bool}
    rules:
      - id: flags/unknown-bit
        when: not known
        then: invalid_enumeration
        says: is given an unknown flag
        basis: documented
        source: unified-runtime source/loader/layers/validation/ur_valddi.cpp

  - check: pointer
    params: {ptr: pointer}
    rules:
      - id: pointer/null
        when: ptr == null
        then: invalid_null_pointer
        says: is given a null pointer
        basis: documented
        source: unified-runtime source/loader/layers/validation/ur_valddi.cpp
