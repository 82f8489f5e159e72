"""An entry of the journal: the one record of what each team was told, and in what order."""

from typing import Any

import msgspec
from msgspec import Struct

from pds_stream.records.events import Event
from pds_stream.stream.envelope import intact
from pds_stream.stream.record import Record


class Entry(Struct, frozen=True, omit_defaults=True):
    """A stamped event, a document's packed parse, and the settings that are not the defaults."""

    event: Event
    parse: bytes | None = None
    settings: dict[str, Any] = {}


def entry_of(record: Record) -> Entry | None:
    """None for bytes that some other program put in the journal. The daemon rejects those."""
    return intact(record.value, Entry)


def event_json(record: Record) -> bytes | None:
    """An entry's event, in the form in which it could be sent again."""
    entry = entry_of(record)
    return msgspec.json.encode(entry.event) if entry else None
