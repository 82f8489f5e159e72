"""Where reading stopped in a file of lines, so that only what is appended is read next."""

import csv
import json
import zlib
from dataclasses import replace

from pds_stream.formats.sources import MEGABYTE, Source
from pds_stream.records.events import MAX_EVENT_BYTES
from pds_stream.records.stamping import Stamper

_EDGE_BYTES = MEGABYTE
_MAX_OPEN_LINES = 100


class Tail:
    def __init__(self, stamper: Stamper) -> None:
        self.stamper = stamper
        self.offset = 0
        self._line = 1
        self._edges = 0

    def still_fits(self, source: Source) -> bool:
        """Whether the file has only grown, as far as the two ends of the part read can show."""
        return source.path.stat().st_size > self.offset and self._edges == self._read_edges(source)

    def advance(self, source: Source, separator: str | None, to_the_end: bool) -> Source:
        """The whole rows added since last time. In a table, a quoted cell may span lines."""
        with source.path.open("rb") as file:
            file.seek(self.offset)
            position = end = self.offset
            lines = whole_lines = 0
            row = b""
            while line := file.readline(MAX_EVENT_BYTES):
                position += len(line)
                lines += line.endswith(b"\n")
                row += line
                # A cell that stays open for long is a stray quotation mark, to be rejected.
                may_go_on = lines - whole_lines < _MAX_OPEN_LINES and len(row) < MAX_EVENT_BYTES
                if not (may_go_on and separator and _in_quoted_cell(row, separator)):
                    row = b""
                ended = line.endswith(b"\n") or (not separator and _is_whole_object(line))
                if to_the_end or (ended and not row):
                    end, whole_lines = position, lines
        part = replace(source, start=self.offset, end=end, first_line=self._line)
        self.offset, self._line = end, self._line + whole_lines
        self._edges = self._read_edges(source)
        return part

    def _read_edges(self, source: Source) -> int:
        size = min(_EDGE_BYTES, self.offset)
        with source.path.open("rb") as file:
            top = file.read(size)
            file.seek(self.offset - size)
            return zlib.crc32(top + file.read(size))


def _is_whole_object(line: bytes) -> bool:
    try:
        return isinstance(json.loads(line.decode("latin-1").removeprefix("\xef\xbb\xbf")), dict)
    except ValueError, RecursionError:
        return False


def _in_quoted_cell(row: bytes, separator: str) -> bool:
    if b'"' not in row:
        return False
    cells = csv.reader(
        [row.decode("latin-1")], delimiter=separator, skipinitialspace=True, strict=True
    )
    try:
        next(cells)
    except csv.Error as error:
        return "unexpected end of data" in str(error)
    return False
