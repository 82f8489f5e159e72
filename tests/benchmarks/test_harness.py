"""The benchmarks cover every interface, and their own instruments read true."""

import re
import sys
from itertools import islice

import pytest

from benchmarks import console, features
from benchmarks.processes import measure, tenfold
from benchmarks.soak import faults
from benchmarks.traffic import MIX, Room, traffic
from pds_stream.cli.app import main
from pds_stream.console.routes import ENDPOINTS
from pds_stream.records.validation import validate
from tests.broker import ROOT


def test_every_command_is_timed():
    rows = [*features.ON_FILES, *(row for rows in features.ON_KAFKA.values() for row in rows)]
    behind_the_rows = {"feed", "run", "serve"}
    assert {row[0].split()[0] for row in rows} | behind_the_rows >= set(main.list_commands(None))


def test_every_route_is_timed():
    requests = re.findall(r'"[A-Z]+ (/api/\w+)"', (ROOT / "benchmarks/features.py").read_text())
    timed = {*requests, *(f"/api/{view}" for view in console.VIEWS)}
    assert timed == {endpoint.path for endpoint in ENDPOINTS}


@pytest.mark.parametrize(("power", "growth"), [(0, 0), (1, 10), (2, 100)])
def test_growth_leaves_start_up_out(power, growth):
    sizes = [0, 100, 1_000]
    assert tenfold(sizes, [2 + (n / 100) ** power for n in sizes]) == pytest.approx(growth)


def test_memory_counts_child_processes():
    child = "import time; held = b'x' * 300_000_000; time.sleep(2)"
    parent = f"import subprocess, sys; subprocess.run([sys.executable, '-c', {child!r}])"
    assert 300 < measure([sys.executable, "-c", parent]).megabytes < 400


def test_the_soak_fails_on_growth_size_or_rejects():
    level = [500, 700, 800, *[850] * 7]
    assert faults(level, rejected=0) == []
    assert faults(level, rejected=1)
    assert faults([2_100] * 10, rejected=0)
    assert faults([500 + 50 * tenth for tenth in range(10)], rejected=0)


def test_traffic_is_valid_and_never_repeats_a_report():
    events = [validate(event) for event in islice(traffic([Room("a"), Room("b")]), 5_000)]
    assert {event.type for event in events} == set(MIX)
    texts = [event.text for event in events if event.type == "document"]
    assert len(set(texts)) == len(texts)
