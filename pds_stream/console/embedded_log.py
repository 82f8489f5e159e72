"""The log of a console that runs alone, in SQLite."""

import threading
from collections.abc import Iterator, Sequence
from pathlib import Path

import msgspec
from msgspec import structs

from pds_stream.console.database import open_database, scrub
from pds_stream.console.log import BATCH
from pds_stream.errors import PdsError
from pds_stream.reading.parser import parse_documents
from pds_stream.records.events import Document, Event, Reconfiguration
from pds_stream.records.packing import pack
from pds_stream.settings.configuration import changed_settings
from pds_stream.settings.engine import Settings
from pds_stream.stream.envelope import seal, unseal
from pds_stream.stream.history import Opening
from pds_stream.stream.journal import Entry
from pds_stream.stream.subscriber import Placed, Positions

LOG_VERSION = 1
_SCHEMA = """
    CREATE TABLE log (
        offset INTEGER PRIMARY KEY AUTOINCREMENT, team TEXT, commander TEXT, entry BLOB NOT NULL
    )
"""


class EmbeddedLog:
    name = "embedded log"

    def __init__(self, path: Path, settings: Settings) -> None:
        self._database = open_database(path, _SCHEMA, LOG_VERSION, durable=True)
        self._settings = changed_settings(settings)
        self._recorded: dict[str, dict[str, object]] = {}
        self._grown = threading.Condition()
        self._closed = False

    def append(self, events: Sequence[Event]) -> None:
        rows = []
        for event in events:
            if isinstance(event, Reconfiguration):
                self._recorded[event.team] = event.settings
            else:
                entry = Entry(event, settings=self._recorded.get(event.team, self._settings))
                rows.append((event.team, getattr(event, "commander", None), seal(entry)))
        with self._grown:
            if self._closed:
                raise PdsError("The log has just closed, and nothing was stored. Try again.")
            with self._database:
                self._database.executemany("INSERT INTO log VALUES (NULL, ?, ?, ?)", rows)
            self._grown.notify_all()

    def follow(self, positions: Positions, stop: threading.Event) -> Iterator[list[Placed[Entry]]]:
        offset = positions.get((self.name, 0), 0)
        select = "SELECT offset, entry FROM log WHERE offset >= ? ORDER BY offset LIMIT ?"
        while not stop.is_set():
            with self._grown:
                if not (rows := self._database.execute(select, (offset, BATCH)).fetchall()):
                    self._grown.wait(0.2)
            entries = _parsed([unseal(data, Entry) for _, data in rows])
            yield [Placed(self.name, 0, row[0], e) for row, e in zip(rows, entries, strict=True)]
            offset = rows[-1][0] + 1 if rows else offset

    def identity(self) -> str:
        return self.name

    def reaches(self, positions: Positions) -> bool:
        """False where this is an older copy of the log that was read that far, or a new one."""
        with self._grown:
            [last] = self._database.execute("SELECT MAX(seq) FROM sqlite_sequence").fetchone()
        return positions.get((self.name, 0), 0) <= int(last or 0) + 1

    def opening(self) -> Opening:
        return Opening()

    def backlog(self, positions: Positions) -> int:
        with self._grown:
            if self._closed:
                return 0
            [last] = self._database.execute("SELECT MAX(offset) FROM log").fetchone()
        return max(0, (last or 0) + 1 - positions.get((self.name, 0), 1))

    def forget(self, team: str, commander: str, before: int) -> None:
        theirs = "DELETE FROM log WHERE team = ? AND commander = ? AND offset < ?"
        with self._grown:
            with self._database:
                self._database.execute(theirs, (team, commander, before))
            scrub(self._database)

    def close(self) -> None:
        with self._grown:
            self._closed = True
            self._database.close()


def _parsed(entries: list[Entry]) -> list[Entry]:
    """Parse a batch's documents together, before any view has to wait for them."""
    waiting = [at for at, entry in enumerate(entries) if isinstance(entry.event, Document)]
    if waiting and all(entries[at].settings == entries[0].settings for at in waiting):
        documents = [entry.event for entry in entries if isinstance(entry.event, Document)]
        try:
            parses = parse_documents(documents, msgspec.convert(entries[0].settings, Settings))
        except Exception:  # The fold parses them singly, and so finds the one to blame.
            return entries
        for at, parse in zip(waiting, parses, strict=True):
            entries[at] = structs.replace(entries[at], parse=pack(parse))
    return entries
