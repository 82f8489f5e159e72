"""Bodies of requests to valid events: all of them, or none."""

import json
import tempfile
import uuid
from datetime import datetime, tzinfo
from itertools import islice
from pathlib import Path, PureWindowsPath

from msgspec import structs
from starlette.exceptions import HTTPException

from pds_stream.errors import InvalidEvent, PdsError
from pds_stream.formats.inputs import InputOptions, read_events
from pds_stream.records.events import Event, Reconfiguration
from pds_stream.records.messages import Rejected
from pds_stream.records.validation import validate

MAX_EVENTS = 100_000
_NOTHING_STORED = "Nothing was stored."


def events_in_lines(body: bytes, team: str, zone: tzinfo) -> list[Event]:
    """JSON Lines. An event that names no team is for `team`."""
    events = []
    for number, line in enumerate(body.splitlines(), 1):
        if line.strip():
            try:
                event = validate(line, zone)
            except InvalidEvent as error:
                raise HTTPException(422, f"line {number}: {error}. {_NOTHING_STORED}") from None
            unnamed = event.team != team and json.loads(line).get("team") is None
            events.append(structs.replace(event, team=team) if unnamed else event)
            _check_count(len(events))
    return _some(events)


def events_in_file(body: bytes, name: str, options: InputOptions) -> list[Event]:
    """Any file that the command line reads."""
    name = PureWindowsPath(name).name.replace("\0", "").lstrip(".")[-60:] or "upload"
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, name)).write_bytes(body)
        try:
            items = list(islice(read_events([str(path)], options), MAX_EVENTS + 1))
        except PdsError as error:
            raise HTTPException(422, str(error).replace(str(path), name)) from None
    _check_count(len(items))
    events: list[Event] = []
    for item in items:
        if isinstance(item, Rejected):
            origin = item.origin.replace(str(path), name)
            raise HTTPException(422, f"{origin}: {item.reason}. {_NOTHING_STORED}")
        if isinstance(item, Reconfiguration):
            raise HTTPException(422, f"{name}: `type` cannot be settings here. {_NOTHING_STORED}")
        events.append(item)
    return _some(events)


def stamped(event: Event, now: datetime) -> Event:
    """A live event gets its id and time once, on entry."""
    return structs.replace(event, id=event.id or uuid.uuid4().hex, time=event.time or now)


def _check_count(count: int) -> None:
    if count > MAX_EVENTS:
        raise HTTPException(413, f"One request holds at most {MAX_EVENTS:,} events.")


def _some(events: list[Event]) -> list[Event]:
    if not events:
        raise HTTPException(422, "The body holds no event. Send one JSON object a line.")
    return events
