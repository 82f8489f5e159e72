"""Opening the console's SQLite files."""

import sqlite3
from pathlib import Path

from pds_stream.errors import PdsError


def open_database(path: Path, schema: str, version: int, durable: bool) -> sqlite3.Connection:
    """A connection for threads that take turns. A `durable` commit outlives a power cut."""
    try:
        database = sqlite3.connect(path, check_same_thread=False)
        database.execute("PRAGMA journal_mode = WAL")
        database.execute(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
        database.execute("PRAGMA secure_delete = ON")
        [found] = database.execute("PRAGMA user_version").fetchone()
        if found == 0:
            database.executescript(f"BEGIN; {schema}; PRAGMA user_version = {version}; COMMIT")
    except sqlite3.DatabaseError as error:
        raise PdsError(f"{path}: {error}") from None
    if found > version:
        raise PdsError(f"{path} has format {found}; upgrade pds-stream to open it.")
    if 0 < found < version:
        remedy = "" if durable else " Remove it, and it is rebuilt from the log."
        raise PdsError(f"{path} has format {found}, which this release does not read.{remedy}")
    return database


def scrub(database: sqlite3.Connection) -> None:
    """Deleted rows linger in the write-ahead log until it is emptied."""
    database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
