version: 1
checks:
  - check: new_stream
    params: {out: bool, flags: stream_flags}
    rules:
      - use: out(out)
      - use: argument(known(flags))
      - use: context

calls:
  - call: cuStreamCreate
    params: {out: bool, flags: stream_flags}
    fails: out_of_memory
    rules:
      - use: new_stream(out, flags)

  - call: cuStreamCreateWithPriority
    params: {out: bool, flags: stream_flags, priority: int}
    fails: out_of_memory
    rules:
      - use: new_stream(out, flags)

  - call: cuStreamDestroy
    params: {stream: stream}
    source: NVIDIA driver 580
    rules:
      - use: given(stream)
      - {use: dead_again(stream), when: size(stream) > 2 and stream_context(stream) == null}
      - use: stream(stream)
      - {id: cuda/stream/destroy-default, when: size(stream) <= 2, then: invalid_handle, basis: measured}

  - call: cuStreamSynchronize
    params: {stream: stream}
    fails: launch_failed
    rules:
      - use: stream(stream)

  # A host function may ask this.
  - call: cuStreamQuery
    params: {stream: stream}
    rules:
      - use: alive
      - {use: unusable_stream(stream), when: health(stream_context(stream)) != health.working}

  - call: cuStreamGetCtx
    params: &query {stream: stream, out: bool}
    rules: &rules
      - use: out(out)
      - use: stream(stream)
  - {call: cuStreamGetFlags, params: *query, rules: *rules}
  - {call: cuStreamGetPriority, params: *query, rules: *rules}
  - {call: cuStreamGetId, params: *query, rules: *rules}
  - {call: cuStreamGetDevice, params: *query, rules: *rules}
  - {call: cuStreamIsCapturing, params: *query, rules: *rules}

  - call: cuLaunchHostFunc
    params: {stream: stream, has_function: bool}
    fails: out_of_memory
    rules:
      - use: argument(has_function)
      - use: stream(stream)

  - call: cuStreamAddCallback
    params: {stream: stream, has_function: bool, flags: size}
    fails: out_of_memory
    rules:
      - use: argument(has_function)
      - use: stream(stream)
      - use: argument(flags == 0)

  - {call: cuStreamWriteValue32, params: &value {stream: stream, ptr: pointer}, rules: []}
  - {call: cuStreamWriteValue64, params: *value, rules: []}
  - {call: cuStreamWaitValue32, params: *value, rules: []}
  - {call: cuStreamWaitValue64, params: *value, rules: []}

  - call: cuStreamBatchMemOp
    params: {stream: stream, count: size, given: bool, flags: size}
    rules:
      - use: stream(stream)
      - use: argument(count < 256 and flags == 0 and (given or count == 0))
  - call: batch_value
    part: true
    params: {operation: size}
    rules:
      - use: argument(operation >= 1 and operation <= 6)
      - {id: cuda/stream/flush-in-a-batch, when: operation == 3, then: not_supported, basis: measured, source: NVIDIA driver 580}

  - call: stream_value
    part: true
    params: {stream: stream, ptr: pointer, misalignment: size, size: size, flags: size, waits: bool}
    source: NVIDIA driver 580
    rules:
      - use: stream(stream)
      - {id: cuda/stream/flush-remote-writes, when: waits and flags >= 0x4000_0000, then: not_supported, basis: measured}
      - use: argument((flags == 0 or waits and flags <= 3) and misalignment == 0 and kind(ptr) != memory.managed)
      - use: source(ptr, size, true)
