"""A file that is one report: when it is from, and who issued it."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import PurePath
from typing import Any

import msgspec

from pds_stream.errors import InvalidEvent
from pds_stream.formats.documents import document, tidy
from pds_stream.formats.options import InputOptions
from pds_stream.formats.sources import Source, Unreadable
from pds_stream.formats.times import ANY_DATE, TimeReader
from pds_stream.records.events import Event
from pds_stream.records.messages import stable_id

_TOP = 600
_LABEL_END = r" ?(?::|:? \|) "  # A colon, or the next cell of a table.
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_CLOCK = r"\d\d?[:.h]?\d\d(?::\d\d)?(?: ?[ap]\.?m\.?| ?h(?:rs?|ours)?\b)?|\d\d? ?[ap]\.?m\.?"
_ZONE = r"(?: ?(?-i:[A-Z]{1,4})(?:[+-][\d:]+)?)?"
_WHEN = (
    rf"(?P<when>(?:(?:{_CLOCK}){_ZONE},? (?:on )?)?{_WEEKDAY}(?:{ANY_DATE.pattern})"
    rf"(?:,?(?: at)?[ T](?:{_CLOCK}){_ZONE})?)(?: local(?: time)?)?"
)
_DATE_FIELD = re.compile(
    rf"^(?:(?:report |issue )?date(?:/time| and time| of issue| issued)?|issued|published)"
    rf"{_LABEL_END}(?P<when>[^|\n]+)",
    re.I | re.M,
)
# Each must end its line: within a sentence, a date is more often an event's than the report's.
_AS_OF = re.compile(
    rf"^[^\n]{{0,80}}?\b(?:as (?:of|at)|issued(?: on| at)?|updated):? {_WHEN}\)?$", re.I | re.M
)
_DATE_ALONE = re.compile(rf"^{_WHEN}$", re.I | re.M)
_DATE_IN_TITLE = re.compile(rf"\A[^\n]{{0,80}}?[,:(|–—-] ?{_WHEN}\)?$", re.I | re.M)
_DATE_IN_NAME = re.compile(
    rf"(?<!\d)(?P<when>20\d\d[01]\d[0-3]\d|{ANY_DATE.pattern})(?!\d)", re.IGNORECASE
)
_ISSUER = re.compile(
    rf"^(?:(?:issued|prepared|reported|compiled) by{_LABEL_END}|from: )([^\W\d][^|\n]{{1,100}})$",
    re.I | re.M,
)


def file_report(
    file: Source,
    text: str,
    options: InputOptions,
    time: datetime | None = None,
    /,
    saved: datetime | None = None,
    **fields: Any,
) -> Event:
    """The report, with its file's name as its `note`, dated by the first that it has of these.

    The `time` it states, a "Date:" or "As of" line at its top, the user's flag, a date in its
    name, a date on a line of its own, when it was `saved`, and a date that ends its title.
    A new export keeps its id. Where only names tell two days' files apart, the day is in the id.
    """
    top, name = tidy(text[: 2 * _TOP])[:_TOP].rpartition("\n")[0], PurePath(file.name).name
    if not fields.get("source") and (issuer := _ISSUER.search(top)):
        fields["source"] = issuer[1]
    stated = time or _first_time(_found(top, _DATE_FIELD, _AS_OF), options)
    report = document(text, options, stated, note=name, **fields)
    if time or (options.time and not stated):
        return report
    named = _guessed_time(_found(name.replace("_", "-"), _DATE_IN_NAME), options)
    moment = stated or named or _guessed_time(_found(top, _DATE_ALONE), options)
    if moment is None or (saved and _is_start_of_its_day(moment, saved, options)):
        moment = saved or _guessed_time(_found(top, _DATE_IN_TITLE), options)
    if moment is None:
        return report
    by_name = named and not (stated or saved)
    id_ = stable_id("doc", report.id, moment.timestamp()) if by_name else report.id
    return msgspec.structs.replace(report, id=id_, time=moment.astimezone(UTC))


def _found(text: str, *patterns: re.Pattern[str]) -> list[str]:
    return [found["when"].strip() for pattern in patterns for found in pattern.finditer(text)]


def _first_time(written: Iterable[str], options: InputOptions) -> datetime | None:
    """Of the first that holds a date: all of it, or failing that its day alone."""
    for words in written:
        for part in (words, *ANY_DATE.findall(words)[:1]):
            with suppress(InvalidEvent):
                return TimeReader(options).read(part)
    return None


def _guessed_time(written: Iterable[str], options: InputOptions) -> datetime | None:
    """A date that may not be the report's is not worth asking which way round it is."""
    with suppress(Unreadable):
        return _first_time(written, options)
    return None


def _is_start_of_its_day(moment: datetime, saved: datetime, options: InputOptions) -> bool:
    day = saved.astimezone(options.zone).replace(hour=0, minute=0, second=0, microsecond=0)
    return moment == day
