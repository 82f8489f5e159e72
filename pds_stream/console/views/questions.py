"""Ask: answers with their sources."""

from datetime import datetime
from typing import Annotated

from msgspec import Meta, Struct

from pds_stream.console.views.scope import Scope
from pds_stream.records.messages import Answer


class AskQuery(Struct):
    text: Annotated[str, Meta(min_length=1, max_length=2_000)]
    as_of: Annotated[datetime, Meta(tz=True)] | None = None


def ask(scope: Scope, query: AskQuery) -> Answer:
    """Answer a question, changing nothing. To make it standing, post it as a `query` event."""
    return scope.team.ask(query.text, query.as_of)
