"""Sorting and grouping on disk, so that memory does not grow with the input."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from datetime import datetime

import msgspec

from pds_stream.errors import PdsError
from pds_stream.formats.options import Item

_CACHE_KIB = 16_000

# Contexts come back sorted by name, so the order of columns cannot matter.
pack_item = msgspec.msgpack.Encoder(order="deterministic").encode
unpack_item = msgspec.msgpack.Decoder[Item](Item).decode


@contextmanager
def scratch_database(schema: str) -> Iterator[sqlite3.Connection]:
    """A private database that spills to a temporary file and vanishes when closed."""
    try:
        with closing(sqlite3.connect("", check_same_thread=False)) as database:
            database.executescript(
                f"PRAGMA journal_mode = OFF; PRAGMA cache_size = -{_CACHE_KIB}; {schema}"
            )
            yield database
    except sqlite3.OperationalError as error:
        raise PdsError(f"cannot sort the input in the temporary folder (TMPDIR): {error}") from None


def in_time_order(timed: Iterable[tuple[datetime, Item]]) -> Iterator[Item]:
    """The items by their given times. Ties keep their order."""
    with scratch_database("CREATE TABLE items (time REAL, item BLOB)") as database:
        rows = ((time.timestamp(), pack_item(item)) for time, item in timed)
        database.executemany("INSERT INTO items VALUES (?, ?)", rows)
        for (packed,) in database.execute("SELECT item FROM items ORDER BY time, rowid"):
            yield unpack_item(packed)
