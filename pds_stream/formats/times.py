"""Times as people and programs write them."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta, tzinfo
from email.utils import parsedate_to_datetime
from functools import cached_property, partial

from pds_stream.errors import InvalidEvent
from pds_stream.formats.options import InputOptions
from pds_stream.formats.sources import Unreadable
from pds_stream.records.events import EPOCH
from pds_stream.records.validation import zoned

_NUMERIC_DATE = re.compile(r"(?<![\d:./-])(\d\d?)([/.-]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?![\d/])")
NAMED_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
_DAY = r"\d\d?(?:st|nd|rd|th)?"
ANY_DATE = re.compile(
    rf"\d{{4}}[/.-]\d\d?[/.-]\d\d?|\d\d?[/.-]\d\d?[/.-]\d{{4}}|\d\d?/\d\d?/\d\d"
    rf"|{_DAY}[ -]{NAMED_MONTH}\.?[ ,-]+\d{{4}}|\d\d?-{NAMED_MONTH}-\d\d(?!\d)"
    rf"|\d\d? {NAMED_MONTH} \d\d(?= \d\d?:|$)|{NAMED_MONTH}\.?[ -]{_DAY},?[ -]\d{{4}}",
    re.IGNORECASE,
)
# A military date-time group: 101430Z NOV 13. Its letter is the zone.
_GROUP = re.compile(rf"(\d\d)(\d\d)(\d\d) ?([A-Z]) ?({NAMED_MONTH}) ?(\d\d|\d{{4}})", re.I)
_LETTER_HOURS = dict(zip("YXWVUTSRQPONZABCDEFGHIKLM", range(-12, 13), strict=True))
_HOURS_AFTER_CLOCK = re.compile(r"(?<=:\d\d) ?h(?:rs?|ours)?\b", re.IGNORECASE)
# 14.30, 14.30.15 and 1430H, after a date.
_CLOCK_WITHOUT_COLONS = re.compile(
    r"(?:(?<=\d[ T])(?<!:\d\d )|(?<=, )|(?<=at )|^(?=\d{4} ?h))"
    r"(?:(\d\d?)\.(\d\d)(?:\.(\d\d))?(?![\d.])|(\d\d)(\d\d) ?h(?:rs?|ours)?\b)",
    re.I,
)
_COUNT = re.compile(r"\d+(?:[.,]\d+)?", re.ASCII)
_OFFSET_FROM_UTC = re.compile(r"\b(?:UTC|GMT) ?(?=[+-]\d)")
_SHEET_EPOCH = datetime(1899, 12, 30)  # noqa: DTZ001  A spreadsheet's times have no zone.
_SHEET_DAYS = (20_000, 80_000)
_UNLIKE_DEFAULTS = (datetime(2000, 1, 1), datetime(2004, 3, 3))  # noqa: DTZ001
_LONGEST = 80
# Only names that mean one thing: PST is also Manila's time, CST China's and IST Israel's.
_ZONES_BY_HOUR = {
    -10: "HST",
    -9: "AKST",
    -8: "AKDT",
    -7: "PDT",
    -6: "MDT",
    -5: "EST",
    -4: "EDT",
    0: "UTC GMT UT Z z WET",
    1: "CET WAT WEST",
    2: "CEST EET CAT SAST",
    3: "EEST EAT MSK",
    5: "PKT",
    5.75: "NPT",
    7: "WIB",
    8: "PHT HKT SGT AWST WITA",
    9: "JST KST WIT",
    9.5: "ACST",
    10: "AEST",
    11: "AEDT",
    12: "NZST",
    13: "NZDT",
}
_ZONE_HOURS = {name: hour for hour, names in _ZONES_BY_HOUR.items() for name in names.split()}


def looks_dated(text: str) -> bool:
    return len(text) <= _LONGEST and bool(ANY_DATE.match(text))


def internet_time(written: str) -> datetime | None:
    """A time as mail and RSS write it, if it has its zone. There, PST is always America's."""
    with suppress(ValueError, OverflowError):
        time = parsedate_to_datetime(written)
        if time.tzinfo or written.endswith("-0000"):  # UTC, from a sender who hides their zone.
            return zoned(time, UTC)
    return None


