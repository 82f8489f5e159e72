"""A cell's text as a number, a truth value or text."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

from pds_stream.formats.sources import Unreadable

Value = str | bool | int | float

SHEET_ERRORS = {"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"}
_ACCOUNTANTS_MINUS = re.compile(r"\((\d[\d., ]*)\)|(\d[\d., ]*)-")
_TRUTH = {"true": True, "false": False}
_SPACES = " \u00a0\u202f'"
_NUMBER = {
    name: re.compile(
        rf"[+\u2212-]?(?:(?:0|[1-9]\d{{0,14}}|[1-9]\d{{0,2}}(?:[{group}{_SPACES}]\d{{3}}){{1,4}})"
        rf"(?:[{mark}]\d+)?|[{mark}]\d+)(?:[eE][+-]\d{{1,3}})?"
    )
    for name, mark, group in (("point", ".", ","), ("comma", ",", "."))
}
_TO_PYTHON = {
    "point": str.maketrans("\u2212", "-", "," + _SPACES),
    "comma": str.maketrans("\u2212,", "-.", "." + _SPACES),
}
_REMEMBERED, _LONGEST_REMEMBERED = 2_000, 100


def whole(number: float) -> int | float:
    """35.0 as 35, so that a value does not depend on the program that saved it."""
    return int(number) if number.is_integer() and abs(number) < 2**53 else number


class DecimalMarks:
    """Decides whether 1,234 is about one or about a thousand: by its column, then by its table."""

    def __init__(
        self, stated: str | None, separator: str | None, rows: Callable[[], Iterable[Sequence[str]]]
    ) -> None:
        self.stated = stated
        self._separator = separator
        self._rows = rows

    def settle(self, column: int, text: str) -> str:
        shown = self._shown.get(column) or set().union(*self._shown.values())
        if len(shown) == 1:
            return next(iter(shown))
        # Where the comma is the decimal mark, spreadsheets separate with semicolons.
        usual = self._separator in (",", None) or (self._separator != ";" and "." in text)
        if usual and column not in self._shown:
            return "point"
        raise Unreadable(
            f"the number {text} could hold a decimal mark or a thousands separator, and the other "
            "numbers do not settle it; pass --decimal point or --decimal comma"
        )

    @cached_property
    def _shown(self) -> dict[int, set[str]]:
        shown = defaultdict(set)
        for row in self._rows():
            for column, text in enumerate(row):
                if ("," in text or "." in text) and len(
                    marks := _marks_that_fit(text.strip("()-"))
                ) == 1:
                    shown[column].add(marks[0])
        return dict(shown)


class ColumnValues(dict[str, Value]):
    """Maps a column's cells to their values, and remembers the common ones.

    Codes such as 007 and NA stay text. A failed calculation is "", as a blank is.
    """

    def __init__(self, column: int, marks: DecimalMarks) -> None:
        self._column, self._marks = column, marks

    def __missing__(self, text: str) -> Value:
        if len(text) > _LONGEST_REMEMBERED:
            return text
        if len(self) >= _REMEMBERED:
            self.clear()
        value = self[text] = self._read(text)
        return value

    def _read(self, text: str) -> Value:
        if text in SHEET_ERRORS or text.lower() == "nan":
            return ""
        if owed := _ACCOUNTANTS_MINUS.fullmatch(text):
            amount = self._read(owed[1] or owed[2])
            return text if isinstance(amount, str) else -amount
        marks = _marks_that_fit(text)
        if self._marks.stated:
            marks = [self._marks.stated]
        elif len(marks) > 1 and ("," in text or "." in text):
            marks = [self._marks.settle(self._column, text)]
        return value_of(text, marks[0] if marks else "point")


def value_of(text: str, decimal: str) -> Value:
    if not _NUMBER[decimal].fullmatch(text):
        return _TRUTH.get(text.lower(), text)
    number = float(text.translate(_TO_PYTHON[decimal]))
    return whole(number) if math.isfinite(number) else text


def _marks_that_fit(text: str) -> list[str]:
    return [mark for mark, number in _NUMBER.items() if number.fullmatch(text)]
