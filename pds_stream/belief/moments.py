"""Times as people put them in a question: "as of 10 November", "since yesterday"."""

import re
from datetime import datetime, timedelta
from typing import NamedTuple

from pds_stream.belief.incidents import HAZARD
from pds_stream.belief.thresholds import NUMBER_WORDS
from pds_stream.errors import PdsError

_MONTHS = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
_WEEKDAYS = "monday|tuesday|wednesday|thursday|friday|saturday|sunday"
_MONTH = rf"(?:{_MONTHS})(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\b(?! (?:have|be)\b)\.?"
_DAY = r"\d{1,2}(?:st|nd|rd|th)?\b(?![:,]\d)"
_CLOCK = r"(?:\d{1,2}(?::\d\d)? ?[ap]m|\d{1,2}:\d\d|noon|midnight)\b(?: ?utc\b)?"
_ISO = r"\d{4}-\d\d-\d\d(?:[t ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:z|[+-]\d\d:?\d\d)?)?"
_DATE = (
    rf"(?:(?:(?:the )?{_DAY} (?:of )?{_MONTH}|{_MONTH} {_DAY})(?:,? \d{{4}})?"
    rf"|yesterday|today|this morning|last night|(?:last )?(?:{_WEEKDAYS}))"
)
_SPAN = rf"(?:(\d{{1,4}}|an?|{'|'.join(NUMBER_WORDS)}) )?(minute|hour|day|week|month)s?\b"
_PHRASE = re.compile(
    rf"\b(?:(?P<since>since|after|between|from|than(?: it was)?(?: on)?)[ =]+|(?P<before>before) "
    rf"|(?P<lead>as[ _](?:of|at)|on|at|by|until|to|and)[ =]+)?"
    rf"(?P<when>{_ISO}|{_DATE}(?:,? (?:at )?{_CLOCK})?|{_CLOCK}(?:,? (?:on )?{_DATE})?"
    rf"|{_SPAN} ago|(?:(?:in|over|during) )?(?:the )?(?P<period>last|past) {_SPAN})",
    re.IGNORECASE,
)
# Day and month change places between countries, and no answer foretells.
_UNREAD = re.compile(
    r"\b(?:\d{1,4}[/.-]\d{1,2}[/.-]\d{2,4}|(?:as of|on|by|since) \d{1,2}/\d{1,2}|tomorrow"
    r"|next (?:week|month)|last year|as of (?!now|yet|right now|the latest|this moment)\w+)\b",
    re.IGNORECASE,
)
_NAMES_HAZARD = re.compile(rf"(?:'s)? {HAZARD.pattern}", re.IGNORECASE)  # "Monday's quake"
_HOURS = {"minute": 1 / 60, "hour": 1, "day": 24, "week": 168, "month": 720}
_A_DAY = timedelta(days=1, microseconds=-1)


class Moments(NamedTuple):
    """`rest` is the text with its times blanked out."""

    since: datetime | None
    as_of: datetime | None
    rest: str


def take_moments(text: str, now: datetime) -> Moments:
    """Read times in `now`'s zone. "As of" a day means its end, and "since" a day its start.

    "Yesterday" or "on Monday" alone is both.
    """
    since = as_of = None
    for phrase in _PHRASE.finditer(text):
        try:
            start, length = _period(phrase["when"].lower(), now)
        except ValueError, OverflowError:
            raise PdsError(f'"{phrase["when"]}" is not a time that exists.') from None
        if phrase["since"] or phrase["period"]:
            since = start
        elif phrase["lead"] or phrase["before"] or not _NAMES_HAZARD.match(text, phrase.end()):
            as_of = start if phrase["before"] else start + length
            if length and not phrase["before"] and (phrase["lead"] or "on").lower() == "on":
                since = since or start
    rest = _PHRASE.sub(" ", text)
    if unread := _UNREAD.search(rest):
        raise PdsError(
            f'The time "{unread[0]}" was not understood. Write it as "10 November" or 2013-11-10.'
        )
    return Moments(since, as_of, rest)


def _period(words: str, now: datetime) -> tuple[datetime, timedelta]:
    """When it starts and how long it lasts. Words that leave room mean the latest such time."""
    if re.fullmatch(_ISO, words):
        stated = datetime.fromisoformat(words.upper())
        if not 1000 <= stated.year < 9000:
            raise ValueError(words)
        start = stated if stated.tzinfo else stated.replace(tzinfo=now.tzinfo)
        return start, _A_DAY if len(words) == len("2013-11-10") else timedelta()
    if span := re.search(rf"\b{_SPAN}", words):
        count = int(span[1]) if (span[1] or "").isdigit() else NUMBER_WORDS.get(span[1], 1)
        return now - timedelta(hours=count * _HOURS[span[2]]), timedelta()
    clock = re.search(_CLOCK, words)
    dated = re.sub(_CLOCK, "", words)
    day = _day(dated, now.replace(hour=0, minute=0, second=0, microsecond=0))
    if clock is None:
        return day, _A_DAY
    hour, minute = (int(part) for part in [*re.findall(r"\d+", clock[0]), 0, 0][:2])
    if re.search("[ap]m|noon", clock[0]):
        hour = hour % 12 + (0 if "am" in clock[0] else 12)
    start = day.replace(hour=hour, minute=minute)
    if "utc" in clock[0]:
        start += start.utcoffset() or timedelta()
    return start - timedelta(days=start > now and not dated.strip()), timedelta()


def _day(words: str, today: datetime) -> datetime:
    if weekday := re.search(_WEEKDAYS, words):
        back = (today.weekday() - _WEEKDAYS.split("|").index(weekday[0])) % 7
        return today - timedelta(days=back or 7 * ("last" in words))
    if month := re.search(_MONTHS, words):
        day, *year = map(int, re.findall(r"\d+", words))
        stated = today.replace(today.year, _MONTHS.split("|").index(month[0]) + 1, day)
        if year:
            return stated.replace(year=max(1000, min(year[0], 8999)))
        return stated.replace(year=today.year - 1) if (stated - today).days > 90 else stated
    return today - timedelta(days="yesterday" in words or "last night" in words)
