"""Reports in plain text and Markdown."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import PurePath
from typing import Any

import msgspec

from pds_stream.errors import InvalidEvent
from pds_stream.formats.documents import document, tidy
from pds_stream.formats.options import InputOptions, Item
from pds_stream.formats.sources import Source, decode
from pds_stream.formats.times import TimeReader, day_in
from pds_stream.records.events import MAX_EVENT_BYTES, Event
from pds_stream.records.messages import stable_id

_FRONT_MATTER = re.compile(r"\s*---\s*\n((?:(?:[\w-]+:.*|[ \t-].*|)\n){1,100}?)---[ \t]*\n")
_FIELD = re.compile(r"""^(title|date|source|url|incident): *["']?(.*?)["']? *$""", re.I | re.M)
_HEADING = re.compile(r"\s*# ")
_DATELINE = re.compile(r"^(?:date|issued|published): (.+)$", re.IGNORECASE | re.MULTILINE)
_DATE_IN_NAME = re.compile(r"(?<!\d)(?:19|20)\d\d-\d\d-\d\d(?!\d)")
_TOP = 600


def read_text(source: Source, options: InputOptions) -> Iterator[Item]:
    yield file_report(source, decode(source.read(MAX_EVENT_BYTES), options.encoding), options)


def read_markdown(source: Source, options: InputOptions) -> Iterator[Item]:
    from pds_stream.formats.markup import markdown_text

    markdown = "\n".join(decode(source.read(MAX_EVENT_BYTES), options.encoding).splitlines())
    fields = {}
    if front := _FRONT_MATTER.match(markdown):
        fields = {name.lower(): value for name, value in _FIELD.findall(front[1])}
        markdown = markdown[front.end() :]
    text = tidy(markdown_text(markdown))
    if _HEADING.match(markdown):
        fields.setdefault("title", text.partition("\n")[0])
    time = TimeReader(options).read(date) if (date := fields.pop("date", "")) else None
    yield file_report(source, text, options, time, **fields)


def file_report(
    source: Source,
    text: str,
    options: InputOptions,
    time: datetime | None = None,
    /,
    saved: datetime | None = None,
    **fields: Any,
) -> Event:
    """A file that is one report, dated by the first that it has of these.

    The `time` it states, a "Date:" line at its top, the user's flag, a date in its name, and when
    it was `saved`. A new export keeps its id. Where only names tell two days' files apart,
    the date in the name goes into the id.
    """
    report = document(text, options, time or _dateline(text, options), **fields)
    fallback = report.time or _date_in_name(source, saved, options) or saved
    if fallback is None:
        return report
    id_ = report.id if report.time or saved else stable_id("doc", report.id, fallback.timestamp())
    return msgspec.structs.replace(report, id=id_, time=fallback.astimezone(UTC))


def _dateline(text: str, options: InputOptions) -> datetime | None:
    if line := _DATELINE.search(tidy(text[: 2 * _TOP])[:_TOP].rpartition("\n")[0]):
        for written in (line[1], day_in(line[1])):
            with suppress(InvalidEvent):
                return TimeReader(options).read(written)
    return None


def _date_in_name(source: Source, saved: datetime | None, options: InputOptions) -> datetime | None:
    with suppress(InvalidEvent):
        if date := _DATE_IN_NAME.search(PurePath(source.name).name):
            same_day = saved and saved.astimezone(options.zone).date().isoformat() == date[0]
            return saved if same_day else TimeReader(options).read(date[0])
    return None
