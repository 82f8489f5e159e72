"""Sending events to the daemon."""

from collections import deque
from collections.abc import Iterable
from contextlib import closing
from functools import cache, partial
from typing import Self

import msgspec
from kafka.producer.future import FutureRecordMetadata

from pds_stream.records.events import Document, Event
from pds_stream.records.messages import Rejected
from pds_stream.settings.kafka import KafkaSettings
from pds_stream.stream.connection import (
    Unreachable,
    discard,
    explained,
    offset_of,
    open_producer,
)
from pds_stream.stream.topics import find_topic
from pds_stream.stream.transactions import addressed

_UNCONFIRMED_BYTES = 2_000_000


class Publisher:
    """Sends events to the daemon, in order. Nothing is sure to have arrived until `flush`.

    Leaving a `with` block flushes. After an error, make a new one.
    """

    def __init__(self, kafka: KafkaSettings) -> None:
        self._kafka = kafka
        self._topic = cache(partial(find_topic, kafka))
        timeout_ms = round(kafka.timeout_seconds * 1000)
        self._producer = open_producer(kafka, linger_ms=2, delivery_timeout_ms=2 * timeout_ms)
        self._unconfirmed: deque[tuple[FutureRecordMetadata, str, int]] = deque()
        self._bytes = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _trace: object) -> None:
        with closing(self):
            if not isinstance(error, Unreachable):
                self.flush()

    def send(self, item: Event | Rejected, ordered: bool = True) -> None:
        """A document that need not be `ordered` goes where any worker can read it."""
        if isinstance(item, Rejected):
            partition, key, value = addressed(item, self._topic("rejected"))
            self._send(partition.topic, key, value or b"", partition.partition)
        elif isinstance(item, Document) and not ordered:
            self._send(self._topic("documents").name, None, msgspec.json.encode(item), None)
        else:
            topic, number = self._topic("actions").partition_of(item.team)
            self._send(topic, item.team.encode(), msgspec.json.encode(item), number)

    def flush(self) -> None:
        while self._unconfirmed:
            self._confirm_oldest()

    def close(self) -> None:
        discard(self._producer)

    def _send(self, topic: str, key: bytes | None, value: bytes, partition: int | None) -> None:
        # Looking at each outcome as it comes stops a slow feed at its first loss.
        while self._unconfirmed and (
            self._unconfirmed[0][0].is_done or self._bytes > _UNCONFIRMED_BYTES
        ):
            self._confirm_oldest()
        with explained(self._kafka):
            future = self._producer.send(topic, value, key, partition=partition)
        self._unconfirmed.append((future, topic, len(value)))
        self._bytes += len(value)

    def _confirm_oldest(self) -> None:
        future, topic, size = self._unconfirmed.popleft()
        self._bytes -= size
        with explained(self._kafka):
            offset_of(future, topic, 3 * self._kafka.timeout_seconds)


def publish(kafka: KafkaSettings, items: Iterable[Event | Rejected]) -> None:
    """Send events in order, and return once Kafka has them all."""
    with Publisher(kafka) as publisher:
        for item in items:
            publisher.send(item)
