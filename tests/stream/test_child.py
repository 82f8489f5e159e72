"""Which failures of a child process may be blamed on its input."""

import os
import time
from functools import partial
from pathlib import Path

import pytest

from pds_stream.errors import PdsError
from pds_stream.stream.child import Child, Crashed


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
