"""One record in Kafka: where it is, when it came, and its reject."""

import re
import time
from datetime import UTC, datetime, timedelta
from typing import Protocol

from kafka import TopicPartition

from pds_stream.records.events import EPOCH
from pds_stream.records.messages import Rejected
from pds_stream.records.validation import reject


class Record(Protocol):
    """What we use of kafka-python's ConsumerRecord."""

    topic: str
    partition: int
    offset: int
    timestamp: int
    key: bytes | None
    value: bytes | None


def origin_of(partition: TopicPartition | Record, offset: int) -> str:
    return f"{partition.topic} partition {partition.partition} offset {offset}"


def located(origin: str) -> tuple[TopicPartition, int] | None:
    """The partition and offset, unless the origin is a file."""
    found = re.fullmatch(r"(\S+) partition (\d+) offset (\d+)", origin)
    return (TopicPartition(found[1], int(found[2])), int(found[3])) if found else None


def arrival(record: Record) -> datetime:
    """When the record was sent, unless its producer's clock is missing or ahead of ours."""
    if 0 < record.timestamp <= time.time() * 1000:
        return EPOCH + timedelta(milliseconds=record.timestamp)
    return datetime.now(UTC)


def rejection(record: Record, reason: str, quoted: bytes | None = None) -> Rejected:
    raw = quoted or record.value or b""
    return reject(raw, reason, origin_of(record, record.offset), arrival(record))
