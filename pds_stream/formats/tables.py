"""A CSV, TSV or XLSX file as a header and rows, wherever the header is."""

import codecs
import io
import re
import string
import unicodedata
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import islice, takewhile
from pathlib import Path

from pds_stream.formats.cells import ColumnValues, DecimalMarks, Value
from pds_stream.formats.delimited import SEPARATORS, Row, file_rows, text_rows
from pds_stream.formats.options import InputOptions
from pds_stream.formats.sources import Source, Unreadable, blamed_on, not_decodable, source_at

HeaderTest = Callable[[list[str]], bool]

ZIP_MAGIC = b"PK\x03\x04"
_TOP_ROWS = 60
_RULE = re.compile(r"[-=_*:+ ]*")
_DATA = re.compile(r"\d+(?:[-/.:,]\d|$)")
_DITTO = frozenset(('"', "''", "”", "〃", "ditto", "Ditto", "-do-"))
_FULL_WIDTH = {ord(sign) + 0xFEE0: sign for sign in f"{string.ascii_letters}{string.digits}.-"}
_PLAIN_FORMS = _FULL_WIDTH | dict.fromkeys((0xA0, 0x202F), " ") | {0x200B: "", 0: ""}
_BETWEEN_WORDS = re.compile(r"[\s_:./()\[\]?*-]+")


def column_name(heading: str) -> str:
    """One name for all the ways to write a heading.

    >>> column_name(" Amount Requested "), column_name("case:concept:name")
    ('amount_requested', 'case_concept_name')
    """
    return _BETWEEN_WORDS.sub("_", unicodedata.normalize("NFKC", heading).lower()).strip("_")


def name_key(heading: str) -> str:
    """What is compared when a column is looked for, so that CaseID is case_id."""
    return column_name(heading).replace("_", "")


@dataclass(frozen=True)
class Table:
    """`place` is the start of a row's origin: "log.csv line" or "log.xlsx sheet May row"."""

    place: str
    header: list[str]
    header_line: int
    separator: str | None
    options: InputOptions
    new_rows: Callable[[], Iterator[Row]]
    all_rows: Callable[[], Iterator[Row]]

    def rows(self) -> Iterator[Row]:
        """Rows as wide as the header, with no blank, ruled, comment or repeated header rows."""
        return self._below_header(self.new_rows())

    def survey(self) -> Iterator[list[str]]:
        """The cells of every sound row, even in a part of the file that was read before."""
        return (cells for _, cells, problem in self._below_header(self.all_rows()) if not problem)

    def rows_before(self, line: int) -> Iterator[tuple[int, list[str]]]:
        """The sound rows above a line, even in a part of the file that was read before."""
        above = takewhile(lambda row: row[0] < line, self._below_header(self.all_rows()))
        return ((number, cells) for number, cells, problem in above if not problem)

    def values(self, column: int) -> ColumnValues:
        """Maps the column's cells to numbers, truth values and text."""
        return ColumnValues(column, self._marks)

    @cached_property
    def _marks(self) -> DecimalMarks:
        return DecimalMarks(self.options.decimal, self.separator, self.survey)

    def _below_header(self, rows: Iterator[Row]) -> Iterator[Row]:
        width, above = len(self.header), None
        for number, cells, problem in rows:
            if number <= self.header_line or not any(cells):
                continue
            if cells[0][:1] in "-=_*:+#" and _is_decoration(cells, width):
                continue
            if len(cells) != width and not problem:
                cells, problem = self._fitted(cells)
            if cells == self.header:
                continue
            # What looks the same is the same case or activity.
            if not (joined := "".join(cells)).isascii() or "\0" in joined:
                cells = [unicodedata.normalize("NFC", c).translate(_PLAIN_FORMS) for c in cells]
            if not (problem or _DITTO.isdisjoint(cells)):
                cells, problem = _undittoed(cells, above)
            above = None if problem else cells
            yield number, cells, problem

    def _fitted(self, cells: list[str]) -> tuple[list[str], str | None]:
        width = len(self.header)
        if not any(cells[width:]) or self.separator is None:
            return cells[:width] + [""] * (width - len(cells)), None
        return cells, (
            f"the row has {len(cells)} cells and the header has {width}; "
            f"put quotation marks around a cell that holds {self.separator!r}"
        )


def _undittoed(cells: list[str], above: list[str] | None) -> tuple[list[str], str | None]:
    if above is None:
        return cells, "a ditto mark stands for a cell that was not read; write the value"
    return [old if new in _DITTO else new for new, old in zip(cells, above, strict=True)], None


