"""Getting back the whole input behind a reject, of which the message quotes only the start."""

from collections.abc import Iterable

from msgspec.structs import replace

from pds_stream.records.events import Event
from pds_stream.records.messages import Rejected
from pds_stream.records.validation import MAX_QUOTED_CHARACTERS
from pds_stream.settings.configuration import Configuration
from pds_stream.settings.kafka import KafkaSettings
from pds_stream.stream.admission import event_in
from pds_stream.stream.archive import Archive
from pds_stream.stream.connection import explained
from pds_stream.stream.journal import event_json
from pds_stream.stream.record import located
from pds_stream.stream.topics import roles_of


def whole_inputs(kafka: KafkaSettings, rejects: Iterable[Rejected]) -> list[tuple[Rejected, bytes]]:
    topics = {*roles_of(kafka), *kafka.report_topic_names}
    with explained(kafka), Archive(kafka) as archive:
        return [(rejected, _whole_input(rejected, archive, topics)) for rejected in rejects]


def _whole_input(rejected: Rejected, archive: Archive, topics: set[str]) -> bytes:
    """The record itself if the quotation was cut or garbled, and Kafka still has it."""
    quoted = rejected.input
    inexact = len(quoted) >= MAX_QUOTED_CHARACTERS or "\N{REPLACEMENT CHARACTER}" in quoted
    if inexact and (place := located(rejected.origin)):
        partition, offset = place
        if partition.topic in topics and offset >= archive.start(partition):
            for record in archive.read(partition, offset, offset + 1):
                return event_json(record) or record.value or b""
    return quoted.encode()


def revived(rejected: Rejected, raw: bytes, config: Configuration) -> Event:
    """The event under an id that is the same each time, so that resending twice does no harm."""
    place = located(rejected.origin)
    event = event_in(raw, place[0].topic if place else "", config)
    return replace(event, id=event.id or rejected.id, time=event.time or rejected.time)
