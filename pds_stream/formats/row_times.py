"""When each row of a table happened: from one column, or from a day and a time of day."""

import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime, timedelta
from itertools import chain, islice

from pds_stream.errors import InvalidEvent
from pds_stream.formats.sources import Unreadable
from pds_stream.formats.tables import Table, name_key
from pds_stream.formats.times import TimeReader, looks_dated

_TIME_OF_DAY = re.compile(r"\d\d?:\d\d")
_LOOSE_TIME_OF_DAY = re.compile(
    r"\d{3,4}(?: ?h\w*)?|\d\d?(?:[.h]\d\d)? ?[ap]\.?m\.?|\d\d?[.h]\d\d", re.I
)
_CLOCK_HEADINGS = ("timeofday", "hour", "timeutc", "localtime", "starttime")
_ROWS_SAMPLED = 100
_MIDNIGHT = "T00:00:00"  # How a workbook holds a day.
_LATE_ENTRY = timedelta(hours=4)


class RowTimes:
    """Reads rows in order, since people write the day once and leave it blank below.

    `columns` holds the roles that it takes: "time", and "date" where the day is apart.
    """

    def __init__(self, table: Table, roles: Mapping[str, int]) -> None:
        self._table = table
        self._time = roles.get("time")
        self._date: int | None = None
        self.columns: dict[str, int] = {}
        if self._time is not None:
            self._date, self.columns = _day_and_clock(table, self._time)
        elif "time" not in table.options.columns and "tweet" not in roles:
            _refuse_unclaimed_dates(table, roles)
        self._reader = TimeReader(table.options, lambda: map(self._written, table.survey()))
        self._above: tuple[str, datetime] | None = None
        self._caught_up = False

    def read(self, number: int, cells: list[str]) -> datetime | None:
        if not self.columns:
            written = self._written(cells)
            return self._reader.read(written) if written else None
        day, clock = cells[self.columns["date"]], cells[self.columns["time"]]
        if not (day or self._caught_up):
            self._catch_up(number)
        self._caught_up = True
        if day or not clock or looks_dated(clock):
            self._above = None
            if not (written := self._written(cells)):
                return None
            time = self._reader.read(written)
            self._above = (day, time) if day else None
            return time
        if self._above:
            (day, previous), self._above = self._above, None
            time = self._reader.read(self._joined(day, clock))
            if time >= previous - _LATE_ENTRY:  # Further back, midnight may have passed.
                self._above = day, time
                return time
        raise InvalidEvent(f"the time {clock:.20} has no date, and the rows above do not settle it")

    def _catch_up(self, number: int) -> None:
        """A growing file is read in parts, and the day may stand in an earlier one."""
        self._caught_up = True
        for earlier, cells in self._table.rows_before(number):
            with suppress(InvalidEvent):
                self.read(earlier, cells)

    def _written(self, cells: list[str]) -> str:
        if self.columns:
            return self._joined(cells[self.columns["date"]], cells[self.columns["time"]])
        if self._time is None:
            return ""
        return cells[self._time] or ("" if self._date is None else cells[self._date])

    def _joined(self, day: str, clock: str) -> str:
        if day.isdigit() and clock:  # A spreadsheet's day number.
            day = self._reader.read(day).astimezone(self._table.options.zone).date().isoformat()
        if len(clock) == 3 and clock.isdigit():  # A spreadsheet drops the zero of 0930.
            clock = f"0{clock}"
        return f"{day.removesuffix(_MIDNIGHT)} {clock}".strip()


def _day_and_clock(table: Table, time: int) -> tuple[int | None, dict[str, int]]:
    """The column headed "date", and both roles if another column holds the times of day."""
    keys = [name_key(heading) for heading in table.header]
    if "date" not in keys:
        return None, {}
    date, sample = keys.index("date"), list(islice(table.survey(), _ROWS_SAMPLED))
    clocks = [time]
    if date == time:
        timed = "time" in table.options.columns or any(_has_hour(row[date]) for row in sample)
        clocks = [] if timed else [at for at, key in enumerate(keys) if key in _CLOCK_HEADINGS]
    clock = next((at for at in clocks if _are_times_of_day([row[at] for row in sample])), None)
    return date, {} if clock is None else {"date": date, "time": clock}


def _has_hour(date: str) -> bool:
    return ":" in date.removesuffix(_MIDNIGHT)


def _are_times_of_day(cells: list[str]) -> bool:
    """One 14:30 is proof. 1430 and 14.30 could be amounts, so they count only if all are such."""
    filled = list(filter(None, cells))
    loosely = bool(filled) and all(map(_LOOSE_TIME_OF_DAY.fullmatch, filled))
    return loosely or any(map(_TIME_OF_DAY.match, filled))


def _refuse_unclaimed_dates(table: Table, roles: Mapping[str, int]) -> None:
    sample = islice(table.survey(), _ROWS_SAMPLED)
    for column, cell in chain.from_iterable(map(enumerate, sample)):
        if column not in roles.values() and looks_dated(cell):
            heading = table.header[column]
            raise Unreadable(
                f"the column {heading!r} holds dates. Pass --time-column {heading!r} if they say "
                "when each row happened, or --time-column '' if no column does"
            )
