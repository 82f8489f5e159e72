"""What all formats share in making a document of a report."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any

import msgspec

from pds_stream.errors import InvalidEvent
from pds_stream.formats.options import InputOptions
from pds_stream.records.events import EPOCH, MAX_TEXT_CHARACTERS, Event
from pds_stream.records.messages import Rejected, stable_id
from pds_stream.records.validation import reject, validate

_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1f\x7f\u00ad\u200b\ufeff\ufffe\ud800-\udfff]")
_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*m")
_BLANK_LINES = re.compile(r"\n{3,}")
_LONGEST_CELL = 300
_LONGEST_TITLE = 1_000


def tidy(text: str) -> str:
    """The text with one kind of space and line end, so that how it was saved does not matter."""
    text = unicodedata.normalize("NFC", _INVISIBLE.sub("", _COLOUR_CODE.sub("", text)))
    lines = "\n".join(" ".join(line.split()) for line in text.splitlines())
    return _BLANK_LINES.sub("\n\n", lines).strip()


def paragraphs(*parts: str | None) -> str:
    """The parts as one text, without those that are empty or said before."""
    kept: dict[str, str] = {}
    for part in (tidy(part) for part in parts if part):
        kept.setdefault(part.rstrip("."), part)
    return "\n\n".join(filter(None, kept.values()))


def is_layout(cells: Sequence[str]) -> bool:
    """Whether a table's row only frames or arranges prose, as in newsletters and templates."""
    return sum(bool(cell.strip()) for cell in cells) < 2 or max(map(len, cells)) > _LONGEST_CELL


def row_text(cells: Iterable[str]) -> str:
    """A table's row on one line, in which an empty cell keeps its place."""
    return " | ".join(" ".join(cell.split()) or "-" for cell in cells)


def document(
    text: str, options: InputOptions, time: datetime | None = None, **fields: Any
) -> Event:
    """A checked document. Unless it is given an `id`, its content gives it one."""
    if not (text := tidy(text)):
        raise InvalidEvent("the report has no text")
    if len(text) > MAX_TEXT_CHARACTERS:
        raise InvalidEvent(f"its text is over the limit of {MAX_TEXT_CHARACTERS:,} characters")
    fields = {name: value for name, value in fields.items() if value}
    for name in fields.keys() & {"title", "source", "incident"}:
        fields[name] = " ".join(tidy(fields[name]).split())[:_LONGEST_TITLE] or None
    defaults = {"team": options.team, "incident": options.incident, "source": options.source}
    fields = {**defaults, **fields, "type": "document", "text": text, "time": time or options.time}
    if "id" not in fields:
        fields["id"] = stable_id(
            "doc", text, time and time.timestamp(), fields.get("title"), fields["source"]
        )
    return validate(fields, options.zone)


def rejected(
    raw: str, reason: object, origin: str, options: InputOptions, time: datetime = EPOCH
) -> Rejected:
    """The reject for a row, an entry or a file, under the team that it was meant for."""
    return msgspec.structs.replace(reject(raw, str(reason), origin, time), team=options.team)
