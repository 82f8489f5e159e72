"""An entry of the journal: the one record of what each team was told, and in what order."""

from typing import Any

from msgspec import Struct

from pds_stream.records.events import Event


class Entry(Struct, frozen=True, omit_defaults=True):
    """A stamped event, a document's packed parse, and the settings that are not the defaults."""

    event: Event
    parse: bytes | None = None
    settings: dict[str, Any] = {}
