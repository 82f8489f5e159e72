"""Getting back the whole input behind a reject, of which the message quotes only the start."""

import re
from collections.abc import Iterable

from msgspec.structs import replace

from pds_stream.records.events import Event
from pds_stream.records.messages import Rejected
from pds_stream.records.validation import MAX_QUOTED_CHARACTERS, validate
from pds_stream.settings.engine import Settings
from pds_stream.settings.kafka import KafkaSettings
from pds_stream.stream.archive import Archive
from pds_stream.stream.connection import explained
from pds_stream.stream.journal import event_json
from pds_stream.stream.topics import Topics

_ORIGIN = re.compile(r"(\S+) partition (\d+) offset (\d+)")


def whole_inputs(
    kafka: KafkaSettings, topics: Topics, rejects: Iterable[Rejected]
) -> list[tuple[Rejected, bytes]]:
    with explained(kafka), Archive(kafka) as archive:
        return [(rejected, _whole_input(rejected, archive, topics)) for rejected in rejects]


def _whole_input(rejected: Rejected, archive: Archive, topics: Topics) -> bytes:
    """The record itself if the quotation was cut and Kafka still has it."""
    origin = _ORIGIN.fullmatch(rejected.origin)
    inputs = {topic.name: topic for topic in (topics.documents, topics.actions, topics.journal)}
    if len(rejected.input) >= MAX_QUOTED_CHARACTERS and origin and origin[1] in inputs:
        partition, offset = inputs[origin[1]].partition(int(origin[2])), int(origin[3])
        if offset >= archive.start(partition):
            for record in archive.read(partition, offset, offset + 1):
                return event_json(record) or record.value or b""
    return rejected.input.encode()


def revived(rejected: Rejected, raw: bytes, settings: Settings) -> Event:
    """The event under an id that is the same each time, so that resending twice does no harm."""
    event = validate(raw, settings.zone)
    return replace(event, id=event.id or rejected.id, time=event.time or rejected.time)
