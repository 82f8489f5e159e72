"""What a user can tell the reader about their files."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime, tzinfo
from typing import Literal

from pds_stream.records.events import DEFAULT_TEAM, Event
from pds_stream.records.messages import Rejected

Item = Event | Rejected

DESK = "desk"
FORMATS = ("json", "csv", "xlsx", "xes", "xml", "html", "markdown", "text", "pdf", "docx", "mail")


@dataclass(frozen=True, slots=True)
class InputOptions:
    """`columns` maps a role, such as "case", to a column's name, or to "" for none.

    `team`, `commander`, `incident`, `source` and `time` fill in what a file leaves unsaid.
    `where` keeps the rows of a log whose context has these values.
    With `by_actor`, each actor in a log that has no commander column is a commander.
    """

    zone: tzinfo = UTC
    format: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    date_order: Literal["dmy", "mdy", "ymd"] | None = None
    decimal: Literal["point", "comma"] | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    where: Mapping[str, str] = field(default_factory=dict)
    by_actor: bool = False
    team: str = DEFAULT_TEAM
    commander: str = DESK
    incident: str | None = None
    source: str | None = None
    time: datetime | None = None
