"""Following the journal and the messages, for programs beside the daemon."""

import threading
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import msgspec
from kafka.errors import OffsetOutOfRangeError

from pds_stream.errors import PdsError
from pds_stream.records.messages import Message
from pds_stream.settings.kafka import KafkaSettings
from pds_stream.stream.archive import Archive
from pds_stream.stream.connection import (
    explained,
    open_consumer,
)
from pds_stream.stream.journal import Entry, entry_of
from pds_stream.stream.record import Record, origin_of
from pds_stream.stream.topics import Topic, find_topic

Positions = Mapping[tuple[str, int], int]

_MESSAGES = msgspec.json.Decoder(Message)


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
    for records in _follow(kafka, [find_topic(kafka, "journal")], positions, stop):
        yield [_placed(record, entry) for record in records if (entry := entry_of(record))]


def follow_messages(
    kafka: KafkaSettings, positions: Positions | None, stop: threading.Event, rejects: bool = False
) -> Iterator[list[Placed[Message]]]:
    """Batches of messages, as for the journal. With None for `positions`, only new ones."""
    roles = ["recommendations", "rejected"] if rejects else ["recommendations"]
    followed = [find_topic(kafka, role) for role in roles]
    for records in _follow(kafka, followed, positions, stop):
        yield [_placed(record, message) for record in records if (message := _message_of(record))]


def stored_messages(kafka: KafkaSettings, topic: Topic) -> Iterator[Message]:
    """All that the topic holds now, a partition at a time."""
    with explained(kafka), Archive(kafka) as archive:
        for partition in topic.partitions:
            records = archive.read(partition, archive.start(partition), archive.end(partition))
            yield from filter(None, map(_message_of, records))


def _message_of(record: Record) -> Message | None:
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