def _is_decoration(cells: list[str], width: int) -> bool:
    hashtag = len(cells) == width and cells[0][1:2].isalnum()
    comment = width > 1 and cells[0].startswith("#") and not any(cells[1:]) and not hashtag
    return comment or bool(_RULE.fullmatch("".join(cells)))


def tables_in(
    source: Source,
    options: InputOptions,
    known: Collection[str] = (),
    is_header: HeaderTest = lambda cells: False,
) -> list[Table]:
    """The file's tables: one, or one for each sheet.

    The header is the first row that `is_header` is sure of, or else is told by `known` names.
    """
    keys = {name_key(name) for name in known}
    head = source.head()
    if head.startswith(ZIP_MAGIC):
        return _sheet_tables(source, options, keys, is_header)
    text = codecs.getincrementaldecoder(options.encoding or "utf-8")().decode(head)
    if "\0" in text[:4]:
        raise Unreadable(not_decodable(options.encoding))
    tops = {mark: _top(text_rows(io.StringIO(text, None), mark)) for mark in SEPARATORS}
    if not tops[","]:
        return []
    separator = max(SEPARATORS, key=lambda mark: _fit(tops[mark], keys))
    line, header, _ = _header(tops[separator], keys, is_header)
    if len(header) == 1:
        separator = "\t"  # With one column, a comma is part of the text.
    new, every = (
        partial(file_rows, part, separator, options.encoding)
        for part in (source, source.from_the_top())
    )
    return [Table(f"{source.name} line", header, line, separator, options, new, every)]


def read_records(
    path: Path, options: InputOptions, known: Collection[str] = (), text: Collection[str] = ()
) -> Iterator[tuple[str, dict[str, Value]]]:
    """Each row's origin, and its filled cells by column name. `text` columns are never numbers.

    Of several sheets, the one with the most `known` columns is read. A bad row is an error.
    """
    with blamed_on(str(path), options.encoding):
        tables = tables_in(source_at(path), options, known)
        if not tables:
            raise Unreadable("it holds no table")
        keys = {name_key(name) for name in known}
        table = max(tables, key=lambda table: _known_in(table.header, keys))
        names = [column_name(heading) for heading in table.header]
        for name, count in Counter(filter(None, names)).items():
            if count > 1:
                raise Unreadable(f"{count} columns are called {name!r}; rename all but one")
        values = [table.values(column) for column in range(len(names))]
        for number, cells, problem in table.rows():
            if problem:
                raise Unreadable(f"line {number}: {problem}")
            typed = zip(names, values, cells, strict=True)
            record = {name: cell if name in text else read[cell] for name, read, cell in typed}
            yield f"{table.place} {number}", {k: v for k, v in record.items() if k and v != ""}


def _sheet_tables(
    source: Source, options: InputOptions, keys: set[str], is_header: HeaderTest
) -> list[Table]:
    from pds_stream.formats.workbooks import sheets

    tables = []
    for name, rows in sheets(source, options).items():
        if top := _top(rows()):
            line, header, _ = _header(top, keys, is_header)
            place = f"{source.name} sheet {name} row"
            tables.append(Table(place, header, line, None, options, rows, rows))
    return tables


def _top(rows: Iterator[Row]) -> list[Row]:
    return list(islice((row for row in rows if any(row[1])), _TOP_ROWS))


def _known_in(cells: list[str], keys: set[str]) -> int:
    return len(keys.intersection(name_key(cell) for cell in cells if len(cell) < 200))


def _fit(top: list[Row], keys: set[str]) -> tuple[int, int, int]:
    """How well a separator works: known headings, then rows of one width, then that width."""
    widths = Counter(len(cells) for _, cells, _ in top if len(cells) > 1)
    width, rows = widths.most_common(1)[0] if widths else (1, 0)
    return max((_known_in(cells, keys) for _, cells, _ in top), default=0), rows, width


def _header(top: list[Row], keys: set[str], is_header: HeaderTest) -> Row:
    """The first row of words with known headings, or else the first row that is no title."""
    widest = max(sum(map(bool, cells)) for _, cells, _ in top)

    def likeness(row: Row) -> tuple[bool, bool, int, bool]:
        cells = row[1]
        labels = any(cell.endswith(":") and not cell[-2:-1].isdigit() for cell in cells[:-1])
        known = min(_known_in(cells, keys), 1 if labels else 2)  # As in "Incident:", "Haiyan".
        only_words = not any(_DATA.match(cell) for cell in cells)
        return (
            known > 0,
            known > 0 and only_words,
            known,
            sum(map(bool, cells)) > 0.6 * widest,
        )

    return next((row for row in top if is_header(row[1])), None) or max(top, key=likeness)
