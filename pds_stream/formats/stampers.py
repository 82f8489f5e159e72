"""Ids for undated events, whose content alone cannot tell Monday's row from Tuesday's."""

from collections.abc import Callable
from datetime import datetime

from msgspec import structs

from pds_stream.formats.options import InputOptions
from pds_stream.records.events import EPOCH, BaseEvent
from pds_stream.records.messages import stable_id
from pds_stream.records.stamping import OCCURRENCE_WINDOW, Stamper
from pds_stream.records.windows import Recent

# From the id of the event that opens a file, and an event's id within that file, its final id.
Naming = Callable[[str, str], str]


def tied_to_its_file(opening: str, id_: str) -> str:
    return stable_id("row", opening, id_)


class JointNumbering:
    """Counts the occurrences of an event through several files, as if they were one."""

    def __init__(self) -> None:
        self._given: Recent[tuple[str, str], str] = Recent(OCCURRENCE_WINDOW)
        self._counts: Recent[str, int] = Recent(OCCURRENCE_WINDOW)

    def __call__(self, opening: str, id_: str) -> str:
        if given := self._given.get((opening, id_)):
            return given
        content = id_.rpartition("-")[0]
        count = self._counts.put(content, self._counts.get(content, 0) + 1)
        return self._given.put((opening, id_), f"{content}-{count}")


class FileStamper(Stamper):
    """Files that open with the same event are versions of one file; others share no undated id.

    A JSON event gets the id that the engine would give it, unless `json_naming` finds that taken.
    With `now`, a missing time is the present, which stays out of the id.
    """

    def __init__(
        self,
        kind: str,
        options: InputOptions,
        json_naming: Naming = lambda opening, id_: id_,
        now: Callable[[], datetime] | None = None,
    ) -> None:
        super().__init__()
        self._naming = json_naming if kind == "json" else tied_to_its_file
        self._undated, self._now = options.time or EPOCH, now
        self._opening = ""

    def stamp[Stamped: BaseEvent](self, event: Stamped) -> Stamped:
        stamped = super().stamp(event)
        self._opening = self._opening or stamped.id
        if stamped.time == self._undated and not event.id:
            stamped = structs.replace(stamped, id=self._naming(self._opening, stamped.id))
        if self._now and event.time is None:
            stamped = structs.replace(stamped, time=self._now())
        return stamped
