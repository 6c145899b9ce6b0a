# What calls check before their own arguments: the driver, the context and the stream.
version: 1
checks:
  - check: argument
    params: {valid: bool}
    source: &driver NVIDIA driver 580
    rules:
      - {id: cuda/bad-argument, when: not valid, then: invalid_value, basis: measured}

  - check: out
    params: {out: bool}
    source: *driver
    rules:
      - {id: cuda/null-result, when: not out, then: invalid_value, basis: measured}

  - check: alive
    source: *driver
    rules:
      - {id: cuda/not-initialized, when: not initialized, then: not_initialized, basis: measured}
      - id: cuda/forked
        when: forked
        then: not_initialized
        says: is made in a fork of a process that had called cuInit, where the driver cannot be used
        basis: assumed
        source: Driver 580 answered so in a forked child. No case can fork on hardware, so no recording shows it.

  - check: started
    source: *driver
    rules:
      - {use: alive, when: not initialized or forked}
      - id: cuda/call-in-host-function
        when: in_callback
        then: not_permitted
        finding: undefined-use
        says: is made from a host function, which must not call the driver
        basis: documented
        source: CUDA Driver API, cuLaunchHostFunc

  - check: device
    params: {device: int}
    source: *driver
    rules:
      - {id: cuda/device/bad-ordinal, when: device < 0 or device >= device_count, then: invalid_device, basis: measured}

  # For a handle that is not alive. The driver follows such a pointer without a check.
  - check: dead
    params: {it: handle}
    source: CUDA Driver API, which promises nothing for a handle after its destruction
    rules:
      - id: cuda/handle/destroyed
        when: released(it)
        then: undefined
        answer: invalid_handle
        finding: use-after-free
        says: uses {it} after its destruction
        basis: documented
      - id: cuda/handle/foreign
        when: it != null
        then: undefined
        answer: invalid_handle
        says: is given {it} where it needs a live handle of the right kind
        basis: documented

  - check: dead_again
    params: {it: handle}
    source: CUDA Driver API, which promises nothing for a handle after its destruction
    rules:
      - id: cuda/handle/destroyed-after-its-context
        when: ended_with_context(it)
        then: undefined
        answer: invalid_handle
        finding: use-after-free
        says: destroys {it} after the end of its context, which took it along; a context must end last
        basis: documented
      - id: cuda/handle/destroyed-twice
        when: released(it)
        then: undefined
        answer: invalid_handle
        finding: double-free
        says: destroys {it} a second time
        basis: documented
      - use: dead(it)

  - check: given
    params: {it: handle}
    source: *driver
    rules:
      - {id: cuda/handle/null, when: it == null, then: invalid_handle, basis: measured}

  - check: ailing
    params: {context: context}
    source: CUDA Driver API, the description of each code in CUresult
    rules:
      - id: cuda/context/destroyed
        when: health(context) in [health.inactive, health.destroyed]
        then: context_is_destroyed
        finding: use-after-free
        says: needs {context}, which has been destroyed
        basis: measured
        source: *driver
      - {id: cuda/sticky/illegal-address, when: health(context) == health.illegal_address, then: illegal_address, basis: documented}
      - {id: cuda/sticky/misaligned-address, when: health(context) == health.misaligned_address, then: misaligned_address, basis: documented}
      - {id: cuda/sticky/launch-failed, when: health(context) == health.launch_failed, then: launch_failed, basis: documented}
      - {id: cuda/sticky/assert, when: health(context) == health.assert, then: assert, basis: documented}
      - {id: cuda/sticky/illegal-instruction, when: health(context) == health.illegal_instruction, then: illegal_instruction, basis: documented}
      - {id: cuda/sticky/invalid-pc, when: health(context) == health.invalid_pc, then: invalid_pc, basis: documented}
      - id: cuda/sticky/not-modelled
        when: health(context) == health.not_modelled
        then: not_supported
        basis: assumed
        source: A kernel has stopped half way, at something that the simulator does not implement.
      - id: cuda/sticky/lost
        when: health(context) == health.lost
        then: ecc_uncorrectable
        basis: assumed
        source: CUDA has no code for a lost device; this is the sticky one that hardware faults give.

  - check: healthy
    params: {context: context}
    rules:
      - {use: ailing(context), when: health(context) != health.working}

  - check: some_context
    source: *driver
    rules:
      - id: cuda/context/none
        when: current == null
        then: invalid_context
        says: needs a current context, and this thread has none
        basis: measured

  - check: context
    rules:
      - use: started
      - use: some_context
      - use: healthy(current)

  # No current context is fine, but a destroyed one is not.
  - check: any_context
    rules:
      - use: started
      - use: healthy(current)

  # A context that is named, and need not be current.
  - check: named_context
    params: {context: context}
    rules:
      - {use: dead(context), when: "health(context) in [health.unknown, health.destroyed]"}

  - check: unusable_stream
    params: {stream: stream}
    rules:
      - {use: some_context, when: size(stream) <= 2}
      - {use: dead(stream), when: size(stream) > 2 and stream_context(stream) == null}
      - use: ailing(stream_context(stream))

  # A stream that was created works whatever is current.
  - check: stream
    params: {stream: stream}
    rules:
      - use: started
      - {use: unusable_stream(stream), when: health(stream_context(stream)) != health.working}
