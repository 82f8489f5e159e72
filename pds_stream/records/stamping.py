"""Ids and times for events that come without, taken from the events alone."""

from datetime import datetime
from hashlib import blake2b

import msgspec

from pds_stream.records.events import EPOCH, BaseEvent
from pds_stream.records.windows import Recent

OCCURRENCE_WINDOW = 100_000


class Stamper:
    """A missing time is the previous event's; a missing id comes from content and occurrence."""

    def __init__(self, time: datetime = EPOCH, occurrences: dict[str, int] | None = None) -> None:
        self.time = time
        self.occurrences = Recent(OCCURRENCE_WINDOW, (occurrences or {}).items())

    def stamp[Stamped: BaseEvent](self, event: Stamped) -> Stamped:
        if event.time is None:
            event = msgspec.structs.replace(event, time=self.time)
        else:
            self.time = event.time
        if event.id:
            return event
        content = blake2b(msgspec.json.encode(event, order="sorted"), digest_size=10).hexdigest()
        occurrence = self.occurrences.put(content, self.occurrences.get(content, 0) + 1)
        return msgspec.structs.replace(event, id=f"{content}-{occurrence}")
