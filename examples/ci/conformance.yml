# For .github/workflows/ in a checkout of drygpu: the mock on each pull request, and hardware after each push to main.
name: conformance
on:
  pull_request:
  push:
    branches: [main]
permissions:
  contents: read

jobs:
  mock:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v4
      - run: cargo run --locked -- check --shard ${{ matrix.shard }}/4 --report shard-${{ matrix.shard }}.json --junit shard-${{ matrix.shard }}.xml
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: shard-${{ matrix.shard }}
          path: shard-*

  review:
    needs: mock
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          pattern: shard-*
          merge-multiple: true
      - run: cargo run --locked -- merge shard-*.json --out mock.json
      - run: cargo run --locked -- matrix mock.json fixtures/recordings/*.json --out matrix.html
      - uses: actions/upload-artifact@v4
        with:
          name: matrix
          path: matrix.html

  hardware:
    # A pull request from a fork must not run on your own computer.
    if: github.event_name == 'push'
    runs-on: [self-hosted, linux]
    steps:
      - uses: actions/checkout@v4
      - run: cargo run --locked -- check --adapter cuda --report gpu.json --junit gpu.xml
      # Status 1 is a difference from the recording, which the summary shows.
      - run: cargo run --locked -- diff fixtures/recordings/h200.json gpu.json --markdown >> "$GITHUB_STEP_SUMMARY" || test $? = 1
        if: ${{ !cancelled() }}
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: hardware
          path: gpu.*
