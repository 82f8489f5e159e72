"""What a follower has delivered, on disk."""

import sqlite3
from collections.abc import Iterable, Mapping
from hashlib import blake2b
from pathlib import Path

from pds_stream.errors import PdsError
from pds_stream.formats.options import Item
from pds_stream.records.messages import Rejected

_SCHEMA = """
    PRAGMA locking_mode = EXCLUSIVE;
    BEGIN EXCLUSIVE;
    CREATE TABLE IF NOT EXISTS delivered (digest INTEGER PRIMARY KEY);
    CREATE TABLE IF NOT EXISTS marks (name TEXT PRIMARY KEY, mark TEXT NOT NULL);
    COMMIT;
"""


class Cursor:
    """A digest of every delivered item, and a mark for each source that was read to its end.

    Remembering items, not offsets, makes it safe to read anything again: a rotated, restored or
    edited file, or a feed that lists old entries. It takes about 16 bytes an item.
    """

    def __init__(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        self._database = sqlite3.connect(path, timeout=0, check_same_thread=False)
        try:
            self._database.executescript(_SCHEMA)
        except sqlite3.Error as error:
            self.close()
            busy = error.sqlite_errorcode == sqlite3.SQLITE_BUSY
            problem = "another follower is using it" if busy else error
            raise PdsError(f"cannot open the cursor {path}: {problem}") from None

    def close(self) -> None:
        self._database.close()

    def undelivered(self, items: Iterable[Item]) -> list[Item]:
        firsts: dict[int, Item] = {}
        for item in items:
            firsts.setdefault(_digest(item), item)
        query = "SELECT 1 FROM delivered WHERE digest = ?"
        return [
            item
            for digest, item in firsts.items()
            if not self._database.execute(query, (digest,)).fetchone()
        ]

    def mark(self, name: str) -> str | None:
        row = self._database.execute("SELECT mark FROM marks WHERE name = ?", (name,)).fetchone()
        return str(row[0]) if row else None

    def save(self, items: Iterable[Item], marks: Mapping[str, str]) -> None:
        try:
            with self._database as database:
                digests = ((_digest(item),) for item in items)
                database.executemany("INSERT OR IGNORE INTO delivered VALUES (?)", digests)
                database.executemany("INSERT OR REPLACE INTO marks VALUES (?, ?)", marks.items())
        except sqlite3.Error as error:
            raise PdsError(f"cannot save the cursor: {error}") from None


def _digest(item: Item) -> int:
    # A bad line is known by its words, since rotation changes the name of its file.
    said = (item.reason, item.input or item.origin) if isinstance(item, Rejected) else item.id
    digest = blake2b(ascii((item.team, said)).encode(), digest_size=8).digest()
    return int.from_bytes(digest, signed=True)
