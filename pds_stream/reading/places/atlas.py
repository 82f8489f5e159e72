"""Builds the gazetteer's index from open data that packages carry."""

import math
import re
import sqlite3
import tomllib
from collections import Counter, defaultdict
from contextlib import closing
from dataclasses import dataclass
from difflib import SequenceMatcher
from importlib.metadata import distribution
from importlib.resources import files
from pathlib import Path
from statistics import median_low

import msgspec

from pds_stream.reading.cache import cached
from pds_stream.reading.places import sources
from pds_stream.reading.places.names import name_key, plain_name, says_only_where, spellings
from pds_stream.reading.places.sources import City, Town
from pds_stream.records.places import PlaceKind

VERSION = 13
_UNCOUNTED = 30_000
# Weights are powers of ten of population, and these are what a rank or a lesser name adds.
_RANK = {0: 2.0, 1: 0.7, 2: 0.0}
_METROPOLIS = 0.7
_SHORTENED = -1.5
_RESPELT = -0.7
_NICKNAME = -2.0
_USUAL = 0.1
MAJOR = 6.5
LARGE = 5.3
SMALL = 3.5
STATE_CODE = 1.0
_COUNTRY_CODE = 0.5


@dataclass(slots=True)
class _Row:
    name: str
    kind: PlaceKind
    parent: str | None
    population: int = 0
    latitude: float | None = None
    longitude: float | None = None
    towns: int = 0


def atlas_path() -> Path:
    """The index in the user's cache, built on first use."""
    versions = "-".join(distribution(source).version for source in sources.PACKAGES)
    return cached(f"places-{VERSION}-{versions}.sqlite", _build)


def are_near(one: tuple[float, float], other: tuple[float, float]) -> bool:
    """Whether two (latitude, longitude) points are within 30 km, so that namesakes are one town."""
    return kilometres(one, other) < 30


def kilometres(one: tuple[float, float], other: tuple[float, float]) -> float:
    """Roughly, between two (latitude, longitude) points."""
    east = ((one[1] - other[1] + 180) % 360 - 180) * math.cos(math.radians(one[0]))
    return 111 * math.hypot(one[0] - other[0], east)


def _is_without_honorific(name: str, city: City) -> bool:
    """Elsewhere, what follows "de" tells a city from its namesakes."""
    return city.countrycode == "MX" and city.name.startswith((f"{name} de ", f"{name} del "))


def _build(scratch: Path) -> Path:
    atlas = _Atlas()
    atlas.add_countries()
    atlas.add_towns()
    atlas.add_own_names()
    atlas.add_iso_divisions()
    atlas.add_other_city_names()
    atlas.add_centres()
    atlas.save(path := scratch / "places.sqlite")
    return path


