"""XES event logs (IEEE 1849), read a trace at a time."""

import math
from collections.abc import Iterator
from datetime import datetime
from typing import Any

import msgspec

from pds_stream.errors import InvalidEvent
from pds_stream.formats.cells import Value, value_of, whole
from pds_stream.formats.columns import check_where, context_name
from pds_stream.formats.decisions import Decisions
from pds_stream.formats.documents import rejected
from pds_stream.formats.options import InputOptions, Item
from pds_stream.formats.sources import Source, Unreadable
from pds_stream.formats.tags import CLOSES, OPENS, STANDS_ALONE, parse_tag, tag_texts
from pds_stream.formats.times import TimeReader
from pds_stream.records.events import Outcome
from pds_stream.records.stamping import Stamper

Attributes = dict[str, Any]

MAX_DEPTH = 100
MAX_ATTRIBUTES = 20_000
_EVENTS_HELD = 10_000
_TAGS_REMEMBERED, _LONGEST_REMEMBERED = 20_000, 400
_ATTRIBUTE = 3
_SIMPLE_TYPES = ("string", "date", "int", "float", "boolean", "id")
_STANDARD_KEYS = {
    "case": "case_concept_name",
    "activity": "concept_name",
    "time": "time_timestamp",
    "score": "pds_score",
    "commander": "pds_commander",
    "team": "pds_team",
    "target": "pds_target",
    "id": "pds_id",
}


def read_xes(source: Source, options: InputOptions, stamper: Stamper) -> Iterator[Item]:
    """Events in the file's order. A trace's attributes are in the context of all its events."""
    chosen = {role: _name(key) for role, key in options.columns.items()}
    actor = chosen.get("actor", "org_resource")
    keys = {role: chosen.get(role, key) for role, key in _STANDARD_KEYS.items()}
    keys = {role: "actor" if key == actor else key for role, key in keys.items()}
    reader = _TraceReader(source.name, keys, options, stamper)
    tokens = _Tokens(actor, {"actor", *(key for role, key in keys.items() if role != "score")})
    for number, trace, events in _traces(tag_texts(source, options.encoding), tokens):
        yield from reader.read(number, trace, events)
    for role, key in chosen.items():
        if key and role in keys and keys[role] not in {*tokens.names_seen, keys["case"]}:
            raise Unreadable(f"--{role}-column names {options.columns[role]!r}; no attribute does")
    check_where(tokens.names_seen, options.where)


def _name(key: str) -> str:
    return _STANDARD_KEYS["case"] if key.lower() == "case:concept:name" else context_name(key)


class _Tokens(dict[str, tuple[int, str, str, Value]]):
    """Maps a tag's text to what it does, its element, and the attribute that it sets."""

    def __init__(self, actor: str, textual: set[str]) -> None:
        self._actor, self._textual = actor, textual
        self.names_seen: set[str] = set()

    def __missing__(self, text: str) -> tuple[int, str, str, Value]:
        does, element, key, written = parse_tag(text)
        name, value = _name(key), written.strip()
        name = "actor" if name == self._actor else name
        token: tuple[int, str, str, Value] = does, element, "", ""
        if element in _SIMPLE_TYPES and name and value:
            if name not in self.names_seen and len(self.names_seen) < MAX_ATTRIBUTES:
                self.names_seen.add(name)
            if (typed := value if name in self._textual else _typed(element, value)) != "":
                token = _ATTRIBUTE if does == STANDS_ALONE else does, element, name, typed
        if element != "date" and len(text) <= _LONGEST_REMEMBERED:
            if len(self) >= _TAGS_REMEMBERED:
                self.clear()
            self[text] = token
        return token


def _typed(element: str, text: str) -> Value:
    if element == "boolean":
        return text.lower() in ("true", "1")
    if element == "float":
        try:
            return whole(float(text)) if math.isfinite(float(text)) else ""
        except ValueError:
            return text
    return value_of(text, "point")  # Logs often file their numbers as strings.


