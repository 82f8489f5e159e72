"""Running users' files through an engine, for every command that needs the result."""

from collections.abc import Iterable, Iterator
from datetime import datetime

from pds_stream.cli.pacing import paced
from pds_stream.engine import Engine
from pds_stream.formats.inputs import Item, time_of
from pds_stream.reading.pool import parse_ahead
from pds_stream.records.messages import Rejected
from pds_stream.records.validation import zoned
from pds_stream.team import Step


def play(
    engine: Engine,
    items: Iterable[Item],
    until: datetime | None = None,
    speed: float | None = None,
) -> Iterator[tuple[Item, Step]]:
    """Each item with what it did. Items later than `until` are left out, wherever they stand."""
    if until is not None:
        end = zoned(until, engine.settings.zone)
        items = (item for item in items if time_of(item) <= end)
    parsed = parse_ahead(items, engine.settings)
    for item, parse in paced(parsed, speed, lambda pair: time_of(pair[0])):
        if isinstance(item, Rejected):
            yield item, Step([item])
        else:
            team = engine.team(item.team)
            # After recorded settings, a parse made ahead under the engine's own no longer holds.
            yield item, team.step(item, parse if team.settings is engine.settings else None)
