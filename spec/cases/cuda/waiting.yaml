# Which calls make the host wait, and which streams wait for each other.
#
# A host function holds stream `s` up. A call that waits returns after `slow` has ended by itself.
# One that does not wait returns while `held` is still waiting to be released.
version: 1
setups:
  sides:
    - src, dst = [allocate(from, 64), allocate(to, 64)]
    - write(src, noise(1, 64))
    - write(dst, noise(2, 64))
  legacy:
    - s = CU_STREAM_LEGACY
  own:
    - s = cuStreamCreate(CU_STREAM_NON_BLOCKING)
  memory:
    - p = allocate(kind, 64)
    - write(p, noise(1, 64))
  slow:
    - slow = task(20)
    - cuLaunchHostFunc(s, host_function, slow)
  held:
    - held = task(5000)
    - cuLaunchHostFunc(s, host_function, held)
cases:
  - id: cuda/wait/copy/waits
    needs: shared_memory
    with: [sides, legacy, slow]
    for: {from: &kinds [device, managed, pinned, pageable], to: *kinds}
    where: from != device or to != device
    steps:
      - cuMemcpy(dst, src, 64)
      - assert done(slow)
  - id: cuda/wait/copy/device-to-device-does-not
    with: [sides, legacy, held]
    for: {from: [device, pooled], to: [device]}
    steps:
      - cuMemcpy(dst, src, 64)
      - cuMemcpyDtoD(dst, src, 64)
      - cuMemcpyPeer(dst, ctx, src, ctx, 64)
      - cuMemcpyDtoH(pages(8), src, 0)
      - assert not done(held)
  - id: cuda/wait/async-copy/waits
    about: It waits when it writes pageable memory, and when it copies from host to host.
    needs: shared_memory
    with: [sides, own, slow]
    for: {from: *kinds, to: *kinds}
    where: to == pageable or (to == pinned and from in [pinned, pageable])
    steps:
      - cuMemcpyAsync(dst, src, 64, s)
      - assert done(slow) and peek(dst, 64) == noise(1, 64)
  - id: cuda/wait/async-copy/does-not
    needs: shared_memory
    with: [sides, own, held]
    for: {from: *kinds, to: *kinds}
    where: not (to == pageable or (to == pinned and from in [pinned, pageable]))
    steps:
      - cuMemcpyAsync(dst, src, 64, s)
      - assert not done(held)
      - release(held)
      - assert read(dst, 64) == noise(1, 64)
  - id: cuda/wait/async-copy/pageable-source-is-taken-at-once
    with: [sides, own, held]
    for: {from: [pageable], to: [device]}
    steps:
      - cuMemcpyHtoDAsync(dst, src, 64, s)
      - poke(src, noise(3, 64))
      - release(held)
      - assert read(dst, 64) == noise(1, 64)
  - id: cuda/wait/fill/waits
    needs: shared_memory and host_registration
    with: [memory, legacy, slow]
    for: {kind: [managed, pinned, registered]}
    steps:
      - cuMemsetD8(p, 7, 64)
      - assert done(slow) and peek(p, 64) == repeat(bytes(7), 64)
  - id: cuda/wait/fill/does-not
    with: [memory, legacy, held]
    for: {kind: [device, pooled]}
    steps:
      - cuMemsetD8(p, 7, 64)
      - assert not done(held)
  - id: cuda/wait/free/waits-for-every-stream
    needs: shared_memory
    with: [memory, own, slow]
    for: {kind: [device, managed]}
    steps:
      - cuMemFree(p)
      - assert done(slow)
  - id: cuda/wait/free/pinned-waits
    with: [memory, own, slow]
    for: {kind: [pinned]}
    steps:
      - cuMemFreeHost(p)
      - assert done(slow)
  - id: cuda/wait/free/unregister-waits
    needs: host_registration
    with: [memory, own, slow]
    for: {kind: [registered]}
    steps:
      - cuMemHostUnregister(p)
      - assert done(slow)
  - id: cuda/wait/free/does-not
    with: [memory, own, held]
    for: {kind: [pooled]}
    steps:
      - cuMemFree(null)
      - cuMemFree(p)
      - assert not done(held)
  - id: cuda/wait/context-covers-every-stream
    with: slow
    for: {s: ["null", CU_STREAM_PER_THREAD, cuStreamCreate(0), cuStreamCreate(1)]}
    steps:
      - cuCtxSynchronize()
      - assert done(slow)
  - id: cuda/wait/legacy/covers-blocking-streams
    with: slow
    for: {s: &blocking [CU_STREAM_PER_THREAD, cuStreamCreate(0)]}
    steps:
      - cuStreamSynchronize(null)
      - assert done(slow)
  - id: cuda/wait/legacy/work-follows-blocking-streams
    for: {s: *blocking}
    steps:
      - h, p = [pages(4), cuMemAlloc(4)]
      - cuLaunchHostFunc(s, host_function, task(10))
      - cuMemsetD32Async(p, 5, 1, s)
      - cuMemcpyDtoH(h, p, 4)
      - assert peek(h, 4) == words(5)
  - id: cuda/wait/legacy/blocking-streams-follow-it
    for: {s: *blocking}
    steps:
      - h, p = [cuMemAllocHost(4), cuMemAlloc(4)]
      - cuStreamQuery(s)
      - cuLaunchHostFunc(null, host_function, task(10))
      - cuMemsetD32Async(p, 6, 1, null)
      - cuMemcpyDtoHAsync(h, p, 4, s)
      - cuStreamSynchronize(s)
      - assert peek(h, 4) == words(6)
  - id: cuda/wait/legacy/ignores-non-blocking-streams
    with: [sides, own, held]
    for: {from: [device], to: [pinned]}
    steps:
      - cuMemcpyDtoH(dst, src, 64)
      - cuStreamSynchronize(null)
      - assert not done(held)
  - id: cuda/wait/legacy/an-empty-stream-ignores-it
    steps:
      - s, held = [cuStreamCreate(0), task(5000)]
      - cuLaunchHostFunc(null, host_function, held)
      - cuStreamQuery(s)
      - cuStreamSynchronize(s)
      - cuStreamQuery(null) -> not_ready
  - id: cuda/wait/sync-memops/of-a-new-context
    steps:
      - cuCtxCreate(CU_CTX_SYNC_MEMOPS, 0)
      - p, q, first, second = [cuMemAlloc(64), cuMemAlloc(64), task(20), task(20)]
      - cuLaunchHostFunc(null, host_function, first)
      - cuMemsetD8(p, 7, 64)
      - assert done(first)
      - cuLaunchHostFunc(null, host_function, second)
      - cuMemcpyDtoD(q, p, 64)
      - assert done(second)
  - id: cuda/wait/sync-memops/of-a-pointer
    steps:
      - p, first, second = [cuMemAlloc(64), task(20), task(20)]
      - cuMemsetD8(p, 6, 64)
      - cuPointerSetAttribute(cell(1), CU_POINTER_ATTRIBUTE_SYNC_MEMOPS, p)
      - cuMemcpyDtoHAsync(pages(64), p, 64, cuStreamCreate(CU_STREAM_NON_BLOCKING))
      - cuLaunchHostFunc(null, host_function, first)
      - cuMemsetD8(p, 7, 64)
      - assert done(first)
      - cuLaunchHostFunc(null, host_function, second)
      - cuMemcpyDtoD(cuMemAlloc(64), p, 64)
      - assert done(second)
