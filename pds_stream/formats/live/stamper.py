"""Ids and times for the lines of a live file."""

from collections.abc import Callable
from datetime import datetime

from msgspec import structs

from pds_stream.records.messages import stable_id
from pds_stream.records.stamping import Stamped, Stamper


class LiveStamper(Stamper):
    """Gives the ids that reading the whole file gives, but a missing time is the present.

    A line with no id and no time means something new in each file of a rotating log. So in every
    file but the first, its id also depends on the event that `opens` the file.
    """

    def __init__(self, now: Callable[[], datetime], is_first_file: Callable[[str], bool]) -> None:
        super().__init__()
        self._now, self._is_first_file = now, is_first_file
        self._opens: str | None = None

    def stamp(self, event: Stamped) -> Stamped:
        stamped = super().stamp(event)
        if self._opens is None:
            self._opens = "" if self._is_first_file(stamped.id) else stamped.id
        if event.time is not None:
            return stamped
        id_ = stable_id("live", self._opens, stamped.id) if self._opens else stamped.id
        return structs.replace(stamped, id=event.id or id_, time=self._now())
