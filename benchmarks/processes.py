"""The time and memory of a process together with its children."""

import resource
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import psutil

COMMAND = [sys.executable, "-m", "pds_stream"]
_NOISE = 0.05


class Watch:
    """Samples the resident memory of a running process and its children, summed, until it ends."""

    def __init__(self, pid: int, pause: float = 0.1) -> None:
        self._process = psutil.Process(pid)
        self.megabytes: list[float] = []
        self._seen = 0
        threading.Thread(target=self._sample, args=(pause,), daemon=True).start()

    def peak(self) -> float:
        """The most megabytes since the last call."""
        start, self._seen = self._seen, len(self.megabytes)
        return max(self.megabytes[start:] or self.megabytes[-1:], default=0)

    def cpu_seconds(self) -> float:
        return sum(sum(member.cpu_times()[:4]) for member in self._family())

    def _family(self) -> list[psutil.Process]:
        return [self._process, *self._process.children(recursive=True)]

    def _sample(self, pause: float) -> None:
        while self._process.is_running():
            with suppress(psutil.Error):
                self.megabytes.append(sum(m.memory_info().rss for m in self._family()) / 1e6)
            time.sleep(pause)


class Run(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float
    megabytes_over_time: list[float]


def measure(command: list) -> Run:
    """Run a command to its end. Its output is dropped, unless it fails."""
    before, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    with tempfile.TemporaryFile("w+") as errors:
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=errors)
        watch = Watch(process.pid)
        if process.wait():
            errors.seek(0)
            sys.exit(f"This failed: {' '.join(map(str, command))}\n{errors.read()[-2_000:]}")
    seconds, after = time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN)
    return Run(seconds, sum(after[:2]) - sum(before[:2]), watch.peak(), watch.megabytes)


def tenfold(sizes: Sequence[float], seconds: Sequence[float]) -> float:
    """How many times as long ten times the input takes, from a least, a small and a large one.

    The least stands for start-up, and is taken off the other two. Where the small one is within
    noise of it, the noise counts as its time, so that the growth is understated, never invented.
    """
    least, small, large = sizes
    start, few, many = seconds
    growth = max(many - start, 0) / max(few - start, _NOISE * start)
    return growth * 10 * (small - least) / (large - least)
