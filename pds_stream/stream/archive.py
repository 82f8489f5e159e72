"""Reading stretches of a topic, outside any group."""

import time
from collections.abc import Callable, Collection, Iterator, Mapping
from typing import Self

from kafka import TopicPartition
from kafka.errors import KafkaTimeoutError

from pds_stream.settings.kafka import KafkaSettings
from pds_stream.stream.connection import open_consumer
from pds_stream.stream.record import Record, origin_of


class Archive:
    def __init__(self, kafka: KafkaSettings) -> None:
        self._patience = 3 * kafka.timeout_seconds  # Outlasts another writer's open transaction.
        self._committed = open_consumer(kafka, fetch_max_wait_ms=20)
        try:
            self._all = open_consumer(kafka, isolation_level="read_uncommitted")
        except BaseException:
            self._committed.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._committed.close()
        self._all.close()

    def start(self, partition: TopicPartition) -> int:
        return int(self._all.beginning_offsets([partition])[partition])

    def end(self, partition: TopicPartition) -> int:
        """Past all that is written. The committed end may hide behind an open transaction."""
        return int(self._all.end_offsets([partition])[partition])

    def ends(self, partitions: Collection[TopicPartition]) -> Mapping[TopicPartition, int]:
        # Asked for several at once, kafka-python fails on any whose leader it has yet to learn.
        return {partition: self.end(partition) for partition in partitions}

    def read(self, partition: TopicPartition, start: int, end: int) -> Iterator[Record]:
        """The committed records in [start, end). One read at a time."""
        self._committed.assign([partition])
        self._committed.seek(partition, start)
        position, deadline = start, time.monotonic() + self._patience
        # The last offset may be a marker or compacted away: watch the position, not the records.
        while position < end:
            records = self._committed.poll(timeout_ms=20).get(partition, [])
            yield from (record for record in records if record.offset < end)
            if (reached := self._committed.position(partition, timeout_ms=0)) > position:
                position, deadline = reached, time.monotonic() + self._patience
            elif time.monotonic() > deadline:
                raise KafkaTimeoutError(f"reading stalled at {origin_of(partition, position)}")

    def latest(
        self,
        partition: TopicPartition,
        keys: set[bytes],
        usable: Callable[[Record], bool] = lambda _: True,
    ) -> dict[bytes, bytes | None]:
        """The last usable value of each key, sought from the end so that history costs nothing."""
        found: dict[bytes, bytes | None] = {}
        first, end, span = self.start(partition), self.end(partition), 4 * len(keys)
        while end > first and found.keys() != keys:
            start = max(first, end - span)
            records = self.read(partition, start, end)
            found = {
                r.key: r.value for r in records if r.key and r.key in keys and usable(r)
            } | found
            end, span = start, span * 4
        return found
