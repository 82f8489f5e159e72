"""Every feature that has no benchmark of its own, through each interface that offers it.

python -m benchmarks.features [python] [cli] [kafka] [http] [--only TEXT] [--share 0.1] [--cpu]

Each row runs on three inputs: the least, which stands for start-up, a small one, and one ten times
that. Times are wall seconds, and memory is the peak over all of the product's processes. A peer is
a whole process too, on the large input. Those of file formats only load the file, so they show what
the library beneath costs. Needs PDS_DATA.
"""

import argparse
import os
import shlex
import shutil
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from functools import cache
from multiprocessing import get_context
from pathlib import Path

from benchmarks.calls import CALLS, time_call
from benchmarks.processes import COMMAND, Run, Watch, measure, tenfold
from benchmarks.samples import sample
from pds_stream.reading.model import locate_model
from pds_stream.stream.topics import find_topics
from tests.broker import PATIENCE, Broker, Worker, address, until
from tests.console.server import Console
from tests.stream.helpers import await_idle

QUESTION = "'How many people died?'"
PEERS = {
    "spaCy": "{python} -m benchmarks.plain_pipeline {model} {file}",
    "River": "{run} 'from benchmarks.logs import *; "
    'list(river_softmax(read_log("servicenow", {size})))\'',
    "csv": "{run} 'import csv; list(csv.DictReader(open(\"{file}\")))'",
    "openpyxl": "{run} 'import openpyxl as x; list(x.open(\"{file}\", True).active.values)'",
    "docx": "{run} 'import docx; [p.text for p in docx.Document(\"{file}\").paragraphs]'",
    "trafilatura": "{run} 'import trafilatura as t; t.extract(open(\"{file}\").read())'",
    "mailbox": "{run} 'import mailbox as m; [e.get_payload() for e in m.mbox(\"{file}\")]'",
    "kcat -P": "kcat -P -b {bootstrap} -t {prefix}-peer -l {file}",
    "kcat -C": "kcat -C -b {bootstrap} -t {prefix}.recommendations -e -q",
}
# The arguments, the sample and the peer.
ON_FILES = [
    ("--help", None, None),
    ("token relief --data {out}", None, None),
    ("simulate --battles {size}", "battles.jsonl", None),
    ("replay {file}", "mixed.jsonl", None),
    (f"ask {QUESTION} {{file}}", "mixed.jsonl", None),
    ("situation {file}", "tweets.jsonl", None),
    ("extract {file} --json", "tweets.jsonl", "spaCy"),
    ("extract {file} --graph {out}.svg", "tweets.jsonl", None),
    ("evaluate {file}", "log.csv", "River"),
    ("rewards {file}", "log.csv", None),
    ("rewards {file} --method printed --merging distance --neighbours c", "raids.jsonl", None),
    ("export {file} -o {out}.graphml", "log.csv", None),
    ("export {file} -o {out}.png", "log.csv", None),
    ("compare {file} --recognise --plots {out}", "battles.jsonl", None),
    ("convert {file} --to xes", "long.csv", None),
    ("convert {file}", "long.csv", "csv"),
    ("convert {file}", "log.xlsx", "openpyxl"),
    ("convert {file}", "report.docx", "docx"),
    ("convert {file}", "report.html", "trafilatura"),
    ("convert {file}", "mail.mbox", "mailbox"),
    *(("convert {file}", n, None) for n in ("report.md", "pdfs", "alerts", "feeds", "reliefweb")),
]
# Each sample is fed first, and a worker takes it in before the rest run.
ON_KAFKA = {
    "mixed.jsonl": [
        ("subscribe --to-end --json", "kcat -C"),
        ("record -", None),
        ("model 'officer 7'", None),
        (f"ask {QUESTION}", None),
        ("act survey Palo -c ops -e palo", None),
        ("check", None),
    ],
    "flawed.jsonl": [("rejects --json", None)],
}


