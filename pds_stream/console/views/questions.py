"""Ask: answers with their sources."""

from datetime import datetime
from typing import Annotated

from msgspec import Meta, Struct

from pds_stream.console.views.scope import Scope
from pds_stream.records.messages import Answer


class AskQuery(Struct):
    """An `as_of` with no offset is in the team's time zone."""

    text: Annotated[str, Meta(min_length=1, max_length=2_000)]
    as_of: datetime | None = None

    def __post_init__(self) -> None:
        if self.as_of and not 1900 <= self.as_of.year <= 9000:
            raise ValueError("`as_of` must be in a year from 1900 to 9000")


def ask(scope: Scope, query: AskQuery) -> Answer:
    """Answer a question, changing nothing. To make it standing, post it as a `query` event."""
    return scope.team.ask(query.text, query.as_of)