class _Atlas:
    def __init__(self) -> None:
        self._rows: dict[str, _Row] = {}
        self._names: dict[tuple[str, str], float] = {}
        self._codes: dict[str, dict[str, float]] = defaultdict(dict)
        self._towns: dict[tuple[str, str], list[str]] = defaultdict(list)
        self._divisions: dict[tuple[str, str], str] = {}
        self._own = tomllib.loads(files(__package__).joinpath("areas.toml").read_text("utf-8"))

    def add_countries(self) -> None:
        for country in sources.countries():
            code, name = country.iso, country.name.strip().removeprefix("The ")
            self._rows[code] = _Row(name, "country", None, max(country.population, 100_000))
            self._name(code, name)
            self._codes[code][code] = self._codes[country.iso3][code] = _COUNTRY_CODE

    def add_towns(self) -> None:
        towns = sources.towns()
        counties = {(town.country_code, town.state, town.county) for town in towns}
        chains: dict[tuple[str, str, str], list[str]] = {}
        for town in sorted(towns, key=lambda town: -town.population):
            where = (town.country_code, town.state, town.county)
            # The source leaves out a county that has its town's name.
            if not town.county and (*where[:2], town.city) in counties:
                where = (*where[:2], town.city)
            if where not in chains:
                chains[where] = self._chain(*where)
            for division in chains[where][1:]:
                self._rows[division].population += town.population
                self._rows[division].towns += 1
            self._add_town(town, chains[where][-1])

    def add_iso_divisions(self) -> None:
        """Adds the divisions and towns that GeoNames lacks, and ISO's names for those it has."""
        listed = sources.towns_by_division()
        ids: dict[str, str] = {}
        for division in sources.divisions():
            country, short = division.code.split("-")
            names = [name for name in spellings(division.name) if "," not in name]
            # Puerto Rico, Aruba and the like are already there, as countries.
            if not names or (short in self._rows and self._rows[short].name in names):
                continue
            towns = listed.get(division.code, [])
            known = (self._divisions.get((country, name_key(name))) for name in names)
            place = next(filter(None, known), None) or self._division_holding(towns)
            place = place or self._division(ids.get(division.parent, country), names[0])
            ids[division.code] = place
            # ISO puts a capital's name in brackets, as in "Western Area (Freetown)".
            others = (name for name in names if (country, name_key(name)) not in self._towns)
            for name in (names[0], *others):
                self._name(place, name)
            if country in {"US", "CA", "AU"}:
                self._codes[short][place] = STATE_CODE
        # The narrowest division first, for a town that is listed under several.
        for code, place in sorted(ids.items(), key=lambda entry: -entry[1].count("/")):
            for town in listed.get(code, ()):
                town.city = plain_name(town.city)
                a_division = (town.country_code, name_key(town.city)) in self._divisions
                if not a_division and not self._twin(town, place):
                    self._add_town(town, place)

    def _division_holding(self, towns: list[Town]) -> str | None:
        """The known division with much the same towns: how Toscana is found to be Tuscany."""
        twins = [twin for town in towns if (twin := self._twin(town))]
        votes = Counter(
            "/".join(steps[:depth])
            for steps in (twin.split("/") for twin in twins)
            for depth in range(2, len(steps))
        )
        alike = (
            place
            for place, count in votes.items()
            if count >= max(3, 0.8 * len(twins), 0.6 * self._rows[place].towns)
        )
        return next(alike, None)

    def _twin(self, town: Town, division: str = "?") -> str | None:
        for place in self._towns.get((town.country_code, name_key(town.city)), ()):
            row = self._rows[place]
            at = row.latitude or 0, row.longitude or 0
            if place.startswith(division) or are_near(at, (town.latitude, town.longitude)):
                return place
        return None

    def add_own_names(self) -> None:
        for name in self._own["world"]:
            self._rows[place := name_key(name).replace(" ", "-")] = _Row(name, "region", None)
            self._rows[place].population = 50_000_000
            self._name(place, name)
        for holder, areas in self._own["areas"].items():
            for name, parts in areas.items():
                area = self._division(holder, name)
                self._rows[area].kind, self._rows[area].population = "region", 5_000_000
                for part in parts:
                    if held := self._divisions.get((holder[:2], name_key(part))):
                        row = self._rows[held]
                        self._rows[area].parent, row.parent = row.parent, area
        for place, aliases in self._own["aliases"].items():
            for alias in aliases if place in self._rows else ():
                self._names[alias if alias.isupper() else name_key(alias), place] = 0.0
                if "/" in place and self._rows[place].kind != "town":
                    self._divisions[place[:2], name_key(plain_name(alias))] = place

    def add_other_city_names(self) -> None:
        """Bombay, Napoli, Kiev. GeoNames mixes these with nicknames, so they count for little.

        One that only respells the name counts for more: Derna is Darnah, not a village in Romania.
        One that only drops an honorific is what the city is called: Acapulco (de Juárez).
        """
        taken = {key for key, place in self._names if self._rows[place].population > 10_000}
        large = {
            (place[:2], row.name): place
            for place, row in self._rows.items()
            if row.kind == "town" and row.population >= 50_000
        }
        for city in sources.cities():
            place = large.get((city.countrycode, city.name))
            for name in city.alternatenames if place and city.population >= 50_000 else ():
                if re.fullmatch("[A-Z][a-z]{3,}", name) and name.lower() not in taken:
                    is_respelt = SequenceMatcher(None, name, city.name).ratio() > 0.7
                    lesser = _RESPELT if is_respelt else _NICKNAME
                    lesser -= _METROPOLIS * (city.population > 900_000)
                    if place and _is_without_honorific(name, city):
                        self._rows[place].name, lesser = name, 0.0
                    self._names[name.lower(), place or ""] = lesser

    def add_centres(self) -> None:
        """A division or country lies at the median of its towns."""
        points: dict[str, list[tuple[float, float]]] = defaultdict(list)
        for row in self._rows.values():
            if row.latitude is not None and row.longitude is not None:
                point, holder = (row.latitude, row.longitude), row.parent
                while holder:
                    points[holder].append(point)
                    holder = self._rows[holder].parent
        for place, inside in points.items():
            row = self._rows[place]
            row.latitude, row.longitude = map(median_low, zip(*inside, strict=True))

    def save(self, path: Path) -> None:
        weights = {place: self._weight(place, row) for place, row in self._rows.items()}
        names = self._codes
        for (key, place), lesser in self._names.items():
            names[key][place] = weight = round(weights[place] + lesser, 2)
            if " " in key and weight >= 4:
                names[key.replace(" ", "")].setdefault(place, weight)
        for name, country in self._own["usual"].items():
            rivals = names[name_key(name)]
            usual = max((place for place in rivals if place[:2] == country), key=rivals.__getitem__)
            rivals[usual] = round(max(rivals.values()) + _USUAL, 2)
        with closing(sqlite3.connect(path)) as index, index:
            index.executescript(
                "CREATE TABLE places (id PRIMARY KEY, name, kind, parent, lat, lon) WITHOUT ROWID;"
                "CREATE TABLE names (key PRIMARY KEY, weights) WITHOUT ROWID;"
            )
            index.executemany(
                "INSERT INTO places VALUES (?, ?, ?, ?, ?, ?)",
                (
                    (place, self._label(row), row.kind, row.parent, row.latitude, row.longitude)
                    for place, row in sorted(self._rows.items())
                ),
            )
            index.executemany(
                "INSERT INTO names VALUES (?, ?)",
                ((key, msgspec.msgpack.encode(names[key])) for key in sorted(names)),
            )

    def _chain(self, country: str, state: str, county: str) -> list[str]:
        chain = [country]
        for name in filter(None, (state, county)):
            chain.append(self._division(chain[-1], name))
        if state and county:
            self._rows[chain[1]].kind = "region"
        return chain

    def _division(self, parent: str, official: str) -> str:
        name = plain_name(official)
        place = f"{parent}/{name_key(name).replace(' ', '-')}"
        if place not in self._rows:
            self._rows[place] = _Row(name, "province", parent)
            self._divisions.setdefault((place[:2], name_key(name)), place)
            self._name(place, name)
            self._name(place, official)
            self._name(place, re.sub(" (County|Parish|Islands?|Atoll)$", "", name), _SHORTENED)
        return place

    def _add_town(self, town: Town, parent: str) -> None:
        name, *others = spellings(town.city) or [town.city]
        place = f"{parent}/{name_key(name).replace(' ', '-')}"
        if place in self._rows and self._rows[place].kind != "town":
            place += "-town"
        if place not in self._rows:
            self._rows[place] = _Row(
                name, "town", parent, town.population, town.latitude, town.longitude
            )
            for spelling in (name, *others):
                self._name(place, spelling)
            for key in {name_key(name), name_key(name).removesuffix(" city")}:
                self._towns[town.country_code, key].append(place)
            if name.endswith(" City"):
                self._name(place, name.removesuffix(" City"), lesser=-0.5)

    def _name(self, place: str, name: str, lesser: float = 0.0) -> None:
        if len(key := name_key(name)) > 2 and not says_only_where(key):
            self._names.setdefault((key, place), lesser)

    def _label(self, row: _Row) -> str:
        """A town named like the division that it is in has to be told from it."""
        holder = self._rows[row.parent].name if row.kind == "town" and row.parent else ""
        if holder == row.name or (
            holder.isascii() and name_key(holder) == name_key(row.name) != ""
        ):
            return f"{holder} {'City' if row.population >= 50_000 else 'town'}"
        return row.name

    def _weight(self, place: str, row: _Row) -> float:
        if row.kind == "town":
            return math.log10(max(row.population, 500)) + _METROPOLIS * (row.population > 900_000)
        return math.log10(row.population or _UNCOUNTED) + _RANK.get(place.count("/"), 0.0)
