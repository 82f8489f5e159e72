"""The sheets of an XLSX workbook, as the rows that a CSV export would hold."""

import re
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from datetime import date, time
from functools import partial
from typing import Any

import openpyxl
from openpyxl.worksheet.cell_range import CellRange

from pds_stream.formats.archives import checked_archive, damage_reported
from pds_stream.formats.cells import SHEET_ERRORS, whole
from pds_stream.formats.delimited import Row
from pds_stream.formats.options import InputOptions
from pds_stream.formats.sources import MEGABYTE, Source, Unreadable

_EXCEL_ROWS = 1_048_576
_MERGED = re.compile(rb"""mergeCell\s+ref=["']([A-Z]+\d+:[A-Z]+\d+)["']""")

warnings.filterwarnings("ignore", module="openpyxl")  # About styles and the like, never values.


def sheets(source: Source, options: InputOptions) -> dict[str, Callable[[], Iterator[Row]]]:
    """The rows of the chosen sheet, or of every visible one, by the sheet's name."""
    wanted, mark = options.sheet, "," if options.decimal == "comma" else "."
    archive = checked_archive(source)
    with damage_reported("XLSX"):
        book = openpyxl.load_workbook(archive, read_only=True, data_only=True, keep_links=False)
    if wanted is None:
        chosen = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
    else:
        chosen = [sheet for sheet in book.worksheets if sheet.title.lower() == wanted.lower()]
    if not chosen:
        raise Unreadable(f"pass --sheet with one of its sheets: {', '.join(book.sheetnames)}")
    return {sheet.title: partial(_rows, sheet, _merged(sheet), mark) for sheet in chosen}


def _rows(sheet: Any, merged: Sequence[CellRange], decimal_mark: str) -> Iterator[Row]:
    """A cell that is merged downwards is in each of the rows that it spans."""
    sheet.reset_dimensions()  # Some programs record a wrong size, which would cut rows off.
    starting = defaultdict(list)
    for cells in merged:
        starting[cells.min_row].append(cells)
    spanning: dict[int, tuple[int, str]] = {}  # By column: its last row, and its text.
    with damage_reported("XLSX"):
        for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
            if number > _EXCEL_ROWS:
                raise Unreadable(f"a sheet has more than the limit of {_EXCEL_ROWS:,} rows")
            if not any(row := [_text(value, decimal_mark) for value in values]):
                continue
            spanning = {at: span for at, span in spanning.items() if span[0] >= number}
            for at, (_, text) in spanning.items():
                row += [""] * (at + 1 - len(row))
                row[at] = text
            for cells in starting.get(number, ()):
                if (at := cells.min_col - 1) < len(row):
                    spanning[at] = cells.max_row, row[at]
            yield number, row, None


def _merged(sheet: Any) -> list[CellRange]:
    """openpyxl lists these only for a sheet that it holds whole, and they follow the last row."""
    found, end = set(), b""
    with damage_reported("XLSX"), sheet._get_source() as part:
        while piece := part.read(MEGABYTE):
            found.update(_MERGED.findall(end + piece))
            end = piece[-100:]
            if len(found) > _EXCEL_ROWS:
                raise Unreadable(f"a sheet has over the limit of {_EXCEL_ROWS:,} merged cells")
        return [CellRange(name.decode()) for name in sorted(found)]


def _text(value: object, decimal_mark: str) -> str:
    if value is None or value in SHEET_ERRORS:
        return ""
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, float):
        text = repr(whole(value))
        # A fourth decimal keeps a true number from being taken for thousands.
        padding = "0" if text[-4:-3] == "." and "e" not in text else ""
        return text.replace(".", decimal_mark) + padding
    return str(value).strip()
