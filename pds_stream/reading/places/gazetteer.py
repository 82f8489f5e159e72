"""Places by name and by id: the worldwide index, with the user's own table on top."""

import math
import sqlite3
import threading
from collections import Counter
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import msgspec

from pds_stream.reading.places.atlas import are_near, atlas_path
from pds_stream.reading.places.names import name_key
from pds_stream.reading.places.table import Row, read_table
from pds_stream.records.places import Place


class Gazetteer:
    """Read-only, and shared by all teams in a process."""

    def __init__(self, index: Path, table: list[Row]) -> None:
        self._index = sqlite3.connect(
            f"{index.resolve().as_uri()}?immutable=1", uri=True, check_same_thread=False
        )
        self._lock = threading.Lock()
        self._own_places: dict[str, Place] = {}
        self._own_names: dict[str, dict[str, float]] = {}
        self._own_openings: set[str] = set()
        self.named = lru_cache(maxsize=32_768)(self._named)
        self.opens_a_name = lru_cache(maxsize=32_768)(self._opens_a_name)
        self.place = lru_cache(maxsize=16_384)(self._place)
        self._lay(table)

    def _named(self, key: str) -> dict[str, float]:
        """The ids of the places so named, each with its weight: about log10 of its population."""
        row = self._one("SELECT weights FROM names WHERE key = ?", key)
        return (msgspec.msgpack.decode(row[0]) if row else {}) | self._own_names.get(key, {})

    def _opens_a_name(self, key: str) -> bool:
        """Whether a longer name starts with these words."""
        return key in self._own_openings or bool(
            self._one("SELECT 1 FROM names WHERE key > ? AND key < ?", f"{key} ", f"{key}!")
        )

    def _place(self, place_id: str) -> Place | None:
        place = self._own_places.get(place_id) or self._indexed(place_id)
        if place and place.within and (parent := self._place(place.within[0])):
            return msgspec.structs.replace(place, within=(parent.id, *parent.within))
        return place

    def _indexed(self, place_id: str) -> Place | None:
        row = self._one("SELECT name, kind, parent, lat, lon FROM places WHERE id = ?", place_id)
        if row is None:
            return None
        name, kind, parent, latitude, longitude = row
        within = (parent,) if parent else ()
        return Place(
            id=place_id, name=name, kind=kind, within=within, latitude=latitude, longitude=longitude
        )

    def _one(self, query: str, *values: str) -> tuple[Any, ...] | None:
        with self._lock:
            row: tuple[Any, ...] | None = self._index.execute(query, values).fetchone()
        return row

    def _lay(self, table: list[Row]) -> None:
        """A row that the index already has keeps its id and other names, and gains its code."""
        country = self._country_of(table)
        placed: dict[str, Place] = {}
        for row in table:
            parent = placed[row.parent] if row.parent else country
            if row.filler and parent:
                placed[row.code] = parent
                continue
            place = self._twin(row, parent) or Place(
                id=f"own/{row.code}", name=row.names[0], kind=row.kind
            )
            if parent and parent.id not in (place.id, *place.within):
                place = msgspec.structs.replace(place, within=(parent.id, *parent.within))
            if row.latitude is not None:
                place = msgspec.structs.replace(
                    place, latitude=row.latitude, longitude=row.longitude
                )
            place = msgspec.structs.replace(place, code=row.code)
            placed[row.code] = self._own_places[place.id] = place
            for name in row.names:
                self._add_name(name_key(name), place.id, math.log10(max(row.population, 1_000)))

    def _add_name(self, key: str, place_id: str, weight: float) -> None:
        for spelling in (key, key.replace(" ", "")):
            known = self._named(spelling).get(place_id, 0.0)
            self._own_names.setdefault(spelling, {})[place_id] = max(weight, known)
        words = key.split()
        self._own_openings.update(" ".join(words[:length]) for length in range(1, len(words)))

    def _country_of(self, table: list[Row]) -> Place | None:
        """The country that has a third or more of the names of the table's top thousand rows."""
        top = table[:1_000]
        votes = Counter(
            country
            for row in top
            for country in sorted({place[:2] for place in self._named(name_key(row.names[0]))})
        )
        for country, count in votes.most_common(1):
            if 3 * count >= len(top) and all(row.kind != "country" for row in top):
                return self._place(country)
        return None

    def _twin(self, row: Row, parent: Place | None) -> Place | None:
        keys = [name_key(name) for name in row.names]
        ids = [
            place for key in (*keys, keys[0].removesuffix(" city")) for place in self._named(key)
        ]
        for place in filter(None, map(self._place, ids)):
            alike = place.kind == row.kind or {place.kind, row.kind} == {"region", "province"}
            if not alike or place.code:
                continue
            if parent is None:
                if place.kind == "country":
                    return place
            elif place.id not in (parent.id, *parent.within) and _agree(row, parent, place):
                return place
        return None


def _agree(row: Row, parent: Place, place: Place) -> bool:
    if place.kind != "town":
        return place.within[-1:] == (parent.id, *parent.within)[-1:]
    if row.latitude is None or row.longitude is None or parent.kind == "province":
        return parent.id in place.within
    return are_near((row.latitude, row.longitude), (place.latitude or 0, place.longitude or 0))


@cache
def open_gazetteer(table: str | None = None) -> Gazetteer:
    return Gazetteer(atlas_path(), read_table(Path(table)) if table else [])
