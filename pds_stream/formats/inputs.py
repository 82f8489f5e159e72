"""The one reader behind every command that takes files."""

import heapq
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo
from pathlib import Path

from pds_stream.errors import InvalidEvent, PdsError
from pds_stream.records.events import EPOCH, Event
from pds_stream.records.messages import Rejected
from pds_stream.records.stamping import Stamper
from pds_stream.records.validation import reject, validate
from pds_stream.timelines import BUNDLED

Item = Event | Rejected


@dataclass(frozen=True, slots=True)
class InputOptions:
    zone: tzinfo = UTC


def read_events(sources: Sequence[str], options: InputOptions) -> Iterator[Item]:
    """Stamped events and rejects. Each source keeps its order; several merge by time."""
    streams = [_read(source, options) for source in sources]
    return streams[0] if len(streams) == 1 else heapq.merge(*streams, key=time_of)


def time_of(item: Item) -> datetime:
    return item.time or EPOCH


def _read(source: str, options: InputOptions) -> Iterator[Item]:
    if source == "-":
        return _json_lines(sys.stdin.buffer, "standard input", options)
    path = BUNDLED[source].path if source in BUNDLED else Path(source)
    if not path.is_file():
        raise PdsError(f"{source}: no such file. Bundled timelines: {', '.join(BUNDLED)}")
    return _file(path, source, options)


def _file(path: Path, name: str, options: InputOptions) -> Iterator[Item]:
    with path.open("rb") as lines:
        yield from _json_lines(lines, name, options)


def _json_lines(lines: Iterable[bytes], name: str, options: InputOptions) -> Iterator[Item]:
    stamper = Stamper()
    for number, line in enumerate(lines, 1):
        if line.strip():
            try:
                yield stamper.stamp(validate(line, options.zone, recorded=True))
            except InvalidEvent as error:
                yield reject(line.strip(), str(error), f"{name} line {number}", stamper.time)
