"""The time that a figure is said to hold for: "as of 6 a.m. on 15 November"."""

import re
from datetime import datetime, timedelta

from pds_stream.reading.claims.nouns import MONTH_NAMES, MONTHS, WEEKDAYS
from pds_stream.reading.claims.sentences import Sentence

_MONTH = "|".join(sorted(MONTHS))
_DAY = r"\d\d?(?: (?:st|nd|rd|th))?"
_AS_OF = re.compile(
    r"\b(?:as of|as at|as on|by|up to|until)(?: (?:late|early|on))?"
    r"(?: (?P<hour>\d\d?)(?:[:.]\d\d)?(?: (?P<half>[ap]m)|(?<=[:.]\d\d))| noon| midday)?"
    r"(?: (?:local time|utc|gmt|on|of|,|the))*"
    rf" (?:(?:(?:{'|'.join(WEEKDAYS)}) (?:, )?)?"
    rf"(?:(?P<day>{_DAY})(?: of)? (?P<month>{_MONTH})"
    rf"|(?P<month_first>{_MONTH})(?: \.)? (?P<day_last>{_DAY}))(?:(?: ,)? (?P<year>[12]\d\d\d))?"
    rf"|(?P<named>yesterday|{'|'.join(WEEKDAYS)}))(?![\w,])"
)


def as_of(sentence: Sentence, index: int, time: datetime | None) -> datetime | None:
    """The end of the stated day or hour, but never later than the report's own `time`.

    The one before word `index` counts, else the next. Hours are read in the report's time zone.
    """
    stated = [*_AS_OF.finditer(sentence.phrase(0, index))][-1:]
    stated += _AS_OF.finditer(sentence.phrase(index, sentence.clause(index)[1]))
    day = _day(stated[0], time) if stated and time else None
    if day is None or time is None:
        return None
    hour, half = stated[0]["hour"], stated[0]["half"]
    hours = (int(hour) % 12 + 12 * (half == "pm") if half else int(hour)) if hour else 24
    return min(time, day + timedelta(hours=min(hours, 24), seconds=-(hour is None)))


def _day(stated: re.Match[str], time: datetime) -> datetime | None:
    today = time.replace(hour=0, minute=0, second=0, microsecond=0)
    try:
        if name := stated["named"]:
            # The writer's today may be the report's tomorrow, east of its time zone.
            back = (
                1 if name == "yesterday" else (today.weekday() - WEEKDAYS.index(name) + 1) % 7 - 1
            )
            return today - timedelta(days=back)
        month = [name[:3] for name in MONTH_NAMES].index(
            (stated["month"] or stated["month_first"])[:3]
        )
        number = int((stated["day"] or stated["day_last"]).split()[0])
        day = today.replace(int(stated["year"] or today.year), month + 1, number)
        if not stated["year"] and day - today > timedelta(days=180):
            return day.replace(year=day.year - 1)
        return day if day - today <= timedelta(days=1) else None
    except ValueError, OverflowError:
        return None