def _traces(
    batches: Iterator[list[str]], tokens: _Tokens
) -> Iterator[tuple[int, Attributes, list[Attributes]]]:
    """Each trace's number, attributes and events. A very long trace comes in parts."""
    nesting = _Nesting()
    current = nesting.current
    for batch in batches:
        for does, element, name, value in map(tokens.__getitem__, batch):
            if does == _ATTRIBUTE:
                current[name] = value
                continue
            if name:
                current[name] = value
            if does != CLOSES:
                if element == "trace" and nesting.events:
                    yield nesting.take()
                current = nesting.open(element)
            if does != OPENS:
                current = nesting.close(element)
                if element == "trace" or len(nesting.events) >= _EVENTS_HELD:
                    yield nesting.take()
        if len(current) > MAX_ATTRIBUTES:
            raise Unreadable(f"an element has over the limit of {MAX_ATTRIBUTES:,} attributes")
    yield nesting.take()
    if nesting.elements:
        raise Unreadable(f"the XML is cut short: <{nesting.elements[-1][0]}> is never closed")
    if not nesting.is_log:
        raise Unreadable("not an XES log: it has no <log> element")


class _Nesting:
    """The open elements, and the trace and events that have been read but not yet taken."""

    def __init__(self) -> None:
        self.elements: list[tuple[str, Attributes]] = []
        self.current: Attributes = {}
        self.events: list[Attributes] = []
        self.is_log = False
        self._trace: Attributes = {}
        self._traces = self._number = 0

    def open(self, element: str) -> Attributes:
        if len(self.elements) >= MAX_DEPTH:
            raise Unreadable(f"it is nested more deeply than the limit of {MAX_DEPTH} levels")
        self.elements.append((element, self.current))
        self.current = {}
        if element == "trace":
            self._trace = self.current
            self._traces = self._number = self._traces + 1
        elif element == "log":
            self.is_log = True
        return self.current

    def close(self, element: str) -> Attributes:
        if not self.elements or self.elements[-1][0] != element:
            raise Unreadable(f"the XML is broken: </{element}> closes nothing that is open")
        if element == "event":
            self.events.append(self.current)
        self.current = self.elements.pop()[1]
        return self.current

    def take(self) -> tuple[int, Attributes, list[Attributes]]:
        """Events that stand outside every trace come as trace 0."""
        taken = self._number, self._trace, self.events
        self.events = []
        if all(element != "trace" for element, _ in self.elements):
            self._number, self._trace = 0, {}
        return taken


class _TraceReader:
    def __init__(
        self, name: str, keys: dict[str, str], options: InputOptions, stamper: Stamper
    ) -> None:
        self._name, self._options, self._stamper = name, options, stamper
        self._keys, self._commander = list(keys.values()), keys["commander"]
        self._decisions = Decisions({role: at for at, role in enumerate(keys)}, options)
        self._times = TimeReader(options)

    def read(self, number: int, trace: Attributes, events: list[Attributes]) -> Iterator[Item]:
        shared = dict(trace)
        case = shared.pop("concept_name", f"trace {number}" if number else "")
        shared.setdefault(_STANDARD_KEYS["case"], case)
        outcome: Outcome | None = None
        end: datetime | None = None
        for position, own in enumerate(events, 1):
            context = shared | own
            if self._options.by_actor and self._commander not in context:
                context[self._commander] = context.pop("actor", "")
            cells = [context.pop(key, "") for key in self._keys]
            context.pop(_STANDARD_KEYS["case"], None)
            _, _, written, score, *_ = cells
            try:
                time = self._times.read(written) if written else self._options.time
                end = max(end, time) if end and time else end or time
                for event in self._decisions.events(cells, time, context, score):
                    if isinstance(event, Outcome):
                        outcome = event
                    else:
                        yield self._stamper.stamp(event)
            except InvalidEvent as error:
                origin = f"{self._name} trace {number} event {position}"
                yield rejected(str(own), error, origin, self._options, self._stamper.time)
        if outcome:
            yield self._stamper.stamp(msgspec.structs.replace(outcome, time=end))
