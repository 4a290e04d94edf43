"""Waiting for a condition rather than for a time."""

import time
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")

# Only a failing test waits this long, so it is generous enough for a busy machine.
TIMEOUT = 60.0


def wait_for(what: str, probe: Callable[[], T | None], timeout: float = TIMEOUT) -> T:
    """Returns the first true value of `probe`. An AssertionError from it means "not yet", and is shown on timeout."""
    deadline = time.monotonic() + timeout
    pause = 0.01
    while True:
        try:
            value = probe()
            if value:
                return value
            last = repr(value)
        except AssertionError as error:
            last = str(error)
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {timeout:g} s for {what}; last seen: {last}")
        time.sleep(pause)
        pause = min(pause * 1.5, 0.25)


def wait_equal(what: str, probe: Callable[[], T], want: T, timeout: float = TIMEOUT) -> None:
    def is_equal() -> bool:
        got = probe()
        assert got == want, repr(got)
        return True

    wait_for(f"{what} to be {want!r}", is_equal, timeout)
