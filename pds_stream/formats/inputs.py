"""The one reader behind every command that takes files."""

import io
import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path
from typing import cast

import msgspec

from pds_stream.errors import PdsError
from pds_stream.formats.detection import format_of, glimpse, looks_like_json, read_source
from pds_stream.formats.documents import rejected
from pds_stream.formats.json_events import read_json
from pds_stream.formats.options import InputOptions, Item
from pds_stream.formats.scratch import in_time_order
from pds_stream.formats.sources import Source, blamed_on, files_in, source_at
from pds_stream.formats.stampers import FileStamper, JointNumbering
from pds_stream.records.events import EPOCH
from pds_stream.records.messages import Rejected
from pds_stream.timelines import BUNDLED

__all__ = ["InputOptions", "Item", "read_events", "time_of", "timed", "unreadable"]

_PIPE = "standard input"
_RUN = 128


def read_events(sources: Sequence[str], options: InputOptions) -> Iterator[Item]:
    """Stamped events and rejects, in time order. A file of JSON events keeps its own order.

    A lone file that cannot be read is an error. Among several, it is one reject.
    """
    paths = [_locate(source) for source in sources]
    return _read(list(zip(sources, paths, strict=True)), options)


def time_of(item: Item) -> datetime:
    return item.time or EPOCH


def timed(items: Iterable[Item], kind: str, previous: datetime) -> Iterator[tuple[datetime, Item]]:
    """One file's items, each with the time to sort it by. JSON events never change their order."""
    reached = datetime.min.replace(tzinfo=UTC)
    for item in items:
        if item.time is None:
            item = msgspec.structs.replace(item, time=previous)
        else:
            previous = item.time
        reached = max(reached, previous) if kind == "json" else previous
        yield reached, item


def unreadable(name: str, error: PdsError, options: InputOptions, time: datetime) -> Rejected:
    """The reject that stands for a whole file."""
    return rejected("", str(error).removeprefix(f"{name}: "), name, options, time)


def _locate(source: str) -> Path | None:
    if source == "-":
        return None
    if source in BUNDLED and not Path(source).is_file():
        return BUNDLED[source].path
    if source.startswith(("http://", "https://")):
        raise PdsError("a URL is a live source; read it with `pds-stream feed --follow URL`")
    if not Path(source).exists():
        raise PdsError(f"{source}: no such file. Bundled timelines: {', '.join(BUNDLED)}")
    return Path(source)


def _read(named: list[tuple[str, Path | None]], options: InputOptions) -> Iterator[Item]:
    with ExitStack() as stack:
        sources: list[Source] = []
        for name, path in named:
            if path and path.is_dir():
                sources += map(source_at, files_in(path))
            elif path and path.is_file():
                sources.append(Source(path, source_at(Path(name)).name))
            else:
                pipe = stack.enter_context(path.open("rb")) if path else sys.stdin.buffer
                name = name if path else _PIPE
                head = glimpse(cast(io.BufferedReader, pipe).peek(), options)
                kind = options.format or ("json" if looks_like_json(head[:20]) else None)
                if len(named) == 1 and kind == "json":
                    with blamed_on(name, options.encoding):
                        yield from read_json(pipe, name, head, options, FileStamper(kind, options))
                    return
                copy = Path(stack.enter_context(tempfile.TemporaryDirectory())) / "pipe"
                with copy.open("wb") as file:
                    shutil.copyfileobj(pipe, file)
                sources.append(Source(copy, name))
        if len(named) == len(sources) == 1 and not (path and path.is_dir()):
            yield from _alone(sources[0], options)
        else:
            yield from in_time_order(_together(sources, options))


def _alone(source: Source, options: InputOptions) -> Iterator[Item]:
    with blamed_on(source.name, options.encoding):
        kind = format_of(source, options)
        items = read_source(source, kind, options, FileStamper(kind, options))
        yield from _in_runs(items) if kind == "json" else in_time_order(timed(items, kind, EPOCH))


def _in_runs(items: Iterator[Item]) -> Iterator[Item]:
    """Reading a run at a time keeps the reader's code, then the engine's, in the CPU's cache."""
    while True:
        run: list[Item] = []
        try:
            run.extend(islice(items, _RUN))
        finally:
            yield from run  # What came before a fault still counts.
        if not run:
            return


def _together(sources: Iterable[Source], options: InputOptions) -> Iterator[tuple[datetime, Item]]:
    """Only one file is open at a time. An undated report follows all the files before it."""
    latest, numbering = EPOCH, JointNumbering()
    for source in sources:
        try:
            with blamed_on(source.name, options.encoding):
                kind = format_of(source, options)
                items = read_source(source, kind, options, FileStamper(kind, options, numbering))
                for time, item in timed(items, kind, latest):
                    latest = max(latest, time)
                    yield time, item
        except PdsError as error:
            yield latest, unreadable(source.name, error, options, latest)
