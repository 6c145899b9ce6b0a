# Stream capture.
version: 1
setups:
  streams:
    - s, t, e = [cuStreamCreate(1), cuStreamCreate(1), cuEventCreate(0)]
    - p = cuMemAlloc(16)
    - write(p, words(0, 0, 0, 0))
  capture:
    - cuStreamBeginCapture(s, CU_STREAM_CAPTURE_MODE_GLOBAL)
  fork:
    - cuEventRecord(e, s)
    - cuStreamWaitEvent(t, e, 0)
cases:
  - id: cuda/capture/begin-and-end
    with: [streams, capture]
    steps:
      - assert cuStreamIsCapturing(s) == 1 and cuStreamGetCaptureInfo(s)[0] == 1 and cuStreamIsCapturing(t) == 0
      - cuStreamBeginCapture(s, 0) -> illegal_state
      - cuStreamBeginCapture(t, 3) -> invalid_value
      - cuStreamBeginCapture(null, 0) -> stream_capture_unsupported
      - cuStreamEndCapture(s)
      - cuStreamEndCapture(s) -> illegal_state

  - id: cuda/capture/no-context
    steps:
      - g = cuGraphCreate(0)
      - cuCtxSetCurrent(null)
      - cuStreamBeginCapture(CU_STREAM_PER_THREAD, 0) -> invalid_context
      - cuStreamBeginCaptureToGraph(CU_STREAM_PER_THREAD, g, null, null, 0, 0) -> invalid_context
      - cuStreamEndCapture(CU_STREAM_PER_THREAD) -> invalid_context
      - cuStreamGetCaptureInfo(CU_STREAM_PER_THREAD) -> invalid_context
      - cuStreamUpdateCaptureDependencies(CU_STREAM_PER_THREAD, null, 0, 0) -> invalid_context
      - cuCtxSetCurrent(ctx)
      - cuStreamBeginCapture(CU_STREAM_PER_THREAD, 0)
      - cuStreamEndCapture(CU_STREAM_PER_THREAD)

  - id: cuda/capture/runs-only-when-launched
    with: [streams, capture]
    steps:
      - host = pages(page_size)
      - cuMemcpyHtoDAsync(p, host, 4, s)
      - f = cuModuleGetFunction(cuModuleLoadData(ptx), "drygpu_add")
      - cuLaunchKernel(f, 1, 1, 1, 1, 1, 1, 0, s, [cell(p), cell(2), cell(1)], null)
      - q = cuMemAllocAsync(4, s)
      - cuMemcpyDtoDAsync(q, p, 4, s)
      - cuMemcpyDtoHAsync(host + 4, q, 4, s)
      - cuMemFreeAsync(q, s)
      - assert cuCtxGetFlags() == CU_CTX_MAP_HOST
      - x = cuGraphInstantiateWithFlags(cuStreamEndCapture(s), 0)
      - assert cuCtxGetFlags() == CU_CTX_MAP_HOST | 16
      - assert read(p, 4) == words(0)
      - poke(host, words(5))
      - cuGraphLaunch(x, s)
      - cuGraphLaunch(x, t)
      - cuStreamSynchronize(t)
      - assert peek(host, 8) == words(5, 7)
      - cuMemFree(q) -> invalid_value

  - id: cuda/capture/fork-and-join
    with: [streams, capture, fork]
    steps:
      - cuMemsetD32Async(p, 1, 1, s)
      - cuMemsetD32Async(p + 4, 2, 1, t)
      - cuEventRecord(e, t)
      - cuStreamWaitEvent(s, e, 0)
      - cuMemcpyDtoDAsync(p + 8, p, 8, s)
      - g = cuStreamEndCapture(s)
      - assert cuGraphGetRootNodes(g, null, 0)[1] == 2 and cuStreamIsCapturing(t) == 0
      - cuGraphLaunch(cuGraphInstantiateWithFlags(g, 0), null)
      - assert read(p, 16) == words(1, 2, 1, 2)
      - cuEventQuery(e) -> invalid_value
      - cuStreamWaitEvent(t, e, 0) -> invalid_value
      - cuEventRecord(e, s)
      - cuEventSynchronize(e)

  - id: cuda/capture/unjoined
    with: [streams, capture, fork]
    steps:
      - cuMemsetD32Async(p, 1, 1, t)
      - cuStreamEndCapture(s) -> stream_capture_unjoined
      - assert cuStreamIsCapturing(s) == 0

  - id: cuda/capture/ended-on-another-stream
    with: [streams, capture, fork]
    steps:
      - cuStreamEndCapture(t) -> stream_capture_unmatched
      - cuStreamEndCapture(s) -> stream_capture_invalidated

  - id: cuda/capture/ended-on-another-thread
    with: [streams, capture]
    steps:
      - on_thread(1)
      - cuStreamEndCapture(s) -> stream_capture_wrong_thread
      - cuStreamBeginCapture(s, CU_STREAM_CAPTURE_MODE_RELAXED)
      - on_thread(0)
      - cuStreamEndCapture(s)

  - id: cuda/capture/invalidated
    with: [streams, capture]
    steps:
      - cuStreamQuery(s) -> stream_capture_unsupported
      - assert cuStreamIsCapturing(s) == 2
      - cuMemsetD32Async(p, 1, 1, s) -> stream_capture_invalidated
      - cuStreamSynchronize(s) -> stream_capture_unsupported
      - cuStreamEndCapture(s) -> stream_capture_invalidated
      - cuStreamQuery(s)

  - id: cuda/capture/modes-that-forbid
    for: {mode: [0, 1], thread: [0, 1]}
    where: mode == 0 or thread == 0
    with: streams
    steps:
      - cuStreamBeginCapture(s, mode)
      - on_thread(thread)
      - cuStreamSynchronize(t) -> stream_capture_unsupported
      - on_thread(0)
      - cuStreamEndCapture(s) -> stream_capture_invalidated
      - cuStreamSynchronize(t)

  - id: cuda/capture/modes-that-allow
    for: {mode: [1, 2], thread: [0, 1]}
    where: mode == 2 or thread == 1
    with: streams
    steps:
      - cuStreamBeginCapture(s, mode)
      - on_thread(thread)
      - cuStreamSynchronize(t)
      - on_thread(0)
      - cuStreamEndCapture(s)

  - id: cuda/capture/a-threads-own-mode
    with: [streams, capture]
    steps:
      - assert cuThreadExchangeStreamCaptureMode(2) == 0
      - cuMemAlloc(4)
      - assert cuThreadExchangeStreamCaptureMode(0) == 2
      - cuMemAlloc(4) -> stream_capture_unsupported
      - cuStreamEndCapture(s) -> stream_capture_invalidated

  - id: cuda/capture/beside-the-legacy-stream
    with: streams
    steps:
      - blocking = cuStreamCreate(0)
      - cuStreamBeginCapture(blocking, 2)
      - cuStreamIsCapturing(null) -> stream_capture_implicit
      - assert cuStreamIsCapturing(blocking) == 1
      - cuMemsetD32(p, 1, 1) -> stream_capture_implicit
      - cuStreamEndCapture(blocking) -> stream_capture_invalidated
      - cuStreamBeginCapture(s, 2)
      - cuMemsetD32(p, 1, 1)
      - cuEventRecord(e, s)
      - cuStreamWaitEvent(null, e, 0) -> stream_capture_implicit
      - cuStreamEndCapture(s) -> stream_capture_invalidated

  - id: cuda/capture/events
    with: streams
    steps:
      - cuEventRecord(e, t)
      - cuStreamBeginCapture(s, 2)
      - cuStreamWaitEvent(s, e, 1)
      - cuEventRecordWithFlags(cuEventCreate(0), s, 1)
      - cuEventQuery(e)
      - assert cuGraphGetNodes(cuStreamEndCapture(s), null, 0)[1] == 2
      - cuStreamBeginCapture(s, 2)
      - cuStreamWaitEvent(s, e, 0) -> stream_capture_isolation
      - cuStreamEndCapture(s) -> stream_capture_invalidated
      - cuStreamBeginCapture(s, 2)
      - cuEventRecord(e, s)
      - cuEventQuery(cuEventCreate(0))
      - cuEventQuery(e) -> captured_event
      - cuStreamEndCapture(s) -> stream_capture_invalidated

  - id: cuda/capture/merge
    with: [streams, capture]
    steps:
      - cuStreamBeginCapture(t, 2)
      - cuEventRecord(e, t)
      - cuStreamWaitEvent(s, e, 0) -> stream_capture_merge
      - cuStreamEndCapture(s) -> stream_capture_invalidated
      - cuStreamEndCapture(t) -> stream_capture_invalidated

  - id: cuda/capture/into-a-graph
    with: streams
    steps:
      - g = cuGraphCreate(0)
      - a, b = [cuGraphAddEmptyNode(g, null, 0), cuGraphAddEmptyNode(g, null, 0)]
      - cuStreamUpdateCaptureDependencies(s, [b], 1, 0) -> illegal_state
      - cuStreamBeginCaptureToGraph(s, g, [a], null, 1, 0)
      - cuStreamUpdateCaptureDependencies(s, [b], 1, 0)
      - cuMemsetD32Async(p, 1, 1, s)
      - cuGraphDestroy(g) -> illegal_state
      - assert cuStreamEndCapture(s) == g and cuGraphGetEdges(g, null, null, 0)[2] == 2

  - id: cuda/capture/unknown-way-to-update
    with: [streams, capture]
    steps:
      - cuStreamUpdateCaptureDependencies(s, null, 0, 1)
      - cuStreamUpdateCaptureDependencies(s, null, 0, 2) -> invalid_value
      - cuStreamDestroy(s)
