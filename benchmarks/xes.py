"""Reading an XES log: pds-stream beside pm4py, in CPU time and in memory.

pm4py is AGPL and no dependency. Give it an environment of its own:

    python -m venv /tmp/pm4py && /tmp/pm4py/bin/pip install pm4py
    PDS_DATA=... python -m benchmarks.xes --peer-python /tmp/pm4py/bin/python

Each reader runs in its own process. Imports and a first, warming read are not timed. Our time
includes giving every event an id and sorting the events by time.
"""

import argparse
import gzip
import json
import os
import subprocess
import sys
import tempfile
from itertools import dropwhile, takewhile
from pathlib import Path

_OURS = """
from pds_stream.formats.inputs import InputOptions, read_events
def read(path): return sum(event.type == "action" for event in read_events([path], InputOptions()))
"""
_PM4PY = """
import pm4py
def read(path): return len(pm4py.read_xes(path, variant={variant!r}, show_progress_bar=False))
"""
_MEASURE = """
import json, resource, sys, time
def peak(): return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
small, path, repeats = sys.argv[1:]
read(small)
before, times = peak(), []
for _ in range(int(repeats)):
    start = time.process_time()
    events = read(path)
    times.append(time.process_time() - start)
grown = (peak() - before) / (2**20 if sys.platform == "darwin" else 2**10)
print(json.dumps([events, min(times), grown]))
"""
_VARIANTS = (None, "chunk_regex", "line_by_line")


def measure(python: str, reader: str, small: Path, log: Path, repeats: int) -> list[float]:
    """Events read, the least CPU seconds, and the megabytes by which the peak grew."""
    command = [python, "-c", reader + _MEASURE, str(small), str(log), str(repeats)]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{done.stderr.splitlines()[-1]}\n\n{__doc__}")
    return json.loads(done.stdout.splitlines()[-1])


def enlarged(log: Path, copies: int, target: Path) -> Path:
    """The log's traces many times over, under new names, to show how memory grows."""
    # A line at a time: a child process starts out with its parent's peak of memory.
    with gzip.open(target, "wt", encoding="utf-8", compresslevel=1) as file:
        file.write("<log>\n")
        for copy in range(copies):
            with gzip.open(log, "rt", encoding="utf-8") as lines:
                traces = dropwhile(lambda line: "<trace>" not in line, lines)
                for line in takewhile(lambda line: "</log>" not in line, traces):
                    file.write(line.replace('value="Case ', f'value="Case {copy}.'))
        file.write("</log>\n")
    return target


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--peer-python", default=os.environ.get("PM4PY_PYTHON", sys.executable))
    parser.add_argument("--copies", type=int, default=10, help="size of the enlarged log")
    arguments = parser.parse_args()
    if "PDS_DATA" not in os.environ:
        parser.error("set PDS_DATA to the folder of real data")
    logs = Path(os.environ["PDS_DATA"]) / "logs"
    small, helpdesk = logs / "roadtraffic100traces.xes", logs / "helpdesk.xes.gz"
    print(f"{'log':<14}{'reader':<21}{'events':>9}{'CPU s':>8}{'added MB':>10}{'time / ours':>13}")
    with tempfile.TemporaryDirectory() as folder:
        large = enlarged(helpdesk, arguments.copies, Path(folder) / "large.xes.gz")
        cases = [("helpdesk", helpdesk, 5), (f"helpdesk x{arguments.copies}", large, 1)]
        for name, log, repeats in cases:
            results = {"pds-stream": measure(sys.executable, _OURS, small, log, repeats)}
            for variant in _VARIANTS:
                reader = _PM4PY.format(variant=variant)
                result = measure(arguments.peer_python, reader, small, log, repeats)
                results[f"pm4py {variant or 'default'}"] = result
            for reader, (events, seconds, grown) in results.items():
                ratio = seconds / results["pds-stream"][1]
                print(
                    f"{name:<14}{reader:<21}{events:>9,}{seconds:>8.2f}{grown:>10.0f}{ratio:>13.1f}"
                )


if __name__ == "__main__":
    main()
