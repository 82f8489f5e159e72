"""Where the console's events are put in order: an embedded log, or Kafka's journal."""

import threading
from collections.abc import Iterator, Sequence
from typing import Protocol

from pds_stream.records.events import Event
from pds_stream.stream.history import Opening
from pds_stream.stream.journal import Entry
from pds_stream.stream.subscriber import Placed, Positions

BATCH = 64  # Views wait while a batch is folded.


class Log(Protocol):
    name: str

    def append(self, events: Sequence[Event]) -> None:
        """Return only once all of them are stored for good."""

    def follow(self, positions: Positions, stop: threading.Event) -> Iterator[list[Placed[Entry]]]:
        """Batches from `positions` on. Empty ones while idle."""

    def identity(self) -> str:
        """What tells this log from another of the same name."""

    def opening(self) -> Opening:
        """What a reader from the start needs besides the entries."""

    def backlog(self, positions: Positions) -> int:
        """How many stored events wait here, unread."""

    def forget(self, team: str, commander: str, before: int) -> None:
        """Remove a person's raw events, where that is ours to do."""

    def close(self) -> None: ...
