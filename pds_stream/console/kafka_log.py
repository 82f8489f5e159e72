"""The log of a console on Kafka: the daemon's journal."""

import threading
from collections.abc import Iterator, Sequence

from pds_stream.console.log import BATCH
from pds_stream.records.events import Event
from pds_stream.settings.kafka import KafkaSettings
from pds_stream.stream.history import Opening, opening
from pds_stream.stream.journal import Entry
from pds_stream.stream.publisher import publish
from pds_stream.stream.subscriber import Placed, Positions, follow_journal
from pds_stream.stream.topics import find_topic


class KafkaLog:
    """The daemon orders and parses the events; the console reads its journal."""

    def __init__(self, kafka: KafkaSettings) -> None:
        self.name = f"Kafka, prefix {kafka.prefix}"
        self._kafka = kafka

    def append(self, events: Sequence[Event]) -> None:
        publish(self._kafka, events)

    def follow(self, positions: Positions, stop: threading.Event) -> Iterator[list[Placed[Entry]]]:
        for batch in follow_journal(self._kafka, positions, stop):
            for start in range(0, len(batch) or 1, BATCH):
                yield batch[start : start + BATCH]

    def identity(self) -> str:
        return find_topic(self._kafka, "journal").id

    def opening(self) -> Opening:
        return opening(self._kafka)

    def backlog(self, positions: Positions) -> int:
        return 0  # Kafka holds it, within its own quotas.

    def forget(self, team: str, commander: str, before: int) -> None:
        """The journal keeps raw events until its retention ends."""

    def close(self) -> None:
        """Each call opens and closes its own clients."""
