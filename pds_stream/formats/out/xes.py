"""Episodes as an XES log, for process-mining tools."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby
from xml.sax.saxutils import escape

from pds_stream.dtm.state import ASK
from pds_stream.formats.options import Item
from pds_stream.formats.out.escaping import one_line
from pds_stream.formats.scratch import pack_item, scratch_database, unpack_item
from pds_stream.records.events import (
    DEFAULT_TEAM,
    Action,
    EpisodeEvent,
    Erasure,
    Observation,
    Outcome,
    Query,
)

_EXTENSIONS = {"Concept": "concept", "Time": "time", "Organizational": "org"}
_OPENING = [
    '<?xml version="1.0" encoding="UTF-8"?>',
    '<log xes.version="1849.2016" xmlns="http://www.xes-standard.org/">',
    *(
        f'  <extension name="{name}" prefix="{prefix}" '
        f'uri="http://www.xes-standard.org/{prefix}.xesext"/>'
        for name, prefix in _EXTENSIONS.items()
    ),
    '  <global scope="event"><string key="concept:name" value=""/></global>',
    '  <classifier name="Activity" keys="concept:name"/>',
]
_RESERVED = ("concept:", "time:", "org:resource", "pds:")
_TYPES = {bool: "boolean", int: "int", float: "float", str: "string"}
_SCHEMA = """
    CREATE TABLE steps (team, id, episode, commander, event BLOB, UNIQUE (team, id));
    CREATE INDEX by_commander ON steps (team, commander);
"""
_BY_EPISODE = """
    SELECT team, episode, event FROM (
        SELECT *, rowid AS step, MIN(rowid) OVER (PARTITION BY team, episode) AS first
        FROM steps WHERE event IS NOT NULL
    ) ORDER BY first, step
"""


def xes_lines(items: Iterable[Item]) -> Iterator[str]:
    """A trace for each episode. Repeated ids and erased commanders are left out."""
    with scratch_database(_SCHEMA) as database:
        for item in items:
            if isinstance(item, EpisodeEvent):
                row = (item.team, item.id or None, item.episode, item.commander, pack_item(item))
                database.execute("INSERT OR IGNORE INTO steps VALUES (?, ?, ?, ?, ?)", row)
            elif isinstance(item, Erasure):
                forget = "UPDATE steps SET event = NULL WHERE team = ? AND commander = ?"
                database.execute(forget, (item.team, item.commander))
        yield from _OPENING
        for (team, episode), rows in groupby(database.execute(_BY_EPISODE), lambda row: row[:2]):
            yield from _trace(team, episode, [unpack_item(row[2]) for row in rows])
        yield "</log>"


def _trace(team: str, episode: str, events: list[Item]) -> Iterator[str]:
    if not any(isinstance(event, Action | Query) for event in events):
        return
    scores = [event.score for event in events if isinstance(event, Outcome)]
    own_team = None if team == DEFAULT_TEAM else team
    about = {"concept:name": episode, "pds:team": own_team, "pds:score": (scores or [None])[-1]}
    yield "  <trace>"
    yield from _attributes(about, "    ")
    observed: dict[str, object] = {}
    for event in events:
        if isinstance(event, Observation):
            observed |= event.context  # It is no step of its own, so the next step carries it.
        elif isinstance(event, Action | Query):
            yield from _event(event, observed)
            observed = {}
    yield "  </trace>"


def _event(event: Action | Query, observed: dict[str, object]) -> Iterator[str]:
    context = observed | (event.context if isinstance(event, Action) else {})
    standard = {
        "concept:name": event.action if isinstance(event, Action) else ASK,
        "org:resource": str(context.pop("actor", event.commander)),
        "pds:commander": event.commander,
        "pds:target": event.target if isinstance(event, Action) else event.text,
        "pds:id": event.id or None,
    }
    others = {f"context {k}" if k.startswith(_RESERVED) else k: v for k, v in context.items()}
    yield "    <event>"
    if event.time:
        yield f'      <date key="time:timestamp" value="{event.time.isoformat()}"/>'
    yield from _attributes(standard | others, "      ")
    yield "    </event>"


def _attributes(attributes: Mapping[str, object], indent: str) -> Iterator[str]:
    for key, value in attributes.items():
        if value is not None:
            text = str(value).lower() if isinstance(value, bool) else str(value)
            yield f'{indent}<{_TYPES[type(value)]} key="{_quoted(key)}" value="{_quoted(text)}"/>'


def _quoted(text: str) -> str:
    return escape(one_line(text), {'"': "&quot;"})
