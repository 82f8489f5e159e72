"""What reading a report yields."""

from datetime import datetime

from msgspec import Struct

from pds_stream.records.claims import Claim
from pds_stream.records.places import PlaceMention


class Reading(Struct, frozen=True, kw_only=True):
    """`features` are the "name=value" pairs that the DTM uses, most telling first.

    `topics` pairs a topic's number with its share. `copy_of` is the id of the report it repeats.
    """

    places: tuple[PlaceMention, ...] = ()
    claims: tuple[Claim, ...] = ()
    concepts: tuple[str, ...] = ()
    relations: tuple[tuple[str, str, str], ...] = ()
    topics: tuple[tuple[int, float], ...] = ()
    features: tuple[str, ...] = ()
    copy_of: str | None = None


class Report(Struct, frozen=True, kw_only=True):
    """A document as the core keeps it: its provenance and its reading, but not its text."""

    id: str
    time: datetime
    source: str | None = None
    url: str | None = None
    incident: str | None = None
    reading: Reading
