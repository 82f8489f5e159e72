"""The event in an input record, as other programs' producers write it."""

import json
from contextlib import suppress

from msgspec.structs import replace

from pds_stream.errors import InvalidEvent
from pds_stream.records.events import Event
from pds_stream.records.messages import Rejected, stable_id
from pds_stream.records.packing import pack
from pds_stream.records.validation import RawEvent, validate
from pds_stream.settings.configuration import Configuration
from pds_stream.stream.record import Record, arrival, origin_of, rejection

_REGISTRY_MARK, _REGISTRY_BYTES = b"\0", 5  # A schema registry's clients put an id first.


def admit(record: Record, config: Configuration) -> Event | Rejected:
    """The event with its id and time, or why there is none."""
    try:
        event = event_in(record.value, record.topic, config)
        pack(event)  # JSON can hold what the journal cannot, such as a 65-bit number.
    except InvalidEvent as error:
        return rejection(record, str(error))
    except Exception as error:  # Whatever the bytes are, they must not stop the worker.
        return rejection(record, f"not readable as an event ({type(error).__name__})")
    id_ = event.id or stable_id("evt", origin_of(record, record.offset), record.timestamp)
    return replace(event, id=id_, time=event.time or arrival(record))


def event_in(value: bytes | None, topic: str, config: Configuration) -> Event:
    text = _json_in(value)
    raw: RawEvent = text
    if topic in config.kafka.report_topic_names:
        with suppress(ValueError, TypeError, RecursionError):  # Validation says what is wrong.
            raw = {"type": "document"} | json.loads(text)
    event = validate(raw, config.settings.zone)
    if (served := config.daemon.team_names) and event.team not in served:
        raise InvalidEvent(f"`team` {event.team!r:.60} is not among those in daemon.teams")
    return event


def _json_in(value: bytes | None) -> bytes:
    if not value:
        raise InvalidEvent("the record has no value")
    if not value.startswith(_REGISTRY_MARK):
        return value
    if (body := value[_REGISTRY_BYTES:]).startswith(b"{"):
        return body
    raise InvalidEvent("not JSON in UTF-8: it looks like Avro or Protobuf, which are not read")
