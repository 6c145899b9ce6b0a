"""`pytest --drygpu=MACHINE` runs a suite on a simulated machine. A finding fails the test in which it arose."""

import os
import sys
from collections.abc import Callable, Iterator
from importlib import metadata

import pytest

from .checker import KINDS, Checker

# Set in the pytest that runs under `drygpu exec`, and so in its workers.
INSIDE = "DRYGPU_PYTEST"
CHECKER = "drygpu-checker"


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("drygpu", "simulated GPUs")
    group.addoption("--drygpu", metavar="MACHINE", help="run on this built-in machine or machine file")
    group.addoption(
        "--drygpu-allow",
        metavar="KIND",
        action="append",
        default=[],
        choices=KINDS,
        help="tolerate a kind of finding in every test",
    )


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> Iterator[None]:
    """Starts pytest again under `drygpu exec`, before any conftest can load a driver."""
    options = early_config.known_args_namespace
    if options.drygpu and INSIDE not in os.environ:
        command = next(str(file.locate()) for file in metadata.files("drygpu") or [] if file.name == "drygpu")
        allowed = [f"--allow={kind}" for kind in options.drygpu_allow if kind != "not-modelled"]
        line = [command, "exec", "--strict", "--stacks", f"--machine={options.drygpu}", *allowed, "--"]
        # Only a plain command line can be given again; a caller of `pytest.main` would run twice.
        if list(early_config.invocation_params.args) == sys.argv[1:]:
            os.execve(command, [*line, sys.executable, *sys.orig_argv[1:]], {**os.environ, INSIDE: "1"})
        raise pytest.UsageError(f"--drygpu must start the process; run your program with: {INSIDE}=1 {' '.join(line)}")
    return (yield)


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "drygpu_allow(*kinds): tolerate these kinds of finding in a test")
    if config.getoption("drygpu"):
        config.pluginmanager.register(Checker(config.getoption("drygpu_allow")), CHECKER)


def pytest_report_header(config: pytest.Config) -> list[str]:
    machine = config.getoption("drygpu")
    return [f"drygpu: on the simulated machine {machine}, not on hardware"] if machine else []


@pytest.fixture
def drygpu_trace(request: pytest.FixtureRequest) -> Callable[[], str]:
    """A function that gives the driver calls since the test began, or since it was last called."""
    checker: Checker | None = request.config.pluginmanager.get_plugin(CHECKER)
    if checker is None:
        pytest.skip("only the simulator has a trace; pass --drygpu")
    return checker.start_trace()
