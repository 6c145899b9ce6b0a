version: 1
cases:
  - id: context/create/empty-list
    steps:
      - context_create([]) -> invalid_size
      - context_create([device(0)])
