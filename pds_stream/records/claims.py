"""Claims: single statements of fact taken from a report."""

from datetime import datetime
from typing import Literal

from msgspec import Struct

from pds_stream.records.places import Place

Status = Literal["reported", "estimated", "denied"]
Bound = Literal["exact", "about", "at_least", "at_most", "range"]


class Claim(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """One statement, with the `words` it came from at offsets `start` to `end` of the text.

    Counts have a `value`: dead, injured, missing, displaced, affected, houses_damaged,
    houses_destroyed. Conditions have a `level`: damage (light, moderate, severe); road, port and
    airport (open, closed); power and water (on, off); need (what is needed); recovery (under_way).
    `mention` is the position of its place among the report's place mentions.
    """

    measure: str
    value: float | None = None
    level: str | None = None
    place: str | None = None
    status: Status = "reported"
    high: float | None = None
    unit: str | None = None
    bound: Bound = "exact"
    increment: bool = False
    as_of: datetime | None = None
    origin: str | None = None
    incident: str | None = None
    words: str = ""
    start: int = 0
    end: int = 0
    mention: int | None = None
    location: Place | None = None
