"""Reports and disasters from the ReliefWeb API."""

from typing import Any

from pds_stream.errors import InvalidEvent
from pds_stream.formats.documents import document, paragraphs
from pds_stream.formats.options import InputOptions
from pds_stream.formats.times import TimeReader
from pds_stream.records.events import Event
from pds_stream.records.messages import stable_id


def is_record(entry: object) -> bool:
    return isinstance(entry, dict) and isinstance(entry.get("fields"), dict)


def oldest_first(records: list[Any]) -> list[Any]:
    return sorted(records, key=lambda record: _date(record["fields"]))


def read_record(record: dict[str, Any], options: InputOptions) -> Event:
    from pds_stream.formats.markup import html_text, markdown_text

    fields = record["fields"]
    title = _text(fields, "title", "name")
    if markdown := _text(fields, "body", "description"):
        body = markdown_text(markdown)
    else:
        body = html_text(_text(fields, "body-html", "description-html"))
    if not (text := paragraphs(title, body)):
        raise InvalidEvent("the record has no title or body; ask the API for profile=full")
    disasters = _names(fields.get("disaster")) if "title" in fields else [title]
    date = _date(fields)
    return document(
        text,
        options,
        TimeReader(options).read(date) if date else None,
        id=stable_id("reliefweb", str(record.get("id")), text),
        title=title,
        source=", ".join(_names(fields.get("source"))) or "ReliefWeb",
        url=_text(fields, "url_alias", "url") or _text(record, "href"),
        incident=disasters[0] if len(disasters) == 1 else None,
    )


def _date(fields: dict[str, Any]) -> str:
    """A report's day of issue. A disaster's page is rewritten, so it dates from its last change."""
    dates = fields.get("date")
    if not isinstance(dates, dict):
        return ""
    if "title" not in fields:
        return _text(dates, "changed", "created", "event")
    original, created = _text(dates, "original"), _text(dates, "created", "changed")
    return created if created[:10] == original[:10] or not original else original


def _text(fields: dict[str, Any], *names: str) -> str:
    return next((v for v in map(fields.get, names) if v and isinstance(v, str)), "")


def _names(entries: object) -> list[str]:
    listed = entries if isinstance(entries, list) else [entries]
    return [_text(entry, "name", "shortname") for entry in listed if isinstance(entry, dict)]
