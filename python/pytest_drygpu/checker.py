"""Asks the simulated driver in this process what each phase of a test has caused."""

import ctypes
import faulthandler
import json
import os
import signal
import sysconfig
import tempfile
from collections.abc import Callable, Generator, Iterator
from typing import Any

import pytest

KINDS = (
    "race",
    "use-after-free",
    "double-free",
    "free-in-use",
    "source-changed",
    "uninitialized-read",
    "read-only-write",
    "wrong-context",
    "peer-not-enabled",
    "endless-wait",
    "out-of-bounds",
    "undefined-use",
    "leak",
    "misaligned",
    "divergence",
    "not-modelled",
)

# The driver raises it to have a thread's traceback written.
SIGNAL = signal.SIGRTMIN + 7
LIBRARIES = tuple(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib", "scripts"))


def describe(stack: dict[str, Any]) -> Iterator[str]:
    """The user's own frames of a stack, or all of them if it has none."""
    frames = [frame for frame in stack["frames"] if frame["source"]]
    own = [frame for frame in frames if not frame["source"].startswith((*LIBRARIES, "<"))]
    yield f"  stack of call {stack['call']}, on {stack['thread']}:"
    for frame in (own or frames)[:8]:
        yield f"    {frame['function']} at {frame['source']}"


class Checker:
    def __init__(self, allowed: list[str]) -> None:
        self.allowed = allowed
        self.driver = ctypes.CDLL(os.environ["DRYGPU_DRIVER"])
        self.driver.drygpu_end_test.restype = self.driver.drygpu_take_trace.restype = ctypes.c_char_p
        self.tracebacks = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
        self.is_tracing = False
        faulthandler.register(SIGNAL, self.tracebacks, all_threads=False)

    def start_trace(self) -> Callable[[], str]:
        self.is_tracing = True
        self.driver.drygpu_start_trace()
        return lambda: str(self.driver.drygpu_take_trace(), "utf-8")

    def failures(self, item: pytest.Item) -> Iterator[str]:
        kept = json.loads(self.driver.drygpu_end_test())
        allowed = [kind for marker in item.iter_markers("drygpu_allow") for kind in marker.args]
        for kind in allowed:
            if kind not in KINDS:
                yield f"drygpu_allow has the unknown kind {kind!r}; the kinds are {', '.join(KINDS)}"
        unmodelled = [
            {**call, "kind": "not-modelled", "message": f"the simulator cannot carry out this call of {call['name']}"}
            for call in kept["unmodelled"]
        ]
        for found in kept["found"] + unmodelled:
            if found["kind"] not in allowed + self.allowed:
                yield f"error[{found['kind']}]: {found['message']}"
                yield from (f"  {note}" for note in found.get("notes", []))
                yield from (line for stack in found["stacks"] for line in describe(stack))

    def check(self, item: pytest.Item) -> Generator[None, None, None]:
        self.driver.drygpu_begin_test(self.tracebacks.fileno(), SIGNAL)
        if self.is_tracing:
            self.driver.drygpu_start_trace()
        try:
            yield
        finally:
            # An error that the test has raised is most often the finding's result, and is shown with it.
            if text := "\n".join(self.failures(item)):
                pytest.fail(text, pytrace=False)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> Generator[None, None, None]:
        yield from self.check(item)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self, item: pytest.Item) -> Generator[None, None, None]:
        yield from self.check(item)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_teardown(self, item: pytest.Item) -> Generator[None, None, None]:
        self.is_tracing = False
        yield from self.check(item)
