"""Data that Kafka no longer has stops a worker, unless its operator has accepted the loss."""

import logging

from kafka import TopicPartition

from pds_stream.errors import PdsError
from pds_stream.stream.archive import Archive
from pds_stream.stream.record import origin_of

log = logging.getLogger(__name__)


def surviving(archive: Archive, partition: TopicPartition, offset: int, accept_loss: bool) -> int:
    """The offset if Kafka still has it, or else, if a loss is accepted, the first that it has."""
    start, end = archive.start(partition), archive.end(partition)
    if start <= offset <= end:
        return offset
    needed = origin_of(partition, offset)
    report_loss(f"{needed} is needed next, but Kafka now has offsets {start} to {end}", accept_loss)
    return start


def report_loss(what: str, accept_loss: bool) -> None:
    if not accept_loss:
        raise PdsError(
            f"data was lost: {what}. To go on without it, use `pds-stream run --accept-loss` once."
        )
    log.error("accepting a loss", extra={"cause": what})
