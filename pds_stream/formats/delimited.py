"""The rows of a CSV or TSV file, where a stray quotation mark costs one row and no more."""

import csv
import io
from collections import deque
from collections.abc import Iterator
from typing import TextIO

from pds_stream.formats.sources import MEGABYTE, Source, Unreadable
from pds_stream.records.events import MAX_EVENT_BYTES

# The line it starts on, its cells, and what is wrong with it, if anything.
Row = tuple[int, list[str], str | None]

SEPARATORS = ("\t", ";", ",", "|")
MAX_COLUMNS = 20_000
_MAX_REREAD_LINES = 2_000_000
_UNCLOSED = "a quotation mark opens a cell and none closes it"

csv.field_size_limit(max(csv.field_size_limit(), MAX_EVENT_BYTES))


def file_rows(source: Source, separator: str, encoding: str | None) -> Iterator[Row]:
    with source.open() as stream, io.TextIOWrapper(stream, encoding or "utf-8") as text:
        yield from text_rows(text, separator, source.first_line)


def text_rows(text: TextIO, separator: str, first_line: int = 1) -> Iterator[Row]:
    lines = _Lines(text)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    number = first_line
    while True:
        lines.begin_row()
        problem = None
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error:
            cells, problem = _loosely(lines.keep_first_only().rstrip("\n"), separator)
        if len(cells) > MAX_COLUMNS:
            raise Unreadable(f"line {number} has more than the limit of {MAX_COLUMNS:,} columns")
        yield number, list(map(str.strip, cells)), problem
        number += len(lines.taken)


def _loosely(line: str, separator: str) -> tuple[list[str], str | None]:
    if separator == "\t":  # Many programs write TSV with no quoting at all.
        return line.split("\t"), None
    if line.count('"') % 2:
        return [line], _UNCLOSED
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True)), None


class _Lines:
    """Feeds the CSV parser, and takes back the lines that a bad row swallowed."""

    def __init__(self, text: TextIO) -> None:
        self._text = text
        self._returned: deque[str] = deque()
        self._reread = self._size = 0
        self.taken: list[str] = []

    def __iter__(self) -> _Lines:
        return self

    def __next__(self) -> str:
        line = self._returned.popleft() if self._returned else self._text.readline(MAX_EVENT_BYTES)
        if not line:
            raise StopIteration
        self.taken.append(line)
        self._size += len(line)
        if self._size >= MAX_EVENT_BYTES:
            if len(line) >= MAX_EVENT_BYTES:
                limit = MAX_EVENT_BYTES // MEGABYTE
                raise Unreadable(f"a line is longer than the limit of {limit} MB")
            raise csv.Error
        return line.removeprefix("\ufeff")

    def begin_row(self) -> None:
        self.taken.clear()
        self._size = 0

    def keep_first_only(self) -> str:
        self._reread += len(self.taken) - 1
        if self._reread > _MAX_REREAD_LINES:
            raise Unreadable(f"in many rows, {_UNCLOSED}")
        self._returned.extendleft(reversed(self.taken[1:]))
        del self.taken[1:]
        return self.taken[0]
