"""All-or-nothing writes, guarded against the faults of kafka-python's transactions."""

import threading
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from typing import NamedTuple

import msgspec
from kafka import TopicPartition
from kafka.errors import KafkaTimeoutError

from pds_stream.records.messages import Message, Rejected
from pds_stream.settings.kafka import KafkaSettings
from pds_stream.stream.connection import discard, offset_of, open_producer
from pds_stream.stream.topics import Topic

_NAME_CHARACTERS = 500


class Outgoing(NamedTuple):
    partition: TopicPartition
    key: bytes
    value: bytes | None


def addressed(message: Message, topic: Topic) -> Outgoing:
    team = message.team[:_NAME_CHARACTERS]
    if isinstance(message, Rejected):
        # Its names are whatever the input said. Once they are cut, it fits a default topic.
        cause = message.cause and message.cause[:_NAME_CHARACTERS]
        message = msgspec.structs.replace(message, team=team, cause=cause)
    return Outgoing(topic.partition_of(team), team.encode(), msgspec.json.encode(message))


class Writer:
    """The only writer for one consumed partition: making it fences off every earlier one.

    After any error it must be closed, for a commit that timed out may yet have succeeded.
    """

    def __init__(self, kafka: KafkaSettings, consumed: TopicPartition) -> None:
        self._timeout = kafka.timeout_seconds
        self._producer = open_producer(
            kafka,
            # Under our prefix, as another deployment may read the same topic.
            transactional_id=f"{kafka.prefix}.writer:{consumed.topic}:{consumed.partition}",
            transaction_timeout_ms=round(2 * self._timeout * 1000),
            retry_backoff_ms=20,
            linger_ms=1_000,  # Every write ends in a flush.
        )
        self._open = False
        try:
            self._producer.init_transactions()
        except BaseException:
            self.close()
            raise

    def write(self, records: Iterable[Outgoing]) -> list[int]:
        """Add to the transaction, and give the records' offsets."""
        if not self._open:
            self._producer.begin_transaction()
            self._open = True
        sent = [
            (topic, self._producer.send(topic, value, key, partition=number))
            for (topic, number), key, value in records
        ]
        self._producer.flush(self._timeout)
        # A commit would succeed even though a record had expired unsent.
        return [offset_of(future, topic, self._timeout) for topic, future in sent]

    def commit(self) -> None:
        _within(self._timeout, self._producer.commit_transaction)
        self._open = False

    def close(self) -> None:
        discard(self._producer)


def _within(seconds: float, call: Callable[[], object]) -> None:
    """Put a deadline on a call that has none, and can hang for good after an outage."""
    outcome: Future[object] = Future()

    def attempt() -> None:
        try:
            outcome.set_result(call())
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=attempt, daemon=True).start()
    try:
        outcome.result(seconds)
    except TimeoutError:
        raise KafkaTimeoutError(f"a commit got no answer in {seconds:g} s") from None
