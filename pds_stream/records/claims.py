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
    `mention` is the position of its place among the report's place mentions. A count that several
    places share has no place of its own, and their positions are in `among`.

    `unit` is people, families, houses or buildings. A count is no toll of the report's incident
    when it is a `comparison` (with the other disaster's name, if given, in `incident`), belongs to
    a `side_event` such as a stampede, or covers only a `subgroup` such as children. `combined`
    marks a total of two measures ("damaged or destroyed"), filed under the milder one. `vague`
    marks a word such as "hundreds", whose value is the least that it can mean. A `local`
    count is for a place that was not recognised ("in one village"), so it is only a floor for any
    wider toll; its `place` is the name as written, if there is one, and its `location` the known
    place around it, if one is named.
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
    official: bool = False
    comparison: bool = False
    side_event: str | None = None
    subgroup: str | None = None
    local: bool = False
    combined: bool = False
    vague: bool = False
    words: str = ""
    start: int = 0
    end: int = 0
    mention: int | None = None
    among: tuple[int, ...] = ()
    location: Place | None = None
