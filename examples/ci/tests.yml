# For .github/workflows/ in a project that uses drygpu: its tests on the simulator, and after each push to main on hardware.
name: tests
on:
  pull_request:
  push:
    branches: [main]
permissions:
  contents: read

jobs:
  rust:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      # The tests have `#[drygpu::test]`, and drygpu is a dev-dependency.
      - run: cargo test --locked

  python:
    runs-on: ubuntu-latest
    strategy:
      matrix:
        machine: [h100, t4]
    steps:
      - uses: actions/checkout@v4
      # The variable DRYGPU_URL holds the address of drygpu's repository.
      - run: pip install -r requirements.txt pytest pytest-xdist "git+${{ vars.DRYGPU_URL }}#subdirectory=python"
      - run: pytest --drygpu=${{ matrix.machine }} -n auto

  hardware:
    # A pull request from a fork must not run on your own computer.
    if: github.event_name == 'push'
    runs-on: [self-hosted, linux]
    steps:
      - uses: actions/checkout@v4
      - run: DRYGPU_HARDWARE=1 cargo test --locked
      - run: pytest
