"""Which failures of a child process may be blamed on its input."""

import os
import resource
import signal
import time
from functools import partial
from pathlib import Path

import psutil
import pytest

from pds_stream.errors import PdsError
from pds_stream.stream.child import GREEDY_BYTES, Child, Crashed


@pytest.mark.parametrize(
    ("resident", "function", "seconds", "cause", "blameless"),
    [
        (600, time.sleep, 0.2, "took more than 0.2 s", False),
        (3, os._exit, 300, "died (3)", False),
        ("x", int, 300, "ValueError", False),
        (Path("no such file"), Path.read_text, 300, "FileNotFoundError", True),
    ],
)
def test_a_failure_is_named_and_blamed(resident, function, seconds, cause, blameless):
    child = Child(partial(type(resident), resident), seconds)
    with pytest.raises(Crashed) as crash:
        child.call(function)
    child.close()
    assert cause in crash.value.cause
    assert crash.value.blameless == blameless


def test_a_child_that_cannot_start_stops_the_worker():
    child = Child(partial(int, "x"), 300)
    with pytest.raises(PdsError, match="could not start"):
        child.wait_until_ready()
    child.close()


def killed_after_taking(size):
    held = b"x" * size
    time.sleep(0.5)
    os.kill(os.getpid(), signal.SIGKILL)
    return held


def allocate_within(limit):
    resource.setrlimit(resource.RLIMIT_AS, (psutil.Process().memory_info().vms + limit, -1))
    return bytearray(2 * limit)


@pytest.mark.parametrize(
    ("function", "size", "blameless"),
    [
        (killed_after_taking, GREEDY_BYTES // 10, True),
        (killed_after_taking, GREEDY_BYTES * 3 // 2, False),
        (allocate_within, GREEDY_BYTES // 10, True),
        (allocate_within, GREEDY_BYTES * 10, False),
    ],
)
def test_want_of_memory_is_blamed_only_on_an_input_that_asked_for_much(function, size, blameless):
    child = Child(partial(int, size), 300)
    with pytest.raises(Crashed, match=r"(?i)memory") as crash:
        child.call(function)
    child.close()
    assert crash.value.blameless == blameless
