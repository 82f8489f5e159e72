"""The Python API's rows in `benchmarks.features`. Each sets up, then returns what is timed."""

import gc
import tempfile
import time
from collections import deque
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import pds_stream
from pds_stream import Engine
from pds_stream.dtm.moments import transcribe
from pds_stream.formats.inputs import InputOptions, read_events
from pds_stream.formats.live.follower import Follower
from pds_stream.irl.batch import fit
from pds_stream.reading.graphs import document_graph, similarity
from pds_stream.study.comparison import compare
from pds_stream.study.recognition import Recogniser

Timed = Callable[[], object]


def _events(file: Path) -> list:
    return list(read_events([str(file)], InputOptions()))


def _text(file: Path) -> str:
    return "\n\n".join(document.text for document in _events(file))


def _engine(file: Path) -> Engine:
    """One that has taken in the file. It is kept beside the file, for the rows that follow."""
    kept = file.with_suffix(".snapshot")
    if not kept.exists():
        deque(map((engine := Engine()).process, _events(file)), 0)
        kept.write_bytes(engine.snapshot())
    return Engine.restore(kept.read_bytes())


def _process(file: Path) -> Timed:
    lines = file.read_bytes().splitlines()
    return lambda: deque(map(Engine().process, lines), 0)


def _often(call: Callable[..., object], *arguments: object) -> Timed:
    return lambda: [call(*arguments) for _ in range(100)]


def _recommend(file: Path) -> Timed:
    last = [event for event in _events(file) if event.type == "action"][-1]
    return _often(_engine(file).recommend, last.commander, last.episode)


def _graphs(file: Path) -> Timed:
    reading = pds_stream.extract(_text(file))
    return lambda: similarity(document_graph(reading), document_graph(reading))


def _recognise(file: Path) -> Timed:
    events = _events(file)
    return lambda: Recogniser(events).identify(events)


def _follow(file: Path) -> Timed:
    def follow() -> None:
        with (
            tempfile.TemporaryDirectory() as folder,
            Follower([str(file)], InputOptions(), Path(folder, "cursor"), print) as follower,
        ):
            assert follower.poll(len)

    return follow


CALLS: dict[str, tuple[str, Callable[[Path], Timed]]] = {
    "Engine.process": ("mixed.jsonl", _process),
    "Engine.recommend, 100 times": ("mixed.jsonl", _recommend),
    "Engine.ask, 100 times": ("mixed.jsonl", lambda f: _often(_engine(f).ask, "How many died?")),
    "Engine.snapshot": ("mixed.jsonl", lambda f: _engine(f).snapshot),
    "Engine.restore": ("mixed.jsonl", lambda f: partial(Engine.restore, _engine(f).snapshot())),
    "extract, as one text": ("tweets.jsonl", lambda f: partial(pds_stream.extract, _text(f))),
    "document_graph and similarity": ("tweets.jsonl", _graphs),
    "fit": ("log.csv", lambda f: partial(fit, transcribe(_events(f)))),
    "compare": ("battles.jsonl", lambda f: partial(compare, _events(f))),
    "Recogniser and identify": ("battles.jsonl", _recognise),
    "Follower, as in feed --follow": ("long.csv", _follow),
}


def time_call(title: str, files: Sequence[Path], cpu: bool) -> list[float]:
    """Seconds for each file but the first, which keeps imports out of them."""
    clock, seconds = time.process_time if cpu else time.perf_counter, []
    for file in files:
        timed = CALLS[title][1](file)
        gc.collect()  # Or a sweep of what preparing left would fall within a short call.
        started = clock()
        timed()
        seconds.append(clock() - started)
    return seconds[1:]
