"""What programs beside the daemon need: publishing events and following topics."""

import threading
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing
from typing import NamedTuple, Self

import msgspec
from kafka.errors import OffsetOutOfRangeError
from kafka.future import Future

from pds_stream.errors import Damaged, PdsError
from pds_stream.records.events import Document, Event
from pds_stream.records.messages import Message, Rejected
from pds_stream.settings.kafka import KafkaSettings
from pds_stream.stream.archive import Archive, Record, origin_of
from pds_stream.stream.connection import (
    Unreachable,
    discard,
    explained,
    open_consumer,
    open_producer,
)
from pds_stream.stream.envelope import unseal
from pds_stream.stream.journal import Entry
from pds_stream.stream.topics import Topic, find_topics
from pds_stream.stream.transactions import addressed

Positions = Mapping[tuple[str, int], int]

_UNCONFIRMED_BYTES = 2_000_000
_MESSAGES = msgspec.json.Decoder(Message)


class Publisher:
    """Sends events to the daemon, in order. Nothing is sure to have arrived until `flush`.

    Leaving a `with` block flushes. After an error, make a new one.
    """

    def __init__(self, kafka: KafkaSettings) -> None:
        self._kafka = kafka
        self._topics = find_topics(kafka)
        timeout_ms = round(kafka.timeout_seconds * 1000)
        self._producer = open_producer(kafka, linger_ms=2, delivery_timeout_ms=2 * timeout_ms)
        self._unconfirmed: deque[tuple[Future, int]] = deque()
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
            partition, key, value = addressed(item, self._topics)
            self._send(partition.topic, key, value or b"", partition.partition)
        elif isinstance(item, Document) and not ordered:
            self._send(self._topics.documents.name, None, msgspec.json.encode(item), None)
        else:
            topic, number = self._topics.actions.partition_of(item.team)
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
        self._unconfirmed.append((future, len(value)))
        self._bytes += len(value)

    def _confirm_oldest(self) -> None:
        future, size = self._unconfirmed.popleft()
        self._bytes -= size
        with explained(self._kafka):
            future.get(3 * self._kafka.timeout_seconds)


def publish(kafka: KafkaSettings, items: Iterable[Event | Rejected]) -> None:
    """Send events in order, and return once Kafka has them all."""
    with Publisher(kafka) as publisher:
        for item in items:
            publisher.send(item)


class Placed[Value](NamedTuple):
    """To go on after it, give `positions[topic, partition] = offset + 1`."""

    topic: str
    partition: int
    offset: int
    value: Value


def follow_journal(
    kafka: KafkaSettings, positions: Positions, stop: threading.Event
) -> Iterator[list[Placed[Entry]]]:
    """Batches of journal entries, from `positions` or else the start. Empty ones while idle."""
    for records in _follow(kafka, [find_topics(kafka).journal], positions, stop):
        yield [_placed(record, entry) for record in records if (entry := entry_of(record))]


def follow_messages(
    kafka: KafkaSettings, positions: Positions | None, stop: threading.Event, rejects: bool = False
) -> Iterator[list[Placed[Message]]]:
    """Batches of messages, as for the journal. With None for `positions`, only new ones."""
    topics = find_topics(kafka)
    followed = [topics.recommendations, *([topics.rejected] if rejects else [])]
    for records in _follow(kafka, followed, positions, stop):
        yield [_placed(record, message) for record in records if (message := message_of(record))]


def stored_messages(kafka: KafkaSettings, topic: Topic) -> Iterator[Message]:
    """All that the topic holds now, a partition at a time."""
    with explained(kafka), Archive(kafka) as archive:
        for partition in topic.partitions:
            records = archive.read(partition, archive.start(partition), archive.end(partition))
            yield from filter(None, map(message_of, records))


def entry_of(record: Record) -> Entry | None:
    """None for bytes that some other program put in the journal. The daemon rejects those."""
    try:
        return unseal(record.value, Entry)
    except Damaged:
        return None


def message_of(record: Record) -> Message | None:
    """None for bytes that some other program put among the messages."""
    try:
        message: Message = _MESSAGES.decode(record.value or b"")
    except ValueError:
        return None
    return message


def _placed[Value](record: Record, value: Value) -> Placed[Value]:
    return Placed(record.topic, record.partition, record.offset, value)


def _follow(
    kafka: KafkaSettings, topics: list[Topic], positions: Positions | None, stop: threading.Event
) -> Iterator[list[Record]]:
    partitions = [partition for topic in topics for partition in topic.partitions]
    with explained(kafka), open_consumer(kafka) as consumer:
        consumer.assign(partitions)
        edge = consumer.end_offsets if positions is None else consumer.beginning_offsets
        for partition in partitions:
            offset = edge([partition])[partition]
            consumer.seek(partition, (positions or {}).get(partition, offset))
        yield []  # Tells the caller that nothing published from now on will be missed.
        while not stop.is_set():
            try:
                fetched = consumer.poll(timeout_ms=200)
            except OffsetOutOfRangeError as error:
                ((partition, offset),) = error.args[0].items()
                raise PdsError(f"Kafka no longer has {origin_of(partition, offset)}") from None
            yield [record for records in fetched.values() for record in records]
