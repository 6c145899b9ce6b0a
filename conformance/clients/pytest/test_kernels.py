"""A numba project. The tests whose names start with `test_bug` fail under `--drygpu`, and no other does."""

import numpy as np
import pytest
from numba import cuda


@cuda.jit(lineinfo=True)
def reverse(data, waits):
    tile = cuda.shared.array(64, np.int32)
    i = cuda.threadIdx.x
    tile[i] = data[i]
    if waits:
        cuda.syncthreads()
    data[i] = tile[63 - i]


@cuda.jit(lineinfo=True)
def store(data, index):
    data[index] = 1


def reversed_numbers(waits):
    data = cuda.to_device(np.arange(64, dtype=np.int32))
    reverse[1, 64](data, waits)
    return list(data.copy_to_host())


def test_bug_missing_barrier():
    reversed_numbers(False)


def test_bug_stray_store():
    store[1, 1](cuda.to_device(np.zeros(4, np.int32)), 1 << 30)
    cuda.synchronize()


def test_correct_kernel():
    assert reversed_numbers(True) == list(range(63, -1, -1))


@pytest.mark.drygpu_allow("race", "uninitialized-read")
def test_tolerated():
    assert len(reversed_numbers(False)) == 64


def test_trace(drygpu_trace):
    reversed_numbers(True)
    assert "cuLaunchKernel" in drygpu_trace()
    assert drygpu_trace() == ""
