"""Events in JSON: one to a line, in an array, or printed over many lines."""

import io
import json
import re
from collections.abc import Iterator
from typing import Any, BinaryIO, TextIO

import msgspec

from pds_stream.errors import InvalidEvent
from pds_stream.formats import reliefweb
from pds_stream.formats.options import InputOptions, Item
from pds_stream.formats.sources import MEGABYTE, Unreadable, not_decodable
from pds_stream.records.events import DEFAULT_TEAM, Document, Event
from pds_stream.records.stamping import Stamper
from pds_stream.records.validation import reject, validate

MAX_VALUE_CHARACTERS = 16 * MEGABYTE
_PIECE = 262_144
_SPREAD = re.compile(r'\s*(?:\[\s*(?:\{|\]\s*$|$)|\{[^\r\n]*(?<![}\s])\s*[\r\n]\s*"|\{\s*$)')
_BETWEEN_VALUES = re.compile(r"[\s,\[\]]*")
_UNDECODED = re.compile("[\udc80-\udcff]")
_WRAPPER = re.compile(r'"(?:data|events)"\s*:\s*\[')


def is_spread(head: str) -> bool:
    """Whether JSON that starts like this is laid out otherwise than one event to a line."""
    return bool(_SPREAD.match(head))


def read_json(
    stream: BinaryIO, name: str, head: str, options: InputOptions, stamper: Stamper, line: int = 1
) -> Iterator[Item]:
    """Events in the file's order, as soon as each is whole. The stream starts at `line`."""
    if "\0" in head[:4]:
        raise Unreadable(not_decodable(options.encoding))
    with io.TextIOWrapper(stream, options.encoding or "utf-8", "surrogateescape") as text:
        for number, raw in _values(text) if is_spread(head) else _lines(text, line):
            yield from _items(raw, f"{name} line {number}", options, stamper)


def _items(raw: str, origin: str, options: InputOptions, stamper: Stamper) -> Iterator[Item]:
    try:
        if not raw.isascii() and _UNDECODED.search(raw):
            raise InvalidEvent(not_decodable(options.encoding))
        yield stamper.stamp(_with_defaults(validate(raw, options.zone, recorded=True), options))
    except InvalidEvent as error:
        entries = _unwrapped(raw)
        if entries is None:
            yield reject(raw, str(error), origin, stamper.time)
        for position, entry in enumerate(entries or (), 1):
            try:
                if reliefweb.is_record(entry):
                    yield reliefweb.read_record(entry, options)
                else:
                    event = validate(json.dumps(entry), options.zone, recorded=True)
                    yield stamper.stamp(_with_defaults(event, options))
            except InvalidEvent as problem:
                yield reject(entry, str(problem), f"{origin} item {position}", stamper.time)


def _unwrapped(raw: str) -> list[Any] | None:
    """The list inside an API's reply, if this is one."""
    if len(raw) > MAX_VALUE_CHARACTERS or not _WRAPPER.search(raw) or _UNDECODED.search(raw):
        return None
    try:
        reply = json.loads(raw)
    except ValueError, RecursionError:
        return None
    if not isinstance(reply, dict) or "type" in reply:
        return None
    entries = reply.get("data", reply.get("events"))
    if not isinstance(entries, list):
        return None
    return reliefweb.oldest_first(entries) if all(map(reliefweb.is_record, entries)) else entries


def _with_defaults(event: Event, options: InputOptions) -> Event:
    fill: dict[str, Any] = {}
    if event.team == DEFAULT_TEAM != options.team:
        fill["team"] = options.team
    if options.time and event.time is None:
        fill["time"] = options.time
    if isinstance(event, Document):
        given = {"incident": options.incident, "source": options.source}
        fill |= {name: value for name, value in given.items() if value and not getattr(event, name)}
    return msgspec.structs.replace(event, **fill) if fill else event


def _lines(text: TextIO, first: int) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(iter(lambda: text.readline(MAX_VALUE_CHARACTERS + 1), ""), first):
        rest = line
        while len(line) > MAX_VALUE_CHARACTERS and rest and not rest.endswith("\n"):
            rest = text.readline(_PIECE)
        if line := line.removeprefix("\ufeff").strip():
            yield number, line[:-1] if line.endswith("},") else line


def _values(text: TextIO) -> Iterator[tuple[int, str]]:
    """Each top-level value, or each member of a top-level array, without holding them all."""
    decoder = json.JSONDecoder()
    buffer, start, line, ended = text.read(_PIECE).removeprefix("\ufeff"), 0, 1, False
    while True:
        gap = _BETWEEN_VALUES.match(buffer, start)
        assert gap
        line, start = line + gap[0].count("\n"), gap.end()
        try:
            end = decoder.raw_decode(buffer, start)[1]
        except (ValueError, RecursionError) as error:
            end = _next_value(buffer, start, error)
        if end == len(buffer) and not ended:
            if end - start > MAX_VALUE_CHARACTERS:
                limit = MAX_VALUE_CHARACTERS // MEGABYTE
                raise Unreadable(f"line {line}: a value is broken, or over the limit of {limit} MB")
            more = text.read(max(_PIECE, end - start))
            kept = max(0, start - 80)  # Enough to see how far the value is indented.
            buffer, start, ended = buffer[kept:] + more, start - kept, not more
            continue
        if start == len(buffer):
            return
        yield line, buffer[start:end].strip().removesuffix(",")
        line, start = line + buffer.count("\n", start, end), end


def _next_value(buffer: str, start: int, error: Exception) -> int:
    """Where reading resumes after a broken value: at the next object indented no deeper."""
    indent = min(80, start - buffer.rfind("\n", max(0, start - 80), start) - 1)
    sibling = re.compile(rf"\n[ \t]{{0,{indent}}}(?=\{{)")
    broken_at = error.pos - indent - 1 if isinstance(error, json.JSONDecodeError) else start
    found = sibling.search(buffer, max(start, broken_at))
    return found.start() if found else len(buffer)
