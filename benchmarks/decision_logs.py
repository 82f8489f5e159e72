"""Cost on decision logs: Engine.process and the whole `replay --json`, beside River's softmax.

python -m benchmarks.decision_logs            speed on the first 15,000 events of each log, growth
python -m benchmarks.decision_logs --events 0 speed on whole logs (about ten minutes)
python -m benchmarks.decision_logs --memory   peak memory on all of bpi2012 and wikispeedia

Times are CPU seconds. Engine.process includes validation, IRL solves and each recommendation.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections import deque
from collections.abc import Callable, Iterator
from statistics import geometric_mean

from benchmarks.logs import LOGS, WIDE_LOG, read_log, river_softmax
from benchmarks.processes import tenfold
from pds_stream.engine import Engine

GROWTH_EVENTS = 6_000


def process(events: list[dict]) -> Iterator:
    return map(Engine().process, events)


def seconds(run: Callable[[list[dict]], Iterator], events: list[dict]) -> float:
    deque(run(events[:200]), 0)  # Keeps imports out of it.
    started = time.process_time()
    deque(run(events), 0)
    return time.process_time() - started


def replay(events: list[dict]) -> tuple[float, float]:
    """The CPU seconds of the whole process, start-up included, and its peak megabytes."""
    with tempfile.NamedTemporaryFile("w", suffix=".jsonl") as file:
        file.writelines(json.dumps(event) + "\n" for event in events)
        file.flush()
        events.clear()  # A child's peak starts from its parent's size.
        command = [sys.executable, "-m", "pds_stream", "replay", "--json", file.name]
        child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"This failed: {' '.join(command)}")
    kilobytes = usage.ru_maxrss / (1024 if sys.platform == "darwin" else 1)
    return usage.ru_utime + usage.ru_stime, kilobytes / 1024


def speed(logs: list[str], limit: int | None) -> None:
    print(f"{'events a second':20}{'process':>9}{'replay':>9}{'River':>9}  process, replay / River")
    ratios = []
    for log in logs:
        events = read_log(log, limit)
        count, ours, theirs = len(events), seconds(process, events), seconds(river_softmax, events)
        whole, _ = replay(events)
        rates = "".join(f"{count / spent:9,.0f}" for spent in (ours, whole, theirs))
        ratios.append((theirs / ours, theirs / whole))
        print(f"{log:20}{rates}  {theirs / ours:7.2f}{theirs / whole:8.2f}", flush=True)
    means = map(geometric_mean, zip(*ratios, strict=True))
    print("Geometric mean: process {:.2f} and replay {:.2f} times River".format(*means))


def growth() -> None:
    for log in ("bpi2012", WIDE_LOG):
        events = read_log(log, 10 * GROWTH_EVENTS)
        factor = seconds(process, events) / seconds(process, events[:GROWTH_EVENTS])
        print(f"{log}: {len(events):,} events take {factor:.1f} times as long as a tenth of them")
        sizes = 10, GROWTH_EVENTS, len(events)
        factor = tenfold(sizes, [replay(events[:size])[0] for size in sizes])
        print(f"{log}: {factor:.1f} times by `replay --json`, start-up aside")


def memory() -> None:
    for log in (WIDE_LOG, "bpi2012"):
        spent, megabytes = replay(read_log(log))
        print(f"{log}: {megabytes:,.0f} MB at the peak, {spent:.0f} s", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("logs", nargs="*")
    parser.add_argument("--events", type=int, default=15_000, help="per log; 0 for all")
    parser.add_argument("--memory", action="store_true")
    options = parser.parse_args()
    if options.memory:
        memory()
        return
    speed(options.logs or list(LOGS), options.events or None)
    if not options.logs:
        growth()


if __name__ == "__main__":
    main()