class TimeReader:
    """Reads one file's times. Its `other_times` settle whether 03/04/2013 is in March or April."""

    def __init__(
        self, options: InputOptions, other_times: Callable[[], Iterable[str]] = tuple
    ) -> None:
        self._options = options
        self._other_times = other_times

    def read(self, text: str) -> datetime:
        """The time in UTC.

        >>> TimeReader(InputOptions()).read("10 Nov 2013 2:30 PM GMT+8").isoformat()
        '2013-11-10T06:30:00+00:00'
        """
        try:
            time = self._parse(text)
            if not 1000 <= time.year < 9000:
                raise ValueError(text)
        except ValueError, ArithmeticError:
            raise InvalidEvent(
                f"`time` cannot be {text!r:.60}; write a whole date, such as 2013-11-10 14:30"
            ) from None
        return zoned(time, self._options.zone).astimezone(UTC)

    def _parse(self, text: str) -> datetime:
        if text[4:5] != "-" and _COUNT.fullmatch(text):
            return _from_count(text)
        try:
            return _from_iso(text)
        except ValueError:
            if len(text) > _LONGEST:
                raise
        if group := _GROUP.fullmatch(text):
            return self._from_words(_spelt_out(group))
        text = _HOURS_AFTER_CLOCK.sub("", text)
        text = _CLOCK_WITHOUT_COLONS.sub(lambda c: ":".join(filter(None, c.groups())), text)
        text = _NUMERIC_DATE.sub(self._year_first, text, count=1)
        with suppress(ValueError):
            return _from_iso(text)
        return self._from_words(_OFFSET_FROM_UTC.sub("", text))

    def _from_words(self, text: str) -> datetime:
        from dateutil.parser import parse

        # Two unlike defaults show whether the parser had to make up a part of the date.
        zones = partial(self._named_zone, text)
        one, other = (parse(text, default=day, tzinfos=zones) for day in _UNLIKE_DEFAULTS)
        if one != other:
            raise ValueError(text)
        return one

    def _named_zone(self, text: str, name: str | None, offset: int | None) -> tzinfo | int | None:
        if offset is not None or name is None:
            return offset
        zone, year = self._options.zone, int(next(iter(re.findall(r"\b\d{4}\b", text)), 2020))
        for season in (datetime(year, month, 15, tzinfo=zone) for month in (1, 7)):
            if season.tzname() == name:
                return int((season.utcoffset() or timedelta()).total_seconds())
        if name in _ZONE_HOURS:
            return int(_ZONE_HOURS[name] * 3600)
        raise InvalidEvent(
            f"`time` {text!r} names the zone {name}, which is unknown or has several meanings; "
            "write an offset such as +08:00, or set `timezone` to the zone that is meant"
        )

    def _year_first(self, date: re.Match[str]) -> str:
        first, second, last = int(date[1]), int(date[3]), int(date[4])
        order = self._options.date_order or self._order_of(date)
        if order == "ymd" and len(date[4]) == 2:
            year, month, day = first, second, last
        else:
            month, day = (first, second) if order == "mdy" else (second, first)
            year = last
        if year < 100:
            year += 2000 if year < 69 else 1900
        return datetime(year, month, day, tzinfo=UTC).date().isoformat()

    def _order_of(self, date: re.Match[str]) -> str:
        if order := _only_order(date):
            return order
        if int(date[1]) == int(date[3]):
            return "dmy"
        if len(self._orders_shown) == 1:
            return next(iter(self._orders_shown))
        if date[2] == "." and not self._orders_shown:
            return "dmy"  # No country writes the month first with dots.
        others = "its other dates disagree" if self._orders_shown else "no other date settles it"
        raise Unreadable(
            f"the date {date[0]} could have the day or the month first, and {others}; "
            "pass --date-order dmy or --date-order mdy"
        )

    @cached_property
    def _orders_shown(self) -> set[str]:
        dates = filter(None, map(_NUMERIC_DATE.search, self._other_times()))
        return set(filter(None, map(_only_order, dates)))


def _only_order(date: re.Match[str]) -> str | None:
    first, second = int(date[1]), int(date[3])
    if second <= 12 < first <= 31:
        return "dmy"
    return "mdy" if first <= 12 < second <= 31 else None


def _spelt_out(group: re.Match[str]) -> str:
    day, hour, minute, letter, month, year = group.groups()
    hours = _LETTER_HOURS.get(letter.upper())  # J is local time.
    offset = "" if hours is None else f"{hours:+03}00"
    return f"{day} {month} {year} {hour}:{minute} {offset}"


def _from_iso(text: str) -> datetime:
    if text[13:14] in (".", ","):  # Python would take 14.30 for 0.3 s past 14:00.
        raise ValueError(text)
    return datetime.fromisoformat(text)


def _from_count(text: str) -> datetime:
    """20131110, a spreadsheet's day number, or seconds to nanoseconds since 1970."""
    if len(text) in (8, 12, 14) and text.isdigit() and text.startswith(("19", "20")):
        return datetime.fromisoformat(f"{text[:8]}T{text[8:] or '00'}")
    count = float(text.replace(",", "."))
    if _SHEET_DAYS[0] <= count < _SHEET_DAYS[1]:
        return _SHEET_EPOCH + timedelta(seconds=round(count * 86_400))
    for per_second in (1, 1e3, 1e6, 1e9):
        if 1e8 <= count / per_second < 1e10:
            return EPOCH + timedelta(seconds=count / per_second)
    raise ValueError(text)
