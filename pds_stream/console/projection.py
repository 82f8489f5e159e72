"""History in SQLite: full text, messages and every figure's past, which the core does not keep."""

import uuid
from collections.abc import Iterable, Mapping
from datetime import datetime
from pathlib import Path
from typing import Any

import msgspec
from msgspec import structs

from pds_stream.advice.shelf import subject, weight
from pds_stream.console.database import open_database, scrub
from pds_stream.records import events
from pds_stream.records.messages import Message, Rejected
from pds_stream.records.packing import pack
from pds_stream.records.readings import Reading, Report
from pds_stream.team import Step

PROJECTION_VERSION = 2
Partition = tuple[str, int]

_SCHEMA = """
    CREATE TABLE reports (team, id, document BLOB, reading BLOB, PRIMARY KEY (team, id));
    CREATE TABLE struck (team, document, claim);
    CREATE INDEX struck_by_document ON struck (team, document);
    CREATE TABLE changes (
        team, number INTEGER, subject, cause, weight REAL, time, change BLOB,
        PRIMARY KEY (team, number)
    );
    CREATE INDEX changes_by_cause ON changes (team, cause, weight);
    CREATE INDEX changes_by_subject ON changes (team, subject, number);
    CREATE TABLE messages (
        team, number INTEGER, id, kind, commander, episode, body BLOB, PRIMARY KEY (team, number)
    );
    CREATE INDEX messages_by_kind ON messages (team, kind, commander, number);
    CREATE INDEX messages_by_episode ON messages (team, kind, commander, episode, number);
    CREATE TABLE counters (team, name, last INTEGER, PRIMARY KEY (team, name));
    CREATE TABLE verdicts (
        team, commander, message, verdict, PRIMARY KEY (team, commander, message)
    );
    CREATE TABLE steps (number INTEGER PRIMARY KEY, team, commander, episode, event BLOB);
    CREATE INDEX steps_by_team ON steps (team);
    CREATE INDEX steps_by_episode ON steps (team, episode);
    CREATE TABLE episodes (
        team, commander, episode, latest, PRIMARY KEY (team, commander, episode)
    );
    CREATE INDEX episodes_by_recency ON episodes (team, commander, latest);
    CREATE TABLE commanders (team, commander, latest, PRIMARY KEY (team, commander));
    CREATE TABLE tallies (team, type, count INTEGER, PRIMARY KEY (team, type));
    CREATE TABLE positions (stage, topic, partition, offset, PRIMARY KEY (stage, topic, partition));
    CREATE TABLE snapshots (team PRIMARY KEY, payload BLOB, resume INTEGER);
    CREATE TABLE skipped (partition, offset);
    CREATE TABLE labels (name PRIMARY KEY, value)
"""
_PERSONAL = ("messages", "verdicts", "steps", "episodes", "commanders")


class Projection:
    """Writes are committed by `advance`, together with the positions that they reach.

    `run` names this history, so that a browser can tell it from another at the same address.
    """

    def __init__(self, path: Path) -> None:
        self._database = open_database(path, _SCHEMA, PROJECTION_VERSION, durable=False)
        self.run = self.label("run", uuid.uuid4().hex)

    def label(self, name: str, value: str) -> str:
        """The value first given under this name."""
        self.rows("INSERT OR IGNORE INTO labels VALUES (?, ?)", name, value)
        self._database.commit()
        [[first]] = self.rows("SELECT value FROM labels WHERE name = ?", name)
        return str(first)

    def rows(self, sql: str, *values: object) -> list[Any]:
        return self._database.execute(sql, values).fetchall()

    def record(self, event: events.Event, step: Step) -> None:
        if step.duplicate:
            return
        team = event.team
        self.rows(
            "INSERT INTO tallies VALUES (?, ?, 1) ON CONFLICT DO UPDATE SET count = count + 1",
            team,
            event.type,
        )
        for change in step.changes:
            about = subject(change), event.id, weight(change), _iso(event.time)
            self._append("changes", team, *about, pack(change))
        for message in step.messages:
            self.record_message(message)
        match event:
            case events.Document():
                self._record_report(event, step)
            case events.Retraction():
                self._insert("struck", team, event.document, event.claim)
            case events.Feedback():
                self._insert("verdicts", team, event.commander, event.recommendation, event.verdict)
            case events.Erasure():
                for table in _PERSONAL:
                    theirs = f"DELETE FROM {table} WHERE team = ? AND commander = ?"
                    self.rows(theirs, team, event.commander)
            case events.Action() | events.Observation() | events.Query() | events.Outcome():
                self._record_step(event)

    def record_message(self, message: Message) -> None:
        body = msgspec.json.encode(message)
        if isinstance(message, Rejected):
            self._append("messages", message.team, message.id, message.type, None, None, body)
            return
        kind = "alert" if getattr(message, "headline", None) else message.type
        about = message.commander, message.episode
        self._append("messages", message.team, message.id, kind, *about, body)
        for withdrawn in getattr(message, "withdraws", ()):
            self._insert("verdicts", message.team, "", withdrawn, "withdrawn")

    def _record_report(self, document: events.Document, step: Step) -> None:
        report, team = step.report, document.team
        self._insert("reports", team, document.id, pack(document), pack(_brief(report)))
        if report is None:
            return
        for superseded in document.supersedes:
            self._insert("struck", team, superseded, None)

    def _record_step(self, event: events.EpisodeEvent) -> None:
        who = event.team, event.commander
        number = self._insert("steps", None, *who, event.episode, pack(event))
        self._insert("commanders", *who, number)
        if isinstance(event, events.Outcome):
            ended = "DELETE FROM episodes WHERE team = ? AND commander = ? AND episode = ?"
            self.rows(ended, *who, event.episode)
        else:
            self._insert("episodes", *who, event.episode, number)

    def positions(self, stage: str) -> dict[Partition, int]:
        """How far the views have got ("projected"), or the snapshots ("saved")."""
        found = self.rows("SELECT topic, partition, offset FROM positions WHERE stage = ?", stage)
        return {(topic, partition): offset for topic, partition, offset in found}

    def advance(self, stage: str, positions: Mapping[Partition, int]) -> None:
        for partition, offset in positions.items():
            self._insert("positions", stage, *partition, offset)
        self._database.commit()

    def save(self, team: str, payload: bytes, resume: int) -> None:
        self._insert("snapshots", team, payload, resume)

    def skip(self, entries: Iterable[tuple[int, int]]) -> None:
        for partition, offset in entries:
            self._insert("skipped", partition, offset)
        self._database.commit()

    def roll_back(self) -> None:
        self._database.rollback()

    def scrub(self) -> None:
        self._database.commit()
        scrub(self._database)

    def close(self) -> None:
        self._database.close()

    def _append(self, table: str, team: str, *values: object) -> None:
        """Clients see these numbers, so each team has its own, and none is ever used again."""
        count = "INSERT INTO counters VALUES (?, ?, 1) ON CONFLICT DO UPDATE SET last = last + 1"
        [[number]] = self.rows(f"{count} RETURNING last", team, table)
        self._insert(table, team, number, *values)

    def _insert(self, table: str, *values: object) -> int | None:
        marks = ", ".join("?" * len(values))
        statement = f"INSERT OR REPLACE INTO {table} VALUES ({marks})"
        return self._database.execute(statement, values).lastrowid


def _brief(report: Report | None) -> Reading:
    """The part of a reading that a person looks at."""
    return structs.replace(report.reading, relations=(), concepts=()) if report else Reading()


def _iso(time: datetime | None) -> str:
    return (time or events.EPOCH).isoformat()
