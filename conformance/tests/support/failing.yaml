# Each case fails in a way of its own.
version: 1
setups:
  memory:
    - c = context_create(devices())
    - q = queue_create(c, device(0))
    - p = usm_device_alloc(c, device(0), 64)
cases:
  - id: context/wrong-code
    steps:
      - context_create([]) -> invalid_value | invalid_device
  - id: context/no-error
    steps:
      - context_create(devices()) -> invalid_size
  - id: context/inner-call
    steps:
      - assert native(null) != 0
  - id: context/comparison
    steps:
      - assert true and len(devices()) + 1 > 2
  - id: context/absent-device
    steps:
      - device(5)
  - id: usm/bytes
    with: memory
    steps:
      - usm_write(q, p, iota(0, 16))
      - assert usm_read(q, p, 64) == patch(iota(0, 16), 40, bytes(255))
  - id: usm/unexpected-finding
    with: memory
    steps:
      - usm_fill(q, p, bytes(1), 64)
      - usm_fill(queue_create(c, device(0)), p, bytes(2), 64)
  - id: usm/absent-finding
    with: memory
    steps:
      - expect_finding("race")
  - id: register/not-own-pages
    steps:
      - peek(pages(page_size), page_size + 1)
