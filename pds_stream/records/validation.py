"""Raw input to typed events, or to a reason that names the field."""

import json
import math
import re
from collections.abc import Mapping
from datetime import UTC, datetime, tzinfo
from typing import Any, get_args

import msgspec

from pds_stream.errors import InvalidEvent
from pds_stream.records.events import DEFAULT_TEAM, EPOCH, MAX_EVENT_BYTES, BaseEvent, Event
from pds_stream.records.messages import Rejected, stable_id

RawEvent = bytes | str | Mapping[str, Any] | Event

MAX_QUOTED_CHARACTERS = 100_000
_EVENT_TYPES: dict[str, type[Event]] = {
    kind.__struct_config__.tag: kind for kind in get_args(Event)
}
_LIVE_TYPES = [kind for kind in _EVENT_TYPES if kind != "settings"]
_OBJECTS = (dict, Mapping)  # The usual kind is tried first: an abstract one is slow to check.
_OWNERS = ("team", "id")
_ID_FIELDS = ("id", "episode", "document")
_YEARS = range(1000, 9000)  # Leaves room to add any window to a time.


def validate(raw: RawEvent, zone: tzinfo = UTC, recorded: bool = False) -> Event:
    """Check an input. Times with no offset are in `zone`; every time comes back in UTC.

    Settings name files on this machine, so only a `recorded` timeline may change them.
    """
    fields = _fields_of(raw)
    kind = fields.get("type")
    if not isinstance(kind, str) or kind not in (_EVENT_TYPES if recorded else _LIVE_TYPES):
        found = "is missing" if kind is None else f"cannot be {kind!r:.60}"
        raise InvalidEvent(f"`type` {found}; use one of {', '.join(_LIVE_TYPES)}")
    _tidy(fields, zone)
    try:
        event = msgspec.convert(fields, _EVENT_TYPES[kind])
        size = len(msgspec.json.encode(event))
    except msgspec.ValidationError as error:
        raise InvalidEvent(_field_first(str(error), fields)) from None
    except UnicodeEncodeError:
        raise InvalidEvent(f"`{_broken_field(fields)}` holds half of a surrogate pair") from None
    _check_size(size)
    return event


def zoned(time: datetime, zone: tzinfo) -> datetime:
    """A time with no offset is in `zone`."""
    return time if time.tzinfo else time.replace(tzinfo=zone)


def reject(raw: object, reason: str, origin: str, time: datetime = EPOCH) -> Rejected:
    """The message for a bad input, under its own team and id where those can be read."""
    try:
        fields = _fields_of(raw)
    except InvalidEvent:
        fields = {}
    team, cause = (_quoted(v) if isinstance(v, str) else None for v in map(fields.get, _OWNERS))
    quoted = _quoted(raw)
    return Rejected(
        id=stable_id("rej", origin, quoted),
        time=time,
        team=team or DEFAULT_TEAM,
        cause=cause,
        reason=_quoted(reason),
        origin=origin,
        input=quoted,
    )


def _quoted(raw: object) -> str:
    if isinstance(raw, bytes):
        return raw[: 4 * MAX_QUOTED_CHARACTERS].decode(errors="replace")[:MAX_QUOTED_CHARACTERS]
    if not isinstance(raw, str):
        try:
            raw = json.dumps(raw, default=str, skipkeys=True, ensure_ascii=False)
        except ValueError, RecursionError:
            raw = "(an input nested too deeply to print)"
    return raw[:MAX_QUOTED_CHARACTERS].encode(errors="replace").decode()


def _check_size(size: int) -> None:
    if size > MAX_EVENT_BYTES:
        raise InvalidEvent(f"the event is larger than the limit of {MAX_EVENT_BYTES:,} bytes")


def _fields_of(raw: object) -> dict[str, Any]:
    """The input's fields, without those that are null."""
    if isinstance(raw, (bytes, str)):
        _check_size(len(raw))
        try:
            raw = json.loads(raw)
        except (ValueError, RecursionError) as error:
            raise InvalidEvent(f"not JSON: {error}") from None
    elif isinstance(raw, BaseEvent):
        raw = {"type": raw.type, **msgspec.structs.asdict(raw)}
    if not isinstance(raw, _OBJECTS):
        raise InvalidEvent(f"an event is a JSON object with a `type`, not a {type(raw).__name__}")
    return {name: value for name, value in raw.items() if value is not None}


def _tidy(fields: dict[str, Any], zone: tzinfo) -> None:
    """Accept what programs really send: whole numbers as ids, and null or NaN for "unknown"."""
    for name in _ID_FIELDS:
        if type(fields.get(name)) is int:
            fields[name] = str(fields[name])
    if isinstance(cited := fields.get("documents"), list):
        fields["documents"] = [str(id_) if type(id_) is int else id_ for id_ in cited]
    if "time" in fields:
        fields["time"] = _utc(fields["time"], zone)
    if isinstance(context := fields.get("context"), _OBJECTS):
        tidied = fields["context"] = dict(context)
        for name, value in context.items():
            if type(value) is str:
                continue
            if value is None or (isinstance(value, float) and not math.isfinite(value)):
                del tidied[name]
            elif type(value) is not float:
                tidied[name] = _plain(value)
    if "score" in fields:
        score = fields["score"] = _plain(fields["score"])
        if isinstance(score, float) and not math.isfinite(score):
            raise InvalidEvent(f"`score` must be a finite number, not {score}")


def _plain(value: Any) -> Any:
    """A numpy scalar as its Python value; an integer too wide to be a quantity as text."""
    if getattr(value, "shape", None) == ():
        value = value.item()
    return str(value) if type(value) is int and abs(value) >= 2**63 else value


def _utc(value: Any, zone: tzinfo) -> datetime:
    try:
        time = value if isinstance(value, datetime) else datetime.fromisoformat(value)
    except TypeError, ValueError:
        time = None
    if time is None or time.year not in _YEARS:
        raise InvalidEvent(
            f"`time` must be ISO 8601, such as 2013-11-10T02:00:00Z, not {value!r:.60}"
        )
    return zoned(time, zone).astimezone(UTC)


def _field_first(complaint: str, fields: Mapping[str, Any]) -> str:
    """Reword msgspec's complaint so that it starts with the field."""
    if missing := re.search(r"missing required field (`\w+`)", complaint):
        return f"{missing[1]} is required in an event of type {fields['type']}"
    problem, _, path = complaint.partition(" - at ")
    field = path.replace("$.", "").replace("`key` in ", "a name in ")
    if field == "`context[...]`":
        nested = (k for k, v in fields["context"].items() if not isinstance(v, str | int | float))
        field = f"`context.{next(nested, '*')}`"
    return f"{field or 'the event'}: {problem[:1].lower()}{problem[1:200]}"


def _broken_field(fields: Mapping[str, Any]) -> str:
    surrogate = re.compile("[\ud800-\udfff]")
    return next(
        name
        for name, value in fields.items()
        if surrogate.search(json.dumps([name, value], default=str, ensure_ascii=False))
    )