class Table:
    def __init__(self, folder: Path, share: float, only: str, cpu: bool) -> None:
        self.folder, self.only, self.cpu = folder, only, cpu
        self.sample = cache(lambda name: sample(name, folder, share) if name else {None: 0})

    def heading(self, title: str) -> None:
        columns = f"{'least':>8}{'small':>8}{'large':>8}{'growth':>8}{'MB':>6}  peer / ours"
        print(f"\n{title:<44}{'large input':>21}{columns}")

    def row(
        self, title: str, name: str | None, seconds: Sequence[float], peak: float, peer: str = ""
    ) -> None:
        sizes = list(self.sample(name).values())
        large = f"{sizes[-1]:,} {name}" if name else ""
        sizes[0] *= bool(seconds[0])  # A call has no start-up to leave out.
        growth = f"{tenfold(sizes, seconds):.1f}" if name else ""
        times = "".join(f"{each:8.3f}" if each else " " * 8 for each in seconds)
        print(f"{title[:44]:<44}{large:>21}{times:<24}{growth:>8}{peak:6.0f}  {peer}", flush=True)

    def command(self, line: str, name: str | None, peer: str | None, sites: Sequence = ()) -> None:
        """On Kafka, each size of input has its own deployment among `sites`."""
        runs = []
        for at, (file, size) in enumerate(self.sample(name).items()):
            out = Path(tempfile.mkdtemp(dir=self.folder)) / "out"
            arguments = shlex.split(line.format(file=file, size=size, out=out))
            runs.append(self._run([*COMMAND, *arguments, *(address(sites[at]) if sites else ())]))
        beside = ""
        if peer:
            python = shlex.quote(sys.executable)
            names = {"python": python, "run": f"{python} -c", "model": shlex.quote(locate_model())}
            names |= {"bootstrap": sites[-1].bootstrap, "prefix": sites[-1].prefix} if sites else {}
            command = shlex.split(PEERS[peer].format(file=file, size=size, **names))
            beside = f"{peer} is not installed"
            if shutil.which(command[0]):
                beside = f"{self._run(command).seconds / runs[-1].seconds:.2f} {peer}"
        title = line.replace(" {file}", "").replace("{out}", "X").replace("{size}", "N")
        self.row(title, name, [run.seconds for run in runs], runs[-1].megabytes, beside)

    def _run(self, command: list[str]) -> Run:
        run = measure(command)
        return run._replace(seconds=run.cpu_seconds) if self.cpu else run


def python(table: Table) -> None:
    table.heading("Python")
    for title, (name, _) in CALLS.items():
        if table.only in title:
            files = list(table.sample(name))
            with ProcessPoolExecutor(1, get_context("spawn")) as process:
                watch = Watch(process.submit(os.getpid).result())
                seconds = process.submit(time_call, title, files, table.cpu).result()
            table.row(title, name, [0, *seconds], watch.peak())


def cli(table: Table) -> None:
    table.heading("pds-stream, on files")
    for line, name, peer in ON_FILES:
        if table.only in f"{line} {name}":
            table.command(line, name, peer)


def kafka(table: Table) -> None:
    table.heading("pds-stream, on Kafka")
    with Broker(heap="1g") as broker:
        for name, rows in ON_KAFKA.items():
            sites = [broker.settings() for _ in table.sample(name)]
            for site in sites:
                find_topics(site)  # Creating them is not timed.
            table.command("feed {file}", name, "kcat -P", sites)
            with ExitStack() as stack:
                for site in sites:
                    stack.callback((worker := Worker(site)).kill)
                    await_idle(site, worker)
                for line, peer in rows:
                    if table.only in line:
                        table.command(line, name, peer, sites)


def http(table: Table) -> None:
    """`benchmarks.console` has the views. These rows last until all is processed or received."""
    table.heading("HTTP")
    for name, requests in {"mixed.jsonl": _events, "log.csv": _file, "tweets.jsonl": _seek}.items():
        times: dict[str, list[float]] = {}
        for file, size in table.sample(name).items():
            timeline = [file, "--until", "1970-01-01"] if requests is _seek else []
            console = Console(Path(tempfile.mkdtemp(dir=table.folder)), *timeline)
            watch = Watch(console.process.pid)
            try:
                for title, request in requests(console, file, size):
                    started = time.perf_counter()
                    request()
                    times.setdefault(title, []).append(time.perf_counter() - started)
            finally:
                console.kill()
        peak = watch.peak()
        for title, seconds in times.items():
            table.row(title, name, seconds, peak)


Requests = Iterator[tuple[str, Callable[[], object]]]


def _post(console: Console, route: str, **request: object) -> None:
    console.http.post(route, **request).raise_for_status()
    until(lambda: not console.get("overview")["backlog"], "the backlog", PATIENCE, pause=0.02)


def _events(console: Console, file: Path, _size: int) -> Requests:
    body = file.read_bytes()
    yield "POST /api/events", lambda: _post(console, "/api/events", content=body)
    tally = console.get("overview")["events"]
    answered = sum(tally.get(kind, 0) for kind in ("action", "observation", "query"))
    yield "GET /api/stream", lambda: console.messages(answered, after=0)


def _file(console: Console, file: Path, _size: int) -> Requests:
    body = file.read_bytes()
    yield "POST /api/files", lambda: _post(console, "/api/files?name=log.csv", content=body)


def _seek(console: Console, _file: Path, size: int) -> Requests:
    yield "POST /api/playback", lambda: _post(console, f"/api/playback?position={size}")


def main() -> None:
    interfaces = {part.__name__: part for part in (python, cli, kafka, http)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("interfaces", nargs="*", choices=interfaces)
    parser.add_argument("--only", default="", help="just the calls and commands with this text")
    parser.add_argument("--share", type=float, default=1, help="of each input's usual size")
    parser.add_argument("--cpu", action="store_true", help="CPU seconds, for calls and commands")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        table = Table(Path(folder), options.share, options.only, options.cpu)
        for name in options.interfaces or interfaces:
            interfaces[name](table)


if __name__ == "__main__":
    main()
